"""Any function of (y, ŷ) is a regression loss."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize

import dtml


def huber(y, said):
    miss = abs(y - said)
    return np.where(miss < 0.3, miss**2 / 2, 0.3 * (miss - 0.15))


def huber_of_two_numbers(y, said):
    return (y - said) ** 2 / 2 if abs(y - said) < 0.3 else 0.3 * (math.fabs(y - said) - 0.15)


class Huber(dtml.SquaredLoss):
    def __call__(self, y, said):
        return huber(y, said)


def pinball(y, said):
    return np.maximum(0.8 * (y - said), 0.2 * (said - y))


TAKERS = [
    dtml.KNNRegressor(9),
    dtml.KNNRegressor(9, weights="distance"),
    dtml.TreeRegressor(3, min_leaf=7),
    dtml.HistogramRegressor(smoothing=0.7),
]


@pytest.mark.parametrize("loss", [huber, huber_of_two_numbers, Huber()])
@pytest.mark.parametrize("learner", [dtml.KNNRegressor(4), dtml.TreeRegressor(0), dtml.HistogramRegressor(1)])
def test_hubers_best_action(learner, loss):
    # At a, the slopes are a, a, a and −0.3, so a = 0.1.
    model = dtml.clone(learner, loss=loss).fit([[0], [1], [2], [3]], [0.0, 0.0, 0.0, 10.0])
    assert model.predict([[1]])[0] == pytest.approx(0.1, abs=1e-6)
    assert dtml.bayes_action([0, 10], [0.75, 0.25], loss) == pytest.approx(0.1, abs=1e-6)


@pytest.mark.parametrize("learner", TAKERS)
def test_the_search_finds_what_a_closed_form_gives(learner):
    (X, y), new = dtml.CurveProblem().sample(83), np.linspace(0, 1, 30)[:, None]
    closed, searched = (
        dtml.clone(learner, loss=loss).fit(X, y) for loss in ("squared", lambda y, a: (y - a) ** 2)
    )
    assert_allclose(searched.predict(new), closed.predict(new), atol=1e-6)


@pytest.mark.parametrize(
    "learner", [*TAKERS, dtml.GradientBoostingRegressor(30), dtml.BayesianLinearRegression()]
)
def test_a_function_and_its_closed_form_reach_the_same_risk(learner):
    problem = dtml.CurveProblem()
    (X, y), (new, truth) = problem.sample(150), problem.sample(300, 1)
    models = [dtml.clone(learner, loss=loss).fit(X, y) for loss in (dtml.PinballLoss(0.8), pinball)]
    closed, searched = (dtml.held_out_risk(model, new, truth).mean for model in models)
    assert searched == pytest.approx(closed, rel=0.1)


def test_the_best_action_may_lie_beyond_every_outcome():
    assert dtml.bayes_action([2], [1], lambda y, a: (y + 5 - a) ** 2) == pytest.approx(7)
    assert (
        dtml.bayes_action([0, 1], [0.3, 0.7], lambda y, a: y * (1 - a) + (1 - y) * a) == 1
    )  # it has no floor


@pytest.mark.parametrize("noise", ["gaussian", "skewed", "heavy_tailed"])
def test_true_risks_agree_with_the_closed_forms(noise):
    problem = dtml.CurveProblem(noise=noise)
    for function, closed in [(pinball, dtml.PinballLoss(0.8)), (lambda y, a: (y - a) ** 2, "squared")]:
        assert problem.risk(np.cos, function) == pytest.approx(problem.risk(np.cos, closed), rel=1e-3)
        assert problem.bayes_risk(function) == pytest.approx(problem.bayes_risk(closed), rel=1e-3)


def test_a_loss_that_depends_on_more_than_the_error():
    problem, x = dtml.CurveProblem(lambda x: 3 + x, noise="skewed"), [[0.37]]

    def relative(y, said):
        return (1 - said / y) ** 2

    def risk(said):
        return integrate.quad(lambda y: relative(y, said) * problem.conditional_density(x, y).item(), 2, 15)[
            0
        ]

    best = optimize.minimize_scalar(risk, bounds=(2, 5))
    assert problem.bayes_predict(x, relative)[0] == pytest.approx(best.x, abs=1e-3)
    assert problem.conditional_risk(x, [best.x], relative)[0] == pytest.approx(best.fun, rel=1e-3)


def test_a_subclass_gets_no_closed_form():
    problem = dtml.CurveProblem()
    model = dtml.KNNRegressor(9, loss=Huber()).fit(*problem.sample(100))
    X, y = problem.sample(20_000, 3)
    losses = huber(y, dtml.KNNRegressor(9).fit(*problem.sample(100)).predict(X))
    assert problem.risk(model) == pytest.approx(losses.mean(), rel=0.05)


def test_a_scale_turns_pinball_loss_into_money():
    loss, problem = dtml.PinballLoss(0.75, 4), dtml.CurveProblem()
    assert loss([5, 5], [4, 6]).tolist() == [3, 1]
    assert problem.bayes_risk(loss) == pytest.approx(4 * problem.bayes_risk(dtml.PinballLoss(0.75)))


def test_a_loss_that_is_not_a_number_is_named():
    with pytest.raises(ValueError, match="nan at y = -1"):
        dtml.held_out_risk(lambda X: X[:, 0], [[1.0], [1.0]], [1.0, -1.0], lambda y, a: np.log(y / a) ** 2)


def test_a_metric_of_the_whole_sample_is_no_loss():
    with pytest.raises(ValueError, match="one number for each pair"):
        dtml.held_out_risk(np.ravel, [[1.0], [2.0]], [1.5, 4.0], lambda y, a: np.sqrt(np.mean((y - a) ** 2)))
