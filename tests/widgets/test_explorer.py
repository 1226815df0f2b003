import asyncio
import gc
import sys
import threading
import tracemalloc
import warnings
from io import BytesIO

import ipywidgets
import numpy as np
import pytest
from PIL import Image

from dtml import Explorer, FitWarning, choice, clicks, log_range, new_sample, slider
from dtml.widgets.explorer import SlowDrawing
from tests.widgets.screen import button, picture, tell


def line(ax, slope=1.0):
    """A straight line."""
    if slope == 3:
        raise ArithmeticError("<b>three</b>")
    ax.plot([0, 1], [0, slope], label="line")
    ax.set(ylim=(0, 5))
    return f"slope {slope:g}"


def pixels(explorer):
    return np.asarray(Image.open(BytesIO(explorer.png())), dtype=int)


def test_declarations_become_widgets_that_start_at_the_defaults():
    seen = {}

    def draw(ax, k, lam=0.01, share=0.25, n=50, kind="b", seed=0):
        seen.update(k=k, lam=lam, share=share, n=n, kind=kind, seed=seed)

    ranges = {"k": range(1, 10, 2), "lam": log_range(1e-9, 10), "share": slider(0, 1), "n": [10, 50]}
    explorer = Explorer(draw, **ranges, kind=choice("ab"), seed=new_sample())
    assert seen == {"k": 5, "lam": 0.01, "share": 0.25, "n": 50, "kind": "b", "seed": 0}
    assert all(isinstance(widget, ipywidgets.Widget) for widget in explorer.controls.values())
    assert explorer.controls["lam"].description == "λ"
    explorer.controls["seed"].click()
    explorer.set(lam=1e-9, k=9)
    assert (seen["seed"], seen["lam"], seen["k"]) == (1, pytest.approx(1e-9), 9)


def test_reset_and_set_draw_one_frame_each():
    calls = []
    explorer = Explorer(lambda ax, a=1, b=1: calls.append((a, b)), a=range(5), b=range(5))
    explorer.set(a=3, b=4)
    button(explorer, "Reset").click()
    assert calls == [(1, 1), (3, 4), (1, 1)]


def test_a_failed_frame_is_shown_in_place_and_the_next_value_works():
    explorer = Explorer(line, slope=slider(0, 5, 0.5))
    shown = picture(explorer)
    explorer.controls["slope"].value = 3
    assert isinstance(explorer.error, ArithmeticError)
    assert shown.failed
    assert "ArithmeticError: <b>three</b>" in shown.status
    explorer.controls["slope"].value = 2
    assert (explorer.error, shown.failed, explorer.caption) == (None, False, "slope 2")
    with pytest.raises(ArithmeticError):
        explorer.set(slope=3)


def moody(ax, mood=0):
    """Changes everything that a frame can change."""
    ax.plot([1, 2], [1, 2 + mood], label=f"mood {mood}")
    [
        lambda: None,
        lambda: ax.set(xscale="log", title="title", xlabel="x", ylim=(0, 9)),
        lambda: (ax.bar(["p", "q"], [1, 2]), ax.legend()),
        lambda: ax.figure.colorbar(ax.imshow(np.eye(3))),
        lambda: (ax.set_xticks([1, 2], ["one", "two"], rotation=45), ax.grid(True), ax.invert_yaxis()),
        lambda: (ax.twinx().plot([1, 2], [5, 1]), ax.set_axis_off()),
        lambda: (ax.set_facecolor("yellow"), ax.spines["top"].set_visible(True)),
        lambda: (ax.clear(), ax.plot([2, 1])),
        lambda: (ax.set_title("left", loc="left"), ax.figure.suptitle("above"), ax.margins(0.5)),
        lambda: ax.matshow(np.eye(2)),
    ][mood]()


@pytest.mark.parametrize("mood", range(1, 10))
def test_a_frame_does_not_depend_on_the_one_before(mood):
    explorer = Explorer(moody, mood=range(10))
    first = explorer.png()
    explorer.set(mood=mood)
    there = explorer.png()
    assert there != first
    explorer.set()
    assert explorer.png() == there
    explorer.set(mood=0)
    assert explorer.png() == first


def test_the_fast_path_draws_what_a_full_redraw_does(monkeypatch):
    explorer = Explorer(line, slope=slider(0, 5, 0.5))
    agg = explorer.figure.canvas
    with monkeypatch.context() as patch:
        patch.setattr(agg, "draw", lambda: pytest.fail("the background was drawn again"))
        explorer.set(slope=4)
    fast = np.array(agg.buffer_rgba())
    agg.draw()
    assert (fast == np.asarray(agg.buffer_rgba())).all()


def test_later_cells_cannot_change_an_earlier_explorer():
    notebook = {}
    exec(
        "height = 1\ndef y(k): return height * k\ndef draw(ax, k=1): return str([y(k) for _ in 'a'])",
        notebook,
    )
    explorer = Explorer(notebook["draw"], k=range(5))
    exec("height = 100\ndef y(k): return -1", notebook)
    explorer.set(k=2)
    assert explorer.caption == "[2]"


def test_a_fit_warning_goes_to_the_status_line_and_any_other_gets_through():
    def draw(ax, k=0):
        warnings.warn(*[("k was cut", FitWarning), ("stray", RuntimeWarning)][k], stacklevel=1)

    explorer = Explorer(draw, k=range(2))
    assert explorer.status == "k was cut"
    with pytest.warns(RuntimeWarning, match="stray"):
        explorer.set(k=1)


def test_a_click_lands_where_it_was_aimed():
    def draw(left, right, points):
        left.set(xlim=(10, 20), ylim=(-1, 1))
        for x, y, _ in points:
            left.plot(x, y, "o", color="#ff0000")

    explorer = Explorer(draw, points=clicks(["A", "B"]))
    control = explorer.controls["points"]
    control.brush.value = "B"
    for across in (0.25, 0.75):  # the second is in the other panel
        tell(picture(explorer), {"across": across, "down": 0.4})
    assert [label for _, _, label in control.value] == ["B"]
    image = pixels(explorer)
    red = np.argwhere((image == [255, 0, 0]).all(axis=2)).mean(axis=0)
    assert red / image.shape[:2] == pytest.approx([0.4, 0.25], abs=0.002)
    control.undo.click()
    assert control.value == ()


def test_the_display_carries_the_widget_a_still_and_alt_text():
    explorer = Explorer(line, slope=slider(0, 2))
    data, metadata = explorer._repr_mimebundle_()
    assert set(data) == {"text/plain", "image/png", "application/vnd.jupyter.widget-view+json"}
    assert (data["text/plain"], metadata["image/png"]["alt"]) == (
        "Picture: A straight line.",
        "A straight line.",
    )
    live = Image.open(BytesIO(picture(explorer).frame))
    assert (live.format, live.width) == ("JPEG", 2 * metadata["image/png"]["width"])
    assert set(Explorer(line)._repr_mimebundle_()[0]) == {"text/plain", "image/png"}


class Slow(SlowDrawing):
    """A drawing with 100 steps of slow work for each value."""

    outdated = False

    def __init__(self):
        self.done, self.frames = {}, []

    def refill(self, k):
        while self.done.get(k, 0) < 100:
            self.done[k] = self.done.get(k, 0) + 1
            yield

    def __call__(self, ax, k=0):
        self.frames.append((k, self.done.get(k, 0)))


def test_a_frame_never_waits_for_slow_work_and_a_new_event_cancels_it():
    slow = Slow()

    async def drag():
        explorer = Explorer(slow, k=range(5))
        explorer.controls["k"].value = 1
        explorer.controls["k"].value = 2
        while slow.frames[-1] != (2, 100):
            await asyncio.sleep(0.02)

    asyncio.run(asyncio.wait_for(drag(), 60))
    assert slow.frames == [(0, 100), (1, 0), (2, 0), (2, 100)]
    assert 1 not in slow.done


def test_threads_take_turns():
    inside, overlaps = [], []

    def draw(ax, k=0):
        inside.append(k)
        ax.plot(np.arange(500) * k)
        overlaps.append(len(inside))
        inside.pop()

    explorers = [Explorer(draw, k=range(9)) for _ in range(3)]
    threads = [threading.Thread(target=lambda e=e: [e.set(k=k) for k in range(9)]) for e in explorers]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    sys.setswitchinterval(interval)
    assert overlaps == [1] * 30


def test_memory_levels_off_over_a_thousand_frames():
    explorer = Explorer(line, slope=slider(0, 2))
    for slope in np.linspace(0, 2, 850):
        explorer.set(slope=slope)
    tracemalloc.start()
    used = []
    for _ in range(3):
        for slope in np.random.default_rng(len(used)).uniform(0, 2, 50):
            explorer.set(slope=slope)
        gc.collect()
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[2] - used[0] < 100_000  # a line kept from each frame would be 1 MB
    assert len(explorer.figure.axes[0].lines) == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Explorer(line, slop=range(3)), "control named 'slop'"),
        (lambda: Explorer(line, slope=(0, 1)), "does not describe a control"),
        (lambda: Explorer(line, slope=slider(2, 5)), "slope must be .* at least 2"),
        (lambda: Explorer(lambda k=1: None, k=range(3)), "one to three Axes"),
        (lambda: Explorer(line, slope=slider(0, 2)).set(slope=9), "at most 2"),
        (lambda: Explorer(line, slope=slider(0, 2)).set(k=1), "must be one of 'slope'"),
        (lambda: log_range(0, 1), "low must be .* above 0"),
        (lambda: slider(1, 0), "high must be .* above 1"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


def test_a_switch_reads_off_and_on_but_a_class_keeps_its_name():
    def draw(ax, centred=False, added=()):
        return repr(centred)

    explorer = Explorer(draw, centred=[False, True], added=clicks([False, True]))
    explorer.controls["centred"].label = "on"
    assert explorer.caption == "True"
    assert explorer.controls["added"].brush.label == "False"
