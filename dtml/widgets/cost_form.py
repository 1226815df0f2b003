"""A form for typing what mistakes cost."""

from typing import Any

import ipywidgets
import numpy as np

from dtml.base.checks import check_number
from dtml.base.table import as_html
from dtml.datasets.dataset import Dataset
from dtml.datasets.numerals import read_number
from dtml.decision.losses import Loss
from dtml.decision.matrix import LossMatrix
from dtml.decision.regression import AbsoluteLoss, PinballLoss, SquaredLoss
from dtml.widgets.file_form import kind_of
from dtml.widgets.form import Form, row

MOST_CLASSES = 10  # that get a box for each pair


class CostForm(Form):
    """Boxes for the costs of predicting a data set's target. `loss` is what they now say.

    Classes get a matrix, which starts as the data set's own loss, or else as 0/1. Amounts get a
    cost for each unit too low and too high, or squared loss. Running the cell again keeps what was typed,
    for as long as the kernel lives and the target is the same.
    """

    def __init__(self, data: Dataset) -> None:
        if not isinstance(data, Dataset) or data.y.ndim != 1:
            raise TypeError("CostForm needs a data set with one target, such as a FileForm's .data.")
        self._classes = None if kind_of(data) == "amounts" else np.unique(data.y).tolist()
        super().__init__("The form of the costs", [data.target_names, self._classes])
        if self._classes is None:
            parts = self._for_amounts()
        elif len(self._classes) > MOST_CLASSES:
            parts = []
        else:
            self._start = data.loss or LossMatrix.zero_one(self._classes)
            self._start = self._start.for_outcomes(self._start.outcomes or self._classes)
            parts = [self._for_classes(self._start)]
        self._box.children = [*parts, self._label]
        for name, widget in self.controls.items():
            widget.value = self._state.get(name, widget.value)
            widget.observe(self._read, "value")
        self._read()

    @property
    def loss(self) -> Loss:
        """Raises the form's message if the costs make no sense."""
        self._check()
        return self._loss

    def _for_amounts(self) -> list[Any]:
        look = {"style": {"description_width": "initial"}, "layout": {"width": "250px"}}
        shape = ipywidgets.ToggleButtons(options=["cost per unit", "squared"], style={"button_width": "auto"})
        low, high = (_box(1, description=f"a unit too {side} costs", **look) for side in ("low", "high"))
        self.controls = {"shape": shape, "too low": low, "too high": high}
        return [row(shape, low, high)]

    def _for_classes(self, start: LossMatrix) -> Any:
        outcomes, actions = start.outcomes or (), start.actions or ()
        cells = [_heading(""), *(_heading(f"called {action}") for action in actions)]
        for outcome, costs in zip(outcomes, start.matrix, strict=True):
            cells.append(_heading(f"truly {outcome}"))
            for action, cost in zip(actions, costs, strict=True):
                self.controls[outcome, action] = _box(cost, layout={"width": "auto"})
                cells.append(self.controls[outcome, action])
        columns = f"fit-content(260px) repeat({len(actions)}, minmax(90px, 180px))"
        layout = {"grid_template_columns": columns, "align_items": "center", "grid_gap": "4px 12px"}
        return ipywidgets.GridBox(cells, layout=layout)

    def _read(self, _: Any = None) -> None:
        self._state |= {name: widget.value for name, widget in self.controls.items()}
        self._update(self._read_loss)

    def _read_loss(self) -> str:
        self._loss, message = self._amount_loss() if self._classes is None else self._class_loss()
        return message

    def _amount_loss(self) -> tuple[Loss, str]:
        squared = self._state["shape"] == "squared"
        self.controls["too low"].disabled = self.controls["too high"].disabled = squared
        if squared:
            return SquaredLoss(), "Squared loss. It asks for the mean."
        low, high = (
            check_number(f"The cost of a unit {side}", _cost(self._state[side]), 0, strict=True)
            for side in ("too low", "too high")
        )
        tau = low / (low + high)
        wanted = "median" if low == high else f"{tau:.3g}-quantile"
        message = (
            f"Costs: a unit too low: {low:.12g}; a unit too high: {high:.12g}. They ask for the {wanted}."
        )
        return AbsoluteLoss() if low == high == 1 else PinballLoss(tau, low + high), message

    def _class_loss(self) -> tuple[Loss, str]:
        classes = self._classes or []
        if not self.controls:
            return LossMatrix.zero_one(classes), (
                f"{len(classes):,} classes are too many for boxes, so every mistake costs 1. If the target "
                "is an amount or a name, go back to it. For other costs, write a dtml.LossMatrix."
            )
        typed = {pair: _cost(box.value) for pair, box in self.controls.items()}
        costs = np.reshape(list(typed.values()), self._start.matrix.shape)
        loss = LossMatrix(costs, self._start.outcomes, self._start.actions)
        if (always := (costs <= costs.min(axis=1, keepdims=True)).all(axis=0)).any():
            raise ValueError(
                f"Calling every row {(loss.actions or ())[always.argmax()]} is never beaten, so there is "
                "nothing to learn. A mistake should cost more than the right answer in its row."
            )
        usual = 1 if len(typed) > 4 else 0  # of a large matrix, list only what differs from 0/1
        entries = [
            f"truly {y}, called {a}: {cost:.12g}"
            for (y, a), cost in typed.items()
            if cost != (0 if y == a else usual)
        ]
        rest = [f"every {'other ' if entries else ''}mistake: 1"] if usual else []
        return loss, f"Costs: {'; '.join(entries + rest)}."


def _box(cost: float, **look: Any) -> Any:
    """A box for text. In one for numbers, a browser drops the comma of 2,5."""
    text = f"{cost:.12g}"
    return ipywidgets.Text(text + "0" if len(_meanings(text)) > 1 else text, continuous_update=False, **look)


def _meanings(text: str) -> list[float]:
    """With a decimal point and with a decimal comma. The k of 5k is not a unit to be dropped."""
    readings = (read_number(text.strip(), mark) for mark in ".,")
    return sorted({reading[0] for reading in readings if reading and not reading[1]})


def _cost(text: str) -> float:
    meanings = _meanings(text)
    if not meanings:
        raise ValueError(f"A cost is a plain number, such as 0, 2.5 or 2,5, but a box has {text!r}.")
    if len(meanings) > 1:
        small, large = sorted(meanings, key=abs)
        raise ValueError(f"{text!r} could mean two things. Type {large:.0f}, or else {small:.4f}.")
    return meanings[0]


def _heading(text: str) -> Any:
    return ipywidgets.HTML(f'<div style="line-height:1.3;overflow-wrap:anywhere">{as_html(text)}</div>')
