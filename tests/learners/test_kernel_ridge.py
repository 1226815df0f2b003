import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import kernel_ridge, linear_model, preprocessing
from sklearn.metrics.pairwise import pairwise_kernels

import dtml
from dtml import KernelRidge

QUERIES = np.random.default_rng(9).normal(size=(50, 2))


def sample(seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 2))
    return X, 5 + np.sin(X).sum(axis=1) + rng.normal(0, 0.2, 40)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("lam", [1e-3, 1, 100])
def test_against_scikit_learn_on_centred_features(kernel, lam):
    X, y = sample()
    K, new = (pairwise_kernels(A, X, kernel, filter_params=True, gamma=0.7) for A in (X, QUERIES))
    centre = preprocessing.KernelCenterer().fit(K)
    theirs = kernel_ridge.KernelRidge(lam, kernel="precomputed").fit(centre.transform(K), y - y.mean())
    ours = KernelRidge(lam, kernel, 0.7).fit(X, y)
    assert_allclose(ours.predict(QUERIES), theirs.predict(centre.transform(new)) + y.mean(), atol=1e-7)
    assert_allclose(y - ours.predict(X), lam * ours.dual_coef_, atol=1e-8)


def test_the_linear_kernel_is_ridge_with_weights_and_several_outputs():
    (X, y), weights = sample(), np.linspace(0, 3, 40)
    Y = np.column_stack([y, X[:, 0] ** 2])
    expected = linear_model.Ridge(2).fit(X, Y, weights).predict(QUERIES)
    assert_allclose(KernelRidge(2, "linear").fit(X, Y, weights).predict(QUERIES), expected)


@pytest.mark.parametrize("seed", range(3))
def test_copies_units_and_the_level_of_y(seed):
    (X, y), copies = sample(seed), np.arange(40) % 3
    expected = KernelRidge().fit(X, y, copies).predict(QUERIES)
    assert_allclose(KernelRidge().fit(X.repeat(copies, 0), y.repeat(copies)).predict(QUERIES), expected)
    moved = KernelRidge().fit(1e3 * X + 1e8, y + 100, copies)
    assert_allclose(moved.predict(1e3 * QUERIES + 1e8), expected + 100)


@pytest.mark.parametrize("kernel", ["linear", "polynomial", "rbf"])
def test_no_penalty_on_duplicate_rows_gives_their_means(kernel):
    with pytest.warns(dtml.FitWarning, match="λ was raised from 0"):
        model = KernelRidge(0, kernel).fit([[0], [0], [1], [1]], [1, 2, 4, 5])
    assert_allclose(model.predict([[0], [1]]), [1.5, 4.5], atol=0.02)


def test_one_row_and_too_many():
    assert_allclose(KernelRidge().fit([[0, 0]], [3]).predict(QUERIES), 3)
    with pytest.raises(ValueError, match="at most 6,000"):
        KernelRidge().fit(np.zeros((100_000, 1)), np.zeros(100_000))


def test_the_linear_kernel_is_ridge_even_on_timestamps():
    X, y = np.arange(4.0)[:, None] + 1e9, [0, 1, 2, 3]
    kernel, primal = dtml.KernelRidge(kernel="linear").fit(X, y), dtml.Ridge().fit(X, y)
    assert kernel.predict(X) == pytest.approx(primal.predict(X), abs=1e-6)
    assert kernel.intercept_ == pytest.approx(primal.intercept_)
