import csv
import io
import zipfile
from datetime import UTC, datetime, time, timedelta
from xml.etree import ElementTree

import openpyxl
import pandas as pd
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


def saved_rows(folder, data):
    sheet = openpyxl.load_workbook(save_decisions(folder / "saved.xlsx", data, ["u"] * len(data))).active
    return [[(type(value), value) for value in row[:-1]] for row in list(sheet.values)[1:]]


def with_types(*rows):
    return [[(type(value), value) for value in row] for row in rows]


@pytest.mark.parametrize("ignore", [(), range(7)])
def test_the_cells_of_a_workbook_and_a_frame_keep_their_types(tmp_path, ignore):
    table = [
        [1001, "1002", datetime(2026, 3, 1), True, time(9, 30), timedelta(1.25), 0.5, 1],
        [1002, "7", datetime(2026, 3, 2, 8, 15), False, time(10), timedelta(2), None, 2],
    ]
    book = openpyxl.Workbook()
    for row in [list("abcdefgh"), *table]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    for i, source in enumerate([tmp_path / "a.xlsx", pd.DataFrame(table)]):
        (folder := tmp_path / str(i)).mkdir()
        assert saved_rows(folder, read_table(source, None, ignore=ignore)) == with_types(*table)


@pytest.mark.parametrize("ignore", [(), range(7)])
def test_the_cells_of_a_text_file_get_a_type_where_nothing_is_lost(tmp_path, ignore):
    text = "id;zip;account;day;ok;sum;when;x\n"
    text += "1001;01067;12345678901234567;31.01.2026;TRUE;1.234,5;2026-01-01T10:00+02:00;1\n"
    text += "1002;01069;12345678901234568;01.02.2026;false;NA;2026-01-01 11:00;2\n"
    assert saved_rows(tmp_path, read_table(io.StringIO(text), None, ignore=ignore)) == with_types(
        [
            1001,
            "01067",
            "12345678901234567",
            datetime(2026, 1, 31),
            True,
            1234.5,
            "2026-01-01T10:00+02:00",
            1,
        ],
        [1002, "01069", "12345678901234568", datetime(2026, 2, 1), False, "NA", datetime(2026, 1, 1, 11), 2],
    )


def test_what_a_workbook_would_change_or_what_is_ambiguous_stays_text(tmp_path):
    data = read_table(
        io.StringIO("day;sum;part;x\n01/02/2026;1,234;1e1;1\n03/02/2026;2,500;10;2\n"), None, ignore=range(3)
    )
    assert saved_rows(tmp_path, data)[0] == with_types(["01/02/2026", "1,234", "1e1", 1])[0]
    (tmp_path / "saved.xlsx").unlink()
    frame = pd.DataFrame([[2**60, datetime(1850, 1, 1), datetime(2026, 1, 1, tzinfo=UTC), float("inf"), 1]])
    assert saved_rows(tmp_path, read_table(frame, None, ignore=range(4))) == with_types(
        [str(2**60), "1850-01-01", "2026-01-01 00:00:00+00:00", "inf", 1]
    )


def test_a_cell_is_saved_whole_or_refused(tmp_path):
    def save(name, text):
        return read_table(save_decisions(tmp_path / name, rows().rows([0]), [text]), "decision").y[0]

    assert save("a.xlsx", "x" * 32_767) == "x" * 32_767
    for text in ("x" * 32_768, "😀" * 20_000):
        with pytest.raises(ValueError, match=r"32,767.*\.csv"):
            save("b.xlsx", text)
        assert save("b.csv", text) == text
    assert not (tmp_path / "b.xlsx").exists()


def test_libreoffice_opens_it_and_sees_the_same_cells(tmp_path, libreoffice):
    texts = [
        *TEXTS,
        "a\x01\x0b\x1fb",
        "a\ufffe\uffffb",
        "_x0041_",
        "two\nlines",
        "Łódź 😀",
        "#N/A",
        "a\ud800b",
    ]
    frame = pd.DataFrame({"id": range(len(texts)), "day": datetime(2026, 3, 1), "ok": True})
    path = save_decisions(tmp_path / "a.xlsx", read_table(frame, None), texts, {"costs\x02": "=1+1"})
    with zipfile.ZipFile(path) as archive:
        assert all(ElementTree.fromstring(archive.read(name)) is not None for name in archive.namelist())
    converted = libreoffice(path, "csv:Text - txt - csv (StarCalc):44,34,76")  # commas, quotes, UTF-8
    with converted.open(encoding="utf-8", newline="") as file:
        _, *lines = csv.reader(file)
    assert [line[3] for line in lines] == [*texts[:-1], "a?b"]
    assert lines[1][:3] == ["1", "2026-03-01", "TRUE"]
