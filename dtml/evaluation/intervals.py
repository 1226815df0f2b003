"""How far an average loss can be trusted: a 95% confidence interval for the risk."""

from dataclasses import dataclass

import numpy as np

from dtml.base.checks import Array


@dataclass(frozen=True)
class RiskEstimate:
    """An average loss, with an approximate 95% confidence interval for the true risk."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        return f"{self.mean:{spec}} (95% interval {self.low:{spec}} to {self.high:{spec}})"

    def __repr__(self) -> str:
        return format(self)


def estimate_mean(losses: Array, counts: Array, *, bounded: bool = False) -> RiskEstimate:
    """Mean ± 1.96 standard errors, where each loss occurred `counts` times.

    `bounded` says that `losses` includes the least and the greatest possible. Two imaginary examples are
    then added at each extreme, as by Agresti and Coull, so that luck cannot shrink the interval to a point.
    """
    losses, counts = losses.ravel(), counts.ravel()
    mean = float(np.average(losses, weights=counts))
    least, most = (losses.min(), losses.max()) if bounded else (0.0, np.inf)
    if bounded:
        losses, counts = np.append(losses, [least, most]), np.append(counts, [2, 2])
    n, centre = counts.sum(), np.average(losses, weights=counts)
    half = 1.96 * np.sqrt(counts @ (losses - centre) ** 2 / (n * (n - 1))) if n > 1 else np.inf
    return RiskEstimate(
        mean, float(max(least, min(mean, centre - half))), float(min(most, max(mean, centre + half)))
    )
