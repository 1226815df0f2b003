"""The fits behind the standard view, kept so that a slider repeats as little work as it can."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtml.base.checks import Array, listing
from dtml.base.memory import blocks
from dtml.base.models import classes_of, clone
from dtml.decision.judging import own_loss
from dtml.decision.losses import as_regression_loss
from dtml.decision.matrix import LossMatrix
from dtml.decision.rules import apply_rule, for_all_classes
from dtml.evaluation.intervals import RiskEstimate, estimate_mean
from dtml.evaluation.paths import Path, path_of
from dtml.learners.deciding import deciding_by
from dtml.widgets.experiment import Experiment, Points, Trial

CURVE_POINTS = 25  # where each one costs a fit
PATH_POINTS = 100  # where one fit gives them all
PATH_ROWS = 2048  # inputs to a step


@dataclass(frozen=True)
class Answers:
    """What a classifier says at many inputs, with equal answers stored once.

    A plug-in learner's are probabilities, so they can be judged under any costs without asking it again.
    """

    distinct: Array  # (u, classes) probabilities, or (u,) actions
    index: Array  # for each input, its row of `distinct`

    @classmethod
    def of(cls, outputs: Array) -> "Answers":
        if outputs.ndim == 2:
            keys = outputs @ np.sqrt(
                np.arange(2, outputs.shape[1] + 2) + np.pi
            )  # one number a row sorts faster
        else:
            keys = outputs.astype(str) if outputs.dtype == object else outputs
        distinct, index = np.unique(keys, return_inverse=True)
        example = np.empty(len(distinct), dtype=int)
        example[index] = np.arange(len(outputs))
        return cls(outputs[example], index.astype(np.min_scalar_type(len(distinct))))

    def actions(self, loss: LossMatrix) -> Array:
        """The index of the action that each distinct answer leads to."""
        return (
            loss.decide_index(self.distinct) if self.distinct.ndim == 2 else loss.action_index(self.distinct)
        )


class Fit:
    """A learner fitted to one trial. Each set of inputs is put to it once, when first needed."""

    def __init__(self, model: Any, experiment: Experiment, trial: Trial, plug_in: bool) -> None:
        self.model, self.experiment, self.trial, self._plug_in = model, experiment, trial, plug_in
        self._outputs: dict[str, Any] = {}
        self._mass: dict[str, Array] = {}
        self._risk: dict[str, RiskEstimate] = {}
        self.warnings: list[warnings.WarningMessage] = []
        lost = [outcome for outcome in experiment.outcomes or () if outcome not in trial.y]
        self.note = f"The sample has no example of {listing(lost)}." if lost else ""

    def train(self) -> "Fit":
        with warnings.catch_warnings(record=True) as self.warnings:
            warnings.simplefilter("always")
            self.model.fit(self.trial.inputs["train"].copy(), self.trial.y.copy())
        return self

    def remember(self, part: str, answers: Array) -> None:
        """Store a plug-in learner's probabilities, or another's predictions."""
        outputs = self._for_all_classes(answers) if self._plug_in else answers
        self._outputs[part] = Answers.of(outputs) if self.experiment.outcomes else outputs

    def _for_all_classes(self, p: Array) -> Array:
        if p.ndim != 2:
            raise ValueError(f"predict_proba must give a column for each class, but its shape is {p.shape}.")
        seen = classes_of(self.model, self.trial.y)
        return for_all_classes(p, seen, self.experiment.outcomes or ())

    def outputs(self, part: str) -> Any:
        """Answers from a classifier, or a regressor's predictions."""
        if part not in self._outputs:
            X = self.trial.inputs[part].copy()
            answers = self.model.predict_proba(X) if self._plug_in else apply_rule(self.model, X)
            self.remember(part, np.asarray(answers))
        return self._outputs[part]

    def table(self, part: str, loss: LossMatrix) -> Array:
        """The count, or the probability, of each pair of outcome and action."""
        stored = self.outputs(part)
        if part not in self._mass:
            self._mass[part] = np.array(
                [np.bincount(stored.index, mass) for mass in self.trial.truth[part].T]
            )
        actions, columns = stored.actions(loss), loss.matrix.shape[1]
        return np.array([np.bincount(actions, mass, columns) for mass in self._mass[part]])

    def regression_loss(self) -> Any:
        return as_regression_loss(own_loss(self.model, amounts=True))

    def risk(self, part: str, costs: LossMatrix | None) -> RiskEstimate:
        """On "train" or "test". A regressor has no costs, and is judged by its own loss."""
        if costs is not None:
            return estimate_mean(costs.matrix, self.table(part, costs), bounded=True)
        if part not in self._risk:
            self._risk[part] = self.experiment.regression_risk(
                self.trial, part, self.outputs(part), self.regression_loss()
            )
        return self._risk[part]


class Study:
    """The fits along one axis, a hyperparameter or n, while everything else stays as `settings` has it."""

    def __init__(
        self,
        learner: Any,
        experiment: Experiment,
        plug_in: bool,
        axis: str,
        stops: Sequence[Any],
        settings: dict[str, Any],
    ) -> None:
        self._learner, self._experiment, self._plug_in, self._axis = learner, experiment, plug_in, axis
        self.settings = settings
        self._trial: Trial | None = None
        self._fits: dict[Any, Fit] = {}  # those on the curve, and the latest other one
        self._stops = list(stops)
        spread = np.unique(np.linspace(0, len(stops) - 1, CURVE_POINTS).round().astype(int))
        self.curve = [stops[i] for i in spread]
        self._doubtful: set[Any] = set()  # values on a path whose largest fit gave a warning
        self.finished, self.note = False, ""
        self._work = self._fill()

    def _unfitted(self, value: Any) -> Fit:
        params = {**self.settings, self._axis: value}
        points: Points = params.pop("points", ())
        n, seed = params.pop("n"), params.pop("seed")
        if self._trial is None or self._axis == "n":
            self._trial = self._experiment.trial(n, seed, points)
        costs = params.pop("loss") if isinstance(params.get("loss"), LossMatrix) else None
        model = clone(self._learner, **params)
        return Fit(
            deciding_by(model, costs) if costs else model, self._experiment, self._trial, self._plug_in
        )

    def fit_at(self, value: Any) -> Fit:
        if value not in self._fits:
            self._fits = {stop: fit for stop, fit in self._fits.items() if stop in self.curve}
            self._fits[value] = self._unfitted(value).train()
        return self._fits[value]

    def warnings_at(self, value: Any) -> list[warnings.WarningMessage]:
        """A path cannot tell where along it a warning begins, so ask a fit at this very value."""
        if value in self._doubtful:
            self._fits[value].warnings = self._unfitted(value).train().warnings
            self._doubtful.remove(value)
        return self.fit_at(value).warnings

    def refill(self) -> Iterator[None]:
        """Carry on from where the last call was dropped."""
        try:
            while not self.finished:
                next(self._work, None)
                yield
        except (Exception, KeyboardInterrupt):  # that ends the generator; the fits made so far are kept
            self._work = self._fill()
            raise

    def _fill(self) -> Iterator[None]:
        if path := self._path():
            yield from self._fill_from_one_fit(path)
        for value in list(self.curve):
            try:
                for part in ("train", "test"):
                    self.fit_at(value).outputs(part)
            except Exception as error:  # such as k > n in another library; it matters only at that value
                if len(self.curve) == 1:
                    raise
                self.curve.remove(value)
                self.note = f"The curve leaves out {self._axis} = {value:g}, where the learner fails: {error}"
            yield
        self.finished = True

    def _path(self) -> Path | None:
        if self._axis == "n" or len(self._stops) > PATH_POINTS:  # each size is a sample of its own
            return None
        return path_of(self._unfitted(self._stops[-1]).model, self._axis)

    def _fill_from_one_fit(self, path: Path) -> Iterator[None]:
        largest = self.fit_at(self._stops[-1])
        yield
        model = largest.model
        fits = [Fit(model, self._experiment, largest.trial, self._plug_in) for _ in self._stops]
        for part, X in largest.trial.inputs.items():
            outputs = []
            for rows in blocks(len(X), PATH_ROWS):
                outputs.append(path(model, self._stops, X[rows]))
                yield
            for i, fit in enumerate(fits):
                fit.remember(part, np.concatenate([block[i] for block in outputs]))
                yield
        self._doubtful = set(self._stops) if largest.warnings else set()
        self.curve, self._fits = list(self._stops), dict(zip(self._stops, fits, strict=True))
