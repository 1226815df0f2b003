"""The average loss on rows that a model has not seen, and how far it can be trusted."""

from typing import Any

import numpy as np

from dtml.base.checks import Array, as_labels, label_array
from dtml.base.rows import as_inputs
from dtml.base.table import Table, crossed
from dtml.decision.judging import Judge, are_vectors, as_outcomes, choose_loss, loss_for_predictions
from dtml.decision.label_vectors import as_label_table
from dtml.decision.matrix import LossMatrix
from dtml.decision.multilabel import MultiLabelLoss
from dtml.decision.regression import ZeroOneLoss
from dtml.decision.rules import apply_label_rule, apply_rule
from dtml.evaluation.intervals import RiskEstimate, estimate_mean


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
    X, y = as_inputs(X), label_array(y)
    if are_vectors(y, [model], loss):
        vectors = as_label_table(y, len(X))
        return choose_loss(y, [model], loss), vectors, predictions_of(model, X, vectors)
    predictions = apply_rule(model, X)
    labels = as_labels(y, len(predictions))
    judge = loss_for_predictions(model, labels, predictions, loss)
    return judge, as_outcomes(labels, judge), predictions


def predictions_of(model: Any, X: Any, y: Array) -> Array:
    """The model's prediction for each row of X: a vector if the outcomes in y are vectors."""
    return apply_rule(model, X) if y.ndim == 1 else apply_label_rule(model, X, y.shape[1])


def mean_loss(loss: Judge, y: Array, predictions: Array, weights: Array | None = None) -> RiskEstimate:
    """The mean of ℓ(y, ŷ) with its interval. A row of weight ½ counts as half an example."""
    weights = np.ones(len(y)) if weights is None else weights
    if isinstance(loss, LossMatrix):
        return estimate_mean(loss.matrix, _count(loss, y, predictions, weights), bounded=True)
    if isinstance(loss, MultiLabelLoss):
        losses = np.append(loss(y, predictions), [0, loss.worst(y.shape[1])])
        return estimate_mean(losses, np.append(weights, [0, 0]), bounded=True)
    if isinstance(loss, ZeroOneLoss):
        return estimate_mean(
            np.append(loss(y, predictions), [0, 1]), np.append(weights, [0, 0]), bounded=True
        )
    return estimate_mean(loss(y, predictions), weights)


def _count(loss: LossMatrix, y: Array, predictions: Array, weights: Any = 1) -> Array:
    """How often each outcome met each action."""
    counts = np.zeros(loss.matrix.shape)
    np.add.at(counts, (loss.outcome_index(y), loss.action_index(predictions)), weights)
    return counts
