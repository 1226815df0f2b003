"""The tolerances here are the accuracies that docs/true-risk.md states."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal, norm
from sklearn.tree import DecisionTreeClassifier

from dtml import GaussianMixtureProblem, KNNClassifier, LogisticRegression, LossMatrix, gallery
from dtml.problems.shapes import SHAPES


def random_problem(seed):
    """Tilted components of very different sizes and weights."""
    rng = np.random.default_rng(seed)
    roots = rng.normal(size=(4, 2, 2)) * 10 ** rng.uniform(-1, 0.5, size=(4, 1, 1))
    covariances = roots @ roots.transpose(0, 2, 1) + 0.001 * np.eye(2)
    return GaussianMixtureProblem(rng.normal(size=(4, 2)), covariances, list("ABAB"), rng.dirichlet([1] * 4))


PLANE = [*map(gallery, SHAPES), *map(random_problem, range(5))]


@pytest.mark.parametrize("prior", [0.5, 0.1, 0.001])
@pytest.mark.parametrize("costs", [(1, 1), (0.2, 1)])
def test_on_a_line_against_the_closed_form(prior, costs):
    problem = GaussianMixtureProblem([0, 2], [1, 1], [0, 1], [1 - prior, prior])
    loss = LossMatrix([[0, costs[0]], [costs[1], 0]])

    def exact(t):
        return costs[0] * (1 - prior) * norm.sf(t) + costs[1] * prior * norm.cdf(t - 2)

    best = 1 + np.log(costs[0] * (1 - prior) / (costs[1] * prior)) / 2
    assert problem.bayes_risk(loss) == pytest.approx(exact(best), abs=1e-7)
    assert problem.bayes_predict([best - 1e-6, best + 1e-6], loss).tolist() == [0, 1]
    for t in np.linspace(-2, 4, 23):
        assert problem.risk(lambda X, t=t: t < X, loss) == pytest.approx(exact(t), abs=5e-5)


def test_bayes_risk_in_the_plane_against_closed_forms():
    covariance = np.array([[2, 0.9], [0.9, 1]])
    distance = np.sqrt([1, -1] @ np.linalg.solve(covariance, [1, -1]))
    tilted = GaussianMixtureProblem([[0, 0], [1, -1]], [covariance] * 2, [0, 1])
    assert tilted.bayes_risk() == pytest.approx(norm.cdf(-distance / 2), abs=1e-4)
    r2 = 8 / 3 * np.log(4)
    concentric = GaussianMixtureProblem([[0, 0], [0, 0]], [1, 4], [0, 1])
    assert concentric.bayes_risk() == pytest.approx((np.exp(-r2 / 2) + 1 - np.exp(-r2 / 8)) / 2, abs=1e-4)
    q = norm.cdf(-1 / 0.7)
    assert gallery("xor").bayes_risk() == pytest.approx(2 * q * (1 - q), abs=1e-4)


@pytest.mark.parametrize("name", SHAPES)
def test_bayes_risk_of_the_gallery_against_a_fine_grid(name):
    problem, axis = gallery(name), np.linspace(-7, 7, 561)
    grid = np.dstack(np.meshgrid(axis, axis))
    joint = np.zeros((len(problem.outcomes), 561, 561))
    for mean, cov, label, weight in zip(
        problem.means, problem.covariances, problem.labels, problem.weights, strict=True
    ):
        joint[problem.outcomes.index(label)] += weight * multivariate_normal(mean, cov).pdf(grid)
    assert problem.bayes_risk() == pytest.approx(1 - joint.max(axis=0).sum() * 0.025**2, abs=2e-4)


@pytest.mark.parametrize("problem", PLANE)
def test_linear_rules_against_the_closed_form(problem):
    rng = np.random.default_rng(0)
    for w, c in [
        ([1, 0], 0.1),
        ([0, 1], 0),
        *zip(rng.normal(size=(20, 2)), rng.normal(size=20), strict=True),
    ]:
        says_b = norm.cdf((problem.means @ w - c) / np.sqrt(problem.covariances @ w @ w))
        wrong = np.select([problem.labels == "A", problem.labels == "B"], [says_b, 1 - says_b], 1)
        risk = problem.risk(lambda X, w=w, c=c: np.where(X @ w > c, "B", "A"))
        assert risk == pytest.approx(problem.weights @ wrong, abs=1e-3)


@pytest.mark.parametrize("name", SHAPES)
def test_a_deep_tree_against_the_exact_masses_of_its_leaves(name):
    problem = gallery(name)
    model = DecisionTreeClassifier(random_state=0).fit(*problem.sample(1000))
    tree, sd = model.tree_, np.sqrt(problem.covariances[:, :1, 0])

    def wrong_mass(node, low, high):
        if tree.children_left[node] < 0:
            mass = (norm.cdf((high - problem.means) / sd) - norm.cdf((low - problem.means) / sd)).prod(axis=1)
            return mass @ (problem.weights * (problem.labels != model.classes_[tree.value[node].argmax()]))
        along, cut = np.arange(2) == tree.feature[node], tree.threshold[node]
        left = wrong_mass(tree.children_left[node], low, np.where(along, cut, high))
        return left + wrong_mass(tree.children_right[node], np.where(along, cut, low), high)

    assert problem.risk(model) == pytest.approx(
        wrong_mass(0, np.full(2, -np.inf), np.full(2, np.inf)), abs=3e-3
    )


@pytest.mark.parametrize("problem", PLANE)
def test_samples_agree_with_the_posterior_and_the_risk(problem):
    X, y = problem.sample(40_000, 1)
    p = problem.posterior(X)
    assert_allclose(p.mean(axis=0), problem.prior, atol=0.01)
    assert_allclose([np.mean(y == outcome) for outcome in problem.outcomes], problem.prior, atol=0.01)
    assert np.mean(problem.bayes_predict(X) != y) == pytest.approx(problem.bayes_risk(), abs=0.01)
    assert_array_equal(problem.sample(50, 1)[0], X[:50])


def test_the_posterior_is_bayes_theorem_even_far_away():
    problem, X = random_problem(0), np.random.default_rng(0).normal(size=(30, 2))
    parts = zip(problem.means, problem.covariances, problem.weights, strict=True)
    a1, b1, a2, b2 = (weight * multivariate_normal(mean, cov).pdf(X) for mean, cov, weight in parts)
    assert_allclose(problem.joint_density(X), np.column_stack([a1 + a2, b1 + b2]), atol=1e-12)
    assert_allclose(problem.posterior(X)[:, 0], (a1 + a2) / (a1 + a2 + b1 + b2), atol=1e-12)
    assert gallery("blobs").posterior([[1e4, 1e4]]).tolist() == [[0, 1]]


@pytest.mark.parametrize("seed", range(5))
def test_no_rule_beats_the_bayes_rule_under_any_loss(seed):
    problem = gallery("three_classes")
    loss = LossMatrix(
        np.random.default_rng(seed).normal(size=(3, 4)), ["C", "A", "B"], ["A", "B", "C", "ask"]
    )
    model = LogisticRegression(loss=loss).fit(*problem.sample(5000, seed))
    assert 0 <= problem.risk(model) - problem.bayes_risk(loss) == problem.excess_risk(model) < 0.01
    assert problem.excess_risk(problem.bayes_rule(loss), loss) == 0


def test_a_model_is_judged_by_its_own_loss_unless_told_otherwise():
    problem, matrix = gallery("blobs"), [[0, 1], [5, 0]]
    model = KNNClassifier(loss=matrix).fit(*problem.sample(30))
    assert problem.risk(model) == problem.risk(model.predict, matrix) > problem.risk(model, "zero_one")


def test_numeric_labels_take_regression_losses():
    problem = GaussianMixtureProblem([0, 0], [1, 1], [10, 20], [0.7, 0.3])
    assert problem.bayes_risk("squared") == pytest.approx(100 * 0.7 * 0.3)
    assert problem.bayes_predict([0.5], "absolute").tolist() == [10]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: GaussianMixtureProblem([[0, 0, 0]], [1], [0]), "pair of numbers"),
        (lambda: GaussianMixtureProblem([0, 1], [1], [0, 1]), "one entry for each of the 2 means"),
        (lambda: GaussianMixtureProblem([0, 1], [1, 0], [0, 1]), r"covariances\[1\].*positive variance"),
        (lambda: GaussianMixtureProblem([[0, 0]], [[[1, 0.5], [0, 1]]], [0]), "symmetric"),
        (lambda: GaussianMixtureProblem([0, 1], [1, 1], [0, 1], [1, -1]), "weights must not be negative"),
        (lambda: gallery("moon"), "Did you mean 'moons'"),
        (lambda: gallery("xor").sample(0), "n must be at least 1"),
        (lambda: gallery("xor").sample(10**9), "limit is 400 MB"),
        (lambda: gallery("xor").posterior([[1, 2, 3]]), "3 columns"),
        (lambda: gallery("xor").risk(lambda X: X[:, 0] > 0), "not among the loss's actions"),
        (lambda: gallery("xor").risk(KNNClassifier), "is a class"),
        (lambda: gallery("xor").bayes_risk("squared"), "must hold numbers"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


def test_a_rule_may_be_written_for_one_input_at_a_time():
    problem = gallery("blobs")
    whole = problem.risk(lambda X: np.where(X[:, 0] < 0, "A", "B"))
    assert problem.risk(lambda x: "A" if x[0] < 0 else "B") == whole
