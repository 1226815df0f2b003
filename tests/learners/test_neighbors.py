import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn import neighbors

from dtml import FitWarning, KNNClassifier, KNNRegressor, LossMatrix, PinballLoss, clone
from tests.paths import along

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


def test_k_above_n_is_cut_with_a_warning():
    with pytest.warns(FitWarning, match="cut from 5 to 2"):
        assert KNNRegressor().fit([[0], [1]], [1, 3]).predict([[0]]).tolist() == [2]


@pytest.mark.parametrize("d", [2, 10])
def test_memory_does_not_grow_with_queries_times_examples(d):
    rng = np.random.default_rng(1)
    model, queries = KNNClassifier().fit(rng.random((2000, d)), rng.choice(2, 2000)), rng.random((5000, d))
    tracemalloc.start()
    model.predict(queries)
    model.leave_one_out_risk(range(1, 20))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6  # the whole matrix would take 80 MB


@pytest.mark.parametrize("keywords", [{"k": 0}, {"k": 2.5}, {"metric": "l2"}, {"weights": "inverse"}])
def test_bad_keywords_are_named(keywords):
    with pytest.raises((ValueError, TypeError), match=f"^{next(iter(keywords))}"):
        KNNClassifier(**keywords).fit(X, LABELS)


ABSTAIN = LossMatrix([[0, 1, 2, 0.45], [3, 0, 1, 0.45], [1, 1, 0, 0.45]], [0, 1, 2], [0, 1, 2, 9])
every_model = pytest.mark.parametrize(
    "model",
    [
        KNNClassifier(),
        KNNClassifier(metric="chebyshev", loss=ABSTAIN),
        KNNClassifier(weights="distance"),
        KNNRegressor(),
        KNNRegressor(metric="cosine"),
        KNNRegressor(metric="manhattan", weights="distance"),
        KNNRegressor(loss=PinballLoss(0.7)),
    ],
    ids=lambda model: f"{type(model).__name__}-{model.metric}-{model.weights}",
)
few_and_many_features = pytest.mark.parametrize("d", [2, 12])


def sample(model, d, seed=0, ties=True, n=60):
    """X, y, sample weights and queries. With ties, the features are small whole numbers and rows repeat."""
    rng = np.random.default_rng(seed)
    points = rng.integers(-1, 2, (n + 30, d))[rng.integers(0, n, n + 30)] if ties else rng.random((n + 30, d))
    y = rng.choice(3, n) if isinstance(model, KNNClassifier) else rng.normal(size=n)
    return points[:n], y, rng.uniform(0.5, 2, n), points[n:]


def output(model, queries):
    return getattr(model, "predict_proba", model.predict)(queries)


@every_model
@few_and_many_features
@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("ks", [[1, 2, 7], [60, 3]])
def test_all_k_from_one_sort_equals_one_fit_per_k(model, d, ties, ks):
    *data, queries = sample(model, d, ties=ties)
    separate = [output(clone(model, k=k).fit(*data), queries) for k in ks]
    assert_allclose(along(clone(model).fit(*data), "k", ks, queries), separate, atol=1e-12)


@every_model
@few_and_many_features
@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("k", [1, 4, 39])
def test_leave_one_out_equals_a_fit_without_each_row(model, d, ties, k):
    X, y, weights, _ = sample(model, d, ties=ties, n=40)
    fits = [clone(model, k=k).fit(X, y, weights * (np.arange(40) != i)) for i in range(40)]
    h = np.concatenate([fit.predict(X[[i]]) for i, fit in enumerate(fits)])
    losses = (y - h) ** 2 if model.loss == "squared" else model.loss(y, h) if model.loss else y != h
    risk = clone(model).fit(X, y, weights).leave_one_out_risk([2, k])[1]
    assert risk == pytest.approx(np.average(losses, weights=weights))


def test_leave_one_out_on_a_sample_of_many_blocks():
    X, y, _, _ = sample(KNNRegressor(), 2, ties=False, n=1500)
    others = neighbors.NearestNeighbors(n_neighbors=7).fit(X).kneighbors()[1]
    expected = [np.mean((y - y[others[:, :k]].mean(axis=1)) ** 2) for k in (1, 7)]
    assert_allclose(KNNRegressor().fit(X, y).leave_one_out_risk([1, 7]), expected)


@pytest.mark.parametrize("ks", [5, [], [0], [2.5], [90]])
def test_leave_one_out_names_bad_values_of_k(ks):
    with pytest.raises((ValueError, TypeError), match="ks"):
        KNNClassifier().fit(X, LABELS).leave_one_out_risk(ks)


@every_model
@few_and_many_features
@pytest.mark.parametrize("seed", range(2))
def test_row_order_column_order_and_a_common_unit_change_nothing(model, d, seed):
    X, y, weights, queries = sample(model, d, seed)
    expected, order = output(clone(model).fit(X, y, weights), queries), RNG.permutation(60)
    assert_allclose(
        output(clone(model).fit(X[order], y[order], weights[order]), queries), expected, atol=1e-9
    )
    assert_allclose(output(clone(model).fit(X[:, ::-1], y, weights), queries[:, ::-1]), expected, atol=1e-9)
    assert_allclose(output(clone(model).fit(0.1 * X, y, 7 * weights), 0.1 * queries), expected, atol=1e-9)


def test_label_names_only_reorder_the_columns():
    renamed = KNNClassifier().fit(X, np.array(["z", "m", "a"])[LABELS]).predict_proba(QUERIES)
    assert_allclose(renamed[:, ::-1], KNNClassifier().fit(X, LABELS).predict_proba(QUERIES))


def subtracting(a, b):
    return np.sqrt(((a - b) ** 2).sum())


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("offset", [0, 3.3, 1e9])
def test_many_features_lose_no_neighbour_and_no_tie(ties, offset):
    X, y, _, queries = sample(KNNClassifier(), 12, ties=ties, n=200)
    # Two clusters far apart, so that no shift of the origin can rescue ‖a‖² + ‖b‖² − 2a·b.
    X, queries = (points + offset * (np.arange(len(points)) % 2)[:, None] for points in (X, queries))
    model, plain = (KNNClassifier(4, metric).fit(X, y) for metric in ("euclidean", subtracting))
    assert_allclose(model.predict_proba(queries), plain.predict_proba(queries))
    assert_allclose(model.kneighbors(queries), plain.kneighbors(queries), rtol=1e-13)


@pytest.mark.parametrize("seed", range(40))
def test_distances_keep_their_digits_at_any_scale(seed):
    rng = np.random.default_rng(seed)
    d, k = rng.choice([1, 2, 9, 70]), rng.choice([1, 3, 15])
    # Tight clusters at very different distances from the origin, with gaps near the limit of precision.
    centres = rng.normal(size=(4, d)) * 10.0 ** rng.integers(-3, 4, (4, 1))
    gaps = rng.integers(-3, 4, (260, d)) * 10.0 ** rng.integers(-9, 0) + rng.normal(size=(260, d)) * 1e-11
    X, queries = np.split((centres[rng.choice(4, 260)] + gaps) * 10.0 ** rng.integers(-100, 100), [200])
    queries[0] *= 10.0 ** rng.integers(0, 30)
    distances, rows = KNNRegressor(k).fit(X, rng.random(200)).kneighbors(queries)
    truth = cdist(queries, X)
    assert_allclose(distances, np.sort(truth)[:, :k], rtol=1e-13)
    assert_allclose(distances, np.take_along_axis(truth, rows, axis=1), rtol=1e-10)  # ties go by row


@few_and_many_features
def test_kneighbors_against_scikit_learn(d):
    X, y, _, queries = sample(KNNRegressor(), d, ties=False)
    theirs = neighbors.KNeighborsRegressor(4, algorithm="kd_tree").fit(X, y).kneighbors(queries)
    assert_allclose(KNNRegressor(4).fit(X, y).kneighbors(queries), theirs)


def test_kneighbors_numbers_the_rows_as_they_were_given():
    model = KNNClassifier(2).fit([[0], [5], [1], [-1]], list("abab"), [0, 1, 1, 1])
    assert [part.tolist() for part in model.kneighbors([[0]])] == [[[1, 1]], [[2, 3]]]


@pytest.mark.parametrize(
    ("metric", "scale", "message"),
    [
        (lambda a, b: (a - b).sum(), 1, "negative"),
        (np.subtract, 1, "one number"),
        ("euclidean", 1e200, "large"),
    ],
)
def test_what_is_no_distance_is_refused(metric, scale, message):
    with pytest.raises(ValueError, match=message):
        KNNClassifier(metric=metric).fit(scale * X, LABELS).predict(QUERIES[:2])
