"""Rule lists: if …, else if …, otherwise. The first rule that covers an example decides it.

The list is a message that tells the labels to someone who has X. Each rule costs the bits of its conditions,
of its classes' shares, and of the labels that it covers. Find a rule, set its examples aside, and repeat on
the rest, until no rule shortens the message. As in Frank and Witten's PART, a tree proposes the rules.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from dtml.base.checks import Array, check_count, check_number
from dtml.base.rounding import midway
from dtml.features.discretization import label_bits
from dtml.learners.supervised import PlugInClassifier
from dtml.learners.trees.tree import TreeClassifier


class Condition(NamedTuple):
    """x[feature] > threshold if `above`, and otherwise x[feature] ≤ threshold."""

    feature: int
    threshold: float
    above: bool


Rule = tuple[Condition, ...]


@dataclass(eq=False, repr=False)
class RuleListClassifier(PlugInClassifier):
    """Estimate P(y | x) by the classes' shares in the first rule that covers x, then take the Bayes action.

    Rules of at most `max_conditions` conditions are added while they shorten the message that describes the
    labels (MDL), up to `max_rules`. A last rule with no conditions takes what is left. The loss decides
    each rule's action, and has no say in its conditions. `smoothing` is as in CountingClassifier.
    A weight counts as that many copies of its row, so small weights pay for few rules. The search is greedy,
    and can miss features that matter only together.

    `dtml.tree_rules(model, data)` writes the list out. `rules_` has each rule's conditions, as (feature,
    threshold, above), `counts_` the training examples that it took, by class, and `shares_` its estimate.
    """

    max_conditions: int = 3
    max_rules: int | None = None
    smoothing: float = 0
    loss: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        depth = check_count("max_conditions", self.max_conditions)
        smoothing = check_number("smoothing", self.smoothing, 0)
        if self.max_rules is not None:
            check_count("max_rules, if it is not None,", self.max_rules, low=0)
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        counts = weights[:, None] * np.eye(len(self.classes_))[codes]

        # The bits of a condition on each feature: which feature, which gap, which side, and is it the last?
        gaps = np.array([max(len(np.unique(x)) - 1, 1) for x in X.T])
        condition_bits = np.log2(X.shape[1] * gaps * 2 * 2)

        self.rules_: list[Rule] = []
        rest = np.ones(len(X), dtype=bool)  # the examples that no rule covers yet
        while len(self.rules_) != self.max_rules:
            # 1. Grow a tree on the rest. The path to each of its nodes is a candidate.
            sample = X[rest], counts[rest]
            paths = _paths(*sample, depth)

            # 2. Take the best one that shortens the message. If none does, look further, and then stop.
            rule = _best_rule(paths, *sample, condition_bits)
            if not rule:
                rule = _best_rule(_paths_in_halves(paths, *sample, depth), *sample, condition_bits)
            if not rule:
                break

            # 3. Set its examples aside.
            self.rules_.append(rule)
            rest &= ~_covers(rule, X)
        self.rules_.append(())  # "otherwise"

        self.counts_ = np.zeros((len(self.rules_), len(self.classes_)))
        np.add.at(self.counts_, (self._first_rule(X), codes), weights)
        smoothed = self.counts_ + smoothing * self.counts_.sum(axis=0) / weights.sum()
        self.shares_ = smoothed / smoothed.sum(axis=1, keepdims=True)
        return self

    def predict_proba(self, X: Any) -> Array:
        first = self._first_rule(self._new_features(X))
        return self.shares_[first]

    def _first_rule(self, X: Array) -> Array:
        first = np.empty(len(X), dtype=int)
        for number, rule in reversed(list(enumerate(self.rules_))):  # so that earlier rules overwrite later
            first[_covers(rule, X)] = number
        return first


def _covers(rule: Rule, X: Array) -> Array:
    covered = np.ones(len(X), dtype=bool)
    for feature, threshold, above in rule:
        covered &= (X[:, feature] > threshold) == above
    return covered


def _paths(X: Array, counts: Array, depth: int) -> list[Rule]:
    """For each node of a tree, the conditions on the way to it. `counts` has a column per class."""
    paths: list[Rule] = [()]
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return paths
    tree = TreeClassifier(depth, criterion="entropy").fit(X, counts.argmax(axis=1), counts.sum(axis=1)).tree_
    for node in np.flatnonzero(~tree.is_leaf):  # nodes are numbered in just the order in which we add them
        feature, threshold = int(tree.feature[node]), float(tree.threshold[node])
        paths += [(*paths[node], Condition(feature, threshold, above)) for above in (False, True)]
    return paths


def _paths_in_halves(paths: list[Rule], X: Array, counts: Array, depth: int) -> Iterator[Rule]:
    """More candidates: cut a feature of these paths at its median, and grow a tree on each half.

    Where no single cut gains anything, as in xor, a greedy tree spends its depth on slivers at the edges.
    """
    for feature in sorted({condition.feature for path in paths for condition in path}):
        x = X[:, feature]
        median = np.quantile(x, 0.5, weights=counts.sum(axis=1), method="inverted_cdf")
        low = min(median, x[x < x.max()].max())  # so that neither half is empty
        threshold = float(midway(low, x[x > low].min()))
        for above in False, True:
            half = (x > threshold) == above
            for path in _paths(X[half], counts[half], depth - 1):
                yield Condition(feature, threshold, above), *path


def _bits(counts: Array) -> float:
    """A group's labels at H bits each, after their K − 1 free shares at ½ log₂ N bits each."""
    return float(label_bits(counts) + (len(counts) - 1) / 2 * np.log2(max(counts.sum(), 1)))


def _best_rule(candidates: Iterable[Rule], X: Array, counts: Array, condition_bits: Array) -> Rule:
    """Of the rules that shorten the message, the one that spends the fewest bits per example, or else ().

    Nothing refines a rule once it is in the list, so the clear cases must go first.
    """

    def pays(rule: Rule, within: Rule) -> bool:
        """Whether singling out the rule's examples from those `within` saves more bits than it costs."""
        taken = _covers(rule, X)
        rest = _covers(within, X) & ~taken
        if not rest.any():
            return False
        apart = rule_bits(rule) - rule_bits(within) + _bits(taken @ counts) + _bits(rest @ counts)
        return apart < _bits((taken | rest) @ counts)

    def pruned(rule: Rule) -> Rule:
        """Without the conditions that do not pay. The last rests on the fewest examples, so it is first."""
        for i in reversed(range(len(rule))):
            if not pays(rule, within=(shorter := rule[:i] + rule[i + 1 :])):
                rule = shorter
        return rule

    def rule_bits(rule: Rule) -> float:
        return float(sum(condition_bits[condition.feature] for condition in rule))

    def bits_per_example(rule: Rule) -> float:
        taken = _covers(rule, X) @ counts
        # Rounded, so that a tie goes to the first candidate in whatever order the rows were added up.
        return round((rule_bits(rule) + _bits(taken)) / float(taken.sum()), 10)

    worthwhile = [rule for rule in map(pruned, candidates) if pays(rule, within=())]
    return min(worthwhile, key=bits_per_example, default=())
