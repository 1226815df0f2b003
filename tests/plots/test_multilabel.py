import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import dtml
from dtml import plots


def test_each_prediction_has_its_risk_and_every_tied_best_is_ringed():
    ax = Figure().subplots()
    plots.vector_risks(ax, {"subset": dtml.SubsetLoss()}, [0.4, 0.1, 0.1, 0.4])
    marks, rings = ax.lines
    assert_allclose(marks.get_ydata(), [0.6, 0.9, 0.9, 0.6])
    assert_allclose(rings.get_xydata(), [[0, 0.6], [3, 0.6]])
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["00", "01", "10", "11"]
    with pytest.raises(ValueError, match="1 to 3 labels"):
        plots.vector_risks(ax, {"subset": dtml.SubsetLoss()}, [1 / 16] * 16)


def test_the_tree_is_the_product_rule_in_the_order_asked_for():
    ax = Figure().subplots()
    plots.vector_tree(ax, [0.1, 0.2, 0.3, 0.4], ["a", "$b$"], order=[1, 0], walk=[0, 1])
    said = ["no 0.40", "no 0.25", "00: 0.10", "yes 0.75", "10: 0.30"]
    said += ["yes 0.60", "no 0.33", "01: 0.20", "yes 0.67", "11: 0.40"]
    assert [text.get_text() for text in ax.texts] == said
    assert [text.get_text() for text in ax.texts if text.get_weight() == "bold"] == ["11: 0.40"]
    *blocks, key = ax.patches
    walked = [block.get_bbox().bounds for block in blocks if block.get_facecolor() == key.get_facecolor()]
    assert_allclose(walked, [(0, 0.4, 1, 0.6), (1, 0.4, 1, 0.2)])
    assert [tick.get_text() for tick in ax.get_xticklabels()] == [r"\$b\$?", "a?", "leaf"]
    with pytest.raises(ValueError, match="each of them once"):
        plots.vector_tree(ax, [0.25] * 4, ["a", "b"], order=[1, 1])
