"""Which rows are copies? A copy among the training rows vouches for its twin among the held-out ones.

Rows can also be equal by chance, as with a few yes-or-no features. Tomorrow's rows will then repeat today's
too, and to remember them is fair. So we compare the number of repeats with the number that chance explains.
"""

from typing import Any

import numpy as np

from dtml.base.checks import Array
from dtml.base.rows import holds_texts

MANY = 3  # repeats of one row. More are no stronger evidence, or the blank rows would outvote all others


def find_copies(X: Any, y: Array) -> Array | None:
    """For each row, the position of the first with the same inputs. None if chance explains the repeats."""
    if holds_texts(X):  # people do write the same five words
        seen: dict[Any, int] = {}
        keys = [text if len(str(text).split()) > 5 else row for row, text in enumerate(X.tolist())]
        first = np.array([seen.setdefault(key, row) for row, key in enumerate(keys)])
        return first if 0.1 < np.mean(first == np.arange(len(X))) < 1 else None
    inputs = np.asarray(X).reshape(len(X), -1)
    if not inputs.size or any(len(np.unique(_codes(column))) == len(X) for column in inputs.T[:3]):
        return None
    codes = np.column_stack([_codes(column) for column in [*inputs.T, *y.reshape(len(y), -1).T]])
    # A random number for each value, summed over a row, is the row's fingerprint.
    numbers = np.random.default_rng(0).integers(
        2**64, size=(codes.max() + 1, codes.shape[1]), dtype=np.uint64
    )
    prints = np.take_along_axis(numbers, codes, axis=0)
    return _first_equal(prints[:, : inputs.shape[1]].sum(axis=1)) if _beyond_chance(codes, prints) else None


def _beyond_chance(codes: Array, prints: Array) -> bool:
    n, whole = len(codes), prints.sum(axis=1)
    _, rows, counts = np.unique(whole, return_index=True, return_counts=True)
    if not n / 10 < len(rows) < n:  # with so few different rows, new ones will be among them
        return False

    # Two guesses at each row's number of twins by chance. The first takes the columns to be independent.
    shares = np.column_stack([np.bincount(column)[column[rows]] / n for column in codes.T])
    guesses = [(n - 1) * shares.prod(axis=1)]
    # They seldom are. But if chance makes equal rows, it also makes rows that differ in just one column.
    for column, share in zip(prints.T, shares.T, strict=True):
        _, group, sizes = np.unique(whole - column, return_inverse=True, return_counts=True)
        near_misses = sizes[group[rows]] - counts
        guesses.append(near_misses * share / np.maximum(1 - share, 1 / n))

    expected = max(np.minimum(guess, MANY).sum() for guess in guesses)
    return bool(np.minimum(counts - 1, MANY).sum() > 1.5 * expected + 3 * np.sqrt(expected))


def _codes(column: Array) -> Array:
    """Equal cells get equal numbers, and so do missing ones."""
    return np.unique(column.astype(str) if column.dtype == object else column, return_inverse=True)[1]


def _first_equal(keys: Array) -> Array:
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(first[group])
