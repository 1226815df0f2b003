"""The Fisher kernel: two inputs are alike if they would pull a model's parameters the same way."""

from collections.abc import Callable, Sized
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, as_numbers, one_per_row
from dtml.features.transformer import Transformer


@dataclass(eq=False, repr=False)
class FisherScores(Transformer):
    """Features whose dot product is the Fisher kernel, g(x)ᵀ I⁻¹ g(x′). Follow them with a linear SVM.

    g(x) is the gradient in θ of log p(x | θ), and the information I is the mean of g gᵀ over the training
    inputs. `log_density(X, theta)` gives log p for each input, which may be anything: rows, texts, sequences.
    `theta` lists the parameters, or is a function that estimates them from the training inputs.

    The gradient is numerical, with steps of 1e-5 times each parameter's size, and 1e-7 at least. A
    combination of parameters that changes nothing is left out.
    """

    log_density: Callable[[Any, Array], Any]
    theta: Any

    def fit(self, X: Any, y: Any = None) -> Self:
        if not callable(self.log_density):
            raise TypeError(f"log_density must be a function of X and theta, not {self.log_density!r}.")
        self.theta_ = np.array(as_numbers(self.theta(X) if callable(self.theta) else self.theta, "theta"))
        if self.theta_.ndim != 1 or not len(self.theta_):
            raise ValueError(f"theta must be a flat list of numbers, but its shape is {self.theta_.shape}.")
        _, singular, directions = np.linalg.svd(self._changes(X), full_matrices=False)
        real = singular > 1e-12 * np.linalg.norm(self._log_p(X, self.theta_))  # the others are rounding
        if not real.any():
            raise ValueError("log_density does not change with theta on these inputs, so every score is 0.")
        self._whiten = directions[real].T * np.sqrt(len(X)) / singular[real]  # a square root of I⁻¹
        self.n_features_in_ = 1  # the input, whatever it is
        return self

    def transform(self, X: Any) -> Array:
        self._check_fitted()
        return self._changes(X) @ self._whiten

    def _changes(self, X: Any) -> Array:
        """g(x), times a step for each parameter. There is no need to divide by it: I⁻¹ cancels any units."""
        theta, steps = self.theta_, np.diag(1e-5 * np.maximum(np.abs(self.theta_), 0.01))
        return np.column_stack(
            [self._log_p(X, theta + step) - self._log_p(X, theta - step) for step in steps]
        )

    def _log_p(self, X: Any, theta: Array) -> Array:
        if isinstance(X, str) or not isinstance(X, Sized) or not len(X):
            raise TypeError(f"X must be a list of one or more inputs, but it is {X!r}.")
        name = "log_density(X, theta)"
        return one_per_row(as_numbers(self.log_density(X, theta), name), len(X), name)
