import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import naive_bayes

import dtml
from dtml import NaiveBayes

MAIL = np.repeat(
    [[1, 1, 1], [1, 1, 0], [0, 0, 0], [0, 0, 1], [0, 1, 0], [0, 1, 1]], [3, 1, 4, 2, 1, 1], axis=0
)
CORNERS = [[1, 1], [0, 0], [0, 1], [1, 0]]


def mixed(seed, n=150):
    """Columns 0 and 2 are categories, and 1 and 3 are measurements."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=n)
    columns = [rng.binomial(3, 0.3 + 0.2 * y), rng.normal(y, 1 + y), rng.binomial(1, 0.2 + 0.2 * y)]
    return np.column_stack([*columns, rng.normal(-y, 0.5)]), y, rng.uniform(0.2, 3, n)


@pytest.mark.parametrize(
    ("smoothing", "expected"), [(0, [6 / 7, 3 / 13, 6 / 11, 3 / 5]), (1, [10 / 13, 2 / 7, 10 / 19, 6 / 11])]
)
def test_gold_and_price(smoothing, expected):
    assert_allclose(
        NaiveBayes("all", smoothing).fit(MAIL[:, :2], MAIL[:, 2]).predict_proba(CORNERS)[:, 1], expected
    )


def test_the_odds_of_gold_and_price():
    model = NaiveBayes("all", 0).fit(MAIL[:, :2], MAIL[:, 2])
    assert_allclose(np.exp(model.coef_), [[5, 4]])
    assert_allclose(np.exp(model.intercept_), [0.3])


@pytest.mark.parametrize("seed", range(3))
def test_against_scikit_learn(seed):
    X, y, weights = mixed(seed)
    tables = naive_bayes.CategoricalNB(alpha=0.7).fit(X[:, ::2], y, weights)
    gaussians = naive_bayes.GaussianNB(var_smoothing=0).fit(X[:, 1::2], y, weights)
    for model, oracle, part in [
        (NaiveBayes("all", 0.7), tables, X[:, ::2]),
        (NaiveBayes(), gaussians, X[:, 1::2]),
    ]:
        assert_allclose(model.fit(part, y, weights).predict_proba(part), oracle.predict_proba(part))
    both = tables.predict_proba(X[:, ::2]) * gaussians.predict_proba(X[:, 1::2]) / gaussians.class_prior_
    model = NaiveBayes([0, 2], 0.7).fit(X, y, weights)
    assert_allclose(model.predict_proba(X), both / both.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("seed", range(3))
def test_units_codes_and_label_names_do_not_matter(seed):
    X, y, _ = mixed(seed)
    expected = NaiveBayes([0, 2]).fit(X, y).predict_proba(X)
    changed = X * [-2.5, 1e-12, 7, 1e9] + [1, 0, -3, 1e12]
    model = NaiveBayes([0, 2]).fit(changed, np.array(["c", "b", "a"])[y])
    assert_allclose(model.predict_proba(changed)[:, ::-1], expected, atol=1e-9)


def test_a_weight_of_two_is_the_row_twice():
    (X, y, _), times = mixed(0), np.arange(150) % 3 + 1
    repeated = NaiveBayes([0, 2]).fit(X.repeat(times, axis=0), y.repeat(times))
    assert_allclose(NaiveBayes([0, 2]).fit(X, y, times).predict_proba(X), repeated.predict_proba(X))


@pytest.mark.parametrize("classes", [2, 3])
def test_two_valued_features_give_linear_scores(classes):
    rng = np.random.default_rng(classes)
    X, y = rng.integers(2, size=(90, 4)) * [1, 2, -3, 0] + [0, -1, 5, 7], rng.integers(classes, size=90)
    model = NaiveBayes("all").fit(X, y)
    assert model.coef_.shape == dtml.LogisticRegression().fit(X, y).coef_.shape
    assert_allclose((X @ model.coef_.T + model.intercept_).squeeze(), model.decision_function(X))


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (NaiveBayes(), [[0], [1], [2]], "column 0 is Gaussian"),
        (NaiveBayes("all"), [[0, 0], [1, 1], [1, 2]], "column 1 .* more than two"),
        (NaiveBayes("all", 0), [[0], [1], [1]], "smoothing > 0"),
    ],
)
def test_where_there_are_no_weights_it_says_why(model, X, message):
    assert not hasattr(model, "coef_")
    with pytest.raises(AttributeError, match=message):
        _ = model.fit(X, [0, 0, 1]).coef_


@pytest.mark.parametrize("column", [[0.1] * 3, [0.1 + 0.2, 0.3, 0.3], [np.nan] * 3, [5, np.nan, np.nan]])
def test_a_column_that_does_not_vary_gives_the_priors(column):
    model = NaiveBayes().fit(np.transpose([column]), [0, 0, 1])
    assert_allclose(model.predict_proba([[0.1], [9]]), [[2 / 3, 1 / 3]] * 2)


def test_a_column_that_is_constant_within_each_class_decides():
    model = NaiveBayes().fit([[0], [0], [1]], list("aab"))
    assert_allclose(model.predict_proba([[0], [0.4], [1]]), [[1, 0], [1, 0], [0, 1]])


@pytest.mark.parametrize(("j", "value"), [(0, -1), (0, 1.5), (0, 99), (0, np.nan), (1, np.nan)])
def test_an_unseen_or_missing_value_is_as_if_the_column_were_not_there(j, value):
    X, y, _ = mixed(0)
    rest, queries = np.delete(X, j, axis=1), X.copy()
    queries[:, j] = value
    expected = NaiveBayes([0, 1] if j else [1]).fit(rest, y).predict_proba(rest)
    assert_allclose(NaiveBayes([0, 2]).fit(X, y).predict_proba(queries), expected)


def test_a_missing_value_in_training_is_left_out_of_its_own_factor_only():
    X, y, _ = mixed(0)
    holed = X.copy()
    holed[:50, :2] = np.nan
    model = NaiveBayes([0, 2]).fit(holed, y)
    whole, part = NaiveBayes([0, 2]).fit(X, y), NaiveBayes([0, 2]).fit(X[50:], y[50:])
    assert_array_equal(model.prior_, whole.prior_)
    for j, expected in enumerate([*part.factors_[:2], *whole.factors_[2:]]):
        assert_allclose(model.factors_[j].log_density(X[:, j]), expected.log_density(X[:, j]))


def test_a_class_in_which_a_feature_is_always_missing():
    X, y = [[0, 1], [1, 3], [1, 5], [np.nan, np.nan]], list("aaab")
    table, gaussian = NaiveBayes([0], 0).fit(X, y).factors_
    assert_allclose(table.probabilities, [[1 / 3, 1 / 2], [2 / 3, 1 / 2]])
    assert_allclose([gaussian.mean, gaussian.variance], [[3, 3], [8 / 3, 8 / 3]])


def test_a_zero_count_is_a_veto_and_if_every_class_is_vetoed_the_prior_is_left():
    model = NaiveBayes("all", 0).fit([[0, 0], [0, 0], [1, 1]], list("aab"))
    assert_allclose(model.predict_proba([[0, 0], [0, 1]]), [[1, 0], [2 / 3, 1 / 3]])
    assert_allclose(model.decision_function([[0, 0], [0, 1]]), [-np.inf, np.log(1 / 2)])


@pytest.mark.parametrize("discrete", [(), "all"])
def test_thousands_of_features(discrete):
    X, y = np.random.default_rng(0).integers(3, size=(40, 3000)), np.arange(40) % 2
    assert_allclose(NaiveBayes(discrete).fit(X, y).predict_proba(X), np.eye(2)[y], atol=1e-9)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"smoothing": -1}, "smoothing must be .* at least 0"),
        ({"discrete": "al"}, "Did you mean 'all'"),
        ({"discrete": [2]}, "column 2, but X has columns 0 to 1"),
        ({"discrete": [-1]}, "at least 0"),
        ({"discrete": [True, False]}, "whole number"),
        ({"discrete": ["gold"]}, "whole number"),
    ],
)
def test_bad_keywords_are_named(keywords, message):
    with pytest.raises((ValueError, TypeError), match=message):
        NaiveBayes(**keywords).fit(MAIL[:, :2], MAIL[:, 2])


def test_explore_gives_it_the_raw_columns():
    penguins = dtml.load("penguins")
    train, test = dtml.split(penguins)
    model = NaiveBayes(penguins.discrete, 100).fit(train.X, train.y)
    caption = dtml.explore(NaiveBayes(smoothing=100), on=penguins, smoothing=[1, 100]).caption
    assert f"held-out risk {1 - model.score(test.X, test.y):.3f}" in caption
