"""Distances from many queries to many points, a block of queries at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from dtml.base.checks import Array, as_numbers, check_choice
from dtml.base.memory import blocks

Metric = str | Callable[[Array, Array], float]
METRICS = ("euclidean", "manhattan", "chebyshev", "cosine")
BLOCK = 2**16  # distances held at once: memory stays bounded, and a block fits in the processor's cache
TIE = 1e-12  # distances that differ by less than this share differ only by rounding


def check_metric(metric: Metric) -> None:
    if not callable(metric):
        check_choice("metric, if it is not a function of two rows,", metric, METRICS)


def distance_blocks(queries: Array, points: Array, metric: Metric) -> Iterator[Array]:
    """The matrix of distances (queries × points), in consecutive blocks of rows."""
    queries, points = measurable(queries, metric), np.asfortranarray(measurable(points, metric))
    for rows in blocks(len(queries), BLOCK // len(points)):
        if callable(metric):
            yield _checked([[metric(a, b) for b in points] for a in queries[rows]])
        else:
            gaps = (a[:, None] - b for a, b in zip(queries[rows].T, points.T, strict=True))
            yield lengths(gaps, metric)


def lengths(gaps: Array | Iterator[Array], metric: Metric) -> Array:
    """Distances from differences, which come a feature at a time: as the rows of an array, or one by one.

    Subtracting first matters. The shortcut ‖a‖² − 2a·b + ‖b‖² cannot tell 1e9 from 1e9 + 1.
    """
    size = np.abs if metric in ("manhattan", "chebyshev") else np.square
    join = np.maximum if metric == "chebyshev" else np.add
    if isinstance(gaps, np.ndarray):
        total = join.reduce(size(gaps, order="C"))
    else:
        total = next(gaps)
        size(total, out=total)
        for gap in gaps:
            join(total, size(gap, out=gap), out=total)
    if metric == "cosine":
        return total / 2  # for unit vectors, ½‖a − b‖² = 1 − cos
    return np.asarray(np.sqrt(total, out=total) if metric == "euclidean" else total)


def _checked(results: Any) -> Array:
    distances = as_numbers(results, "The metric's result")
    if distances.ndim != 2:
        raise ValueError("metric must return one number for two rows, not an array. Is a sum missing?")
    if distances.min() < -TIE:
        raise ValueError(f"metric returned {distances.min():g}, and a distance cannot be negative.")
    return np.maximum(distances, 0)


def measurable(X: Array, metric: Metric) -> Array:
    """The rows whose differences give the distances."""
    if (largest := max(X.max(), -X.min())) > 1e150:
        raise ValueError(f"X holds a number of size {largest:g}, too large for distances. Use larger units.")
    return _directions(X) if metric == "cosine" else X


def _directions(X: Array) -> Array:
    """Unit vectors. A row of zeros has no direction, so it is given one at right angles to all others."""
    length = np.linalg.norm(X, axis=1, keepdims=True)
    return np.hstack([X / np.where(length > 0, length, 1), length == 0])
