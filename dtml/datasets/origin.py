"""What a data set remembers of its file: enough to read another like it, and to save decisions beside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dtml.base.checks import Array
from dtml.datasets.conventions import Conventions
from dtml.datasets.dates import is_date, read_date
from dtml.datasets.grid import Cell
from dtml.datasets.layout import Layout

# Each of these becomes a date that `read_date` knows.
SPELLINGS = {
    r"^((?:19|20)\d\d)(\d\d)(\d\d)(?:\.0)?$": r"\1-\2-\3",
    r"^(\d{4})[-/](\d\d?)$": r"\1-\2-01",
    r"^(\d\d?)/(\d{4})$": r"\2-\1-01",
    r"^([A-Za-z]+)[ -](\d{4})$": r"1 \1 \2",
}


@dataclass(frozen=True)
class Origin:
    layout: Layout  # every cell as it was typed, in the unused columns too
    source: dict[str, str]  # what the file calls each feature and target
    conventions: Conventions
    rows: Array  # for each row of the data set, its position in the layout

    def readings_as_dates(self, name: str) -> Iterator[Array]:
        """As days, in each way that works. A month, or a number like 20240131, puts rows in order too."""
        cells = self.layout.columns[name]
        for day_first in (True, False) if any(is_date(_as_date(cell)) for cell in cells[:3]) else ():
            days = {cell: read_date(_as_date(cell), day_first) for cell in set(cells)}
            yield np.array([days[cell] for cell in cells], dtype=float)[self.rows]


def _as_date(cell: Cell) -> Cell:
    spelt = (re.sub(pattern, date, str(cell)) for pattern, date in SPELLINGS.items())
    return next((text for text in spelt if text != str(cell)), cell)
