"""Finding what ties a table's rows together: groups, copies, or the order of a date."""

from typing import Any

import numpy as np

from dtml.base.checks import Array, as_labels
from dtml.base.copies import find_copies
from dtml.base.folds import Dependence
from dtml.datasets.dataset import Dataset

FEWEST_DATES = 8


def find_dependence(data: Any, X: Any, y: Array, groups: Any = None) -> Dependence:
    """From the `groups` that were given, or else from the dates. Copies count in both cases."""
    copies = find_copies(X, y)
    groups = data.groups if groups is None and isinstance(data, Dataset) else groups
    if groups is not None:
        numbers = _group_numbers(data, groups, len(y))
        return Dependence(numbers if copies is None else _merged(numbers, copies))
    for name, days in data._dates() if isinstance(data, Dataset) else ():
        if _in_order(days):
            days = np.nan_to_num(days, nan=np.nanmin(days))
            return Dependence(copies, copies is not None, days if copies is None else days[copies], name)
    return Dependence(copies, copies is not None)


def _group_numbers(data: Any, groups: Any, n: int) -> Array:
    if isinstance(groups, str):
        if not isinstance(data, Dataset):
            raise TypeError(
                f"groups={groups!r} needs a Dataset. With (X, y), give each row's group in a list."
            )
        values = data._any_column(groups)
        groups = np.where(np.isnan(values), np.nanmax([0, *values]) + 1 + np.arange(n), values)  # each alone
    return np.unique(as_labels(groups, n, "groups"), return_inverse=True)[1]


def _merged(groups: Array, copies: Array) -> Array:
    """Groups that share a copied row become one."""
    while True:
        least = np.full(len(groups), len(groups))
        np.minimum.at(least, copies, groups)
        renamed = np.arange(len(groups))
        np.minimum.at(renamed, groups, least[copies])
        if (renamed[groups] == groups).all():
            return groups
        groups = renamed[groups]


def _in_order(days: Array) -> bool:
    """Forwards or backwards. A few steps may go the other way, as where a second shop's rows begin."""
    known = days[~np.isnan(days)]
    steps = np.diff(known)[np.diff(known) != 0]
    enough = len(known) > 0.9 * len(days) and len(np.unique(known)) >= FEWEST_DATES
    return enough and not 0.1 < np.mean(steps > 0) < 0.9
