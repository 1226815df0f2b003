"""A fit is whole or it is not there, a copy has none, and a row of weight 0 shapes nothing."""

import inspect
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble, model_selection, pipeline, preprocessing

import dtml

pytestmark = pytest.mark.filterwarnings("ignore::dtml.FitWarning")

X, Y = dtml.gallery("blobs").sample(60)
QUICK = {"n_trees": 3, "n_models": 3, "n_rounds": 3, "epochs": 3, "max_iter": 20}
WRAPPERS = [
    dtml.Pipeline([dtml.Standardize(), dtml.PCA(2), dtml.LogisticRegression()]),
    dtml.Pipeline(
        [preprocessing.StandardScaler(), dtml.Pipeline([dtml.Discretize(), dtml.NaiveBayes("all")])]
    ),
    dtml.Pipeline([dtml.ForwardSelection(dtml.LDA(), 1, folds=2), dtml.KNNClassifier()]),
    dtml.GridSearch(dtml.Pipeline([dtml.Standardize(), dtml.KNNClassifier()]), {"k": [9, 1]}, folds=2),
    dtml.GridSearch(ensemble.ExtraTreesClassifier(3, random_state=0), {}, folds=2, loss=[[0, 1], [2, 0]]),
    dtml.GridSearch(dtml.Ridge(), {"lam": [10, 1]}, folds=2, loss="absolute"),
]


def every_learner():
    for name in dtml.__all__:
        kind = getattr(dtml, name)
        if inspect.isclass(kind) and hasattr(kind, "predict") and kind is not dtml.GridSearch:
            yield kind(**{key: value for key, value in QUICK.items() if key in kind().get_params()})


def outcomes(model, labels):
    if hasattr(model, "predict_joint"):
        return np.column_stack([labels == "A", X[:, 0] > 0])
    return X[:, 0] + (labels == "A") if model.__sklearn_tags__().estimator_type == "regressor" else labels


def interrupted(call, after):
    """Press Ctrl+C at this line of the package. Returns how many lines ran."""
    lines = 0

    def trace(frame, event, _):
        nonlocal lines
        module = frame.f_globals.get("__name__", "")
        if not module.startswith("dtml.") or module == "dtml.base.estimator":
            return None
        lines += event == "line"
        if (
            lines == after and not frame.f_code.co_flags & inspect.CO_GENERATOR
        ):  # which may be being discarded
            raise KeyboardInterrupt
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        call()
    finally:
        sys.settrace(before)
    return lines


@pytest.mark.parametrize("learner", [*every_learner(), *WRAPPERS], ids=lambda learner: type(learner).__name__)
def test_an_interrupted_refit_leaves_the_old_model(learner):
    model = dtml.clone(learner).fit(X, outcomes(learner, Y))
    said, other = model.predict(X), (5 - 3 * X[::-1], outcomes(learner, np.where(Y == "A", "C", "A")))
    total, stopped = interrupted(lambda: dtml.clone(learner).fit(*other), -1), 0
    for after in np.linspace(1, total, 12).astype(int):
        try:
            interrupted(lambda: model.fit(*other), after)
            model.fit(X, outcomes(learner, Y))
        except KeyboardInterrupt:
            stopped += 1
        assert_array_equal(model.predict(X), said)
    assert stopped >= 5


def test_a_failed_refit_restores_another_librarys_nested_steps():
    model = dtml.Pipeline([pipeline.make_pipeline(preprocessing.StandardScaler()), dtml.LDA()]).fit(X, Y)
    before = model.predict_proba(X)
    with pytest.raises(ValueError, match="each of the 60 rows"):
        model.fit(10 * X + 50, Y[:-1])
    assert_array_equal(model.predict_proba(X), before)


def test_a_refused_first_fit_leaves_none():
    model = dtml.Pipeline([dtml.Standardize(), dtml.QDA()])
    with pytest.raises(ValueError, match="shrinkage"):
        model.fit(np.c_[X, Y == "A"], Y)
    with pytest.raises(ValueError, match="not been fitted"):
        model.predict(np.c_[X, Y == "A"])


@pytest.mark.parametrize("learner", WRAPPERS)
def test_a_row_of_weight_0_shapes_no_step_of_a_wrapper(learner):
    y, kept = outcomes(learner, Y), np.arange(60) % 4 > 0
    weighted = dtml.clone(learner).fit(np.where(kept[:, None], X, 1000), y, kept)
    dropped = dtml.clone(learner).fit(X[kept], y[kept])
    method = "predict_proba" if hasattr(dropped, "predict_proba") else "predict"
    assert_allclose(getattr(weighted, method)(X), getattr(dropped, method)(X))


def test_weights_count_in_a_searchs_risks():
    X, y, folds = [[0], [0], [0], [0]], [1.0, 3.0, 0.0, 6.0], [([0, 1], [2, 3])]
    search = dtml.GridSearch(dtml.Ridge(), {}, folds).fit(X, y, [3, 1, 1, 2])
    assert search.best_risk_ == pytest.approx((1.5**2 + 2 * 4.5**2) / 3)


class Hoarder:
    """A student's 1-NN that adds each sample to the ones before."""

    def __init__(self, scale=1):
        self.scale, self.rows, self.labels, self.note = scale, [], [], "plain"

    def fit(self, X, y):
        self.rows += list(X)
        self.labels += list(y)
        return self

    def predict(self, X):
        return np.array(self.labels)[np.linalg.norm(X[:, None] - self.rows, axis=2).argmin(axis=1)]


class Renamed(Hoarder):
    def __init__(self, k=1):
        self.n_neighbours, self.rows, self.labels = k, [], []


class Holder:
    def __init__(self, model=None):
        self.model, self.cut, self.columns = model, None, []

    def fit(self, X, y):
        self.model.fit(X, y)
        return self

    def predict(self, X):
        return self.model.predict(X)


@pytest.mark.parametrize(
    "learner",
    [
        Hoarder(),
        Renamed(),
        Holder(ensemble.RandomForestClassifier(10, warm_start=True, random_state=0)),
        ensemble.RandomForestClassifier(10, warm_start=True, random_state=0),
        pipeline.make_pipeline(ensemble.RandomForestClassifier(10, warm_start=True, random_state=0)),
        dtml.Pipeline([dtml.Standardize(), Hoarder()]),
    ],
)
def test_a_copy_forgets_the_fit(learner):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(100, 3)), rng.choice(["a", "b"], 100)
    fresh = dtml.cross_val_risk(learner, noise).mean
    assert dtml.cross_val_risk(dtml.clone(learner).fit(*noise), noise).mean == fresh > 0.3


def test_a_copy_keeps_what_was_set_by_hand():
    learner = Hoarder(2)
    learner.note = "changed"
    assert (dtml.clone(learner).scale, dtml.clone(learner).note) == (2, "changed")
    holder = Holder(dtml.KNNClassifier())
    holder.model.k, holder.cut, holder.columns = 3, 1.5, [0]
    assert [(copy := dtml.clone(holder)).model.k, copy.cut, copy.columns] == [3, 1.5, [0]]


def test_a_class_that_does_not_store_its_keywords_is_still_copied():
    class Named(Hoarder):
        def __init__(self, scale="double"):
            super().__init__({"double": 2}[scale])

    assert dtml.clone(Named()).scale == 2


def test_the_parameters_of_a_wrapped_learner_can_be_reached():
    knn = dtml.KNNClassifier()
    bag = dtml.BaggingClassifier(knn, 3)
    assert bag.get_params()["learner__k"] == 5
    assert "learner__k" not in bag.get_params(deep=False)
    grid = {"learner__k": [1, 25]}
    theirs = model_selection.GridSearchCV(bag, grid, cv=2).fit(X, Y)
    assert theirs.best_estimator_.learner.k == theirs.best_params_["learner__k"]
    for learner in (bag, dtml.Pipeline([dtml.Standardize(), bag])):
        assert len(set(dtml.GridSearch(learner, grid, folds=2).fit(X, Y).risks_)) == 2
    assert knn.k == 5
    with pytest.raises(ValueError, match="'kk'"):
        bag.set_params(learner__kk=1)
