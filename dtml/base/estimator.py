"""What every learner and transformer has in common. The conventions are scikit-learn's."""

import copy
import inspect
from typing import Any, ClassVar, Self, TypeVar

from dtml.base.checks import Array, as_features, check_choice, listing

Model = TypeVar("Model")


class FitWarning(UserWarning):
    """A fit finished, but not in the way that was asked for. An explorer shows it in its status line."""


class Estimator:
    """The constructor only stores its keywords. `fit` sets the attributes that end in an underscore."""

    _role: ClassVar[str] = "transformer"
    _allow_nan: ClassVar[bool] = False
    n_features_in_: int

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's keywords and their current values."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change keywords. Only a plug-in learner's `loss` takes effect without a new fit."""
        for name in params:
            check_choice(f"A parameter of {type(self).__name__}", name, self.get_params(deep=False))
        for name, value in params.items():
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = [
            f"{name}={value!r}"
            for name, value in self.get_params(deep=False).items()
            if repr(value) != repr(defaults[name].default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def _fit_features(self, X: Any) -> Array:
        """Check the training inputs, and remember their columns."""
        features = as_features(X, allow_nan=self._allow_nan)
        self.n_features_in_ = features.shape[1]
        self._columns = list(getattr(X, "columns", ()))
        return features

    def _check_fitted(self) -> None:
        if not hasattr(self, "n_features_in_"):
            raise ValueError(f"This {type(self).__name__} has not been fitted yet. Call .fit(X, y) first.")

    def _new_features(self, X: Any) -> Array:
        """Check that new inputs have the columns of the training inputs."""
        self._check_fitted()
        features = as_features(X, allow_nan=self._allow_nan)
        if features.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {features.shape[1]} columns, but this {type(self).__name__} was fitted on "
                f"{self.n_features_in_}. Pass the same features, in the same order."
            )
        columns = list(getattr(X, "columns", ()))
        if columns and self._columns and columns != self._columns:
            raise ValueError(
                f"X has the columns {listing(columns)}, but the training data had {listing(self._columns)}. "
                "Pass the same features, in the same order."
            )
        return features

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this, so the import costs nobody else anything.
        from sklearn import utils

        supervised = self._role != "transformer"
        return utils.Tags(
            estimator_type=self._role if supervised else None,
            target_tags=utils.TargetTags(required=supervised),
            transformer_tags=None if supervised else utils.TransformerTags(),
            classifier_tags=utils.ClassifierTags() if self._role == "classifier" else None,
            regressor_tags=utils.RegressorTags() if self._role == "regressor" else None,
            input_tags=utils.InputTags(allow_nan=self._allow_nan),
        )


def clone(model: Model, **params: Any) -> Model:
    """A copy with some parameters changed. A dtml estimator comes back unfitted; others are copied whole."""
    fresh: Any
    if isinstance(model, Estimator):
        fresh = type(model)(**{name: _clone_value(v) for name, v in model.get_params(deep=False).items()})
    else:
        fresh = copy.deepcopy(model)
    set_params(fresh, params)
    result: Model = fresh
    return result


def set_params(model: Any, params: dict[str, Any]) -> None:
    """Set parameters on any learner, be it only a student's class with `fit` and `predict`."""
    if hasattr(model, "set_params"):
        model.set_params(**params)
        return
    keywords = list(inspect.signature(type(model)).parameters)
    if set(params) & set(keywords) and all(hasattr(model, name) for name in keywords):
        # Its constructor may derive other attributes from these.
        type(model).__init__(model, **{name: params.get(name, getattr(model, name)) for name in keywords})
    for name, value in params.items():
        if not hasattr(model, name):
            raise ValueError(
                f"{type(model).__name__} has no parameter {name!r}. Store it as self.{name} in __init__."
            )
        setattr(model, name, value)


def role(model: Any) -> str | None:
    """Either "classifier" or "regressor", or None if the model gives no sign."""
    try:
        kind = getattr(model, "_role", None) or model.__sklearn_tags__().estimator_type
    except AttributeError:
        kind = None
    if kind in ("classifier", "regressor"):
        return str(kind)
    return "classifier" if hasattr(model, "classes_") or hasattr(model, "predict_proba") else None


def _clone_value(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_clone_value, value))
    return clone(value) if hasattr(value, "fit") else value
