"""Four ways to judge an answer: as a value, a function, a decision rule or a learner.

Each takes `mistakes`, which maps a diagnosis to the wrong answer that deserves it.
"""

import copy
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dtml.base.checks import Array, label_array
from dtml.decision.rules import apply_rule, call_on_rows
from dtml.exercises.exercise import Verdict
from dtml.problems.problem import Problem

PACKAGE = str(Path(__file__).parents[1])


class Unattempted(Exception):
    """The placeholder is still there."""


class Refused(Exception):
    """The answer is not of the kind that was asked for, or it raised an error."""


def attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call the student's code. An error in it becomes a verdict, with the line that caused it."""
    try:
        result = function(*copy.deepcopy(arguments))
    except NotImplementedError:
        raise Unattempted from None
    except Exception as error:
        theirs = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(PACKAGE)]
        line = f"\nThe line was: {theirs[0].line}" if theirs and theirs[0].line else ""
        if "truth value of an array" in str(error):
            line += "\nIt is given a whole array at once. In place of `if`, use np.where(condition, a, b)."
        raise Refused(f"Your code raised {type(error).__name__}: {error}{line}") from None
    if result is ...:
        raise Unattempted
    return result


def _answer_of(function: Any, *arguments: Any) -> Any:
    if not callable(function):
        raise Refused(f"This exercise wants a function, but it was given {_text(function)}.")
    result = attempt(function, *arguments)
    if result is None:
        raise Refused("Your function returned nothing. Does it end with `return`?")
    return result


def _is_blank(answer: Any) -> bool:
    parts = list(answer.values()) if isinstance(answer, Mapping) else answer
    return answer is ... or (isinstance(parts, list | tuple) and any(map(_is_blank, parts)))


def _equal(answer: Any, truth: Any, tolerance: float) -> bool:
    mine, right = label_array(getattr(answer, "matrix", answer)), label_array(truth)
    if mine.squeeze().shape != right.squeeze().shape:
        return False
    if mine.dtype.kind in "biuf" and right.dtype.kind in "biuf":
        return bool(np.allclose(mine.ravel(), right.ravel(), rtol=1e-9, atol=tolerance))
    return bool(mine.ravel().tolist() == right.ravel().tolist())


def _text(value: Any) -> str:
    def tidy(x: Any) -> Any:
        x = x.tolist() if isinstance(x, np.ndarray | np.generic) else x
        return (
            [tidy(v) for v in x] if isinstance(x, list) else float(f"{x:z.4g}") if isinstance(x, float) else x
        )

    text = repr(tidy(value))
    return text if len(text) < 120 else text[:117] + "…"


@dataclass(frozen=True)
class Value:
    """A number, a name, or a list of them."""

    truth: Any
    tolerance: float = 1e-9
    mistakes: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, answer: Any) -> Verdict:
        if _is_blank(answer):
            raise Unattempted
        answer = float(answer) if isinstance(answer, Fraction) else answer
        if _equal(answer, self.truth, self.tolerance):
            return Verdict("right", f"It is {_text(self.truth)}.")
        for diagnosis, wrong in self.mistakes.items():
            if _equal(answer, wrong, self.tolerance):
                return Verdict("wrong", diagnosis)
        mine, right = label_array(getattr(answer, "matrix", answer)), label_array(self.truth)
        numeric = right.dtype.kind in "iuf"
        if mine.size != right.size or numeric != (mine.dtype.kind in "iuf"):
            kind = "number" if numeric else "name"
            wanted = f"a single {kind}" if right.size == 1 else f"{' × '.join(map(str, right.shape))} {kind}s"
            raise Refused(f"The answer should be {wanted}, but it is {_text(answer)}.")
        if numeric and _equal(answer, self.truth, 10 * self.tolerance):
            return Verdict("wrong", f"{_text(answer)} is close. Did you round too early?")
        return Verdict("wrong", f"It is not {_text(answer)}.")


@dataclass(frozen=True)
class Function:
    """A function that must agree with `truth` on each tuple of arguments in `cases`."""

    truth: Callable[..., Any]
    cases: Sequence[tuple[Any, ...]]
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def __call__(self, answer: Any) -> Verdict:
        for case in self.cases:
            mine, right = _answer_of(answer, *case), self.truth(*case)
            if not _equal(mine, right, 1e-9):
                # One case is enough to name a mistake: on others, the same slip may raise an error.
                found = [text for text, wrong in self.mistakes.items() if _equal(mine, wrong(*case), 1e-9)]
                example = f"Given {', '.join(map(_text, case))} it returns {_text(mine)}, not {_text(right)}."
                return Verdict("wrong", "\n".join([*found[:1], example]))
        return Verdict("right", f"It agrees with ours on all {len(self.cases)} cases.")


@dataclass(frozen=True)
class Rule:
    """A decision rule, scored by its excess risk. Any rule within `tolerance` of the Bayes risk is right."""

    problem: Problem
    loss: Any
    tolerance: float
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    digits: int = 3

    def __call__(self, answer: Any) -> Verdict:
        from dtml.exercises.pictures import where_it_loses

        if _is_blank(answer):
            raise Unattempted
        rule = answer if isinstance(answer, Mapping) else _guarded(getattr(answer, "predict", answer))
        try:
            excess, floor = self.problem.excess_risk(rule, self.loss), self.problem.bayes_risk(self.loss)
            picture = where_it_loses(self.problem, rule, self.loss, self.tolerance)
        except (TypeError, ValueError) as error:
            raise Refused(f"Your rule's predictions could not be scored. {error}") from None
        risk, floor = round(floor + excess, self.digits), round(floor, self.digits)  # so that they add up
        shown = [f"{value:z.{self.digits}f}" for value in (risk, floor, risk - floor)]
        score = "Your rule's risk is {} and the Bayes risk is {}: an excess of {}.".format(*shown)
        if excess <= self.tolerance:
            return Verdict("right", score, picture)
        mine = apply_rule(rule, self.problem.nodes[0])
        found = [text for text, wrong in self.mistakes.items() if self._behaves_like(mine, wrong)]
        target = f" Aim for {self.tolerance:g} or less." if self.tolerance > 1e-6 else ""
        return Verdict("wrong", "\n".join([*found[:1], score + target]), picture)

    def _behaves_like(self, mine: Array, wrong: Any) -> bool:
        X, mass = self.problem.nodes
        risks = [self.problem.conditional_risk(X, said, self.loss) for said in (mine, apply_rule(wrong, X))]
        return bool(mass @ np.abs(risks[0] - risks[1]) <= self.tolerance)


def _guarded(function: Any) -> Callable[[Array], Any]:
    on_rows = partial(call_on_rows, function) if callable(function) else function
    return lambda X: _answer_of(on_rows, X)


@dataclass(frozen=True)
class Learner:
    """An object with `fit` and `predict`. It is trained on each of several problems, and scored as a rule.

    There are several, so that only learning from the sample can pass.
    """

    problems: Sequence[Problem]
    n: int
    tolerance: float
    mistakes: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, answer: Any) -> Verdict:
        learner = attempt(answer) if isinstance(answer, type) else answer
        if not (hasattr(learner, "fit") and hasattr(learner, "predict")):
            raise Refused(
                f"This exercise wants an object with fit and predict, but it was given {_text(answer)}."
            )
        for number, problem in enumerate(self.problems, start=1):
            wrong = {text: self._fitted(other, problem) for text, other in self.mistakes.items()}
            verdict = Rule(problem, None, self.tolerance, wrong)(self._fitted(learner, problem))
            which = f" of problem {number} of {len(self.problems)}" if len(self.problems) > 1 else ""
            trial = f"Trained on {self.n} examples{which}."
            if not verdict:
                break
        return Verdict(verdict.status, f"{trial}\n{verdict.message}", verdict.picture)

    def _fitted(self, learner: Any, problem: Problem) -> Any:
        model = copy.deepcopy(learner)
        attempt(model.fit, *problem.sample(self.n))
        return model
