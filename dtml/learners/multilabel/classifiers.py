"""Learners for a vector of labels, built from any classifier that estimates probabilities.

Each estimates P(y | x) in its own way and hands it to the loss, so a new loss needs no new fit.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, as_features, as_weights
from dtml.base.estimator import Estimator
from dtml.base.models import fit_copy
from dtml.base.progress import with_progress
from dtml.base.protocols import can_be_fitted, gives_probabilities
from dtml.decision.label_vectors import (
    Distribution,
    Independent,
    Listed,
    as_label_table,
    check_enumerable,
    label_vectors,
    row_blocks,
)
from dtml.decision.losses import as_multi_label_loss
from dtml.learners.generative.discriminant import LDA
from dtml.learners.linear.logistic import LogisticRegression
from dtml.learners.supervised import Classifier


class MultiLabelClassifier(Estimator, ABC):
    """y has a 0/1 column for each label. `loss` None is Hamming."""

    _role = "classifier"
    learner: Any
    loss: Any
    progress = False

    def predict(self, X: Any) -> Array:
        """The Bayes prediction under the estimate, (n, m): zeros and ones, or scores under rank loss."""
        return self._summarize(X, as_multi_label_loss(self.loss).bayes_prediction)

    def predict_proba(self, X: Any) -> Array:
        """The estimate of each marginal P(yⱼ = 1 | x): shape (n, m). A row need not sum to 1."""
        return self._summarize(X, lambda distribution: distribution.marginals())

    def predict_joint(self, X: Any) -> Array:
        """The estimate of P(y | x), with a column for each row of `label_vectors(m)`: shape (n, 2^m)."""
        X = self._new_features(X)
        m = len(self.classes_)
        check_enumerable(m, len(X), "predict_proba gives a probability for each label.")
        return np.concatenate([self._joint(X[part]) for part in row_blocks(len(X), m * 2**m)])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """1 − the mean loss."""
        y_pred = self.predict(X)
        losses = as_multi_label_loss(self.loss)(as_label_table(y, len(y_pred)), y_pred)
        return 1 - float(np.average(losses, weights=as_weights(sample_weight, len(y_pred))))

    @abstractmethod
    def _distribution(self, X: Array) -> Distribution:
        """The estimate of P(y | x), in whichever form is cheapest."""

    @abstractmethod
    def _joint(self, X: Array) -> Array: ...

    def _n_vectors(self) -> int:
        """How many vectors `_distribution` lists for each row."""
        return 1

    def _summarize(self, X: Any, summary: Callable[[Distribution], Array]) -> Array:
        """`summary` of each row's distribution, a block of rows at a time."""
        X = self._new_features(X)
        m = len(self.classes_)
        parts = row_blocks(len(X), m * max(m, self._n_vectors()))
        shown = with_progress(parts, self.progress and len(parts) > 1, "blocks")
        return np.concatenate([summary(self._distribution(X[part])) for part in shown])

    @property
    def _allow_nan(self) -> bool:  # type: ignore[override]
        # A pipeline or another library's learner may cope, and speaks for itself if it does not.
        return bool(self._base()._allow_nan) if isinstance(self._base(), Classifier) else True

    def _base(self) -> Any:
        return LogisticRegression() if self.learner is None else self.learner

    def _fit_sample(self, X: Any, y: Any, sample_weight: Any) -> tuple[Array, Array, Array]:
        """X, the table of labels, and the weights. Rows of weight 0 are left out."""
        as_multi_label_loss(self.loss)  # a loss of another kind should fail now
        base = self._base()
        if isinstance(base, type):
            raise TypeError(f"learner must be an object, not its class. Add brackets: {base.__name__}().")
        if isinstance(base, MultiLabelClassifier) or not (can_be_fitted(base) and gives_probabilities(base)):
            raise TypeError(
                "learner must be an ordinary classifier with predict_proba, such as LogisticRegression(), "
                f"but it is {base!r}."
            )
        n = len(as_features(X, allow_nan=self._allow_nan))
        Y, weights = as_label_table(y, n), as_weights(sample_weight, n)
        self.classes_ = np.arange(Y.shape[1])  # the columns of y, as scikit-learn numbers them
        return self._fit_features(X)[weights > 0], Y[weights > 0], weights[weights > 0]

    def _fit_copy(self, X: Array, classes: Array, weights: Array) -> Any:
        """A copy of `learner`, fitted to one column of classes."""
        if np.ptp(classes) == 0:
            return _ConstantLabel(classes[0])
        return fit_copy(self._base(), X, classes, weights)


class _ConstantLabel:
    """For a column that never varied, which some learners refuse to fit."""

    def __init__(self, label: int) -> None:
        self.label = label

    def predict_proba(self, X: Array) -> Array:
        return np.tile([1.0 - self.label, self.label], (len(X), 1))


def probability_of_one(model: Any, X: Array) -> Array:
    return np.asarray(model.predict_proba(X))[:, 1]


@dataclass(eq=False, repr=False)
class BinaryRelevance(MultiLabelClassifier):
    """Fit a copy of `learner` to each label, and take the labels to be independent given x.

    That is all that Hamming loss and rank loss need, however dependent the labels really are.
    `learner` None is logistic regression, and `models_` has a classifier for each label.
    """

    learner: Any = None
    loss: Any = None
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, Y, weights = self._fit_sample(X, y, sample_weight)
        self.models_ = [self._fit_copy(X, y, weights) for y in with_progress(Y.T, self.progress, "labels")]
        return self

    def _distribution(self, X: Array) -> Independent:
        return Independent(np.column_stack([probability_of_one(model, X) for model in self.models_]))

    def _joint(self, X: Array) -> Array:
        eta = self._distribution(X).eta[:, None, :]
        return np.where(label_vectors(len(self.models_)), eta, 1 - eta).prod(axis=-1)


@dataclass(eq=False, repr=False)
class LabelPowerset(MultiLabelClassifier):
    """Make a class of each label vector in the sample, and fit one copy of `learner` to those classes.

    A vector that the sample lacks gets probability 0, though a loss may still ask for it. `vectors_` has
    the vector of each class, and `model_` is the classifier.

    `learner` None is LDA(shrinkage=0.1). It is linear, like the logistic regression inside the other two
    learners, but copes with hundreds of classes.
    """

    learner: Any = None
    loss: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, Y, weights = self._fit_sample(X, y, sample_weight)
        self.vectors_, classes = np.unique(Y, axis=0, return_inverse=True)
        try:
            self.model_ = self._fit_copy(X, classes.ravel(), weights)
        except ValueError as error:
            error.add_note(
                f"LabelPowerset made a class of each of {len(self.vectors_):,} label vectors. If they are "
                "too many or too small for its learner, give it another, such as KNNClassifier(k=25)."
            )
            raise
        return self

    def _base(self) -> Any:
        return LDA(shrinkage=0.1) if self.learner is None else self.learner

    def _n_vectors(self) -> int:
        return len(self.vectors_)

    def _distribution(self, X: Array) -> Listed:
        return Listed(self.vectors_, np.asarray(self.model_.predict_proba(X))[:, : len(self.vectors_)])

    def _joint(self, X: Array) -> Array:
        m = len(self.classes_)
        p = np.zeros((len(X), 2**m))
        p[:, self.vectors_ @ 2 ** np.arange(m)[::-1]] = self._distribution(X).p
        return p
