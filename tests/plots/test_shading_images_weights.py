import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

import dtml
from dtml import plots
from dtml.plots.style import PURPLE, TEAL, pale


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_a_function_is_shaded_by_sign_even_beyond_its_scale(ax):
    plots.shading(ax, dtml.gallery("rings"), lambda X: 1e9 * X[:, 0])
    (shading,) = ax.collections
    for place, colour in [((2, 0), PURPLE), ((-2, 0), TEAL)]:
        (band,) = [i for i, path in enumerate(shading.get_paths()) if path.contains_point(place)]
        assert to_rgb(shading.get_facecolor()[band]) == pytest.approx(pale(colour, 0.55))
    with pytest.raises(ValueError, match="two features"):
        plots.shading(ax, dtml.GaussianMixtureProblem([0, 1], [1, 1], ["A", "B"]), np.ravel)


@pytest.mark.parametrize("count", [0, 1, 5])
def test_each_image_is_drawn_with_its_caption_as_typed(ax, count):
    pixels = np.arange(6.0 * count).reshape(count, 2, 3)
    plots.images(ax, pixels, ["$1 or $2"] * count)
    assert sorted(ax.images[0].get_array().compressed()) == pixels.ravel().tolist()
    assert [text.get_text() for text in ax.texts] == [r"\$1 or \$2"] * count
    with pytest.raises(ValueError, match="reshape"):
        plots.images(ax, np.zeros((2, 64)), "ab")


def test_areas_follow_the_weights(ax):
    weights = np.tile([1, 3], 20)
    plots.weighted_sample(ax, np.zeros((40, 2)), np.tile(["A", "B"], 20), weights)
    light, heavy = (dots.get_sizes() for dots in ax.collections)
    assert heavy == pytest.approx(3 * light)
    with pytest.raises(ValueError, match="two features"):
        plots.weighted_sample(ax, np.zeros((40, 3)), weights, weights)
