"""Who takes part in a comparison: each learner with its grid."""

from collections.abc import Mapping
from typing import Any

from dtml.base.models import check_learner
from dtml.evaluation.grid_search import GridSearch
from dtml.features.pipeline import Pipeline
from dtml.learners.generative.naive_bayes import NaiveBayes
from dtml.learners.kernel.kernel_ridge import KernelRidge
from dtml.learners.kernel.svm import SVM
from dtml.learners.linear.least_squares import Ridge
from dtml.learners.linear.logistic import LogisticRegression
from dtml.learners.local.neighbors import KNNClassifier, KNNRegressor
from dtml.learners.trees.boosting import GradientBoostingClassifier, GradientBoostingRegressor
from dtml.learners.trees.forests import RandomForestClassifier, RandomForestRegressor
from dtml.learners.trees.tree import TreeClassifier, TreeRegressor

Entrant = tuple[Any, Any]  # a learner and its grid
CONSTANT = "best constant"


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
        if isinstance(entry, GridSearch) and entry.loss is None:
            entry = entry.learner, entry.grid
        learner, grid = entry if isinstance(entry, tuple) and len(entry) == 2 else (entry, {})
        check_learner(learner)
        kind = type(learner.steps[-1] if isinstance(learner, Pipeline) else learner).__name__
        name = str(key) if isinstance(learners, Mapping) else f"{kind} {key}" if kind in entrants else kind
        if name == CONSTANT:
            raise ValueError(f"The name {CONSTANT!r} is taken by the baseline. Choose another.")
        entrants[name] = learner, grid
    return entrants
