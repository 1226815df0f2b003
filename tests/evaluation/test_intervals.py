import numpy as np
import pytest
from scipy import optimize, stats

from dtml.evaluation.intervals import estimate_mean


def estimate(losses):
    return estimate_mean(np.asarray(losses, dtype=float), np.ones(len(losses)))


@pytest.mark.parametrize("n", [4, 10, 50, 1000])
def test_without_skew_it_is_students_interval(n):
    losses = np.arange(n) - 7.0
    expected = stats.t.interval(0.95, n - 1, losses.mean(), stats.sem(losses))
    assert (estimate(losses).low, estimate(losses).high) == pytest.approx(expected, rel=2e-3)


def test_the_far_end_solves_halls_equation():
    losses = np.random.default_rng(0).lognormal(size=40)
    a, t = stats.skew(losses) / (3 * 40**0.5), stats.t.ppf(0.975, 39)
    T = optimize.brentq(lambda T: T + a * T**2 + a**2 * T**3 / 3 + a / 2 + t, -50, 0)
    assert estimate(losses).high == pytest.approx(losses.mean() - T * stats.sem(losses), rel=1e-4)


@pytest.mark.parametrize(
    ("draw", "truth", "n", "least"),
    [
        (lambda rng, size: rng.normal(size=size) ** 2, 1, 30, 0.94),
        (lambda rng, size: rng.lognormal(0, 1.2, size), np.exp(0.72), 50, 0.91),
        (lambda rng, size: 1 - rng.exponential(3, size), -2, 30, 0.94),
    ],
    ids=["squared noise", "lognormal", "gains"],
)
def test_it_covers_a_skewed_loss(draw, truth, n, least):
    risks = [estimate(losses) for losses in draw(np.random.default_rng(0), (1500, n))]
    assert least <= np.mean([risk.low <= truth <= risk.high for risk in risks]) <= 0.98


@pytest.mark.parametrize("unit", [1e-200, 1e200, -1])
def test_the_currency_and_the_sign_do_not_matter(unit):
    losses = np.random.default_rng(0).lognormal(size=40)
    plain, scaled = estimate(losses), estimate(unit * losses)
    assert sorted([scaled.low / unit, scaled.high / unit]) == pytest.approx([plain.low, plain.high])


def test_zero_is_a_floor_only_if_no_loss_is_negative():
    assert estimate([0, 0, 0, 9]).low == 0
    assert estimate([-1, 0, 0, 9]).low < -1
    assert (estimate([3]).low, estimate([3]).high, estimate([-3]).low) == (0, np.inf, -np.inf)
    assert (estimate([2] * 9).low, estimate([2] * 9).high, estimate([0] * 9).caution) == (2, 2, "")


def test_counts_are_copies_and_may_be_fractions():
    losses, counts = np.array([1.0, 2, 40, -1e9]), np.array([12, 7, 1, 0])
    whole = estimate(losses.repeat(counts))
    for risk in estimate_mean(losses, counts), estimate_mean(losses.repeat(4), counts.repeat(4) / 4):
        assert (risk.mean, risk.low, risk.high) == pytest.approx((whole.mean, whole.low, whole.high))
        assert risk.caution == whole.caution != ""


def test_it_says_when_a_few_examples_carry_the_loss():
    risk = estimate([1] * 297 + [297] * 3)
    assert all(part in risk.caution for part in ("3 of 300", "75%"))
    assert risk.caution in repr(risk)
    assert not estimate(np.random.default_rng(0).normal(size=300) ** 2).caution
    assert not estimate_mean(np.array([0.0, 1]), np.array([99, 1]), bounded=True).caution
