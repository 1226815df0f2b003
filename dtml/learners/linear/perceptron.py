"""The perceptron, with every step kept."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Seed, as_generator, check_count
from dtml.base.estimator import warn
from dtml.base.progress import with_progress
from dtml.learners.linear.classifiers import LinearClassifier
from dtml.learners.supervised import signed_targets

MOST_NUMBERS = 1_000_000  # in the history


@dataclass(eq=False, repr=False)
class Perceptron(LinearClassifier):
    """Visit the examples in turn. Whenever yᵢ (w·xᵢ + b) ≤ 0, add yᵢxᵢ to w and yᵢ to b, where yᵢ is ±1.

    That is gradient descent on Σᵢ max(0, −yᵢ (w·xᵢ + b)), one example at a time. It stops after a pass
    without a mistake. If `max_iter` passes bring none, the last weights are an accident of the last few
    examples, so `coef_` and `intercept_` are the mean over all steps, and the fit warns.

    `history_[t]` has a row (b, w₁, …, w_d) for each score after t steps, and `mistakes_[t]` is the row of
    X that caused the next step. Both stop at a million numbers. `n_steps_` counts the steps, and `n_iter_`
    the passes. `shuffle=False` visits the rows in their given order. A cost or a sample weight scales a
    row's step. With more classes, each is fitted against the rest, and a tie goes to the first.
    """

    loss: Any = None
    max_iter: int = 100
    shuffle: bool = True
    random_state: Seed = 0
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        max_iter = check_count("max_iter", self.max_iter)
        rng = as_generator(self.random_state)
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        A = np.column_stack([np.ones(len(X)), X])  # the first weight is b
        Y = signed_targets(codes, len(self.classes_))
        rows = np.lexsort([codes, weights, *X.T])  # sorted, so that the given order cannot affect a shuffle

        W = total = np.zeros((Y.shape[1], A.shape[1]))  # a row for each score
        history, mistakes = [W], []
        self.n_iter_ = self.n_steps_ = 0
        for _ in with_progress(range(max_iter), self.progress, "passes"):
            self.n_iter_ += 1
            self.converged_ = True
            for i in rng.permutation(rows) if self.shuffle else range(len(X)):
                wrong = Y[i] * (W @ A[i]) <= 0
                if wrong.any():
                    W = W + np.outer(weights[i] * Y[i] * wrong, A[i])
                    total = total + W
                    self.n_steps_ += 1
                    self.converged_ = False
                    if len(history) * W.size < MOST_NUMBERS:
                        history.append(W)
                        mistakes.append(i)
            if self.converged_:
                break

        if not self.converged_:
            W = total / self.n_steps_
            warn(
                f"Pass {max_iter} still had mistakes. Perhaps no line separates the classes, "
                "or the features need scaling."
            )
        self.intercept_, self.coef_ = W[:, 0], W[:, 1:]
        self.history_, self.mistakes_ = np.array(history), self._rows[mistakes]
        return self
