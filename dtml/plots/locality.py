"""Which examples a prediction rests on: the cells of a grid, or the neighbours of a query."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dtml.plots.style import GREY, INK, Look, finish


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
