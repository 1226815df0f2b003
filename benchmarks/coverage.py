"""How often the 95% interval holds the true risk, and how wide it is."""

from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np

import dtml
from dtml.base.checks import Array
from dtml.evaluation.intervals import estimate_mean

SIZES, TRIALS, FITS = (20, 50, 100, 300, 1000), 2000, 200
NORMAL, PINBALL = NormalDist(), dtml.PinballLoss(0.9)
BEST = NORMAL.inv_cdf(0.9)

# How to draw n losses, and their true mean.
UNBOUNDED: dict[str, tuple[Callable[[np.random.Generator, int], Array], float]] = {
    "absolute, normal noise": (lambda rng, n: np.abs(rng.normal(size=n)), np.sqrt(2 / np.pi)),
    "squared, normal noise": (lambda rng, n: rng.normal(size=n) ** 2, 1),
    "pinball 0.9, normal noise": (lambda rng, n: PINBALL(rng.normal(size=n), BEST), NORMAL.pdf(BEST)),
    "lognormal, σ = 1.2": (lambda rng, n: rng.lognormal(0, 1.2, n), np.exp(0.72)),
    "squared, Student's t₅ noise": (lambda rng, n: rng.standard_t(5, n) ** 2, 5 / 3),
}
# The chances of losing 0, 1 and 5, or of losing 0 and 1.
BOUNDED = {
    "error rate 0.02": [0.98, 0.02],
    "error rate 0.2": [0.8, 0.2],
    "5:1 costs, dear errors 1%": [0.79, 0.2, 0.01],
    "5:1 costs, dear errors 6%": [0.69, 0.25, 0.06],
}


def summary(trials: list[tuple[dtml.RiskEstimate, float]]) -> str:
    covered = np.mean([risk.low <= truth <= risk.high for risk, truth in trials])
    width = np.median([(risk.high - risk.low) / truth for risk, truth in trials])
    return f"{covered:8.1%} {width:4.2f} {np.mean([bool(risk.caution) for risk, _ in trials]):4.0%}"


def ames(rng: np.random.Generator) -> None:
    """A user has some of the houses, and tests on a quarter. The truth is the risk on all that they lack."""
    data = dtml.load("ames")
    for n in 300, 1000:
        trials: dict[str, list[tuple[dtml.RiskEstimate, float]]] = {"squared": [], "absolute": []}
        for _ in range(FITS):
            test, train, others = np.split(rng.permutation(len(data.y)), [n // 4, n])
            model = dtml.prepared(dtml.Ridge(), data).fit(data.X[train], data.y[train])
            for loss, results in trials.items():
                risk, truth = (dtml.held_out_risk(model, data.X[r], data.y[r], loss) for r in (test, others))
                results.append((risk, truth.mean))
        for loss, results in trials.items():
            print(f"{f'ridge, {n} Ames rows, {loss}':32}{summary(results)}", flush=True)


def main(words: Sequence[str]) -> None:
    rng = np.random.default_rng(0)
    print("Coverage, median width over the risk, and the share of intervals with a caution.")
    print(f"{'held-out rows':32}" + "".join(f"{n:18}" for n in SIZES))
    for name, (draw, truth) in UNBOUNDED.items():
        cells = [[(estimate_mean(draw(rng, n), np.ones(n)), truth) for _ in range(TRIALS)] for n in SIZES]
        print(f"{name:32}" + "".join(map(summary, cells)), flush=True)
    for name, chances in BOUNDED.items():
        losses = np.array([0.0, 1, 5])[: len(chances)]
        samples = [rng.multinomial(n, chances, TRIALS) for n in SIZES]
        cells = [[(estimate_mean(losses, c, bounded=True), losses @ chances) for c in s] for s in samples]
        print(f"{name:32}" + "".join(map(summary, cells)), flush=True)
    ames(rng)
