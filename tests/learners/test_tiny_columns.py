import numpy as np
import pytest
from numpy.testing import assert_allclose

import dtml

LEARNERS = [
    dtml.LinearRegression(),
    dtml.Ridge(0),
    dtml.Lasso(0),
    dtml.BayesianLinearRegression(),
    dtml.LogisticRegression(),
    dtml.SurrogateClassifier(),
    dtml.PairwiseRanker(),
]


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
@pytest.mark.parametrize("size", [1e-155, 1e-160, 1e-200])
def test_a_column_whose_squares_underflow_is_left_out(learner, size):
    """Such as a narrow bump that is far from every example."""
    X, labels = dtml.gallery("blobs").sample(40)
    y, tiny = (labels == "B").astype(int), size * np.random.default_rng(0).random(40)
    plain = dtml.clone(learner).fit(X, y).coef_.ravel()
    padded = dtml.clone(learner).fit(np.column_stack([X, tiny]), y).coef_.ravel()
    assert_allclose(padded, [*plain, 0], atol=1e-6)
