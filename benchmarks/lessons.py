"""Run All in a new kernel, by the clock on the wall, and the slow cells that show no progress."""

import time
from collections.abc import Sequence
from datetime import datetime
from statistics import median
from typing import Any

import nbformat

from benchmarks.timing import lesson_numbers
from dtml.base.files import bundled
from tools.refresh import execute

SLOW = 2  # seconds


def duration(cell: Any) -> float:
    stamps = cell.metadata.execution
    start, end = (datetime.fromisoformat(stamps[f"iopub.status.{state}"]) for state in ("busy", "idle"))
    return (end - start).total_seconds()


def shows_progress(cell: Any) -> bool:
    return any(output.get("data") == {} for output in cell.outputs)  # what a finished bar leaves behind


def main(words: Sequence[str]) -> None:
    times = []
    for number in lesson_numbers(words):
        (path,) = bundled("notebooks").glob(f"{number}_*.ipynb")
        notebook, start = nbformat.read(path, as_version=4), time.perf_counter()
        execute(notebook, record_timing=True)
        times.append(time.perf_counter() - start)
        cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        print(f"{path.stem:40}{times[-1]:5.1f} s, slowest cell {max(map(duration, cells)):.1f} s", flush=True)
        for cell in cells:
            if duration(cell) > SLOW and not shows_progress(cell):
                print(f"    cell {cell.execution_count} takes {duration(cell):.1f} s and shows no progress")
    print(f"\nmedian {median(times):.1f} s, slowest {max(times):.1f} s")
