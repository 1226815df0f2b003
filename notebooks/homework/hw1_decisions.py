"""Parts with 24 test codes, a sample that has as many of each condition, and three actions."""

from typing import Any

import numpy as np

import dtml

FULL, NONE = 0.06, 0.2
OUTCOMES, ACTIONS, EACH = ["sound", "worn", "cracked"], ["ship", "rework", "scrap"], 2000
CODES = 24  # with half as many, some students in a large class would have the same best rule


def draw(rng: np.random.Generator) -> dict[str, Any]:
    # The conditions overlap along a scale, whose steps get their codes at random.
    centres = np.array([4.5, 11.5, 18.5]) + rng.uniform(-1, 1, 3)
    bumps = np.exp(-0.5 * ((rng.permutation(CODES)[:, None] - centres) / rng.uniform(3.2, 4, 3)) ** 2) + 0.02
    worn, cracked = rng.integers(5, 10), rng.integers(2, 5)
    # Lopsided, or a rule that overlooks the costs or the prior would come close to the Bayes rule.
    matrix = np.array([[0, 6, 8], [16, 6, 8], [100, 75, 8]]) * rng.uniform(0.85, 1.15, (3, 3))
    return {
        "likelihoods": (bumps / bumps.sum(axis=0)).tolist(),
        "prior": (np.array([100 - worn - cracked, worn, cracked]) / 100).tolist(),
        "matrix": (matrix * 10 ** rng.uniform(0, 1.5)).round(1).tolist(),
    }


def problem(truth: dict[str, Any]) -> dtml.FiniteProblem:
    return dtml.FiniteProblem(np.multiply(truth["likelihoods"], truth["prior"]), range(CODES), OUTCOMES)


def costs(truth: dict[str, Any]) -> dtml.LossMatrix:
    return dtml.LossMatrix(truth["matrix"], OUTCOMES, ACTIONS)


def handout(truth: dict[str, Any], rng: np.random.Generator) -> dict[str, Any]:
    codes = np.concatenate([rng.choice(CODES, EACH, p=p) for p in np.transpose(truth["likelihoods"])])
    order = rng.permutation(len(codes))
    X, y = codes[order, None], np.repeat(OUTCOMES, EACH)[order]
    return {"X": X, "y": y, "prior": np.array(truth["prior"]), "costs": costs(truth)}


def claim(X: Any, y: Any, prior: Any, costs: dtml.LossMatrix) -> float:
    """The value of information, by the sample's estimates."""
    joint = np.transpose([np.bincount(X[y == name, 0], minlength=CODES) for name in OUTCOMES]) / EACH * prior
    return min(prior @ costs.matrix) - (joint @ costs.matrix).min(axis=1).sum()
