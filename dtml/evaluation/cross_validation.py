"""Cross-validation: every row is predicted by a model that was fitted without it."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from dtml.base.checks import (
    Array,
    Seed,
    as_labels,
    as_numbers,
    check_choice,
    check_classes,
    holds_measurements,
    label_array,
)
from dtml.base.models import check_learner, clone, role
from dtml.base.progress import with_progress
from dtml.decision.label_vectors import as_label_table
from dtml.decision.losses import (
    as_loss_matrix,
    as_multi_label_loss,
    as_regression_loss,
    is_regression_loss,
    own_loss,
)
from dtml.decision.matrix import LossMatrix
from dtml.decision.rules import for_all_classes
from dtml.evaluation.held_out import Judge, is_multi_label, mean_loss, predictions_of
from dtml.evaluation.intervals import RiskEstimate
from dtml.evaluation.splits import Fold, as_pair, deal, k_fold, take


def cross_val_risk(
    learner: Any,
    data: Any,
    folds: Any = 5,
    loss: Any = None,
    random_state: Seed = 0,
    progress: bool = False,
) -> RiskEstimate:
    """The mean loss of the rows, each under a copy of `learner` that was fitted on the other folds.

    `folds` is a count (stratified for classes), a share of rows to hold out once, or a list as from
    `k_fold`. `loss` only judges, as in `held_out_risk`; without it, the learner's own is used.

    The interval treats the rows' losses as independent. They are not quite, since each row helps to train
    the models that predict the others. So it is a rough guide, and tends to be too narrow.
    """
    X, y = as_pair(data)
    y, judge = judging(learner, y, loss)
    folds = as_folds(folds, y, isinstance(judge, LossMatrix), random_state)
    said = [
        predictions_of(fitted(learner, X, y, train), take(X, held_out), y)
        for train, held_out in with_progress(folds, progress, "folds")
    ]
    return pooled_risk(judge, y, [held_out for _, held_out in folds], said)


def out_of_fold(
    learner: Any,
    data: Any,
    folds: Any = 5,
    method: str = "predict",
    random_state: Seed = 0,
    progress: bool = False,
) -> Array:
    """For each row, what a copy of `learner` says about it after being fitted on the other folds.

    `method` is "predict", "predict_proba" or "decision_function". Probabilities have a column for each
    class of y, in sorted order, with 0 for a class that the other folds lack.
    """
    check_choice("method", method, ["predict", "predict_proba", "decision_function"])
    check_learner(learner)
    if not hasattr(learner, method):
        raise TypeError(f"{learner!r} has no {method}. Use another method, or another learner.")
    X, y = as_pair(data)
    folds = as_folds(folds, y, role(learner) == "classifier" and y.ndim == 1, random_state)
    rows = np.concatenate([held_out for _, held_out in folds])
    if not np.array_equal(np.sort(rows), np.arange(len(y))):
        raise ValueError("The folds must hold out every row exactly once, as those of k_fold do.")
    said = []
    for train, held_out in with_progress(folds, progress, "folds"):
        model = fitted(learner, X, y, train)
        answers = label_array(getattr(model, method)(take(X, held_out)))
        if method != "predict" and y.ndim == 1:
            answers = _completed(answers, getattr(model, "classes_", np.unique(y[train])), y, method)
        said.append(answers)
    return np.asarray(joined(said)[np.argsort(rows)])


def _completed(answers: Array, seen: Array, y: Array, method: str) -> Array:
    """A column for each class in y, though the model may not have seen them all."""
    classes = np.unique(y).tolist()
    if method == "predict_proba":
        return for_all_classes(answers, seen, classes)
    if len(seen) < len(classes):
        raise ValueError(
            "One fold holds every example of a class, so the model fitted without it has no score for that "
            "class. Use stratified folds, and at least two examples of each class."
        )
    return answers


def fitted(learner: Any, X: Any, y: Array, rows: Array, /, **params: Any) -> Any:
    """A copy of the learner, fitted to some of the rows."""
    model = clone(learner, **params)
    if isinstance(getattr(model, "loss", None), list | tuple | np.ndarray | LossMatrix):
        model.loss = named(model.loss, y)  # these rows may lack a class
    model.fit(take(X, rows), y[rows])
    return model


def named(loss: Any, y: Array) -> LossMatrix:
    """The loss for the classes in y. One that names its outcomes is kept whole."""
    matrix = as_loss_matrix(loss, np.unique(y).tolist())
    return loss if isinstance(loss, LossMatrix) and loss.outcomes else matrix


def judging(learner: Any, y: Array, loss: Any) -> tuple[Array, Judge]:
    """The checked outcomes, and the one loss that judges every fit: `loss`, or else the learner's own."""
    check_learner(learner)
    if loss is None:
        own = getattr(learner, "loss", None)
        loss = own if isinstance(own, list | tuple | np.ndarray | LossMatrix) else own_loss(learner)
    if is_multi_label(learner, y, loss):
        return as_label_table(y, len(y)), as_multi_label_loss(loss)
    y, kind = as_labels(y, len(y)), role(learner)
    unknown = kind is None and loss is None
    amounts = holds_measurements(y) or (y.dtype.kind == "f" and bool((y % 1).any()))
    if kind == "regressor" or is_regression_loss(loss) or (unknown and amounts):
        return as_numbers(y, "y"), as_regression_loss(loss)
    check_classes(y)
    return y, named(loss, y)


def as_folds(folds: Any, y: Array, stratify: bool, random_state: Seed, groups: Any = None) -> list[Fold]:
    """From a count, a share to hold out once, or a list of folds, which is checked."""
    if isinstance(folds, Integral):
        return k_fold((y, y), folds, random_state, stratify=stratify, groups=groups)  # type: ignore[arg-type]
    if isinstance(folds, Real) and 0 < float(folds) < 1:
        train, held_out = deal(y, [1 - float(folds), float(folds)], random_state, stratify, groups)
        return [(train, held_out)]
    try:
        pairs = [(np.asarray(train), np.asarray(held_out)) for train, held_out in folds]
    except (TypeError, ValueError):
        pairs = []
    parts = [part for pair in pairs for part in pair]
    if not pairs or any(part.ndim != 1 or part.dtype.kind not in "iu" or not len(part) for part in parts):
        raise TypeError(
            "folds must be a count such as 5, a share such as 0.25, or a list of (training positions, "
            "held-out positions) with neither empty, as from k_fold."
        )
    if any(part.min() < 0 or part.max() >= len(y) for part in parts):
        raise ValueError(f"The folds name rows outside 0 to {len(y) - 1}. Make them from the same data.")
    if any(np.isin(held_out, train).any() for train, held_out in pairs):
        raise ValueError("A fold trains on a row that it also holds out. Keep the two apart, as k_fold does.")
    return pairs


def joined(said: list[Array]) -> Array:
    """One array. Numbers stay numbers even if another fold said only "abstain"."""
    mixed = len({part.dtype.kind in "US" for part in said}) > 1
    return np.concatenate(said, dtype=object if mixed else None)


def pooled_risk(loss: Judge, y: Array, parts: list[Array], said: list[Array]) -> RiskEstimate:
    """The mean loss over the rows in `parts`. A row that is in several still counts as one example."""
    rows, predictions = np.concatenate(parts), joined(said)
    floats = isinstance(loss, LossMatrix) and predictions.dtype.kind == "f"
    if floats and not set(predictions.tolist()) <= set(getattr(loss, "actions", None) or ()):
        raise ValueError("The predictions are not classes. If y is an amount, pass loss='squared'.")
    return mean_loss(loss, y[rows], predictions, 1 / np.bincount(rows)[rows])
