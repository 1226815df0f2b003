"""Pictures for choosing: the folds, risk over a grid of two hyperparameters, and learners side by side."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import IdentityTransform

from dtml.base.checks import check_choice
from dtml.base.rounding import first_least
from dtml.evaluation.comparison import Comparison
from dtml.evaluation.entrants import CONSTANT
from dtml.plots.style import GREY, INK, RC, TEAL, WINE, Look, finish, number, pale, plain

STAR: Look = {"marker": "*", "color": INK, "markersize": 14, "markeredgecolor": "white", "linestyle": ""}


def folds(ax: Axes, splits: Sequence[Any], *, highlight: int | None = None, **axes: Any) -> None:
    """A strip for each (training rows, held-out rows) of `k_fold`. All but the one highlighted are pale.

    The rows are laid out fold by fold, so that each held-out part is one block.
    """
    edges = np.cumsum([0, *(len(held) for _, held in splits)])
    if len(splits) < 2 or any(len(rest) + len(held) != edges[-1] for rest, held in splits):
        raise ValueError("This picture needs folds that hold out each row once, like those of dtml.k_fold.")
    rows = np.arange(len(splits))
    strengths = [1 if highlight in (None, k) else 0.25 for k in rows]
    ax.barh(rows + 1, edges[-1], color=[pale(GREY, 0.6 * strength) for strength in strengths])
    ax.barh(rows + 1, np.diff(edges), left=edges[:-1], color=[pale(TEAL, strength) for strength in strengths])
    ax.fill([], [], color=pale(GREY, 0.6), label="rows to fit")
    ax.fill([], [], color=TEAL, label="rows to validate")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    limits = {"xlim": (0, edges[-1]), "ylim": (len(splits) + 0.6, 0.4)}
    finish(ax, axes, xlabel="rows, in shuffled order", ylabel="fold", **limits)


def risk_map(
    ax: Axes,
    grid: Mapping[str, Any],
    risks: Any,
    *,
    at: tuple[Any, Any] | None = None,
    limits: tuple[float, float] | None = None,
    **axes: Any,
) -> None:
    """A cell for each setting of a grid with two names, darker for a higher risk, with a star on the least.

    The first name goes across. The shades run between `limits`, by default the least and the greatest risk,
    and a setting that failed is grey. `at` frames the cell with those two values. Each risk is written
    in its cell, if the grid is at most 8 by 8.
    """
    values, risks = [list(each) for each in grid.values()], np.asarray(risks, dtype=float)
    if len(values) != 2 or risks.shape != tuple(map(len, values)) or not np.isfinite(risks).any():
        raise ValueError(
            "This picture needs a grid with two names and a risk for each pair of values, "
            "like a GridSearch's grid_ and risks_."
        )
    known = np.isfinite(risks)
    low, high = limits or (risks[known].min(), risks[known].max())
    # The square root spends most of the shades on the low risks, among which the choice is made.
    depth = 0.9 * np.sqrt(np.clip((risks - low) / ((high - low) or 1), 0, 1))
    colours = np.where(
        known[..., None], 1 - depth[..., None] * (1 - np.array(pale(WINE, 1))), pale(GREY, 0.6)
    )
    ax.pcolormesh(*(np.arange(size + 1) - 0.5 for size in risks.shape), colours.transpose(1, 0, 2), zorder=0)
    for risk, shade, more in ((low, 0, "less"), (high, 0.9, "more")):
        text = f"risk {number(float(f'{risk:.3g}'))}" + (f" or {more}" if limits else "")
        ax.fill([], [], facecolor=pale(WINE, shade), edgecolor=GREY, label=text)
    best = np.unravel_index(first_least(np.where(known, risks, np.inf).ravel()), risks.shape)
    written = max(risks.shape) <= 8
    if written:
        digits = 2 if abs(risks[known]).max() < 10 else 0
        numbers = PathCollection(  # a Text for each cell would take longer than all the rest of a frame
            [_outline(f"{risk:.{digits}f}") for risk in risks[known]],
            sizes=[1],
            offsets=np.argwhere(known) - [0, 0.1],
            offset_transform=ax.transData,
            transform=IdentityTransform(),
            facecolors=np.where(depth[known] > 0.6, "white", INK),
            linewidths=0,
        )
        ax.add_collection(numbers, autolim=False)
    shift = 0.3 if written else 0  # to a corner, clear of the number
    ax.plot(*np.add(best, shift), **STAR, label="least", zorder=4)
    if at is not None:
        for name, value, choices in zip(grid, at, values, strict=True):
            check_choice(name, value, choices)
        i, j = (choices.index(value) for value, choices in zip(at, values, strict=True))
        corners = i + np.array([-1, 1, 1, -1]) / 2, j + np.array([-1, -1, 1, 1]) / 2
        ax.fill(*corners, fill=False, edgecolor=TEAL, linewidth=3, zorder=3, clip_on=False)
    for axis, choices in zip((ax.xaxis, ax.yaxis), values, strict=True):
        places = range(0, len(choices), -(-len(choices) // 7))
        axis.set_ticks(places, [f"{v:g}" if isinstance(v := choices[i], float) else plain(v) for i in places])
    (across, up), (width, height) = grid, risks.shape
    finish(ax, axes, xlabel=across, ylabel=up, xlim=(-0.5, width - 0.5), ylim=(-0.5, height - 0.5))


@lru_cache(maxsize=512)
def _outline(text: str) -> TextPath:
    """The shape of a number, in points from its middle."""
    font = FontProperties(family=RC["font.family"], size=10)
    width, height, _ = text_to_path.get_text_width_height_descent(text, font, ismath=False)
    return TextPath((-width / 2, -height / 2), text, prop=font)


def comparison(ax: Axes, result: Comparison, **axes: Any) -> None:
    """Each learner's validation risk, and its test risk with the interval. The winner is at the top."""
    if not isinstance(result, Comparison):
        raise TypeError(f"This picture needs the result of dtml.compare, not {type(result).__name__}.")
    names = result.ranking()
    rows, tests = np.arange(len(names)), [result.test_risks[name] for name in names]
    validation = [result.validation_risks[name] for name in names]
    means, lows, highs = np.array([[test.mean, test.low, test.high] for test in tests]).T
    baseline = result.test_risks[CONSTANT]
    left = min(0, lows.min(), *validation)
    # One learner gone wild must not squeeze all the others into a point.
    reach = max(baseline.high, result.validation_risks[CONSTANT]) - left
    right = left + 1.05 * (min(max(highs.max(), *validation) - left, 2 * reach) or 1)
    ax.axvline(baseline.mean, color=GREY, linewidth=1.2, zorder=1)
    ax.hlines(rows, lows, np.minimum(highs, right), color=WINE, linewidth=2.2)
    ax.plot(means, rows, "o", color=WINE, markersize=7, label="test risk, with its 95% interval")
    ax.plot(validation, rows, "D", color=TEAL, markerfacecolor="none", markersize=7, label="validation risk")
    ax.plot(np.full((means > right).sum(), right), rows[means > right], ">", color=WINE, clip_on=False)
    size = min(10.5, 190 / len(names))
    ax.set_yticks([])
    for row, name in enumerate(names):
        text = plain(name if len(name) <= 21 else f"{name[:20]}…")
        look: Look = {"ha": "right", "va": "center", "fontsize": size, "weight": "normal" if row else "bold"}
        ax.text(-0.02, row, text, transform=ax.get_yaxis_transform(), **look)
    ax.xaxis.set_major_locator(MaxNLocator(5))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda risk, _: number(risk) if risk < 1e6 else f"{risk:.2g}"))
    finish(ax, axes, xlabel="risk", xlim=(left, right), ylim=(len(names) - 0.5, -0.5))
