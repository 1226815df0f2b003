"""What a colleague would say about a comparison."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from dtml.base.checks import Array, listing
from dtml.datasets.dataset import Dataset
from dtml.datasets.findings import ID_NAME
from dtml.decision.matrix import LossMatrix
from dtml.evaluation.entrants import CONSTANT
from dtml.evaluation.task import Task

if TYPE_CHECKING:
    from dtml.evaluation.comparison import Comparison


def about_rows(data: Any, task: Task, train: Array, groups: Any) -> Iterator[str]:
    n, dependence = len(task.y), task.dependence
    if isinstance(task.loss, LossMatrix):
        classes, counts = np.unique(task.y, return_counts=True)
        if (counts < 8).any():
            yield f"Fewer than 8 examples of {listing(classes[counts < 8])}: too few to learn or to test."
    if dependence.groups is not None:
        count = len(np.unique(dependence.groups))
        if dependence.copies:
            yield f"Rows that repeat another: {n - count:,}, too many for chance. No split has parted them."
        else:
            yield f"The {n:,} rows form {count:,} groups, so the risks are those for a new group."
    if dependence.dates is not None:
        yield (
            f"The rows are in the order of {dependence.date_name!r}, so each fit was judged on later rows "
            "than it learned from. The intervals do not allow for further change."
        )
    if isinstance(data, Dataset):
        yield from _about_identifiers(
            data, task.rows(train), train, data.groups if groups is None else groups
        )


def _about_identifiers(data: Dataset, training: Task, train: Array, groups: Any) -> Iterator[str]:
    dates = {name for name, _ in data._dates()}
    for name in [*data.feature_names, *filter(ID_NAME.search, data._left_out)]:
        values = data._any_column(name)
        known = values[~np.isnan(values)]
        count = len(np.unique(known))
        if count < 10 or (known % 1).any() or (isinstance(groups, str) and name == groups):
            continue
        numbers_the_rows = count == len(data) == np.ptp(known) + 1
        names_few_each = name in data.categories and count >= max(30, len(known) / 10)
        if name in dates or not (ID_NAME.search(name) or numbers_the_rows or names_few_each):
            continue
        if name in data.feature_names and name not in data.categories and _tells(values[train], training):
            yield (
                f"{name!r} looks like an identifier, and yet it predicts the target. If the cases were "
                "numbered after they were sorted, it leaks the answer: leave it out."
            )
        if groups is None and count < 0.8 * len(known):
            yield (
                f"{name!r} looks like an identifier, but has only {count:,} values in {len(known):,} rows. "
                f"If tomorrow's rows will have new ones, these risks are too low: set groups={name!r}."
            )


def _tells(values: Array, training: Task) -> bool:
    """Whether the outcome's mean, or a class's share, differs clearly between the fifths of this column."""
    fifth = np.searchsorted(np.nanquantile(values, [0.2, 0.4, 0.6, 0.8]), values)
    y, sizes = training.y, np.maximum(np.bincount(fifth), 1)
    for target in (y == label for label in np.unique(y)) if isinstance(training.loss, LossMatrix) else [y]:
        between = (np.bincount(fifth, target - target.mean()) ** 2 / sizes).sum()
        # By chance, this ratio is χ² with 4 degrees of freedom, and above 18.5 once in a thousand times.
        if between * training.dependence.worth(np.arange(len(y)))[0] > 18.5 * target.var():
            return True
    return False


def about_results(result: "Comparison") -> Iterator[str]:
    loss, winner, risks = result.loss, result.winner, result.validation_risks
    floor = 0.0
    if isinstance(loss, LossMatrix):  # the risk of always knowing the outcome
        floor = loss.matrix.min(axis=1)[loss.outcome_index(result._training.y)].mean()
    if winner == CONSTANT and len(risks) > 1:
        (answer,) = result.models[CONSTANT].predict([[0]]).tolist()
        if isinstance(loss, LossMatrix):
            yield (
                f"No learner beat calling every row {answer!r}, so the winner will never flag a row. If a "
                "miss costs more than you have said, the costs are the thing to change."
            )
        else:
            yield f"No learner beat predicting {answer:,.6g} for every row. The features say too little."
    elif winner != CONSTANT and abs(risks[winner] - floor) <= 1e-4 * abs(risks[CONSTANT] - floor):
        yield (
            f"{winner} lost next to nothing on the validation rows. That is rare, and suggests a leak: look "
            "for a column that will not be known at the moment of deciding."
        )
    if caution := result.test_risks[winner].caution:
        yield f"In the test of {winner}, {caution}."
