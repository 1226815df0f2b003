"""Picking rows, be they those of an array, a list of texts or a frame."""

from typing import Any

import numpy as np

from dtml.base.checks import Array, label_array
from dtml.base.protocols import is_frame, is_pandas


def as_inputs(X: Any) -> Any:
    """An array, or a frame as it is. Texts stay objects: numpy would pad each to the longest's length."""
    if is_frame(X) or (isinstance(X, np.ndarray) and X.dtype != object):
        return X
    cells = np.asarray(X, dtype=object)
    return cells if any(isinstance(cell, str) for cell in cells.flat) else label_array(cells)


def take(X: Any, rows: Array) -> Any:
    """A copy of some rows of an array or a frame."""
    return X.iloc[rows] if is_pandas(X) else X[rows]


def holds_texts(X: Any) -> bool:
    return bool(X.ndim == 1 and X.dtype.kind in "OU")
