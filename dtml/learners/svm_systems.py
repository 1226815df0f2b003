"""The linear algebra behind the Newton steps of svm_dual.py."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from dtml.base.checks import Array
from dtml.base.memory import blocks

Solver = Callable[[Array, float], tuple[Array, float]]
LARGE = 160  # from this many equations, it pays to factor them once for both halves of a step
BLOCK = 32  # rows substituted at once


class Gram(ABC):
    """The kernel matrix K, by the two things that Newton's method does with it."""

    size: float  # no entry is larger
    ridge: float  # K may be singular, so Newton's method adds this to the diagonal

    @abstractmethod
    def times(self, c: Array) -> Array: ...

    @abstractmethod
    def solver(self, D: Array) -> Solver:
        """A function from (right, total) to the c and b with (K + diag D) c + b = right and Σc = total."""


class Dense(Gram):
    def __init__(self, K: Array, C: float) -> None:
        self.K, self.size = K, K.diagonal().max() or 1.0
        # With too little, rounding tosses α between equal rows. With too much, α takes long to reach C.
        self.ridge = np.clip(1e-6 / C, 1e-14 * self.size, 1e-11 * self.size)
        self.system = np.ones((len(K) + 1, len(K) + 1))
        self.system[:-1, :-1] = K

    def times(self, c: Array) -> Array:
        return np.asarray(self.K @ c)

    def solver(self, D: Array) -> Solver:
        np.fill_diagonal(self.system, np.append(self.K.diagonal() + D, 0))
        if len(D) >= LARGE:
            with suppress(np.linalg.LinAlgError):  # rounding may leave it a hair short of positive definite
                return self._by_cholesky()

        def solve(right: Array, total: float) -> tuple[Array, float]:
            solution = np.linalg.solve(self.system, np.append(right, total))
            return solution[:-1], solution[-1]

        return solve

    def _by_cholesky(self) -> Solver:
        divide = _cholesky_solver(self.system[:-1, :-1])
        per_b = divide(np.ones(len(self.K)))

        def solve(right: Array, total: float) -> tuple[Array, float]:
            c = divide(right)
            b = (c.sum() - total) / per_b.sum()
            return c - b * per_b, b

        return solve


class Factored(Gram):
    """K = XXᵀ is never formed. With w = Xᵀc, the n equations become d + 1 (Woodbury's identity)."""

    def __init__(self, X: Array) -> None:
        self.X, self.size = X, (X**2).sum() or 1.0
        self.ridge = 1e-14 * self.size
        self.A = np.column_stack([X, np.ones(len(X))])

    def times(self, c: Array) -> Array:
        return np.asarray(self.X @ (self.X.T @ c))

    def solver(self, D: Array) -> Solver:
        is_w = np.append(np.ones(self.X.shape[1]), 0)
        scaled = self.A / np.sqrt(D)[:, None]
        system = scaled.T @ scaled + np.diag(is_w)

        def solve(right: Array, total: float) -> tuple[Array, float]:
            w_and_b = np.linalg.solve(system, (right / D) @ self.A - total * (1 - is_w))
            return (right - self.A @ w_and_b) / D, w_and_b[-1]

        return solve


def _cholesky_solver(A: Array) -> Callable[[Array], Array]:
    """The function v ↦ A⁻¹v. Factoring A = LLᵀ costs n³ / 3 operations, and each use only 2n²."""
    L = np.linalg.cholesky(A.T)  # A is symmetric, and LAPACK reads by columns
    parts = blocks(len(A), BLOCK)
    inverses = [np.linalg.inv(L[rows, rows]) for rows in parts]

    def solve(v: Array) -> Array:
        x = v.copy()
        for rows, inverse in zip(parts, inverses, strict=True):  # undo L, from the top down
            x[rows] = inverse @ (x[rows] - L[rows, : rows.start] @ x[: rows.start])
        for rows, inverse in zip(parts[::-1], inverses[::-1], strict=True):  # undo Lᵀ, from the bottom up
            x[rows] = (x[rows] - x[rows.stop :] @ L[rows.stop :, rows]) @ inverse
        return x

    return solve
