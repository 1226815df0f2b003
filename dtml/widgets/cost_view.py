"""`explore_costs`: what if the costs in a comparison were wrong? The test rows take no part."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dtml.base.checks import Array
from dtml.base.protocols import gives_probabilities
from dtml.decision.matrix import LossMatrix
from dtml.evaluation.comparison import Comparison
from dtml.evaluation.entrants import CONSTANT
from dtml.evaluation.splits import as_pair
from dtml.plots.charts import bars, histogram
from dtml.plots.decisions import decision_table
from dtml.plots.style import number
from dtml.widgets.controls import Control
from dtml.widgets.explorer import Explorer

FACTORS = (0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10)
MOST_SLIDERS = 6
View = tuple[Callable[..., str], dict[str, str]]  # the drawing, and the label of each of its sliders


def explore_costs(result: Comparison, folds: Any = 5, progress: bool = False) -> Explorer:
    """Sliders that multiply the costs of a comparison, and the decisions that its winner would then take.

    The training rows are predicted out of fold, with the comparison's own groups or order of time. For
    classes, the sliders change the Bayes actions; if the winner has no probabilities, the best learner that
    has is used. The six commonest classes get a slider. For amounts, the sliders shift all the predictions.
    """
    if not isinstance(result, Comparison):
        raise TypeError(f"explore_costs needs the result of dtml.compare, not {type(result).__name__}.")
    loss, names = result.loss, sorted(result.ranking(), key=lambda name: name == CONSTANT)
    if isinstance(loss, LossMatrix):
        name = next(name for name in names if gives_probabilities(result.models[name]))
        y, p = result.out_of_fold(name, "predict_proba", folds, progress)
        classes = np.unique(as_pair(result.train)[1]).tolist()
        present = [outcome for outcome in loss.outcomes or classes if outcome in classes]
        p = p[:, list(map(classes.index, present))]  # in the loss's order
        draw, labels = _for_classes(name, loss.for_outcomes(present), y, p)
    else:
        y, predictions = result.out_of_fold(names[0], "predict", folds, progress)
        draw, labels = _for_amounts(names[0], loss, y, predictions)
    sliders = {key: Control("choice", FACTORS, text, 1) for key, text in labels.items()}
    presets = {f"last cost × {factor}": {list(labels)[-1]: factor} for factor in (1.5, 10)}
    presets["all costs × 3"] = dict.fromkeys(labels, 3)
    return Explorer(draw, presets=presets, **sliders)


def _for_classes(name: str, typed: LossMatrix, y: Array, p: Array) -> View:
    outcomes, actions, truth = typed.outcomes or (), typed.actions or (), typed.outcome_index(y)
    shares, before = np.bincount(truth, minlength=len(outcomes)) / len(y), typed.decide_index(p)
    regret = typed.matrix - typed.matrix.min(axis=1, keepdims=True)
    if set(outcomes) <= set(actions):
        regret = regret * [action in outcomes for action in actions]  # abstaining keeps its price
    shown = np.sort(np.argsort(-shares, kind="stable")[:MOST_SLIDERS])

    def draw(left: Axes, right: Axes, **factors: float) -> str:
        """Left: how often each class gets each decision. Right: the risk at the sliders' costs, of the best
        constant, of the decisions for the typed costs, and of those adapted to the sliders."""
        times = np.array([factors.get(f"cost_{k}", 1) for k in range(len(outcomes))])
        loss = LossMatrix(typed.matrix + (times[:, None] - 1) * regret, outcomes, actions)
        now, counts = loss.decide_index(p), np.zeros(loss.matrix.shape)
        np.add.at(counts, (truth, now), 1)
        decision_table(left, counts, loss, title=f"{name}, out of fold")
        risks = loss.conditional_risk(shares).min(), *(loss.matrix[truth, a].mean() for a in (before, now))
        return f"{np.mean(now != before):.0%} of the decisions change  ·  {_risk_bars(right, *risks)}"

    return draw, {f"cost_{k}": f"mistakes on {outcomes[k]} ×" for k in shown}


def _for_amounts(name: str, loss: Any, y: Array, predictions: Array) -> View:
    errors, levels = y - predictions, np.linspace(0, 1, 201)
    shifts, constants = np.append(0, np.quantile(errors, levels)), np.quantile(y, levels)

    def sides(values: Array, guesses: Array) -> Array:
        """For each guess, the risk from being too low, and that from being too high."""
        losses = ((loss(values, guess), values > guess) for guess in guesses)
        return np.array([[np.mean(each * low), np.mean(each * ~low)] for each, low in losses])

    shifted, constant = sides(errors, shifts), sides(y, constants)
    reach = 1.1 * np.quantile(np.abs(errors), 0.98) or 1

    def draw(left: Axes, right: Axes, too_low: float, too_high: float) -> str:
        """Left: the errors of the predictions, and the best amount to add to them all. Right: the risk at the
        sliders' costs, of the best constant, of the predictions as they are, and of the shifted ones."""
        risks = shifted @ [too_low, too_high]
        shift = shifts[risks.argmin()]
        axes = {"xlabel": "truth − prediction", "title": f"{name}, out of fold"}
        histogram(left, errors, np.linspace(-reach, reach, 41), marks={"best shift": shift}, **axes)
        left.locator_params(axis="x", nbins=4)
        numbers = _risk_bars(right, (constant @ [too_low, too_high]).min(), risks[0], risks.min())
        return f"add {_rounded(shift)}: then {np.mean(errors > shift):.0%} are too low  ·  {numbers}"

    return draw, {"too_low": "too low ×", "too_high": "too high ×"}


def _risk_bars(ax: Axes, constant: float, typed: float, adapted: float) -> str:
    heights = {"best constant": constant, "as typed": typed, "adapted": adapted}
    low, high = min(0, *heights.values()), max(0, *heights.values())
    # Limits move in factors of two, so that they hold still for most of a drag.
    limits = [np.sign(end) * 2 ** np.ceil(np.log2(1.15 * abs(end) or 1)) for end in (low, high)]
    rounded = {name: float(f"{height:.3g}") for name, height in heights.items()}
    bars(
        ax, rounded, highlight="adapted", title="risk at the sliders' costs", ylim=(limits[0], limits[1] or 1)
    )
    return f"risk {_rounded(typed)} as typed, {_rounded(adapted)} adapted"


def _rounded(value: float) -> str:
    return number(float(f"{value:.3g}"))
