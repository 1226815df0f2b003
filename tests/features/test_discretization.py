from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy
from sklearn.base import clone

import dtml
from dtml import Discretize, HistogramClassifier


def by_the_formula(x, y):
    """Fayyad and Irani's criterion as it is usually printed, trying every cut."""

    def ent(part):
        return entropy(np.unique(part, return_counts=True)[1], base=2)

    def after(cut):
        return np.mean(x < cut) * ent(y[x < cut]) + np.mean(x > cut) * ent(y[x > cut])

    places = [(a + b) / 2 for a, b in pairwise(np.unique(x))]
    if not places:
        return []
    cut, n = min(places, key=lambda cut: round(after(cut), 10)), len(y)
    book, left, right = (len(set(part)) * ent(part) for part in (y, y[x < cut], y[x > cut]))
    delta = np.log2(3 ** len(set(y)) - 2) - (book - left - right)
    if ent(y) - after(cut) <= (np.log2(n - 1) + delta) / n:
        return []
    return [*by_the_formula(x[x < cut], y[x < cut]), cut, *by_the_formula(x[x > cut], y[x > cut])]


def test_against_the_formula():
    sizes = set()
    for seed in range(25):
        rng = np.random.default_rng(seed)
        y = rng.integers(2 + seed % 4, size=rng.integers(8, 120))
        x = np.round(2 * (y + rng.normal(0, rng.uniform(0.2, 1), len(y))))
        cuts = Discretize().fit(x[:, None], y).cuts_[0]
        assert cuts.tolist() == by_the_formula(x, y)
        sizes.add(len(cuts))
    assert sizes >= {0, 1, 2, 3}


def test_iris_gets_the_cuts_that_weka_gives():
    iris = dtml.load("iris")
    expected = [[5.55, 6.15], [2.95, 3.35], [2.45, 4.75], [0.8, 1.75]]
    assert_allclose(Discretize().fit(iris.X, iris.y).cuts_, expected)


def test_noise_is_hardly_ever_cut():
    rng = np.random.default_rng(0)
    cuts = Discretize().fit(rng.random((100, 300)), rng.integers(2, size=100)).cuts_
    assert sum(map(np.any, cuts)) <= 9


def test_three_ways_to_the_same_histogram():
    (X, y), new = dtml.gallery("moons").sample(500), dtml.gallery("moons").sample(200, 1)[0]
    expected = HistogramClassifier(grid="mdl").fit(X, y).predict_proba(new)
    assert len(np.unique(expected[:, 0])) > 4
    for other in (
        HistogramClassifier(Discretize().fit(X, y).cuts_),
        dtml.Pipeline([clone(Discretize()), dtml.CountingClassifier()]),
    ):
        assert_array_equal(other.fit(X, y).predict_proba(new), expected)


def test_a_histogram_keeps_given_cuts_and_counts_weights_as_copies():
    X, y = dtml.gallery("moons").sample(60)
    model, copies = HistogramClassifier([[0.25], 1], grid="mdl"), np.arange(60) % 7
    given, chosen = model.fit(X, y, copies).cuts_
    assert given.tolist() == [0.25]
    assert_array_equal(chosen, Discretize().fit(X.repeat(copies, axis=0), y.repeat(copies)).cuts_[1])
    assert len(chosen) > len(model.fit(X, y).cuts_[1])


def test_missing_categorical_and_constant_columns():
    x = np.array([1, 2, 3, np.nan, 7, 8, 9])
    X = np.column_stack([x, x, np.ones(7), np.full(7, np.nan)])
    model = Discretize(discrete=[1]).fit(X, list("AAAABBB"))
    assert [cuts.tolist() for cuts in model.cuts_] == [[5], [], [], []]
    assert_array_equal(model.transform([[5, 8, 3, 4], [np.nan] * 4]), [[1, 8, 0, 0], [np.nan] * 4])


def test_adjacent_floats_one_class_and_a_class_for_each_row():
    X = np.repeat([[1], [np.nextafter(1, 2)]], 5, axis=0)
    assert Discretize().fit_transform(X, [0] * 5 + [1] * 5).ravel().tolist() == [0] * 5 + [1] * 5
    assert Discretize().fit(X, ["only"] * 10).cuts_[0].size == 0
    # 3⁷⁰⁰ is too large for a float. Halving 700 classes saves 700 bits, and 700 more on the code books.
    x = np.arange(700)
    assert Discretize().fit(x[:, None] >= 350, x).cuts_[0].tolist() == [0.5]


def test_cuts_may_nest_deeper_than_recursion():
    x = np.arange(1200)
    model = HistogramClassifier(grid="mdl").fit(x[:, None], x % 2, np.full(1200, 100))
    assert_array_equal(model.cuts_[0], x[1:] - 0.5)


def test_refusals():
    X = np.arange(30.0)[:, None]
    with pytest.raises(ValueError, match=r"needs them: \.fit\(X, y\)"):
        Discretize().fit(X)
    with pytest.raises(ValueError, match="needs classes"):
        Discretize().fit(X, X[:, 0] / 7)
    with pytest.raises(ValueError, match=r"needs classes\. For a real outcome"):
        dtml.HistogramRegressor(grid="mdl").fit(X, X[:, 0])
    with pytest.raises(ValueError, match="not been fitted"):
        Discretize().transform(X)
