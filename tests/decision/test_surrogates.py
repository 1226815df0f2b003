import numpy as np
import pytest
from numpy.testing import assert_allclose

import dtml
from dtml.decision.surrogates import NAMED, as_surrogate


@pytest.mark.parametrize(
    ("name", "surrogate", "values"),
    [
        ("hinge", dtml.HingeSurrogate(), [3, 1, 0]),
        ("squared", dtml.SquaredSurrogate(), [9, 1, 4]),
        ("exponential", dtml.ExponentialSurrogate(), [7.389056, 1, 0.049787]),
        ("logistic", dtml.LogisticSurrogate(), [2.126928, 0.693147, 0.048587]),
        ("perceptron", dtml.PerceptronSurrogate(), [2, 0, 0]),
    ],
)
def test_values(name, surrogate, values):
    assert as_surrogate(name) == surrogate
    assert_allclose(surrogate([-2, 0, 3]), values, atol=1e-6)


@pytest.mark.parametrize("phi", NAMED.values())
def test_the_gradient_equals_finite_differences(phi):
    m = np.random.default_rng(0).normal(0, 3, (50, 4))
    assert_allclose(phi.gradient(m), (phi(m + 1e-6) - phi(m - 1e-6)) / 2e-6, rtol=1e-6, atol=1e-8)
    corners = np.array([0.0, 1.0])
    assert_allclose(phi.gradient(corners), (phi(corners) - phi(corners - 1e-7)) / 1e-7, atol=1e-6)


@pytest.mark.parametrize("phi", NAMED.values())
def test_extreme_margins_stay_finite(phi):
    assert np.isfinite([phi([-1e4, 1e4]), phi.gradient([-1e4, 1e4])]).all()


def test_a_functions_slope_is_measured_unless_it_brings_its_own():
    def cube(m):
        return m**3

    assert_allclose(as_surrogate(cube).gradient([-2, 100]), [12, 30000])
    cube.gradient = np.sign
    assert_allclose(as_surrogate(cube).gradient([-2, 100]), [-1, 1])


@pytest.mark.parametrize(
    ("surrogate", "message"),
    [
        ("hing", "Did you mean 'hinge'"),
        (3, "a name or a function"),
        (dtml.HingeSurrogate, "Add brackets"),
        (lambda m: max(0, 1 - m), "np.maximum"),
        (lambda m: m.sum(), "returned the shape"),
        (dtml.SquaredLoss(), "one array of margins"),
    ],
)
def test_a_bad_surrogate_is_named(surrogate, message):
    with pytest.raises((TypeError, ValueError), match=message):
        as_surrogate(surrogate)([0, 2])
