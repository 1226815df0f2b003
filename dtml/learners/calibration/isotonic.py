"""Isotonic regression: the rising function that is nearest to the data."""

from typing import Any

import numpy as np

from dtml.base.checks import Array, as_numbers, as_weights, one_per_row


def isotonic(x: Any, y: Any, sample_weight: Any = None) -> tuple[Array, Array]:
    """Minimize Σᵢ (yᵢ − g(xᵢ))² over all functions g that never fall.

    Returns the distinct values of x in order, and g at each: `np.interp(new, *isotonic(x, y))` predicts.

    >>> isotonic([1, 2, 3, 4], [0, 1, 0, 1])[1].tolist()
    [0.0, 0.5, 0.5, 1.0]
    """
    x = as_numbers(x, "x", allow_inf=True)
    if x.size == 0 or x.shape[1:] not in ((), (1,)):
        raise ValueError(f"x needs one number for each row, but its shape is {x.shape}.")
    y, weights = one_per_row(as_numbers(y, "y"), x.size, "y"), as_weights(sample_weight, x.size)
    x, y, weights = x.ravel()[weights > 0], y[weights > 0], weights[weights > 0]
    places, group = np.unique(x, return_inverse=True)  # rows with the same x must get the same value
    sums, masses = np.bincount(group, weights * y), np.bincount(group, weights)

    # Pool adjacent violators: a block that is no higher than the one before it is merged with that one.
    blocks: list[tuple[float, float, int]] = []
    for total, mass in zip(sums.tolist(), masses.tolist(), strict=True):
        length = 1
        while blocks and blocks[-1][0] / blocks[-1][1] >= total / mass:
            before = blocks.pop()
            total, mass, length = total + before[0], mass + before[1], length + before[2]
        blocks.append((total, mass, length))
    sums, masses, lengths = np.transpose(blocks)
    return places, np.repeat(sums / masses, lengths.astype(int))
