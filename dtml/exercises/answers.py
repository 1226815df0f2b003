"""What a student hands in: running it, comparing it with ours, and saying how it differs."""

import re
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from types import FrameType
from typing import Any

import numpy as np

from dtml.base.checks import Array, label_array
from dtml.base.protocols import attributes
from dtml.exercises.watch import Unattempted, Watch, origin_of

# What to do about the errors of numpy that say least to a beginner.
TIPS = {
    "truth value of an array": "It is given a whole array at once. In place of `if`, use "
    "np.where(condition, a, b), and in place of `max`, np.maximum(a, b).",
    "converted to Python scalars|__round__": "It is given a whole array at once, but `round` and the "
    "functions of `math` take one number. Use np.round, np.exp, np.log and so on.",
    "only integer scalar arrays": "If you wrote np.max(a, b), you want np.maximum(a, b).",
    "maximum recursion depth": "A function that calls itself needs a case in which it stops.",
    "Cannot cast ufunc": "An array of integers cannot take fractions in place. Write a = a + b, not a += b.",
}


class Refused(Exception):
    """The answer is not of the kind that was asked for, or it raised an error."""


def attempt(function: Callable[..., Any], *arguments: Any, may_use: Sequence[type] | None = None) -> Any:
    """Call the student's code, under a `Watch`. An error in it becomes a verdict, with the line at fault."""
    try:
        with Watch(may_use):
            result = function(*arguments)
            result = list(result) if isinstance(result, Iterator) else result
    except Exception as error:
        theirs = [step for step in traceback.walk_tb(error.__traceback__) if origin_of(step[0]) == "student"]
        if _comes_from_a_gap(error, [frame for frame, _ in theirs]):
            raise Unattempted from None
        lines = [f"Your code raised {type(error).__name__}: {error}"]
        lines += [f"The line was: {f.line}" for f in traceback.StackSummary.extract(theirs[-1:]) if f.line]
        lines += [tip for pattern, tip in TIPS.items() if re.search(pattern, str(error))]
        raise Refused("\n".join(lines)) from error
    if is_blank(result):
        raise Unattempted
    return result


def _comes_from_a_gap(error: Exception, frames: list[FrameType]) -> bool:
    if isinstance(error, NotImplementedError | Unattempted) or re.search("'ellipsis'|Ellipsis", str(error)):
        return True
    variables = frames[-1].f_locals if frames else {}  # X @ ... raises an error that does not mention it
    return any(value is ... for value in [*variables.values(), *attributes(variables.get("self")).values()])


def returned_by(function: Callable[..., Any], *arguments: Any) -> Any:
    result = attempt(function, *arguments)
    if result is None:
        raise Refused("Your function returned nothing. Does it end with `return`? Printing is not enough.")
    return result


def is_blank(answer: Any) -> bool:
    """Whether a `...` is left in it."""
    if isinstance(answer, Mapping):
        answer = list(answer.values())
    if isinstance(answer, np.ndarray) and answer.dtype == object:
        answer = answer.tolist()
    return answer is ... or (isinstance(answer, list | tuple) and any(map(is_blank, answer)))


def _nested(value: Any, leaf: Callable[[Any], Any]) -> Any:
    """Arrays, tuples and loss matrices as nested lists of leaf(entry)."""
    value = getattr(value, "matrix", value)
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    return [_nested(part, leaf) for part in value] if isinstance(value, list | tuple) else leaf(value)


def _array(value: Any) -> Array:
    """One form for all the ways of writing the same answer."""

    def entry(x: Any) -> Any:
        if isinstance(x, Fraction | bool) or (isinstance(x, complex) and x.imag == 0):  # as `eig` may give
            return float(x.real)
        return x.strip().lower() if isinstance(x, str) else x

    return label_array(_squeezed(_nested(value, entry)))


def _squeezed(x: Any) -> Any:
    if not isinstance(x, list):
        return x
    return _squeezed(x[0]) if len(x) == 1 else [_squeezed(part) for part in x]


def layout(value: Any) -> Any:
    """Its shape, which may be ragged, as that of a tuple of arrays is."""
    return _squeezed(_nested(value, lambda _: 0))


def entries(value: Any) -> list[Any]:
    flat: list[Any] = []
    _nested(value, flat.append)
    return flat


def equal(answer: Any, truth: Any, tolerance: float = 1e-9) -> bool:
    mine, right = _array(answer), _array(truth)
    if mine.dtype.kind in "iuf" and right.dtype.kind in "iuf" and mine.shape == right.shape:
        return bool(np.allclose(mine, right, rtol=1e-9, atol=tolerance, equal_nan=True))
    return bool(mine.tolist() == right.tolist())


def is_rounding_of(answer: Any, truth: Any, decimals: range) -> bool:
    right = _array(truth)
    return right.dtype.kind == "f" and any(
        right.round(k).any() and equal(answer, right.round(k)) for k in decimals
    )


def likely_slip(answer: Any, truth: Any, tolerance: float = 1e-9) -> str:
    """A slip that would turn the right answer into this one. It may be nothing."""
    mine, right = _array(answer), _array(truth)
    numeric = right.dtype.kind in "iuf"
    if mine.shape != right.shape or mine.dtype.kind not in ("iuf" if numeric else "U"):
        return ""
    if equal(np.sort(mine, axis=None), np.sort(right, axis=None), tolerance):
        return "Those are the right entries, in the wrong order."
    if numeric and equal(mine, -right, tolerance):
        return "The sign is wrong."
    if numeric and equal(mine / 100, right, tolerance):
        return "That is 100 times too large. Give a share, not a percentage."
    if is_rounding_of(mine, right, range(1, 2)):  # a wrong method often ends at 0.5 or 0.4 too
        return "If you rounded it, keep more digits. If you did not, look at your method again."
    if is_rounding_of(mine, right, range(2, 9)):
        return "That is close, but rounded too far. Keep all the digits."
    if numeric and equal(mine, right, 10 * tolerance):
        return "That is close. Did you round too early? If not, look at your method again."
    return ""


def difference(answer: Any, truth: Any, tolerance: float = 1e-9, guess: bool = True) -> str:
    """What can be said about a wrong answer without knowing the exercise. `guess` allows a `likely_slip`."""
    mine, right = _array(answer), _array(truth)
    numeric = right.dtype.kind in "iuf"
    if mine.shape != right.shape or mine.dtype.kind not in ("iuf" if numeric else "U"):
        kind, quotes = ("number", "") if numeric else ("name", " in quotes")
        wanted = [f"a single {kind}", f"a flat list of {right.size} {kind}s"]
        wanted.append(f"a {' × '.join(map(str, right.shape))} table of {kind}s")
        as_text = ", not text" if numeric and mine.dtype.kind == "U" else ""
        return f"It should be {wanted[min(right.ndim, 2)]}{quotes}{as_text}."
    if guess and (slip := likely_slip(mine, right, tolerance)):
        return slip
    wrong = [
        str(i + 1)
        for i, pair in enumerate(zip(mine.flat, right.flat, strict=True))
        if not equal(*pair, tolerance)
    ]
    if right.ndim == 1 and len(wrong) < right.size:
        return (
            f"Look again at {'entry' if len(wrong) == 1 else 'entries'} {', '.join(wrong)} of {right.size}."
        )
    return ""


def text(value: Any, digits: int = 4) -> str:
    shown = repr(_nested(value, lambda x: float(f"{x:z.{digits}g}") if isinstance(x, float) else x))
    return shown if len(shown) < 120 else shown[:117] + "…"
