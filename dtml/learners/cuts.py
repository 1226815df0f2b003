"""The best cut of a tree's node: the question "is xⱼ ≤ θ?" that leaves the least impurity.

The gain of a cut is N·I(node) − N_left·I(left) − N_right·I(right), where N is the weight of the examples
and I their impurity. I depends on the mean target alone, so running sums along a sorted column give the
gain of every cut at once. Many nodes are searched together, because numpy is quick only on long arrays.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dtml.base.checks import Array

TIE = 1e-9  # cuts whose impurities differ by less than this differ only by rounding


def gini(p: Array) -> Array:
    return np.asarray((p * (1 - p)).sum(axis=0))


def entropy(p: Array) -> Array:
    return np.asarray(-(p * np.log(np.where(p > 0, p, 1))).sum(axis=0))


def error(p: Array) -> Array:
    return np.asarray(1 - p.max(axis=0))


def variance(mean: Array) -> Array:
    """The mean of y², minus mean². The first term is left out: no cut changes its total."""
    return np.asarray(-(mean**2).sum(axis=0))


IMPURITIES: dict[str, Callable[[Array], Array]] = {
    impurity.__name__: impurity for impurity in (gini, entropy, error, variance)
}


class Columns:
    """X with its columns sorted, once for any number of trees.

    `value` lists the distinct values of the first column in order, then of the second, and so on.
    `feature` says whose each one is, and X[i, j] is value[place[j, i]].
    """

    def __init__(self, X: Array) -> None:
        values, ranks = zip(*(np.unique(column, return_inverse=True) for column in X.T), strict=True)
        sizes = np.array([len(distinct) for distinct in values])
        self.X = X
        self.value = np.concatenate(values)
        self.feature = np.repeat(np.arange(len(sizes)), sizes)
        self.place = np.array(ranks) + (np.cumsum(sizes) - sizes)[:, None]


@dataclass
class Members:
    """The examples in some nodes. Each has its row of X, its node, its weight and a column of targets."""

    row: Array
    node: Array
    weight: Array
    target: Array  # (outputs, members)

    def only(self, keep: Array) -> "Members":
        if keep.all():
            return self
        kept = np.flatnonzero(keep)
        return Members(self.row[kept], self.node[kept], self.weight[kept], self.target.take(kept, axis=1))


def best_cuts(
    columns: Columns, members: Members, features: Array, criterion: str, min_leaf: int, chance: Array | None
) -> tuple[Array, Array, Array, Array]:
    """The nodes that can be cut, and for each the best cut's impurity, feature and threshold.

    `features` has a column for each node, with the features that it may use. The weights sum to 1 in each
    node. With `chance`, (d, nodes), a feature offers one cut only, that far from its least value in the
    node to its greatest. Ties go to the first feature, and then to the lowest threshold.
    """
    # 1. Total the examples that share a node and a value. A run is one feature's values in one node.
    place = columns.place.take(features.take(members.node, axis=1) * len(columns.X) + members.row)
    amounts = np.vstack([members.weight, members.weight * members.target])
    keys, totals = _tally(members.node * len(columns.value) + place, amounts)
    node, place = np.divmod(keys, len(columns.value))
    feature, value = columns.feature[place], columns.value[place]
    first, last, run = _runs(node * len(columns.place) + feature)

    # 2. A cut may follow any value but the last of its run. Running sums say what lies on each side.
    running = np.cumsum(totals, axis=1)
    before, through = running[:, first] - totals[:, first], running[:, last]
    rows_left = running[0] - before[0, run]
    rows_right = through[0, run] - running[0]
    allowed = (rows_left >= min_leaf) & (rows_right >= min_leaf)
    if chance is not None:
        share = chance[feature[first], node[first]]
        drawn = (1 - share) * value[first] + share * value[last]
        drawn = np.clip(drawn, value[first], np.nextafter(value[last], -np.inf))[run]
        allowed &= (value <= drawn) & (drawn < np.roll(value, -1))
    cut = np.flatnonzero(allowed)
    left = running[1:].take(cut, axis=1) - before[1:].take(run[cut], axis=1)
    right = through[1:].take(run[cut], axis=1) - running[1:].take(cut, axis=1)

    # 3. In each node, take the cut that leaves the least impurity.
    impurity = _weighted_impurity(left, criterion) + _weighted_impurity(right, criterion)
    best = _first_least(impurity, node[cut])
    cut = cut[best]
    threshold = _between(value[cut], value[cut + 1]) if chance is None else drawn[cut]
    return node[cut], impurity[best], feature[cut], threshold


def _tally(keys: Array, amounts: Array) -> tuple[Array, Array]:
    """The distinct keys in order; for each, how often it occurs and the total of each row of `amounts`."""
    flat = keys.ravel()
    if (size := flat.max() + 1) < 16 * len(flat):  # few enough to tick off, which is quicker than sorting
        occurs, position = np.zeros(size, dtype=bool), np.empty(size, dtype=np.int32)
        occurs[flat] = True
        distinct = np.flatnonzero(occurs)
        position[distinct] = np.arange(len(distinct))
        index = position[flat].astype(int)
    else:
        distinct, index = np.unique(flat, return_inverse=True)
    totals = [np.bincount(index, np.tile(amount, len(keys))) for amount in amounts]
    return distinct, np.array([np.bincount(index), *totals])


def _runs(labels: Array) -> tuple[Array, Array, Array]:
    """Where each run of equal labels starts and ends, and the run of each position."""
    starts = np.ones(len(labels) + 1, dtype=bool)
    starts[1:-1] = labels[1:] != labels[:-1]
    edges = np.flatnonzero(starts)
    return edges[:-1], edges[1:] - 1, np.cumsum(starts[:-1]) - 1


def _weighted_impurity(sums: Array, criterion: str) -> Array:
    """N·I, from the sum of the weights and the sums of the weighted targets."""
    weight = np.maximum(sums[0], TIE / 10)  # rounding can swallow a tiny weight
    return np.asarray(weight * IMPURITIES[criterion](sums[1:] / weight))


def _first_least(scores: Array, groups: Array) -> Array:
    """The position of the first least score in each run of equal `groups`."""
    first, _, run = _runs(groups)
    tied = np.flatnonzero(scores <= np.minimum.reduceat(scores, first)[run] + TIE)
    return np.asarray(tied[np.searchsorted(tied, first)])


def _between(low: Array, high: Array) -> Array:
    """Halfway. Between adjacent floats that may round up to `high`, which would separate nothing."""
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)
