"""Three shapes of noise ε, each with mean 0 and variance 1, and each known in closed form."""

import math
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from dtml.base.checks import Array


class Noise(ABC):
    mode = 0.0

    @abstractmethod
    def draw(self, n: int, rng: np.random.Generator) -> Array: ...

    @abstractmethod
    def density(self, a: Array) -> Array: ...

    @abstractmethod
    def below(self, a: Array) -> Array:
        """P(ε ≤ a)."""

    @abstractmethod
    def upper_mean(self, a: Array) -> Array:
        """E[ε; ε > a], the integral of ε · density from a upwards."""

    @cached_property
    def nodes(self) -> tuple[Array, Array]:
        """For a loss with no closed form: the mean of ε in each of up to 800 slices, and their masses."""
        edges = 0.5 * np.sinh(np.linspace(-5.5, 5.5, 801))  # narrow in the middle, and out to ±61
        mass, total = np.diff(self.below(edges)), -np.diff(self.upper_mean(edges))
        kept = mass > 1e-11
        return total[kept] / mass[kept], mass[kept] / mass[kept].sum()


class Gaussian(Noise):
    def draw(self, n: int, rng: np.random.Generator) -> Array:
        return rng.standard_normal(n)

    def density(self, a: Array) -> Array:
        return np.exp(-0.5 * a**2) / math.sqrt(2 * math.pi)

    def below(self, a: Array) -> Array:
        return 0.5 * np.vectorize(math.erfc, otypes=[float])(-a / math.sqrt(2))

    def upper_mean(self, a: Array) -> Array:
        return self.density(a)


class Skewed(Noise):
    """(t − 2) / √2, where t has the gamma density t e^(−t): a long tail upwards and none downwards."""

    mode = -1 / math.sqrt(2)

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        return (rng.standard_gamma(2, n) - 2) / math.sqrt(2)

    def _t(self, a: Array) -> Array:
        return np.maximum(math.sqrt(2) * a + 2, 0)

    def density(self, a: Array) -> Array:
        t = self._t(a)
        return math.sqrt(2) * t * np.exp(-t)

    def below(self, a: Array) -> Array:
        t = self._t(a)
        return 1 - (1 + t) * np.exp(-t)

    def upper_mean(self, a: Array) -> Array:
        t = self._t(a)
        return t**2 * np.exp(-t) / math.sqrt(2)


class HeavyTailed(Noise):
    """Student's t with 5 degrees of freedom: the fewest at which a squared error has a finite variance."""

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        return rng.standard_t(5, n) * math.sqrt(3 / 5)

    def density(self, a: Array) -> Array:
        return 8 / (3 * math.pi * math.sqrt(3)) / (1 + a**2 / 3) ** 3

    def below(self, a: Array) -> Array:
        angle = np.arctan(a / math.sqrt(3))
        cos = np.cos(angle)
        return 0.5 + (angle + np.sin(angle) * (cos + 2 / 3 * cos**3)) / math.pi

    def upper_mean(self, a: Array) -> Array:
        return (3 + a**2) / 4 * self.density(a)


NOISES = {"gaussian": Gaussian(), "skewed": Skewed(), "heavy_tailed": HeavyTailed()}
