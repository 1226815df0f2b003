"""Who takes part in a comparison: each learner with its grid, behind the preparation that the data needs."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array
from dtml.base.models import check_learner, clone
from dtml.decision.losses import as_regression_loss
from dtml.evaluation.grid_search import GridSearch
from dtml.features.pipeline import Pipeline
from dtml.features.preprocessing import Impute, OneHot, Standardize
from dtml.features.text import BagOfWords
from dtml.learners.boosting import GradientBoostingClassifier, GradientBoostingRegressor
from dtml.learners.forests import RandomForestClassifier, RandomForestRegressor
from dtml.learners.kernel_ridge import KernelRidge
from dtml.learners.least_squares import Ridge
from dtml.learners.logistic import LogisticRegression
from dtml.learners.naive_bayes import NaiveBayes
from dtml.learners.neighbors import KNNClassifier, KNNRegressor
from dtml.learners.supervised import PlugInClassifier, Regressor
from dtml.learners.svm import SVM
from dtml.learners.trees import TreeClassifier, TreeRegressor

Entrant = tuple[Any, Any]  # a learner and its grid
CONSTANT = "best constant"
MOST_LEVELS = 30  # of a category, that get a column each
MOST_WORDS = 300


def usual_learners(classes: bool) -> dict[str, Entrant]:
    """One learner from each family. Every grid starts at its simplest value, since the first wins a tie."""
    k, depth = {"k": [101, 51, 25, 15, 9, 5, 3, 1]}, {"max_depth": [1, 2, 3, 4, 6, 8, 12]}
    rounds = {"n_rounds": [10, 20, 40, 70, 100]}
    if classes:
        return {
            "logistic regression": (LogisticRegression(), {"lam": [100, 10, 1, 0.1]}),
            "naive Bayes": (NaiveBayes(), {}),
            "k-NN": (KNNClassifier(), k),
            "tree": (TreeClassifier(min_leaf=3), depth),
            "random forest": (RandomForestClassifier(n_trees=50), {}),
            "gradient boosting": (GradientBoostingClassifier(learning_rate=0.2, max_depth=3), rounds),
            "SVM": (SVM(), {"C": [1, 10]}),
        }
    return {
        "ridge regression": (Ridge(), {"lam": [1000, 100, 10, 1, 0.1, 0.001]}),
        "k-NN": (KNNRegressor(), k),
        "tree": (TreeRegressor(min_leaf=3), depth),
        "random forest": (RandomForestRegressor(n_trees=50, max_features="sqrt", min_leaf=2), {}),
        "gradient boosting": (GradientBoostingRegressor(max_depth=3), rounds),
        "kernel ridge": (KernelRidge(), {"lam": [1, 0.1]}),
    }


def as_entrants(learners: Any) -> dict[str, Entrant]:
    """From a dict by name, or a list. Each is a learner, a pair (learner, grid) or a GridSearch."""
    if not isinstance(learners, Mapping | list) or not learners:
        raise TypeError(
            "learners must be a list, or a dict like {'k-NN': (KNNClassifier(), {'k': [5, 25]})}, "
            f"but it is {learners!r}."
        )
    entrants: dict[str, Entrant] = {}
    for key, entry in learners.items() if isinstance(learners, Mapping) else enumerate(learners, start=1):
        if isinstance(entry, GridSearch):
            entry = entry.learner, entry.grid
        learner, grid = entry if isinstance(entry, tuple) and len(entry) == 2 else (entry, {})
        check_learner(learner)
        kind = type(learner.steps[-1] if isinstance(learner, Pipeline) else learner).__name__
        name = str(key) if isinstance(learners, Mapping) else f"{kind} {key}" if kind in entrants else kind
        if name == CONSTANT:
            raise ValueError(f"The name {CONSTANT!r} is taken by the baseline. Choose another.")
        entrants[name] = learner, grid
    return entrants


def behind_preparation(learner: Any, discrete: list[int], texts: bool) -> Any:
    """The learner, ready for raw rows. A Pipeline is taken to be ready as it is."""
    if isinstance(learner, Pipeline) or hasattr(learner, "named_steps"):
        return learner
    if isinstance(learner, NaiveBayes) and not np.size(learner.discrete):  # or it would average the codes
        learner = clone(learner, discrete="all" if texts else discrete)
    if texts:
        return Pipeline([BagOfWords(MOST_WORDS), learner])
    if isinstance(learner, NaiveBayes):  # it takes categories and missing cells as they come
        return learner
    # Imputing comes last, so that a missing or unseen category is not taken for the commonest one.
    return Pipeline([Standardize(discrete), CommonOneHot(discrete), Impute(), learner])


class CommonOneHot(OneHot):
    """Only the commonest categories get a column, and none that occurs once: a name predicts nothing."""

    def fit(self, X: Any, y: Any = None) -> Self:
        self.categories_ = {}
        for j, (values, discrete) in enumerate(self._known_values(X)):
            if discrete:
                codes, counts = np.unique(values, return_counts=True)
                most = np.clip((counts > 1).sum(), 1, MOST_LEVELS)
                self.categories_[j] = np.sort(codes[np.argsort(-counts, kind="stable")[:most]])
        return self


class ConstantClassifier(PlugInClassifier):
    """Ignore x, and take the Bayes action under the classes' shares."""

    def __init__(self, loss: Any = None) -> None:
        self.loss = loss

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        _, codes, weights = self._fit_sample(X, y, sample_weight)
        self.prior_ = np.bincount(codes, weights) / weights.sum()
        return self

    def predict_proba(self, X: Any) -> Array:
        return np.tile(self.prior_, (len(self._new_features(X)), 1))


class ConstantRegressor(Regressor):
    """Ignore x, and predict the number of least training risk."""

    def __init__(self, loss: Any = "squared") -> None:
        self.loss = loss

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        _, targets, weights = self._fit_sample(X, y, sample_weight)
        self.constant_ = float(as_regression_loss(self.loss).minimizer(targets, weights))
        return self

    def predict(self, X: Any) -> Array:
        return np.full(len(self._new_features(X)), self.constant_)
