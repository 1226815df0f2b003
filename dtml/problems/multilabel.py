"""Several labels for each input, with a dial for how much they depend on one another."""

from functools import cached_property
from typing import Any

import numpy as np

from dtml.base.checks import Array, as_numbers, check_number
from dtml.decision.label_vectors import check_enumerable, label_vectors
from dtml.decision.losses import as_multi_label_loss
from dtml.decision.multilabel import MultiLabelLoss
from dtml.decision.rules import apply_label_rule
from dtml.problems.problem import Problem

NODES = 2048
MOST_LABELS = 10  # a risk sums over every label vector at every node


class MultiLabelProblem(Problem):
    """x is uniform on [−2, 2], and label j applies with probability ηⱼ(x) = 1 / (1 + exp(−aⱼ x − bⱼ)).

    The a are `slopes`, one number or one for each label, and the b are `intercepts`. Label j applies when a
    uniform number uⱼ falls below ηⱼ(x). With probability `dependence` all the labels share one u, and
    otherwise each draws its own. So `dependence` changes the joint distribution and never a marginal.

    Risks are sums over 2,048 evenly spaced inputs, and deserve three decimals. The default loss is Hamming.
    """

    feature_names = ("x",)

    def __init__(
        self, dependence: float = 0.5, intercepts: Any = (-0.9, -0.3, 0.3, 0.9), slopes: Any = 1.0
    ) -> None:
        self.dependence = check_number("dependence", dependence, 0, 1)
        self.intercepts = as_numbers(intercepts, "intercepts").copy()
        if self.intercepts.ndim != 1 or not 1 <= self.intercepts.size <= MOST_LABELS:
            raise ValueError(
                f"intercepts must list a number for each label, and exact risks allow at most {MOST_LABELS} "
                f"labels, but its shape is {self.intercepts.shape}."
            )
        self.slopes = as_numbers(slopes, "slopes").copy()
        if self.slopes.shape not in ((), self.intercepts.shape):
            raise ValueError(
                f"slopes must be one number, or one for each of the {len(self.intercepts)} intercepts, "
                f"but its shape is {self.slopes.shape}."
            )
        self.bounds = np.array([[-2.0, 2.0]])

    def marginals(self, X: Any) -> Array:
        """ηⱼ(x) = P(yⱼ = 1 | x): a row for each input, and a column for each label."""
        return np.exp(-np.logaddexp(0, -self._inputs(X) * self.slopes - self.intercepts))

    def posterior(self, X: Any) -> Array:
        """P(y | x): a row for each input, and a column for each row of `label_vectors(m)`."""
        eta = self.marginals(X)
        check_enumerable(eta.shape[1], len(eta))
        separate, low, high = np.ones(1), np.zeros(1), np.ones(1)
        for applies, chance in zip(label_vectors(eta.shape[1]).T, eta.T[:, :, None], strict=True):
            separate = separate * np.where(applies, chance, 1 - chance)
            # A shared u has to lie below the η of each label that applies, and above that of each other.
            high = np.minimum(high, np.where(applies, chance, 1))
            low = np.maximum(low, np.where(applies, 0, chance))
        return (1 - self.dependence) * separate + self.dependence * np.maximum(high - low, 0)

    @cached_property
    def nodes(self) -> tuple[Array, Array]:
        return (4 * (np.arange(NODES) + 0.5) / NODES - 2)[:, None], np.full(NODES, 1 / NODES)

    def resolve_loss(self, loss: Any = None) -> MultiLabelLoss:
        return as_multi_label_loss(loss)

    def conditional_risk(self, X: Any, predictions: Any, loss: Any = None) -> Array:
        return self.resolve_loss(loss).conditional_risk(self.posterior(X), predictions)

    def bayes_predict(self, X: Any, loss: Any = None) -> Array:
        return self.resolve_loss(loss).decide(self.posterior(X))

    def _predictions(self, model: Any, X: Array) -> Array:
        return apply_label_rule(model, X, len(self.intercepts))

    def _draw(self, n: int, first: np.random.Generator, second: np.random.Generator) -> tuple[Array, Array]:
        X, draws = first.uniform(-2, 2, (n, 1)), second.random((n, len(self.intercepts) + 1))
        u = np.where(draws[:, :1] < self.dependence, draws[:, 1:2], draws[:, 1:])
        return X, (u < self.marginals(X)).astype(int)

    def __repr__(self) -> str:
        return f"MultiLabelProblem({len(self.intercepts)} labels, dependence={self.dependence:g})"
