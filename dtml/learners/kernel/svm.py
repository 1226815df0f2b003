"""The support vector machine, and how its dual problem is solved."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, as_features, as_weights, check_number
from dtml.base.estimator import warn
from dtml.base.memory import SIDE
from dtml.base.progress import with_progress
from dtml.base.rounding import is_constant
from dtml.features.kernels import KernelFunction, check_size, kernel_for
from dtml.learners.supervised import DirectClassifier, signed_targets

TOLERANCE = 1e-3  # a fit has converged if no margin is further than this from its KKT condition
PRECISION = 1e-9  # what solve_dual aims for
MOST_ROUNDS = 300
HARD = 1e9  # C · k(x, x) for a hard margin. With larger α, rounding would swamp the scores


class SVM(DirectClassifier):
    """Minimize ½‖w‖² + C Σᵢ ξᵢ, where ξᵢ = max(0, 1 − yᵢ f(xᵢ)) and f(x) = w·φ(x) + b.

    The dual problem is to maximize Σᵢ αᵢ − ½ ΣᵢΣⱼ αᵢαⱼyᵢyⱼ k(xᵢ, xⱼ), with 0 ≤ αᵢ ≤ C and Σᵢ αᵢyᵢ = 0.
    Then f(x) = Σᵢ αᵢyᵢ k(xᵢ, x) + b.

    `C=np.inf` is the hard margin, which allows no slack ξ. Costs and sample weights multiply each row's C.
    `kernel` is "linear", "polynomial" for (1 + γ x·x′)^degree, "rbf" for exp(−γ‖x − x′‖²), or a function
    of two tables that returns their kernel matrix. `gamma="scale"` is 1 / (d · X.var()).

    A fit gives `intercept_` and, for the rows of X, `alpha_`, `slack_` and `support_` (the positions where
    α > 0). The linear kernel also gives w, as `coef_`. `duality_gap_` is the most by which the objective can
    exceed its minimum.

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
        price = np.inf if hard else check_number("C, unless it is np.inf,", self.C, 1e-12, 1e12)
        given = as_weights(sample_weight, len(as_features(X)))
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        Y = signed_targets(codes, len(self.classes_))  # a column of ±1 for each score
        kernel = kernel_for(X, given[given > 0], self.kernel, self.gamma, self.degree)
        linear = kernel.kind == "linear"
        if not linear or X.shape[1] > SIDE:
            check_size(len(X))
        if linear:  # moving the origin changes only b, and keeps x·x′ from drowning the rows' differences
            origin = X.mean(axis=0)
            X = np.where(is_constant(X), 0, X - origin)

        # A soft margin in which no α reaches C is the hard margin.
        if linear and _needs_primal(X):
            C = np.full(len(X), HARD / _column_sizes(X).min() ** 2) if hard else price * weights
            solutions = [solve_primal(X, signs, C, self._rounds()) for signs in Y.T]
            alpha, w = (np.column_stack(part) for part in zip(*solutions, strict=True))
            scores = X @ w
        else:
            K = kernel(X, X)
            C = np.full(len(X), HARD / _largest(K)) if hard else price * weights
            alpha = np.column_stack([solve_dual(K, signs, C, self._rounds()) for signs in Y.T])
            scores, w = K @ (alpha * Y), X.T @ (alpha * Y)

        # b is the middle of the interval that the KKT conditions allow. A free α shrinks that to a point.
        least, greatest = limits_on_b(alpha * Y, Y * C[:, None], Y - scores)
        ends = np.array([least.max(axis=0), greatest.min(axis=0)])
        b = ends.mean(axis=0, where=np.isfinite(ends))

        support = alpha.any(axis=1)
        self._kernel, self._points, self._coefficients = kernel, X[support], (alpha * Y)[support]
        self.gamma_, self.intercept_ = kernel.gamma, b
        vars(self).pop("coef_", None)
        if linear:
            self.coef_, self.intercept_ = w.T, b - origin @ w
        self._report(alpha, Y * (scores + b), C[:, None], len(given), hard)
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

    def _rounds(self) -> Iterable[int]:
        return with_progress(range(MOST_ROUNDS), self.progress, "rounds")

    def _report(self, alpha: Array, margins: Array, C: Array, n: int, hard: bool) -> None:
        """Lay out α and ξ by the n rows that the user passed, and say how well the KKT conditions hold."""
        hinge, surplus = np.maximum(0, 1 - margins), np.maximum(0, margins - 1)
        by_row = np.zeros((2, n, alpha.shape[1]))
        by_row[:, self._rows] = alpha, hinge * (alpha == C)
        self.alpha_, self.slack_ = map(self._flat_if_binary, by_row)
        self.support_ = np.flatnonzero(by_row[0].any(axis=1))
        self.duality_gap_ = float((alpha * surplus + (0 if hard else (C - alpha) * hinge)).sum())

        violation, trouble = (surplus * (alpha > 0) + hinge * (alpha < C)).max(), ""
        if hard and (alpha == C).any():
            trouble = NOT_SEPARABLE.format(C.max())
        elif violation > TOLERANCE:
            trouble = NOT_CONVERGED.format(violation)
        self.converged_ = not trouble
        if trouble:
            warn(trouble)


def solve_dual(K: Array, y: Array, C: Array, rounds: Iterable[int]) -> Array:
    """The α that maximizes the dual: guess which support vectors are free, solve for those, and repeat.

    In terms of cᵢ = αᵢyᵢ the dual is c·y − ½ cᵀKc, with Σᵢ cᵢ = 0 and each cᵢ between 0 and yᵢCᵢ.
    """
    c, bound = np.zeros(len(y)), y * C
    low, high = np.minimum(0, bound), np.maximum(0, bound)
    diagonal, ridge = K.diagonal().copy(), 1e-13 * _largest(K)  # equal rows make K singular
    for done in rounds:
        gradient = y - K @ c
        precision = PRECISION + 1e-16 * np.abs(c) @ diagonal  # the scores are rounded by about this much

        # Guess, by sequential minimal optimization (SMO). If example i needs a higher b than j allows,
        # raise cᵢ and lower cⱼ equally. Along that line the dual is a parabola: go to its top, or to a bound.
        for _ in range(10 + len(y) // 4):
            least, greatest = limits_on_b(c, bound, gradient)
            i = least.argmax()
            slope = np.maximum(0, least[i] - greatest)
            if slope.max() < precision:  # some b suits every example, so the KKT conditions hold
                return np.abs(c)
            curvature = np.maximum(ridge, diagonal[i] + diagonal - 2 * K[i])
            j = (slope**2 / curvature).argmax()  # the highest top
            step = min(slope[j] / curvature[j], high[i] - c[i], c[j] - low[j])
            c[i] = high[i] if step == high[i] - c[i] else c[i] + step  # rounding must not miss a bound
            c[j] = low[j] if step == c[j] - low[j] else c[j] - step
            gradient -= step * (K[i] - K[j])

        # Solve. Pairs alone crawl when C is large. But f(xᵢ) = yᵢ for each free i, and Σᵢ cᵢ = 0, are linear
        # equations. Move towards their solution. If some cᵢ meets its bound on the way, solve without it.
        free = np.flatnonzero((low < c) & (c < high))
        if len(free) > (most := 250 + 60 * done):  # a rough guess is not worth a large solve
            free = free[np.argsort(-np.abs(gradient[free] - gradient[free].mean()))[:most]]
        while len(free) > 1:
            equations = np.ones((len(free) + 1, len(free) + 1))
            equations[:-1, :-1], equations[-1, -1] = K[free[:, None], free] + ridge * np.eye(len(free)), 0
            change = np.linalg.solve(equations, np.append(gradient[free], 0))[:-1]  # the last unknown is b
            ahead = np.where(change > 0, high[free], low[free])
            speed = change / (ahead - c[free])
            first = speed.argmax()
            change /= max(1, speed[first])
            c[free] = np.clip(c[free] + change, low[free], high[free])
            if speed[first] < 1:
                break
            c[free[first]] = ahead[first]
            gradient[free] -= equations[:-1, :-1] @ change
            free = free[(low[free] < c[free]) & (c[free] < high[free])]
    return np.abs(c)


def limits_on_b(c: Array, bound: Array, gradient: Array) -> tuple[Array, Array]:
    """The KKT conditions, as the least and the greatest b that each example allows.

    αᵢ < Cᵢ needs a margin of at least 1, and αᵢ > 0 needs one of at most 1. The dual's gradient,
    yᵢ − Σⱼ cⱼKᵢⱼ, is the b that makes that margin exactly 1.
    """
    can_rise, can_fall = c < np.maximum(0, bound), c > np.minimum(0, bound)
    return np.where(can_rise, gradient, -np.inf), np.where(can_fall, gradient, np.inf)


def solve_primal(X: Array, y: Array, C: Array, rounds: Iterable[int]) -> tuple[Array, Array]:
    """α and w for the linear kernel, by an interior-point method that never forms K.

    The KKT conditions are w = Σᵢ αᵢyᵢxᵢ, Σᵢ αᵢyᵢ = 0, α + μ = C, margin = 1 + surplus − ξ, and
    α · surplus = μ · ξ = 0. Keep those four factors positive, and take Newton steps that aim at ever smaller
    products. w is an unknown of its own: next to a column of timestamps, Σᵢ αᵢyᵢxᵢ is mostly rounding.
    """
    if np.ptp(y) == 0:
        return np.zeros(len(y)), np.zeros(X.shape[1])
    if X.shape[1] > len(X):  # w lies in the span of the rows. Large columns go first, or they blur the others
        order = np.argsort(-np.abs(X).max(axis=0))
        basis, coordinates = np.linalg.qr(X[:, order].T)
        alpha, w = solve_primal(coordinates.T, y, C, rounds)
        return alpha, (basis @ w)[np.argsort(order)]

    # The unknowns v are w · scale and b, so that the columns' units do not matter. The margins are A @ v.
    scale = np.hypot(np.abs(X).max(axis=0), C.max() ** -0.5)
    A, penalty = y[:, None] * np.column_stack([X / scale, np.ones(len(y))]), np.append(scale**-2, 0)
    v, factors = np.zeros(A.shape[1]), np.array([C / 2, C / 2, np.ones(len(y)), np.full(len(y), 2)])
    for _ in rounds:
        alpha, mu, surplus, xi = factors
        gap = alpha @ surplus + mu @ xi
        if gap < 1e-18 * alpha.sum():
            break
        aim = 0.3 * gap / (2 * len(y))

        # Newton's equations, with every unknown but v eliminated.
        D = 1 / (surplus / alpha + xi / mu + 1e-8 / alpha.max())  # capped, or rounding would steer free α
        shortfall = 1 - A @ v + aim / alpha - aim / mu
        H = A.T @ (D[:, None] * A) + np.diag(penalty)
        H += 1e-14 * np.diag(H.diagonal())  # equal columns make it singular
        d_v = np.linalg.solve(H, (alpha + D * shortfall) @ A - penalty * v)
        d_alpha = D * (shortfall - A @ d_v)
        d_surplus, d_xi = (aim - surplus * d_alpha) / alpha - surplus, (aim + xi * d_alpha) / mu - xi

        change = np.array([d_alpha, -d_alpha, d_surplus, d_xi])
        step = 0.99 / max(0.99, (-change / factors).max())  # stop short of 0
        v, factors = v + step * d_v, factors + step * change

    # Of the two factors in each product, the smaller was on its way to 0.
    alpha, mu, surplus, xi = factors
    unit = np.minimum(C, alpha.max())
    return np.select([alpha < unit * surplus, mu < unit * xi], [0, C], np.minimum(alpha, C)), v[:-1] / scale


def _needs_primal(X: Array) -> bool:
    """Whether K = XXᵀ would be larger than X, or would lose the small columns to rounding."""
    sizes = _column_sizes(X)
    return bool(len(X) > X.shape[1] or sizes.max() > 1000 * sizes.min())


def _column_sizes(X: Array) -> Array:
    """The largest value in each column that is not all 0, kept within what can be squared and divided by."""
    sizes = np.abs(X).max(axis=0)
    return np.asarray(sizes[sizes > 0].clip(1e-50, 1e50) if sizes.any() else np.ones(1))


def _largest(K: Array) -> float:
    """The largest k(x, x), which no k(x, x′) exceeds. It will be divided by."""
    return max(float(K.diagonal().max()) or 1.0, 1e-100)


NOT_SEPARABLE = (
    "No hard margin was found: this kernel cannot separate the classes, or only by a hair. "
    "This is the soft margin with C = {:.0e}. Use a finite C, or scale the features."
)
NOT_CONVERGED = (
    "The fit did not converge: margins are off by up to {:.2g}. "
    "Scale the features with dtml.Standardize, or lower C."
)
