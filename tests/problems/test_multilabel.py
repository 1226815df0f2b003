import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

import dtml
from dtml import MultiLabelProblem

LOSSES = [dtml.HammingLoss(), dtml.SubsetLoss(), dtml.FMeasureLoss(), dtml.LabelRankLoss()]
X = np.linspace(-2, 2, 9)[:, None]


@pytest.mark.parametrize("dependence", [0, 0.3, 1])
def test_dependence_changes_no_marginal(dependence):
    problem = MultiLabelProblem(dependence, [0.5, -1, 0], [2, -1, 0])
    p, eta = problem.posterior(X), expit(X * [2, -1, 0] + [0.5, -1, 0])
    assert_allclose(p.sum(axis=1), 1)
    assert_allclose(p @ dtml.label_vectors(3), eta)
    assert_allclose(problem.marginals(X[:, 0]), eta)
    both = (1 - dependence) * eta[:, 0] * eta[:, 1] + dependence * eta[:, :2].min(axis=1)
    assert_allclose(p[:, 6] + p[:, 7], both)


def test_hamming_risks_have_closed_forms():
    problem, b = MultiLabelProblem(0.7), np.array([-0.9, -0.3, 0.3, 0.9])

    def area(z):  # under the logistic function, up to z
        return np.logaddexp(0, z)

    assert problem.bayes_risk() == pytest.approx(np.mean(np.log(2) - area(b - 2)) / 2, abs=1e-6)
    for cut in np.linspace(-1.9, 1.9, 8):
        exact = np.mean(area(cut + b) - area(b - 2) + area(-cut - b) - area(-b - 2)) / 4
        assert problem.risk(lambda X, cut=cut: np.tile(cut < X, 4)) == pytest.approx(exact, abs=3e-4)


@pytest.mark.parametrize("loss", LOSSES, ids=repr)
def test_samples_agree_with_true_risks(loss):
    problem = MultiLabelProblem(0.6, slopes=[1, -2, 0.5, 3])
    X, Y = problem.sample(20_000, 1)
    model = dtml.BinaryRelevance(loss=loss).fit(X[:30], Y[:30])
    for rule, risk in [
        (problem.bayes_rule(loss), problem.bayes_risk(loss)),
        (model.predict, problem.risk(model)),
    ]:
        losses = loss(Y, rule(X))
        assert abs(losses.mean() - risk) < 4 * losses.std() / len(X) ** 0.5
    assert problem.excess_risk(model) == pytest.approx(problem.risk(model) - problem.bayes_risk(loss))
    assert problem.excess_risk(model) > 0


def test_a_given_loss_judges_the_predictions_as_they_are():
    problem = MultiLabelProblem()
    model = dtml.Pipeline([dtml.Standardize(), dtml.ClassifierChain(loss=LOSSES[2])]).fit(
        *problem.sample(300)
    )
    assert problem.risk(model) == problem.risk(model.predict, LOSSES[2])
    assert problem.risk(model, LOSSES[0]) == problem.risk(model.predict) > problem.bayes_risk() + 0.01
    assert problem.risk(lambda X: [0, 0, 0, 0]) == pytest.approx(0.5)


def test_a_larger_sample_extends_a_smaller_one():
    for small, large in zip(MultiLabelProblem().sample(5), MultiLabelProblem().sample(50), strict=True):
        assert_array_equal(small, large[:5])


def test_extreme_slopes_give_certain_labels():
    assert MultiLabelProblem(slopes=1e6).posterior([-1, 1])[:, [0, 15]].tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: MultiLabelProblem(1.5), "dependence must be"),
        (lambda: MultiLabelProblem(intercepts=np.zeros(11)), "at most 10 labels"),
        (lambda: MultiLabelProblem(slopes=[1, 2]), "each of the 4 intercepts"),
        (lambda: MultiLabelProblem(0, np.zeros(10)).posterior(np.zeros(50_000)), "at most 48,828 rows"),
        (lambda: MultiLabelProblem().bayes_risk("zero_one"), r"SubsetLoss\(\)"),
        (lambda: MultiLabelProblem().bayes_risk(dtml.SubsetLoss), "without brackets"),
        (lambda: MultiLabelProblem().risk(lambda X: X > 0), "must return 4 labels"),
        (lambda: MultiLabelProblem().risk(dtml.BinaryRelevance), "is a class"),
        (lambda: MultiLabelProblem().risk("0101"), "fitted model or a function"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises((ValueError, TypeError), match=message):
        attempt()
