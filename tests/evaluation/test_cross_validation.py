import numpy as np
import pytest
from sklearn import linear_model, model_selection, neighbors, pipeline, preprocessing

import dtml

X, Y = dtml.gallery("moons", 1.5).sample(120)
FOLDS = dtml.k_fold((X, Y), 4)
WAVE = dtml.CurveProblem().sample(60)
COSTS = dtml.LossMatrix([[0, 5], [1, 0]], outcomes=["B", "A"])


class Mean:
    def fit(self, X, y):
        self.mean = np.mean(y)

    def predict(self, X):
        return np.full(len(X), self.mean)


def test_leaving_out_each_of_four_numbers():
    # The others' means are 11/3, 10/3, 3 and 2, so the misses are 8/3, 4/3, 0 and 4.
    data = np.zeros((4, 1)), np.array([1.0, 2, 3, 6])
    folds = dtml.leave_one_out(data)
    assert dtml.cross_val_risk(Mean(), data, folds, "squared").mean == pytest.approx(56 / 9)
    assert dtml.cross_val_risk(Mean(), data, folds, "absolute").mean == pytest.approx(2)
    with pytest.raises(ValueError, match="pass loss='squared'"):
        dtml.cross_val_risk(Mean(), data, folds)


def test_leave_one_out_of_least_squares_has_a_closed_form():
    design = np.column_stack([np.ones(60), WAVE[0]])
    hat = design @ np.linalg.pinv(design)
    press = np.mean(((WAVE[1] - hat @ WAVE[1]) / (1 - np.diag(hat))) ** 2)
    risk = dtml.cross_val_risk(dtml.LinearRegression(), WAVE, dtml.leave_one_out(WAVE))
    assert risk.mean == pytest.approx(press)


def test_a_pipeline_is_refitted_in_each_fold_as_scikit_learns_is():
    stretched = X * [1, 100]
    ours = dtml.Pipeline([dtml.Standardize(), dtml.KNNClassifier(7)])
    theirs = pipeline.make_pipeline(preprocessing.StandardScaler(), neighbors.KNeighborsClassifier(7))
    for method in ("predict_proba", "predict"):
        said = model_selection.cross_val_predict(theirs, stretched, Y, cv=FOLDS, method=method)
        mine = dtml.out_of_fold(ours, (stretched, Y), FOLDS, method)
        assert mine.tolist() == said.tolist() if method == "predict" else mine == pytest.approx(said)
    for learner in (ours, theirs):
        assert dtml.cross_val_risk(learner, (stretched, Y), FOLDS).mean == pytest.approx(np.mean(said != Y))
    cost = np.mean((said != Y) * np.where(Y == "B", 5, 1))
    assert dtml.cross_val_risk(ours, (stretched, Y), FOLDS, COSTS).mean == pytest.approx(cost)
    assert not hasattr(ours, "classes_")


def test_a_class_that_the_other_folds_lack():
    data = np.arange(7.0)[:, None], np.array(list("aaabccc"))
    learner, folds = dtml.KNNClassifier(1, loss=2 - 2 * np.eye(3)), dtml.leave_one_out(data)
    assert dtml.out_of_fold(learner, data, folds, "predict_proba")[3, 1] == 0
    apart = np.array([[0], [0.1], [0.3], [5], [9], [9.1], [9.3]]), data[1]
    assert dtml.cross_val_risk(learner, apart, folds).mean == pytest.approx(2 / 7)


def test_vectors_of_labels():
    data = dtml.MultiLabelProblem().sample(120)
    for loss in (None, dtml.SubsetLoss(), dtml.LabelRankLoss()):
        learner = dtml.BinaryRelevance(loss=loss)
        said = model_selection.cross_val_predict(learner, *data, cv=FOLDS)
        truth = (loss or dtml.HammingLoss())(data[1], said).mean()
        assert dtml.cross_val_risk(learner, data, FOLDS).mean == pytest.approx(truth)
    with pytest.raises(ValueError, match="one entry for each"):
        dtml.cross_val_risk(dtml.KNNClassifier(), data)


def test_the_validation_curve_is_scikit_learns():
    ks = [1, 3, 9, 25]
    curve = dtml.validation_curve(dtml.KNNClassifier(), (X, Y), "k", ks, FOLDS)
    scores = model_selection.validation_curve(
        neighbors.KNeighborsClassifier(), X, Y, param_name="n_neighbors", param_range=ks, cv=FOLDS
    )
    assert [curve.training, curve.held_out] == pytest.approx(1 - np.mean(scores, axis=2))
    assert "held-out risk" in repr(curve)


def test_the_learning_curve_ends_at_cross_validation():
    folds = dtml.k_fold(WAVE, 4)
    curve = dtml.learning_curve(dtml.Ridge(0.5), WAVE, [5, 45], folds)
    scores = model_selection.cross_validate(
        linear_model.Ridge(0.5), *WAVE, cv=folds, scoring="neg_mean_squared_error", return_train_score=True
    )
    assert curve.held_out[-1] == pytest.approx(-scores["test_score"].mean())
    assert curve.training[-1] == pytest.approx(-scores["train_score"].mean())


def test_the_learning_curve_of_a_mean_follows_its_formula():
    y = np.random.default_rng(0).normal(size=600)
    data, n = (np.zeros((600, 1)), (y - y.mean()) / y.std()), np.array([2, 4, 10])
    curves = [dtml.learning_curve(Mean(), data, n, 30, random_state=seed) for seed in range(20)]
    assert np.mean([curve.held_out for curve in curves], axis=0) == pytest.approx(1 + 1 / n, rel=0.1)
    assert np.mean([curve.training for curve in curves], axis=0) == pytest.approx(1 - 1 / n, rel=0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda h: dtml.cross_val_risk(type(h), (X, Y)), "Add brackets"),
        (lambda h: dtml.cross_val_risk(h, WAVE), "Use a regressor"),
        (lambda h: dtml.cross_val_risk(h, (X, Y), "five"), "folds must be"),
        (lambda h: dtml.cross_val_risk(h, (X, Y), [([0, 1], [1, 2])]), "also holds out"),
        (lambda h: dtml.cross_val_risk(h, (X[:50], Y[:50]), FOLDS), "from the same data"),
        (lambda h: dtml.out_of_fold(h, (X, Y), 0.25), "exactly once"),
        (lambda h: dtml.out_of_fold(h, (X, Y), method="decision_function"), "has no decision_function"),
        (lambda h: dtml.learning_curve(h, (X, Y), [500]), "from 1 to the 96"),
        (lambda h: dtml.validation_curve(h, (X, Y), "k", [3, 0]), "at k = 0"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(dtml.KNNClassifier())
