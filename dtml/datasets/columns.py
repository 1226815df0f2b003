"""What a column holds (numbers, dates or categories), and its cells as values of that kind."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Literal

import numpy as np

from dtml.base.checks import Array
from dtml.datasets.dates import is_date, read_date
from dtml.datasets.grid import MISSING, UNCALCULATED, Cell, quoted
from dtml.datasets.numerals import is_number, read_number

Kind = Literal["number", "date", "category"]
CODE = re.compile(r"(?!USD|EUR|GBP|CHF|PLN)([A-Z][A-Z\d./ -]*|[a-z]+-?)\d+[A-Z]?|\d{4,}[A-Za-z]")  # PC 17599
ANY_CASE = {word.casefold() for word in MISSING}


class Column:
    """Each different cell is read once. `known` lists those that are not missing, in order of appearance."""

    def __init__(self, name: str, cells: Sequence[Cell], lines: Sequence[int], line: str) -> None:
        self.name, self.cells, self._lines, self._line = name, cells, lines, line
        self.counts = Counter(cells)
        self.known = list(self.counts)
        self.missing: Counter[Cell] = Counter()
        if UNCALCULATED in self.counts:
            raise ValueError(
                f"{self.where(UNCALCULATED)} is a formula that was never calculated. Open the workbook in a "
                f"spreadsheet, recalculate it and save it. Or do without the column: ignore=[{name!r}]."
            )

    def leave_out(self, spellings: Collection[Cell]) -> None:
        """Count these cells as missing."""
        if found := {cell for cell in spellings if cell in self.counts} - set(self.missing):
            self.missing.update({cell: self.counts[cell] for cell in sorted(found, key=str)})
            self.known = [cell for cell in self.known if cell not in found]

    def count(self, cells: Collection[Cell]) -> int:
        return sum(self.counts[cell] for cell in cells)

    def guess_kind(self) -> Kind:
        """Numbers or dates if half of the cells are, or most of the different ones. The rest are strays."""
        sample = [cell for cell in self.known[:: len(self.known) // 200 + 1] if not _looks_missing(cell)]

        def prevail(cells: list[Cell]) -> bool:
            return 2 * self.count(cells) >= self.count(sample) or 2 * len(cells) > len(sample)

        if any(isinstance(cell, str) and cell.isdigit() and len(cell) > 15 for cell in sample):
            return "category"  # an account's number, which a float would round into another's
        units = {c: found[1] for c in sample if (found := read_number(c, ".") or read_number(c, ","))}
        bare = [cell for cell, unit in units.items() if not unit.isalpha()]
        codes = sum(bool(CODE.fullmatch(str(cell))) for cell in sample)
        if bare and all(str(cell).isdigit() for cell in bare) and codes >= max(2, len(sample) / 20):
            return "category"  # a good share of them have letters, as the numbers of tickets do
        # 1st, 2nd and 3rd are categories. So are 3G and 4G, but not 3 kg and 4 kg.
        one_unit = len(units) == len(sample) and len(set(units.values())) == 1
        spelt_out = one_unit and re.search(" |:.*:", str(sample[0]))  # 9:00 and 14:00 are slots
        if prevail(bare) or spelt_out or (len(sample) > 10 and prevail(list(units))):
            return "number"
        return "date" if prevail(list(filter(is_date, sample))) else "category"

    def numbers(self, mark: str, missing: Collection[Cell]) -> tuple[Array, str]:
        """The values, and the unit that they share."""
        codes = {found[0] for cell in missing if (found := read_number(cell, "."))}  # -999.0 is -999
        if not codes and not re.search(rf"[^-+0-9eE{mark}]", "".join(map(str, self.known))):
            with suppress(ValueError):  # most columns are as plain as -1.5e3, and this is many times faster
                plain = self.spread({cell: float(str(cell).replace(",", ".")) for cell in self.known})
                if not np.isinf(plain).any():
                    return plain, ""
        read = {cell: read_number(cell, mark) for cell in self.known}
        self.leave_out([c for c in read if _looks_missing(c) or ((found := read[c]) and found[0] in codes)])
        valid = {cell: found for cell in self.known if (found := read[cell])}
        units = Counter(unit for _, unit in valid.values())
        unit = max(units, key=units.__getitem__, default="")
        values = {c: found[0] for c, found in valid.items() if found[1] == unit or found == (0, "")}
        if strays := [cell for cell in self.known if cell not in values]:
            expected = f"a number in {unit}" if unit else "a plain number"
            if strays[0] not in valid and is_number(strays[0]):
                expected += f" with the decimal mark {mark!r} (set by decimal=)"
            raise self._stray(strays, expected)
        return self.spread(values), unit

    def dates(self, day_first: bool) -> Array:
        self.leave_out(list(filter(_looks_missing, self.known)))
        values = {cell: days for cell in self.known if (days := read_date(cell, day_first)) is not None}
        if strays := [cell for cell in self.known if cell not in values]:
            order = f" with the {'day' if day_first else 'month'} first (set by day_first=)"
            raise self._stray(strays, f"a date{order if is_date(strays[0]) else ''}")
        return self.spread(values)

    def spread(self, values: dict[Cell, float]) -> Array:
        """For each row, the value of its cell, or NaN if it has none."""
        return np.array([values.get(cell, np.nan) for cell in self.cells], dtype=float)

    def where(self, cell: Cell) -> str:
        return f"{self._line.title()} {self._lines[self.cells.index(cell)]}, column {self.name!r}"

    def _stray(self, cells: list[Cell], expected: str) -> ValueError:
        return ValueError(
            f"{self.where(cells[0])}: {quoted(cells[:1])} is not {expected}, as the others are. Mend it, "
            f"or set missing={cells[:12]!r} if the value is unknown. For the whole column, set "
            f"categorical=[{self.name!r}] or ignore=[{self.name!r}] (with like=, for the first file)."
        )


def _looks_missing(cell: Cell) -> bool:
    """Among numbers, Na can only mean missing. Among words it could be sodium."""
    return isinstance(cell, str) and cell.casefold() in ANY_CASE
