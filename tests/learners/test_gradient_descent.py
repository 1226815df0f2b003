import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose

from dtml import FitWarning, GradientDescentRegressor, LinearRegression


def sample(outputs=()):
    rng = np.random.default_rng(0)
    return rng.normal(0.5, size=(40, 3)), rng.normal(size=(40, *outputs))


@pytest.mark.parametrize("outputs", [(), (1,), (2,)])
def test_it_reaches_the_closed_form(outputs):
    (X, y), weights = sample(outputs), np.linspace(1, 3, 40)
    ours, exact = GradientDescentRegressor().fit(X, y, weights), LinearRegression().fit(X, y, weights)
    assert ours.converged_
    assert_allclose(ours.coef_, exact.coef_, atol=1e-6, strict=True)
    assert_allclose(ours.predict(X), exact.predict(X), atol=1e-6, strict=True)


def test_the_history_is_that_of_the_linear_recurrence():
    X, y = sample()
    A, model = np.column_stack([np.ones(40), X]), GradientDescentRegressor(0.05).fit(X, y)
    best, shrink = np.linalg.lstsq(A, y)[0], np.eye(4) - 0.05 * 2 * A.T @ A / 40
    for t in (0, 1, 30):
        w = best - np.linalg.matrix_power(shrink, t) @ best
        assert_allclose(model.history_[t], w, atol=1e-12)
        assert model.risks_[t] == pytest.approx(np.mean((y - A @ w) ** 2))
    twice = GradientDescentRegressor(0.05).fit(np.tile(X, (2, 1)), np.tile(y, 2))
    assert_allclose(twice.history_[:30], model.history_[:30])


@pytest.mark.parametrize("excess", [1.02, 1e9])
def test_too_high_a_rate_is_named_with_the_limit(excess):
    X, y = sample()
    A = np.column_stack([np.ones(40), X])
    limit = 1 / np.linalg.eigvalsh(A.T @ A / 40).max()
    assert GradientDescentRegressor(0.98 * limit).fit(X, y).converged_
    with pytest.warns(FitWarning, match=f"diverge.*below {limit:.3g}") as caught:
        model = GradientDescentRegressor(excess * limit).fit(X, y)
    assert len(caught) == 1
    assert not model.converged_
    assert np.isfinite(model.predict(X)).all()


@pytest.mark.parametrize("rate", [0.1, 0.7])
def test_a_long_history_contains_the_short_ones(rate):
    (X, y), steps = sample((2,)), [1, 7, 5000]
    with warnings.catch_warnings(action="ignore"):
        model = GradientDescentRegressor(rate).fit(X, y)
    for count in steps:
        with warnings.catch_warnings(action="ignore"):
            short = GradientDescentRegressor(rate, count).fit(X, y)
        assert_allclose(short.history_, model.history_[: count + 1])


def test_standardizing_is_advised_only_where_it_has_not_been_done():
    X, y = sample()
    with pytest.warns(FitWarning, match="or standardized features"):
        GradientDescentRegressor(max_iter=2).fit(X, y)
    with pytest.warns(FitWarning, match=r"need more steps\.$"):
        GradientDescentRegressor(max_iter=2).fit((X - X.mean(0)) / X.std(0), y)


def test_nothing_to_learn():
    assert GradientDescentRegressor().fit([[0], [1]], [0, 0]).n_iter_ == 0


@pytest.mark.parametrize(
    ("keywords", "message"), [({"learning_rate": 0}, "above 0"), ({"max_iter": 10**8}, "Lower max_iter")]
)
def test_bad_keywords(keywords, message):
    with pytest.raises(ValueError, match=message):
        GradientDescentRegressor(**keywords).fit(*sample())
