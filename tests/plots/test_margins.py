import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from dtml import plots
from dtml.plots.style import class_colour, pale

X, Y, BOX = [[-2, 2], [2, 2]], ["a", "b"], [(-3, 3), (-3, 3)]


def colours_along_the_middle(score, **keywords):
    canvas = FigureCanvasAgg(Figure())
    ax = canvas.figure.add_subplot()
    plots.boundary(ax, score, X, Y, BOX, **keywords)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3] / 255
    columns, rows = ax.transData.transform([(x, 0) for x in (-2, -0.5, 0.5, 2)]).astype(int).T
    return pixels[rows, columns]


@pytest.mark.parametrize(
    ("score", "keywords", "classes", "inner"),
    [
        (lambda X: X[:, 0], {}, [0, 0, 1, 1], 0.25),
        (lambda X: -X[:, 0], {"margins": True, "support": [0]}, [1, 1, 0, 0], 0.09),
        (lambda X: np.full(len(X), 5), {"margins": True}, [1, 1, 1, 1], 0.25),
    ],
)
def test_the_colours_follow_the_score(score, keywords, classes, inner):
    strengths = [0.25, inner, inner, 0.25]
    expected = [to_rgb(pale(class_colour(k), s)) for k, s in zip(classes, strengths, strict=True)]
    assert colours_along_the_middle(score, **keywords) == pytest.approx(np.array(expected), abs=0.01)


def test_it_is_for_two_classes_in_the_plane():
    with pytest.raises(ValueError, match="two features, two classes"):
        plots.boundary(Figure().add_subplot(), np.sum, X, ["a", "a"], BOX)
