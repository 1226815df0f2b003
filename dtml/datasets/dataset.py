"""A table of examples, with the names of its columns and categories."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from dtml.base.checks import Array, as_numbers, check_choice, label_array
from dtml.base.outcomes import holds_amounts
from dtml.decision.matrix import LossMatrix

if TYPE_CHECKING:
    from dtml.datasets.origin import Origin


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dataset:
    """`X` is float (n, d), with NaN where a value is missing and codes for categories.

    Code i of a feature stands for `categories[feature][i]`. `y` holds labels or numbers, and has a column
    per target where there are several, or none. `text` and `loss` are None unless the set has raw text, or a
    loss published with it. `notes` says what `read_table` assumed and noticed in its file.
    """

    X: Array
    y: Array
    feature_names: list[str]
    target_names: list[str] = field(default_factory=lambda: ["y"])
    categories: dict[str, list[str]] = field(default_factory=dict)
    text: Array | None = None
    loss: LossMatrix | None = None
    groups: str | None = None  # the column that names each row's group, where a split is not given `groups`
    name: str = "data"
    notes: tuple[str, ...] = ()
    _origin: "Origin | None" = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "X", as_numbers(self.X, "X", allow_nan=True))
        object.__setattr__(self, "y", label_array(self.y))
        if self.X.shape != (len(self.y), len(self.feature_names)):
            raise ValueError(
                f"X needs a row for each of the {len(self.y)} entries of y and a column for each of the "
                f"{len(self.feature_names)} feature names, but its shape is {self.X.shape}."
            )

    @property
    def discrete(self) -> list[int]:
        """The positions of the categorical columns."""
        return [j for j, name in enumerate(self.feature_names) if name in self.categories]

    @property
    def holds_amounts(self) -> bool | None:
        """None if the target could be classes or amounts. From `read_table`, floats are amounts."""
        if self.loss is not None:
            return False
        return True if self._origin and self.y.dtype.kind == "f" else holds_amounts(self.y)

    def column(self, name: str) -> Array:
        """One feature, readable: numbers, or category labels with "" where missing."""
        values = self.select(name).X[:, 0]
        if name not in self.categories:
            return values
        return np.take([*self.categories[name], ""], np.nan_to_num(values, nan=-1).astype(int))

    def _any_column(self, name: str) -> Array:
        """A number for each row's value in a feature, or in a column of the file that was left out."""
        if name in self.feature_names:
            return self.select(name).X[:, 0]
        check_choice("A column", name, [*self.feature_names, *self._left_out])
        assert self._origin
        cells = np.array(self._origin.layout.columns[name], dtype=object)[self._origin.rows].astype(str)
        return np.where(cells == "", np.nan, np.unique(cells, return_inverse=True)[1])

    @property
    def _left_out(self) -> list[str]:
        if not self._origin:
            return []
        used = {self._origin.source.get(name) for name in (*self.feature_names, *self.target_names)}
        return [name for name in self._origin.layout.columns if name not in used]

    def _dates(self) -> Iterator[tuple[str, Array]]:
        """Each column of dates in the file, as days. One that was not read as such may come in two ways."""
        if not self._origin:
            return
        for name in (*self.feature_names, *self._left_out):
            if name in self.feature_names and self._origin.conventions.kinds.get(name) == "date":
                yield name, self._any_column(name)
            elif (column := self._origin.source.get(name, name)) in self._origin.layout.columns:
                yield from ((name, days) for days in self._origin.readings_as_dates(column))

    def select(self, *names: str) -> "Dataset":
        """The same examples with only the named features."""
        for name in names:
            check_choice("A feature", name, self.feature_names)
        return replace(
            self,
            X=self.X[:, [self.feature_names.index(name) for name in names]],
            feature_names=list(names),
            categories={name: self.categories[name] for name in names if name in self.categories},
        )

    def rows(self, index: Any) -> "Dataset":
        """Only some examples, given by positions, a slice or a boolean mask."""
        index = index if isinstance(index, slice) else np.atleast_1d(index)
        text = None if self.text is None else self.text[index]
        origin = self._origin and replace(self._origin, rows=self._origin.rows[index])
        return replace(self, X=self.X[index], y=self.y[index], text=text, _origin=origin)

    def __len__(self) -> int:
        return len(self.X)

    def __format__(self, spec: str) -> str:
        """In an f-string, one line without the notes."""
        features = "raw text" if self.text is not None else f"{len(self.feature_names)} features"
        categorical = f" ({len(self.categories)} categorical)" if self.categories else ""
        count = len(self.target_names)
        target = (
            f"target {self.target_names[0]!r}" if count == 1 else f"{count} targets" if count else "no target"
        )
        return format(f"{self.name}: {len(self)} rows, {features}{categorical}, {target}", spec)

    def __repr__(self) -> str:
        return "\n- ".join([format(self), *self.notes])
