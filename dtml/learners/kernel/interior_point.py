"""The linear SVM without a kernel matrix, by an interior-point method.

The KKT conditions are w = Σᵢ αᵢyᵢxᵢ, Σᵢ αᵢyᵢ = 0, α + μ = C, margin = 1 + surplus − ξ, and
α · surplus = μ · ξ = 0. Keep those four factors positive, and take Newton steps that aim at ever smaller
products. w is an unknown of its own: next to a column of timestamps, Σᵢ αᵢyᵢxᵢ is mostly rounding.
"""

from collections.abc import Iterable

import numpy as np

from dtml.base.checks import Array


def solve_primal(X: Array, y: Array, C: Array, rounds: Iterable[int]) -> tuple[Array, Array]:
    """α and w."""
    n, d = X.shape
    if np.ptp(y) == 0:
        return np.zeros(n), np.zeros(d)
    if d > n:  # w lies in the span of the rows. Large columns go first, or they blur the others
        order = np.argsort(-np.abs(X).max(axis=0))
        basis, coordinates = np.linalg.qr(X[:, order].T)
        alpha, w = solve_primal(coordinates.T, y, C, rounds)
        return alpha, (basis @ w)[np.argsort(order)]

    # The unknowns v are w · scale and b, so that the columns' units do not matter. The margins are A @ v.
    scale = np.hypot(np.abs(X).max(axis=0), C.max() ** -0.5)
    A = y[:, None] * np.column_stack([X / scale, np.ones(n)])
    penalty = np.append(scale**-2, 0)

    v = np.zeros(d + 1)
    factors = np.array([C / 2, C / 2, np.ones(n), np.full(n, 2)])
    for _ in rounds:
        alpha, mu, surplus, xi = factors
        gap = alpha @ surplus + mu @ xi
        if gap < 1e-18 * alpha.sum():
            break
        d_v, d_factors = newton_step(A, penalty, v, factors, aim=0.3 * gap / (2 * n))
        size = 0.99 / max(0.99, (-d_factors / factors).max())  # stop short of 0
        v, factors = v + size * d_v, factors + size * d_factors

    # Of the two factors in each product, the smaller was on its way to 0.
    alpha, mu, surplus, xi = factors
    unit = np.minimum(C, alpha.max())
    return np.select([alpha < unit * surplus, mu < unit * xi], [0, C], np.minimum(alpha, C)), v[:-1] / scale


def newton_step(A: Array, penalty: Array, v: Array, factors: Array, aim: float) -> tuple[Array, Array]:
    """The changes that would make each product equal `aim`. Eliminate all but v, solve, and substitute."""
    alpha, mu, surplus, xi = factors
    D = 1 / (surplus / alpha + xi / mu + 1e-8 / alpha.max())  # capped, or rounding would steer the free α
    shortfall = 1 - A @ v + aim / alpha - aim / mu
    H = A.T @ (D[:, None] * A) + np.diag(penalty)
    H += 1e-14 * np.diag(H.diagonal())  # equal columns make it singular
    d_v = np.linalg.solve(H, (alpha + D * shortfall) @ A - penalty * v)
    d_alpha = D * (shortfall - A @ d_v)
    d_surplus = (aim - surplus * d_alpha) / alpha - surplus
    d_xi = (aim + xi * d_alpha) / mu - xi
    return d_v, np.array([d_alpha, -d_alpha, d_surplus, d_xi])


def needs_primal(X: Array) -> bool:
    """Whether K = XXᵀ would be larger than X, or would lose the small columns to rounding."""
    sizes = column_sizes(X)
    return len(X) > X.shape[1] or sizes.max() > 1000 * sizes.min()


def column_sizes(X: Array) -> Array:
    """The largest value in each column that is not all 0, kept within what can be squared and divided by."""
    sizes = np.abs(X).max(axis=0)
    return sizes[sizes > 0].clip(1e-50, 1e50) if sizes.any() else np.ones(1)
