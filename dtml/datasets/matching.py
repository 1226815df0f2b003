"""Finding the columns that a user names, and lining a second file up with the first."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral
from typing import Any

from dtml.base.checks import listing, show
from dtml.datasets.columns import Column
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
    features: list[str], targets: list[str], taken: list[str], names: list[str], notes: list[str]
) -> dict[str, str]:
    """For each earlier column, its name in the new file. Only targets may be absent."""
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
    return found


def one_spelling(column: Column, keep: Collection[Cell], notes: list[str]) -> dict[Cell, str]:
    """Yes and yes become the commoner of the two. In codes such as Aa and AA, the case may mean something."""
    spellings = defaultdict(list)
    for cell in sorted(
        (c for c in column.known if c not in keep), key=lambda c: (-column.count([c]), str(c))
    ):
        spellings[folded(str(cell))].append(str(cell))
    alike = {key: group for key, group in spellings.items() if group[1:]}
    words = all(re.fullmatch(r"\D{3,}|no|[ynmft]", key) for key in alike) and all(
        s in (s.lower(), s.upper(), s.title(), s.capitalize()) for group in alike.values() for s in group
    )
    if shown := [cell for group in alike.values() for cell in group][:12]:
        fate = f"were read as one. If they differ, set keep={shown!r}" if words else "were kept apart"
        notes.append(
            f"Labels in {column.name!r} such as {quoted(shown, 4)} differ only in spelling, and {fate}."
        )
    return {cell: group[0] for group in alike.values() for cell in group if words}


def same_labels(name: str, cells: list[Cell], labels: list[str], notes: list[str]) -> dict[Cell, str]:
    """The earlier label of each cell that has one."""
    found = match(map(str, cells), labels)
    if respelt := [
        f"{quoted([cell])} as {quoted([label])}" for cell, label in found.items() if cell != label
    ]:
        notes.append(f"In {name!r}, read {', '.join(respelt[:4])}{', …' if respelt[4:] else ''}.")
    return {cell: found[str(cell)] for cell in cells if str(cell) in found}
