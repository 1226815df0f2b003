"""Bayesian linear regression: keep every w, weigh each by its posterior, and decide under the average."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, Seed, as_generator, check_count, check_number
from dtml.base.estimator import warn
from dtml.base.memory import check_memory
from dtml.decision.custom import CustomLoss
from dtml.decision.losses import as_regression_loss
from dtml.decision.regression import PinballLoss
from dtml.learners.linear.least_squares import centred, trimmed_svd
from dtml.learners.supervised import Regressor


@dataclass(eq=False, repr=False)
class BayesianLinearRegression(Regressor):
    """y = w·x + b + noise, with noise ~ N(0, σ²), a prior N(0, τ²) on each weight, and a flat prior on b.

    The posterior is Gaussian. Its mean (`coef_`, `intercept_`) is Ridge's fit with λ = σ²/τ², and the
    weights' covariance is Σ = σ²(AᵀA + λI)⁻¹, where A is X less its mean x̄. A new outcome has the
    predictive distribution

        N(w·x + b,  σ² + σ²/n + (x − x̄)ᵀΣ(x − x̄)),

    and `predict` is the Bayes action under it. `loss` is read when predicting, so a new one needs no new fit.

    `log_evidence_` is ln p(y | X), with w and b integrated out. A flat prior gives y no density, so this is
    that of the other outcomes, given any one. τ is `prior_sd`, and σ is `noise_sd`. One that is None
    gets the value of greatest evidence, which is then treated as known; see `prior_sd_` and `noise_sd_`.

    The prior depends on the units of the features, so standardize them first. A weight counts as that many
    copies of its row. scikit-learn's BayesianRidge has alpha_ = 1/σ² and lambda_ = 1/τ².
    """

    prior_sd: float | None = None
    noise_sd: float | None = None
    loss: Any = "squared"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        as_regression_loss(self.loss)
        X, y, weights = self._fit_sample(X, y, sample_weight)
        self._n = weights.sum()

        # 1. Centring removes b. With A = U diag(s) Vᵀ, the posterior is independent along the columns of V.
        A, self._x_mean = centred(X, weights)
        target, self._y_mean = centred(y, weights)
        U, s, self._V = trimmed_svd(A)
        projection = target @ U
        rounding = self._n * (np.finfo(float).eps * (np.abs(y).max() or 1)) ** 2  # an exact fit keeps σ > 0
        unexplained = np.sum((target - U @ projection) ** 2) + rounding

        # 2. Settle σ² and λ = σ²/τ².
        variance, lam, self.log_evidence_ = self._maximize_evidence(s, projection, unexplained)
        self.noise_sd_, self.prior_sd_ = np.sqrt(variance), np.sqrt(variance / lam)
        if self.noise_sd is None and len(s) >= max(len(y) - 1, 1) and lam < 1e-6 * s[-1] ** 2:
            message = "These features can fit any outcomes exactly, and the evidence took the noise to be 0."
            warn(f"{message} Give noise_sd, or more examples.")

        # 3. The posterior: its mean is Ridge's fit, and its variance along each column of V is σ² / (s² + λ).
        self.coef_ = self._V @ (s / (s**2 + lam) * projection)
        self.intercept_ = self._y_mean - self.coef_ @ self._x_mean
        self._sd_along = np.sqrt(variance / (s**2 + lam))
        return self

    def _maximize_evidence(self, s: Array, projection: Array, unexplained: float) -> tuple[float, ...]:
        """σ², λ and ln p(y | X), after choosing whichever of σ and τ was not given."""
        prior, noise = _variance("prior_sd", self.prior_sd), _variance("noise_sd", self.noise_sd)
        n = self._n
        if noise is None and n < 2:
            raise ValueError(
                f"Estimating the noise takes two examples at least, but these count as {n:g}. "
                "Give noise_sd, or more examples. A weight counts as that many copies of its row."
            )

        def noise_and_evidence(lams: Array) -> tuple[Array, Array]:
            """σ² and ln p(y | X), for each λ."""
            stretch = 1 + s**2 / lams[:, None]  # by how much the prior widens y's variance along each of U
            misfit = unexplained + (projection**2 / stretch).sum(axis=1)  # the minimum of Ridge's objective
            variance = np.full(len(lams), noise) if noise else lams * prior if prior else misfit / (n - 1)
            log_det = (n - 1) * np.log(2 * np.pi * variance) + np.log(n) + np.log(stretch).sum(axis=1)
            return variance, -(misfit / variance + log_det) / 2

        if noise and prior:
            lam = noise / prior
        else:  # search around the λ at which σ is y's spread, or at which the penalty starts to matter
            middle = (unexplained + projection @ projection) / n / prior if prior else max(s**2, default=1.0)
            lam = _greatest(lambda lams: noise_and_evidence(lams)[1], middle)
        variance, evidence = noise_and_evidence(np.array([lam]))
        return variance[0], lam, evidence[0]

    def predictive(self, X: Any) -> tuple[Array, Array]:
        """The mean and the standard deviation of a new outcome at each row, noise included."""
        mean, root = self._posterior_at(X)
        return mean, np.sqrt(self.noise_sd_**2 + (root**2).sum(axis=1))

    def predict(self, X: Any) -> Array:
        """The Bayes action under `predictive`. A Gaussian's mean is also its median and its mode."""
        loss = as_regression_loss(self.loss)
        if isinstance(loss, CustomLoss):
            mean, sd = self.predictive(X)
            z = np.linspace(-5, 5, 101)
            return loss.minimizer(mean[:, None] + sd[:, None] * z, np.exp(-(z**2) / 2))
        if not isinstance(loss, PinballLoss):
            return (self._new_features(X) - self._x_mean) @ self.coef_ + self._y_mean
        from statistics import NormalDist  # slow to import

        mean, sd = self.predictive(X)
        return mean + sd * NormalDist().inv_cdf(loss.tau)

    def posterior_curves(self, X: Any, count: int = 10, random_state: Seed = 0) -> Array:
        """w·x + b at each row, for `count` draws of w and b from the posterior: shape (count, n)."""
        mean, root = self._posterior_at(X)
        check_memory(check_count("count", count) * max(root.shape), f"{count:,} curves", "Lower count.")
        return mean + as_generator(random_state).normal(size=(count, root.shape[1])) @ root.T

    def _posterior_at(self, X: Any) -> tuple[Array, Array]:
        """m and R such that w·x + b at these rows is m + Rz, for independent standard Gaussians z."""
        A = self._new_features(X) - self._x_mean
        along = A @ self._V
        parts = [np.full(len(A), self.noise_sd_ / np.sqrt(self._n)), along * self._sd_along]
        if along.shape != A.shape:  # where the sample never varied, the posterior is the prior
            parts.append((A - along @ self._V.T) * self.prior_sd_)
        return A @ self.coef_ + self._y_mean, np.column_stack(parts)


def _variance(name: str, sd: Any) -> float | None:
    if sd is None:
        return None
    check_number(f"{name}, if it is not None,", sd, 0, strict=True)
    return check_number(name, sd, 1e-50, 1e50) ** 2  # beyond these, squares and their ratios overflow


def _greatest(function: Callable[[Array], Array], middle: float) -> float:
    """Where a function peaks, within a factor of 10³⁰ of `middle`. It may have several peaks, so scan."""
    for reach in 30 / 100.0 ** np.arange(4):
        places = middle * np.logspace(-reach, reach, 201)
        middle = places[np.argmax(function(places))]
    return float(middle)
