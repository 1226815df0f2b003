"""Surrogate losses: stand-ins for the 0/1 loss that have a slope to follow.

Each is a function φ of the margin m = y · f(x), where y is ±1 and f(x) is a score. The margin is positive
when the score has the right sign.

At an input where P(y = 1 | x) = η, a score f has the conditional risk η φ(f) + (1 − η) φ(−f). The score
that minimizes it is what a learner with unlimited data and freedom would give.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dtml.base.checks import Array, as_numbers, check_choice, show

FARTHEST = 50.0  # the search for a minimizer goes no further from 0


class Surrogate(ABC):
    def __call__(self, margin: Any) -> Array:
        """φ(m) for each margin."""
        return self._value(as_numbers(margin, "margin"))

    def gradient(self, margin: Any) -> Array:
        """φ′(m) for each margin. At a corner it is the slope on the left."""
        return self._slope(as_numbers(margin, "margin"))

    def conditional_risk(self, eta: Any, score: Any) -> Array:
        """η φ(f) + (1 − η) φ(−f). The probabilities and the scores are broadcast against each other."""
        p, f = _as_eta(eta), as_numbers(score, "score")
        if any(1 not in (a, b) and a != b for a, b in zip(p.shape[::-1], f.shape[::-1], strict=False)):
            raise ValueError(f"eta has shape {p.shape} and score {f.shape}. Give one score for each eta.")
        return p * self._value(f) + (1 - p) * self._value(-f)

    def minimizer(self, eta: Any) -> Array:
        """The score of least conditional risk for each η. Of several, it is the one nearest to 0.

        Under the logistic and the exponential loss it is infinite at η = 0 and 1.
        """
        return self._minimizer(_as_eta(eta))

    def regret(self, eta: Any, score: Any) -> Array:
        """The conditional risk of a score, minus that of the minimizer.

        For a convex φ, ψ(θ) = regret((1 + θ) / 2, 0) gives the bound ψ(0/1 regret) ≤ mean regret.
        """
        best = np.nan_to_num(self.minimizer(eta), posinf=FARTHEST, neginf=-FARTHEST)
        return np.maximum(self.conditional_risk(eta, score) - self.conditional_risk(eta, best), 0)

    def probability(self, score: Any) -> Array:
        """The η whose minimizer is this score: the inverse link. The hinge and the perceptron have none."""
        trial = np.array([0.51, 0.6, 0.7, 0.8, 0.9, 0.99])
        if not np.allclose(self._balance(self.minimizer(trial)), trial, atol=1e-3):
            raise ValueError(
                "This surrogate gives the same score to many values of η, so a score does not tell the "
                "probability. Learn it from held-out rows, with dtml.CalibratedClassifier."
            )
        return self._balance(as_numbers(score, "score"))

    def _balance(self, f: Array) -> Array:
        """The η at which the conditional risk is level at f: η φ′(f) = (1 − η) φ′(−f)."""
        up, down = self._slope(f), self._slope(-f)
        eta = np.divide(down, up + down, out=np.array((1 + np.sign(f)) / 2), where=up + down != 0)
        return np.clip(eta, 0, 1) + 0.0

    @abstractmethod
    def _value(self, m: Array) -> Array: ...

    @abstractmethod
    def _slope(self, m: Array) -> Array: ...

    @abstractmethod
    def _minimizer(self, eta: Array) -> Array: ...


def _as_eta(eta: Any) -> Array:
    p = as_numbers(eta, "eta")
    if (outside := (p < 0) | (p > 1)).any():
        raise ValueError(f"eta is a probability, from 0 to 1, but it holds {p[outside][0]:g}.")
    return p


def _log_odds(eta: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(eta) - np.log(1 - eta)


@dataclass(frozen=True)
class HingeSurrogate(Surrogate):
    """max(0, 1 − m). It ignores an example once its margin is above 1."""

    def _value(self, m: Array) -> Array:
        return np.maximum(0, 1 - m)

    def _slope(self, m: Array) -> Array:
        return np.where(m <= 1, -1.0, 0.0)

    def _minimizer(self, eta: Array) -> Array:
        return np.sign(2 * eta - 1)


@dataclass(frozen=True)
class SquaredSurrogate(Surrogate):
    """(1 − m)², which is (y − f)². It also charges for margins above 1."""

    def _value(self, m: Array) -> Array:
        return (1 - m) ** 2

    def _slope(self, m: Array) -> Array:
        return 2 * (m - 1)

    def _minimizer(self, eta: Array) -> Array:
        return 2 * eta - 1


@dataclass(frozen=True)
class ExponentialSurrogate(Surrogate):
    """exp(−m). One bad mistake can outweigh all the other examples. Below m = −700 it is held constant."""

    def _value(self, m: Array) -> Array:
        return np.exp(np.minimum(-m, 700))  # a little further, it would overflow

    def _slope(self, m: Array) -> Array:
        return -self._value(m)

    def _minimizer(self, eta: Array) -> Array:
        return _log_odds(eta) / 2


@dataclass(frozen=True)
class LogisticSurrogate(Surrogate):
    """ln(1 + exp(−m)): minus the logarithm of the probability that logistic regression gives the label."""

    def _value(self, m: Array) -> Array:
        return np.logaddexp(0, -m)

    def _slope(self, m: Array) -> Array:
        return -np.exp(-np.logaddexp(0, m))  # −1 / (1 + exp(m)), without overflow

    def _minimizer(self, eta: Array) -> Array:
        return _log_odds(eta)


@dataclass(frozen=True)
class PerceptronSurrogate(Surrogate):
    """max(0, −m). Only mistakes cost anything, so f = 0 already minimizes it. To learn, use Perceptron."""

    def _value(self, m: Array) -> Array:
        return np.where(m < 0, -m, 0.0)

    def _slope(self, m: Array) -> Array:
        return np.where(m <= 0, -1.0, 0.0)

    def _minimizer(self, eta: Array) -> Array:
        return np.zeros_like(eta)


@dataclass(frozen=True)
class CustomSurrogate(Surrogate):
    """Your own function of an array of margins, with the methods of the other surrogates.

    If it has no `gradient` method, its slope is measured. Its minimizer is searched for between −50 and 50,
    to five decimals. If the function is not convex, that minimum may be a local one.

    >>> squared_hinge = CustomSurrogate(lambda m: np.maximum(0, 1 - m) ** 2)
    >>> float(squared_hinge.minimizer(0.8))
    0.6
    """

    function: Callable[[Array], Any]

    def _value(self, m: Array) -> Array:
        return _one_per_margin(self.function, m, "surrogate")

    def _slope(self, m: Array) -> Array:
        if hasattr(self.function, "gradient"):
            return _one_per_margin(self.function.gradient, m, "surrogate.gradient")
        h = 1e-8 * (1 + np.abs(m))
        return (self._value(m + h) - self._value(m - h)) / (2 * h)

    def _minimizer(self, eta: Array) -> Array:
        # Swapping the classes negates the score, so search for the likelier class only.
        p = np.maximum(eta, 1 - eta)
        f = np.zeros_like(eta)
        for step in FARTHEST / 2.0 ** np.arange(1, 28):  # bisection: go downhill, half as far each time
            up, down = p * self._slope(f), (1 - p) * self._slope(-f)
            level = np.abs(up - down) <= 1e-6 * np.abs(up)  # as far as a measured slope can tell
            f = f + step * np.where(level, -np.sign(f), np.sign(down - up))
        return (np.sign(2 * eta - 1) * f).round(5) + 0.0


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
        return CustomSurrogate(surrogate)
    if not isinstance(surrogate, str):
        raise TypeError(f"surrogate must be a name or a function of the margin, but it is {show(surrogate)}.")
    check_choice("surrogate, if it is not a function of the margin,", surrogate, NAMED)
    return NAMED[surrogate]
