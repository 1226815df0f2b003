"""Ways to judge an answer: as a value, a function, a decision rule, a learner, or a learner built in steps.

Each takes `mistakes`, which maps a diagnosis to the wrong answer that deserves it.
"""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dtml.base.checks import Array
from dtml.base.protocols import is_learner
from dtml.decision.rules import apply_rule, call_on_rows
from dtml.exercises.answers import (
    Refused,
    attempt,
    difference,
    equal,
    is_rounding_of,
    likely_slip,
    returned_by,
    text,
)
from dtml.exercises.build import Build, class_from
from dtml.exercises.exercise import Verdict
from dtml.exercises.steps import Case, Risk, Step
from dtml.exercises.watch import refuse_ready_made
from dtml.problems.finite import FiniteProblem
from dtml.problems.problem import Problem

__all__ = ["Build", "Case", "Function", "Learner", "Risk", "Rule", "Step", "Value", "class_from"]


def _wrong_kind(wanted: str, answer: Any) -> Refused:
    return Refused(f"This exercise wants {wanted}, but it was given {text(answer)}.")


@dataclass(frozen=True)
class Value:
    """A number, a name, or a list of them."""

    truth: Any
    tolerance: float = 1e-9
    mistakes: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, answer: Any) -> Verdict:
        if equal(answer, self.truth, self.tolerance):
            return Verdict("right", f"It is {text(self.truth)}.")
        for diagnosis, wrong in self.mistakes.items():
            # A slip is still the same slip when it has been rounded.
            if equal(answer, wrong, 2 * self.tolerance) or is_rounding_of(answer, wrong, range(2, 9)):
                return Verdict("wrong", diagnosis)
        remark = difference(answer, self.truth, self.tolerance)
        return Verdict("wrong", f"It is not {text(answer, 6)}. {remark}".strip())


@dataclass(frozen=True)
class Function:
    """A function that must agree with `truth` on each tuple of arguments in `cases`."""

    truth: Callable[..., Any]
    cases: Sequence[tuple[Any, ...]]
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def __call__(self, answer: Any) -> Verdict:
        if not callable(answer):
            raise _wrong_kind("the function itself, without calling it", answer)
        changes_arguments = False
        for case in self.cases:
            given, right = copy.deepcopy(case), self.truth(*case)
            try:
                mine = returned_by(answer, *given)
            except Refused as reason:
                raise Refused(f"{reason}\nIt was given {_arguments(answer, case)}.") from None
            if not equal(mine, right):
                digits = 4 if text(mine) != text(right) else 10
                outcome = f"it returns {text(mine, digits)}, not {text(right, digits)}"
                found = self._diagnosis(answer) or difference(mine, right, guess=self._one_slip(answer))
                return Verdict("wrong", f"{found}\nGiven {_arguments(answer, case)}, {outcome}.".strip())
            changes_arguments |= not all(map(np.array_equal, given, case))
        warning = (
            "\nBut it also changes an array that it is given, which will surprise its caller. "
            "Work on a copy: a = a - b makes one, and a -= b or a.sort() does not."
        )
        agrees = f"It agrees with ours on all {len(self.cases)} cases."
        return Verdict("right", agrees + warning if changes_arguments else agrees)

    def _diagnosis(self, answer: Callable[..., Any]) -> str:
        """The mistake that matches on every case. On a single one, different slips often coincide."""
        for diagnosis, wrong in self.mistakes.items():
            if all(equal(_outcome(answer, case), _outcome(wrong, case)) for case in self.cases):
                return diagnosis
        return ""

    def _one_slip(self, answer: Callable[..., Any]) -> bool:
        """Whether a wrong sign, say, explains every case that fails, and is not a coincidence of one."""
        pairs = [(_outcome(answer, case), self.truth(*case)) for case in self.cases]
        return len({likely_slip(*pair) for pair in pairs if not equal(*pair)}) == 1


def _outcome(function: Callable[..., Any], case: tuple[Any, ...]) -> Any:
    with suppress(Exception):  # a slip may raise an error on some cases
        return attempt(function, *copy.deepcopy(case))
    return None


def _arguments(function: Callable[..., Any], case: tuple[Any, ...]) -> str:
    """The arguments, under the student's own names for them if there is one for each."""
    with suppress(ValueError):
        names = inspect.signature(function).parameters
        return ", ".join(f"{name} = {text(value)}" for name, value in zip(names, case, strict=True))
    return ", ".join(map(text, case))


@dataclass(frozen=True)
class Rule:
    """A decision rule, scored by its excess risk. Any rule within `tolerance` of the Bayes risk is right.

    A function must take an X with any number of rows. It may be written for a single input instead if
    `one_at_a_time` says that the question allows it, or if the problem is finite.
    """

    problem: Problem
    loss: Any
    tolerance: float
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    digits: int = 3
    one_at_a_time: bool = False

    def __call__(self, answer: Any) -> Verdict:
        from dtml.exercises.pictures import where_it_loses

        rule, finite = getattr(answer, "predict", answer), isinstance(self.problem, FiniteProblem)
        if callable(rule):
            rule = _guarded(rule, by_rows=finite or self.one_at_a_time)
        elif not isinstance(rule, Mapping):
            raise _wrong_kind("a dict from each input to its action" if finite else "a function of X", answer)
        try:
            excess, floor = self.problem.excess_risk(rule, self.loss), self.problem.bayes_risk(self.loss)
            picture = where_it_loses(self.problem, rule, self.loss, self.tolerance)
        except (TypeError, ValueError) as error:
            raise Refused(f"Your rule's predictions could not be scored. {error}") from None
        risk, floor = round(floor + excess, self.digits), round(floor, self.digits)  # so that they add up
        shown = [f"{value:z.{self.digits}f}" for value in (risk, floor, risk - floor)]
        score = "Your rule's risk is {} and the Bayes risk is {}: an excess of {}.".format(*shown)
        if excess <= self.tolerance:
            self._try_a_few_rows(rule)
            return Verdict("right", score, picture)
        mine = apply_rule(rule, self.problem.nodes[0])
        found = [words for words, wrong in self.mistakes.items() if self._behaves_like(mine, wrong)]
        target = f" Aim for {self.tolerance:g} or less." if self.tolerance > 1e-6 else ""
        return Verdict("wrong", "\n".join([*found[:1], score + target]), picture)

    def _try_a_few_rows(self, rule: Any) -> None:
        """It was scored on one large X. Its answer at an input must not depend on which others come along."""
        X, mass = self.problem.nodes
        said = apply_rule(rule, X)
        for count in (1, 2, 3):
            rows = np.random.default_rng(count).choice(len(X), count, p=mass / mass.sum())
            given = f"It works on a large X, but not on X = {text(X[rows])}."
            try:
                alone = apply_rule(rule, X[rows])
            except (Refused, ValueError) as reason:
                raise Refused(f"{given}\n{reason}") from None
            if not equal(alone, said[rows], 1e-6):
                raise Refused(f"{given} It says {text(alone)}, and among other rows {text(said[rows])}.")

    def _behaves_like(self, mine: Array, wrong: Any) -> bool:
        X, mass = self.problem.nodes
        risks = [self.problem.conditional_risk(X, said, self.loss) for said in (mine, apply_rule(wrong, X))]
        return bool(mass @ np.abs(risks[0] - risks[1]) <= self.tolerance)


def _guarded(function: Callable[..., Any], by_rows: bool) -> Callable[[Array], Any]:
    def rule(X: Array) -> Any:
        if not by_rows:
            return returned_by(function, X.copy())
        try:
            return returned_by(call_on_rows, function, X.copy())
        except Refused as reason:
            if not isinstance(reason.__cause__, IndexError):
                raise
        # It indexes X as a table, so it was not written for single rows. Report what the whole of X raises.
        return returned_by(function, X.copy())

    return rule


@dataclass(frozen=True)
class Learner:
    """An object with `fit` and `predict`. It is trained on each of several problems, and scored as a rule.

    There are several, so that only learning from the sample can pass. It must be the student's own work,
    unless `ready_made` says that the exercise is to choose or tune a library's learner.
    """

    problems: Sequence[Problem]
    n: int
    tolerance: float
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    ready_made: bool = False

    def __call__(self, answer: Any) -> Verdict:
        if not self.ready_made:
            refuse_ready_made(answer if isinstance(answer, type) else type(answer))
        learner = attempt(answer) if isinstance(answer, type) else answer
        if not is_learner(learner):
            raise _wrong_kind("an object with fit and predict", answer)
        for number, problem in enumerate(self.problems, start=1):
            wrong = {words: self._fitted(other, problem) for words, other in self.mistakes.items()}
            verdict = Rule(problem, None, self.tolerance, wrong)(self._fitted(learner, problem))
            which = f" of problem {number} of {len(self.problems)}" if len(self.problems) > 1 else ""
            trial = f"Trained on {self.n} examples{which}."
            if not verdict:
                break
        return Verdict(verdict.status, f"{trial}\n{verdict.message}", verdict.picture)

    def _fitted(self, learner: Any, problem: Problem) -> Any:
        model = copy.deepcopy(learner)
        (X, y), may_use = problem.sample(self.n), None if self.ready_made else ()
        attempt(model.fit, X.copy(), y, may_use=may_use)
        attempt(model.predict, X[:2], may_use=may_use)  # a wrapper might leave its borrowing until now
        return model
