import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binom, kstest
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier

import dtml
from dtml import BaggingClassifier, BaggingRegressor, RandomForestClassifier, RandomForestRegressor
from tests.paths import along

MOONS = dtml.gallery("moons")
X, Y = MOONS.sample(80)
Z = np.sin(X[:, 0]) + (Y == "A")
QUERIES = MOONS.sample(100, 1)[0]
EXTREME = {"cuts": "random", "bootstrap": False}
ROTATION = {"rotate": True, "max_features": None, "bootstrap": False}
every_variant = pytest.mark.parametrize(
    "variant", [{}, EXTREME, ROTATION], ids=["plain", "extreme", "rotation"]
)


def output(model, queries=QUERIES):
    return getattr(model, "predict_proba", model.predict)(queries)


def test_the_vote_of_oracles():
    errors = [dtml.vote_error(m, 0.3) for m in (1, 2, 3, 4, 5, 11)]
    assert_allclose(errors, [0.3, 0.3, 0.216, 0.216, 0.16308, 0.078225], atol=5e-7)
    assert dtml.vote_error(5001, 0.49) == pytest.approx(binom.sf(2500, 5001, 0.49))
    assert [dtml.vote_error(4, p) for p in (0, 0.5, 1)] == pytest.approx([0, 0.5, 1])
    with pytest.raises(ValueError, match="error must be"):
        dtml.vote_error(3, 30)


@pytest.mark.parametrize(
    ("forest", "bagging", "y"),
    [(RandomForestClassifier, BaggingClassifier, Y), (RandomForestRegressor, BaggingRegressor, Z)],
)
def test_a_forest_on_all_features_is_bagged_trees(forest, bagging, y):
    weights = np.linspace(1, 2, len(y))
    one, other = forest(10, max_features=None).fit(X, y, weights), bagging(n_models=10).fit(X, y, weights)
    assert_allclose(output(one), output(other))
    assert one.oob_risk() == pytest.approx(other.oob_risk())


@pytest.mark.parametrize(
    ("variant", "theirs"), [({}, ensemble.RandomForestClassifier), (EXTREME, ensemble.ExtraTreesClassifier)]
)
def test_large_forests_agree_with_scikit_learn(variant, theirs):
    ours = RandomForestClassifier(500, **variant).fit(X, Y)
    assert np.abs(output(ours) - output(theirs(500, random_state=0).fit(X, Y))).mean() < 0.02


@every_variant
@pytest.mark.parametrize(("kind", "y"), [(RandomForestClassifier, Y), (RandomForestRegressor, Z)])
@pytest.mark.parametrize("name", ["n_trees", "max_depth"])
def test_paths_equal_separate_fits(kind, y, variant, name):
    model, values = kind(4, **variant), [1, 2, 5]
    separate = [output(dtml.clone(model, **{name: value}).fit(X, y)) for value in values]
    assert_allclose(along(dtml.clone(model, **{name: 5}).fit(X, y), name, values, QUERIES), separate)


def test_more_bagged_models_leave_the_first_ones_as_they_were():
    few, more = (BaggingClassifier(n_models=m).fit(X, Y) for m in (2, 5))
    assert_allclose(output(few), np.mean([output(model) for model in more.models_[:2]], axis=0))


@every_variant
def test_what_must_not_matter(variant):
    model, units = RandomForestClassifier(8, **variant), np.array([1e-6, 1e6])
    expected = output(model.fit(X, Y))
    assert_allclose(output(model.fit((X + 5) * units, Y), (QUERIES + 5) * units), expected)
    if not model.rotate:  # a rotation tosses a coin for each class in turn
        assert_allclose(output(model.fit(X, Y == "A"))[:, ::-1], expected)
    assert not np.allclose(output(model.set_params(random_state=1).fit(X, Y)), expected)


def test_a_tree_of_a_large_forest_depends_on_its_own_generator_alone():
    wide = np.random.default_rng(0).normal(size=(1000, 100))  # too much for all the trees to grow at once
    whole = RandomForestRegressor(12, max_depth=2, cuts="random").fit(wide, wide[:, 0])
    rng = np.random.default_rng(0)
    rng.spawn(11)  # skip the first trees' generators
    last = dtml.clone(whole, n_trees=1, random_state=rng).fit(wide, wide[:, 0])
    assert len(whole.trees_) == 12
    assert_array_equal(whole.trees_[-1].predict(wide), last.predict(wide))


def test_nodes_draw_their_features_evenly_and_look_past_constant_ones():
    wide = np.column_stack([np.ones((80, 6)), X])
    roots = [tree.feature[0] for tree in RandomForestClassifier(400, 1, max_depth=1).fit(wide, Y).trees_]
    assert set(roots) == {6, 7}
    assert np.mean(roots) == pytest.approx(6.5, abs=0.08)
    assert RandomForestClassifier(1, 1, bootstrap=False).fit(wide, Y).score(wide, Y) == 1


def test_random_cuts_are_uniform_and_always_separate():
    model = RandomForestRegressor(400, max_depth=1, **EXTREME).fit([[2], [3], [10]], [0, 1, 2])
    assert kstest([tree.threshold[0] for tree in model.trees_], "uniform", (2, 8)).pvalue > 0.001
    close = [[1.0], [np.nextafter(1, 2)]]
    assert model.fit(close, [0, 1]).predict(close).tolist() == [0, 1]


def test_rotation_finds_a_slanted_boundary():
    slanted = dtml.GaussianMixtureProblem([[-0.3, 0.3], [0.3, -0.3]], [[[2, 1.9], [1.9, 2]]] * 2, ["A", "B"])
    sample = slanted.sample(60)
    plain, rotated = (RandomForestClassifier(20, **variant).fit(*sample) for variant in ({}, ROTATION))
    assert slanted.excess_risk(rotated) < 0.5 * slanted.excess_risk(plain)


def test_rotations_are_orthogonal_and_use_every_feature():
    wide = np.column_stack([np.random.default_rng(0).normal(size=(80, 6)), np.ones(80)])
    model = RandomForestClassifier(3, **ROTATION).fit(wide, Y)
    standardized = dtml.Standardize().fit_transform(wide)
    for tree in model.trees_:
        rotated = tree.rotation(wide)
        assert rotated.shape == wide.shape
        assert_allclose(rotated @ rotated.T, standardized @ standardized.T, atol=1e-12)
    assert model.score(wide, Y) == 1


class Nearest:
    def fit(self, X, y):
        self.X, self.y = X, y

    def predict(self, X):
        return self.y[((X[:, None] - self.X) ** 2).sum(axis=2).argmin(axis=1)]


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(25),
        BaggingClassifier(),
        BaggingClassifier(Nearest()),
        BaggingClassifier(DecisionTreeClassifier()),
    ],
)
def test_a_bag_may_miss_a_class(model):
    points = np.arange(11.0)[:, None]
    p = model.fit(points, ["a", *"bbbbb", *"ccccc"]).predict_proba(points)
    share = (model.bags_[:, 0] > 0).mean()
    assert 0 < share < 1
    assert_allclose(p.sum(axis=1), 1)
    assert_allclose(p[[0, -1]], [[share, 1 - share, 0], [0, 0, 1]])


def test_out_of_bag_risk_of_one_tree_uses_only_rows_left_out():
    model = RandomForestClassifier(1).fit(X, Y)
    out = model.bags_[0] == 0
    assert model.oob_risk() == pytest.approx(np.mean(model.predict(X[out]) != Y[out]))
    assert RandomForestClassifier(9).fit(X, Y).oob_risk(first=1) == model.oob_risk() > 0


def test_out_of_bag_risk_by_brute_force_under_the_current_loss():
    weights, loss = np.linspace(1, 3, 80), dtml.LossMatrix([[0, 1], [4.5, 0]], ["A", "B"])
    model = BaggingClassifier(n_models=4).fit(X, Y, weights).set_params(loss=loss)
    rows, losses = np.flatnonzero((model.bags_ == 0).any(axis=0)), []
    for i in rows:
        said = [model.models_[m].predict_proba(X[[i]]) for m in np.flatnonzero(model.bags_[:, i] == 0)]
        losses.append(loss(Y[[i]], loss.decide(np.mean(said, axis=0)))[0])
    assert len(rows) < 80
    assert model.oob_risk() == pytest.approx(np.average(losses, weights=weights[rows]))


def test_too_many_features_are_cut_with_a_warning():
    with pytest.warns(dtml.FitWarning, match="cut from 5 to 2"):
        model = RandomForestClassifier(3, 5).fit(X, Y)
    assert_array_equal(output(model), output(RandomForestClassifier(3, None).fit(X, Y)))


@pytest.mark.parametrize("model", [RandomForestClassifier(3), BaggingClassifier(n_models=3)])
def test_progress_is_shown_when_asked(model, capsys):
    model.fit(X, Y)
    assert capsys.readouterr().err == ""
    dtml.clone(model, progress=True).fit(X, Y)
    assert "3/3" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (RandomForestClassifier(0), "n_trees must be at least 1"),
        (RandomForestClassifier(max_features=0.5), "max_features must be a whole number"),
        (RandomForestClassifier(max_features="log2"), "'sqrt'"),
        (RandomForestClassifier(cuts="extreme"), "cuts must be"),
        (RandomForestClassifier(2, bootstrap=False), "No row is out of any bag"),
        (BaggingClassifier(dtml.TreeClassifier), "Add brackets"),
        (BaggingClassifier(dtml.TreeRegressor()), "needs a classifier"),
    ],
)
def test_bad_keywords_are_named(model, message):
    with pytest.raises((TypeError, ValueError), match=message):
        model.fit(X, Y).oob_risk()


def test_a_members_error_names_its_bootstrap_sample():
    X, y = dtml.gallery("moons").sample(60)
    y[:4] = "C"
    with pytest.raises(ValueError, match=r"In bootstrap sample \d+: .*'C'"):
        dtml.BaggingClassifier(dtml.QDA()).fit(X, y)
