"""How a forest searches for cuts: each node draws a few features, and may draw its thresholds too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dtml.base.checks import Array
from dtml.learners.trees.cuts import Cells, Columns, Cuts, Level, best_cuts, feature_blocks


@dataclass
class Chance:
    """What a forest leaves to chance. Each tree has its own generator, so no tree depends on the others."""

    generators: Sequence[np.random.Generator]
    max_features: int  # how many features a node draws
    thresholds: bool = False  # whether each of them offers one random cut, and not its best

    def search(self, columns: Columns, level: Level, criterion: str, min_leaf: int) -> Cuts:
        """Each node's best cut among the features that it drew. One that finds none draws some more."""
        d, cuts = len(columns.least), Cuts.none(len(level.size))
        order = self._draw(level.tree, d).argsort()
        positions = self._draw(level.tree, d) if self.thresholds else None
        for start in range(0, d, self.max_features):
            (waiting,) = ((level.size > 0) & (cuts.threshold == np.inf))[level.node].nonzero()
            if len(waiting) == 0:
                break
            amount = level.amount.take(waiting, axis=1)
            level = replace(level, row=level.row[waiting], node=level.node[waiting], amount=amount)
            for block in feature_blocks(columns, level, start, min(start + self.max_features, d)):
                cells = _drawn_cells(columns, level, order[:, block])
                cuts.improve(*best_cuts(columns, level, cells, criterion, min_leaf, positions))
        return cuts

    def _draw(self, tree: Array, d: int) -> Array:
        """d uniform numbers for each node, given the nodes' trees in order: (nodes, d)."""
        nodes = enumerate(np.bincount(tree))
        return np.concatenate([self.generators[t].random((count, d)) for t, count in nodes if count])


def _drawn_cells(columns: Columns, level: Level, features: Array) -> Cells:
    """The cells in play, when each node has its own row of `features`."""
    (n, d), count = columns.X.shape, max(len(columns.row), 1)
    cells = columns.cell.take(features.T.take(level.node, axis=1) + d * level.row)
    keys = (cells + level.node * count).compress(cells.ravel() >= 0)
    keys.sort()  # by node and by cell at once
    node = keys // count
    cell = keys - node * count
    start, example = level.tree * n, np.empty((level.tree[-1] + 1) * n, dtype=int)  # by tree and row
    example[start[level.node] + level.row] = np.arange(len(level.row))
    return node, cell, example[start[node] + columns.row[cell]]
