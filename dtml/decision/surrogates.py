"""Surrogate losses: stand-ins for the 0/1 loss that have a slope to follow.

Each is a function φ of the margin m = y · f(x), where y is ±1 and f(x) is a score. The margin is positive
when the score has the right sign.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtml.base.checks import Array, as_numbers, check_choice, show


class Surrogate(ABC):
    def __call__(self, margin: Any) -> Array:
        """φ(m) for each margin."""
        return np.asarray(self._value(as_numbers(margin, "margin")))

    def gradient(self, margin: Any) -> Array:
        """φ′(m) for each margin. At a corner it is the slope on the left."""
        return np.asarray(self._slope(as_numbers(margin, "margin")))

    @abstractmethod
    def _value(self, m: Array) -> Any: ...

    @abstractmethod
    def _slope(self, m: Array) -> Any: ...


@dataclass(frozen=True)
class HingeSurrogate(Surrogate):
    """max(0, 1 − m). It ignores an example once its margin is above 1."""

    def _value(self, m: Array) -> Any:
        return np.maximum(0, 1 - m)

    def _slope(self, m: Array) -> Any:
        return np.where(m <= 1, -1.0, 0.0)


@dataclass(frozen=True)
class SquaredSurrogate(Surrogate):
    """(1 − m)², which is (y − f)². It also charges for margins above 1."""

    def _value(self, m: Array) -> Any:
        return (1 - m) ** 2

    def _slope(self, m: Array) -> Any:
        return 2 * (m - 1)


@dataclass(frozen=True)
class ExponentialSurrogate(Surrogate):
    """exp(−m). One bad mistake can outweigh all the other examples. Below m = −700 it is held constant."""

    def _value(self, m: Array) -> Any:
        return np.exp(np.minimum(-m, 700))  # a little further, it would overflow

    def _slope(self, m: Array) -> Any:
        return -self._value(m)


@dataclass(frozen=True)
class LogisticSurrogate(Surrogate):
    """ln(1 + exp(−m)): minus the logarithm of the probability that logistic regression gives the label."""

    def _value(self, m: Array) -> Any:
        return np.logaddexp(0, -m)

    def _slope(self, m: Array) -> Any:
        return -np.exp(-np.logaddexp(0, m))  # −1 / (1 + exp(m)), without overflow


@dataclass(frozen=True)
class PerceptronSurrogate(Surrogate):
    """max(0, −m). Only mistakes cost anything, so the score f = 0 already minimizes it."""

    def _value(self, m: Array) -> Any:
        return np.where(m < 0, -m, 0.0)

    def _slope(self, m: Array) -> Any:
        return np.where(m <= 0, -1.0, 0.0)


@dataclass(frozen=True)
class _OwnSurrogate(Surrogate):
    """A user's function of the margin. If it has no `gradient` method, its slope is measured."""

    function: Callable[[Array], Any]

    def _value(self, m: Array) -> Any:
        return _one_per_margin(self.function, m, "surrogate")

    def _slope(self, m: Array) -> Any:
        if hasattr(self.function, "gradient"):
            return _one_per_margin(self.function.gradient, m, "surrogate.gradient")
        h = 1e-8 * (1 + np.abs(m))
        return (self._value(m + h) - self._value(m - h)) / (2 * h)


def _one_per_margin(function: Callable[[Array], Any], m: Array, name: str) -> Array:
    advice = f"{name} must take one array of margins and return a number for each, like np.maximum(0, 1 - m)"
    try:
        result = np.asarray(function(m.copy()), dtype=float)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{advice}, but it failed: {error}") from error
    if result.shape != m.shape:
        raise ValueError(f"{advice}, but for the shape {m.shape} it returned the shape {result.shape}.")
    return result


NAMED: dict[str, Surrogate] = {
    "hinge": HingeSurrogate(),
    "squared": SquaredSurrogate(),
    "exponential": ExponentialSurrogate(),
    "logistic": LogisticSurrogate(),
    "perceptron": PerceptronSurrogate(),
}


def as_surrogate(surrogate: Any) -> Surrogate:
    """A surrogate from its name, itself, or a function of the margin."""
    if isinstance(surrogate, Surrogate):
        return surrogate
    if isinstance(surrogate, type):
        raise TypeError(f"surrogate needs an object, not its class. Add brackets: {surrogate.__name__}().")
    if callable(surrogate):
        return _OwnSurrogate(surrogate)
    if not isinstance(surrogate, str):
        raise TypeError(f"surrogate must be a name or a function of the margin, but it is {show(surrogate)}.")
    check_choice("surrogate, if it is not a function of the margin,", surrogate, NAMED)
    return NAMED[surrogate]
