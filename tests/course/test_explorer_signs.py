"""In a real browser, the picture on show is the one for the controls, or is marked."""

import re

from playwright.sync_api import expect

from tests.course.notebooks import run_code, run_notebook, write_notebook
from tools.lab import eventually, pixels_of, serving, start_all_cells

EXPLORER = """
import pathlib, time, dtml
gain, log = [1], pathlib.Path("drawn.log")
log.write_text("")

def draw(ax, k=0, n=100):
    with log.open("a") as file:
        print(k, n, file=file)
    ax.plot([0, 1], [0, gain[0] * k])
    ax.set_ylim(0, 20)
    return f"k={k} n={n} gain={gain[0]}"

(explorer := dtml.Explorer(draw, k=range(6), n=[10, 100, 150, 10_000]))
"""
# The first module that the page imports from a blob, as anywidget does, takes 3 seconds.
SLOW_LOAD = """{
    const RealBlob = Blob;
    window.Blob = class extends RealBlob {
        constructor(parts, options) {
            const slow = options?.type === "text/javascript" && String(parts[0]).includes("dtml-explorer");
            if (slow) window.delayed = true;
            super(slow ? ["await new Promise(done => setTimeout(done, 3000));", ...parts] : parts, options);
        }
    };
}"""


class Opened:
    def __init__(self, page, folder):
        self.folder, self.explorer = folder, run_notebook(page)
        self.k, self.n = self.explorer.get_by_role("slider").all()
        self.caption, self.sign = self.explorer.locator(".dtml-caption"), self.explorer.locator(".dtml-sign")

    def drawn(self):
        return (self.folder / "drawn.log").read_text().splitlines()

    def expect_marked(self, words):
        expect(self.sign).to_contain_text(re.compile(words))
        expect(self.sign).to_be_visible()
        for part in (self.explorer.locator("canvas"), self.caption):
            expect(part).not_to_have_css("opacity", "1")

    def expect_frame(self, caption):
        expect(self.caption).to_have_text(caption)
        expect(self.caption).to_have_css("opacity", "1")


def test_frames_drawn_ahead_serve_a_busy_kernel_and_go_when_a_cell_has_run(desk):
    desk.open("ahead.ipynb", EXPLORER, "")
    page, opened = desk.page, Opened(desk.page, desk.folder)
    assert opened.drawn() == ["0 100"]  # nothing is drawn ahead until somebody comes
    opened.k.hover()
    eventually(lambda: len(opened.drawn()) == 6)
    assert opened.drawn() == [f"{k} 100" for k in range(6)]

    run_code(page, "print('asleep', flush=True)\nwhile not pathlib.Path('wake').exists(): time.sleep(0.05)")
    expect(page.locator(".jp-OutputArea").get_by_text("asleep")).to_be_attached()
    opened.k.fill("4")
    opened.expect_frame("k=4 n=100 gain=1")
    ahead = pixels_of(opened.explorer)
    opened.n.fill("0")
    opened.expect_marked("busy")
    assert len(opened.drawn()) == 6
    (opened.folder / "wake").touch()
    opened.expect_frame("k=4 n=10 gain=1")
    expect(opened.sign).to_be_hidden()
    opened.n.fill("1")
    opened.expect_frame("k=4 n=100 gain=1")
    assert (opened.drawn().count("4 100"), pixels_of(opened.explorer)) == (2, ahead)

    opened.k.hover()
    eventually(lambda: opened.drawn().count("0 100") == 2)
    run_code(page, "gain[0] = 2; print('Python has', explorer.caption)")
    expect(page.get_by_text("Python has k=4 n=100")).to_be_attached()
    opened.k.fill("3")
    opened.expect_frame("k=3 n=100 gain=2")

    run_code(page, "explorer.set(k=1, n=10_000)")
    opened.expect_frame("k=1 n=10000 gain=2")
    readout = opened.explorer.get_by_label("n, as a number")
    expect(readout).to_have_value("10,000")
    for typed, shown in {"120": "100", "1,000": "150", "many": "150", "1e9": "10,000"}.items():
        readout.fill(typed)
        readout.press("Enter")
        expect(readout).to_have_value(shown)
        opened.expect_frame(f"k=1 n={shown.replace(',', '')} gain=2")
        expect(opened.explorer.locator(".dtml-status")).to_contain_text(typed)


def test_a_killed_kernel_is_named_and_run_all_mends_it(desk):
    desk.open("killed.ipynb", EXPLORER, "")
    page, opened = desk.page, Opened(desk.page, desk.folder)
    run_code(page, "import os; os.kill(os.getpid(), 9)")
    expect(opened.sign).to_contain_text("Run All Cells")
    page.get_by_role("button", name="Ok").click()
    opened.k.fill("2")
    opened.expect_marked("restarted")
    page.locator(".jp-CodeCell .cm-content").last.fill("")
    start_all_cells(page)
    opened.expect_frame("k=0 n=100 gain=1")
    opened.k.fill("2")
    opened.expect_frame("k=2 n=100 gain=1")

    page.get_by_role("menuitem", name="Kernel", exact=True).click()
    page.locator('.lm-Menu-item[data-command="kernelmenu:shutdown"]').click()
    expect(opened.sign).to_contain_text("stopped")
    opened.n.fill("0")
    opened.expect_marked("stopped")


def test_a_slow_load_and_then_a_stopped_server(page, tmp_path):
    page.add_init_script(SLOW_LOAD)
    path = write_notebook(tmp_path / "lessons" / "slow.ipynb", EXPLORER)
    with serving(tmp_path, "lab", path.parent) as server:
        page.goto(f"{server.origin}/lab/tree/{path.name}?token={server.token}")
        opened = Opened(page, path.parent)
        assert page.evaluate("window.delayed")
        opened.k.fill("2")
        opened.expect_frame("k=2 n=100 gain=1")
    opened.n.fill("0")
    opened.expect_marked("lost|stopped")
