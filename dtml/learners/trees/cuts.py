"""The best cut of a tree's node: the question "is xⱼ ≤ θ?" that leaves the least impurity.

The gain of a cut is N·I(node) − N_left·I(left) − N_right·I(right), where N is the weight of the examples
and I their impurity. I depends on the mean target alone, so running sums along a sorted column give the
gain of every cut at once. Many nodes are searched together, because numpy is quick only on long arrays.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dtml.base.checks import Array
from dtml.base.rounding import midway

TIE = 1e-9  # cuts whose impurities differ by less than this differ only by rounding
BLOCK = 2_000_000  # about how many sums one search for cuts may hold

Cells = tuple[Array, Array, Array]  # each one's node, number and example, in order of node and then of number


def gini(p: Array) -> Array:
    return (p * (1 - p)).sum(axis=0)


def entropy(p: Array) -> Array:
    return -(p * np.log(np.where(p > 0, p, 1))).sum(axis=0)


def error(p: Array) -> Array:
    return 1 - p.max(axis=0)


def variance(mean: Array) -> Array:
    """The mean of y², minus mean². The first term is left out: no cut changes its total."""
    return -(mean**2).sum(axis=0)


IMPURITIES: dict[str, Callable[[Array], Array]] = {
    impurity.__name__: impurity for impurity in (gini, entropy, error, variance)
}


class Columns:
    """The cells of X in order, column after column. They are sorted once, for any number of trees.

    Cell c holds `value[c]`, and comes from X[row[c], feature[c]]. `cell` is the way back: (n, d).
    A column's `least` value never lies to the right of a cut, so its cells are left out, with −1 in `cell`.
    In word counts and one-hot columns, that is most of them.
    """

    def __init__(self, X: Array) -> None:
        self.X = X = np.asfortranarray(X)
        self.least = X.min(axis=0)
        self.feature, rank = np.nonzero(np.sort(X.T) > self.least[:, None])
        self.row = np.argsort(X.T)[self.feature, rank]
        self.value = X[self.row, self.feature]
        self.cell = np.full(X.shape, -1, dtype=np.int32)
        self.cell[self.row, self.feature] = np.arange(len(self.row))


@dataclass
class Level:
    """The nodes at one depth, of one tree or of several, and the examples in them."""

    tree: Array  # of each node
    size: Array  # each node's number of examples. One of size 0 is not cut
    row: Array  # each example's row of X
    node: Array
    amount: Array  # each example's share of its node's weight, and that times its targets: (1 + outputs, m)
    total: Array  # each node's sum of those


class Cuts(NamedTuple):
    """Each node's best cut so far. A node without one has an infinite impurity and threshold."""

    impurity: Array
    feature: Array
    threshold: Array

    @classmethod
    def none(cls, nodes: int) -> "Cuts":
        return cls(np.full(nodes, np.inf), np.zeros(nodes, dtype=int), np.full(nodes, np.inf))

    def improve(self, node: Array, impurity: Array, feature: Array, threshold: Array) -> None:
        better = impurity < self.impurity[node] - TIE
        node = node[better]
        for mine, offered in zip(self, (impurity, feature, threshold), strict=True):
            mine[node] = offered[better]


def search_all(columns: Columns, level: Level, criterion: str, min_leaf: int) -> Cuts:
    """The best cut of each node in one tree's level, over all the features."""
    cuts = Cuts.none(len(level.size))
    for features in feature_blocks(columns, level, 0, len(columns.least)):
        cuts.improve(*best_cuts(columns, level, _cells(columns, level, features), criterion, min_leaf))
    return cuts


def feature_blocks(columns: Columns, level: Level, start: int, stop: int) -> list[slice]:
    """A range of features, in parts that are small enough for memory. Usually there is just one."""
    width = max(1, BLOCK // (len(columns.X) * (len(level.amount) - 1)))
    return [slice(first, min(first + width, stop)) for first in range(start, stop, width)]


def best_cuts(
    columns: Columns, level: Level, cells: Cells, criterion: str, min_leaf: int, chance: Array | None = None
) -> tuple[Array, Array, Array, Array]:
    """The nodes that can be cut at one of `cells`, and for each the impurity, feature and threshold.

    Ties go to the first feature, and then to the lowest threshold. With `chance`, (nodes, d), a feature
    offers one cut only, that far from its least value in the node to its greatest.
    """
    # 1. The cells come in order of node, feature and value. A run is one feature's cells in one node.
    node, cell, example = cells
    feature, value = columns.feature[cell], columns.value[cell]
    first, length = _runs(node * len(columns.least) + feature)
    end = (first + length).repeat(length)  # where the next run starts

    # 2. A cut may come before any cell that exceeds the one below it.
    below = np.concatenate([value[:1], value[:-1]])
    below[first] = columns.least[feature[first]]
    rows_right = end - np.arange(len(cell))
    rows_left = level.size[node] - rows_right
    allowed = (below < value) & (np.minimum(rows_left, rows_right) >= min_leaf)
    if chance is not None:
        low, high = np.where(rows_left > 0, below, value)[first].repeat(length), value[end - 1]
        share = chance[node, feature]
        drawn = np.clip((1 - share) * low + share * high, low, np.nextafter(high, -np.inf))
        allowed &= (below <= drawn) & (drawn < value)
    (cut,) = allowed.nonzero()

    # 3. Running sums say what lies to the right of each cut. The rest of the node lies to the left.
    running = np.zeros((len(level.amount), len(cell) + 1))
    level.amount.take(example, axis=1).cumsum(axis=1, out=running[:, 1:])
    node = node[cut]
    right = running.take(end[cut], axis=1) - running.take(cut, axis=1)
    left = level.total.take(node, axis=1) - right

    # 4. In each node, take the cut that leaves the least impurity.
    impurity = _weighted_impurity(left, criterion) + _weighted_impurity(right, criterion)
    best = _first_least(impurity, node, len(level.size))
    cut = cut[best]
    threshold = midway(below[cut], value[cut]) if chance is None else drawn[cut]
    return node[best], impurity[best], feature[cut], threshold


def _cells(columns: Columns, level: Level, features: slice) -> Cells:
    """The cells of these features, for the examples in one tree's level."""
    (n, _), nodes = columns.X.shape, len(level.size)
    node, example = np.full(n, nodes, dtype=np.min_scalar_type(nodes)), np.empty(n, dtype=int)
    node[level.row], example[level.row] = level.node, np.arange(len(level.row))
    first, last = columns.feature.searchsorted([features.start, features.stop])
    node = node[columns.row[first:last]]
    order = node.argsort(kind="stable")[: np.count_nonzero(node < nodes)]  # the rest are in leaves already
    cell = first + order
    return node[order].astype(int), cell, example[columns.row[cell]]


def _runs(labels: Array) -> tuple[Array, Array]:
    """Where each run of equal labels starts, and how long it is."""
    is_edge = np.ones(len(labels) + 1, dtype=bool)
    is_edge[1:-1] = labels[1:] != labels[:-1]
    (edges,) = is_edge.nonzero()
    return edges[:-1], edges[1:] - edges[:-1]


def _weighted_impurity(sums: Array, criterion: str) -> Array:
    """N·I, from the sum of the weights and the sums of the weighted targets."""
    weight = np.maximum(sums[0], TIE / 10)  # rounding can swallow a tiny weight
    return weight * IMPURITIES[criterion](sums[1:] / weight)


def _first_least(scores: Array, node: Array, nodes: int) -> Array:
    """The position of the first least score of each node that has any. `node` is in order."""
    least = np.full(nodes, np.inf)
    np.minimum.at(least, node, scores)
    (tied,) = (scores <= (least + TIE)[node]).nonzero()
    return tied[node[tied].searchsorted((least < np.inf).nonzero()[0])]
