import numpy as np
import pytest
from sklearn import feature_selection, linear_model

import dtml
from dtml import ForwardSelection, KNNClassifier, Pipeline


@pytest.mark.parametrize("seed", range(3))
def test_against_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 7)) @ rng.normal(size=(7, 7))
    y = X @ rng.normal(size=7) + 3 * rng.normal(size=60)
    folds, learner = dtml.k_fold((X, y), 3), dtml.LinearRegression()
    ours = ForwardSelection(learner, 3, folds).fit(X, y)
    for m in (1, 2, 3):
        theirs = feature_selection.SequentialFeatureSelector(
            linear_model.LinearRegression(),
            n_features_to_select=m,
            cv=folds,
            scoring="neg_mean_squared_error",
        ).fit(X, y)
        assert sorted(ours.selected_[:m]) == theirs.get_support(indices=True).tolist()
    assert ours.risks_[-1] == dtml.cross_val_risk(learner, (ours.transform(X), y), folds).mean


def test_the_learners_loss_chooses_the_column():
    # Column 0 misses a fifth of the Bs. Column 1 misses none, but flags two fifths of the As.
    y, turn = np.repeat(["A", "B"], 100), np.arange(200) % 5
    X = np.column_stack([(y == "B") & (turn > 0), (y == "B") | (turn < 2)])
    for loss, column in [(None, 0), ([[0, 1], [4, 0]], 1)]:
        assert ForwardSelection(dtml.CountingClassifier(loss=loss), 1).fit(X, y).selected_ == [column]


def test_its_own_risks_flatter_and_a_pipeline_does_not():
    own, honest = [], []
    for seed in range(4):
        data = np.random.default_rng(seed).normal(size=(60, 25)), np.arange(60) % 2
        selection = ForwardSelection(KNNClassifier(), 1, folds=3)
        own.append(selection.fit(*data).risks_[-1])
        honest.append(dtml.cross_val_risk(Pipeline([selection, KNNClassifier()]), data, 3).mean)
    assert np.mean(own) < 0.42 < np.mean(honest)


def test_ties_missing_cells_and_bad_input():
    X, y = np.repeat([[0, 0, np.nan], [1, 1, 1]], 10, axis=0), np.repeat([0, 1], 10)
    assert ForwardSelection(Pipeline([dtml.Impute(), KNNClassifier()])).fit(X, y).selected_.tolist() == [0, 1]
    with pytest.raises(ValueError, match="only 3 columns"):
        ForwardSelection(KNNClassifier(), 4).fit(X, y)
    with pytest.raises(TypeError, match="Add brackets"):
        ForwardSelection(KNNClassifier).fit(X, y)
