"""Where a learner is tried out: a known problem or a real data set, seen through one interface."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from dtml.base.checks import Array, label_array
from dtml.datasets.dataset import Dataset
from dtml.decision.losses import Loss, as_regression_loss
from dtml.decision.matrix import LossMatrix, positions
from dtml.evaluation.intervals import RiskEstimate, estimate_mean
from dtml.evaluation.splits import split
from dtml.features.pipeline import Pipeline
from dtml.plots.classes import grid
from dtml.problems.finite import FiniteProblem
from dtml.problems.problem import DiscreteProblem, Problem

SHARES = (0.7, 0.3)  # of a real data set: to train on, and to hold out
Points = tuple[tuple[float, float, Any], ...]


@dataclass(frozen=True)
class Trial:
    """One training sample, and the inputs at which a fit to it is questioned."""

    X: Array  # as drawn
    y: Array
    inputs: dict[str, Array]  # as the learner sees them: "train", "test", and "grid" if there is a picture
    truth: dict[str, Any]  # for "train" and "test": each row's mass per class, or its real outcome


class Experiment:
    def __init__(self, source: Problem | Dataset, outcomes: tuple[Any, ...] | None, steps: list[Any]) -> None:
        self.source, self.outcomes, self._steps = source, outcomes, steps
        self._split = lru_cache(maxsize=1)(partial(split, source, SHARES))  # only a new seed needs another
        self.problem = source if isinstance(source, Problem) else None
        self.names = list(source.feature_names)
        self.bounds = self._bounds()
        self.grid = None if self.bounds is None else grid(self.bounds)

    def _bounds(self) -> Array | None:
        """The box of inputs to draw, or None if they cannot be drawn."""
        source = self.source
        if isinstance(source, FiniteProblem) or len(self.names) > (2 if self.outcomes else 1):
            return None
        if isinstance(source, Problem):
            return source.bounds
        if source.discrete:
            return None
        low, high = np.nanmin(source.X, axis=0), np.nanmax(source.X, axis=0)
        margin = np.where(high > low, 0.05 * (high - low), 1)
        return np.column_stack([low - margin, high + margin])

    @property
    def most_examples(self) -> int | None:
        return len(self._split(0)[0]) if isinstance(self.source, Dataset) else None

    def trial(self, n: int, seed: int, points: Points = ()) -> Trial:
        source = self.source
        if isinstance(source, Dataset):
            train, test = self._split(seed)
            X, y, test_X, test_truth = train.X[:n], train.y[:n], test.X, self._truth(test.y)
        else:
            (X, y), (test_X, mass) = source.sample(n, seed), source.nodes
            classes = self.outcomes and isinstance(source, DiscreteProblem)
            test_truth = mass[:, None] * source._node_posterior if classes else mass  # type: ignore[attr-defined]
        if points:
            X = np.vstack([X, [point[: X.shape[1]] for point in points]])
            y = label_array([*y.tolist(), *(point[2 if self.outcomes else 1] for point in points)])
        inputs = {"train": X, "test": test_X} | ({} if self.grid is None else {"grid": self.grid})
        if self._steps:
            preparation = Pipeline(self._steps).fit(X)
            inputs = {part: preparation.transform(rows) for part, rows in inputs.items()}
        return Trial(X, y, inputs, {"train": self._truth(y), "test": test_truth})

    def _truth(self, y: Array) -> Array:
        if self.outcomes is None:
            return y
        return np.eye(len(self.outcomes))[positions(y, self.outcomes, "the classes")]

    def regression_risk(self, trial: Trial, part: str, predictions: Array, loss: Any) -> RiskEstimate:
        if part == "test" and self.problem:
            risk = float(
                trial.truth[part] @ self.problem.conditional_risk(trial.inputs[part], predictions, loss)
            )
            return RiskEstimate(risk, risk, risk)
        return estimate_mean(
            as_regression_loss(loss)(trial.truth[part], predictions), np.ones(len(predictions))
        )

    def constant_risk(self, loss: Loss) -> float:
        """The risk of the best prediction that ignores the input. It sets the scale of a picture."""
        y = self._typical_outcomes
        if isinstance(loss, LossMatrix):
            return float(loss.conditional_risk(self._prior).min())
        return float(loss(y, loss.minimizer(y, np.ones(len(y)))).mean())

    @cached_property
    def _typical_outcomes(self) -> Array:
        return self.source.y if isinstance(self.source, Dataset) else self.source.sample(2000)[1]

    @cached_property
    def _prior(self) -> Array:
        return self._truth(self._typical_outcomes).mean(axis=0)
