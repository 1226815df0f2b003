"""The judge of a learner that the student has built, step by step."""

import copy
import inspect
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from textwrap import dedent
from typing import Any

from dtml.base.protocols import attributes, can_be_fitted
from dtml.exercises.answers import Refused, attempt, text
from dtml.exercises.exercise import Verdict
from dtml.exercises.steps import Case, Risk, Step
from dtml.exercises.watch import Stopped, Unattempted, refuse_ready_made

MARKS = {
    "right": "✓ {}",
    "wrong": "✗ {}",
    "unattempted": "○ {}: not written yet",
    "waiting": "○ {}: comes after the steps",
    "absent": "– {}: you do without it",
    "other": "– {}: yours is not the skeleton's, so it does not count",
}


def class_from(code: str, edits: Mapping[str, str] | None = None) -> type:
    """The last class in `code`, which may use `np` and `dtml`. `edits` maps old text to new, for a slip."""
    for old, new in (edits or {}).items():
        if code.count(old) != 1:
            raise ValueError(f"{old!r} must be in the code once, but it is there {code.count(old)} times.")
        code = code.replace(old, new)
    names: dict[str, Any] = {"__name__": "__main__"}
    exec(f"import numpy as np, dtml\n{dedent(code)}", names)
    return [value for value in names.values() if isinstance(value, type)][-1]


@dataclass(frozen=True)
class Build:
    """A class with `fit` and `predict`, or an instance of it, which must do as `truth` does in each step.

    The steps on `predict` are required. Any other is checked if the class has that method.
    No learner of dtml or scikit-learn may be called, except those in `may_use`.
    """

    truth: type
    steps: Sequence[Step]
    mistakes: Mapping[str, type] = field(default_factory=dict)
    may_use: Sequence[type] = ()

    def __post_init__(self) -> None:
        if not any(step.method == "predict" for step in self.steps):
            raise ValueError('One of the steps must be on "predict", or a class without steps would pass.')

    @property
    def keywords(self) -> dict[str, Any]:
        """Those that the constructor must take, since some case sets them, with our defaults."""
        used = {name for step in self.steps for case in step.cases for name in case.keywords}
        return {
            name: p.default for name, p in inspect.signature(self.truth).parameters.items() if name in used
        }

    def __call__(self, answer: Any) -> Verdict:
        learner = answer if isinstance(answer, type) else type(answer)
        self._admit(learner, answer)
        statuses: dict[Step, str] = {}
        failures: dict[Step, tuple[Case, str]] = {}
        for step in self.steps:
            if not hasattr(learner, step.method):
                statuses[step] = "absent"
            elif isinstance(step, Risk) and any(statuses[s] != "right" for s in _required(statuses)):
                statuses[step] = "waiting"
            else:
                try:
                    failure = next(self._failures(answer, step), None)
                except Unattempted:
                    statuses[step] = "unattempted"
                    continue
                statuses[step] = "wrong" if failure else "right"
                failures |= {step: failure} if failure else {}

        predicts = all(statuses[step] == "right" for step in _required(statuses))
        for step in list(failures):
            # A helper of the student's own may happen to have the name of a step.
            if predicts and _parameters(learner, step.method) != _parameters(self.truth, step.method):
                statuses[step] = "other"
                del failures[step]

        lines = [MARKS[status].format(step.title) for step, status in statuses.items()]
        if failures:
            step, (case, report) = next(iter(failures.items()))
            found = self._diagnosis(answer, step)
            heading = "It predicts rightly, but a step is wrong." if predicts else "The steps:"
            return Verdict("wrong", "\n".join([heading, *lines, "", f"{found}\n{report}".strip()]), case=case)
        if "unattempted" in statuses.values():
            todo = "Replace each ... and run the cell again. You can check one step at a time."
            rest = "It predicts rightly. Write the steps that are left, or delete any that you do without."
            return Verdict("unattempted", "\n".join([rest if predicts else todo, *lines]))
        return Verdict("right", "\n".join([f"{learner.__name__} does what the definition says.", *lines]))

    def _admit(self, learner: type, answer: Any) -> None:
        if can_be_fitted(learner):
            refuse_ready_made(learner, self.may_use)
        if not (can_be_fitted(learner) and hasattr(learner, "predict")):
            given = learner.__name__ if learner is answer else text(answer)
            raise Refused(f"This exercise wants a class with fit and predict, but it was given {given}.")
        try:
            theirs = inspect.signature(learner)
            theirs.bind(**self._settings(answer, {}))
        except TypeError:
            wanted = ", ".join(f"{name}={value!r}" for name, value in self.keywords.items())
            missing = " or ".join(name for name in self.keywords if name not in theirs.parameters)
            fault = f"does not take {missing}" if missing else "needs a default for each other keyword"
            raise Refused(
                f"The check makes your learner as in {learner.__name__}({wanted}), but its __init__ {fault}."
            ) from None

    def _settings(self, answer: Any, keywords: Mapping[str, Any]) -> dict[str, Any]:
        """An instance keeps its values for the keywords that no case sets."""
        stored = {} if isinstance(answer, type) else attributes(answer)
        own = {name: stored[name] for name in stored if name in inspect.signature(type(answer)).parameters}
        return own | self.keywords | dict(keywords)

    def _run(self, answer: Any, step: Step, case: Case) -> Any:
        """What a new learner of that kind returns in this case."""
        learner = answer if isinstance(answer, type) else type(answer)
        settings, arguments = copy.deepcopy((self._settings(answer, case.keywords), case.arguments))

        def call() -> Any:
            model = learner(**settings)
            if step.stored:
                vars(model).update(step.stored(case))
            if step.fits:
                model.fit(*arguments[:2])
            return getattr(model, step.method)(*(arguments[2:] if step.fits else arguments))

        with warnings.catch_warnings(action="ignore"):  # an overflow shows in the result
            return attempt(call, may_use=self.may_use)

    def _failures(self, answer: Any, step: Step) -> Iterator[tuple[Case, str]]:
        """Each case on which it goes wrong, and how, from the smallest up."""
        names = _parameters(self.truth, step.method)
        for case in sorted(step.cases, key=Case.size):
            try:
                ours = self._run(self.truth, step, case)
            except (Refused, Unattempted) as error:
                raise ValueError(f"The exercise's own solution fails in {step.title}. {error}") from error
            try:
                mine = self._run(answer, step, case)
            except Refused as error:
                yield case, f"{error}\nThis is how it was called:\n{step.setting(case, names)}{case.tip()}"
                continue
            except Stopped as reason:
                raise Stopped(f"{reason}\nThat came up in the step {step.title}.") from None
            if not step.accepts(mine, ours, case):
                yield case, step.report(mine, ours, case, names)

    def _diagnosis(self, answer: Any, step: Step) -> str:
        """The usual mistake that fails this step too, and that the answer is like in every case of it."""
        mine = [self._outcome(answer, step, case) for case in step.cases]
        # A slip may cause ties, which the student breaks in another way. So look again, less strictly.
        for slack, (diagnosis, wrong) in product([0, 0.15], self.mistakes.items()):
            theirs = (self._outcome(wrong, step, case) for case in step.cases)
            same = all(map(partial(_same, step, slack), mine, theirs, step.cases))
            if same and next(self._failures(wrong, step), None):
                return diagnosis
        return ""

    def _outcome(self, answer: Any, step: Step, case: Case) -> Any:
        """The result, or the error that came instead."""
        try:
            return self._run(answer, step, case)
        except (Refused, Unattempted) as error:
            return error.__cause__ or error


def _same(step: Step, slack: float, one: Any, other: Any, case: Case) -> bool:
    if isinstance(one, Exception) or isinstance(other, Exception):
        return repr(one) == repr(other)
    return step.alike(one, other, case, slack)


def _required(steps: Mapping[Step, str]) -> list[Step]:
    return [step for step in steps if step.method == "predict"]


def _parameters(learner: type, method: str) -> list[str]:
    function = getattr(learner, method)
    return [p for p in inspect.signature(function).parameters if p != "self"] if callable(function) else []
