"""Which examples a prediction rests on: the cells of a grid, or a query's neighbours and their search."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from dtml.learners.local.kd_tree import KDTree
from dtml.plots.style import GREY, INK, WINE, Look, finish, pale


def cuts(ax: Axes, places: Sequence[Any], **axes: Any) -> None:
    """Thin lines across the picture at the cuts of one feature or two, such as a histogram's `cuts_`."""
    if len(places) not in (1, 2):
        raise ValueError(
            f"places must list the cuts of one feature or two, but it has {len(places)} entries."
        )
    look: Look = {"color": GREY, "linewidth": 0.7, "zorder": 1.5}
    ax.vlines(places[0], 0, 1, transform=ax.get_xaxis_transform(), **look)
    if len(places) == 2:
        ax.hlines(places[1], 0, 1, transform=ax.get_yaxis_transform(), **look)
    finish(ax, axes)


def links(ax: Axes, query: Any, points: Any, **axes: Any) -> None:
    """A star at a query in the plane, with a line to each of `points`."""
    if np.shape(query) != (2,) or np.shape(points)[1:] != (2,):
        raise ValueError(
            "This picture needs a query of two numbers, and points with two columns, "
            f"but their shapes are {np.shape(query)} and {np.shape(points)}."
        )
    spokes = np.repeat(np.asarray(points, dtype=float), 2, axis=0)
    spokes[::2] = query
    ax.plot(*spokes.T, color=INK, linewidth=0.9)
    ring: Look = {"markerfacecolor": "none", "markeredgecolor": INK, "markersize": 8}
    ax.plot(*spokes[1::2].T, "o", label="neighbours", **ring)
    ax.plot(
        *query, "*", color=INK, markeredgecolor="white", markeredgewidth=0.5, markersize=13, label="query"
    )
    finish(ax, axes)


def search(ax: Axes, tree: KDTree, query: Any, k: int = 1, **axes: Any) -> None:
    """Which examples a fitted KDTree measures for one query, seen along the first two features.

    In the plane, its leaves' boxes are drawn too, and shaded if they were opened.
    """
    opened = tree.opened([query], k)[0]
    if tree.n_features_in_ < 2:
        raise ValueError("This picture needs two features at least, but the tree has one.")
    if tree.boxes_.shape[2] == 2:
        corners = tree.boxes_[:, [[0, 0], [1, 0], [1, 1], [0, 1]], [0, 1]]
        fills = [pale(WINE) if is_open else (1, 1, 1) for is_open in opened]
        ax.add_collection(PolyCollection(list(corners), facecolors=fills, edgecolors=GREY, linewidths=0.6))
    measured = opened[tree.leaf_]
    ax.plot(*tree.X_[~measured, :2].T, ".", color=GREY, markersize=3.5, label="skipped")
    ax.plot(*tree.X_[measured, :2].T, "o", color=WINE, markersize=3.5, label="measured")
    ax.plot(*query[:2], "*", color=INK, markeredgecolor="white", markersize=15, label="query")
    finish(ax, axes, xlabel="x₁", ylabel="x₂")
