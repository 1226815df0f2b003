"""Forms among the cells of a real IPython: what they remember, and what may be saved after they change."""

import sys
import threading
import time

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import dtml
from tests.widgets.screen import tell
from tests.widgets.uploads import send

OLD = "id,x,mark,sold\n" + "".join(
    f"{i},{i}.5,{'ab'[i % 2]},{'yes' if i > 19 else 'no'}\n" for i in range(40)
)
NEW = "id,x,mark,sold\n77,3,a,\n78,35,b,\n"
CELLS = {
    "first": "import dtml\nfirst = dtml.FileForm()",
    "costs": "data = first.data\ncosts = dtml.CostForm(data)",
    "compare": "result = dtml.compare(data, [dtml.TreeClassifier()], costs.loss)",
    "look": "names = [model for model in result.models]\ndef draw(): return names\ndraw()",
    "second": "second = dtml.FileForm(like=data)",
    "decide": "new = second.data\nmodel = result.models[result.winner]\ndecisions = model.predict(new.X)",
    "save": "saved = dtml.save_decisions('decisions.csv', new, decisions)",
}


class Book:
    """`v` has the variables, and `marked` the cells that show as out of date."""

    def __init__(self, shell):
        self.shell, self.v, self.marked, self._owners = shell, shell.user_ns, set(), {}
        shell.display_pub.publish = self._publish

    def _publish(self, data, transient, update=False, **_):
        if update:
            self.marked.add(self._owners[transient["display_id"]])
        else:
            self._owners[transient["display_id"]] = self._cell

    def run(self, *cells, **edited):
        """Returns the first error."""
        for self._cell, code in ({cell: CELLS[cell] for cell in cells} | edited).items():
            self.marked.discard(self._cell)
            self.shell.parent_header = {"metadata": {"cellId": f"{self.shell.starting_dir} {self._cell}"}}
            if error := self.shell.run_cell(code, store_history=True, cell_id=self._cell).error_in_exec:
                return error
        return None


@pytest.fixture
def book(tmp_path, monkeypatch):
    """With both files chosen, and every cell run but the last."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # which IPython replaces
    book = Book(InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}})))
    book.run("first")
    send(book.v["first"], OLD)
    book.run("costs", "compare", "look", "second")
    send(book.v["second"], NEW, "new.csv")
    assert book.run("decide") is None
    assert not book.marked
    yield book
    InteractiveShell.clear_instance()


def choose(form, control, value):
    return lambda book: setattr(book.v[form].controls[control], "value", value)


EVERYTHING = {"costs", "compare", "look", "second", "decide"}
CHANGES = {
    "another first file": (lambda book: send(book.v["first"], OLD + "40,1,a,no\n"), EVERYTHING),
    "the target": (choose("first", "target", "mark"), EVERYTHING),
    "leave out": (choose("first", "ignore", ("id",)), EVERYTHING),
    "the groups": (choose("first", "groups", "id"), EVERYTHING),
    "the first cell": (lambda book: book.run(first="first = dtml.FileForm(ignore='id')"), EVERYTHING),
    "a cost": (choose("costs", ("yes", "no"), "7"), {"compare", "look", "decide"}),
    "the learners": (
        lambda book: book.run(compare="%%time\nresult = dtml.compare(data, [dtml.LDA()])"),
        {"look", "decide"},
    ),
    "another second file": (lambda book: send(book.v["second"], NEW + "79,1,a,\n"), {"decide"}),
}


@pytest.mark.parametrize(("change", "marked"), CHANGES.values(), ids=CHANGES)
def test_a_change_marks_what_rests_on_it_and_stops_the_save(book, tmp_path, change, marked):
    change(book)
    assert book.marked == marked
    assert "out of date" in str(book.run("save"))
    if "look" in marked and "compare" in marked:  # deciding again is not enough
        assert "out of date" in str(book.run("decide", "save"))
    assert not list(tmp_path.glob("*.csv"))
    assert book.run(*CELLS) is None
    assert not book.marked
    assert dtml.read_table(book.v["saved"]).column("id")[:2].tolist() == [77, 78]


def test_a_refused_file_does_not_leave_the_one_before(book, tmp_path):
    send(book.v["second"], "other,columns\n1,2\n")
    assert "out of date" in str(book.run("save"))
    assert "not ready" in str(book.run("decide"))
    assert "out of date" in str(book.run("save"))
    assert not list(tmp_path.glob("*.csv"))


def test_stand_ins_are_never_saved(book, tmp_path):
    assert book.run(fresh=CELLS["second"]) is None
    assert "stand in" in str(book.run("decide", "save"))
    send(book.v["second"], NEW)
    assert "out of date" in str(book.run("save"))
    assert not list(tmp_path.glob("*.csv"))


def test_other_work_marks_nothing(book):
    book.run(
        "look", "save", "save", mine="def draw(): return result\nmodel = 3\ndraw()", typo="decisions = ("
    )
    assert not book.marked
    assert book.run(fewer="new, decisions = new.rows([0]), decisions[:1]") is None
    assert book.run("save") is None
    assert len(dtml.read_table(book.v["saved"])) == 1


def test_an_option_in_the_cell_keeps_the_other_choices(book):
    controls = book.v["first"].controls
    controls["target"].value, controls["ignore"].value = "mark", ("sold",)
    book.run(first="first = dtml.FileForm(ignore=['id'])")
    assert (book.v["first"].data.target_names, book.v["first"].data.feature_names) == (["mark"], ["x"])
    book.run(first="first = dtml.FileForm(target='x')")
    assert (book.v["first"].data.target_names, book.v["first"].data.feature_names) == (["x"], ["id", "mark"])


def test_quite_another_table_lets_go_of_the_second_file(book):
    book.v["first"].controls["path"].value = "iris"
    book.run("costs", "second")
    assert (book.v["second"].chosen, len(book.v["second"].data)) == (False, 5)


def test_a_cell_waits_for_an_upload_on_another_thread(book):
    form, announced = book.v["second"], threading.Event()

    def upload():
        tell(form.controls["upload"], {"name": "late.csv", "size": 9})
        announced.set()
        time.sleep(0.2)
        send(form, NEW + "79,1,a,\n", "late.csv")

    thread = threading.Thread(target=upload)
    thread.start()
    announced.wait()
    assert book.run("decide", "save") is None
    thread.join()
    assert len(dtml.read_table(book.v["saved"])) == 3
