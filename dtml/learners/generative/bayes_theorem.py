"""What generative classifiers share: the prior, and Bayes' theorem. They differ only in p(x | y)."""

from abc import abstractmethod
from typing import Any

import numpy as np

from dtml.base.checks import Array
from dtml.learners.supervised import PlugInClassifier, softmax


class GenerativeClassifier(PlugInClassifier):
    """P(y | x) is proportional to P(y) p(x | y), where `prior_` holds each class's share of the sample.

    An input that every class finds impossible tells us nothing, so it gets the prior.
    """

    @abstractmethod
    def _log_joint(self, X: Array) -> Array:
        """log P(y) + log p(x | y): (n, d) -> (n, classes). A term common to all classes may be left out."""

    def _fit_prior(self, codes: Array, weights: Array) -> Array:
        """Set `prior_`. Returns a row per class, with the weights of its examples and 0 for the others."""
        members = (np.arange(len(self.classes_))[:, None] == codes) * weights
        self.prior_ = members.sum(axis=1) / members.sum()
        return members

    def predict_proba(self, X: Any) -> Array:
        """Bayes' theorem: undo the logarithm, and divide by the sum over the classes."""
        return softmax(self._scores(X), len(self.classes_))

    def decision_function(self, X: Any) -> Array:
        """The log-odds of the second class, shape (n,); with more classes, every score, (n, classes)."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _scores(self, X: Any) -> Array:
        with np.errstate(divide="ignore", over="ignore", invalid="ignore"):  # a density may well be 0
            scores = self._log_joint(self._new_features(X))
        scores = np.asfortranarray(scores)  # numpy reduces a few long columns far faster
        scores[~np.isfinite(scores.max(axis=1))] = np.log(self.prior_)
        return scores


def binary_as_difference(scores: Array) -> Array:
    """Linear weights as LogisticRegression has them: a row per class, but with two classes only one."""
    return scores[1:] - scores[:1] if len(scores) == 2 else scores
