"""A fitted tree or rule list in words, with the names and units that the data came in."""

from dataclasses import dataclass, replace
from typing import Any

from dtml.base.checks import Array
from dtml.decision.losses import as_loss_matrix
from dtml.features.pipeline import Pipeline, last_step
from dtml.features.preprocessing import Ignore, Impute, OneHot, Standardize
from dtml.learners.trees.rule_lists import RuleListClassifier
from dtml.learners.trees.tree import TreeClassifier, TreeRegressor

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True)
class _Feature:
    """A column as the tree sees it: (the original − shift) / scale, or 1 where the original is `code`."""

    name: str
    categories: list[str] | None
    shift: float = 0.0
    scale: float = 1.0
    code: float | None = None

    def sides(self, threshold: float, digits: int) -> tuple[str, str]:
        if self.code is not None:
            code = self.code * self.scale + self.shift
            label = self.categories[round(code)] if self.categories else f"{code:g}"
            return f"{self.name} is not {label}", f"{self.name} is {label}"
        threshold = threshold * self.scale + self.shift
        if self.categories:
            count = int(threshold) + 1
            left, right = (" or ".join(part) for part in (self.categories[:count], self.categories[count:]))
            return f"{self.name} is {left}", f"{self.name} is {right}"
        return f"{self.name} ≤ {rounded(threshold, digits)}", f"{self.name} > {rounded(threshold, digits)}"

    def condition(self, threshold: float, above: bool) -> str:
        """One of the two sides, for reading alone: of two categories it names the one that is meant."""
        if self.code is not None and not above and len(self.categories or ()) == 2:
            other = (1 - round(self.code * self.scale + self.shift) - self.shift) / self.scale
            return replace(self, code=other).sides(threshold, 4)[1]
        return self.sides(threshold, 4)[above]


def rounded(value: float, digits: int) -> str:
    """To `digits` significant digits, but with every digit before the point: 1995.5 must not become 2000."""
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:.1f}".removesuffix(".0").replace("-", "−")
    return f"{value + 0.0:.{digits}g}".replace("-", "−")


class TreeText:
    """What each node of a fitted tree asks, and what it would answer. See `tree_rules` for the arguments."""

    def __init__(self, model: Any, names: Any = None) -> None:
        self.learner = last_step(model)
        if not isinstance(self.learner, TreeClassifier | TreeRegressor):
            raise TypeError(f"This needs a TreeClassifier or a TreeRegressor, not {self.learner!r}.")
        self.features = _features(model, names)
        self.tree = self.learner.tree_
        self.loss = None
        self.answers: Array = self.tree.value
        if isinstance(self.learner, TreeClassifier):
            self.loss = as_loss_matrix(self.learner.loss, self.learner.classes_)
            self.answers = self.loss.decide(self.tree.value)

    def sides(self, node: int, digits: int) -> tuple[str, str]:
        """The conditions for going left and for going right."""
        return self.features[int(self.tree.feature[node])].sides(self.tree.threshold[node], digits)

    def answer(self, node: int, digits: int) -> str:
        return str(self.answers[node]) if self.loss else rounded(self.answers[node], digits)

    def counts(self, node: int) -> list[str]:
        """The weight of each class in the node, or of all its examples if the outcome is a number."""
        shares = self.tree.value[node] if self.loss else [1]
        return [rounded(share * self.tree.weight[node], 3) for share in shares]


def _features(model: Any, names: Any) -> list[_Feature]:
    """The columns that reach the learner, described by those that went into the model."""
    steps = model._flat() if isinstance(model, Pipeline) else [model]
    steps[-1]._check_fitted()
    features = _named(names, steps[0])
    for step in steps[:-1]:
        features = _after(step, features)
    return features


def _named(names: Any, first_step: Any) -> list[_Feature]:
    d = first_step.n_features_in_
    if names is None:
        names = getattr(first_step, "_columns", ()) or [f"x{j + 1}".translate(SUBSCRIPTS) for j in range(d)]
    labels, categories = getattr(names, "feature_names", names), getattr(names, "categories", {})
    if isinstance(labels, str) or not hasattr(labels, "__len__"):
        raise TypeError(f"names must be a data set, a problem or a list of names, but it is {names!r}.")
    if len(labels) != d:
        raise ValueError(f"names has {len(labels)} features, but the model was fitted on {d}. Name those.")
    return [_Feature(str(label), categories.get(label)) for label in labels]


def _after(step: Any, features: list[_Feature]) -> list[_Feature]:
    """The columns that a transformer makes of these."""
    if isinstance(step, Impute | Ignore):
        return features
    if isinstance(step, Standardize):
        return [
            f if f.code is not None else replace(f, shift=f.shift + f.scale * mean, scale=f.scale * scale)
            for f, mean, scale in zip(features, step.mean_, step.scale_, strict=True)
        ]
    if isinstance(step, OneHot):
        return [
            replace(f, code=code)
            for j, f in enumerate(features)
            for code in step.categories_.get(j, [f.code])
        ]
    raise TypeError(
        f"The features that {type(step).__name__} makes have no names. "
        "Pass the learner alone, model.steps[-1], with a list of names for its columns."
    )


def tree_rules(model: Any, names: Any = None) -> str:
    """A fitted tree as nested rules. Each leaf has its answer, and the training examples that reached it.

    `model` is a tree or a RuleListClassifier, or a pipeline from `prepared` that ends in one; thresholds are
    then in the original units. `names` is the data set, the problem or a list of feature names. Numbers
    have about four digits.

    >>> print(tree_rules(TreeClassifier().fit([[1], [2], [4]], ["no", "no", "yes"]), ["dose"]))
    if dose ≤ 3: no  (2 no, 0 yes)
    if dose > 3: yes  (0 no, 1 yes)
    """
    if isinstance(learner := last_step(model), RuleListClassifier):
        return _rule_list(learner, _features(model, names))
    text = TreeText(model, names)
    tree, is_leaf = text.tree, text.tree.is_leaf
    kinds = text.learner.classes_ if isinstance(text.learner, TreeClassifier) else ["in training"]
    lines, waiting = [], [(0, "always:")]  # a stack, since a tree can be deeper than Python's recursion
    while waiting:
        node, line = waiting.pop()
        if is_leaf[node]:
            counts = ", ".join(
                f"{count} {kind}" for count, kind in zip(text.counts(node), kinds, strict=True)
            )
            lines.append(f"{line} {text.answer(node, 4)}  ({counts})")
            continue
        if node > 0:
            lines.append(line)
        indent, (left, right) = "    " * tree.depth[node], text.sides(node, 4)
        waiting += [(tree.left[node] + 1, f"{indent}if {right}:"), (tree.left[node], f"{indent}if {left}:")]
    return "\n".join(lines)


def _rule_list(learner: RuleListClassifier, features: list[_Feature]) -> str:
    actions = as_loss_matrix(learner.loss, learner.classes_).decide(learner.shares_)
    lines: list[str] = []
    for rule, action, counts in zip(learner.rules_, actions, learner.counts_, strict=True):
        asked = " and ".join(features[j].condition(threshold, above) for j, threshold, above in rule)
        first, later = (f"if {asked}", f"else if {asked}") if rule else ("always", "otherwise")
        tally = ", ".join(f"{rounded(n, 3)} {kind}" for n, kind in zip(counts, learner.classes_, strict=True))
        lines.append(f"{later if lines else first}: {action}  ({tally})")
    return "\n".join(lines)
