"""From an xlsx workbook to rows of cells."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dtml.base.checks import check_choice, listing
from dtml.datasets.files import MOST_BYTES, MOST_CELLS, check_size
from dtml.datasets.grid import Grid, as_cell

# A formula whose result was never stored, as in a workbook that a program wrote and no spreadsheet opened.
UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(<v ?/>|<v></v>)?</c>')


def workbook_grid(content: bytes, sheet: str | None) -> Grid:
    """The named sheet, or else the visible one with the most cells."""
    import openpyxl

    with _damage_explained():
        archive = zipfile.ZipFile(io.BytesIO(content))
    check_size(sum(part.file_size for part in archive.infolist()), MOST_BYTES, "bytes, unpacked")
    with _damage_explained():
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
        parts = [name for name in archive.namelist() if "worksheets/" in name]
        uncalculated = any(UNCALCULATED.search(archive.read(name)) for name in parts)
    if sheet is not None:
        check_choice("sheet", sheet, [page.title for page in book.worksheets])
    grids = {}
    for page in book.worksheets:
        if page.title == sheet or (sheet is None and page.sheet_state == "visible"):
            grids[page.title] = Grid()
            grids[page.title].fill(_rows(page))
    sizes = {title: sum(len(row) - row.count("") for row in grid.rows) for title, grid in grids.items()}
    if not any(sizes.values()):
        return Grid()
    chosen = "decisions" if list(sizes) == ["decisions", "about"] else max(sizes, key=sizes.__getitem__)
    grid = grids[chosen]
    if others := [title for title in sizes if sizes[title] and title != chosen]:
        grid.notes.insert(0, f"Read the sheet {chosen!r}. For {listing(others)}, set sheet=.")
    if uncalculated:
        grid.notes.append(
            "Some formulas have no stored result, and count as empty. Open and save the workbook to get them."
        )
    width = max(map(len, grid.rows))
    check_size(width * len(grid.rows), MOST_CELLS, "cells")
    for row in grid.rows:
        row += [""] * (width - len(row))
    return grid


def _rows(page: Any) -> Iterator[tuple[int, list[Any]]]:
    page.reset_dimensions()  # the size that a sheet claims to have is often wrong
    with _damage_explained():
        for line, values in enumerate(page.iter_rows(values_only=True), 1):
            yield line, [as_cell(value) for value in values]


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            yield
    except Exception as error:  # zip, XML and openpyxl each have errors of their own
        raise ValueError(
            "This is a damaged workbook, or another kind of zip file, such as .ods or .numbers. "
            "Unpack it, or save it again as xlsx or CSV."
        ) from error
