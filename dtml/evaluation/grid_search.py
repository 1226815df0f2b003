"""Choosing hyperparameters by their risk on rows that were held out. The choosing is itself a learner."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, Seed, as_numbers, as_weights, show
from dtml.base.estimator import Estimator, FitWarning, warn
from dtml.base.folds import Dependence
from dtml.base.models import clone, role
from dtml.base.protocols import gives_probabilities, stated_classes
from dtml.base.rounding import first_least
from dtml.base.table import Table, crossed
from dtml.decision.judging import as_outcomes
from dtml.decision.losses import as_loss_matrix
from dtml.decision.matrix import LossMatrix
from dtml.decision.multilabel import MultiLabelLoss
from dtml.decision.regression import RegressionLoss, SquaredLoss
from dtml.evaluation.candidates import Setting, as_grid, combinations, try_all
from dtml.evaluation.task import Task, joined, set_up
from dtml.learners.deciding import Shifted, deciding_by, loss_taker
from dtml.learners.supervised import classifier_score, regressor_score


@dataclass(eq=False, repr=False)
class GridSearch(Estimator):
    """Try every combination of the values in `grid`, and keep the one of least validation risk.

    `folds` is a number of folds, a share of the rows to validate on once, or a list as from `k_fold`. The
    winner is then fitted to all the rows; with `refit=False` and a single split, to the training part only.
    The learner decides by `loss` as far as it can, and is judged by it. None stands for the learner's own.
    A regressor that can only predict the mean has a shift added, the best one on the held-out rows.

    Risks equal within rounding are tied, and the first on the grid wins, so list the simplest values first.
    A setting that fails gets an infinite risk, and a FitWarning says why.

    After `fit`, `best_params_` is the winner, `best_model_` its fit, and `risks_` has an axis for each name
    in the grid. `best_risk_` is the least of them. It flatters the winner: test on rows that `fit` never saw.
    """

    learner: Any
    grid: Mapping[str, Iterable[Any]]
    folds: Any = 5
    loss: Any = None
    refit: bool = True
    random_state: Seed = 0
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        known = None if np.isscalar(self.folds) else Dependence()  # given folds need no search for copies
        learner, task = set_up(self.learner, (X, y), self.loss, sample_weight, known)
        learner = learner if self.loss is None else deciding_by(learner, task.loss)
        grid, folds = as_grid(learner, self.grid), task.folds(self.folds, self.random_state)
        if not self.refit and len(folds) > 1:
            raise ValueError(
                "refit=False keeps the fit to the training part, so it needs one split: folds=0.25."
            )

        settings, held_out = combinations(grid), [rows for _, rows in folds]
        sample, jobs = (task.X, task.y, task.weights), [(train, [rows]) for train, rows in folds]
        with warnings.catch_warnings():  # a candidate is judged on what it does; the winner may warn below
            warnings.simplefilter("ignore", FitWarning)
            predicted, errors = try_all(learner, grid, sample, jobs, self.progress)
        risks, shifts = np.full(len(settings), np.inf), {}
        for i in sorted(set(range(len(settings))) - set(errors)):
            try:
                predictions = [answers for (answers,) in predicted[i]]
                if self.loss is not None and (shift := _shift(learner, task, held_out, predictions)):
                    shifts[i], predictions = shift, [each + shift for each in predictions]
                risks[i] = task.risk(held_out, predictions).mean
            except (ValueError, TypeError) as error:  # such as a prediction that is NaN
                errors[i] = error
        _report(errors, settings)

        best = first_least(risks)
        winner = clone(learner, **settings[best])
        winner = Shifted(winner, shifts[best], task.loss) if best in shifts else winner
        self.best_model_ = task.fit(winner, np.flatnonzero(task.weights) if self.refit else folds[0][0])
        self.best_params_, self.best_risk_ = settings[best], float(risks[best])
        self.grid_, self.risks_ = grid, risks.reshape([len(values) for values in grid.values()])
        self.failures_ = [(settings[i], str(errors[i])) for i in sorted(errors)]
        self._judge = task.loss
        return self

    def predict(self, X: Any) -> Array:
        """What the winner predicts. A plug-in learner reads a loss matrix now: new costs need no new fit."""
        self._check_fitted()
        model = self.best_model_
        has_costs = isinstance(self._judge, LossMatrix) and self.loss is not None and "loss" not in self.grid_
        if has_costs and (classes := stated_classes(model)) is not None and gives_probabilities(model):
            return as_loss_matrix(self.loss, classes).decide(model.predict_proba(X))
        return np.asarray(model.predict(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """As for any classifier or regressor, under `loss`."""
        self._check_fitted()
        if isinstance(self._judge, MultiLabelLoss):
            losses = self._judge(as_outcomes(y, self._judge), self.predict(X))
            return 1 - float(np.average(losses, weights=as_weights(sample_weight, len(losses))))
        score = classifier_score if isinstance(self._judge, LossMatrix) else regressor_score
        return score(self, X, y, sample_weight)

    def table(self) -> Table:
        """The validation risks: a map if the grid has two names, and otherwise a row for each setting."""
        self._check_fitted()
        caption = f"Validation risk. The least is at {describe(self.best_params_)}."
        if len(self.grid_) == 2:
            (down, rows), (across, columns) = self.grid_.items()
            return crossed(f"{down} ↓  {across} →", rows, columns, self.risks_, caption=caption)
        names = map(describe, combinations(self.grid_))
        return Table(["setting", "risk"], zip(names, self.risks_.flat, strict=True), caption=caption)

    @property
    def _inner(self) -> Any:
        return vars(self).get("best_model_", self.learner)

    def __getattr__(self, name: str) -> Any:
        # Looked up rather than defined, so that `predict_proba` exists only if the learner has it.
        if name in ("predict_proba", "decision_function", "classes_", "actions_", "n_features_in_"):
            return getattr(self._inner, name)
        raise AttributeError(f"This GridSearch has no {name!r}. After fit, the winner is in best_model_.")

    def __sklearn_is_fitted__(self) -> bool:
        return "best_model_" in vars(self)

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise ValueError("This GridSearch has not been fitted yet. Call .fit(X, y) first.")

    @property
    def _role(self) -> str | None:  # type: ignore[override]
        return role(self.learner)


def describe(setting: Setting) -> str:
    values = [f"{float(f'{v:.3g}'):g}" if isinstance(v, float) else show(v) for v in setting.values()]
    return ", ".join(map("{}={}".format, setting, values)) or "the learner's own settings"


def _report(errors: dict[int, Exception], settings: list[Setting]) -> None:
    if len(errors) == len(settings):
        raise errors[0]
    if errors:
        first = min(errors)
        warn(
            f"{len(errors)} of the {len(settings)} settings failed, and were passed over. "
            f"At {describe(settings[first])}: {errors[first]}"
        )


def _shift(learner: Any, task: Task, held_out: list[Array], predictions: list[Array]) -> float:
    """What to add to the predictions of a regressor that cannot be told the loss. For any other, 0."""
    if not isinstance(task.loss, RegressionLoss) or task.loss == SquaredLoss() or loss_taker(learner):
        return 0.0
    rows, answers = np.concatenate(held_out), as_numbers(joined(predictions), "The predictions")
    return task.loss.best_shift(task.y[rows], answers, task.weights[rows])
