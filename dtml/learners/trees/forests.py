"""Random forests: bagged trees, made less alike by letting each node choose among a few random features.

The variance of an average of m trees, each of variance σ² and with correlation ρ, is ρσ² + (1 − ρ)σ²/m.
More trees shrink the second term. The random features, cuts and rotations are aimed at the first.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, Seed, as_generator, check_choice, check_count
from dtml.base.estimator import warn
from dtml.base.progress import with_progress
from dtml.learners.supervised import PlugInClassifier, Regressor
from dtml.learners.trees.bagging import Ensemble, average
from dtml.learners.trees.many_trees import Columns, Grower
from dtml.learners.trees.rotation import RotatedGrower, Rotation
from dtml.learners.trees.tree import CRITERIA, Impurity, Tree, check_limits, variance

Generators = Sequence[np.random.Generator]

BATCH = 500_000  # trees grow side by side until they hold about this many rows × drawn features


def uniform(nodes: Grower, generators: Generators, d: int) -> Array:
    """d random numbers for each node. Each tree has its own generator, so no tree depends on the others."""
    counts = enumerate(np.bincount(nodes.tree))
    return np.concatenate([generators[t].random((count, d)) for t, count in counts if count])


class _Forest(Ensemble):
    n_trees: int
    max_features: int | str | None
    max_depth: int | None
    min_leaf: int
    cuts: str
    bootstrap: bool
    rotate: bool
    progress: bool
    trees_: list[Tree]

    def _check_settings(self) -> None:
        check_count("n_trees", self.n_trees)
        check_limits(self.max_depth, self.min_leaf)
        check_choice("cuts", self.cuts, ("best", "random"))
        check_choice("bootstrap", self.bootstrap, (True, False))
        check_choice("rotate", self.rotate, (True, False))

    def _subset_size(self, d: int) -> int:
        if self.max_features is None:
            return d
        if isinstance(self.max_features, str):
            check_choice("max_features, if it is not a whole number or None,", self.max_features, ["sqrt"])
            return math.isqrt(d)
        if check_count("max_features", self.max_features) > d:
            warn(f"max_features was cut from {self.max_features} to {d}, the number of features.")
        return min(self.max_features, d)

    def _roots(
        self, targets: Array, impurity: Impurity, generators: Generators, m: int
    ) -> Iterator[tuple[Grower, Generators]]:
        """The trees of the bags before their first cut, and their generators, a batch at a time."""
        X, _, weights = self._sample
        size = 1 if self.rotate else max(1, BATCH // (len(X) * max(m, math.isqrt(X.shape[1]))))
        columns = Columns(X)
        for t in with_progress(range(self.n_trees), self.progress, "trees"):
            if t % size == 0:
                bags, own = self.bags_[t : t + size] * weights, generators[t : t + size]
                if self.rotate:
                    rotation = Rotation(X, targets, weights, own[0])
                    yield RotatedGrower(X, rotation, targets, bags, impurity, self.min_leaf), own
                else:
                    yield Grower(columns, targets, bags, impurity, self.min_leaf), own

    def _member_predictions(self, X: Array) -> Iterator[Array]:
        return (tree.predict(X) for tree in self.trees_)


@dataclass(eq=False, repr=False)
class RandomForestClassifier(_Forest, PlugInClassifier):
    """Estimate P(y | x) by the mean of `n_trees` trees' estimates, then take the Bayes action.

    Each tree grows on a bootstrap sample. Each node draws `max_features` features (a number, "sqrt" for √d,
    or None for all), and takes the best cut among them. If they offer no cut, it draws as many again.
    `max_depth`, `min_leaf` and `criterion` are as in TreeClassifier; a row drawn twice is still one row.
    `n_trees` is scikit-learn's `n_estimators`. `trees_` has the trees, `bags_` how often each drew each row,
    and `oob_risk()` the out-of-bag risk. Two relatives are a few keywords away:

    - Extremely randomized trees: `cuts="random", bootstrap=False`. A feature offers one cut only, drawn
      uniformly between its least and greatest value in the node.
    - Rotation forest: `rotate=True, max_features=None, bootstrap=False`. Each tree deals the standardized
      features into groups of three, and turns each to the principal axes of a sample of some random classes.
    """

    n_trees: int = 100
    max_features: int | str | None = "sqrt"
    max_depth: int | None = None
    min_leaf: int = 1
    criterion: str = "gini"
    cuts: str = "best"
    bootstrap: bool = True
    rotate: bool = False
    loss: Any = None
    random_state: Seed = 0
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_settings()
        check_choice("criterion", self.criterion, CRITERIA)
        X, codes, _ = self._sample = self._fit_sample(X, y, sample_weight)
        indicators = np.eye(len(self.classes_))[codes]  # a row per example, with a 1 under its class
        (n, d), m = X.shape, self._subset_size(X.shape[1])

        # 1. Draw a bootstrap sample for each tree: n rows, with replacement. Its bag counts each row's draws.
        generators = as_generator(self.random_state).spawn(self.n_trees)
        samples = (rng.integers(n, size=n) if self.bootstrap else np.arange(n) for rng in generators)
        self.bags_ = np.array([np.bincount(rows, minlength=n).astype(np.uint8) for rows in samples])

        # 2. Grow a tree on each. For speed, `nodes` holds all the nodes of one depth in a batch of trees.
        self.trees_ = []
        for nodes, rngs in self._roots(indicators, CRITERIA[self.criterion], generators, m):
            # a. A node that is pure, or as deep as allowed, is a leaf.
            while not (nodes.is_pure.all() or nodes.depth == self.max_depth):
                # b. Each node draws m of the d features: it shuffles them, and takes the first m.
                features = uniform(nodes, rngs, d).argsort(axis=1)
                random_cuts = uniform(nodes, rngs, d) if self.cuts == "random" else None
                # c. Unless it is pure, it takes their best cut. If they offer none, it tries m more.
                for start in range(0, d, m):
                    nodes.take_best_cuts(features[:, start : start + m], random_cuts)
                    if not nodes.needs_cut.any():
                        break
                # d. Split its examples, and do the same to each side. A node with no cut stays a leaf.
                nodes.split()
            self.trees_ += nodes.trees()
        return self

    def predict_proba(self, X: Any) -> Array:
        # 3. Average the trees. The inherited `predict` then takes the action of least expected loss.
        X = np.asfortranarray(self._new_features(X))  # the trees read it by columns
        return average(tree.predict(X) for tree in self.trees_)


@dataclass(eq=False, repr=False)
class RandomForestRegressor(_Forest, Regressor):
    """Predict the mean of `n_trees` regression trees. It aims at squared loss.

    The keywords are those of RandomForestClassifier. As in scikit-learn, a node sees all features by default.
    """

    n_trees: int = 100
    max_features: int | str | None = None
    max_depth: int | None = None
    min_leaf: int = 1
    cuts: str = "best"
    bootstrap: bool = True
    rotate: bool = False
    random_state: Seed = 0
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_settings()
        X, y, _ = self._sample = self._fit_sample(X, y, sample_weight)
        (n, d), m = X.shape, self._subset_size(X.shape[1])

        # 1. Draw a bootstrap sample for each tree: n rows, with replacement. Its bag counts each row's draws.
        generators = as_generator(self.random_state).spawn(self.n_trees)
        samples = (rng.integers(n, size=n) if self.bootstrap else np.arange(n) for rng in generators)
        self.bags_ = np.array([np.bincount(rows, minlength=n).astype(np.uint8) for rows in samples])

        # 2. Grow a tree on each. For speed, `nodes` holds all the nodes of one depth in a batch of trees.
        self.trees_ = []
        for nodes, rngs in self._roots(y, variance, generators, m):
            # a. A node that is pure, or as deep as allowed, is a leaf.
            while not (nodes.is_pure.all() or nodes.depth == self.max_depth):
                # b. Each node draws m of the d features: it shuffles them, and takes the first m.
                features = uniform(nodes, rngs, d).argsort(axis=1)
                random_cuts = uniform(nodes, rngs, d) if self.cuts == "random" else None
                # c. Unless it is pure, it takes their best cut. If they offer none, it tries m more.
                for start in range(0, d, m):
                    nodes.take_best_cuts(features[:, start : start + m], random_cuts)
                    if not nodes.needs_cut.any():
                        break
                # d. Split its examples, and do the same to each side. A node with no cut stays a leaf.
                nodes.split()
            self.trees_ += nodes.trees()
        return self

    def predict(self, X: Any) -> Array:
        # 3. Average the trees.
        X = np.asfortranarray(self._new_features(X))  # the trees read it by columns
        return average(tree.predict(X) for tree in self.trees_)
