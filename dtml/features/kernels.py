"""Kernels: k(x, x′) = φ(x)·φ(x′), computed without φ.

Each takes two tables of points, and gives a matrix with a row for each of A and a column for each of B,
of at most 2 GB.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtml.base.checks import Array, as_features, as_numbers, check_choice, check_count, check_number
from dtml.base.memory import blocks, check_memory, check_side

KernelFunction = Callable[[Array, Array], Any]
NAMES = ("linear", "polynomial", "poly", "rbf")  # "poly" is scikit-learn's spelling
BLOCK = 2**16  # kernel values held at once when predicting


def linear_kernel(A: Any, B: Any) -> Array:
    """k(x, x′) = x·x′, for each row x of A and x′ of B."""
    return Kernel("linear")(*_two_tables(A, B))


def polynomial_kernel(A: Any, B: Any, degree: int = 3, gamma: float = 1) -> Array:
    """k(x, x′) = (1 + γ x·x′)^degree, for each row x of A and x′ of B."""
    return Kernel("polynomial", _positive(gamma), check_count("degree", degree))(*_two_tables(A, B))


def rbf_kernel(A: Any, B: Any, gamma: float = 1) -> Array:
    """k(x, x′) = exp(−γ‖x − x′‖²), for each row x of A and x′ of B."""
    return Kernel("rbf", _positive(gamma))(*_two_tables(A, B))


@dataclass(frozen=True)
class Kernel:
    """A kernel with its parameters settled. `kind` is one of NAMES, or the user's function."""

    kind: str | KernelFunction
    gamma: float = 1.0
    degree: int = 3

    def __call__(self, A: Array, B: Array) -> Array:
        if callable(self.kind):
            return _users_kernel(self.kind, A, B)
        with np.errstate(over="ignore", invalid="ignore"):
            if self.kind == "linear":
                K = A @ B.T
            elif self.kind == "rbf":
                K = _rbf(A, B, self.gamma)
            else:
                K = _power(1 + self.gamma * (A @ B.T), self.degree)
        if not np.abs(K.sum()) < 1e100:  # a solver must be able to multiply them
            raise ValueError(
                "The kernel's values overflow. Use dtml.Standardize, or a lower degree or gamma."
            )
        return K

    def matrix(self, X: Array) -> Array:
        """K for a training sample. A user's function must meet Mercer's condition on it."""
        check_side(len(X), "rows", "Fit a random subset, or use a linear learner on fewer features.")
        K = self(X, X)
        if callable(self.kind):
            _check_mercer(K)
        return K

    def in_blocks(self, X: Array, points: Array) -> Iterator[Array]:
        """k(x, x′) for each row x of X and x′ of `points`, a block of rows at a time."""
        if len(points) == 0:
            return iter([np.zeros((len(X), 0))])
        return (self(X[rows], points) for rows in blocks(len(X), max(64, BLOCK // len(points))))


def _rbf(A: Array, B: Array, gamma: float) -> Array:
    centre = B.mean(axis=0)
    A, B = np.sqrt(gamma) * (A - centre), np.sqrt(gamma) * (B - centre)
    a, b = (A**2).sum(axis=1), (B**2).sum(axis=1)
    if b.max() < 1e5:  # −‖a − b‖² = 2a·b − ‖a‖² − ‖b‖² is fast, but loses digits on long vectors
        exponent = np.column_stack([A, a, np.ones(len(A))]) @ np.vstack([2 * B.T, -np.ones(len(B)), -b])
    else:
        exponent = np.array([-((A - point) ** 2).sum(axis=1) for point in B]).T
    # exp(−100) is as good as 0, and arithmetic that underflows is many times slower.
    return np.exp(np.clip(exponent, -100, 0, out=exponent), out=exponent)


def _power(base: Array, degree: int) -> Array:
    """By repeated squaring: numpy's ** is slow on negative numbers."""
    if degree == 1:
        return base
    square = _power(base * base, degree // 2)
    return square * base if degree % 2 else square


def _users_kernel(function: KernelFunction, A: Array, B: Array) -> Array:
    wanted = "A kernel function takes two tables, A and B, and returns a matrix of shape (len(A), len(B))"
    try:
        result = function(A, B)
    except (ValueError, TypeError) as error:
        raise ValueError(
            f"{wanted}, as A @ B.T does. On {A.shape} and {B.shape} it failed: {error}"
        ) from error
    K = as_numbers(result, "The kernel's result")
    if K.shape != (len(A), len(B)):
        raise ValueError(f"{wanted}, as A @ B.T does. On {A.shape} and {B.shape} it gave {K.shape}.")
    return K


def kernel_for(X: Array, weights: Array, kind: Any, gamma: Any, degree: Any) -> Kernel:
    """Check a learner's kernel keywords against its training inputs, and settle gamma="scale"."""
    if not callable(kind):
        check_choice("kernel, if it is not a function of two tables,", kind, NAMES)
    if isinstance(gamma, str):
        check_choice("gamma, if it is not a number,", gamma, ["scale"])
        mean = np.average(X.mean(axis=1), weights=weights)
        variance = np.average(((X - mean) ** 2).mean(axis=1), weights=weights)
        gamma = 1 / (X.shape[1] * variance) if variance > 1e-300 else 1.0
    return Kernel(kind, _positive(gamma), check_count("degree", degree))


def _check_mercer(K: Array) -> None:
    rounding = 1e-9 * np.abs(K).max() + 1e-300
    remedy = "so it is not a dot product of any features. Sums and products of valid kernels are valid."
    if np.abs(K - K.T).max() > rounding:
        raise ValueError(f"The kernel is not symmetric, {remedy}")
    try:
        np.linalg.cholesky(K + len(K) * rounding * np.eye(len(K)))
    except np.linalg.LinAlgError:
        raise ValueError(f"The kernel's matrix on X has a negative eigenvalue, {remedy}") from None


def _positive(gamma: Any) -> float:
    return check_number("gamma", gamma, 0, strict=True)


def _two_tables(A: Any, B: Any) -> tuple[Array, Array]:
    A, B = as_features(A), as_features(B)
    if A.shape[1] != B.shape[1]:
        raise ValueError(f"A has {A.shape[1]} columns and B has {B.shape[1]}. Give both the same features.")
    check_memory(len(A) * len(B), f"A {len(A):,} × {len(B):,} kernel matrix", "Pass fewer rows.")
    return A, B
