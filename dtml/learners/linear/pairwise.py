"""A linear score, learned from pairs of a positive and a negative example."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dtml.base.checks import (
    Array,
    Seed,
    as_generator,
    as_labels,
    as_weights,
    check_count,
    check_number,
    listing,
)
from dtml.base.estimator import Estimator, warn
from dtml.base.memory import WORKING, check_memory, check_side
from dtml.decision.roc import auc
from dtml.decision.surrogates import as_surrogate
from dtml.features.preprocessing import centre_and_scale
from dtml.learners.linear.classifiers import decreases_at_zero, descend


@dataclass(eq=False, repr=False)
class PairwiseRanker(Estimator):
    """Minimize Σᵢ Σⱼ φ(w·xᵢ − w·xⱼ) + λ‖w‖² over positives i and negatives j. φ is the `surrogate`.

    There must be two classes, and the second is the positive one. An intercept would cancel, so there is
    none, and no `predict`: `decision_function` only orders the rows, and `roc_curve(...).best` finds a
    threshold. `surrogate` is as in SurrogateClassifier, and the hinge makes this a ranking SVM.

    Beyond `max_pairs` pairs, the sum is estimated from that many random ones. `n_pairs_` is the number used.
    It takes at most 6,250,000 pairs and 6,000 features.
    """

    _role = "classifier"  # so that scikit-learn stratifies its folds, and accepts scoring="roc_auc"

    surrogate: Any = "logistic"
    lam: float = 1
    max_pairs: int = 50_000
    max_iter: int = 5000
    random_state: Seed = 0

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        phi = as_surrogate(self.surrogate)
        if not decreases_at_zero(phi):
            raise ValueError("surrogate must fall as the margin rises from 0, as 'hinge' does.")
        lam = check_number("lam", self.lam, 0)
        check_count("max_iter", self.max_iter)
        check_count("max_pairs", self.max_pairs)
        X, positive, weights = self._fit_sample(X, y, sample_weight)
        i, j, counts = _pairs(positive, weights, self.max_pairs, as_generator(self.random_state))

        mean, scale = centre_and_scale(X, weights)
        A = (X - mean) / scale
        penalty = lam / scale**2

        # Score the rows once and subtract the scores, so that no table of differences xᵢ − xⱼ is needed.
        def margins(w: Array) -> Array:
            scores = A @ w
            return scores[i] - scores[j]

        def objective(w: Array) -> tuple[float, Array]:
            m = margins(w)
            slopes = counts * phi.gradient(m)
            by_row = np.bincount(i, slopes, len(A)) - np.bincount(j, slopes, len(A))
            return counts @ phi(m) + penalty @ w**2, by_row @ A + 2 * penalty * w

        w, self.n_iter_, warning = descend(objective, margins, counts.sum(), penalty, self.max_iter)
        self.coef_ = w / scale
        self.n_pairs_ = len(i)
        self.converged_ = not warning
        if warning:
            warn(warning)
        return self

    def decision_function(self, X: Any) -> Array:
        """w·x for each row. Higher means more likely the second class, but 0 means nothing special."""
        return self._new_features(X) @ self.coef_

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The AUC, which is 1 − the rank loss."""
        scores = self.decision_function(X)
        return auc(y, scores, positive=self.classes_[1], sample_weight=sample_weight)

    def _fit_sample(self, X: Any, y: Any, sample_weight: Any) -> tuple[Array, Array, Array]:
        """X, which rows are of the second class, and the weights. Rows of weight 0 are left out."""
        X = self._fit_features(X)
        check_side(X.shape[1], "features", "Use fewer features.")
        weights = as_weights(sample_weight, len(X))
        self.classes_, codes = np.unique(as_labels(y, len(X))[weights > 0], return_inverse=True)
        if len(self.classes_) != 2:
            remedy = "To rank one above the rest, pass y == that class." if codes.any() else "Include both."
            raise ValueError(f"Ranking needs two classes, but y has {listing(self.classes_)}. {remedy}")
        return X[weights > 0], codes == 1, weights[weights > 0]


def _pairs(
    positive: Array, weights: Array, most: int, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """The rows of each pair's positive and negative, and how much the pair counts."""
    sides = np.flatnonzero(positive), np.flatnonzero(~positive)
    total = len(sides[0]) * len(sides[1])
    count = min(total, most)  # a fit holds about eight numbers for each
    check_memory(8 * count, f"{count:,} pairs", "Lower max_pairs.", WORKING)
    if total <= most:
        i, j = (rows.ravel() for rows in np.meshgrid(*sides))
        return i, j, weights[i] * weights[j]

    # Each drawn pair stands for an equal part of the whole, so the sum, and λ, keep their meaning.
    i, j = (rng.choice(rows, most, p=weights[rows] / weights[rows].sum()) for rows in sides)
    return i, j, np.full(most, weights[positive].sum() * weights[~positive].sum() / most)
