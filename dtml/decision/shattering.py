"""Which labellings of some points can a straight line produce?

If a line separates two groups, the line with the widest margin is at right angles to the shortest segment
between their convex hulls. That segment joins two points, or meets at right angles the edge between two.
So it is enough to try, for each pair of points, the direction that joins them and the one across it.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, pairwise
from math import lcm
from typing import Any

from dtml.base.checks import as_numbers

MOST_POINTS = 50

Labelling = tuple[bool, ...]
Line = tuple[float, float, float]


def separating_lines(points: Any) -> dict[Labelling, Line]:
    """Each labelling that a line can give to points in the plane, with the widest-margin line that does.

    A labelling has True where b + w₁x₁ + w₂x₂ > 0, and a line is (b, w₁, w₂). The points are shattered if
    there are 2ⁿ labellings. These are found exactly, with coordinates read as the decimals that they
    print as, so points may coincide or lie on one line. At most 50 points.

    >>> len(separating_lines([[0, 0], [1, 0], [0, 1]])), len(separating_lines([[0, 0], [1, 1], [2, 2]]))
    (8, 6)
    """
    whole, unit = _whole_numbers(points)
    lines = {(True,) * len(whole): (1.0, 0.0, 0.0), (False,) * len(whole): (-1.0, 0.0, 0.0)}
    widest: dict[Labelling, Fraction] = {}
    for u, v in _directions(whole):
        heights, size = [u * x + v * y for x, y in whole], max(abs(u), abs(v))
        for low, high in pairwise(sorted(set(heights))):
            labelling = tuple(height > low for height in heights)
            squared_width = Fraction((high - low) ** 2, u**2 + v**2)
            if squared_width > widest.get(labelling, 0):
                opposite = tuple(not label for label in labelling)
                widest[labelling] = widest[opposite] = squared_width
                b, w1, w2 = -(low + high) / (2 * unit * size), u / size, v / size
                lines[labelling], lines[opposite] = (b, w1, w2), (-b, -w1, -w2)
    return lines


def _directions(points: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    for (x1, y1), (x2, y2) in combinations(sorted(set(points)), 2):
        yield x2 - x1, y2 - y1
        yield y1 - y2, x2 - x1


def _whole_numbers(points: Any) -> tuple[list[tuple[int, int]], int]:
    """The points times a common denominator, and that denominator. Python's integers never round."""
    array = as_numbers(points, "points")
    if array.shape != (0,) and array.shape[1:] != (2,):
        raise ValueError(f"points needs a row (x₁, x₂) for each point, but its shape is {array.shape}.")
    if len(array) > MOST_POINTS:
        raise ValueError(f"There are {len(array):,} points, and the limit is {MOST_POINTS}. Use fewer.")
    exact = [(Fraction(repr(x)), Fraction(repr(y))) for x, y in array.tolist()]
    unit = lcm(*(value.denominator for point in exact for value in point))
    return [(int(x * unit), int(y * unit)) for x, y in exact], unit
