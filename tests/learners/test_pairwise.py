import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import base, linear_model, metrics, model_selection, svm

import dtml
from dtml import PairwiseRanker


def sample(n=40, seed=0):
    X, y = dtml.gallery("moons").sample(n, seed)
    return X * [1, 7] + 3, y


def differences(X, y):
    return (X[y == "B", None] - X[y == "A"]).reshape(-1, X.shape[1])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("surrogate", "peer"),
    [
        ("logistic", linear_model.LogisticRegression(C=1 / 12, fit_intercept=False, tol=1e-10)),
        ("hinge", svm.LinearSVC(C=1 / 12, loss="hinge", fit_intercept=False, tol=1e-7, max_iter=10**6)),
        ("squared", linear_model.RidgeClassifier(alpha=6, fit_intercept=False)),
    ],
)
def test_it_is_a_classifier_of_differences(surrogate, peer, seed):
    X, y = sample(seed=seed)
    D = differences(X, y)
    peer.fit(np.vstack([D, -D]), np.repeat([1, -1], len(D)))  # each pair twice, hence twice the penalty
    model = PairwiseRanker(surrogate, lam=3).fit(X, y)
    assert_allclose(model.coef_, peer.coef_.ravel(), atol=1e-4)
    assert model.converged_
    assert model.n_pairs_ == len(D)


@pytest.mark.parametrize("seed", range(3))
def test_exponential_pairs_and_points_agree(seed):
    X, y = sample(seed=seed)
    pairwise, pointwise = (kind("exponential", lam=0) for kind in (PairwiseRanker, dtml.SurrogateClassifier))
    assert_allclose(pairwise.fit(X, y).coef_, pointwise.fit(X, y).coef_[0], rtol=1e-4)


@pytest.mark.parametrize("lam", [1, 5000])
def test_drawn_pairs_estimate_the_same_objective(lam):
    (X, y), weights = sample(300), np.random.default_rng(0).exponential(size=300)
    exact = PairwiseRanker(lam=lam).fit(X, y, weights)
    drawn = [PairwiseRanker(lam=lam, max_pairs=10_000, random_state=s).fit(X, y, weights) for s in (0, 0, 1)]
    assert exact.n_pairs_ > drawn[0].n_pairs_ == 10_000
    assert_array_equal(drawn[0].coef_, drawn[1].coef_)
    assert (drawn[0].coef_ != drawn[2].coef_).all()
    assert_allclose([drawn[0].coef_, drawn[2].coef_], [exact.coef_] * 2, rtol=0.08)


def test_memory_does_not_grow_with_the_pairs():
    X, y = sample(40_000)  # 400 million pairs
    tracemalloc.start()
    model = PairwiseRanker().fit(X, y)
    with pytest.raises(ValueError, match="Lower max_pairs"):
        PairwiseRanker(max_pairs=10**9).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12e6
    assert model.score(X, y) == pytest.approx(metrics.roc_auc_score(y, model.decision_function(X)))


def test_weights_row_order_and_constant_columns():
    (X, y), weights = sample(), np.arange(40) % 3
    expected = PairwiseRanker().fit(X, y, weights).coef_
    rows = np.random.default_rng(0).permutation(np.repeat(np.arange(40), weights))
    assert_allclose(PairwiseRanker().fit(X[rows], y[rows]).coef_, expected, rtol=1e-5)
    wider = np.column_stack([X + 1e6, np.full(40, 0.1)])
    assert_allclose(PairwiseRanker().fit(wider, y, weights).coef_, [*expected, 0], rtol=1e-5)


def test_it_ends_and_says_when_it_fell_short():
    with pytest.warns(dtml.FitWarning, match="No optimum exists"):
        model = PairwiseRanker(lam=0).fit([[0], [1], [2]], [0, 1, 1])
    assert 0 < model.coef_[0] < np.inf
    with pytest.warns(dtml.FitWarning, match="did not converge in 1 steps"):
        assert not PairwiseRanker(max_iter=1).fit(*sample()).converged_


def test_the_estimator_conventions():
    X, y = sample(90)
    frame, model = pd.DataFrame(X, columns=["a", "b"]), PairwiseRanker()
    assert vars(model) == model.get_params()
    assert model.fit(frame, y) is model
    assert_array_equal(pickle.loads(pickle.dumps(model)).decision_function(X), model.decision_function(X))
    with pytest.raises(ValueError, match="same order"):
        model.decision_function(frame[["b", "a"]])
    for copy in (dtml.clone(model), base.clone(model)):
        with pytest.raises(ValueError, match="not been fitted"):
            copy.score(X, y)
    scores = [model_selection.cross_val_score(model, X, y, cv=3, scoring=s) for s in (None, "roc_auc")]
    assert_allclose(*scores)
    assert dtml.Pipeline([dtml.Standardize(), PairwiseRanker()]).fit(X, y).score(X, y) > 0.8


@pytest.mark.parametrize(
    ("keywords", "y", "message"),
    [
        ({}, [1, 1, 1], "Include both"),
        ({}, [0, 1, 2], "y == that class"),
        ({}, [0, 1], "each of the 3 rows"),
        ({"lam": -1}, [0, 1, 1], "lam must be"),
        ({"max_pairs": 1e4}, [0, 1, 1], "Write 10000"),
        ({"surrogate": "perceptron"}, [0, 1, 1], "must fall"),
        ({"surrogate": lambda m: 1 / m}, [0, 1, 1], "finite at the margin 0"),
    ],
)
def test_bad_input_is_named_and_leaves_no_fit(keywords, y, message):
    model = PairwiseRanker(**keywords)
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit([[0], [2], [1]], y)
    assert vars(model) == model.get_params()
