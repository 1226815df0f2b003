"""Transformers and a learner, fitted as one, so that held-out rows cannot leak into any of them."""

import inspect
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, as_weights, label_array
from dtml.base.estimator import Estimator
from dtml.base.models import role, set_params
from dtml.base.protocols import can_be_fitted, stated_params
from dtml.base.rows import as_inputs, take

# The last step's methods that a pipeline offers: those that get transformed inputs, and those that take none.
ON_INPUTS = (
    *("predict", "predict_proba", "predict_log_proba", "decision_function", "transform", "score"),
    *("staged_predict", "staged_predict_proba"),
    *("kneighbors", "measure", "activations", "predictive", "posterior_curves", "predict_joint"),
)
WITHOUT_INPUTS = (
    "vote",
    "vote_for_each",
    "coef_path",
    "oob_risk",
    "leave_one_out_risk",
    "table",
    "inverse_transform",
)


class Pipeline(Estimator):
    """Pass X through each transformer in `steps`, and then to the last step.

    The pipeline stands in for its last step. It has that step's methods, its learned attributes, and its
    parameters under their own names. A parameter that only one earlier step has, such as the `degree` of
    PolynomialFeatures, goes by its own name too.
    """

    def __init__(self, steps: Sequence[Any]) -> None:
        self.steps = steps

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit each step on what the one before it puts out. A row of weight 0 shapes none of them."""
        if not isinstance(self.steps, list | tuple) or not self.steps:
            raise TypeError(
                f"steps must be a list, like [Standardize(), KNNClassifier()], not {self.steps!r}."
            )
        for step in self.steps:
            needed = "fit" if step is self.steps[-1] else "transform"
            if isinstance(step, type) or not hasattr(step, needed):
                raise TypeError(
                    f"The step {step!r} must be an object that has `{needed}`, like Standardize()."
                )
        rows = None if sample_weight is None else np.flatnonzero(as_weights(sample_weight, len(X)))
        for step in self.steps[:-1]:
            if rows is None or len(rows) == len(X):
                step.fit(X, y)
            else:
                step.fit(take(as_inputs(X), rows), None if y is None else label_array(y)[rows])
            X = step.transform(X)
        self.steps[-1].fit(X, y, **({} if sample_weight is None else {"sample_weight": sample_weight}))
        return self

    def _fitted_in_place(self) -> list[Any]:
        return list(_parts(self, set()))

    @property
    def _inner(self) -> Any:
        return self.steps[-1]

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        return np.asarray(self.fit(X, y).transform(X))

    def _flat(self) -> list[Any]:
        """The steps, with those of a pipeline at the end in its place."""
        *earlier, last = self.steps
        return [*earlier, *last._flat()] if isinstance(last, Pipeline) else list(self.steps)

    def _features(self, X: Any) -> Array:
        for step in self._flat()[:-1]:
            X = step.transform(X)
        return X

    def __getattr__(self, name: str) -> Any:
        # Looked up rather than defined, so that `predict_proba` exists only if the learner has it.
        steps = vars(self).get("steps")
        if name.startswith("_") or not isinstance(steps, list | tuple) or not steps:
            raise AttributeError(name)
        value = getattr(steps[0] if name == "n_features_in_" else self._owner(name), name)
        if not inspect.ismethod(value):
            return value
        if name == "after":  # an earlier stage of the learner still needs the same transformers
            return lambda stage: Pipeline([*self._flat()[:-1], value(stage)])
        if name in ON_INPUTS:
            return _bound(self, name, value)
        if name in WITHOUT_INPUTS:
            return value
        raise AttributeError(f"A Pipeline cannot tell if {name} takes inputs. Call it on .steps[-1] itself.")

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "steps" or name.startswith("_"):
            super().__setattr__(name, value)
        else:
            setattr(self._owner(name), name, value)

    def _owner(self, name: str) -> Any:
        """The step that a name refers to."""
        *earlier, last = self._flat()
        if hasattr(last, name):
            return last
        owners = [step for step in earlier if name in stated_params(step)]
        return owners[0] if len(owners) == 1 else last

    @property
    def _role(self) -> str:  # type: ignore[override]
        return role(self.steps[-1]) or "transformer"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        inner = {
            name: value
            for step in (self._flat() if deep else ())
            for name, value in stated_params(step).items()
            if self._owner(name) is step
        }
        return {**inner, "steps": self.steps}

    def set_params(self, **params: Any) -> Self:
        self.steps = params.pop("steps", self.steps)
        for step in self._flat() if params else ():
            if own := {name: value for name, value in params.items() if self._owner(name) is step}:
                set_params(step, own)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_in_")

    def __sklearn_tags__(self) -> Any:
        return self.steps[-1].__sklearn_tags__()


def _parts(thing: Any, seen: set[int]) -> Iterator[Any]:
    """Everything that can be fitted, in and below `thing`. Another library's steps may nest too."""
    if isinstance(thing, list | tuple):
        yield from (part for each in thing for part in _parts(each, seen))
    elif (
        isinstance(getattr(thing, "__dict__", None), dict) and can_be_fitted(thing) and id(thing) not in seen
    ):
        seen.add(id(thing))
        yield thing
        yield from _parts(list(vars(thing).values()), seen)


def last_step(model: Any) -> Any:
    """The learner at the end of a pipeline, or any other model itself."""
    return model._flat()[-1] if isinstance(model, Pipeline) else model


def _bound(pipeline: Pipeline, name: str, method: Any) -> Any:
    def call(X: Any, *args: Any, **keywords: Any) -> Any:
        return method(pipeline._features(X), *args, **keywords)

    call.__name__, call.__doc__ = name, method.__doc__
    return call
