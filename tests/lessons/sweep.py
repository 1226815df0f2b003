"""Work every control of every explorer that a notebook made.

nbval never moves a slider, and an error in a callback does not fail a cell, so this is the only check
that sees what an instructor will.
"""

import logging.handlers
import warnings
import zlib
from contextlib import contextmanager
from unittest import mock

import numpy as np

from dtml import Explorer
from dtml.widgets.canvas import Canvas
from tools.frames import ends
from tools.hand import Hand

COMBINATIONS = 4


class Sweep:
    def __init__(self):
        self.starts = {}  # for each explorer, where its controls started
        self.early = {}  # and what it drew before any later cell ran
        self.strays = []

    @contextmanager
    def watching(self):
        """Around a cell: note the explorers that it makes."""
        construct = Explorer.__init__

        def recorded(explorer, /, *arguments, **controls):
            construct(explorer, *arguments, **controls)
            self.starts[explorer] = {name: widget.value for name, widget in explorer.controls.items()}

        with self.listening(), mock.patch.object(Explorer, "__init__", recorded):
            yield
            self.early |= {each: self.probe(each) for each in self.starts if each not in self.early}

    @contextmanager
    def listening(self):
        """Note the warnings that a kernel would print in red."""
        log = logging.handlers.BufferingHandler(capacity=10**6)
        log.setLevel(logging.WARNING)
        logging.root.addHandler(log)
        try:
            with warnings.catch_warnings(record=True, action="always") as caught:
                for category in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
                    warnings.filterwarnings("ignore", category=category, module="(?!__main__)")
                yield
        finally:
            logging.root.removeHandler(log)
        self.strays += [str(each.message) for each in caught] + [each.getMessage() for each in log.buffer]

    def run(self):
        """Raises at the first fault."""
        rng = np.random.default_rng(0)
        unread = mock.patch.multiple(Canvas, jpeg=lambda *_: b"", still=lambda *_: b"")  # nbval encodes them
        with self.listening(), unread:
            for explorer, early in self.early.items():
                assert self.probe(explorer) == early, f"a later cell changed {explorer}"
                self.visit_ends_and_presets(explorer)
                for values in (self.starts[explorer], *explorer.presets.values()):
                    check_stops(explorer, values)
                wander(explorer, rng)
                assert self.frame(explorer, {}) == early[-1], f"Reset does not bring back {explorer}"
        assert not self.strays, f"a stray warning: {self.strays}"

    def visit_ends_and_presets(self, explorer):
        known = dict(zip(map(repr, self.probes(explorer)), self.early[explorer], strict=True))

        def once(values):
            if (key := repr(self.starts[explorer] | values)) not in known:
                known[key] = self.frame(explorer, values)
            return known[key]

        for name, control in explorer.controls.items():
            menu, shown = control.declared.shown_if or (None, ())
            base = {menu: shown[0]} if menu else {}
            moves = [base, *(base | {name: value} for value in extremes(explorer, name))]
            assert len(set(map(once, moves))) > 1 or len(moves) == 1, f"{name} changes nothing in {explorer}"
        for values in explorer.presets.values():
            once(values)

    def probes(self, explorer):
        """The far end of the first control, and then the start."""
        moves = [{name: extremes(explorer, name)[-1]} for name in list(explorer.controls)[:1]]
        return [self.starts[explorer] | move for move in (*moves, {})]

    def probe(self, explorer):
        return [self.frame(explorer, values) for values in self.probes(explorer)]

    def frame(self, explorer, values):
        """A checksum of the picture. It leaves out the caption, which may echo a dead slider."""
        explorer.set(**self.starts[explorer] | values)
        figure = explorer.figure
        labels = [
            text for ax in figure.axes if ax.axison for text in (ax.title, ax.xaxis.label, ax.yaxis.label)
        ]
        for label in [*figure.legends, *(text for text in labels if text.get_text())]:
            box = label.get_window_extent()
            assert all(figure.bbox.contains(*corner) for corner in box.corners()), f"{label} is clipped"
        return zlib.crc32(figure.canvas.buffer_rgba())


def wander(explorer, rng):
    """Move each control in turn as the browser does, where no frame waits to finish."""
    if not explorer.controls:
        return
    hand, drawn = Hand(explorer), None
    for _ in range(COMBINATIONS):
        for name, control in explorer.controls.items():
            menu, shown = control.declared.shown_if or (name, [control.value])
            if hand.values[menu] in shown and (values := control.stops or extremes(explorer, name)):
                move = {name: values[rng.integers(len(values))]}
                if hand.values | move == drawn:
                    continue
                reply, drawn = hand.move(**move), hand.values
                if explorer.error:
                    raise explorer.error
                assert "error" not in reply, reply["error"]
        if explorer.busy:
            explorer.set()


def stops(control):
    return list(control.stops)


def extremes(explorer, name):
    """A control's ends or, if it collects points, one point."""
    control = explorer.controls[name]
    if control.kind not in ("clicks", "brush"):
        return ends(control)
    x, y = explorer.figure.axes[0].transLimits.inverted().transform((0.53, 0.5)).tolist()
    labels = control.declared.values if control.kind == "brush" else control.declared.values[-1:]
    return [((x, y, label),) for label in labels or [None]]


def check_stops(explorer, values):
    """A hand that has left a value between two stops cannot get back to it."""
    for name, value in values.items():
        if (control := explorer.controls[name]).kind == "slider":
            near = np.isclose(control.stops, value, rtol=0.01, atol=0).any()
            assert near, f"{name} = {value} is between two stops in {explorer}"
