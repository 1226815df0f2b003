import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import preprocessing
from sklearn.metrics import pairwise

import dtml

A, B = np.random.default_rng(0).normal(size=(2, 20, 3))


def test_polar_coordinates_tell_opposite_points_apart():
    features = dtml.PolarFeatures().fit_transform([[3, 4], [-3, -4], [0, 2], [0, 0], [-1, 0], [-1, -0.0]])
    angle = np.arctan(4 / 3)
    assert_allclose(features.T, [[5, 5, 2, 0, 1, 1], [angle, angle - np.pi, np.pi / 2, 0, np.pi, np.pi]])


@pytest.mark.parametrize("degree", range(6))
def test_polynomial_features_against_scikit_learn(degree):
    ours = dtml.PolynomialFeatures(degree).fit(A)
    theirs = preprocessing.PolynomialFeatures(degree, include_bias=degree == 0).fit(A)
    assert_allclose(ours.transform(B), theirs.transform(B))
    assert_array_equal(ours.powers_, theirs.powers_)


@pytest.mark.parametrize("step", [dtml.PolarFeatures(), dtml.PolynomialFeatures()])
def test_in_a_pipeline_either_map_solves_the_rings(step):
    rings = dtml.gallery("rings")
    model = dtml.clone(dtml.Pipeline([step, dtml.LogisticRegression()])).fit(*rings.sample(300))
    assert rings.excess_risk(model) < 0.02


def test_kernels_against_scikit_learn():
    assert_allclose(dtml.linear_kernel(A.tolist(), B[:5]), pairwise.linear_kernel(A, B[:5]))
    assert_allclose(dtml.rbf_kernel(A, B[:5], 0.3), pairwise.rbf_kernel(A, B[:5], 0.3))
    for degree in range(1, 8):
        assert_allclose(
            dtml.polynomial_kernel(A, B, degree, 0.3), pairwise.polynomial_kernel(A, B, degree, 0.3)
        )


@pytest.mark.parametrize("points", [[[1e9], [1e9 + 1]], [[1e9], [1e9 + 1], [0]]])
def test_the_rbf_kernel_far_from_the_origin(points):
    assert_allclose(dtml.rbf_kernel(points, points)[0, :2], [1, np.exp(-1)])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dtml.PolarFeatures().fit(A), "3 columns"),
        (lambda: dtml.PolarFeatures().fit([[0, np.nan]]), "missing"),
        (lambda: dtml.PolynomialFeatures().transform(A), "not been fitted"),
        (lambda: dtml.PolynomialFeatures(-1).fit(A), "degree must be at least 0"),
        (lambda: dtml.PolynomialFeatures(9).fit(np.ones((2, 64))), "too many columns.*kernel="),
        (lambda: dtml.PolynomialFeatures(30).fit_transform(np.ones((100_000, 3))), "limit is 2 GB"),
        (lambda: dtml.PolynomialFeatures(9).fit_transform([[1e50]]), "overflow.*Standardize"),
        (lambda: dtml.rbf_kernel(A, B[:, :2]), "3 columns and B has 2"),
        (lambda: dtml.rbf_kernel(A, B, gamma=-1), "gamma"),
        (lambda: dtml.linear_kernel(np.ones((20_000, 1)), np.ones((20_000, 1))), "limit is 2 GB"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
