import numpy as np
import pytest

import dtml


def test_the_winners_curse(lesson):
    v = lesson.v
    best = v.training[20].min(axis=0)
    lesson.says(
        "less than half of its true risk",
        f"about {np.mean(best < v.true[v.winners]):.0%} of the samples",
        f"from about {lesson.numbers(0)[2]} to {lesson.numbers(0, n=200)[2]}",
        "the winner is flawless",
        "one new example in five",
        "With 20 lines, most of the gap is still there",
    )
    assert best.mean() < min(v.true[v.winners].mean() / 2, v.blobs.bayes_risk() - 0.05)
    assert lesson.numbers(0)[:2] == [0, pytest.approx(0.2, abs=0.02)]
    assert lesson.numbers(0, size=20)[2] > 0.6 * lesson.numbers(0)[2]
    assert abs(lesson.numbers(0, size=1)[2]) <= 0.01


@pytest.mark.parametrize("first_seed", [0, 100, 200])
def test_the_best_number_of_cells(lesson, first_seed):
    v = lesson.v
    lesson.says("Sixteen", "moved right, to 32")
    for n, best in {100: 16, 3000: 32}.items():
        samples = [v.stripes.sample(n, first_seed + i) for i in range(20)]
        risks = [np.mean([v.stripes.risk(v.Cells(m).fit(*sample)) for sample in samples]) for m in v.cells]
        assert v.cells[np.argmin(risks)] == best


def test_data_cure_only_the_estimation_error(lesson):
    few, many = lesson.numbers(1, m=4), lesson.numbers(1, m=4, n=3000)
    assert few[0] == many[0] > 0.1
    assert few[1] > 0.005 > many[1] >= 0


def test_three_routes_and_the_filter(lesson):
    v = lesson.v
    lesson.says("All three land near 5", f"{len(v.spam):,} real e-mails")
    assert [v.generative, v.discriminative, v.direct] == pytest.approx([5] * 3, abs=0.2)
    assert v.spam_filter.predict([v.features("Free! Your money."), v.features("")]).tolist() == [
        "spam",
        "nonspam",
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_learning_curves_meet(lesson, seed):
    lesson.says("*rises*, from zero", "meet near 0.08")
    few, many = lesson.numbers(2, seed=seed), lesson.numbers(2, seed=seed, n=3221)
    assert few[0] <= 0.02
    assert few[1] > 0.11
    assert many[:2] == pytest.approx([0.08, 0.08], abs=0.015)


def test_the_remarks_at_the_end(lesson):
    spam, rings = dtml.load("spambase"), dtml.gallery("rings")
    distinct = np.unique(np.column_stack([spam.X, spam.y == "spam"]), axis=0)
    lesson.says(f"{len(spam) - len(distinct)} duplicate rows", f"all {spam.X.shape[1]} features")
    assert rings.excess_risk(dtml.LogisticRegression().fit(*rings.sample(500))) > 0.2
    train, test = dtml.split(spam)
    model = dtml.prepared(dtml.LogisticRegression(), spam).fit(train.X, train.y)
    lost = [
        np.sum((model.set_params(loss=[[0, cost], [1, 0]]).predict(test.X) == "spam") & (test.y == "nonspam"))
        for cost in (1, 10)
    ]
    assert lost[1] < lost[0] / 2
