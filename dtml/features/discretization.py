"""Supervised discretization by minimum description length (Fayyad and Irani, 1993).

Imagine sending the labels to someone who has the feature's values. Take the cut that leaves the least
entropy, as a tree would, and keep it only if the labels and the cut together take fewer bits than the labels
did alone. Then do the same on each side.
"""

from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, as_features, as_labels
from dtml.base.outcomes import check_classes
from dtml.base.rounding import first_least, midway
from dtml.features.preprocessing import ByColumn


def label_bits(counts: Array) -> Array:
    """N·H: the bits for a group's N labels, whose entropy is H. The last axis counts each class."""
    shares = counts / counts.sum(axis=-1, keepdims=True)
    return -(counts * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)


def bits_saved(left: Array, right: Array) -> float:
    """By how much a cut shortens the message, given the classes' counts on its two sides."""

    def message(counts: Array) -> float:
        """N labels at H bits each, after a list of the k classes' code words at about H bits each."""
        return float(label_bits(counts) * (1 + np.count_nonzero(counts) / counts.sum()))

    both = left + right
    place = np.log2(max(both.sum() - 1, 1))  # one of the gaps between N examples
    k = np.count_nonzero(both)
    sides = k * np.log2(3) + np.log2(1 - 2 * 3.0**-k)  # log₂(3ᵏ − 2): a class is left, right or on both sides
    return message(both) - (place + sides + message(left) + message(right))


def mdl_cuts(x: Array, codes: Array, weights: Array) -> Array:
    """One feature's cuts, in order. `codes` numbers the classes, and a weight counts as that many copies."""
    values, position = np.unique(x, return_inverse=True)
    counts = np.zeros((len(values), codes.max(initial=0) + 1))  # of each class at each value
    np.add.at(counts, (position, codes), weights)

    cuts = []
    waiting = [(values, counts)]  # a work list, since the cuts can nest deeper than Python's calls
    while waiting:
        values, counts = waiting.pop()
        if len(values) < 2:
            continue

        # 1. Find the cut that leaves the least entropy.
        left = counts.cumsum(axis=0)[:-1]
        right = counts[::-1].cumsum(axis=0)[::-1][1:]
        i = first_least(label_bits(left) + label_bits(right))

        # 2. If it pays for itself, keep it, and do the same on each side.
        if bits_saved(left[i], right[i]) > 0:
            cut = midway(values[i], values[i + 1])
            cuts.append(cut if cut > values[i] else values[i + 1])  # adjacent floats have no middle
            waiting += [(values[: i + 1], counts[: i + 1]), (values[i + 1 :], counts[i + 1 :])]
    return np.sort(cuts)


class Discretize(ByColumn):
    """Replace each number by its bin: 0, 1, 2 and so on. The classes in y choose the cuts, and how many.

    `mdl_cuts` takes the cut that leaves the least entropy (the lowest, in a tie), keeps it if it shortens
    the description of the labels, and repeats on each side: Fayyad and Irani's method.

    `cuts_` has each feature's cuts, and can serve as a histogram's `bins`. Each feature is judged alone, so
    one that matters only together with another gets no cut, and becomes all zeros. A value on a cut belongs
    to the bin above. Missing values stay missing, and the columns in `discrete` stay as they are.

    >>> Discretize().fit([[1], [2], [3], [7], [8], [9]], list("AAABBB")).cuts_
    [array([5.])]
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        if y is None:
            raise ValueError("Discretize lets the classes choose the cuts, so it needs them: .fit(X, y).")
        features = as_features(X, allow_nan=True)
        labels = as_labels(y, len(features))
        check_classes(labels, "Discretize needs classes.")
        codes = np.unique(labels, return_inverse=True)[1]
        self.cuts_, self._numeric = [], []
        for column, (known, discrete) in zip(features.T, self._known_values(X), strict=True):
            cuts = np.empty(0) if discrete else mdl_cuts(known, codes[~np.isnan(column)], np.ones(len(known)))
            self.cuts_.append(cuts)
            self._numeric.append(not discrete)
        return self

    def transform(self, X: Any) -> Array:
        X = self._new_features(X)
        return np.where(np.isnan(X) | ~np.array(self._numeric), X, bin_numbers(X, self.cuts_))


def bin_numbers(X: Array, cuts: list[Array]) -> Array:
    """Replace each value by the number of its bin, which is the number of cuts at or below it."""
    return np.column_stack([np.searchsorted(c, x, side="right") for c, x in zip(cuts, X.T, strict=True)])
