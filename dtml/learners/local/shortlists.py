"""Each query's nearest points, without measuring every distance exactly.

One rough matrix product rules out most of the points, and `distances.py` measures the rest. The neighbours
are the same as if it had measured them all.
"""

from collections.abc import Iterator

import numpy as np

from dtml.base.checks import Array
from dtml.base.memory import blocks
from dtml.features.distances import BLOCK, Metric, distance_blocks, lengths, measurable

ROUGH = np.float32  # twice as quick, and good enough to rule points out
WORTH_LISTING = 24  # a shortlist saves time if it spares this many subtractions for each point on it


def candidate_blocks(queries: Array, points: Array, metric: Metric, k: int) -> Iterator[tuple[Array, Array]]:
    """For each block of queries, the positions of some points and the distances to them, in no order.

    Each query's row holds its k nearest points and all that tie with them. It may hold others too, and
    a short row is filled up with position −1 at an infinite distance. Where every row holds all the
    points, one row of positions serves every query.
    """
    if metric in ("euclidean", "cosine") and max(4 * k, WORTH_LISTING * k / points.shape[1]) < len(points):
        A, B = measurable(queries, metric), np.ascontiguousarray(measurable(points, metric))
        for rows, query, point in _shortlists(A, B, k):
            parts = blocks(len(query), BLOCK // (2 * B.shape[1]))
            gaps = (A[rows].take(query[part], axis=0) - B.take(point[part], axis=0) for part in parts)
            exact = np.concatenate([lengths(gap.T, metric) for gap in gaps])
            yield in_rows(np.bincount(query), point, exact)
    else:
        for distances in distance_blocks(queries, points, metric):
            yield np.arange(len(points))[None], distances


def in_rows(counts: Array, index: Array, distances: Array) -> tuple[Array, Array]:
    """Lay out one long list of candidates with a row for each query, given how many each has."""
    filled = np.arange(counts.max()) < counts[:, None]
    table = np.full(filled.shape, -1), np.full(filled.shape, np.inf)
    table[0][filled], table[1][filled] = index, distances
    return table


def _shortlists(queries: Array, points: Array, k: int) -> Iterator[tuple[slice, Array, Array]]:
    """For each block of queries, the pairs (query, point) that the quick but inexact shortcut leaves in."""
    centre = np.median(points[:: 1 + len(points) // 32], axis=0)  # smaller numbers, smaller rounding errors
    unit = max(queries.max(), points.max()) - min(queries.min(), points.min()) + 1e-140  # no square overflows
    B = ((points - centre) / unit).astype(ROUGH)
    right = np.vstack([-2 * B.T, np.einsum("ij,ij->i", B, B)])
    share = 16 * (B.shape[1] + 2) * np.finfo(ROUGH).eps
    for rows in blocks(len(queries), min(6 * BLOCK // len(B), BLOCK // (4 * k))):
        A = ((queries[rows] - centre) / unit).astype(ROUGH)
        rough = np.column_stack([A, np.ones(len(A), ROUGH)]) @ right  # ‖b‖² − 2a·b ranks as ‖a − b‖² does
        limit = _enough_for(k, rough)
        # Rounding errs by a share of ‖a‖² + ‖b‖², and ‖b‖² ≤ 2‖a‖² + 2‖a − b‖². The 1e-30 covers underflow.
        doubt = share * (2 * np.einsum("ij,ij->i", A, A) + np.abs(limit)) + 1e-30
        stays = np.flatnonzero(rough <= (limit + doubt)[:, None])
        query = stays // len(B)
        yield rows, query, stays - query * len(B)


def _enough_for(k: int, values: Array) -> Array:
    """For each row, a limit that k of its values do not exceed, and seldom many more.

    Deal the row into groups. The k least of the groups' minima are k values, and far quicker to find.
    """
    size = int(np.sqrt(values.shape[1] / k))
    groups = values.shape[1] // size
    minima = values[:, : size * groups].reshape(-1, size, groups).min(axis=1)
    minima.partition(k - 1, axis=1)
    return minima[:, k - 1]
