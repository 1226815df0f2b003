"""Distances from many queries to many points, a block of queries at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from dtml.base.checks import Array, as_numbers

Metric = str | Callable[[Array, Array], float]
METRICS = ("euclidean", "manhattan", "chebyshev", "cosine")
BLOCK = 2**16  # distances held at once: memory stays bounded, and a block fits in the processor's cache
TIE = 1e-12  # distances that differ by less than this share differ only by rounding
MANY_FEATURES = 8  # from here on, a matrix product is much quicker than a pass for each feature


def distance_blocks(queries: Array, points: Array, metric: Metric) -> Iterator[Array]:
    """The matrix of distances (queries × points), in consecutive blocks of rows."""
    queries, points = _ready(queries, points, metric)
    for block in _blocks(queries, BLOCK // len(points)):
        yield _distances(block, points, metric)


def candidate_blocks(queries: Array, points: Array, metric: Metric, k: int) -> Iterator[tuple[Array, Array]]:
    """For each block of queries, the positions of some points and the distances to them, in no order.

    Each query's row holds its k nearest points and all that tie with them. It may hold others too.
    Where it holds all the points, one row of positions serves every query.
    """
    if metric in ("euclidean", "cosine") and points.shape[1] >= MANY_FEATURES and 4 * k < len(points):
        yield from _shortlists(*_ready(queries, points, metric), metric, k)
    else:
        for distances in distance_blocks(queries, points, metric):
            yield np.arange(len(points))[None], distances


def _shortlists(queries: Array, points: Array, metric: Metric, k: int) -> Iterator[tuple[Array, Array]]:
    """Rule out most points by the quick but inexact ‖a‖² − 2a·b + ‖b‖², and measure the rest exactly."""
    centre = points.mean(axis=0)
    B = points - centre  # smaller numbers, smaller rounding errors
    squares = (B**2).sum(axis=1)
    for block in _blocks(queries, 4 * BLOCK // len(points)):
        A = block - centre
        rough = -2 * A @ B.T
        rough += squares  # ‖a‖² is the same along a row, so it changes no ranking
        # A point stays if a tie, or the worst that rounding can do, could put it among the k nearest.
        doubt = (10 * TIE + 8 * B.shape[1] * np.finfo(float).eps) * ((A**2).sum(axis=1) + squares.max())
        stays = rough <= (np.partition(rough, k - 1, axis=1)[:, k - 1] + doubt)[:, None]
        width = np.count_nonzero(stays, axis=1).max()
        shortlist = np.argpartition(rough, width - 1, axis=1)[:, :width]
        yield shortlist, _distances(block, points, metric, shortlist)


def _distances(A: Array, B: Array, metric: Metric, among: Array | None = None) -> Array:
    """From each row of A to every row of B, or to those that its row of `among` lists."""
    if callable(metric):
        return _checked([[metric(a, b) for b in B] for a in A])
    # Subtract first. The shortcut ‖a‖² − 2a·b + ‖b‖² cannot tell 1e9 from 1e9 + 1.
    total, gap = np.zeros((2, len(A), len(B) if among is None else among.shape[1]))
    for a, b in zip(A.T, B.T, strict=True):
        np.subtract(a[:, None], b if among is None else b[among], out=gap)
        if metric == "manhattan":
            total += np.abs(gap, out=gap)
        elif metric == "chebyshev":
            np.maximum(total, np.abs(gap, out=gap), out=total)
        else:
            total += np.square(gap, out=gap)
    if metric == "cosine":
        return np.asarray(total / 2)  # for unit vectors, ½‖a − b‖² = 1 − cos
    return np.asarray(np.sqrt(total, out=total) if metric == "euclidean" else total)


def _checked(results: Any) -> Array:
    distances = as_numbers(results, "The metric's result")
    if distances.ndim != 2:
        raise ValueError("metric must return one number for two rows, not an array. Is a sum missing?")
    if distances.min() < -TIE:
        raise ValueError(f"metric returned {distances.min():g}, and a distance cannot be negative.")
    return np.asarray(np.maximum(distances, 0))


def _ready(queries: Array, points: Array, metric: Metric) -> tuple[Array, Array]:
    largest = max(np.abs(queries).max(), np.abs(points).max())
    if largest > 1e150:
        raise ValueError(f"X holds a number of size {largest:g}, too large for distances. Use larger units.")
    if metric == "cosine":
        queries, points = _directions(queries), _directions(points)
    return queries, np.asfortranarray(points)  # they are read a column at a time


def _blocks(queries: Array, rows: int) -> Iterator[Array]:
    rows = max(1, rows)
    return (queries[start : start + rows] for start in range(0, len(queries), rows))


def _directions(X: Array) -> Array:
    """Unit vectors. A row of zeros has no direction, so it is given one at right angles to all others."""
    length = np.linalg.norm(X, axis=1, keepdims=True)
    return np.hstack([X / np.where(length > 0, length, 1), length == 0])
