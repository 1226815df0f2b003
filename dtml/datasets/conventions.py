"""How one file writes its values. What a column leaves open, the rest of the file may settle."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from dtml.base.checks import Array
from dtml.datasets.columns import Column, Kind
from dtml.datasets.dates import is_date, read_date, read_moment
from dtml.datasets.grid import MISSING, Cell, Typed, quoted
from dtml.datasets.numerals import read_number

NOT_A_NUMBER = re.compile(r"0\d|\d{16}|\+")  # 007, an account, a telephone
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

    def read(self, columns: list[Column], earlier: "Conventions", notes: list[str]) -> dict[str, Array]:
        """The values of those columns that hold numbers or dates."""
        values = self._numbers([c for c in columns if self.kinds[c.name] == "number"], earlier, notes)
        return values | self._dates([c for c in columns if self.kinds[c.name] == "date"], earlier, notes)

    def typed(self, cells: Iterable[Cell], mark: str | None) -> dict[Cell, Typed]:
        """The booleans, dates or numbers of a text file's column. Amounts come with a `mark`."""
        known = list(dict.fromkeys(str(c) for c in cells if c not in MISSING and c not in self.missing))
        if {cell.lower() for cell in known} <= {"true", "false"}:
            return {cell: Typed(cell, cell.lower() == "true") for cell in known}
        if all(map(is_date, known)):
            order = self.day_first if (proven := _proven(DAY_FIRST, known)) is None else proven
            clear = order is not None or not _two_faced(DAY_FIRST, known)
            return {cell: Typed(cell, read_moment(cell, bool(order))) for cell in known if clear}
        guess = mark or _proven(MARK, known) or self.decimal
        read = {cell: read_number(cell, guess or ".") for cell in known if not NOT_A_NUMBER.match(cell)}
        values = {cell: found[0] for cell, found in read.items() if found and not found[1]}
        clear = len(set(values.values())) == len(known) and bool(guess or not _two_faced(MARK, known))
        return {cell: Typed(cell, value) for cell, value in values.items() if mark or clear}

    def _numbers(self, columns: list[Column], earlier: "Conventions", notes: list[str]) -> dict[str, Array]:
        proven = {column.name: self.decimal or _proven(MARK, column.known) for column in columns}
        marks = set(proven.values()) - {None}
        if len(marks) == 1:
            self.decimal = marks.pop()
        elif not marks and earlier.separator == self.separator:  # else another program wrote this file
            self.decimal = earlier.decimal
        values, grouped = {}, []
        for column in columns:
            name, mark = column.name, proven[column.name] or self.decimal
            cell = None if proven[name] else _two_faced(MARK, column.known)
            # Commas between the cells, and none within them, speak for the point.
            if cell and not mark and (self.separator != "," or any("," in str(c) for c in column.known)):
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
            written = "".join(c for c in column.known if isinstance(c, str) and ":" not in c)
            if ("," if mark == "." else ".") in written:
                grouped.append(name)
        for mark, word in ((".", "point"), (",", "comma")):
            if mark in (*proven.values(), self.decimal) or (mark == "." and grouped and not self.decimal):
                which = [name for name in proven if proven[name] == mark]
                notes.append(f"The decimal mark is a {word}{'' if self.decimal else ' in ' + quoted(which)}.")
        if grouped:
            notes.append(f"The other mark separates thousands in {quoted(grouped)}. If not, set decimal=.")
        if self.units:
            units = ", ".join(f"{unit} from {name!r}" for name, unit in list(self.units.items())[:12])
            notes.append(
                f"Units were taken off: {units}.{' 50% is 0.5.' if '%' in self.units.values() else ''}"
            )
        return values

    def _dates(self, columns: list[Column], earlier: "Conventions", notes: list[str]) -> dict[str, Array]:
        given = self.day_first
        proven = {c.name: _proven(DAY_FIRST, c.known) if given is None else given for c in columns}
        orders = set(proven.values()) - {None}
        self.day_first = orders.pop() if len(orders) == 1 else None if orders else earlier.day_first
        values = {}
        for column in columns:
            day_first = self.day_first if proven[column.name] is None else proven[column.name]
            cell = _two_faced(DAY_FIRST, column.known)
            if cell and day_first is None:
                raise ValueError(
                    f"{column.where(cell)}: {cell!r} could have the day or the month first. "
                    "Set day_first=True or day_first=False."
                )
            values[column.name] = column.dates(bool(day_first))
            matters = cell or proven[column.name] is not None
            order = f", with the {'day' if day_first else 'month'} first" if matters else ""
            short = any(not re.search(r"\d{4}", str(date)) for date in column.known)
            century = " Years written 69 to 99 are 19xx, and the others 20xx." if short else ""
            notes.append(f"{column.name!r} holds dates{order}. They became days since 1970.{century}")
        return values


def _proven(choice: Choice, cells: Iterable[Cell]) -> Any:
    """The way to read these cells, if some can be read in only one: 0,5 and 31/01/2024 can."""
    votes = (next(iter(found)) for _, found in _readings(choice, cells) if len(found) == 1)
    return next((way for way, _ in Counter(islice(votes, 99)).most_common()), None)


def _two_faced(choice: Choice, cells: Iterable[Cell]) -> str | None:
    """A cell that has another value each way, as 1,234 and 01/02/2024 do."""
    return next((cell for cell, found in _readings(choice, cells) if len(set(found.values())) == 2), None)


def _readings(choice: Choice, cells: Iterable[Cell]) -> Iterator[tuple[str, dict[Any, Any]]]:
    read, ways, matters = choice
    for cell in (cell for cell in cells if isinstance(cell, str) and matters.search(cell)):
        yield cell, {way: value for way in ways if (value := read(cell, way)) is not None}
