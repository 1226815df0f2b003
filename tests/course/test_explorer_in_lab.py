"""Every kind of control from the keyboard alone, and the three downloads, in JupyterLab and on a slide."""

import pytest
from playwright.sync_api import expect

from tests.course.notebooks import write_notebook
from tools.lab import serving

EXPLORER = """
import dtml

def draw(ax, k=3, t=0.5, C=1.0, n=20, side="left", day="Monday", seed=0, text="", points=()):
    "A plain line."
    ax.plot([0, 1], [0, t])
    return f"k={k} t={t} C={C:.2f} n={n} {side} {day} seed={seed} [{text}] points={[p[2] for p in points]}"

dtml.Explorer(
    draw, k=range(9), t=dtml.slider(0, 1, 0.1), C=dtml.log_range(0.01, 100), n=[10, 20, 50],
    side=["left", "right"], day=["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"],
    seed=dtml.new_sample(), text=dtml.text_box(), points=dtml.clicks(["A", "B"]),
    presets={"largest k": {"k": 8}},
)
"""
CELLS = EXPLORER, "print(6 * 7, 'ran')"


def work_by_keyboard(page):
    caption = page.locator(".dtml-caption")
    expect(caption).to_have_text("k=3 t=0.5 C=1.00 n=20 left Monday seed=0 [] points=[]")

    def press(target, keys, outcome=""):
        """Reach a control by Tab, and work it."""
        element = target.element_handle()
        for _ in range(40):
            if element.evaluate("element => element === document.activeElement"):
                break
            page.keyboard.press("Tab")
        else:
            pytest.fail(f"Tab does not reach {target}")
        for key in keys.split():
            page.keyboard.press(key)
        expect(caption).to_contain_text(outcome)

    explorer = page.locator(".dtml-explorer")
    sliders = explorer.get_by_role("slider")

    def button(name):
        return explorer.get_by_role("button", name=name, exact=True)

    press(sliders.nth(0), "ArrowRight ArrowUp", "k=5")
    press(button("Play k"), "Enter", "k=8")
    press(explorer.get_by_label("t, as a number"), "0 , 7 Enter", "t=0.7")
    sliders.first.fill("5")
    sliders.nth(1).fill("5")
    press(sliders.nth(1), "ArrowDown", "t=0.4")
    press(sliders.nth(2), "ArrowRight", "C=1.26")
    press(sliders.nth(3), "ArrowLeft", "n=10")
    press(button("right"), "Enter", "right")
    press(explorer.locator("select"), "ArrowDown", "Tuesday")
    press(button("New sample"), "Enter Space", "seed=2")
    press(
        explorer.get_by_label("text", exact=True), "d d Space b 1 m", "[dd b1m]"
    )  # all are shortcuts outside it
    press(button("B"), "Space")
    press(explorer.get_by_role("application"), "ArrowRight ArrowDown Enter Space", "points=['B', 'B']")
    press(explorer.get_by_role("application"), "Enter Delete", "points=['B', 'B']")
    for kind, start in {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}.items():
        with page.expect_download() as download:
            press(button(f"Save this frame as {kind.upper()}"), "Enter")
        assert (
            download.value.suggested_filename
            == f"controls k=5 t=0.4 C=1.26 n=10 side=right day=Tuesday.{kind}"
        )
        content = download.value.path().read_bytes()
        assert content.startswith(start)
        assert kind != "svg" or b"k=5 t=0.4" in content  # the frame on the screen, not the first one
    sliders.first.focus()
    press(button("Undo"), "Enter Enter Enter", "points=['B']")
    press(button("Reset"), "Space", "k=3 t=0.5 C=1.00 n=20 left Monday seed=0 [] points=[]")
    expect(button("A")).to_have_attribute("aria-pressed", "true")
    press(button("largest k"), "Enter", "k=8")


def test_in_jupyterlab(desk):
    page = desk.page
    desk.open("controls.ipynb", *CELLS, width=1280, height=720)
    expect(page.get_by_text("| Idle")).to_be_visible()
    page.locator(".jp-CodeCell .cm-content").first.click()
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".dtml-explorer")).to_be_attached()
    page.keyboard.press("ArrowUp")
    work_by_keyboard(page)
    page.get_by_role("slider").first.focus()
    page.keyboard.type("dd")  # outside an explorer, this deletes the cell
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".dtml-caption")).to_contain_text("k=7")

    page.keyboard.press("Shift+Enter")  # from inside the explorer, this still runs its cell
    expect(page.locator(".dtml-caption")).to_contain_text("k=3")
    page.keyboard.press("Shift+Enter")
    expect(page.get_by_text("42 ran")).to_be_attached()


def test_on_a_slide(tmp_path, offline_page):
    page = offline_page
    with serving(tmp_path, "present", write_notebook(tmp_path / "controls.ipynb", *CELLS)) as slides:
        page.goto(slides.url)
        work_by_keyboard(page)
        expect(page.locator("#count")).to_have_text("1 / 3")  # none of those keys turned the page
