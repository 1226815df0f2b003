"""The one mechanism behind every live picture."""

import asyncio
import inspect
import os
import re
import threading
import time
import warnings
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets
from matplotlib.figure import Figure

from dtml.base.checks import check_choice
from dtml.base.estimator import FitWarning
from dtml.widgets.canvas import WIDTH, Canvas
from dtml.widgets.controls import check_value, close_widget, label_of, make_widget
from dtml.widgets.notebook import frozen, replace_in_cell
from dtml.widgets.picture import Picture
from dtml.widgets.signature import read_signature, take_presets

# Some versions of JupyterLab run callbacks on another thread, and matplotlib is not thread-safe.
LOCK = threading.RLock()
PAUSE = 0.15  # seconds without an event before slow work begins, so that it never gets in a drag's way
STEP = 0.03  # seconds of slow work between two looks at the queue of events


class SlowDrawing(ABC):
    """A drawing with work that a frame can do without, such as a risk curve."""

    @property
    @abstractmethod
    def outdated(self) -> bool:
        """Whether such work is waiting."""

    @abstractmethod
    def refill(self, **values: Any) -> Iterator[None]:
        """Do it in short steps, any of which may be the last."""


class Explorer:
    """A picture that follows its controls.

    >>> def draw(ax, slope=1.0):
    ...     "A straight line through the origin."
    ...     ax.plot([0, 1], [0, slope])
    ...     return f"slope {slope:.1f}"
    >>> explorer = Explorer(draw, slope=log_range(0.1, 10))  # doctest: +SKIP

    `draw` takes one Axes for each panel, then the controls by name. Its defaults are their starting values,
    its docstring is the picture's alt text, and a string that it returns is shown under the picture.
    Labelled artists get a legend. A control is a `range`, a list, or one of `slider`, `log_range`, `choice`,
    `new_sample`, `clicks` and `text_box`. With no controls, the explorer is a still picture.
    `presets={"flat": {"slope": 0.1}}` adds a button for each named moment. What it leaves out is reset.

    `controls` maps names to ipywidgets. `error` is None, or what the last frame raised. `caption` is the
    line of numbers, and `status` has any FitWarning that the frame gave.
    """

    def __init__(self, draw: Callable[..., Any], /, **controls: Any) -> None:
        presets = take_presets(controls)
        panels, self._declared = read_signature(draw, controls)
        self.presets = {str(name): self._checked(values) for name, values in presets.items()}
        self._alt = " ".join((inspect.getdoc(draw) or "A picture").split())
        self._draw = frozen(draw)
        self.error: Exception | None = None
        self.caption = self.status = ""
        self._events = 0  # counted, so that slow work can tell that it has been overtaken
        self._quiet = False
        with LOCK:
            self._canvas: Canvas | None = Canvas(panels)
            self._build_widgets()
            try:
                self.set()
            except BaseException:
                self.close()
                raise
            replace_in_cell(self)

    def _build_widgets(self) -> None:
        longest = max((len(label_of(*item)) for item in self._declared.items() if item[1].numeric), default=0)
        self.controls = {
            name: make_widget(name, control, 18 + round(6.6 * longest))
            for name, control in self._declared.items()
        }
        self._start = self._values()
        for widget in self.controls.values():
            widget.observe(self._on_change, "value")
        self._clicks = [
            self.controls[name] for name, control in self._declared.items() if control.kind == "clicks"
        ]
        self._picture = Picture(alt=self._alt, clickable=bool(self._clicks))
        self._picture.on_msg(self._on_message)
        buttons = []
        for name, values in [("Reset", {}), *self.presets.items()]:
            buttons.append(ipywidgets.Button(description=name, layout={"width": "auto"}))
            buttons[-1].on_click(partial(self._on_preset, values))
        for button in buttons[1:]:
            button.add_class("dtml-preset")
        panel = ipywidgets.HBox(
            [*self.controls.values(), *buttons], layout={"flex_flow": "row wrap", "max_width": f"{WIDTH}px"}
        )
        self._box = ipywidgets.VBox([panel, self._picture]).add_class("dtml-explorer")

    def _checked(self, values: Mapping[str, Any]) -> dict[str, Any]:
        if not isinstance(values, Mapping):
            raise TypeError(
                f"A preset gives values to controls, as in {{'k': 1}}, but this one is {values!r}."
            )
        for name, value in values.items():
            check_choice("A control", name, self._declared)
            check_value(name, self._declared[name], value)
        return dict(values)

    def set(self, **values: Any) -> None:
        """Move controls and draw the finished frame at once. Raises what the drawing raises."""
        with LOCK:
            self._open_canvas()
            self._move(self._checked(values))
            self._redraw(finish=True)
            if self.error:
                raise self.error

    def reset(self, preset: str | None = None) -> None:
        """Put every control back where it started, or where a preset has it."""
        if preset is not None:
            check_choice("preset", preset, self.presets)
        self.set(**self._start | ({} if preset is None else self.presets[preset]))

    @property
    def figure(self) -> Figure:
        """The matplotlib Figure of the current frame, to read from. The next frame may replace it."""
        return self._open_canvas().figure

    @property
    def busy(self) -> bool:
        """Whether the frame on show still lacks its slow parts, such as a risk curve."""
        return bool(self._picture.busy)

    def png(self) -> bytes:
        """The current frame, finished, with its line of numbers."""
        return self._file("png")

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the current frame to a file whose name ends in .png, .svg or .pdf."""
        content = self._file(Path(path).suffix.lower().removeprefix("."))
        try:
            with open(path, "wb" if overwrite else "xb") as file:
                file.write(content)
        except FileExistsError:
            raise FileExistsError(f"{path} exists. Choose another name, or add overwrite=True.") from None

    def close(self) -> None:
        """Release the figure and the widgets. Running a cell again does this to what it made before."""
        with LOCK:
            self._events += 1
            self._canvas, self._draw, self._picture.frame = None, None, b""
            close_widget(self._box)

    def _open_canvas(self) -> Canvas:
        if self._canvas is None:
            raise RuntimeError("This explorer is closed, because its cell was run again. Use the new one.")
        return self._canvas

    def _values(self) -> dict[str, Any]:
        return {name: widget.value for name, widget in self.controls.items()}

    def _move(self, values: dict[str, Any]) -> None:
        """Change several controls without drawing a frame for each."""
        self._quiet = True
        try:
            for name, value in values.items():
                self.controls[name].value = value
        finally:
            self._quiet = False

    def _on_change(self, _: Any = None) -> None:
        with LOCK:
            if not self._quiet and self._canvas:
                self._redraw(finish=_running_loop() is None)

    def _on_preset(self, values: dict[str, Any], _: Any) -> None:
        with LOCK:
            self._move(self._start | values)
            self._on_change()

    def _on_message(self, _: Any, message: dict[str, Any], __: Any) -> None:
        """The browser asks for a file, or reports a click."""
        with LOCK:
            if "format" in message:
                if self.error is None:
                    name = "-".join(re.findall(r"\w+", self._alt.lower())[:8])
                    self._picture.send(
                        {"name": f"{name}.{message['format']}"}, [self._file(message["format"])]
                    )
            elif point := self._open_canvas().data_at(message["across"], message["down"]):
                for widget in self._clicks:
                    widget.add(*point)

    def _slow_steps(self) -> Iterator[None]:
        if isinstance(self._draw, SlowDrawing):
            yield from self._draw.refill(**self._values())

    def _redraw(self, finish: bool) -> None:
        self._events += 1
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                for _ in self._slow_steps() if finish else ():
                    pass
                caption = self._open_canvas().paint(lambda *axes: self._draw(*axes, **self._values()))
            notes = [str(w.message) for w in caught if issubclass(w.category, FitWarning)]
            for w in caught:
                if not issubclass(w.category, FitWarning):
                    warnings.warn_explicit(w.message, w.category, w.filename, w.lineno)
        except Exception as error:
            self._show(error, "", f"This frame failed. {type(error).__name__}: {error}")
            return
        busy = not finish and isinstance(self._draw, SlowDrawing) and self._draw.outdated
        self._show(None, caption if isinstance(caption, str) else "", " ".join(dict.fromkeys(notes)), busy)
        if not finish and (loop := _running_loop()):
            loop.call_later(PAUSE, self._refill, self._events, self._slow_steps(), False)

    def _refill(self, event: int, steps: Iterator[None], progressed: bool) -> None:
        with LOCK:
            if event != self._events:
                return
            deadline = time.perf_counter() + STEP
            try:
                for _ in steps:
                    progressed = True
                    if time.perf_counter() > deadline:
                        asyncio.get_running_loop().call_later(0.005, self._refill, event, steps, True)
                        return
            except Exception:
                progressed = True  # the finished frame will meet the same error, and show it
            if progressed:
                self._redraw(finish=True)

    def _show(self, error: Exception | None, caption: str, status: str, busy: bool = False) -> None:
        self.error, self.caption, self.status = error, caption, status
        with self._picture.hold_sync():
            if error is None:
                self._picture.frame = self._open_canvas().jpeg()
            self._picture.caption, self._picture.status = caption, status
            self._picture.failed, self._picture.busy = error is not None, busy

    def _file(self, kind: str, still: bool = False) -> bytes:
        check_choice("The file's ending", kind, ("png", "svg", "pdf"))
        with LOCK:
            if self.error or any(True for _ in self._slow_steps()):
                self.set()
            canvas, text = self._open_canvas(), f"{self.caption}\n{self.status}".strip()
            return canvas.png(text, still=still) if kind == "png" else canvas.vector(text, kind)

    def __repr__(self) -> str:
        return f"Picture: {self._alt}"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data: dict[str, Any] = {"text/plain": repr(self)}
        if self.error is None:
            data["image/png"] = b64encode(self._file("png", still=True)).decode("ascii")
        if self.controls:
            data = {**self._box._repr_mimebundle_(), **data}
        return data, {"image/png": {"width": WIDTH, "alt": self._alt}}


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
