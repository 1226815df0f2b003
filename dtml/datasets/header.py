"""Which of a file's first rows holds the names, and where the data begin."""

import re
from collections.abc import Collection
from itertools import islice, pairwise
from statistics import median_low

from dtml.datasets.dates import is_date
from dtml.datasets.grid import MISSING, Cell, Grid, Row, folded, is_comment, quoted
from dtml.datasets.numerals import is_number

TOP = 1000  # the names are looked for among this many rows


class FirstRows:
    """The first rows, judged against what the rows below them are like."""

    def __init__(self, grid: Grid, width: int) -> None:
        self.grid, self.width, self.rows = grid, width, grid.rows[:TOP]
        body = list(islice((row for row in grid.rows if len(row) == width), 2 * TOP))
        body = [row for row in body if filled(row) > 1] or body  # a sheet's titles are as wide as its table
        body = body[-max(1, len(body) * 2 // 3) :]
        columns = ([c for c in column if c not in MISSING][-15:] for column in zip(*body, strict=True))
        self.numeric = [j for j, cells in enumerate(columns) if 2 * sum(map(is_value, cells)) > len(cells)]
        self.usual = median_low(map(filled, body))

    def find_header(self, header: bool | int | None, expected: Collection[str]) -> tuple[int | None, int]:
        """The position of the names, if there are any, and that of the first row of data."""
        if not isinstance(header, bool | None):
            if header not in self.grid.lines:
                raise ValueError(f"header={header}, but {self.grid.line} {header} is empty or past the end.")
            return self.grid.lines.index(header), self.grid.lines.index(header) + 1
        first = self._first_data()
        if header is not False and (at := self._holding(expected, first)) is not None:
            return at, at + 1
        wide = [(i, row) for i, row in enumerate(self.rows[:first]) if len(row) >= self.width - 1]
        above = [i for i, row in wide if 2 * filled(row) > self.usual and not self._is_title(row)]
        if header is False:
            return None, min([first, *above])
        if above:
            at = max(above, key=lambda i: (len(set(self.rows[i]) - {""}), self.grid.lines[i] - i))
            values, words = self._split(self.rows[at])
            like_data = len(values) > len(words) or (values and self._recurs(at))
            if header is None and like_data and not _are_headings(values):
                raise self._unsure(at)
            return at, at + 1
        row = self.rows[first]
        if header or (not self.numeric and not self._recurs(first)):
            return first, first + 1
        titled = any(not is_comment(title[0]) for title in self.rows[:first])
        if titled or _are_headings(self._split(row)[0]):
            raise self._unsure(first)
        return None, first

    def _holding(self, names: Collection[str], first_data: int) -> int | None:
        """The row that has most of these names. A remark may have one too, so the fullest is taken."""
        wanted, ranks = set(map(folded, names)), {}
        for i, row in enumerate(self.rows[: first_data + 100] if wanted else []):
            hits, (values, _) = len(wanted & {folded(str(cell)) for cell in row}), self._split(row)
            if 2 * hits <= len(wanted) or self._is_title(row):
                continue
            if (values or i > first_data) and self._recurs(i):
                break  # the name is that of a class, and this row is data
            ranks[i] = (hits, filled(row) - len(values))
        return max(ranks, key=ranks.__getitem__, default=None)

    def _first_data(self) -> int:
        """The first row that has values where the rows below have them. In a table of words, a full row."""
        for i, row in enumerate(self.rows):
            values, words = self._split(row)
            unknown = any(row[j] in MISSING and row[j] != "" for j in self.numeric if j < len(row))
            if len(row) >= self.width and (values or unknown) and not words:
                # "Exported, 2024-01-31" is not data, if the names are still to come.
                later = (self._split(r) for r in self.rows[i + 1 : i + 12] if filled(r) > filled(row))
                if filled(row) > 2 or all(len(words) < len(self.numeric) for _, words in later):
                    return i
            if not self.numeric and len(row) >= self.width - 1 and filled(row) >= max(self.usual - 1, 2):
                return i
        return int(bool(self.numeric) and len(self.rows) > 1)

    def _split(self, row: Row) -> tuple[Row, Row]:
        """The values and the words that a row has in the columns of numbers and dates."""
        row = ["", *row] if len(row) == self.width - 1 else row  # R gives its row names no heading
        cells = [row[j] for j in self.numeric if j < len(row) and row[j] not in MISSING]
        return [cell for cell in cells if is_value(cell)], [cell for cell in cells if not is_value(cell)]

    def _is_title(self, row: Row) -> bool:
        return self.usual > 1 and filled(row) == 1 and row[0] != ""

    def _recurs(self, i: int) -> bool:
        """Whether a row's cells turn up again in the columns that repeat themselves, as names would not."""
        below = [row for row in self.grid.rows[i + 1 : i + 1000] if len(row) == self.width]
        again = [
            cell in column
            for cell, column in zip(self.grid.rows[i], zip(*below, strict=True), strict=False)
            if len(set(column)) < len(column) and cell not in MISSING
        ]
        return any(again) and 2 * sum(again) >= len(again)

    def is_heading(self, i: int, names: Row, guess: bool) -> bool:
        """Whether a row below the names holds units, a survey's questions or a rule, and is not data."""
        if i + 1 >= len(self.grid.rows) or len(row := self.grid.rows[i]) != self.width or self.width == 1:
            return False
        if all(re.fullmatch(r'\{"ImportId".*|[-=:]{3,}|', str(cell)) for cell in row):  # Qualtrics, or a rule
            return True
        values, words = self._split(row)
        if not guess or values or row == names:
            return False
        echoes = sum(folded(str(a)) == folded(str(b)) != "" for a, b in zip(row, names, strict=False))
        bracketed = any(str(word).startswith(("(", "[")) for word in words)
        others = {cell for j, cell in enumerate(row) if j not in self.numeric}
        sparse = words and (others <= {"", "-", "–"} or (row[0] == "" and 0 in self.numeric))
        return bool(echoes > 1 or len(set(words)) > 1 or bracketed or sparse) and not self._recurs(i)

    def _unsure(self, i: int) -> ValueError:
        line = self.grid.lines[i]
        return ValueError(
            f"It is not clear whether {self.grid.line} {line} holds names or data: {quoted(self.rows[i])}. "
            f"Set header={line} if they are names, or header=False if the table has none. "
            "If the cells are cut wrongly, set separator=."
        )


def is_value(cell: Cell) -> bool:
    return is_number(cell) or is_date(cell)


def filled(row: Row) -> int:
    return len(row) - row.count("")


def _are_headings(values: Row) -> bool:
    """Whether numbers run as headings do: 0, 1, 2, or years in equal steps, or several dates."""
    if len(values) > 2 and all(map(is_date, values)):
        return len(values) > 3
    if len(values) < 2 or not all(re.fullmatch(r"[0-9]{1,4}", str(value)) for value in values):
        return False
    numbers = [int(value) for value in values]
    steps = {b - a for a, b in pairwise(numbers)}
    if min(numbers) >= 1900 and max(numbers) <= 2100:
        return steps in ({1}, {-1}, {5}, {10})
    return steps == {1} and numbers[0] <= 1 and len(numbers) > 2
