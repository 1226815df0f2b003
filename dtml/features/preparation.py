"""The one way from a table to a learner."""

from typing import Any

import numpy as np

from dtml.base.estimator import Estimator, warn
from dtml.base.models import clone, layers, role
from dtml.datasets.dataset import Dataset
from dtml.decision.judging import choose_loss
from dtml.features.pipeline import Pipeline
from dtml.features.preprocessing import Impute, OneHot, Standardize
from dtml.features.text import BagOfWords

WORDS = 300  # the commonest, of a raw text
SINGLETONS = 20  # with more categories than this that occur just once, a column holds names


def prepared(learner: Any, data: Dataset) -> Pipeline:
    """The learner behind the usual preparation: scale numbers, encode categories, fill in what is missing.

    A missing or unseen category is none of the known ones. Raw text becomes its 300 commonest words. A
    learner that takes `discrete=`, as naive Bayes does, is told the categories and gets the rows as they are.

    Only the kinds of the columns are read from `data`. Everything else is learned in `fit`.
    """
    if data.loss is not None and role(learner) == "classifier":
        try:
            choose_loss(data.y, [learner], published=data.loss)
        except ValueError as error:  # a fit sees only X and y, so it cannot tell that the costs are reversed
            warn(str(error))
    return prepare(learner, data.discrete, data.text is not None and not data.feature_names)


def prepare(learner: Any, discrete: list[int], texts: bool = False) -> Pipeline:
    takes_categories = "discrete" in getattr(learner, "__dict__", ())
    if takes_categories and not np.size(learner.discrete):
        learner = clone(learner, discrete="all" if texts else discrete)
    if texts:
        return Pipeline([BagOfWords(WORDS), learner])
    if takes_categories:
        return Pipeline([learner])
    # Imputing comes last, or a missing or unseen category would be taken for the commonest one.
    return Pipeline([Standardize(discrete), OneHot(discrete, SINGLETONS), Impute(), learner])


def is_prepared(learner: Any, discrete: list[int]) -> bool:
    """Whether it is, or wraps, a pipeline that will not take the codes of categories for amounts."""
    for layer in layers(learner):
        if hasattr(layer, "named_steps") and not isinstance(layer, Pipeline):
            return True  # what another library's steps do is for their user to say
        if isinstance(layer, Pipeline) and (not discrete or any(map(_reads_categories, layer.steps))):
            return True
    return False


def _reads_categories(step: Any) -> bool:
    if isinstance(step, Impute | Standardize):
        return False
    if isinstance(step, Pipeline):
        return any(map(_reads_categories, step.steps))
    another_transformer = hasattr(step, "transform") and not isinstance(step, Estimator)
    return another_transformer or bool(np.size(vars(step).get("discrete", ())))
