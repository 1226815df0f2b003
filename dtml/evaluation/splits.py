"""Setting rows aside."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dtml.base.checks import Seed, as_generator, as_numbers, label_array
from dtml.datasets.dataset import Dataset


def split(data: Any, shares: Sequence[float] = (0.7, 0.3), random_state: Seed = 0) -> list[Any]:
    """Shuffle the rows and deal them into parts. `data` is a Dataset or a pair (X, y), and so is each part.

    >>> train, validation, test = split((np.zeros((10, 2)), np.arange(10)), [0.6, 0.2, 0.2])
    >>> len(train[1]), len(validation[1]), len(test[1])
    (6, 2, 2)
    """
    if isinstance(data, Dataset):
        return [data.rows(part) for part in _deal(len(data), shares, random_state)]
    if not isinstance(data, tuple) or len(data) != 2:
        raise TypeError(f"data must be a Dataset or a pair, as in split((X, y)), not {type(data).__name__}.")
    X, y = map(label_array, data)
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} rows but y has {len(y)}. They must describe the same examples.")
    return [(X[part], y[part]) for part in _deal(len(X), shares, random_state)]


def _deal(n: int, shares: Sequence[float], random_state: Seed) -> list[Any]:
    fractions = as_numbers(shares, "shares")
    if fractions.ndim != 1 or len(fractions) < 2 or fractions.min() <= 0 or abs(fractions.sum() - 1) > 1e-9:
        raise ValueError(f"shares must be positive and sum to 1, like [0.7, 0.3], but they are {shares}.")
    cuts = np.round(n * np.cumsum(fractions)[:-1]).astype(int)
    parts = np.split(as_generator(random_state).permutation(n), cuts)
    if min(map(len, parts)) == 0:
        raise ValueError(f"With {n} rows, the shares {shares} leave a part empty. Use more rows.")
    return parts
