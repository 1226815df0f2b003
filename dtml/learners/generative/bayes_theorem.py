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
    def _log_densities(self, X: Array) -> Array:
        """log p(x | y): (n, d) -> (n, classes). A term that is the same for all classes may be left out."""

    def _fit_prior(self, codes: Array, weights: Array) -> Array:
        """Set `prior_`. Returns a row per example, with the example's weight under its class."""
        members = ((np.arange(len(self.classes_))[:, None] == codes) * weights).T
        self.prior_ = members.sum(axis=0) / members.sum()
        return np.asarray(members)

    def predict_proba(self, X: Any) -> Array:
        return softmax(self._log_joint(X), len(self.classes_))

    def decision_function(self, X: Any) -> Array:
        """The log-odds of the second class, shape (n,); with more classes, every score, (n, classes)."""
        scores = self._log_joint(X)
        return np.asarray(scores[:, 1] - scores[:, 0]) if len(self.classes_) == 2 else scores

    def _log_joint(self, X: Any) -> Array:
        X = self._new_features(X)
        with np.errstate(divide="ignore", over="ignore", invalid="ignore"):  # a density may well be 0
            return self._with_prior(self._log_densities(X))

    def _with_prior(self, log_densities: Array) -> Array:
        log_densities = np.asfortranarray(log_densities)  # numpy reduces a few long columns far faster
        log_joint = np.log(self.prior_) + log_densities
        log_joint[~np.isfinite(log_densities.max(axis=-1))] = np.log(self.prior_)
        return np.asarray(log_joint)


def against_first(scores: Array) -> Array:
    """Linear weights as LogisticRegression has them: a row per class, but with two classes only one."""
    return np.asarray(scores[1:] - scores[:1]) if len(scores) == 2 else scores
