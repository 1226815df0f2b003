"""Classifiers that go by the sign of w·x + b, and fit it by minimizing a surrogate loss.

The labels count as −1 and +1. With more than two classes, each is fitted against the rest, `coef_` has a
row for each, and the highest score wins.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from dtml.base.bfgs import Objective, minimize
from dtml.base.checks import Array, check_count, check_number
from dtml.base.estimator import warn
from dtml.base.memory import check_side
from dtml.base.progress import with_progress
from dtml.decision.surrogates import Surrogate, as_surrogate
from dtml.features.preprocessing import centre_and_scale
from dtml.learners.linear.least_squares import Ridge
from dtml.learners.supervised import DirectClassifier, signed_targets


class LinearClassifier(DirectClassifier):
    """What every direct linear classifier does once it has its weights."""

    coef_: Array
    intercept_: Array

    def decision_function(self, X: Any) -> Array:
        """w·x + b, positive for the second class, shape (n,); with more classes, (n, classes)."""
        return self._flat_if_binary(self._new_features(X) @ self.coef_.T + self.intercept_)


class LeastSquaresClassifier(LinearClassifier):
    """Minimize Σᵢ (yᵢ − w·xᵢ − b)² + λ‖w‖², where yᵢ is ±1: linear regression on the labels.

    With more classes, each is fitted against the rest. This is scikit-learn's RidgeClassifier, whose
    alpha is lam.
    """

    def __init__(self, lam: float = 0, loss: Any = None) -> None:
        self.lam = lam
        self.loss = loss

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_number("lam", self.lam, 0)
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        self._ridge = Ridge(self.lam).fit(X, signed_targets(codes, len(self.classes_)), weights)
        self.coef_, self.intercept_ = self._ridge.coef_, self._ridge.intercept_
        return self


class SurrogateClassifier(LinearClassifier):
    """Minimize Σᵢ φ(yᵢ (w·xᵢ + b)) + λ‖w‖², where yᵢ is ±1 and φ is the `surrogate`.

    `surrogate` is "logistic", "hinge", "squared", "exponential", a surrogate object, or your own function
    of an array of margins, with or without a `gradient` method. If it is not convex, the minimum may be a
    local one. With more classes, each is fitted against the rest. Under the logistic and the hinge loss,
    scikit-learn's C is 1 / (2 · lam).
    """

    def __init__(
        self,
        surrogate: Any = "logistic",
        lam: float = 1,
        loss: Any = None,
        max_iter: int = 5000,
        progress: bool = False,
    ) -> None:
        self.surrogate = surrogate
        self.lam = lam
        self.loss = loss
        self.max_iter = max_iter
        self.progress = progress

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        phi, lam = as_surrogate(self.surrogate), check_number("lam", self.lam, 0)
        max_iter = check_count("max_iter", self.max_iter)
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        check_width(X)

        # Work in standardized units, with a column of ones for the intercept, which is not penalized.
        mean, scale = centre_and_scale(X, weights)
        A, penalty = np.column_stack([(X - mean) / scale, np.ones(len(X))]), np.append(lam / scale**2, 0)

        targets = with_progress(signed_targets(codes, len(self.classes_)).T, self.progress, "scores")
        fits = [_fit_score(phi, signs[:, None] * A, weights, penalty, max_iter) for signs in targets]
        W, steps, troubles = zip(*fits, strict=True)

        self.coef_ = np.array(W)[:, :-1] / scale
        self.intercept_ = np.array(W)[:, -1] - self.coef_ @ mean
        self.n_iter_, self.converged_ = max(steps), not any(troubles)
        if not self.converged_:
            warn(next(filter(None, troubles)))
        return self


def _fit_score(
    phi: Surrogate, signed: Array, weights: Array, penalty: Array, max_iter: int
) -> tuple[Array, int, str]:
    """The weights, the number of steps, and what went wrong, if anything did. Row i of `signed` is yᵢxᵢ."""

    def objective(w: Array) -> tuple[float, Array]:
        margins = signed @ w
        value = weights @ phi(margins) + penalty @ w**2
        return value, (weights * phi.gradient(margins)) @ signed + 2 * penalty * w

    start = np.zeros(signed.shape[1])
    with np.errstate(all="ignore"):  # a user's surrogate may be undefined there
        value, gradient = objective(start)
        if not np.isfinite([value, *gradient]).all():
            raise ValueError("surrogate and its slope must be finite at the margin 0, where the fit starts.")
        if not np.diff(phi([1e-3, 2e-3]))[0] < 0:
            return start, 0, NO_PULL
    if (signed[:, -1] > 0).all():  # a single class
        return start, 0, ""
    return descend(objective, lambda w: signed @ w, weights.sum(), penalty, max_iter)


def descend(
    objective: Objective, margins: Callable[[Array], Array], count: float, penalty: Array, max_iter: int
) -> tuple[Array, int, str]:
    """BFGS from w = 0, on a penalized sum of `count` surrogate losses of the `margins`."""
    with np.errstate(all="ignore"):  # a trial step may overflow, and the line search then shortens it
        w, steps, ending = minimize(objective, np.zeros(len(penalty)), count + 2 * penalty, max_iter)
        separated = not penalty.any() and (margins(w) > 0).all() and objective(2 * w)[0] < objective(w)[0]
    if ending == "capped":
        return w, steps, f"The fit did not converge in {max_iter} steps. Raise max_iter or lam."
    return w, steps, NO_OPTIMUM if separated or ending == "unbounded" else ""


def check_width(X: Array) -> None:
    check_side(X.shape[1], "features", "Use fewer features.")


NO_PULL = (
    "This surrogate does not fall as the margin rises from 0, so the weights were left at 0. "
    "Use one that does, such as 'hinge', or use Perceptron."
)
NO_OPTIMUM = (
    "No optimum exists: larger weights always fit better. "
    "Use lam > 0, and a surrogate that is never negative."
)
