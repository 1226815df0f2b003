"""What every learner and transformer has in common. The conventions are scikit-learn's."""

import inspect
import sys
import warnings
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, ClassVar, Self

from dtml.base.checks import Array, as_features, check_choice, listing
from dtml.base.protocols import is_frame, stated_params


class FitWarning(UserWarning):
    """A fit finished, but not in the way that was asked for. An explorer shows it in its status line."""


def warn(message: str) -> None:
    """Give a FitWarning, in the name of the user's own line."""
    level = 1
    while sys._getframe(level).f_globals.get("__name__", "").startswith("dtml."):
        level += 1
    warnings.warn(message, FitWarning, stacklevel=level + 1)


def _all_or_nothing(fit: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(fit)
    def whole_fit(self: "Estimator", /, *args: Any, **keywords: Any) -> Any:
        before = [(vars(part), dict(vars(part))) for part in self._fitted_in_place()]
        try:
            return fit(self, *args, **keywords)
        except BaseException:
            for attributes, saved in before:
                attributes.clear()
                attributes.update(saved)
            raise

    return whole_fit


_signature: Callable[[type], inspect.Signature] = cache(inspect.signature)  # slow, and every clone asks


class Estimator:
    """The constructor only stores its keywords, so `@dataclass` can write it.

    `fit` sets the attributes that end in an underscore. If it fails or is interrupted, it changes nothing.
    """

    _role: ClassVar[str] = "transformer"
    _allow_nan: ClassVar[bool] = False
    n_features_in_: int

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "fit" in vars(cls):
            cls.fit = _all_or_nothing(vars(cls)["fit"])  # type: ignore[attr-defined]

    def _fitted_in_place(self) -> list[Any]:
        """The objects that `fit` changes."""
        return [self]

    @property
    def _inner(self) -> Any:
        """The learner that a wrapper decides with. Its loss is the wrapper's, unless that names its own."""
        return None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's keywords and their values. `deep` adds a wrapped learner's, as `learner__k`."""
        params = {name: getattr(self, name) for name in _signature(type(self)).parameters}
        for name, value in list(params.items()) if deep else ():
            params |= {f"{name}__{inner}": each for inner, each in stated_params(value).items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change keywords. Only a plug-in learner's `loss` takes effect without a new fit."""
        from dtml.base.models import clone  # which imports this file

        for name in params:
            own = name.partition("__")[0]
            check_choice(f"A parameter of {type(self).__name__}", own, self.get_params(deep=False))
        for name in sorted(params):  # a new `learner` comes before its `learner__k`
            own, _, inner = name.partition("__")
            setattr(self, own, clone(getattr(self, own), **{inner: params[name]}) if inner else params[name])
        return self

    def __repr__(self) -> str:
        defaults = _signature(type(self)).parameters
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
        self._columns = list(X.columns) if is_frame(X) else []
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
        columns = list(X.columns) if is_frame(X) else []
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
