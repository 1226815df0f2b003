"""Run lessons and store their outputs: python3 start.py refresh [NUMBER ...]

A lesson whose outputs come out the same keeps its bytes, and one that fails is left as it was.
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from dtml.base.files import bundled
from dtml.course.copies import write_whole
from dtml.course.stills import keep_stills

# Nothing about the machine or its versions, which would change the file for no reason.
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
# A stored picture never sharpens, so it waits for a learner that is slow on this machine.
WAIT = "import dtml.widgets.standard_view as view; view.StandardView.slow = False; del view"


def execute(notebook: Any, record_timing: bool = False, before: str = "pass") -> None:
    """Run a notebook in this Python, from an empty folder, as a copy of it might be."""
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    with tempfile.TemporaryDirectory(prefix="a lesson ") as folder:
        NotebookClient(
            notebook,
            kernel_name="python3",
            extra_arguments=["--log-level=ERROR", f"--IPKernelApp.exec_lines={before}"],
            timeout=600,
            record_timing=record_timing,
            store_widget_state=False,
            coalesce_streams=True,
            resources={"metadata": {"path": folder}},
        ).execute(env=os.environ | {"DTML_PROGRESS": folder})


def refresh(path: Path) -> bool:
    """Returns whether the file changed."""
    notebook = nbformat.read(path, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip()]
    execute(notebook, before=WAIT)
    keep_stills(notebook)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata.pop("trusted", None)
        if "outputs" in cell:  # a finished progress bar leaves an empty one
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
    content = (nbformat.writes(notebook) + "\n").encode("utf-8")
    changed = content != path.read_bytes()
    if changed:
        write_whole(path, content)
    return bool(changed)


def main(names: list[str]) -> int:
    lessons, failures = sorted(bundled("notebooks").glob("*.ipynb")), 0
    starts = tuple(Path(name).name for name in names) or ("",)
    for start in starts:
        if not any(path.name.startswith(start) for path in lessons):
            sys.exit(f"No lesson's name starts with {start!r}. Give its number, such as 03.")
    for path in lessons:
        if path.name.startswith(starts):
            try:
                print("refreshed" if refresh(path) else "unchanged", path.name, flush=True)
            except CellExecutionError as error:
                failures += 1
                print(f"FAILED    {path.name}\n{error}".encode("ascii", "backslashreplace").decode())
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
