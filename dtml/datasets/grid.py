"""Rows of cells: what a text file, a sheet and a frame all become, before any of it has a meaning."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

import numpy as np

from dtml.base.checks import listing
from dtml.datasets.files import MOST_COLUMNS, check_size

Cell = str | float  # a float was stored as a number, so it needs no decimal mark
Row = list[Cell]
ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"]  # a spreadsheet's
MISSING = frozenset(["", "?", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "null", *ERRORS])
UNCALCULATED = "#UNCALCULATED"  # stands for a formula that has no result
PADDING = " \t\r\n\0\u00a0\u200b\u202f\u3000\ufeff\x1a"  # DOS ended a file with the last


class Typed(str):
    """The text of a whole number, a date or the like, which keeps its `value` for saving."""

    __slots__ = ("value",)
    value: Any

    def __new__(cls, text: str, value: Any = None) -> "Typed":
        cell = super().__new__(cls, text)
        cell.value = value
        return cell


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
        empty = gap = 0
        for line, row in numbered_rows:
            check_size(len(row), MOST_COLUMNS, "columns")
            if any(row := list(map(trimmed, row))):
                self.rows.append(row)
                self.lines.append(line)
                empty = gap  # those at the end are not worth a note
            else:
                gap += 1
        if empty:
            self.notes.append(f"Skipped {counted(empty, 'empty ' + self.line)}.")


def trimmed(cell: Cell) -> Cell:
    return cell.strip(PADDING) if type(cell) is str else cell


def as_cell(value: Any) -> Cell:
    """A value from a sheet or a frame."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str):
        return value if isinstance(value, Typed) else visible(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, float):
        whole = value.is_integer() and abs(value) < 1e15
        return "" if value != value else Typed(str(int(value)), value) if whole else value
    if isinstance(value, timedelta):  # the text is the same for pandas and for a sheet
        return Typed(str(timedelta(seconds=value.total_seconds())), value)
    return Typed(str(value).removesuffix(" 00:00:00") if isinstance(value, date) else str(value), value)


def visible(text: str) -> str:
    """One spelling for what looks the same: é as one character or as two, a space, and the end of a line."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ").replace("\r\n", "\n").replace("\r", "\n")


def folded(text: str) -> str:
    """What is left of a name when case, spaces and a closing full stop are disregarded."""
    return re.sub(r"[\s_]+|\.0*$", "", unicodedata.normalize("NFKC", text).casefold())


def is_comment(text: Cell) -> bool:
    """Whether a line starts as remarks do. It may still be the names, so it only has no say in guesses."""
    return str(text).rstrip("\n")[:2] in ("#", "%", "# ", "% ", "##", "%%")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(cells: Iterable[Any], most: int = 6) -> str:
    """Cells for a message, with the long ones cut short."""
    texts = map(str, cells)
    return listing((text if len(text) <= 40 else text[:39] + "…" for text in texts), most)
