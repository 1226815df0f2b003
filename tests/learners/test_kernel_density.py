import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.neighbors import KernelDensity

import dtml
from dtml import KernelDensityClassifier
from tests.paths import along

THREE = dtml.gallery("three_classes")
QUERIES = THREE.sample(1500, 9)[0]  # more than one block


@pytest.mark.parametrize("bandwidth", [0.2, 1, 5])
def test_against_scikit_learn(bandwidth):
    (X, y), weights = THREE.sample(90), np.linspace(0.5, 3, 90)
    scores = [
        np.log(weights[mine].sum())
        + KernelDensity(bandwidth=bandwidth, leaf_size=100)
        .fit(X[mine], sample_weight=weights[mine])
        .score_samples(QUERIES)
        for mine in (y == label for label in "ABC")
    ]
    model = KernelDensityClassifier(bandwidth).fit(X, y, weights)
    assert_allclose(model.predict_proba(QUERIES), softmax(scores, axis=0).T, atol=1e-8)


@pytest.mark.parametrize("seed", range(3))
def test_narrow_is_the_nearest_neighbour_and_wide_is_the_prior(seed):
    X, y = THREE.sample(90, seed)
    nearest = dtml.KNNClassifier(1).fit(X, y).predict(QUERIES)
    for bandwidth in (1e-4, 1e-200):
        assert_array_equal(KernelDensityClassifier(bandwidth).fit(X, y).predict(QUERIES), nearest)
    prior = np.unique(y, return_counts=True)[1] / 90
    assert_allclose(KernelDensityClassifier(1e200).fit(X, y).predict_proba(QUERIES[:1]), [prior])


@pytest.mark.parametrize("seed", range(3))
def test_label_names_and_a_unit_shared_with_the_bandwidth_do_not_matter(seed):
    X, y = THREE.sample(90, seed)
    model = KernelDensityClassifier(500).fit(1000 * X + 1e9, [-ord(label) for label in y])
    expected = KernelDensityClassifier(0.5).fit(X, y).predict_proba(QUERIES)
    assert_allclose(model.predict_proba(1000 * QUERIES + 1e9)[:, ::-1], expected, atol=1e-8)


def test_the_path_equals_separate_fits():
    (X, y), values = THREE.sample(90), [0.01, 0.3, 4]
    model = KernelDensityClassifier(4).fit(X, y)
    separate = [KernelDensityClassifier(value).fit(X, y).predict_proba(QUERIES) for value in values]
    assert_allclose(along(model, "bandwidth", values, QUERIES), separate)


def test_memory_is_bounded():
    X, y = THREE.sample(4000)
    model = KernelDensityClassifier().fit(X, y)
    tracemalloc.start()
    model.predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6  # all the distances at once would take 128 MB


@pytest.mark.parametrize("bandwidth", [0, -1, np.inf, "scott"])
def test_a_bad_bandwidth_is_named(bandwidth):
    with pytest.raises((ValueError, TypeError), match="bandwidth must be"):
        KernelDensityClassifier(bandwidth).fit(*THREE.sample(20))
