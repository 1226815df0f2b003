"""A model has one loss: it decides by it, and is judged by it. This is the rule that finds it.

It is the first of these that there is:

1. the loss that the caller gives;
2. the model's own, or that of the learner inside it, however deeply wrapped;
3. the data set's;
4. 0/1 for classes, squared for amounts, and Hamming for vectors of labels.
"""

import inspect
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from dtml.base.checks import Array, as_labels, as_numbers, label_array
from dtml.base.models import layers, role
from dtml.base.outcomes import check_known, holds_amounts
from dtml.decision.label_vectors import as_label_table
from dtml.decision.losses import (
    BY_NAME,
    Loss,
    as_loss_matrix,
    as_multi_label_loss,
    as_regression_loss,
    in_order,
    is_regression_loss,
)
from dtml.decision.matrix import LossMatrix
from dtml.decision.multilabel import MultiLabelLoss
from dtml.decision.regression import RegressionLoss, SquaredLoss

Judge = Loss | MultiLabelLoss


def own_loss(model: Any, amounts: bool = False) -> Any:
    """The loss that a model or its inner learner names, or None. `amounts` says that y is a real number."""
    regressor = role(model) == "regressor"
    for layer in layers(model):
        loss = getattr(layer, "loss", None)
        if is_decision_loss(loss, amounts or regressor):
            return as_regression_loss(loss) if regressor else loss
    return SquaredLoss() if regressor else None


def is_decision_loss(loss: Any, amounts: bool) -> bool:
    """Elsewhere `loss` may be a training loss, such as "hinge", or a method, or the record of a fit."""
    if isinstance(loss, str):
        return loss in BY_NAME
    if isinstance(loss, LossMatrix | RegressionLoss | MultiLabelLoss):
        return True
    if callable(loss):
        return amounts and not inspect.ismethod(loss) and _takes_two(loss)
    return np.asarray(loss, dtype=object).ndim == 2


def _takes_two(function: Any) -> bool:
    try:
        inspect.signature(function).bind(0, 0)
    except (TypeError, ValueError):
        return False
    return True


def choose_loss(
    y: Array,
    models: Sequence[Any],
    given: Any = None,
    *,
    published: LossMatrix | None = None,
    regression: bool | None = None,
    classes: Iterable[Any] = (),
) -> Judge:
    """The one loss for these models on the outcomes y, with every name filled in.

    `published` is the data set's. `regression` overrules `is_regression`. `classes` are any that y lacks.
    """
    loss = stated_loss(y, models, given)
    if are_vectors(y, models, loss):
        return as_multi_label_loss(loss)
    y = as_labels(y, len(y))
    if is_regression(y, models, loss) if regression is None else regression:
        return as_regression_loss(loss)

    loss, names = published if loss is None else loss, in_order([*y.tolist(), *classes])
    for other in (published, *map(own_loss, models)):
        if isinstance(other, LossMatrix) and set(other.outcomes or ()) == set(names):
            as_loss_matrix(loss, other.outcomes or ())  # refuses unnamed rows that could be in that order
    matrix = as_loss_matrix(loss, names)
    return loss if isinstance(loss, LossMatrix) and loss.outcomes else matrix  # it may name more than y has


def loss_for_predictions(model: Any, y: Array, predictions: Array, given: Any = None) -> Judge:
    """`choose_loss` for one fitted model or plain function, whose answers tell a little more."""
    loss = stated_loss(y, [model], given)
    numbers = y.dtype.kind in "iuf" and predictions.dtype.kind == "f"
    if loss is None and role(model) is None and numbers and not np.isin(predictions, y).all():
        return choose_loss(y, [model], regression=True)  # it does not answer with the labels
    if is_regression(y, [model], loss) or (isinstance(loss, LossMatrix) and loss.outcomes):
        return choose_loss(y, [model], loss)
    answers = predictions.tolist() if loss is None or isinstance(loss, str) else []
    classes = np.asarray(getattr(model, "classes_", [])).tolist()
    check_known(y, classes or answers)
    return choose_loss(y, [model], loss, classes=[*classes, *answers])


def stated_loss(y: Array, models: Sequence[Any], given: Any) -> Any:
    """The loss that is given, or else the one that the models name. A regressor's default names none."""
    if given is not None:
        return given
    owns = (own_loss(model, role(model) is None and bool(holds_amounts(y))) for model in models)
    named = {repr(loss): loss for loss in owns if loss is not None and not isinstance(loss, SquaredLoss)}
    if len(named) > 1:
        raise ValueError(f"The learners have different losses: {' and '.join(named)}. Choose one, as loss=.")
    return next(iter(named.values()), None)


def are_vectors(y: Array, models: Sequence[Any], given: Any) -> bool:
    """Whether the loss says so, or y has several columns that are not a regressor's outputs."""
    loss = stated_loss(y, models, given)
    amounts = is_regression_loss(loss) or "regressor" in map(role, models)
    return isinstance(loss, MultiLabelLoss) or (y.shape[1:] > (1,) and not amounts)


def is_regression(y: Array, models: Sequence[Any], loss: Any) -> bool | None:
    """As the loss says, or the models, or else the outcomes. None if none of them tells."""
    roles = {role(model) for model in models} - {None}
    if roles == {"regressor"} or (is_regression_loss(loss) and y.dtype.kind in "biuf"):
        return True
    return False if loss is not None or roles == {"classifier"} else holds_amounts(y)


def as_outcomes(y: Any, loss: Judge) -> Array:
    """y, checked to be of the kind that the loss judges."""
    y = label_array(y)
    if isinstance(loss, MultiLabelLoss):
        return as_label_table(y, len(y))
    labels = as_labels(y, len(y))
    return as_numbers(labels, "For regression, y") if isinstance(loss, RegressionLoss) else labels
