"""Where the table is in its file: the names, the rows of data, and what merely surrounds them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import product
from math import isclose
from typing import Any

from dtml.datasets.files import MOST_CELLS, MOST_COLUMNS, check_size
from dtml.datasets.grid import MISSING, Cell, Grid, Row, as_cell, counted, is_comment, quoted, trimmed
from dtml.datasets.header import FirstRows, filled, is_value
from dtml.datasets.numerals import is_number, read_number

TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|suma|razem|average|mean):?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    columns: dict[str, tuple[Cell, ...]]
    lines: list[int]
    named: bool  # whether the names are the file's own
    row_names: str | None  # the column that only names the rows

    @property
    def names(self) -> list[str]:
        return [name for name in self.columns if name != self.row_names]


def find_layout(grid: Grid, header: bool | int | None, expected: Collection[str] = ()) -> Layout:
    """Adds what it assumed to the grid's notes. A row that holds `expected` names is the header."""
    if not grid.rows:
        raise ValueError("The file is empty.")
    below = (row for line, row in zip(grid.lines, grid.rows, strict=True) if line >= (header or 0))
    widths = Counter(len(row) for row in below if not is_comment(row[0])) or Counter(map(len, grid.rows))
    width = max(widths, key=lambda width: width * widths[width])
    top = FirstRows(grid, width)
    at, start = top.find_header(header, expected)
    if skipped := start if at is None else at:
        text = quoted([next(cell for cell in grid.rows[0] if cell != "")])
        grid.notes.append(f"Skipped {counted(skipped, grid.line)} above the table, starting {text}.")
    if at is None:
        grid.notes.append("No row of names was found, so the columns are 'column 1', 'column 2', …")
        return _name_columns(grid, [], *_body(grid, start, [], width))
    grid.notes.append(f"The column names are in {grid.line} {grid.lines[at]}.")
    names = grid.rows[at]
    if len(names) == width + 1 and names[0] in ("#", "%"):  # as numpy's savetxt writes them
        names = names[1:]
    while start <= at + 3 and top.is_heading(start, names, guess=header is None):
        grid.notes.append(
            f"Skipped {grid.line} {grid.lines[start]}, as units or headings: {quoted(grid.rows[start])}. "
            f"If it is data, set header={grid.lines[at]}."
        )
        start += 1
    return _name_columns(grid, [" ".join(str(n).split()) for n in names], *_body(grid, start, names, width))


def frame_layout(frame: Any) -> Layout:
    """A pandas frame knows its names and its rows, so nothing is guessed. Its index is left out."""
    check_size(frame.size, MOST_CELLS, "cells")
    check_size(len(frame.columns), MOST_COLUMNS, "columns")
    if not frame.size:
        raise ValueError("The frame is empty.")
    names = distinct_names(str(name) or f"column {j}" for j, name in enumerate(frame.columns, 1))
    columns = [tuple(trimmed(as_cell(value)) for value in values) for _, values in frame.items()]
    return Layout(dict(zip(names, columns, strict=True)), list(range(1, len(frame) + 1)), True, None)


def _body(grid: Grid, start: int, names: Row, width: int) -> tuple[list[Row], list[int]]:
    """The rows of data, all of one width, without repeated names, totals and footnotes."""
    aside = [width > 1 and (row == names or (len(row) == 1 and is_comment(row[0]))) for row in grid.rows]
    kept = [i for i in range(start, len(grid.rows)) if not aside[i]]
    if skipped := sum(aside[start:]):
        grid.notes.append(f"Skipped {counted(skipped, grid.line)} of remarks or repeated names.")
    end = len(kept)
    while end > 1 and width > 1 and len(kept) - end < 20 and filled(grid.rows[kept[end - 1]]) == 1:
        end -= 1
    for k in range(end, len(kept)):  # lone cells are a footnote if they are set apart from the table
        text, apart = grid.rows[kept[k]][0], grid.lines[kept[k]] > grid.lines[kept[k - 1]] + 1
        if " " in str(text) and not is_value(text) and (apart or len(grid.rows[kept[k]]) == 1):
            grid.notes.append(f"Skipped from {grid.line} {grid.lines[kept[k]]} on: {quoted([text])}.")
            del kept[k:]
            break
    while len(kept) > 2 and _is_total(grid.rows[kept[-1]], grid.rows[start : kept[-1]]):
        grid.notes.append(f"Skipped {grid.line} {grid.lines[kept.pop()]}, which sums up the rows above it.")
    if not kept:
        raise ValueError(f"The file has no rows of data, only {quoted(names)}.")

    width = Counter(len(grid.rows[i]) for i in kept).most_common(1)[0][0]
    if len(names) > width and names[-1] != "":
        width = len(names)
    for i in kept:
        row = grid.rows[i]
        if len(row) < width or filled(row[width:]):
            raise _ragged(grid, grid.lines[i], row, width)
        del row[width:]
    return [grid.rows[i] for i in kept], [grid.lines[i] for i in kept]


def _is_total(row: Row, above: list[Row]) -> bool:
    words = [(j, cell) for j, cell in enumerate(row) if cell not in MISSING and not is_number(cell)]
    if len(words) != 1 or filled(row) == 1 or not TOTAL.fullmatch(str(words[0][1])):
        return False
    j, word = words[0]
    if filled(row[:j]) or any(other[j : j + 1] == [word] for other in above):
        return False
    for (k, cell), mark in product(enumerate(row), ".,"):  # "average" could be a category, so do the sum
        if stated := read_number(cell, mark):
            values = [found[0] for other in above if other[k:] and (found := read_number(other[k], mark))]
            if any(isclose(stated[0], sum(values) / count, rel_tol=0.01) for count in (1, len(values) or 1)):
                return True
    return False


def _ragged(grid: Grid, line: int, row: Row, width: int) -> ValueError:
    return ValueError(
        f"Line {line} has {counted(len(row), 'cell')}, where {width} are expected: {quoted(row)}. Mend the "
        f"line, and put quotes around any cell that holds {grid.separator!r}. If that is not what separates "
        "the cells, set separator=. If the table starts lower down, set header= to the line of its names."
    )


def _name_columns(grid: Grid, names: list[str], rows: list[Row], lines: list[int]) -> Layout:
    columns, named = list(zip(*rows, strict=True)), bool(names)
    while named and len(columns) > len(names) and set(columns[-1]) == {""}:
        columns.pop()  # a separator at the end of each line
    if named and len(names) < len(columns):
        if len(names) < len(columns) - 1 or len(set(columns[0])) < len(rows):
            raise _ragged(grid, lines[0], rows[0], len(names))
        names = ["", *names]
    names = names[: len(columns)] if named else [""] * len(columns)
    if not named and len(rows) > 20 and set(columns[-1]) == {""}:
        del names[-1], columns[-1]
    used = list(zip(names, columns, strict=True))
    if named or not grid.separator:  # otherwise an empty column holds the others in their places
        used = [(name, cells) for name, cells in used if name or set(cells) != {""}]
    first, cells = used[0]
    row_names = named and len(used) > 1 and not first and len(set(cells)) == len(rows)
    given = [name or f"column {j + 1}" for j, (name, _) in enumerate(used)]
    if row_names:
        given[0] = "row name"
        grid.notes.append(f"The first column names the rows ({quoted(cells[:4], 3)}), and is left out.")
    unique = distinct_names(given)
    if renamed := [new for old, new in zip(given, unique, strict=True) if old != new]:
        grid.notes.append(f"Columns that repeat a name are called {quoted(renamed)}.")
    table = {name: cells for name, (_, cells) in zip(unique, used, strict=True)}
    return Layout(table, lines, named, unique[0] if row_names else None)


def distinct_names(names: Iterable[str]) -> list[str]:
    """x, x becomes x, x (2)."""
    result: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for name in names:
        unique = name
        while unique in result:
            copies[name] += 1
            unique = f"{name} ({copies[name] + 1})"
        result[unique] = None
    return list(result)
