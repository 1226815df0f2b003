"""The average loss on rows that a model has not seen, and how far it can be trusted."""

from typing import Any

import numpy as np

from dtml.base.checks import Array, as_labels, as_numbers, holds_measurements, label_array
from dtml.base.models import role
from dtml.base.table import Table, crossed
from dtml.decision.label_vectors import as_label_table
from dtml.decision.losses import (
    Loss,
    as_loss_matrix,
    as_multi_label_loss,
    as_regression_loss,
    is_regression_loss,
    own_loss,
)
from dtml.decision.matrix import LossMatrix
from dtml.decision.multilabel import MultiLabelLoss
from dtml.decision.rules import apply_label_rule, apply_rule
from dtml.evaluation.intervals import RiskEstimate, estimate_mean
from dtml.evaluation.splits import as_inputs

Judge = Loss | MultiLabelLoss


def held_out_risk(model: Any, X: Any, y: Any, loss: Any = None) -> RiskEstimate:
    """The mean loss of a fitted model, or of a function of X, on examples that played no part in making it.

    Without `loss`, the model's own is used. If it has none, a classifier gets 0/1, a regressor squared
    loss, and vectors of labels Hamming loss. For a plain function, the kind is guessed from its answers.
    """
    return mean_loss(*_judged(model, X, y, loss))


def confusion_table(model: Any, X: Any, y: Any, loss: Any = None) -> Table:
    """How often each outcome met each of the model's actions. Rows and columns are those of the loss."""
    matrix, counts = _confusion(model, X, y, loss)
    return _by_outcome(matrix, counts.astype(int), f"Counts of {counts.sum():,.0f} examples.")


def cost_table(model: Any, X: Any, y: Any, loss: Any = None) -> Table:
    """Where the loss comes from: each cell of the confusion table, times what one such case costs."""
    matrix, counts = _confusion(model, X, y, loss)
    costs, n = counts * matrix.matrix + 0.0, counts.sum()
    total = f"Total cost {costs.sum():,.10g} over {n:,.0f} examples, or {costs.sum() / n:,.4g} each."
    return _by_outcome(matrix, costs, total)


def _confusion(model: Any, X: Any, y: Any, loss: Any) -> tuple[LossMatrix, Array]:
    matrix, labels, predictions = _judged(model, X, y, loss)
    if not isinstance(matrix, LossMatrix):
        raise TypeError(
            "This table needs one class per row, not amounts or label vectors. Use held_out_risk."
        )
    return matrix, _count(matrix, labels, predictions)


def _by_outcome(loss: LossMatrix, cells: Array, caption: str) -> Table:
    loss = loss.for_outcomes(loss.outcomes or ())  # an action without a name is an error
    names = loss.outcomes or (), loss.actions or ()
    return crossed("outcome ↓  action →", *names, cells, caption=caption, number_format=",.10g")


def _judged(model: Any, X: Any, y: Any, loss: Any) -> tuple[Judge, Array, Array]:
    """The loss to judge by, the outcomes, and the model's predictions."""
    X, loss = as_inputs(X), own_loss(model) if loss is None else loss
    if is_multi_label(model, y, loss):
        vectors = as_label_table(y, len(X))
        return as_multi_label_loss(loss), vectors, predictions_of(model, X, vectors)
    predictions = apply_rule(model, X)
    labels = as_labels(y, len(predictions))
    if is_regression_loss(loss) or (loss is None and _predicts_numbers(model, labels, predictions)):
        return as_regression_loss(loss), as_numbers(labels, "y"), predictions
    if not (isinstance(loss, LossMatrix) and loss.outcomes):
        seen = [*labels.tolist(), *np.asarray(getattr(model, "classes_", [])).tolist()]
        default = loss is None or isinstance(loss, str)
        loss = as_loss_matrix(loss, sorted({*seen, *(predictions.tolist() if default else [])}, key=_by_kind))
    return loss, labels, predictions


def is_multi_label(model: Any, y: Any, loss: Any) -> bool:
    """Whether the loss says so, or y has several columns that are not a regressor's outputs."""
    if isinstance(loss, MultiLabelLoss):
        return True
    several = label_array(y).shape[1:] > (1,)
    return several and role(model) != "regressor" and not is_regression_loss(loss)


def predictions_of(model: Any, X: Any, y: Array) -> Array:
    """The model's prediction for each row of X: a vector if the outcomes in y are vectors."""
    return apply_rule(model, X) if y.ndim == 1 else apply_label_rule(model, X, y.shape[1])


def mean_loss(loss: Judge, y: Array, predictions: Array, weights: Array | None = None) -> RiskEstimate:
    """The mean of ℓ(y, ŷ) with its interval. A row of weight ½ counts as half an example."""
    weights = np.ones(len(y)) if weights is None else weights
    if isinstance(loss, LossMatrix):
        return estimate_mean(loss.matrix, _count(loss, y, predictions, weights), bounded=True)
    if isinstance(loss, MultiLabelLoss):
        losses = np.append(loss(y, predictions), [0, loss._worst(y.shape[1])])
        return estimate_mean(losses, np.append(weights, [0, 0]), bounded=True)
    return estimate_mean(loss(y, predictions), weights)


def _count(loss: LossMatrix, y: Array, predictions: Array, weights: Any = 1) -> Array:
    """How often each outcome met each action."""
    counts = np.zeros(loss.matrix.shape)
    np.add.at(counts, (loss.outcome_index(y), loss.action_index(predictions)), weights)
    return counts


def _by_kind(label: Any) -> tuple[bool, Any]:
    return isinstance(label, str), label


def _predicts_numbers(model: Any, labels: Array, predictions: Array) -> bool:
    """A model that does not say what it is counts as a classifier if it answers with the labels."""
    numeric = labels.dtype.kind in "iuf" and predictions.dtype.kind in "iuf"
    fractional = predictions.dtype.kind == "f" and not np.isin(predictions, labels).all()
    return role(model) is None and numeric and (holds_measurements(labels) or fractional)
