import numpy as np
import pytest

from dtml import KNNClassifier, condense, gallery


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", lambda a, b: abs(a - b).max()])
@pytest.mark.parametrize("seed", range(6))
def test_the_prototypes_get_every_example_right(seed, metric):
    X, y = gallery("three_classes").sample(80, seed)
    if seed % 2 and metric != "cosine":  # full of ties
        X, rows = np.unique(X.round(), axis=0, return_index=True)
        y = y[rows]
    kept = condense(X, y, metric, seed)
    model = KNNClassifier(1, metric).fit(X[kept], y[kept])
    assert len(kept) < len(y)
    assert (model.predict_proba(X) == (y[:, None] == model.classes_)).all()


def test_one_class_and_rows_that_contradict_each_other():
    assert len(condense([[0], [1], [2]], list("AAA"))) == 1
    assert condense([[0], [0]], list("AB")).tolist() == [0, 1]


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="Only classes"):
        condense(np.eye(30), np.linspace(0, 1, 30))
    with pytest.raises(ValueError, match="Did you mean 'cosine'"):
        condense([[0]], [0], "cosin")
