import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from dtml.base.files import bundled
from tests.lessons.sweep import sweep
from tools.refresh import execute, refresh

LESSONS = sorted(bundled("notebooks").glob("*.ipynb"))


def notebook(*sources):
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_every_control_of_every_explorer(path):
    assert sweep(nbformat.read(path, as_version=4)) >= (1 if path.name.startswith("00") else 2)


@pytest.mark.parametrize(
    ("height", "later", "complaint"),
    [
        ("1 / (4 - k)", "", "ZeroDivisionError"),
        ("k / (k in (0, 2, 4))", "", "ZeroDivisionError"),
        ("np.log(k)", "", "a stray warning"),
        ("1", "", "k changes nothing"),
        ("k * shared[0]", "shared[0] = 0.5", "a later cell changed"),
    ],
    ids=["error at an end", "error in between", "warning", "dead slider", "later cell"],
)
def test_a_planted_fault_turns_the_sweep_red(height, later, complaint):
    cell = (
        "import dtml, numpy as np\nshared = [1]\n"
        f"def draw(ax, k=2):\n    ax.plot([0, {height}]); ax.set_ylim(0, 4)\n    return f'k = {{k}}'\n"
        "dtml.Explorer(draw, k=range(5))"
    )
    with pytest.raises((CellExecutionError, AssertionError), match=complaint):
        sweep(notebook(cell, later))


def test_a_cell_run_fifty_times_leaves_one_explorer_behind():
    cell = "dtml.Explorer(lambda ax, k: ax.plot([0, k]), k=range(5))"
    count = (
        "gc.collect(); kinds = [type(thing).__name__ for thing in gc.get_objects()]\n"
        "print([kinds.count(kind) for kind in ('Figure', 'RendererAgg')], "
        "len(ipywidgets.widgets.widget._instances), 'matplotlib.pyplot' in sys.modules)"
    )
    run = notebook("import gc, sys, ipywidgets, dtml", cell, count, *[cell] * 49, count)
    execute(run)
    assert run.cells[-1].outputs[0].text == run.cells[2].outputs[0].text
    assert run.cells[-1].outputs[0].text.startswith("[1, ")
    assert run.cells[-1].outputs[0].text.endswith("False\n")


def test_refreshing_keeps_the_bytes_of_an_unchanged_lesson_and_of_a_failing_one(tmp_path):
    path = tmp_path / "lesson.ipynb"
    nbformat.write(
        notebook("import dtml\nprint('η')\ndtml.Explorer(lambda ax, k: ax.plot([0, k]), k=range(5))"), path
    )
    assert refresh(path)
    stored = path.read_bytes()
    assert b"image/png" in stored
    assert b"widget" not in stored
    assert not refresh(path)
    path.write_bytes(broken := stored.replace(b"import dtml", b"import nothing_of_the_kind"))
    with pytest.raises(CellExecutionError):
        refresh(path)
    assert path.read_bytes() == broken
