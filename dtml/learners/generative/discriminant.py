"""Discriminant analysis: each class is a Gaussian. LDA gives them one covariance, and QDA one each.

A sample weight counts as that many copies of its row. (If some are below 1, the lightest is one copy.)
"""

from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_number, show
from dtml.base.estimator import warn
from dtml.base.memory import WORKING, check_memory
from dtml.base.rounding import is_constant
from dtml.learners.generative.bayes_theorem import GenerativeClassifier, against_first

FLAT = 1e-10  # a variance below this share of the usual one is rounding error


class _Gaussians(GenerativeClassifier):
    def __init__(self, shrinkage: float = 0, loss: Any = None) -> None:
        self.shrinkage = shrinkage
        self.loss = loss

    def _fit_means(self, X: Any, y: Any, sample_weight: Any, *, shared: bool) -> tuple[Array, Array, Array]:
        """Set the priors and the means. Returns each row minus its class's mean, its class, its weight."""
        check_number("shrinkage", self.shrinkage, 0, 1)
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        entries = (1 if shared else len(self.classes_)) * X.shape[1] ** 2
        check_memory(
            entries, f"The covariances of {X.shape[1]:,} features", "Use fewer, or NaiveBayes.", WORKING
        )
        weights = weights / min(weights.min(), 1)
        members = self._fit_prior(codes, weights)
        self.means_ = (members / members.sum(axis=0)).T @ X
        deviations = X - self.means_[codes]
        for k in range(len(self.classes_)):  # 0.1, 0.1, 0.1 do not quite equal their computed mean
            deviations[np.ix_(codes == k, is_constant(X[codes == k]))] = 0

        # Each feature's usual variance: within the classes, or failing that between them. 0 if constant.
        within = weights @ deviations**2 / max(weights.sum() - len(self.classes_), 1)
        self._usual = np.where(within > 0, within, self.means_.var(axis=0) * ~is_constant(X))
        return deviations, codes, weights

    def _covariance(self, deviations: Array, weights: Array, means: int) -> Array:
        """Each mean that was fitted to the same rows uses up one of them."""
        estimate = (deviations.T * weights) @ deviations / max(weights.sum() - means, 1)
        return (1 - self.shrinkage) * estimate + self.shrinkage * np.diag(self._usual)

    def _whitening(self, covariance: Array) -> tuple[Array, bool]:
        """W with W Wᵀ = Σ⁻¹, so that x @ W has variance 1 in every direction.

        W leaves out the directions in which Σ is flat. That loses nothing if a column is constant or is
        determined by the others, but the second result says whether the class means differ there.
        """
        deviation = np.sqrt(np.where(self._usual > 0, self._usual, np.inf))
        variances, axes = np.linalg.eigh(covariance / np.outer(deviation, deviation))
        axes, flat = axes / deviation[:, None], variances < FLAT
        gaps = (self.means_ - self.means_[0]) @ axes[:, flat]
        return axes[:, ~flat] / np.sqrt(variances[~flat]), bool((gaps**2 > 100 * FLAT).any())


class LDA(_Gaussians):
    """Linear discriminant analysis: p(x | k) is N(μₖ, Σ), so the scores are linear, with wₖ = Σ⁻¹μₖ.

    `means_` are the classes' averages. `covariance_` is Σᵢ (xᵢ − μ)(xᵢ − μ)ᵀ / (n − K), where μ is the mean
    of the example's own class. `shrinkage` s, from 0 to 1, replaces it with (1 − s) Σ + s diag(Σ).
    `coef_` and `intercept_` are laid out as in LogisticRegression.

    scikit-learn's LinearDiscriminantAnalysis is the same model, but for dividing by n. It shrinks towards
    a multiple of the identity instead, which makes its result depend on the features' units.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        deviations, _, weights = self._fit_means(X, y, sample_weight, shared=True)
        self.covariance_ = self._covariance(deviations, weights, means=len(self.classes_))
        W, lost = self._whitening(self.covariance_)
        if lost:
            warn(SINGULAR)

        # Expand −½‖(x − μₖ) W‖², and drop the square of x, which is the same for all classes.
        # Measuring from the centre of the sample keeps the terms small.
        self._centre = self.prior_ @ self.means_
        white_means = (self.means_ - self._centre) @ W
        self._slopes, self._offsets = white_means @ W.T, -0.5 * (white_means**2).sum(axis=1)

        self.coef_ = against_first(self._slopes)
        self.intercept_ = against_first(np.log(self.prior_) + self._offsets - self._slopes @ self._centre)
        return self

    def _log_densities(self, X: Array) -> Array:
        return (X - self._centre) @ self._slopes.T + self._offsets


SINGULAR = (
    "The classes differ along a direction in which none of them varies, so the covariance has no inverse "
    "and that direction was left out. Use shrinkage > 0, or more examples."
)


class QDA(_Gaussians):
    """Quadratic discriminant analysis: p(x | k) is N(μₖ, Σₖ), so the scores are quadratic in x.

    `means_` are the classes' averages, and `covariances_` divide by nₖ − 1. `shrinkage` s, from 0 to 1,
    replaces each with (1 − s) Σₖ + s diag(Σ), where Σ is LDA's pooled covariance.

    scikit-learn's QuadraticDiscriminantAnalysis is the same model, though it may divide by nₖ. Its
    `reg_param` shrinks towards the identity, and so is `shrinkage` when every pooled variance is 1.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        deviations, codes, weights = self._fit_means(X, y, sample_weight, shared=False)
        classes = [codes == k for k in range(len(self.classes_))]
        self.covariances_ = np.array([self._covariance(deviations[k], weights[k], means=1) for k in classes])

        # Change to units in which the average class is round, and find each class's own axes there.
        W, lost = self._whitening(self.covariances_.mean(axis=0))
        self._whitenings, self._log_determinants = [], []
        for label, covariance in zip(self.classes_, self.covariances_, strict=True):
            variances, axes = np.linalg.eigh(W.T @ covariance @ W)
            if lost or (variances < FLAT).any():
                raise ValueError(
                    f"The examples of class {show(label)} do not vary in every direction, so its covariance "
                    "has no inverse. Raise shrinkage (try 0.1), or use more examples or fewer features."
                )
            self._whitenings.append(W @ axes / np.sqrt(variances))
            self._log_determinants.append(np.log(variances).sum())
        return self

    def _log_densities(self, X: Array) -> Array:
        squared_distances = [
            (((X - mean) @ W) ** 2).sum(axis=1) for mean, W in zip(self.means_, self._whitenings, strict=True)
        ]
        return -0.5 * (np.transpose(squared_distances) + self._log_determinants)
