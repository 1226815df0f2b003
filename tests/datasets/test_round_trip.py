"""A random table, written in a random way by the csv module or openpyxl, comes back as it was."""

import csv
import io

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from dtml import read_table, save_decisions

WORDS = [
    "red",
    "Köln",
    "None",
    "a b",
    "x,y",
    "p;q",
    'say "hi"',
    "<b>",
    "$a$",
    "=A1",
    "_u",
    "it's",
    "two\nlines",
]
# Where a table of words has its names among its cells too, nothing shows that the first row is special.
NAMES = ["size", "Höhe", "list price", "u,v", "r;s", 'the "best"', "<b>x", "$c$", "=B2", "_w"]


def random_table(rng):
    """Columns by name, with None for a missing cell. The last is the target."""
    n, names = rng.integers(8, 40), rng.permutation(NAMES)[: rng.integers(2, 7)].tolist()
    table = {}
    for name in names:
        kind = rng.choice(["fraction", "whole", "word"])
        if kind == "word":
            cells = rng.choice(rng.permutation(WORDS)[:3], n).tolist()
        elif kind == "whole":
            cells = rng.integers(-50, 5000, n).tolist()
        else:
            cells = (rng.normal(size=n) * 10.0 ** rng.integers(-2, 6)).round(rng.choice([1, 2, 5])).tolist()
        table[name] = [None if name != names[-1] and rng.random() < 0.1 else cell for cell in cells]
    return table


def random_file(table, rng):
    rows = [list(table), *map(list, zip(*table.values(), strict=True))]
    if rng.random() < 0.3:
        rows.insert(rng.integers(1, len(rows)), [])
    if rng.random() < 0.3:
        rows = [["Results"], [], *rows]
    if rng.random() < 0.15:
        book, file = openpyxl.Workbook(), io.BytesIO()
        for i, row in enumerate(rows, 1):
            for j, value in enumerate(row, 1):
                book.active.cell(i, j, value).data_type = "s" if isinstance(value, str) else "n"
        book.save(file)
        return io.BytesIO(file.getvalue())
    separator, mark = str(rng.choice(list(",;\t| "))), str(rng.choice([".", ","]))
    gap = rng.choice(["?", "NA"] + [""] * (separator != " "))
    quoting, end = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.choice(["\n", "\r\n"])
    csv.writer(
        file := io.StringIO(), delimiter=separator, quoting=int(quoting), lineterminator=str(end)
    ).writerows([gap if cell is None else str(cell).replace(".", mark) for cell in row] for row in rows)
    return io.BytesIO(file.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))


def assert_holds(data, table):
    assert data.feature_names == list(table)[:-1]
    for name in data.feature_names:
        gap = "" if any(isinstance(cell, str) for cell in table[name]) else np.nan
        assert_array_equal(data.column(name), [gap if cell is None else cell for cell in table[name]])


@pytest.mark.parametrize("seed", range(200))
def test_round_trip(seed, tmp_path):
    rng = np.random.default_rng(seed)
    table = random_table(rng)
    data = read_table(random_file(table, rng))
    assert_holds(data, table)
    assert data.y.tolist() == list(table.values())[-1]

    shuffled = {name: table[name] for name in rng.permutation(list(table)).tolist()}
    new = read_table(random_file(shuffled, rng), like=data)
    assert_array_equal(new.X, data.X)
    if seed % 5 == 0:
        saved = read_table(save_decisions(tmp_path / "a.xlsx", new, data.y), "decision")
        assert_holds(saved.select(*data.feature_names), table)
        assert saved.y.tolist() == data.y.tolist()
