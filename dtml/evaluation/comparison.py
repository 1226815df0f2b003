"""Learners side by side: tuned and chosen on validation rows, and then tested once."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from dtml.base.checks import (
    Array,
    Seed,
    as_features,
    as_generator,
    as_labels,
    check_choice,
    check_number,
    listing,
)
from dtml.base.estimator import FitWarning, warn
from dtml.base.folds import deal
from dtml.base.models import role
from dtml.base.outcomes import MOST_CLASSES, cannot_be_classes
from dtml.base.progress import with_progress
from dtml.base.protocols import is_frame
from dtml.base.rounding import first_least
from dtml.base.rows import holds_texts
from dtml.base.table import Table
from dtml.datasets.dataset import Dataset
from dtml.decision.judging import as_outcomes, stated_loss
from dtml.decision.losses import Loss
from dtml.decision.matrix import LossMatrix
from dtml.decision.multilabel import MultiLabelLoss
from dtml.decision.rules import apply_rule
from dtml.evaluation.cross_validation import held_out_answers
from dtml.evaluation.dependence import find_dependence
from dtml.evaluation.entrants import CONSTANT, as_entrants, usual_learners
from dtml.evaluation.grid_search import GridSearch, describe
from dtml.evaluation.intervals import RiskEstimate
from dtml.evaluation.remarks import about_results, about_rows
from dtml.evaluation.splits import as_pair
from dtml.evaluation.task import Task, data_loss, for_table, wants_regression
from dtml.features.pipeline import Pipeline
from dtml.features.preprocessing import Ignore
from dtml.learners.constant import ConstantClassifier, ConstantRegressor
from dtml.learners.deciding import Shifted
from dtml.problems.problem import Problem

FEWEST_ROWS = 10
DRAWN = 400  # from a problem
ENOUGH_FOR_ONE_SPLIT = 1000  # training rows
PAIRED = "The lead is a 95% interval from comparing row by row. Where it includes 0, the test leaves it open."


@dataclass(eq=False, repr=False, kw_only=True)
class Comparison:
    """What `compare` found. The dicts go by the learners' names, with "best constant" first.

    `models` are fitted to `train`, and take raw rows like those of `test`. `settings` has the values chosen
    from each grid. `refusals` has the reason of each learner that could not take part. `test_groups` numbers
    the test rows that belong together, and is None if each stands alone.

    `leads` has, for each other learner, how much more than the winner it lost on the same test rows. That is
    the paired comparison. Whether two learners' own intervals overlap says much less.

    On a known problem, there are also `true_risks` and the `bayes_risk`.
    """

    loss: Loss
    train: Any
    test: Any
    models: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    validation_risks: dict[str, float] = field(default_factory=dict)
    test_risks: dict[str, RiskEstimate] = field(default_factory=dict)
    leads: dict[str, RiskEstimate] = field(default_factory=dict)
    true_risks: dict[str, float] = field(default_factory=dict)
    bayes_risk: float | None = None
    refusals: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    test_groups: Array | None
    _whole: Task
    _training: Task

    @property
    def winner(self) -> str:
        """The name of least validation risk, or the first such. The test rows have no say."""
        return list(self.validation_risks)[first_least(np.array(list(self.validation_risks.values())))]

    def ranking(self) -> list[str]:
        """The names from the winner down, by validation risk."""
        winner = self.winner
        return sorted(self.models, key=lambda name: (name != winner, self.validation_risks[name]))

    def refit(self, name: str | None = None) -> Any:
        """A learner, by default the winner, with its chosen settings and fitted to the test rows too.

        If it cannot take so many rows, this is the fit that was tested, and a FitWarning says so.
        """
        name = self.winner if name is None else name
        check_choice("name", name, self.models)
        try:
            return self._whole.fit(self.models[name], np.arange(len(self._whole.y)))
        except ValueError as error:
            reason = str(error).partition(". ")[0]  # the learner's remedy is for whoever calls its fit
            warn(f"{name} keeps its fit to the {len(self._training.y):,} training rows. {reason}.")
            return self.models[name]

    def out_of_fold(
        self, name: str, method: str = "predict", folds: Any = 5, progress: bool = False
    ) -> tuple[Array, Array]:
        """The outcomes of the training rows, and a learner's answers for them from fits to the other folds.

        Groups and copies stay together. In the order of a date, the earliest rows get no answer.
        """
        check_choice("name", name, self.models)
        folds = self._training.folds(folds, 0)
        y = self._training.y[np.concatenate([held_out for _, held_out in folds])]
        return y, held_out_answers(self.models[name], self._training, folds, method, progress)

    def table(self) -> Table:
        """A row for each learner, the winner first."""
        scale = abs(self.validation_risks[CONSTANT]) or 1
        digits = f",.{max(0, 2 - int(np.floor(np.log10(scale))))}f"

        def interval(estimate: RiskEstimate | None) -> str:
            return f"{estimate.low:{digits}} to {estimate.high:{digits}}" if estimate else ""

        rows: list[list[Any]] = []
        for name in self.ranking():
            test, model = self.test_risks[name], self.models[name]
            chosen = [describe(self.settings[name])] if self.settings[name] else []
            if isinstance(model, Shifted):
                chosen.append(f"shifted by {float(f'{model.shift:.3g}'):+,.10g}")
            risks = self.validation_risks[name], test.mean, interval(test), interval(self.leads.get(name))
            rows.append([name, *risks, ", ".join(chosen)])
        rows += [[name, *[None] * 4, f"refused: {reason}"] for name, reason in self.refusals.items()]
        used, tested = (len(as_pair(part)[1]) for part in (self.train, self.test))
        verdict = f"Winner on {used:,} training rows: {self.winner}. Tested once, on {tested:,} others."
        columns = ["learner", "validation risk", "test risk", "95% interval", "winner's lead", "chosen"]
        if self.bayes_risk is not None:
            verdict += f" The Bayes risk is {self.bayes_risk:{digits}}."
            columns.insert(5, "true risk")
            rows = [[*row[:5], self.true_risks.get(row[0]), *row[5:]] for row in rows]
        return Table(columns, rows, caption="\n".join([verdict, PAIRED, *self.notes]), number_format=digits)

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def compare(
    data: Any,
    learners: Any = None,
    loss: Any = None,
    *,
    n: int | None = None,
    task: str | None = None,
    folds: Any = None,
    test_share: float = 0.25,
    groups: Any = None,
    random_state: Seed = 0,
    progress: bool = False,
) -> Comparison:
    """Set test rows aside, tune each learner on the others, choose a winner, and test each once.

    `learners` is a dict by name, or a list, of learners and of pairs (learner, grid). By default there is one
    from each family. Each decides by `loss` as far as it can: by default the learners' own, or the data
    set's, or else 0/1 or squared loss. Each is `prepared` on its training rows, unless it is a pipeline.

    `task` is "classification" or "regression", and is needed only if nothing else tells. `folds` is a count,
    or a share to validate on once; by default 5 below 1,000 training rows, and otherwise 0.25.

    `groups` names a column, which is then no feature, or has a name for each row. Rows of one group, and
    copies, are never parted, and the intervals count them as one example. Without `groups`, a file that is in
    the order of a date is validated and tested on later rows than it is trained on.

    `data` may be a known problem. Then `n` examples are drawn, by default 400, and treated like any data.
    The table also has each learner's true risk, which has no say in the choice, and the Bayes risk.
    """
    entrants, rng = {} if learners is None else as_entrants(learners), as_generator(random_state)
    problem = data if isinstance(data, Problem) else None
    if problem:
        data = problem.sample(DRAWN if n is None else n, random_state)
        loss = problem.resolve_loss(stated_loss(data[1], [learner for learner, _ in entrants.values()], loss))
        task = task or ("classification" if isinstance(loss, LossMatrix) else "regression")
    elif n is not None:
        raise ValueError(
            "n is the number of examples to draw from a problem. Of a data set, all rows are used."
        )
    whole = _as_task(data, [learner for learner, _ in entrants.values()], loss, task, groups)
    if isinstance(groups, str):
        data = replace(data, groups=groups)  # so that its parts remember them
    judge, classes = whole.loss, isinstance(whole.loss, LossMatrix)
    assert not isinstance(judge, MultiLabelLoss)

    share = check_number("test_share", test_share, 0, 1, strict=True)
    train, test = deal(whole.y, [1 - share, share], rng, classes, whole.dependence)
    training, testing = whole.rows(train), whole.rows(test)
    if folds is None:
        folds = 5 if len(train) < ENOUGH_FOR_ONE_SPLIT else 0.25
    if not np.isscalar(folds):
        raise TypeError("Here folds must be a count such as 5, or a share such as 0.25. See also `groups`.")
    folds = training.folds(folds, rng)

    result = Comparison(
        loss=judge,
        train=data.rows(train) if isinstance(data, Dataset) else (training.X, training.y),
        test=data.rows(test) if isinstance(data, Dataset) else (testing.X, testing.y),
        notes=list(about_rows(data, whole, train, groups)),
        bayes_risk=problem.bayes_risk(loss) if problem else None,
        test_groups=testing.dependence.groups,
        _whole=whole,
        _training=training,
    )
    constant = ConstantClassifier() if classes else ConstantRegressor()
    entrants = {CONSTANT: (constant, {}), **(entrants or usual_learners(classes))}
    predictions = {}
    for name, (learner, grid) in with_progress(entrants.items(), progress, "learners"):
        search = GridSearch(
            learner if name == CONSTANT else _ready(learner, data, groups), grid, folds, judge
        )
        try:
            _check_role(learner, classes)
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", FitWarning)
                search.fit(training.X, training.y)
            predictions[name] = apply_rule(search.best_model_, testing.X.copy())
            result.test_risks[name] = whole.risk([test], [predictions[name]])
            if problem:
                result.true_risks[name] = problem.risk(search.best_model_, loss)
        except Exception as error:  # whatever another library raises
            if name == CONSTANT:
                raise
            result.refusals[name] = str(error) or type(error).__name__
            continue
        result.models[name], result.settings[name] = search.best_model_, search.best_params_
        result.validation_risks[name] = search.best_risk_
        result.notes += [f"{name}: {warning.message}" for warning in caught[:1]]
    winner, *rivals = result.ranking()
    result.leads = {name: testing.lead(predictions[winner], predictions[name]) for name in rivals}
    result.notes += about_results(result)
    return result


def _as_task(data: Any, learners: list[Any], loss: Any, task: str | None, groups: Any) -> Task:
    X, y = as_pair(data)
    if y.size != len(y) or isinstance(stated_loss(y, learners, loss), MultiLabelLoss):
        raise ValueError(f"compare needs one target and a loss for it, but y has the shape {y.shape}.")
    frame = is_frame(X)  # it keeps its names, and a pipeline of one's own may read its words
    if not (holds_texts(X) or (frame and learners)):
        features = as_features(X, allow_nan=True)
        X = X if frame else features
    y = as_labels(y, len(y))
    if len(y) < FEWEST_ROWS:
        raise ValueError(f"Training, choosing and testing need {FEWEST_ROWS} rows at least, not {len(y)}.")

    check_choice("task", task, ["classification", "regression", None])
    regression = wants_regression(data, y, learners, loss) if task is None else task == "regression"
    if regression is None:
        values = np.unique(y)
        raise ValueError(
            f"The target has {len(values)} whole values, from {values[0]:g} to {values[-1]:g}. They could be "
            "amounts or the numbers of classes. Say which: task='regression' or task='classification'."
        )
    y = y if regression else _as_classes(y)
    judge = data_loss(data, y, learners, loss, regression)
    return Task(X, as_outcomes(y, judge), judge, np.ones(len(y)), find_dependence(data, X, y, groups))


def _as_classes(y: Array) -> Array:
    classes = np.unique(y)
    if len(classes) == 1:
        raise ValueError(f"Every row has the label {listing(classes)}, so there is nothing to learn.")
    if len(classes) > min(MOST_CLASSES, len(y) / 2):
        raise ValueError(
            f"The target has {len(classes):,} different values in {len(y):,} rows: {listing(classes, 3)}. "
            "That is too many to be classes. Choose another target, or task='regression' for amounts."
        )
    return y.astype(int) if cannot_be_classes(y) and not (classes % 1).any() else y


def _ready(learner: Any, data: Any, groups: Any) -> Any:
    """The learner, ready for raw rows. A new group's name could tell it nothing."""
    model = for_table(learner, data)
    if not (isinstance(groups, str) and groups in data.feature_names):
        return model
    steps = model.steps if isinstance(model, Pipeline) else [model]
    return Pipeline([Ignore(data.feature_names.index(groups)), *steps])


def _check_role(learner: Any, classes: bool) -> None:
    wanted = "classifier" if classes else "regressor"
    if role(learner) not in (None, wanted):
        raise TypeError(f"It is a {role(learner)}, and this task needs a {wanted}.")
