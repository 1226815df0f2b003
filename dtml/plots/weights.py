"""A sample in which some examples count for more than others."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dtml.base.checks import as_features, as_labels, as_weights
from dtml.plots.style import MARKERS, Look, class_colour, finish, plain


def weighted_sample(
    ax: Axes, X: Any, y: Any, weights: Any, outcomes: Sequence[Any] | None = None, **axes: Any
) -> None:
    """Labelled examples in the plane, each with an area in proportion to its share of the weight.

    The lightest are kept large enough to see, and none grows beyond a tenth of the total.
    """
    points = as_features(X)
    if points.shape[1] != 2:
        raise ValueError(f"This picture is for two features, but X has {points.shape[1]}.")
    labels, weights = as_labels(y, len(points)), as_weights(weights, len(points), "weights")
    areas = np.clip(5000 * weights / weights.sum(), 8, 500)
    for k, outcome in enumerate(np.unique(labels) if outcomes is None else outcomes):
        mine = labels == outcome
        look: Look = {"marker": MARKERS[k % len(MARKERS)], "color": class_colour(k)}
        ax.scatter(points[mine, 0], points[mine, 1], areas[mine], edgecolor="white", linewidth=0.4, **look)
        ax.plot([], [], linestyle="", label=plain(outcome), **look)  # the legend's marker keeps one size
    finish(ax, axes)
