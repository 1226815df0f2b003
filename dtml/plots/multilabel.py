"""Pictures of every vector of up to three labels: as predictions, and as the leaves of a tree."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from dtml.base.checks import Array, as_numbers
from dtml.decision.label_vectors import ROUNDING, label_vectors
from dtml.decision.losses import as_multi_label_loss
from dtml.plots.style import GREY, INK, MARKERS, RED, finish, looks, pale, plain


def vector_risks(ax: Axes, losses: Mapping[str, Any], p: Any, **axes: Any) -> None:
    """The expected loss of predicting each label vector under p, with each loss's least one ringed.

    `losses` maps names to multi-label losses, and p has a probability for each row of `label_vectors(m)`.
    """
    p, vectors = _few_vectors(p)
    places, best = np.arange(len(p)), []
    for i, (name, look) in enumerate(looks(losses).items()):
        risks = as_multi_label_loss(losses[name]).conditional_risk(p, vectors)
        x = places + 0.9 * (i - (len(losses) - 1) / 2) / len(losses)  # side by side, so that none is hidden
        ax.plot(x, risks, MARKERS[i % len(MARKERS)], color=look["color"], label=look["label"], markersize=6.5)
        best += np.column_stack([x, risks])[risks <= risks.min() + ROUNDING].tolist()
    ring: dict[str, Any] = {"markersize": 13, "markerfacecolor": "none", "markeredgewidth": 1.5}
    ax.plot(*np.transpose(best), "o", color=INK, label="least for that loss", **ring)
    ax.vlines(places[1:] - 0.5, 0, 1, transform=ax.get_xaxis_transform(), color="0.88", linewidth=1, zorder=0)
    ax.set_xticks(places, ["".join(map(str, vector)) for vector in vectors])
    limits = {"xlim": (-0.5, len(p) - 0.5), "ylim": (-0.05, 1.05)}
    finish(ax, axes, xlabel="prediction ŷ", ylabel="expected loss", **limits)


def vector_tree(
    ax: Axes, p: Any, names: Sequence[str], *, order: Any = None, walk: Any = None, **axes: Any
) -> None:
    """The product rule for p, as a tree with a column for each label, taken in `order`.

    A block is as tall as it is likely, and says its probability given the block on its left. The mode is
    bold, and the path to the label vector `walk` is coloured.
    """
    p, vectors = _few_vectors(p)
    m = len(names)
    order = list(range(m) if order is None else order)
    if m != vectors.shape[1] or sorted(order) != list(range(m)):
        raise ValueError(
            f"p is for {vectors.shape[1]} labels. `names` and `order` must list each of them once."
        )

    def fork(depth: int, bottom: float, below: Array) -> None:
        """`below` says which vectors agree with the answers so far."""
        total = p[below].sum()
        if depth == m:
            weight = "bold" if total >= p.max() - ROUNDING else "normal"
            write(m + 0.55, bottom, total, f"{''.join(map(str, vectors[below][0]))}: {total:.2f}", weight)
            return
        for answer, word in enumerate(["no", "yes"]):
            branch = below & (vectors[:, order[depth]] == answer)
            if (height := p[branch].sum()) > 0:
                taken = walk is not None and (vectors[branch] == walk).all(axis=1).any()
                colour = pale(RED, 0.35) if taken else pale(GREY)
                ax.add_patch(Rectangle((depth, bottom), 1, height, fc=colour, ec="white", lw=2.5))
                write(depth + 0.5, bottom, height, f"{word} {height / total:.2f}")
                fork(depth + 1, bottom, branch)
                bottom += height

    def write(x: float, bottom: float, height: float, text: str, weight: str = "normal") -> None:
        if height > 0.05:  # or it would run into its neighbours
            ax.text(x, bottom + height / 2, text, ha="center", va="center", fontsize=10.5, weight=weight)

    fork(0, 0, np.ones(len(p), dtype=bool))
    if walk is not None:
        ax.fill([], [], color=pale(RED, 0.35), label="the walk")
    ax.set_xticks(np.arange(m + 1) + 0.5, [*(plain(f"{names[j]}?") for j in order), "leaf"])
    finish(ax, axes, xlim=(0, m + 1.1), ylim=(0, 1), ylabel="probability")


def _few_vectors(p: Any) -> tuple[Array, Array]:
    p = as_numbers(p, "p")
    if p.shape not in ((2,), (4,), (8,)):
        raise ValueError(f"This picture needs the 2, 4 or 8 probabilities of 1 to 3 labels, not {p.shape}.")
    return p, label_vectors(len(p).bit_length() - 1)
