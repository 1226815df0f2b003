"""Losses for a vector of m labels, each with the prediction that it asks for."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtml.base.checks import Array, as_numbers, as_probabilities
from dtml.decision.label_vectors import (
    ROUNDING,
    Distribution,
    Listed,
    as_label_vectors,
    first_largest,
    label_vectors,
    row_blocks,
)


class MultiLabelLoss(ABC):
    """A loss ℓ(y, ŷ) whose outcome y is a vector of zeros and ones.

    Wherever a method takes p, that is a probability for each row of `label_vectors(m)`.
    """

    def __call__(self, y_true: Any, y_pred: Any) -> Array:
        """The loss of each prediction. Labels run along the last axis, and the other axes broadcast."""
        y = as_label_vectors(y_true, "y_true")
        y_pred = self._as_prediction(y_pred)
        _paired(y.shape, y_pred.shape)
        return self._value(y, y_pred)

    def decide(self, p: Any) -> Array:
        """The Bayes prediction under p. Shape (..., 2^m) -> (..., m)."""
        vectors, p = _as_joint(p)
        rows = p.reshape(-1, len(vectors))
        parts = row_blocks(len(rows), vectors.size)
        predictions = np.concatenate([self.bayes_prediction(Listed(vectors, rows[part])) for part in parts])
        return predictions.reshape(*p.shape[:-1], -1)

    def conditional_risk(self, p: Any, prediction: Any) -> Any:
        """Σ_y p(y) ℓ(y, ŷ). Shapes (..., 2^m) and (..., m) -> (...)."""
        vectors, p = _as_joint(p)
        y_pred = self._as_prediction(prediction)
        *shape, m = _paired((*p.shape[:-1], vectors.shape[1]), y_pred.shape)
        p, y_pred = np.broadcast_to(p, (*shape, len(vectors))), np.broadcast_to(y_pred, (*shape, m))
        risks = np.empty(shape).ravel()
        for part in row_blocks(len(risks), vectors.size):
            at = np.unravel_index(np.arange(*part.indices(len(risks))), shape) if shape else ()
            risks[part] = (p[at] * self._value(vectors, y_pred[at][..., None, :])).sum(axis=-1)
        return risks.reshape(shape)[()]

    def _as_prediction(self, y_pred: Any) -> Array:
        remedy = f"Scores can be judged by LabelRankLoss(). For {self!r}, predict under that same loss."
        return as_label_vectors(y_pred, "A prediction", remedy)

    def worst(self, m: int) -> float:
        """The greatest loss that m labels allow."""
        return 1.0

    @abstractmethod
    def _value(self, y: Array, y_pred: Array) -> Array: ...

    @abstractmethod
    def bayes_prediction(self, distribution: Distribution) -> Array:
        """The prediction of least expected loss for each input: shape (n, m)."""


@dataclass(frozen=True)
class HammingLoss(MultiLabelLoss):
    """The share of the labels that are wrong. It asks for each label that is likelier than ½."""

    def _value(self, y: Array, y_pred: Array) -> Array:
        return (y != y_pred).mean(axis=-1)

    def bayes_prediction(self, distribution: Distribution) -> Array:
        return (distribution.marginals() > 0.5 + ROUNDING).astype(int)


@dataclass(frozen=True)
class SubsetLoss(MultiLabelLoss):
    """Subset 0/1 loss: 1 unless every label is right. It asks for the likeliest vector."""

    def _value(self, y: Array, y_pred: Array) -> Array:
        return (y != y_pred).any(axis=-1).astype(float)

    def bayes_prediction(self, distribution: Distribution) -> Array:
        return distribution.mode()


@dataclass(frozen=True)
class FMeasureLoss(MultiLabelLoss):
    """1 − F, where F = 2 y·ŷ / (|y| + |ŷ|) for one example, and F = 1 if both vectors are all zeros.

    It is minimized exactly by the general F-measure maximizer of Dembczyński, Waegeman, Cheng and
    Hüllermeier (2011), "An exact algorithm for F-measure maximization". A tie goes to fewer labels.

    >>> FMeasureLoss().decide([0.2, 0.4, 0.3, 0, 0.1, 0, 0, 0]).tolist()
    [0, 1, 1]
    """

    def _value(self, y: Array, y_pred: Array) -> Array:
        return (y != y_pred).sum(axis=-1) / np.maximum(y.sum(axis=-1) + y_pred.sum(axis=-1), 1)

    def bayes_prediction(self, distribution: Distribution) -> Array:
        table = distribution.marginals_by_size()  # [input, label j, size s]
        sizes = np.arange(1, table.shape[1] + 1)

        # In a prediction of k labels, label j adds Δⱼₖ to the expected F, whichever the others are.
        delta = table @ (2 / (sizes[:, None] + sizes))
        places = np.argsort(np.argsort(-delta.round(12), axis=1, kind="stable"), axis=1)
        chosen = places < sizes  # for each k, the k labels that add most
        expected = (delta * chosen).sum(axis=1)

        # Predicting no label scores P(y = 0). The table counts a vector of s labels s times.
        nothing = 1 - table.sum(axis=1) @ (1 / sizes)
        k = first_largest(np.column_stack([nothing, expected]))
        return np.where(k[:, None] > 0, chosen[np.arange(len(k)), :, k - 1], 0)


@dataclass(frozen=True)
class LabelRankLoss(MultiLabelLoss):
    """The number of pairs in which a label that is absent scores above one that is present. Ties count ½.

    A prediction is a score for each label, and the best scores are the marginals.
    """

    def _as_prediction(self, y_pred: Any) -> Array:
        return as_numbers(y_pred, "A prediction")

    def worst(self, m: int) -> float:
        return float(m * m // 4)

    def _value(self, y: Array, y_pred: Array) -> Array:
        wrong: Any = 0
        for j in range(y.shape[-1]):
            above = (np.sign(y_pred - y_pred[..., j, None]) + 1) / 2  # 1 above label j's score, and ½ level
            wrong += y[..., j] * ((1 - y) * above).sum(axis=-1)
        return wrong

    def bayes_prediction(self, distribution: Distribution) -> Array:
        return distribution.marginals().round(12)  # so that rounding errors break no ties


def _as_joint(p: Any) -> tuple[Array, Array]:
    """Every label vector, and their probabilities."""
    array = as_numbers(p, "p")
    count = array.shape[-1] if array.ndim and array.size else 0
    if count < 2 or count & (count - 1):
        raise ValueError(
            "p needs a probability for each of the 2^m rows of dtml.label_vectors(m), not one for each "
            f"label, but its shape is {array.shape}."
        )
    vectors = label_vectors(count.bit_length() - 1)
    return vectors, as_probabilities(array, count, "p")


def _paired(truth: tuple[int, ...], y_pred: tuple[int, ...]) -> tuple[int, ...]:
    """The shape that label vectors and predictions broadcast to. One label must not stand for many."""
    if truth[-1:] != y_pred[-1:]:
        raise ValueError(
            f"A prediction needs an entry for each of the {truth[-1]} labels, but its shape is {y_pred}."
        )
    try:
        return np.broadcast_shapes(truth, y_pred)
    except ValueError:
        raise ValueError(
            f"The label vectors have shape {truth} but the predictions {y_pred}. They must pair up."
        ) from None
