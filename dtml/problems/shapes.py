"""Named problems in the plane. A curved class is a string of Gaussian beads, so its posterior is exact."""

from collections.abc import Callable

import numpy as np

from dtml.base.checks import Array, check_choice, check_number
from dtml.problems.mixture import GaussianMixtureProblem

# Each class's bead centres, the beads' standard deviation, and the classes' priors.
Shape = tuple[list[Array], float, list[float]]


def _arc(radius: float | Array, angle: Array) -> Array:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _blobs() -> Shape:
    return [np.array([[-0.8, -0.6]]), np.array([[0.8, 0.6]])], 1.0, [1, 1]


def _moons() -> Shape:
    upper = _arc(1.6, np.linspace(0, np.pi, 12)) - [0.8, 0.4]
    return [upper, -upper], 0.55, [1, 1]


def _rings() -> Shape:
    inner, outer = (np.linspace(0, 2 * np.pi, beads, endpoint=False) for beads in (10, 24))
    return [_arc(0.9, inner), _arc(2.1, outer)], 0.45, [1, 1]


def _xor() -> Shape:
    return [np.array([[-1, -1], [1, 1]]), np.array([[-1, 1], [1, -1]])], 0.7, [1, 1]


def _spiral() -> Shape:
    along = np.sqrt(np.linspace(0.02, 1, 32))  # the square root spaces the beads evenly
    arm = _arc(2.8 * along, 2.5 * np.pi * along)
    return [arm, -arm], 0.33, [1, 1]


def _imbalanced() -> Shape:
    centres, spread, _ = _blobs()
    return centres, spread, [9, 1]


def _three_classes() -> Shape:
    corners = _arc(1.3, np.radians([210, 330, 90]))
    return [corner[None] for corner in corners], 1.0, [1, 1, 1]


SHAPES: dict[str, Callable[[], Shape]] = {
    "blobs": _blobs,
    "moons": _moons,
    "rings": _rings,
    "xor": _xor,
    "spiral": _spiral,
    "imbalanced": _imbalanced,
    "three_classes": _three_classes,
}


def gallery(name: str, spread: float = 1.0) -> GaussianMixtureProblem:
    """A named problem with classes "A", "B" (and "C"). `spread` multiplies the noise.

    The names are blobs, moons, rings, xor, spiral, imbalanced and three_classes.
    A picture's limits do not depend on `spread`, so it can go on a slider.
    """
    check_choice("name", name, SHAPES)
    classes, sd, priors = SHAPES[name]()
    variance = (sd * check_number("spread", spread, 0, strict=True)) ** 2
    means, sizes = np.concatenate(classes), [len(centres) for centres in classes]
    reach = ((np.abs(means).max(axis=0) + 2.4 * sd) / [1.25, 1]).max()
    return GaussianMixtureProblem(
        means,
        [variance] * len(means),
        labels=np.repeat(list("ABC")[: len(classes)], sizes),
        weights=np.repeat(np.divide(priors, sizes), sizes),
        bounds=[(-1.25 * reach, 1.25 * reach), (-reach, reach)],  # the shape of a panel, so rings look round
    )
