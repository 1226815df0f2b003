"""From the mouse's move on a slider to the painted picture, in JupyterLab in Chromium at 2× pixels.

The usual way is added to each lesson as a last cell, and is dragged in turn with the lesson's sliders.
Each slider is also flung to its end. It must then show the frame that a single jump there gives.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import numpy as np
from playwright.sync_api import Locator, Page

from benchmarks.timing import verdict
from tools.lab import Server, new_page, serving, show_every_cell, start_all_cells
from tools.refresh import notebooks

USUAL_WAY = f"""%matplotlib inline
import sys; sys.path.append({str(Path(__file__).parent.parent)!r})
import ipywidgets
from benchmarks import usual_way
ipywidgets.interact(usual_way.show, k=(1, 99));"""
STOPS = np.linspace(0.05, 0.95, 7)

# Resolves to the milliseconds from the next move of the mouse until a new picture has been painted,
# or to null if the move changed nothing.
STOPWATCH = """output => { window.lap = new Promise(resolve => {
    let start, old = output.querySelector("img").src;
    addEventListener("mousemove", event => start = event.timeStamp, {once: true, capture: true});
    const watcher = new MutationObserver(async () => {
        const image = output.querySelector("img");
        if (!start || !image || image.src === old) return;
        watcher.disconnect();
        await image.decode().catch(() => {});
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    watcher.observe(output, {subtree: true, childList: true, attributeFilter: ["src"]});
    setTimeout(() => { watcher.disconnect(); resolve(null); }, 5000);
})}"""
FRAME = """async image => {
    const jpeg = await (await fetch(image.src)).arrayBuffer();
    return [...new Uint8Array(await crypto.subtle.digest("SHA-1", jpeg))];
}"""


def run_all(page: Page, lab: Server, lesson: Path) -> None:
    notebook = notebooks.read(lesson, as_version=4)
    notebook.cells.append(notebooks.v4.new_code_cell(USUAL_WAY))
    notebooks.write(notebook, lesson)
    page.goto(f"{lab.origin}/lab/workspaces/{lesson.stem}/tree/{lesson.name}?token={lab.token}")
    start_all_cells(page)
    page.locator(".widget-interact img").wait_for(state="attached")


def grab(page: Page, slider: Locator) -> tuple[float, float, float]:
    """Press on a slider's handle. Returns the track's left end, its length and its height on the page."""
    slider.evaluate("slider => slider.scrollIntoView({block: 'start'})")
    slider.locator(".noUi-handle").hover()
    page.mouse.down()
    box = slider.locator(".noUi-base").bounding_box()
    assert box is not None
    return box["x"], box["width"], box["y"]


def drag(page: Page, output: Locator, slider: Locator, stops: Sequence[float]) -> list[float]:
    """Each move follows at once on the last one's picture, as a hand's would."""
    (left, length, y), laps = grab(page, slider), []
    for stop in stops:
        before = slider.locator(".widget-readout").inner_text()
        output.evaluate(STOPWATCH)
        page.mouse.move(left + stop * length, y)
        if slider.locator(".widget-readout").inner_text() != before:
            laps.append(page.evaluate("window.lap"))
    page.mouse.up()
    return [lap for lap in laps if lap is not None]


def at_rest(page: Page, output: Locator) -> object:
    """The frame, once it has stayed the same for long enough that any risk curve is refilled."""
    frames: list[object] = []
    while len(frames) < 3 or frames[-3:] != [frames[-1]] * 3 or output.locator("[aria-busy=true]").count():
        page.wait_for_timeout(150)
        frames.append(output.locator("img").evaluate(FRAME))
    return frames[-1]


def frame_at_the_end(page: Page, output: Locator, slider: Locator, steps: int) -> object:
    output.get_by_role("button", name="Reset").click()
    left, length, y = grab(page, slider)
    page.mouse.move(left, y)
    page.mouse.move(left + length + 20, y, steps=steps)
    page.mouse.up()
    page.wait_for_timeout(1000)
    return at_rest(page, output)


def main(words: Sequence[str]) -> None:
    ours: list[float] = []
    usual: list[float] = []
    mismatches = 0
    with tempfile.TemporaryDirectory() as temporary, new_page(scale=2) as page:
        home = Path(temporary)
        show_every_cell(home)
        with serving(home, "lab", home / "lessons") as lab:
            for number in words or ["08", "09", "15", "20"]:
                run_all(page, lab, next(home.glob(f"lessons/{number}_*")))
                baseline = page.locator(".widget-interact")
                for i, output in enumerate(page.locator(".jp-OutputArea-output:has(.dtml-picture)").all(), 1):
                    laps = {}
                    for slider in output.locator(".widget-slider").all():
                        laps[slider.locator("label").inner_text()] = drag(
                            page, output, slider, STOPS.tolist()
                        )
                        output.get_by_role("button", name="Reset").click()
                        at_rest(page, output)
                        stops = np.random.default_rng(len(usual)).permutation(STOPS)[:2].tolist()
                        usual += drag(page, baseline, baseline.locator(".widget-slider"), stops)
                    if laps:
                        first = output.locator(".widget-slider").first
                        flung, jumped = (frame_at_the_end(page, output, first, steps) for steps in (60, 1))
                        mismatches += flung != jumped
                        ours.append(median(lap for each in laps.values() for lap in each))
                        times = "; ".join(f"{name} {median(each):.0f}" for name, each in laps.items() if each)
                        print(f"{number}, explorer {i}: {times}", flush=True)
    print(f"\nThose are milliseconds. The usual way takes {median(usual):.0f}.")
    verdict(f"median of {len(ours)} explorers, {median(ours):.0f} ms", median(ours) / median(usual), 0.4)
    print(f"fast drags that ended on another frame: {mismatches}")
