"""What an estimate of a learner's risk starts from: the rows, the one loss, and a learner ready for both."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dtml.base.checks import Array, Seed, as_weights
from dtml.base.estimator import Estimator
from dtml.base.folds import Dependence, Fold, as_folds
from dtml.base.models import check_learner, clone, fit_copy, layers, role
from dtml.base.outcomes import check_classes
from dtml.base.protocols import follows_scikit_learn, library_of
from dtml.base.rows import holds_texts, take
from dtml.datasets.dataset import Dataset
from dtml.decision.judging import Judge, as_outcomes, choose_loss, is_regression, own_loss, stated_loss
from dtml.decision.matrix import LossMatrix
from dtml.decision.regression import ZeroOneLoss
from dtml.evaluation.dependence import find_dependence
from dtml.evaluation.held_out import mean_loss
from dtml.evaluation.intervals import RiskEstimate, estimate_difference
from dtml.evaluation.splits import as_pair
from dtml.features.preparation import is_prepared, prepare
from dtml.learners.deciding import deciding_by


@dataclass(frozen=True)
class Task:
    X: Any
    y: Array
    loss: Judge
    weights: Array
    dependence: Dependence

    def rows(self, index: Array) -> "Task":
        return Task(
            take(self.X, index), self.y[index], self.loss, self.weights[index], self.dependence.rows(index)
        )

    def folds(self, folds: Any, random_state: Seed) -> list[Fold]:
        """See `as_folds`. Classes are stratified, and a row of weight 0 is in no fold."""
        stratify, kept = isinstance(self.loss, LossMatrix), np.flatnonzero(self.weights)
        if not np.isscalar(folds):
            given = as_folds(folds, self.y, stratify, random_state, self.dependence)
            return [(a[self.weights[a] > 0], b[self.weights[b] > 0]) for a, b in given]
        made = as_folds(folds, self.y[kept], stratify, random_state, self.dependence.rows(kept))
        return [(kept[train], kept[held_out]) for train, held_out in made]

    def fit(self, learner: Any, rows: Array, /, **params: Any) -> Any:
        """A copy of the learner, fitted to some of the rows."""
        return fit_copy(learner, take(self.X, rows), self.y[rows], self.weights[rows], **params)

    def risk(self, parts: list[Array], predictions: list[Array]) -> RiskEstimate:
        """The mean loss over the rows in `parts`. A row that is in several still counts as one example."""
        rows, answers = np.concatenate(parts), joined(predictions)
        actions = self.loss.actions if isinstance(self.loss, LossMatrix) else None
        if actions and answers.dtype.kind == "f" and not set(answers.tolist()) <= set(actions):
            raise ValueError("The predictions are not classes. If y is an amount, pass loss='squared'.")
        worth = self.weights[rows] * self.dependence.worth(rows) / np.bincount(rows)[rows]
        return mean_loss(self.loss, self.y[rows], answers, worth)

    def lead(self, predictions: Array, rival: Array) -> RiskEstimate:
        """How much more the rival's predictions lose. The luck of the rows, which both share, cancels."""
        most = 1.0 if isinstance(self.loss, ZeroOneLoss) else None
        if isinstance(self.loss, LossMatrix):
            most = np.ptp(self.loss.matrix, axis=1).max()
        differences = self.loss(self.y, rival) - self.loss(self.y, predictions)
        return estimate_difference(differences, self.dependence.worth(np.arange(len(self.y))), most)


def set_up(
    learner: Any, data: Any, loss: Any = None, sample_weight: Any = None, dependence: Dependence | None = None
) -> tuple[Any, Task]:
    """A copy of the learner that can be fitted to any of the rows, and its task. `loss` only judges."""
    check_learner(learner)
    X, y = as_pair(data)
    weights = as_weights(sample_weight, len(y))
    judge = data_loss(data, y[weights > 0], [learner], loss)
    y = as_outcomes(y, judge)
    _check_columns_may_move(learner, categories_of(data))
    learner = for_table(learner, data) if categories_of(data) else clone(learner)
    if isinstance(judge, LossMatrix):
        check_classes(y[weights > 0])
        for layer in layers(learner):  # a fold may lack a class, so name the rows
            if isinstance(layer, Estimator) and vars(layer).get("loss") is not None:
                vars(layer)["loss"] = data_loss(data, y[weights > 0], [layer])
        if loss is None and own_loss(learner) is None and isinstance(data, Dataset) and data.loss:
            learner = deciding_by(learner, judge)
    return learner, Task(X, y, judge, weights, dependence or find_dependence(data, X, y))


def _check_columns_may_move(learner: Any, discrete: list[int]) -> None:
    """A learner of one's own might want its columns encoded, or might look them up by position."""
    inner = layers(learner)[-1]
    library = library_of(inner) == "dtml" or follows_scikit_learn(inner)
    if discrete and not (library or hasattr(inner, "discrete") or is_prepared(learner, discrete)):
        raise ValueError(
            f"The data has categories, whose codes {type(inner).__name__} might take for amounts. Pass "
            "dtml.prepared(learner, data) to encode them, or (data.X, data.y) to hand over the codes."
        )


def data_loss(
    data: Any, y: Array, learners: list[Any], loss: Any = None, regression: bool | None = None
) -> Judge:
    """`choose_loss`, with what a data set knows."""
    if regression is None:
        regression = wants_regression(data, y, learners, loss)
    published = data.loss if isinstance(data, Dataset) else None
    return choose_loss(y, learners, loss, published=published, regression=regression)


def wants_regression(data: Any, y: Array, learners: list[Any], loss: Any) -> bool | None:
    loss = stated_loss(y, learners, loss)
    if isinstance(data, Dataset) and loss is None and not any(map(role, learners)) and y.ndim == 1:
        return data.holds_amounts
    return is_regression(y, learners, loss)


def categories_of(data: Any) -> list[int]:
    """The columns that hold codes: a data set's categories, or those of a frame's "category" type."""
    if isinstance(data, Dataset):
        return data.discrete
    return [j for j, kind in enumerate(getattr(data[0], "dtypes", ())) if str(kind) == "category"]


def for_table(learner: Any, data: Any) -> Any:
    """A copy of the learner that takes the rows of `data` as they are."""
    discrete = categories_of(data)
    if is_prepared(learner, discrete):
        return clone(learner)
    return prepare(clone(learner), discrete, holds_texts(as_pair(data)[0]))


def joined(parts: list[Array]) -> Array:
    """One array. Numbers stay numbers even if another fold said only "abstain"."""
    mixed = len({part.dtype.kind in "US" for part in parts}) > 1
    return np.concatenate(parts, dtype=object if mixed else None)
