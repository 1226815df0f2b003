"""From the mouse's move on a slider to the painted picture, in JupyterLab in Chromium at 2× pixels.

The usual way is added to each lesson as a last cell, and is dragged in turn with the lesson's sliders.
Each explorer's first slider is dragged to stops that were never drawn, and again once all were drawn ahead.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import nbformat
import numpy as np
import psutil
from playwright.sync_api import Locator, Page

from benchmarks.timing import verdict
from tools.lab import Server, new_page, pixels_of, serving, show_every_cell, start_all_cells

USUAL_WAY = f"""%matplotlib inline
import sys; sys.path.append({str(Path(__file__).parent.parent)!r})
import ipywidgets
from benchmarks import usual_way
ipywidgets.interact(usual_way.show, k=(1, 99));"""

# Resolves to the milliseconds from the next move of the mouse until the picture for it has been painted,
# or to null if the move changed nothing.
STOPWATCH = """output => { window.lap = new Promise(resolve => {
    let start;
    const stop = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    addEventListener("mousemove", event => start = event.timeStamp, {once: true, capture: true});
    window.onpaint = () => start && output.querySelector("canvas") && stop();
    const old = output.querySelector("img")?.src, watcher = new MutationObserver(async () => {
        const image = output.querySelector("img");
        if (start && image && image.src !== old) image.decode().then(stop, stop);
    });
    watcher.observe(output, {subtree: true, childList: true, attributeFilter: ["src"]});
    setTimeout(() => (watcher.disconnect(), resolve(null)), 5000);
})}"""
# Counts what explorers paint, and what they ask the kernel for. With `away`, a slider never learns that the
# pointer is at it, so nothing is drawn ahead.
SPY = """{
    const draw = CanvasRenderingContext2D.prototype.drawImage, send = WebSocket.prototype.send;
    window.painted = new Set();
    CanvasRenderingContext2D.prototype.drawImage = function (image, ...rest) {
        draw.call(this, image, ...rest);
        if (this.canvas.closest?.(".dtml-stage")) painted.add(image), window.onpaint?.();
    };
    WebSocket.prototype.send = function (data) { window.asked = performance.now(); send.call(this, data); };
    for (const event of ["pointermove", "pointerdown", "focusin"]) {
        addEventListener(event, (each) => window.away && each.stopPropagation(), true);
    }
}"""
QUIET = "performance.now() - asked > 1200"
# A drag of one second over a slider's whole length, with one move for each refresh of the screen.
SWEEP = """slider => new Promise(resolve => {
    const began = performance.now(), visited = new Set();
    painted.clear();
    const step = () => {
        const share = Math.min(1, (performance.now() - began) / 1000), stop = Math.round(share * slider.max);
        if (stop !== slider.valueAsNumber) {
            visited.add(slider.valueAsNumber = stop);
            slider.dispatchEvent(new Event("input"));
        }
        if (share < 1) requestAnimationFrame(step);
        else setTimeout(() => resolve([painted.size, visited.size, Number(slider.max)]), 100);
    };
    requestAnimationFrame(step);
})"""


def run_all(page: Page, lab: Server, lesson: Path) -> None:
    notebook = nbformat.read(lesson, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(USUAL_WAY))
    nbformat.write(notebook, lesson)
    page.goto(f"{lab.origin}/lab/workspaces/{lesson.stem}/tree/{lesson.name}?token={lab.token}")
    start_all_cells(page)
    page.locator(".widget-interact img").wait_for(state="attached")


def drag(page: Page, output: Locator, track: Locator, handle: float, shares: Sequence[float]) -> list[float]:
    """Each move follows at once on the last one's picture, as a hand's would. `handle` is its share now."""
    track.evaluate("track => track.scrollIntoView({block: 'start'})")
    box, laps = track.bounding_box(), []
    assert box is not None
    left, length, y = box["x"] + 8, box["width"] - 16, box["y"] + box["height"] / 2
    page.mouse.move(left + handle * length, y)
    page.mouse.down()
    page.wait_for_function(QUIET)
    for share in shares:
        output.evaluate(STOPWATCH)
        page.mouse.move(left + share * length, y)
        laps.append(page.evaluate("window.lap"))
    page.mouse.up()
    return [lap for lap in laps if lap is not None]


def at_rest(page: Page, explorer: Locator) -> str:
    explorer.locator(".dtml-stage[aria-busy=false]").wait_for()
    page.wait_for_function(QUIET)
    return pixels_of(explorer)


def measure(page: Page, explorer: Locator) -> tuple[float, float, bool]:
    """The median times of a first visit and of a prepared stop, and whether their last frames are equal."""
    slider = explorer.get_by_role("slider").first
    last, start = int(slider.get_attribute("max") or 1), int(slider.input_value())
    stops = np.argsort(abs(np.arange(last + 1) - start), kind="stable")[1:8].tolist()
    found = []
    for away in (True, False):
        page.evaluate(f"window.away = {str(away).lower()}")
        laps = drag(page, explorer, slider, start / last, [stop / last for stop in stops])
        found.append((median(laps), at_rest(page, explorer)))
        if away:  # a cell that runs drops the frames
            explorer.get_by_role("button", name="Reset", exact=True).click()
            page.locator(".jp-CodeCell .cm-content").last.click()
            page.keyboard.press("ControlOrMeta+Enter")
            page.wait_for_timeout(1500)
            page.get_by_text("| Idle").wait_for()
    slider.fill("0")
    slider.hover()
    at_rest(page, explorer)
    painted, visited, steps = slider.evaluate(SWEEP)
    print(
        f"first {found[0][0]:.0f}, prepared {found[1][0]:.0f}; a one-second drag over {steps} stops", end=" "
    )
    print(f"reached {visited} and painted {painted}", flush=True)
    return found[0][0], found[1][0], found[0][1] == found[1][1]


def main(words: Sequence[str]) -> None:
    results, usual = [], []
    with tempfile.TemporaryDirectory() as temporary, new_page(scale=2) as page:
        home = Path(temporary)
        show_every_cell(home)
        page.add_init_script(SPY)
        with serving(home, "lab", home / "lessons") as lab:
            for number in words or ["08", "09", "15", "20"]:
                run_all(page, lab, next(home.glob(f"lessons/{number}_*")))
                kernel = max(psutil.Process(lab.process.pid).children(), key=psutil.Process.create_time)
                before, baseline = kernel.memory_info().rss, page.locator(".widget-interact")
                for i, explorer in enumerate(page.locator(".dtml-explorer:has([type=range])").all(), 1):
                    if "not written yet" not in explorer.inner_text():
                        print(f"{number}, explorer {i}:", end=" ")
                        results.append(measure(page, explorer))
                        usual += drag(page, baseline, baseline.locator(".noUi-base"), 0.5, [0.2, 0.8, 0.35])
                frames = page.evaluate("dtmlKept.frames.bytes + dtmlKept.bitmaps.bytes")
                canvases = (
                    page.evaluate("[...document.querySelectorAll('.dtml-stage canvas')].length") * 6.3e6
                )
                grown = (kernel.memory_info().rss - before) / 1e6
                pictures = (frames + canvases) / 1e6
                print(f"{number}: pictures take {pictures:.0f} MB, and the kernel grew by {grown:.0f} MB")
    first, prepared, same = zip(*results, strict=True)
    print(f"\nThose are milliseconds. The usual way takes {median(usual):.0f}. {len(results)} explorers.")
    verdict(f"a prepared stop, {median(prepared):.0f} ms", median(prepared) / median(usual), 0.1)
    verdict(f"a first visit, {median(first):.0f} ms", median(first) / median(usual), 0.35)
    print(f"frames drawn ahead that differ from those drawn on demand: {same.count(False)}")
