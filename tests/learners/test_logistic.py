import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model

from dtml import FitWarning, LogisticRegression, gallery, load
from dtml.learners.linear.logistic import Objective


@pytest.mark.parametrize("shape", ["blobs", "three_classes"])
@pytest.mark.parametrize("lam", [0, 0.01, 1, 1e4])
def test_against_scikit_learn(shape, lam):
    (X, y), weights = gallery(shape).sample(150), np.linspace(0.5, 2, 150)
    ours = LogisticRegression(lam).fit(X, y, weights)
    theirs = linear_model.LogisticRegression(C=1 / (2 * lam or 1e-12), tol=1e-12, max_iter=5000).fit(
        X, y, weights
    )
    assert ours.converged_
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-5, strict=True)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-5, strict=True)


@pytest.mark.parametrize(("name", "lam"), [("wdbc", 1), ("wine", 1e-3), ("spambase", 0)])
def test_the_gradient_vanishes_on_unscaled_real_data(name, lam):
    data = load(name)
    model = LogisticRegression(lam).fit(data.X, data.y)
    residuals = (model.predict_proba(data.X) - (data.y[:, None] == model.classes_))[:, -len(model.coef_) :]
    assert_allclose((residuals.T @ data.X + 2 * lam * model.coef_) / data.X.std(axis=0), 0, atol=1e-6)
    assert_allclose(residuals.sum(axis=0), 0, atol=1e-7)


@pytest.mark.parametrize("classes", [2, 3])
def test_derivatives_equal_finite_differences(classes):
    rng = np.random.default_rng(0)
    objective = Objective(rng.normal(size=(20, 3)), np.arange(20) % classes, rng.random(20), rng.random(3))
    W = rng.normal(size=objective.shape)
    nudges = 1e-6 * np.eye(W.size).reshape(-1, *W.shape)
    gradient, hessian = objective.derivatives(W)
    assert_allclose(
        [(objective.value(W + d) - objective.value(W - d)) / 2e-6 for d in nudges], gradient, atol=1e-6
    )
    assert_allclose([(objective.derivatives(W + d)[0] - gradient) / 1e-6 for d in nudges], hessian, atol=1e-4)


@pytest.mark.parametrize(
    ("x", "y"),
    [([0, 1, 2, 3], [0, 0, 1, 1]), ([0, 1, 1, 2], [0, 0, 1, 1]), ([0, 1, 5, 6, 5.5, 7], [0, 0, 1, 1, 2, 2])],
    ids=["separable", "touching", "one class of three"],
)
def test_without_a_penalty_separable_data_have_no_optimum(x, y):
    X = np.array(x)[:, None]
    with pytest.warns(FitWarning, match="No optimum exists") as caught:
        model = LogisticRegression(lam=0).fit(X, y)
    assert (len(caught), model.converged_, model.predict(X)[0]) == (1, False, 0)
    assert np.isfinite(model.coef_).all()
    assert LogisticRegression(lam=1e-9).fit(X, y).converged_


def test_huge_scores_stay_finite():
    model = LogisticRegression().fit([[0], [1]], [0, 1])
    assert model.predict_proba([[1e6], [-1e6]]).tolist() == [[0, 1], [1, 0]]


def test_collinear_columns_and_units_change_no_probability():
    X, y = gallery("three_classes").sample(100)
    wide = np.column_stack([1e6 * X[:, 0] + 1e9, 1e-6 * X[:, 1], X.sum(axis=1), np.full(100, 0.1)])
    assert_allclose(*(LogisticRegression(lam=0).fit(A, y).predict_proba(A) for A in (wide, X)), atol=1e-7)


def test_weight_two_is_the_row_twice():
    weighted = LogisticRegression().fit([[0], [1], [3]], [0, 1, 0], [1, 2, 1])
    assert_allclose(weighted.coef_, LogisticRegression().fit([[0], [1], [1], [3]], [0, 1, 1, 0]).coef_)


def test_the_cap_and_the_size_limit():
    with pytest.warns(FitWarning, match="did not converge in 1 steps"):
        assert not LogisticRegression(max_iter=1).fit(*gallery("blobs").sample(50)).converged_
    with pytest.raises(ValueError, match="at most 6,000"):
        LogisticRegression().fit(np.eye(2, 6000), [0, 1])
