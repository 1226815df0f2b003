"""Losses over finitely many outcomes and actions."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from dtml.base.checks import Array, as_numbers, as_probabilities, label_array, listing, show
from dtml.base.protocols import is_frame, is_pandas
from dtml.base.table import crossed


class LossMatrix:
    """ℓ(y, ŷ) as a table, with a row for each outcome y and a column for each action ŷ.

    Entries may be negative (winnings), and there may be more actions than outcomes (abstaining).
    Named outcomes are matched to labels by name. A square matrix's actions default to its outcomes.

    >>> loss = LossMatrix([[0, 2], [5, 0]], outcomes=["ham", "spam"])
    >>> loss.decide([0.7, 0.3])
    'spam'
    """

    def __init__(
        self, matrix: Any, outcomes: Iterable[Any] | None = None, actions: Iterable[Any] | None = None
    ) -> None:
        self.matrix = as_numbers(matrix, "The loss matrix").copy()
        if self.matrix.ndim != 2 or self.matrix.size == 0:
            raise ValueError(
                "A loss matrix needs a row per outcome and a column per action, like [[0, 1], [1, 0]], "
                f"but its shape is {self.matrix.shape}."
            )
        rows, columns = self.matrix.shape
        if is_frame(matrix):  # a pandas frame brings its own names
            outcomes = _labels_of(matrix.index) if outcomes is None else outcomes
            actions = _labels_of(matrix.columns) if actions is None else actions
        self.outcomes = None if outcomes is None else as_names(outcomes, rows, "outcomes", "rows")
        self.actions = None if actions is None else as_names(actions, columns, "actions", "columns")
        if actions is None and rows == columns:
            self.actions = self.outcomes

    @classmethod
    def zero_one(cls, outcomes: Iterable[Any]) -> "LossMatrix":
        """Every mistake costs 1."""
        names = list(outcomes)
        return cls(1 - np.eye(len(names)), names)

    def __call__(self, y_true: Any, y_pred: Any) -> Any:
        """The loss of each prediction. Where there are no names, outcomes and actions are indices."""
        rows, columns = self.outcome_index(y_true), self.action_index(y_pred)
        if rows.ndim == columns.ndim == 1 and len(rows) != len(columns):
            raise ValueError(
                f"There are {len(rows)} outcomes but {len(columns)} predictions. They must pair up."
            )
        return self.matrix[rows, columns]

    def _probabilities(self, p: Any) -> Array:
        """p in the order of the rows. A pandas object with named outcomes is matched by name."""
        names = _labels_of(p.keys()) if is_pandas(p) else None
        if names and self.outcomes:
            p = np.asarray(p)[..., positions(self.outcomes, names, "the names in p")]
        return as_probabilities(p, len(self.matrix), "p")

    def conditional_risk(self, p: Any) -> Array:
        """Each action's expected loss Σ_y p(y) ℓ(y, ŷ). Shape (..., outcomes) -> (..., actions)."""
        return self._probabilities(p) @ self.matrix

    def decide_index(self, p: Any) -> Array:
        """The column of least conditional risk. Risks equal within rounding are tied, and the first wins."""
        # Subtracting each row's minimum changes no decision, and keeps a large constant from hiding one.
        regret = self.matrix - self.matrix.min(axis=1, keepdims=True)
        risks = np.tensordot(regret, self._probabilities(p), axes=(0, -1))
        good_enough = risks.min(axis=0) * (1 + 1e-10)
        index = np.zeros(good_enough.shape, dtype=int)
        for action in reversed(range(len(risks))):  # faster than argmax, when there are few actions
            np.putmask(index, risks[action] <= good_enough, action)
        return index

    def decide(self, p: Any) -> Any:
        """The Bayes action under p: its name, or its index where there are no names."""
        index = self.decide_index(p)
        if self.actions is None:
            return index if index.ndim else int(index)
        return label_array(self.actions)[index] if index.ndim else self.actions[int(index)]

    def outcome_index(self, labels: Any) -> Array:
        """The row of each label."""
        return positions(labels, self.outcomes or range(self.matrix.shape[0]), "the loss's outcomes")

    def action_index(self, labels: Any) -> Array:
        """The column of each action."""
        return positions(labels, self.actions or range(self.matrix.shape[1]), "the loss's actions")

    def for_outcomes(self, outcomes: Iterable[Any]) -> "LossMatrix":
        """The same loss with one row for each of `outcomes`, in their order, and every action named.

        Named rows are looked up by name. Unnamed rows are taken to be in that order already.
        """
        names = list(outcomes)
        rows, columns = self.matrix.shape
        if self.outcomes is None and rows != len(names):
            raise ValueError(
                f"The loss has {rows} rows, but the labels are {listing(names)}. "
                "Say which row is which: LossMatrix(..., outcomes=[...])."
            )
        if self.actions is None and rows != columns:
            raise ValueError(
                f"The loss has {rows} outcomes and {columns} actions, so the actions need names: "
                "LossMatrix(..., actions=[...])."
            )
        # Where only the actions are named, and they are the labels, the rows follow them too.
        order = self.outcomes or (self.actions if set(self.actions or ()) == set(names) else None) or names
        return LossMatrix(
            self.matrix[positions(names, order, "the loss's outcomes")], names, self.actions or names
        )

    def __repr__(self) -> str:
        rows = ", ".join("[" + ", ".join(f"{entry:.12g}" for entry in row) + "]" for row in self.matrix)
        outcomes = f", outcomes={list(self.outcomes)}" if self.outcomes else ""
        actions = f", actions={list(self.actions)}" if self.actions and self.actions != self.outcomes else ""
        return f"LossMatrix([{rows}]{outcomes}{actions})"

    def _repr_html_(self) -> str:
        rows, columns = self.matrix.shape
        names = self.outcomes or range(rows), self.actions or range(columns)
        return crossed("outcome ↓  action →", *names, self.matrix, number_format="g")._repr_html_()


def _labels_of(index: Any) -> list[Any] | None:
    """A pandas index's labels, unless they are only the positions 0, 1, …"""
    return None if type(index).__name__ == "RangeIndex" else list(index)


def as_names(names: Iterable[Any], count: int, what: str, of: str) -> tuple[Any, ...]:
    """`count` different names, as plain Python values."""
    if isinstance(names, str | set | frozenset):
        raise TypeError(f"{what} must be a list of names, in order, but it is {names!r}.")
    plain = tuple(name.item() if isinstance(name, np.generic) else name for name in names)
    if len(plain) != count:
        raise ValueError(f"There are {count} {of} but {len(plain)} {what}: {listing(plain)}. Name each once.")
    if len(set(plain)) != count:
        raise ValueError(f"The {what} must all differ, but they are {listing(plain)}.")
    return plain


def positions(labels: Any, names: Iterable[Any], what: str) -> Array:
    """The position of each label among `names`."""
    array = label_array(labels)
    index = np.full(array.shape, -1)
    for position, name in enumerate(names):
        index[array == name] = position
    if (index < 0).any():
        raise ValueError(
            f"{show(array[index < 0].flat[0])} is not among {what}, which are {listing(names, 12)}. "
            "Names must match exactly."
        )
    return index
