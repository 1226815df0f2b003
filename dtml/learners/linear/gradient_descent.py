"""Least squares by gradient descent, with every step kept."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_count, check_number
from dtml.base.estimator import warn
from dtml.base.memory import WORKING, check_memory
from dtml.base.progress import with_progress
from dtml.learners.linear.least_squares import LinearRegressor

TOLERANCE = 1e-8  # a gradient this small, for the sizes of x and y, counts as zero
BLOWN_UP = 1e6  # times the starting risk


@dataclass(eq=False, repr=False)
class GradientDescentRegressor(LinearRegressor):
    """Minimize the mean of (yᵢ − w·xᵢ − b)², by stepping against its gradient from w = 0 and b = 0.

    `history_[t]` is (b, w₁, …, w_d) after t steps, with a row for each output if y has several, and
    `risks_[t]` is the training risk there. The features are used as they are, so standardize them first.
    If the risk blows up, the fit stops and names a stable `learning_rate`. The history may take 400 MB.
    """

    learning_rate: float = 0.1
    max_iter: int = 10_000
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        rate = check_number("learning_rate", self.learning_rate, 0, 1e12, strict=True)
        max_iter = check_count("max_iter", self.max_iter)
        X, y, weights = self._fit_sample(X, y, sample_weight, several_outputs=True)
        A = np.column_stack([np.ones(len(X)), X])  # the first weight is b
        share = weights / weights.sum()
        w = np.zeros((*y.shape[1:], A.shape[1]))
        remedy = f"Lower max_iter to {WORKING // w.size:,}, or use LinearRegression."
        check_memory(max_iter * w.size, f"The history of {max_iter:,} steps", remedy, WORKING)
        tolerance = TOLERANCE * np.sqrt(np.multiply.outer(share @ y**2, share @ A**2))

        history, risks = [], []
        for _ in with_progress(range(max_iter + 1), self.progress, "steps"):
            error = w @ A.T - y.T
            history.append(w)
            risks.append((share * error**2).sum())

            gradient = 2 * (share * error) @ A
            self.converged_ = bool((np.abs(gradient) <= tolerance).all())
            if self.converged_ or risks[-1] > BLOWN_UP * risks[0]:
                break
            w = w - rate * gradient

        self.history_, self.risks_, self.n_iter_ = np.array(history), np.array(risks), len(history) - 1
        self.intercept_, self.coef_ = history[-1].T[0], history[-1][..., 1:]
        if not self.converged_:
            warn(_advice(A, share, self.risks_))
        return self


def _advice(A: Array, share: Array, risks: Array) -> str:
    if (np.diff(risks) > 1e-9 * risks[0]).any():  # at a stable rate, the risk falls at every step
        steepest = np.linalg.norm(np.sqrt(share)[:, None] * A, 2) ** 2  # the largest eigenvalue of AᵀA / n
        return f"The steps diverge. Lower learning_rate below {1 / steepest:.3g}."
    standardized = np.allclose(share @ A[:, 1:], 0, atol=0.1) and np.allclose(share @ A**2, 1, atol=0.2)
    remedy = "more steps" if standardized else "more steps, or standardized features"
    return f"The weights were still moving at step {len(risks) - 1}. They need {remedy}."
