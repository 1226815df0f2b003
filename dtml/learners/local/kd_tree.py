"""The k-d tree: boxes within boxes, so that a search can pass over whole boxes of distant examples."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_choice, check_count, check_number
from dtml.base.estimator import Estimator
from dtml.base.memory import blocks
from dtml.features.distances import METRICS, TIE, Metric, lengths, measurable
from dtml.learners.local.shortlists import in_rows

MOST_PAIRS = 2**23  # of a query and an example, in one block of queries: they might all be tied


class KDTree(Estimator):
    """Halve the examples along their widest feature, until no box holds more than `leaf_size`.

    A search goes into the nearer half first. It skips a box if (1 + ε) times the distance to the box
    exceeds the distance to the k-th nearest example so far. With `epsilon=0` that is exact, ties included.
    Otherwise the j-th neighbour found is at most 1 + ε times as far away as the true j-th.

    Use it as `KNNClassifier(search=KDTree())`, and find the fitted tree in `search_`. It has `boxes_`, the
    low and high corner of each leaf, and `leaf_`, the leaf of each example.

    >>> KDTree(leaf_size=2).fit([[0], [1], [7], [8]]).work([[2], [4]]).tolist()
    [2, 4]
    """

    def __init__(self, epsilon: float = 0, leaf_size: int = 8) -> None:
        self.epsilon = epsilon
        self.leaf_size = leaf_size

    def fit(self, X: Any, y: Any = None, metric: Metric = "euclidean") -> Self:
        """y only sorts identical rows, so that the tree does not depend on their order."""
        check_choice("With a KDTree, metric", metric, METRICS)
        self._stretch = 1 + check_number("epsilon", self.epsilon, 0, 1e100)
        leaf_size = check_count("leaf_size", self.leaf_size, low=2)
        self.X_, self._metric = self._fit_features(X).copy(), metric
        points = self._points = measurable(self.X_, metric)

        # Node i has the children 2i + 1 and 2i + 2. The leaves, all at one depth, come last.
        nodes, splits = [np.lexsort((points if y is None else np.column_stack([y, points])).T)], []
        for node in range(2 ** max(0, int(np.ceil(np.log2(len(points) / leaf_size)))) - 1):
            inside = points[nodes[node]]
            feature, half = np.ptp(inside, axis=0).argmax(), len(inside) // 2
            order = np.argsort(inside[:, feature], kind="stable")
            splits.append((feature, inside[order[half - 1 : half + 1], feature].mean()))
            nodes += [nodes[node][order[:half]], nodes[node][order[half:]]]
        self._splits = np.array(splits, dtype=[("feature", int), ("cut", float)])
        self._boxes = np.array([(points[rows].min(axis=0), points[rows].max(axis=0)) for rows in nodes])

        leaves, self.boxes_ = nodes[len(splits) :], self._boxes[len(splits) :]
        self._sizes, rows = np.array([len(leaf) for leaf in leaves]), np.concatenate(leaves)
        self._members = in_rows(self._sizes, rows, rows)[0]  # a row for each leaf, filled up with −1
        self.leaf_ = np.repeat(np.arange(len(leaves)), self._sizes)[np.argsort(rows)]
        return self

    def opened(self, X: Any, k: int = 1) -> Array:
        """Which leaves the search for each row's k nearest examples opens: (rows, leaves)."""
        return np.concatenate([opened for _, opened in self._searches(X, k)])

    def work(self, X: Any, k: int = 1) -> Array:
        """How many examples that search measures for each row. Distances to boxes are not counted."""
        return np.concatenate([opened @ self._sizes for _, opened in self._searches(X, k)])

    def _candidates(self, X: Array, k: int) -> Iterator[tuple[Array, Array]]:
        """What `candidate_blocks` gives for brute force."""
        return (candidates for candidates, _ in self._searches(X, k))

    def _searches(self, X: Any, k: int) -> Iterator[tuple[tuple[Array, Array], Array]]:
        queries = measurable(self._new_features(X), self._metric)
        k = min(check_count("k", k), len(self._points))
        size = MOST_PAIRS // max(len(self._points), 8 * self._members.shape[1] * queries.shape[1])
        return (self._search(queries[rows], k) for rows in blocks(len(queries), size))

    def _search(self, queries: Array, k: int) -> tuple[tuple[Array, Array], Array]:
        """Depth first. Each query has its own stack of nodes, and all queries take their steps together."""
        m, inner = len(queries), len(self._splits)
        stack, height = np.zeros((m, inner.bit_length() + 1), dtype=int), np.ones(m, dtype=int)
        best, opened = np.full((m, k), np.inf), np.zeros((m, inner + 1), dtype=bool)
        radius, found = best[:, -1], []  # a view: it shrinks as `best` improves
        while len(who := np.flatnonzero(height)):
            # Take the next node, unless its box is too far away.
            height[who] -= 1
            node = stack[who, height[who]]
            near = self._stretch * self._to_box(queries[who], node) <= radius[who] * (1 + 2 * TIE)
            who, node = who[near], node[near]

            # At a leaf, measure its examples.
            at, leaf = who[node >= inner], node[node >= inner] - inner
            distances = self._to_members(queries[at], leaf)
            best[at], opened[at, leaf] = np.sort(np.hstack([best[at], distances]))[:, :k], True
            i, j = np.nonzero((distances <= radius[at, None] * (1 + 2 * TIE)) & (distances < np.inf))
            found.append((at[i], self._members[leaf[i], j], distances[i, j]))

            # Elsewhere, stack both halves, with the query's own side on top.
            at, node = who[node < inner], node[node < inner]
            right = queries[at, self._splits["feature"][node]] > self._splits["cut"][node]
            stack[at, height[at]], stack[at, height[at] + 1] = 2 * node + 2 - right, 2 * node + 1 + right
            height[at] += 2

        query, index, distances = map(np.concatenate, zip(*found, strict=True))
        kept = np.flatnonzero(distances <= radius[query] * (1 + 2 * TIE))
        kept = kept[np.argsort(query[kept], kind="stable")]
        return in_rows(np.bincount(query[kept]), index[kept], distances[kept]), opened

    def _to_box(self, queries: Array, nodes: Array) -> Array:
        """The distance to the nearest point of the box. No example inside can be nearer."""
        low, high = self._boxes[nodes, 0], self._boxes[nodes, 1]
        return lengths((queries - np.clip(queries, low, high)).T, self._metric)

    def _to_members(self, queries: Array, leaves: Array) -> Array:
        index = self._members[leaves]
        gaps = queries[:, None] - self._points[index]
        return np.where(index >= 0, lengths(gaps.transpose(2, 0, 1), self._metric), np.inf)
