"""Pictures of a linear fit: its residuals, the surface that it descends, its boundary and its scores."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dtml.base.checks import Array, as_numbers
from dtml.decision.rules import apply_rule
from dtml.plots.decisions import shade_actions
from dtml.plots.regression import examples
from dtml.plots.style import GREY, INDIGO, INK, OLIVE, RED, class_colour, finish, looks, pale, plain

Limits = tuple[float, float]


def residuals(ax: Axes, x: Any, y: Any, rules: Mapping[str, Any], *, ring: Any = None, **axes: Any) -> None:
    """A line for each named rule, with each example tied to the first. `ring` circles the point (x, y)."""
    x, style = as_numbers(x, "x").ravel(), looks(rules)
    low, high = axes.get("xlim", (x.min(), x.max()))
    along = np.linspace(low, high, 200)
    examples(ax, x, y)
    for position, (name, rule) in enumerate(rules.items()):
        ax.plot(along, apply_rule(rule, along[:, None].copy()), **style[name])
        if position == 0:
            predicted = apply_rule(rule, x[:, None].copy())
            ax.vlines(x, y, predicted, color=OLIVE, linewidth=1.3, zorder=1, label="residuals")
    _ring(ax, ring)
    finish(ax, axes, xlim=(low, high), xlabel="x", ylabel="y")


def surface(
    ax: Axes,
    height: Callable[[Array, Array], Any],
    xlim: Limits,
    ylim: Limits,
    *,
    path: Any = None,
    best: Any = None,
    bowl: tuple[Any, Any] | None = None,
    **axes: Any,
) -> None:
    """Contours of a function of two grids, darker where higher. `path` has a row per point; `best` is one.

    `bowl` is the bottom and the Hessian of a quadratic, whose contour through the path's end is drawn.
    """
    u, v = np.meshgrid(np.linspace(*xlim, 90), np.linspace(*ylim, 90))
    z = as_numbers(height(u, v), "height")
    levels = z.min() + (np.ptp(z) or 1) * np.linspace(0, 1, 13) ** 3  # closer together near the bottom
    ax.contourf(u, v, z, levels, colors=[pale(OLIVE, s) for s in np.linspace(0, 0.8, 12)], zorder=0)
    if best is not None:
        ax.plot(*best, "*", color=INK, markersize=13, label="minimum")
    if path is not None:
        points = np.atleast_2d(as_numbers(path, "path"))
        ax.plot(*points.T, ".-", color=INDIGO, linewidth=1.1, markersize=5)
        ax.plot(
            *points[-1], "o", color=INDIGO, markersize=9, markeredgecolor="white", label="current weights"
        )
        if bowl is not None:
            _bowl(ax, points[-1], *(as_numbers(part, "bowl") for part in bowl))
    finish(ax, axes, xlim=xlim, ylim=ylim)


def _bowl(ax: Axes, through: Array, bottom: Array, hessian: Array) -> None:
    # With H = RᵀR, a contour is a circle in the coordinates R (w − bottom).
    R, angles = np.linalg.cholesky(hessian).T, np.linspace(0, 2 * np.pi, 200)
    circle = np.linalg.norm(R @ (through - bottom)) * np.array([np.cos(angles), np.sin(angles)])
    ax.plot(*(bottom[:, None] + np.linalg.solve(R, circle)), color=RED, linewidth=1.5, label="assumed bowl")
    ax.plot(*bottom, "x", color=RED, markersize=8, markeredgewidth=2, label="its bottom: the next step")


def hyperplane(ax: Axes, weights: Any, xlim: Limits, ylim: Limits, *, ring: Any = None, **axes: Any) -> None:
    """The two sides of b + w₁x₁ + w₂x₂ = 0, for `weights` (b, w₁, w₂). `ring` circles the point (x₁, x₂)."""
    numbers = as_numbers(weights, "weights").ravel()
    if len(numbers) != 3:
        raise ValueError(f"weights must be three numbers, (b, w₁, w₂), but there are {len(numbers)}.")
    x1, x2 = np.meshgrid(xlim, ylim)  # the corners are enough, since contours interpolate linearly
    score = numbers[0] + numbers[1] * x1 + numbers[2] * x2
    if reach := 2 * np.abs(score).max():
        sides = [pale(class_colour(0)), pale(class_colour(1))]
        ax.contourf(x1, x2, score, [-reach, 0, reach], colors=sides, zorder=0)
    if score.min() < 0 < score.max():
        ax.contour(x1, x2, score, [0], colors=[GREY], linewidths=1.2, zorder=1)
    _ring(ax, ring)
    finish(ax, axes, xlim=xlim, ylim=ylim, xlabel="x₁", ylabel="x₂")


def class_scores(ax: Axes, x: Any, scores: Any, outcomes: Sequence[Any], **axes: Any) -> None:
    """Each class's score along x, over the colour of the highest. `scores` has a column for each class."""
    x, scores = as_numbers(x, "x").ravel(), as_numbers(scores, "scores")
    if scores.shape != (len(x), len(outcomes)):
        raise ValueError(
            f"scores needs a row for each x and a column for each class, {len(x)} × {len(outcomes)}, "
            f"but its shape is {scores.shape}."
        )
    colours = [class_colour(k) for k in range(len(outcomes))]
    shade_actions(ax, x, scores.argmax(axis=1), colours)
    for score, outcome, colour in zip(scores.T, outcomes, colours, strict=True):
        ax.plot(x, score, color=colour, label=plain(f"score of {outcome}"))
    finish(ax, axes, xlim=(x.min(), x.max()), xlabel="x", ylabel="score")


def _ring(ax: Axes, point: Any) -> None:
    if point is not None:
        ax.plot(*point, "o", color=RED, markerfacecolor="none", markersize=15, markeredgewidth=2, zorder=4)
