"""How a notebook declares a control, and the widget that each declaration becomes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal

import ipywidgets
import numpy as np
import traitlets

from dtml.base.checks import check_choice, check_count, check_number, show
from dtml.base.table import as_html

GREEK = {"lam": "λ", "gamma": "γ", "tau": "τ", "eta": "η"}


@dataclass(frozen=True)
class Control:
    kind: Literal["slider", "log", "choice", "seed", "clicks", "text"]
    values: tuple[Any, ...] = ()  # where it stops when moved by hand
    label: str | None = None
    start: Any = None
    literal: bool = False  # the label quotes a user's data, so two dollars in it make no formula

    @property
    def numeric(self) -> bool:
        return bool(self.values) and all(isinstance(v, Real) and not isinstance(v, bool) for v in self.values)


def slider(low: float, high: float, step: float | None = None, *, label: str | None = None) -> Control:
    """A slider from low to high, in 100 steps unless `step` is given. A whole step gives whole numbers."""
    span = check_number("high", high, check_number("low", low), strict=True) - low
    step = span / 100 if step is None else step
    count = int(span / check_number("step", step, span / 1e5, span) + 1e-9)
    return Control("slider", tuple(round(low + i * step, 12) for i in range(count + 1)), label)


def log_range(low: float, high: float, *, label: str | None = None) -> Control:
    """A slider on a logarithmic scale, with about ten steps to each factor of ten.

    Its values are floats. For whole numbers such as k or n, use a list: [1, 2, 5, 10, 20].
    """
    check_number("high", high, check_number("low", low, 0, strict=True), strict=True)
    steps = max(10, round(10 * np.log10(high / low)))
    return Control("log", tuple(np.geomspace(low, high, steps + 1).tolist()), label)


def choice(options: Iterable[Any], *, label: str | None = None) -> Control:
    """One of several values: a slider if they are numbers, else buttons or a menu. A plain list will do."""
    values = tuple(map(_plain, options))
    if not values:
        raise ValueError("A choice needs at least one option, but it has none.")
    return Control("choice", values, label)


def _plain(option: Any) -> Any:
    """Python's own types, which compare simply, and 0.3 in place of np.linspace's 0.30000000000000004."""
    if isinstance(option, np.floating):
        return float(f"{option:.12g}")
    if isinstance(option, np.ndarray):
        return tuple(option.tolist())
    return option.item() if isinstance(option, np.generic) else option


def new_sample() -> Control:
    """A *New sample* button. The drawing receives a seed: 0, then 1, 2, … with each press."""
    return Control("seed")


def clicks(labels: Iterable[Any] = ()) -> Control:
    """Clicks on the first panel. The drawing receives a tuple of (x, y, label), one for each so far."""
    return Control("clicks", tuple(labels))


def text_box(*, label: str | None = None) -> Control:
    """A line to type in. The drawing receives the text as it stands after each key."""
    return Control("text", label=label, start="")


def as_control(name: str, declared: Any) -> Control:
    if isinstance(declared, Control):
        return declared
    if isinstance(declared, range) and len(declared) > 1 and declared.step > 0:
        return slider(declared[0], declared[-1], declared.step)
    if isinstance(declared, list | range | np.ndarray):
        return choice(declared)
    raise TypeError(
        f"{name}={declared!r} does not describe a control. "
        "Use a range, a list of options, slider(low, high) or log_range(low, high)."
    )


def label_of(name: str, control: Control) -> str:
    return control.label or GREEK.get(name, name.replace("_", " "))


class SeedButton(ipywidgets.Button):  # type: ignore[misc]
    value = traitlets.Int(0)

    def __init__(self) -> None:
        super().__init__(description="New sample", layout={"width": "auto"})
        self.on_click(lambda _: setattr(self, "value", self.value + 1))


class ClickedPoints(ipywidgets.HBox):  # type: ignore[misc]
    value = traitlets.Tuple()

    def __init__(self, labels: tuple[Any, ...]) -> None:
        self.labels = labels
        self.brush = _buttons(labels, "a click adds") if labels else ipywidgets.Label("a click adds a point")
        self.undo = ipywidgets.Button(description="Undo", layout={"width": "auto"})
        self.undo.on_click(lambda _: setattr(self, "value", self.value[:-1]))
        super().__init__([self.brush, self.undo])

    def add(self, x: float, y: float) -> None:
        self.value = (*self.value, (x, y, self.brush.value if self.labels else None))


def _switch(value: Any) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)


def _buttons(values: tuple[Any, ...], label: str, name: Callable[[Any], str] = str) -> Any:
    options = [(name(value), value) for value in values]
    style = {"description_width": "initial"}
    if len(values) > 4 or sum(len(text) for text, _ in options) > 32:
        return ipywidgets.Dropdown(options=options, description=label, style=style)
    return ipywidgets.ToggleButtons(
        options=options,
        description=label,
        style={**style, "button_width": "auto"},
        layout={"display": "flex"},
    )


def make_widget(name: str, control: Control, label_width: int) -> Any:
    """The ipywidget for a control, at its starting value. `label_width` lines the sliders up."""
    if control.kind == "seed":
        return SeedButton()
    if control.kind == "clicks":
        return ClickedPoints(control.values)
    values, label = control.values, label_of(name, control)
    if control.kind == "text":
        check_value(name, control, control.start)
        style = {"description_width": "initial"}
        return ipywidgets.Text(control.start, description=label, style=style, layout={"width": "780px"})
    look: dict[str, Any] = {
        "description": label,
        "style": {"description_width": f"{label_width}px"},
        "layout": {"width": "440px"},
    }
    if control.literal and label_width > 260:  # a user's long names take a whole row
        look |= {"style": {"description_width": "500px"}, "layout": {"width": "780px"}}
    if control.literal and as_html(label) != label:
        look |= {"description": as_html(label), "description_allow_html": True}
    if control.kind == "log":
        low, high = np.log10([values[0], values[-1]])
        widget = ipywidgets.FloatLogSlider(min=low, max=high, step=(high - low) / (len(values) - 1), **look)
    elif control.kind == "slider":
        step = round(values[1] - values[0], 12)
        look |= {"min": values[0], "max": values[-1], "step": step}
        if isinstance(step, Integral):
            widget = ipywidgets.IntSlider(**look)
        else:
            decimals = len(f"{step:.12f}".rstrip("0").partition(".")[2])
            widget = ipywidgets.FloatSlider(readout_format=f".{decimals}f", **look)
    elif control.numeric and len(values) > 1:
        widget = ipywidgets.SelectionSlider(options=[(f"{value:g}", value) for value in values], **look)
    else:
        widget = _buttons(values, label, _switch)
        widget.layout.margin = "2px 24px 2px 2px"
    if control.literal:
        widget.add_class("dtml-literal")  # which wraps a label that would be cut
    middle = values[len(values) // 2 if control.numeric else 0]
    start = middle if control.start is None and None not in values else control.start
    check_value(name, control, start)
    widget.value = start
    return widget


def check_value(name: str, control: Control, value: Any) -> None:
    """Refuse a value that the widget would silently change."""
    if control.kind == "seed":
        check_count(name, value, low=0)
    elif control.kind == "choice":
        check_choice(name, value, control.values)
    elif control.kind == "text":
        if not isinstance(value, str):
            raise TypeError(f"{name} must be a string, but it is {show(value)}.")
    elif control.kind == "clicks":
        for point in value:
            if len(point) != 3:
                raise ValueError(f"Each of {name} must be (x, y, label), but one is {point!r}.")
    else:
        low, high = control.values[0], control.values[-1]
        if isinstance(control.values[1], Integral):
            check_count(name, value, low)
        check_number(name, value, low - 1e-9 * abs(low), high + 1e-9 * abs(high))


def close_widget(widget: Any) -> None:
    """ipywidgets keeps every widget alive until it is closed, and closing one does not close its parts."""
    for part in (
        *getattr(widget, "children", ()),
        getattr(widget, "layout", None),
        getattr(widget, "style", None),
    ):
        if isinstance(part, ipywidgets.Widget):
            close_widget(part)
    widget.close()
