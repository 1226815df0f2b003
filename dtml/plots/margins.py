"""Pictures of a score f(x) for two classes: where it changes sign, and where it is ±1."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dtml.base.checks import Array, as_features, label_array
from dtml.plots.classes import SIDE, frame, grid, sample
from dtml.plots.style import INK, WINE, Look, class_colour, finish, pale

RING: Look = {"markerfacecolor": "none", "markeredgecolor": INK, "markeredgewidth": 1, "markersize": 11}


def boundary(
    ax: Axes,
    score: Callable[[Array], Any],
    X: Any,
    y: Any,
    bounds: Any,
    *,
    margins: bool = False,
    support: Any = None,
    **axes: Any,
) -> None:
    """A sample of two classes in the plane, over the sign of `score`, which is positive for the second.

    `bounds` has the limits of each axis. `margins` adds the lines f = ±1, and the rows `support` get rings.
    """
    X, limits = as_features(X), np.asarray(bounds, dtype=float)
    if X.shape[1] != 2 or limits.shape != (2, 2) or len(np.unique(label_array(y))) != 2:
        raise ValueError("This picture needs two features, two classes, and bounds like [(0, 1), (0, 1)].")
    points = grid(limits)
    x1, x2, f = points[:SIDE, 0], points[::SIDE, 1], np.reshape(score(points), (SIDE, SIDE))

    # Paint from the lowest score up. The band between the margins is paler.
    layers = [(-1, 0, 0.09), (0, 1, 0.09), (1, 1, 0.25)] if margins else [(0, 1, 0.25)]
    ax.fill(x1[[0, -1, -1, 0]], x2[[0, 0, -1, -1]], color=pale(class_colour(0)), linewidth=0, zorder=0)
    for level, k, strength in layers:
        ax.contourf(x1, x2, f, [level, np.inf], colors=[pale(class_colour(k), strength)], zorder=0.1)
    sample(ax, X, y)
    _level(ax, x1, x2, f, [0], "boundary", "-", 2)
    if margins:
        _level(ax, x1, x2, f, [-1, 1], "edges, f = ±1", ":", 1.4)
    if support is not None:
        ax.plot(*X[support].T, "o", label="support vectors", **RING)
    finish(ax, axes, **frame(limits, ["x₁", "x₂"]))


def _level(
    ax: Axes, x1: Array, x2: Array, f: Array, levels: list[int], label: str, style: Any, width: float
) -> None:
    ax.plot([], [], color=WINE, linestyle=style, linewidth=width, label=label)
    if crossed := [level for level in levels if f.min() < level < f.max()]:
        ax.contour(x1, x2, f, crossed, colors=WINE, linestyles=style, linewidths=width, zorder=1)
