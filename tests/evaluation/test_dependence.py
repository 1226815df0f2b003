"""Copies, groups and dates: a promised risk holds for tomorrow's rows."""

import io

import numpy as np
import pandas as pd
import pytest

import dtml

MEMORY = {"1-NN": dtml.KNNClassifier(1)}


def shared(X, a, b):
    return {tuple(row) for row in X[a]} & {tuple(row) for row in X[b]}


def clinic(rng, n):
    """Coarse readings, as in a file of blood pressures, where a few rows could be equal by chance."""
    pressure = rng.choice([90, 100, 120, 130, 140], n, p=[0.2, 0.15, 0.4, 0.1, 0.15])
    columns = [
        rng.integers(15, 60, n),
        pressure,
        pressure - rng.choice([30, 40, 50], n),
        rng.integers(60, 80, n),
    ]
    return np.column_stack([*columns, rng.choice([98, 101], n, p=[0.8, 0.2])]).astype(float)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("draw", [clinic, lambda rng, n: rng.normal(size=(n, 2))], ids=["coarse", "fine"])
def test_copies_stay_on_one_side_of_every_split(draw, seed):
    rng = np.random.default_rng(seed)
    rows = rng.permutation(np.repeat(np.arange(150), [1, 2, 5] * 50))
    X, y = draw(rng, 150)[rows], rng.choice(["a", "b"], 150)[rows]
    X[::5, 0] += 1  # some were edited,
    y[::11] = "a"  # and some relabelled
    for stratify in (False, True):
        (a, _), (b, _) = dtml.split((X, y), random_state=seed, stratify=stratify)
        assert not shared(np.vstack([a, b]), slice(len(a)), slice(len(a), None))
        assert len(b) == pytest.approx(120, abs=12)
        assert not any(shared(X, *fold) for fold in dtml.k_fold((X, y), 4, seed, stratify=stratify))
    assert not any(shared(X, *fold) for fold in dtml.leave_one_out((X, y))[:30])


def test_copies_do_not_flatter_any_evaluator():
    rng = np.random.default_rng(0)
    data = np.tile(rng.normal(size=(100, 4)), (3, 1)), np.tile(rng.choice(["a", "b"], 100), 3)
    knn, result = dtml.KNNClassifier(1), dtml.compare(data, MEMORY)
    risks = [
        result.validation_risks["1-NN"],
        np.mean(np.not_equal(*result.out_of_fold("1-NN"))),
        dtml.cross_val_risk(knn, data).mean,
        dtml.GridSearch(knn, {}).fit(*data).best_risk_,
        dtml.learning_curve(knn, data, [200]).held_out[0],
        np.mean(dtml.out_of_fold(knn, data) != data[1]),
    ]
    assert min(risks) > 0.35  # the truth is 0.5
    assert np.abs(dtml.CalibratedClassifier(knn).fit(*data).predict_proba(data[0]) - 0.5).max() < 0.2
    assert result.test_risks["1-NN"].high - result.test_risks["1-NN"].low > 0.3  # 25 examples, not 75


def test_a_blank_row_that_keeps_coming_is_no_copy():
    X = np.tile(np.random.default_rng(0).normal(size=(100, 3)), (2, 1))
    X[np.arange(200) % 100 < 20] = 0
    (fold, *_) = dtml.k_fold((X, np.zeros(200)))
    assert shared(X, *fold) == {(0, 0, 0)}


def test_a_long_text_twice_is_a_copy():
    texts = np.array([f"message number {i % 40} of the day" for i in range(80)], dtype=object)
    (train, _), (test, _) = dtml.split((texts, np.arange(80) % 2))
    assert not set(train) & set(test)


def correlated(rng, n):
    return (rng.normal(size=(n, 1)) + 0.5 * rng.normal(size=(n, 6))).round()


CHANCE = {
    "two flags": lambda rng, n: rng.integers(0, 2, (n, 2)),
    "twelve flags": lambda rng, n: rng.integers(0, 2, (n, 12)),
    "rare flags": lambda rng, n: rng.random((n, 20)) < 0.05,
    "one measurement": lambda rng, n: rng.normal(size=(n, 1)).round(2),
    "two measurements": lambda rng, n: rng.normal(size=(n, 2)).round(1),
    "a survey": correlated,
    "one-hot": lambda rng, n: np.hstack([np.eye(6)[rng.integers(0, 6, n)] for _ in range(3)]),
    "clinic": clinic,
}


@pytest.mark.parametrize("draw", CHANCE.values(), ids=CHANCE)
@pytest.mark.parametrize("n", [300, 3000])
def test_rows_that_are_equal_by_chance_are_dealt_like_any_others(draw, n):
    same = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X = draw(rng, n).astype(float)
        y = (X[:, 0] > np.median(X[:, 0])) ^ (rng.random(n) < 0.15)
        same.append(np.array_equal(dtml.k_fold((X, y))[0][1], dtml.k_fold((np.arange(n), y))[0][1]))
    assert np.mean(same) >= 0.9


def patients(ids="P{}".format):
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(80), 5)
    frame = pd.DataFrame(rng.normal(size=(80, 4))[patient] + rng.normal(0, 0.05, (400, 4)), columns=[*"abcd"])
    return frame.assign(patient_id=list(map(ids, patient)), y=rng.choice(["ill", "well"], 80)[patient])


@pytest.mark.parametrize("ignore", [(), "patient_id"])
@pytest.mark.parametrize("ids", ["P{}".format, int])
def test_groups_may_name_a_column(ids, ignore):
    data = dtml.read_table(patients(ids), ignore=ignore)
    leaky, honest = (dtml.compare(data, MEMORY, groups=groups) for groups in (None, "patient_id"))
    assert leaky.validation_risks["1-NN"] < 0.05 < 0.3 < honest.validation_risks["1-NN"]
    assert np.mean(np.not_equal(*honest.out_of_fold("1-NN"))) > 0.3
    assert any("groups='patient_id'" in note for note in leaky.notes)
    assert not any("groups=" in note for note in honest.notes)
    assert set(np.unique(honest.test_groups, return_counts=True)[1]) == {5}
    assert dtml.cross_val_risk(MEMORY["1-NN"], data, dtml.k_fold(data, groups="patient_id")).mean > 0.3
    with pytest.raises(ValueError, match="Did you mean 'patient_id'"):
        dtml.compare(data, MEMORY, groups="patient id")


def test_an_identifier_is_known_without_its_name_and_a_date_is_none():
    data = dtml.read_table(patients().rename(columns={"patient_id": "pacjent"}))
    assert any("groups='pacjent'" in note for note in dtml.compare(data, MEMORY).notes)
    assert not any(
        "identifier" in note for note in dtml.compare(dtml.read_table(prices()), [dtml.Ridge()]).notes
    )


def test_a_learner_that_cannot_take_all_the_rows_keeps_its_tested_fit():
    class Small(dtml.Ridge):
        def fit(self, X, y):
            if len(X) > 80:
                raise ValueError("Too many rows. Use fewer.")
            return super().fit(X, y)

    result = dtml.compare(dtml.CurveProblem().sample(100), [Small()])
    with pytest.warns(dtml.FitWarning, match="75 training rows"):
        assert result.refit("Small") is result.models["Small"]


def test_a_groups_name_is_no_feature():
    result = dtml.compare(dtml.read_table(patients(int)), MEMORY, groups="patient_id")
    X = result.test.X.copy()
    X[:, -1] = X[::-1, -1]
    assert result.refit("1-NN").predict(X).tolist() == result.refit("1-NN").predict(result.test.X).tolist()


def test_groups_that_share_a_copy_stay_together():
    X = np.tile(np.random.default_rng(0).normal(size=(60, 3)), (2, 1))
    folds = dtml.k_fold((X, np.arange(120) % 2), groups=np.arange(120) // 3)
    assert not any(shared(X, *fold) for fold in folds)


def prices(order=slice(None), shops=1):
    walk = 100 + np.random.default_rng(0).normal(size=(shops, 240)).cumsum(axis=1)
    days = pd.date_range("2023", periods=240).strftime("%d/%m/%Y")
    frame = pd.DataFrame({"date": np.tile(days, shops), "day": np.tile(np.arange(240.0), shops) / 2})
    return frame.assign(price=walk.ravel()).iloc[order]


@pytest.mark.parametrize("ignore", [(), "date"])
@pytest.mark.parametrize("frame", [prices(), prices(slice(None, None, -1)), prices(shops=3)])
def test_rows_in_the_order_of_a_date_are_tested_on_the_future(frame, ignore):
    data, spans = dtml.read_table(frame, ignore=ignore), []

    class Spy:
        def fit(self, X, y):
            self.last = X[:, -1].max()

        def predict(self, X):
            spans.append(X[:, -1].min() - self.last)
            return np.zeros(len(X))

    result = dtml.compare(data, [Spy()])
    dtml.cross_val_risk(Spy(), data)
    assert len(spans) == 11
    assert min(spans) > 0
    assert len(result.test) == len(data) / 4
    train, test = dtml.split(data)
    assert train.column("day").max() < test.column("day").min()
    assert len(dtml.out_of_fold(dtml.Ridge(), data)) == len(data)


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%Y%m%d", "%Y-%m", "%m/%Y", "%b %Y", "%B %Y"])
def test_any_spelling_of_a_date_puts_rows_in_order(spelling):
    months = pd.date_range("2000", periods=60, freq="MS").strftime(spelling)
    text = "when,t,y\n" + "".join(f"{month},{t / 2},{t % 7}.5\n" for t, month in enumerate(months))
    data = dtml.read_table(io.StringIO(text))
    train, test = dtml.split(data)
    assert train.column("t").max() < test.column("t").min()
    assert [len(before) for before, _ in dtml.leave_one_out(data)] == list(range(1, 60))


def test_the_parts_of_a_comparison_remember_their_groups():
    train = dtml.compare(dtml.read_table(patients(int)), MEMORY, groups="patient_id").train
    for folds in (5, dtml.leave_one_out(train)[::5]):
        assert dtml.cross_val_risk(MEMORY["1-NN"], train, folds).mean > 0.3


def test_a_fold_for_each_row_keeps_copies_together():
    X = np.random.default_rng(0).normal(size=(40, 3))[[*range(40), 0, 1, 2]]
    assert len(dtml.k_fold((X, np.zeros(43)), 43)) == 40


def test_shuffled_dates_are_dealt_at_random():
    train, test = dtml.split(dtml.read_table(prices(np.random.default_rng(0).permutation(240))))
    assert train.column("day").max() > test.column("day").min()


def test_what_a_colleague_would_say():
    rng = np.random.default_rng(0)
    y, x = np.repeat(["no", "yes"], [170, 30]), rng.normal(size=200)

    def notes(**columns):
        data = dtml.read_table(pd.DataFrame({**columns, "y": y}))
        return " ".join(dtml.compare(data, [dtml.TreeClassifier(1, min_leaf=10)]).notes)

    assert notes(x=x + 3 * (y == "yes"), case_id=rng.permutation(200)) == ""
    assert "'Sample Number' looks like an identifier" in notes(**{"Sample Number": np.arange(200)})
    assert "leaks" in notes(x=x, **{"Sample Number": np.r_[np.arange(170), np.arange(30)]})  # each from 0
    assert "leak" in notes(x=x + 100 * (y == "yes"))
    assert "costs" in notes(x=x)
