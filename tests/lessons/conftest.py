import gc
from unittest import mock

import pytest

from tests.lessons.lesson import Lesson
from tools.frames import read_cells

gc.set_threshold(10_000)  # a frame makes thousands of objects, and most are gone by the next
LATEST = {}  # one is enough: the root's conftest.py puts a lesson's tests next to each other


def run(number):
    if number not in LATEST:
        for explorer in LATEST.popitem()[1].sweep.starts if LATEST else ():
            explorer.close()  # or ipywidgets would keep it, with its figure and its fits
        gc.collect()
        LATEST[number] = Lesson(read_cells(number))
    return LATEST[number]


@pytest.fixture(scope="module", autouse=True)
def page_pixels():
    """One pixel for each of the page's, not four. nbval and tests/widgets draw at the full density."""
    with mock.patch("dtml.widgets.canvas.DPI", 100):
        yield


@pytest.fixture(scope="module")
def lesson(request, page_pixels):
    """In test_03.py, lesson 03. In test_every_lesson.py, each in its turn."""
    return run(getattr(request, "param", request.path.stem.removeprefix("test_")))
