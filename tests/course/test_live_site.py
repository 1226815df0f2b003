"""`dtml site`, with one of our lessons and one of an instructor's recorded, and worked in Chromium."""

import itertools
import json
import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image
from playwright.sync_api import expect

from dtml import Explorer, log_range, new_sample
from dtml.base.files import bundled
from dtml.course.cli import main
from dtml.course.site import pages
from dtml.course.site.recordings import recordings
from dtml.course.slides.cells import read_move
from dtml.widgets.recording import plan
from tools.frames import explorers_of

MINE = """
%precision 3
import dtml
print("ran", file=open("../runs", "a"))

def draw(ax, k=2, t=0.5, seed=0, points=()):
    "A plain line."
    ax.plot([0, 1], [t, k])
    return f"</script> k={k} t={t} seed={seed}"

dtml.Explorer(draw, k=range(4), t=dtml.slider(0, 1, 0.25), seed=dtml.new_sample(), points=dtml.clicks("AB"),
              presets={"steep": {"k": 3, "t": 0}})
"""
EXERCISE = """
from dtml import Exercise, judges
EXERCISES = {"mine": Exercise(judges.Value(["left", "up"]), ["Look."], "It is $x$.", "")}
"""


def write_mine(folder, prose, code=MINE):
    cells = [
        new_markdown_cell(f"# My own\n\n{prose}"),
        new_code_cell(code),
        new_code_cell('dtml.check("77.mine", ...)'),
    ]
    nbformat.write(new_notebook(cells=cells), path := folder / "my λ lesson.ipynb")
    return path


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("live")
    (root / "lessons/exercises").mkdir(parents=True)
    (root / "lessons/exercises/lesson77.py").write_text(EXERCISE)
    Image.new("RGB", (2, 2)).save(root / "lessons/shown.png")
    (root / "lessons/private.csv").write_text("marks")
    write_mine(root / "lessons", "![mine](shown.png) See [the marks](private.csv).")
    ours = nbformat.read(path := next(bundled("notebooks").glob("02_*")), 4)
    # Fewer stops lie between the ends, the presets and the moves. The instructor's lesson has them all.
    ours.cells.append(new_code_cell("from dtml.widgets import recording; recording.STOPS = (3,)"))
    nbformat.write(ours, root / "lessons" / path.name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DTML_CACHE", str(root / "cache"))
        patch.setattr(pages, "write_reference", lambda source: [])  # test_site.py has these
        patch.setattr(pages, "is_source", lambda folder: False)
        assert main(["site", str(root / "site"), "--lessons", str(root / "lessons")]) == 0
    return root


def explorers_on(page, path):
    page.goto(path.as_uri())
    for explorer in page.locator(".dtml-recorded").all():
        explorer.scroll_into_view_if_needed()
        expect(explorer.locator(".dtml-stage")).to_have_attribute("aria-busy", "false")
        yield explorer


@pytest.mark.touch
def test_a_lesson_on_a_phone_shows_pythons_own_frames(root, offline_page):
    page, path, loaded = offline_page, next(root.glob("site/notebooks/02_*")), set()
    page.set_viewport_size({"width": 390, "height": 800})
    page.on("requestfinished", lambda request: loaded.add(Path(url2pathname(urlsplit(request.url).path))))
    page.goto(path.as_uri(), wait_until="networkidle")
    assert 1e6 < sum(file.stat().st_size for file in loaded) < 2e6
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    live = [explorer for explorer in explorers_of("02") if explorer.controls]
    for shown, ours in zip(explorers_on(page, path), live, strict=True):
        slider, (name, control) = shown.get_by_role("slider").first, next(iter(ours.controls.items()))
        box = slider.bounding_box()
        slider.tap(position={"x": box["width"] - 3, "y": box["height"] / 2})
        ours.set(**{name: control.stops[-1]})
        expect(shown.locator(".dtml-caption")).to_have_text(ours.caption)
        expect(shown.locator(".dtml-readout").first).to_have_value(control.text(control.value))
        for preset in ours.presets:
            shown.get_by_role("button", name=preset, exact=True).tap()
            ours.reset(preset)
            expect(shown.locator(".dtml-caption")).to_have_text(ours.caption)

    for recorded, ours in zip(re.findall('json">(.*?)</script>', path.read_text("utf-8")), live, strict=True):
        description, frames = json.loads(recorded).values()
        (file,) = (frame["file"] for frame in frames if frame["values"] == description["presets"][-1][1])
        theirs = Image.open(root / "site/frames" / file).convert("L")
        mine = Image.fromarray(np.asarray(ours.figure.canvas.buffer_rgba())).convert("L").resize(theirs.size)
        assert (abs(np.asarray(theirs, int) - np.asarray(mine)) > 40).mean() < 1e-4


def test_the_controls_always_show_the_values_of_the_picture(root, offline_page):
    page, rng = offline_page, np.random.default_rng(0)
    (explorer,) = explorers_on(page, root / "site/notebooks/my λ lesson.html")
    caption, sliders, readouts = (
        explorer.locator(".dtml-caption"),
        explorer.get_by_role("slider"),
        explorer.locator(".dtml-readout"),
    )
    seen = set()
    for _ in range(25):
        i = int(rng.integers(3))
        if i == 2:
            explorer.get_by_role("button", name="New sample").click()
        else:
            stop = str(rng.integers(int(sliders.nth(i).get_attribute("max")) + 1))
            sliders.nth(i).fill(stop)
            expect(sliders.nth(i)).to_have_value(stop)
        k, t = (each.input_value() for each in readouts.all())
        expect(caption).to_contain_text(f"</script> k={k} t={float(t)} ")
        seen.add(caption.inner_text())
    assert len(seen) > 10

    explorer.get_by_role("button", name="Reset").click()
    sliders.first.press("ArrowLeft")
    expect(caption).to_contain_text("k=1 t=0.5 seed=0")
    explorer.get_by_role("button", name="Play k").click()
    expect(caption).to_contain_text("k=3 t=0.5")
    expect(explorer.get_by_role("button", name="B", exact=True)).to_be_disabled()
    expect(explorer.get_by_role("link")).to_contain_text("JupyterLab")
    page.get_by_label("Your answer").fill("Left, up")
    page.get_by_role("button", name="Check").click()
    expect(page.locator("output")).to_have_text("Right.")


def test_only_the_images_that_are_shown_are_published(root):
    names = {path.name for path in (root / "site").rglob("*")}
    assert ("shown.png" in names, "private.csv" in names, "lesson77.py" in names) == (True, False, False)


def test_a_lesson_runs_again_only_if_its_code_or_its_files_changed(tmp_path, monkeypatch):
    monkeypatch.setenv("DTML_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "lessons").mkdir()
    code = 'import dtml; print("ran", file=open("../runs", "a"))'

    def runs(prose, code):
        path = write_mine(folder, prose, code)
        recordings({path: nbformat.read(path, 4)})
        return len((tmp_path / "runs").read_text().split())

    (folder / "exercises").mkdir()
    (folder / "exercises/lesson77.py").write_text(EXERCISE)
    assert [runs("One.", code), runs("Another.", code)] == [1, 1]
    (folder / "data.csv").write_text("1")
    assert runs("Another.", code) == 2
    with pytest.raises(ValueError, match=r"my λ lesson.*ZeroDivisionError"):
        runs("Another.", f"{code}; 1 / 0")
    assert runs("Another.", code) == 4  # what was left of the failure is not taken for a recording
    assert len(list(tmp_path.glob("cache/site/*/*"))) == 1


def test_a_small_grid_is_recorded_whole_and_a_large_one_along_every_move():
    def draw(ax, a=1.0, b=0, c="x", seed=0):
        pass

    _, frames = plan(Explorer(draw, b=range(4), c=["x", "y"]), [])
    assert {(each["b"], each["c"]) for each in frames} == set(itertools.product(range(4), "xy"))

    explorer = Explorer(
        draw, a=log_range(1e-3, 1e3), b=range(50), c=["x", "y"], seed=new_sample(), presets={"p": {"b": 7}}
    )
    stops, frames = plan(explorer, [read_move('set(b=13, c="y")'), read_move("set(a=0.01)")])
    have = {tuple(each.values()) for each in frames}
    assert len(have) < 100
    assert {(a, b, "x", 0) for a in stops["a"] for b in (0, 7)} <= have
    assert {(1, b, "x", 0) for b in stops["b"]} | {(a, 13, "y", 0) for a in stops["a"]} <= have
    assert {0.001, 0.01, 1000} <= set(stops["a"])
    assert {0, 7, 13, 49} <= set(stops["b"])
