import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import neighbors

from dtml import FitWarning, KNNClassifier, KNNRegressor, PinballLoss

RNG = np.random.default_rng(0)
X, QUERIES, LABELS, TARGETS = (
    RNG.normal(size=(90, 3)),
    RNG.normal(size=(900, 3)),
    RNG.choice(3, 90),
    RNG.random(90),
)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "cosine"])
@pytest.mark.parametrize("k", [1, 4, 90])
def test_against_scikit_learn(metric, k):
    theirs = neighbors.KNeighborsClassifier(k, metric=metric).fit(X, LABELS)
    assert_allclose(
        KNNClassifier(k, metric).fit(X, LABELS).predict_proba(QUERIES), theirs.predict_proba(QUERIES)
    )
    theirs = neighbors.KNeighborsRegressor(k, metric=metric).fit(X, TARGETS)
    assert_allclose(KNNRegressor(k, metric).fit(X, TARGETS).predict(QUERIES), theirs.predict(QUERIES))


def test_a_function_as_the_metric():
    mine, builtin = (KNNRegressor(3, m).fit(X, TARGETS) for m in (lambda a, b: abs(a - b).sum(), "manhattan"))
    assert_allclose(mine.predict(QUERIES[:9]), builtin.predict(QUERIES[:9]))


def test_medians_and_quantiles_of_the_neighbours():
    near = np.sort(TARGETS[neighbors.NearestNeighbors(n_neighbors=5).fit(X).kneighbors(QUERIES)[1]])
    assert_allclose(KNNRegressor(5, loss="absolute").fit(X, TARGETS).predict(QUERIES), near[:, 2])
    assert_allclose(KNNRegressor(5, loss=PinballLoss(0.7)).fit(X, TARGETS).predict(QUERIES), near[:, 3])


def test_distance_weights_by_hand():
    model = KNNClassifier(2, weights="distance").fit([[1], [2], [5]], ["a", "b", "b"])
    assert model.predict_proba([[0]])[0] == pytest.approx([4 / 7, 3 / 7])
    all_equal = KNNClassifier(1, weights="distance").fit([[-1], [1]], ["a", "b"])
    assert all_equal.predict_proba([[0]]).tolist() == [[0.5, 0.5]]


def test_large_coordinates_do_not_cancel():
    model = KNNClassifier(1).fit([[1e9], [1e9 + 1]], ["first", "second"])
    assert model.predict([[1e9 + 0.1], [1e9 + 0.9]]).tolist() == ["first", "second"]


def test_tied_neighbours_share_the_last_vote_whatever_the_units():
    for unit in (1, 0.1, 1e-7):
        model = KNNClassifier(2).fit(unit * np.array([[3], [2], [4], [4], [9]]), list("abbab"))
        assert model.predict_proba([[3 * unit]])[0] == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize("decimals", [0, 6])
def test_all_k_from_one_sort_equals_one_fit_per_k(decimals):
    points, queries, ks = X.round(decimals), QUERIES[:60].round(decimals), [1, 2, 7, 30]
    path = KNNClassifier().fit(points, LABELS, TARGETS)._path("k", ks, queries)
    assert_allclose(path, [KNNClassifier(k).fit(points, LABELS, TARGETS).predict_proba(queries) for k in ks])


def test_k_above_n_is_cut_with_a_warning():
    with pytest.warns(FitWarning, match="cut from 5 to 2"):
        assert KNNRegressor().fit([[0], [1]], [1, 3]).predict([[0]]).tolist() == [2]


def test_memory_does_not_grow_with_queries_times_examples():
    rng = np.random.default_rng(1)
    model, queries = KNNClassifier().fit(rng.random((2000, 2)), rng.choice(2, 2000)), rng.random((5000, 2))
    tracemalloc.start()
    model.predict(queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6  # the whole matrix would take 80 MB


@pytest.mark.parametrize("keywords", [{"k": 0}, {"k": 2.5}, {"metric": "l2"}, {"weights": "inverse"}])
def test_bad_keywords_are_named(keywords):
    with pytest.raises((ValueError, TypeError), match=f"^{next(iter(keywords))}"):
        KNNClassifier(**keywords).fit(X, LABELS)
