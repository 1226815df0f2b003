import os

import pytest

# Tests run side by side, so threads inside each would only compete.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A notebook's cells, and the tests that share one run of a lesson, have to stay on one worker."""
    for item in items:
        if item.path.suffix == ".ipynb" or "lesson" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
