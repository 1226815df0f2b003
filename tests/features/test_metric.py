import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from sklearn.neighbors import NeighborhoodComponentsAnalysis

from dtml import PCA, KNNClassifier, LearnedMetric, Pipeline, cross_val_risk
from dtml.features.metric import expected_mistakes, whitening


def sample(seed, n=120):
    """The class shows in a quiet column, among loud ones."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, n)
    return np.column_stack([y + 0.2 * rng.normal(size=n), 5 * rng.normal(size=(n, 3))]), y


@pytest.mark.parametrize("seed", range(5))
def test_the_objective_and_its_gradient(seed):
    (X, y), A = sample(seed, 15), 0.2 * np.random.default_rng(seed).normal(size=(2, 4))

    def by_definition(a):
        p = np.exp(-(((X[:, None] - X) @ a.reshape(2, 4).T) ** 2).sum(axis=2)) * (1 - np.eye(15))
        return (p / p.sum(axis=1, keepdims=True))[y[:, None] != y].sum()

    value, gradient = expected_mistakes(A, X, y[:, None] != y)
    assert value == pytest.approx(by_definition(A))
    assert_allclose(gradient.ravel(), approx_fprime(A.ravel(), by_definition), atol=1e-4)
    hard = 15 * KNNClassifier().fit(X @ A.T, y).leave_one_out_risk([1])[0]
    assert expected_mistakes(1e3 * A, X, y[:, None] != y)[0] == pytest.approx(hard)


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_what_pca_misses_as_scikit_learn_does(seed):
    ours, theirs, blind = (
        cross_val_risk(Pipeline([step, KNNClassifier()]), sample(seed), 3).mean
        for step in (LearnedMetric(1), NeighborhoodComponentsAnalysis(1), PCA(1))
    )
    assert ours <= theirs + 0.02
    assert ours < 0.05 < 0.35 < blind


def test_each_step_lowers_the_objective_and_the_fit_ends_level():
    X, y = sample(0)
    W, values = whitening(X), []
    for steps in (1, 3, 10, 300):
        A = LearnedMetric(lam=0.5, n_steps=steps).fit(X, y).components_ @ np.linalg.inv(W)
        value, gradient = expected_mistakes(A, X @ W.T, y[:, None] != y)
        values.append(value + 0.5 * (A**2).sum())
    assert values == sorted(values, reverse=True)
    assert_allclose(gradient + A, 0, atol=1e-4)


def test_units_the_origin_and_the_order_of_rows_do_not_matter():
    (X, y), model = sample(1), LearnedMetric(n_steps=10)
    moved = X * [1e-3, 1, 1e4, 5] + 1e3
    assert_allclose(model.fit(X, y).transform(X), model.fit(moved[::-1], y[::-1]).transform(moved), atol=1e-6)
    assert np.isfinite(model.fit(np.ones((4, 2)), [0, 0, 1, 1]).components_).all()


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (np.eye(3), None, "use PCA"),
        (np.eye(3), [1, 1, 1], "two at least"),
        (np.eye(30), np.linspace(0, 1, 30), "hold classes"),
        (np.ones((6001, 2)), np.arange(6001) % 2, "rows.*at most 6,000"),
        ([[0], [1]], [0, 1], "Ask for 1 at most"),
    ],
)
def test_bad_input_is_named(X, y, message):
    with pytest.raises(ValueError, match=message):
        LearnedMetric().fit(X, y)


def test_progress_is_shown_only_when_asked(capsys):
    for progress in (False, True):
        LearnedMetric(n_steps=2, progress=progress).fit(*sample(0))
        assert ("trials" in capsys.readouterr().err) == progress
