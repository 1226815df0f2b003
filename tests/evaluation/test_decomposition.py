import numpy as np
import pytest
from scipy import stats
from sklearn.neighbors import KNeighborsRegressor

import dtml
from dtml import CurveProblem, LinearRegression, approximation_estimation, bias_variance, bias_variance_curve

WAVE = CurveProblem()
DICE = dtml.FiniteProblem([[3, 1, 0], [1, 1, 2], [0, 1, 7]], inputs=[0, 1, 2], outcomes=[0, 1, 5])
CLINIC = dtml.GaussianMixtureProblem([4, 6], [1, 1], ["healthy", "ill"])


def draws(problem, n, count, start=0):
    return [problem.sample(n, seed) for seed in range(start, start + count)]


def polynomial(M, last=None):
    return dtml.Pipeline([dtml.PolynomialFeatures(M), last or LinearRegression()])


class Shrunk:
    """A student's learner: it does not return itself, and it spoils the arrays that it is given."""

    def __init__(self, factor=1.0):
        self.factor = factor

    def fit(self, X, y):
        self.answer = self.factor * y.mean()
        X[:], y[:] = 0, 0

    def predict(self, X):
        X[:] = 0
        return np.full(len(X), self.answer)


@pytest.mark.parametrize(
    "problem",
    [
        WAVE,
        CurveProblem(np.exp, "skewed", 0.7, (-1, 2)),
        DICE,
        dtml.GaussianMixtureProblem([0, 2], [1, 2], [-1, 3]),
    ],
    ids=["wave", "skewed", "table", "mixture"],
)
@pytest.mark.parametrize(
    "learner",
    [polynomial(4, dtml.Ridge(0.01)), dtml.TreeRegressor(3, loss="absolute"), KNeighborsRegressor(3)],
    ids=["ridge", "median tree", "scikit-learn"],
)
def test_the_parts_add_up_to_the_mean_true_risk(learner, problem):
    samples = draws(problem, 20, 4)
    parts = bias_variance(learner, problem, samples)
    risks = [problem.risk(dtml.clone(learner).fit(*sample), "squared") for sample in samples]
    assert parts.noise + parts.squared_bias + parts.variance == pytest.approx(np.mean(risks), rel=1e-10)
    assert parts.risk == pytest.approx(np.mean(risks), rel=1e-10)
    assert parts.noise == pytest.approx(problem.bayes_risk("squared"))
    assert min(parts.squared_bias, parts.variance) > 0


def test_every_possible_sample_of_a_coin_gives_the_exact_fractions():
    coin = dtml.FiniteProblem([[1, 1]], inputs=[0], outcomes=[0, 1])
    samples = [(np.zeros((2, 1)), np.array([a, b], dtype=float)) for a in (0, 1) for b in (0, 1)]
    parts = bias_variance(Shrunk(0.5), coin, samples)
    assert (parts.noise, parts.squared_bias, parts.variance) == pytest.approx((1 / 4, 1 / 16, 1 / 32))
    assert f"{parts:.4f}" == "noise 0.2500 + bias² 0.0625 + variance 0.0312 = risk 0.3438"
    assert samples[-1][1].tolist() == [1, 1]


def test_a_shrunken_mean_against_its_closed_form():
    # y = x + noise has mean 1/2 and variance 1/12 + σ², and the learner says 0.6 times a mean of 8.
    ramp = CurveProblem(lambda x: x, sd=0.5)
    parts = bias_variance(Shrunk(0.6), ramp, draws(ramp, 8, 2000), at=(np.arange(100) + 0.5) / 100)
    assert parts.squared_bias == pytest.approx(1 / 12 + 0.2**2, rel=0.04)
    assert parts.variance == pytest.approx(0.36 * (1 / 12 + 0.25) / 8, rel=0.1)
    assert parts.noise == pytest.approx(0.25)


def on_fixed_inputs(X):
    """2n samples whose noise has exactly mean 0 and covariance σ²I, which is all that a linear fit sees."""
    kicks = 0.3 * np.sqrt(len(X)) * np.vstack([np.eye(len(X)), -np.eye(len(X))])
    return [(X, WAVE.mean(X) + kick) for kick in kicks]


@pytest.mark.parametrize("lam", [0, 0.01, 5])
def test_ridge_on_fixed_inputs_against_its_closed_form(lam):
    X = np.linspace(0, 1, 12)[:, None]
    A, truth = X ** np.arange(4), WAVE.mean(X)
    H = A @ np.linalg.solve(A.T @ A + lam * np.diag([0, 1, 1, 1]), A.T)
    parts = bias_variance(polynomial(3, dtml.Ridge(lam)), WAVE, on_fixed_inputs(X), at=X)
    assert parts.squared_bias == pytest.approx(np.mean((H @ truth - truth) ** 2))
    assert parts.variance == pytest.approx(0.09 * (4 if lam == 0 else np.sum(H**2)) / 12)


def test_k_neighbours_on_fixed_inputs_have_variance_sigma_squared_over_k():
    samples = on_fixed_inputs(WAVE.sample(15)[0])
    curve = bias_variance_curve(dtml.KNNRegressor(), WAVE, samples, "k", [1, 4, 15], at=[0.1, 0.5, 0.77])
    assert [parts.variance for parts in curve] == pytest.approx([0.09, 0.09 / 4, 0.09 / 15])


class Doubled(dtml.Ridge):
    def predict(self, X):
        return 2 * super().predict(X)


@pytest.mark.parametrize(
    ("learner", "name", "values"),
    [
        (polynomial(9, dtml.Ridge()), "lam", [1e-6, 10, 0.01]),
        (polynomial(3, dtml.Lasso()), "lam", [0.1, 2]),
        (polynomial(3), "degree", [0, 1, 5]),
        (dtml.KNNRegressor(), "k", range(1, 21, 6)),
        (dtml.KNNRegressor(), "weights", ["uniform", "distance"]),
        (dtml.TreeRegressor(1), "max_depth", [0, None, 2]),
        (dtml.TreeRegressor(1), "max_depth", [3, 1, 2]),
        (dtml.RandomForestRegressor(), "n_trees", np.array([1, 3])),
        (dtml.RandomForestRegressor(3), "max_depth", [1, 4]),
        (dtml.GradientBoostingRegressor(), "n_rounds", [2, 5]),
        (dtml.MLPRegressor(), "epochs", [2, 5]),
        (Doubled(), "lam", [0.1, 1]),
        (Shrunk(), "factor", [0.5, 1]),
    ],
)
def test_a_curve_agrees_with_separate_fits(learner, name, values):
    samples, x = draws(WAVE, 20, 3), np.linspace(0, 1, 30)
    curve = bias_variance_curve(learner, WAVE, iter(samples), name, values, at=x)
    for value, parts in zip(values, curve, strict=True):
        alone = bias_variance(dtml.clone(learner, **{name: value}), WAVE, samples, at=x)
        assert parts.predictions == pytest.approx(alone.predictions)
        assert (parts.squared_bias, parts.variance) == pytest.approx((alone.squared_bias, alone.variance))


def test_a_path_spares_the_fits(monkeypatch):
    fitted, fit = [], dtml.Ridge.fit
    monkeypatch.setattr(dtml.Ridge, "fit", lambda self, X, y: fitted.append(fit(self, X, y)))
    bias_variance_curve(polynomial(3, dtml.Ridge()), WAVE, draws(WAVE, 10, 8), "lam", [1, 2, 3], at=[0.5])
    assert len(fitted) == 8


def test_the_best_straight_line_for_the_sine_against_its_closed_form():
    samples = draws(WAVE, 30, 20)
    found = approximation_estimation(LinearRegression(), WAVE, samples)
    exact = approximation_estimation(LinearRegression(), WAVE, samples, best=lambda X: (3 - 6 * X) / np.pi)
    assert exact.approximation == pytest.approx(1 / 2 - 3 / np.pi**2, abs=1e-7)
    assert exact.approximation < found.approximation < exact.approximation + 2e-4
    mean = np.mean([WAVE.risk(LinearRegression().fit(*sample)) for sample in samples])
    for parts in (found, exact):
        assert [parts.risk, parts.bayes_risk + parts.approximation + parts.estimation] == pytest.approx(
            [mean] * 2
        )


def test_estimating_a_mean_costs_its_variance_over_n():
    flat = CurveProblem(lambda x: 0 * x + 2, sd=1)
    parts = approximation_estimation(Shrunk(), flat, draws(flat, 10, 600))
    assert parts.approximation < 1e-4
    assert parts.estimation == pytest.approx(1 / 10, rel=0.2)


def test_a_classifier_is_judged_by_its_own_loss_or_by_the_one_given():
    costs = dtml.LossMatrix([[0, 1], [5, 0]], outcomes=["healthy", "ill"])
    samples, learner = draws(CLINIC, 40, 5), dtml.LDA(loss=costs)
    own, plain = (approximation_estimation(learner, CLINIC, samples, loss) for loss in (None, "zero_one"))
    assert own.bayes_risk == pytest.approx(CLINIC.bayes_risk(costs))
    assert own.approximation < 1e-3 < own.estimation
    assert plain.bayes_risk == pytest.approx(stats.norm.cdf(-1))
    given = approximation_estimation(learner, CLINIC, samples, best=CLINIC.bayes_rule(costs))
    assert (given.approximation, given.risk) == pytest.approx((0, own.risk))
    assert repr(given).startswith(f"Bayes {own.bayes_risk:.3f} + approximation 0.000 + estimation")


def test_a_poor_stand_in_gives_way_to_a_better_fit():
    parts = approximation_estimation(polynomial(3), WAVE, draws(WAVE, 30, 5), best=lambda X: 7)
    assert WAVE.risk(parts.best) == parts.risks.min() == pytest.approx(0.09 + parts.approximation)
    assert parts.estimation > 0


def test_a_learner_that_cannot_take_the_large_sample_is_told_what_to_do():
    with pytest.raises(ValueError, match=r"20,000 examples.*best="):
        approximation_estimation(dtml.KernelRidge(), WAVE, draws(WAVE, 10, 2))


class Blank(Shrunk):
    def predict(self, X):
        return np.full(len(X), np.nan)


def test_a_fit_may_be_a_callable_without_predict():
    class Mean:
        def fit(self, X, y):
            self.mean = y.mean()

        def __call__(self, X):
            return np.full(len(X), self.mean)

    samples = draws(WAVE, 25, 5)
    variance = np.var([y.mean() for _, y in samples])
    assert dtml.bias_variance(Mean(), WAVE, samples).variance == pytest.approx(variance)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"learner": dtml.KNNClassifier()}, "need a regressor"),
        ({"learner": dtml.Ridge}, "must be an object"),
        ({"learner": Blank()}, "predictions.*missing"),
        ({"problem": dtml.load("iris")}, "is a Dataset. On real data"),
        ({"problem": CLINIC}, "must hold numbers"),
        ({"samples": 25}, "pairs"),
        ({"samples": WAVE.sample(25)}, "pairs"),
        ({"samples": WAVE.sample(2)}, "pairs"),
        ({"samples": draws(WAVE, 25, 1)}, "at least 2"),
        ({"samples": draws(WAVE, 5, 1) * 10_000}, "400 MB"),
        ({"samples": [([0, 1], [2, 3])] * 2}, "a column for each"),
        ({"at": [[0, 1]]}, "2 columns"),
        ({"at": []}, "empty"),
    ],
)
def test_bad_input(change, words):
    arguments = {"learner": LinearRegression(), "problem": WAVE, "samples": draws(WAVE, 5, 2)}
    with pytest.raises((TypeError, ValueError), match=words):
        bias_variance(**arguments | change)


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("k", 3, "in a list"),
        ("k", [], "no values"),
        ("kk", [1], "Did you mean 'k'"),
        ("k", [1, 0, 3], "at least 1"),
        ("k", [1, 2.5, 3], "whole number"),
    ],
)
def test_a_bad_parameter(name, values, words):
    with pytest.raises((TypeError, ValueError), match=words):
        bias_variance_curve(dtml.KNNRegressor(), WAVE, draws(WAVE, 5, 2), name, values, at=[0.5])
