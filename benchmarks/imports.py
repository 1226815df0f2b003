"""Imports, each in a new interpreter. dtml loads a name on first use, so that is timed too."""

import os
import subprocess
import sys
from collections.abc import Sequence
from statistics import median

from benchmarks.timing import verdict

ROUNDS = 21
STATEMENTS = (
    "import numpy",
    "import numpy, dtml",
    "import dtml; dtml.KNNClassifier, dtml.gallery",
    "import dtml; dtml.compare, dtml.gallery",
)


def seconds_for(statement: str) -> float:
    script = f"from time import process_time as now; start = now(); {statement}; print(now() - start)"
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # an installed package is compiled once, not each time
    return float(subprocess.check_output([sys.executable, "-c", script], env=env))


def main(words: Sequence[str]) -> None:
    rounds = [list(map(seconds_for, STATEMENTS)) for _ in range(ROUNDS)]
    times = [median(column) for column in zip(*rounds, strict=True)]
    for statement, time in zip(STATEMENTS, times, strict=True):
        print(f"{statement:60}{1000 * time:4.0f} ms{time / times[0]:6.2f}")
    verdict("dtml and numpy, against numpy", times[1] / times[0], 1.5)
