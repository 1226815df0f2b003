"""Two ways to take a learner's risk apart. Both need a known problem, and many samples from it.

With f(x) = E[y | x], and h̄ for the average of the fits ĥ over the samples, under squared loss

    E L(ĥ) = E (y − f(x))²  +  E (h̄(x) − f(x))²  +  E (ĥ(x) − h̄(x))²
                 noise              bias²               variance

and with h_H for the best rule in the learner's class, under any loss

    E L(ĥ) = L*  +  L(h_H) − L*  +  E L(ĥ) − L(h_H).
                   approximation      estimation
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dtml.base.checks import Array, as_numbers, label_array
from dtml.base.memory import WORKING, check_memory
from dtml.base.models import fit_copy, role
from dtml.base.progress import with_progress
from dtml.base.protocols import can_be_fitted
from dtml.evaluation.candidates import as_grid, combinations, try_all
from dtml.problems.problem import Problem

Sample = tuple[Any, Any]
LARGE = 20_000  # examples in the sample that stands in for unlimited data


@dataclass(frozen=True, eq=False)
class BiasVariance:
    """`noise`, `squared_bias` and `variance`, averaged over the inputs `X`. Their sum is `risk`.

    `predictions` has a row for each sample and a column for each input. `truth` is E[y | x] there.
    """

    noise: float
    squared_bias: float
    variance: float
    X: Array = field(repr=False)
    truth: Array = field(repr=False)
    predictions: Array = field(repr=False)

    @property
    def risk(self) -> float:
        """The fits' mean true risk under squared loss."""
        return self.noise + self.squared_bias + self.variance

    def __format__(self, spec: str) -> str:
        parts = {"noise": self.noise, "bias²": self.squared_bias, "variance": self.variance}
        return _as_sum(parts, self.risk, spec)

    def __repr__(self) -> str:
        return format(self)


def bias_variance(
    learner: Any, problem: Problem, samples: Iterable[Sample], *, at: Any = None, progress: bool = False
) -> BiasVariance:
    """Fit a copy of a regressor to each sample (X, y), and split the fits' mean true risk in three.

    The loss is squared, whichever one the learner aims at. The parts are averaged over P(x), or with equal
    weights over the inputs `at`. They are exact for these m samples. As estimates for all samples, the
    squared bias is too high by the variance / m on average, and the variance too low by as much.

    >>> from dtml import CurveProblem, LinearRegression
    >>> wave = CurveProblem()
    >>> parts = bias_variance(LinearRegression(), wave, [wave.sample(25, seed) for seed in range(100)])
    >>> print(f"bias² {parts.squared_bias:.2f}, variance {parts.variance:.2f}")
    bias² 0.20, variance 0.03
    """
    return _decompose_each(learner, problem, samples, {}, at, progress)[0]


def bias_variance_curve(
    learner: Any,
    problem: Problem,
    samples: Iterable[Sample],
    name: str,
    values: Iterable[Any],
    *,
    at: Any = None,
    progress: bool = False,
) -> list[BiasVariance]:
    """`bias_variance` at each value of the parameter `name`, on the same samples.

    Where one fit holds the answers for all values, as with k, depth and ridge's λ, a sample is fitted once.
    """
    return _decompose_each(learner, problem, samples, {name: values}, at, progress)


def _decompose_each(
    learner: Any, problem: Problem, samples: Any, grid: dict[str, Any], at: Any, progress: bool
) -> list[BiasVariance]:
    samples, grid = _check(learner, problem, samples, least=2), as_grid(learner, grid)
    settings = len(combinations(grid))
    X, mass = _inputs(learner, problem, at, settings * len(samples))
    predictions = np.empty((settings, len(samples), len(X)))
    for s, (X_train, y) in enumerate(with_progress(samples, progress, "samples")):
        job = np.arange(len(y)), [len(y) + np.arange(len(X))]  # fit on the first rows, and predict the rest
        sample = np.concatenate([X_train, X]), y, np.ones(len(y))
        predicted, errors = try_all(learner, grid, sample, [job], progress=False)
        for error in errors.values():
            raise error
        predictions[:, s] = [as_numbers(each[0][0], "The learner's predictions") for each in predicted]
    return [_decompose(problem, X, mass, each) for each in predictions]


def _decompose(problem: Problem, X: Array, mass: Array, predictions: Array) -> BiasVariance:
    truth, average = problem.bayes_predict(X, "squared"), predictions.mean(axis=0)
    noise = mass @ problem.conditional_risk(X, truth, "squared")
    squared_bias = mass @ (average - truth) ** 2
    variance = mass @ ((predictions - average) ** 2).mean(axis=0)
    return BiasVariance(float(noise), float(squared_bias), float(variance), X.copy(), truth, predictions)


@dataclass(frozen=True, eq=False)
class ApproximationEstimation:
    """`bayes_risk`, `approximation` and `estimation` error. Their sum is `risk`.

    `best` is the best rule of the class that was found, and `risks` has the true risk of each fit.
    """

    bayes_risk: float
    approximation: float
    estimation: float
    best: Any
    risks: Array

    @property
    def risk(self) -> float:
        """The fits' mean true risk."""
        return float(self.risks.mean())

    def __format__(self, spec: str) -> str:
        parts = {"Bayes": self.bayes_risk, "approximation": self.approximation, "estimation": self.estimation}
        return _as_sum(parts, self.risk, spec)

    def __repr__(self) -> str:
        return format(self)


def approximation_estimation(
    learner: Any,
    problem: Problem,
    samples: Iterable[Sample],
    loss: Any = None,
    *,
    best: Any = None,
    progress: bool = False,
) -> ApproximationEstimation:
    """Fit a copy of a learner to each sample (X, y), and split the fits' mean excess risk in two.

    The class is not searched for its best rule. A stand-in is used: the rule `best`, or else a fit to 20,000
    examples, or one of the samples' own fits if that is better still. So the approximation error can only
    be overstated, and the estimation error understated. The stand-in is close when the learner minimizes
    this very loss over a small class, as least squares does. It may not be for greedy trees, or for a
    surrogate loss. k-NN has no fixed class, so the split means nothing for it.

    Without `loss`, the learner's own is used; if it has none, 0/1 for classes and squared for numbers.
    """
    samples = _check(learner, problem, samples, least=1)
    loss = problem._loss_for(learner, loss)  # one loss for all, whatever `best` would choose for itself
    best = _fit_large(learner, problem) if best is None else best
    least, risks = problem.risk(best, loss), []
    for sample in with_progress(samples, progress, "samples"):
        fit = fit_copy(learner, *sample)
        risks.append(problem.risk(fit, loss))
        if risks[-1] < least:
            best, least = fit, risks[-1]
    floor, each = problem.bayes_risk(loss), np.array(risks)
    return ApproximationEstimation(floor, max(least - floor, 0.0), float(np.mean(each - least)), best, each)


def _fit_large(learner: Any, problem: Problem) -> Any:
    try:
        return fit_copy(learner, *problem.sample(LARGE))
    except ValueError as error:
        raise ValueError(
            f"The fit to {LARGE:,} examples, which stands in for the best rule of the class, failed: {error} "
            "To use another stand-in, pass it as best=learner.fit(*problem.sample(2000))."
        ) from None


def _check(learner: Any, problem: Any, samples: Any, least: int) -> list[Sample]:
    # Not `check_learner`: a fit is used as a rule, which may be a callable with no `predict`.
    if isinstance(learner, type) or not can_be_fitted(learner):
        raise TypeError(f"learner must be an object that has `fit`, like KNNRegressor(), not {learner!r}.")
    if not isinstance(problem, Problem):
        raise TypeError(
            f"This needs the true distribution, such as a CurveProblem, but problem is a "
            f"{type(problem).__name__}. On real data, use learning_curve or validation_curve."
        )
    pairs = list(samples) if isinstance(samples, Iterable) else [samples]
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs) or len(pairs) < least:
        raise ValueError(
            f"samples must be a list of pairs (X, y), at least {least} of them, such as "
            "[problem.sample(25, seed) for seed in range(100)]."
        )
    checked = [(label_array(X), label_array(y)) for X, y in pairs]
    row = problem.nodes[0].shape[1:]
    for s, (X, y) in enumerate(checked):
        if y.ndim == 0 or X.shape != (len(y), *row):
            raise ValueError(
                f"In samples[{s}], X has shape {X.shape} and y has {y.shape}. X needs a row for each entry "
                f"of y, and a column for each of the problem's {len(problem.feature_names)} features."
            )
    return checked


def _inputs(learner: Any, problem: Problem, at: Any, fits: int) -> tuple[Array, Array]:
    """Where a regressor's fits are compared, and the weight of each input."""
    if role(learner) == "classifier":
        raise TypeError(
            "Bias and variance add up under squared loss only, so they need a regressor. "
            "For a classifier, use approximation_estimation."
        )
    problem.resolve_loss("squared")  # refuses outcomes that are not numbers
    if at is None:
        X, mass = problem.nodes
    else:
        X = problem._inputs(at)
        mass = np.full(len(X), 1 / len(X))
    remedy = "Use fewer samples, or pass a few hundred inputs as at=."
    check_memory(fits * len(X), f"{fits:,} fits at {len(X):,} inputs", remedy, WORKING)
    return X, mass


def _as_sum(parts: dict[str, float], total: float, spec: str) -> str:
    spec = spec or ".3f"
    return " + ".join(f"{name} {value:{spec}}" for name, value in parts.items()) + f" = risk {total:{spec}}"
