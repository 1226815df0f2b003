"""Growing trees greedily, a level at a time. Single trees, forests and boosting all use this.

columns = Columns(X)                                     # sort once
tree = grow(columns, y, weights, "variance", max_depth=3)
tree.value[tree.leaves(X_new)]                           # predict
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from dtml.base.checks import Array
from dtml.learners.cuts import TIE, Columns, Members, best_cuts

BLOCK = 2_000_000  # about how many sums one search for cuts may hold


@dataclass
class Tree:
    """Arrays with an entry for each node, level by level from the root at 0.

    Node i sends x to `left[i]` if x[feature[i]] ≤ threshold[i], and otherwise to `left[i] + 1`. A leaf has
    an infinite threshold and is its own `left`, so whatever reaches it stays there.
    """

    feature: Array
    threshold: Array
    left: Array
    depth: Array
    weight: Array  # of the training examples that reach the node
    value: Array  # their mean target. A learner may put another prediction in its place

    @property
    def is_leaf(self) -> Array:
        return np.asarray(np.isinf(self.threshold))

    def descend(self, X: Array) -> Iterator[Array]:
        """The node of each row of X at depth 0, 1, 2 and so on."""
        cells, row_start = X.ravel(), np.arange(len(X)) * X.shape[1]
        node = np.zeros(len(X), dtype=int)
        yield node
        for _ in range(self.depth[-1]):
            node = self.left[node] + (cells[row_start + self.feature[node]] > self.threshold[node])
            yield node

    def leaves(self, X: Array) -> Array:
        """The leaf of each row of X."""
        for node in self.descend(X):  # noqa: B007
            pass
        return node


@dataclass
class Chance:
    """What a forest leaves to chance. Each tree has its own generator, so no tree depends on the others."""

    generators: Sequence[np.random.Generator]
    max_features: int  # how many features a node draws
    thresholds: bool = False  # whether each of them offers one random cut, and not its best

    def draw(self, tree: Array, d: int) -> Array:
        """d uniform numbers for each node, given the nodes' trees in order: (d, nodes)."""
        trees, sizes = np.unique(tree, return_counts=True)
        return np.vstack([self.generators[t].random((m, d)) for t, m in zip(trees, sizes, strict=True)]).T


def grow(
    columns: Columns,
    targets: Array,
    weights: Array,
    criterion: str,
    max_depth: int | None = None,
    min_leaf: int = 1,
) -> Tree:
    """One tree. `targets` is y, (n,), for "variance"; else (n, classes), with a 1 under each row's class.

    A node is cut, even for no gain, unless its targets are all equal, it is at `max_depth`, or no cut leaves
    `min_leaf` rows on each side. Rows of weight 0 are left out. Nothing is checked here.
    """
    return grow_many(columns, targets, weights[None], criterion, max_depth, min_leaf)[0]


def grow_many(
    columns: Columns,
    targets: Array,
    weights: Array,
    criterion: str,
    max_depth: int | None = None,
    min_leaf: int = 1,
    chance: Chance | None = None,
) -> list[Tree]:
    """A tree for each row of `weights`, (trees, n). They grow side by side, one level in each pass."""
    node, row = np.nonzero(weights)
    members = Members(row, node, weights[node, row], targets.reshape(len(targets), -1).T.take(row, axis=1))
    tree, levels = np.arange(len(weights)), []  # the tree of each node in this level
    for depth in count():
        # 1. What would each node predict as a leaf?
        weight = np.bincount(members.node, members.weight)
        mean = np.array([np.bincount(members.node, members.weight * y) for y in members.target]) / weight

        # 2. Find the best cut of each node whose targets still differ.
        feature, threshold = np.zeros(len(tree), dtype=int), np.full(len(tree), np.inf)
        if depth != max_depth:
            target = _standardized(members, mean) if criterion == "variance" else members.target
            share = members.weight / weight[members.node]
            mixed = Members(members.row, members.node, share, target).only(_in_mixed_node(members))
            feature, threshold = _search(columns, mixed, tree, criterion, min_leaf, chance)
        levels.append((tree, feature, threshold, np.full(len(tree), depth), weight, mean.T))
        is_cut = np.isfinite(threshold)
        if not is_cut.any():
            break

        # 3. Send the examples of those nodes to their children, which are the next level.
        members = members.only(is_cut[members.node])
        goes_right = columns.X[members.row, feature[members.node]] > threshold[members.node]
        members.node = 2 * (np.cumsum(is_cut) - 1)[members.node] + goes_right
        tree = np.repeat(tree[is_cut], 2)
    return _separate(*map(np.concatenate, zip(*levels, strict=True)), shape=targets.shape[1:])


def _in_mixed_node(members: Members) -> Array:
    """For each member, whether its node holds more than one target."""
    example = np.empty(members.node.max() + 1, dtype=int)
    example[members.node] = np.arange(len(members.node))
    differs = (members.target != members.target.take(example[members.node], axis=1)).any(axis=0)
    return np.asarray(np.bincount(members.node, differs)[members.node] > 0)


def _standardized(members: Members, mean: Array) -> Array:
    """The targets, centred and scaled in each node, so that rounding is alike whatever their units."""
    centred = members.target - mean.take(members.node, axis=1)
    deviation = np.bincount(members.node, members.weight * np.abs(centred).sum(axis=0))
    spread = deviation / np.bincount(members.node, members.weight)
    return np.asarray(centred / np.where(spread > 0, spread, 1)[members.node])


def _search(
    columns: Columns, members: Members, tree: Array, criterion: str, min_leaf: int, chance: Chance | None
) -> tuple[Array, Array]:
    """Each node's feature and threshold. One that finds no cut in the features it drew draws some more."""
    d, nodes = len(columns.place), len(tree)
    order, quota, positions = np.broadcast_to(np.arange(d)[:, None], (d, nodes)), d, None
    if chance is not None:
        order, quota = chance.draw(tree, d).argsort(axis=0), chance.max_features
        positions = chance.draw(tree, d) if chance.thresholds else None
    least, feature, threshold = np.full(nodes, np.inf), np.zeros(nodes, dtype=int), np.full(nodes, np.inf)
    width = max(1, BLOCK // (len(columns.X) * len(members.target)))  # features at a time, to bound memory
    for start in range(0, d, quota):
        members = members.only(np.isinf(threshold)[members.node])
        if len(members.row) == 0:
            break
        drawn = order[start : start + quota]
        for block in range(0, len(drawn), width):
            found = best_cuts(columns, members, drawn[block : block + width], criterion, min_leaf, positions)
            better = found[1] < least[found[0]] - TIE
            node, *cut = (part[better] for part in found)
            least[node], feature[node], threshold[node] = cut
    return feature, threshold


def _separate(tree: Array, *arrays: Array, shape: tuple[int, ...]) -> list[Tree]:
    """Sort the nodes into their trees. In each, the k-th node to be cut has children 2k − 1 and 2k."""
    trees = []
    for own in np.split(np.argsort(tree, kind="stable"), np.cumsum(np.bincount(tree))[:-1]):
        feature, threshold, depth, weight, mean = (array[own] for array in arrays)
        is_cut = np.isfinite(threshold)
        left = np.where(is_cut, 2 * np.cumsum(is_cut) - 1, np.arange(len(own)))
        trees.append(Tree(feature, threshold, left, depth, weight, mean.reshape(len(own), *shape)))
    return trees
