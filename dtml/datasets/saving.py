"""`save_decisions`: a file of the rows that were read, each with its decision."""

import csv
import io
import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from dtml.base.checks import check_choice, label_array, one_per_row
from dtml.datasets.dataset import Dataset
from dtml.datasets.grid import Cell, as_cell
from dtml.datasets.layout import distinct_names
from dtml.datasets.numerals import PLAIN

# A spreadsheet runs a CSV cell that starts like this, with or without quotes.
FORMULA = re.compile(r"\s*[-+=@].", re.DOTALL)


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
        try:
            with free.open("xb") as file:
                file.write(content)
            break
        except FileExistsError:
            continue
    return Path(free)


def _cells_of(data: Dataset) -> list[tuple[str, list[Any]]]:
    """Every column of the file, the unused ones too, since they are what tells its owner which row it is."""
    if data._origin is None:
        text = [] if data.text is None else [("text", data.text.tolist())]
        return text + [(name, data.column(name).tolist()) for name in data.feature_names]
    layout, conventions, rows = data._origin.layout, data._origin.conventions, data._origin.rows
    numeric = {data._origin.source.get(name): mark for name, mark in conventions.marks.items()}
    return [
        (name, [_plain_number(cells[i], numeric.get(name)) for i in rows])
        for name, cells in layout.columns.items()
    ]


def _plain_number(cell: Cell, mark: str | None) -> Any:
    """A number only where nothing is lost: 007 and a 20-digit account stay as they were typed."""
    if isinstance(cell, float) or mark is None or not PLAIN[mark].fullmatch(cell):
        return cell
    return cell if re.match(r"0\d|\d{16}|\+", cell) else float(cell.replace(",", "."))


def _text(rows: list[Any], data: Dataset) -> bytes:
    """With semicolons and decimal commas if the file had them, so that the same spreadsheet opens it."""
    conventions = data._origin.conventions if data._origin else None
    mark = (conventions and conventions.decimal) or "."
    separator = ";" if mark == "," or (conventions and conventions.separator == ";") else ","

    def written(value: Any) -> str:
        cell = as_cell(value)
        if isinstance(cell, float):
            return repr(cell).replace(".", mark)
        return "'" + cell if FORMULA.match(cell) and not PLAIN[mark].fullmatch(cell) else cell

    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(map(written, row) for row in rows)
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel guesses another encoding


def _workbook(sheets: Mapping[str, list[Any]]) -> bytes:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if any(len(rows) > 1_048_576 or len(rows[0]) > 16_384 for rows in sheets.values()):
        raise ValueError("That is more than a sheet can hold. Save it as .csv.")
    book = openpyxl.Workbook(write_only=True)

    def written(value: Any) -> Any:
        if isinstance(value, int) or (isinstance(value, float) and np.isfinite(value)):
            return value
        text = ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(as_cell(value)))
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # openpyxl would take =1+1 for a formula
        return cell if text else None

    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(map(written, row)))
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
