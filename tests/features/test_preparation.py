"""One way from a table to a learner, whoever asks."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model, pipeline, preprocessing

import dtml

SHOPS = "shop,sold\n" + "north,yes\n" * 12 + "south,no\n" * 10 + "east,no\n" * 10 + "west,no\n" * 10
LINE = np.linspace(-1, 1, 40)[:, None]


def test_an_unseen_or_missing_category_is_not_the_commonest():
    data = dtml.read_table(io.StringIO(SHOPS))
    new = dtml.read_table(io.StringIO("shop,sold\nharbour,no\n?,no\nnorth,no\n"), like=data)
    for learner in (dtml.LogisticRegression(), dtml.NaiveBayes(), dtml.RandomForestClassifier()):
        assert dtml.prepared(learner, data).fit(data.X, data.y).predict(new.X).tolist() == ["no", "no", "yes"]


@pytest.mark.parametrize("learner", [dtml.LogisticRegression(), dtml.NaiveBayes(), dtml.KNNClassifier()])
def test_compare_prepares_as_prepared_does(learner):
    result = dtml.compare(dtml.load("penguins"), [learner], folds=0.3)
    ours = dtml.prepared(dtml.clone(learner), result.train).fit(result.train.X, result.train.y)
    theirs = result.models[type(learner).__name__]
    assert theirs.predict_proba(result.test.X) == pytest.approx(ours.predict_proba(result.test.X))


def test_every_shop_gets_a_column_and_no_name_does():
    rng = np.random.default_rng(0)
    shop = np.arange(1000) % 100
    columns = {"name": [f"n{i}" for i in range(1000)], "shop": [f"s{i}" for i in shop]}
    data = dtml.read_table(
        pd.DataFrame({**columns, "y": rng.normal(0, 10, 100)[shop] + rng.normal(size=1000)})
    )
    result = dtml.compare(data, [dtml.Ridge(0.01)])
    assert result.test_risks["Ridge"].mean < 2  # the noise is 1
    assert result.models["Ridge"].coef_.size == 101


@pytest.mark.parametrize(
    "learner",
    [
        dtml.LogisticRegression(),
        dtml.NaiveBayes(),
        dtml.Pipeline([dtml.Standardize(), dtml.LogisticRegression()]),
        dtml.Pipeline([preprocessing.StandardScaler(), dtml.LogisticRegression()]),
        pipeline.make_pipeline(preprocessing.StandardScaler(), linear_model.LogisticRegression()),
        pipeline.make_pipeline(preprocessing.OneHotEncoder(), linear_model.LogisticRegression()),
        dtml.Pipeline([dtml.OneHot(), dtml.LogisticRegression()]),
        dtml.BaggingClassifier(dtml.LDA(0.1), 2),
    ],
)
def test_codes_are_never_amounts(learner):
    shop = np.arange(200) % 8
    frame, y = pd.DataFrame({"shop": pd.Categorical(shop)}), np.where(shop % 2, "odd", "even")
    data = dtml.read_table(frame.assign(y=y))
    for given in (data, (frame, y)):
        assert dtml.cross_val_risk(learner, given).mean == 0
        assert dtml.learning_curve(learner, given, [150]).held_out[0] == 0
        assert (dtml.out_of_fold(learner, given) == y).all()
        assert dtml.compare(given, {"mine": learner}).test_risks["mine"].mean == 0
    assert "held-out risk 0.000" in dtml.explore(learner, data, n=[140]).caption


def test_a_frames_names_survive_split_and_compare():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)), columns=["a", "b"])
    data = frame, np.where(frame.a > 0, "p", "n")
    result = dtml.compare(data, [dtml.LDA(), dtml.NaiveBayes()])
    assert list(result.test[0].columns) == ["a", "b"]
    for model in (dtml.LDA().fit(*dtml.split(data)[0]), result.models["LDA"], result.refit("NaiveBayes")):
        with pytest.raises(ValueError, match="same order"):
            model.predict(frame[["b", "a"]])


@pytest.mark.parametrize("names", [("yes", "no"), ("Yes", "no "), ("Y", "No"), (1, 0)])
def test_labels_under_other_names_are_refused(names):
    model = dtml.LogisticRegression().fit(LINE, np.where(LINE[:, 0] > 0, "Yes", "No"))
    for judge in (dtml.held_out_risk, dtml.confusion_table, type(model).score):
        with pytest.raises(ValueError, match="knows only 'No', 'Yes'"):
            judge(model, LINE, np.where(LINE[:, 0] > 0, *names))


def test_a_rare_class_that_training_missed_counts_as_a_mistake():
    y = np.where(LINE[:, 0] > 0, "Yes", "No").astype(object)
    model = dtml.LogisticRegression().fit(LINE, y)
    y[:2] = "Maybe"
    assert dtml.held_out_risk(model, LINE, y).mean == pytest.approx(2 / 40)


class Nearest:
    def fit(self, X, y):
        self.x, self.y = X[:, 0], y

    def predict(self, X):
        return self.y[np.abs(X - self.x).argmin(axis=1)]


@pytest.mark.parametrize(
    ("y", "amounts"),
    [
        (100_000 + 500 * np.arange(200), True),
        (np.arange(200) % 7 / 2, True),
        (np.arange(200) % 2 * 1.0, False),
        (np.array([f"class {i % 50}" for i in range(200)]), False),
    ],
)
def test_everything_agrees_on_classes_or_amounts(y, amounts):
    X = np.random.default_rng(0).normal(size=(200, 1))
    data, loss = dtml.Dataset(X=X, y=y, feature_names=["x"]), "squared" if amounts else "zero_one"
    model = Nearest()
    model.fit(X[::-1], y)
    assert isinstance(dtml.compare(data, [Nearest()]).loss, dtml.SquaredLoss) == amounts
    assert dtml.cross_val_risk(Nearest(), data) == dtml.cross_val_risk(Nearest(), data, loss=loss)
    assert dtml.held_out_risk(model, X, y) == dtml.held_out_risk(model, X, y, loss)
    assert isinstance(dtml.CostForm(data).loss, dtml.LossMatrix) != amounts
    risk = dtml.explore(Nearest(), data, n=[100]).caption.partition("held-out risk ")[2].split()[0]
    assert (float(risk.replace(",", "")) > 1) == amounts


@pytest.mark.parametrize("y", [100_000 + 500 * np.arange(200), np.repeat([0, np.inf], 100)])
def test_prices_and_infinity_are_not_classes(y):
    with pytest.raises(ValueError, match=r"not classes|infinite"):
        dtml.TreeClassifier(2).fit(np.arange(200)[:, None], y)


def test_a_pipeline_inside_a_pipeline_is_reached_through_the_outer_steps():
    y, steps = np.abs(LINE[:, 0]), [dtml.Standardize(), dtml.Standardize(), dtml.TreeRegressor(2)]
    nested = dtml.Pipeline([steps[0], dtml.Pipeline(steps[1:])]).fit(100 + LINE, y)
    assert nested.predict(100 + LINE) == pytest.approx(dtml.TreeRegressor(2).fit(LINE, y).predict(LINE))
    assert dtml.tree_rules(nested) == dtml.tree_rules(dtml.TreeRegressor(2).fit(100 + LINE, y))


def test_columns_are_not_moved_under_a_learner_of_ones_own():
    credit = dtml.load("german_credit").select("purpose").rows(slice(100))
    with pytest.raises(ValueError, match=r"prepared.*data.X"):
        dtml.cross_val_risk(Nearest(), credit)


def test_a_minority_class_under_another_name_is_refused():
    high = LINE[:, 0] > -0.7
    for model in (dtml.TreeClassifier(), Nearest()):
        model.fit(LINE, high * 1)
        with pytest.raises(ValueError, match="-1"):
            dtml.held_out_risk(model, LINE, np.where(high, 1, -1))
