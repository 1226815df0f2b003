"""Any function of (y, ŷ) as a loss. It has no closed forms, so its best prediction is found by a search."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtml.base.checks import Array, as_numbers
from dtml.base.memory import blocks
from dtml.decision.regression import RegressionLoss


@dataclass(frozen=True)
class CustomLoss(RegressionLoss):
    """`function(y, ŷ)` may be written for two arrays or for two numbers."""

    function: Callable[[Any, Any], Any]

    def __call__(self, y_true: Any, y_pred: Any) -> Array:
        y, predictions = np.broadcast_arrays(as_numbers(y_true, "y_true"), as_numbers(y_pred, "y_pred"))
        losses = self._evaluate(y, predictions)
        if (bad := ~np.isfinite(losses)).any():
            with np.errstate(all="ignore"):
                self.function(y[bad][0], predictions[bad][0])  # its own error, if it has one, says more
            raise ValueError(
                f"The loss is {losses[bad][0]} at y = {y[bad][0]:g}, ŷ = {predictions[bad][0]:g}. "
                "Make it a finite number there."
            )
        return losses

    def minimizer(self, values: Array, weights: Array) -> Array:
        """Here each row of weights may also have a row of values of its own."""
        # Most of a neighbourhood's weights are 0, so keep only each row's values that count.
        values, weights = np.broadcast_arrays(values, weights)
        values, table = (array.reshape(-1, weights.shape[-1]) for array in (values, weights))
        order = np.argsort(-table, axis=1, kind="stable")[:, : np.count_nonzero(table, axis=1).max()]
        kept = np.take_along_axis(table, order, axis=1)
        y = np.take_along_axis(values, np.where(kept > 0, order, order[:, :1]), axis=1)
        parts = blocks(len(y), 20_000 // y.shape[1])
        best = [self._search(y[rows], np.zeros(1), kept[rows]) for rows in parts]
        return np.concatenate(best).reshape(weights.shape[:-1])

    def best_shift(self, y: Array, predictions: Array, weights: Array) -> float:
        return float(self._search(y[None], predictions[None], weights[None])[0])

    def _search(self, y: Array, start: Array, weights: Array) -> Array:
        """For each row, the c of least Σᵢ weightᵢ ℓ(yᵢ, startᵢ + c): a coarse look, and then ever finer."""
        rows, errors = np.arange(len(y)), y - start

        def best_of(candidates: Array) -> Array:
            losses = self._evaluate(y[:, None, :], start[..., None, :] + candidates[..., None])
            losses = np.where(np.isfinite(losses), losses, np.inf)  # log loss is undefined at the ends
            risks = (np.where(weights[:, None, :] > 0, losses, 0) * weights[:, None, :]).sum(axis=2)
            least = risks.min(axis=1, keepdims=True)
            if np.isinf(least).any():
                raise ValueError("The loss is NaN or infinite for every prediction. Check its formula.")
            return candidates[rows, np.argmax(risks <= least + 1e-14 * abs(least), axis=1)]

        # 1. Among the errors. Some of them are tried too, since many losses have a corner exactly there.
        low, high = errors.min(axis=1), errors.max(axis=1)
        inside = best_of(np.hstack([np.sort(errors[:, :64]), np.linspace(low, high, 65, axis=1)]))

        # 2. Beyond them, for a loss that wants a margin. If it only falls and falls out there, stay inside.
        far = np.outer(high - low + np.abs(y).max(axis=1) + 1, 2.0 ** np.arange(-20, 8))
        best = best_of(np.column_stack([inside, low[:, None] - far, high[:, None] + far]))
        endless = np.maximum(low - best, best - high) > 0.9 * far[:, -1]
        best = np.where(endless, inside, best)
        floor, ceiling = np.where(endless, low, -np.inf), np.where(endless, high, np.inf)

        # 3. Zoom in. The best so far comes first, so only a real gain replaces it.
        step = np.maximum((high - low) / 64, np.maximum(low - best, best - high))
        for _ in range(12):
            near = best[:, None] + np.outer(step, [0, -1, -0.75, -0.5, -0.25, 0.25, 0.5, 0.75, 1])
            best, step = best_of(np.clip(near, floor[:, None], ceiling[:, None])), step / 4
        return best

    def _evaluate(self, y: Array, predictions: Array) -> Array:
        y, predictions = np.broadcast_arrays(y, predictions)
        with np.errstate(all="ignore"):
            try:
                losses = np.asarray(self.function(y.flatten(), predictions.flatten()), dtype=float)
            except (TypeError, ValueError):  # it uses `if`, `max` or `math`; a real fault is raised again
                return np.vectorize(self._at, otypes=[float])(y, predictions)
        if losses.size != y.size:
            raise ValueError(
                f"A loss must give one number for each pair (y, ŷ), but it gave {losses.size} for {y.size}. "
                "Leave out the mean or the sum."
            )
        return losses.reshape(y.shape)

    def _at(self, y: float, prediction: float) -> Any:
        try:
            return self.function(y, prediction)
        except (ArithmeticError, ValueError):  # where numpy gives NaN or inf, `math` raises
            return np.nan
