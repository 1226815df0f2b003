"""A real outcome: a known curve plus noise."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from dtml.base.checks import Array, as_numbers, check_choice, check_number
from dtml.base.memory import blocks
from dtml.decision.custom import CustomLoss
from dtml.decision.losses import as_regression_loss
from dtml.decision.regression import PinballLoss, RegressionLoss, SquaredLoss, ZeroOneLoss
from dtml.decision.rules import apply_rule
from dtml.problems.noise import NOISES
from dtml.problems.problem import Problem, as_bounds

NODES = 2**13


def sine(x: Array) -> Array:
    return np.sin(2 * np.pi * x)


class CurveProblem(Problem):
    """x is uniform on `interval`, and y = curve(x) + sd · ε. The default curve is sin 2πx.

    `noise` is "gaussian", "skewed" or "heavy_tailed". Each has mean 0 and variance 1, so the three
    agree under squared loss and differ under the others.

    Conditional risks are closed forms under the built-in losses, and sums over the noise under any other.
    A model's risk averages them over 8,192 evenly spaced inputs. docs/true-risk.md gives its accuracy.
    """

    feature_names = ("x",)

    def __init__(
        self,
        curve: Callable[[Array], Any] = sine,
        noise: str = "gaussian",
        sd: float = 0.3,
        interval: tuple[float, float] = (0, 1),
    ) -> None:
        if not callable(curve):
            raise TypeError(f"curve must be a function of x, such as np.sin, but it is {curve!r}.")
        check_choice("noise", noise, NOISES)
        self.curve, self.noise, self._noise = curve, noise, NOISES[noise]
        self.sd = check_number("sd", sd, 0, strict=True)
        self.bounds = as_bounds(interval, 1, "interval")

    @cached_property
    def nodes(self) -> tuple[Array, Array]:
        low, high = self.bounds[0]
        return low + (high - low) * (np.arange(NODES)[:, None] + 0.5) / NODES, np.full(NODES, 1 / NODES)

    def mean(self, X: Any) -> Array:
        """E[y | x] for each row."""
        return as_numbers(apply_rule(self.curve, self._inputs(X)[:, 0]), "curve(x)")

    def conditional_density(self, X: Any, y: Any) -> Array:
        """p(y | x): a row for each input, and a column for each value in y."""
        offset = np.ravel(as_numbers(y, "y")) - self.mean(X)[:, None]
        return self._noise.density(offset / self.sd) / self.sd

    def resolve_loss(self, loss: Any = None) -> RegressionLoss:
        resolved = as_regression_loss(loss)
        if resolved == ZeroOneLoss(0):
            raise ValueError(
                "No prediction hits a continuous outcome exactly, so zero-one loss needs a tolerance: "
                "ZeroOneLoss(tolerance=0.1)."
            )
        return resolved

    def conditional_risk(self, X: Any, predictions: Any, loss: Any = None) -> Array:
        loss, noise, mean = self.resolve_loss(loss), self._noise, self.mean(X)
        a = (as_numbers(apply_rule(lambda _: predictions, mean), "predictions") - mean) / self.sd
        if isinstance(loss, CustomLoss):
            (errors, mass), rows = noise.nodes, blocks(len(a), 256)
            risks = [
                loss(mean[i, None] + self.sd * errors, (mean + self.sd * a)[i, None]) @ mass for i in rows
            ]
            return np.concatenate(risks)
        if isinstance(loss, SquaredLoss):
            return self.sd**2 * (1 + a**2)
        if isinstance(loss, ZeroOneLoss):
            t = loss.tolerance / self.sd
            return 1 - noise.below(a + t) + noise.below(a - t)
        too_low = noise.upper_mean(a) - a * (1 - noise.below(a))  # E max(ε − a, 0)
        too_high = too_low + a  # E max(a − ε, 0), since E ε = 0
        if isinstance(loss, PinballLoss):
            return loss.scale * self.sd * (loss.tau * too_low + (1 - loss.tau) * too_high)
        return self.sd * (too_low + too_high)

    def bayes_predict(self, X: Any, loss: Any = None) -> Array:
        loss, noise = self.resolve_loss(loss), self._noise
        if isinstance(loss, CustomLoss):
            # The best prediction depends on x only through the mean, so search at some means and interpolate.
            (errors, mass), mean = noise.nodes, self.mean(X)
            some = np.unique(np.quantile(mean, np.linspace(0, 1, 33), method="nearest"))
            return np.interp(mean, some, [loss.minimizer(m + self.sd * errors, mass) for m in some])
        if isinstance(loss, SquaredLoss):
            a = 0.0
        elif isinstance(loss, ZeroOneLoss):
            # The fullest window holds the mode, and the density is equally high at its two ends.
            t = loss.tolerance / self.sd
            a = _root(lambda a: noise.density(a - t) - noise.density(a + t), noise.mode - t, noise.mode + t)
        else:
            tau = loss.tau if isinstance(loss, PinballLoss) else 0.5
            a = _root(lambda a: noise.below(a) - tau, -1e4, 1e4)
        return self.mean(X) + self.sd * a

    def _draw(self, n: int, first: np.random.Generator, second: np.random.Generator) -> tuple[Array, Array]:
        X = first.uniform(self.bounds[0, 0], self.bounds[0, 1], size=(n, 1))
        return X, self.mean(X) + self.sd * self._noise.draw(n, second)

    def __repr__(self) -> str:
        return f"CurveProblem(noise={self.noise!r}, sd={self.sd:g})"


def _root(function: Callable[[Array], Array], low: float, high: float) -> float:
    """Where a function turns from negative to positive, by bisection."""
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if function(np.asarray(middle)) < 0 else (low, middle)
    return (low + high) / 2
