import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from dtml import plots

BOX = (-2, 2), (-2, 2)


@pytest.fixture
def ax():
    return Figure().subplots()


def test_residuals_end_on_the_first_line(ax):
    plots.residuals(ax, [1, 3], [5, 0], {"twice": lambda X: 2 * X[:, 0], "same": lambda X: X[:, 0]})
    assert_allclose(ax.collections[0].get_segments(), [[[1, 5], [1, 2]], [[3, 0], [3, 6]]])


def test_the_palest_band_of_a_surface_is_at_its_minimum(ax):
    plots.surface(ax, lambda u, v: (u - 1) ** 2 + (v + 0.5) ** 2, *BOX, path=[[0, 0], [1, 1]])
    assert_allclose(ax.collections[0].get_paths()[0].vertices.mean(axis=0), [1, -0.5], atol=0.03)
    assert_allclose(ax.lines[-1].get_xydata(), [[1, 1]])


def test_a_hyperplane_is_where_the_score_is_zero(ax):
    plots.hyperplane(ax, [1, 2, -3], *BOX)
    sides, boundary = ax.collections
    assert_allclose(boundary.get_paths()[0].vertices @ [2, -3], -1)
    assert [side.contains_point((1, -1)) for side in sides.get_paths()] == [False, True]


def test_zero_weights_have_no_sides_and_two_weights_are_refused(ax):
    plots.hyperplane(ax, np.zeros(3), *BOX)
    assert not ax.collections
    with pytest.raises(ValueError, match="three numbers"):
        plots.hyperplane(ax, [1, 2], *BOX)


def test_a_bowl_is_the_contour_through_the_end_of_the_path(ax):
    bottom, H = np.array([0.5, -1]), np.array([[2, 1], [1, 3]])
    plots.surface(ax, np.hypot, *BOX, path=[[0, 0], [1.5, 1]], bowl=(bottom, H))
    contour, cross = ax.lines[-2:]
    away = contour.get_xydata() - bottom
    assert_allclose(((away @ H) * away).sum(axis=1), 18)  # (1, 2) H (1, 2)ᵀ
    assert_allclose(cross.get_xydata(), [bottom])


def test_the_highest_score_colours_the_background(ax):
    x = np.linspace(-3, 3, 600)
    plots.class_scores(ax, x, np.column_stack([-x, 0 * x + 1, x]), "ABC")
    assert_allclose([span.get_x() for span in ax.patches], [-3, -1, 1], atol=0.01)
    assert [line.get_label() for line in ax.lines] == ["score of A", "score of B", "score of C"]
    with pytest.raises(ValueError, match="a column for each class"):
        plots.class_scores(ax, x, x, "AB")
