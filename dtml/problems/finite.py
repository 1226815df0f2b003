"""A problem small enough to write down as a table. Its risks are exact."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from dtml.base.checks import Array, check_choice, label_array
from dtml.base.table import crossed
from dtml.decision.bayes import as_joint
from dtml.decision.matrix import as_names
from dtml.problems.problem import DiscreteProblem


class FiniteProblem(DiscreteProblem):
    """P(x, y) as a table of probabilities or counts: a row for each input, a column for each outcome.

    Inputs are names, numbers or tuples of numbers. A sample's X is a vector of names in the first case,
    and otherwise has a column per feature, so that learners can be fitted to it.

    >>> deck = FiniteProblem([[7, 5], [0, 8]], inputs=["low", "high"], outcomes=["lose", "win"])
    >>> deck.risk({"low": "lose", "high": "win"})
    0.25
    """

    def __init__(self, joint: Any, inputs: Iterable[Any], outcomes: Iterable[Any]) -> None:
        self.joint = as_joint(joint)
        keys = inputs if isinstance(inputs, str) else [_key(x) for x in inputs]
        self.inputs = as_names(keys, self.joint.shape[0], "inputs", "rows")
        self.outcomes = as_names(outcomes, self.joint.shape[1], "outcomes", "columns")
        X = label_array(self.inputs)
        self._X = X.reshape(len(X), -1).astype(float) if X.dtype.kind in "biuf" else X
        self.feature_names = tuple(f"x{j + 1}" for j in range(self._X[:1].size))

    @cached_property
    def nodes(self) -> tuple[Array, Array]:
        return self._X, self.joint.sum(axis=1)

    @property
    def prior(self) -> Array:
        """P(y): what is known before the input is seen."""
        return self.joint.sum(axis=0)

    def posterior(self, X: Any) -> Array:
        """P(y | x) for each input in X. An input that never occurs gets the prior."""
        row_of = {x: row for row, x in enumerate(self.inputs)}
        keys = [_key(x) for x in np.atleast_1d(label_array(X))]
        for key in set(keys) - set(row_of):
            check_choice("An input", key, self.inputs)
        joint = self.joint[[row_of[key] for key in keys]]
        joint[joint.sum(axis=1) == 0] = self.prior
        return joint / joint.sum(axis=1, keepdims=True)

    def _draw(self, n: int, first: np.random.Generator, second: np.random.Generator) -> tuple[Array, Array]:
        cells = first.choice(self.joint.size, size=n, p=self.joint.ravel())
        rows, columns = np.unravel_index(cells, self.joint.shape)
        return self._X[rows], label_array(self.outcomes)[columns]

    def __repr__(self) -> str:
        return f"FiniteProblem(inputs={list(self.inputs)}, outcomes={list(self.outcomes)})"

    def _repr_html_(self) -> str:
        return crossed(
            "input ↓  outcome →", self.inputs, self.outcomes, self.joint, number_format="g"
        )._repr_html_()


def _key(x: Any) -> Any:
    cells = np.ravel(label_array(x)).tolist()
    return cells[0] if len(cells) == 1 else tuple(cells)
