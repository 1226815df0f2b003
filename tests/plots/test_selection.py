import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.textpath import TextPath

import dtml
from dtml import plots


def test_the_map_puts_the_first_name_across_and_a_star_on_the_least():
    ax, risks = Figure().add_subplot(), np.array([[0.5, 0.3], [0.4, np.inf], [0.1, 0.2]])
    plots.risk_map(ax, {"C": [0.1, 1, 10], "kernel": ["_a", "$b$"]}, risks, at=(1, "_a"))
    assert ax.lines[0].get_xydata().round().tolist() == [[2, 0]]
    cells = map(tuple, ax.collections[1].get_offsets().round().astype(int).tolist())
    written = dict(zip(cells, ax.collections[1].get_paths(), strict=True))
    assert set(written) == {cell for cell, risk in np.ndenumerate(risks) if risk < np.inf}
    for cell, outline in written.items():
        expected = TextPath((0, 0), f"{risks[cell]:.2f}", size=10).vertices
        assert np.ptp(outline.vertices - expected, axis=0) == pytest.approx([0, 0], abs=1e-9)
        assert outline.get_extents().get_points().mean(axis=0) == pytest.approx([0, 0], abs=0.5)
    assert ax.patches[-1].get_xy()[:4].mean(axis=0).tolist() == [1, 0]
    lightness = np.asarray(ax.collections[0].get_array()).sum(axis=-1).T[np.isfinite(risks)]
    assert np.argsort(-lightness).tolist() == np.argsort(risks[np.isfinite(risks)]).tolist()
    assert [label.get_text() for label in ax.get_yticklabels()] == ["\u200b_a", r"\$b\$"]
    with pytest.raises(ValueError, match="two names"):
        plots.risk_map(ax, {"C": [1, 2]}, [0.1, 0.2])


def test_each_fold_is_a_block_of_its_own_size():
    ax, splits = Figure().add_subplot(), dtml.k_fold(dtml.gallery("rings").sample(11), 3)
    plots.folds(ax, splits, highlight=1)
    blocks, sizes = ax.containers[1], [len(held) for _, held in splits]
    assert [block.get_width() for block in blocks] == sizes
    assert [block.get_x() for block in blocks] == [0, sizes[0], 11 - sizes[2]]
    assert np.argmin([sum(block.get_facecolor()) for block in blocks]) == 1
    with pytest.raises(ValueError, match="each row once"):
        plots.folds(ax, splits[:2])


def test_the_comparison_shows_the_tables_numbers_under_the_names_as_typed():
    learners = {r"$\bad{$ <b>": dtml.LDA(), "_k=9": dtml.KNNClassifier(9)}
    result, ax = dtml.compare(dtml.gallery("rings").sample(200), learners), Figure().add_subplot()
    plots.comparison(ax, result)
    ax.figure.draw_without_rendering()  # a formula like that one would raise
    assert [text.get_text().replace(r"\$", "$").lstrip("\u200b") for text in ax.texts] == result.ranking()
    assert result.ranking()[0] == "_k=9"
    for line, column in zip(ax.lines[1:3], ["test risk", "validation risk"], strict=True):
        assert list(line.get_xdata()) == result.table().column(column)
    ends = [[result.test_risks[name].low, result.test_risks[name].high] for name in result.ranking()]
    assert [segment[:, 0].tolist() for segment in ax.collections[0].get_segments()] == ends
