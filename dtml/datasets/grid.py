"""Rows of cells: what a text file, a sheet and a frame all become, before any of it has a meaning."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from numbers import Integral, Real
from typing import Any

from dtml.base.checks import listing
from dtml.datasets.files import MOST_CELLS, MOST_COLUMNS, check_size

Cell = str | float  # a float was stored as a number, so it needs no decimal mark
Row = list[Cell]
MISSING = frozenset(["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"])
PADDING = " \t\r\n\0\u00a0\u200b\u202f\u3000\ufeff\x1a"  # DOS ended a file with the last


@dataclass
class Grid:
    """The rows that hold something, and the number of each in its file."""

    rows: list[Row] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    separator: str | None = None  # None for a sheet or a frame

    @property
    def line(self) -> str:
        return "line" if self.separator else "row"

    def fill(self, numbered_rows: Iterable[tuple[int, list[Any]]]) -> None:
        size = padded = empty = gap = 0
        for line, raw in numbered_rows:
            size += len(raw) or 1
            check_size(size, MOST_CELLS, "cells")
            check_size(len(raw), MOST_COLUMNS, "columns")
            row = [cell.strip(PADDING) if isinstance(cell, str) else cell for cell in raw]
            if row.count("") == len(row):
                gap += 1
                continue
            padded, empty, gap = padded + (row != raw), empty + gap, 0
            self.rows.append(row)
            self.lines.append(line)
        if padded:
            self.notes.append(f"Spaces around cells were removed, in {counted(padded, self.line)}.")
        if empty:
            self.notes.append(f"Skipped {counted(empty, 'empty ' + self.line)}.")


def as_cell(value: Any) -> Cell:
    """A value from a sheet or a frame."""
    if isinstance(value, str):
        return visible(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, float | Real) and not isinstance(value, Integral):
        number = float(value)
        whole = number.is_integer() and abs(number) < 1e15
        return "" if number != number else str(int(number)) if whole else number
    return value.isoformat().removesuffix("T00:00:00") if isinstance(value, date) else str(value)


def visible(text: str) -> str:
    """One spelling for what looks the same: é as one character or as two, and either kind of space."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def folded(text: str) -> str:
    """What is left of a name when case, spaces and a closing full stop are disregarded."""
    return re.sub(r"[\s_]+|\.0*$", "", unicodedata.normalize("NFKC", text).casefold())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(cells: Iterable[Any], most: int = 6) -> str:
    """Cells for a message, with the long ones cut short."""
    texts = map(str, cells)
    return listing((text if len(text) <= 40 else text[:39] + "…" for text in texts), most)
