import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import dtml
from dtml import plots

X, Y = [[0, 0], [0, 2], [2, 0], [2, 2]], ["A", "A", "A", "$B$"]


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_a_tree_shows_its_questions_and_leaves_as_plain_text(ax):
    plots.tree(ax, dtml.TreeClassifier().fit(X, Y), ["u", "v"])
    shown = {text.get_text() for text in ax.texts}
    assert shown == {"yes", "no", "u ≤ 1?", "v ≤ 1?", "A\n0|2", "A\n0|1", "\\$B\\$\n1|0"}


def test_deeper_branches_end_in_dots(ax):
    plots.tree(ax, dtml.TreeRegressor().fit(X, [0, 0, 0, 1]), levels=1)
    assert {text.get_text() for text in ax.texts} == {"yes", "no", "x₁ ≤ 1?", "0\n2", "…"}


def test_each_cut_stays_inside_its_own_box(ax):
    plots.partition(ax, dtml.TreeClassifier().fit(X, Y), xlim=(-1, 3), ylim=(-2, 4))
    assert_allclose(ax.collections[0].get_segments(), [[[1, -2], [1, 4]], [[1, 1], [3, 1]]])
    with pytest.raises(ValueError, match="two features"):
        plots.partition(ax, dtml.TreeClassifier().fit([[0], [1]], [0, 1]))
