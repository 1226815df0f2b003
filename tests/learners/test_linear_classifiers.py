import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from sklearn import linear_model, svm

import dtml
from dtml import FitWarning, LeastSquaresClassifier, SurrogateClassifier

SMOOTH = ["logistic", "squared", "exponential"]


def sample(seed=0, n=80, d=4):
    rng = np.random.default_rng(seed)
    X = rng.normal(1, 2, size=(n, d))
    return X, np.where(X[:, 0] - X[:, 1] + 2 * rng.normal(size=n) > 0.5, 1, -1)


def hinge_objective(model, X, y, lam):
    return np.maximum(0, 1 - y * model.decision_function(X)).sum() + lam * (model.coef_**2).sum()


@pytest.mark.parametrize("shape", ["blobs", "three_classes"])
def test_least_squares_against_scikit_learn(shape):
    (X, y), weights, lams = dtml.gallery(shape).sample(60), np.linspace(1, 2, 60), [0, 30, 1e4]
    path = [LeastSquaresClassifier(lam).fit(X, y, weights).predict(X) for lam in lams]
    for lam, said in zip(lams, path, strict=True):
        ours, theirs = LeastSquaresClassifier(lam), linear_model.RidgeClassifier(lam)
        assert_allclose(*(m.fit(X, y, weights).decision_function(X) for m in (ours, theirs)), strict=True)
        assert_array_equal(said, ours.predict(X))


@pytest.mark.parametrize("lam", [0, 1, 1e4])
def test_two_surrogates_give_the_learners_named_after_them(lam):
    (X, y), weights = sample(), np.linspace(1, 2, 80)
    for name, other in [("logistic", dtml.LogisticRegression(lam)), ("squared", LeastSquaresClassifier(lam))]:
        ours = SurrogateClassifier(name, lam).fit(X, y, weights)
        assert_allclose(ours.decision_function(X), other.fit(X, y, weights).decision_function(X), atol=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_the_exponential_fit_has_no_gradient(seed):
    X, y = sample(seed)
    model = SurrogateClassifier("exponential", 2).fit(X, y)
    pull = y * np.exp(-y * model.decision_function(X))
    assert_allclose([*(pull @ X), pull.sum()], [*(4 * model.coef_[0]), 0], atol=1e-5)


@pytest.mark.parametrize("surrogate", ["hinge", lambda m: np.maximum(0, 1 - m)])
@pytest.mark.parametrize("lam", [0.05, 1, 1e3])
@pytest.mark.parametrize("seed", range(4))
def test_the_hinge_fit_is_a_support_vector_machine(surrogate, lam, seed):
    X, y = sample(seed)
    ours = SurrogateClassifier(surrogate, lam).fit(X, y)
    theirs = svm.SVC(kernel="linear", C=1 / (2 * lam), tol=1e-8).fit(X, y)
    assert hinge_objective(ours, X, y, lam) <= hinge_objective(theirs, X, y, lam) * (1 + 1e-6)
    assert_allclose(ours.coef_, theirs.coef_, atol=2e-3)


@pytest.mark.parametrize("seed", range(20))
def test_the_unpenalized_hinge_fit_solves_its_linear_programme(seed):
    X, y = sample(seed, d=2 + seed)
    X = X.round() if seed % 2 else X
    signed = y[:, None] * np.column_stack([X, np.ones(80)])
    costs, bounds = [0] * signed.shape[1] + [1] * 80, [(None, None)] * signed.shape[1] + [(0, None)] * 80
    best = linprog(costs, -np.hstack([signed, np.eye(80)]), -np.ones(80), bounds=bounds).fun
    ours = SurrogateClassifier("hinge", 0).fit(X, y)
    assert hinge_objective(ours, X, y, 0) == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("model", [LeastSquaresClassifier(), *(SurrogateClassifier(s, 0) for s in SMOOTH)])
@pytest.mark.parametrize("seed", range(3))
def test_order_names_units_and_repeated_rows_change_nothing(model, seed):
    X, y = dtml.gallery("three_classes").sample(90, seed)
    expected, order = model.fit(X, y).decision_function(X), np.random.default_rng(seed).permutation(90)
    moved, renamed = X * [1e-6, 1e5] + [1e-3, 7], np.select([y == "A", y == "B"], [3, 2], 1)
    assert_allclose(
        model.fit(moved[order], renamed[order]).decision_function(moved)[:, ::-1], expected, atol=1e-5
    )
    twice = model.fit(np.vstack([X, X[:9]]), np.append(y, y[:9])).decision_function(X)
    assert_allclose(model.fit(X, y, 1 + (np.arange(90) < 9)).decision_function(X), twice, atol=1e-5)


@pytest.mark.parametrize("kind", [LeastSquaresClassifier, SurrogateClassifier])
def test_costs_are_weights(kind):
    X, y = sample()
    weights = np.where(y == 1, 4, 1)
    assert_allclose(
        kind(loss=[[0, 1], [4, 0]]).fit(X, y).coef_,
        kind().fit(X, y, weights / weights.mean()).coef_,
        atol=1e-7,
    )


def test_a_surrogate_that_is_not_convex_shrugs_off_far_mistakes():
    problem = dtml.gallery("blobs")
    X, y = problem.sample(300)
    X, y = np.vstack([X, np.tile([6, -1], (15, 1))]), np.append(y, ["A"] * 15)
    bounded = SurrogateClassifier(lambda m: 1 / (1 + np.exp(m))).fit(X, y)
    assert problem.risk(bounded) < problem.risk(SurrogateClassifier("exponential").fit(X, y)) - 0.02


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"lam": 0}, "No optimum"),
        ({"lam": 0, "surrogate": "exponential"}, "No optimum"),
        ({"surrogate": lambda m: -m}, "No optimum"),
        ({"surrogate": "perceptron"}, "left at 0"),
        ({"surrogate": lambda m: m <= 0}, "left at 0"),
        ({"max_iter": 1}, "did not converge"),
    ],
)
def test_a_fit_that_falls_short_ends_and_says_why(keywords, message):
    with pytest.warns(FitWarning, match=message) as caught:
        model = SurrogateClassifier(**keywords).fit([[0], [1], [3]], [0, 1, 1])
    assert len(caught) == 1
    assert not model.converged_
    assert np.isfinite(model.decision_function([[2]])).all()


@pytest.mark.parametrize("surrogate", [*SMOOTH, "hinge"])
def test_degenerate_samples(surrogate):
    model = SurrogateClassifier(surrogate)
    assert_allclose(model.fit([[1], [1]], [0, 1]).decision_function([[5]]), 0, atol=1e-9)
    assert model.fit([[1], [2]], ["a", "a"]).predict([[0]]).tolist() == ["a"]
    X, y = sample(n=6, d=30)
    assert_array_equal(model.fit(X, y).predict(X), y)


def test_what_is_refused():
    with pytest.raises(ValueError, match="finite at the margin 0"):
        SurrogateClassifier(lambda m: -np.log(m)).fit(*sample())
    with pytest.raises(ValueError, match="at most 6,000"):
        SurrogateClassifier().fit(np.eye(2, 6001), [0, 1])
