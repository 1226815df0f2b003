"""Probabilities from scores: learn, on rows that the scorer has not seen, how often each score comes true."""

from collections.abc import Sized
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, Seed, as_labels, as_weights, check_choice, check_count, show
from dtml.base.copies import find_copies
from dtml.base.folds import Dependence, as_folds
from dtml.base.models import check_learner, fit_copy
from dtml.base.progress import with_progress
from dtml.base.protocols import gives_probabilities, gives_scores
from dtml.base.rows import as_inputs, take
from dtml.decision.rules import raw_scores
from dtml.learners.calibration.isotonic import isotonic
from dtml.learners.kernel.svm import SVM
from dtml.learners.linear.logistic import LogisticRegression
from dtml.learners.supervised import PlugInClassifier, signed_targets

CERTAIN = np.finfo(float).max / 2  # stands in for an infinite score, so that scores can be subtracted
FAR = 100  # a score this many times the usual size only says "certain"


@dataclass(eq=False, repr=False)
class CalibratedClassifier(PlugInClassifier):
    """Turn a learner's scores into probabilities, and take the Bayes action under `loss`.

    Each row is scored by a copy of `learner` fitted on the other folds. A curve from score to probability is
    fitted to those scores: a sigmoid if `method` is "platt", or any rising curve if it is "isotonic". New
    rows are scored by `model_`, the learner fitted on all the rows.

    The score is `decision_function`, or failing that the log-odds of `predict_proba`. None for `learner` is
    an SVM. X goes to the learner as it is, so that may be a pipeline. With more than two classes the
    log-odds are preferred, each class gets a curve against the rest, and the results are scaled to sum to 1.
    On a decision function, this is scikit-learn's CalibratedClassifierCV with ensemble=False.
    Without `loss`, the learner's own is used.
    """

    learner: Any = None
    method: str = "platt"
    folds: int = 5
    loss: Any = None
    random_state: Seed = 0
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        learner = _as_scorer(self.learner)
        check_choice("method", self.method, CURVES)
        if not isinstance(X, Sized):
            raise TypeError(f"X must have a row for each example, but it is {show(X)}.")
        labels, weights = as_labels(y, len(X)), as_weights(sample_weight, len(X))
        if not weights.all():
            rows = np.flatnonzero(weights)
            X, labels, weights = take(as_inputs(X), rows), labels[rows], weights[rows]
        model = fit_copy(learner, X, labels, weights)
        classes, codes = np.unique(labels, return_inverse=True)
        self.classes_ = classes
        self._loss_matrix()  # a loss that does not fit the labels should fail now

        self._curves = []
        if len(classes) > 1:
            rows, scores = self._held_out_scores(learner, as_inputs(X), labels, weights)
            targets = signed_targets(codes[rows], len(classes)) > 0
            for score, target in zip(scores.T, targets.T, strict=True):
                self._curves.append(CURVES[self.method](score, target, weights[rows]))
        self.model_, self._prior = model, np.bincount(codes, weights) / weights.sum()
        self.n_features_in_ = getattr(model, "n_features_in_", 1)
        return self

    @property
    def _inner(self) -> Any:
        return self.learner

    def predict_proba(self, X: Any) -> Array:
        self._check_fitted()
        if not self._curves:
            return np.ones((len(self.model_.predict(X)), 1))
        scores = _scores(self.model_, X, len(self.classes_))
        p = np.column_stack([curve(score) for curve, score in zip(self._curves, scores.T, strict=True)])
        if len(self.classes_) == 2:
            return np.column_stack([1 - p, p])
        p[p.sum(axis=1) == 0] = self._prior  # every class has said "not me"
        return p / p.sum(axis=1, keepdims=True)

    def _held_out_scores(self, learner: Any, X: Any, y: Array, weights: Array) -> tuple[Array, Array]:
        """Which rows were held out, and their scores. The only example of a class always stays in."""
        classes, codes = np.unique(y, return_inverse=True)
        dependence = Dependence(find_copies(X, y))  # copies of a row stay in one fold
        same = np.arange(len(y)) if dependence.groups is None else dependence.groups
        counts = np.array([len(np.unique(same[codes == k])) for k in range(len(classes))])
        rows = np.flatnonzero(counts[codes] > 1)
        if not len(rows):
            raise ValueError("Each class has one example, so none can be held out. Use more rows.")
        k = min(check_count("folds", self.folds, low=2), len(np.unique(same[rows])))
        parts = [
            rows[part] for _, part in as_folds(k, y[rows], True, self.random_state, dependence.rows(rows))
        ]
        scores = []
        for held_out in with_progress(parts, self.progress, "folds"):
            train = np.delete(np.arange(len(y)), held_out)
            model = fit_copy(learner, take(X, train), y[train], weights[train])
            scores.append(_scores(model, take(X, held_out), len(classes)))
        return np.concatenate(parts), np.concatenate(scores)


class _Platt:
    """σ(a · score + b), by logistic regression.

    Of N positives, each counts as (N + 1) / (N + 2) of a positive, and likewise for the negatives. So the
    slope stays finite even if the scores separate the classes.

    One infinite or far-out score would flatten the sigmoid for all the others. So scores are cut off at
    ±`limit`: of several places just beyond the ordinary scores, the one that gives the best fit.
    """

    def __init__(self, scores: Array, positive: Array, weights: Array) -> None:
        smoothing = 1 / (np.where(positive, weights @ positive, weights @ ~positive) + 2)
        labels = np.append(positive, ~positive)
        shares = np.append(weights * (1 - smoothing), weights * smoothing)
        self.unit = max(_usual_size(scores[positive]), _usual_size(scores[~positive])) or 1.0
        z = self._in_units(np.tile(scores, 2))
        ordinary = np.abs(z) < FAR
        limits = (
            [np.inf] if ordinary.all() else np.abs(z[ordinary]).max(initial=1) * np.geomspace(1.1, 30, 12)
        )

        fits = []
        for limit in limits:
            column = z.clip(-limit, limit)[:, None]
            sigmoid = LogisticRegression(lam=0).fit(column, labels, shares)
            margins = np.where(labels, 1, -1) * sigmoid.decision_function(column)
            fits.append((shares @ np.logaddexp(0, -margins), limit, sigmoid))
        _, self.limit, self.sigmoid = min(fits, key=lambda fit: fit[0])

    def __call__(self, scores: Array) -> Array:
        return self.sigmoid.predict_proba(self._in_units(scores).clip(-self.limit, self.limit)[:, None])[:, 1]

    def _in_units(self, scores: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.clip(scores / self.unit, -1e100, 1e100)


def _usual_size(scores: Array) -> float:
    """The median of the distinct finite sizes, or 0 if there are none."""
    sizes = np.unique(np.abs(scores))
    sizes = sizes[(sizes > 0) & (sizes < np.inf)]
    return float(sizes[(len(sizes) - 1) // 2]) if len(sizes) else 0.0


class _Isotonic:
    """The isotonic fit, with straight lines between the scores that it saw, and flat beyond them."""

    def __init__(self, scores: Array, positive: Array, weights: Array) -> None:
        self.scores, self.shares = isotonic(scores.clip(-CERTAIN, CERTAIN), positive, weights)

    def __call__(self, scores: Array) -> Array:
        # np.interp would work out each line's slope, which overflows between tiny scores.
        scores = scores.clip(self.scores[0], self.scores[-1])
        left, right = np.searchsorted(self.scores, scores, "right") - 1, np.searchsorted(self.scores, scores)
        way = (scores - self.scores[left]) / np.where(left < right, self.scores[right] - self.scores[left], 1)
        return self.shares[left] + way * (self.shares[right] - self.shares[left])


CURVES: dict[str, type[_Platt | _Isotonic]] = {"platt": _Platt, "isotonic": _Isotonic}


def _as_scorer(learner: Any) -> Any:
    if learner is None:
        return SVM()
    check_learner(learner)
    if not (gives_scores(learner) or gives_probabilities(learner)):
        raise TypeError(
            f"learner must give scores, by decision_function or predict_proba, as SVM() does. {learner!r} "
            "has neither."
        )
    return learner


def _scores(model: Any, X: Any, classes: int) -> Array:
    """A column for each class, but with two classes only the second's."""
    raw, by_odds = raw_scores(model, X, binary=classes == 2)
    scores = raw.reshape(len(raw), -1)
    if scores.shape[1] not in (classes, 1 if classes == 2 else classes):
        raise ValueError(f"The learner gave {scores.shape[1]} scores a row. It needs one for each class.")
    if by_odds:
        scores = _log_odds(scores)
    return scores[:, -1:] if classes == 2 else scores


def _log_odds(p: Array) -> Array:
    """log(p / (1 − p)), where 1 − p is the sum of the other columns: near p = 1, subtracting would give 0."""
    if (outside := (p < -1e-6) | (p > 1 + 1e-6)).any():
        raise ValueError(f"The learner's predict_proba must give probabilities, but gave {p[outside][0]:g}.")
    p = p.clip(0, 1)
    rest = p @ (1 - np.eye(p.shape[1])) if p.shape[1] > 1 else 1 - p
    with np.errstate(divide="ignore", invalid="ignore"):
        odds = np.where(p > 0, np.log(p) - np.log(rest), -np.inf)
    return odds.round(10)  # equal probabilities must stay tied, however their sums were rounded
