import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dtml
from dtml import TreeClassifier, TreeRegressor, tree_rules
from dtml.learners.trees.many_trees import Columns, grow_tree
from dtml.learners.trees.tree import CRITERIA, variance
from tests.paths import along

IMPURITY = {
    "gini": lambda y, w: 1 - ((np.bincount(y, w) / w.sum()) ** 2).sum(),
    "entropy": lambda y, w: entropy(np.bincount(y, w)),
    "error": lambda y, w: 1 - np.bincount(y, w).max() / w.sum(),
    "variance": lambda y, w: np.average((y - np.average(y, weights=w)) ** 2, weights=w),
}
every_criterion = pytest.mark.parametrize("criterion", IMPURITY)


def sample(seed, n=60):
    """Full of tied values and tied gains."""
    rng = np.random.default_rng(seed)
    X = rng.integers(8, size=(n, 3)).astype(float)
    return X, (X[:, 0] + X[:, 1] + rng.integers(6, size=n)).astype(int) // 7, rng.integers(1, 4, size=n)


def learner(criterion, **keywords):
    return (TreeRegressor if criterion == "variance" else TreeClassifier)(criterion=criterion, **keywords)


def output(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


@every_criterion
@pytest.mark.parametrize(("seed", "min_leaf"), [(0, 1), (1, 1), (2, 4)])
def test_every_cut_is_the_first_best_by_brute_force(criterion, seed, min_leaf):
    X, y, w = sample(seed)
    tree = learner(criterion, min_leaf=min_leaf).fit(X, y, w).tree_
    inside = {0: np.ones(len(y), dtype=bool)}
    for node in range(len(tree.left)):
        here, costs = inside[node], {}
        for j, column in enumerate(X.T):
            values = np.unique(column[here])
            for threshold in (values[1:] + values[:-1]) / 2:
                sides = here & (column <= threshold), here & (column > threshold)
                if min(side.sum() for side in sides) >= min_leaf:
                    costs[j, threshold] = sum(w[s].sum() * IMPURITY[criterion](y[s], w[s]) for s in sides)
        assert tree.weight[node] == w[here].sum()
        assert tree.is_leaf[node] == (not costs or len(set(y[here])) == 1)
        if not tree.is_leaf[node]:
            j, threshold = next(cut for cut in costs if costs[cut] < min(costs.values()) + 1e-9)
            assert (tree.feature[node], tree.threshold[node]) == (j, threshold)
            inside[tree.left[node]] = here & (X[:, j] <= threshold)
            inside[tree.left[node] + 1] = here & (X[:, j] > threshold)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "variance"])
def test_against_scikit_learn(criterion):
    problem, w = dtml.gallery("three_classes"), np.random.default_rng(0).uniform(0.5, 2, 400)
    (X, y), queries = problem.sample(400), problem.sample(500, 1)[0]
    theirs = DecisionTreeClassifier(criterion=criterion)
    if criterion == "variance":
        y, theirs = np.sin(X[:, 0]) + (y == "A"), DecisionTreeRegressor()
    theirs.set_params(max_depth=5, min_samples_leaf=8, random_state=0).fit(X, y, w)
    ours = learner(criterion, max_depth=5, min_leaf=8).fit(X, y, w)
    assert_allclose(output(ours, queries), output(theirs, queries))
    pure = theirs.tree_.impurity < 1e-12  # rounding can make scikit-learn cut such a node
    needless = (pure & (theirs.tree_.children_left > 0)).sum()
    assert (ours.depth_, ours.n_leaves_) == (theirs.get_depth(), theirs.get_n_leaves() - needless)


@every_criterion
@pytest.mark.parametrize("seed", range(3))
def test_what_must_not_matter(criterion, seed):
    X, y, w = sample(seed)
    queries, order = sample(9)[0] + 0.25, np.random.default_rng(seed).permutation(len(y))
    model = learner(criterion, max_depth=4)
    expected = output(model.fit(X, y, w), queries)
    assert_allclose(output(model.fit(X[order], y[order], w[order]), queries), expected)
    assert_allclose(output(model.fit(X.repeat(w, axis=0), y.repeat(w)), queries), expected)
    assert_allclose(output(model.fit(X, y, 1e-30 * w), queries), expected)
    units = np.array([1e-9, 1, 1e9])
    assert_allclose(output(model.fit((X + 1e6) * units, y, w), (queries + 1e6) * units), expected)
    if criterion == "variance":
        assert_allclose(model.fit(X, y + 1e9, w).predict(queries) - 1e9, expected, atol=1e-5)
        assert_allclose(model.fit(X, y * 1e-200, w).predict(queries) * 1e200, expected)
    else:
        assert_allclose(model.fit(X, -y, w).predict_proba(queries)[:, ::-1], expected)


def assert_same_tree(tree, expected):
    for field in ("feature", "threshold", "depth"):
        assert_array_equal(getattr(tree, field), getattr(expected, field))
    assert_allclose(tree.weight, expected.weight)
    assert_allclose(tree.value, expected.value, atol=1e-12)


@every_criterion
@pytest.mark.parametrize(("max_depth", "min_leaf"), [(None, 1), (3, 1), (None, 4), (None, 100)])
@pytest.mark.parametrize("seed", range(3))
def test_the_ensembles_grower_gives_the_plain_tree(criterion, max_depth, min_leaf, seed):
    (X, y, _), rng = sample(seed), np.random.default_rng(seed)
    X = np.column_stack([np.ones(len(X)), X, rng.random(len(X)) < 0.1, rng.normal(size=len(X))])
    w = rng.choice([0, 0.3, 1, 2], len(X))
    targets, impurity = (y, variance) if criterion == "variance" else (np.eye(3)[y], CRITERIA[criterion])
    tree = grow_tree(Columns(X), targets, w, impurity, max_depth, min_leaf)
    plain = learner(criterion, max_depth=max_depth, min_leaf=min_leaf).fit(X, y, w).tree_
    assert_same_tree(tree, plain)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "error"])
def test_trees_grown_side_by_side_are_the_plain_trees_of_their_bags(criterion):
    X, y, w = sample(0)
    X = 8 * X[:, :1] + X[:, 1:2]  # one feature, since a forest breaks ties between features at random
    forest = dtml.RandomForestClassifier(8, min_leaf=2, criterion=criterion).fit(X, y > 0, w)
    for tree, bag in zip(forest.trees_, forest.bags_, strict=True):
        assert_same_tree(tree, learner(criterion, min_leaf=2).fit(X, y > 0, bag * w).tree_)


def test_a_table_too_large_to_search_at_once():
    rng = np.random.default_rng(0)
    X, y = rng.integers(3, size=(400, 2000)).astype(float), rng.integers(10, size=400)
    X[:, [700, 1900]] = y[:, None]  # equally good, and far apart
    plain = TreeClassifier(2).fit(X, y).tree_
    assert set(plain.feature[~plain.is_leaf]) == {700}
    assert_same_tree(grow_tree(Columns(X), np.eye(10)[y], np.ones(400), CRITERIA["gini"], 2), plain)
    forest = dtml.RandomForestClassifier(3, None, max_depth=1).fit(X, y)
    assert {tree.feature[0] for tree in forest.trees_} <= {700, 1900}


@pytest.mark.parametrize("model", [TreeClassifier(), TreeRegressor(), TreeRegressor(loss="absolute")])
def test_all_depths_from_one_fit(model):
    (X, y, w), depths = sample(0), [0, 1, 3, 5, 40]
    separate = [output(dtml.clone(model, max_depth=depth).fit(X, y, w), X + 0.25) for depth in depths]
    assert_array_equal(along(model.fit(X, y, w), "max_depth", depths, X + 0.25), separate)


@pytest.mark.parametrize("loss", [dtml.SquaredLoss(), dtml.AbsoluteLoss(), dtml.PinballLoss(0.8)])
def test_no_number_loses_less_in_a_leaf(loss):
    X, y = dtml.CurveProblem(noise="skewed").sample(80)
    said = TreeRegressor(max_depth=2, loss=loss).fit(X, y).predict(X)
    assert len(set(said)) == 4
    for value in set(said):
        mine = y[said == value]
        assert (
            loss(mine, value).sum() <= min(loss(mine, other).sum() for other in [*mine, mine.mean()]) + 1e-12
        )


def test_costs_move_mixed_leaves_only():
    X, y = dtml.gallery("blobs").sample(100)
    for depth, moves in ((None, False), (2, True)):
        plain, costly = (TreeClassifier(depth, loss=loss).fit(X, y) for loss in (None, [[0, 1], [20, 0]]))
        assert (plain.predict(X) != costly.predict(X)).any() == moves


@pytest.mark.parametrize("low", [0.0, 1.0, np.nextafter(1, 2), -1.0, 1e9, 1.7e308, 5e-324])
def test_adjacent_floats_are_split(low):
    X = [[low], [np.nextafter(low, np.inf)]]
    assert TreeClassifier().fit(X, [0, 1]).predict(X).tolist() == [0, 1]


def test_equal_inputs_stay_in_one_leaf():
    model = TreeClassifier().fit([[1], [1]], [0, 1])
    assert (model.n_leaves_, model.predict_proba([[1]]).tolist()) == (1, [[0.5, 0.5]])


@every_criterion
def test_a_cut_of_no_gain_is_allowed(criterion):
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert learner(criterion, max_depth=2).fit(X, y).predict(X).tolist() == y


def test_a_very_deep_tree():
    X, y = np.arange(1200)[:, None], np.arange(1200) % 2
    model = pickle.loads(pickle.dumps(TreeClassifier().fit(X, y)))
    assert model.depth_ == 1199
    assert_array_equal(model.predict(X), y)
    assert len(tree_rules(model).splitlines()) == 2 * 1199


@every_criterion
def test_weights_of_wildly_different_sizes(criterion):
    X, y = dtml.gallery("moons").sample(100)
    weights = np.exp(60 * np.random.default_rng(0).normal(size=100))
    assert learner(criterion).fit(X, y == "A", weights).score(X, y == "A") == pytest.approx(1)


def test_the_variance_is_a_mean_and_not_a_sum():
    assert TreeRegressor(max_depth=1).fit(np.arange(1, 6)[:, None], [0, 1, 0, 1, 2]).tree_.threshold[0] == 4.5


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (TreeClassifier(max_depth=-1), "max_depth.*at least 0"),
        (TreeClassifier(min_leaf=0.5), "min_leaf must be a whole number"),
        (TreeClassifier(criterion="Gini"), "Did you mean 'gini'"),
        (TreeRegressor(criterion="gini"), "one of 'variance'"),
        (TreeRegressor(loss="huber"), "loss must be"),
    ],
)
def test_bad_keywords_are_named(model, message):
    with pytest.raises((TypeError, ValueError), match=message):
        model.fit([[0], [1]], [0, 1])


SHOP = dtml.Dataset(
    X=[[1990, 0], [2001, 0], [1990, 2], [2001, 2], [1990, 1], [2001, 1], [1980, 2]],
    y=["no", "yes", "no", "no", "no", "yes", "no"],
    feature_names=["year", "colour"],
    categories={"colour": ["red", "green", "blue"]},
)


def test_rules_undo_the_preparation():
    assert tree_rules(dtml.prepared(TreeClassifier(), SHOP).fit(SHOP.X, SHOP.y), SHOP).splitlines() == [
        "if year ≤ 1995.5: no  (4 no, 0 yes)",
        "if year > 1995.5:",
        "    if colour is not blue: yes  (0 no, 2 yes)",
        "    if colour is blue: no  (1 no, 0 yes)",
    ]


def test_rules_name_what_they_can():
    model = TreeClassifier().fit(SHOP.X, SHOP.y)
    assert "if colour is red or green: yes" in tree_rules(model, SHOP)
    assert "if x₂ ≤ 1.5: yes" in tree_rules(model)
    assert "if b ≤ 1.5: yes" in tree_rules(model.fit(pd.DataFrame(SHOP.X, columns=["a", "b"]), SHOP.y))
    assert tree_rules(TreeRegressor(0).fit([[0], [1]], [1, 2])) == "always: 1.5  (2 in training)"
    costly = TreeClassifier(0, loss=[[0, 1], [9, 0]]).fit(SHOP.X, SHOP.y)
    assert tree_rules(costly) == "always: yes  (5 no, 2 yes)"


def test_rules_refuse_what_they_cannot_name():
    with pytest.raises(ValueError, match="not been fitted"):
        tree_rules(TreeClassifier())
    with pytest.raises(TypeError, match="needs a TreeClassifier"):
        tree_rules(dtml.KNNClassifier())
    with pytest.raises(ValueError, match="fitted on 2"):
        tree_rules(TreeClassifier().fit(SHOP.X, SHOP.y), ["year"])


def test_an_inner_pipeline_is_read_in_the_original_units():
    inner = dtml.Pipeline([dtml.Standardize(), dtml.TreeClassifier()])
    model = dtml.Pipeline([dtml.Impute(), inner]).fit([[100], [200], [300], [400]], list("aabb"))
    assert "≤ 250" in str(dtml.tree_rules(model))
