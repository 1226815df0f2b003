"""Releasing and marking homework. DTML_IDS=100 tries the marks' fairness on that many students."""

import codecs
import csv
import json
import os
import re
import runpy
import shutil
import time
import tomllib
import zipfile
from pathlib import Path
from unittest.mock import create_autospec

import nbformat
import numpy as np
import openpyxl
import psutil
import pytest
from otter.grade import containers
from otter.grade.utils import TimeoutException
from otter.test_files import GradingResults
from otter.test_files.exception_test import ExceptionTestFile
from scipy.linalg import cho_factor, cho_solve
from sklearn.linear_model import RidgeCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import dtml
from dtml.course.cli import main
from dtml.course.homework import running
from dtml.course.homework.checks import require_step
from dtml.course.homework.release import Release, read_notebook, tagged
from dtml.course.homework.roster import Student, named_in, read_class
from dtml.course.homework.truth import Truth
from dtml.decision.rules import apply_rule

ROOT = Path(__file__).parents[2]
MASTERS = {path.stem: path for path in sorted(ROOT.glob("notebooks/homework/*.ipynb"))}
FIRST = "hw1_decisions"
IDS = int(os.environ.get("DTML_IDS", 4))
CLASS = "id,name\n001,Endless\n007,=1+1\n008,Copier\n009,Blank\n010,Absent\n"
each_assignment = pytest.mark.parametrize("name", MASTERS)


def homework(*words):
    return main(["homework", *map(str, words)])


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a course")
    (folder / "class.csv").write_text(CLASS)
    assert len(MASTERS) == 4
    for master in MASTERS.values():
        assert homework("release", master, folder / "class.csv", "--folder", folder / "homework") == 0
    return folder / "homework"


@pytest.fixture
def home(released, tmp_path, monkeypatch):
    """A copy to change, beside an empty folder for submissions."""
    # jsonschema does without this optional module, whose import is half the time of a run of Otter.
    (tmp_path / "rfc3987_syntax.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(ROOT)]))
    (tmp_path / "in").mkdir()
    return shutil.copytree(released, tmp_path / "homework")


def given(home, name, student):
    return read_notebook(home / name / "students" / student / f"{name}.ipynb")


def solutions(name):
    """The master's cells that build, decide and claim."""
    cells = read_notebook(MASTERS[name]).cells
    return [cell.source for cell in cells if cell.cell_type == "code" and "# SOLUTION" in cell.source]


def filled(notebook, answers):
    gaps = [cell for cell in notebook.cells if cell.cell_type == "code" and "= ..." in cell.source]
    for cell, answer in zip(gaps, answers, strict=True):
        cell.source = answer
    return notebook


def hand_in(home, file, notebook):
    path = home.parent / "in" / file
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)


def mark(home, name, *options):
    assert homework("mark", home / name, home.parent / "in", *options) == 0
    with (max((home / name).glob("marks-*")) / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def run(*code):
    names = {"__name__": "__main__", "np": np, "dtml": dtml}
    exec("\n".join(code), names)
    return names


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


# From the class list to the table of marks


@each_assignment
def test_an_honest_a_copied_a_blank_and_an_endless_submission(name, home, tmp_path, monkeypatch):
    looping, kernels, wait = tmp_path / "looping", [], psutil.Popen.wait

    def until_it_loops(process, timeout=None):
        """The time limit falls once the loop has begun, however slow this machine is."""
        while timeout and process.poll() is None:
            if looping.exists() and looping.read_text():
                kernels.append(psutil.Process(int(looping.read_text())))
                looping.unlink()
                return wait(process, 0.2)
            time.sleep(0.1)
        return wait(process, timeout)

    monkeypatch.setattr(psutil.Popen, "wait", until_it_loops)
    loop = (
        f"import os, pathlib\npathlib.Path({str(looping)!r}).write_text(str(os.getpid()))\nwhile True: pass"
    )
    honest = filled(given(home, name, "007"), solutions(name))
    tagged(honest, "argument")[0].source = "Because of the costs."
    hand_in(home, "001.ipynb", filled(given(home, name, "001"), [loop, "", ""]))
    hand_in(home, f"007/{name}.ipynb", honest)
    hand_in(home, f"007/.ipynb_checkpoints/{name}-checkpoint.ipynb", given(home, name, "007"))
    hand_in(home, f"copier_008_5521_{name}.ipynb", honest)
    hand_in(home, "009.ipynb", given(home, name, "009"))

    table = mark(home, name, "--no-containers")
    assert [row["mark"] for row in table.values()] == ["0", "10", "0", "0", "0"]
    assert list(table["007"].values()) == ["007", "'=1+1", "10", "10", "4", "4", "2", ""]
    for student, word in {
        "001": "stopped",
        "008": "another student",
        "009": "blank",
        "010": "Nothing",
    }.items():
        assert word in table[student]["reason"]
        assert word in (home / name / "marks-1" / "feedback" / f"{student}.txt").read_text(encoding="utf-8")
    assert "Because of the costs." in (home / name / "marks-1" / "arguments.txt").read_text(encoding="utf-8")
    (kernel,) = kernels
    assert not kernel.is_running() or kernel.status() == psutil.STATUS_ZOMBIE


def test_copied_numbers_earn_nothing_and_an_error_costs_only_its_own_part(home):
    build, *_ = solutions(FIRST)
    theirs = run(tagged(given(home, FIRST, "007"), "data")[0].source, *solutions(FIRST))
    rule = dict(enumerate(theirs["rule"].predict(np.arange(24)[:, None]).tolist()))
    answers = [build.replace("argmin", "argmax"), "1 / 0", f"rule, claim = {rule}, {theirs['claim']}"]
    hand_in(home, "008.ipynb", filled(given(home, FIRST, "008"), answers))
    hand_in(home, "001.ipynb", filled(given(home, FIRST, "001"), ["import os; os._exit(1)", "", ""]))
    # This student checks before the class is written, and indexes a table by the integer codes.
    table = "\nactions = rule.predict(np.arange(24)[:, None])\nrule = lambda X: actions[X[:, 0]]"
    _, decide, argue = solutions(FIRST)
    answers = [f"grader.check('build')\n{build}", decide, argue + table]
    hand_in(home, "009.ipynb", filled(given(home, FIRST, "009"), answers))
    table = mark(home, FIRST, "--no-containers")
    assert [table["008"][part] for part in ("build", "decide", "argue")] == ["2", "0", "0"]
    assert "ZeroDivisionError" in table["008"]["reason"]
    assert (table["001"]["mark"], table["009"]["mark"]) == ("0", "10")
    assert "kernel" in table["001"]["reason"]
    feedback = (home / FIRST / "marks-1" / "feedback" / "008.txt").read_text(encoding="utf-8")
    assert "ours returns" in feedback
    assert "argmin" not in feedback


def test_the_time_limit_is_the_one_given(home):
    hand_in(home, "001.ipynb", filled(given(home, FIRST, "001"), ["while True: pass", "", ""]))
    assert "after 1 seconds" in mark(home, FIRST, "--no-containers", "--seconds", 1)["001"]["reason"]


def test_files_that_cannot_be_marked_get_a_reason(home, capsys):
    (home.parent / "in" / "001.ipynb").touch()
    (home.parent / "in" / "007.ipynb").write_text('{"cells": [')
    hand_in(home, "008.ipynb", given(home, "hw2_local", "008"))
    marked = home.parent / "in" / "008.ipynb"
    marked.write_bytes(codecs.BOM_UTF8 + marked.read_bytes())  # which is no reason
    for file in ("009.ipynb", "009 (1).ipynb"):
        hand_in(home, file, filled(given(home, FIRST, "009"), [f"# {file}", "", ""]))
    for file in ("stranger.ipynb", "001_007.ipynb"):
        hand_in(home, file, nbformat.v4.new_notebook())
    (home.parent / "in" / "010.pdf").write_text("%PDF")
    table = mark(home, FIRST, "--no-containers")
    words = ["empty", "cannot be read", "released to you", "2 copies", "No .ipynb"]
    assert [word in row["reason"] for word, row in zip(words, table.values(), strict=True)] == 5 * [True]
    assert [row["mark"] for row in table.values()] == ["0", "0", "0", "", "0"]
    printed = capsys.readouterr().out
    assert "'stranger.ipynb' was not marked" in printed
    assert "'001' or '007'" in printed
    assert "WITHOUT containers" in printed

    row = openpyxl.load_workbook(home / FIRST / "marks-1" / "marks.xlsx").active[3]
    assert [(cell.value, cell.data_type) for cell in row[:3]] == [("007", "s"), ("=1+1", "s"), (0, "n")]
    before = contents(home)
    assert mark(home, FIRST, "--no-containers") == table
    assert contents(home).items() > before.items()


def test_a_borrowed_notebook_stays_borrowed_with_ones_own_sample_in_it(home):
    borrowed = filled(given(home, FIRST, "007"), solutions(FIRST))
    tagged(borrowed, "data")[0].source = tagged(given(home, FIRST, "008"), "data")[0].source
    hand_in(home, "008.ipynb", borrowed)
    table = mark(home, FIRST, "--no-containers")
    assert "another student" in table["008"]["reason"]
    assert (table["008"]["mark"], table["007"]["mark"]) == ("0", "")


@pytest.fixture
def docker(monkeypatch):
    """Stands in for Otter's two calls to Docker, with their signatures."""
    monkeypatch.setattr(running, "has_docker", lambda: True)
    for function in (containers.build_image, containers.grade_submission):
        monkeypatch.setattr(containers, function.__name__, create_autospec(function))
    return containers.grade_submission


def test_containers_are_used_if_there_are_any_and_have_no_network(home, docker, capsys):
    docker.return_value = GradingResults.without_results(TimeoutException())
    for student in ("001", "007"):
        hand_in(home, f"{student}.ipynb", filled(given(home, FIRST, student), ["while True: pass", "", ""]))
    assert "after 300 seconds" in mark(home, FIRST)["001"]["reason"]
    assert docker.call_args.kwargs == {"timeout": 300, "network": False}
    assert "the same code: 001, 007." in capsys.readouterr().out


def test_a_misnamed_or_repeated_file_gives_nobody_a_zero(home, docker):
    docker.return_value = GradingResults.without_results(TimeoutException())  # which shows that it was run
    files = {
        "001": [f"{FIRST}.ipynb"],
        "007": ["007/Copy1.ipynb", "007/Copy2.ipynb"],
        "008": ["Copier_009_assignsubmission_file/mine.ipynb"],  # a platform's number that is also an id
        "010": ["009.ipynb"],
    }
    for student, names in files.items():
        for file in names:
            hand_in(home, file, filled(given(home, FIRST, student), ["pass", "", ""]))
    hand_in(home, f"007/{FIRST}.ipynb", given(home, FIRST, "007"))
    table = mark(home, FIRST)
    assert [student for student, row in table.items() if "stopped" in row["reason"]] == ["001", "007", "008"]
    assert (table["009"]["mark"], table["010"]["mark"]) == ("0", "")
    assert "009.ipynb" in table["010"]["reason"]


def test_a_broken_grader_gives_nobody_a_zero(home, docker, capsys):
    docker.return_value = GradingResults.without_results(RuntimeError())
    hand_in(home, "007.ipynb", filled(given(home, FIRST, "007"), solutions(FIRST)))
    assert homework("mark", home / FIRST, home.parent / "in") == 1
    assert "own solution fails" in capsys.readouterr().err
    assert not list(home.glob("*/marks*"))


# Releasing


@each_assignment
def test_the_truth_reaches_neither_the_student_nor_the_process_that_runs_their_code(name, released):
    secret, key = (released / "secret.txt").read_text().strip(), Release(released / name).keys()[1]
    (path,) = (released / name / "students" / "007").iterdir()
    text = path.read_text(encoding="utf-8")
    with zipfile.ZipFile(released / name / "grader" / "autograder.zip") as autograder:
        own = [file for file in autograder.namelist() if not file.startswith("files/dtml/")]
        graded = "".join(autograder.read(file).decode() for file in own)
        assert "files/dtml/course/homework/checks.py" in autograder.namelist()
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    assert [line for line in needed if f"- {line}\n" not in graded] == []

    hidden = {part: value for part, value in key.parameters.items() if part != "prior"}
    numbers = [repr(x) for value in hidden.values() for x in np.ravel(value).tolist()[:9] if len(repr(x)) > 9]
    assert numbers
    assert [word for word in [secret, str(key.seed), "def draw", *numbers] if word in text + graded] == []
    code = "\n".join(solutions(name))
    blocks = re.findall(r"# BEGIN SOLUTION.*?\n(.*?)# END SOLUTION", code, flags=re.S)
    lines = [*re.findall(r"(.*)  # SOLUTION", code), *"".join(blocks).splitlines()]
    sources = "\n".join(cell.source for cell in read_notebook(path).cells if cell.cell_type == "code")
    assert [line for line in lines if line.strip() and line.strip() in sources] == []
    assert [word for word in ("require_step", "CASES", "to expect", "example(") if word in text] == []


def test_the_truth_depends_on_the_secret_the_assignment_and_the_id():
    truth = Truth(MASTERS[FIRST].with_suffix(".py"))
    draws = [(b"a", "x", "007"), (b"b", "x", "007"), (b"a", "y", "007"), (b"a", "x", "7"), (b"a", "x", "007")]
    keys = [truth.draw(secret, name, Student(student)) for secret, name, student in draws]
    assert keys[0] == keys[-1]
    assert len({json.dumps(key.parameters) for key in keys}) == len({key.stamp for key in keys}) == 4


def test_a_second_release_only_adds(home, tmp_path, capsys):
    (home / FIRST / "students" / "007" / f"{FIRST}.ipynb").write_text("work in progress")
    before = contents(home)
    (home / FIRST / "students" / "008" / f"{FIRST}.ipynb").unlink()
    master = Path(shutil.copy(MASTERS[FIRST], tmp_path))
    master.with_suffix(".py").write_text("raise SystemExit")
    (tmp_path / "class.csv").write_text(CLASS.replace("010,Absent", "../../late,Late"))
    assert homework("release", master, tmp_path / "class.csv", "--folder", home) == 0
    assert contents(home).items() > before.items()
    assert len(list(home.glob(f"{FIRST}/students/*/*.ipynb"))) == 6
    printed = capsys.readouterr().out
    assert "has changed" in printed
    assert "'010'" in printed


def test_the_secret_is_private_and_a_weak_one_is_refused_and_kept(released, home, capsys):
    assert os.name == "nt" or (released / "secret.txt").stat().st_mode & 0o077 == 0
    (home / "secret.txt").write_text("password")
    assert homework("release", MASTERS[FIRST], released.parent / "class.csv", "--folder", home) == 1
    assert "64 random" in capsys.readouterr().err
    assert (home / "secret.txt").read_text() == "password"


# Class lists and file names


@pytest.mark.parametrize(
    "content",
    [
        "id,name\n007,Zoë Lee\n7,NA\n".encode(),
        "Autumn term\r\n\r\nName;Student ID\r\nZoë Lee; 007\r\n;\r\nNA;7\r\n".encode(),
        "First name\tSurname\tID number\tEmail\nZoë\tLee\t007\ta\nNA\t\t7\tb\n".encode("utf-16"),
        "Last Name,First Name,Username,Student ID\nLee,Zoë,007,\n,NA,7,\n".encode(),
        "Student,ID,Quiz\n    Points Possible,,10\nZoë Lee,007,3\nNA,7,4\n".encode("utf-8-sig"),
    ],
)
def test_a_class_list_as_people_save_it(content, tmp_path):
    (tmp_path / "class.csv").write_bytes(content)
    assert read_class(tmp_path / "class.csv")[0] == [Student("007", "Zoë Lee"), Student("7", "NA")]


def test_an_older_encoding_has_to_be_named(tmp_path):
    (tmp_path / "class.csv").write_bytes("id;name\n1;Łucja\n".encode("cp1250"))
    with pytest.raises(ValueError, match="--encoding"):
        read_class(tmp_path / "class.csv")
    assert read_class(tmp_path / "class.csv", encoding="cp1250")[0] == [Student("1", "Łucja")]


def test_a_workbook_and_a_single_column(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Matrikel", "id"], ["007", 1], [120345, 2]):
        book.active.append(row)
    book.save(tmp_path / "class.xlsx")
    (tmp_path / "class.txt").write_text("Student ID\n007\n120345\n")
    students = [Student("007"), Student("120345")]
    assert (
        read_class(tmp_path / "class.xlsx", "matrikel")[0]
        == read_class(tmp_path / "class.txt")[0]
        == students
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,name\nab,A\nx,B\nAB,C\n", "line 4: the id 'AB' is also in line 2"),
        ("id,name\n1,A\n,B\n", "line 3: 'B' has no id"),
        ("007,A\n008,B\n", "--id"),
        ("id,name\n", "no students"),
        (f"id\n{200 * 'x'}\n", "too long"),
    ],
)
def test_a_faulty_class_list_releases_nothing(text, cause, tmp_path, capsys):
    (tmp_path / "class.csv").write_text(text)
    assert homework("release", MASTERS[FIRST], tmp_path / "class.csv", "--folder", tmp_path / "out") == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_ids_stay_text_in_file_names():
    ids = ["007", "a.b@c.org", "..", "../x", "CON", "-rf", "a b;$(c)", "%2E"]
    names = ["007", "a.b@c.org", "%2E%2E", "%2E.%2Fx", "%63on", "%2Drf", "a%20b%3B%24%28c%29", "%252e"]
    assert [Student(one).file_name for one in ids] == names


@pytest.mark.parametrize(
    ("entry", "owners"),
    [
        ("7.ipynb", ["7"]),
        ("lee_007_991_hw1_decisions.ipynb", ["007"]),
        ("ANN.LEE_hw1.ipynb", ["ann.lee"]),
        ("Zoe\u0308 Roy_4411_assignsubmission_file", ["ann"]),
        ("12%2F3", ["12/3"]),
        ("hw7.ipynb", []),
        ("hw1_decisions (7).ipynb", []),
        ("lee_007_991_ann.ipynb", ["007", "ann"]),
    ],
)
def test_whose_a_submission_is(entry, owners):
    students = [Student("7"), Student("007"), Student("ann", "Zoë Roy"), Student("ann.lee"), Student("12/3")]
    assert [student.id for student in named_in(entry, students)] == owners


# The assignments


@each_assignment
def test_the_public_tests_pass_the_solution_and_not_the_skeleton(name, released):
    notebook = given(released, name, "007")
    data = tagged(notebook, "data")[0].source
    skeleton = [cell.source for cell in notebook.cells if cell.cell_type == "code" and "= ..." in cell.source]
    for code, passes in [(solutions(name), True), (skeleton, False)]:
        names = run(data, *code)
        for source in notebook.metadata.otter.tests.values():
            tests = ExceptionTestFile.from_string(source)
            tests.run(names)
            assert {result.passed for result in tests.test_case_results} == {passes}, tests.summary()
            assert passes or all("not written yet" in result.message for result in tests.test_case_results)


@each_assignment
def test_a_master_runs_for_its_author(name, monkeypatch):
    monkeypatch.chdir(MASTERS[name].parent)
    cells = [cell.source for cell in read_notebook(MASTERS[name]).cells if cell.cell_type == "code"]
    names, truth = run(*cells), runpy.run_path(f"{name}.py")
    for word, limit in {"Up to": truth["FULL"], "all 4 marks,": truth["NONE"]}.items():
        assert f"{word} {limit:.0%}" in MASTERS[name].read_text(encoding="utf-8")
    assert names["claim"] > 0


STEPS = {
    FIRST: ("Inspector", "likelihoods", "posterior"),
    "hw2_local": ("Screened", "features", "shares"),
    "hw3_models": ("KernelBoost", "kernel", "probability"),
    "hw4_regularization": ("Orderer", "path", "forecast"),
}
SLIPS = [  # and how many of the three steps each leaves right
    (FIRST, "in self.costs.outcomes", "in np.unique(self.y)", 0),
    (FIRST, " * self.prior", "", 1),
    (FIRST, "risks.argmin(axis=1)", "self.posterior(X).argmax(axis=1)", 2),
    ("hw2_local", "[np.diff(column[order]) > 0]", "", 0),
    ("hw2_local", "np.sort(np.argsort(gains)[-self.keep :])", "np.argsort(gains)[-self.keep :]", 2),
    ("hw2_local", " / self.sd ", " ", 0),
    ("hw2_local", "np.array(self.costs.outcomes)", "np.unique(y)", 1),
    ("hw3_models", " + dots + 1", "", 0),
    ("hw3_models", "self.costs.outcomes[1]", "np.unique(y)[1]", 1),
    ("hw3_models", "range(self.rounds)", "range(1)", 1),
    ("hw3_models", "[1 - q, q]", "[q, 1 - q]", 2),
    ("hw4_regularization", "mean, sd = X.mean(axis=0), X.std(axis=0)", "mean, sd = X.mean(axis=0), 1", 0),
    ("hw4_regularization", "X[~out], y[~out]", "X, y", 1),
    ("hw4_regularization", ', method="inverted_cdf"', "", 2),
]


def right_steps(name, learner, folder, monkeypatch):
    monkeypatch.chdir(folder)
    cells = tagged(read_notebook(MASTERS[name]), "hidden")
    Path("hidden.txt").write_text("\n".join(cell.source for cell in cells), encoding="utf-8")
    right = 0
    for step in (*STEPS[name][1:], "predict"):
        try:
            require_step(learner, step)
        except AssertionError:
            continue
        right += 1
    return right


@pytest.mark.parametrize(("name", "old", "new", "right"), SLIPS)
def test_a_slip_loses_its_steps(name, old, new, right, tmp_path, monkeypatch):
    assert old in solutions(name)[0]
    learner = run(solutions(name)[0].replace(old, new))[STEPS[name][0]]
    assert right_steps(name, learner, tmp_path, monkeypatch) == right


def test_feedback_shows_a_row_that_is_wrong(tmp_path, monkeypatch):
    learner = run(solutions("hw2_local")[0].replace("std(axis=0)", "std(axis=0, ddof=1)"))["Screened"]
    assert right_steps("hw2_local", learner, tmp_path, monkeypatch) == 2
    with pytest.raises(AssertionError, match=r"returns \[\[.*ours returns \[\["):
        require_step(learner, "features")


def test_overlooking_the_costs_or_the_prior_costs_most_of_the_marks_for_deciding():
    truth, earned = Truth(MASTERS[FIRST].with_suffix(".py")), []
    for student in range(IDS):
        key = truth.draw(b"", FIRST, Student(str(student)))
        v, codes = run(key.cell, *solutions(FIRST)), np.arange(24)[:, None]
        seen, costs = v["rule"].likelihoods(codes), v["costs"]
        scores = [-seen @ costs.matrix, seen * v["prior"], seen]  # without the prior, the costs, and both
        rules = np.array(costs.actions)[np.argmax(scores, axis=2)]
        earned.append([truth.mark_rule(key, {"said": r[truth.queries(key)[:, 0]]}).earned for r in rules])
    print(f"\nMean marks without the prior, the costs, and both: {np.mean(earned, axis=0).round(2)}")
    assert np.mean(earned, axis=0).max() < 2


@each_assignment
def test_borrowed_learners_and_the_lessons_solutions_earn_nothing(name, tmp_path, monkeypatch):
    ours = run(solutions(name)[0])[STEPS[name][0]]
    assert right_steps(name, ours, tmp_path, monkeypatch) == 3
    for library in (dtml.KNNRegressor(1), KNeighborsClassifier(1)):

        class Wrapper(ours):
            def fit(self, X, y, library=library):
                library.fit(X, np.arange(len(X)) % 2)
                return super().fit(X, y)

        assert right_steps(name, Wrapper, tmp_path, monkeypatch) == 0
    lessons = [runpy.run_path(str(path)) for path in ROOT.glob("notebooks/exercises/lesson[01]*.py")]
    pasted = [dtml.judges.class_from(lesson["SOLUTION"]) for lesson in lessons if "SOLUTION" in lesson]
    assert {right_steps(name, learner, tmp_path, monkeypatch) for learner in pasted} == {0}


@each_assignment
def test_the_hidden_cases_agree_with_the_statement_worked_another_way(name):
    """By loops or by scikit-learn, which also round differently, so a tie in a case would show."""
    names = run(*(cell.source for cell in tagged(read_notebook(MASTERS[name]), "hidden")))
    for case in names["CASES"]:
        X, y, queries = case.arguments
        said = names["OURS"](**case.keywords).fit(X, y).predict(queries)
        assert said.tolist() == pytest.approx(list(BY_THE_STATEMENT[name](X, y, queries, **case.keywords)))


def by_counting(X, y, queries, costs, prior):
    weights = sum((y == name) * p / np.sum(y == name) for name, p in zip(costs.outcomes, prior, strict=True))
    losses = {action: weights * costs(y, np.full(len(y), action)) for action in costs.actions}
    for (code,) in queries:
        yield min(costs.actions, key=lambda action: losses[action][X[:, 0] == code].sum())


def by_stumps_and_neighbours(X, y, queries, costs, keep=2, k=19):
    stumps = [DecisionTreeClassifier(max_depth=1).fit(column[:, None], y).tree_ for column in X.T]
    kept = np.argsort([stump.impurity[1:] @ stump.n_node_samples[1:] for stump in stumps])[:keep]
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(k)).fit(X[:, kept], y)
    return decided(model, queries[:, kept], costs)


def decided(model, queries, costs):
    columns = [list(model.classes_).index(outcome) for outcome in costs.outcomes]
    return costs.decide(model.predict_proba(queries)[:, columns]).tolist()


def by_adding_fits(X, y, queries, costs, gamma=1, lam=1, rounds=10, rate=3):
    both, f = np.vstack([X, queries]), np.zeros(len(X) + len(queries))
    K = rbf_kernel(both, X, gamma) + both @ X.T + 1
    ridge = cho_factor(K[: len(X)] + lam * np.eye(len(X)))
    for _ in range(rounds):
        g = (y == costs.outcomes[1]) - 1 / (1 + np.exp(-f[: len(X)]))
        f += rate * (K @ cho_solve(ridge, g))
    return [costs.decide([1 - q, q]) for q in 1 / (1 + np.exp(-f[len(X) :]))]


def by_out_of_fold_ridge(X, y, queries, costs, lams=(1, 10, 100, 1000), folds=3):
    models = [make_pipeline(StandardScaler(), RidgeCV([lam])) for lam in lams]
    residuals = [
        y - cross_val_predict(m, X, y, cv=PredefinedSplit(np.arange(len(y)) % folds)) for m in models
    ]
    best = np.argmin([np.mean(r**2) for r in residuals])
    margin = min(r for r in residuals[best] if np.mean(residuals[best] <= r) >= costs.tau)
    return models[best].fit(X, y).predict(queries) + margin


BY_THE_STATEMENT = dict(
    zip(MASTERS, [by_counting, by_stumps_and_neighbours, by_adding_fits, by_out_of_fold_ridge], strict=True)
)


@each_assignment
def test_a_right_solution_gets_full_marks_and_a_constant_rule_none(name):
    truth, shares, copies, neighbour = Truth(MASTERS[name].with_suffix(".py")), [], [], None
    for student in range(IDS):
        key = truth.draw(b"", name, Student(str(student)))
        v, queries = run(key.cell, *solutions(name)), truth.queries(key)
        X, y, costs = v["X"], v["y"], v["costs"]
        if name == FIRST:
            other = np.array(list(by_counting(X, y, np.arange(24)[:, None], costs, v["prior"])))
            other = other[queries[:, 0]]
        else:
            other = BY_THE_STATEMENT[name](X, y, queries, costs)
        right = [apply_rule(v["rule"], queries), other]
        shares.append([np.divide(*truth.excess_risks(key, said)) for said in right])
        assert truth.mark_claim(key, {"claim": float(v["claim"])}).earned == 2

        constants = costs.actions if y.dtype.kind == "U" else np.quantile(y, [0.5, 0.8, costs.tau, 0.95])
        assert {truth.mark_rule(key, {"said": [c] * len(queries)}).earned for c in constants} == {0}
        if neighbour:
            copied = {"said": apply_rule(neighbour["rule"], queries), "claim": float(neighbour["claim"])}
            earned = truth.mark_rule(key, copied).earned, truth.mark_claim(key, copied).earned
            copies += [earned] if any(earned) else []
        neighbour = v

    middle, worst = np.quantile(shares, [0.5, 1], axis=0).round(3)
    print(f"\n{name}, {IDS} ids. Shares: median {middle}, worst {worst}. Copies earned: {copies}")
    assert np.max(shares) <= truth.names["FULL"]
    assert len(copies) <= IDS / 50


def test_one_students_table_of_actions_hardly_ever_suits_another():
    truth, codes = runpy.run_path(str(MASTERS[FIRST].with_suffix(".py"))), np.arange(24)
    drawn = [truth["draw"](np.random.default_rng(seed)) for seed in range(500)]
    risks = np.array([np.multiply(each["likelihoods"], each["prior"]) @ each["matrix"] for each in drawn])
    regrets = risks - risks.min(axis=2, keepdims=True)  # (students, codes, actions)
    excess = regrets[:, codes, risks.argmin(axis=2)].sum(axis=2)  # of each student's rule, for each student
    shares = excess / regrets.sum(axis=1).min(axis=1, keepdims=True)
    assert not shares.diagonal().any()
    assert np.mean(shares[~np.eye(500, dtype=bool)] < truth["NONE"]) < 1e-4


@pytest.mark.parametrize("said", [[1.0, 2.0], "ship", [None] * 2000, [float("nan")] * 2000, {"a": 1}])
@pytest.mark.parametrize("name", [FIRST, "hw4_regularization"])
def test_what_is_no_prediction_earns_nothing(name, said, released):
    release = Release(released / name)
    assert release.truth.mark_rule(release.keys()[0], {"said": said}).earned == 0
