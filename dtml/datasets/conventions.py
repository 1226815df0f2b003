"""How one file writes its values. What a column leaves open, the rest of the file may settle."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from dtml.base.checks import Array
from dtml.datasets.columns import Column, Kind
from dtml.datasets.dates import read_date
from dtml.datasets.grid import Cell, quoted
from dtml.datasets.numerals import read_number

# A choice is a reader, its two ways, and a pattern for the cells where the way can matter.
Choice = tuple[Callable[[Cell, Any], Any], Iterable[Any], re.Pattern[str]]
MARK: Choice = (read_number, ".,", re.compile("[.,]"))
DAY_FIRST: Choice = (read_date, (True, False), re.compile(r"^\d\d?\D"))


@dataclass
class Conventions:
    """Filled in as a file is read, and kept for reading another like it. None means not known."""

    separator: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    missing: tuple[Cell, ...] = ()
    keep: tuple[Cell, ...] = ()
    kinds: dict[str, Kind] = field(default_factory=dict)
    marks: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)

    def numbers(self, columns: list[Column], earlier: "Conventions", notes: list[str]) -> dict[str, Array]:
        found = {c: (self.decimal, None) if self.decimal else examine(MARK, c.known) for c in columns}
        same_program = earlier.separator == self.separator
        self.decimal = self.decimal or _agreed(found.values(), earlier.decimal if same_program else None)
        values, grouped = {}, []
        for column, (proven, cell) in found.items():
            name, mark = column.name, proven or self.decimal
            written = "".join(c for c in column.known if isinstance(c, str) and ":" not in c)
            # Commas between the cells, and none within them, speak for the point.
            if cell and not mark and (self.separator != "," or "," in written):
                point, comma = (f"{(read_number(cell, m) or [0])[0]:g}" for m in ".,")
                raise ValueError(
                    f"{column.where(cell)}: {cell!r} could mean {point} or {comma}. "
                    f"Set decimal='.' for the first, or decimal=',' for the second."
                )
            self.marks[name] = mark = mark or "."
            values[name], unit = column.numbers(mark, self.missing)
            if unit and earlier.units.get(name, unit) != unit:
                raise ValueError(f"{name!r} is in {unit} here, but was in {earlier.units[name]}. Convert it.")
            if unit:
                self.units[name] = unit
            if ("," if mark == "." else ".") in written:
                grouped.append(name)
        if self.decimal:
            notes.append(f"The decimal mark is a {'point' if self.decimal == '.' else 'comma'}.")
        elif commas := [name for name, mark in self.marks.items() if mark == ","]:
            notes.append(f"The decimal mark is a comma in {quoted(commas)}, and a point elsewhere.")
        if grouped:
            notes.append(f"The other mark separates thousands in {quoted(grouped)}. If not, set decimal=.")
        if units := ", ".join(f"{unit} from {name!r}" for name, unit in list(self.units.items())[:12]):
            notes.append(f"Units were taken off: {units}.{' 50% is 0.5.' if '% from' in units else ''}")
        return values

    def dates(self, columns: list[Column], earlier: "Conventions", notes: list[str]) -> dict[str, Array]:
        given, found, values = self.day_first, {c: examine(DAY_FIRST, c.known) for c in columns}, {}
        self.day_first = _agreed(found.values(), earlier.day_first) if given is None else given
        for column, (proven, cell) in found.items():
            day_first = proven if given is None and proven is not None else self.day_first
            if cell and day_first is None:
                raise ValueError(
                    f"{column.where(cell)}: {cell!r} could have the day or the month first. "
                    "Set day_first=True or day_first=False."
                )
            values[column.name] = column.dates(bool(day_first))
            first = "day" if day_first else "month"
            order = f", with the {first} first" if cell or proven is not None else ""
            short = any(not re.search(r"\d{4}", str(date)) for date in column.known)
            century = " Years written 69 to 99 are 19xx, and the others 20xx." if short else ""
            notes.append(f"{column.name!r} holds dates{order}. They became days since 1970.{century}")
        return values


def examine(choice: Choice, cells: Iterable[Cell]) -> tuple[Any, str | None]:
    """The way that some cells prove, as 0,5 and 31/01/2024 do, and a cell with two values, like 1,234."""
    (read, ways, matters), votes, ambiguous = choice, Counter[Any](), None
    for cell in (cell for cell in cells if isinstance(cell, str) and matters.search(cell)):
        values = {way: value for way in ways if (value := read(cell, way)) is not None}
        votes.update(list(values) if len(values) == 1 else [])
        ambiguous = ambiguous or (cell if len(set(values.values())) == 2 else None)
        if votes.total() == 99:
            break
    return max(votes, key=votes.__getitem__, default=None), ambiguous


def _agreed(findings: Iterable[tuple[Any, Any]], otherwise: Any) -> Any:
    """The way of a whole file, unless its columns prove different ones."""
    ways = {way for way, _ in findings} - {None}
    return None if len(ways) > 1 else next(iter(ways), otherwise)
