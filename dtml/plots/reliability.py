"""The reliability diagram."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dtml.evaluation.intervals import estimate_mean
from dtml.evaluation.reliability import reliability_table
from dtml.plots.style import GREY, WINE, finish, pale


def reliability(ax: Axes, y: Any, p: Any, *, bins: int = 10, positive: Any = None, **axes: Any) -> None:
    """For each bin of `reliability_table`, what came true against what was said, with a 95% interval."""
    estimates, happened, counts = reliability_table(y, p, bins=bins, positive=positive)
    shares = [
        estimate_mean(np.arange(2.0), count * np.array([1 - share, share]), bounded=True)
        for share, count in zip(happened, counts, strict=True)
    ]
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=1.5, label="calibrated")
    ax.vlines(
        estimates, [s.low for s in shares], [s.high for s in shares], color=pale(WINE, 0.5), linewidth=1.2
    )
    ax.scatter(estimates, happened, 10 + 170 * counts / counts.max(), color=WINE, linewidths=0, zorder=3)
    ax.plot([], [], "o", color=WINE, label="a bin, sized by its rows")
    limits = (-0.03, 1.03)
    finish(ax, axes, xlim=limits, ylim=limits, xlabel="probability given", ylabel="share that came true")
