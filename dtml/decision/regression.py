"""Losses for a real outcome, each with the prediction that it asks for."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtml.base.checks import Array, as_numbers, check_number


class RegressionLoss(ABC):
    """A loss ℓ(y, ŷ) for a real outcome."""

    @abstractmethod
    def __call__(self, y_true: Any, y_pred: Any) -> Array:
        """The loss of each prediction. The arguments broadcast."""

    @abstractmethod
    def minimizer(self, values: Array, weights: Array) -> Array:
        """The ŷ of least Σᵢ weightᵢ ℓ(valueᵢ, ŷ). Shapes (n,) and (..., n) -> (...)."""

    def best_shift(self, y: Array, predictions: Array, weights: Array) -> float:
        """The c of least Σᵢ weightᵢ ℓ(yᵢ, predictionᵢ + c). The losses below depend on y − ŷ alone."""
        return float(self.minimizer(y - predictions, weights))


@dataclass(frozen=True)
class SquaredLoss(RegressionLoss):
    """(y − ŷ)². It asks for the mean."""

    def __call__(self, y_true: Any, y_pred: Any) -> Array:
        return _error(y_true, y_pred) ** 2

    def minimizer(self, values: Array, weights: Array) -> Array:
        return weights @ values / weights.sum(axis=-1)


@dataclass(frozen=True)
class AbsoluteLoss(RegressionLoss):
    """|y − ŷ|. It asks for the median: the lowest one, where several are equally good."""

    def __call__(self, y_true: Any, y_pred: Any) -> Array:
        return np.abs(_error(y_true, y_pred))

    def minimizer(self, values: Array, weights: Array) -> Array:
        return _quantile(values, weights, 0.5)


@dataclass(frozen=True)
class PinballLoss(RegressionLoss):
    """τ for each unit that ŷ is too low, 1 − τ for each unit too high. It asks for the τ-quantile.

    `scale` multiplies it. If a unit too low costs β and one too high α, use PinballLoss(β / (α + β), α + β).
    """

    tau: float
    scale: float = 1

    def __post_init__(self) -> None:
        check_number("tau", self.tau, 0, 1, strict=True)
        check_number("scale", self.scale, 0, strict=True)

    def __call__(self, y_true: Any, y_pred: Any) -> Array:
        error = _error(y_true, y_pred)
        return self.scale * np.maximum(self.tau * error, (self.tau - 1) * error)

    def __repr__(self) -> str:
        scale = "" if self.scale == 1 else f", scale={self.scale}"
        return f"{type(self).__name__}(tau={self.tau}{scale})"

    def minimizer(self, values: Array, weights: Array) -> Array:
        return _quantile(values, weights, self.tau)


@dataclass(frozen=True)
class ZeroOneLoss(RegressionLoss):
    """1 if ŷ misses y by more than the tolerance, else 0. It asks for the mode (the lowest, in a tie)."""

    tolerance: float = 0.0

    def __post_init__(self) -> None:
        check_number("tolerance", self.tolerance, 0)

    @property
    def _reach(self) -> float:
        return self.tolerance * (1 + 1e-9)  # a miss by exactly the tolerance is a hit, however it rounds

    def __call__(self, y_true: Any, y_pred: Any) -> Array:
        return np.asarray(np.abs(_error(y_true, y_pred)) > self._reach, dtype=float)

    def minimizer(self, values: Array, weights: Array) -> Array:
        # Start a window of width 2 · tolerance at each value, and aim at the middle of the fullest.
        order = np.argsort(values)
        values, weights = values[order], weights[..., order]
        last = np.searchsorted(values, values + self.tolerance + self._reach, side="right") - 1
        up_to = np.cumsum(weights, axis=-1)
        inside = up_to[..., last] - up_to + weights
        first = np.argmax(inside >= inside.max(axis=-1, keepdims=True) * (1 - 1e-10), axis=-1)
        return (values[first] + values[last[first]]) / 2


def _error(y_true: Any, y_pred: Any) -> Array:
    return as_numbers(y_true, "y_true") - as_numbers(y_pred, "y_pred")


def _quantile(values: Array, weights: Array, tau: float) -> Array:
    """The lowest value that has at least a share τ of the weight at or below it."""
    order = np.argsort(values)
    up_to = np.cumsum(weights[..., order], axis=-1)
    return values[order][np.argmax(up_to >= tau * up_to[..., -1:] * (1 - 1e-10), axis=-1)]
