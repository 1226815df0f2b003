"""A decision rule is a fitted model, a function of X, or a dict from inputs to actions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from dtml.base.checks import Array, as_numbers, label_array, listing, one_per_row, show
from dtml.base.protocols import gives_probabilities, gives_scores
from dtml.decision.matrix import positions


def apply_rule(rule: Any, X: Array) -> Array:
    """The rule's prediction for each row of X."""
    _refuse_class(rule)
    if isinstance(rule, Mapping):
        answers = [_look_up(rule, x) for x in X.reshape(len(X), -1).tolist()]
    elif hasattr(rule, "predict"):
        answers = rule.predict(X)
    elif callable(rule):
        answers = call_on_rows(rule, X)
    else:
        raise TypeError(f"A rule must be a fitted model, a function of X or a dict, but it is {show(rule)}.")
    predictions = label_array(answers)
    if predictions.ndim == 0:  # a constant rule
        return np.repeat(predictions, len(X))
    return one_per_row(predictions, len(X), "What the rule returns")


def apply_label_rule(rule: Any, X: Any, m: int) -> Array:
    """A fitted model's, or a function's, m answers for each row of X. A single vector is a constant rule."""
    _refuse_class(rule)
    predict = getattr(rule, "predict", rule)
    if not callable(predict):
        raise TypeError(f"A rule must be a fitted model or a function of X, but it is {show(rule)}.")
    vectors = as_numbers(predict(X), "What the rule returns")
    if vectors.shape not in ((len(X), m), (m,)):
        raise ValueError(
            f"The rule must return {m} labels for each of {len(X)} rows, but the shape is {vectors.shape}."
        )
    return np.broadcast_to(vectors, (len(X), m))


def raw_scores(model: Any, X: Any, binary: bool) -> tuple[Array, bool]:
    """A model's decision function or its probabilities, and whether they are probabilities.

    With two classes the first is better, since probabilities round to 1 and then tie. With more, the second
    is, since a decision function need not set each class against the rest.
    """
    probabilities = gives_probabilities(model) and not (binary and gives_scores(model))
    scores = model.predict_proba(X) if probabilities else model.decision_function(X)
    return as_numbers(scores, "The learner's scores", allow_inf=True), probabilities


def for_all_classes(p: Array, seen: Any, classes: Sequence[Any]) -> Array:
    """A model's probabilities for the classes that it has `seen`, with a column of zeros for each other."""
    full = np.zeros((len(p), len(classes)))
    full[:, positions(seen, classes, "the classes")] = p
    return full


def _refuse_class(rule: Any) -> None:
    if isinstance(rule, type):
        raise TypeError(f"{rule.__name__} is a class. Pass a fitted model: {rule.__name__}().fit(X, y).")


def call_on_rows(function: Callable[[Any], Any], X: Array) -> Any:
    """function(X), or one call for each row if it was written for a single input, with `if` or `math`."""
    try:
        return function(X)
    except (TypeError, ValueError) as error:
        try:
            return [function(row[0] if len(row) == 1 else row) for row in X.reshape(len(X), -1)]
        except Exception:  # it fails in both ways, so the first fault is the likelier one
            raise error from None


def _look_up(rule: Mapping[Any, Any], x: list[Any]) -> Any:
    key = x[0] if len(x) == 1 else tuple(x)
    if key not in rule:
        raise ValueError(f"The rule does not say what to do at {show(key)}. It covers {listing(rule)}.")
    return rule[key]
