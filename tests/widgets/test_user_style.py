"""A user's own matplotlib settings change no frame, and a frame changes none of them."""

import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

import matplotlib.style
import pytest

import dtml


def draw(left, right, k=1):
    left.plot([0, 1, 2], [0, k, 4000], label="a line")
    left.scatter([1], [1000])
    left.set(title="$x^2$", xlabel="across")
    right.imshow([[0, 1], [2, k]])
    right.text(0, 0, "words")
    if k == 3:  # this costs a new figure
        left.grid(True)
    return "a caption"


def frames():
    explorer, files = dtml.Explorer(draw, k=range(1, 4)), []
    for k in (2, 3, 1):
        explorer.set(k=k)
        files.append(explorer.png())
    return hashlib.sha256(b"".join(files)).hexdigest()


@pytest.fixture(scope="module")
def usual():
    return frames()


@pytest.mark.parametrize("style", ["dark_background", "classic", "ggplot", "seaborn-v0_8-poster"])
def test_a_style(style, usual):
    with matplotlib.style.context(style):
        theirs = matplotlib.rcParams.copy()
        assert frames() == usual
        assert dict.items(matplotlib.rcParams) == dict.items(theirs)


def test_a_style_chosen_later_changes_no_saved_drawing(tmp_path):
    explorer = dtml.Explorer(draw, k=range(1, 4))
    explorer.save(tmp_path / "before.svg")
    with matplotlib.style.context(["dark_background", {"savefig.transparent": True, "svg.fonttype": "none"}]):
        explorer.save(tmp_path / "after.svg")
    before, after = (
        re.findall(r'style="[^"]*"', (tmp_path / name).read_text(encoding="utf-8"))
        for name in ("before.svg", "after.svg")
    )
    assert before
    assert after == before


def test_a_matplotlibrc(usual, tmp_path):
    settings = ["text.usetex: True", "text.color: w", "xtick.direction: in", "figure.autolayout: True"]
    (tmp_path / "matplotlibrc").write_text("\n".join([*settings, "image.origin: lower", "font.weight: bold"]))
    script = f"import runpy; print(runpy.run_path({__file__!r})['frames']())"
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=env).decode().strip()
        == usual
    )
