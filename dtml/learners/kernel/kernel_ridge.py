"""Ridge regression in a kernel's feature space."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_number
from dtml.base.estimator import warn
from dtml.features.kernels import KernelFunction, kernel_for
from dtml.learners.supervised import Regressor


@dataclass(eq=False, repr=False)
class KernelRidge(Regressor):
    """Minimize Σᵢ (yᵢ − w·φ(xᵢ) − b)² + λ‖w‖², where k(x, x′) = φ(x)·φ(x′).

    The solution is f(x) = Σᵢ cᵢ k(xᵢ, x) + b, with c in `dual_coef_` and b in `intercept_`. y may have
    several columns. `kernel`, `gamma` and `degree` are as in SVM. It takes at most 6,000 rows.
    scikit-learn's `alpha` is lam, but its KernelRidge has no intercept.
    """

    lam: float = 1
    kernel: str | KernelFunction = "rbf"
    gamma: float | str = "scale"
    degree: int = 3

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        lam = check_number("lam", self.lam, 0)
        X, y, weights = self._fit_sample(X, y, sample_weight, several_outputs=True)
        self._kernel = kernel_for(X, weights, self.kernel, self.gamma, self.degree)
        self.X_, self.gamma_, n = X, self._kernel.gamma, len(X)

        # For the linear kernel, moving the origin changes only b, and keeps x·x′ from drowning in an offset.
        self._origin = X.mean(axis=0) if self.kernel == "linear" else np.zeros(X.shape[1])
        X = X - self._origin

        # At the minimum each residual is λcᵢ, and the residuals sum to 0: (K + λI)c + b = y and Σc = 0.
        ones = np.ones((n, 1))
        system = np.block([[self._kernel.matrix(X), ones], [ones.T, 0]])
        system[range(n), range(n)] += _above_rounding(lam, weights @ system.diagonal()[:n]) / weights
        solution = np.linalg.solve(system, np.concatenate([y, np.zeros_like(y[:1])]))

        self.dual_coef_, self._b = solution[:n], solution[n]
        self.intercept_ = self._b - (X @ self._origin) @ self.dual_coef_
        return self

    def predict(self, X: Any) -> Array:
        """Σᵢ cᵢ k(xᵢ, x) + b for each row."""
        X = self._new_features(X) - self._origin
        kernels = self._kernel.in_blocks(X, self.X_ - self._origin)
        return np.concatenate([K @ self.dual_coef_ for K in kernels]) + self._b


def _above_rounding(lam: float, trace: float) -> float:
    """K is often singular, and a λ that is lost in the rounding of K would not mend that."""
    least = 1e-14 * (trace or 1.0)
    if lam < least:
        message = f"λ was raised from {lam:g} to {least:.3g}, as less is lost in rounding."
        warn(f"{message} Raise lam, or scale the features.")
    return max(lam, least)
