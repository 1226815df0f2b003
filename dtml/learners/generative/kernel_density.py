"""Kernel density classes: a small Gaussian on every example, in place of one large one for its class."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_number
from dtml.features.distances import distance_blocks
from dtml.learners.generative.bayes_theorem import GenerativeClassifier

FAINTEST = -600  # exp is slow where it underflows, and a vote of e⁻⁶⁰⁰ against 1 changes nothing


class KernelDensityClassifier(GenerativeClassifier):
    """p(x | k) is the average of N(x; xᵢ, σ²I) over the examples of class k, where σ is `bandwidth`.

    The bandwidth is in the features' own units, so put them on one scale first. It is the same as that
    of scikit-learn's KernelDensity. `decision_function` levels off at about ±600.
    """

    def __init__(self, bandwidth: float = 0.5, loss: Any = None) -> None:
        self.bandwidth = bandwidth
        self.loss = loss

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.bandwidth_ = check_number("bandwidth", self.bandwidth, 0, strict=True)
        self.X_, codes, weights = self._fit_sample(X, y, sample_weight)
        members = self._fit_prior(codes, weights)
        self._shares = members / members.sum(axis=0)  # each example's part in its class's average
        return self

    def _log_densities(self, X: Array) -> Array:
        return self._at_bandwidths([self.bandwidth_], X)[0]

    def _at_bandwidths(self, bandwidths: Sequence[float], X: Array) -> Array:
        """The log-densities for several bandwidths, from one pass over the distances."""
        densities = []
        for distances in distance_blocks(X, self.X_, "euclidean"):
            # Divide every kernel by the nearest example's, or far from the sample all would round to 0.
            exponents = -0.5 * distances**2
            exponents -= exponents.max(axis=1, keepdims=True)
            kernels = (np.exp(np.maximum(exponents / sigma / sigma, FAINTEST)) for sigma in bandwidths)
            densities.append([kernel @ self._shares for kernel in kernels])
        return np.log(np.concatenate(densities, axis=1))
