"""A notebook as its page has it: with its explorers recorded, and its exercises worked on the page."""

import json
import re
import shutil
from contextlib import chdir
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import nbformat

from dtml.course.site.exercises import CHECK, as_markdown
from dtml.course.site.recordings import OUTPUTS
from dtml.course.slides.cells import MOVE
from dtml.exercises.files import exercises

NOTE = """<p class="stills">{pictures} To run its code, <a href="{download}" download>download the
notebook</a>, and <a href="../index.html#run-it">run the course</a>.</p>"""


def read_lesson(path: Path) -> Any:
    try:
        notebook = nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} cannot be read as a notebook: {error}") from None
    if not (notebook.cells and notebook.cells[0].source.startswith("# ")):
        raise ValueError(f"{path} does not begin with a title, such as # My lesson.")
    return notebook


def as_page(path: Path, notebook: Any, recording: Path | None, frames: Path) -> Any:
    """Changes the notebook, and copies its recorded pictures into `frames`."""
    download, cells = f"../downloads/{quote(path.name)}", []
    if recording:
        _use_recording(notebook, recording, frames)
    for number, cell in enumerate(notebook.cells, 1):
        cells.append(cell)
        if cell.cell_type == "markdown":
            cell.source = _with_web_anchors(MOVE.sub("", cell.source))
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata["tags"] = ["hide-input"]
        for output in cell.get("outputs", ()):
            if output.output_type == "error":
                raise ValueError(f"{path}, cell {number}, is stored with an error: {output.ename}.")
            # MyST-NB looks for the alt text on the cell.
            if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                cell.metadata["mystnb"] = {"image": {"alt": alt}}
        for name in CHECK.findall(cell.source) if cell.cell_type == "code" else ():
            with chdir(path.parent):  # where an instructor's own exercises are
                exercise = exercises(name.partition(".")[0]).get(name)
            if exercise:
                cell.outputs = []
                cells.append(nbformat.v4.new_markdown_cell(as_markdown(exercise, download)))
    pictures = (
        "This lesson's pictures were drawn beforehand." if recording else "This page's pictures are stills."
    )
    title, _, rest = cells[0].source.partition("\n")
    cells[0].source = f"{title}\n\n{NOTE.format(pictures=pictures, download=download)}\n\n{rest}"
    metadata = {"language_info": {"name": "python"}}
    return nbformat.v4.new_notebook(
        cells=[nbformat.from_dict(_with_id(c, i)) for i, c in enumerate(cells)], metadata=metadata
    )


def _with_id(cell: Any, number: int) -> Any:
    return cell | {"id": f"cell-{number}"}


def _use_recording(notebook: Any, recording: Path, frames: Path) -> None:
    shutil.copytree(recording, frames, ignore=shutil.ignore_patterns("*.json"), dirs_exist_ok=True)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for i, outputs in enumerate(json.loads((recording / OUTPUTS).read_bytes())):
        code[i].outputs = nbformat.from_dict([each for each in outputs if each.get("data") != {}])
        shown = [place for place, each in enumerate(outputs) if each.get("data") != {}]
        for place, output in zip(shown, code[i].outputs, strict=True):
            if (file := recording / f"{i}.{place}.json").exists():
                output.data, output.metadata = {"text/html": _explorer(file.read_text(encoding="ascii"))}, {}


def _explorer(recorded: str) -> str:
    """Its first frame stands in until the script has started it."""
    whole = json.loads(recorded)
    description = whole["description"]
    first = next(frame for frame in whole["frames"] if frame["values"] == description["presets"][0][1])
    alt, (width, height) = escape(description["alt"]), description["size"]
    image = f'<img alt="{alt}" src="../frames/{first["file"]}" loading="lazy" width={width} height={height}>'
    data = recorded.replace("<", "\\u003c")  # or a caption could end the script
    return f'<div class="dtml-recorded">{image}<script type="application/json">{data}</script></div>'


def _with_web_anchors(text: str) -> str:
    """Jupyter links to a heading as #The-map, and MyST, like GitHub, as #the-map."""

    def respell(link: re.Match[str]) -> str:
        anchor = re.sub(r"[^\w-]", "", unquote(link[2]).lower())
        return f"]({link[1]}#{anchor})"

    return re.sub(r"\]\(((?:[\w./]+\.ipynb)?)#([^)\s]+)\)", respell, text)
