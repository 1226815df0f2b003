from itertools import combinations, product
from math import comb

import numpy as np
import pytest
from scipy.optimize import linprog

import dtml


def separable(points, labelling):
    signed = np.where(labelling, 1, -1)[:, None] * np.column_stack([np.ones(len(points)), points])
    return linprog(np.zeros(3), -signed, -np.ones(len(points)), bounds=(None, None)).status == 0


@pytest.mark.parametrize("seed", range(10))
def test_it_agrees_with_linear_programming_on_a_crowded_grid(seed):
    points = np.random.default_rng(seed).integers(0, 3, (5, 2))  # many coincide, or are collinear
    expected = {labels for labels in product([False, True], repeat=5) if separable(points, labels)}
    assert set(dtml.separating_lines(points)) == expected


@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 10, 25])
def test_points_in_general_position_have_a_known_count_within_sauers_bound(n):
    points = np.random.default_rng(n).normal(size=(n, 2))
    lines = dtml.separating_lines(points)
    assert len(lines) == n * (n - 1) + 2 <= sum(comb(n, i) for i in range(4))
    for labelling, (b, *w) in lines.items():
        assert tuple(b + points @ w > 0) == labelling


@pytest.mark.parametrize(
    ("points", "count"),
    [
        ([], 1),
        ([[1, 1]] * 4, 2),
        ([[0.1, 0.3], [0.2, 0.6], [0.3, 0.9]], 6),  # collinear as typed, though not in binary
        ([[0, 0], [1, 1e-300], [2, 0]], 8),
        ([[1e15, 0], [1e15 + 1, 1], [1e15 + 2, 2]], 6),
        ([[0, 0], [1e300, 0], [0, 1e-300]], 8),
        ([[i, 3] for i in range(50)], 100),
    ],
)
def test_degenerate_points_are_counted_exactly(points, count):
    assert len(dtml.separating_lines(points)) == count


def test_no_four_points_of_a_grid_are_shattered():
    assert max(len(dtml.separating_lines(p)) for p in combinations(product(range(4), range(3)), 4)) == 14


def test_each_line_is_the_hard_margin_svms():
    points = np.random.default_rng(0).normal(size=(5, 2))
    for labelling, line in dtml.separating_lines(points).items():
        if len(set(labelling)) == 2:
            svm = dtml.SVM(np.inf, "linear").fit(points, labelling)
            expected = np.append(svm.intercept_, svm.coef_)
            assert line == pytest.approx(expected / np.abs(svm.coef_).max(), abs=1e-4)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([1, 2], "a row"),
        ([[1, 2, 3]], "a row"),
        ([[np.nan, 0]], "missing"),
        (np.zeros((51, 2)), "limit is 50"),
    ],
)
def test_bad_points_are_named(points, message):
    with pytest.raises(ValueError, match=message):
        dtml.separating_lines(points)
