"""Metrics, and distances from many queries to many points."""

from collections.abc import Callable, Iterator

import numpy as np

from dtml.base.checks import Array, as_numbers, check_choice
from dtml.base.memory import blocks

Metric = str | Callable[[Array, Array], float]
METRICS = ("euclidean", "manhattan", "chebyshev", "cosine")
BLOCK = 2**16  # distances held at once
FEWEST_QUERIES = 8  # in a block, however many the points: each block costs a pass over them
TIE = 1e-12  # distances that differ by less than this share differ only by rounding


def check_metric(metric: Metric) -> None:
    if not callable(metric):
        check_choice("metric, if it is not a function of two rows,", metric, METRICS)


def query_blocks(queries: Array, points: Array) -> Iterator[Array]:
    """A few queries at a time, so that their distances to all the points fit in the processor's cache."""
    size = max(BLOCK // len(points), FEWEST_QUERIES)
    return (queries[rows] for rows in blocks(len(queries), size))


def paired(A: Array, B: Array, metric: Metric) -> Array:
    """The distance from each row of A to the matching row of B. They broadcast, as in A − B."""
    if callable(metric):
        return _by_function(A, B, metric)
    gaps = A - B
    if metric == "manhattan":
        return np.abs(gaps).sum(axis=-1)
    if metric == "chebyshev":
        return np.abs(gaps).max(axis=-1)
    return from_squares(np.vecdot(gaps, gaps), metric)


def squared_distances(queries: Array, points: Array) -> Iterator[Array]:
    """For each block of queries, ‖a − b‖² = ‖a‖² + ‖b‖² − 2a·b: one matrix product for all the features.

    That loses its digits where the result is small beside ‖a‖²: it cannot tell 1e9 from 1e9 + 1.
    Measuring from the middle of the points makes such pairs rare, and they are done again by subtracting.
    """
    middle = np.median(points[:: 1 + len(points) // 100], axis=0)
    B = points - middle
    right = np.vstack([-2 * B.T, np.ones(len(B)), np.vecdot(B, B)])
    for block in query_blocks(queries, points):
        A = block - middle
        sizes = np.vecdot(A, A)[:, None]
        squares = np.hstack([A, sizes, np.ones_like(sizes)]) @ right
        i, j = np.divmod(np.flatnonzero(squares <= sizes / 50), len(points))
        for part in blocks(len(i), BLOCK // points.shape[1]):
            gaps = block[i[part]] - points[j[part]]
            squares[i[part], j[part]] = np.vecdot(gaps, gaps)
        yield squares


def from_squares(squares: Array, metric: Metric) -> Array:
    return squares / 2 if metric == "cosine" else np.sqrt(squares)  # for unit vectors, ½‖a − b‖² = 1 − cos


def _by_function(A: Array, B: Array, metric: Callable[[Array, Array], float]) -> Array:
    A, B = np.broadcast_arrays(A, B)
    distances = as_numbers([metric(A[i], B[i]) for i in np.ndindex(A.shape[:-1])], "The metric's result")
    if distances.ndim != 1:
        raise ValueError("metric must return one number for two rows, not an array. Is a sum missing?")
    if distances.min() < -TIE:
        raise ValueError(f"metric returned {distances.min():g}, and a distance cannot be negative.")
    return np.maximum(distances, 0).reshape(A.shape[:-1])


def measurable(X: Array, metric: Metric = "euclidean") -> Array:
    """The rows whose differences give the distances."""
    if (largest := max(X.max(), -X.min())) > 1e150:
        raise ValueError(f"X holds a number of size {largest:g}, too large for distances. Use larger units.")
    return _directions(X) if metric == "cosine" else X


def _directions(X: Array) -> Array:
    """Unit vectors. A row of zeros has no direction, so it is given one at right angles to all others."""
    length = np.linalg.norm(X, axis=1, keepdims=True)
    return np.hstack([X / np.where(length > 0, length, 1), length == 0])
