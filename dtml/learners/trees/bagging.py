"""Bagging: fit many models, each to a bootstrap sample, and average their predictions.

A bootstrap sample is n rows drawn with replacement. It misses about 37% of the rows, so each row can be
predicted by the models that never saw it. The mean loss of those predictions is the out-of-bag risk.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, Seed, as_generator, check_count, check_number
from dtml.base.estimator import Estimator
from dtml.base.models import check_learner, classes_of, fit_copy, role
from dtml.base.progress import with_progress
from dtml.base.protocols import gives_probabilities
from dtml.decision.judging import own_loss
from dtml.decision.matrix import LossMatrix, positions
from dtml.decision.rules import apply_rule, for_all_classes
from dtml.learners.deciding import deciding_by, loss_taker
from dtml.learners.supervised import PlugInClassifier, Regressor
from dtml.learners.trees.tree import TreeClassifier, TreeRegressor


def vote_error(m: int, error: float) -> float:
    """How often the majority of m independent voters is wrong, if each is with probability `error`.

    A tie is settled by a coin.

    >>> [round(vote_error(m, 0.3), 5) for m in (1, 2, 3, 4, 5)]
    [0.3, 0.3, 0.216, 0.216, 0.16308]
    """
    m, p = check_count("m", m), check_number("error", error, 0, 1)
    if m > 10**7:
        raise ValueError(f"m must be at most 10,000,000, but it is {m:,}.")
    if p in (0, 1):
        return p
    k = np.arange(m + 1)  # how many are wrong
    log_factorial = np.cumsum(np.log(np.maximum(k, 1)))  # logarithms, because m! soon overflows
    log_binomial = k * np.log(p) + (m - k) * np.log1p(-p) - log_factorial - log_factorial[::-1]
    binomial = np.exp(log_binomial - log_binomial.max())
    return float((binomial[2 * k > m].sum() + binomial[2 * k == m].sum() / 2) / binomial.sum())


def draw_bag(n: int, rng: np.random.Generator) -> Array:
    """How often each of n rows comes up in n draws with replacement."""
    return np.bincount(rng.integers(n, size=n), minlength=n).astype(np.uint8)


def average(predictions: Iterable[Array]) -> Array:
    """Their mean, with only one of them in memory at a time."""
    total: Any = 0
    count = 0
    for prediction in predictions:
        total = total + prediction
        count += 1
    return total / count


class Ensemble(Estimator, ABC):
    """An average of members. Each has its own random numbers, so the first m are the ensemble of size m."""

    bags_: Array  # how often each member drew each row
    _sample: tuple[Array, Array, Array]  # X, y (or its positions in `classes_`) and the weights

    @abstractmethod
    def _member_predictions(self, X: Array) -> Iterator[Array]:
        """Each member's probabilities (n, classes), or numbers (n,)."""

    def _from_mean(self, mean: Array) -> Array:
        """What the ensemble makes of its members' mean."""
        return mean

    def oob_risk(self, first: int | None = None) -> float:
        """The mean loss on the training rows, each predicted by the members whose bags lack it.

        Rows that are in every bag are left out. `first` uses only that many members.
        """
        self._check_fitted()
        if first is not None and check_count("first", first) > len(self.bags_):
            raise ValueError(f"first is {first}, but there are only {len(self.bags_)} members.")
        X, y, weights = self._sample
        out = self.bags_[:first] == 0
        judged = out.any(axis=0)
        if not judged.any():
            raise ValueError(
                "No row is out of any bag. That needs bootstrap samples, and more rows or members."
            )
        members = zip(out, self._member_predictions(X), strict=False)
        total: Any = sum(unseen * prediction.T for unseen, prediction in members)
        mean = self._from_mean((total[..., judged] / out.sum(axis=0)[judged]).T)
        if isinstance(self, PlugInClassifier):
            loss = self._loss_matrix()
            losses = loss.matrix[y[judged], loss.decide_index(mean)]
        else:
            losses = own_loss(self)(y[judged], mean)
        return float(np.average(losses, weights=weights[judged]))


class _Bagging(Ensemble):
    learner: Any
    models_: list[Any]

    @property
    def _inner(self) -> Any:
        return self.learner

    def _checked_learner(self, default: Any) -> Any:
        learner = default if self.learner is None else self.learner
        check_learner(learner)
        if role(learner) not in (None, self._role):
            raise TypeError(f"{type(self).__name__} needs a {self._role}, like {default!r}, not {learner!r}.")
        return learner

    def _fit_member(self, learner: Any, X: Array, y: Array, weights: Array, rng: np.random.Generator) -> Any:
        """A fitted copy of the learner, with a seed of its own if it takes one."""
        seed = {"random_state": int(rng.integers(2**31))} if hasattr(learner, "random_state") else {}
        try:
            return fit_copy(learner, X, y, weights, **seed)
        except ValueError as error:  # the whole sample may be fine, and only this draw from it not
            raise ValueError(f"In bootstrap sample {len(self.models_) + 1}: {error}") from error


@dataclass(eq=False, repr=False)
class BaggingClassifier(_Bagging, PlugInClassifier):
    """Estimate P(y | x) by the mean over `n_models` copies of `learner`, each fitted to a bootstrap sample.

    `learner` is anything with `fit` and `predict`; None is a full tree. One without `predict_proba` gives
    its whole vote to the class that it predicts; if it takes a loss it is fitted to the costs, and the
    majority decides. Without `loss`, the learner's own is used. `n_models` is scikit-learn's `n_estimators`.
    `models_` has the copies, `bags_` how often each drew each row, and `oob_risk()` the out-of-bag risk.
    """

    learner: Any = None
    n_models: int = 25
    loss: Any = None
    random_state: Seed = 0
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        learner = self._checked_learner(TreeClassifier())
        X, codes, weights = self._sample = self._fit_sample(X, y, sample_weight)
        learner, self._regrets = self._with_costs(learner)
        labels = self.classes_[codes]

        # 1. Draw a bootstrap sample for each model.
        generators = as_generator(self.random_state).spawn(check_count("n_models", self.n_models))
        self.bags_ = np.array([draw_bag(len(X), rng) for rng in generators])

        # 2. Fit a copy of the learner to each.
        self.models_ = []
        for bag, rng in zip(with_progress(self.bags_, self.progress, "models"), generators, strict=True):
            rows = np.repeat(np.arange(len(X)), bag)
            self.models_.append(self._fit_member(learner, X[rows], labels[rows], weights[rows], rng))
        return self

    def predict_proba(self, X: Any) -> Array:
        # 3. Average the models.
        return self._from_mean(average(self._member_predictions(self._new_features(X))))

    def _with_costs(self, learner: Any) -> tuple[Any, Array]:
        """The learner as it is to be fitted, and the weight that its fit will give to each class."""
        K = len(self.classes_)
        if not gives_probabilities(learner) and loss_taker(learner) and own_loss(self) is not None:
            # Votes are poor probabilities, so each voter is told what a mistake on each class can cost.
            regrets = np.maximum(np.ptp(self._loss_matrix().matrix, axis=1), 1e-100)
            mistakes = LossMatrix(regrets[:, None] * (1 - np.eye(K)), self.classes_)
            return deciding_by(learner, mistakes), regrets
        if own_loss(learner) is not None:  # a bag may lack a class, so name the loss's rows
            learner = deciding_by(learner, self._loss_matrix())
        return learner, np.ones(K)

    def _from_mean(self, mean: Array) -> Array:
        """Voters that were fitted to the costs favour costly classes. Undo that, or costs count twice."""
        p = mean / self._regrets
        return p / p.sum(axis=1, keepdims=True)

    def _member_predictions(self, X: Array) -> Iterator[Array]:
        classes, codes = tuple(self.classes_.tolist()), self._sample[1]
        for model, bag in zip(self.models_, self.bags_, strict=True):
            if gives_probabilities(model):  # it has columns only for the classes in its bag
                seen = classes_of(model, self.classes_[codes[bag > 0]])
                yield for_all_classes(model.predict_proba(X), seen, classes)
            else:
                yield np.eye(len(classes))[positions(apply_rule(model, X), classes, "the classes")]


@dataclass(eq=False, repr=False)
class BaggingRegressor(_Bagging, Regressor):
    """Predict the mean over `n_models` copies of `learner`, each fitted to a bootstrap sample.

    `learner` is anything with `fit` and `predict`; None is a full tree. Its loss is the learner's.
    `models_`, `bags_` and `oob_risk()` are as in BaggingClassifier.
    """

    learner: Any = None
    n_models: int = 25
    random_state: Seed = 0
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        learner = self._checked_learner(TreeRegressor())
        X, y, weights = self._sample = self._fit_sample(X, y, sample_weight)

        # 1. Draw a bootstrap sample for each model.
        generators = as_generator(self.random_state).spawn(check_count("n_models", self.n_models))
        self.bags_ = np.array([draw_bag(len(X), rng) for rng in generators])

        # 2. Fit a copy of the learner to each.
        self.models_ = []
        for bag, rng in zip(with_progress(self.bags_, self.progress, "models"), generators, strict=True):
            rows = np.repeat(np.arange(len(X)), bag)
            self.models_.append(self._fit_member(learner, X[rows], y[rows], weights[rows], rng))
        return self

    def predict(self, X: Any) -> Array:
        # 3. Average the models.
        return average(self._member_predictions(self._new_features(X)))

    def _member_predictions(self, X: Array) -> Iterator[Array]:
        return (apply_rule(model, X) for model in self.models_)
