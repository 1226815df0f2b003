"""Naive Bayes: within a class, the features are taken to be independent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, as_discrete, check_number
from dtml.base.rounding import is_constant
from dtml.learners.generative.bayes_theorem import GenerativeClassifier, binary_as_difference

LEAST_VARIANCE = 1e-9  # a class's variance is at least this share of its column's


@dataclass(frozen=True, eq=False)
class Categorical:
    """p(xⱼ | y) for a discrete feature."""

    values: Array  # sorted
    probabilities: Array  # (values, classes)

    def log_density(self, x: Array) -> Array:
        """A row per class. A value that is not in the table gets log 1, from an extra row of zeros."""
        logs = np.vstack([np.log(self.probabilities), np.zeros(self.probabilities.shape[1])])
        row = np.searchsorted(self.values, x)
        found = np.append(self.values, np.nan)[row] == x
        return logs.T.take(np.where(found, row, -1), axis=1)


@dataclass(frozen=True, eq=False)
class Gaussian:
    """p(xⱼ | y) for a measured feature."""

    mean: Array  # (classes,)
    variance: Array

    def log_density(self, x: Array) -> Array:
        """A row per class. A missing value gets log 1."""
        mean, variance = self.mean[:, None], self.variance[:, None]
        logs = (x - mean) ** 2 / (-2 * variance) - np.log(2 * np.pi * variance) / 2
        logs[:, np.isnan(x)] = 0
        return logs


@dataclass(eq=False, repr=False)
class NaiveBayes(GenerativeClassifier):
    """P(y | x) is proportional to P(y) Πⱼ p(xⱼ | y), and each factor is fitted on its own.

    The columns whose positions are in `discrete` (or "all") are categories, and P(xⱼ = v | y) is
    (count of v in the class + smoothing) / (count of the class + smoothing · number of values).
    `smoothing=1` is Laplace's correction, and 0 is maximum likelihood. The prior is not smoothed.
    Every other column is Gaussian, with each class's own mean and maximum-likelihood variance.

    A value that is missing (NaN), a category that training never saw, and a constant column are left out
    of the product. `factors_` has the fitted factor of each column. If all are discrete with two values,
    and no probability is 0, there are `coef_` and `intercept_`. In scikit-learn the two kinds of factor
    are CategoricalNB, whose alpha is `smoothing`, and GaussianNB.
    """

    _allow_nan = True

    discrete: Sequence[int] | str = ()
    smoothing: float = 1
    loss: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        smoothing = check_number("smoothing", self.smoothing, 0)
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        discrete = as_discrete(self.discrete, X.shape[1])
        members = self._fit_prior(codes, weights)

        self.factors_: list[Categorical | Gaussian] = []
        for j, column in enumerate(X.T):
            known = np.flatnonzero(~np.isnan(column))
            x, in_class = column[known], members.take(known, axis=1)
            if j in discrete:
                # 1. Count each value in each class.
                values, which = np.unique(x, return_inverse=True)
                counts = np.column_stack([np.bincount(which, w, len(values)) for w in in_class])
                # 2. Smooth the counts, and turn them into shares.
                smoothed = counts + smoothing
                smoothed[:, smoothed.sum(axis=0) == 0] = 1  # a class with nothing to count: all values alike
                self.factors_.append(Categorical(values, smoothed / smoothed.sum(axis=0)))
            elif len(x) == 0 or is_constant(x):  # it cannot tell the classes apart, so its table is empty
                self.factors_.append(Categorical(np.empty(0), np.empty((0, len(members)))))
            else:
                self.factors_.append(fit_gaussian(x, in_class))
        return self

    def _log_joint(self, X: Array) -> Array:
        """log P(y) + Σⱼ log p(xⱼ | y). The inherited `predict_proba` turns these into P(y | x)."""
        # 3. Add logarithms, since a product of many small probabilities would round to 0.
        total = np.log(self.prior_)[:, None]
        for factor, x in zip(self.factors_, X.T, strict=True):
            total = total + factor.log_density(x)
        return total.T

    @property
    def coef_(self) -> Array:
        """w such that `decision_function` is w·x + b, for rows in which no value is missing or unseen."""
        return linear_form(self.prior_, self.factors_)[:, :-1]

    @property
    def intercept_(self) -> Array:
        """The b that goes with `coef_`."""
        return linear_form(self.prior_, self.factors_)[:, -1]


def fit_gaussian(x: Array, members: Array) -> Gaussian:
    """Each class's mean and variance. A class in which x is always missing borrows everyone's values."""
    shares = members.sum(axis=1) / members.sum()
    if not shares.all():
        members = np.where(shares[:, None] > 0, members, members.sum(axis=0))
    counts = members.sum(axis=1)
    mean = members @ x / counts
    variance = np.vecdot(members, (x - mean[:, None]) ** 2) / counts
    overall = shares @ (variance + (mean - shares @ mean) ** 2)  # within the classes, plus between them
    return Gaussian(mean, np.maximum(variance, LEAST_VARIANCE * overall))


def linear_form(prior: Array, factors: list[Categorical | Gaussian]) -> Array:
    """Rows of (w, b). A function of two values is the line through them, and a sum of lines is linear."""
    slopes, intercept = np.zeros((len(prior), len(factors))), np.log(prior)
    for j, factor in enumerate(factors):
        if isinstance(factor, Gaussian) or len(factor.values) > 2:
            raise AttributeError(
                f"This NaiveBayes has no linear weights, because column {j} is Gaussian or has more "
                "than two values. Every column must be in `discrete`, and take two values."
            )
        if not factor.probabilities.all():
            raise AttributeError(f"A zero count makes the weight of column {j} infinite. Use smoothing > 0.")
        if len(factor.values) == 2:
            (a, b), (at_a, at_b) = factor.values, np.log(factor.probabilities)
            slopes[:, j] = (at_b - at_a) / (b - a)
            intercept += at_a - slopes[:, j] * a
    return binary_as_difference(np.column_stack([slopes, intercept]))
