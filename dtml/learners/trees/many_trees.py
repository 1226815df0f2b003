"""The trees of `tree.py`, grown quickly enough for forests and boosting. Read that file first.

numpy is quick only on long arrays. So X is sorted just once, and each pass cuts every node of one depth, in
all the trees together. Nothing is checked here.
"""

import numpy as np

from dtml.base.checks import Array
from dtml.base.memory import blocks
from dtml.base.rounding import midway
from dtml.learners.trees.tree import BLOCK, TIE, Impurity, Tree, total_impurity, variance


class Columns:
    """The cells of X in order, column after column.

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


class Grower:
    """A tree for each row of `weights`, (trees, n), whose nodes hold their mean target.

    `targets` is y, or has a 1 under each row's class. An example is a row of X in one of the trees, and a
    tree does not see its rows of weight 0. The attributes describe the nodes at the depth reached so far.
    """

    def __init__(self, columns: Columns, targets: Array, weights: Array, impurity: Impurity, min_leaf: int):
        self.columns, self.impurity, self.min_leaf = columns, impurity, min_leaf
        self.value_shape = targets.shape[1:]
        self.tree = np.arange(len(weights))  # of each node
        self.node, self.row = weights.nonzero()  # of each example
        self.w = weights[self.node, self.row]
        self.y = targets.reshape(len(targets), -1).T.take(self.row, axis=1)
        self.levels: list[tuple[Array, ...]] = []
        self._add_level()

    def _add_level(self) -> None:
        node, nodes, self.depth = self.node, len(self.tree), len(self.levels)
        self.weight = np.bincount(node, self.w)
        self.mean = _sums(node, self.w * self.y) / self.weight
        self.is_pure = _is_pure(node, self.y, nodes)
        self.needs_cut = ~self.is_pure
        self.feature, self.threshold = np.zeros(nodes, dtype=int), np.full(nodes, np.inf)  # no cuts yet
        depth, value = np.full(nodes, self.depth), self.mean.T.reshape(nodes, *self.value_shape)
        self.levels.append((self.tree, self.feature, self.threshold, depth, self.weight, value))
        self.searched = False  # the last level never is, so it needs no sums

    def take_best_cuts(self, features: Array | None = None, positions: Array | None = None) -> None:
        """`best_cut` for each node that needs one, among its own row of `features`, or in one tree among all.

        With `positions`, (nodes, d), a feature offers one cut, that far from its least value to its greatest.
        """
        if not self.searched:
            share, y = self.w / self.weight[self.node], self.y
            if self.impurity is variance:
                y = _standardized(self.node, y - self.mean.take(self.node, axis=1), share)
            self.amounts = np.concatenate([share[None], share * y])  # what an example adds to its side's sums
            self.size, self.total = np.bincount(self.node), _sums(self.node, self.amounts)
            self.searched = True

        (n, d), least = self.columns.X.shape, np.full(len(self.tree), np.inf)
        (examples,) = self.needs_cut[self.node].nonzero()
        for block in blocks(d if features is None else features.shape[1], BLOCK // (n * len(self.amounts))):
            if features is None:
                cells = self._all_cells(examples, block)
            else:
                cells = self._drawn_cells(examples, features[:, block])
            node, after, j, theta = self._best_among(*cells, positions)
            better = after < least[node] - TIE
            node = node[better]
            least[node], self.feature[node], self.threshold[node] = after[better], j[better], theta[better]
        self.needs_cut &= least == np.inf

    def split(self) -> None:
        """Send the examples of each node that has a cut to its two children, which are the next level."""
        X, is_cut = self.columns.X, self.threshold < np.inf
        (kept,) = is_cut[self.node].nonzero()
        node, self.row = self.node[kept], self.row[kept]
        self.w, self.y = self.w[kept], self.y.take(kept, axis=1)
        goes_right = X.T.take(self.feature[node] * len(X) + self.row) > self.threshold[node]
        self.node, self.tree = (2 * is_cut.cumsum() - 2)[node] + goes_right, self.tree[is_cut].repeat(2)
        self._add_level()

    def trees(self) -> list[Tree]:
        tree, *fields = map(np.concatenate, zip(*self.levels, strict=True))
        by_tree = np.split(tree.argsort(kind="stable"), np.bincount(tree).cumsum()[:-1])
        return [Tree(*(field[own] for field in fields)) for own in by_tree]

    def _all_cells(self, examples: Array, features: slice) -> tuple[Array, Array, Array]:
        """One tree's cells in these features: each one's node, number and example, by node and then number.

        They are sorted already, and need only be dealt to their nodes. Boosting spends its time here.
        """
        columns = self.columns
        n, nodes = len(columns.X), len(self.tree)
        node_at = np.full(n, nodes, dtype=np.min_scalar_type(nodes))  # small integers sort in linear time
        example_at = np.empty(n, dtype=int)
        node_at[self.row[examples]], example_at[self.row[examples]] = self.node[examples], examples

        first, last = columns.feature.searchsorted([features.start, features.stop])
        node = node_at[columns.row[first:last]]
        order = node.argsort(kind="stable")[: np.count_nonzero(node < nodes)]  # the rest are in leaves
        cell = first + order
        return node[order].astype(int), cell, example_at[columns.row[cell]]

    def _drawn_cells(self, examples: Array, features: Array) -> tuple[Array, Array, Array]:
        """The same, when each node has its own row of `features`."""
        columns = self.columns
        (n, d), stride = columns.X.shape, max(len(columns.row), 1)
        node, row = self.node[examples], self.row[examples]
        example_at = np.empty((self.tree[-1] + 1) * n, dtype=int)  # by tree and row
        example_at[self.tree[node] * n + row] = examples

        cells = columns.cell.take(features.T.take(node, axis=1) + d * row)
        keys = (cells + node * stride).compress(cells.ravel() >= 0)
        keys.sort()  # by node and by cell at once
        node = keys // stride
        cell = keys - node * stride
        return node, cell, example_at[(self.tree * n)[node] + columns.row[cell]]

    def _best_among(
        self, node: Array, cell: Array, example: Array, positions: Array | None
    ) -> tuple[Array, ...]:
        """The nodes that can be cut below one of these cells, the impurity left, feature and threshold."""
        # 1. A run is one feature's cells in one node.
        columns = self.columns
        feature, value = columns.feature[cell], columns.value[cell]
        first, length = _runs(node * len(columns.least) + feature)
        end = (first + length).repeat(length)  # where the next run starts

        # 2. A cut lies between two different values, with min_leaf rows on each side.
        below = np.concatenate([value[:1], value[:-1]])
        below[first] = columns.least[feature[first]]
        rows_right = end - np.arange(len(cell))
        rows_left = self.size[node] - rows_right
        allowed = (below < value) & (np.minimum(rows_left, rows_right) >= self.min_leaf)
        if positions is not None:
            low, high = np.where(rows_left > 0, below, value)[first].repeat(length), value[end - 1]
            position = positions[node, feature]
            drawn = np.clip((1 - position) * low + position * high, low, np.nextafter(high, -np.inf))
            allowed &= (below <= drawn) & (drawn < value)
        (cut,) = allowed.nonzero()

        # 3. Running sums give the right side of every cut. The rest of its node is on the left.
        running = np.zeros((len(self.amounts), len(cell) + 1))
        self.amounts.take(example, axis=1).cumsum(axis=1, out=running[:, 1:])
        node = node[cut]
        right = running.take(end[cut], axis=1) - running.take(cut, axis=1)
        left = self.total.take(node, axis=1) - right

        # 4. In each node, the greatest gain leaves the least impurity. Take the first such cut.
        after = total_impurity(left, self.impurity) + total_impurity(right, self.impurity)
        least = np.full(len(self.size), np.inf)
        np.minimum.at(least, node, after)
        (tied,) = (after <= (least + TIE)[node]).nonzero()
        best = tied[_runs(node[tied])[0]]
        cut = cut[best]
        threshold = midway(below[cut], value[cut]) if positions is None else drawn[cut]
        return node[best], after[best], feature[cut], threshold


def grow_tree(
    columns: Columns,
    targets: Array,
    weights: Array,
    impurity: Impurity,
    max_depth: int | None,
    min_leaf: int = 1,
) -> Tree:
    """One tree, in which each node looks at every feature."""
    nodes = Grower(columns, targets, weights[None], impurity, min_leaf)
    while not (nodes.is_pure.all() or nodes.depth == max_depth):
        nodes.take_best_cuts()
        nodes.split()
    return nodes.trees()[0]


def _sums(node: Array, amounts: Array) -> Array:
    """Each row of `amounts`, summed over each node's examples."""
    return np.array([np.bincount(node, row) for row in amounts])


def _is_pure(node: Array, y: Array, nodes: int) -> Array:
    """Whether all of each node's targets equal those of any one of its examples."""
    any_one = np.empty(nodes, dtype=int)
    any_one[node] = np.arange(len(node))
    return np.bincount(node, (y != y.take(any_one[node], axis=1)).any(axis=0)) == 0


def _standardized(node: Array, centred: Array, share: Array) -> Array:
    """Scaled in each node, so that rounding is alike in any units."""
    spread = np.bincount(node, share * np.abs(centred[0]))
    return centred / np.where(spread > 0, spread, 1)[node]


def _runs(labels: Array) -> tuple[Array, Array]:
    """Where each run of equal labels starts, and how long it is."""
    is_edge = np.ones(len(labels) + 1, dtype=bool)
    is_edge[1:-1] = labels[1:] != labels[:-1]
    (edges,) = is_edge.nonzero()
    return edges[:-1], edges[1:] - edges[:-1]
