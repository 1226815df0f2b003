import pickle
from itertools import product

import numpy as np
import pytest
from sklearn import base, model_selection, neighbors, svm

import dtml
from dtml import GridSearch

X, Y = dtml.gallery("moons", 1.5).sample(120)
NEW = dtml.gallery("moons", 1.5).sample(200, 1)
WAVE = dtml.CurveProblem().sample(120)
FOLDS = dtml.k_fold((X, Y), 3)
COSTS = dtml.LossMatrix([[0, 5], [1, 0]], outcomes=["B", "A"])
ABSTAIN = dtml.LossMatrix([[0, 1, 0.2], [1, 0, 0.2]], outcomes=["A", "B"], actions=["A", "B", "pass"])


def test_the_map_and_the_winner_are_scikit_learns():
    grid = {"C": [0.1, 1, 30], "gamma": [0.05, 1.0, 40.0]}
    ours = GridSearch(dtml.SVM(), grid, FOLDS).fit(X, Y)
    theirs = model_selection.GridSearchCV(svm.SVC(tol=1e-8), grid, cv=FOLDS).fit(X, Y)
    assert ours.risks_.ravel() == pytest.approx(1 - theirs.cv_results_["mean_test_score"])
    assert ours.best_params_ == theirs.best_params_
    assert ours.score(*NEW) == pytest.approx(theirs.score(*NEW))
    assert ours.table()[30, 0.05] == ours.risks_[2, 0]
    assert not hasattr(ours, "predict_proba")


@pytest.mark.parametrize(
    ("learner", "grid", "loss"),
    [
        (dtml.KNNClassifier(), {"k": [200, 9, 2], "weights": ["uniform", "distance"]}, COSTS),
        (dtml.KNNClassifier(), {"k": [3, 15]}, ABSTAIN),
        (dtml.TreeClassifier(), {"min_leaf": [1, 8], "max_depth": [1, 3, 6]}, COSTS),
        (dtml.TreeClassifier(), {"max_depth": [2, None]}, None),
        (dtml.LeastSquaresClassifier(), {"lam": [0.1, 300]}, COSTS),
        (dtml.RandomForestClassifier(), {"n_trees": [2, 5]}, COSTS),
        (dtml.AdaBoost(), {"n_rounds": [1, 4, 12]}, COSTS),
        (dtml.GradientBoostingClassifier(), {"n_rounds": [2, 9]}, COSTS),
        (dtml.KNNRegressor(), {"k": [1, 4, 20]}, dtml.PinballLoss(0.8)),
        (dtml.TreeRegressor(), {"max_depth": [1, 4]}, dtml.AbsoluteLoss()),
        (
            dtml.Pipeline([dtml.PolynomialFeatures(), dtml.Ridge()]),
            {"degree": [1, 5], "lam": [1e-3, 1]},
            None,
        ),
        (dtml.Pipeline([dtml.Standardize(), dtml.KNNClassifier()]), {"k": [1, 7]}, COSTS),
    ],
)
@pytest.mark.filterwarnings("ignore::dtml.FitWarning")
def test_shared_fits_give_what_a_fit_for_each_setting_gives(learner, grid, loss):
    inputs, y = WAVE if base.is_regressor(learner) else (X, Y)
    told, risks = ({} if loss is None else {"loss": loss}), []
    for values in product(*grid.values()):
        model = dtml.clone(learner, **told, **dict(zip(grid, values, strict=True)))
        held = [dtml.held_out_risk(model.fit(inputs[a], y[a]), inputs[b], y[b]).mean for a, b in FOLDS]
        risks.append(np.mean(held))
    assert GridSearch(learner, grid, FOLDS, loss).fit(inputs, y).risks_.ravel() == pytest.approx(risks)


def test_fit_on_training_and_choose_on_validation():
    train, validation = FOLDS[0]
    models = [neighbors.KNeighborsClassifier(k).fit(X[train], Y[train]) for k in (1, 9, 61)]
    risks = [1 - model.score(X[validation], Y[validation]) for model in models]
    search = GridSearch(dtml.KNNClassifier(), {"k": [1, 9, 61]}, FOLDS[:1], refit=False).fit(X, Y)
    assert search.risks_ == pytest.approx(risks)
    assert search.predict_proba(NEW[0]) == pytest.approx(models[np.argmin(risks)].predict_proba(NEW[0]))
    for refit, n in ((False, 90), (True, 120)):
        assert len(GridSearch(dtml.KNNClassifier(), {}, 0.25, refit=refit).fit(X, Y).best_model_.X_) == n


def test_another_librarys_probabilities_are_plugged_into_the_loss():
    theirs = GridSearch(neighbors.KNeighborsClassifier(), {"n_neighbors": [3, 15]}, FOLDS, COSTS).fit(X, Y)
    ours = GridSearch(dtml.KNNClassifier(loss=COSTS), {"k": [3, 15]}, FOLDS).fit(X, Y)
    assert theirs.risks_ == pytest.approx(ours.risks_)
    assert pickle.loads(pickle.dumps(theirs)).predict(NEW[0]).tolist() == ours.predict(NEW[0]).tolist()
    assert dtml.held_out_risk(ours, *NEW).mean == pytest.approx(COSTS(NEW[1], ours.predict(NEW[0])).mean())
    assert "pass" in ours.set_params(loss=ABSTAIN).predict(NEW[0])


def test_nested_cross_validation_is_scikit_learns():
    inner = dtml.k_fold((X[:80], Y[:80]), 4)
    ours = GridSearch(dtml.KNNClassifier(), {"k": [1, 5, 25]}, inner)
    theirs = model_selection.GridSearchCV(
        neighbors.KNeighborsClassifier(), {"n_neighbors": [1, 5, 25]}, cv=inner
    )
    risk = 1 - model_selection.cross_val_score(theirs, X, Y, cv=FOLDS).mean()
    assert dtml.cross_val_risk(ours, (X, Y), FOLDS).mean == pytest.approx(risk)
    assert 1 - model_selection.cross_val_score(ours, X, Y, cv=FOLDS).mean() == pytest.approx(risk)


def test_vectors_of_labels():
    data, loss = dtml.MultiLabelProblem().sample(120), dtml.FMeasureLoss()
    bases = [dtml.LogisticRegression(lam=1000), dtml.LogisticRegression(lam=1)]
    search = GridSearch(dtml.LabelPowerset(), {"learner": bases}, FOLDS, loss).fit(*data)
    learners = [dtml.LabelPowerset(base, loss=loss) for base in bases]
    scores = [model_selection.cross_val_score(learner, *data, cv=FOLDS).mean() for learner in learners]
    assert 1 - search.risks_ == pytest.approx(scores)
    assert search.score(*data) == pytest.approx(learners[np.argmax(scores)].fit(*data).score(*data))
    assert dtml.held_out_risk(search, *data).mean == pytest.approx(1 - search.score(*data))


def test_the_first_wins_a_tie_and_a_failure_is_passed_over(capsys):
    for depths in ([40, 50], [50, 40]):
        search = GridSearch(dtml.TreeClassifier(), {"max_depth": depths}).fit(X, Y)
        assert search.best_params_ == {"max_depth": depths[0]}
    assert not capsys.readouterr().err
    with pytest.warns(dtml.FitWarning, match="1 of the 2 settings failed.*k=0"):
        search = GridSearch(dtml.KNNClassifier(), {"k": [0, 5]}, progress=True).fit(X, Y)
    assert (search.risks_[0], search.best_params_) == (np.inf, {"k": 5})
    assert "10/10" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"grid": {"metrik": ["euclidean"]}}, "Did you mean 'metric'"),
        ({"grid": {"k": 5}}, "in a list"),
        ({"grid": {"k": []}}, "no values"),
        ({"grid": [1, 5]}, "must be a dict"),
        ({"grid": {"k": [0, -1]}}, "at least 1"),
        ({"grid": {}, "refit": False}, "needs one split"),
    ],
)
def test_mistakes_are_named(keywords, message):
    with pytest.raises((ValueError, TypeError), match=message):
        GridSearch(dtml.KNNClassifier(), **keywords).fit(X, Y)
