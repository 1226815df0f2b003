"""F₁ = 2 · true positives / (positives + rows called positive), and the threshold that maximizes it.

The positive class is the second in sorted order, unless `positive` names it. With more than two classes
it must be named, and all the others count as negative.
"""

from typing import Any

import numpy as np

from dtml.base.checks import as_labels, as_weights, label_array, show
from dtml.decision.positives import is_positive, positive_class, scored_labels
from dtml.decision.roc import sweep


def f1_score(y: Any, predictions: Any, *, positive: Any = None, sample_weight: Any = None) -> float:
    """2 · true positives / (positives + rows called positive). It is 1 if there are none of either.

    The positive class is the second in sorted order, unless `positive` names it.

    >>> f1_score(["ham", "spam", "spam", "spam"], ["ham", "ham", "ham", "spam"])
    0.5
    """
    predicted = label_array(predictions)
    if predicted.size == 0 or predicted.shape[1:] not in ((), (1,)):
        raise ValueError(f"predictions needs one class for each row, but its shape is {predicted.shape}.")
    n, predicted = predicted.size, predicted.ravel()
    labels = as_labels(y, n)
    classes, answers = set(labels.tolist()), set(predicted.tolist())
    if len(classes) > 1 and classes.isdisjoint(answers):
        raise ValueError(
            f"None of the predictions, such as {show(predicted[0])}, is a class of y. Use predict."
        )
    positive = positive_class(classes | answers, positive)
    truly, called = labels == positive, predicted == positive
    weights = as_weights(sample_weight, n)
    total = weights @ truly + weights @ called
    return float(2 * weights @ (truly & called) / total) if total else 1.0


def f1_threshold(y: Any, scores: Any, *, positive: Any = None, sample_weight: Any = None) -> float:
    """The t for which calling `scores > t` positive has the highest F₁ on these rows. It takes one sort.

    It lies midway between two scores, or is −inf if every row should be called positive. Of equally good
    thresholds it is the highest. `positive` is as in `f1_score`.

    >>> f1_threshold([0, 1, 0, 1, 1], [1, 2, 3, 4, 5])
    1.5
    """
    labels, values = scored_labels(y, scores)
    truly, weights = is_positive(labels, positive), as_weights(sample_weight, len(values))
    if not weights @ truly:
        raise ValueError("y has no positive row, so no threshold can find one. Use more rows.")
    if not weights @ ~truly:
        return -np.inf

    curve = sweep(values, weights * ~truly, weights * truly, (False, True), True)
    found, alarms = curve.prior * curve.tpr, (1 - curve.prior) * curve.fpr
    f1 = np.where(curve.reachable, 2 * found / (curve.prior + found + alarms), 0)
    return float(curve.thresholds[np.argmax(f1 >= f1.max() * (1 - 1e-12))])
