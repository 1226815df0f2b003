import gc
import sys
import threading
import time
import tracemalloc
import warnings
from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from dtml import Explorer, FitWarning, choice, clicks, log_range, new_sample, slider
from dtml.widgets.drawing import Drawing
from tools.hand import Hand


def line(ax, slope=1.0):
    """A straight line."""
    if slope == 3:
        raise ArithmeticError("<b>three</b>")
    ax.plot([0, 1], [0, slope], label="line")
    ax.set(ylim=(0, 5))
    return f"slope {slope:g}"


def pixels(explorer):
    return np.asarray(Image.open(BytesIO(explorer.png())), dtype=int)


def test_controls_start_at_the_defaults():
    seen = {}

    def draw(ax, k, lam=0.01, share=0.25, n=50, kind="b", seed=0):
        seen.update(k=k, lam=lam, share=share, n=n, kind=kind, seed=seed)

    ranges = {"k": range(1, 10, 2), "lam": log_range(1e-9, 10), "share": slider(0, 1), "n": [10, 50]}
    explorer = Explorer(draw, **ranges, kind=choice("ab"), seed=new_sample())
    assert seen == {"k": 5, "lam": 0.01, "share": 0.25, "n": 50, "kind": "b", "seed": 0}
    assert explorer.controls["lam"].label == "λ"
    explorer.controls["seed"].value += 1
    explorer.set(lam=1e-9, k=9)
    assert (seen["seed"], seen["lam"], seen["k"]) == (1, pytest.approx(1e-9), 9)


def test_reset_and_set_draw_one_frame_each():
    calls = []
    explorer = Explorer(lambda ax, a=1, b=1: calls.append((a, b)), a=range(5), b=range(5))
    explorer.set(a=3, b=4)
    explorer.reset()
    assert calls == [(1, 1), (3, 4), (1, 1)]


def test_a_failed_frame_is_shown_in_place_and_the_next_value_works():
    explorer = Explorer(line, slope=slider(0, 5, 0.5))
    hand = Hand(explorer)
    shown = hand.move(slope=3)
    assert isinstance(explorer.error, ArithmeticError)
    assert shown["failed"]
    assert "ArithmeticError: <b>three</b>" in shown["status"]
    assert "failed" not in hand.move(slope=2)
    assert (explorer.error, explorer.caption) == (None, "slope 2")
    assert hand.ahead(slope=3)["failed"]
    assert (explorer.error, explorer.caption) == (None, "slope 2")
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
        lambda: ax.spines["bottom"].set_position(("data", 5)),
    ][mood]()


@pytest.mark.parametrize("mood", range(1, 11))
def test_a_frame_does_not_depend_on_the_one_before(mood):
    explorer = Explorer(moody, mood=range(11))
    first = explorer.png()
    explorer.set(mood=mood)
    there = explorer.png()
    assert there != first
    explorer.set()
    assert explorer.png() == there
    explorer.set(mood=0)
    assert explorer.png() == first


def is_as_if_redrawn(explorer):
    agg = explorer.figure.canvas
    fast = np.array(agg.buffer_rgba())
    agg.draw()
    return (fast == np.asarray(agg.buffer_rgba())).all()


def test_the_fast_path_draws_what_a_full_redraw_does(monkeypatch):
    explorer = Explorer(line, slope=slider(0, 5, 0.5))
    agg = explorer.figure.canvas
    with monkeypatch.context() as patch:
        patch.setattr(agg, "draw", lambda: pytest.fail("the background was drawn again"))
        explorer.set(slope=4)
    assert is_as_if_redrawn(explorer)


@pytest.mark.parametrize(
    "settings", [{}, {"aspect": 1}, {"yscale": "log"}, {"ylabel": "up", "title": "wide " * 7}], ids=str
)
def test_a_y_axis_that_moves_leaves_no_trace(settings):
    def draw(left, right, top=2):
        right.set(ylim=(1, top), **settings)

    explorer = Explorer(draw, top=[2, 3, 5000, 1e9])
    for top in (5000, 3, 3, 1e9, 2):
        explorer.set(top=top)
        assert is_as_if_redrawn(explorer)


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


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_the_browser_is_told_where_the_first_panel_draws_a_point(scale):
    def draw(left, right, points=((30, 0.5, "B"),)):
        left.set(xscale=scale, xlim=(1, 100), ylim=(1, -1))
        left.plot(*points[0][:2], "o", color="#ff0000")

    explorer = Explorer(draw, points=clicks(["A", "B"]))
    (panel,) = Hand(explorer).move()["panels"]
    left, bottom, right, top = panel["box"]
    down, across = np.argwhere((pixels(explorer) == [255, 0, 0]).all(axis=2)).mean(axis=0) / 2
    steps = np.linspace(0, 1, len(panel["x"]))
    assert np.interp((across - left) / (right - left), steps, panel["x"]) == pytest.approx(30, rel=0.01)
    assert np.interp((down - bottom) / (top - bottom), steps, panel["y"]) == pytest.approx(0.5, abs=0.01)


def test_the_display_carries_the_widget_a_still_and_alt_text():
    explorer = Explorer(line, slope=slider(0, 2))
    data, metadata = explorer._repr_mimebundle_()
    assert set(data) == {"text/plain", "image/png", "application/vnd.jupyter.widget-view+json"}
    assert (data["text/plain"], metadata["image/png"]["alt"]) == (
        "Picture: A straight line.",
        "A straight line.",
    )
    live = Image.open(BytesIO(Hand(explorer).channel.pushed["content"]))
    assert (live.format, live.width) == ("JPEG", 2 * metadata["image/png"]["width"])
    assert set(Explorer(line)._repr_mimebundle_()[0]) == {"text/plain", "image/png"}


class Slow(Drawing):
    """A drawing with 100 steps of slow work for each value."""

    def __init__(self):
        self.done, self.frames = {}, []

    def panels(self, values):
        return (1,)

    def outdated(self, values):
        return self.done.get(values["k"], 0) < 100

    def refill(self, values):
        while self.outdated(values):
            self.done[values["k"]] = self.done.get(values["k"], 0) + 1
            time.sleep(0.002)
            yield

    def __call__(self, ax, k=0):
        self.frames.append((k, self.done.get(k, 0)))


def test_a_frame_never_waits_for_slow_work_which_is_done_a_little_at_a_time():
    slow = Slow()
    hand = Hand(Explorer(slow, k=range(5)))
    assert hand.move(k=1)["rough"]
    assert "values" not in hand.ask("finish", at=[1])
    assert 0 < slow.done[1] < 100
    hand.move(k=2)
    assert not hand.finish()["rough"]
    assert slow.frames == [(0, 100), (1, 0), (2, 0), (2, 100)]


def test_a_slow_drawing_starts_rough_but_its_file_is_finished():
    slow = Slow()
    slow.slow = True
    explorer = Explorer(slow, k=range(5))
    assert (Hand(explorer).channel.pushed["rough"], slow.done) == (True, {})
    explorer.png()
    assert slow.frames[-1] == (0, 100)


def test_a_frame_drawn_ahead_is_the_one_drawn_on_demand_and_moves_nothing():
    early, late = (Hand(Explorer(moody, mood=range(10))) for _ in range(2))
    first = early.explorer.png()
    ahead = {mood: early.ahead(mood=mood)["content"] for mood in range(10)}
    assert (early.values, early.explorer.png()) == ({"mood": 0}, first)
    for mood in (7, 2, 9, 0, 4):
        assert late.move(mood=mood)["content"] == ahead[mood]


def test_python_follows_a_hand_that_needed_no_new_frame():
    explorer, heard = Explorer(line, slope=slider(0, 5, 0.5)), []
    explorer.controls["slope"].observe(lambda change: heard.append(change.new), "value")
    Hand(explorer).ask("nothing", {"slope": 4})
    assert (explorer.caption, heard) == ("slope 4", [4])


def test_the_browser_follows_python_even_between_two_stops():
    explorer = Explorer(line, slope=slider(0, 5, 0.5))
    hand = Hand(explorer)
    era = hand.channel.era
    explorer.set(slope=2.2)
    (value,) = hand.channel.pushed["values"]
    assert (value["near"], value["text"], hand.channel.pushed["caption"]) == (4, "2.2", "slope 2.2")
    assert hand.channel.era > era
    assert hand.move()["caption"] == "slope 2.2"


def test_an_interrupted_frame_is_answered_and_leaves_nothing_behind():
    def draw(ax, k=0):
        ax.plot([0, 1], [0, k])
        if k == 1:
            raise KeyboardInterrupt

    explorer = Explorer(draw, k=range(3))
    first = np.array(explorer.figure.canvas.buffer_rgba())
    assert "KeyboardInterrupt" in Hand(explorer).ahead(k=1)["error"]
    assert explorer.figure.axes[0].lines[0].get_ydata()[1] == 0
    assert (np.array(explorer.figure.canvas.buffer_rgba()) == first).all()


@pytest.mark.parametrize(
    ("control", "texts"),
    [
        (log_range(0.001, 1e4), {"0.001", "0.00126", "31.6", "1,260", "10,000"}),
        (log_range(1e-9, 1e9), {"10⁻⁹", "1.26×10⁻⁹", "0.00001", "10⁹"}),
        (slider(-1, 1, 0.05), {"−1", "−0.05", "0", "0.35"}),
        (choice([1, 1234567, np.inf]), {"1", "1,234,567", "∞"}),
    ],
)
def test_a_slider_reads_as_people_write(control, texts):
    (described,) = Hand(Explorer(lambda ax, x: None, x=control)).description["controls"]
    assert texts <= set(described["texts"])
    assert len(set(described["texts"])) == len(control.values)


def test_a_still_has_a_heading_that_a_saved_frame_lacks_and_that_follows_the_controls():
    def heading(explorer):
        still = Image.open(BytesIO(b64decode(explorer._repr_mimebundle_()[0]["image/png"]))).convert("L")
        return np.asarray(still)[: still.height - len(pixels(explorer))]

    explorer = Explorer(line, slope=slider(0, 2))
    first = heading(explorer)
    explorer.set(slope=2)
    assert first.min() < 100
    assert (heading(explorer) != first).any()
    assert heading(Explorer(line)).size == 0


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
    assert [each["texts"] for each in Hand(explorer).description["controls"]] == [
        ["off", "on"],
        ["False", "True"],
    ]
    Hand(explorer).ask("nothing", values=[1, []])
    assert explorer.caption == "True"
