import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import calibration, svm

import dtml
from dtml import CalibratedClassifier

methods = pytest.mark.parametrize("method", ["platt", "isotonic"])
BLOBS = dtml.gallery("blobs")


@methods
@pytest.mark.parametrize("shape", ["moons", "three_classes"])
@pytest.mark.parametrize("weighted", [False, True])
def test_it_agrees_with_scikit_learn_on_the_same_folds(method, shape, weighted):
    (X, y), new = dtml.gallery(shape).sample(150), dtml.gallery(shape).sample(50, 1)[0]
    weights = np.linspace(0.5, 3, 150) if weighted else None
    theirs = calibration.CalibratedClassifierCV(
        dtml.LeastSquaresClassifier(),
        method=method.replace("platt", "sigmoid"),
        cv=dtml.k_fold((X, y), 5, stratify=True),
        ensemble=False,
    ).fit(X, y, weights)
    ours = CalibratedClassifier(dtml.LeastSquaresClassifier(), method).fit(X, y, weights)
    assert_allclose(ours.predict_proba(new), theirs.predict_proba(new), atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_it_recovers_eta_from_a_hinge_score_and_so_follows_the_costs(seed):
    costs, X = dtml.LossMatrix([[0, 1], [9, 0]], ["A", "B"]), BLOBS.sample(1000, 9)[0]
    model = CalibratedClassifier(dtml.SVM(kernel="linear"), loss=costs).fit(*BLOBS.sample(1000, seed))
    assert np.abs(model.predict_proba(X) - BLOBS.posterior(X)).mean() < 0.03
    assert BLOBS.excess_risk(model) < 0.01 < 0.3 < BLOBS.excess_risk(model.model_, costs)


@methods
def test_a_memorizing_scorer_is_judged_on_rows_that_it_has_not_seen(method):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 2)), rng.integers(2, size=600)
    p = CalibratedClassifier(dtml.KNNClassifier(1), method).fit(X, y).predict_proba(X)
    assert np.abs(p - 0.5).max() < 0.1


@methods
@pytest.mark.parametrize("labels", ["AABB", "AAAB", "AAABBC", "AAB"])
def test_tiny_and_separable_samples(method, labels):
    X = np.arange(len(labels))[:, None]
    p = CalibratedClassifier(method=method).fit(X, [*labels]).predict_proba([[-9], [1], [99]])
    assert p.shape == (3, len(set(labels)))
    assert_allclose(p.sum(axis=1), 1)


@methods
def test_infinite_scores(method):
    X, y = np.repeat([0, 1, 1, 2], 10)[:, None], np.repeat([*"AABB"], 10)
    model = CalibratedClassifier(dtml.NaiveBayes("all", smoothing=0), method).fit(X, y)
    assert_allclose(model.predict_proba([[0], [1], [2]])[:, 1], [0, 0.5, 1], atol=0.1)


def test_it_takes_texts_and_other_libraries_learners():
    texts, y = ["win cash now", "see you at lunch"] * 10, ["spam", "ham"] * 10
    words = dtml.Pipeline([dtml.BagOfWords(), dtml.NaiveBayes("all")])
    assert CalibratedClassifier(words).fit(texts, y).predict(["cash", "lunch"]).tolist() == ["spam", "ham"]
    assert not hasattr(words, "classes_")
    assert CalibratedClassifier(svm.LinearSVC()).fit(*BLOBS.sample(200)).score(*BLOBS.sample(500, 1)) > 0.8


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"method": "Platt"}, "Did you mean 'platt'"),
        ({"folds": 1}, "at least 2"),
        ({"learner": dtml.SVM}, "brackets"),
        ({"learner": dtml.Ridge()}, "must give scores"),
    ],
)
def test_bad_keywords_are_named(keywords, message):
    with pytest.raises((ValueError, TypeError), match=message):
        CalibratedClassifier(**keywords).fit(*BLOBS.sample(20))


def test_bad_samples_are_named():
    with pytest.raises(ValueError, match="none can be held out"):
        CalibratedClassifier().fit([[0], [1]], ["A", "B"])
    with pytest.raises(TypeError, match="row for each example"):
        CalibratedClassifier().fit(3, ["A"])


@pytest.mark.parametrize("bins", [1, 7, 10])
def test_the_reliability_table_agrees_with_scikit_learn(bins):
    X, y = BLOBS.sample(300)
    p = BLOBS.posterior(X)[:, 0]
    said, happened, counts = dtml.reliability_table(y, p, bins=bins, positive="A")
    assert_allclose([happened, said], calibration.calibration_curve(y, p, pos_label="A", n_bins=bins))
    assert_array_equal(counts, np.histogram(p, bins, (0, 1))[0])


def test_a_bin_holds_its_upper_edge():
    p = np.arange(11) / 10
    assert dtml.reliability_table(p > 0.5, p)[2].tolist() == [2, *[1] * 9]
    assert len(dtml.reliability_table([0, 1], [0, 1], bins=10**9)[0]) == 2
    with pytest.raises(ValueError, match=r"holds -1\.5.*CalibratedClassifier"):
        dtml.reliability_table([0, 1], [-1.5, 0.5])
