"""Points, the hover text and painting, by mouse and by touch, on a laptop's screen."""

import pytest
from playwright.sync_api import expect

from tests.course.notebooks import run_notebook

EXPLORER = """
import dtml
from dtml.widgets.controls import brush, removed
from dtml.widgets.drawing import Drawing

class Sample(Drawing):
    hover = True
    def panels(self, values):
        return (1,)
    def examples(self, values):
        return [point for point in [(2.0, 2.0, "B")] if point[:2] not in values.get("gone", ())]
    def describe(self, panel, x, y, values):
        return f"<b>at</b> {x:.0f}, {y:.0f}"
    def __call__(self, ax, **values):
        ax.set(xlim=(0, 10), ylim=(0, 10))
        points = [*self.examples(values), *values["points"]]
        return "[" + " ".join(dict.fromkeys(f"{label}{x:.0f}{y:.0f}" for x, y, label in points)) + "]"

dtml.Explorer(Sample(), CONTROLS)
"""


class Picture:
    def __init__(self, desk, name, controls):
        desk.open(f"{name}.ipynb", EXPLORER.replace("CONTROLS", controls), width=1366, height=650)
        self.explorer = run_notebook(desk.page)
        self.explorer.evaluate("explorer => explorer.scrollIntoView({block: 'end'})")

    def at(self, x, y):
        """On the screen. A single panel spans 217 to 749 of 900 pixels across, and 320 to 32 of 435 down."""
        box = self.explorer.locator("canvas").bounding_box()
        scale = min(box["width"] / 900, box["height"] / 435)
        across, down = 217 + 53.2 * x - 450, 320 - 28.8 * y - 217.5
        return box["x"] + box["width"] / 2 + scale * across, box["y"] + box["height"] / 2 + scale * down

    def press(self, name):
        self.explorer.get_by_role("button", name=name, exact=True).click()

    def shows(self, points):
        expect(self.explorer.locator(".dtml-caption")).to_have_text(f"[{points}]")


@pytest.fixture
def by_mouse(desk):
    def stroke(start, *rest):
        desk.page.mouse.move(*start)
        desk.page.mouse.down()
        for spot in rest:
            desk.page.mouse.move(*spot, steps=3)
        desk.page.mouse.up()

    return stroke


@pytest.fixture
def by_touch(desk):
    screen = desk.page.context.new_cdp_session(desk.page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def stroke(*spots):
        for i, (x, y) in enumerate(spots):
            event = {"type": "touchMove" if i else "touchStart", "touchPoints": [{"x": x, "y": y}]}
            screen.send("Input.dispatchTouchEvent", event)
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    yield stroke
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": False})


@pytest.mark.parametrize("hand", ["by_mouse", "by_touch"])
def test_points_are_added_dragged_and_erased(desk, hand, request):
    stroke = request.getfixturevalue(hand)
    picture = Picture(desk, hand, 'points=dtml.clicks("AB"), gone=removed()')
    at = picture.at
    stroke(at(7, 3))
    picture.shows("B22 A73")
    expect(picture.explorer.locator(".dtml-tip")).to_have_text("<b>at</b> 7, 3")
    stroke(at(7, 3), at(6, 6), at(5, 8))
    picture.shows("B22 A58")
    stroke(at(2, 2), at(3, 3), at(4, 1))  # one of the sample's own, which keeps its class
    picture.shows("A58 B41")
    picture.press("Erase")
    stroke(at(5, 8))
    picture.shows("B41")
    for before in ("A58 B41", "B22 A58"):
        picture.press("Undo")
        picture.shows(before)
    stroke(at(2, 2))
    picture.shows("A58")
    picture.press("Reset")
    stroke(at(9, 9))
    picture.shows("B22 A99")

    stage = picture.explorer.get_by_role("application")
    for _ in range(4):  # 8 pixels each
        stage.press("Shift+ArrowDown")
    picture.shows("B22 A98")
    expect(picture.explorer.locator(".dtml-tip")).to_have_text("<b>at</b> 9, 8")
    stage.press("Delete")
    picture.shows("B22")


def test_a_brush_leaves_no_gaps(desk, by_mouse, by_touch):
    picture = Picture(desk, "painting", 'points=brush("AB")')
    by_mouse(picture.at(1, 5), picture.at(4, 5))
    picture.shows("B22 A15 A25 A35 A45")
    picture.press("Undo")
    picture.press("B")
    by_touch(picture.at(8, 3), picture.at(8, 6))
    picture.shows("B22 B83 B84 B85 B86")
