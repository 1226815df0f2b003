"""The support vector machine. Its dual problem is solved in svm_dual.py."""

import warnings
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, as_features, as_weights, check_number
from dtml.base.estimator import FitWarning
from dtml.base.rounding import is_constant
from dtml.features.kernels import MOST_ROWS, Kernel, KernelFunction, check_size, kernel_for
from dtml.learners.supervised import DirectClassifier, signed_targets
from dtml.learners.svm_dual import Solution, solve_dual

TOLERANCE = 1e-3  # a fit has converged if no margin is further than this from its KKT condition
HARD = 1e9  # C · k(x, x) for a hard margin. With larger α, rounding would swamp the scores


class SVM(DirectClassifier):
    """Minimize ½‖w‖² + C Σᵢ ξᵢ, where ξᵢ = max(0, 1 − yᵢ f(xᵢ)) and f(x) = w·φ(x) + b.

    `C=np.inf` is the hard margin, which allows no slack ξ. Costs and sample weights multiply each row's C.
    `kernel` is "linear", "polynomial" for (1 + γ x·x′)^degree, "rbf" for exp(−γ‖x − x′‖²), or a function
    of two tables that returns their kernel matrix. `gamma="scale"` is 1 / (d · X.var()).

    A fit gives, for the rows of X, `alpha_`, `slack_` and `support_` (the positions where α > 0), so that
    f(x) = Σᵢ αᵢyᵢ k(xᵢ, x) + `intercept_`. The linear kernel also gives w, as `coef_`. `duality_gap_` is
    the most by which the objective can exceed its minimum.

    With more than two classes, each is set against the rest, and has a column of `alpha_` and `slack_`.
    A kernel takes at most 6,000 rows; the linear one takes any number, if it has at most 6,000 features.
    The parameters are those of scikit-learn's SVC with coef0=1, though SVC sets classes against each other
    in pairs.
    """

    def __init__(
        self,
        C: float = 1,
        kernel: str | KernelFunction = "rbf",
        gamma: float | str = "scale",
        degree: int = 3,
        loss: Any = None,
        progress: bool = False,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.loss = loss
        self.progress = progress

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        hard = isinstance(self.C, float | np.floating) and np.inf == self.C
        C = np.inf if hard else check_number("C, unless it is np.inf,", self.C, 1e-12, 1e12)
        given = as_weights(sample_weight, len(as_features(X)))
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        kernel = kernel_for(X, given[given > 0], self.kernel, self.gamma, self.degree)
        linear = kernel.kind == "linear"
        if not linear or X.shape[1] > MOST_ROWS:
            check_size(len(X))

        # Moving the origin changes only b, and keeps x·x′ from drowning the differences between rows.
        origin = X.mean(axis=0) if linear else np.zeros(X.shape[1])
        X = np.where(is_constant(X) & linear, 0, X - origin)

        # A soft margin in which no α reaches its bound is the hard margin.
        bounds = np.full(len(X), HARD / _largest_value(kernel, X)) if hard else C * weights
        targets = signed_targets(codes, len(self.classes_))
        solutions = [solve_dual(kernel, X, signs, bounds, self.progress) for signs in targets.T]

        # Only the rows with α > 0 are needed from here on.
        alpha = np.column_stack([solution.alpha for solution in solutions])
        support = alpha.any(axis=1)
        self._kernel, self._points, self._coefficients = kernel, X[support], (alpha * targets)[support]
        self.intercept_ = np.array([solution.b for solution in solutions])
        vars(self).pop("coef_", None)
        if linear:
            self.coef_ = self._coefficients.T @ self._points
            self.intercept_ -= self.coef_ @ origin

        self._report(solutions, targets, bounds, len(given), hard)
        return self

    def decision_function(self, X: Any) -> Array:
        """f(x), which is ±1 on the margins: shape (n,), or (n, classes) unless there are two."""
        X = self._new_features(X)
        if self._kernel.kind == "linear":
            scores = X @ self.coef_.T + self.intercept_
        else:
            scores = self._kernel.expand(X, self._points, self._coefficients) + self.intercept_
        return self._flat_if_binary(scores)

    def _label(self, scores: Array) -> Array:
        # Exact ties are common, since margins sit at ±1, and the solver's last digits should not break them.
        return super()._label(scores.round(7))

    def _report(self, solutions: list[Solution], targets: Array, bounds: Array, n: int, hard: bool) -> None:
        """Lay out α and ξ by the n rows that the user passed, and say how good the solution is."""
        rows, (alpha, slack) = self._rows, np.zeros((2, n, len(solutions)))
        self.duality_gap_, trouble = 0.0, ""
        for k, solution in enumerate(solutions):
            at_bound = solution.alpha == bounds
            hinge = np.maximum(0, 1 - solution.margins)
            alpha[rows, k], slack[rows, k] = solution.alpha, np.where(at_bound, hinge, 0)

            squared_norm = solution.alpha @ (solution.margins - targets[:, k] * solution.b)  # ‖w‖²
            primal = squared_norm / 2 + bounds @ (slack[rows, k] if hard else hinge)
            dual = solution.alpha.sum() - squared_norm / 2
            self.duality_gap_ += max(0.0, float(primal - dual))

            if hard and at_bound.any():
                trouble = NOT_SEPARABLE.format(bounds[0])
            elif solution.violation > TOLERANCE:
                trouble = trouble or NOT_CONVERGED.format(solution.violation)

        self.alpha_, self.slack_ = (alpha[:, 0], slack[:, 0]) if len(self.classes_) == 2 else (alpha, slack)
        self.support_, self.gamma_ = np.flatnonzero(alpha.any(axis=1)), self._kernel.gamma
        self.converged_ = not trouble
        if trouble:
            warnings.warn(trouble, FitWarning, stacklevel=3)


def _largest_value(kernel: Kernel, X: Array) -> float:
    """The largest k(x, x), which no k(x, x′) exceeds."""
    blocks = np.array_split(X, 1 + len(X) // 100)
    largest = float(max(kernel(block, block).max() for block in blocks))
    return max(largest or 1.0, 1e-100)  # it will be divided by


NOT_SEPARABLE = (
    "No hard margin was found: this kernel cannot separate the classes, or only by a hair. "
    "This is the soft margin with C = {:.0e}. Use a finite C, or scale the features."
)
NOT_CONVERGED = (
    "The fit did not converge: margins are off by up to {:.2g}. "
    "Scale the features with dtml.Standardize, or lower C."
)
