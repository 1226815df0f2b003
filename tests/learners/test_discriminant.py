import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn import discriminant_analysis

import dtml
from dtml import LDA, QDA, FitWarning

both = pytest.mark.parametrize("kind", [LDA, QDA])


def sample(seed, n=120, classes=3):
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) % (classes + 1) % classes  # the first class is twice as common
    shapes, means = np.eye(3) + 0.4 * rng.normal(size=(classes, 3, 3)), rng.normal(size=(classes, 3))
    return means[y] + np.einsum("nij,nj->ni", shapes[y], rng.normal(size=(n, 3))), y


@both
@pytest.mark.parametrize("shrinkage", [0, 0.3, 1])
def test_against_the_definition(kind, shrinkage):
    X, y = sample(0)
    groups = [X[y == k] for k in range(3)]
    pooled = sum((len(group) - 1) * np.cov(group.T) for group in groups) / (len(X) - 3)
    own = [pooled if kind is LDA else np.cov(group.T) for group in groups]
    shrunk = (1 - shrinkage) * np.array(own) + shrinkage * np.diag(np.diag(pooled))
    scores = [
        np.log(len(group)) + multivariate_normal(group.mean(axis=0), covariance).logpdf(X)
        for group, covariance in zip(groups, shrunk, strict=True)
    ]
    model = kind(shrinkage).fit(X, y)
    assert_allclose(model.predict_proba(X), softmax(scores, axis=0).T)
    assert_allclose([model.covariance_] * 3 if kind is LDA else model.covariances_, shrunk)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("classes", [2, 3])
def test_against_scikit_learn(seed, classes):
    X, y = sample(seed, classes=classes)
    many = np.full(len(y), 1e9)  # so many copies that dividing by n or by n − K is the same
    oracle = discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)
    model = LDA().fit(X, y, many)
    assert_allclose(model.predict_proba(X), oracle.predict_proba(X), atol=1e-8)
    assert model.coef_.shape == oracle.coef_.shape
    assert_allclose((X @ model.coef_.T + model.intercept_).squeeze(), model.decision_function(X))

    oracle = discriminant_analysis.QuadraticDiscriminantAnalysis(store_covariance=True).fit(X, y)
    unbiased = np.allclose(oracle.covariance_[0], np.cov(X[y == 0].T))  # its versions differ in this
    model = QDA().fit(X, y, None if unbiased else many)
    assert_allclose(model.predict_proba(X), oracle.predict_proba(X), atol=1e-8)


@both
@pytest.mark.parametrize("seed", range(3))
def test_units_and_label_names_do_not_matter_nor_without_shrinkage_any_linear_map(kind, seed):
    X, y = sample(seed)
    units = X * [1e-12, -3, 1e9] + [0, 1e6, 1e12]
    mapped = X @ np.random.default_rng(seed).normal(size=(3, 3))
    for shrinkage, changed in [(0, units), (0.2, units), (0, mapped)]:
        model = kind(shrinkage).fit(changed, np.array(["c", "b", "a"])[y])
        expected = kind(shrinkage).fit(X, y).predict_proba(X)
        assert_allclose(model.predict_proba(changed)[:, ::-1], expected, atol=1e-7)


@both
def test_a_weight_of_two_is_the_row_twice_even_if_the_weights_sum_to_one(kind):
    (X, y), times = sample(0), np.arange(120) % 3 + 1
    expected = kind().fit(X.repeat(times, axis=0), y.repeat(times)).predict_proba(X)
    for weights in (times, times / times.sum()):
        assert_allclose(kind().fit(X, y, weights).predict_proba(X), expected)


@both
def test_constant_and_redundant_columns_change_nothing(kind):
    X, y = sample(0)
    padded = np.column_stack([X, np.full(120, 0.1), X[:, 0], X @ [1, -2, 0.3] + 5])
    assert_allclose(kind().fit(padded, y).predict_proba(padded), kind().fit(X, y).predict_proba(X), atol=1e-9)
    assert_allclose(kind().fit(padded[:, 3:4], y).predict_proba([[7]]), [[0.5, 0.25, 0.25]])


@both
def test_classes_a_million_deviations_apart(kind):
    X, y = sample(0)
    assert kind().fit(X + 1e6 * y[:, None], y).score(X + 1e6 * y[:, None], y) == 1


@pytest.mark.parametrize(
    "flat", [[[0, 0], [1, 2], [2, 4], [3, 6]], [[0, 0.1], [1, 0.1], [2, 0.1]], [[5, 5], [5, 5]], [[5, 5]]]
)
def test_qda_names_a_class_on_a_line_or_a_point(flat):
    X, y = [[0, 1], [1, 0], [2, 3], [4, 1], *flat], ["round"] * 4 + ["thin"] * len(flat)
    with pytest.raises(ValueError, match=r"class 'thin'.*shrinkage"):
        QDA().fit(X, y)
    assert np.isfinite(QDA(0.1).fit(X, y).decision_function(X)).all()


@pytest.mark.parametrize(
    "X",
    [np.random.default_rng(0).normal(size=(6, 20)), np.repeat([[0.1], [0.7]], 3, axis=0), np.eye(2)],
    ids=["more features than examples", "constant within each class", "one example each"],
)
def test_no_class_varies_where_the_classes_differ(X):
    y = np.repeat([0, 1], len(X) // 2)
    with pytest.warns(FitWarning, match="shrinkage") as caught:
        assert np.isfinite(LDA().fit(X, y).decision_function(X)).all()
    assert len(caught) == 1
    with pytest.raises(ValueError, match="shrinkage"):
        QDA().fit(X, y)
    assert LDA(0.5).fit(X, y).score(X, y) == QDA(0.5).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("kind", [LDA, QDA, dtml.NaiveBayes, dtml.KernelDensityClassifier])
def test_queries_far_from_every_class(kind):
    model, far = kind().fit(*sample(0)), np.outer([1e3, -1e9, 1e140, 1e200, 1e308], [1, -1, 1])
    if kind is dtml.KernelDensityClassifier:  # the squares of the last two would overflow
        with pytest.raises(ValueError, match="too large for distances"):
            model.predict_proba(far)
        far = far[:3]
    assert_allclose(model.predict_proba(far).sum(axis=1), 1)


@both
def test_bad_shrinkage_and_too_many_features(kind):
    with pytest.raises(ValueError, match=r"shrinkage .* at most 1"):
        kind(1.5).fit(*sample(0))
    with pytest.raises(ValueError, match=r"8,000 features.*limit"):
        kind().fit(np.ones((2, 8000)), [0, 1])


def test_qda_approaches_the_bayes_risk_where_lda_cannot():
    problem = dtml.GaussianMixtureProblem([[0, 0], [1, 0]], [1, [[4, 1], [1, 3]]], ["A", "B"], [2, 1])
    X, y = problem.sample(20_000)
    assert 0 <= problem.excess_risk(QDA().fit(X, y)) < 5e-4
    assert problem.excess_risk(LDA().fit(X, y)) > 0.02
