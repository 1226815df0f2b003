"""Tiny, huge and infinite scores, and probabilities of exactly 0 and 1."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from scipy.stats import rankdata
from sklearn import metrics

import dtml
from dtml import CalibratedClassifier

methods = pytest.mark.parametrize("method", ["platt", "isotonic"])
EXTREMES = np.array([-np.inf, -1.7e308, -1e-300, 0, 5e-324, 1e-300, 1, 1e300, 1.7e308, np.inf])


class Given(dtml.Estimator):
    """Row i of X is [i], and its answer is row i of the table."""

    def __init__(self, table):
        self.table = table

    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.zeros(len(X))

    def look_up(self, X):
        return np.asarray(self.table)[np.asarray(X, dtype=int)[:, 0]]


class Scores(Given):
    decision_function = Given.look_up


class Probabilities(Given):
    predict_proba = Given.look_up


def calibrated(learner, eta, method):
    """What it says of each row, after 200 examples of each in exactly the proportions eta."""
    rows = np.arange(len(eta))[:, None]
    y = np.concatenate([np.repeat(np.arange(len(p)), np.round(200 * p).astype(int)) for p in eta])
    return CalibratedClassifier(learner, method).fit(rows.repeat(200, axis=0), y).predict_proba(rows)


def binary(eta):
    return np.column_stack([1 - np.array(eta), eta])


@methods
@pytest.mark.parametrize(
    "eta",
    [
        binary([0.01, 0.05, 0.3, 0.5, 0.7, 0.95, 0.99]),
        binary([0, 0.3, 0.5, 0.7, 1]),
        binary([0, 0.5, 1]),
        binary([0, 1]),
        np.array([[1, 0, 0], [0.9, 0.05, 0.05], [0.2, 0.5, 0.3], [0, 0.3, 0.7], [0, 1, 0], [0.02, 0, 0.98]]),
    ],
)
def test_true_probabilities_are_left_as_they_are(eta, method):
    assert_allclose(calibrated(Probabilities(eta), eta, method), eta, atol=0.015)


@methods
def test_a_shift_that_all_classes_share_is_not_taken_for_evidence(method):
    class Both(Probabilities):
        def decision_function(self, X):
            return np.log(self.look_up(X)) + 50 * X

    eta = np.array([[0.9, 0.05, 0.05], [0.2, 0.5, 0.3], [0.6, 0.1, 0.3], [0.1, 0.1, 0.8]])
    assert_allclose(calibrated(Both(eta), eta, method), eta, atol=0.015)


@methods
@pytest.mark.parametrize("unit", [1e-320, 1e-300, 1e300, 4e307])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_unit_of_the_scores_does_not_matter(unit, classes, method):
    rng = np.random.default_rng(0)
    y, rows = rng.integers(classes, size=120), np.arange(120)[:, None]
    scores = rng.integers(-8, 8, (120, classes)) / 8 + np.eye(classes)[y]
    plain, scaled = (
        CalibratedClassifier(Scores(s), method).fit(rows[:40], y[:40]).predict_proba(rows)
        for s in (scores, unit * scores)
    )
    assert_allclose(scaled, plain, atol=1e-6)


@methods
@pytest.mark.parametrize("far", [1e6, 1e300, np.inf])
def test_far_scores_do_not_flatten_the_rest_even_if_some_are_wrong(far, method):
    eta = binary([0.02, *expit([-2, -1, 0, 1, 2]).round(2), 0.98])
    assert_allclose(calibrated(Scores([-far, -2, -1, 0, 1, 2, far]), eta, method), eta, atol=0.02)


@methods
def test_tiny_probabilities_are_told_apart_at_both_ends(method):
    said = [[1, 1e-300], [1, 1e-100], [1e-100, 1], [1e-300, 1]]
    eta = binary([0.11, 0.335, 0.665, 0.89])
    assert_allclose(calibrated(Probabilities(said), eta, method), eta, atol=0.01)


@methods
@pytest.mark.parametrize("seen", [[-1, 1], [-np.inf, np.inf], [-1e-300, 1e-300], [-1.7e308, 1.7e308]])
def test_new_scores_of_any_size_get_rising_probabilities(seen, method):
    y = np.repeat([0, 1], 20)
    model = CalibratedClassifier(Scores([*seen, *EXTREMES]), method).fit(y[:, None], y)
    p = model.predict_proba(np.arange(2, 12)[:, None])[:, 1]
    assert 0 <= p[0] < 0.1 < 0.9 < p[-1] <= 1
    assert (np.diff(p) >= 0).all()


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (Scores([0, np.nan]), "NaN"),
        (Probabilities(binary([0, np.nan])), "NaN"),
        (Probabilities([0, 3]), "gave 3"),
    ],
)
def test_what_is_no_score_is_refused(learner, message):
    with pytest.raises(ValueError, match=message):
        calibrated(learner, binary([0.2, 0.8]), "platt")


@pytest.mark.parametrize("seed", range(20))
def test_curves_and_thresholds_against_brute_force(seed):
    rng = np.random.default_rng(seed)
    scores, y = rng.choice(EXTREMES if seed else EXTREMES[[0, -1]], 14), np.arange(14) % 3 > 0
    curve, loss = dtml.roc_curve(y, scores), dtml.LossMatrix([[0, 1], [3, 0]], [False, True])
    assert curve.auc == pytest.approx(metrics.roc_auc_score(y, rankdata(scores)))
    for part in curve, curve.hull:
        called = scores > part.thresholds[part.reachable, None]
        assert_allclose(called[:, y].mean(axis=1), part.tpr[part.reachable])
        assert_allclose(called[:, ~y].mean(axis=1), part.fpr[part.reachable])
    best, risks = curve.best(loss), [loss(y, scores > t).mean() for t in EXTREMES]
    assert [best.risk, loss(y, scores > best.threshold).mean()] == pytest.approx([min(risks)] * 2)
    f1 = [metrics.f1_score(y, scores > t) for t in [dtml.f1_threshold(y, scores), *EXTREMES]]
    assert f1[0] == pytest.approx(max(f1))


def test_the_true_curve_of_infinite_log_odds_and_its_picture():
    problem = dtml.FiniteProblem([[2, 0], [1, 1], [0, 2]], [0, 1, 2], ["a", "b"])
    model = dtml.NaiveBayes("all", smoothing=0).fit([[0], [1], [1], [2]], [*"aabb"])
    for score in model, {0: -np.inf, 1: 1e-300, 2: np.inf}:
        curve, ax = dtml.true_roc(problem, score), Figure().subplots()
        assert curve.auc == pytest.approx(17 / 18)
        dtml.plots.roc(ax, {"curve": curve})
        assert_allclose(ax.lines[1].get_xydata(), [[0, 0], [0, 2 / 3], [1 / 3, 1], [1, 1]])


def test_isotonic_regression_and_reliability_at_the_ends():
    assert_array_equal(dtml.isotonic([np.inf, 0, 1, -np.inf], [1, 1, 0, 0])[1], [0, 0.5, 0.5, 1])
    assert dtml.reliability_table([0, 0, 1], [0, 1e-300, 1])[2].tolist() == [2, 1]
    with pytest.raises(ValueError, match="must hold probabilities"):
        dtml.reliability_table([0, 1], [0, np.inf])
