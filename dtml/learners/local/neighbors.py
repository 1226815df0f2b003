"""k nearest neighbours: the examples closest to x stand in for P(y | x).

Examples tied for the k-th place share what is left of the k votes equally, so the order of the rows
never matters. A sample weight multiplies an example's vote.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_choice, check_count
from dtml.base.estimator import Estimator, warn
from dtml.base.models import clone
from dtml.decision.losses import as_loss_matrix, as_regression_loss
from dtml.decision.regression import SquaredLoss
from dtml.features.distances import TIE, Metric, check_metric
from dtml.learners.local.kd_tree import KDTree
from dtml.learners.local.shortlists import candidate_blocks
from dtml.learners.supervised import PlugInClassifier, Regressor


class _Neighbors(Estimator, ABC):
    """Below, `index` and `distances` have a row per query: which examples may be near it, and how near."""

    _rows: Array

    def __init__(
        self,
        k: int = 5,
        metric: Metric = "euclidean",
        weights: str = "uniform",
        loss: Any = None,
        search: KDTree | None = None,
    ) -> None:
        self.k = k
        self.metric = metric
        self.weights = weights
        self.loss = loss
        self.search = search

    def _remember(self, X: Array, ballots: Array, weights: Array) -> None:
        """All the training there is. A row of `ballots` is what that example says when it is asked."""
        check_metric(self.metric)
        if not isinstance(self.search, KDTree | None):
            raise TypeError(f"search must be dtml.KDTree(), or None for brute force, not {self.search!r}.")
        check_choice("weights", self.weights, ("uniform", "distance"))
        self.X_, self.sample_weight_, self.k_ = X, weights, min(check_count("k", self.k), len(X))
        self._ballots = weights[:, None] * np.column_stack([np.ones(len(X)), ballots])  # the 1s sum the votes
        self.search_ = clone(self.search).fit(X, self._ballots, self.metric) if self.search else None
        if self.k > len(X):
            warn(f"k was cut from {self.k} to {len(X)}, the number of training examples.")

    def _answer(self, X: Any) -> Array:
        """Find the neighbours, give them their votes, and count."""
        blocks = self._candidates(self._new_features(X), self.k_)
        return np.concatenate([self._count(index, self._votes(near, self.k_)) for index, near in blocks])

    def _candidates(self, queries: Array, k: int) -> Iterator[tuple[Array, Array]]:
        if self.search_:
            return self.search_._candidates(queries, self._wanted(k))
        return candidate_blocks(queries, self.X_, self.metric, self._wanted(k))

    def _wanted(self, k: int) -> int:
        return k + 1 if self.weights == "distance" else k  # neighbour k + 1 gives d_max

    def _votes(self, distances: Array, k: int) -> Array:
        votes = _nearest(distances, k)
        return _closer_counts_more(votes, distances, k) if self.weights == "distance" else votes

    def _count(self, index: Array, votes: Array) -> Array:
        """Each query's average of the ballots, weighted by the votes: (queries, columns)."""
        totals = (votes[:, None, :] @ self._ballots.take(index, axis=0))[:, 0]
        return totals[:, 1:] / totals[:, :1]

    def _counts_by_averaging(self) -> bool:
        return True

    @abstractmethod
    def _losses(self, answers: Array, rows: Array) -> Array:
        """What these answers lose on these training examples."""

    def kneighbors(self, X: Any) -> tuple[Array, Array]:
        """The distances to each row's k nearest examples, and their row numbers in the training data.

        Both have shape (n, k), nearest first. Of examples at exactly the same distance, the earlier is
        listed first, although in a prediction they are treated alike.
        """
        lengths, rows = [], []
        for index, distances in self._candidates(self._new_features(X), self.k_):
            order = np.lexsort(np.broadcast_arrays(index, distances))[:, : self.k_]
            lengths.append(np.take_along_axis(distances, order, axis=1))
            rows.append(self._rows[np.take_along_axis(index, order, axis=1)])
        return np.concatenate(lengths), np.concatenate(rows)

    def leave_one_out_risk(self, ks: Iterable[int]) -> Array:
        """For each k, the mean loss when every training example is predicted from all the others.

        One sort serves all k. The learner's own k plays no part, but its metric, weights and loss do.
        """
        self._check_fitted()
        n = len(self.X_)
        if not isinstance(ks, Iterable) or not (sizes := [check_count("Each of ks", k) for k in ks]):
            raise TypeError(f"ks must list some values of k, like [5] or range(1, 30), but it is {ks!r}.")
        if max(sizes) >= n:
            raise ValueError(f"ks goes up to {max(sizes)}, but leaving one example out leaves only {n - 1}.")
        total, done = np.zeros(len(sizes)), 0
        for index, distances in self._candidates(self.X_, max(sizes) + 1):
            rows, done = done + np.arange(len(distances)), done + len(distances)
            index = np.broadcast_to(index, distances.shape)
            others = index != rows[:, None]  # by position: a duplicate of the example still votes
            shape = (len(rows), index.shape[1] - 1)
            answers = self._every_k(index[others].reshape(shape), distances[others].reshape(shape), sizes)
            total += self._losses(answers, rows) @ self.sample_weight_[rows]
        return total / self.sample_weight_.sum()

    def _every_k(self, index: Array, distances: Array, ks: Sequence[int]) -> Array:
        """The answers for many k from one sort: (ks, queries, columns)."""
        index, distances = _nearest_first(index, distances, self._wanted(max(ks)))
        if self.weights == "distance" or not self._counts_by_averaging():
            return np.array([self._count(index, self._votes(distances, k)) for k in ks])
        totals = _running_sums(self._ballots.T.take(index, axis=1), distances)[:, :, np.subtract(ks, 1)]
        return np.asarray(totals[1:] / totals[0]).T


def _nearest(distances: Array, k: int) -> Array:
    """1 for each of the k nearest, 0 for the others, and a fraction for those tied at the edge."""
    radius = np.partition(distances, k - 1, axis=1)[:, k - 1, None]
    votes = (distances <= radius * (1 + TIE)).astype(float)
    tied = np.flatnonzero(votes.sum(axis=1) > k)
    inside = distances[tied] < radius[tied] * (1 - TIE)
    edge = votes[tied] - inside
    votes[tied] = inside + edge * ((k - inside.sum(axis=1)) / edge.sum(axis=1))[:, None]
    return np.asarray(votes)


def _closer_counts_more(votes: Array, distances: Array, k: int) -> Array:
    """Weigh by d_max − d, where d_max is the distance to neighbour k + 1 (or to the last one there is)."""
    after = min(k, distances.shape[1] - 1)
    d_max = np.partition(distances, after, axis=1)[:, after, None]
    weighted = np.where(distances < d_max * (1 - TIE), d_max - distances, 0)
    return np.where(weighted.any(axis=1, keepdims=True), weighted, votes)  # uniform if all weights vanish


def _nearest_first(index: Array, distances: Array, k: int) -> tuple[Array, Array]:
    """Sort each row, and cut off what lies beyond every row's k-th place and its ties."""
    order = np.argsort(distances, axis=1)
    ranked = np.take_along_axis(distances, order, axis=1)
    width = (ranked <= ranked[:, :k][:, -1:] * (1 + TIE)).any(axis=0).sum()
    return np.take_along_axis(index, order[:, :width], axis=1), ranked[:, :width]


def _running_sums(terms: Array, distances: Array) -> Array:
    """Sum `terms` (columns, queries, neighbours) over the first neighbour, the first two, and so on.

    Tied neighbours each take their group's average, which is the same as sharing the votes.
    """
    farther = np.ones(distances.shape, dtype=bool)
    farther[:, 1:] = distances[:, 1:] > distances[:, :-1] * (1 + TIE)
    tied = ~farther.all(axis=1)
    group = np.cumsum(farther[tied]) - 1
    for column in terms:
        averages = np.bincount(group, column[tied].ravel()) / np.bincount(group)
        column[tied] = averages[group].reshape(-1, distances.shape[1])
    return np.cumsum(terms, axis=2)


class KNNClassifier(_Neighbors, PlugInClassifier):
    """Estimate P(y | x) by the classes' shares among the k nearest examples, then take the Bayes action.

    `metric` is "euclidean", "manhattan", "chebyshev", "cosine" or a function of two rows.
    `weights="distance"` gives a neighbour at distance d the vote d_max − d, where d_max is the distance
    to neighbour k + 1. (scikit-learn's "distance" is 1/d instead; its `n_neighbors` is k.)
    `search=KDTree()` finds the same neighbours from fewer distances, and `KDTree(epsilon=1)` nearly the same.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, self._codes, weights = self._fit_sample(X, y, sample_weight)
        ballots = np.eye(len(self.classes_))[self._codes]  # a row per example, with a 1 under its class
        self._remember(X, ballots, weights)
        return self

    def predict_proba(self, X: Any) -> Array:
        return self._answer(X)

    def _losses(self, answers: Array, rows: Array) -> Array:
        loss = as_loss_matrix(self.loss, self.classes_)
        return loss.matrix[self._codes[rows], loss.decide_index(answers)]


class KNNRegressor(_Neighbors, Regressor):
    """Predict what would have lost least on the k nearest examples: their mean, median or a quantile.

    `loss` is a name, a PinballLoss or a function. The other keywords are as in KNNClassifier.
    """

    def __init__(
        self,
        k: int = 5,
        metric: Metric = "euclidean",
        weights: str = "uniform",
        loss: Any = "squared",
        search: KDTree | None = None,
    ) -> None:
        super().__init__(k, metric, weights, loss, search)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        as_regression_loss(self.loss)
        X, self.y_, weights = self._fit_sample(X, y, sample_weight)
        self._remember(X, self.y_[:, None], weights)
        return self

    def predict(self, X: Any) -> Array:
        return self._answer(X)[:, 0]

    def _counts_by_averaging(self) -> bool:
        return isinstance(as_regression_loss(self.loss), SquaredLoss)

    def _count(self, index: Array, votes: Array) -> Array:
        if self._counts_by_averaging():
            return super()._count(index, votes)
        say = np.zeros((len(votes), len(self.y_) + 1))  # a column for each example, and one for position −1
        np.put_along_axis(say, index, votes, axis=1)
        return as_regression_loss(self.loss).minimizer(self.y_, say[:, :-1] * self.sample_weight_)[:, None]

    def _losses(self, answers: Array, rows: Array) -> Array:
        return as_regression_loss(self.loss)(self.y_[rows], answers[..., 0])
