"""Linear functions fitted by least squares, with and without a penalty on the weights."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, as_numbers, check_number
from dtml.features.preprocessing import centre_and_scale
from dtml.learners.supervised import Regressor


class LinearRegressor(Regressor):
    """What every linear regressor does once it has its weights."""

    coef_: Array
    intercept_: Any

    def predict(self, X: Any) -> Array:
        """w·x + b for each row."""
        return self._new_features(X) @ self.coef_.T + self.intercept_


class LinearRegression(LinearRegressor):
    """Minimize Σᵢ (yᵢ − w·xᵢ − b)² over w (`coef_`) and b (`intercept_`).

    y may have several columns; `coef_` then has a row for each. If the columns of X are collinear, many
    w fit equally well, and this is the shortest of them in standardized units.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y, weights = self._fit_sample(X, y, sample_weight, several_outputs=True)

        # The best line passes through the means, so centring removes b from the problem.
        # Scaling keeps a column in small units from being mistaken for rounding error.
        x_mean, x_scale = centre_and_scale(X, weights)
        y_mean = np.average(y, axis=0, weights=weights)
        root = np.sqrt(weights)
        A = root[:, None] * (X - x_mean) / x_scale
        target = (root * (y - y_mean).T).T

        # lstsq works on A itself. Forming AᵀA, as the normal equations do, would lose half the digits.
        w = np.linalg.lstsq(A, target, rcond=None)[0]

        self.coef_ = w.T / x_scale
        self.intercept_ = y_mean - self.coef_ @ x_mean
        return self


class PenalizedRegressor(LinearRegressor):
    """Least squares plus λ times a penalty, where one fit can give the weights at every λ."""

    def __init__(self, lam: float = 1) -> None:
        self.lam = lam

    def coef_path(self, lams: Any) -> Array:
        """What `coef_` would be at each λ in `lams`, a row for each, without fitting again."""
        self._check_fitted()
        values = as_numbers(lams, "lams").ravel()
        if len(values) == 0:
            raise ValueError("lams is empty. Give at least one value of λ.")
        check_number("Each of lams", values.min(), 0)
        return self._coefs(values)

    @abstractmethod
    def _coefs(self, lams: Array) -> Array: ...

    def _centre(self, X: Array, y: Array, weights: Array) -> tuple[Array, Array]:
        """A and t such that the weighted squared error, with the best intercept, is ‖t − Aw‖²."""
        self._x_mean, scale = centre_and_scale(X, weights)
        self._y_mean = np.average(y, axis=0, weights=weights)
        root = np.sqrt(weights)
        A = X - self._x_mean
        A *= root[:, None]
        A[:, np.isinf(scale)] = 0
        return A, (root * (y - self._y_mean).T).T


class Ridge(PenalizedRegressor):
    """Minimize Σᵢ (yᵢ − w·xᵢ − b)² + λ‖w‖² over w (`coef_`) and b (`intercept_`).

    y may have several columns; `coef_` then has a row for each. The penalty depends on the units of the
    features, so standardize them first. scikit-learn's alpha is lam.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        lam = check_number("lam", self.lam, 0)
        A, target = self._centre(*self._fit_sample(X, y, sample_weight, several_outputs=True))

        # With A = U diag(s) Vᵀ, the solution (AᵀA + λI)⁻¹Aᵀt is V diag(s / (s² + λ)) Uᵀt.
        # The SVD does not depend on λ, so it serves for all of them.
        small, target = without_spare_rows(A, target)
        U, self._s, self._V = trimmed_svd(small, len(A))
        self._projection = target.T @ U

        self.coef_ = self.coef_path([lam])[0]
        self.intercept_ = self._y_mean - self.coef_ @ self._x_mean
        return self

    def _coefs(self, lams: Array) -> Array:
        factors = 1 / (self._s + lams[:, None] / self._s)  # s / (s² + λ), a row for each λ
        return np.einsum("ls,...s->l...s", factors, self._projection) @ self._V.T


def without_spare_rows(A: Array, target: Array) -> tuple[Array, Array]:
    """The same ‖t − Aw‖² in few rows: a rotation changes no length, and can leave the others zero."""
    rotated, d = np.asarray(np.linalg.qr(np.column_stack([A, target]), mode="r")), A.shape[1]
    return rotated[:, :d], rotated[:, d:].reshape(-1, *target.shape[1:])


def trimmed_svd(A: Array, n: int = 0) -> tuple[Array, Array, Array]:
    """U, s and V with A = U diag(s) Vᵀ, less the directions in which the columns cancel to rounding error.

    If A stands in for a taller matrix, n is that one's height.
    """
    sizes = np.linalg.norm(A, axis=0)
    order = np.argsort(-sizes)[: np.count_nonzero(sizes)]  # largest first, or they would swamp the small ones
    U, s, Vt = np.linalg.svd(A[:, order], full_matrices=False)
    V = np.zeros((len(sizes), len(s)))
    V[order] = Vt.T
    real = s > 10 * max(n, *A.shape) * np.finfo(float).eps * (sizes @ np.abs(V))
    return U[:, real], s[real], V[:, real]
