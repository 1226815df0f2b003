import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from dtml import KDTree, KNNClassifier, KNNRegressor, clone
from dtml.evaluation.paths import path_of
from tests.paths import along

METRICS = ["euclidean", "manhattan", "chebyshev", "cosine"]


def case(seed):
    """Any size and dimension. Half of the cases are full of ties and duplicates."""
    rng = np.random.default_rng(seed)
    n, d = rng.choice([2, 3, 9, 17, 64, 150]), rng.choice([1, 2, 3, 12])
    points = rng.integers(-2, 3, (n + 40, d)) * 0.1 if seed % 2 else rng.normal(size=(n + 40, d))
    return rng, points[:n], rng.integers(0, 3, n), points[n:], int(rng.integers(1, min(n, 20) + 1))


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("seed", range(30))
def test_exact_search_is_brute_force_in_any_order_of_the_rows(seed, metric):
    rng, X, y, queries, k = case(seed)
    weights, order = rng.random(len(y)), rng.permutation(len(y))
    tree, votes = KDTree(leaf_size=int(rng.choice([2, 3, 8]))), rng.choice(["uniform", "distance"])
    for plain, method in [
        (KNNClassifier(k, metric, votes), "predict_proba"),
        (KNNRegressor(k, metric, votes, "absolute"), "predict"),
    ]:
        plain.fit(X, y, weights)
        quick = clone(plain, search=tree).fit(X[order], y[order], weights[order])
        assert_allclose(getattr(quick, method)(queries), getattr(plain, method)(queries), atol=1e-9)
        ks = range(1, min(k + 1, len(y)))
        assert_allclose(quick.leave_one_out_risk(ks), plain.leave_one_out_risk(ks), atol=1e-9)
        assert_allclose(along(quick, "k", [1, k], queries), along(plain, "k", [1, k], queries), atol=1e-9)
        assert_allclose(quick.fit(X, y, weights).kneighbors(queries), plain.kneighbors(queries), atol=1e-14)


@pytest.mark.parametrize("metric", METRICS[:3])
@pytest.mark.parametrize("seed", range(30))
def test_no_neighbour_is_more_than_one_plus_epsilon_too_far(seed, metric):
    rng, X, y, queries, k = case(seed)
    epsilon, truth = (
        rng.choice([0.1, 0.5, 2, 50]),
        cdist(queries, X, metric.replace("manhattan", "cityblock")),
    )
    distances, rows = KNNClassifier(k, metric, search=KDTree(epsilon, 2)).fit(X, y).kneighbors(queries)
    assert_allclose(distances, np.take_along_axis(truth, rows, axis=1))
    assert all(len(set(row)) == k for row in rows.tolist())
    assert (distances <= (1 + epsilon) * np.sort(truth)[:, :k] + 1e-12).all()


def test_the_guarantee_is_tight():
    # The query's own leaf has a point at distance 5, and the other one a point at distance 2.
    X, query = [[-3, 4], [-9, 4], [2, 0], [9, 0]], [[-1, 4 - 21**0.5]]
    ratio = 5 / np.linalg.norm(np.subtract(X[2], query[0]))
    for epsilon, row in [(ratio - 1.001, 2), (ratio - 0.999, 0)]:
        assert KNNRegressor(1, search=KDTree(epsilon, 2)).fit(X, [0, 1, 2, 3]).predict(query) == row


@pytest.mark.parametrize("seed", range(1, 30, 2))
def test_even_an_approximate_search_ignores_the_order_of_the_rows(seed):
    rng, X, y, queries, k = case(seed)
    model, order = KNNClassifier(k, search=KDTree(5, 2)), rng.permutation(len(y))
    assert_allclose(
        model.fit(X, y).predict_proba(queries), model.fit(X[order], y[order]).predict_proba(queries)
    )


@pytest.mark.parametrize("seed", range(20))
def test_no_example_is_nearer_than_its_box_and_work_counts_the_opened_leaves(seed):
    _, X, _, queries, k = case(seed)
    tree = KDTree(leaf_size=3).fit(X)
    low, high = tree.boxes_[tree.leaf_].transpose(1, 0, 2)
    to_box = np.linalg.norm(queries[:, None] - np.clip(queries[:, None], low, high), axis=2)
    truth, measured = cdist(queries, X), tree.opened(queries, k)[:, tree.leaf_]
    assert np.bincount(tree.leaf_).max() <= 3
    assert (to_box <= truth + 1e-12).all()
    assert measured[to_box <= np.sort(truth)[:, [k - 1]]].all()
    assert_array_equal(tree.work(queries, k), measured.sum(axis=1))


def test_work_in_the_plane_hardly_grows_with_n():
    rng = np.random.default_rng(0)
    small, large = (KDTree().fit(rng.random((n, 2))).work(rng.random((200, 2))).mean() for n in (256, 8192))
    assert large < 1.5 * small < 25


def test_blocks_far_off_points_pickling_and_a_shared_tree():
    rng, tree = np.random.default_rng(0), KDTree()
    X, queries, y = 1e9 + rng.random((5000, 2)), 1e9 + rng.random((900, 2)), rng.random(5000)
    model = KNNRegressor(search=tree).fit(X, y)
    KNNRegressor(search=tree).fit(queries, y[:900])
    assert len(list(model.measure(queries))) > 1
    assert_allclose(
        pickle.loads(pickle.dumps(model)).predict(queries), KNNRegressor().fit(X, y).predict(queries)
    )
    assert KNNRegressor(1, search=tree).fit([[0]], [3]).predict([[1]]) == 3


def test_one_search_serves_every_k_only_if_it_is_exact():
    assert [bool(path_of(KNNClassifier(search=KDTree(epsilon)), "k")) for epsilon in (0, 1)] == [True, False]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"search": "kd_tree"}, r"dtml.KDTree\(\)"),
        ({"search": KDTree}, r"dtml.KDTree\(\)"),
        ({"search": KDTree(-1)}, "epsilon must be"),
        ({"search": KDTree(leaf_size=1)}, "leaf_size must be at least 2"),
        ({"search": KDTree(), "metric": lambda a, b: 0}, "With a KDTree, metric must be one of"),
    ],
)
def test_bad_settings_are_named(keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        KNNClassifier(1, **keywords).fit([[0], [1]], [0, 1])
