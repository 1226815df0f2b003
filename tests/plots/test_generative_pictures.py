import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from dtml import plots


@pytest.mark.parametrize("count", [0, 3, 10, 25])
def test_the_bars_of_evidence_add_up_to_the_log_odds(count):
    ax, terms = Figure().subplots(), {f"word {i}": (-1.1) ** i for i in range(count)}
    plots.evidence(ax, terms, ["ham", "spam"])
    widths = [bars[0].get_width() for bars in ax.containers]
    assert len(widths) == min(count, 10)
    assert sum(widths) == pytest.approx(sum(terms.values()))
    assert [text.get_text() for text in ax.texts[:3]] == list(terms)[::-1][:3]


@pytest.mark.parametrize("shared", [True, False])
def test_ellipses_lie_two_deviations_out(shared):
    ax, means, covariances = (
        Figure().subplots(),
        [[0, 1], [3, -1]],
        [[[2, 1], [1, 1]], [[1, -0.5], [-0.5, 3]]],
    )
    plots.ellipses(ax, means, covariances[0] if shared else covariances)
    for k in range(2):
        gap = ax.lines[k].get_xydata() - means[k]
        assert_allclose((gap @ np.linalg.inv(covariances[0 if shared else k]) * gap).sum(axis=1), 4)
    with pytest.raises(ValueError, match="pair of numbers"):
        plots.ellipses(ax, np.zeros((2, 3)), np.eye(3))
