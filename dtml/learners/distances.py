"""Distances from many queries to many points, a block of queries at a time."""

from collections.abc import Callable, Iterator

import numpy as np

from dtml.base.checks import Array, as_numbers

Metric = str | Callable[[Array, Array], float]
METRICS = ("euclidean", "manhattan", "chebyshev", "cosine")
BLOCK = 2**16  # distances held at once: memory stays bounded, and a block fits in the processor's cache


def distance_blocks(queries: Array, points: Array, metric: Metric) -> Iterator[Array]:
    """The matrix of distances (queries × points), in consecutive blocks of rows."""
    rows = max(1, BLOCK // len(points))
    if metric == "cosine":
        queries, points = _directions(queries), _directions(points)
    points = np.asfortranarray(points)  # they are read a column at a time
    for start in range(0, len(queries), rows):
        yield _distances(queries[start : start + rows], points, metric)


def _distances(A: Array, B: Array, metric: Metric) -> Array:
    if callable(metric):
        return as_numbers([[metric(a, b) for b in B] for a in A], "The metric's result")
    # Subtract first. The shortcut ‖a‖² − 2a·b + ‖b‖² cannot tell 1e9 from 1e9 + 1.
    total, gap = np.zeros((2, len(A), len(B)))
    for j in range(A.shape[1]):
        np.subtract(A[:, j, None], B[:, j], out=gap)
        if metric == "manhattan":
            total += np.abs(gap, out=gap)
        elif metric == "chebyshev":
            np.maximum(total, np.abs(gap, out=gap), out=total)
        else:
            total += np.square(gap, out=gap)
    if metric == "cosine":
        return np.asarray(total / 2)  # for unit vectors, ½‖a − b‖² = 1 − cos
    return np.asarray(np.sqrt(total, out=total) if metric == "euclidean" else total)


def _directions(X: Array) -> Array:
    """Unit vectors. A row of zeros has no direction, so it is given one at right angles to all others."""
    length = np.linalg.norm(X, axis=1, keepdims=True)
    return np.hstack([X / np.where(length > 0, length, 1), length == 0])
