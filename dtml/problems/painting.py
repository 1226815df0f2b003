"""A distribution painted by hand."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from dtml.base.checks import Array, check_choice, check_number
from dtml.problems.posterior import PosteriorProblem

BOUNDS = np.array([(-4.0, 4.0), (-3.2, 3.2)])
PIXEL = 0.05
RADIUS = 0.55  # of a dab, where it has half its strength


def painted(dabs: Iterable[tuple[float, float, str]], noise: float = 0.1) -> PosteriorProblem:
    """A canvas of class "A", with a soft round dab of "A" or "B" at each (x₁, x₂, class), in that order.

    The canvas runs from −4 to 4 across and from −3.2 to 3.2 upwards, and x is uniform on it. Each label is
    then flipped with probability `noise`. This is what the playground's brush makes.
    """
    noise = check_number("noise", noise, 0, 0.5)
    across, up = (np.linspace(low, high, round((high - low) / PIXEL) + 1) for low, high in BOUNDS)
    paint = np.zeros((len(across), len(up)))  # the share of B
    for x, y, label in dabs:
        check_choice("A dab's class", label, ("A", "B"))
        distances = np.add.outer((across - check_number("x₁", x)) ** 2, (up - check_number("x₂", y)) ** 2)
        near = distances < (2 * RADIUS) ** 2
        paint[near] += 0.5 ** ((distances[near] / RADIUS**2) ** 2) * ((label == "B") - paint[near])
    return PosteriorProblem(partial(_between_pixels, noise + (1 - 2 * noise) * paint), BOUNDS)


def _between_pixels(pixels: Array, X: Array) -> Array:
    """Bilinear interpolation."""
    place = np.clip((X - BOUNDS[:, 0]) / PIXEL, 0, np.subtract(pixels.shape, 1 + 1e-9))
    (i, j), (s, t) = place.astype(int).T, (place % 1).T
    lower, upper = (pixels[i, k] + s * (pixels[i + 1, k] - pixels[i, k]) for k in (j, j + 1))
    return lower + t * (upper - lower)
