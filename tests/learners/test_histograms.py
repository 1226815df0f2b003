import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import dtml
from dtml import CountingClassifier, HistogramClassifier, HistogramRegressor

RNG = np.random.default_rng(0)
X, QUERIES = RNG.normal(size=(150, 2)), 2 * RNG.normal(size=(300, 2))
LABELS, TARGETS, WEIGHTS = (
    RNG.choice(3, 150, p=[0.6, 0.3, 0.1]),
    RNG.normal(size=150),
    RNG.integers(1, 4, 150),
)
MAIL = np.repeat(
    [[1, 1, 1], [1, 1, 0], [0, 0, 0], [0, 0, 1], [0, 1, 0], [0, 1, 1]], [3, 1, 4, 2, 1, 1], axis=0
)

every_model = pytest.mark.parametrize(
    "model",
    [
        CountingClassifier(smoothing=1),
        HistogramClassifier(6, smoothing=2),
        HistogramClassifier(6, grid="random"),
        HistogramRegressor(6, smoothing=2),
        HistogramRegressor(6, smoothing=2, grid="random", loss="absolute"),
    ],
    ids=repr,
)


def outcomes(model):
    return TARGETS if isinstance(model, HistogramRegressor) else LABELS


def output(model, X, y, weights, queries):
    fitted = dtml.clone(model).fit(X, y, weights)
    return getattr(fitted, "predict_proba", fitted.predict)(queries)


@pytest.mark.parametrize(
    ("smoothing", "expected"), [(0, [3 / 4, 1 / 3, 1 / 2, 1 / 2]), (2, [4 / 6, 3 / 8, 1 / 2, 1 / 2])]
)
def test_gold_and_price(smoothing, expected):
    model = CountingClassifier(smoothing).fit(MAIL[:, :2], MAIL[:, 2])
    assert_allclose(model.predict_proba([[1, 1], [0, 0], [0, 1], [1, 0]])[:, 1], expected)
    assert model.cells_.tolist() == [[0, 0], [0, 1], [1, 1]]
    assert model.counts_.tolist() == [[4, 2], [1, 1], [1, 3]]


@pytest.mark.parametrize("smoothing", [0, 3])
def test_counting_against_brute_force_with_unseen_rows(smoothing):
    model, prior = CountingClassifier(smoothing).fit(X.round(), LABELS), np.bincount(LABELS) / 150
    counts = [np.bincount(LABELS[(X.round() == x).all(axis=1)], minlength=3) for x in QUERIES.round()]
    expected = [(c + smoothing * prior) / (c.sum() + smoothing) if c.any() else prior for c in counts]
    assert 30 < sum(c.any() for c in counts) < 270
    assert_allclose(model.predict_proba(QUERIES.round()), expected)  # rounding makes both 0 and −0


def test_counting_reaches_the_bayes_risk_where_inputs_repeat():
    problem = dtml.FiniteProblem([[0.3, 0.1], [0.1, 0.2], [0.05, 0.25]], [0, 1, 2], ["a", "b"])
    assert problem.excess_risk(CountingClassifier().fit(*problem.sample(500))) == pytest.approx(0)


@pytest.mark.parametrize("bins", [1, 4, [2, 7]])
def test_a_regular_grid_against_scipy(bins):
    def theirs(values):
        table, _, cell = stats.binned_statistic_dd(X, values, bins=bins, expand_binnumbers=True)
        return table[tuple(cell - 1)]

    assert_allclose(HistogramRegressor(bins).fit(X, TARGETS).predict(X), theirs(TARGETS))
    assert_allclose(HistogramClassifier(bins).fit(X, LABELS).predict_proba(X)[:, 1], theirs(LABELS == 1))


def test_a_given_grid_its_cuts_and_its_empty_cell():
    model = HistogramRegressor([[10, 20, 30], []]).fit([[5, 0], [10, 1], [19, 2], [35, 3]], [1, 2, 4, 13])
    assert model.predict([[-1e9, 7], [10, 7], [20, 7], [1e9, 7]]).tolist() == [1, 3, 5, 13]


def test_a_random_grid_follows_its_seed_and_more_bins_keep_the_earlier_cuts():
    few, more, other = (
        np.array(HistogramClassifier(bins, grid="random", random_state=seed).fit(X, LABELS).cuts_)
        for bins, seed in [(4, 0), (400, 0), (4, 1)]
    )
    assert np.isin(few, more).all()
    assert not np.isin(other, more).any()
    assert (np.diff(more) > 0).all()
    assert stats.kstest(more[0], stats.uniform(X[:, 0].min(), np.ptp(X[:, 0])).cdf).pvalue > 0.001


@pytest.mark.parametrize("loss", [dtml.SquaredLoss(), dtml.AbsoluteLoss(), dtml.PinballLoss(0.8)], ids=repr)
@pytest.mark.parametrize("smoothing", [0, 2.5])
def test_each_cell_minimizes_its_objective(loss, smoothing):
    model = HistogramRegressor([[-1, 0, 2, 50], 1], smoothing, loss=loss).fit(X, TARGETS, WEIGHTS)
    for low, high in [(-9, -1), (-1, 0), (0, 2), (2, 50), (50, 99)]:
        inside = (X[:, 0] >= low) & (X[:, 0] < high)
        weights = WEIGHTS * (inside + smoothing / WEIGHTS.sum()) if inside.any() else WEIGHTS
        rivals = np.append(TARGETS, np.linspace(-3, 3, 2001))
        best = (loss(TARGETS, rivals[:, None]) @ weights).min()
        assert loss(TARGETS, model.predict([[low, 0]])) @ weights <= best + 1e-9


@every_model
@pytest.mark.parametrize("seed", range(3))
def test_row_order_and_units_change_nothing(model, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, 13, (150, 2)), outcomes(model)  # many lie exactly on a regular grid's cuts
    expected, order = output(model, X, y, WEIGHTS, X), rng.permutation(150)
    assert_allclose(output(model, X[order], y[order], WEIGHTS[order], X), expected)
    for moved in (X * [0.1, 1e-9], X * 0.7 - 3.3, X + 1e9):
        assert_allclose(output(model, moved, y, WEIGHTS, moved), expected)


@every_model
def test_a_weight_is_a_repeated_row_and_a_constant_column_is_harmless(model):
    points, y = X.round(), outcomes(model)
    expected = output(model, points, y, WEIGHTS, points)
    assert_allclose(output(model, points.repeat(WEIGHTS, axis=0), y.repeat(WEIGHTS), None, points), expected)
    wider = np.column_stack([points, np.full(150, 0.1)])
    assert_allclose(output(model, wider, y, WEIGHTS, wider), expected)


@pytest.mark.parametrize("kind", [CountingClassifier, HistogramClassifier])
def test_label_names_change_no_probability_and_no_untied_decision(kind):
    names, points = np.array(["z", "m", "a"]), X.round()
    plain, renamed = kind().fit(points, LABELS), kind().fit(points, names[LABELS])
    p = plain.predict_proba(points)
    assert_allclose(renamed.predict_proba(points)[:, ::-1], p)
    untied = points[(p == p.max(axis=1, keepdims=True)).sum(axis=1) == 1]
    assert_array_equal(renamed.predict(untied), names[plain.predict(untied)])


@pytest.mark.parametrize("kind", [HistogramClassifier, HistogramRegressor])
def test_memory_follows_the_occupied_cells_in_any_dimension(kind):
    # 2³⁰⁰ cells, of which the occupied ones differ in the first feature or the last alone.
    rows = np.zeros((4, 300))
    rows[1, 0] = rows[2, -1] = rows[3] = 1
    model = kind(2).fit(rows.repeat(500, axis=0), np.arange(4).repeat(500))
    assert model.predict(rows).tolist() == [0, 1, 2, 3]
    assert len(model.cells_) == 4
    assert len(pickle.dumps(model)) < 50_000  # the sample takes 4.8 MB


@pytest.mark.parametrize("kind", [HistogramClassifier, HistogramRegressor])
@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"bins": 0}, "bins must be at least 1"),
        ({"bins": 2.5}, "bins must be a whole number"),
        ({"bins": "auto"}, "bins must be a whole number"),
        ({"bins": 10**12}, "bins must be at most"),
        ({"bins": [0.1, 0.5, 0.9]}, "each of the 2 features"),
        ({"bins": [0.1, 0.5]}, r"bins\[0\] must be a whole number"),
        ({"bins": [3, [2, 1]]}, r"bins\[1\] must list cuts in increasing order"),
        ({"bins": [3, [np.nan]]}, "missing"),
        ({"smoothing": -1}, "smoothing must be"),
        ({"grid": "randon"}, "Did you mean 'random'"),
        ({"random_state": -1}, "random_state"),
    ],
)
def test_bad_keywords_are_named(kind, keywords, message):
    with pytest.raises((ValueError, TypeError), match=message):
        kind(**keywords).fit(X, LABELS)
