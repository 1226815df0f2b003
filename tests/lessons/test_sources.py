"""The source that a lesson tells the student to open is still there."""

import inspect
import re
from operator import attrgetter
from pathlib import Path

import pytest

import dtml
from dtml.base.files import bundled
from tools.frames import read_cells

POINTER = re.compile(r"`dtml\.([\w.]+)\?\?`")


@pytest.mark.parametrize("number", sorted(path.name[:2] for path in bundled("notebooks").glob("*.ipynb")))
def test_what_it_points_to_has_source_and_so_has_what_it_names_there(number):
    cells = read_cells(number)
    for paragraph in filter(POINTER.search, "\n".join(source for _, source in cells).splitlines()):
        nearby = [source for kind, source in cells if kind == "code"]
        for name in POINTER.findall(paragraph):
            thing = attrgetter(name)(dtml)
            assert ("def " if inspect.ismodule(thing) else name.rpartition(".")[2]) in inspect.getsource(
                thing
            )
            family = Path(inspect.getfile(inspect.unwrap(thing))).parent
            nearby += [path.read_text(encoding="utf-8") for path in family.glob("*.py")]
        assert set(re.findall(r"`(\w+)`", paragraph)) <= set(re.findall(r"\w+", " ".join(nearby)))
