"""What only a real kernel shows."""

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from tools.refresh import execute, refresh


def notebook(*sources):
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])


def test_a_cell_run_fifty_times_leaves_one_explorer_behind():
    cell = "dtml.Explorer(lambda ax, k: ax.plot([0, k]), k=range(5))"
    count = (
        "gc.collect(); kinds = [type(thing).__name__ for thing in gc.get_objects()]\n"
        "print([kinds.count(kind) for kind in ('Figure', 'RendererAgg')], "
        "sum(bool(thing.comm) for thing in gc.get_objects() if isinstance(thing, ipywidgets.Widget)), "
        "'matplotlib.pyplot' in sys.modules)"
    )
    first = "import gc, sys, ipywidgets, dtml.widgets.canvas\ndtml.widgets.canvas.DPI = 25"  # small is quick
    run = notebook(first, cell, count, *[cell] * 49, count)
    execute(run)
    assert run.cells[-1].outputs[0].text == run.cells[2].outputs[0].text
    assert run.cells[-1].outputs[0].text.startswith("[1, ")
    assert run.cells[-1].outputs[0].text.endswith("False\n")


def test_a_stored_picture_is_finished_even_if_its_learner_is_slow(tmp_path):
    cell = (
        "import dtml, dtml.widgets.study, dtml.widgets.fits\n"
        "dtml.widgets.study.QUICK = dtml.widgets.fits.QUICK = dtml.widgets.study.PATIENCE = 0\n"
        "problem = dtml.gallery('moons')\n"
        "dtml.explore(dtml.SVM(kernel='rbf'), on=problem, C=[1, 3]).busy"
    )
    execute(live := notebook(cell))
    nbformat.write(notebook(cell), path := tmp_path / "lesson.ipynb")
    refresh(path)
    runs = live, nbformat.read(path, as_version=4)
    assert [run.cells[0].outputs[0].data["text/plain"] for run in runs] == ["True", "False"]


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
