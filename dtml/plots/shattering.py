"""The labellings of a few points, side by side."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.transforms import Affine2D

from dtml.base.checks import Array, as_numbers
from dtml.plots.style import GREY, INK, MARKERS, RED, Look, class_colour, finish, pale

MOST_SHOWN = 32
CORNERS = 0.47 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])  # of a tile, which is 1 from the next


def labellings(ax: Axes, points: Any, lines: Mapping[tuple[bool, ...], Any], **axes: Any) -> None:
    """A tile for each labelling of the points, with its line from `separating_lines`, or red if it has none.

    Of more than 32 labellings, 32 are drawn at random.
    """
    points = as_numbers(points, "points").reshape(-1, 2)
    if any(len(labelling) != len(points) for labelling in lines):
        raise ValueError("lines must be for these same points. Pass dtml.separating_lines(points).")
    shown = _some_labellings(len(points))
    columns = int(np.ceil(np.sqrt(len(shown))))
    row, column = np.divmod(np.arange(len(shown)), columns)
    centres = np.column_stack([column, -row])
    low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else np.zeros((2, 2))
    middle, scale = (low + high) / 2, np.where(high > low, high - low, 1) / 0.66

    found = [lines.get(tuple(labelling)) for labelling in shown.tolist()]
    colours = [pale(RED, 0.3) if line is None else pale(GREY, 0.13) for line in found]
    ax.add_collection(PolyCollection(list(centres[:, None] + CORNERS), facecolors=colours), autolim=False)
    segments = [
        centre + _across_tile(line[0] + middle @ line[1:], scale * line[1:])
        for centre, line in zip(centres, found, strict=True)
        if line is not None and any(line[1:])
    ]
    ax.add_collection(LineCollection(segments, color=INK, linewidth=1.1), autolim=False)
    places = centres[:, None] + (points - middle) / scale
    for k, name in enumerate("AB"):
        look: Look = {"color": class_colour(k), "marker": MARKERS[k], "linestyle": "", "markeredgewidth": 0}
        ax.plot([], [], label=name, **look)
        ax.plot(*places[shown == k].T, markersize=min(9, 29 / columns), **look)
    ax.fill([], [], color=pale(RED, 0.3), label="no line can do it")
    ax.set_axis_off()
    finish(ax, axes, xlim=(0, 1), ylim=(0, 1))
    for artist in [*ax.collections, *ax.lines]:  # the tiles shrink, so that the limits can hold still
        artist.set_transform(Affine2D().translate(0.5, columns - 0.5).scale(1 / columns) + ax.transAxes)


def _some_labellings(n: int) -> Array:
    """A row of n booleans for each."""
    numbers = np.sort(np.random.default_rng(0).choice(2**n, min(2**n, MOST_SHOWN), replace=False))
    return numbers[:, None] // 2 ** np.arange(n) % 2 == 1


def _across_tile(b: float, w: Array) -> Array:
    """The two ends of the line b + w·x = 0 within a tile."""
    height = b + CORNERS @ w
    crossed = np.flatnonzero((height > 0) != np.roll(height > 0, -1))
    start, end = crossed, (crossed + 1) % 4
    share = height[start] / (height[start] - height[end])
    return CORNERS[start] + share[:, None] * (CORNERS[end] - CORNERS[start])
