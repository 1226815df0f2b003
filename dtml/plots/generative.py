"""Pictures of what a model has learned about each class."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dtml.base.checks import as_numbers
from dtml.plots.style import INK, class_colour, finish, pale, plain

ROWS = 10


def evidence(ax: Axes, terms: Mapping[Any, float], outcomes: Sequence[Any], **axes: Any) -> None:
    """The named terms of a log-odds, as bars that point to the first outcome (left) or the second (right).

    The ten largest are drawn. If there are more, the last bar is the sum of the rest.
    """
    ranked = sorted(terms.items(), key=lambda term: -abs(term[1]))
    if len(ranked) > ROWS:
        rest = ranked[ROWS - 1 :]
        ranked[ROWS - 1 :] = [(f"{len(rest)} others", sum(value for _, value in rest))]
    for k, outcome in enumerate(outcomes):
        ax.fill([], [], color=pale(class_colour(k), 0.8), label=plain(f"favours {outcome}"))
    for row, (name, value) in enumerate(ranked):
        second = bool(value > 0)
        ax.barh(row, value, height=0.7, color=pale(class_colour(second), 0.8))
        side: dict[str, Any] = {"xytext": (-5 if second else 5, 0), "ha": "right" if second else "left"}
        ax.annotate(plain(name), (0, row), textcoords="offset points", va="center", fontsize=10.5, **side)
    ax.axvline(0, color=INK, linewidth=0.8)
    reach = 1.05 * max((abs(value) for _, value in ranked), default=0) or 1
    finish(ax, axes, xlim=(-reach, reach), ylim=(ROWS - 0.4, -0.6), yticks=[], xlabel="added to the log-odds")


def ellipses(ax: Axes, means: Any, covariances: Any, **axes: Any) -> None:
    """Each class's Gaussian in the plane, two standard deviations out. All may share a covariance."""
    centres, matrices = as_numbers(means, "means"), as_numbers(covariances, "covariances")
    if centres.shape[1:] != (2,) or matrices.shape not in ((2, 2), (len(centres), 2, 2)):
        raise ValueError(
            "ellipses needs a pair of numbers for each mean, and a 2 × 2 covariance for each or for all, "
            f"but the shapes are {centres.shape} and {matrices.shape}."
        )
    angle = np.linspace(0, 2 * np.pi, 100)
    circle = 2 * np.array([np.cos(angle), np.sin(angle)])
    for k, centre in enumerate(centres):
        variances, directions = np.linalg.eigh(matrices if matrices.ndim == 2 else matrices[k])
        outline = centre[:, None] + directions * np.sqrt(variances.clip(0)) @ circle
        ax.plot(*outline, color=class_colour(k), linewidth=2, zorder=2.5)
    ax.plot([], [], color=INK, linewidth=2, label="fitted Gaussians")
    finish(ax, axes)
