"""Kernel density classes: a small Gaussian on every example, in place of one large one for its class."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_number
from dtml.features.distances import measurable, squared_distances
from dtml.learners.generative.bayes_theorem import GenerativeClassifier

LEAST_EXPONENT = -600  # exp is slow where it underflows, and a vote of e⁻⁶⁰⁰ against 1 changes nothing


@dataclass(eq=False, repr=False)
class KernelDensityClassifier(GenerativeClassifier):
    """p(x | k) is the average of N(x; xᵢ, σ²I) over the examples of class k, where σ is `bandwidth`.

    The bandwidth is in the features' own units, so put them on one scale first. It is the same as that
    of scikit-learn's KernelDensity. `decision_function` levels off at about ±600.
    """

    bandwidth: float = 0.5
    loss: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.bandwidth_ = check_number("bandwidth", self.bandwidth, 0, strict=True)
        self.X_, codes, weights = self._fit_sample(X, y, sample_weight)
        self._members = self._fit_prior(codes, weights) / weights.sum()
        return self

    def _log_joint(self, X: Array) -> Array:
        """P(k) times class k's average kernel is the sum of its kernels over n: each example casts a vote."""
        votes = []
        for squares in squared_distances(measurable(X), measurable(self.X_)):
            # Divide every kernel by the nearest example's, or far from the sample all would round to 0.
            squares -= squares.min(axis=1, keepdims=True)
            exponents = squares / (-2 * self.bandwidth_) / self.bandwidth_
            kernels = np.exp(np.maximum(exponents, LEAST_EXPONENT))
            votes.append(kernels @ self._members.T)
        return np.log(np.concatenate(votes))
