"""What a data set remembers of its file: enough to read another like it, and to save decisions beside it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dtml.base.checks import Array
from dtml.datasets.conventions import Conventions
from dtml.datasets.dates import is_date, read_date
from dtml.datasets.layout import Layout


@dataclass(frozen=True)
class Origin:
    layout: Layout  # every cell as it was typed, in the unused columns too
    source: dict[str, str]  # what the file calls each feature and target
    conventions: Conventions
    rows: Array  # for each row of the data set, its position in the layout

    def readings_as_dates(self, name: str) -> Iterator[Array]:
        cells = self.layout.columns[name]
        for day_first in (True, False) if any(map(is_date, cells[:20])) else ():
            days = {cell: read_date(cell, day_first) for cell in set(cells)}
            yield np.array([days[cell] for cell in cells], dtype=float)[self.rows]
