"""Run the lessons and record their explorers. A lesson's recording is kept until it is outdated."""

import hashlib
import json
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from platformdirs import user_cache_path
from tqdm import tqdm

import dtml
from dtml.base.files import bundled
from dtml.course.site.folder import RECORD
from dtml.course.slides.cells import MOVE, Move, read_move
from dtml.course.stills import VIEW

OUTPUTS = "outputs.json"  # for each code cell. An explorer's output is named N.P, by its cell and place


def moves_of(notebook: Any) -> list[list[Move]]:
    """For each code cell, the moves that stand between it and the next."""
    found: list[list[Move]] = [[]]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            found.append([])
        else:
            found[-1] += map(read_move, MOVE.findall(cell.source))
    return found[1:]


def recordings(lessons: dict[Path, Any]) -> dict[Path, Path]:
    """The folder of each notebook's outputs and frames."""
    cache = Path(os.environ.get("DTML_CACHE") or user_cache_path("dtml")) / "site"
    surroundings = {folder: _surroundings(folder) for folder in {path.parent for path in lessons}}
    folders = {}
    for path, notebook in lessons.items():
        inputs = [[cell.source for cell in _code(notebook)], moves_of(notebook), surroundings[path.parent]]
        folders[path] = cache / _checksum(str(path)) / _checksum(inputs)
    missing = [path for path in lessons if not folders[path].is_dir()]
    print(f"Running {len(missing)} of {len(lessons)} notebooks to record their explorers.")
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # as in start_lab
    stop, cells = threading.Event(), sum(len(_code(lessons[path])) for path in missing)
    with (
        ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool,
        tqdm(total=cells, unit=" cells", smoothing=0) as bar,
    ):
        try:
            jobs = [
                pool.submit(_record, path, lessons[path], folders[path], bar.update, stop) for path in missing
            ]
            for job in as_completed(jobs):
                job.result()
        finally:
            stop.set()
    return folders


def _code(notebook: Any) -> list[Any]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _checksum(thing: Any) -> str:
    return hashlib.sha256(json.dumps(thing).encode()).hexdigest()[:20]


def _surroundings(folder: Path) -> list[Any]:
    """What a notebook's outputs may depend on: dtml, its data, and the files beside the notebook."""
    package = Path(dtml.__file__).parent
    ours = [path for path in package.rglob("*.py") if "course" not in path.relative_to(package).parts]
    found: list[Any] = [version("numpy"), version("matplotlib")]
    found += [
        hashlib.sha256(path.read_bytes()).hexdigest()
        for path in sorted([*ours, *bundled("data").glob("*.gz")])
    ]
    return found + [
        [str(path), path.stat().st_size, path.stat().st_mtime_ns] for path in sorted(_beside(folder))
    ]


def _beside(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if (
            path.name.startswith((".", "__"))
            or path.suffix == ".ipynb"
            or path.name in ("exercises", "homework")
        ):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink() and not (path / RECORD).exists():
            yield from _beside(path)


def _record(
    path: Path, notebook: Any, folder: Path, advance: Callable[[], Any], stop: threading.Event
) -> None:
    """The folder appears only when it is whole, so an interrupted build resumes at the next lesson."""
    if stop.is_set():
        return
    shutil.rmtree(folder.parent, ignore_errors=True)  # this notebook's older recordings
    draft = folder.with_suffix(".part")
    draft.mkdir(parents=True)
    fresh = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(cell.source) for cell in _code(notebook)]
    )
    cells, moves = list(fresh.cells), moves_of(notebook)
    kernel = AsyncKernelManager(kernel_name="python3", transport_encryption="auto")
    client = NotebookClient(fresh, kernel, shutdown_kernel="immediate")
    one_thread = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    # The builder's own record of solved exercises stays as it is.
    with (
        TemporaryDirectory() as progress,
        client.setup_kernel(
            cleanup_kc=True, cwd=str(path.parent), env=os.environ | one_thread | {"DTML_PROGRESS": progress}
        ),
    ):
        for i, cell in enumerate(cells):
            _execute(client, i, f"In {path}, the cell that begins {cell.source.strip()[:50]!r}")
        for i, calls in enumerate(_calls(cells, moves, draft)):
            if stop.is_set():
                return
            client.nb.cells[i] = nbformat.v4.new_code_cell("\n".join(calls))
            _execute(client, i, f"In {path}, recording the cell that begins {cells[i].source.strip()[:50]!r}")
            advance()
    (draft / OUTPUTS).write_text(json.dumps([cell.outputs for cell in cells]), encoding="ascii")
    draft.rename(folder)


def _calls(cells: list[Any], moves: list[list[Move]], folder: Path) -> list[list[str]]:
    """For each cell, the code that records its explorers. A move belongs to the latest explorer before it."""
    jobs: list[list[Any]] = []
    latest: list[Move] = []
    for i, cell in enumerate(cells):
        jobs.append([])
        for place, output in enumerate(cell.outputs):
            model = output.get("data", {}).pop(VIEW, {}).get("model_id")
            if model and output.data.get("text/plain", "").startswith("Picture: "):
                jobs[i].append((model, latest := [], str(folder), f"{i}.{place}"))
        latest += moves[i]
    return [[f"from dtml.widgets.recording import record; record{job!r}" for job in each] for each in jobs]


def _execute(client: NotebookClient, index: int, what: str) -> None:
    try:
        client.execute_cell(client.nb.cells[index], index)
    except (CellExecutionError, DeadKernelError) as error:
        why = f"{error.ename}: {error.evalue}" if isinstance(error, CellExecutionError) else "Python died."
        raise ValueError(f"{what} failed, so nothing was written. {why}") from None
