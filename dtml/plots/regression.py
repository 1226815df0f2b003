"""Pictures of a real outcome against one input."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dtml.decision.rules import apply_rule
from dtml.plots.classes import frame, grid
from dtml.plots.style import GREY, finish, looks, pale
from dtml.problems.curve import CurveProblem


def fits(
    ax: Axes, problem: CurveProblem, rules: Mapping[str, Any], *, sample: Any = None, **axes: Any
) -> None:
    """A line for each named rule, over a sample (X, y) if one is given."""
    X, style = grid(problem.bounds), looks(rules)
    if sample is not None:
        examples(ax, *sample)
    for name, rule in rules.items():
        ax.plot(X[:, 0], apply_rule(rule, X.copy()), **style[name])
    finish(ax, axes, ylabel="y", ylim=outcome_limits(problem), **frame(problem.bounds, problem.feature_names))


def examples(ax: Axes, x: Any, y: Any, label: str = "examples") -> None:
    size = float(np.clip(70 / np.sqrt(len(y)), 3, 6))
    ax.plot(np.ravel(x), y, "o", color=pale(GREY, 0.75), markersize=size, markeredgewidth=0, label=label)


def outcome_limits(problem: CurveProblem) -> tuple[float, float]:
    mean = problem.mean(grid(problem.bounds))
    return mean.min() - 3 * problem.sd, mean.max() + 3 * problem.sd
