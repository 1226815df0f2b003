"""Prototypes: a few examples that stand in for the whole sample."""

from typing import Any

import numpy as np

from dtml.base.checks import Array, Seed, as_features, as_generator, as_labels
from dtml.base.outcomes import check_classes
from dtml.features.distances import TIE, Metric, check_metric, measurable, paired


def condense(X: Any, y: Any, metric: Metric = "euclidean", random_state: Seed = 0) -> Array:
    """The positions of some examples from which 1-NN gets every example right: Hart's condensing.

    Start with none, and keep adding a random example that those kept so far get wrong, or leave in a tie.
    Identical rows with different labels cannot all be right. The result is seldom the smallest such set.

    >>> len(condense([[0], [1], [2], [7], [8], [9]], list("AAABBB")))
    2
    """
    X = as_features(X)
    y = as_labels(y, len(X))
    check_metric(metric)
    check_classes(y, "Only classes can be condensed.")
    points = measurable(X, metric)
    rng, kept = as_generator(random_state), np.zeros(len(X), dtype=bool)
    friend, foe = np.full((2, len(X)), np.inf)  # the distance to the nearest prototype of one's class, or not
    while len(wrong := np.flatnonzero(~kept & (foe <= friend * (1 + 2 * TIE)))):
        new = rng.choice(wrong)
        distances = paired(points, points[new], metric)
        np.minimum(friend, distances, out=friend, where=y == y[new])
        np.minimum(foe, distances, out=foe, where=y != y[new])
        kept[new] = True
    return np.flatnonzero(kept)
