"""Cross-validation: every row is predicted by a model that was fitted without it."""

from numbers import Integral
from typing import Any

import numpy as np

from dtml.base.checks import Array, Seed, check_choice, label_array
from dtml.base.folds import Fold
from dtml.base.models import classes_of
from dtml.base.progress import with_progress
from dtml.base.rows import take
from dtml.datasets.dataset import Dataset
from dtml.decision.rules import for_all_classes
from dtml.evaluation.held_out import predictions_of
from dtml.evaluation.intervals import RiskEstimate
from dtml.evaluation.splits import k_fold
from dtml.evaluation.task import Task, joined, set_up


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
    `k_fold`. `loss` only judges, as in `held_out_risk`; without it, the learner's own is used. One that has
    none decides by the data set's. Categories are encoded, as by `prepared`. Copies stay in one fold, and
    rows in the order of a date are predicted from earlier ones only.

    The interval treats the rows' losses as independent. They are not quite, since each row helps to train
    the models that predict the others. So it is a rough guide, and tends to be too narrow.
    """
    learner, task = set_up(learner, data, loss)
    folds = task.folds(folds, random_state)
    predictions = [
        predictions_of(task.fit(learner, train), take(task.X, held_out), task.y)
        for train, held_out in with_progress(folds, progress, "folds")
    ]
    return task.risk([held_out for _, held_out in folds], predictions)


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
    # A data set's loss is for decisions. Scores are wanted as the learner itself gives them.
    judges_only = data.loss if isinstance(data, Dataset) and method != "predict" else None
    learner, task = set_up(learner, data, judges_only)
    if isinstance(folds, Integral) and task.dependence.dates is not None:
        folds = k_fold(data, int(folds))  # every row needs an answer, the earliest too
    folds = task.folds(folds, random_state)
    rows = np.concatenate([held_out for _, held_out in folds])
    if not np.array_equal(np.sort(rows), np.arange(len(task.y))):
        raise ValueError("The folds must hold out every row exactly once, as those of k_fold do.")
    return held_out_answers(learner, task, folds, method, progress)[np.argsort(rows)]


def held_out_answers(learner: Any, task: Task, folds: list[Fold], method: str, progress: bool) -> Array:
    """For the held-out rows of one fold after another."""
    check_choice("method", method, ["predict", "predict_proba", "decision_function"])
    if not hasattr(learner, method):
        raise TypeError(f"{learner!r} has no {method}. Use another method, or another learner.")
    parts = []
    for train, held_out in with_progress(folds, progress, "folds"):
        model = task.fit(learner, train)
        answers = label_array(getattr(model, method)(take(task.X, held_out)))
        if method != "predict" and task.y.ndim == 1:
            answers = _completed(answers, classes_of(model, task.y[train]), task.y, method)
        parts.append(answers)
    return joined(parts)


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
