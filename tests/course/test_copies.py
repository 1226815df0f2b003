import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from dtml.base.files import bundled
from dtml.course import cli
from dtml.course.copies import RECORD, update_copies

FORMAT_1 = Path(__file__).with_name("format_1")


def write(path, *sources, outputs=()):
    path.parent.mkdir(exist_ok=True)
    cells = [{"cell_type": "code", "source": source, "outputs": list(outputs)} for source in sources]
    path.write_text(json.dumps({"cells": cells}), encoding="utf-8")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def course(tmp_path):
    for name in ("00_a", "01_b"):
        write(tmp_path / "course" / f"{name}.ipynb", "η = 1\nη")
    return tmp_path / "course"


@pytest.fixture
def mine(course, tmp_path):
    assert update_copies(course, tmp_path / "mine").added == ["00_a.ipynb", "01_b.ipynb"]
    return tmp_path / "mine"


def test_new_lessons_arrive_untouched_ones_are_updated_and_edited_ones_are_kept(course, mine):
    write(mine / "00_a.ipynb", ["η = 1\n", "η"], "", outputs=["it was only run"])
    write(mine / "01_b.ipynb", "my answer")
    work = (mine / "01_b.ipynb").read_bytes()
    assert vars(update_copies(course, mine)) == {"added": [], "updated": [], "outdated": [], "notes": []}
    assert b"only run" in (mine / "00_a.ipynb").read_bytes()

    for name in ("00_a", "01_b", "02_c"):
        write(course / f"{name}.ipynb", "second edition")
    report = update_copies(course, mine)
    assert (report.added, report.updated, report.outdated) == (["02_c.ipynb"], ["00_a.ipynb"], ["01_b.ipynb"])
    assert update_copies(course, mine).outdated == ["01_b.ipynb"]
    assert (mine / "00_a.ipynb").read_bytes() == (course / "00_a.ipynb").read_bytes()

    (mine / "01_b.ipynb").rename(mine / "my work.ipynb")
    assert update_copies(course, mine).added == ["01_b.ipynb"]
    assert (mine / "my work.ipynb").read_bytes() == work


@pytest.mark.parametrize("record", [None, b"", b"[]", b'{"format": 1}', b"\xff\xfe\x00"])
def test_without_a_usable_record_nothing_is_overwritten(course, mine, record):
    (mine / RECORD).unlink()
    if record is not None:
        (mine / RECORD).write_bytes(record)
    write(course / "00_a.ipynb", "second edition")
    before = (mine / "00_a.ipynb").read_bytes()
    assert update_copies(course, mine).outdated == ["00_a.ipynb"]
    assert (mine / "00_a.ipynb").read_bytes() == before
    assert contents(mine).get(f"{RECORD}.damaged") == record


def test_a_damaged_notebook_is_left_for_its_owner_to_rescue(course, mine):
    (mine / "00_a.ipynb").write_text('{"cells": [{"source": "half of my wo')
    write(course / "00_a.ipynb", "second edition")
    before = contents(mine)
    assert "cannot be read" in update_copies(course, mine).notes[0]
    assert contents(mine) == before


def test_a_record_from_the_future_changes_nothing(course, mine):
    (mine / RECORD).write_text('{"format": 2}')
    before = contents(mine)
    with pytest.raises(ValueError, match="newer dtml"):
        update_copies(course, mine)
    assert contents(mine) == before


def test_an_interrupted_update_loses_nothing_and_can_be_repeated(course, mine, monkeypatch):
    write(course / "00_a.ipynb", "second edition")
    before = contents(mine)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            update_copies(course, mine)
    assert contents(mine) == before
    assert update_copies(course, mine).updated == ["00_a.ipynb"]


def test_a_folder_in_format_1_is_still_understood(course, tmp_path):
    """format_1/ is as a student left it: 00 was only run, and 01 was edited. Never regenerate it."""
    (folder := tmp_path / "old").mkdir()
    for name, content in contents(FORMAT_1).items():
        (folder / name.removesuffix(".saved")).write_bytes(content)
    for name in ("00_a", "01_b"):
        write(course / f"{name}.ipynb", "second edition")
    report = update_copies(course, folder)
    assert (report.updated, report.outdated) == (["00_a.ipynb"], ["01_b.ipynb"])
    assert (folder / "01_b.ipynb").read_bytes() == (FORMAT_1 / "01_b.ipynb.saved").read_bytes()


def test_the_command_with_spaces_and_greek_under_an_ascii_locale(tmp_path):
    folder = tmp_path / "my λ lessons"
    env = {
        **os.environ,
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONIOENCODING": "ascii",
    }
    for _ in range(2):
        subprocess.run([sys.executable, "-m", "dtml", "init", folder], env=env, check=True)
    originals = {path.name: path.read_bytes() for path in bundled("notebooks").glob("*.ipynb")}
    assert {name: content for name, content in contents(folder).items() if name != RECORD} == originals


def test_the_student_is_told(course, mine, monkeypatch, capsys):
    monkeypatch.setattr(cli, "bundled", lambda _: course)
    write(mine / "00_a.ipynb", "my answer")
    write(course / "00_a.ipynb", "second edition")
    assert cli.main(["init", str(mine)]) == 0
    assert "00_a.ipynb: you have edited it, and the course has a newer version" in capsys.readouterr().out
    assert cli.main(["init", str(mine / "00_a.ipynb")]) == 1
    assert "is a file" in capsys.readouterr().err


def test_authors_get_the_originals_and_no_record(capsys):
    assert cli.main(["init", str(bundled("notebooks"))]) == 0
    assert "originals" in capsys.readouterr().out
    assert not (bundled("notebooks") / RECORD).exists()
