"""Classification and regression trees (CART): a histogram whose cells the data choose.

Start with all the examples in one node. Cut it by the question "is xⱼ ≤ θ?" of greatest gain,

    N·I(node) − N_left·I(left) − N_right·I(right),

where N is the examples' weight and I their impurity, and do the same to each side. A leaf predicts whatever
loses least on its own examples. `cuts.py` finds the best cut, and `growing.py` repeats that.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_choice, check_count
from dtml.base.estimator import Estimator
from dtml.decision.losses import as_regression_loss
from dtml.decision.regression import SquaredLoss
from dtml.learners.supervised import PlugInClassifier, Regressor
from dtml.learners.trees.cuts import Columns
from dtml.learners.trees.growing import Tree, grow

CLASS_CRITERIA = ("gini", "entropy", "error")


def check_limits(max_depth: Any, min_leaf: Any) -> tuple[int | None, int]:
    depth = None if max_depth is None else check_count("max_depth, if it is not None,", max_depth, low=0)
    return depth, check_count("min_leaf", min_leaf)


def values_by_depth(tree: Tree, depths: Sequence[int | None], X: Array) -> Array:
    """What the tree says if it ends at each of `depths`. Growth is greedy, so this is a smaller fit."""
    ends = np.array([tree.depth[-1] if depth is None else min(depth, tree.depth[-1]) for depth in depths])
    nodes = np.empty((len(ends), len(X)), dtype=int)
    for depth, node in enumerate(tree.descend(X)):
        nodes[ends == depth] = node
    return tree.value.take(nodes, axis=0)


class _SingleTree(Estimator):
    tree_: Tree

    @property
    def depth_(self) -> int:
        """The most questions on any path."""
        return int(self.tree_.depth[-1])

    @property
    def n_leaves_(self) -> int:
        return int(self.tree_.is_leaf.sum())


class TreeClassifier(_SingleTree, PlugInClassifier):
    """Estimate P(y | x) by the classes' shares p in the leaf of x, then take the Bayes action.

    `criterion` is the impurity: "gini", Σ p(1 − p); "entropy", −Σ p log p; or "error", 1 − max p. The loss
    decides in the leaves, and has no say in the cuts. No path has more than `max_depth` questions, and no
    leaf fewer than `min_leaf` rows, whatever their weights (scikit-learn's `min_samples_leaf`).
    Equally good cuts go to the first feature, and then to the lowest threshold.
    """

    def __init__(
        self, max_depth: int | None = None, min_leaf: int = 1, criterion: str = "gini", loss: Any = None
    ) -> None:
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.criterion = criterion
        self.loss = loss

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_choice("criterion", self.criterion, CLASS_CRITERIA)
        max_depth, min_leaf = check_limits(self.max_depth, self.min_leaf)
        X, codes, weights = self._fit_sample(X, y, sample_weight)

        # A row per example, with a 1 under its class. The mean of a node's rows is the classes' shares.
        indicators = np.eye(len(self.classes_))[codes]

        # Sort each feature once. Then cut every node that is still mixed, level after level.
        self.tree_ = grow(Columns(X), indicators, weights, self.criterion, max_depth, min_leaf)
        return self

    def predict_proba(self, X: Any) -> Array:
        X = self._new_features(X)
        return self.tree_.predict(X)


class TreeRegressor(_SingleTree, Regressor):
    """Predict what would have lost least in the leaf of x: its examples' mean, median or a quantile.

    `loss` is a name, a PinballLoss or a function. Under any of them the cuts reduce the variance, which
    is the only `criterion`. `max_depth` and `min_leaf` are as in TreeClassifier.
    """

    def __init__(
        self,
        max_depth: int | None = None,
        min_leaf: int = 1,
        criterion: str = "variance",
        loss: Any = "squared",
    ) -> None:
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.criterion = criterion
        self.loss = loss

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_choice("criterion", self.criterion, ["variance"])
        loss = as_regression_loss(self.loss)
        max_depth, min_leaf = check_limits(self.max_depth, self.min_leaf)
        X, y, weights = self._fit_sample(X, y, sample_weight)
        self.tree_ = grow(Columns(X), y, weights, "variance", max_depth, min_leaf)
        if not isinstance(loss, SquaredLoss):  # the nodes hold means so far
            for depth, node in enumerate(self.tree_.descend(X)):
                for i in np.flatnonzero(self.tree_.depth == depth):
                    self.tree_.value[i] = loss.minimizer(y[node == i], weights[node == i])
        return self

    def predict(self, X: Any) -> Array:
        X = self._new_features(X)
        return self.tree_.predict(X)
