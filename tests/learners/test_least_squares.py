import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model

from dtml import LinearRegression, Ridge
from tests.paths import along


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


@pytest.mark.parametrize("outputs", [(), (3,)])
@pytest.mark.parametrize("shape", [(40, 4), (6, 15)])
@pytest.mark.parametrize("lam", [1e-6, 1, 1e4])
def test_ridge_against_scikit_learn(outputs, shape, lam):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(3, size=shape), rng.normal(size=(shape[0], *outputs)), rng.random(shape[0])
    ours, theirs = Ridge(lam).fit(X, y, weights), linear_model.Ridge(lam, solver="svd").fit(X, y, weights)
    assert_allclose(ours.coef_, theirs.coef_, strict=True)
    assert_allclose(ours.predict(X), theirs.predict(X), strict=True)


@pytest.mark.parametrize("outputs", [(), (2,)])
def test_the_ridge_path_equals_separate_fits(outputs):
    rng = np.random.default_rng(0)
    X, y, lams = rng.normal(size=(30, 4)), rng.normal(size=(30, *outputs)), [0, 0.1, 50]
    model, fits = Ridge(7).fit(X, y), [Ridge(lam).fit(X, y) for lam in lams]
    assert_allclose(model.coef_path(lams), [fit.coef_ for fit in fits], strict=True)
    assert_allclose(along(model, "lam", lams, X), [fit.predict(X) for fit in fits], strict=True)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("shape", [(30, 3), (4, 9), (1, 2), (60, 40)])
def test_ridge_without_a_penalty_is_the_shortest_least_squares_solution(shape, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=shape), rng.normal(size=shape[0])
    X = np.column_stack([X, 2 * X[:, 0] - X[:, 1], np.full(len(X), 0.1)])
    expected = np.linalg.pinv(X - X.mean(axis=0), rcond=1e-10) @ (y - y.mean())
    assert_allclose(Ridge(0).fit(X, y).coef_, expected, atol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_ridge_keeps_small_columns_beside_huge_ones(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(50, 4)), rng.normal(size=50)
    rescaled = X * rng.permutation([1e-6, 1, 1e5, 1e16])
    assert_allclose(Ridge(0).fit(rescaled, y).predict(rescaled), LinearRegression().fit(X, y).predict(X))


def test_ridge_names_a_bad_penalty():
    with pytest.raises(ValueError, match="lam must be a finite number at least 0"):
        Ridge(-1).fit([[0], [1]], [0, 1])
    with pytest.raises(ValueError, match="not been fitted"):
        Ridge().coef_path([1])
    for lams, message in [([1, -1], "at least 0"), ([], "empty")]:
        with pytest.raises(ValueError, match=message):
            Ridge().fit([[0], [1]], [0, 1]).coef_path(lams)
