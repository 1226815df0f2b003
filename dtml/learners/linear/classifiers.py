"""Classifiers that go by the sign of w·x + b, and fit it by minimizing a surrogate loss.

The labels count as −1 and +1. With more than two classes, each is fitted against the rest, `coef_` has a
row for each, and the highest score wins. A tie goes to the first of `classes_`.
"""

from collections.abc import Callable
from dataclasses import dataclass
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


@dataclass(eq=False, repr=False)
class LeastSquaresClassifier(LinearClassifier):
    """Minimize Σᵢ (yᵢ − w·xᵢ − b)² + λ‖w‖², where yᵢ is ±1: linear regression on the labels.

    With more classes, each is fitted against the rest. This is scikit-learn's RidgeClassifier, whose
    alpha is lam.
    """

    lam: float = 0
    loss: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        ridge = Ridge(self.lam).fit(X, signed_targets(codes, len(self.classes_)), weights)
        self.coef_, self.intercept_ = ridge.coef_, ridge.intercept_
        return self


@dataclass(eq=False, repr=False)
class SurrogateClassifier(LinearClassifier):
    """Minimize Σᵢ φ(yᵢ (w·xᵢ + b)) + λ‖w‖², where yᵢ is ±1 and φ is the `surrogate`.

    `surrogate` is "logistic", "hinge", "squared", "exponential", a surrogate object, or your own function
    of an array of margins, with or without a `gradient` method. If it is not convex, the minimum may be a
    local one. At `lam=0`, it warns that no optimum exists if a line separates the sample, though not if
    some examples lie on that line.

    With more classes, each is fitted against the rest. It takes at most 6,000 features. Under the logistic
    and the hinge loss, scikit-learn's C is 1 / (2 · lam).
    """

    surrogate: Any = "logistic"
    lam: float = 1
    loss: Any = None
    max_iter: int = 5000
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        lam = check_number("lam", self.lam, 0)
        check_count("max_iter", self.max_iter)
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        Y = signed_targets(codes, len(self.classes_))
        check_side(X.shape[1], "features", "Use fewer features.")

        # Work in standardized units, with a column of ones for the intercept, which is not penalized.
        mean, scale = centre_and_scale(X, weights)
        A = np.column_stack([(X - mean) / scale, np.ones(len(X))])
        penalty = np.append(lam / scale**2, 0)
        fits = [self._fit_score(A, y, weights, penalty) for y in with_progress(Y.T, self.progress, "scores")]
        W, steps, warnings = zip(*fits, strict=True)

        self.coef_ = np.array(W)[:, :-1] / scale
        self.intercept_ = np.array(W)[:, -1] - self.coef_ @ mean
        self.n_iter_, self.converged_ = max(steps), not any(warnings)
        if not self.converged_:
            warn(next(filter(None, warnings)))
        return self

    def _fit_score(self, A: Array, y: Array, weights: Array, penalty: Array) -> tuple[Array, int, str]:
        """w, the number of steps, and the warning, if any."""
        phi = as_surrogate(self.surrogate)

        def margins(w: Array) -> Array:
            return y * (A @ w)

        def objective(w: Array) -> tuple[float, Array]:
            m = margins(w)
            value = weights @ phi(m) + penalty @ w**2
            gradient = (weights * phi.gradient(m) * y) @ A + 2 * penalty * w
            return value, gradient

        if not decreases_at_zero(phi):
            return np.zeros(len(penalty)), 0, NO_DESCENT
        if len(self.classes_) == 1:
            return np.zeros(len(penalty)), 0, ""
        return descend(objective, margins, weights.sum(), penalty, self.max_iter)


def descend(
    objective: Objective, margins: Callable[[Array], Array], count: float, penalty: Array, max_iter: int
) -> tuple[Array, int, str]:
    """BFGS from w = 0, on a penalized sum of `count` losses. Returns w, the steps, and any warning."""
    with np.errstate(all="ignore"):  # a trial step may overflow, and the line search then shortens it
        w, steps, ending = minimize(objective, np.zeros(len(penalty)), count + 2 * penalty, max_iter)
        separated = not penalty.any() and (margins(w) > 0).all() and objective(2 * w)[0] < objective(w)[0]
    if ending == "capped":
        return w, steps, f"The fit did not converge in {max_iter} steps. Raise max_iter or lam."
    return w, steps, NO_OPTIMUM if separated or ending == "unbounded" else ""


def decreases_at_zero(phi: Surrogate) -> bool:
    """A fit starts with every margin at 0, and needs a reason to leave."""
    with np.errstate(all="ignore"):  # a user's surrogate may be undefined there
        if not np.isfinite([phi([0.0, 0.0]), phi.gradient([0.0, 0.0])]).all():
            raise ValueError("surrogate and its slope must be finite at the margin 0, where the fit starts.")
        return np.diff(phi([1e-3, 2e-3]))[0] < 0


NO_DESCENT = (
    "This surrogate does not fall as the margin rises from 0, so the weights were left at 0. "
    "Use one that does, such as 'hinge', or use Perceptron."
)
NO_OPTIMUM = (
    "No optimum exists: larger weights always fit better. "
    "Use lam > 0, and a surrogate that is never negative."
)
