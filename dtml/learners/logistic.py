"""Logistic and multinomial regression, by Newton's method."""

import warnings
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_count, check_number
from dtml.base.estimator import FitWarning
from dtml.learners.supervised import PlugInClassifier, centre_and_scale

MOST_PARAMETERS = 5000  # Newton's method holds a square matrix of this size: 200 MB


class LogisticRegression(PlugInClassifier):
    """Minimize −Σᵢ log P(yᵢ | xᵢ) + λ‖w‖², where P(k | x) is proportional to exp(wₖ·x + bₖ).

    With two classes the first one's score is fixed at 0, so P(second | x) = 1 / (1 + exp(−w·x − b)), and
    `coef_` has one row. With more it has a row per class. `lam=0` is plain maximum likelihood.
    scikit-learn's C is 1 / (2 · lam).
    """

    def __init__(self, lam: float = 1, loss: Any = None, max_iter: int = 100) -> None:
        self.lam = lam
        self.loss = loss
        self.max_iter = max_iter

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        lam, max_iter = check_number("lam", self.lam, 0), check_count("max_iter", self.max_iter)
        X, codes, weights = self._fit_sample(X, y, sample_weight)

        # Work in standardized units, with a column of ones for the intercept, which is not penalized.
        mean, scale = centre_and_scale(X, weights)
        A = np.column_stack([(X - mean) / scale, np.ones(len(X))])
        objective = _Objective(A, codes, weights, penalty=np.append(lam / scale**2, 0))

        W, self.n_iter_, trouble = _newton(objective, max_iter)

        self.coef_ = W[:, :-1] / scale
        self.intercept_ = W[:, -1] - self.coef_ @ mean
        self.converged_ = not trouble
        if trouble:
            warnings.warn(trouble, FitWarning, stacklevel=2)
        return self

    def decision_function(self, X: Any) -> Array:
        """The log-odds of the second class, shape (n,); with more classes, every score, (n, classes)."""
        return self._flat_if_binary(self._scores(X))

    def predict_proba(self, X: Any) -> Array:
        return softmax(self._scores(X), len(self.classes_))

    def _scores(self, X: Any) -> Array:
        return np.asarray(self._new_features(X) @ self.coef_.T + self.intercept_)


def softmax(scores: Array, classes: int) -> Array:
    """P(k | x) from scores, with a row per example."""
    return np.asarray(np.exp(log_softmax(scores.T, classes)).T)


def log_softmax(scores: Array, classes: int) -> Array:
    """log P(k | x) from scores, with a row per class and a column per example."""
    if classes == 2:
        scores = np.vstack([np.zeros_like(scores), scores])
    scores = scores - scores.max(axis=0)  # so that exp cannot overflow
    return np.asarray(scores - np.log(np.exp(scores).sum(axis=0)))


class _Objective:
    """The penalized negative log-likelihood, as a function of W, which has a row per fitted score."""

    def __init__(self, A: Array, codes: Array, weights: Array, penalty: Array) -> None:
        self.A, self.codes, self.weights, self.penalty = A, codes, weights, penalty
        self.classes = int(codes.max()) + 1
        self.fitted = np.arange(1 if self.classes == 2 else 0, self.classes)
        self.shape = (len(self.fitted), A.shape[1])
        if np.prod(self.shape) > MOST_PARAMETERS:
            raise ValueError(
                f"{self.classes} classes and {A.shape[1] - 1} features make {np.prod(self.shape):,} "
                f"parameters, and the limit is {MOST_PARAMETERS:,}. Use fewer features or classes."
            )

    def value(self, W: Array) -> float:
        log_p = log_softmax(W @ self.A.T, self.classes)
        return float(-self.weights @ log_p[self.codes, np.arange(len(self.A))] + (self.penalty * W**2).sum())

    def derivatives(self, W: Array) -> tuple[Array, Array]:
        """The gradient and the Hessian, with respect to W laid out as one vector."""
        A, rows = self.A, range(len(W))
        p = np.exp(log_softmax(W @ A.T, self.classes))[self.fitted]
        observed = self.fitted[:, None] == self.codes
        gradient = (self.weights * (p - observed)) @ A + 2 * self.penalty * W
        hessian = np.block(
            [[(A.T * (self.weights * p[j] * ((j == k) - p[k]))) @ A for k in rows] for j in rows]
        )
        return gradient.ravel(), hessian + np.diag(np.tile(2 * self.penalty, len(W)))


def _newton(objective: _Objective, max_iter: int) -> tuple[Array, int, str]:
    """The minimizer, the number of steps, and what went wrong, if anything did."""
    W = np.zeros(objective.shape)
    total = objective.weights.sum()
    for iteration in range(1, max_iter + 1):
        # Jump to the minimum of the quadratic approximation. The objective is flat in some directions
        # (collinear columns; one constant added to every score), so a trace of curvature is put there.
        gradient, hessian = objective.derivatives(W)
        hessian[np.diag_indices_from(hessian)] += 1e-11 * np.diag(hessian) + 1e-15 * total
        step = np.linalg.solve(hessian, -gradient).reshape(W.shape)
        if len(W) > 1:
            step -= step.mean(axis=0)  # of all the equivalent solutions, the one whose scores sum to 0
        promised = -gradient @ step.ravel()

        if promised < 1e-12 * total:
            # At a minimum the steps shrink with the gains. If they do not, the minimum is at infinity.
            if not objective.penalty.any() and np.abs(step @ objective.A.T).max() > 0.1:
                return W, iteration, NO_OPTIMUM
            return W + step, iteration, ""

        # Far from the minimum the approximation can overshoot, so halve the step until it pays.
        size, before = 1.0, objective.value(W)
        while objective.value(W + size * step) > before - 1e-4 * size * promised and size > 1e-10:
            size /= 2
        W = W + size * step
    return W, max_iter, f"The fit did not converge in {max_iter} steps. Raise max_iter or lam."


NO_OPTIMUM = (
    "No optimum exists: a linear rule separates some of the classes, so larger weights always fit better. "
    "The fit stopped at large weights. Use lam > 0."
)
