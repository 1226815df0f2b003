import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import mean_pinball_loss

from dtml import (
    AbsoluteLoss,
    LossMatrix,
    PinballLoss,
    SquaredLoss,
    ZeroOneLoss,
    bayes_action,
    conditional_risk,
)

VALUES, P = [0, 0.3, 1], [0.28, 0.30, 0.42]


@pytest.mark.parametrize(
    ("name", "function", "action", "risk"),
    [
        ("squared", lambda y, a: (y - a) ** 2, 0.51, 0.1869),
        ("absolute", lambda y, a: y - a if y > a else a - y, 0.3, 0.378),
        ("zero_one", lambda y, a: y != a, 1, 0.58),
    ],
)
def test_mean_median_and_mode(name, function, action, risk):
    for loss in (name, function):
        assert bayes_action(VALUES, P, loss) == pytest.approx(action, abs=1e-6)
        assert conditional_risk(VALUES, P, loss, action) == pytest.approx(risk)


def test_the_same_three_answers_from_a_density():
    y = np.arange(-500, 1500) / 1000
    p = 0.624797 * norm.pdf(y, 0.215745, 0.1) + 0.375203 * norm.pdf(y, 1, 0.04)
    actions = [bayes_action(y, p / p.sum(), loss) for loss in ("squared", "absolute", ZeroOneLoss(0.005))]
    assert actions == pytest.approx([0.51, 0.3, 1], abs=1e-3)


@pytest.mark.parametrize("loss", [SquaredLoss(), AbsoluteLoss(), PinballLoss(0.15), ZeroOneLoss(0.35)])
@pytest.mark.parametrize("seed", range(8))
def test_no_prediction_on_a_fine_grid_is_better(loss, seed):
    rng = np.random.default_rng(seed)
    values, p = rng.normal(size=12).round(1), rng.dirichlet(np.ones(12))  # with repeated values
    rivals = [p @ loss(values, a) for a in np.linspace(-4, 4, 1601)]
    assert p @ loss(values, bayes_action(values, p, loss)) <= min(rivals) + 1e-12


def test_pinball_is_scikit_learns():
    y, said = np.random.default_rng(0).normal(size=(2, 50))
    assert PinballLoss(0.8)(y, said).mean() == pytest.approx(mean_pinball_loss(y, said, alpha=0.8))


def test_ties_go_to_the_lowest_in_any_order():
    for values in ([1, 2, 3, 4], [4, 3, 2, 1]):
        assert bayes_action(values, [0.25] * 4, "absolute") == 2
        assert bayes_action(values, [0.25] * 4, "zero_one") == 1


def test_repeated_values_pool_their_probability():
    assert bayes_action([5, 7, 5], [0.3, 0.4, 0.3], "zero_one") == 5
    assert bayes_action(["x", "y", "x"], [0.3, 0.4, 0.3], "zero_one") == "x"


def test_a_loss_matrix_is_matched_by_name():
    assert bayes_action(["bad", "good"], [0.2, 0.8], LossMatrix([[0, 1], [5, 0]], ["good", "bad"])) == "bad"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: bayes_action(VALUES, P, "square"), "Did you mean 'squared'"),
        (lambda: bayes_action(VALUES, [0.5, 0.5], "squared"), "each of the 3 outcomes"),
        (lambda: bayes_action([], [], "squared"), "list of the possible outcomes"),
        (lambda: bayes_action(["a", "b"], [0.5, 0.5], "squared"), "must hold numbers"),
        (lambda: PinballLoss(1), "tau must be a finite number above 0 and below 1"),
        (lambda: ZeroOneLoss(-1), "tolerance"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


def test_a_loss_that_is_undefined_at_the_ends():
    def log_loss(y, q):
        return -(y * np.log(q) + (1 - y) * np.log(1 - q))

    assert bayes_action([0, 1], [0.3, 0.7], log_loss) == pytest.approx(0.7, abs=1e-6)
    assert bayes_action([False, True], [0.3, 0.7], "squared") == pytest.approx(0.7)
    with pytest.raises(ValueError, match="every prediction"):
        bayes_action([0, 1], [0.3, 0.7], lambda y, q: np.nan)
