"""Pictures of a decision tree: its questions, and the boxes that they cut."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from dtml.base.checks import check_count
from dtml.plots.style import GREY, INK, Look, action_colours, finish, pale, plain
from dtml.plots.tree_text import TreeText

LETTER = 0.6  # a typical letter's width, as a share of the font's size


def tree(ax: Axes, model: Any, names: Any = None, *, levels: int = 3, **axes: Any) -> None:
    """A fitted tree's first `levels` questions; "yes" goes left. Deeper branches end in dots.

    A leaf shows its answer above its training examples, counted by class in the order of `classes_`.
    `model` and `names` are as in `dtml.tree_rules`.
    """
    text, levels = TreeText(model, names), check_count("levels", levels)
    nodes, is_leaf, loss = text.tree, text.tree.is_leaf, text.loss
    colours = action_colours(loss.outcomes, loss.actions or ()) if loss else []
    points = ax.get_window_extent().width * 72 / ax.figure.dpi
    across, edges = {0: 0.5}, []
    for node in np.flatnonzero(nodes.depth <= levels).tolist():
        x, depth = across[node], int(nodes.depth[node])
        share, fill = 0.5**depth, pale(GREY, 0)  # each level halves the width that a node may take
        if is_leaf[node]:
            lines = [text.answer(node, 3), "|".join(text.counts(node))]
            fill = pale(colours[loss.decide_index(nodes.value[node])] if loss else GREY, 0.35)
        elif depth == levels:
            lines = ["…"]
        else:
            lines = textwrap.wrap(text.sides(node, 3)[0] + "?", max(12, int(share * points / 7)), max_lines=3)
            for child, side, word in ((nodes.left[node], -1, "yes"), (nodes.left[node] + 1, 1, "no")):
                across[child] = x + side * share / 4
                edges.append([(x, depth), (across[child], depth + 1)])
                if node == 0:
                    ax.text(x + side * 0.2, 0.45, word, ha="center", va="center", fontsize=10.5)
        size = np.clip((share * points - 4) / (LETTER * max(1, *map(len, lines))), 5, 11)
        box: Look = {"boxstyle": "round,pad=0.2", "facecolor": fill, "edgecolor": GREY, "linewidth": 0.8}
        ax.text(x, depth, plain("\n".join(lines)), ha="center", va="center", fontsize=size, bbox=box)
    ax.add_collection(LineCollection(edges, color=GREY, linewidth=1.2))
    ax.set_axis_off()
    finish(ax, axes, xlim=(0, 1), ylim=(levels + 0.3, -0.3))


def partition(ax: Axes, model: Any, **axes: Any) -> None:
    """The cuts of a tree that was fitted on two features, thicker near the root. Draw it over `regions`."""
    nodes = TreeText(model).tree
    if hasattr(model, "steps") or model.n_features_in_ != 2:
        raise ValueError("This picture is for a tree on two features, with no pipeline. Use plots.tree.")
    finish(ax, axes)
    boxes, lines = {0: np.sort([ax.get_xlim(), ax.get_ylim()])}, []  # a row for each feature: low, high
    inner = np.flatnonzero(~nodes.is_leaf)
    for node in inner.tolist():
        box, j = boxes[node], nodes.feature[node]
        left, right, line = box.copy(), box.copy(), box.copy()
        left[j, 1] = right[j, 0] = line[j] = np.clip(nodes.threshold[node], *box[j])
        boxes[nodes.left[node]], boxes[nodes.left[node] + 1] = left, right
        lines.append(line.T)
    widths = np.maximum(2.6 * 0.6 ** nodes.depth[inner], 0.7).tolist() or [1]
    ax.add_collection(LineCollection(lines, color=pale(INK, 0.7), linewidths=widths, zorder=1), autolim=False)
