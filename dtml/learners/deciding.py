"""Making any learner decide by a given loss, even one that has no `loss` of its own."""

import inspect
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, as_numbers, as_weights, label_array
from dtml.base.estimator import Estimator
from dtml.base.models import classes_of, clone, fit_copy, layers, role, set_params
from dtml.base.protocols import gives_probabilities
from dtml.decision.judging import Judge, is_decision_loss
from dtml.decision.matrix import LossMatrix
from dtml.decision.regression import RegressionLoss
from dtml.features.pipeline import Pipeline
from dtml.learners.supervised import PlugInClassifier, Regressor


def deciding_by(learner: Any, loss: Judge) -> Any:
    """A copy of the learner that aims at `loss`, if there is a way to tell it."""
    if isinstance(learner, Pipeline):
        return Pipeline([*map(clone, learner.steps[:-1]), deciding_by(learner.steps[-1], loss)])
    model = clone(learner)
    if role(model) == ("classifier" if isinstance(loss, RegressionLoss) else "regressor"):
        return model
    if (layer := loss_taker(model)) is not None:
        set_params(layer, {"loss": loss})
    elif isinstance(loss, LossMatrix) and gives_probabilities(model):
        return PlugIn(model, loss)
    return model


def loss_taker(model: Any) -> Any:
    """The model itself, or the learner inside it, whose `loss` governs its decisions. None if none does."""
    for layer in layers(model):
        loss = "" if isinstance(layer, Pipeline) else getattr(layer, "loss", "")
        declared = "loss" in inspect.signature(type(layer)).parameters or hasattr(type(layer), "loss")
        if (loss is None and declared) or is_decision_loss(loss, role(model) != "classifier"):
            return layer
        if not isinstance(layer, Estimator) and gives_probabilities(layer):
            break  # another library's wrapper may well pick the likeliest class, whatever is inside it
    return None


@dataclass(eq=False, repr=False)
class PlugIn(PlugInClassifier):
    """The Bayes action under the probabilities of a learner that has no `loss` of its own."""

    learner: Any
    loss: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        labels, weights = label_array(y), as_weights(sample_weight, len(X))
        self.model_ = fit_copy(self.learner, X, labels, weights)
        self.classes_ = classes_of(self.model_, labels)
        return self

    def predict_proba(self, X: Any) -> Array:
        return np.asarray(self.model_.predict_proba(X))

    def set_params(self, **params: Any) -> Self:
        """The learner's parameters go by their own names, so that a grid need not know of this wrapper."""
        self.loss = params.pop("loss", self.loss)
        self.learner = clone(self.learner, **params)
        return self


@dataclass(eq=False, repr=False)
class Shifted(Regressor):
    """A learner's predictions plus `shift`. So one that predicts the mean can follow another `loss`.

    The shift is a hyperparameter, chosen on held-out rows: the errors on training rows are too small.
    """

    learner: Any
    shift: float
    loss: Any

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.model_ = fit_copy(self.learner, X, as_numbers(y, "y"), as_weights(sample_weight, len(X)))
        return self

    def predict(self, X: Any) -> Array:
        return as_numbers(self.model_.predict(X), "The predictions") + self.shift

    def __getattr__(self, name: str) -> Any:
        """What the learner has learned, such as `coef_`."""
        if name.startswith("_") or "model_" not in vars(self):
            raise AttributeError(f"This shifted learner has no {name!r}. Its own fit is in model_.")
        if callable(value := getattr(self.model_, name)):
            raise AttributeError(f"{name} would not be shifted. Call it on model_.")
        return value + self.shift if name == "intercept_" else value
