"""Every rule of the form `score > threshold` at once: the ROC curve, its area, and the cheapest of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dtml.base.checks import Array, as_numbers, as_weights, check_number, listing, show
from dtml.base.rounding import midway
from dtml.decision.losses import as_loss_matrix
from dtml.decision.positives import positive_class, scored_labels


class OperatingPoint(NamedTuple):
    """The rule `score > threshold`, its false and true positive rates, and its risk."""

    threshold: float
    fpr: float
    tpr: float
    risk: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ROC:
    """What `roc_curve` and `true_roc` return.

    Calling `score > thresholds[k]` positive catches the share `tpr[k]` of the positives, and `fpr[k]` of
    the negatives. The thresholds fall from inf to −inf, midway between the scores. `prior` is the share of
    the class `positive`, which is one of `classes`.

    No threshold lies below a score of −inf. If there is one, the last point, (1, 1), is not `reachable`.
    """

    fpr: Array
    tpr: Array
    thresholds: Array
    reachable: Array
    prior: float
    classes: tuple[Any, ...]
    positive: Any

    @property
    def auc(self) -> float:
        """The area under the curve: the chance that a positive outscores a negative, a tie counting half."""
        return min(float(np.trapezoid(self.tpr, self.fpr)), 1.0)

    def best(self, loss: Any = None, prior: float | None = None) -> OperatingPoint:
        """The `threshold`, `fpr`, `tpr` and `risk` of the cheapest rule. Of several, the highest threshold.

        `loss` is a LossMatrix, or nested lists in the order of `classes`. `prior` is the share of positives
        where the rule will be used, if that is not the curve's own. On a sample the risk is a training risk.
        """
        r = self.prior if prior is None else check_number("prior", prior, 0, 1)
        (true_negative, false_positive), (false_negative, true_positive) = self._costs(loss)
        alpha, beta = false_positive - true_negative, false_negative - true_positive
        extra = (1 - r) * alpha * self.fpr + r * beta * (1 - self.tpr)
        k = np.argmax(self.reachable & (extra <= extra[self.reachable].min() + 1e-12 * np.abs(extra).max()))
        risk = extra[k] + (1 - r) * true_negative + r * true_positive
        return OperatingPoint(*map(float, (self.thresholds[k], self.fpr[k], self.tpr[k], risk)))

    @cached_property
    def hull(self) -> "ROC":
        """The corners of the curve's convex hull. No other threshold is better at any costs."""
        x, y = self.fpr.tolist(), self.tpr.tolist()
        corners: list[int] = []
        for k in range(len(x)):
            while len(corners) > 1:
                i, j = corners[-2:]
                if (y[j] - y[i]) * (x[k] - x[i]) > (y[k] - y[i]) * (x[j] - x[i]):  # j is above the chord
                    break
                corners.pop()
            corners.append(k)
        return replace(
            self,
            fpr=self.fpr[corners],
            tpr=self.tpr[corners],
            thresholds=self.thresholds[corners],
            reachable=self.reachable[corners],
        )

    def cost_curve(self, c: Any) -> Array:
        """The least of (1 − c) · fpr + c · (1 − tpr) over all thresholds, for each c from 0 to 1.

        If a false positive costs α and a false negative β, then c = rβ / (rβ + (1 − r)α) for the prior r,
        and the least risk is this times rβ + (1 − r)α.
        """
        c = as_numbers(c, "c")
        if (outside := (c < 0) | (c > 1)).any():
            raise ValueError(f"c is a share of the costs, from 0 to 1, but it holds {c[outside][0]:g}.")
        fpr, tpr = self.hull.fpr, self.hull.tpr
        # A step along the hull pays once c · Δtpr > (1 − c) · Δfpr, and each step needs a larger c.
        k = np.searchsorted(np.diff(fpr) / (np.diff(fpr) + np.diff(tpr)), c)
        return (1 - c) * fpr[k] + c * (1 - tpr[k])

    def _costs(self, loss: Any) -> Array:
        """The loss matrix, with the negative class first in both its rows and its columns."""
        if len(self.classes) != 2:
            raise ValueError(
                f"A threshold decides between two classes, but these are {listing(self.classes)}. "
                f"Make the curve from y == {show(self.positive)}."
            )
        order = sorted(self.classes, key=lambda label: label == self.positive)
        matrix = as_loss_matrix(loss, self.classes).for_outcomes(order)
        if set(matrix.actions or ()) != set(order):
            raise ValueError(
                f"A threshold can only say {listing(order)}, but the loss's actions are "
                f"{listing(matrix.actions or ())}. Name them after the classes, and leave out any others."
            )
        return matrix.matrix[:, matrix.action_index(order)]

    def __repr__(self) -> str:
        return f"ROC(positive={show(self.positive)}, auc={self.auc:.3f}, {len(self.fpr):,} points)"


def roc_curve(y: Any, scores: Any, *, positive: Any = None, sample_weight: Any = None) -> ROC:
    """The false and true positive rates of `scores > threshold` at every threshold, from one sort.

    A high score should mean the class `positive`, which by default is the second in sorted order. With more
    than two classes it must be named, and all the others count as negative.

    >>> roc_curve(["ham", "spam", "ham", "spam"], [1, 2, 2, 4]).tpr.tolist()
    [0.0, 0.5, 1.0, 1.0]
    """
    labels, values = scored_labels(y, scores)
    classes, weights = tuple(np.unique(labels).tolist()), as_weights(sample_weight, len(values))
    if len(classes) < 2:
        raise ValueError(
            f"Ranking needs positives and negatives, but the only class is {listing(classes)}. Include both."
        )
    positive = positive_class(classes, positive)
    truly = labels == positive
    return sweep(values, weights * ~truly, weights * truly, classes, positive)


def auc(y: Any, scores: Any, *, positive: Any = None, sample_weight: Any = None) -> float:
    """The share of (positive, negative) pairs in which the positive has the higher score. A tie counts half.

    It is the area under `roc_curve`, whose arguments it takes, so it costs one sort and forms no pairs.

    >>> auc(["ham", "spam", "ham", "spam"], [1, 2, 2, 4])
    0.875
    """
    return roc_curve(y, scores, positive=positive, sample_weight=sample_weight).auc


def sweep(scores: Array, negatives: Array, positives: Array, classes: tuple[Any, ...], positive: Any) -> ROC:
    """Lower the threshold past each score in turn. Each score has a weight of negatives and of positives."""
    if not (negatives.any() and positives.any()):
        lacking = "the other examples have" if positives.any() else f"the class {show(positive)} has"
        raise ValueError(f"Ranking needs positives and negatives, but {lacking} no weight. Include both.")
    present = negatives + positives > 0

    # No threshold can part equal scores, so they go in together: a diagonal step.
    levels, level_of = np.unique(scores[present], return_inverse=True)
    false, true = (
        np.append(0, np.cumsum(np.bincount(level_of, weights[present])[::-1]))
        for weights in (negatives, positives)
    )
    middles = midway(levels[:-1], levels[1:])
    return ROC(
        fpr=false / false[-1],
        tpr=true / true[-1],
        thresholds=np.concatenate([[np.inf], middles[::-1], [-np.inf]]),
        reachable=np.append(np.ones(len(levels), dtype=bool), levels[0] > -np.inf),
        prior=float(true[-1] / (true[-1] + false[-1])),
        classes=classes,
        positive=positive,
    )
