"""The one way from a table to a learner."""

import re
from typing import Any

import numpy as np

from dtml.base.estimator import warn
from dtml.base.models import clone, layers, role
from dtml.base.protocols import attributes, library_of, scikit_learn_steps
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
    takes_categories = "discrete" in attributes(learner)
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
    return any(_steps(layer) and (not discrete or _reads_categories(layer)) for layer in layers(learner))


def _steps(model: Any) -> list[Any]:
    """Those of our pipeline or of scikit-learn's. Anything else has none."""
    return list(model.steps) if isinstance(model, Pipeline) else scikit_learn_steps(model)


def _reads_categories(step: Any) -> bool:
    if steps := _steps(step):
        return any(map(_reads_categories, steps))
    if library_of(step) == "sklearn":
        return bool(re.search("Encoder|Categorical|Column|Union|Function|HistGradient", type(step).__name__))
    if hasattr(step, "transform") and library_of(step) != "dtml":
        return True  # what a transformer of one's own does with the codes is for its author to say
    told = attributes(step).get("discrete", ())
    return bool(np.size(told)) and not isinstance(step, Impute | Standardize)
