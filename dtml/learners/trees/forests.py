"""Random forests: bagged trees, made less alike by letting each node choose among a few random features.

The variance of an average of m trees, each of variance σ² and with correlation ρ, is ρσ² + (1 − ρ)σ²/m.
More trees shrink the second term. Everything that is left to chance here is aimed at the first.
"""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, Seed, check_choice, check_count
from dtml.base.estimator import warn
from dtml.base.progress import with_progress
from dtml.features.preprocessing import centre_and_scale
from dtml.learners.supervised import PlugInClassifier, Regressor
from dtml.learners.trees.bagging import Ensemble
from dtml.learners.trees.chance import Chance
from dtml.learners.trees.cuts import Columns
from dtml.learners.trees.growing import Tree, grow_many
from dtml.learners.trees.tree import CLASS_CRITERIA, check_limits

BATCH = 500_000  # trees grow side by side until they hold about this many rows × drawn features
MANY = 4000  # with fewer queries than this, a grid of cells is not worth ruling
GROUP = 3  # features that a rotation mixes

Rotation = list[tuple[Array, Array]]  # for each group, its features and their new axes


class _Forest(Ensemble):
    n_trees: int
    max_features: int | str | None
    max_depth: int | None
    min_leaf: int
    cuts: str
    bootstrap: bool
    rotate: bool
    progress: bool

    def _grow(self, X: Array, y: Array, targets: Array, weights: Array, criterion: str) -> None:
        check_choice("cuts", self.cuts, ("best", "random"))
        check_choice("bootstrap", self.bootstrap, (True, False))
        check_choice("rotate", self.rotate, (True, False))
        limits, drawn = check_limits(self.max_depth, self.min_leaf), self._features_drawn(X.shape[1])

        # 1. Draw each tree's sample. A row that is drawn twice weighs double.
        generators = self._fill_bags(
            check_count("n_trees", self.n_trees), X, y, weights, bootstrap=self.bootstrap
        )

        # 2. In a rotation forest, give each tree axes of its own.
        self._rotations: list[Rotation] = []
        if self.rotate:
            self._centre, self._scale = centre_and_scale(X, weights)
            Z = (X - self._centre) / self._scale
            self._rotations = [_principal_axes(Z, targets, rng) for rng in generators]

        # 3. Grow the trees. Those that share their axes can grow in batches.
        self.trees_: list[Tree] = []
        work = len(X) * max(drawn, math.isqrt(X.shape[1]))
        columns, size = Columns(X), 1 if self.rotate else max(1, BATCH // work)
        for t in with_progress(range(self.n_trees), self.progress, "trees"):
            if t % size == 0:
                columns = Columns(self._rotated(X, t)) if self.rotate else columns
                chance = Chance(generators[t : t + size], drawn, thresholds=self.cuts == "random")
                bags = self.bags_[t : t + size] * weights
                self.trees_ += grow_many(columns, targets, bags, criterion, *limits, chance.search)

    def _features_drawn(self, d: int) -> int:
        if self.max_features is None:
            return d
        if isinstance(self.max_features, str):
            check_choice("max_features, if it is not a whole number or None,", self.max_features, ["sqrt"])
            return math.isqrt(d)
        if check_count("max_features", self.max_features) > d:
            message = f"max_features was cut from {self.max_features} to {d}, the number of features."
            warn(message)
        return min(self.max_features, d)

    def _rotated(self, X: Array, t: int) -> Array:
        """X as tree t sees it."""
        if not self._rotations:
            return X
        Z = (X - self._centre) / self._scale
        return np.hstack([Z[:, group] @ axes for group, axes in self._rotations[t]])

    def _opinions(self, X: Array) -> Iterator[Array]:
        X = np.asfortranarray(X)
        if X.shape[1] <= 2 and len(X) > MANY and not self._rotations:
            leaves = _leaves_by_cell(self.trees_, X)
        else:
            leaves = (tree.leaves(self._rotated(X, t)) for t, tree in enumerate(self.trees_))
        return (tree.value.take(leaf, axis=0) for tree, leaf in zip(self.trees_, leaves, strict=True))


def _principal_axes(Z: Array, targets: Array, rng: np.random.Generator) -> Rotation:
    """Deal the features into random groups. In each, find the axes along which some random rows spread."""
    rotation = []
    for group in np.split(rng.permutation(Z.shape[1]), range(GROUP, Z.shape[1], GROUP)):
        rows = np.arange(len(Z))
        if targets.ndim == 2:  # keep the class of one random row, and toss a coin for each other class
            kept = targets[rng.choice(rows)] + (rng.random(targets.shape[1]) < 0.5)
            rows = rows[targets @ kept > 0]
        points = Z[np.ix_(rng.choice(rows, math.ceil(0.75 * len(rows))), group)]
        points -= points.mean(axis=0)
        rotation.append((group, np.linalg.eigh(points.T @ points).eigenvectors[:, ::-1]))
    return rotation


def _leaves_by_cell(trees: list[Tree], X: Array) -> Iterator[Array]:
    """Each tree's `leaves(X)`, made quick for the many points of a picture.

    A tree's thresholds rule the plane into a grid. A cell lies within one leaf, so its corner can stand in
    for all its points.
    """
    columns = [np.unique(column, return_inverse=True) for column in X.T]
    for tree in trees:
        edges = [np.unique(np.append(tree.threshold[tree.feature == j], np.inf)) for j in range(len(columns))]
        if math.prod(map(len, edges)) > len(X):
            yield tree.leaves(X)
            continue
        corners = np.column_stack([side.ravel() for side in np.meshgrid(*edges, indexing="ij")])
        cell = np.zeros(len(X), dtype=int)
        for side, (values, rank) in zip(edges, columns, strict=True):
            cell = cell * len(side) + np.searchsorted(side, values)[rank]
        yield tree.leaves(corners)[cell]


class RandomForestClassifier(_Forest, PlugInClassifier):
    """Estimate P(y | x) by the mean of `n_trees` trees' estimates, then take the Bayes action.

    Each tree grows on a bootstrap sample. Each node draws `max_features` features (a number, "sqrt" for √d,
    or None for all), and takes the best cut among them. If they offer no cut, it draws as many again.
    `max_depth`, `min_leaf` and `criterion` are as in TreeClassifier; a row drawn twice is still one row.
    `n_trees` is scikit-learn's `n_estimators`. Two relatives are a few keywords away:

    - Extremely randomized trees: `cuts="random", bootstrap=False`. A feature offers one cut only, drawn
      uniformly between its least and greatest value in the node.
    - Rotation forest: `rotate=True, max_features=None, bootstrap=False`. Each tree deals the standardized
      features into groups of three, and turns each to the principal axes of a sample of some random classes.
    """

    def __init__(
        self,
        n_trees: int = 100,
        max_features: int | str | None = "sqrt",
        max_depth: int | None = None,
        min_leaf: int = 1,
        criterion: str = "gini",
        cuts: str = "best",
        bootstrap: bool = True,
        rotate: bool = False,
        loss: Any = None,
        random_state: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.n_trees = n_trees
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.criterion = criterion
        self.cuts = cuts
        self.bootstrap = bootstrap
        self.rotate = rotate
        self.loss = loss
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_choice("criterion", self.criterion, CLASS_CRITERIA)
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        self._grow(X, codes, np.eye(len(self.classes_))[codes], weights, self.criterion)
        return self

    def predict_proba(self, X: Any) -> Array:
        return self._average(X)


class RandomForestRegressor(_Forest, Regressor):
    """Predict the mean of `n_trees` regression trees. It aims at squared loss.

    The keywords are those of RandomForestClassifier. As in scikit-learn, a node sees all features by default.
    """

    def __init__(
        self,
        n_trees: int = 100,
        max_features: int | str | None = None,
        max_depth: int | None = None,
        min_leaf: int = 1,
        cuts: str = "best",
        bootstrap: bool = True,
        rotate: bool = False,
        random_state: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.n_trees = n_trees
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.cuts = cuts
        self.bootstrap = bootstrap
        self.rotate = rotate
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y, weights = self._fit_sample(X, y, sample_weight)
        self._grow(X, y, y, weights, "variance")
        return self

    def predict(self, X: Any) -> Array:
        return self._average(X)
