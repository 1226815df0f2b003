import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import dtml
from dtml import held_out_risk, split


def test_a_split_deals_every_row_once_and_keeps_rows_whole():
    X, y = np.arange(101)[:, None], np.arange(101) + 0.5
    parts = split((X, y), [0.6, 0.2, 0.2], random_state=3)
    assert [len(labels) for _, labels in parts] == [61, 20, 20]
    assert sorted(np.concatenate([labels for _, labels in parts])) == y.tolist()
    assert all((rows[:, 0] + 0.5 == labels).all() for rows, labels in parts)
    assert split((X, y), random_state=3)[0][1].tolist() != split((X, y), random_state=4)[0][1].tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((([1, 2], [1, 2]), [70, 30]), "sum to 1"),
        ((([1, 2], [1, 2]), [0.9, 0.1]), "leave a part empty"),
        ((([1, 2], [1]),), "2 rows but y has 1"),
        ((np.eye(2), [1, 2]), r"split\(\(X, y\)\)"),
    ],
)
def test_bad_splits_are_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        split(*arguments)


def test_by_hand():
    y, said = ["good", "bad", "bad", "good"], ["bad", "good", "bad", "good"]
    assert held_out_risk(lambda X: said, np.zeros((4, 1)), y).mean == 0.5
    assert held_out_risk(lambda X: said, np.zeros((4, 1)), y, dtml.load("german_credit").loss).mean == 1.5
    estimate = held_out_risk(lambda X: 0.0, np.zeros((50, 1)), np.arange(50.0), "absolute")
    high = 24.5 + stats.t.ppf(0.975, 49) * stats.sem(np.arange(50))
    assert (estimate.mean, estimate.high) == pytest.approx((24.5, high), rel=1e-4)


def test_no_mistakes_does_not_mean_certainty():
    estimate = held_out_risk(lambda X: X[:, 0], np.array([[0], [1]] * 10), [0, 1] * 10)
    assert estimate.mean == estimate.low == 0
    assert estimate.high > 1 - 0.05 ** (1 / 20)


@pytest.mark.parametrize("case", ["errors", "costs", "squared"])
def test_the_interval_covers_the_true_risk(case):
    problem = dtml.CurveProblem() if case == "squared" else dtml.gallery("imbalanced")
    learner = {"errors": dtml.LogisticRegression(), "costs": dtml.LogisticRegression(loss=[[0, 1], [5, 0]])}
    model = learner.get(case, dtml.LinearRegression()).fit(*problem.sample(100))
    truth, estimates = (
        problem.risk(model),
        [held_out_risk(model, *problem.sample(300, s)) for s in range(1, 401)],
    )
    assert 0.92 <= np.mean([estimate.low <= truth <= estimate.high for estimate in estimates]) <= 0.985


def test_labels_that_happen_to_be_floats_are_still_labels():
    X = np.array([[1.0], [1.0], [-1.0], [1.0]])
    assert held_out_risk(lambda X: X, X, [1.0, -1.0, -1.0, 1.0]).mean == 0.25
    assert held_out_risk(
        dtml.LinearRegression().fit([[0], [1]], [0, 1]), X, [1, -1, -1, 1]
    ).mean == pytest.approx(1)


@pytest.mark.parametrize("n", [20, 50, 200, 1000])
def test_the_exact_coverage_of_an_error_rate(n):
    X, mistakes = np.zeros((n, 1)), np.arange(n + 1)
    loss = dtml.LossMatrix.zero_one([0, 1])
    estimates = [held_out_risk(lambda X: 0, X, (np.arange(n) < k).astype(int), loss) for k in mistakes]
    low, high = np.array([[estimate.low, estimate.high] for estimate in estimates]).T
    risks = np.linspace(0.002, 0.5, 250)[:, None]
    coverage = (stats.binom.pmf(mistakes, n, risks) * ((low <= risks) & (risks <= high))).sum(axis=1)
    assert coverage.min() > 0.93
    assert coverage.mean() < 0.975


def test_the_confusion_and_cost_tables():
    loss = dtml.LossMatrix([[0, 1, 0.5], [5, -2, 0.5]], ["<b>", "$_"], actions=["<b>", "$_", "=ask"])
    y, said = ["<b>"] * 3 + ["$_"] * 4, ["<b>", "$_", "=ask", "<b>", "<b>", "$_", "=ask"]
    arguments = lambda X: said, np.zeros((7, 1)), y, loss
    counts, costs = dtml.confusion_table(*arguments), dtml.cost_table(*arguments)
    assert counts.columns[1:] == costs.columns[1:] == ["<b>", "$_", "=ask"]
    assert counts.rows == [["<b>", 1, 1, 1], ["$_", 2, 1, 1]]
    assert costs.rows == [["<b>", 0, 1, 0.5], ["$_", 10, -2, 0.5]]
    assert costs.caption == "Total cost 10 over 7 examples, or 1.429 each."
    with pytest.raises(TypeError, match="one class per row"):
        dtml.confusion_table(lambda X: 0.5, np.zeros((3, 1)), [1, 2, 3], "squared")


def test_the_confusion_table_is_scikit_learns():
    problem = dtml.gallery("three_classes")
    model, (X, y) = dtml.LDA().fit(*problem.sample(50)), problem.sample(200, 1)
    counts = [row[1:] for row in dtml.confusion_table(model, X, y).rows]
    assert counts == metrics.confusion_matrix(y, model.predict(X)).tolist()
