"""`explore`: what its arguments mean, and the controls that they become."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from dtml.base.checks import check_count, listing
from dtml.base.models import check_learner, clone, keywords_of, role
from dtml.base.outcomes import MOST_CLASSES
from dtml.base.protocols import stated_params
from dtml.datasets.dataset import Dataset
from dtml.decision.judging import own_loss
from dtml.decision.losses import Loss, as_regression_loss
from dtml.decision.matrix import LossMatrix
from dtml.decision.regression import SquaredLoss
from dtml.evaluation.task import data_loss
from dtml.features.pipeline import last_step
from dtml.learners.deciding import loss_taker
from dtml.learners.supervised import DirectClassifier
from dtml.problems.multilabel import MultiLabelProblem
from dtml.problems.problem import Problem
from dtml.widgets.contenders import OWN, Contender, by_name
from dtml.widgets.controls import Control, as_control, choice, clicks, label_of, new_sample, removed
from dtml.widgets.costs import CostSliders
from dtml.widgets.explorer import Explorer
from dtml.widgets.signature import take_presets
from dtml.widgets.standard_view import StandardView

SIZES = (10, 15, 20, 30, 50, 75, 100, 150, 200, 300, 500, 750, 1000, 1500, 2000, 3000, 5000)


def explore(
    learner: Any, on: Problem | Dataset, *, n: Any = None, costs: bool = False, **ranges: Any
) -> Explorer:
    """The standard view of a learner: its fit on the left, its risks on the right.

    >>> explore(KNNClassifier(k=15), on=gallery("moons"), k=range(1, 100), costs=True)  # doctest: +SKIP
    >>> explore([mine, KNNClassifier()], on=gallery("moons"), k=range(1, 100))  # doctest: +SKIP

    `learner` is anything with `fit` and `predict`. It is copied, never changed. Each of `ranges` puts one
    of its parameters on a control, starting from its present value; risk is drawn against the first
    numeric one, or else against the sample size. `n` is the starting sample size, or a list of sizes.
    `presets` names moments, as for any Explorer. If the learner has an `n` or a `seed` of its own, that is
    `learner__n` or `learner__seed` here, and the sample size is `sample_size`.

    A list, or a dict by name, puts up to four learners side by side on one sample. A control moves all that
    have its parameter. One that fails, or is not written yet, says so in its own panel.

    The loss is the learners' own, else the data set's, else 0/1 or squared. `costs=True` puts it on
    sliders named like `cost_bad_good`: truly bad, called good. A plug-in learner is not fitted again; any
    other with a `loss` is. One with no `loss` takes the Bayes action under its `predict_proba`.

    On a data set, 30% of the rows are held out, and the features are imputed, scaled and encoded on the
    training rows (unless the learner is a Pipeline, or takes `discrete=`). *New sample* splits again.
    """
    presets = take_presets(ranges)
    view = standard_view(learner, on, n, costs, ranges)
    return Explorer(view, **{"presets": presets, **view.controls})


def standard_view(learner: Any, on: Any, n: Any, costs: Any, ranges: dict[str, Any]) -> StandardView:
    side_by_side = isinstance(learner, list | tuple | Mapping)
    if not side_by_side:
        check_learner(learner)
    learners = by_name(learner if side_by_side else [learner], ranges)
    _check_source(on)
    if not isinstance(costs, bool):
        _refuse_their_own("costs", learners)
        raise TypeError("costs must be True or False. To start from your own costs, give the learner loss=.")
    if n is not None:
        _refuse_their_own("n", learners, " For the number of examples, write sample_size=.")
    elif "sample_size" in ranges:
        _refuse_their_own("sample_size", learners, " For the number of examples, write n=.")
        n = ranges.pop("sample_size")

    loss = _one_loss(learners, on)
    if costs and not isinstance(loss, LossMatrix):
        raise ValueError("costs=True is for classes. For a real outcome, give the learner a loss= instead.")
    if "loss" in ranges and isinstance(loss, LossMatrix):
        raise ValueError("To put a classifier's loss on sliders, use costs=True.")
    by_row = any(isinstance(loss_taker(each), DirectClassifier) for each in learners.values())
    sliders = CostSliders(loss, costs, by_row) if isinstance(loss, LossMatrix) else None

    declared = {name: as_control(name, each) for name, each in ranges.items()}
    contenders = {name: Contender(each, on, loss, costs, declared) for name, each in learners.items()}
    experiment = next(iter(contenders.values())).experiment
    ours = {"n": sizes(n, experiment.most_examples), **(sliders.controls if sliders else {})}
    if experiment.bounds is not None:
        ours |= {"points": clicks(experiment.outcomes or ()), "removed": removed()}
    ours["seed"] = new_sample()
    for name in sorted(set(declared) & {*ours, "points", "removed"}):
        _refuse_their_own(name, learners)
        raise ValueError(f"explore makes the control {name!r} by itself. Leave out {name}=.")
    controls = {name: _as_they_have_it(contenders, name, each) for name, each in declared.items()}
    return StandardView(contenders, controls | ours, sliders, side_by_side)


def _check_source(on: Any) -> None:
    if isinstance(on, MultiLabelProblem):
        raise TypeError("explore draws one outcome. For vectors of labels, use Explorer, as lesson 29 does.")
    if not isinstance(on, Problem | Dataset):
        raise TypeError(
            f"on must be a problem, like gallery('moons'), or a data set, not {type(on).__name__}."
        )
    if isinstance(on, Dataset) and (on.y.ndim != 1 or not on.feature_names):
        raise ValueError(f"explore needs one target and some features, but it was given {on}.")


def _refuse_their_own(name: str, learners: dict[str, Any], remedy: str = "") -> None:
    for owner, learner in learners.items():
        if name in keywords_of(last_step(learner)):
            raise ValueError(
                f"{name} could mean two things, since {owner} has a parameter of that name, and so has "
                f"explore. For a control of the learner's, write {OWN}{name}=.{remedy}"
            )


def _one_loss(learners: dict[str, Any], on: Problem | Dataset) -> Loss:
    """With every name filled in. A regressor's squared loss is a default, and gives way to another's."""
    roles = {role(each): name for name, each in learners.items()}
    if "classifier" in roles and "regressor" in roles:
        raise ValueError(
            f"{roles['classifier']} is a classifier and {roles['regressor']} a regressor, "
            "so their risks cannot be compared."
        )
    losses = {name: _loss_of(each, on) for name, each in learners.items()}
    amounts = not all(isinstance(loss, LossMatrix) for loss in losses.values())
    stated = {
        repr(loss): name
        for name, loss in losses.items()
        if own_loss(learners[name], amounts) is not None and not isinstance(loss, SquaredLoss)
    }
    if len(stated) > 1:
        raise ValueError(
            f"{listing(stated.values())} have different losses, so their risks cannot be compared. "
            "Give them the same loss=, or give it to only one of them."
        )
    return losses[next(iter(stated.values()), roles.get("regressor") or next(iter(losses)))]


def _loss_of(learner: Any, on: Problem | Dataset) -> Loss:
    if isinstance(on, Problem):
        loss = on._loss_for(learner)
        return loss if isinstance(loss, LossMatrix) else as_regression_loss(loss)
    loss, outcomes = data_loss(on, on.y, [learner]), np.unique(on.y).tolist()
    if not isinstance(loss, LossMatrix):
        return as_regression_loss(loss)
    if len(outcomes) > MOST_CLASSES:
        raise ValueError(f"The target has {len(outcomes):,} values, too many for classes. Use a regressor.")
    if on.loss and set(on.loss.outcomes or ()) == set(outcomes):
        outcomes = list(on.loss.outcomes or ())  # its order is the one that the lessons' colours follow
    return loss.for_outcomes(outcomes)


def _as_they_have_it(contenders: dict[str, Contender], name: str, control: Control) -> Control:
    """Start a control at the value of the first learner that it moves, or as near to that as it goes."""
    moved = [each for each in contenders.values() if name in each.parameters]
    if not moved:
        if len(contenders) == 1:
            clone(next(iter(contenders.values())).learner, **{name: control.values[0]})  # says what it has
        raise ValueError(f"None of {listing(contenders)} has a parameter {name!r}.")
    learner, parameter = moved[0].learner, moved[0].parameters[name]
    if parameter != name:
        control = replace(control, label=f"the learner's {label_of(parameter, control)}")
    if hasattr(learner, parameter):
        value = getattr(learner, parameter)
    else:
        value = (stated_params(learner) or keywords_of(learner))[parameter]
    if value in control.values:
        return replace(control, start=control.values[control.values.index(value)])
    if not (control.numeric and isinstance(value, int | float)):
        return control
    inside = control.kind != "choice" and isinstance(control.values[1], float)
    if inside and control.values[0] <= value <= control.values[-1]:
        return replace(control, start=value)
    return replace(control, start=min(control.values, key=lambda stop: abs(stop - value)))


def sizes(n: Any, most: int | None) -> Control:
    if n is None or np.isscalar(n):
        start = (most or 200) if n is None else check_count("n", n)
        control = choice(sorted({size for size in SIZES if size <= (most or 500)} | {start, most or start}))
        control = replace(control, start=start)
    else:
        control = as_control("n", n)
    for size in (min(control.values), max(control.values)):
        if check_count("n", size) > (most or np.inf):
            raise ValueError(f"n goes up to {size}, but only {most} rows are left after 30% are held out.")
    return replace(control, label=control.label or "sample size n")
