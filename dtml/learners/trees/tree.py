"""Classification and regression trees (CART): a histogram whose cells the data choose."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_choice, check_count
from dtml.base.memory import blocks
from dtml.decision.losses import as_regression_loss
from dtml.learners.supervised import PlugInClassifier, Regressor

TIE = 1e-9  # impurities that differ by less than this differ only by rounding
BLOCK = 2_000_000  # about how many running sums a search for cuts holds at once
NO_CUT = (0, np.inf)  # a leaf's feature and threshold

Impurity = Callable[[Array], Array]  # of the mean target, which has the classes along its first axis


def gini(p: Array) -> Array:
    return (p * (1 - p)).sum(axis=0)


def entropy(p: Array) -> Array:
    return -(p * np.log(np.where(p > 0, p, 1))).sum(axis=0)


def error(p: Array) -> Array:
    return 1 - p.max(axis=0)


def variance(mean: Array) -> Array:
    """The mean of y², minus mean². The first term is left out, since it cancels in every gain."""
    return -(mean**2).sum(axis=0)


CRITERIA: dict[str, Impurity] = {"gini": gini, "entropy": entropy, "error": error}


def total_impurity(sums: Array, impurity: Impurity) -> Array:
    """N·I of a group of examples, from its weight N in `sums[0]` and its weighted targets in `sums[1:]`."""
    N = np.maximum(sums[0], TIE / 10)  # rounding can swallow a tiny weight
    return N * impurity(sums[1:] / N)


def best_cut(X: Array, y: Array, shares: Array, impurity: Impurity, min_leaf: int) -> tuple[int, float]:
    """The feature and threshold of greatest gain in a node, or NO_CUT. Its examples' `shares` sum to 1.

    y has a column for each class, or one for a real outcome. A group of examples is described by its sums:
    its weight N, and then its weight in each class, or its weighted outcome.
    """
    n, d = X.shape
    amounts = np.concatenate([shares[None], shares * y.T])  # what each example adds to its side's sums
    whole = amounts.sum(axis=1, keepdims=True)
    before, best, cut = total_impurity(whole, impurity), -np.inf, NO_CUT
    for block in blocks(d, BLOCK // amounts.size):  # all the features at once, unless X is huge
        # Sort each feature. A cut lies between two different values, with min_leaf rows on each side.
        x = X.T[block].copy()
        order = x.argsort()
        x.sort()
        allowed = x[:, :-1] < x[:, 1:]
        if min_leaf > 1:
            allowed[:, : min_leaf - 1] = allowed[:, 1 - min_leaf :] = False
        j, i = allowed.nonzero()  # feature j can be cut after its i-th value
        if len(j) == 0:
            continue

        # Running sums give the left side of every cut. The rest of the node is on the right.
        running = amounts.take(order, axis=1).cumsum(axis=2)  # (sums, features, examples)
        left = running.reshape(len(amounts), -1).take(j * n + i, axis=1)  # running[:, j, i], but quicker
        right = whole - left
        gain = before - total_impurity(left, impurity) - total_impurity(right, impurity)

        # Take the first cut of greatest gain.
        k = (gain >= gain.max() - TIE).argmax()
        if gain[k] > best + TIE:
            low, high = x[j[k], i[k] : i[k] + 2].tolist()
            middle = low / 2 + high / 2  # between adjacent floats, it may round up to `high`
            best, cut = gain[k], (block.start + int(j[k]), middle if middle < high else low)
    return cut


@dataclass
class Tree:
    """Arrays with an entry for each node, level by level from the root at 0.

    Node i sends x to `left[i]` if x[feature[i]] ≤ threshold[i], and otherwise to `left[i] + 1`.
    """

    feature: Array
    threshold: Array  # infinite in a leaf
    depth: Array
    weight: Array  # of the training examples that reach the node
    value: Array  # what the node predicts if it is a leaf

    def __post_init__(self) -> None:
        self.is_leaf = np.isinf(self.threshold)
        self.left = 2 * np.cumsum(~self.is_leaf) - 1  # the k-th node to be cut has children 2k − 1 and 2k

    def leaves(self, X: Array) -> Array:
        """The leaf of each row of X: all start at the root, and each question sends them left or right."""
        leaf = np.zeros(len(X), dtype=int)
        waiting = [(0, np.arange(len(X)))]
        while waiting:
            node, rows = waiting.pop()
            if self.is_leaf[node]:
                leaf[rows] = node
            elif len(rows):
                goes_left = X[:, self.feature[node]][rows] <= self.threshold[node]
                waiting += [(self.left[node], rows[goes_left]), (self.left[node] + 1, rows[~goes_left])]
        return leaf

    def predict(self, X: Array) -> Array:
        """The value in the leaf of each row of X."""
        return self.value.take(self.leaves(X), axis=0)


def check_limits(max_depth: Any, min_leaf: Any) -> None:
    check_count("min_leaf", min_leaf)
    if max_depth is not None:
        check_count("max_depth, if it is not None,", max_depth, low=0)


class _Sized:
    tree_: Tree

    @property
    def depth_(self) -> int:
        """The most questions on any path."""
        return int(self.tree_.depth.max())

    @property
    def n_leaves_(self) -> int:
        return int(self.tree_.is_leaf.sum())


@dataclass(eq=False, repr=False)
class TreeClassifier(_Sized, PlugInClassifier):
    """Estimate P(y | x) by the classes' shares p in the leaf of x, then take the Bayes action.

    Start with all the examples in one node. Cut it by the question "is xⱼ ≤ θ?" of greatest gain,

        N·I(node) − N_left·I(left) − N_right·I(right),

    where N is the examples' weight, and do the same to each side. The impurity I is the `criterion`: "gini",
    Σ p(1 − p); "entropy", −Σ p log p; or "error", 1 − max p. The loss decides in the leaves, not in the cuts.

    No path has more than `max_depth` questions, and no leaf fewer than `min_leaf` rows, whatever their
    weights (scikit-learn's `min_samples_leaf`). A cut of no gain is allowed. Equally good cuts go to the
    first feature, and then to the lowest threshold. `dtml.tree_rules` writes the tree out.
    """

    max_depth: int | None = None
    min_leaf: int = 1
    criterion: str = "gini"
    loss: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_choice("criterion", self.criterion, CRITERIA)
        check_limits(self.max_depth, self.min_leaf)
        X, codes, weights = self._fit_sample(X, y, sample_weight)  # checked, with the classes as 0, 1, …
        indicators = np.eye(len(self.classes_))[codes]  # a row per example, with a 1 under its class
        impurity = CRITERIA[self.criterion]

        nodes = []
        waiting = deque([(np.arange(len(X)), 0)])  # a work list: a tree can be deeper than Python's recursion
        while waiting:
            rows, depth = waiting.popleft()
            w, targets = weights[rows], indicators.take(rows, axis=0)
            N, counts = w.sum(), w @ targets

            # 1. A node that is pure, or as deep as allowed, is a leaf.
            if np.count_nonzero(counts) == 1 or depth == self.max_depth:
                j, threshold = NO_CUT
            # 2. Otherwise find its best cut.
            else:
                j, threshold = best_cut(X.take(rows, axis=0), targets, w / N, impurity, self.min_leaf)
            nodes.append((j, threshold, depth, N, counts / N))

            # 3. Split its examples, and do the same to each side.
            if (j, threshold) != NO_CUT:
                goes_left = X[:, j][rows] <= threshold
                waiting += [(rows[goes_left], depth + 1), (rows[~goes_left], depth + 1)]

        # The nodes came level by level, so the k-th node to be cut has the children 2k − 1 and 2k.
        self.tree_ = Tree(*map(np.array, zip(*nodes, strict=True)))
        return self

    def predict_proba(self, X: Any) -> Array:
        """The shares in each row's leaf. The inherited `predict` takes the action of least expected loss."""
        X = self._new_features(X)
        return self.tree_.value.take(self.tree_.leaves(X), axis=0)


@dataclass(eq=False, repr=False)
class TreeRegressor(_Sized, Regressor):
    """Predict what would have lost least in the leaf of x: its examples' mean, median or a quantile.

    `loss` is "squared", "absolute", a PinballLoss or any function of (y, ŷ). Under any of them the impurity
    is the variance, which is the only `criterion`. The gain, the limits and ties are as in TreeClassifier.
    """

    max_depth: int | None = None
    min_leaf: int = 1
    criterion: str = "variance"
    loss: Any = "squared"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_choice("criterion", self.criterion, ["variance"])
        check_limits(self.max_depth, self.min_leaf)
        loss = as_regression_loss(self.loss)
        X, y, weights = self._fit_sample(X, y, sample_weight)

        nodes = []
        waiting = deque([(np.arange(len(X)), 0)])
        while waiting:
            rows, depth = waiting.popleft()
            w, outcomes = weights[rows], y[rows]
            N = w.sum()

            # 1. A node whose outcomes are all equal, or that is as deep as allowed, is a leaf.
            if outcomes.min() == outcomes.max() or depth == self.max_depth:
                j, threshold = NO_CUT
            # 2. Otherwise find its best cut.
            else:
                targets = _standardized(outcomes, w / N)
                j, threshold = best_cut(X.take(rows, axis=0), targets, w / N, variance, self.min_leaf)
            nodes.append((j, threshold, depth, N, loss.minimizer(outcomes, w)))

            # 3. Split its examples, and do the same to each side.
            if (j, threshold) != NO_CUT:
                goes_left = X[:, j][rows] <= threshold
                waiting += [(rows[goes_left], depth + 1), (rows[~goes_left], depth + 1)]

        # The nodes came level by level, so the k-th node to be cut has the children 2k − 1 and 2k.
        self.tree_ = Tree(*map(np.array, zip(*nodes, strict=True)))
        return self

    def predict(self, X: Any) -> Array:
        X = self._new_features(X)
        return self.tree_.value.take(self.tree_.leaves(X), axis=0)


def _standardized(y: Array, shares: Array) -> Array:
    """y as a column, centred and scaled. That moves no cut, and makes rounding alike in any units."""
    centred = y - shares @ y
    return centred[:, None] / (shares @ np.abs(centred) or 1)
