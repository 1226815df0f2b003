"""Choosing hyperparameters by their risk on rows that were held out. The choosing is itself a learner."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, Seed, show
from dtml.base.estimator import Estimator, FitWarning
from dtml.base.models import clone, role
from dtml.base.rounding import first_least
from dtml.base.table import Table, crossed
from dtml.decision.losses import as_loss_matrix, is_regression_loss
from dtml.decision.matrix import LossMatrix
from dtml.decision.multilabel import MultiLabelLoss
from dtml.decision.regression import RegressionLoss
from dtml.evaluation.candidates import Setting, as_grid, combinations, try_all
from dtml.evaluation.cross_validation import as_folds, fitted, judging, pooled_risk
from dtml.evaluation.held_out import Judge
from dtml.evaluation.splits import as_pair
from dtml.features.pipeline import Pipeline, last_step
from dtml.learners.multilabel import MultiLabelClassifier
from dtml.learners.supervised import Classifier, PlugInClassifier, Regressor


class GridSearch(Estimator):
    """Try every combination of the values in `grid`, and keep the one of least validation risk.

    `folds` is a number of folds, a share of the rows to validate on once, or a list as from `k_fold`. The
    winner is then fitted to all the rows; with `refit=False` and a single split, to the training part only.
    The learner decides by `loss` as far as it can, and is judged by it. None stands for the learner's own.

    Risks equal within rounding are tied, and the first on the grid wins, so list the simplest values first.
    A setting that fails gets an infinite risk, and a FitWarning says why.

    After `fit`, `best_params_` is the winner, `best_model_` its fit, and `risks_` has an axis for each name
    in the grid. `best_risk_` is the least of them. It flatters the winner: test on rows that `fit` never saw.
    """

    def __init__(
        self,
        learner: Any,
        grid: Mapping[str, Iterable[Any]],
        folds: Any = 5,
        loss: Any = None,
        refit: bool = True,
        random_state: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.learner = learner
        self.grid = grid
        self.folds = folds
        self.loss = loss
        self.refit = refit
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: Any, y: Any) -> Self:
        X, y = as_pair((X, y))
        y, judge = judging(self.learner, y, self.loss)
        learner = self.learner if vars(self)["loss"] is None else deciding_by(self.learner, judge)
        grid = as_grid(learner, self.grid)
        folds = as_folds(self.folds, y, isinstance(judge, LossMatrix), self.random_state)
        if not self.refit and len(folds) > 1:
            raise ValueError(
                "refit=False keeps the fit to the training part, so it needs one split: folds=0.25."
            )

        settings, held_out = combinations(grid), [rows for _, rows in folds]
        with warnings.catch_warnings():  # a candidate is judged on what it does; the winner may warn below
            warnings.simplefilter("ignore", FitWarning)
            said, errors = try_all(learner, grid, X, y, [(a, [b]) for a, b in folds], self.progress)
        risks = np.full(len(settings), np.inf)
        for i in sorted(set(range(len(settings))) - set(errors)):
            try:
                risks[i] = pooled_risk(judge, y, held_out, [answers for (answers,) in said[i]]).mean
            except (ValueError, TypeError) as error:  # such as a prediction that is NaN
                errors[i] = error
        _report(errors, settings)

        best = first_least(risks)
        self.best_model_ = fitted(
            learner, X, y, np.arange(len(y)) if self.refit else folds[0][0], **settings[best]
        )
        self.best_params_, self.best_risk_ = settings[best], float(risks[best])
        self.grid_, self.risks_ = grid, risks.reshape([len(values) for values in grid.values()])
        self._vectors = isinstance(judge, MultiLabelLoss)
        self.failures_ = [(settings[i], str(errors[i])) for i in sorted(errors)]
        return self

    def predict(self, X: Any) -> Array:
        """What the winner predicts. A plug-in learner reads a loss matrix now: new costs need no new fit."""
        self._check_fitted()
        model = self.best_model_
        plug_in = hasattr(model, "predict_proba") and hasattr(model, "classes_") and not self._vectors
        if plug_in and "loss" not in self.grid_ and not (self.loss is None or is_regression_loss(self.loss)):
            return np.asarray(as_loss_matrix(self.loss, model.classes_).decide(model.predict_proba(X)))
        return np.asarray(model.predict(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """As for any classifier or regressor, under `loss`."""
        kind: Any = Regressor if self._role == "regressor" else Classifier
        kind = MultiLabelClassifier if getattr(self, "_vectors", False) else kind
        return float(kind.score(self, X, y, sample_weight))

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
    def loss(self) -> Any:
        """The loss that was given, or else the learner's. Whatever judges a model looks for it here."""
        given = vars(self)["loss"]
        return getattr(self.learner, "loss", None) if given is None and _takes_loss(self.learner) else given

    @loss.setter
    def loss(self, loss: Any) -> None:
        vars(self)["loss"] = loss

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**super().get_params(), "loss": vars(self)["loss"]}

    def __getattr__(self, name: str) -> Any:
        # Looked up rather than defined, so that `predict_proba` exists only if the learner has it.
        if name in ("predict_proba", "decision_function", "classes_", "actions_", "n_features_in_"):
            return getattr(vars(self).get("best_model_", vars(self).get("learner")), name)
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
        warnings.warn(
            f"{len(errors)} of the {len(settings)} settings failed, and were passed over. "
            f"At {describe(settings[first])}: {errors[first]}",
            FitWarning,
            stacklevel=3,
        )


def deciding_by(learner: Any, loss: Judge) -> Any:
    """A copy of the learner that aims at `loss`, if there is a way to tell it."""
    if isinstance(learner, Pipeline):
        return Pipeline([*map(clone, learner.steps[:-1]), deciding_by(learner.steps[-1], loss)])
    if _takes_loss(learner) and isinstance(loss, RegressionLoss) != (role(learner) == "classifier"):
        return clone(learner, loss=loss)
    if isinstance(loss, LossMatrix) and hasattr(learner, "predict_proba"):
        return PlugIn(clone(learner), loss)
    return clone(learner)


def _takes_loss(learner: Any) -> bool:
    # Other libraries use the name for a training loss, such as "hinge".
    last = last_step(learner)
    return isinstance(last, Estimator) and hasattr(last, "loss")


class PlugIn(PlugInClassifier):
    """The Bayes action under the probabilities of a learner that has no `loss` of its own."""

    def __init__(self, learner: Any, loss: Any = None) -> None:
        self.learner = learner
        self.loss = loss

    def fit(self, X: Any, y: Any) -> Self:
        self.learner.fit(X, y)
        self.classes_ = np.asarray(getattr(self.learner, "classes_", np.unique(y)))
        return self

    def predict_proba(self, X: Any) -> Array:
        return np.asarray(self.learner.predict_proba(X))

    def set_params(self, **params: Any) -> Self:
        self.loss = params.pop("loss", self.loss)
        self.learner = clone(self.learner, **params) if params else self.learner
        return self
