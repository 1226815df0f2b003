"""k nearest neighbours: the examples closest to x stand in for P(y | x).

Examples tied for the k-th place share what is left of the k votes equally, so the order of the rows
never matters. A sample weight multiplies an example's vote.
"""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_choice, check_count
from dtml.base.estimator import Estimator, FitWarning
from dtml.decision.losses import as_regression_loss
from dtml.learners.distances import METRICS, Metric, distance_blocks
from dtml.learners.supervised import PlugInClassifier, Regressor

TIE = 1e-12  # distances that differ by less than this share differ only by rounding


class _Neighbors(Estimator):
    def __init__(
        self, k: int = 5, metric: Metric = "euclidean", weights: str = "uniform", loss: Any = None
    ) -> None:
        self.k = k
        self.metric = metric
        self.weights = weights
        self.loss = loss

    def _remember(self, X: Array, sample_weight: Array) -> None:
        """All the training there is."""
        if not callable(self.metric):
            check_choice("metric, if it is not a function of two rows,", self.metric, METRICS)
        check_choice("weights", self.weights, ("uniform", "distance"))
        self.X_, self.sample_weight_, self.k_ = X, sample_weight, min(check_count("k", self.k), len(X))
        if message := self._path_note("k", self.k):
            warnings.warn(message, FitWarning, stacklevel=3)

    def _path_note(self, name: str, k: int) -> str:
        return (
            f"k was cut from {k} to {len(self.X_)}, the number of training examples."
            if k > len(self.X_)
            else ""
        )

    def _votes(self, X: Any) -> Iterator[Array]:
        """For each block of queries, the say that each training example has: (queries, examples)."""
        for distances in distance_blocks(self._new_features(X), self.X_, self.metric):
            votes = _nearest(distances, self.k_)
            if self.weights == "distance":
                votes = _closer_counts_more(votes, distances, self.k_)
            votes *= self.sample_weight_
            yield votes


def _nearest(distances: Array, k: int) -> Array:
    """1 for each of the k nearest, 0 for the others, and a fraction for those tied at the edge."""
    radius = np.partition(distances, k - 1, axis=1)[:, k - 1, None]
    votes = (distances <= radius * (1 + TIE)).astype(float)
    for row in np.flatnonzero(votes.sum(axis=1) > k):
        inside = distances[row] < radius[row] * (1 - TIE)
        edge = (votes[row] > 0) & ~inside
        votes[row, edge] = (k - inside.sum()) / edge.sum()
    return np.asarray(votes)


def _closer_counts_more(votes: Array, distances: Array, k: int) -> Array:
    """Weigh by d_max − d, where d_max is the distance to neighbour k + 1 (or to the last one there is)."""
    after = min(k, distances.shape[1] - 1)
    d_max = np.partition(distances, after, axis=1)[:, after, None]
    weighted = np.where(distances < d_max * (1 - TIE), d_max - distances, 0)
    return np.where(weighted.any(axis=1, keepdims=True), weighted, votes)  # uniform if all weights vanish


class KNNClassifier(_Neighbors, PlugInClassifier):
    """Estimate P(y | x) by the classes' shares among the k nearest examples, then take the Bayes action.

    `metric` is "euclidean", "manhattan", "chebyshev", "cosine" or a function of two rows.
    `weights="distance"` gives a neighbour at distance d the vote d_max − d, where d_max is the distance
    to neighbour k + 1. (scikit-learn's "distance" is 1/d instead; its `n_neighbors` is k.)
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        self._remember(X, weights)
        self._ballots = np.eye(len(self.classes_))[codes]  # a row per example, with a 1 under its class
        return self

    def predict_proba(self, X: Any) -> Array:
        counts = np.concatenate([votes @ self._ballots for votes in self._votes(X)])
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def _has_path(self, name: str) -> bool:
        return name == "k" and self.weights == "uniform"

    def _path(self, name: str, values: Sequence[int], X: Any) -> Array:
        """predict_proba for many k from one sort: (values, n, classes)."""
        ks = np.minimum(values, len(self.X_))
        ballots = self._ballots * self.sample_weight_[:, None]
        blocks = []
        for distances in distance_blocks(self._new_features(X), self.X_, self.metric):
            order = np.argsort(distances, axis=1)[:, : ks.max() + 1]
            counts = np.cumsum(ballots.T[:, order], axis=2)[:, :, ks - 1]
            ranked = np.take_along_axis(distances, order, axis=1)
            tied = (ranked[:, 1:] <= ranked[:, :-1] * (1 + TIE)).any(axis=1)
            for row in np.flatnonzero(tied):
                counts[:, row] = _counts_with_ties(distances[row], ballots, ks).T
            blocks.append(counts / counts.sum(axis=0))
        return np.concatenate(blocks, axis=1).T


def _counts_with_ties(distances: Array, ballots: Array, ks: Array) -> Array:
    """Sharing votes in a tie is interpolating the running count between the ends of the tied group."""
    order = np.argsort(distances)
    ends = np.flatnonzero(np.append(distances[order[1:]] > distances[order[:-1]] * (1 + TIE), True))
    running = np.cumsum(ballots[order], axis=0)[ends]
    return np.column_stack(
        [np.interp(ks, np.append(0, ends + 1), np.append(0, count)) for count in running.T]
    )


class KNNRegressor(_Neighbors, Regressor):
    """Predict what would have lost least on the k nearest examples: their mean, median or a quantile.

    `loss` is "squared", "absolute" or a PinballLoss. `metric` and `weights` are as in KNNClassifier.
    """

    def __init__(
        self, k: int = 5, metric: Metric = "euclidean", weights: str = "uniform", loss: Any = "squared"
    ) -> None:
        super().__init__(k, metric, weights, loss)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        as_regression_loss(self.loss)
        X, self.y_, weights = self._fit_sample(X, y, sample_weight)
        self._remember(X, weights)
        return self

    def predict(self, X: Any) -> Array:
        loss = as_regression_loss(self.loss)
        return np.concatenate([loss.minimizer(self.y_, votes) for votes in self._votes(X)])
