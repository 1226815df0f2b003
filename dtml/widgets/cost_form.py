"""A form for typing what mistakes cost."""

from typing import Any

import ipywidgets
import numpy as np

from dtml.base.checks import check_number
from dtml.base.table import as_html
from dtml.datasets.dataset import Dataset
from dtml.decision.losses import Loss
from dtml.decision.matrix import LossMatrix
from dtml.decision.regression import AbsoluteLoss, PinballLoss, SquaredLoss
from dtml.widgets.form import Form, row

MOST_CLASSES = 10  # that get a box for each pair


class CostForm(Form):
    """Boxes for the costs of predicting a data set's target. `loss` is what they now say.

    Classes get a matrix, which starts as the data set's own loss, or else as 0/1. A target of floats gets a
    cost for each unit too low and too high, or squared loss. Running the cell again keeps what was typed,
    for as long as the kernel lives and the target is the same.
    """

    def __init__(self, data: Dataset) -> None:
        if not isinstance(data, Dataset) or data.y.ndim != 1:
            raise TypeError("CostForm needs a data set with one target, such as a FileForm's .data.")
        self._classes = None if data.y.dtype.kind == "f" else np.unique(data.y).tolist()
        super().__init__([data.target_names, self._classes])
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
        low, high = (
            ipywidgets.FloatText(1, description=f"a unit too {side} costs", **look)
            for side in ("low", "high")
        )
        self.controls = {"shape": shape, "too low": low, "too high": high}
        return [row(shape, low, high)]

    def _for_classes(self, start: LossMatrix) -> Any:
        outcomes, actions = start.outcomes or (), start.actions or ()
        cells = [_heading(""), *(_heading(f"called {action}") for action in actions)]
        for outcome, costs in zip(outcomes, start.matrix, strict=True):
            cells.append(_heading(f"truly {outcome}"))
            for action, cost in zip(actions, costs, strict=True):
                self.controls[outcome, action] = ipywidgets.FloatText(cost, layout={"width": "auto"})
                cells.append(self.controls[outcome, action])
        columns = f"fit-content(200px) repeat({len(actions)}, minmax(60px, 140px))"
        return ipywidgets.GridBox(cells, layout={"grid_template_columns": columns, "align_items": "center"})

    def _read(self, _: Any = None) -> None:
        self._state |= {name: widget.value for name, widget in self.controls.items()}
        try:
            self._loss, message = self._amount_loss() if self._classes is None else self._class_loss()
            self._say(message)
        except ValueError as error:
            self._say(error)

    def _amount_loss(self) -> tuple[Loss, str]:
        squared = self._state["shape"] == "squared"
        self.controls["too low"].disabled = self.controls["too high"].disabled = squared
        if squared:
            return SquaredLoss(), "Squared loss. It asks for the mean."
        low, high = (
            check_number(f"The cost of a unit {side}", self._state[side], 0, strict=True)
            for side in ("too low", "too high")
        )
        money = " Multiply its risks by {:g} to get your costs."
        if low == high:
            return AbsoluteLoss(), "Absolute loss. It asks for the median." + money.format(low) * (low != 1)
        tau = low / (low + high)
        message = f"Pinball loss. It asks for the {tau:.3g}-quantile."
        return PinballLoss(tau), message + money.format(low + high)

    def _class_loss(self) -> tuple[Loss, str]:
        classes = self._classes or []
        if not self.controls:
            return LossMatrix.zero_one(classes), (
                f"{len(classes):,} classes are too many for boxes, so every mistake costs 1. If the target "
                "is an amount or a name, go back to it. For other costs, write a dtml.LossMatrix."
            )
        costs = np.reshape([widget.value for widget in self.controls.values()], self._start.matrix.shape)
        loss = LossMatrix(costs, self._start.outcomes, self._start.actions)
        if (always := (costs <= costs.min(axis=1, keepdims=True)).all(axis=0)).any():
            raise ValueError(
                f"Calling every row {(loss.actions or ())[always.argmax()]} is never beaten, so there is "
                "nothing to learn. A mistake should cost more than the right answer in its row."
            )
        entries = [
            f"truly {y}, called {a}: {box.value:g}" for (y, a), box in self.controls.items() if box.value
        ]
        return loss, f"Costs: {'; '.join(entries[:6])}{'; …' if len(entries) > 6 else '.'}"


def _heading(text: str) -> Any:
    return ipywidgets.HTML(f'<div style="line-height:1.3;overflow-wrap:anywhere">{as_html(text)}</div>')
