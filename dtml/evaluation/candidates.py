"""Trying many settings of one learner on the same folds, with as few fits as will do."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import product
from numbers import Integral, Real
from typing import Any

import numpy as np

from dtml.base.checks import Array
from dtml.base.models import clone, fit_copy
from dtml.base.progress import with_progress
from dtml.base.rows import take
from dtml.evaluation.held_out import predictions_of
from dtml.evaluation.paths import path_of
from dtml.features.pipeline import Pipeline
from dtml.learners.supervised import PlugInClassifier

Setting = dict[str, Any]
Job = tuple[Array, list[Array]]  # the rows to fit on, and the sets of rows to predict


def as_grid(learner: Any, grid: Any) -> dict[str, list[Any]]:
    """A list of values for each name, where each name is a parameter of the learner."""
    if not isinstance(grid, Mapping):
        raise TypeError(f"grid must be a dict, like {{'k': [1, 5, 25]}}, but it is {grid!r}.")
    lists = {}
    for name, values in grid.items():
        if isinstance(values, str | set) or not isinstance(values, Iterable):
            raise TypeError(f"The values of {name} must be in a list, but they are {values!r}.")
        lists[name] = [value.item() if isinstance(value, np.generic) else value for value in values]
        if not lists[name]:
            raise ValueError(f"There are no values of {name} to try. List one at least.")
        if not hasattr(learner, name):
            clone(learner, **{name: lists[name][0]})  # raises, with the nearest spelling
    return lists


def combinations(grid: dict[str, list[Any]]) -> list[Setting]:
    """Every setting on the grid. The last name changes fastest."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def try_all(
    learner: Any,
    grid: dict[str, list[Any]],
    sample: tuple[Any, Array, Array],
    jobs: list[Job],
    progress: bool,
) -> tuple[list[list[list[Array]]], dict[int, Exception]]:
    """The predictions, as predicted[setting][job][set of rows], and the error of each setting that failed."""
    X, y, weights = sample
    settings, preparation = combinations(grid), None
    *earlier, last = learner.steps if isinstance(learner, Pipeline) else [learner]
    if earlier and all(hasattr(last, name) for name in grid):  # one fit of those steps serves every setting
        learner, preparation = last, Pipeline(earlier)
    axis, batches = _batches(learner, grid)
    predicted: list[list[list[Array]]] = [[] for _ in settings]
    errors: dict[int, Exception] = {}
    for (train, parts), batch in with_progress(list(product(jobs, batches)), progress, "fits"):
        if batch is batches[0]:
            inputs = (
                X if preparation is None else fit_copy(preparation, take(X, train), y[train]).transform(X)
            )
        fit = partial(fit_copy, learner, take(inputs, train), y[train], weights[train])
        left = [i for i in batch if i not in errors]
        path = _from_one_fit(fit, axis, [settings[i] for i in left], inputs, parts)
        for place, i in enumerate(left):
            try:
                if path is None:
                    model = fit(**settings[i])
                    predicted[i].append([predictions_of(model, take(inputs, rows), y) for rows in parts])
                else:
                    predicted[i].append([answers[place] for answers in path])
            except Exception as error:  # whatever another library raises
                errors[i] = error
    return predicted, errors


def _batches(learner: Any, grid: dict[str, list[Any]]) -> tuple[str, list[list[int]]]:
    """A parameter whose values all come from one fit, and the settings that differ in that alone."""
    index = np.arange(len(combinations(grid))).reshape([len(values) for values in grid.values()])
    for j, (name, values) in enumerate(grid.items()):
        if path_of(learner, name) and all(isinstance(v, Real) and float(v) > 0 for v in values):
            return name, np.moveaxis(index, j, -1).reshape(-1, len(values)).tolist()
    return "", index.reshape(-1, 1).tolist()


def _from_one_fit(
    fit: Callable[..., Any], axis: str, settings: list[Setting], X: Any, parts: list[Array]
) -> list[Array] | None:
    """For each set of rows, the predictions of each setting. None if they need a fit each after all."""
    if len(settings) < 2:
        return None
    values = [setting[axis] for setting in settings]
    # With 2.5 among the values, a learner that wants whole numbers gets the chance to say so.
    largest = max(values) if all(isinstance(value, Integral) for value in values) else float(max(values))
    try:
        model = fit(**{**settings[0], axis: largest})
        if not (path := path_of(model, axis)):  # it may depend on the other parameters
            return None
        paths = [path(model, values, take(X, rows)) for rows in parts]
    except (ValueError, TypeError):
        return None
    if isinstance(model, PlugInClassifier):
        return [model._loss_matrix().decide(p) for p in paths]
    return paths
