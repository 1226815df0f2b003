"""Setting rows aside: once, or each in its turn."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from dtml.base.checks import (
    Array,
    Seed,
    as_generator,
    as_labels,
    as_numbers,
    check_count,
    label_array,
)
from dtml.base.outcomes import cannot_be_classes
from dtml.base.rows import as_inputs, take
from dtml.datasets.dataset import Dataset
from dtml.evaluation.dependence import Dependence, find_dependence

Fold = tuple[Array, Array]  # the positions of the rows to train on, and of those held out
MOST_POSITIONS = 50_000_000  # 400 MB


def split(
    data: Any,
    shares: Sequence[float] = (0.7, 0.3),
    random_state: Seed = 0,
    *,
    stratify: bool = False,
    groups: Any = None,
) -> list[Any]:
    """Shuffle the rows and deal them into parts. `data` is a Dataset or a pair (X, y), and so is each part.

    `stratify` deals each class in the same shares. `groups` has a name for each row, such as its patient,
    or names a data set's column, and rows of the same name stay together. So do rows that are copies.
    Without either keyword, a file in the order of a date is cut by it, and the last part is the latest.

    >>> train, validation, test = split((np.zeros((10, 2)), np.arange(10)), [0.6, 0.2, 0.2])
    >>> len(train[1]), len(validation[1]), len(test[1])
    (6, 2, 2)
    """
    X, y = as_pair(data)
    parts = deal(y, shares, random_state, stratify, _dependence(data, stratify, groups))
    return [data.rows(part) if isinstance(data, Dataset) else (take(X, part), y[part]) for part in parts]


def k_fold(
    data: Any, k: int = 5, random_state: Seed = 0, *, stratify: bool = False, groups: Any = None
) -> list[Fold]:
    """Deal the rows into k folds. For each, the positions of the rows outside it and of the rows in it.

    `stratify` and `groups` are as in `split`. Rows in the order of a date give a fold for each period.

    >>> [(len(train), len(held_out)) for train, held_out in k_fold((np.zeros((7, 2)), np.arange(7)), 3)]
    [(4, 3), (5, 2), (5, 2)]
    """
    return _k_fold(as_pair(data)[1], k, random_state, stratify, _dependence(data, stratify, groups))


def leave_one_out(data: Any) -> list[Fold]:
    """n folds of one row each, in the order of the rows. A row's copies are not trained on either."""
    X, y = as_pair(data)
    if (n := len(y)) < 2:
        raise ValueError(f"Leaving one row out needs 2 rows at least, but there are {n}.")
    _check_room(n, n)
    groups = find_dependence(None, X, y).groups
    same = np.arange(n) if groups is None else groups
    return [(np.flatnonzero(same != same[i]), np.array([i])) for i in range(n)]


def as_folds(folds: Any, y: Array, stratify: bool, random_state: Seed, dependence: Dependence) -> list[Fold]:
    """From a count, a share to hold out once, or a list of folds, which is checked."""
    if isinstance(folds, Integral) and dependence.dates is not None:
        # Each period is predicted from those before it. The first has none, so there is one more.
        k = min(check_count("The number of folds", folds, low=2) + 1, len(np.unique(dependence.dates)))
        period = _by_date(dependence.dates, np.full(max(k, 2), 1 / max(k, 2)))
        return [(np.flatnonzero(period < i), np.flatnonzero(period == i)) for i in range(1, k)]
    if isinstance(folds, Integral):
        return _k_fold(y, folds, random_state, stratify, dependence)
    if isinstance(folds, Real) and 0 < float(folds) < 1:
        train, held_out = deal(y, [1 - float(folds), float(folds)], random_state, stratify, dependence)
        return [(train, held_out)]
    try:
        pairs = [(np.asarray(train), np.asarray(held_out)) for train, held_out in folds]
    except (TypeError, ValueError):
        pairs = []
    parts = [part for pair in pairs for part in pair]
    if not pairs or any(part.ndim != 1 or part.dtype.kind not in "iu" or not len(part) for part in parts):
        raise TypeError(
            "folds must be a count such as 5, a share such as 0.25, or a list of (training positions, "
            "held-out positions) with neither empty, as from k_fold."
        )
    if any(part.min() < 0 or part.max() >= len(y) for part in parts):
        raise ValueError(f"The folds name rows outside 0 to {len(y) - 1}. Make them from the same data.")
    if any(np.isin(held_out, train).any() for train, held_out in pairs):
        raise ValueError("A fold trains on a row that it also holds out. Keep the two apart, as k_fold does.")
    return pairs


def as_pair(data: Any) -> tuple[Any, Array]:
    """The inputs and the outcomes. The inputs of a data set of raw text are its texts."""
    if isinstance(data, Dataset):
        return (data.text if data.text is not None and not data.feature_names else data.X), data.y
    if not isinstance(data, tuple) or len(data) != 2:
        raise TypeError(f"data must be a Dataset or a pair, as in split((X, y)), not {type(data).__name__}.")
    X, y = as_inputs(data[0]), label_array(data[1])
    if X.ndim == 0 or y.ndim == 0:
        raise TypeError("X and y must each have an entry for every example, but one is a single value.")
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} rows but y has {len(y)}. They must describe the same examples.")
    return X, y


def _dependence(data: Any, stratify: bool, groups: Any) -> Dependence:
    found = find_dependence(data, *as_pair(data), groups)
    return replace(found, dates=None) if stratify else found  # a cut by date cannot share out the classes


def _k_fold(y: Array, k: Any, random_state: Seed, stratify: bool, dependence: Dependence) -> list[Fold]:
    n, k, rng = len(y), check_count("The number of folds", k, low=2), as_generator(random_state)
    if k > n:
        raise ValueError(f"{k} folds need {k} rows at least, but there are {n}. Use fewer folds.")
    _check_room(n, k)
    order, classes = rng.permutation(n), _classes(y, stratify)
    fold = _dependent_parts(dependence, classes, np.full(k, 1 / k), rng)
    if fold is None:
        fold = _in_turn(order, classes, np.arange(n) % k, rng)
    return [(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in range(k)]


def deal(
    y: Array, shares: Sequence[float], random_state: Seed, stratify: bool, dependence: Dependence
) -> list[Array]:
    """The positions in each part of a split, in random order, or in their own if they have dates."""
    n, fractions, rng = len(y), as_numbers(shares, "shares"), as_generator(random_state)
    if fractions.ndim != 1 or len(fractions) < 2 or fractions.min() <= 0 or abs(fractions.sum() - 1) > 1e-9:
        raise ValueError(f"shares must be positive and sum to 1, like [0.7, 0.3], but they are {shares}.")
    order = rng.permutation(n) if dependence.dates is None else np.arange(n)
    classes = _classes(y, stratify)
    part = _dependent_parts(dependence, classes, fractions, rng)
    if part is None:
        parts = np.split(order, np.round(n * np.cumsum(fractions)[:-1]).astype(int))
        sizes = list(map(len, parts))
        if min(sizes) == 0:
            raise ValueError(f"With {n} rows, the shares {shares} leave a part empty. Use more rows.")
        if not stratify:
            return parts
        # Each part's turns are evenly spaced, so any stretch of turns is shared out in the same proportions.
        times = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
        turns = np.repeat(np.arange(len(sizes)), sizes)[np.argsort(times, kind="stable")]
        part = _in_turn(rng.permutation(n), classes, turns, rng)
    return [order[part[order] == i] for i in range(len(fractions))]


def _dependent_parts(
    dependence: Dependence, classes: Array, shares: Array, rng: np.random.Generator
) -> Array | None:
    """Each row's part, or None if the rows may be dealt one by one."""
    if dependence.dates is not None:
        return _by_date(dependence.dates, shares)
    return None if dependence.groups is None else _by_group(dependence.groups, classes, shares, rng)


def _by_date(dates: Array, shares: Array) -> Array:
    """Each row's part, the earliest first. No day is divided, and no part is empty."""
    _, day, counts = np.unique(dates, return_inverse=True, return_counts=True)
    if len(counts) < len(shares):
        raise ValueError(
            f"The rows are in the order of a date, and {len(shares)} parts need as many different dates, but "
            f"there are {len(counts)}. Use fewer parts or folds."
        )
    starts = np.searchsorted(np.cumsum(counts) - counts / 2, len(dates) * np.cumsum(shares)[:-1])
    steps = np.arange(1, len(shares))
    starts = steps + np.maximum.accumulate(np.clip(starts - steps, 0, len(counts) - len(shares)))
    return np.searchsorted(starts, day, side="right")


def _classes(y: Array, stratify: bool) -> Array:
    """A number for each row's class. Without `stratify`, all rows count as one class."""
    if not stratify:
        return np.zeros(len(y), dtype=int)
    if cannot_be_classes(y) or y.size != len(y):
        raise ValueError(
            "stratify=True needs one class for each row, and y holds something else. Leave it out."
        )
    return np.unique(as_labels(y, len(y)), return_inverse=True)[1]


def _in_turn(order: Array, classes: Array, turns: Array, rng: np.random.Generator) -> Array:
    """Each row's part, when the shuffled rows are sorted by class and then dealt like cards."""
    place = rng.permutation(classes.max() + 1)[classes[order]]
    part = np.empty(len(order), dtype=int)
    part[order[np.argsort(place, kind="stable")]] = turns
    return part


def _by_group(groups: Any, classes: Array, shares: Array, rng: np.random.Generator) -> Array:
    """Each row's part, when each group in random order joins the part that is shortest of its classes."""
    names, group = np.unique(groups, return_inverse=True)
    if len(names) < len(shares):
        raise ValueError(
            f"{len(shares)} parts need {len(shares)} groups at least, but there are {len(names)}. "
            "Use fewer parts or folds."
        )
    counts = np.zeros((len(names), classes.max() + 1))
    np.add.at(counts, (group, classes), 1)
    totals = counts.sum(axis=0)
    filled, part = np.zeros((len(shares), len(totals))), np.empty(len(names), dtype=int)
    for g in rng.permutation(len(names)):
        crowding = (np.array([filled.sum(axis=1), filled @ (counts[g] / totals)]) / shares).round(9)
        part[g] = np.lexsort(crowding)[0]  # by the group's own classes first, and then by all rows
        filled[part[g]] += counts[g]
    return np.asarray(part[group])


def _check_room(n: int, k: int) -> None:
    if n * k > MOST_POSITIONS:
        raise ValueError(f"Listing {k:,} folds of {n:,} rows needs more than 400 MB. Use k_fold(data, 10).")
