"""The support vector machine, and how its dual problem is solved.

The solver works with the products cᵢ = αᵢyᵢ. In those terms the dual is c·y − ½ cᵀKc, and its gradient is
y − Kc. The constraints are Σᵢ cᵢ = 0, and a box: each cᵢ lies between 0 and yᵢCᵢ.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, as_features, as_weights, check_number
from dtml.base.estimator import warn
from dtml.base.memory import SIDE, check_side
from dtml.base.progress import with_progress
from dtml.base.rounding import is_constant
from dtml.features.kernels import KernelFunction, kernel_for
from dtml.learners.kernel.interior_point import column_sizes, needs_primal, solve_primal
from dtml.learners.supervised import DirectClassifier, signed_targets

Box = tuple[Array, Array]  # the least and the greatest value of each cᵢ

TOLERANCE = 1e-3  # a fit has converged if no margin is further than this from its KKT condition
PRECISION = 1e-9  # what solve_dual aims for
RIDGE = 1e-13  # times k(x, x): a trace of curvature, since equal rows make K singular
MOST_ROUNDS = 300
HARD = 1e9  # C · k(x, x) for a hard margin. With larger α, rounding would swamp the scores


@dataclass(eq=False, repr=False)
class SVM(DirectClassifier):
    """Minimize ½‖w‖² + C Σᵢ ξᵢ, where ξᵢ = max(0, 1 − yᵢ f(xᵢ)) and f(x) = w·φ(x) + b.

    The dual problem is to maximize Σᵢ αᵢ − ½ ΣᵢΣⱼ αᵢαⱼyᵢyⱼ k(xᵢ, xⱼ), with 0 ≤ αᵢ ≤ C and Σᵢ αᵢyᵢ = 0.
    Then f(x) = Σᵢ αᵢyᵢ k(xᵢ, x) + b.

    `C=np.inf` is the hard margin, which allows no slack ξ. If there is none, it warns, and gives the soft
    margin at a huge C. Costs and sample weights multiply each row's C.
    `kernel` is "linear", "polynomial" for (1 + γ x·x′)^degree, "rbf" for exp(−γ‖x − x′‖²), or a function
    of two tables that returns their kernel matrix. `gamma="scale"` is 1 / (d · X.var()).

    A fit gives `intercept_` and, for the rows of X, `alpha_`, `slack_` and `support_` (the positions where
    α > 0). The linear kernel also gives w, as `coef_`. `duality_gap_` is the most by which the objective can
    exceed its minimum. `converged_` says that the KKT conditions hold to 0.001. The linear kernel gets there
    in any units, but a polynomial one with a large C needs scaled features. Thousands of rows with a large
    C take seconds, since each solve takes the cube of the number of examples on the margin.

    With more than two classes, each is set against the rest, and has a column of `alpha_` and `slack_`.
    A tie goes to the first class. A kernel takes at most 6,000 rows; the linear one takes any number, if it
    has at most 6,000 features. The parameters are those of scikit-learn's SVC with coef0=1, though SVC sets
    classes against each other in pairs.
    """

    C: float = 1
    kernel: str | KernelFunction = "rbf"
    gamma: float | str = "scale"
    degree: int = 3
    loss: Any = None
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        given = as_weights(sample_weight, len(as_features(X)))  # γ depends on these, but not on the costs
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        Y = signed_targets(codes, len(self.classes_))  # a column of ±1 for each score
        self._kernel = kernel_for(X, given[self._rows], self.kernel, self.gamma, self.degree)
        self.gamma_ = self._kernel.gamma
        if self.kernel == "linear":
            return self._fit_linear(X, Y, weights, len(given))

        # 1. Compute the kernel matrix.
        K = self._kernel.matrix(X)

        # 2. Solve the dual for α.
        C = self._C_by_row(weights, largest(K.diagonal()))
        alpha = np.column_stack([solve_dual(K, signs, C, self._rounds()) for signs in Y.T])

        # 3. Find the b that puts the free support vectors on the margin.
        scores = K @ (alpha * Y)
        self.intercept_ = find_b(alpha, Y, C, scores)

        # 4. Keep the support vectors, whose α is not 0.
        support = alpha.any(axis=1)
        self._support_vectors, self._c = X[support], (alpha * Y)[support]

        vars(self).pop("coef_", None)  # an earlier fit may have been linear
        self._check_kkt(alpha, Y * (scores + self.intercept_), C, len(given))
        return self

    def decision_function(self, X: Any) -> Array:
        """f(x), which is ±1 on the margins: shape (n,), or (n, classes) unless there are two.

        The inherited `predict` takes its sign, or the class of the highest score.
        """
        X = self._new_features(X)
        if self._kernel.kind == "linear":
            scores = X @ self.coef_.T
        else:  # Σᵢ αᵢyᵢ k(xᵢ, x) over the support vectors
            scores = np.concatenate([K @ self._c for K in self._kernel.in_blocks(X, self._support_vectors)])
        return self._flat_if_binary(scores + self.intercept_)

    def _fit_linear(self, X: Array, Y: Array, weights: Array, n: int) -> Self:
        """The same steps for k(x, x′) = x·x′, where w itself can be kept.

        With more rows than columns, or columns in very different units, `interior_point.py` solves for w.
        """
        if X.shape[1] > SIDE:
            check_side(len(X), "rows", f"Fit a random subset, or use at most {SIDE:,} features.")
        # Moving the origin changes only b, and keeps x·x′ from drowning the rows' differences.
        A = np.where(is_constant(X), 0, X - X.mean(axis=0))
        if needs_primal(A):
            C = self._C_by_row(weights, column_sizes(A).min() ** 2)
            solutions = [solve_primal(A, signs, C, self._rounds()) for signs in Y.T]
            alpha, w = map(np.column_stack, zip(*solutions, strict=True))
        else:
            K = self._kernel.matrix(A)
            C = self._C_by_row(weights, largest(K.diagonal()))
            alpha = np.column_stack([solve_dual(K, signs, C, self._rounds()) for signs in Y.T])
            w = A.T @ (alpha * Y)
        b = find_b(alpha, Y, C, A @ w)
        self.coef_, self.intercept_ = w.T, b - X.mean(axis=0) @ w
        self._check_kkt(alpha, Y * (A @ w + b), C, n)
        return self

    def _C_by_row(self, weights: Array, kernel_size: float) -> Array:
        """Each row's C. A soft margin in which no α reaches C is the hard margin, so that gets a huge one."""
        if isinstance(self.C, Real) and np.inf == self.C:
            return np.full(len(weights), HARD / kernel_size)
        return weights * check_number("C, unless it is np.inf,", self.C, 1e-12, 1e12)

    def _rounds(self) -> Iterable[int]:
        return with_progress(range(MOST_ROUNDS), self.progress, "rounds")

    def _check_kkt(self, alpha: Array, margins: Array, C: Array, n: int) -> None:
        """Record α and ξ for the n rows that were passed, and warn unless the KKT conditions hold."""
        C = C[:, None]
        hard = np.inf == self.C
        hinge, surplus = np.maximum(0, 1 - margins), np.maximum(0, margins - 1)
        by_row = np.zeros((2, n, alpha.shape[1]))
        by_row[:, self._rows] = alpha, hinge * (alpha == C)
        self.alpha_, self.slack_ = map(self._flat_if_binary, by_row)
        self.support_ = self._rows[alpha.any(axis=1)]
        self.duality_gap_ = float((alpha * surplus + (0 if hard else (C - alpha) * hinge)).sum())

        inseparable = hard and (alpha == C).any()
        violation = (surplus * (alpha > 0) + hinge * (alpha < C)).max()
        self.converged_ = not (inseparable or violation > TOLERANCE)
        if not self.converged_:
            warn(NOT_SEPARABLE.format(C.max()) if inseparable else NOT_CONVERGED.format(violation))

    def _label(self, scores: Array) -> Array:
        # Exact ties are common, since margins sit at ±1, and the solver's last digits should not break them.
        return super()._label(scores.round(7))


def solve_dual(K: Array, y: Array, C: Array, rounds: Iterable[int]) -> Array:
    """The α that maximizes the dual, by sequential minimal optimization (SMO): improve two αᵢ at a time.

    It works with cᵢ = αᵢyᵢ, in which the dual is c·y − ½ cᵀKc. Raising cᵢ and lowering cⱼ by the same step
    keeps Σᵢ αᵢyᵢ = 0, and along that line the dual is a parabola.
    """
    c = np.zeros(len(y))
    low, high = box = limits_on_c(y, C)  # 0 ≤ αᵢ ≤ Cᵢ
    diagonal = K.diagonal().copy()
    flattest = RIDGE * largest(diagonal)
    for done in rounds:
        gradient = y - K @ c
        precision = PRECISION + 1e-16 * np.abs(c) @ diagonal  # Kc is rounded by about this much

        for _ in range(10 + len(y) // 4):
            # a. Stop if the KKT conditions hold: a margin of at least 1 if αᵢ < Cᵢ, and at most 1 if αᵢ > 0.
            #    b = gradient[i] makes that margin exactly 1, so each example sets a least or a greatest b.
            least, greatest = np.where(c < high, gradient, -np.inf), np.where(c > low, gradient, np.inf)
            i = least.argmax()
            if least[i] - greatest.min() < precision:
                return np.abs(c)

            # b. Otherwise choose a pair: i needs the highest b, and j is the partner that gains the most.
            slope = np.maximum(0, least[i] - greatest)
            curvature = np.maximum(diagonal[i] + diagonal - 2 * K[i], flattest)
            j = (slope**2 / curvature).argmax()

            # c. Step to the parabola's maximum, but clip it to the box. Rounding must not miss a bound.
            step = min(slope[j] / curvature[j], high[i] - c[i], c[j] - low[j])
            c[i] = high[i] if step == high[i] - c[i] else c[i] + step
            c[j] = low[j] if step == c[j] - low[j] else c[j] - step
            gradient -= step * (K[i] - K[j])

        # A shortcut, since SMO alone is very slow when C is large. An example with 0 < αᵢ < Cᵢ is
        # "free", and ends on the margin: a linear equation. Solve these, and more of them in each round.
        solve_free(K, c, gradient, box, most=250 + 60 * done)
    return np.abs(c)


def limits_on_c(y: Array, C: Array) -> Box:
    return np.minimum(0, y * C), np.maximum(0, y * C)


def find_b(alpha: Array, Y: Array, C: Array, scores: Array) -> Array:
    """The middle of the interval that the KKT conditions allow. A free example leaves just one point."""
    c, (low, high) = alpha * Y, limits_on_c(Y, C[:, None])
    b = Y - scores  # yᵢ − Σⱼ αⱼyⱼKᵢⱼ puts example i on the margin
    ends = np.array([np.where(c < high, b, -np.inf).max(axis=0), np.where(c > low, b, np.inf).min(axis=0)])
    return ends.mean(axis=0, where=np.isfinite(ends))


def solve_free(K: Array, c: Array, gradient: Array, box: Box, most: int) -> None:
    """Move the free cᵢ, `most` of them at most, so that their examples lie on the margin."""
    low, high = box
    free = np.flatnonzero((low < c) & (c < high))
    if len(free) > most:  # take those that are furthest from the margin
        free = free[np.argsort(-np.abs(gradient[free] - gradient[free].mean()))[:most]]
    ridge, arrived = RIDGE * largest(K.diagonal()), False
    while len(free) > 1 and not arrived:
        K_free = K[free[:, None], free] + ridge * np.eye(len(free))
        moved, arrived = towards_margin(K_free, c[free], gradient[free], (low[free], high[free]))
        gradient[free] -= K_free @ (moved - c[free])
        c[free] = moved
        free = free[(low[free] < moved) & (moved < high[free])]


def towards_margin(K: Array, c: Array, gradient: Array, box: Box) -> tuple[Array, bool]:
    """New values for some free cᵢ, and whether they all reached the margin without meeting a bound."""
    (low, high), m = box, len(c)

    # f(xᵢ) = yᵢ for each i, and Σᵢ cᵢ = 0, are linear equations for the change in c, and for b.
    system = np.ones((m + 1, m + 1))
    system[:m, :m], system[m, m] = K, 0
    solution = np.linalg.solve(system, np.column_stack([np.append(gradient, 0), np.eye(m + 1, m)]))
    change, inverse = solution[:m, 0], solution[:m, 1:]

    pivots = np.empty((m // 2, m))  # once half have left, it is cheap to solve anew
    for k in range(m // 2):
        # Move towards their solution, until some cᵢ meets its bound.
        free = (low < c) & (c < high)
        change = np.where(free, change - change @ free / max(free.sum(), 1), 0)  # rounding must not move Σc
        bound = np.where(change > 0, high, low)
        overshoot = change / np.where(free, bound - c, 1)
        i = overshoot.argmax()
        share = 1 / max(1, overshoot[i])
        after = gradient - share * (K @ change)
        if k > 0 and change @ (gradient + after) <= 0:  # the dual would fall, so rounding has taken over
            break
        c, gradient = np.clip(c + share * change, low, high), after
        if share == 1:
            return c, True
        c[i] = bound[i]  # rounding must not miss it

        # Go on without that one. Gaussian elimination removes it from the inverse, of which we need one row.
        row = inverse[i] - pivots[:k, i] @ pivots[:k]
        if row[i] <= 0:
            break
        pivots[k] = row / np.sqrt(row[i])
        change = (1 - share) * (change - change[i] * row / row[i])
    return c, False


def largest(diagonal: Array) -> float:
    """The largest k(x, x), which no k(x, x′) exceeds. It will be divided by, so it is never 0."""
    return max(float(diagonal.max()) or 1.0, 1e-100)


NOT_SEPARABLE = (
    "No hard margin was found: this kernel cannot separate the classes, or only by a hair. "
    "This is the soft margin with C = {:.0e}. Use a finite C, or scale the features."
)
NOT_CONVERGED = (
    "The fit did not converge: margins are off by up to {:.2g}. "
    "Scale the features with dtml.Standardize, or lower C."
)
