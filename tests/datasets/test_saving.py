import csv
import io

import openpyxl
import pytest

from dtml import load, read_table, save_decisions

TEXTS = ["=1+1", "+A1", "-A1", "@A1", "<b>$a$_", "007"]


def rows():
    lines = "".join(f"{text},-{i}.5\n" for i, text in enumerate(TEXTS))
    return read_table(io.StringIO("=who,x\n" + lines), None, ignore="=who")


def test_text_stays_text_in_a_workbook(tmp_path):
    sheet = openpyxl.load_workbook(save_decisions(tmp_path / "a.xlsx", rows(), TEXTS)).active
    assert list(sheet.values) == [("=who", "x", "decision"), *((t, -i - 0.5, t) for i, t in enumerate(TEXTS))]
    assert {cell.data_type for cell in (*sheet["A"], *sheet["C"])} == {"s"}


def test_no_cell_of_a_csv_file_is_a_formula(tmp_path):
    with save_decisions(tmp_path / "a.csv", rows(), TEXTS).open(encoding="utf-8-sig", newline="") as file:
        who, x, decision = zip(*csv.reader(file), strict=True)
    assert who == ("'=who", "'=1+1", "'+A1", "'-A1", "'@A1", "<b>$a$_", "007")
    assert decision[1:] == who[1:]
    assert x[1] == "-0.5"


def test_a_csv_file_follows_the_conventions_of_its_source(tmp_path):
    data = read_table(io.StringIO("x;decision\n1,5;a\n2;b\n3;c\n"), None).rows([2, 0])
    path = save_decisions(tmp_path / "a.csv", data, {"decision": ["u", "v"], "p": [0.25, 1.0]})
    lines = ["x;decision;decision (2);p", "3;c;u;0,25", "1,5;a;v;1"]
    assert path.read_text(encoding="utf-8-sig").splitlines() == lines


def test_nothing_is_ever_replaced(tmp_path):
    (path := tmp_path / "a.csv").write_text("mine")
    assert [save_decisions(path, rows(), TEXTS).name for _ in "12"] == ["a (2).csv", "a (3).csv"]
    assert path.read_text() == "mine"


def test_a_bundled_set_is_saved_with_its_labels(tmp_path):
    data = load("penguins").rows(slice(4))
    saved = read_table(save_decisions(tmp_path / "a.csv", data, data.y))
    assert saved.column("sex").tolist() == data.column("sex").tolist() == ["male", "female", "female", ""]


@pytest.mark.parametrize(
    ("name", "decisions", "message"),
    [("a.txt", TEXTS, "ending"), ("a.csv", TEXTS[1:], "6"), ("nowhere/a.csv", TEXTS, "no folder")],
)
def test_a_refusal_leaves_no_file(tmp_path, name, decisions, message):
    with pytest.raises((ValueError, FileNotFoundError), match=message):
        save_decisions(tmp_path / name, rows(), decisions)
    assert not list(tmp_path.iterdir())


def test_about_is_a_second_sheet_and_the_decisions_still_read_back(tmp_path):
    about = {"target": "=y", "learner": "ridge", "promised risk": 0.25, "rows": 6}
    path = save_decisions(tmp_path / "a.xlsx", rows().rows([0, 1]), ["u", "v"], about)
    assert list(openpyxl.load_workbook(path).worksheets[1].values) == [
        ("source file", "table"),
        *about.items(),
    ]
    assert read_table(path).y.tolist() == ["u", "v"]  # though the other sheet is fuller
