"""The lasso, solved exactly by following its weights as λ falls."""

from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_number
from dtml.base.estimator import warn
from dtml.base.progress import with_progress
from dtml.learners.linear.least_squares import PenalizedRegressor, without_spare_rows

KNOTS_PER_FEATURE = 50  # the cap; a path seldom has more than 2 or 3
ROUNDING = 1e-12


class Lasso(PenalizedRegressor):
    """Minimize Σᵢ (yᵢ − w·xᵢ − b)² + λ‖w‖₁ over w (`coef_`) and b (`intercept_`).

    The weights are piecewise linear in λ, and many are exactly 0. `knots_` holds the values above `lam`
    at which one of them leaves 0 or returns to it, largest first. Of identical columns, the first takes
    the weight. The penalty depends on the units of the features, so standardize them first.
    scikit-learn's alpha is lam / (2n).
    """

    def __init__(self, lam: float = 1, progress: bool = False) -> None:
        self.lam = lam
        self.progress = progress

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        lam = check_number("lam", self.lam, 0)
        A, target = self._centre(*self._fit_sample(X, y, sample_weight))
        self._A, self._target = without_spare_rows(A, target)

        self._lams, self._weights = _follow_path(self._A, self._target, lam, self.progress)
        self.knots_ = np.unique(self._lams[self._lams > lam])[::-1]
        self.converged_ = bool(self._lams[-1] == lam)
        self.coef_ = self._weights[-1]
        self.intercept_ = self._y_mean - self.coef_ @ self._x_mean
        return self

    def _coefs(self, lams: Array) -> Array:
        if lams.min() < self._lams[-1]:
            self._lams, self._weights = _follow_path(self._A, self._target, lams.min(), self.progress)
        return np.column_stack([np.interp(-lams, -self._lams, weight) for weight in self._weights.T])


def _follow_path(A: Array, target: Array, end: float, progress: bool) -> tuple[Array, Array]:
    """The knots from the largest down to `end`, and the weights at each.

    The error pulls on weight j with the force 2 Aⱼ·(t − Aw). At the optimum, that equals λ · sign(wⱼ) if
    wⱼ is not 0, and is at most λ in size if it is. Between two knots the signs do not change.
    """
    signs, lam = np.zeros(A.shape[1]), np.inf
    lams, weights = [], []
    for _ in with_progress(range(KNOTS_PER_FEATURE * (len(signs) + 1)), progress, "knots"):
        w0, w1, pull0, pull1 = _segment(A, target, signs)

        # As λ falls, a weight returns to 0 where its line crosses 0, and leaves it where the pull reaches λ.
        events = np.zeros(len(signs))
        returns, room = (signs * w0 < 0) & (signs * w1 > 0), 1 - np.sign(pull0) * pull1
        leaves = (signs == 0) & (room > 0)
        events[returns] = -w0[returns] / w1[returns]
        events[leaves] = np.abs(pull0[leaves]) / room[leaves]

        # Take the next event. Among tied ones, always taking the first feature's rules out a cycle.
        lam = max(min(lam, events.max()), end)
        w = w0 + lam * w1
        tied = events >= lam * (1 - ROUNDING)
        lams.append(lam)
        weights.append(np.where((signs * w > 0) & ~tied, w, 0) if lam > 0 else w)
        if lam == end:
            break
        j = tied.argmax()
        signs[j] = 0 if signs[j] else np.sign(pull0[j])
    else:
        message = f"The lasso path was cut off at lam = {lam:g}. Raise lam, or drop near-copies of features."
        warn(message)
    return np.array(lams), np.array(weights)


def _segment(A: Array, target: Array, signs: Array) -> tuple[Array, Array, Array, Array]:
    """While the weights keep these signs, they are w0 + λ w1, and the pulls on them are pull0 + λ pull1."""
    active, sizes = signs != 0, np.linalg.norm(A, axis=0)
    Q, R = np.linalg.qr(A[:, active])  # so that AᵀA = RᵀR is never formed
    fitted, shrinkage = Q.T @ target, np.linalg.solve(R.T, signs[active] / 2)
    w0, w1 = np.zeros((2, len(signs)))
    w0[active], w1[active] = np.linalg.solve(R, np.column_stack([fitted, -shrinkage])).T
    pull0, pull1 = 2 * (target - Q @ fitted) @ A, 2 * (Q @ shrinkage) @ A

    # A column that the active ones can reproduce has nothing to add, whatever rounding says.
    noise = ROUNDING * np.linalg.norm(target)
    pull0[np.abs(pull0) <= noise * sizes] = 0
    w0[np.abs(w0) * sizes <= noise] = 0
    return w0, w1, pull0, pull1
