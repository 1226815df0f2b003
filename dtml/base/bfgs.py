"""BFGS: go downhill, and learn the curvature from how the gradient changes on the way.

It needs no second derivatives, and in practice it copes with corners such as the hinge loss's.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from dtml.base.checks import Array

Objective = Callable[[Array], tuple[float, Array]]  # the value and the gradient at a point
Ending = Literal["converged", "capped", "unbounded"]

TRIALS = 60  # of a step's length: enough halvings to reach rounding error
PATIENCE = 5  # steps without a gain; at a corner, one such step proves little


def minimize(objective: Objective, w: Array, curvature: Array, max_iter: int) -> tuple[Array, int, Ending]:
    """A local minimum, the number of steps, and how it ended. `curvature` is a first guess for each axis."""
    inverse_hessian = np.diag(1 / curvature)
    value, gradient = objective(w)
    scale = max(abs(value), np.abs(gradient).max())
    stalled = 0
    for iteration in range(1, max_iter + 1):
        direction = -inverse_hessian @ gradient
        size, new_value, new_gradient = _line_search(objective, w, value, gradient, direction)
        if new_value < -1e12 * scale:
            return w, iteration, "unbounded"
        step, change = size * direction, new_gradient - gradient
        stalled = stalled + 1 if value - new_value <= 1e-14 * scale else 0
        w, value, gradient = w + step, new_value, new_gradient
        if stalled == PATIENCE or size == 0:
            return w, iteration, "converged"

        # Correct the estimate as little as possible, so that it maps this change of gradient to this step.
        if (bend := step @ change) > 0:
            mapped = inverse_hessian @ change
            correction = np.outer(step / bend, (1 + change @ mapped / bend) * step / 2 - mapped)
            inverse_hessian += correction + correction.T
    return w, max_iter, "capped"


def _line_search(
    objective: Objective, w: Array, value: float, gradient: Array, direction: Array
) -> tuple[float, float, Array]:
    """A step short enough to lower the value, and long enough for the slope to ease. 0 if none lowers it."""
    slope = gradient @ direction
    found = 0.0, value, gradient
    size, too_short, too_long = 1.0, 0.0, np.inf
    for _ in range(TRIALS if slope < 0 else 0):
        new_value, new_gradient = objective(w + size * direction)
        if new_value <= value + 1e-4 * size * slope and np.isfinite(new_gradient).all():
            too_short, found = size, (size, new_value, new_gradient)
            if new_gradient @ direction >= 0.9 * slope:
                break
        else:
            too_long = size
        size = 2 * size if too_long == np.inf else (too_short + too_long) / 2
    return found
