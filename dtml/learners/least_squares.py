"""Linear regression."""

from typing import Any, Self

import numpy as np

from dtml.base.checks import Array
from dtml.learners.supervised import Regressor, centre_and_scale


class LinearRegression(Regressor):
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

    def predict(self, X: Any) -> Array:
        """w·x + b for each row."""
        return np.asarray(self._new_features(X) @ self.coef_.T + self.intercept_)
