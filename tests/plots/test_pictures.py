"""A picture is checked by reading its pixels back at places where the right colour is known."""

import numpy as np
import pytest
from matplotlib.colors import to_rgb

import dtml
from dtml import plots
from dtml.plots.style import CLASS_COLOURS, FIT, GREY, pale
from dtml.widgets.canvas import Canvas


def painted(draw):
    canvas = Canvas()
    canvas.paint((1,), draw)
    return canvas


def colour_at(canvas, x, y):
    column, row = canvas.axes[0].transData.transform((x, y))
    return np.asarray(canvas.figure.canvas.buffer_rgba())[-round(row), round(column), :3] / 255


def test_regions_take_the_colour_of_the_action():
    loss = dtml.LossMatrix([[1, 0, 0.2], [0, 1, 0.2]], ["B", "A"], ["A", "B", "ask"])
    canvas = painted(lambda ax: plots.regions(ax, dtml.gallery("blobs"), loss=loss))
    for spot, colour in {(-2, -1): CLASS_COLOURS[0], (2, 1): CLASS_COLOURS[1], (0, 0): GREY}.items():
        assert colour_at(canvas, *spot) == pytest.approx(pale(colour), abs=0.01)


def test_the_dashes_lie_on_the_bayes_boundary():
    problem = dtml.gallery("blobs")
    canvas = painted(lambda ax: plots.regions(ax, problem, lambda X: "A", [[0, 2], [5, 0]]))
    dashes = canvas.axes[0].collections[-1].get_paths()[0].vertices
    assert problem.posterior(dashes)[:, 1] == pytest.approx(2 / 7, abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_simplex_agrees_with_decide(seed):
    rng = np.random.default_rng(seed)
    loss = dtml.LossMatrix(1 - np.eye(3) + rng.random((3, 3)), list("ABC"))
    canvas, checked = painted(lambda ax: plots.simplex(ax, loss)), 0
    for p in rng.dirichlet([2, 2, 2], size=60):
        best, second, _ = np.sort(loss.conditional_risk(p))
        if second - best > 0.05 and p.min() > 0.02:  # clear of the outlines
            expected, checked = pale(CLASS_COLOURS[loss.decide_index(p)], 0.45), checked + 1
            assert colour_at(canvas, p[1] + p[2] / 2, p[2] * 3**0.5 / 2) == pytest.approx(expected, abs=0.01)
    assert checked > 30


def test_the_area_of_the_blocks_is_the_risk():
    problem = dtml.FiniteProblem([[1, 3], [4, 2]], ["x", "z"], ["a", "b"])
    ax = painted(lambda ax: plots.risk_by_input(ax, problem, {"x": "a", "z": "a"})).axes[0]
    assert sum(bar.get_width() * bar.get_height() for (bar,) in ax.containers) == pytest.approx(0.5)


def test_the_area_of_the_excess_is_the_excess_risk():
    problem = dtml.GaussianMixtureProblem([0, 2], [1, 1], [0, 1])
    x, y = (
        painted(lambda ax: plots.excess(ax, problem, lambda X: X > 2))
        .axes[0]
        .collections[0]
        .get_paths()[0]
        .vertices.T
    )
    assert abs(np.trapezoid(y, x)) == pytest.approx(0.26138 - 0.15866, abs=1e-3)


def test_the_best_action_is_the_bar_in_full_colour():
    canvas = painted(lambda ax: plots.action_risks(ax, dtml.LossMatrix([[0, 2], [5, 0]]), [0.6, 0.4]))
    assert colour_at(canvas, 1, 0.5) == pytest.approx(to_rgb(CLASS_COLOURS[1]), abs=0.01)
    assert colour_at(canvas, 0, 0.5) == pytest.approx(pale(CLASS_COLOURS[0], 0.35), abs=0.01)


def test_labels_show_as_typed():
    names = [r"$\nonsense$", "_hidden"]  # as a formula, the first would raise
    canvas = painted(lambda ax: plots.sample(ax, np.eye(2), names, names, xlabel=names[0]))
    shown = [text.get_text() for text in canvas.figure.legends[0].get_texts()]
    assert [text.replace(r"\$", "$").lstrip("\u200b") for text in shown] == names


@pytest.mark.parametrize(("outcomes", "expected"), [(["A", "B"], 0.8), (["B", "A"], 0.2)])
def test_a_students_estimate_is_drawn_without_classes(outcomes, expected):
    class Mine:
        def predict(self, X):
            return np.full(len(X), "B")

        def predict_proba(self, X):
            return np.tile([0.2, 0.8], (len(X), 1))  # A and B, in sorted order

    problem = dtml.PosteriorProblem(lambda X: X[:, 0], (0, 1), outcomes=outcomes)
    canvas = painted(lambda ax: plots.posterior(ax, problem, Mine()))
    assert colour_at(canvas, 0.1, expected) == pytest.approx(to_rgb(FIT["color"]), abs=0.01)
