"""The lasso, solved exactly by following its weights as λ falls."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_number
from dtml.base.estimator import warn
from dtml.base.progress import with_progress
from dtml.learners.linear.least_squares import LinearRegressor, as_lams, centred

KNOTS_PER_FEATURE = 50  # the cap; a path seldom has more than 2 or 3
ROUNDING = 1e-12


@dataclass(eq=False, repr=False)
class Lasso(LinearRegressor):
    """Minimize Σᵢ (yᵢ − w·xᵢ − b)² + λ‖w‖₁ over w (`coef_`) and b (`intercept_`).

    The weights are piecewise linear in λ, and many are exactly 0. `knots_` holds the values above `lam`
    at which one of them leaves 0 or returns to it, largest first. Of identical columns, the first takes
    the weight. The penalty depends on the units of the features, so standardize them first.
    `coef_path(lams)` gives the exact weights at many values of λ.
    y is one column. `x_mean_` and `y_mean_` are the sample's means. scikit-learn's alpha is lam / (2n).
    """

    lam: float = 1
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        lam = check_number("lam", self.lam, 0)
        X, y, weights = self._fit_sample(X, y, sample_weight)
        A, self.x_mean_ = centred(X, weights)
        target, self.y_mean_ = centred(y, weights)

        # For speed, replace the n rows by the d + 1 rows of R in QR. Every w keeps its squared error.
        rotated = np.asarray(np.linalg.qr(np.column_stack([A, target]), mode="r"))
        self._A, self._target = rotated[:, :-1], rotated[:, -1]

        self._lams, self._coefs = self._walk(lam)
        self.knots_ = np.unique(self._lams[self._lams > lam])[::-1]
        self.converged_ = bool(self._lams[-1] == lam)
        self.coef_ = self._coefs[-1]
        self.intercept_ = self.y_mean_ - self.coef_ @ self.x_mean_
        return self

    def coef_path(self, lams: Any) -> Array:
        """What `coef_` would be at each λ in `lams`, a row for each: straight lines between the knots."""
        self._check_fitted()
        lams = as_lams(lams)
        if lams.min() < self._lams[-1]:
            self._lams, self._coefs = self._walk(lams.min())
        return np.column_stack([np.interp(-lams, -self._lams, w) for w in self._coefs.T])

    def _walk(self, end: float) -> tuple[Array, Array]:
        """Lower λ from ∞, where every weight is 0, to `end`. Return the knots, and the weights at each."""
        lam = np.inf
        signs = np.zeros(self.n_features_in_)
        lams, coefs = [], []
        for _ in with_progress(range(KNOTS_PER_FEATURE * (len(signs) + 1)), self.progress, "knots"):
            # 1. Until a sign changes, w is w0 + λ w1, and the error's negative gradient is pull0 + λ pull1.
            w0, w1, pull0, pull1 = segment(self._A, self._target, signs)

            # 2. Go down to the next knot.
            knots = next_knots(signs, w0, w1, pull0, pull1)
            lam = max(min(lam, knots.max()), end)
            changing = knots >= lam * (1 - ROUNDING)
            w = w0 + lam * w1
            lams.append(lam)
            coefs.append(np.where((signs * w > 0) & ~changing, w, 0) if lam > 0 else w)  # exact zeros
            if lam == end:
                break

            # 3. That weight leaves 0, or returns to it. In a tie take the first, or the walk could loop.
            j = changing.argmax()
            signs[j] = 0 if signs[j] else np.sign(pull0[j])
        else:
            warn(f"The lasso path was cut off at lam = {lam:g}. Raise lam, or drop near-copies of features.")
        return np.array(lams), np.array(coefs)


def segment(A: Array, target: Array, signs: Array) -> tuple[Array, Array, Array, Array]:
    """While the weights keep these signs, they are w0 + λ w1, and the pulls on them are pull0 + λ pull1.

    The squared error pulls on weight j with the force 2 Aⱼ·(target − Aw). At the optimum, that equals
    λ · sign(wⱼ) if wⱼ is not 0, and is at most λ in size if it is.
    """
    active = signs != 0
    Q, R = np.linalg.qr(A[:, active])  # so that AᵀA = RᵀR is never formed
    fitted = Q.T @ target
    shrinkage = np.linalg.solve(R.T, signs[active] / 2)
    w0, w1 = np.zeros((2, len(signs)))
    w0[active], w1[active] = np.linalg.solve(R, np.column_stack([fitted, -shrinkage])).T
    pull0, pull1 = 2 * (target - Q @ fitted) @ A, 2 * (Q @ shrinkage) @ A

    # A column that the active ones can reproduce has nothing to add, whatever rounding says.
    sizes = np.linalg.norm(A, axis=0)
    noise = ROUNDING * np.linalg.norm(target)
    pull0[np.abs(pull0) <= noise * sizes] = 0
    w0[np.abs(w0) * sizes <= noise] = 0
    return w0, w1, pull0, pull1


def next_knots(signs: Array, w0: Array, w1: Array, pull0: Array, pull1: Array) -> Array:
    """For each weight, the λ at which it returns to 0, or its pull reaches λ and it leaves 0. 0 is never."""
    knots = np.zeros(len(signs))
    returns = (signs * w0 < 0) & (signs * w1 > 0)
    knots[returns] = -w0[returns] / w1[returns]
    rate = 1 - np.sign(pull0) * pull1  # at which λ closes in on the pull
    leaves = (signs == 0) & (rate > 0)
    knots[leaves] = np.abs(pull0[leaves]) / rate[leaves]
    return knots
