"""The trees of a rotation forest, each of which cuts along axes of its own."""

import math
from typing import Any

import numpy as np

from dtml.base.checks import Array
from dtml.features.preprocessing import centre_and_scale
from dtml.learners.trees.many_trees import Columns, Grower
from dtml.learners.trees.tree import Tree

GROUP = 3  # features that a rotation mixes


class Rotation:
    """Deal the standardized features into random groups, and turn each to a sample's principal axes."""

    def __init__(self, X: Array, targets: Array, weights: Array, rng: np.random.Generator) -> None:
        self.centre, self.scale = centre_and_scale(X, weights)
        Z = (X - self.centre) / self.scale
        self.groups = np.split(rng.permutation(X.shape[1]), range(GROUP, X.shape[1], GROUP))
        self.axes = []
        for group in self.groups:
            rows = np.arange(len(Z))
            if targets.ndim == 2:  # keep the class of one random row, and toss a coin for each other class
                kept = targets[rng.choice(rows)] + (rng.random(targets.shape[1]) < 0.5)
                rows = rows[targets @ kept > 0]
            points = Z[np.ix_(rng.choice(rows, math.ceil(0.75 * len(rows))), group)]
            points -= points.mean(axis=0)
            self.axes.append(np.linalg.eigh(points.T @ points).eigenvectors[:, ::-1])

    def __call__(self, X: Array) -> Array:
        Z = (X - self.centre) / self.scale
        return np.hstack([Z[:, group] @ axes for group, axes in zip(self.groups, self.axes, strict=True)])


class RotatedTree(Tree):
    """A tree whose questions are about `rotation(X)`."""

    def __init__(self, tree: Tree, rotation: Rotation) -> None:
        super().__init__(tree.feature, tree.threshold, tree.depth, tree.weight, tree.value)
        self.rotation = rotation

    def leaves(self, X: Array) -> Array:
        return super().leaves(self.rotation(X))


class RotatedGrower(Grower):
    def __init__(self, X: Array, rotation: Rotation, *settings: Any) -> None:
        super().__init__(Columns(rotation(X)), *settings)
        self.rotation = rotation

    def trees(self) -> list[Tree]:
        return [RotatedTree(tree, self.rotation) for tree in super().trees()]
