"""Workbooks as spreadsheets and programs write them."""

import io
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from dtml import read_table

ROWS = [["when", "x", "y"], [datetime(1970, 1, 3, 12), 1.234, "a"], [datetime(1970, 1, 5), 2, "b"]]
X = [[2.5, 1.234], [4, 2]]


def book_of(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def saved(book, *replacements):
    """The workbook as an open file, with some of its XML replaced."""
    book.save(original := io.BytesIO())
    with zipfile.ZipFile(original) as archive, zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            xml = archive.read(name).replace(b"<v></v>", b"<v />").replace(b"<v/>", b"<v />")
            for old, new in replacements:
                xml = xml.replace(old, new)
            copy.writestr(name, xml)
    return io.BytesIO(file.getvalue())


def test_strict_open_xml():
    old, new = b"schemas.openxmlformats.org/", b"purl.oclc.org/ooxml/"
    parts = (b"spreadsheetml/2006/main", b"officeDocument/2006/relationships")
    book = book_of(ROWS)
    book.iso_dates = True
    file = saved(book, *((old + part, new + part.replace(b"2006/", b"")) for part in parts))
    assert read_table(file).X.tolist() == X


def test_escaped_characters():
    cells = ["red_x000D_\n", "red", "dark_x000D_\nred", "_x005F_x000D_"]
    data = read_table(saved(book_of([["the_x000D_\ncolour", "y"], *([cell, "a"] for cell in cells)])), "y")
    assert data.column("the colour").tolist() == ["red", "red", "dark\nred", "_x000D_"]


def test_a_colour_far_away_is_nothing_and_a_value_there_is_named():
    book = book_of(ROWS)
    for row in range(1, 2001):
        book.active[f"XFD{row}"].fill = openpyxl.styles.PatternFill("solid", fgColor="FF0000")
    assert read_table(saved(book)).X.tolist() == X
    book.active["XFD2000"] = 1
    with pytest.raises(ValueError, match=r"too large.*XFD2000"):
        read_table(saved(book))


def test_empty_hidden_and_chart_sheets_are_passed_over():
    book = book_of(ROWS)
    book.create_sheet("empty", 0)
    book.create_chartsheet("chart", 0).add_chart(openpyxl.chart.BarChart())
    (hidden := book.create_sheet("hidden")).sheet_state = "hidden"
    for row in ROWS + ROWS[1:]:
        hidden.append(row)
    assert read_table(saved(book)).X.tolist() == X
    assert len(read_table(saved(book), sheet="hidden")) == 4


FORMULAS = [["x", "twice", "y"], [0, "=2*A2", "a"], [3, "=2*A3", "b"]]


@pytest.mark.parametrize("result", [b"<v />", b"", b"<v>0</v>"])
def test_a_formula_that_was_never_calculated_is_refused_where_it_is_used(result):
    with pytest.raises(ValueError, match=r"Row 2, column 'twice'.*never calculated"):
        read_table(saved(book_of(FORMULAS), (b"<v />", result)))
    assert read_table(saved(book_of(FORMULAS), (b"<v />", result)), ignore="twice").X.tolist() == [[0], [3]]


def test_a_calculated_zero_is_a_zero():
    file = saved(book_of(FORMULAS), (b"<v />", b"<v>0</v>"), (b'fullCalcOnLoad="1"', b""))
    assert read_table(file).column("twice").tolist() == [0, 0]


@pytest.mark.parametrize("form", ["xlsx", "xls", "ods"])
def test_what_libreoffice_saves(form, libreoffice, tmp_path):
    more = ["twice", "=2*B2", "=1/0"]
    book = book_of([*row, cell] for cell, row in zip(more, ROWS, strict=True))
    book.save(tmp_path / "a.xlsx")
    data = read_table(libreoffice(tmp_path / "a.xlsx", form), "y")
    assert_array_equal(data.X, np.column_stack([X, [2.468, np.nan]]))


def test_a_damaged_workbook_is_read_or_named():
    content, rng, refused = saved(book_of(ROWS)).getvalue(), np.random.default_rng(0), 0
    for place in rng.integers(4, len(content), 100):
        try:
            assert read_table(io.BytesIO(content[:place] + b"\xff" + content[place + 1 :])).X.tolist() == X
        except ValueError:
            refused += 1
    assert refused > 50
