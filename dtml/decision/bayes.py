"""The best action under a known distribution, and what it is worth to know more."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dtml.base.checks import Array, as_numbers, as_probabilities, label_array
from dtml.base.rounding import first_least
from dtml.decision.losses import as_loss_matrix, as_regression_loss
from dtml.decision.matrix import LossMatrix
from dtml.decision.multilabel import MultiLabelLoss
from dtml.decision.regression import RegressionLoss


def conditional_risk(values: Any, probabilities: Any, loss: Any, prediction: Any) -> Any:
    """Σᵢ pᵢ ℓ(valueᵢ, ŷ): the expected loss of a prediction, or of each one in an array.

    `loss` is "squared", "absolute", "zero_one", a loss object, or a function loss(y_true, y_pred).
    """
    outcomes, p = _distribution(values, probabilities, loss)
    return (_elementwise(loss, outcomes)(outcomes, label_array(prediction)[..., None]) @ p)[()]


def bayes_action(values: Any, probabilities: Any, loss: Any) -> Any:
    """The prediction of least expected loss, when the outcome takes `values` with `probabilities`.

    The built-in losses are minimized exactly. A function loss(y_true, y_pred) is minimized by a search,
    which is among the values if they are not numbers.

    >>> bayes_action([0, 0.3, 1], [0.28, 0.30, 0.42], "absolute")
    0.3
    """
    outcomes, p = _distribution(values, probabilities, loss)
    if isinstance(loss, LossMatrix):
        return loss.for_outcomes(outcomes).decide(p)
    if outcomes.dtype.kind not in "iuf" and not (
        isinstance(loss, RegressionLoss) or loss in ("squared", "absolute")
    ):
        risks = np.array([conditional_risk(outcomes, p, loss, candidate) for candidate in outcomes])
        if not np.isfinite(risks).any():
            raise ValueError("The loss is NaN or infinite for every prediction. Check its formula.")
        return outcomes.tolist()[first_least(np.where(np.isnan(risks), np.inf, risks))]
    if callable(loss) and not isinstance(loss, RegressionLoss):
        loss = _elementwise(loss, outcomes)
    return float(as_regression_loss(loss).minimizer(as_numbers(outcomes, "values"), p))


def value_of_information(joint: Any, loss: Any) -> float:
    """How much the Bayes risk falls when the input is seen before acting. It is never negative.

    `joint[x, y]` is P(x, y), or a count of it, with its columns in the order of the loss's rows.
    """
    table = as_joint(joint)
    if not isinstance(loss, LossMatrix):
        loss = LossMatrix(loss) if np.ndim(loss) else as_loss_matrix(loss, range(table.shape[1]))
    blind = loss.conditional_risk(table.sum(axis=0)).min()
    informed = (table @ loss.matrix).min(axis=1).sum()
    return max(float(blind - informed), 0.0)


def as_joint(joint: Any) -> Array:
    """A table of probabilities or counts, scaled to sum to 1."""
    table = as_numbers(joint, "joint")
    if table.ndim != 2 or table.size == 0:
        raise ValueError(
            f"joint needs a row per input and a column per outcome, but its shape is {table.shape}."
        )
    if table.min() < 0 or table.max() == 0:
        raise ValueError(f"joint must not be negative or all zero, but it holds {table.min():g}.")
    total = table.sum()
    if abs(total - 1) > 1e-5 and (table != table.round()).any():
        raise ValueError(
            f"joint must hold counts, or probabilities that sum to 1, but it sums to {total:g}. "
            "If its rows are P(y | x), multiply each by P(x)."
        )
    return table / total


def _distribution(values: Any, probabilities: Any, loss: Any) -> tuple[Array, Array]:
    outcomes = label_array(values)
    if isinstance(loss, MultiLabelLoss):
        raise TypeError(
            f"{loss!r} is for vectors of labels, and has its own methods: use {loss!r}.decide(p) or "
            ".conditional_risk(p, prediction), where p has a probability for each row of label_vectors(m)."
        )
    if outcomes.ndim != 1 or outcomes.size == 0:
        remedy = " For vectors of labels, use HammingLoss().decide(p)." if outcomes.ndim == 2 else ""
        raise ValueError(
            f"values must be a list of the possible outcomes, but its shape is {outcomes.shape}.{remedy}"
        )
    p = as_probabilities(probabilities, len(outcomes), "probabilities")
    if p.ndim != 1:
        raise ValueError(f"probabilities must be a single distribution, but its shape is {p.shape}.")
    return outcomes, p


def _elementwise(loss: Any, outcomes: Array) -> Callable[[Array, Array], Any]:
    if isinstance(loss, LossMatrix):
        return loss.for_outcomes(outcomes)
    if isinstance(loss, RegressionLoss):
        return loss
    if callable(loss):
        return np.vectorize(loss, otypes=[float])  # so that it may use `if` and `max`
    if isinstance(loss, str) and loss == "zero_one":
        return lambda y_true, y_pred: y_true != y_pred
    return as_regression_loss(loss)
