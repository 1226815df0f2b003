"""Probabilities from scores: learn, on rows that the scorer has not seen, how often each score comes true."""

from collections.abc import Sized
from typing import Any, Self

import numpy as np

from dtml.base.checks import (
    Array,
    Seed,
    as_labels,
    as_numbers,
    as_weights,
    check_choice,
    check_count,
    show,
)
from dtml.base.models import check_learner, fit_copy
from dtml.base.progress import with_progress
from dtml.decision.losses import as_loss_matrix
from dtml.evaluation.splits import as_inputs, k_fold, take
from dtml.learners.isotonic import isotonic
from dtml.learners.logistic import LogisticRegression
from dtml.learners.supervised import PlugInClassifier, signed_targets
from dtml.learners.svm import SVM

CERTAIN = 745.0  # stands in for infinite log-odds: exp(−745) is the least positive float


class CalibratedClassifier(PlugInClassifier):
    """Turn a learner's scores into probabilities, and take the Bayes action under `loss`.

    Each row is scored by a copy of `learner` fitted on the other folds. A curve from score to probability is
    fitted to those scores: a sigmoid if `method` is "platt", or any rising curve if it is "isotonic". New
    rows are scored by `model_`, the learner fitted on all the rows.

    The score is `decision_function`, or failing that `predict_proba`. None for `learner` is an SVM. X goes
    to the learner as it is, so that may be a pipeline. With more than two classes, each gets a curve against
    the rest, and the results are scaled to sum to 1. This is scikit-learn's CalibratedClassifierCV with
    ensemble=False.
    """

    def __init__(
        self,
        learner: Any = None,
        method: str = "platt",
        folds: int = 5,
        loss: Any = None,
        random_state: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.learner = learner
        self.method = method
        self.folds = folds
        self.loss = loss
        self.random_state = random_state
        self.progress = progress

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
        as_loss_matrix(self.loss, classes)  # a loss that does not fit the labels should fail now

        self._curves = []
        if len(classes) > 1:
            rows, scores = self._held_out_scores(learner, as_inputs(X), labels, weights)
            targets = signed_targets(codes[rows], len(classes)) > 0
            for score, target in zip(scores.T, targets.T, strict=True):
                self._curves.append(CURVES[self.method](score, target, weights[rows]))
        self.model_, self.classes_, self._prior = model, classes, np.bincount(codes, weights) / weights.sum()
        self.n_features_in_ = getattr(model, "n_features_in_", 1)
        return self

    def predict_proba(self, X: Any) -> Array:
        self._check_fitted()
        if not self._curves:
            return np.ones((len(self.model_.predict(X)), 1))
        scores = _scores(self.model_, X, len(self.classes_))
        p = np.column_stack([curve(score) for curve, score in zip(self._curves, scores.T, strict=True)])
        if len(self.classes_) == 2:
            return np.column_stack([1 - p, p])
        p[p.sum(axis=1) == 0] = self._prior  # every class has said "not me"
        return np.asarray(p / p.sum(axis=1, keepdims=True))

    def _held_out_scores(self, learner: Any, X: Any, y: Array, weights: Array) -> tuple[Array, Array]:
        """Which rows were held out, and their scores. The only example of a class always stays in."""
        classes, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        rows = np.flatnonzero(counts[codes] > 1)
        if not len(rows):
            raise ValueError("Each class has one example, so none can be held out. Use more rows.")
        k = min(check_count("folds", self.folds, low=2), len(rows))
        parts = [rows[part] for _, part in k_fold((rows, y[rows]), k, self.random_state, stratify=True)]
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
    """

    def __init__(self, scores: Array, positive: Array, weights: Array) -> None:
        doubt = 1 / (np.where(positive, weights @ positive, weights @ ~positive) + 2)
        self.sigmoid = LogisticRegression(lam=0).fit(
            np.tile(scores, 2)[:, None],
            np.append(positive, ~positive),
            np.append(weights * (1 - doubt), weights * doubt),
        )

    def __call__(self, scores: Array) -> Array:
        return self.sigmoid.predict_proba(scores[:, None])[:, 1]


class _Isotonic:
    """The isotonic fit, with straight lines between the scores that it saw, and flat beyond them."""

    def __init__(self, scores: Array, positive: Array, weights: Array) -> None:
        self.scores, self.shares = isotonic(scores, positive, weights)

    def __call__(self, scores: Array) -> Array:
        return np.asarray(np.interp(scores, self.scores, self.shares))


CURVES: dict[str, type[_Platt | _Isotonic]] = {"platt": _Platt, "isotonic": _Isotonic}


def _as_scorer(learner: Any) -> Any:
    if learner is None:
        return SVM()
    check_learner(learner)
    if not (hasattr(learner, "decision_function") or hasattr(learner, "predict_proba")):
        raise TypeError(
            f"learner must give scores, by decision_function or predict_proba, as SVM() does. {learner!r} "
            "has neither."
        )
    return learner


def _scores(model: Any, X: Any, classes: int) -> Array:
    """A column for each class, but with two classes only the second's."""
    said = model.decision_function(X) if hasattr(model, "decision_function") else model.predict_proba(X)
    finite = np.nan_to_num(np.asarray(said, dtype=float), nan=np.nan, posinf=CERTAIN, neginf=-CERTAIN)
    scores = as_numbers(finite, "The learner's scores").reshape(len(finite), -1)
    if scores.shape[1] not in (classes, 1 if classes == 2 else classes):
        raise ValueError(f"The learner gave {scores.shape[1]} scores a row. It needs one for each class.")
    return scores[:, -1:] if classes == 2 else scores
