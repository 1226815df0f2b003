"""Handling any learner alike, be it ours, scikit-learn's, or a student's class with `fit` and `predict`."""

import copy
import dis
import inspect
import pickle
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from dtml.base.checks import Array
from dtml.base.estimator import Estimator
from dtml.base.protocols import (
    attributes,
    can_be_fitted,
    follows_scikit_learn,
    gives_probabilities,
    is_learner,
    scikit_learn_steps,
    stated_classes,
)

Model = TypeVar("Model")


def check_learner(learner: Any) -> None:
    if isinstance(learner, type):
        raise TypeError(f"A learner must be an object, not its class. Add brackets: {learner.__name__}().")
    if not is_learner(learner):
        raise TypeError(
            f"A learner needs `fit` and `predict`, like KNNClassifier(), but this is {learner!r}."
        )


def clone(model: Model, /, **params: Any) -> Model:
    """An unfitted copy, with some parameters changed."""
    fresh: Any
    if isinstance(model, Estimator):
        fresh = type(model)(**{name: _clone_value(v) for name, v in model.get_params(deep=False).items()})
    elif follows_scikit_learn(model):
        fresh = model.__sklearn_clone__()
    else:
        fresh = _without_fit(model)
    if params:
        set_params(fresh, params)
        if isinstance(model, Estimator) or follows_scikit_learn(model):
            fresh = clone(fresh)  # a subclass's constructor may derive other attributes from these
    result: Model = fresh
    return result


def _without_fit(model: Any) -> Any:
    """A student's class need not mark what it learned. So undo what its `fit` assigns or appends to."""
    copied = copy.deepcopy(model)
    state, keywords = attributes(copied), inspect.signature(type(model)).parameters
    state |= {name: clone(value) for name, value in state.items() if is_learner(value)}
    try:
        fresh = vars(type(model)(**{name: state[name] for name in keywords}))
    except Exception:  # it does not store its keywords as they were given
        fresh = None
    for name in (set(state) - set(keywords)) & _changed_by(getattr(type(model), "fit", None)):
        if fresh is None:
            state[name] = [] if isinstance(state[name], list) else state[name]
        elif name not in fresh:
            del state[name]
        elif not is_learner(fresh[name]):
            state[name] = fresh[name]
    return copied


def _changed_by(method: Any) -> set[str]:
    """The attributes that stand before `=`, `+=`, `.append` or `.extend` in its code."""
    steps = list(dis.get_instructions(method)) if inspect.isfunction(method) else []
    grown = {
        a.argval for a, b in pairwise(steps) if a.opname == "LOAD_ATTR" and b.argval in ("append", "extend")
    }
    return grown | {step.argval for step in steps if step.opname == "STORE_ATTR"}


def keywords_of(model: Any) -> dict[str, Any]:
    """The names that its constructor takes, with their defaults."""
    parameters = inspect.signature(type(model)).parameters.values()
    return {p.name: p.default for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


def set_params(model: Any, params: dict[str, Any]) -> None:
    """Also on a class that has no `set_params` of its own, and whose constructor derives other attributes."""
    keywords = keywords_of(model)
    if hasattr(model, "set_params"):
        model.set_params(**params)
        if follows_scikit_learn(model) or isinstance(model, Estimator):
            return
        params = {name: value for name, value in params.items() if name in keywords and hasattr(model, name)}
    if given := {name: value for name, value in params.items() if name in keywords}:
        _construct_again(model, given)
    for name in (name for name in params if name not in given):
        if not hasattr(model, name):
            raise ValueError(
                f"{type(model).__name__} has no parameter {name!r}. Store it as self.{name} in __init__."
            )
        setattr(model, name, params[name])


def _construct_again(model: Any, given: dict[str, Any]) -> None:
    """Make it what its constructor would make of these keywords, and of the others as they were."""
    kind, keywords = type(model), keywords_of(model)
    old = {name: getattr(model, name, default) for name, default in keywords.items()}
    others = [name for name in keywords if name not in given]
    unstored = [name for name in others if not hasattr(model, name)]
    hidden = len(inspect.signature(kind).parameters) > len(keywords)  # it takes **keywords too
    if not unstored and not hidden:
        kind.__init__(model, **old | given)
        if not (unstored := [name for name in others if not _alike(getattr(model, name), old[name])]):
            return
    elif all(value is not inspect.Parameter.empty for value in old.values()):
        # We cannot see what the other keywords were. It may not matter, or their defaults may be proved.
        was, new = vars(kind(**old)), vars(kind(**old | given))
        changed = [name for name in new if not _alike(was.get(name), new[name])]
        if set(changed) <= set(given) or (
            all(_alike(was.get(name), getattr(model, name, None)) for name in changed)
            and all(_shows(kind, old, name, changed) for name in unstored)
        ):
            vars(model).update({name: new[name] for name in changed})
            return
    name = (unstored or list(keywords))[0]
    raise ValueError(
        f"To change {', '.join(given)}, {kind.__name__} must be constructed again, but it does not keep its "
        f"keywords as they were given. Store each in __init__, as in self.{name} = {name}."
    )


def _shows(kind: type, keywords: dict[str, Any], name: str, changed: list[str]) -> bool:
    """Whether another value of this keyword would have shown in these attributes."""
    if not isinstance(keywords[name], int | float):
        return False
    one, other = (vars(kind(**keywords | {name: keywords[name] + step})) for step in (0, 1))
    return not all(_alike(one.get(each), other.get(each)) for each in changed)


def _alike(a: Any, b: Any) -> bool:
    return a is b or (_pickled(a) or False) == _pickled(b)


def _pickled(value: Any) -> bytes | None:
    try:
        return pickle.dumps(value)
    except Exception:  # such as a lambda
        return None


def role(model: Any) -> str | None:
    """Either "classifier" or "regressor", or None if the model gives no sign."""
    try:
        kind = getattr(model, "_role", None) or model.__sklearn_tags__().estimator_type
    except AttributeError:
        kind = None
    if kind in ("classifier", "regressor"):
        return str(kind)
    return "classifier" if stated_classes(model) is not None or gives_probabilities(model) else None


def layers(model: Any) -> list[Any]:
    """A model, the learner that it wraps, the one inside that, and so on."""
    if isinstance(model, Estimator):
        inner = model._inner
    elif steps := scikit_learn_steps(model):
        inner = steps[-1]
    else:  # scikit-learn's names for it, and ours
        found = (
            getattr(model, name, None) for name in ("best_estimator_", "estimator", "regressor", "learner")
        )
        inner = next((each for each in found if can_be_fitted(each)), None)
    return [model] if inner is None or isinstance(inner, type) else [model, *layers(inner)]


def classes_of(model: Any, y: Array) -> Array:
    """The columns of a classifier's probabilities. A student's may not say: they are then those of its y."""
    return np.unique(y) if stated_classes(model) is None else np.asarray(model.classes_)


def fit_copy(learner: Any, X: Any, y: Array, weights: Array | None = None, /, **params: Any) -> Any:
    """A fitted clone. Weights of 1 are not passed on, since not every learner takes weights."""
    model = clone(learner, **params)
    model.fit(X, y, **({} if weights is None or (weights == 1).all() else {"sample_weight": weights}))
    return model


def _clone_value(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_clone_value, value))
    return clone(value) if can_be_fitted(value) else value
