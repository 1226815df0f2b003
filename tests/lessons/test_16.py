import inspect
import re

import numpy as np
import pytest
from scipy.stats import betabinom

import dtml
from dtml import RandomForestClassifier


def test_the_vote(lesson):
    lesson.quotes(f"{round(1 / dtml.vote_error(101, 0.3), -4):.0f}")
    lesson.quotes(f"{dtml.vote_error(3, 0.3):.3f}")
    _, stuck, hard = lesson.numbers("rho", m=501)
    lesson.quotes(f"{stuck:.2f}", "1/7")
    assert (round(1 / stuck), stuck) == (7, pytest.approx(hard / 100, abs=0.002))
    lesson.quotes(f"{lesson.numbers('rho', m=501, p=0.4, rho=0.01)[1]:.2f}")
    assert lesson.numbers("rho", p=0.6)[1] > 0.6


@pytest.mark.parametrize(("p", "rho"), [(0.3, 0.2), (0.6, 0.01)])
def test_the_voters_have_the_stated_correlation(lesson, p, rho):
    weights, q = lesson.v.chances(p, rho), lesson.v.q
    assert (weights @ q, weights @ (q - p) ** 2 / (p * (1 - p))) == pytest.approx((p, rho), abs=1e-3)
    exact = betabinom.sf(50, 101, p * (1 / rho - 1), (1 - p) * (1 / rho - 1))
    assert lesson.numbers("rho", p=p, rho=rho)[1] == pytest.approx(exact, abs=1e-3)


def test_bagging_by_hand(lesson):
    assert lesson.v.by_hand == pytest.approx(lesson.v.bagged.predict_proba([[0, 0]]))


def test_more_trees_level_off_and_answer_to_costs(lesson):
    moons, bayes = lesson.v.moons, lesson.v.moons.bayes_risk()
    lesson.quotes(0.14, 0.15, f"{bayes:.2f}")
    for seed in range(3):
        forests = [RandomForestClassifier(m).fit(*moons.sample(200, seed)) for m in (1, 50, 100)]
        one, fifty, hundred = map(moons.risk, forests)
        assert one > hundred > bayes + 0.005
        assert seed or 0.14 < hundred < 0.15  # the sample that the explorer starts on
        assert hundred == pytest.approx(fifty, abs=0.005)
        X = moons.sample(500, 9)[0]
        for forest, moves in ((forests[0], False), (forests[2], True)):
            before = (forest.predict(X) == "B").sum()
            assert ((forest.set_params(loss=[[0, 1], [5, 0]]).predict(X) == "B").sum() > before) == moves


def test_deep_forests_overfit(lesson):
    lesson.quotes(2, 3, under="max_depth")
    blobs, best = dtml.gallery("blobs"), []
    for seed in range(5):
        sample = blobs.sample(200, seed)
        risks = {
            d: blobs.risk(RandomForestClassifier(30, max_depth=d).fit(*sample)) for d in (1, 2, 3, 4, 6, 12)
        }
        best.append(min(risks, key=risks.get))
        assert risks[12] > risks[best[-1]] + 0.01
    assert np.isin(best, [2, 3]).mean() > 0.5


def test_the_digits(lesson):
    """More features make better but more alike trees, so a middle number wins. Out-of-bag risk errs high."""
    v = lesson.v
    lesson.quotes(f"{(v.forests[8].bags_ == 0).mean():.0%}")
    lesson.quotes(4, 8, "1/20")
    together = {k: v.by_size[k]["held-out risk of the forest"][-1] for k in v.forests}
    assert together[8] == pytest.approx(1 - v.forests[8].score(v.test.X, v.test.y))
    assert min(together, key=together.get) in (4, 8)
    assert (together[8], v.alone[8]) == pytest.approx((1 / 20, 1 / 3), rel=0.1)
    assert (np.diff(list(v.alone.values())) < 0).all()
    assert (np.diff(list(v.correlation.values())) > 0).all()
    for held_out, out_of_bag in (risks.values() for risks in v.by_size.values()):
        gaps = np.subtract(out_of_bag, held_out)
        assert gaps[2] > gaps[-1] > 0
    for seed in (1, 2):
        train, test = dtml.split(dtml.load("digits"), [0.3, 0.7], seed)
        right = {
            k: RandomForestClassifier(60, k).fit(train.X, train.y).score(test.X, test.y) for k in (1, 8, 64)
        }
        assert max(right, key=right.get) == 8


def test_the_variants(lesson):
    """Each variant is a little better than the one before it."""
    slanted = lesson.v.slanted
    samples = [slanted.sample(100, seed) for seed in range(5, 10)]
    again = [np.mean([slanted.risk(h.fit(*s)) for s in samples]) for h in lesson.v.learners.values()]
    assert (np.diff(list(lesson.v.excess.values())) < 0).all()
    assert (np.diff(again) < 0).all()


def test_what_it_says_of_the_source():
    for learner in (dtml.BaggingClassifier, RandomForestClassifier):
        assert re.findall(r"# (\d)\. ", inspect.getsource(learner)) == list("123")


def test_an_even_voter_adds_nothing():
    for k in (1, 2, 7):
        assert dtml.vote_error(2 * k, 0.3) == pytest.approx(dtml.vote_error(2 * k - 1, 0.3))


def test_the_same_in_scikit_learn(lesson):
    lesson.quotes(0.02)
    lesson.quotes(len(lesson.v.train.y))
    v = lesson.run_snippet()
    ours, test = v.forests[8], (v.test.X, v.test.y)
    assert 1 - v.theirs.oob_score_ == pytest.approx(ours.oob_risk(), abs=0.02)
    assert v.theirs.score(*test) == pytest.approx(ours.score(*test), abs=0.02)
