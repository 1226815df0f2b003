import gc
from functools import lru_cache

import pytest

from tests.lessons.lesson import Lesson
from tools.frames import read_cells


def pytest_collection_finish():
    """The collector would keep searching all that pytest and the imports hold, none of which is garbage."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(10_000)


@lru_cache(maxsize=1)  # the root's conftest.py puts a lesson's tests next to each other
def run(number):
    gc.collect()  # an earlier lesson's figures
    return Lesson(read_cells(number))


@pytest.fixture(scope="module")
def lesson(request):
    """In test_03.py, lesson 03. In test_every_lesson.py, each in its turn."""
    return run(getattr(request, "param", request.path.stem.removeprefix("test_")))
