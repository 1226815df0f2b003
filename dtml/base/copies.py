"""Which rows are copies? A copy among the training rows vouches for its twin among the held-out ones.

Rows can also be equal by chance, as with a few yes-or-no features. Tomorrow's rows will then repeat today's
too, and to remember them is fair. So we compare the number of repeats with the number that chance explains.
"""

from typing import Any

import numpy as np

from dtml.base.checks import Array
from dtml.base.rows import holds_texts

COMMON = 10  # a row that occurs more often than this, such as a blank one, will occur again
EVIDENCE = 3  # more repeats of one row say no more about the other rows


def find_copies(X: Any, y: Array) -> Array | None:
    """For each row, the position of its original, which may be itself. None if there are no copies."""
    first, alone = _first_equal_text(X) if holds_texts(X) else _first_equal_row(X, y), np.arange(len(y))
    first = np.where(np.bincount(first)[first] > COMMON, alone, first)
    return None if (first == alone).all() else first


def _first_equal_text(texts: Array) -> Array:
    seen: dict[Any, int] = {}
    # People do write the same five words.
    keys = [text if len(str(text).split()) > 5 else row for row, text in enumerate(texts.tolist())]
    return np.array([seen.setdefault(key, row) for row, key in enumerate(keys)], dtype=int)


def _first_equal_row(X: Any, y: Array) -> Array:
    alone = np.arange(len(y))
    if not np.size(X):
        return alone
    inputs = np.asarray(X).reshape(len(y), -1)
    if inputs.dtype.kind == "f" and len({row.tobytes() for row in inputs + 0.0}) == len(y):
        return alone  # the usual case, and quick to see
    codes = np.column_stack([_codes(column) for column in [*inputs.T, *y.reshape(len(y), -1).T]])
    # A random number for each value, summed over a row, is the row's fingerprint.
    numbers = np.random.default_rng(0).integers(2**64, size=codes.shape, dtype=np.uint64)
    prints = np.take_along_axis(numbers, codes, axis=0)
    if not _beyond_chance(codes, prints):
        return alone
    # Where equal inputs mostly come with equal outcomes, the others are copies that were relabelled.
    whole, same_inputs = (_first_equal(part.sum(axis=1)) for part in (prints, prints[:, : inputs.shape[1]]))
    return same_inputs if 2 * (whole != alone).sum() >= (same_inputs != alone).sum() else whole


def _beyond_chance(codes: Array, prints: Array) -> bool:
    n, whole = len(codes), prints.sum(axis=1)
    _, rows, counts = np.unique(whole, return_index=True, return_counts=True)
    if not max(n / COMMON, COMMON) < len(rows) < n:  # with so few different rows, new ones will be among them
        return False

    # Two guesses at each row's number of twins by chance. The first takes the columns to be independent.
    shares = np.column_stack([np.bincount(column)[column[rows]] / n for column in codes.T])
    guesses = [(n - 1) * shares.prod(axis=1)]
    # They seldom are. But if chance makes equal rows, it also makes rows that differ in just one column.
    for column, share in zip(prints.T, shares.T, strict=True):
        _, group, sizes = np.unique(whole - column, return_inverse=True, return_counts=True)
        near_misses = sizes[group[rows]] - counts
        guesses.append(near_misses * share / np.maximum(1 - share, 1 / n))

    expected = max(np.minimum(guess, EVIDENCE).sum() for guess in guesses)
    return bool(np.minimum(counts - 1, EVIDENCE).sum() > 1.5 * expected + 3 * np.sqrt(expected))


def _codes(column: Array) -> Array:
    """Equal cells get equal numbers, and so do missing ones."""
    return np.unique(column.astype(str) if column.dtype == object else column, return_inverse=True)[1]


def _first_equal(keys: Array) -> Array:
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return first[group]
