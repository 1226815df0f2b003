"""Comparisons that rounding errors must not decide."""

from typing import Any

import numpy as np

from dtml.base.checks import Array


def is_constant(X: Array) -> Array:
    """For each column, whether its values differ by no more than rounding, as 0.1 + 0.2 and 0.3 do.

    Differences below 1e-140 count as none, since their squares cannot safely be divided by.
    """
    columns = np.asfortranarray(X) if X[0].size < 16 else X  # numpy is slow to step through short rows
    low, high = columns.min(axis=0), columns.max(axis=0)
    return high - low <= 4 * np.finfo(float).eps * np.maximum(high, -low) + 1e-140


def first_least(risks: Array) -> int:
    """The position of the first risk that equals the least one within rounding."""
    return int(np.argmax(risks <= risks.min() + 1e-10 * abs(risks.min())))


def midway(low: Any, high: Any) -> Array:
    """A threshold t with low ≤ t < high. Between adjacent floats, the middle may round up to `high`."""
    with np.errstate(invalid="ignore"):  # −inf and inf have no middle
        middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)
