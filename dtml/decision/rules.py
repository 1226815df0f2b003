"""A decision rule is a fitted model, a function of X, or a dict from inputs to actions."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from dtml.base.checks import Array, label_array, listing, one_per_row, show


def apply_rule(rule: Any, X: Array) -> Array:
    """The rule's prediction for each row of X."""
    if isinstance(rule, type):
        raise TypeError(f"{rule.__name__} is a class. Pass a fitted model: {rule.__name__}().fit(X, y).")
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


def call_on_rows(function: Callable[[Any], Any], X: Array) -> Any:
    """function(X), or one call for each row if it was written for a single input, with `if` or `math`."""
    try:
        return function(X)
    except (TypeError, ValueError) as error:
        if not re.search("truth value of an array|converted to Python scalars", str(error)):
            raise
    return [function(row[0] if len(row) == 1 else row) for row in X.reshape(len(X), -1)]


def _look_up(rule: Mapping[Any, Any], x: list[Any]) -> Any:
    key = x[0] if len(x) == 1 else tuple(x)
    if key not in rule:
        raise ValueError(f"The rule does not say what to do at {show(key)}. It covers {listing(rule)}.")
    return rule[key]
