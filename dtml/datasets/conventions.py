"""How one file writes its values. What a column leaves open, the rest of the file may settle."""

import re
from dataclasses import dataclass, field

from dtml.base.checks import Array
from dtml.datasets import dates, numerals
from dtml.datasets.columns import Column, Kind
from dtml.datasets.grid import Cell, quoted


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

    def _numbers(self, columns: list[Column], earlier: "Conventions", notes: list[str]) -> dict[str, Array]:
        proven = {column.name: self.decimal or numerals.proven_mark(column.known) for column in columns}
        marks = set(proven.values()) - {None}
        if len(marks) == 1:
            self.decimal = marks.pop()
        elif not marks and earlier.separator == self.separator:  # else another program wrote this file
            self.decimal = earlier.decimal
        values, grouped = {}, []
        for column in columns:
            name, mark = column.name, proven[column.name] or self.decimal
            cell = None if proven[name] else numerals.two_faced(column.known)
            # Commas between the cells, and none within them, speak for the point.
            if cell and not mark and (self.separator != "," or any("," in str(c) for c in column.known)):
                point, comma = (f"{(numerals.read_number(cell, m) or [0])[0]:g}" for m in ".,")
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
            if ("," if mark == "." else ".") in "".join(c for c in column.known if isinstance(c, str)):
                grouped.append(name)
        for mark, word in ((".", "point"), (",", "comma")):
            if mark in (*proven.values(), self.decimal) or (mark == "." and grouped and not self.decimal):
                which = [name for name in proven if proven[name] == mark]
                notes.append(f"The decimal mark is a {word}{'' if self.decimal else ' in ' + quoted(which)}.")
        if grouped:
            notes.append(f"The other mark separates thousands in {quoted(grouped)}. If not, set decimal=.")
        if self.units:
            units = ", ".join(f"{unit} from {name!r}" for name, unit in list(self.units.items())[:12])
            notes.append(f"Units were taken off: {units}." + " 50% is 0.5." * ("%" in self.units.values()))
        return values

    def _dates(self, columns: list[Column], earlier: "Conventions", notes: list[str]) -> dict[str, Array]:
        given = self.day_first
        proven = {c.name: dates.proven_order(c.known) if given is None else given for c in columns}
        orders = set(proven.values()) - {None}
        self.day_first = orders.pop() if len(orders) == 1 else None if orders else earlier.day_first
        values = {}
        for column in columns:
            day_first = self.day_first if proven[column.name] is None else proven[column.name]
            cell = dates.two_faced(column.known)
            if cell and day_first is None:
                raise ValueError(
                    f"{column.where(cell)}: {cell!r} could have the day or the month first. "
                    "Set day_first=True or day_first=False."
                )
            values[column.name] = column.dates(bool(day_first))
            order = f", with the {'day' if day_first else 'month'} first" if cell else ""
            short = any(not re.search(r"\d{4}", str(date)) for date in column.known)
            notes.append(
                f"{column.name!r} holds dates{order}. They became days since 1970."
                + " Years written 69 to 99 are 19xx, and the others 20xx." * short
            )
        return values
