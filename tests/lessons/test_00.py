import numpy as np

from dtml import KNNClassifier


def test_the_true_risk_falls_and_then_rises(lesson):
    (train_1, true_1, _), (train_15, true_15, _), (_, true_99, _) = (
        lesson.numbers("k", k=k) for k in (1, 15, 99)
    )
    lesson.quotes(f"{true_1:.2f}", 0.14)
    assert train_1 == 0 < train_15
    assert true_15 < 0.14 < true_99
    moons = lesson.v.moons
    for seed in range(1, 6):
        risks = [moons.risk(KNNClassifier(k).fit(*moons.sample(200, seed))) for k in (1, 15, 99)]
        assert risks[1] < min(risks[0], risks[2]) - 0.02


def test_one_example_gets_an_island_until_it_is_outvoted(lesson):
    lesson.quotes(3, under="k")
    X, y = lesson.v.moons.sample(200)
    for spot in ([2.5, -1], [1, -2], [3, 0.5]):
        assert [KNNClassifier(k).fit([*X, spot], [*y, "A"]).predict([spot])[0] for k in (1, 3)] == ["A", "B"]


def test_the_orange_region_grows_with_the_cost_of_missing_it(lesson):
    moons, loss = lesson.v.moons, [[0, 1], [5, 0]]
    X, model = moons.nodes[0], KNNClassifier(15).fit(*moons.sample(200))
    assert np.mean(model.predict(X) == "B") + 0.05 < np.mean(model.set_params(loss=loss).predict(X) == "B")
    assert np.mean(moons.bayes_predict(X) == "B") + 0.05 < np.mean(moons.bayes_predict(X, loss) == "B")
