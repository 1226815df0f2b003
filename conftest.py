import compileall
import gc
import os
import tempfile

import pytest

collect_ignore = ["notebooks/homework"]  # masters, which tests/course/test_homework.py releases and marks

# Tests run side by side, so threads inside each would only compete.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

# Linux would hand each large array back to the system, and fault its pages in again for the next frame.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(2**25))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(2**28))

# What the tests solve is not the user's progress. Kernels and subprocesses inherit this.
PROGRESS = tempfile.TemporaryDirectory(prefix="dtml progress ")
os.environ["DTML_PROGRESS"] = PROGRESS.name


def pytest_configure(config):
    config.option.loadscopereorder = False  # xdist would leave until last a group of few, slow tests
    if not hasattr(config, "workerinput"):  # under PYTHONDONTWRITEBYTECODE, each kernel would do this again
        compileall.compile_dir(config.rootpath / "dtml", quiet=2)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The tests and the libraries stay to the end, so the garbage collector need never walk through them."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def lesson_of(item):
    """The number of the lesson whose run a test shares, or ""."""
    if "lesson" not in getattr(item, "fixturenames", ()) or item.path.parent.name != "lessons":
        return ""
    return item.callspec.id if item.path.stem == "test_every_lesson" else item.path.stem.removeprefix("test_")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Keep on one worker what shares a kernel, a server, a tab, a built site or a run of a lesson."""
    for item in items:
        shared = "desk" if "desk" in getattr(item, "fixturenames", ()) else item.path.stem
        item.add_marker(pytest.mark.xdist_group(lesson_of(item) or shared))
    yield
    # A lesson's tests follow each other. The sweep goes first, since the others may refit its models.
    items.sort(key=lambda item: (lesson_of(item), item.path.stem != "test_every_lesson"))
    # The notebooks are many short groups, so with them last the workers end together.
    items.sort(key=lambda item: item.path.suffix == ".ipynb")
