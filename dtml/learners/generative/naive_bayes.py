"""Naive Bayes: within a class, the features are taken to be independent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, as_discrete, check_number
from dtml.base.rounding import is_constant
from dtml.learners.generative.bayes_theorem import GenerativeClassifier, against_first

NARROWEST = 1e-9  # a class's variance is at least this share of its column's


class NaiveBayes(GenerativeClassifier):
    """P(y | x) is proportional to P(y) Πⱼ p(xⱼ | y), and each factor is fitted on its own.

    The columns whose positions are in `discrete` (or "all") are categories, and P(xⱼ = v | y) is
    (count of v in the class + smoothing) / (count of the class + smoothing · number of values).
    `smoothing=1` is Laplace's correction, and 0 is maximum likelihood. The prior is not smoothed.
    Every other column is Gaussian, with each class's own mean and maximum-likelihood variance.

    A value that is missing (NaN), or a category that training never saw, is left out of the product.
    `factors_` has the fitted factor of each column. In scikit-learn the two kinds are CategoricalNB,
    whose alpha is `smoothing`, and GaussianNB.
    """

    _allow_nan = True

    def __init__(self, discrete: Sequence[int] | str = (), smoothing: float = 1, loss: Any = None) -> None:
        self.discrete = discrete
        self.smoothing = smoothing
        self.loss = loss

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        smoothing = check_number("smoothing", self.smoothing, 0)
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        discrete = as_discrete(self.discrete, X.shape[1])
        members = self._fit_prior(codes, weights).T  # a row per class

        self.factors_: list[Frequencies | Bell] = []
        for j, column in enumerate(X.T):
            x, mine = _known(column, members)
            if j in discrete:
                self.factors_.append(_count(x, mine, smoothing))
            elif len(x) == 0 or is_constant(x):  # no bell fits, and it cannot tell classes apart anyway
                self.factors_.append(_count(x[:0], mine[:, :0], smoothing))
            else:
                self.factors_.append(_measure(x, mine))
        return self

    def _log_densities(self, X: Array) -> Array:
        total = np.zeros((len(X), len(self.classes_)), order="F")  # each class's column in one piece
        for factor, column in zip(self.factors_, X.T, strict=True):
            total += factor.log_density(column)
        return total

    @property
    def coef_(self) -> Array:
        """w such that `decision_function` is w·x + b, if every feature is discrete with two values.

        That holds for rows in which no value is missing or unseen.
        """
        return self._linear_form()[:, :-1]

    @property
    def intercept_(self) -> Array:
        """The b that goes with `coef_`."""
        return self._linear_form()[:, -1]

    def _linear_form(self) -> Array:
        """A function of two values is a straight line through them, and a sum of lines is linear."""
        if not hasattr(self, "factors_"):
            raise AttributeError("This NaiveBayes has not been fitted yet. Call .fit(X, y) first.")
        slopes, intercept = np.zeros((len(self.classes_), len(self.factors_))), np.log(self.prior_)
        for j, factor in enumerate(self.factors_):
            if isinstance(factor, Bell) or len(factor.values) > 2:
                raise AttributeError(
                    f"This NaiveBayes has no linear weights, because column {j} is Gaussian or has more "
                    "than two values. Every column must be in `discrete`, and take two values."
                )
            if not factor.probabilities.all():
                raise AttributeError(
                    f"A zero count makes the weight of column {j} infinite. Use smoothing > 0."
                )
            if len(factor.values) == 2:
                (a, b), (at_a, at_b) = factor.values, np.log(factor.probabilities)
                slopes[:, j] = (at_b - at_a) / (b - a)
                intercept += at_a - slopes[:, j] * a
        return against_first(np.column_stack([slopes, intercept]))


@dataclass(frozen=True, eq=False)
class Frequencies:
    """A discrete feature."""

    values: Array  # sorted
    probabilities: Array  # P(value | class): (values, classes)

    def log_density(self, x: Array) -> Array:
        # A last row of zeros, log 1, is for the values that are not in the table.
        logs = np.vstack([np.log(self.probabilities), np.zeros(self.probabilities.shape[1])])
        row = np.searchsorted(self.values, x)
        found = np.append(self.values, np.nan)[row] == x
        return logs.T.take(np.where(found, row, -1), axis=1).T


@dataclass(frozen=True, eq=False)
class Bell:
    """A Gaussian feature, with an entry for each class."""

    mean: Array
    variance: Array

    def log_density(self, x: Array) -> Array:
        mean, variance = self.mean[:, None], self.variance[:, None]
        logs = (x - mean) ** 2 / (-2 * variance) - np.log(2 * np.pi * variance) / 2
        logs[:, np.isnan(x)] = 0
        return logs.T


def _known(x: Array, members: Array) -> tuple[Array, Array]:
    """A column and the classes' weights, without the examples in which it is missing."""
    x = np.ascontiguousarray(x)
    known = ~np.isnan(x)
    return (x, members) if known.all() else (x[known], members[:, known])


def _count(x: Array, members: Array, smoothing: float) -> Frequencies:
    values = np.unique(x)
    row = np.searchsorted(values, x)
    counts = np.column_stack([np.bincount(row, weights, len(values)) for weights in members]) + smoothing
    counts[:, counts.sum(axis=0) == 0] = 1  # a class with nothing to count: as with any smoothing above 0
    return Frequencies(values, counts / counts.sum(axis=0))


def _measure(x: Array, members: Array) -> Bell:
    counts = members.sum(axis=1)
    shares = counts / counts.sum()
    if not counts.all():  # a class in which x is always missing borrows everyone's values
        members = np.where(counts[:, None] > 0, members, members.sum(axis=0))
        counts = members.sum(axis=1)
    mean = members @ x / counts
    variance = np.einsum("ki,ki->k", members, (x - mean[:, None]) ** 2) / counts

    # The column's variance is that within the classes plus that between them.
    overall = shares @ (variance + (mean - shares @ mean) ** 2)
    return Bell(mean, np.maximum(variance, NARROWEST * overall))
