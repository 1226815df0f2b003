"""Boosting: a sum of small trees, each grown to mend what the sum so far gets wrong.

    f₀ = a constant,    fₘ(x) = fₘ₋₁(x) + learning_rate · (what tree m says at x)

Earlier trees are never revised, so a long fit contains every shorter one.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_count, check_number
from dtml.base.estimator import Estimator, warn
from dtml.base.progress import with_progress
from dtml.base.rounding import first_least
from dtml.decision.losses import as_loss_matrix, as_regression_loss
from dtml.decision.regression import AbsoluteLoss, RegressionLoss, SquaredLoss
from dtml.learners.supervised import DirectClassifier, PlugInClassifier, Regressor, softmax
from dtml.learners.trees.cuts import TIE, Columns
from dtml.learners.trees.growing import Tree, grow

LONGEST_STEP = 10  # in log-odds. Where the loss is nearly straight, Newton's step is nearly infinite


class _Boosting(Estimator, ABC):
    n_rounds: int
    learning_rate: float
    max_depth: int
    progress: bool
    _start: Array  # f₀, with an entry for each score
    _trees: list[list[Tree]]  # each round's trees, whose leaves hold what they add to the scores

    @abstractmethod
    def _read(self, scores: Array) -> Array:
        """Turn scores, (n, scores), into probabilities if the learner has them, and else into predictions."""

    def _rounds(self) -> Iterable[int]:
        return with_progress(range(self.n_rounds), self.progress, "rounds")

    def _check_settings(self) -> None:
        check_count("n_rounds", self.n_rounds, low=0)
        check_count("max_depth", self.max_depth)
        rate = check_number("learning_rate", self.learning_rate, 0, strict=True)
        check_number("learning_rate, the share of a full step that each round takes,", rate, high=1)

    def _staged_scores(self, X: Any) -> Iterator[Array]:
        """f₀(X), f₁(X) and so on, each in the same array."""
        X = np.asfortranarray(self._new_features(X))
        scores = np.tile(self._start, (len(X), 1))
        yield scores
        for trees in self._trees:
            scores += np.column_stack([tree.predict(X) for tree in trees])
            yield scores

    def _scores(self, X: Any) -> Array:
        *_, scores = self._staged_scores(X)
        return scores

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """The predictions after round 1, round 2 and so on, for the price of one prediction."""
        return (self._decide(self._read(scores)) for scores in islice(self._staged_scores(X), 1, None))

    def _decide(self, said: Array) -> Array:
        return said

    def after(self, rounds: int) -> Self:
        """The fitted model as it was after this many rounds."""
        self._check_fitted()
        check_number("rounds", check_count("rounds", rounds, low=0), 0, self.n_rounds)
        earlier = copy.copy(self).set_params(n_rounds=rounds)
        earlier._trees = self._trees[:rounds]
        return earlier


class AdaBoost(_Boosting, DirectClassifier):
    """Minimize Σᵢ exp(−yᵢ f(xᵢ)) greedily, where f = Σₘ αₘ hₘ is a vote of trees hₘ that say ±1.

    Each round fits a tree to the examples, weighted by their losses so far. If ε is its weighted error,
    its say is α = learning_rate · ½ ln((1 − ε) / ε). With K classes, the odds (1 − ε) / ε are multiplied
    by K − 1, and each class's score is the say of the trees that name it (the algorithm called SAMME).
    `errors_` and `alphas_` have each round's ε and α. A tree that is perfect, or no better than chance,
    ends the fit with a FitWarning. A leaf whose classes are tied names the first of them.

    A stump (`max_depth=1`) is the one of least weighted error. Deeper trees grow by Gini, on which greedy
    cuts do not stall. scikit-learn uses Gini at any depth, and its `estimator_weights_` are 2α.
    """

    def __init__(
        self,
        n_rounds: int = 50,
        learning_rate: float = 1,
        max_depth: int = 1,
        loss: Any = None,
        progress: bool = False,
    ) -> None:
        self.n_rounds = n_rounds
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.loss = loss
        self.progress = progress

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_settings()
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        K, columns = len(self.classes_), Columns(X)
        indicators, criterion = np.eye(K)[codes], "error" if self.max_depth == 1 else "gini"
        ballots = np.array([[-1.0], [1.0]]) if K == 2 else np.eye(K)  # what naming a class adds to the scores
        self._start, self._trees, self._why_stopped = np.zeros(ballots.shape[1]), [], ""
        errors: list[float] = []
        alphas: list[float] = []

        for m in self._rounds() if K > 1 else ():
            # 1. Fit a tree to the weighted examples. Each leaf names its heaviest class.
            weights = np.maximum(weights / weights.sum(), 1e-100)  # no example is lost to underflow
            tree = grow(columns, indicators, weights, criterion, self.max_depth)
            named = np.argmax(tree.value >= tree.value.max(axis=1, keepdims=True) - TIE, axis=1)
            wrong = named[tree.leaves(columns.X)] != codes
            error = weights @ wrong
            if error >= 1 - 1 / K - TIE:
                self._why_stopped = NO_BETTER.format(m + 1)
                break

            # 2. Give it its say. A perfect tree's would be infinite, but outvoting the others does the same.
            if error > 0:
                alpha = self.learning_rate * np.log((K - 1) * (1 - error) / error) / 2
            else:
                alpha = 1 + sum(alphas)
            tree.value = alpha * ballots[named]
            self._trees.append([tree])
            errors.append(error)
            alphas.append(alpha)
            if error == 0:
                self._why_stopped = PERFECT.format(m + 1)
                break

            # 3. Make the examples that it got wrong heavier, and the others lighter.
            weights = weights * np.exp(np.where(wrong, alpha, -alpha))

        self.errors_, self.alphas_ = np.array(errors), np.array(alphas)
        if len(self._trees) < self.n_rounds and self._why_stopped:
            warn(self._why_stopped)
        return self

    def decision_function(self, X: Any) -> Array:
        """f(x), which is positive for the second of two classes, (n,). With more, (n, classes)."""
        return self._flat_if_binary(self._scores(X))

    def after(self, rounds: int) -> Self:
        """The fitted model as it was after this many rounds."""
        earlier = super().after(rounds)
        earlier.errors_, earlier.alphas_ = self.errors_[:rounds], self.alphas_[:rounds]
        return earlier

    def _read(self, scores: Array) -> Array:
        return self._label(self._flat_if_binary(scores))


NO_BETTER = "Boosting stopped in round {}: its tree was no better than chance. A larger max_depth may help."
PERFECT = "Boosting stopped after round {}: its tree made no mistake, so there was nothing left to mend."


class GradientBoostingClassifier(_Boosting, PlugInClassifier):
    """Minimize −Σᵢ log P(yᵢ | xᵢ) greedily, where P(k | x) is proportional to exp fₖ(x), a sum of trees.

    Each round fits a regression tree to the loss's negative gradient: observed minus predicted. Each leaf
    then takes one Newton step, of at most 10, times `learning_rate`. Two classes need one tree a round, for
    the log-odds of the second. More need one each.
    scikit-learn's `n_estimators` is `n_rounds`, and it puts no cap on the step.
    """

    def __init__(
        self,
        n_rounds: int = 100,
        learning_rate: float = 0.1,
        max_depth: int = 2,
        loss: Any = None,
        progress: bool = False,
    ) -> None:
        self.n_rounds = n_rounds
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.loss = loss
        self.progress = progress

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_settings()
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        K, columns = len(self.classes_), Columns(X)
        scored = [1] if K == 2 else list(range(K))
        log_counts = np.log(np.bincount(codes, weights))
        self._start, self._trees = log_counts[scored] - log_counts[0], []  # these scores give the priors
        # K steps, taken separately, overlap: raising one class's probability lowers all the others.
        damping = 1 if K == 2 else (K - 1) / K

        scores = np.tile(self._start, (len(X), 1))
        for _ in self._rounds():
            p = self._read(scores)
            self._trees.append([])
            for column, k in enumerate(scored):
                residuals = (codes == k) - p[:, k]
                tree = grow(columns, residuals, weights, "variance", self.max_depth)
                leaf, nodes = tree.leaves(columns.X), len(tree.value)
                slope = np.bincount(leaf, weights * residuals, nodes)
                curvature = np.bincount(leaf, weights * p[:, k] * (1 - p[:, k]), nodes)
                step = damping * slope / np.maximum(curvature, 1e-12 * tree.weight)
                tree.value = self.learning_rate * np.clip(step, -LONGEST_STEP, LONGEST_STEP)
                scores[:, column] += tree.value[leaf]
                self._trees[-1].append(tree)
        return self

    def predict_proba(self, X: Any) -> Array:
        return self._read(self._scores(X))

    def _read(self, scores: Array) -> Array:
        return softmax(scores, len(self.classes_))

    def _decide(self, said: Array) -> Array:
        return as_loss_matrix(self.loss, self.classes_).decide(said)


class GradientBoostingRegressor(_Boosting, Regressor):
    """Minimize Σᵢ ℓ(yᵢ, f(xᵢ)) greedily, where f is a sum of trees.

    `loss` is "squared", "absolute", a PinballLoss or any function of (y, ŷ). Each round fits a regression
    tree to the loss's negative gradient. Each leaf then takes the step that is best for its examples, times
    `learning_rate`. A gradient may tell only which side a prediction is on, and not how far off it is, so a
    second tree is fitted to the errors themselves, and the one that lowers the loss more is kept.
    scikit-learn's `n_estimators` is `n_rounds`.
    """

    def __init__(
        self,
        n_rounds: int = 100,
        learning_rate: float = 0.1,
        max_depth: int = 2,
        loss: Any = "squared",
        progress: bool = False,
    ) -> None:
        self.n_rounds = n_rounds
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.loss = loss
        self.progress = progress

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_settings()
        loss = as_regression_loss(self.loss)
        X, y, weights = self._fit_sample(X, y, sample_weight)
        columns = Columns(X)
        self._start, self._trees = np.atleast_1d(loss.minimizer(y, weights)), []

        f = np.repeat(self._start, len(y))
        for _ in self._rounds():
            targets = [y - f] if loss == SquaredLoss() else [_negative_gradient(loss, y, f, weights), y - f]
            trees = [grow(columns, target, weights, "variance", self.max_depth) for target in targets]
            for tree in trees:
                leaf = tree.leaves(columns.X)
                for i in np.flatnonzero(tree.is_leaf):
                    rows = leaf == i
                    tree.value[i] = loss.best_shift(y[rows], f[rows], weights[rows])
            risks = [weights @ loss(y, f + tree.predict(columns.X)) for tree in trees]
            tree = trees[first_least(np.array(risks))]
            tree.value = self.learning_rate * tree.value
            f = f + tree.predict(columns.X)
            self._trees.append([tree])
        return self

    def predict(self, X: Any) -> Array:
        return self._read(self._scores(X))

    def _read(self, scores: Array) -> Array:
        return scores[:, 0].copy()


def _negative_gradient(loss: RegressionLoss, y: Array, f: Array, weights: Array) -> Array:
    """−∂ℓ/∂f, as the slope across a hundredth of the median error. A smaller error has the slope 0."""
    # Shortened steps creep towards a corner of the loss and never arrive, so the slope would never change.
    h = AbsoluteLoss().minimizer(np.abs(y - f), weights) / 100 or np.abs(y - f).max() / 100 or 1e-9
    return np.where(np.abs(y - f) < h, 0, (loss(y, f - h) - loss(y, f + h)) / (2 * h))
