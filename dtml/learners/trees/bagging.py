"""Bagging: fit many models, each to a bootstrap sample, and average what they say.

A bootstrap sample is n rows drawn with replacement. It misses about 37% of the rows, so each row can be
predicted by the models that never saw it. The mean loss of those predictions is the out-of-bag risk.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, Seed, as_generator, check_count, check_number
from dtml.base.estimator import Estimator
from dtml.base.models import check_learner, fit_copy, role
from dtml.base.progress import with_progress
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
    log_chance = k * np.log(p) + (m - k) * np.log1p(-p) - log_factorial - log_factorial[::-1]
    chance = np.exp(log_chance - log_chance.max())
    return float((chance[2 * k > m].sum() + chance[2 * k == m].sum() / 2) / chance.sum())


class Ensemble(Estimator, ABC):
    """An average of members. Each has its own random numbers, so the first m are the ensemble of size m."""

    random_state: Seed

    @abstractmethod
    def _opinions(self, X: Array) -> Iterator[Array]:
        """What each member says: probabilities (n, classes), or predictions (n,)."""

    def _fill_bags(
        self, size: int, X: Array, y: Array, weights: Array, *, bootstrap: bool = True
    ) -> list[np.random.Generator]:
        """Set `bags_`, how often each member drew each row. Returns the members' generators."""
        n = len(X)
        generators = as_generator(self.random_state).spawn(size)
        self.bags_ = np.ones((size, n), dtype=np.uint8)
        if bootstrap:
            for bag, rng in zip(self.bags_, generators, strict=True):
                bag[:] = np.bincount(rng.integers(n, size=n), minlength=n)
        self._sample = X, y, weights
        return generators

    def _average(self, X: Any) -> Array:
        return self._estimate(np.asarray(sum(self._opinions(self._new_features(X))) / len(self.bags_)))

    def _estimate(self, mean: Array) -> Array:
        """What the ensemble makes of its members' mean."""
        return mean

    def oob_risk(self, first: int | None = None) -> float:
        """The mean loss on the training rows, each predicted by the members whose bags lack it.

        Rows that are in every bag are left out. `first` uses only that many members.
        """
        self._check_fitted()
        if first is not None and check_count("first", first) > len(self.bags_):
            raise ValueError(f"first is {first}, but there are only {len(self.bags_)} members.")
        (X, y, weights), out = self._sample, self.bags_[:first] == 0
        judged = out.any(axis=0)
        if not judged.any():
            raise ValueError(
                "No row is out of any bag. That needs bootstrap samples, and more rows or members."
            )
        total: Any = sum(said.T * unseen for unseen, said in zip(out, self._opinions(X), strict=False))
        mean = self._estimate((total[..., judged] / out.sum(axis=0)[judged]).T)
        if isinstance(self, PlugInClassifier):
            loss = self._loss_matrix()
            losses = loss.matrix[y[judged], loss.decide_index(mean)]
        else:
            losses = own_loss(self)(y[judged], mean)
        return float(np.average(losses, weights=weights[judged]))


class _Bagging(Ensemble):
    learner: Any
    progress: bool

    @property
    def _inner(self) -> Any:
        return self.learner

    def _member(self, default: Any) -> Any:
        learner = default if self.learner is None else self.learner
        check_learner(learner)
        if role(learner) not in (None, self._role):
            raise TypeError(f"{type(self).__name__} needs a {self._role}, like {default!r}, not {learner!r}.")
        return learner

    def _fit_members(self, learner: Any, X: Array, labels: Array, weights: Array, generators: Any) -> None:
        self.models_: list[Any] = []
        for bag, rng in zip(with_progress(self.bags_, self.progress, "models"), generators, strict=True):
            rows = np.repeat(np.arange(len(X)), bag)
            seed = {"random_state": int(rng.integers(2**31))} if hasattr(learner, "random_state") else {}
            try:
                self.models_.append(fit_copy(learner, X[rows], labels[rows], weights[rows], **seed))
            except ValueError as error:  # the whole sample may be fine, and only this draw from it not
                raise ValueError(f"In bootstrap sample {len(self.models_) + 1}: {error}") from error


class BaggingClassifier(_Bagging, PlugInClassifier):
    """Estimate P(y | x) by the mean over `n_models` copies of `learner`, each fitted to a bootstrap sample.

    `learner` is anything with `fit` and `predict`; None is a full tree. One without `predict_proba` gives
    its whole vote to the class that it predicts; if it takes a loss it is fitted to the costs, and the
    majority decides. Without `loss`, the learner's own is used. `n_models` is scikit-learn's `n_estimators`.
    """

    def __init__(
        self,
        learner: Any = None,
        n_models: int = 25,
        loss: Any = None,
        random_state: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.learner = learner
        self.n_models = n_models
        self.loss = loss
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        learner = self._member(TreeClassifier())
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        self._regrets = np.ones(len(self.classes_))
        if not hasattr(learner, "predict_proba") and loss_taker(learner) and own_loss(self) is not None:
            # Votes are poor probabilities, so each voter is told what a mistake on each class can cost.
            self._regrets = np.maximum(np.ptp(self._loss_matrix().matrix, axis=1), 1e-100)
            mistakes = self._regrets[:, None] * (1 - np.eye(len(self.classes_)))
            learner = deciding_by(learner, LossMatrix(mistakes, self.classes_))
        elif own_loss(learner) is not None:  # a bag may lack a class, so name the rows
            learner = deciding_by(learner, self._loss_matrix())
        self._fit_members(
            learner,
            X,
            self.classes_[codes],
            weights,
            self._fill_bags(check_count("n_models", self.n_models), X, codes, weights),
        )
        return self

    def _estimate(self, mean: Array) -> Array:
        """The votes already lean towards the costly classes. Undo that, or the loss would count twice."""
        p = mean / self._regrets
        return p / p.sum(axis=1, keepdims=True)

    def predict_proba(self, X: Any) -> Array:
        return self._average(X)

    def _opinions(self, X: Array) -> Iterator[Array]:
        classes, codes = tuple(self.classes_.tolist()), self._sample[1]
        for model, bag in zip(self.models_, self.bags_, strict=True):
            if hasattr(model, "predict_proba"):  # it has columns only for the classes in its bag
                seen = getattr(model, "classes_", self.classes_[np.unique(codes[bag > 0])])
                yield for_all_classes(model.predict_proba(X), seen, classes)
            else:
                yield np.eye(len(classes))[positions(apply_rule(model, X), classes, "the classes")]


class BaggingRegressor(_Bagging, Regressor):
    """Predict the mean over `n_models` copies of `learner`, each fitted to a bootstrap sample.

    `learner` is anything with `fit` and `predict`; None is a full tree. Its loss is the learner's.
    """

    def __init__(
        self, learner: Any = None, n_models: int = 25, random_state: Seed = 0, progress: bool = False
    ) -> None:
        self.learner = learner
        self.n_models = n_models
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y, weights = self._fit_sample(X, y, sample_weight)
        self._fit_members(
            self._member(TreeRegressor()),
            X,
            y,
            weights,
            self._fill_bags(check_count("n_models", self.n_models), X, y, weights),
        )
        return self

    def predict(self, X: Any) -> Array:
        return self._average(X)

    def _opinions(self, X: Array) -> Iterator[Array]:
        return (apply_rule(model, X) for model in self.models_)
