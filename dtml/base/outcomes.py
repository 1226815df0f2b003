"""Classes or amounts? What the outcomes themselves say, when no loss and no learner does."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from dtml.base.checks import Array, listing

MOST_CLASSES = 50  # in a comparison or a picture


def holds_amounts(y: Array) -> bool | None:
    """None for a few whole numbers, such as marks from 1 to 5, which could be either."""
    if y.dtype.kind not in "iuf" or len(values := np.unique(y)) <= 2:
        return False
    return True if len(values) > MOST_CLASSES or (values % 1).any() or cannot_be_classes(y) else None


def look_like_codes(whole_numbers: Array) -> bool:
    """The guess where one is needed, and can be shown: up to ten whole numbers that recur are classes."""
    return len(np.unique(whole_numbers)) <= max(2, min(10, len(whole_numbers) / 2))


def cannot_be_classes(y: Array) -> bool:
    """Over 20 different floats, or many scattered whole numbers of which most occur just once."""
    if y.dtype.kind not in "iuf":
        return False
    counts = np.unique(y, return_counts=True)[1]
    if y.dtype.kind == "f":
        return len(counts) > 20
    return bool(len(counts) > MOST_CLASSES and np.mean(counts == 1) > 0.5 and np.ptp(y) > 2 * len(counts))


def check_classes(y: Array, remedy: str = "Use a regressor.") -> None:
    if cannot_be_classes(y):
        raise ValueError(f"y holds measurements such as {y[0]:g}, not classes. {remedy}")


def check_known(labels: Array, classes: Iterable[Any]) -> None:
    """Refuse labels that look like other names for a model's classes. A rare class that it missed is fine."""
    known, present = set(classes), set(labels.tolist())
    unseen = sorted(present - known, key=str)
    spelt = {str(label).strip().casefold() for label in known}
    respelt = [label for label in unseen if str(label).strip().casefold() in spelt]
    count = sum(np.count_nonzero(labels == label) for label in unseen)
    # Of two or three classes, one is seldom absent by chance just when a new one turns up.
    rare = min(4, len(labels) / 5) if len(known) <= 3 else len(labels) / 5
    if respelt or (known - present and count > max(1, rare)):
        raise ValueError(
            f"y has {listing(respelt or unseen)}, but the model knows only "
            f"{listing(sorted(known, key=str))}. Spell the labels as in training. If it really is another "
            "class, name it in the loss: LossMatrix(..., outcomes=[...])."
        )
