"""k nearest neighbours: the examples closest to x stand in for P(y | x).

`candidates`, `distances` and `votes` are tables with a row for each query: which examples were measured, how
far away they are, and what they count for. Brute force measures them all, so one row of candidates will do.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_choice, check_count
from dtml.base.estimator import Estimator, warn
from dtml.base.models import clone
from dtml.decision.losses import as_regression_loss
from dtml.decision.regression import SquaredLoss
from dtml.features.distances import (
    TIE,
    Metric,
    check_metric,
    from_squares,
    measurable,
    paired,
    query_blocks,
    squared_distances,
)
from dtml.learners.local.kd_tree import KDTree
from dtml.learners.supervised import PlugInClassifier, Regressor

FEW_FEATURES = 3  # up to here, a pass for each feature is as quick as a matrix product


def k_nearest(distances: Array, k: int, weighting: str) -> Array:
    """The votes: 1 for each of the k smallest distances in a row, and 0 for the others."""
    radius = kth_smallest(distances, k)
    votes = (distances <= radius * (1 + TIE)).astype(float)

    # Where more than k are that near, those on the edge share the votes that are left.
    tied = np.flatnonzero(votes.sum(axis=1) > k)
    inside = distances[tied] < radius[tied] * (1 - TIE)
    edge = votes[tied] - inside
    votes[tied] = inside + edge * ((k - inside.sum(axis=1)) / edge.sum(axis=1))[:, None]

    if weighting == "distance":
        d_max = kth_smallest(distances, min(k + 1, distances.shape[1]))
        fading = np.where(distances < d_max * (1 - TIE), d_max - distances, 0)
        return np.where(fading.any(axis=1, keepdims=True), fading, votes)  # uniform if all have faded to 0
    return votes


def kth_smallest(distances: Array, k: int) -> Array:
    """Of each row, as a column. That takes less work than sorting the row."""
    return distances.min(axis=1, keepdims=True) if k == 1 else np.partition(distances, k - 1)[:, [k - 1]]


class _Neighbors(Estimator, ABC):
    """What the classifier and the regressor share: the stored sample, and the search in it."""

    k: int
    metric: Metric
    weights: str
    search: KDTree | None
    _rows: Array

    def _store(self, X: Array, y: Array, sample_weight: Array) -> None:
        check_metric(self.metric)
        check_choice("weights", self.weights, ("uniform", "distance"))
        if not isinstance(self.search, KDTree | None):
            raise TypeError(f"search must be dtml.KDTree(), or None for brute force, not {self.search!r}.")
        self.X_, self.y_, self.sample_weight_ = X, y, sample_weight
        self.k_ = min(check_count("k", self.k), len(X))
        self.search_ = None
        if self.search:
            self.search_ = clone(self.search).fit(X, np.column_stack([sample_weight, y]), self.metric)
        if self.k > len(X):
            warn(f"k was cut from {self.k} to {len(X)}, the number of training examples.")

    def measure(self, X: Any, k: int | None = None) -> Iterator[tuple[Array, Array]]:
        """`candidates` and `distances`, for one block of queries after another, so that memory stays bounded.

        A search tree leaves out examples that cannot be among the k nearest.
        """
        queries, metric, k = self._new_features(X), self.metric, k or self.k_
        if self.search_:
            yield from self.search_.measure(queries, k + 1 if self.weights == "distance" else k)
            return
        # For the cosine, these are unit vectors.
        queries, examples = measurable(queries, metric), np.asfortranarray(measurable(self.X_, metric))
        everyone, d = np.arange(len(examples))[None], examples.shape[1]
        if metric in ("euclidean", "cosine") and d > FEW_FEATURES:  # the same as below, by a matrix product
            yield from ((everyone, from_squares(s, metric)) for s in squared_distances(queries, examples))
            return

        for block in query_blocks(queries, examples):
            gaps = (block[:, [j]] - examples[:, j] for j in range(d))  # xⱼ − x′ⱼ, a table for each feature j
            if metric == "euclidean":
                distances = np.sqrt(reduce(np.add, map(np.square, gaps)))
            elif metric == "manhattan":
                distances = reduce(np.add, map(np.abs, gaps))
            elif metric == "chebyshev":
                distances = reduce(np.maximum, map(np.abs, gaps))
            else:
                distances = paired(block[:, None], examples, metric)
            yield everyone, distances

    @abstractmethod
    def vote(self, candidates: Array, votes: Array) -> Array: ...

    @abstractmethod
    def _losses(self, y: Array, estimates: Array) -> Array: ...

    def kneighbors(self, X: Any) -> tuple[Array, Array]:
        """The distances to each row's k nearest examples, and their row numbers in the training data.

        Both have shape (n, k), nearest first. Of examples at the same distance, the earlier is
        listed first, although in a prediction they are treated alike.
        """
        all_distances, all_rows = [], []
        for block in self.measure(X):
            candidates, distances = nearest_first(*block, self.k_)
            place = np.zeros_like(candidates)  # in the ranking, where tied examples have the same one
            place[:, 1:] = np.cumsum(distances[:, 1:] > distances[:, :-1] * (1 + TIE), axis=1)
            order = np.lexsort([candidates, place])[:, : self.k_]
            all_distances.append(distances[:, : self.k_])
            all_rows.append(np.take_along_axis(candidates, order, axis=1))
        return np.concatenate(all_distances), self._rows[np.concatenate(all_rows)]

    def leave_one_out_risk(self, ks: Iterable[int]) -> Array:
        """For each k, the mean loss when every training example is predicted from all the others.

        One search serves all k. The learner's own k plays no part, but its metric, weights and loss do.
        """
        self._check_fitted()
        n = len(self.X_)
        if not isinstance(ks, Iterable) or not (sizes := [check_count("Each of ks", k) for k in ks]):
            raise TypeError(f"ks must list some values of k, like [5] or range(1, 30), but it is {ks!r}.")
        if max(sizes) >= n:
            raise ValueError(f"ks goes up to {max(sizes)}, but leaving one example out leaves only {n - 1}.")
        total, done = np.zeros(len(sizes)), 0
        for candidates, distances in self.measure(self.X_, max(sizes) + 1):
            left_out = done + np.arange(len(distances))
            done += len(distances)
            others = candidates != left_out[:, None]  # by position: a duplicate of the example still votes
            candidates = np.broadcast_to(candidates, others.shape)[others].reshape(len(left_out), -1)
            estimates = self.vote_for_each(sizes, candidates, distances[others].reshape(candidates.shape))
            total += self._losses(self.y_[left_out], estimates) @ self.sample_weight_[left_out]
        return total / self.sample_weight_.sum()

    def vote_for_each(self, ks: Sequence[int], candidates: Array, distances: Array) -> Array:
        """The result of the vote for each of several k, from one block of distances: (ks, queries, ...)."""
        candidates, distances = nearest_first(candidates, distances, max(ks))
        return np.array([self.vote(candidates, k_nearest(distances, k, self.weights)) for k in ks])


def nearest_first(candidates: Array, distances: Array, k: int) -> tuple[Array, Array]:
    """Both tables, sorted, with just enough columns for neighbour k + 1 and for any ties with the k-th."""
    radius = kth_smallest(distances, k)
    width = min((distances <= radius * (1 + TIE)).sum(axis=1).max() + 1, distances.shape[1])
    queries, columns = np.arange(len(distances))[:, None], np.argpartition(distances, width - 1)[:, :width]
    columns = columns[queries, np.argsort(distances[queries, columns])]
    return np.take_along_axis(candidates, columns, axis=1), distances[queries, columns]


@dataclass(eq=False, repr=False)
class KNNClassifier(_Neighbors, PlugInClassifier):
    """Estimate P(y | x) by the classes' shares among the k nearest examples, then take the Bayes action.

    Examples tied for the k-th place share what is left of the k votes equally, so the order of the rows
    never matters. A sample weight multiplies an example's vote. A k above n is cut to n, with a FitWarning.

    `metric` is "euclidean" (√Σⱼ (xⱼ − x′ⱼ)²), "manhattan", "chebyshev", "cosine" or a function of two rows.
    `weights="distance"` gives a neighbour at distance d the vote d_max − d, where d_max is the distance
    to neighbour k + 1. (scikit-learn's "distance" is 1/d instead; its `n_neighbors` is k.)
    `search=KDTree()` finds the same neighbours from fewer distances, and `KDTree(epsilon=1)` nearly the same.
    A fitted model also has `kneighbors(X)` and `leave_one_out_risk(ks)`.
    """

    k: int = 5
    metric: Metric = "euclidean"
    weights: str = "uniform"
    loss: Any = None
    search: KDTree | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """There is nothing to learn: keep the sample, with each label as its position in `classes_`."""
        self._store(*self._fit_sample(X, y, sample_weight))
        return self

    def predict_proba(self, X: Any) -> Array:
        shares = []
        # 1. Measure the distances, by default √Σⱼ (xⱼ − x′ⱼ)², from each query x to each example x′.
        for candidates, distances in self.measure(X):
            # 2. Give a vote to the k smallest in each query's row, and none to the others.
            votes = k_nearest(distances, self.k_, self.weights)
            # 3. Count the votes.
            shares.append(self.vote(candidates, votes))
        # The inherited `predict` takes the action of least expected loss under these.
        return np.concatenate(shares)

    def vote(self, candidates: Array, votes: Array) -> Array:
        """Each class's share of each query's votes: (queries, classes)."""
        labels, w = self.y_[candidates], self.sample_weight_[candidates]
        counts = np.array([np.vecdot(votes, w * (labels == c)) for c in range(len(self.classes_))])
        return (counts / counts.sum(axis=0)).T

    def _losses(self, y: Array, estimates: Array) -> Array:
        """For `leave_one_out_risk`: what these estimates' Bayes actions lose."""
        loss = self._loss_matrix()
        return loss.matrix[y, loss.decide_index(estimates)]


@dataclass(eq=False, repr=False)
class KNNRegressor(_Neighbors, Regressor):
    """Predict what would have lost least on the k nearest examples: their mean, median or a quantile.

    `loss` is "squared", "absolute", a PinballLoss or a function. All else is as in KNNClassifier.
    """

    k: int = 5
    metric: Metric = "euclidean"
    weights: str = "uniform"
    loss: Any = "squared"
    search: KDTree | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """There is nothing to learn: keep the sample."""
        as_regression_loss(self.loss)  # a bad loss should fail now
        self._store(*self._fit_sample(X, y, sample_weight))
        return self

    def predict(self, X: Any) -> Array:
        predictions = []
        # 1. Measure the distances, by default √Σⱼ (xⱼ − x′ⱼ)², from each query x to each example x′.
        for candidates, distances in self.measure(X):
            # 2. Give a vote to the k smallest in each query's row, and none to the others.
            votes = k_nearest(distances, self.k_, self.weights)
            # 3. Count the votes.
            predictions.append(self.vote(candidates, votes))
        return np.concatenate(predictions)

    def vote(self, candidates: Array, votes: Array) -> Array:
        """For each query, the ŷ of least Σᵢ voteᵢ ℓ(yᵢ, ŷ)."""
        loss, votes = as_regression_loss(self.loss), votes * self.sample_weight_[candidates]
        if isinstance(loss, SquaredLoss):
            return np.vecdot(votes, self.y_[candidates]) / votes.sum(axis=1)
        by_example = np.zeros((len(votes), len(self.y_) + 1))  # the last column takes a search tree's −1s
        np.put_along_axis(by_example, candidates, votes, axis=1)
        return loss.minimizer(self.y_, by_example[:, :-1])

    def _losses(self, y: Array, estimates: Array) -> Array:
        return as_regression_loss(self.loss)(y, estimates)
