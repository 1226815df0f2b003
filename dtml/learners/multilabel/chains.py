"""Probabilistic classifier chains."""

from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, Seed, as_generator, as_numbers, check_choice, check_count
from dtml.base.memory import WORKING, check_memory
from dtml.base.progress import with_progress
from dtml.decision.label_vectors import (
    ROUNDING,
    Listed,
    check_enumerable,
    label_vectors,
    row_blocks,
)
from dtml.learners.multilabel.classifiers import MultiLabelClassifier, chance_of_one


class ClassifierChain(MultiLabelClassifier):
    """P(y | x) = Πⱼ P(yⱼ | x, y₁ … yⱼ₋₁), with a copy of `learner` for each factor.

    `order` lists the columns of y in the order of the chain, and `models_` follows it. The label vectors are
    the leaves of a binary tree, and `inference` says how much of it a prediction visits:

    - "exact": all 2^m leaves, for at most 16 labels.
    - "sampled": `n_samples` random paths, whose frequencies stand in for the probabilities.
    - "greedy": one path, by the likelier branch at each fork. The loss has no say in it. This is
      scikit-learn's ClassifierChain.

    `learner` None is logistic regression. Like `loss`, `inference` and `n_samples` are read when predicting.
    """

    def __init__(
        self,
        learner: Any = None,
        loss: Any = None,
        inference: str = "exact",
        n_samples: int = 200,
        order: Any = None,
        random_state: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.learner = learner
        self.loss = loss
        self.inference = inference
        self.n_samples = n_samples
        self.order = order
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, Y, weights = self._fit_sample(X, y, sample_weight)
        self._length()  # an inference that cannot be done should fail now
        self._seed = int(as_generator(self.random_state).integers(2**63))
        self.order_ = _as_order(self.order, Y.shape[1])
        Y = Y[:, self.order_]
        self.models_ = [  # each link learns from the true earlier labels
            self._fit_copy(np.hstack([X, Y[:, :j]]), Y[:, j], weights)
            for j in with_progress(range(Y.shape[1]), self.progress, "labels")
        ]
        return self

    def predict_proba(self, X: Any) -> Array:
        """The estimate of each marginal P(yⱼ = 1 | x): shape (n, m). A row need not sum to 1."""
        if self.inference == "greedy":
            raise ValueError("One greedy path gives no probabilities. Use inference='exact' or 'sampled'.")
        return super().predict_proba(X)

    def _distribution(self, X: Array) -> Listed:
        m = len(self.classes_)
        if self.inference == "exact":
            return Listed(label_vectors(m), self._joint(X))
        if self.inference == "greedy":
            return self._walk(X, np.full((1, m), 0.5 + ROUNDING))
        # Every row gets the same random numbers, so that no prediction depends on the other rows.
        return self._walk(X, np.random.default_rng(self._seed).random((self.n_samples, m)))

    def _joint(self, X: Array) -> Array:
        """Split the probability of each branch between its two children, level by level."""
        n, m = len(X), len(self.classes_)
        p, leaves = np.ones((n, 1)), label_vectors(m)
        for j in range(m):
            rows, branches = np.divmod(np.arange(n * 2**j), 2**j)
            chance = self._ask(X, rows, leaves[: 2**j, m - j :], branches).reshape(n, -1)
            p = np.stack([p * (1 - chance), p * chance], axis=-1).reshape(n, -1)
        return p[:, leaves[:, self.order_] @ 2 ** np.arange(m)[::-1]]  # in the order of y

    def _walk(self, X: Array, thresholds: Array) -> Listed:
        """A path for each row of `thresholds`. It says yes to a label whose chance exceeds its threshold."""
        n, (paths, m) = len(X), thresholds.shape
        Y, thresholds = np.zeros((n * paths, m), dtype=bool), np.tile(thresholds, (n, 1))
        branch = np.repeat(np.arange(n), paths)
        for j in range(m):
            # Paths that have agreed so far are on one branch, and the link is asked once for them all.
            _, first, branch = np.unique(branch, return_index=True, return_inverse=True)
            Y[:, j] = self._ask(X, first // paths, Y[:, :j], first)[branch] > thresholds[:, j]
            branch = 2 * branch + Y[:, j]
        _, first, counts = np.unique(branch, return_index=True, return_counts=True)
        p = np.bincount(first, counts / paths, n * paths)  # a repeated vector counts where it first occurs
        return Listed(Y[:, np.argsort(self.order_)].reshape(n, paths, m), p.reshape(n, paths))

    def _ask(self, X: Array, rows: Array, earlier: Array, which: Array) -> Array:
        """The next label's chance, given each of X[rows] with the labels earlier[which]."""
        j = earlier.shape[1]
        return np.concatenate(
            [
                chance_of_one(self.models_[j], np.hstack([X[rows[part]], earlier[which[part]]]))
                for part in row_blocks(len(rows), 8 * (X.shape[1] + j))  # small enough to stay in the cache
            ]
        )

    def _length(self) -> int:
        check_choice("inference", self.inference, ("exact", "sampled", "greedy"))
        m, paths = len(self.classes_), check_count("n_samples", self.n_samples)
        if self.inference == "exact":
            check_enumerable(m, remedy="Use inference='sampled', or 'greedy'.")
            return int(2**m)
        check_memory(4 * m * paths, f"{paths:,} samples of {m} labels", "Lower n_samples.", WORKING)
        return paths if self.inference == "sampled" else 1


def _as_order(order: Any, m: int) -> Array:
    columns = np.arange(m) if order is None else as_numbers(order, "order")
    if columns.ndim != 1 or sorted(columns) != list(range(m)):
        raise ValueError(f"order must list each of the columns 0 to {m - 1} once, but it is {order!r}.")
    return columns.astype(int)
