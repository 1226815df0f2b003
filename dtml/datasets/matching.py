"""Finding the columns that a user names, and lining a second file up with the first."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral
from typing import Any

from dtml.base.checks import listing, show
from dtml.datasets.columns import Column
from dtml.datasets.dataset import Dataset
from dtml.datasets.grid import Cell, counted, folded, quoted


def match(wanted: Iterable[str], present: Iterable[str]) -> dict[str, str]:
    """For each wanted name, itself if present, or else the only one that differs just by case or spaces."""
    exact = set(present)
    shared = Counter(map(folded, exact))
    loose = {folded(name): name for name in exact if shared[folded(name)] == 1}
    found = {name: name if name in exact else loose.get(folded(name)) for name in wanted}
    return {name: other for name, other in found.items() if other is not None}


def as_list(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def pick(option: str, given: Any, names: Sequence[str]) -> list[str]:
    """The columns that an option gives by name or by position."""
    picked = []
    for entry in as_list(given):
        if isinstance(entry, bool) or not isinstance(entry, str | Integral):
            raise TypeError(f"{option} takes the names or positions of columns, but it holds {show(entry)}.")
        if isinstance(entry, str):
            found = match([entry], names).get(entry)
            if found is None:
                raise ValueError(f"{option}={entry!r}, but there is no such column. {nearest(entry, names)}")
        elif -len(names) <= int(entry) < len(names):
            found = names[int(entry)]
        else:
            hint = f" For the column of that name, write {str(entry)!r}." if str(entry) in names else ""
            raise ValueError(f"{option}={entry}, but the positions run from 0 to {len(names) - 1}.{hint}")
        picked.append(found)
    return list(dict.fromkeys(picked))


def nearest(name: str, names: Sequence[str]) -> str:
    near = get_close_matches(name, names)
    return f"The nearest names are {listing(near)}." if near else f"The columns are {quoted(names, 12)}."


def line_up(
    like: Dataset, chosen: list[str] | None, names: list[str], notes: list[str]
) -> tuple[dict[str, str], list[str]]:
    """What the new file calls each column of `like`, and the targets by their earlier names.

    With no targets `chosen`, they are those of `like` if the new file has them all.
    """
    features, targets, taken = like.feature_names, like.target_names, chosen or []
    found = match([*features, *targets], names)
    if clash := [name for name in features if found.get(name) in taken]:
        raise ValueError(f"{clash[0]!r} was a feature in the first file, so it cannot be the target= here.")
    claims = Counter(found.values())
    found = {old: new for old, new in found.items() if old == new or claims[new] == 1}
    spare = [name for name in names if name not in claims and name not in taken]
    if absent := [name for name in features if name not in found]:
        raise ValueError(
            f"The new file lacks {counted(len(absent), 'column')}: {quoted(absent, 12)}. "
            f"{nearest(absent[0], spare or names)} Rename or add what is lacking (its cells may be empty), "
            "or read the first file without it, using ignore=."
        )
    if respelt := [f"{new!r} as {old!r}" for old, new in found.items() if old != new]:
        notes.append(f"Columns were matched despite case and spaces, such as {respelt[0]}.")
    if spare:
        notes.append(f"Not used, as they were not features before: {quoted(spare)}.")
    if chosen is None:
        return found, targets if set(targets) <= set(found) else []
    before = {new: old for old, new in found.items()}
    return found | {before.get(name, name): name for name in chosen}, [before.get(n, n) for n in chosen]


def one_spelling(column: Column, keep: Collection[Cell], notes: list[str]) -> dict[str, str]:
    """Yes and yes become the commoner of the two. In codes such as Aa and AA, the case may mean something."""
    spellings = defaultdict(list)
    for cell, _ in column.counts.most_common():
        if cell not in keep and cell not in column.missing:
            spellings[folded(str(cell))].append(str(cell))
    alike = {label: group[0] for group in spellings.values() if group[1:] for label in group}
    usual = all(s in (s.lower(), s.upper(), s.title(), s.capitalize()) for s in alike)
    words = usual and all(re.fullmatch(r"\D{3,}|no|[ynmft]", folded(label)) for label in alike)
    fate = f"read as one. If they differ, set keep={list(alike)[:12]!r}" if words else "kept apart"
    if alike:
        notes.append(f"In {column.name!r}, {quoted(alike, 4)} differ only in spelling, and were {fate}.")
    return alike if words else {}
