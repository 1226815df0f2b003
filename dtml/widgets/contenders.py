"""A learner in the standard view: its name, which controls reach it, how costs do, and its studies."""

import dis
import inspect
import re
import traceback
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from dtml.base.models import check_learner, clone, keywords_of, layers
from dtml.base.protocols import attributes, gives_probabilities, library_of
from dtml.datasets.dataset import Dataset
from dtml.decision.judging import own_loss
from dtml.decision.losses import Loss
from dtml.decision.matrix import LossMatrix
from dtml.decision.regression import SquaredLoss
from dtml.features.pipeline import last_step
from dtml.features.preparation import is_prepared, prepared
from dtml.learners.deciding import deciding_by, loss_taker
from dtml.learners.supervised import PlugInClassifier
from dtml.learners.trees.bagging import BaggingClassifier
from dtml.problems.problem import Problem
from dtml.widgets.controls import Control
from dtml.widgets.experiment import Experiment, Sample
from dtml.widgets.fits import Fit
from dtml.widgets.shelf import Shelf
from dtml.widgets.study import Study

MOST_LEARNERS = 4
OWN = "learner__"  # before the name of a control, it says that the parameter is the learner's


class Contender:
    """`costs` says that sliders will change the `loss`. `ranges` are all the controls for parameters."""

    def __init__(
        self, learner: Any, on: Problem | Dataset, loss: Loss, costs: bool, ranges: Mapping[str, Control]
    ) -> None:
        unseeded = getattr(learner, "random_state", 0) is None  # or the same values would give other frames
        learner = clone(learner, random_state=0) if unseeded else clone(learner)

        # The experiment prepares the rows once for all fits, unless the learner takes them as they are.
        steps: list[Any] = []
        if isinstance(on, Dataset) and not is_prepared(learner, on.discrete):
            *steps, learner = prepared(learner, on).steps
        matrix = loss if isinstance(loss, LossMatrix) else None
        self.experiment = Experiment(on, matrix, steps)

        # New costs reach the decisions by the plug-in rule, by a new fit, or not at all.
        takes_loss = loss_taker(learner) is not None
        unequal = matrix is not None and repr(matrix) != repr(matrix.zero_one(matrix.outcomes or ()))
        told = costs or (unequal and own_loss(learner) is None)
        we_decide = told and not takes_loss and gives_probabilities(learner)
        self.plug_in = matrix is not None and (we_decide or _decides_by_plug_in(learner))
        self.refits_for_costs = costs and takes_loss and not self.plug_in
        self.ignores_costs = costs and not takes_loss and not self.plug_in
        lacks_it = matrix is not None or own_loss(learner, amounts=True) == SquaredLoss() != loss
        self.learner = deciding_by(learner, loss) if takes_loss and lacks_it else learner

        found = {name: parameter_for(self.learner, name, each.values[0]) for name, each in ranges.items()}
        self.parameters = {name: parameter for name, parameter in found.items() if parameter}
        self._studies: Shelf[Study] = Shelf()

    def study(
        self, values: Mapping[str, Any], costs: LossMatrix | None, axis: str | None, stops: Sequence[Any]
    ) -> Study:
        """Its fits along the control `axis`, with the others at these values."""
        settings = {name: values[name] for name in (*self.parameters, *Sample._fields) if name in values}
        settings.pop(axis or "", None)
        costs = costs if self.refits_for_costs else None

        def unfitted(value: Any) -> Fit:
            now = settings | ({axis: value} if axis else {})
            fit = Fit(self.learner, self.experiment, self.experiment.trial(Sample.of(now)), self.plug_in)
            with fit.watched():  # a constructor may refuse the value
                model = clone(self.learner, **{own: now[name] for name, own in self.parameters.items()})
                fit.model = deciding_by(model, costs) if costs else model
            return fit

        return self._studies.get((settings, repr(costs)), lambda: Study(unfitted, axis, stops))

    def fit(self, values: Mapping[str, Any], costs: LossMatrix | None) -> Fit:
        """The fit at just these values, with a model of its own."""
        return self.study(values, costs, None, []).fit_at(None)


def _decides_by_plug_in(learner: Any) -> bool:
    """Whether `predict` is known to be nothing but the Bayes action under `predict_proba`."""
    last = last_step(learner)
    votes = isinstance(last, BaggingClassifier) and not gives_probabilities(last.learner or last)
    return type(last).predict is PlugInClassifier.predict and not votes  # voters are fitted to the costs


def parameter_for(learner: Any, control: str, value: Any) -> str | None:
    """The learner's parameter that a control of this name sets, if it has one."""
    for name in (control, control.removeprefix(OWN)):
        if name in keywords_of(learner):
            return name
        try:
            clone(learner, **{name: value})  # a pipeline or a wrapper may pass it on
        except Exception:
            continue
        return name
    return None


def by_name(learners: Any, moved: Collection[str]) -> dict[str, Any]:
    """From a dict or a list. Two of one class are told apart by the parameters that no control moves."""
    if not 1 <= len(learners) <= MOST_LEARNERS:
        raise ValueError(f"1 to {MOST_LEARNERS} learners fit side by side, but there are {len(learners)}.")
    listed = list(learners.values() if isinstance(learners, Mapping) else learners)
    for learner in listed:
        check_learner(learner)
    if isinstance(learners, Mapping):
        return {str(name): learner for name, learner in learners.items()}
    lasts = [last_step(learner) for learner in listed]
    settings = [{name: repr(getattr(last, name, "")) for name in keywords_of(last)} for last in lasts]
    names = []
    for last, mine in zip(lasts, settings, strict=True):
        twins = [its for other, its in zip(lasts, settings, strict=True) if type(other) is type(last)]
        own = [f"{key}={text}" for key, text in mine.items() if key not in moved and _differ(twins, key)]
        names.append(type(last).__name__ + (f"({', '.join(own)})" if 0 < len("".join(own)) < 30 else ""))
    numbered = [f"{name} {i + 1}" if names.count(name) > 1 else name for i, name in enumerate(names)]
    return dict(zip(numbered, listed, strict=True))


def _differ(settings: list[dict[str, str]], key: str) -> bool:
    return len({each[key] for each in settings}) > 1


def is_unwritten(model: Any, error: Exception) -> bool:
    """Whether the error comes from a gap in an exercise's skeleton."""
    if isinstance(error, NotImplementedError) or re.search("[Ee]llipsis", str(error)):
        return True
    inner = layers(model)[-1]
    if library_of(inner) in ("dtml", "sklearn"):
        return False
    held = [*attributes(inner).values()]
    for frame, _ in traceback.walk_tb(error.__traceback__):
        held += frame.f_locals.values() if frame.f_code.co_flags & inspect.CO_OPTIMIZED else ()
    methods = [method for method in vars(type(inner)).values() if inspect.isfunction(method)]
    return any(value is ... for value in held) or any(map(_is_empty, methods))


def _is_empty(method: Any) -> bool:
    """Whether its body is `...` or `pass`, with at most `return self` after it."""
    steps = [step for step in dis.get_instructions(method) if step.opname not in ("RESUME", "NOP")]
    return all(step.argval in (None, "self") for step in steps)
