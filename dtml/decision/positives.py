"""One class against the rest: what ROC curves, F₁ and reliability diagrams ask of their arguments."""

from collections.abc import Iterable
from typing import Any

from dtml.base.checks import Array, as_labels, as_numbers, check_choice, listing
from dtml.base.outcomes import cannot_be_classes
from dtml.decision.losses import in_order


def scored_labels(y: Any, scores: Any, name: str = "scores") -> tuple[Array, Array]:
    """A label and a number for each row. It may be infinite, as the log-odds of a certainty are."""
    array = as_numbers(scores, name, allow_inf=True)
    if array.size == 0 or array.shape[1:] not in ((), (1,)):
        raise ValueError(
            f"{name} needs one number for each row, but its shape is {array.shape}. "
            "From predict_proba, take the positive class's column, as in [:, 1]."
        )
    labels = as_labels(y, array.size)
    if cannot_be_classes(labels):
        raise ValueError(f"y holds numbers such as {labels[0]:g}. Give the labels first, and then {name}.")
    return labels, array.reshape(-1)


def is_positive(labels: Array, positive: Any) -> Array:
    return labels == positive_class(labels.tolist(), positive)


def positive_class(seen: Iterable[Any], positive: Any) -> Any:
    """The one that was named, or else the second of two."""
    classes = in_order(seen)
    if positive is None:
        if len(classes) != 2:
            raise ValueError(f"The classes are {listing(classes)}. Say which is positive, with positive=.")
        return classes[1]
    if len(classes) > 1 or isinstance(positive, str) != isinstance(classes[0], str):
        check_choice("positive", positive, classes)  # a lone class may well be the negative one
    return classes[classes.index(positive)] if positive in classes else positive
