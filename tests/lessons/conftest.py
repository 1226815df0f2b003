import pytest

from tests.lessons.lesson import Lesson


@pytest.fixture(scope="module")
def lesson(request):
    """In test_03.py, lesson 03."""
    return Lesson(request.path.stem.removeprefix("test_"))
