"""Boosting: a sum of small trees, each grown to mend what the sum so far gets wrong.

    f₀ = a constant,    fₘ(x) = fₘ₋₁(x) + learning_rate · (tree m's value at x)

Earlier trees are never revised, so a long fit contains every shorter one.
"""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, check_count, check_number
from dtml.base.estimator import Estimator, warn
from dtml.base.progress import with_progress
from dtml.base.rounding import first_least
from dtml.decision.losses import as_regression_loss
from dtml.decision.regression import AbsoluteLoss, RegressionLoss, SquaredLoss
from dtml.learners.supervised import DirectClassifier, PlugInClassifier, Regressor, softmax
from dtml.learners.trees.many_trees import Columns, grow_tree
from dtml.learners.trees.tree import CRITERIA, TIE, Tree, variance

LONGEST_STEP = 10  # in log-odds. Where the loss is nearly straight, Newton's step is nearly infinite


class _Boosting(Estimator):
    n_rounds: int
    learning_rate: float
    max_depth: int
    progress: bool
    start_: Array  # f₀, with an entry for each score
    trees_: list[list[Tree]]  # each round's trees, whose leaves hold what they add to the scores

    def _rounds(self) -> Iterable[int]:
        return with_progress(range(self.n_rounds), self.progress, "rounds")

    def _check_settings(self) -> None:
        check_count("n_rounds", self.n_rounds, low=0)
        check_count("max_depth", self.max_depth)
        rate = check_number("learning_rate", self.learning_rate, 0, strict=True)
        check_number("learning_rate, the share of a full step that each round takes,", rate, high=1)

    def _staged_scores(self, X: Any) -> Iterator[Array]:
        """f₁(X), f₂(X) and so on: (n, scores)."""
        X = np.asfortranarray(self._new_features(X))  # the trees read it by columns
        scores = self.start_
        for trees in self.trees_:
            scores = scores + np.column_stack([tree.predict(X) for tree in trees])
            yield scores

    def _scores(self, X: Any) -> Array:
        """f(X) after the last round."""
        X = np.asfortranarray(self._new_features(X))  # the trees read it by columns
        scores = np.tile(self.start_, (len(X), 1))
        for trees in self.trees_:
            scores += np.column_stack([tree.predict(X) for tree in trees])
        return scores

    def after(self, rounds: int) -> Self:
        """The fitted model as it was after this many rounds."""
        self._check_fitted()
        check_number("rounds", check_count("rounds", rounds, low=0), 0, self.n_rounds)
        earlier = copy.copy(self).set_params(n_rounds=rounds)
        earlier.trees_ = self.trees_[:rounds]
        return earlier


@dataclass(eq=False, repr=False)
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

    n_rounds: int = 50
    learning_rate: float = 1
    max_depth: int = 1
    loss: Any = None
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_settings()
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        columns = Columns(X)  # sorted once, for all the rounds
        K = len(self.classes_)
        indicators = np.eye(K)[codes]
        impurity = CRITERIA["error" if self.max_depth == 1 else "gini"]
        votes = np.array([[-1.0], [1.0]]) if K == 2 else np.eye(K)  # what naming a class adds to the scores
        self.start_, self.trees_ = np.zeros(votes.shape[1]), []
        errors: list[float] = []
        alphas: list[float] = []

        for m in self._rounds() if K > 1 else ():
            # 1. Fit a tree to the weighted examples. Each leaf names its heaviest class.
            weights = np.maximum(weights / weights.sum(), 1e-100)  # no example is lost to underflow
            tree = grow_tree(columns, indicators, weights, impurity, self.max_depth)
            named = np.argmax(tree.value >= tree.value.max(axis=1, keepdims=True) - TIE, axis=1)
            wrong = named[tree.leaves(X)] != codes
            error = weights @ wrong
            if error >= 1 - 1 / K - TIE:
                warn(NO_BETTER.format(m + 1))
                break

            # 2. Give it its say. A perfect tree's would be infinite, but outvoting the others does the same.
            if error > 0:
                alpha = self.learning_rate * np.log((K - 1) * (1 - error) / error) / 2
            else:
                alpha = 1 + sum(alphas)
            tree.value = alpha * votes[named]
            self.trees_.append([tree])
            errors.append(error)
            alphas.append(alpha)
            if error == 0:
                if m + 1 < self.n_rounds:
                    warn(PERFECT.format(m + 1))
                break

            # 3. Make the examples that it got wrong heavier, and the others lighter.
            weights = weights * np.exp(np.where(wrong, alpha, -alpha))

        self.errors_, self.alphas_ = np.array(errors), np.array(alphas)
        return self

    def decision_function(self, X: Any) -> Array:
        """f(x), which is positive for the second of two classes, (n,). With more, (n, classes)."""
        return self._flat_if_binary(self._scores(X))

    def after(self, rounds: int) -> Self:
        """The fitted model as it was after this many rounds."""
        earlier = super().after(rounds)
        earlier.errors_, earlier.alphas_ = self.errors_[:rounds], self.alphas_[:rounds]
        return earlier

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """The predictions after round 1, round 2 and so on, for the price of one prediction."""
        return (self._label(self._flat_if_binary(scores)) for scores in self._staged_scores(X))


NO_BETTER = "Boosting stopped in round {}: its tree was no better than chance. A larger max_depth may help."
PERFECT = "Boosting stopped after round {}: its tree made no mistake, so there was nothing left to mend."


@dataclass(eq=False, repr=False)
class GradientBoostingClassifier(_Boosting, PlugInClassifier):
    """Minimize −Σᵢ log P(yᵢ | xᵢ) greedily, where P(k | x) is proportional to exp fₖ(x), a sum of trees.

    Each round fits a regression tree to the loss's negative gradient: observed minus predicted. Each leaf
    then takes one Newton step, of at most 10, times `learning_rate`. Two classes need one tree a round, for
    the log-odds of the second. More need one each.
    scikit-learn's `n_estimators` is `n_rounds`, and it puts no cap on the step.
    """

    n_rounds: int = 100
    learning_rate: float = 0.1
    max_depth: int = 2
    loss: Any = None
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_settings()
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        columns = Columns(X)  # sorted once, for all the rounds
        K = len(self.classes_)
        scored = [1] if K == 2 else list(range(K))  # the classes that have a score
        damping = 1 if K == 2 else (K - 1) / K  # K scores move, but only K − 1 are independent

        # Start from the constant scores that give the classes' priors.
        log_counts = np.log(np.bincount(codes, weights))
        self.start_, self.trees_ = log_counts[scored] - log_counts[0], []
        scores = np.tile(self.start_, (len(X), 1))

        for _ in self._rounds():
            p = softmax(scores, K)
            self.trees_.append([])
            for column, k in enumerate(scored):
                # 1. Fit a regression tree to the negative gradient: observed minus predicted.
                residuals = (codes == k) - p[:, k]
                tree = grow_tree(columns, residuals, weights, variance, self.max_depth)

                # 2. Give each leaf a Newton step: its examples' slope over their curvature.
                leaf, nodes = tree.leaves(X), len(tree.value)
                slope = np.bincount(leaf, weights * residuals, nodes)
                curvature = np.bincount(leaf, weights * p[:, k] * (1 - p[:, k]), nodes)
                step = damping * slope / np.maximum(curvature, 1e-12 * tree.weight)

                # 3. Add a share of that step to the scores.
                tree.value = self.learning_rate * np.clip(step, -LONGEST_STEP, LONGEST_STEP)
                scores[:, column] += tree.value[leaf]
                self.trees_[-1].append(tree)
        return self

    def predict_proba(self, X: Any) -> Array:
        return softmax(self._scores(X), len(self.classes_))

    def staged_predict_proba(self, X: Any) -> Iterator[Array]:
        """The probabilities after round 1, round 2 and so on, for the price of one prediction."""
        return (softmax(scores, len(self.classes_)) for scores in self._staged_scores(X))

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """The Bayes actions under those."""
        return (self._loss_matrix().decide(p) for p in self.staged_predict_proba(X))


@dataclass(eq=False, repr=False)
class GradientBoostingRegressor(_Boosting, Regressor):
    """Minimize Σᵢ ℓ(yᵢ, f(xᵢ)) greedily, where f is a sum of trees.

    `loss` is "squared", "absolute", a PinballLoss or any function of (y, ŷ). Each round fits a regression
    tree to the loss's negative gradient. Each leaf then takes the step that is best for its examples, times
    `learning_rate`. A gradient may tell only which side a prediction is on, and not how far off it is, so a
    second tree is fitted to the errors themselves, and the one that lowers the loss more is kept.
    A tiny error counts as having gradient 0, so that the fit does not stall at a corner of the loss, though
    with stumps it still can. scikit-learn's `n_estimators` is `n_rounds`.
    """

    n_rounds: int = 100
    learning_rate: float = 0.1
    max_depth: int = 2
    loss: Any = "squared"
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_settings()
        loss = as_regression_loss(self.loss)
        X, y, weights = self._fit_sample(X, y, sample_weight)
        columns = Columns(X)  # sorted once, for all the rounds

        # Start from the best constant.
        self.start_, self.trees_ = np.atleast_1d(loss.minimizer(y, weights)), []
        f = np.repeat(self.start_, len(y))

        for _ in self._rounds():
            # 1. Fit a tree to the negative gradient, and one to the errors. Under squared loss they are one.
            targets = [y - f] if loss == SquaredLoss() else [_negative_gradient(loss, y, f, weights), y - f]
            trees = [grow_tree(columns, target, weights, variance, self.max_depth) for target in targets]

            # 2. Give each leaf the step that is best for its examples. Keep the tree that then loses less.
            risks = []
            for tree in trees:
                leaf = tree.leaves(X)
                for i in np.flatnonzero(tree.is_leaf):
                    rows = leaf == i
                    tree.value[i] = loss.best_shift(y[rows], f[rows], weights[rows])
                risks.append(weights @ loss(y, f + tree.value[leaf]))
            tree = trees[first_least(np.array(risks))]

            # 3. Add a share of that step to the predictions.
            tree.value = self.learning_rate * tree.value
            f = f + tree.predict(X)
            self.trees_.append([tree])
        return self

    def predict(self, X: Any) -> Array:
        return self._scores(X)[:, 0]

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """The predictions after round 1, round 2 and so on, for the price of one prediction."""
        return (scores[:, 0].copy() for scores in self._staged_scores(X))


def _negative_gradient(loss: RegressionLoss, y: Array, f: Array, weights: Array) -> Array:
    """−∂ℓ/∂f, as the slope across a hundredth of the median error. A smaller error has the slope 0."""
    # Shortened steps creep towards a corner of the loss and never arrive, so the slope would never change.
    h = AbsoluteLoss().minimizer(np.abs(y - f), weights) / 100 or np.abs(y - f).max() / 100 or 1e-9
    return np.where(np.abs(y - f) < h, 0, (loss(y, f - h) - loss(y, f + h)) / (2 * h))
