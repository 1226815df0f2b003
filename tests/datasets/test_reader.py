"""A file as people save it reads like the clean one, or is refused with the cause and the remedy."""

import ast
import gzip
import io
import re
import zipfile
from datetime import datetime

import ipywidgets
import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from dtml import load, read_table
from dtml.base.files import bundled
from dtml.datasets.bundled import TARGETS

CLEAN = "size,town,sold\n1.5,Köln,yes\n20,Ulm,no\n-3.25,Köln,no\n4,Ulm,yes\n"
BODY = CLEAN.partition("\n")[2]
NUMBERED = "".join(f"{i},{row}\n" for i, row in enumerate(BODY.split()))
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(content, *arguments, **options):
    return read_table(
        io.BytesIO(content.encode() if isinstance(content, str) else content), *arguments, **options
    )


def column(*cells, **options):
    """A table with these cells in the column x."""
    return read("x\ty\n" + "".join(f"{cell}\t{'ab'[i % 2]}\n" for i, cell in enumerate(cells)), **options)


def workbook(**sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


ROWS = [
    ["size", "town", "sold"],
    [1.5, "Köln", "yes"],
    [20, "Ulm", "no"],
    [-3.25, "Köln", "no"],
    [4, "Ulm", "yes"],
]
SAVED = {
    "clean": (CLEAN, "separated by commas"),
    "byte-order mark": (CLEAN.encode("utf-8-sig"), "commas"),
    "UTF-16": (CLEAN.encode("utf-16"), "commas"),
    "accent apart": (CLEAN.replace("ö", "o\u0308", 1), "commas"),
    "CRLF": (CLEAN.replace("\n", "\r\n") + "\x1a", "commas"),
    "CR": (CLEAN.replace("\n", "\r"), "commas"),
    "gzipped": (gzip.compress(CLEAN.encode(), mtime=0), "commas"),
    "sep= line": ("sep=;\n" + EUROPEAN, "semicolons"),
    "decimal commas": (EUROPEAN, "decimal mark is a comma"),
    "tabs": (CLEAN.replace(",", "\t"), "tabs"),
    "bars": (CLEAN.replace(",", "|"), "bars"),
    "spaces": (CLEAN.replace(",", "   "), "spaces"),
    "spaces and quotes": (re.sub("([^,\n]+),?", r'"\1" ', CLEAN), "spaces"),
    "spaces and decimal commas": (EUROPEAN.replace(";", " "), "decimal mark is a comma"),
    "stray spaces": (CLEAN.replace(",", " , "), "commas"),
    "quotes": (CLEAN.replace("Ulm", ' "Ulm" '), "commas"),
    "closing separators": (CLEAN.replace("\n", ",\n"), "commas"),
    "title": ("Flats, as sold\n\n" + CLEAN, "Skipped 1 line above"),
    "padded title": ("Flats,,\n,,\n" + CLEAN, "names are in line 3"),
    "empty rows": (CLEAN.replace("no\n", "no\n\n,,\n"), "Skipped 4 empty lines"),
    "units": (CLEAN.replace("\n", "\n(m),,\n", 1), "as units"),
    "dashes for units": (CLEAN.replace("\n", "\n-,,-\n", 1), "as units"),
    "a rule": (CLEAN.replace("\n", "\n----,----,----\n", 1), "as units"),
    "questions": (CLEAN.replace("\n", "\nSize,Town,Was it sold?\n(m),,\n", 1), "Was it sold?"),
    "a long description": ("% A remark, of sorts\n" * 300 + EUROPEAN, "Skipped 300 lines above"),
    "remarks": (CLEAN.replace("20", "# checked\n20") + "%\n", "2 lines of remarks"),
    "savetxt": ("# " + CLEAN.replace(",", " "), "spaces"),
    "Markdown": (re.sub("(?m)^(?=.)|,|(?<=.)$", "|", CLEAN.replace("\n", "\n---,---,---\n", 1)), "bars"),
    "quoted, with tabs": (CLEAN.replace(",", "\t").replace("Ulm", '"Ulm"'), "tabs"),
    "letter case": (CLEAN.replace("4,Ulm", "4,ulm").replace("5,Köln,no", "5,köln,no"), "read as one"),
    "names again": (CLEAN.replace("20", "size,town,sold\n20"), "repeated names"),
    "footnote": (CLEAN + "\nSource: our records\n", "Source: our records"),
    "R's write.csv": ('"",size,town,sold\n' + NUMBERED, "names the rows"),
    "R's write.table": ("size,town,sold\n" + NUMBERED, "names the rows"),
    "xlsx": (workbook(a=ROWS), "names are in row 1"),
    "xlsx, indented": (workbook(a=[["Flats"], [], *([None, *row] for row in ROWS)]), "above the table"),
    "xlsx, a long description": (workbook(a=[["A remark"]] * 300 + ROWS), "names are in row 301"),
    "xlsx, second sheet": (workbook(about=[["Flats"]], flats=ROWS), "For 'about', set sheet="),
}  # fmt: skip


def assert_clean(data):
    assert data.X.tolist() == [[1.5, 0], [20, 1], [-3.25, 0], [4, 1]]
    assert data.y.tolist() == ["yes", "no", "no", "yes"]
    assert list(data.categories.values()) == [["Köln", "Ulm"]]


@pytest.mark.parametrize("way", SAVED)
def test_it_reads_as_the_clean_file_and_says_what_it_assumed(way):
    content, note = SAVED[way]
    data = read(content)
    assert_clean(data)
    assert data.feature_names == ["size", "town"]
    assert note in repr(data)


def test_a_path_an_upload_and_a_frame(tmp_path):
    (path := tmp_path / "my λ.csv").write_text(CLEAN, encoding="utf-8")
    entry = {"name": "a.csv", "content": memoryview(path.read_bytes()), "size": path.stat().st_size}
    upload = ipywidgets.FileUpload()
    with pytest.raises(ValueError, match="Upload one file first"):
        read_table(upload)
    upload.value = (entry | {"type": "", "last_modified": datetime.now()},)
    for source in (path, str(path), upload, upload.value, entry, io.StringIO(CLEAN), pd.read_csv(path)):
        assert_clean(read_table(source))
    with pytest.raises(ValueError, match="did not arrive whole"):
        read_table(entry | {"content": b"size"})


@pytest.mark.parametrize("name", sorted(TARGETS.keys() - {"sms_spam", "yeast"}))
def test_bundled_files_read_as_load_reads_them(name):
    data, truth = read_table(bundled("data") / f"{name}.csv.gz", TARGETS[name]), load(name)
    assert_array_equal(data.X, truth.X)
    assert_array_equal(data.y, truth.y)
    assert data.categories == truth.categories


def test_a_faulty_line_does_not_hand_the_file_to_its_spaces():
    with pytest.raises(ValueError, match="Line 22 has 3 cells"):
        read("full name,y\n" + "Ann Lee,1\n" * 20 + "Bo Ek,2,3\n")
    assert read("7, 2, 3\n4, 6, 9\n").X.tolist() == [[7, 2], [4, 6]]


def test_no_header():
    data = read(BODY)
    assert_clean(data)
    assert "No row of names" in repr(data)
    assert len(read("?,?,a\n2,3,b\n3,4,a\n4,5,b\n")) == 4
    assert len(read("red,yes\nblue,no\nred,no\nblue,yes\n")) == 4
    assert read("0,1,2\n1.5,5,6\n2.5,7,8\n", header=1).feature_names == ["0", "1"]


def test_a_last_row_is_skipped_only_if_it_really_sums_up():
    assert read("g,x\na,1\nb,2\nc,6\nTotal,9\n").y.tolist() == [1, 2, 6]
    assert read("g,x\na,1\nb,2\nc,6\nmean,3\n").y.tolist() == [1, 2, 6]
    assert read("g,x\ngood,1\npoor,2\ngood,6\naverage,4\n").y.tolist() == [1, 2, 6, 4]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12"], [1234.5, 12]),
        (["1.234,5", "12"], [1234.5, 12]),
        (["1\u00a0234,5", "1'000"], [1234.5, 1000]),
        (["−2", "(3)", "4-", "+5", "1e3", ".5"], [-2, -3, -4, 5, 1000, 0.5]),
        (["$5", "-$1,200.50"], [5, -1200.5]),
        (["50%", "12.5 %"], [0.5, 0.125]),
        (["3 kg", "4.5 kg"], [3, 4.5]),
        (["12:00:00", "1 day, 6:00:00.0", "2 days", "-1 days +18:00:00"], [0.5, 1.25, 2, -0.25]),
        ([f"{hour}:30" for hour in range(12)] + ["-0:15"], [*np.arange(0.5, 12), -0.25]),
        (["1970-01-01T06:00Z", "1970-01-01 12:00+06:00", "1970-01-01 05:30 -0030"], [0.25] * 3),
        (["1970-01-03", "2 Jan 1970", "January 4, 1970", "1970-01-01T18:00"], [2, 1, 3, 0.75]),
        (["02/01/1970", "31/01/1970"], [1, 30]),
        (["02/01/1970", "01/31/1970"], [31, 30]),
        (["1", "?", "NA", "", "n/a", "NaN", "2"], [1, *[np.nan] * 5, 2]),
    ],
)
def test_spellings_of_numbers_and_dates(cells, values):
    data = column(*cells)
    assert_array_equal(data.X[:, 0], values)
    assert not data.categories


def test_missing_cells_are_counted_and_none_is_a_category():
    assert "2 missing cells, written '?', 'NA'" in repr(column("1", "?", "NA", "2"))
    cells = "None", "NA", "?", "", "EU"
    assert column(*cells).column("x").tolist() == ["None", "", "", "", "EU"]
    assert "keep=['', '?', 'NA']" in repr(column(*cells))
    assert column(*cells, keep="NA").categories["x"] == ["EU", "NA", "None"]


def test_long_codes_are_not_rounded_together():
    assert len(column("12345678901234567890", "12345678901234567891").categories["x"]) == 2
    assert column("New\u00a0York", "New York").categories["x"] == ["New York"]


@pytest.mark.parametrize(
    ("cells", "message", "option", "values"),
    [
        (["1,234", "2,500"], "Line 2, column 'x'.*decimal=','", {"decimal": ","}, [1.234, 2.5]),
        (["1,234", "2,500"], "could mean 1234 or 1.234", {"decimal": "."}, [1234, 2500]),
        (["02/01/1970", "03/01/1970"], "day_first=True", {"day_first": True}, [1, 2]),
        (["1", "2", "lost"], r"Line 4, column 'x'.*missing=\['lost'\]", {"missing": "lost"}, [1, 2, np.nan]),
        (["-", "-", "-", "1", "2"], "Line 2, column 'x'", {"missing": "-"}, [np.nan] * 3 + [1, 2]),
        (["1", "2", "3+"], r"categorical=\['x'\]", {"categorical": "x"}, [0, 1, 2]),
        (["1", "2", "1e999"], "Line 4", {"missing": "1e999"}, [1, 2, np.nan]),
        (["$1", "$2", "€3"], r"not a number in \$", {"missing": "€3"}, [1, 2, np.nan]),
    ],
)
def test_where_it_is_ambiguous_the_option_in_the_message_settles_it(cells, message, option, values):
    with pytest.raises(ValueError, match=message):
        column(*cells)
    assert_array_equal(column(*cells, **option).X[:, 0], values)


def zipped():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", "<a/>")
    return file.getvalue()


REFUSED = {
    "is empty": ("\n\n", {}),
    "no rows of data": ("x,y\n", {}),
    "Line 3 has 3 cells": ("x,y\n1,a\n2,b,c\n3,b\n", {}),
    "Line 3 has 1 cell": ("x,y\n1,a\n2\n3,b\n", {}),
    "Line 2 opens a quotation": ('x,y\n1,"a\n2,b\n', {}),
    "Set header=1": ("oops,1,a\n2,3,b\n3,4,a\n4,5,b\n5,6,a\n", {}),
    "ARFF": ("% Flats\n%\n\n@RELATION flats\n@attribute size real\n@data\n1\n2\n", {}),
    "neither a workbook nor": (b"\x89PNG\r\n", {}),
    "JSON": ('[{"x": 1}]', {}),
    "damaged workbook": (b"\xd0\xcf\x11\xe0", {}),
    "another kind of zip": (zipped(), {}),
    "cut short": (gzip.compress(CLEAN.encode())[:20], {}),
    "nearest names are 'sold'": (CLEAN, {"target": "solds"}),
    "from 0 to 2": (CLEAN, {"target": 3}),
    "cannot be ignored": (CLEAN, {"ignore": "sold"}),
    "both categorical": (CLEAN, {"categorical": 0, "numeric": 0}),
    "no encoding": (CLEAN, {"encoding": "klingon"}),
    "'flats'": (workbook(flats=ROWS), {"sheet": "houses"}),
    "No row has a value": ("x,y\n1,\n2,\n", {}),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_the_cause(message):
    with pytest.raises(ValueError, match=message):
        read(REFUSED[message][0], **REFUSED[message][1])


def test_no_such_file_names_the_folder_and_the_nearest(tmp_path):
    (tmp_path / "flats.csv").touch()
    with pytest.raises(FileNotFoundError, match=r"flats\.csv") as caught:
        read_table(tmp_path / "flat.csv")
    assert str(tmp_path) in str(caught.value)


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: b"1" * 50_000_001, "50,000,000 bytes"),
        (lambda: gzip.compress(b"1" * 50_000_001, 1), "bytes, unpacked"),
        (lambda: b"1,2,3\n" * 1_700_000, "5,000,000 cells"),
        (lambda: b"1 2 3\n" * 1_700_000, "5,000,000 cells"),
        (lambda: b"1," * 20_001, "20,000 columns"),
    ],
)
def test_size_limits(make, limit):
    with pytest.raises(ValueError, match=limit):
        read(make())


def test_findings_are_pointed_out_and_nothing_is_dropped():
    rows = [f"{i},C{i},7,{i % 3},{['AA', 'Aa', 'aa'][i % 3]},{'ab'[i % 2]}" for i in range(1, 13)]
    data = read("\n".join(["id,name,same,x,colour,y", *rows, rows[0], "13,C13,7,1,aa,", "14,C14,7,1,aa,NA"]))
    assert data.X.shape == (13, 5)
    assert len(data.categories["colour"]) == 3
    for finding in (
        "ignore=['id', 'name']",
        "of no use: 'same'",
        "1 duplicate row, such as line 14, which repeats line 2",
        "kept apart",
        "Left out 2 rows with no target, the first in line 15",
        "keep=['', 'NA']",
    ):
        assert finding in repr(data)
    assert "missing=[-999]" in repr(column(1, 2, 3, -999))
    assert np.isnan(column(1, 2, "-999.0", missing=[-999]).X[2, 0])


def test_targets():
    text = "a,b,c\n" + "".join(f"{i},{i % 2},{i / 2}\n" for i in range(30))
    assert [read(text, target).y.dtype.kind for target in "abc"] == ["f", "i", "f"]
    assert read(text, "b", numeric="b").y.dtype.kind == "f"
    assert read(text, "a", categorical="a").y.tolist() == list(range(30))
    assert read(text, [0, "C"]).y[3].tolist() == [3, 1.5]
    assert read(text, None).X.shape == (30, 3)


def test_a_frame_keeps_every_row_and_its_types():
    assert len(read_table(pd.DataFrame([[0, 1], [2, 3]]))) == 2  # its first row equals its names
    days = pd.to_datetime(["1970-01-03", None])
    frame = pd.DataFrame(
        {"a": pd.array([None, 2]), "b": pd.Categorical([7, 8]), "c": days, "d": [1e20, 1.234]}
    )
    data = read_table(frame, None)
    assert_array_equal(data.X, [[np.nan, 0, 2, 1e20], [2, 1, np.nan, 1.234]])
    assert data.categories == {"b": ["7", "8"]}


@pytest.mark.parametrize("encoding", ["cp1250", "iso-8859-2", "cp852", "utf-16-le"])
def test_an_encoding_with_no_mark_is_never_guessed(encoding):
    content = "town,y\nŁódź,a\nPoznań,b\n".encode(encoding)
    with pytest.raises(ValueError, match="encoding="):
        read(content)
    assert read(content, encoding=encoding).column("town").tolist() == ["Łódź", "Poznań"]


@pytest.mark.parametrize("responses", [1, 2, 20])
@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("target", [-1, "Q2"])
def test_a_survey_has_several_rows_of_headings(responses, ids, target):
    text = "EndDate,Finished,Q1,Q2\nEnd Date,Finished,Your age?,Do you walk?\n"
    text += ",".join(['"{""ImportId"":""QID""}"'] * 4) + "\n" if ids else ""
    data = read(text + "".join(f"1970-01-02,True,{i},{'yn'[i % 2]}\n" for i in range(responses)), target)
    assert data.feature_names == ["EndDate", "Finished", "Q1"]
    assert data.X.tolist() == [[1, 0, i] for i in range(responses)]


def test_the_row_that_has_the_target_holds_the_names():
    assert read("x,2020,2021\n1,5,6\n2,7,9\n", "2021").y.tolist() == [6, 9]
    assert read("made by,on,for\nus,Monday,you\n" + CLEAN, "sold").feature_names == ["size", "town"]
    assert_clean(read("sold\ntarget,sold\n" + CLEAN, "sold"))
    assert read("text,spam\nhi,ham\nwin,spam\nyo,ham\n", "spam").y.tolist() == ["ham", "spam", "ham"]
    with pytest.raises(ValueError, match="no such column"):
        read(CLEAN, "yes")


def test_a_first_row_that_echoes_the_names_can_be_data():
    assert len(read("cat,dog,y\n" + "cat,dog,a\nnone,none,b\n" * 3, "y")) == 6


def test_lines_above_the_header_have_no_say():
    assert_clean(read('"Some" words; and more\n' * 1500 + CLEAN, header=1501))
    assert len(read("Some words about these flats\n" * 300 + CLEAN + BODY * 99)) == 400


def test_cells_of_hundreds_of_lines():
    letter = "Dear all, hello\n" * 450
    assert read("y;text\n" + f'a;"{letter}"\nb;"{letter}"\n' * 2, "y").y.tolist() == list("abab")


def test_a_second_heading_under_some_of_the_names():
    assert read("id,Age?,Walk?\n,Open-Ended,Response\n1,20,y\n2,30,n\n3,40,y\n").y.tolist() == ["y", "n", "y"]


def test_a_few_times_of_day_are_classes():
    assert read("x,slot\n1,9:00\n2,14:00\n3,9:00\n").y.tolist() == ["9:00", "14:00", "9:00"]


@pytest.mark.parametrize("separator", "\t|")
def test_quotes_that_are_only_text_swallow_no_row(separator):
    texts = ['"Come', "at six", 'or seven"', '"Soon" he said', 'a 5" nail']
    data = read("".join(f"{'ab'[i % 2]}{separator}{text}\n" for i, text in enumerate(texts)), 0)
    assert data.column("column 2").tolist() == texts
    assert read(f'y{separator}x\na{separator}"1\n2"\nb{separator}c\n', 0).column("x").tolist() == [
        "1\n2",
        "c",
    ]


def test_codes_are_categories_though_most_are_digits():
    cells = [str(1000 + i) for i in range(9)]
    for codes in (["A/5 211", "PC 175"], ["85123A", "71053B"], ["c12", "c13"]):
        assert column(*cells, *codes).column("x").tolist() == cells + codes
    for strays in (["about 500", "About 600"], ["USD 500", "USD 600"], ["120K", "<5"], ["O12"]):
        with pytest.raises(ValueError, match="Line 11"):
            column(*cells, *strays)


def test_words_in_another_case_are_one_label_and_codes_are_not():
    assert column("Yes", "yes", "yes", "NO", "no.", "NO").categories["x"] == ["NO", "yes"]
    assert column("Polish", "polish", keep="Polish").categories["x"] == ["Polish", "polish"]
    for codes in (["AA", "Aa", "aa"], ["AABB", "AaBb", "aabb"], ["A", "Y", "a", "y"]):
        assert column(*codes).categories["x"] == codes


def test_a_remedy_works_when_pasted():
    cells = [*range(12), "#" * 255, "it's lost", "a\\b"]
    with pytest.raises(ValueError, match="missing=") as caught:
        column(*cells)
    missing = ast.literal_eval(re.search(r"missing=(\[.*?\])", str(caught.value))[1])
    assert_array_equal(column(*cells, missing=missing).X[:, 0], [*range(12), *[np.nan] * 3])
    text = "".join(f"{'long name ' * 6}{j}," for j in range(13)) + "y\n"
    text += "".join(f"n{i}," * 13 + f"{i % 2}\n" for i in range(12))
    ignore = ast.literal_eval(re.search(r"ignore=(\[.*?\])", repr(read(text)))[1])
    assert len(read(text, ignore=ignore).feature_names) == 1


def test_durations_are_days_in_a_frame_its_csv_file_and_a_workbook():
    spans = pd.to_timedelta([0, 6, 48, -6, None], "h")
    frame = pd.DataFrame({"stay": spans, "y": list("ababa")})
    rows = [["stay", "y"], *([None if pd.isna(span) else span, y] for span, y in frame.to_numpy())]
    for data in (read_table(frame), read(frame.to_csv(index=False)), read(workbook(a=rows))):
        assert_array_equal(data.X[:, 0], [0, 0.25, 2, -0.25, np.nan])
    with pytest.raises(ValueError, match="'59:30' is not"):  # minutes, most likely
        column(*(f"1:{minutes}:00" for minutes in range(10, 22)), "59:30")


def test_like_lines_up_columns_and_codes():
    new = read("who;TOWN;size\nA;ulm;2,5\nB;Bonn;900\n", like=read(CLEAN))
    assert_array_equal(new.X, [[2.5, 1], [900, np.nan]])
    assert (new.feature_names, new.categories, new.y.shape) == (
        ["size", "town"],
        {"town": ["Köln", "Ulm"]},
        (2, 0),
    )
    for note in ("Not seen before in 'town': 'Bonn'", "'who'", "1 value far outside"):
        assert note in repr(new)


def test_like_keeps_kinds_options_and_every_row():
    old = read("code,x,y\nA,1,a\nB,-9,b\n7,2,a\n", missing=[-9])
    assert_array_equal(read("code,x,y\n7,-9,\n7,3,a\n", like=old).X, [[0, np.nan], [0, 3]])
    assert read("code,x,y\n7,1,b\n", like=old).y.tolist() == ["b"]
    assert read("2,Ulm\n", like=read(BODY)).X.tolist() == [[2, 1]]
    with pytest.raises(ValueError, match="lacks 1 column: 'x'"):
        read("code,z\nA,1\n", like=old)
    with pytest.raises(ValueError, match="is in lb here, but was in kg"):
        column("3 lb", "4 lb", like=column("3 kg", "4 kg"))


def test_like_a_bundled_set():
    penguins = load("penguins")
    frame = pd.read_csv(bundled("data") / "penguins.csv.gz").iloc[-5:, ::-1]
    assert_array_equal(read_table(frame, like=penguins).X, penguins.X[-5:])
