"""From a workbook (xlsx, xls or ods) to rows of cells."""

import io
import re
import zipfile
import zlib
from functools import reduce

from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

from dtml.base.checks import check_choice, listing
from dtml.datasets.files import MOST_BYTES, MOST_CELLS, check_size
from dtml.datasets.grid import UNCALCULATED, Grid, as_cell

ZIPPED, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>(?!</)')
FORMULA = re.compile(rb"<c( [^>]*)><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>")


def workbook_grid(content: bytes, sheet: str | None) -> Grid:
    """The named sheet, or else the visible one with the most cells."""
    try:
        book = load_workbook(io.BytesIO(_prepared(content) if content.startswith(ZIPPED) else content))
        if sheet is not None:
            check_choice("sheet", sheet, book.sheet_names)
        shown = [page.name for page in book.sheets_metadata if page.visible == SheetVisibleEnum.Visible]
        grids = {title: Grid() for title in (shown if sheet is None else [sheet])}
        for title, grid in grids.items():
            page = book.get_sheet_by_name(title)
            check_size(page.total_height * page.total_width, MOST_CELLS, "cells")
            rows = page.to_python(skip_empty_area=False)
            grid.fill(enumerate((list(map(as_cell, row)) for row in rows), 1))
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise ValueError(
            "This is a damaged workbook, one with a password, or another kind of zip file, such as .numbers "
            f"({error}). Unpack it, or save it again as xlsx or CSV."
        ) from None
    sizes = {title: sum(len(row) - row.count("") for row in g.rows) for title, g in grids.items() if g.rows}
    if not sizes:
        return Grid()
    chosen = "decisions" if list(sizes) == ["decisions", "about"] else max(sizes, key=sizes.__getitem__)
    if others := [title for title in sizes if title != chosen]:
        grids[chosen].notes.insert(0, f"Read the sheet {chosen!r}. For {listing(others)}, set sheet=.")
    return grids[chosen]


def _prepared(content: bytes) -> bytes:
    """An xlsx file, checked for size, with text in the cells that calamine would give as empty or as 0."""
    archive, file = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    check_size(sum(part.file_size for part in archive.infolist()), MOST_BYTES, "bytes, unpacked")
    parts = {name: archive.read(name) for name in archive.namelist()}
    due = re.search(rb'fullCalcOnLoad="(1|true)"', parts.get("xl/workbook.xml", b""))
    with zipfile.ZipFile(file, "w") as copy:
        for name, xml in parts.items():
            if "worksheets/" in name:
                _check_reach(xml)
                xml = _marked(xml, bool(due)).replace(b' t="e">', b' t="str">')  # errors such as #N/A
            copy.writestr(name, xml)
    return file.getvalue()


def _check_reach(xml: bytes) -> None:
    """calamine fills the whole rectangle, so one value in a far corner could take gigabytes."""
    if cells := FILLED_CELL.findall(xml):
        last, height = max({column.rjust(3) for column, _ in cells}).strip(), int(cells[-1][1])
        width = reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, last, 0)
        check_size(width * height, MOST_CELLS, f"cells, and a sheet reaches {last.decode()}{height}")


def _marked(xml: bytes, due: bool) -> bytes:
    """A program that writes formulas stores no result, or else 0 for each and that a calculation is `due`."""
    zeros = due and not any(result.strip(b"0") for _, result in FORMULA.findall(xml))

    def mark(cell: re.Match[bytes]) -> bytes:
        if not zeros and (cell[2] or b't="str"' in cell[1]):  # a formula may well give ""
            return cell[0]
        return b'<c%b t="str"><v>%b</v></c>' % (re.sub(rb' t="\w+"', b"", cell[1]), UNCALCULATED.encode())

    return FORMULA.sub(mark, xml)
