"""Pictures of classes on a line or in the plane."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dtml.base.checks import Array, label_array
from dtml.base.models import classes_of
from dtml.base.protocols import gives_probabilities
from dtml.decision.losses import as_loss_matrix
from dtml.decision.matrix import LossMatrix
from dtml.decision.rules import apply_rule
from dtml.plots.decisions import action_label, shade_actions
from dtml.plots.style import (
    BAYES,
    FIT,
    GUIDE,
    INK,
    MARKERS,
    Look,
    action_colours,
    class_colour,
    finish,
    pale,
    plain,
)
from dtml.problems.problem import DensityProblem

SIDE = 150  # grid points along each side of the plane
ALONG = 1000  # and along a line


def grid(bounds: Array) -> Array:
    """The inputs at which a picture evaluates a rule."""
    if len(bounds) > 2:
        raise ValueError(f"A picture has room for one or two features, but the problem has {len(bounds)}.")
    if len(bounds) == 1:
        return np.linspace(bounds[0, 0], bounds[0, 1], ALONG)[:, None]
    x1, x2 = np.meshgrid(*(np.linspace(low, high, SIDE) for low, high in bounds))
    return np.column_stack([x1.ravel(), x2.ravel()])


def frame(bounds: Array, names: Sequence[str]) -> dict[str, Any]:
    """The limits and labels of a picture of the inputs."""
    settings: dict[str, Any] = {}
    for letter, limits, name in zip("xy", bounds, names, strict=False):
        settings |= {f"{letter}lim": tuple(limits), f"{letter}label": name}
    return settings


@lru_cache(maxsize=4)
def on_grid(problem: DensityProblem) -> tuple[Array, Array]:
    """The grid and the posterior on it. Every frame needs them, and the problem seldom changes."""
    X = grid(problem.bounds)
    inside = np.clip(X, *(problem.bounds + np.outer(np.ptp(problem.bounds, axis=1), [1e-12, -1e-12])).T)
    return X, problem.posterior(inside)  # an η of one's own may jump at the very edge


def _decisions(problem: DensityProblem, rule: Any, loss: Any) -> tuple[LossMatrix, Array]:
    """The loss, and the index of the rule's action at each grid point. No rule means the Bayes rule."""
    matrix = as_loss_matrix(problem._loss_for(rule, loss), problem.outcomes)
    X, p = on_grid(problem)
    return matrix, matrix.decide_index(p) if rule is None else matrix.action_index(apply_rule(rule, X.copy()))


def _on_a_line(problem: DensityProblem) -> Array:
    if len(problem.bounds) != 1:
        raise ValueError("This picture is for a problem with one feature. For two, use plots.regions.")
    return on_grid(problem)[0][:, 0]


def fill_regions(ax: Axes, X: Array, chosen: Array, loss: LossMatrix) -> None:
    """Colour the grid X by the index of the action chosen at each point."""
    outcomes, actions = loss.outcomes or (), loss.actions or ()
    colours = action_colours(outcomes, actions)
    for action, colour in zip(actions, colours, strict=True):
        if action not in outcomes:  # the classes have their entries in the legend already
            ax.fill([], [], color=pale(colour), label=action_label(action, outcomes))
    if X.shape[1] == 1:
        shade_actions(ax, X[:, 0], chosen, colours)
        return
    x1, x2 = X[:SIDE, 0], X[::SIDE, 1]
    first, *others = np.flatnonzero(np.bincount(chosen))
    ax.fill(x1[[0, -1, -1, 0]], x2[[0, 0, -1, -1]], color=pale(colours[first]), linewidth=0, zorder=0)
    for a in others:  # one at a time: a single contourf would put a sliver of action 1 between 0 and 2
        inside = (chosen == a).reshape(SIDE, SIDE)
        ax.contourf(x1, x2, inside, [0.5, 1.5], colors=[pale(colours[a])], zorder=0.1)


def bayes_boundary(ax: Axes, problem: DensityProblem, loss: LossMatrix) -> None:
    """Dashes where the Bayes action changes."""
    X, p = on_grid(problem)
    ax.plot([], [], **BAYES, label="Bayes boundary")
    best = loss.decide_index(p)
    if X.shape[1] == 1:
        for place in ((X[1:, 0] + X[:-1, 0]) / 2)[np.diff(best) != 0]:
            ax.axvline(place, **BAYES)
        return
    risks = (p @ loss.matrix).T.reshape(-1, SIDE, SIDE)
    used = np.flatnonzero(np.bincount(best))
    for i, a in enumerate(used):
        for b in used[i + 1 :]:
            # Two actions meet where their risks are equal, unless a third beats both there.
            beaten = ((best != a) & (best != b)).reshape(SIDE, SIDE)
            gap = np.ma.masked_where(beaten, risks[a] - risks[b])
            look: Look = {f"{key}s": [value] for key, value in BAYES.items()}
            ax.contour(X[:SIDE, 0], X[::SIDE, 1], gap, [0], zorder=3, **look)


def regions(ax: Axes, problem: DensityProblem, rule: Any = None, loss: Any = None, **axes: Any) -> None:
    """Colour the inputs by what the rule decides (the Bayes rule, if none), under the Bayes boundary."""
    matrix, chosen = _decisions(problem, rule, loss)
    fill_regions(ax, on_grid(problem)[0], chosen, matrix)
    bayes_boundary(ax, problem, matrix)
    finish(ax, axes, **frame(problem.bounds, problem.feature_names))


def sample(ax: Axes, X: Any, y: Any, outcomes: Sequence[Any] | None = None, **axes: Any) -> None:
    """Labelled examples, with a colour and a shape per class. On a line, each class gets a row of its own."""
    points, labels = np.reshape(X, (len(X), -1)), label_array(y)
    size = float(np.clip(72 / np.sqrt(len(labels)), 4.3, 7))
    for k, outcome in enumerate(np.unique(labels) if outcomes is None else outcomes):
        mine = points[labels == outcome]
        look: Look = {"marker": MARKERS[k % len(MARKERS)], "color": class_colour(k), "label": plain(outcome)}
        look |= {"linestyle": "", "markersize": size, "markeredgecolor": "white", "markeredgewidth": 0.4}
        if points.shape[1] == 1:
            ax.plot(
                mine[:, 0], np.full(len(mine), 0.03 + 0.04 * k), transform=ax.get_xaxis_transform(), **look
            )
        else:
            ax.plot(mine[:, 0], mine[:, 1], **look)
    finish(ax, axes)


def scores(
    ax: Axes, p: Any, y: Any, outcomes: Sequence[Any], threshold: float, *, edges: Any = None, **axes: Any
) -> None:
    """For each of two classes, a histogram of the estimated probability of the second, cut at a threshold.

    For a score that is not a probability, give the bins' `edges`.
    """
    edges = np.linspace(0, 1, 21) if edges is None else edges
    sides = [(edges[0], threshold), (threshold, edges[-1])]
    for k, (outcome, side) in enumerate(zip(outcomes, sides, strict=True)):
        ax.axvspan(*side, color=pale(class_colour(k), 0.16), linewidth=0, zorder=0)
        counts = np.histogram(np.asarray(p)[label_array(y) == outcome], edges)[0]
        look: Look = {"color": class_colour(k), "linewidth": 2.2, "linestyle": ("-", (0, (4, 1)))[k]}
        ax.stairs(counts, edges, label=plain(f"truly {outcome}"), **look)
    ax.axvline(threshold, **GUIDE)
    finish(ax, axes, xlim=(edges[0], edges[-1]), ylabel="count")


def densities(ax: Axes, problem: DensityProblem, rule: Any = None, loss: Any = None, **axes: Any) -> None:
    """P(y) p(x | y) for each class, over the rule's decisions. The hatched areas are its mistakes."""
    x = _on_a_line(problem)
    matrix, chosen = _decisions(problem, rule, loss)
    fill_regions(ax, x[:, None], chosen, matrix)
    joint = problem.joint_density(x)
    names_a_class = np.array([action in problem.outcomes for action in matrix.actions or ()])
    committed = names_a_class[chosen] | ~names_a_class.any()  # abstaining is not a mistake
    for k, outcome in enumerate(problem.outcomes):
        wrong = (matrix.matrix[k, chosen] > matrix.matrix[k].min()) & committed
        hatch, colour = ("////", "\\\\\\\\", "||||")[k % 3], class_colour(k)
        ax.fill_between(x, joint[:, k] * wrong, facecolor="none", edgecolor=colour, hatch=hatch, linewidth=0)
        ax.plot(x, joint[:, k], color=colour, label=plain(outcome))
    ax.fill([], [], facecolor="none", edgecolor=INK, hatch="////", linewidth=0, label="mistakes")
    bayes_boundary(ax, problem, matrix)
    limits = frame(problem.bounds, problem.feature_names)
    ax.locator_params(axis="y", nbins=5)
    finish(ax, axes, ylabel="prior × density", ylim=(0, 1.1 * joint.max()), **limits)


def posterior(ax: Axes, problem: DensityProblem, rule: Any = None, loss: Any = None, **axes: Any) -> None:
    """η(x) over the rule's decisions, with a model's estimate of it if it has one."""
    x = _on_a_line(problem)
    matrix, chosen = _decisions(problem, rule, loss)
    fill_regions(ax, x[:, None], chosen, matrix)
    label = posterior_lines(ax, problem)
    if gives_probabilities(rule) and len(problem.outcomes) == 2:
        classes = classes_of(rule, label_array(problem.outcomes))
        estimate = rule.predict_proba(x[:, None]) @ (classes == problem.outcomes[1])
        ax.plot(x, estimate, **FIT, label="estimated η(x)")
    bayes_boundary(ax, problem, matrix)
    finish(ax, axes, ylabel=label, ylim=(-0.02, 1.02), **frame(problem.bounds, problem.feature_names))


def posterior_lines(ax: Axes, problem: DensityProblem) -> str:
    """Draw η(x), or every class's probability if there are more than two. Returns the y axis's label."""
    X, p = on_grid(problem)
    if len(problem.outcomes) == 2:
        ax.plot(X[:, 0], p[:, 1], color=INK, label="η(x)")
        return f"P({problem.outcomes[1]} | x)"
    for k, outcome in enumerate(problem.outcomes):
        ax.plot(X[:, 0], p[:, k], color=class_colour(k), label=plain(outcome))
    return "P(y | x)"
