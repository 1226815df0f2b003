"""What every step before a learner has in common."""

from abc import ABC, abstractmethod
from typing import Any, Self

from dtml.base.checks import Array
from dtml.base.estimator import Estimator


class Transformer(Estimator, ABC):
    """`fit` learns from the training rows, and `transform` does the same to any rows."""

    @abstractmethod
    def fit(self, X: Any, y: Any) -> Self: ...

    @abstractmethod
    def transform(self, X: Any) -> Array: ...

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Fit to X, and transform it."""
        return self.fit(X, y).transform(X)
