from itertools import permutations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from sklearn import metrics

import dtml
from dtml import FMeasureLoss, HammingLoss, LabelRankLoss, SubsetLoss, label_vectors
from dtml.decision.label_vectors import Independent, Listed

HAMMING, SUBSET, F = SET_LOSSES = HammingLoss(), SubsetLoss(), FMeasureLoss()
RANK = LabelRankLoss()
CAMERA = [0.2, 0.4, 0.3, 0, 0.1, 0, 0, 0]


def distributions(m, count=150):
    """Spread out, spiky, and full of ties and zeros."""
    rng = np.random.default_rng(m)
    counts = rng.multinomial(6, np.full(2**m, 0.5**m), count)
    return np.vstack([*(rng.dirichlet(np.full(2**m, a), count) for a in (1, 0.1)), counts / 6])


def regret(judge, served, p):
    return judge.conditional_risk(p, served.decide(p)) - judge.conditional_risk(p, judge.decide(p))


def test_the_vectors_count_in_binary():
    assert label_vectors(4).tolist() == [list(y) for y in product([0, 1], repeat=4)]
    assert label_vectors(16).shape == (65536, 16)


def test_the_losses_are_scikit_learns():
    rng = np.random.default_rng(0)
    Y, said, scores = *(rng.random((2, 300, 4)) < 0.4), rng.random((300, 4))
    assert HAMMING(Y, said).mean() == pytest.approx(metrics.hamming_loss(Y, said))
    assert SUBSET(Y, said).mean() == pytest.approx(metrics.zero_one_loss(Y, said))
    assert 1 - F(Y, said).mean() == pytest.approx(
        metrics.f1_score(Y, said, average="samples", zero_division=1)
    )
    pairs = np.maximum(Y.sum(axis=1) * (~Y).sum(axis=1), 1)
    assert (RANK(Y, scores) / pairs).mean() == pytest.approx(metrics.label_ranking_loss(Y, scores))


def test_rank_loss_counts_pairs_and_half_of_each_tie():
    rng = np.random.default_rng(0)
    for y, scores in zip(rng.integers(2, size=(60, 5)), rng.integers(3, size=(60, 5)), strict=True):
        pairs = [(a < b) + (a == b) / 2 for a in scores[y == 1] for b in scores[y == 0]]
        assert LabelRankLoss()(y, scores) == sum(pairs)


def test_three_losses_want_three_predictions():
    assert [loss.decide(CAMERA).tolist() for loss in SET_LOSSES] == [[0, 0, 0], [0, 0, 1], [0, 1, 1]]
    assert 1 - F.conditional_risk(CAMERA, [0, 1, 1]) == pytest.approx(7 / 15)
    assert_allclose(LabelRankLoss().decide(CAMERA), [0.1, 0.3, 0.4])


@pytest.mark.parametrize("loss", [*SET_LOSSES, RANK], ids=repr)
@pytest.mark.parametrize("m", range(1, 6))
def test_no_prediction_beats_the_bayes_prediction(loss, m):
    p, vectors = distributions(m), label_vectors(m)
    candidates = vectors if loss in SET_LOSSES else np.array([*permutations(range(m)), *vectors])
    table = loss(vectors[:, None], candidates)
    assert_allclose(loss.conditional_risk(p, loss.decide(p)), (p @ table).min(axis=1), atol=1e-10)
    assert_allclose(loss.conditional_risk(p[:9, None], candidates), p[:9] @ table, atol=1e-12)
    assert table.max() == loss.worst(m) or m == 1


@pytest.mark.parametrize("loss", SET_LOSSES, ids=repr)
def test_a_tie_within_rounding_goes_to_fewer_labels(loss):
    assert loss.decide([0.5 - 1e-16, 0.5 + 2e-16]).tolist() == [0]
    assert loss.decide([0.5 - 1e-9, 0.5 + 1e-9]).tolist() == [1]


def test_independent_labels_need_no_list():
    eta = np.vstack([np.random.default_rng(0).random((50, 5)), [0, 1, 0.5, 1, 0]])
    vectors = label_vectors(5)
    listed = Listed(vectors, np.where(vectors, eta[:, None], 1 - eta[:, None]).prod(axis=2))
    for summary in ("marginals", "mode", "marginals_by_size"):
        assert_allclose(getattr(Independent(eta), summary)(), getattr(listed, summary)(), atol=1e-14)


def test_many_distributions_are_decided_like_a_few():
    p = distributions(3, 8).reshape(4, 6, 8)
    best = F.decide(p)
    risks = F.conditional_risk(p, best)
    assert (best.shape, risks.shape) == ((4, 6, 3), (4, 6))
    many = np.tile(p, (2000, 1, 1))  # more than one block
    assert_array_equal(F.decide(many), np.tile(best, (2000, 1, 1)))
    assert_allclose(F.conditional_risk(many, F.decide(many)), np.tile(risks, (2000, 1)))


def worst_hamming_regret(m):
    return {2: 1 / 6, 3: 2 / 9}.get(m, (m - 2) / (m + 2))


@pytest.mark.parametrize("m", range(2, 7))
def test_regrets_stay_within_their_bounds(m):
    p = distributions(m, 400)
    assert 0.05 < regret(SUBSET, HAMMING, p).max() <= 0.5 + 1e-12
    assert 0.05 < regret(HAMMING, SUBSET, p).max() <= worst_hamming_regret(m) + 1e-12
    favourite = p[p.max(axis=1) > 0.5 + 1e-9]
    assert_array_equal(HAMMING.decide(favourite), SUBSET.decide(favourite))


@pytest.mark.parametrize("m", range(2, 8))
def test_the_bounds_are_the_worst_over_all_distributions(m):
    """A regret is linear in p. By symmetry, the prediction that suffers it is all zeros."""
    vectors, each = label_vectors(m), np.eye(2**m)

    def worst(judge, A, b):
        gains = [judge(vectors, vectors[0]) - judge(vectors, np.arange(m) < k) for k in range(1, m + 1)]
        return max(-linprog(-gain, A, b, np.ones((1, 2**m)), [1]).fun for gain in gains)

    assert worst(HAMMING, each - each[0], np.zeros(2**m)) == pytest.approx(worst_hamming_regret(m))
    assert worst(SUBSET, vectors.T, np.full(m, 0.5)) == pytest.approx(0.5)


@pytest.mark.parametrize("m", [4, 7, 12])
def test_distributions_that_reach_the_bounds(m):
    sizes = label_vectors(m).sum(axis=1)
    p = (sizes >= m - 1) + (1 + 1e-6) * (sizes == 0)
    assert regret(HAMMING, SUBSET, p / p.sum()) == pytest.approx((m - 2) / (m + 2), abs=1e-5)
    p = np.zeros(2**m)
    p[[1, 2, 4]] = 0.499, 0.25, 0.251
    assert regret(SUBSET, HAMMING, p) == pytest.approx(0.499)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: label_vectors(17), "the limit is 16 labels"),
        (lambda: label_vectors(10**9), "the limit is 16 labels"),
        (lambda: label_vectors(0), "at least 1"),
        (lambda: F.decide(np.full(2**17, 0.5**17)), "the limit is 16 labels"),
        (lambda: F.decide([0.1, 0.3, 0.6]), "not one for each label"),
        (lambda: F.decide([]), "2\\^m rows"),
        (lambda: F.decide([0.5, 0.2]), "must sum to 1"),
        (lambda: F([1, -1], [1, 0]), "only 0 and 1, but it holds -1"),
        (lambda: F([1, 0], [0.7, 0.1]), "Scores can be judged by LabelRankLoss"),
        (lambda: F([1, 0, 0], [1]), "each of the 3 labels"),
        (lambda: F(np.ones((3, 2)), np.ones((4, 2))), "must pair up"),
        (lambda: F.conditional_risk(CAMERA, [1, 0]), "each of the 3 labels"),
        (lambda: LabelRankLoss()([1, 0], [np.nan, 1]), "missing"),
        (lambda: LabelRankLoss()([1, 0], 1), "each of the 2 labels"),
        (lambda: dtml.bayes_action(label_vectors(3), CAMERA, F), r"FMeasureLoss\(\).decide\(p\)"),
        (lambda: dtml.conditional_risk(label_vectors(3), CAMERA, F, [0, 1, 1]), "has its own methods"),
        (lambda: dtml.bayes_action(label_vectors(3), CAMERA, "zero_one"), "For vectors of labels"),
        (lambda: dtml.KNNClassifier(loss=F).fit([[0], [1]], [0, 1]), "Give it to BinaryRelevance"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises((ValueError, TypeError), match=message):
        attempt()
