"""The ROC curve of a score on a known problem, with no sample involved."""

from typing import Any

import numpy as np

from dtml.base.checks import Array, as_numbers, check_choice
from dtml.base.protocols import gives_probabilities, gives_scores, stated_classes
from dtml.decision.positives import positive_class
from dtml.decision.roc import ROC, sweep
from dtml.decision.rules import apply_rule, raw_scores
from dtml.problems.problem import DiscreteProblem


def true_roc(problem: DiscreteProblem, score: Any = None, *, positive: Any = None) -> ROC:
    """The true ROC curve of a fitted classifier or ranker, a function of X, or a dict from inputs to scores.

    With no `score` it is the curve of η(x), which no other curve rises above. A function's high scores
    should mean the class `positive`, by default the second in sorted order.

    >>> from dtml import FiniteProblem
    >>> true_roc(FiniteProblem([[3, 1], [1, 3]], ["low", "high"], ["healthy", "ill"])).auc
    0.75
    """
    if not isinstance(problem, DiscreteProblem):
        raise TypeError(
            f"problem must be a known problem with classes, not {type(problem).__name__}. "
            "For a sample, use roc_curve(y, scores)."
        )
    classes = tuple(sorted(problem.outcomes))
    positive = positive_class(classes, positive)
    X, mass = problem.nodes
    p, k = problem._posterior_at(X), problem.outcomes.index(positive)
    eta, rest = p[:, k], np.delete(p, k, axis=1).sum(axis=1)
    scores = eta if score is None else _scores(score, X.copy(), positive)

    # Each input counts as a positive and as a negative, in the proportions η and 1 − η.
    return sweep(scores, mass * rest, mass * eta, classes, positive)


def _scores(score: Any, X: Array, positive: Any) -> Array:
    if isinstance(score, type) or not (gives_probabilities(score) or gives_scores(score)):
        return as_numbers(apply_rule(score, X), "The scores", allow_inf=True)

    classes = stated_classes(score)
    answers, _ = raw_scores(score, X, binary=classes is not None and len(classes) == 2)
    columns = np.column_stack([-answers, answers]) if answers.ndim == 1 else answers
    if classes is None:
        raise TypeError(
            f"{type(score).__name__} has no classes_. Pass a function of X that gives the scores."
        )
    classes = np.asarray(classes).tolist()
    check_choice("positive, for this model,", positive, classes)
    return columns[:, classes.index(positive)]
