import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier

import dtml
from dtml import AdaBoost, FitWarning, GradientBoostingClassifier, GradientBoostingRegressor
from tests.paths import along

QUERIES = np.random.default_rng(9).normal(size=(100, 2))
LOSSES = [dtml.SquaredLoss(), dtml.AbsoluteLoss(), dtml.PinballLoss(0.8)]
every = pytest.mark.parametrize("kind", [AdaBoost, GradientBoostingClassifier, GradientBoostingRegressor])
shapes = pytest.mark.parametrize("shape", ["moons", "three_classes"])


def sample(kind, shape="three_classes", n=120, seed=0):
    X, y = dtml.gallery(shape).sample(n, seed)
    return (X, np.sin(X[:, 0]) + (y == "A")) if kind is GradientBoostingRegressor else (X, y)


def output(model, X=QUERIES):
    return getattr(model, "predict_proba", getattr(model, "decision_function", model.predict))(X)


@shapes
@pytest.mark.parametrize("rate", [1, 0.3])
def test_adaboost_with_gini_trees_is_scikit_learns(shape, rate):
    (X, y), weights = sample(AdaBoost, shape), np.random.default_rng(0).uniform(0.5, 2, 120)
    ours = AdaBoost(25, rate, max_depth=2).fit(X, y, weights)
    tree = DecisionTreeClassifier(max_depth=2)
    theirs = ensemble.AdaBoostClassifier(tree, n_estimators=25, learning_rate=rate, random_state=0)
    theirs.fit(X, y, weights)
    assert_allclose(ours.errors_, theirs.estimator_errors_)
    assert_allclose(2 * ours.alphas_, theirs.estimator_weights_)
    assert_array_equal(list(ours.staged_predict(X)), list(theirs.staged_predict(X)))


@pytest.mark.parametrize("seed", range(3))
def test_each_stump_and_its_say_minimize_the_exponential_loss(seed):
    X, labels = sample(AdaBoost, "moons", 40, seed)
    model, y = AdaBoost(15).fit(X, labels), np.where(labels == "B", 1, -1)
    stumps = np.array([np.where(column > cut, s, -s) for column in X.T for cut in column for s in (1, -1)])
    for m, error in enumerate(model.errors_):
        before, after = (model.after(rounds).decision_function(X) for rounds in (m, m + 1))
        losses = np.exp(-y * before)
        assert error == pytest.approx(((stumps != y) @ losses).min() / losses.sum())
        assert (y * (after - before)) @ np.exp(-y * after) == pytest.approx(0, abs=1e-9)  # flat in α
        assert np.exp(-y * after).sum() == pytest.approx(losses.sum() * 2 * np.sqrt(error * (1 - error)))


@shapes
@pytest.mark.parametrize("kind", [GradientBoostingClassifier, GradientBoostingRegressor])
def test_gradient_boosting_is_scikit_learns(kind, shape):
    (X, y), weights = sample(kind, shape), np.random.default_rng(0).uniform(0.5, 2, 120)
    theirs = getattr(ensemble, kind.__name__)(n_estimators=25, learning_rate=0.1, max_depth=2, random_state=0)
    expected = getattr(theirs.fit(X, y, weights), "predict_proba", theirs.predict)(X)
    assert_allclose(output(kind(25, 0.1, 2).fit(X, y, weights), X), expected, atol=1e-8)  # no step is capped


def test_a_newton_step_is_capped():
    X = np.arange(1000.0)[:, None]
    p = GradientBoostingClassifier(1, 1, 1).fit(X, X[:, 0] == 999).predict_proba([[999]])[0]
    assert np.log(p[1] / p[0]) == pytest.approx(np.log(1 / 999) + 10)  # Newton asks for 1000


@pytest.mark.parametrize("depth", [1, 4, 9])
def test_small_and_large_trees_predict_as_a_single_tree_does(depth):
    X, y = sample(GradientBoostingRegressor)
    expected = dtml.TreeRegressor(depth).fit(X, y).predict(QUERIES)
    assert_allclose(GradientBoostingRegressor(1, 1, depth).fit(X, y).predict(QUERIES), expected)


@pytest.mark.parametrize(("tau", "z"), [(0.01, -2.326), (0.05, -1.645), (0.95, 1.645), (0.99, 2.326)])
@pytest.mark.parametrize("depth", [1, 2])
def test_an_extreme_quantile_follows_the_data(tau, z, depth):
    rng = np.random.default_rng(1)
    x, at = rng.uniform(0, 10, 600), np.arange(0.5, 10)
    model = GradientBoostingRegressor(200, max_depth=depth, loss=dtml.PinballLoss(tau))
    model.fit(x[:, None], 10 * x + rng.normal(size=600))
    assert np.abs(model.predict(at[:, None]) - (10 * at + z)).mean() < 4  # a constant is 45 off


def test_creeping_up_to_a_corner_does_not_stall_it():
    problem, loss = dtml.CurveProblem(noise="skewed"), dtml.PinballLoss(0.9)
    X, y = problem.sample(200)  # plain signs repeat one stump from round 10 on
    model = GradientBoostingRegressor(60, 0.3, 1, loss).fit(X, y)
    assert loss(y, model.predict(X)).mean() < 1.15 * problem.bayes_risk(loss)


@pytest.mark.parametrize("loss", LOSSES)
def test_no_leaf_has_a_better_step_and_the_loss_never_rises(loss):
    X, y = sample(GradientBoostingRegressor)
    model = GradientBoostingRegressor(8, 1, loss=loss).fit(X, y)
    stages = list(model.staged_predict(X))
    for f, (tree,) in zip(stages, model.trees_, strict=True):
        for nudge in (-1e-4, 1e-4):
            assert np.bincount(tree.leaves(X), loss(y, f + nudge) - loss(y, f)).min() > -1e-12
    assert (np.diff([loss(y, f).sum() for f in stages]) < 1e-12).all()


@pytest.mark.parametrize("loss", LOSSES)
def test_each_loss_leads_to_its_own_bayes_rule(loss):
    problem = dtml.CurveProblem(noise="skewed", sd=0.6)
    X, y = problem.sample(3000)
    mine = GradientBoostingRegressor(150, max_depth=1, loss=loss).fit(X, y)
    others = [problem.excess_risk(problem.bayes_rule(other), loss) for other in LOSSES if other != loss]
    assert problem.excess_risk(mine) < min(others)


@pytest.mark.parametrize("loss", LOSSES)
def test_outcomes_that_equal_the_starting_quantile_do_not_stall_it(loss):
    X, y = np.arange(20.0)[:, None], np.repeat([0.0, 1.0], [17, 3])
    assert_allclose(GradientBoostingRegressor(loss=loss).fit(X, y).predict(X), y, atol=1e-3)
    assert_allclose(GradientBoostingRegressor(loss=loss).fit(X, -y).predict(X), -y, atol=1e-3)


@every
@shapes
def test_one_fit_gives_every_round(kind, shape):
    X, y = sample(kind, shape)
    model, stops = kind(12).fit(X, y), [0, 1, 5, 12]
    stages = list(model.staged_predict(QUERIES))
    assert len(stages) == 12
    for rounds, said in zip(stops, along(model, "n_rounds", stops, QUERIES), strict=True):
        separate = kind(rounds).fit(X, y)
        assert_array_equal(said, getattr(separate, "predict_proba", separate.predict)(QUERIES))
        assert_array_equal(output(model.after(rounds)), output(separate))
        if rounds:
            assert_array_equal(stages[rounds - 1], separate.predict(QUERIES))
    with pytest.raises(ValueError, match="at most 12"):
        model.after(13)
    with pytest.raises(ValueError, match="not been fitted"):
        kind().after(1)


def test_staged_predictions_follow_the_costs():
    X, y = sample(GradientBoostingClassifier, "moons")
    model = GradientBoostingClassifier(20, loss=[[0, 1], [5, 0]]).fit(X, y)
    last = list(model.staged_predict(QUERIES))[-1]
    assert_array_equal(last == "B", model.predict_proba(QUERIES)[:, 1] > 1 / 6)


@every
@pytest.mark.parametrize("seed", range(3))
def test_row_order_units_and_repeated_rows(kind, seed):
    (X, y), rng, model = sample(kind, seed=seed), np.random.default_rng(seed), kind(20)
    order, counts = rng.permutation(120), rng.integers(1, 4, 120)
    expected = output(model.fit(X, y))
    assert_allclose(output(model.fit(X[order], y[order])), expected, atol=1e-9)
    assert_allclose(output(model.fit(X * [1e6, 1e-6] + 5, y), QUERIES * [1e6, 1e-6] + 5), expected, atol=1e-9)
    repeated = output(model.fit(X.repeat(counts, axis=0), y.repeat(counts)))
    assert_allclose(output(model.fit(X, y, counts)), repeated, atol=1e-9)


@shapes
@pytest.mark.parametrize("kind", [AdaBoost, GradientBoostingClassifier])
def test_the_names_of_labels_change_no_score(kind, shape):
    (X, y), weights = sample(kind, shape), np.random.default_rng(0).uniform(0.5, 2, 120)  # so no leaf is tied
    renamed = np.array([{"A": "z", "B": "y", "C": "x"}[label] for label in y])
    said = output(kind(20).fit(X, y, weights))
    expected = -said if said.ndim == 1 else said[:, ::-1]
    assert_allclose(output(kind(20).fit(X, renamed, weights)), expected, atol=1e-9)


def test_a_perfect_first_stump_stops_it():
    X, y = [[0], [1], [2], [3]], list("aabb")
    with pytest.warns(FitWarning, match="after round 1.*no mistake") as caught:
        model = AdaBoost().fit(X, y)
    assert len(caught) == 1
    assert model.decision_function(X).tolist() == [-1, -1, 1, 1]
    assert along(model, "n_rounds", [1, 50], X).tolist() == [y, y]


def test_a_later_perfect_tree_outvotes_the_others():
    X, y = dtml.gallery("xor", spread=0.3).sample(40)
    with pytest.warns(FitWarning, match="no mistake"):
        model = AdaBoost(max_depth=3).fit(X, y)
    assert len(model.alphas_) > 1
    assert model.alphas_[-1] > model.alphas_[:-1].sum()
    assert model.score(X, y) == 1


@pytest.mark.parametrize(
    ("X", "y"), [([[0, 0], [0, 1], [1, 0], [1, 1]], "abba"), ([[1, 1]] * 2, "ab"), ([[1, 1]] * 3, "abc")]
)
def test_no_stump_better_than_chance_stops_it(X, y):
    with pytest.warns(FitWarning, match="round 1.*no better than chance"):
        model = AdaBoost().fit(X, list(y))
    assert not model.decision_function(QUERIES).any()
    assert set(model.predict(QUERIES)) == {"a"}


@pytest.mark.parametrize("kind", [AdaBoost, GradientBoostingClassifier])
@shapes
def test_a_long_fit_with_full_steps_stays_finite(kind, shape):
    X, y = sample(kind, shape, n=40)
    model = kind(400, 1, max_depth=2).fit(X, y)
    assert np.isfinite(output(model)).all()
    assert model.score(X, y) == 1


@every
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_rounds": 2.5}, "n_rounds must be a whole number"),
        ({"learning_rate": 0}, "above 0"),
        ({"learning_rate": 30}, "share of a full step.*at most 1"),
        ({"max_depth": 0}, "max_depth must be at least 1"),
    ],
)
def test_bad_settings_are_named(kind, settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        kind(**settings).fit(*sample(kind))


def test_a_loss_with_no_gradient_is_still_lowered():
    X, y, loss = [[0], [1], [2], [3], [4]], [0, 0, 0, 7, 7], dtml.ZeroOneLoss(0.1)
    assert_allclose(GradientBoostingRegressor(loss=loss).fit(X, y).predict(X), y, atol=0.1)


@every
def test_progress_is_shown_only_when_asked(kind, capsys):
    for progress in (False, True):
        kind(5, progress=progress).fit(*sample(kind))
        assert ("5/5" in capsys.readouterr().err) == progress
