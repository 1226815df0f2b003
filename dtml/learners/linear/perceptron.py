"""The perceptron, with every step kept."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, Seed, as_generator, check_count
from dtml.base.estimator import warn
from dtml.base.progress import with_progress
from dtml.learners.linear.classifiers import LinearClassifier
from dtml.learners.supervised import signed_targets

MOST_NUMBERS = 1_000_000  # in the history


class Perceptron(LinearClassifier):
    """Visit the examples in turn. Whenever yᵢ (w·xᵢ + b) ≤ 0, add yᵢxᵢ to w and yᵢ to b, where yᵢ is ±1.

    That is gradient descent on Σᵢ max(0, −yᵢ (w·xᵢ + b)), one example at a time. It stops after a pass
    without a mistake. If `max_iter` passes bring none, the last weights are an accident of the last few
    examples, so `coef_` and `intercept_` are the mean over all steps, and the fit warns.

    `history_[t]` has a row (b, w₁, …, w_d) for each score after t steps, and `mistakes_[t]` is the row of
    X that caused the next step. Both stop at a million numbers. With more classes, each is fitted against
    the rest. `shuffle=False` visits the rows in their given order. A sample weight scales a row's step.
    """

    def __init__(
        self,
        loss: Any = None,
        max_iter: int = 100,
        shuffle: bool = True,
        random_state: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.loss = loss
        self.max_iter = max_iter
        self.shuffle = shuffle
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        max_iter, rng = check_count("max_iter", self.max_iter), as_generator(self.random_state)
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        A, targets = np.column_stack([np.ones(len(X)), X]), signed_targets(codes, len(self.classes_))

        W = np.zeros((targets.shape[1], A.shape[1]))
        history, mistakes, total, self.n_steps_, self.n_iter_ = [W], [], W, 0, 0
        for order in self._passes(np.column_stack([codes, weights, X]), max_iter, rng):
            self.n_iter_, self.converged_ = self.n_iter_ + 1, True
            for i in order:
                wrong = targets[i] * (W @ A[i]) <= 0
                if wrong.any():
                    W = W + np.outer(weights[i] * targets[i] * wrong, A[i])
                    total, self.n_steps_, self.converged_ = total + W, self.n_steps_ + 1, False
                    if len(history) * W.size < MOST_NUMBERS:
                        history.append(W)
                        mistakes.append(i)
            if self.converged_:
                break

        self.history_, self.mistakes_ = np.array(history), self._rows[mistakes]
        final = W if self.converged_ else total / self.n_steps_
        self.intercept_, self.coef_ = final[:, 0], final[:, 1:]
        if not self.converged_:
            warn(
                f"Pass {max_iter} still had mistakes. Perhaps no line separates the classes, "
                "or the features need scaling."
            )
        return self

    def _passes(self, rows: Array, count: int, rng: np.random.Generator) -> Iterator[Array]:
        """The order of each pass. Sorting before shuffling makes it independent of how the rows came."""
        ordered = np.lexsort(rows.T)
        for _ in with_progress(range(count), self.progress, "passes"):
            yield rng.permutation(ordered) if self.shuffle else np.arange(len(rows))
