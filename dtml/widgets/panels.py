"""The two panels of the standard view."""

from bisect import bisect
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dtml.base.checks import Array
from dtml.datasets.dataset import Dataset
from dtml.decision.matrix import LossMatrix
from dtml.evaluation.intervals import RiskEstimate
from dtml.plots.charts import dot
from dtml.plots.classes import bayes_boundary, fill_regions, frame, posterior_lines, sample
from dtml.plots.decisions import decision_table
from dtml.plots.margins import RING
from dtml.plots.regression import examples, outcome_limits
from dtml.plots.style import BAYES, GREY, GUIDE, INK, WINE, finish, looks, pale
from dtml.problems.curve import CurveProblem
from dtml.problems.mixture import GaussianMixtureProblem
from dtml.problems.problem import DiscreteProblem
from dtml.widgets.study import Fit


def draw_classifier(ax: Axes, fit: Fit, loss: LossMatrix, clicked: int) -> None:
    experiment, trial = fit.experiment, fit.trial
    if experiment.grid is None or experiment.bounds is None:
        title = "probability of each case" if experiment.problem else "decisions on the held-out rows"
        decision_table(ax, fit.table("test", loss), loss, title=title)
        return
    stored = fit.outputs("grid")
    fill_regions(ax, experiment.grid, stored.actions(loss)[stored.index], loss)
    sample(ax, trial.X, trial.y, experiment.outcomes)
    settings = frame(experiment.bounds, experiment.names)
    if len(experiment.names) == 1:
        settings |= {"ylim": (-0.2, 1.02), "yticks": [0, 0.5, 1], "ylabel": "probability"}
        if stored.distinct.ndim == 2 and len(loss.matrix) == 2:
            ax.plot(
                experiment.grid[:, 0], stored.distinct[stored.index, 1], color=WINE, label="estimated η(x)"
            )
            settings["ylabel"] = f"P({(experiment.outcomes or ())[1]} | x)"
        if isinstance(experiment.problem, GaussianMixtureProblem):
            posterior_lines(ax, experiment.problem)
    elif clicked:
        _ring(ax, *trial.X[-clicked:].T)
    if len(experiment.names) == 2 and hasattr(fit.model, "support_"):
        ax.plot(*trial.X[fit.model.support_].T, "o", label="support vectors", **RING)
    if isinstance(experiment.problem, GaussianMixtureProblem):
        bayes_boundary(ax, experiment.problem, loss)
    finish(ax, settings, title="sample and decisions")


def draw_regressor(ax: Axes, fit: Fit, clicked: int) -> None:
    experiment, trial, source = fit.experiment, fit.trial, fit.experiment.source
    if isinstance(source, CurveProblem):
        limits, target = outcome_limits(source), "y"
    else:
        assert isinstance(source, Dataset | DiscreteProblem)
        values = np.asarray(source.y if isinstance(source, Dataset) else source.outcomes, dtype=float)
        margin = 0.05 * np.ptp(values) or 1
        limits = values.min() - margin, values.max() + margin
        target = source.target_names[0] if isinstance(source, Dataset) else "y"
    if experiment.grid is None or experiment.bounds is None:
        part = "train" if experiment.problem else "test"
        examples(
            ax, fit.outputs(part), trial.truth[part], "examples" if experiment.problem else "held-out rows"
        )
        ax.plot(limits, limits, **GUIDE)
        finish(
            ax, {}, xlim=limits, ylim=limits, xlabel="prediction", ylabel=target, title="predicted and true"
        )
    else:
        examples(ax, trial.X, trial.y)
        if clicked:
            _ring(ax, trial.X[-clicked:, 0], trial.y[-clicked:])
        ax.plot(experiment.grid[:, 0], fit.outputs("grid"), color=WINE, label="fit")
        if experiment.problem:
            best = experiment.problem.bayes_predict(experiment.grid, fit.regression_loss())
            ax.plot(experiment.grid[:, 0], best, **BAYES, label="Bayes function")
        finish(
            ax, frame(experiment.bounds, experiment.names), ylim=limits, ylabel=target, title="sample and fit"
        )
    ax.ticklabel_format(scilimits=(-3, 5))


def _ring(ax: Axes, x: Array, y: Array) -> None:
    """Mark the points that the user added."""
    ax.plot(x, y, "s", markersize=12, markerfacecolor="none", markeredgecolor=INK)


@dataclass(frozen=True)
class Curve:
    x: list[Any]
    training: Array
    test: Array  # a row for each x: the risk, and the two ends of its interval

    def through(self, x: Any, training: float, test: RiskEstimate) -> "Curve":
        """With this point too. A slider has more stops than the curve, and its marker belongs on the line."""
        if x in self.x:
            return self
        at = bisect(self.x, x)
        return Curve(
            [*self.x[:at], x, *self.x[at:]],
            np.insert(self.training, at, training),
            np.insert(self.test, at, (test.mean, test.low, test.high), axis=0),
        )


def draw_risks(
    ax: Axes,
    curve: Curve,
    fresh: bool,
    now: tuple[Any, float, RiskEstimate],
    floor: float | None,
    **axes: Any,
) -> None:
    """`now` is the current value with its training and test risk. `floor` is the Bayes risk, if known."""
    names = ["training risk", "held-out risk" if floor is None else "true risk"]
    style = looks(names)
    ax.set_ylim(axes["ylim"])
    x, training, test = now
    curve = curve.through(x, training, test) if fresh else curve
    lines = curve.training, curve.test[:, 0]
    for name, risks, risk in zip(names, lines, (training, test.mean), strict=True):
        colour = style[name]["color"]
        ax.plot([], [], **style[name])  # the legend keeps its colours while the curve is grey
        ax.plot(
            curve.x, risks, color=colour if fresh else pale(GREY, 0.5), linestyle=style[name]["linestyle"]
        )
        dot(ax, x, risk, colour)
    ax.axvline(x, **GUIDE)
    if floor is None:
        band = pale(WINE if fresh else GREY, 0.18)
        ax.fill_between(curve.x, curve.test[:, 1], curve.test[:, 2], color=band, linewidth=0)
        ax.fill([], [], color=pale(WINE, 0.18), label="95% interval")
    else:
        ax.axhline(floor, **BAYES, label="Bayes risk")
    title = "risk" if floor is not None else "the truth is unknown: an estimate"
    finish(ax, axes, ylabel="risk", title=title)
    if axes["xscale"] == "linear" and isinstance(curve.x[0], int):
        ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    ax.ticklabel_format(axis="y", scilimits=(-3, 5))
