import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model

from dtml import LinearRegression


@pytest.mark.parametrize("outputs", [(), (1,), (3,)])
def test_against_scikit_learn(outputs):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(40, 4)), rng.normal(size=(40, *outputs)), rng.random(40)
    ours, theirs = LinearRegression().fit(X, y, weights), linear_model.LinearRegression().fit(X, y, weights)
    assert_allclose(ours.coef_, theirs.coef_, strict=True)
    assert_allclose(ours.predict(X), theirs.predict(X), strict=True)
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y))


def test_a_polynomial_with_columns_of_wildly_different_sizes():
    X = np.arange(21.0)[:, None] ** np.arange(1, 6)
    model = LinearRegression().fit(X, 1 + X.sum(axis=1))
    assert_allclose([model.intercept_, *model.coef_], 1, rtol=1e-8)


@pytest.mark.parametrize("shape", [(30, 2), (4, 9)])
def test_collinear_or_wide_data_give_the_projection(shape):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=shape), rng.normal(size=shape[0])
    X = np.column_stack([X, 2 * X[:, 0], np.full(len(X), 0.1)])
    A = np.column_stack([X, np.ones(len(X))])
    assert_allclose(LinearRegression().fit(X, y).predict(X), A @ np.linalg.pinv(A) @ y, atol=1e-10)


def test_weight_two_is_the_row_twice():
    weighted = LinearRegression().fit([[0], [1], [3]], [0, 2, 1], [1, 2, 1])
    assert_allclose(weighted.coef_, LinearRegression().fit([[0], [1], [1], [3]], [0, 2, 2, 1]).coef_)


def test_rounding_noise_is_not_a_feature():
    model = LinearRegression().fit([[0.1 + 0.2], [0.3], [0.3]], [1, 2, 6])
    assert model.predict([[0.31]]) == pytest.approx([3])
