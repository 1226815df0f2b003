"""Discriminant analysis: each class is a Gaussian. LDA gives them one covariance, and QDA one each."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_number, show
from dtml.base.estimator import warn
from dtml.base.memory import WORKING, check_memory
from dtml.base.rounding import is_constant
from dtml.learners.generative.bayes_theorem import GenerativeClassifier, binary_as_difference

FLAT = 1e-10  # a variance below this share of the pooled one is rounding error


def covariance(deviations: Array, weights: Array, means: int) -> Array:
    """Σᵢ (xᵢ − μ)(xᵢ − μ)ᵀ / (n − means): each mean that was fitted to the same rows uses up one of them."""
    return (deviations.T * weights) @ deviations / max(weights.sum() - means, 1)


def whitening(covariance: Array, variances: Array, means: Array) -> tuple[Array, bool]:
    """W with W Wᵀ = Σ⁻¹, so that x @ W has variance 1 in every direction.

    W leaves out the directions in which Σ is flat beside the features' `variances`. That loses nothing if a
    column is constant or is determined by the others. The second result says whether `means` differ there.
    """
    scale = np.sqrt(np.where(variances > 0, variances, np.inf))
    eigenvalues, axes = np.linalg.eigh(covariance / np.outer(scale, scale))
    axes, flat = axes / scale[:, None], eigenvalues < FLAT
    gaps = (means - means[0]) @ axes[:, flat]
    return axes[:, ~flat] / np.sqrt(eigenvalues[~flat]), bool((gaps**2 > 100 * FLAT).any())


@dataclass(eq=False, repr=False)
class _Discriminant(GenerativeClassifier):
    shrinkage: float = 0
    loss: Any = None

    def _check(self, X: Any, y: Any, sample_weight: Any, *, pooled: bool) -> tuple[Array, Array, Array]:
        """X, each row's class, and its weight as a number of copies."""
        check_number("shrinkage", self.shrinkage, 0, 1)
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        d, matrices = X.shape[1], 1 if pooled else len(self.classes_)
        what = f"The covariances of {d:,} features"
        check_memory(matrices * d**2, what, "Use fewer, or NaiveBayes.", WORKING)
        return X, codes, weights / min(weights.min(), 1)

    def _deviations(self, X: Array, means: Array, codes: Array, weights: Array) -> tuple[Array, Array]:
        """Each row minus its class's mean, and each feature's pooled variance.

        A feature that varies only between the classes gets the variance of their means instead.
        """
        deviations = X - means[codes]
        for k in range(len(self.classes_)):  # 0.1, 0.1, 0.1 do not quite equal their computed mean
            deviations[np.ix_(codes == k, is_constant(X[codes == k]))] = 0
        within = weights @ deviations**2 / max(weights.sum() - len(self.classes_), 1)
        return deviations, np.where(within > 0, within, means.var(axis=0) * ~is_constant(X))


class LDA(_Discriminant):
    """Linear discriminant analysis: p(x | k) is N(μₖ, Σ), so the scores are linear, with wₖ = Σ⁻¹μₖ.

    `means_` are the classes' averages. `covariance_` is Σᵢ (xᵢ − μ)(xᵢ − μ)ᵀ / (n − K), where μ is the mean
    of the example's own class. `shrinkage` s, from 0 to 1, replaces it with (1 − s) Σ + s diag(Σ).
    `coef_` and `intercept_` are laid out as in LogisticRegression.

    A sample weight counts as that many copies of its row. (If any is below 1, all are divided by the least.)
    Covariances of more than 400 MB are refused.

    scikit-learn's LinearDiscriminantAnalysis is the same model, but for dividing by n. It shrinks towards
    a multiple of the identity instead, which makes its result depend on the features' units.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, codes, weights = self._check(X, y, sample_weight, pooled=True)
        members = self._fit_prior(codes, weights)  # a row per class, with its examples' weights
        self.means_ = members @ X / members.sum(axis=1, keepdims=True)
        deviations, variances = self._deviations(X, self.means_, codes, weights)
        pooled = covariance(deviations, weights, means=len(self.classes_))
        self.covariance_ = (1 - self.shrinkage) * pooled + self.shrinkage * np.diag(variances)

        W, singular = whitening(self.covariance_, variances, self.means_)  # W Wᵀ = Σ⁻¹
        if singular:
            warn(
                "The classes differ along a direction in which none of them varies, so the covariance has "
                "no inverse and that direction was left out. Use shrinkage > 0, or more examples."
            )

        # wₖ = Σ⁻¹μₖ and bₖ = log P(k) − ½ μₖᵀΣ⁻¹μₖ. Measuring from the sample's centre keeps them small.
        self._centre = self.prior_ @ self.means_
        white_means = (self.means_ - self._centre) @ W
        self._w = white_means @ W.T
        self._b = np.log(self.prior_) - 0.5 * (white_means**2).sum(axis=1)
        self.coef_ = binary_as_difference(self._w)
        self.intercept_ = binary_as_difference(self._b - self._w @ self._centre)
        return self

    def _log_joint(self, X: Array) -> Array:
        """wₖ·x + bₖ. The inherited `predict_proba` turns these into P(y | x), by Bayes' theorem."""
        return (X - self._centre) @ self._w.T + self._b


class QDA(_Discriminant):
    """Quadratic discriminant analysis: p(x | k) is N(μₖ, Σₖ), so the scores are quadratic in x.

    `means_` are the classes' averages, and `covariances_` divide by nₖ − 1. `shrinkage` s, from 0 to 1,
    replaces each with (1 − s) Σₖ + s diag(Σ), where Σ is LDA's pooled covariance. Without it, a class that
    is flat in some direction is refused, as is usual after one-hot encoding. Weights and limits are LDA's.

    scikit-learn's QuadraticDiscriminantAnalysis is the same model, though it may divide by nₖ. Its
    `reg_param` shrinks towards the identity, and so is `shrinkage` when every pooled variance is 1.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, codes, weights = self._check(X, y, sample_weight, pooled=False)
        members = self._fit_prior(codes, weights)  # a row per class, with its examples' weights
        self.means_ = members @ X / members.sum(axis=1, keepdims=True)
        deviations, variances = self._deviations(X, self.means_, codes, weights)
        own = np.array([covariance(deviations[rows], weights[rows], means=1) for rows in members > 0])
        self.covariances_ = (1 - self.shrinkage) * own + self.shrinkage * np.diag(variances)

        # Change to units in which the mean covariance is I, and find each class's own axes there.
        W, singular = whitening(self.covariances_.mean(axis=0), variances, self.means_)
        self._whitenings, self._log_determinants = [], []
        for label, matrix in zip(self.classes_, self.covariances_, strict=True):
            eigenvalues, axes = np.linalg.eigh(W.T @ matrix @ W)
            if singular or (eigenvalues < FLAT).any():
                raise ValueError(
                    f"The examples of class {show(label)} do not vary in every direction, so its covariance "
                    "has no inverse. Raise shrinkage (try 0.1), or use more examples or fewer features."
                )
            self._whitenings.append(W @ axes / np.sqrt(eigenvalues))  # Wₖ Wₖᵀ = Σₖ⁻¹
            self._log_determinants.append(np.log(eigenvalues).sum())
        return self

    def _log_joint(self, X: Array) -> Array:
        """log P(k) − ½ log det Σₖ − ½ (x − μₖ)ᵀ Σₖ⁻¹ (x − μₖ)."""
        squared_distances = [
            (((X - mean) @ W) ** 2).sum(axis=1) for mean, W in zip(self.means_, self._whitenings, strict=True)
        ]
        return np.log(self.prior_) - 0.5 * (self._log_determinants + np.transpose(squared_distances))
