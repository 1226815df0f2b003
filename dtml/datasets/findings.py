"""What deserves a second look in a table. Nothing here changes it."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from dtml.base.checks import Array, show
from dtml.datasets.columns import Column, Kind
from dtml.datasets.dataset import Dataset
from dtml.datasets.grid import counted, quoted
from dtml.datasets.numerals import is_number

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|no|nr|number|key|index)\.?$|^unnamed)|[a-z]I[dD]$")
STAND_INS = (-9999, -999, -99, 999, 9999, 99999)  # what people type for "unknown"


def about_features(columns: list[Column], kinds: dict[str, Kind], given: set[str], X: Array) -> Iterator[str]:
    found: dict[str, list[str]] = defaultdict(list)
    for column, values in zip(columns, X.T, strict=False):
        name, known = column.name, values[~np.isnan(values)]
        distinct = np.unique(known)
        if len(distinct) <= 1:
            found["constant" if len(distinct) else "empty"] += [name] if len(X) > 1 else []
        elif _identifies(name, kinds[name], known, distinct):
            found["identifier"].append(name)
        elif kinds[name] == "number":
            if any(isinstance(cell, str) and re.fullmatch(r"0\d+", cell) for cell in column.known[:500]):
                found["code"].append(name)
            yield from _stand_ins(name, distinct)
        elif name not in given and any(is_number(c) and not str(c)[-1].isalpha() for c in column.known):
            found["mixed"].append(name)
    for finding, sentence in {
        "identifier": "Nearly every row has a value of its own, like an identifier, in {0}. It tells "
        "nothing about new rows, and can leak the answer. Consider ignore={1!r}.",
        "constant": "Constant, and so of no use: {0}.",
        "empty": "Empty in every row: {0}.",
        "code": "Numbers with leading zeros may be codes. If so, set categorical={1!r}.",
        "mixed": "Some of the categories are numbers in {0}. If they are amounts, set numeric={1!r}.",
    }.items():
        if found[finding]:
            yield sentence.format(quoted(found[finding], 12), found[finding][:12])


def _identifies(name: str, kind: Kind, known: Array, distinct: Array) -> bool:
    if kind == "category":
        return len(distinct) >= 10 and 2 * len(distinct) > len(known)
    if kind == "date" or len(known) < 5 or (known != np.round(known)).any():
        return False
    if ID_NAME.search(name):
        return 2 * len(distinct) > len(known)
    dense = np.ptp(distinct) < 1.5 * len(distinct) or (len(known) >= 20 and bool((np.diff(known) > 0).all()))
    return len(distinct) == len(known) >= 10 and bool(dense)


def _stand_ins(name: str, distinct: Array) -> Iterator[str]:
    for end, rest in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1])):
        if end in STAND_INS and np.abs(rest - end).min() > np.ptp(rest):
            yield f"{end:g} is far from the rest of {name!r}. If it means unknown, set missing=[{end:g}]."


def about_target(name: str, y: Array, guessed: bool) -> Iterator[str]:
    values, counts = np.unique(y, return_counts=True)
    if y.dtype.kind == "f":
        coded = guessed and len(values) <= 50 and 2 * len(values) <= len(y) and not (values % 1).any()
        other = f" If its numbers stand for classes, set categorical=[{name!r}]." if coded else ""
        yield f"The target {name!r} is an amount, from {values[0]:g} to {values[-1]:g}.{other}"
        return
    shown = [f"{show(value)[:150]} ({count:,})" for value, count in zip(values[:6], counts, strict=False)]
    other = f" If they are amounts, set numeric=[{name!r}]." if guessed and y.dtype.kind == "i" else ""
    if len(values) >= 10 and 2 * len(values) > len(y):
        other = " That looks like an identifier. Is it the right target=?"
    classes = "1 class" if len(values) == 1 else f"{len(values):,} classes"
    yield f"The target {name!r} has {classes}: {', '.join(shown)}{', …' if len(values) > 6 else '.'}{other}"


def about_rows(table: Array, lines: list[int], line: str) -> Iterator[str]:
    first: dict[bytes, int] = {}
    pairs = ((n, first.setdefault(row.tobytes(), n)) for n, row in zip(lines, table, strict=True))
    if copies := [(n, original) for n, original in pairs if n != original]:
        rows, (copy, original) = counted(len(copies), "duplicate row"), copies[0]
        yield f"{rows}, such as {line} {copy}, which repeats {line} {original}."
    above, last = np.nansum(table[:-1], axis=0), table[-1]
    sums = np.isclose(above, last) & ((table[:-1] > 0).sum(axis=0) > 3)
    if 2 * sums.sum() >= (~np.isnan(last)).sum() > 0:
        yield f"{line.title()} {lines[-1]} is the sum of the rows above it. If it is a total, delete it."


def about_ranges(earlier: Dataset, table: Array, kinds: dict[str, Kind]) -> Iterator[str]:
    """New values far outside the old ones: another unit, perhaps."""
    for name, old, new in zip(earlier.feature_names, earlier.X.T, table.T, strict=False):
        low, high = np.fmin.reduce(old, initial=np.inf), np.fmax.reduce(old, initial=-np.inf)
        far = int(((new < 2 * low - high) | (new > 2 * high - low)).sum())
        if far and low < high and kinds[name] == "number":
            yield f"{name!r} has {counted(far, 'value')} far outside its earlier range, {low:g} to {high:g}."
