"""What dtml looks for in an object that may not be its own: a student's class, scikit-learn's, or a frame.

These share no base class with ours, so they are known by what they have. `isinstance` with a Protocol will
not do, since from Python 3.12 on it overlooks the methods that a pipeline takes from its last step.
"""

from typing import Any, Protocol, TypeGuard

from numpy.typing import ArrayLike


class Learner(Protocol):
    def fit(self, X: Any, y: Any, /) -> Any: ...

    def predict(self, X: Any, /) -> ArrayLike: ...


class Probabilistic(Protocol):
    def predict_proba(self, X: Any, /) -> Any:
        """(n, classes), in the order of `classes_`, or else in that of the sorted training labels."""


class Scoring(Protocol):
    def decision_function(self, X: Any, /) -> Any:
        """(n,) and positive for the second of two classes, or else (n, classes)."""


class ScikitLearnEstimator(Protocol):
    def __sklearn_clone__(self) -> Any: ...


def can_be_fitted(thing: Any) -> bool:
    """A learner or a transformer."""
    return hasattr(thing, "fit")


def is_learner(thing: Any) -> TypeGuard[Learner]:
    return can_be_fitted(thing) and hasattr(thing, "predict") and not isinstance(thing, type)


def gives_probabilities(model: Any) -> TypeGuard[Probabilistic]:
    return hasattr(model, "predict_proba")


def gives_scores(model: Any) -> TypeGuard[Scoring]:
    return hasattr(model, "decision_function")


def stated_classes(model: Any) -> Any:
    """A fitted classifier's `classes_`, or None. A student's need not have them."""
    return getattr(model, "classes_", None)


def stated_params(model: Any) -> dict[str, Any]:
    """Those that it lists, with any wrapped learner's. A student's class may list none."""
    return dict(model.get_params()) if hasattr(model, "get_params") and not isinstance(model, type) else {}


def attributes(thing: Any) -> dict[str, Any]:
    """Those that it holds itself, and does not take from a wrapped learner or from its class."""
    return getattr(thing, "__dict__", {})


def follows_scikit_learn(model: Any) -> TypeGuard[ScikitLearnEstimator]:
    """It derives from scikit-learn's base class, so it can clone itself."""
    return hasattr(model, "__sklearn_clone__")


def scikit_learn_steps(model: Any) -> list[Any]:
    """Those of a scikit-learn pipeline. Anything else has none."""
    return list(getattr(model, "named_steps", {}).values())


def library_of(thing: Any) -> str:
    """The package that its class comes from, such as "dtml" or "sklearn". A subclass is its author's."""
    return type(thing).__module__.partition(".")[0]


def is_frame(X: Any) -> bool:
    """A table with named columns, of any library."""
    return hasattr(X, "columns")


def is_pandas(X: Any) -> bool:
    """A frame or a series, whose rows are named too."""
    return hasattr(X, "iloc")
