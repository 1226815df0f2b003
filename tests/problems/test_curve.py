import itertools
import math

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from dtml import AbsoluteLoss, CurveProblem, KNNRegressor, PinballLoss, SquaredLoss, ZeroOneLoss

SD = 0.4
NOISE = {
    "gaussian": stats.norm(0, SD),
    "skewed": stats.gamma(2, loc=-SD * np.sqrt(2), scale=SD / np.sqrt(2)),
    "heavy_tailed": stats.t(5, scale=SD * np.sqrt(3 / 5)),
}
LOSSES = [SquaredLoss(), AbsoluteLoss(), PinballLoss(0.9), ZeroOneLoss(0.15)]


@pytest.mark.parametrize("noise", NOISE)
@pytest.mark.parametrize("loss", LOSSES)
def test_conditional_risk_against_integration(noise, loss):
    problem = CurveProblem(lambda x: 3 * x, noise, SD)
    for miss in (-1.0, 0.3):
        cuts = sorted([-np.inf, -SD * np.sqrt(2), miss - 0.15, miss, miss + 0.15, np.inf])
        exact = sum(
            integrate.quad(lambda e, miss=miss: loss(e, miss) * NOISE[noise].pdf(e), low, high)[0]
            for low, high in itertools.pairwise(cuts)
        )
        assert problem.conditional_risk([0.5], [1.5 + miss], loss)[0] == pytest.approx(exact, abs=1e-7)


@pytest.mark.parametrize("noise", NOISE)
def test_bayes_predictions_are_the_mean_the_quantiles_and_the_fullest_window(noise):
    problem, truth = CurveProblem(lambda x: 0, noise, SD), NOISE[noise]
    window = optimize.minimize_scalar(lambda a: truth.cdf(a - 0.15) - truth.cdf(a + 0.15), bounds=(-0.6, 0.6))
    found = [problem.bayes_predict([0.2], loss)[0] for loss in LOSSES]
    assert found == pytest.approx([0, truth.median(), truth.ppf(0.9), window.x], abs=1e-5)
    assert problem.bayes_risk() == pytest.approx(truth.var())
    assert problem.bayes_risk(LOSSES[3]) == pytest.approx(1 + window.fun)


@pytest.mark.parametrize("noise", NOISE)
def test_samples_and_densities_have_the_stated_noise(noise):
    problem = CurveProblem(np.exp, noise, SD, interval=(-1, 2))
    X, y = problem.sample(20_000)
    assert stats.kstest(y - np.exp(X[:, 0]), NOISE[noise].cdf).statistic < 0.015
    assert stats.kstest(X[:, 0], stats.uniform(-1, 3).cdf).statistic < 0.015
    assert problem.conditional_density([0], [0.9, 2])[0] == pytest.approx(NOISE[noise].pdf([-0.1, 1]))


def test_risk_of_a_line_against_the_closed_form():
    # ∫ (sin 2πx − (1 − 2x))² dx = 1/2 − 2/π + 1/3
    assert CurveProblem().risk(lambda X: 1 - 2 * X) == pytest.approx(0.09 + 5 / 6 - 2 / np.pi, abs=1e-7)


def test_risk_of_a_step_function_against_the_closed_form():
    problem = CurveProblem(lambda x: x)
    X, y = problem.sample(100)
    x, heights = np.sort(X[:, 0]), y[np.argsort(X[:, 0])]
    edges = np.concatenate([[0], (x[1:] + x[:-1]) / 2, [1]])
    exact = 0.09 + np.sum((edges[1:] - heights) ** 3 - (edges[:-1] - heights) ** 3) / 3
    assert problem.risk(KNNRegressor(k=1).fit(X, y)) == pytest.approx(exact, rel=1e-3)


def test_a_model_is_judged_by_its_own_loss():
    problem = CurveProblem(noise="skewed")
    model = KNNRegressor(k=15, loss=PinballLoss(0.9)).fit(*problem.sample(300))
    assert problem.bayes_risk(model.loss) < problem.risk(model) == problem.risk(model.predict, model.loss)


def test_zero_one_needs_a_tolerance():
    with pytest.raises(ValueError, match="needs a tolerance"):
        CurveProblem().bayes_risk("zero_one")


def test_a_curve_may_be_written_for_one_number_at_a_time():
    assert CurveProblem(math.sin).mean([0.5, 1]) == pytest.approx(np.sin([0.5, 1]))
    assert CurveProblem(round).mean([0.2, 0.9]).tolist() == [0, 1]
