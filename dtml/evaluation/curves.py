"""Training risk and held-out risk, against a hyperparameter or against the size of the sample."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtml.base.checks import Array, Seed, as_generator, check_count, show
from dtml.base.progress import with_progress
from dtml.base.table import Table
from dtml.evaluation.candidates import Job, as_grid, try_all
from dtml.evaluation.task import Task, set_up


@dataclass(frozen=True, eq=False, repr=False)
class RiskCurve:
    """At each of the `values` of `name`, the `training` risk and the `held_out` risk."""

    name: str
    values: list[Any]
    training: Array
    held_out: Array

    def _table(self) -> Table:
        rows = zip(self.values, self.training, self.held_out, strict=True)
        return Table([self.name, "training risk", "held-out risk"], rows)

    def __repr__(self) -> str:
        return repr(self._table())

    def _repr_html_(self) -> str:
        return self._table()._repr_html_()


def validation_curve(
    learner: Any,
    data: Any,
    name: str,
    values: Iterable[Any],
    folds: Any = 5,
    loss: Any = None,
    random_state: Seed = 0,
    progress: bool = False,
) -> RiskCurve:
    """The risks at each value of the parameter `name`. The other arguments are those of `cross_val_risk`."""
    learner, task = set_up(learner, data, loss)
    grid = as_grid(learner, {name: values})
    folds = task.folds(folds, random_state)
    jobs = [(train, [train, held_out]) for train, held_out in folds]
    predicted, errors = try_all(learner, grid, (task.X, task.y, task.weights), jobs, progress)
    for i, error in errors.items():
        error.add_note(f"That was at {name} = {show(grid[name][i])}.")
        raise error
    return RiskCurve(name, grid[name], *np.transpose([_risks(task, jobs, each) for each in predicted]))


def learning_curve(
    learner: Any,
    data: Any,
    sizes: Iterable[int] | None = None,
    folds: Any = 5,
    loss: Any = None,
    random_state: Seed = 0,
    progress: bool = False,
) -> RiskCurve:
    """The risks after training on only n rows of each fold's training part, for each n in `sizes`.

    The rows are drawn at random, and each sample contains the smaller ones. By default there are six
    sizes, from a tenth of the training part to all of it. The other arguments are those of `cross_val_risk`.
    """
    learner, task = set_up(learner, data, loss)
    rng = as_generator(random_state)
    folds = task.folds(folds, rng)
    folds = [(rng.permutation(train), held_out) for train, held_out in folds]
    counts, risks = _as_sizes(sizes, min(len(train) for train, _ in folds)), []
    for n in with_progress(counts, progress, "sizes"):
        jobs = [(train[:n], [train[:n], held_out]) for train, held_out in folds]
        (predicted,), errors = try_all(learner, {}, (task.X, task.y, task.weights), jobs, progress=False)
        for error in errors.values():
            error.add_note(f"That was with {n} training rows.")
            raise error
        risks.append(_risks(task, jobs, predicted))
    return RiskCurve("n", counts, *np.transpose(risks))


def _as_sizes(sizes: Any, most: int) -> list[int]:
    if sizes is None:
        return sorted({round(n) for n in np.geomspace(max(most / 10, min(most, 2)), most, 6).tolist()})
    counts = [check_count("A size", n) for n in sizes] if isinstance(sizes, Iterable) else []
    if not counts or max(counts) > most:
        raise ValueError(
            f"sizes must be a list of numbers of rows, from 1 to the {most} that every fold has to train on, "
            f"but it is {sizes!r}."
        )
    return counts


def _risks(task: Task, jobs: list[Job], predicted: list[list[Array]]) -> list[float]:
    """On the training rows, and on the held-out rows."""
    return [
        task.risk([parts[j] for _, parts in jobs], [answers[j] for answers in predicted]).mean
        for j in range(2)
    ]
