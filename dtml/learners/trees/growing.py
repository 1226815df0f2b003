"""Growing trees greedily, a level at a time. Single trees, forests and boosting all use this.

columns = Columns(X)                                     # sort once
tree = grow(columns, y, weights, "variance", max_depth=3)
tree.predict(X_new)
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np

from dtml.base.checks import Array
from dtml.learners.trees.cuts import Columns, Cuts, Level, search_all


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
        return np.isinf(self.threshold)

    def predict(self, X: Array) -> Array:
        """The value in the leaf of each row of X."""
        return self.value.take(self.leaves(X), axis=0)

    def descend(self, X: Array) -> Iterator[Array]:
        """The node of each row of X at depth 0, 1, 2 and so on."""
        cells, column_start, row = X.T.ravel(), self.feature * len(X), np.arange(len(X))
        node = np.zeros(len(X), dtype=int)
        yield node
        for _ in range(self.depth[-1]):
            node = self.left[node] + (cells[column_start[node] + row] > self.threshold[node])
            yield node

    def leaves(self, X: Array) -> Array:
        """The leaf of each row of X. It is quickest if X is stored by columns (`np.asfortranarray`)."""
        if len(self.left) > min(255, len(X) / 50):
            return deque(self.descend(X), maxlen=1).pop()
        # A small tree is quicker to ask node by node, with a whole column at a time.
        columns, node = np.ascontiguousarray(X.T), np.zeros(len(X), dtype=np.uint8)
        for i in np.flatnonzero(~self.is_leaf).tolist():
            goes_right = columns[self.feature[i]] > self.threshold[i]
            node += (node == i) * (np.uint8(self.left[i] - i) + goes_right)
        return node.astype(int)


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
    search: Callable[[Columns, Level, str, int], Cuts] = search_all,
) -> list[Tree]:
    """A tree for each row of `weights`, (trees, n). They grow side by side, one level in each pass.

    The default `search` is for one tree. A forest brings its own, from `chance.py`.
    """
    # An example is a row in a tree. It has a node, a weight w and a column of targets y.
    node, row = weights.nonzero()
    w, y = weights[node, row], targets.reshape(len(targets), -1).T.take(row, axis=1)
    tree, levels = np.arange(len(weights)), []  # the tree of each node in this level
    for depth in count():
        # 1. What would each node predict as a leaf?
        weight = np.bincount(node, w)
        mean = np.array([np.bincount(node, output) for output in w * y]) / weight

        # 2. Find the best cut of each node whose targets still differ.
        if depth == max_depth:
            _, feature, threshold = Cuts.none(len(tree))
        else:
            size = np.bincount(node) * _is_mixed(node, y, len(tree))
            amounts = _amounts(node, w / weight[node], y, mean, criterion)
            level = Level(tree, size, row, node, *amounts)
            _, feature, threshold = search(columns, level, criterion, min_leaf)
        levels.append((tree, feature, threshold, np.full(len(tree), depth), weight, mean.T))
        is_cut = threshold < np.inf
        if not is_cut.any():
            break

        # 3. Send the examples of those nodes to their children, which are the next level.
        if not is_cut.all():
            (kept,) = is_cut[node].nonzero()
            node, row, w, y = node[kept], row[kept], w[kept], y.take(kept, axis=1)
        goes_right = columns.X.T.take(feature[node] * len(columns.X) + row) > threshold[node]
        node, tree = (2 * is_cut.cumsum() - 2)[node] + goes_right, tree[is_cut].repeat(2)
    return _separate(*map(np.concatenate, zip(*levels, strict=True)), shape=targets.shape[1:])


def _is_mixed(node: Array, y: Array, nodes: int) -> Array:
    """Whether each node holds more than one target."""
    any_one = np.empty(nodes, dtype=int)
    any_one[node] = np.arange(len(node))
    return np.bincount(node, (y != y.take(any_one[node], axis=1)).any(axis=0)) > 0


def _amounts(node: Array, share: Array, y: Array, mean: Array, criterion: str) -> tuple[Array, Array]:
    """Each example's share of its node and that times its targets, and each node's sum of those."""
    total = np.ones((1 + len(y), mean.shape[1]))
    if criterion == "variance":  # centre and scale in each node, so that rounding is alike in any units
        centred = share * (y - mean.take(node, axis=1))
        spread = np.bincount(node, np.abs(centred).sum(axis=0))
        weighted = centred / np.where(spread > 0, spread, 1)[node]
        total[1:] = [np.bincount(node, output) for output in weighted]
    else:
        weighted, total[1:] = share * y, mean
    return np.concatenate([share[None], weighted]), total


def _separate(tree: Array, *arrays: Array, shape: tuple[int, ...]) -> list[Tree]:
    """Sort the nodes into their trees. In each, the k-th node to be cut has children 2k − 1 and 2k."""
    trees, order = [], tree.argsort(kind="stable")
    for start, end in pairwise([0, *np.bincount(tree).cumsum()]):
        own = order[start:end]
        feature, threshold, depth, weight, mean = (array[own] for array in arrays)
        is_cut = threshold < np.inf
        left = np.where(is_cut, 2 * is_cut.cumsum() - 1, np.arange(len(own)))
        trees.append(Tree(feature, threshold, left, depth, weight, mean.reshape(len(own), *shape)))
    return trees
