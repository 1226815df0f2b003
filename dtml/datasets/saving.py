"""`save_decisions`: a file of the rows that were read, each with its decision."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from itertools import count
from pathlib import Path
from typing import Any

from dtml.base.checks import check_choice, label_array, one_per_row
from dtml.datasets.dataset import Dataset
from dtml.datasets.grid import Cell, Typed, as_cell
from dtml.datasets.layout import distinct_names
from dtml.datasets.numerals import PLAIN

# A spreadsheet runs a CSV cell that starts like this, with or without quotes.
FORMULA = re.compile(r"\s*[-+=@].", re.DOTALL)
# A workbook writes what XML forbids as _x0001_, and so the _ of any text that looks like that as _x005F_.
ESCAPED = re.compile("[\0-\b\v-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
LONGEST_CELL = 32_767


def save_decisions(path: Any, data: Dataset, decisions: Any, about: Mapping[str, Any] | None = None) -> Path:
    """Write a row for each row of `data`: its cells as they were in its file, and then its decision.

    `path` ends in .xlsx or .csv. `decisions` has one entry a row, or is a dict of such columns by name. No
    file is ever replaced: if the name is taken, a number is added to it. The path that was used is returned.
    In a workbook, `about` becomes a second sheet of names and values, below the name of the file of `data`.

    Text stays text. In a CSV file that takes an apostrophe before anything like =1+1.
    """
    if not isinstance(data, Dataset):
        raise TypeError(f"data must be the data set that was decided on, not {type(data).__name__}.")
    path = Path(path).expanduser()
    check_choice("The file's ending", path.suffix.lower(), [".xlsx", ".csv"])
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.absolute().parent}. Make it, or choose another.")
    columns = _cells_of(data)
    for name, values in decisions.items() if isinstance(decisions, Mapping) else [("decision", decisions)]:
        columns.append((str(name), one_per_row(label_array(values), len(data), repr(name)).tolist()))
    rows = [distinct_names(name for name, _ in columns), *zip(*(cells for _, cells in columns), strict=True)]
    sheets = {"decisions": rows}
    if about is not None:
        sheets["about"] = [("source file", data.name), *about.items()]
    content = _workbook(sheets) if path.suffix.lower() == ".xlsx" else _text(rows, data)

    for copy in count(1):
        free = path if copy == 1 else path.with_stem(f"{path.stem} ({copy})")
        with suppress(FileExistsError), free.open("xb") as file:
            file.write(content)
            break
    return Path(free)


def _cells_of(data: Dataset) -> list[tuple[str, list[Any]]]:
    """Every column of the file, the unused ones too, since they are what tells its owner which row it is."""
    if (origin := data._origin) is None:
        text = [] if data.text is None else [("text", data.text.tolist())]
        return text + [(name, data.column(name).tolist()) for name in data.feature_names]
    marks = {origin.source.get(name): mark for name, mark in origin.conventions.marks.items()}
    columns = []
    for name, cells in origin.layout.columns.items():
        typed = origin.conventions.typed(cells, marks.get(name)) if origin.conventions.separator else {}
        columns.append((name, [typed.get(cells[i], cells[i]) for i in origin.rows]))
    return columns


def _text(rows: list[Any], data: Dataset) -> bytes:
    """With semicolons and decimal commas if the file had them, so that the same spreadsheet opens it."""
    conventions = data._origin.conventions if data._origin else None
    mark = (conventions and conventions.decimal) or "."
    separator = ";" if mark == "," or (conventions and conventions.separator == ";") else ","

    def written(cell: Cell) -> str:
        if isinstance(cell, float):
            return repr(cell).replace(".", mark)
        harmless = isinstance(cell, Typed) and isinstance(cell.value, int | float)
        return "'" + cell if FORMULA.match(cell) and not (harmless or PLAIN[mark].fullmatch(cell)) else cell

    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(map(written, map(as_cell, row)) for row in rows)
    return file.getvalue().encode("utf-8-sig", "replace")  # without the mark, Excel guesses another encoding


def _workbook(sheets: Mapping[str, list[Any]]) -> bytes:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    if any(len(rows) > 1_048_576 or len(rows[0]) > 16_384 for rows in sheets.values()):
        raise ValueError("That is more than a sheet can hold. Save it as .csv.")
    stored = {title: [_stored_row(row, n) for n, row in enumerate(sheets[title], 1)] for title in sheets}
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()

    def written(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"  # openpyxl would take =1+1 for a formula
        return cell if value else None

    for title, rows in stored.items():
        sheet = book.create_sheet(title)
        sheet.sheet_format.defaultColWidth = 20  # a date that does not fit is shown as ####
        for row in rows:
            sheet.append(list(map(written, row)))
    book.save(file)
    return file.getvalue()


def _stored_row(row: Sequence[Any], line: int) -> list[Any]:
    values = [_stored(as_cell(value)) for value in row]
    for j, value in enumerate(values, 1):
        if isinstance(value, str) and len(value.encode("utf-16-le")) > 2 * LONGEST_CELL:  # as Excel counts
            raise ValueError(
                f"Row {line}, column {j} starts {value[:20]!r}, and has more than the {LONGEST_CELL:,} "
                "characters that a workbook's cell can hold. Save it as .csv."
            )
    return values


def _stored(cell: Cell) -> Any:
    """The cell's value, or its text where a workbook would change the value."""
    match cell.value if isinstance(cell, Typed) else cell:
        case int() as whole if abs(whole) < 10**15:
            return whole
        case float() as number if abs(number) < float("inf"):
            return number
        case datetime() | time() as moment if moment.tzinfo is not None:
            pass
        case date() as day if day.year >= 1900:
            return day.date() if isinstance(day, datetime) and day.time() == time() else day
        case time() | timedelta() as span:
            return span
    return ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", str(cell).encode(errors="replace").decode())
