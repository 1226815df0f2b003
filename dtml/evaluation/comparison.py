"""Learners side by side: tuned and chosen on validation rows, and then tested once."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dtml.base.checks import (
    Array,
    Seed,
    as_features,
    as_generator,
    as_labels,
    as_numbers,
    check_choice,
    check_number,
    listing,
)
from dtml.base.estimator import FitWarning
from dtml.base.models import role
from dtml.base.progress import with_progress
from dtml.base.rounding import first_least
from dtml.base.table import Table
from dtml.datasets.dataset import Dataset
from dtml.decision.losses import Loss, as_regression_loss, is_regression_loss
from dtml.decision.rules import apply_rule
from dtml.evaluation.cross_validation import as_folds, named
from dtml.evaluation.entrants import (
    CONSTANT,
    ConstantClassifier,
    ConstantRegressor,
    Entrant,
    as_entrants,
    behind_preparation,
    usual_learners,
)
from dtml.evaluation.grid_search import GridSearch, describe
from dtml.evaluation.held_out import mean_loss
from dtml.evaluation.intervals import RiskEstimate
from dtml.evaluation.splits import as_pair, deal, take

FEWEST_ROWS = 10
MOST_CLASSES = 50
ENOUGH_FOR_ONE_SPLIT = 1000  # training rows


@dataclass(eq=False, repr=False, kw_only=True)
class Comparison:
    """What `compare` found. The dicts go by the learners' names, with "best constant" first.

    `models` are fitted to `train`, and take raw rows like those of `test`. `settings` has the values chosen
    from each grid. `refusals` has the reason of each learner that could not take part.
    """

    loss: Loss
    train: Any
    test: Any
    models: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    validation_risks: dict[str, float] = field(default_factory=dict)
    test_risks: dict[str, RiskEstimate] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def winner(self) -> str:
        """The name of least validation risk, or the first such. The test rows have no say."""
        return list(self.validation_risks)[first_least(np.array(list(self.validation_risks.values())))]

    def ranking(self) -> list[str]:
        """The names from the winner down, by validation risk."""
        winner = self.winner
        return sorted(self.models, key=lambda name: (name != winner, self.validation_risks[name]))

    def table(self) -> Table:
        """A row for each learner, the winner first."""
        scale = abs(self.validation_risks[CONSTANT]) or 1
        digits = f",.{max(0, 2 - int(np.floor(np.log10(scale))))}f"
        rows: list[list[Any]] = []
        for name in self.ranking():
            test, setting = self.test_risks[name], self.settings[name]
            interval = f"{test.low:{digits}} to {test.high:{digits}}"
            rows.append(
                [name, self.validation_risks[name], test.mean, interval, describe(setting) if setting else ""]
            )
        rows += [[name, None, None, None, f"refused: {reason}"] for name, reason in self.refusals.items()]
        used, tested = (len(as_pair(part)[1]) for part in (self.train, self.test))
        verdict = f"Winner on {used:,} training rows: {self.winner}. Tested once, on {tested:,} others."
        columns = ["learner", "validation risk", "test risk", "95% interval", "chosen"]
        return Table(columns, rows, caption="\n".join([verdict, *self.notes]), number_format=digits)

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def compare(
    data: Any,
    learners: Any = None,
    loss: Any = None,
    *,
    task: str | None = None,
    folds: Any = None,
    test_share: float = 0.25,
    groups: Any = None,
    random_state: Seed = 0,
    progress: bool = False,
) -> Comparison:
    """Set test rows aside, tune each learner on the others, choose a winner, and test each once.

    `learners` is a dict by name, or a list, of learners and of pairs (learner, grid). By default there is one
    from each family. Each decides by `loss` as far as it can: by default the data set's, or else 0/1 or
    squared loss. Scaling, encoding and imputing are fitted with the learner, on its training rows only.

    `task` is "classification" or "regression", and is needed only if nothing else tells. `folds` is a count,
    or a share to validate on once; by default 5 below 1,000 training rows, and otherwise 0.25. Rows with the
    same name in `groups` are never parted, and the intervals count them as one example.
    """
    X, y = as_pair(data)
    if y.size != len(y):
        raise ValueError(f"compare needs one target, but y has the shape {y.shape}. Choose one column.")
    texts = X.ndim == 1 and X.dtype.kind in "OU"
    X = X if texts else as_features(X, allow_nan=True)
    y, rng = as_labels(y, len(y)), as_generator(random_state)
    if len(y) < FEWEST_ROWS:
        raise ValueError(f"Training, choosing and testing need {FEWEST_ROWS} rows at least, not {len(y)}.")
    entrants = None if learners is None else as_entrants(learners)
    loss = getattr(data, "loss", None) if loss is None else loss
    classes = _is_classification(y, task, loss, entrants or {})
    y = _as_classes(y) if classes else as_numbers(y, "For regression, y")
    judge = named(loss, y) if classes else as_regression_loss(loss)

    share = check_number("test_share", test_share, 0, 1, strict=True)
    train, test = deal(y, [1 - share, share], rng, classes, groups)
    if folds is None:
        folds = 5 if len(train) < ENOUGH_FOR_ONE_SPLIT else 0.25
    if not np.isscalar(folds):
        raise TypeError("Here folds must be a count such as 5, or a share such as 0.25. See also `groups`.")
    folds = as_folds(folds, y[train], classes, rng, None if groups is None else np.asarray(groups)[train])

    parts = [data.rows(rows) if isinstance(data, Dataset) else (X[rows], y[rows]) for rows in (train, test)]
    result = Comparison(loss=judge, train=parts[0], test=parts[1], notes=_rare(y) if classes else [])
    worth = None if groups is None else _worth(np.asarray(groups)[test])
    discrete = getattr(data, "discrete", [])
    baseline = behind_preparation(ConstantClassifier() if classes else ConstantRegressor(), [], texts)
    entrants = {CONSTANT: (baseline, {}), **(entrants or usual_learners(classes))}
    for name, (learner, grid) in with_progress(entrants.items(), progress, "learners"):
        search = GridSearch(behind_preparation(learner, discrete, texts), grid, folds, judge)
        try:
            _check_role(learner, classes)
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", FitWarning)
                search.fit(take(X, train), y[train])
            said = apply_rule(search.best_model_, take(X, test))
            result.test_risks[name] = mean_loss(judge, y[test], said, worth)
        except Exception as error:  # whatever another library raises
            if name == CONSTANT:
                raise
            result.refusals[name] = str(error) or type(error).__name__
            continue
        result.models[name], result.settings[name] = search.best_model_, search.best_params_
        result.validation_risks[name] = search.best_risk_
        result.notes += [f"{name}: {warning.message}" for warning in caught[:1]]
    return result


def _is_classification(y: Array, task: str | None, loss: Any, entrants: dict[str, Entrant]) -> bool:
    """As the caller says, or the loss, or the learners, or else the outcomes themselves."""
    if task is not None:
        check_choice("task", task, ["classification", "regression"])
        return task == "classification"
    if y.dtype.kind not in "iuf":
        return True
    if loss is not None:
        return not is_regression_loss(loss)
    roles = {role(learner) for learner, _ in entrants.values()} - {None}
    if len(roles) == 1:
        return roles == {"classifier"}
    values = np.unique(y)
    if 2 < len(values) <= 20 and not (values % 1).any():
        raise ValueError(
            f"The target has {len(values)} whole values, from {values[0]:g} to {values[-1]:g}. They could be "
            "amounts or the numbers of classes. Say which: task='regression' or task='classification'."
        )
    return len(values) <= 2


def _as_classes(y: Array) -> Array:
    classes = np.unique(y)
    if len(classes) == 1:
        raise ValueError(f"Every row has the label {listing(classes)}, so there is nothing to learn.")
    if len(classes) > min(MOST_CLASSES, len(y) / 2):
        raise ValueError(
            f"The target has {len(classes):,} different values in {len(y):,} rows: {listing(classes, 3)}. "
            "That is too many to be classes. Choose another target, or task='regression' for amounts."
        )
    many_whole_floats = y.dtype.kind == "f" and len(classes) > 20 and not (classes % 1).any()
    return y.astype(int) if many_whole_floats else y  # or a classifier would take them for measurements


def _check_role(learner: Any, classes: bool) -> None:
    wanted = "classifier" if classes else "regressor"
    if role(learner) not in (None, wanted):
        raise TypeError(f"It is a {role(learner)}, and this task needs a {wanted}.")


def _worth(groups: Array) -> Array:
    """How much of an example each row is, if the rows of a group are at worst copies (Kish's formula)."""
    sizes = np.unique(groups, return_counts=True)[1]
    return np.full(len(groups), sizes.sum() / (sizes @ sizes))


def _rare(y: Array) -> list[str]:
    classes, counts = np.unique(y, return_counts=True)
    rare = classes[counts < 8]
    return [f"Fewer than 8 examples of {listing(rare)}: too few to learn or to test."] if len(rare) else []
