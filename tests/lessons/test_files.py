"""What every committed notebook has to look like."""

import re

import nbformat
import pytest

from dtml.base.files import bundled
from tools.refresh import METADATA

LESSONS = sorted(bundled("notebooks").glob("*.ipynb"))
pytestmark = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def test_it_was_stored_by_the_refresh_command(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert notebook.metadata == METADATA
    assert b"widget-view" not in path.read_bytes()
    assert path.stat().st_size < 500_000


def test_stored_outputs_are_the_same_on_every_machine(path):
    for cell in nbformat.read(path, as_version=4).cells:
        outputs = cell.get("outputs", [])
        for output in outputs:
            assert output.get("name") != "stderr", output.text
            text = output.get("text") or output.data["text/plain"]
            assert not re.search(
                r"array\(|np\.\w+\(|0x[0-9a-f]{4}|\d\.\d{5}|-0\.0+\b|/\w+/\w+|\d ?ms\b", text
            ), text
        if cell.cell_type == "code" and re.search(r"dtml\.(Explorer|explore)\(", cell.source):
            assert "image/png" in outputs[-1].data
            assert len(outputs[-1].metadata["image/png"]["alt"]) > 30


def test_its_links_lead_somewhere_and_on_to_the_next_lesson(path):
    prose = "\n".join(
        cell.source for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "markdown"
    )
    links = set(re.findall(r"\]\((?!https?:)([^)#]+)", prose))
    assert links <= {lesson.name for lesson in LESSONS}
    assert {lesson.name for lesson in LESSONS[LESSONS.index(path) + 1 :][:1]} <= links
    assert path.name in (path.parents[1] / "README.md").read_text(encoding="utf-8")
    assert path == LESSONS[0] or path.name in LESSONS[0].read_text(encoding="utf-8")
