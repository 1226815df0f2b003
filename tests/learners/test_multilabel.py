import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import base, linear_model, metrics, model_selection, multioutput

import dtml
from dtml import BinaryRelevance, ClassifierChain, LabelPowerset

every_kind = pytest.mark.parametrize("kind", [BinaryRelevance, LabelPowerset, ClassifierChain])
LOSSES = [
    dtml.HammingLoss(),
    dtml.SubsetLoss(),
    dtml.FMeasureLoss(),
    dtml.LabelRankLoss(),
]
PROBLEM = dtml.MultiLabelProblem(0.6, slopes=[1, -1, 2, 0.5])
X, Y = PROBLEM.sample(150)
QUERIES, VECTORS, ORDER = np.linspace(-2, 2, 40)[:, None], dtml.label_vectors(4), [2, 0, 3, 1]
ORACLE = linear_model.LogisticRegression(C=0.5, tol=1e-10, max_iter=1000)


def test_binary_relevance_is_scikit_learns():
    theirs = multioutput.MultiOutputClassifier(ORACLE).fit(X, Y)
    mine = BinaryRelevance().fit(X, Y)
    assert_allclose(mine.predict_proba(QUERIES), np.array(theirs.predict_proba(QUERIES))[..., 1].T, atol=1e-6)
    assert_array_equal(mine.predict(QUERIES), theirs.predict(QUERIES))


def test_the_powerset_is_one_multi_class_problem():
    theirs = base.clone(ORACLE).fit(X, Y @ [8, 4, 2, 1])
    mine = LabelPowerset(dtml.LogisticRegression(), loss=dtml.SubsetLoss()).fit(X, Y)
    assert_allclose(mine.predict_joint(QUERIES)[:, theirs.classes_], theirs.predict_proba(QUERIES), atol=1e-5)
    assert_array_equal(mine.predict(QUERIES), VECTORS[theirs.predict(QUERIES)])


def test_a_chain_multiplies_scikit_learns_links_and_is_theirs_when_greedy():
    theirs = multioutput.ClassifierChain(ORACLE, order=ORDER).fit(X, Y)
    mine = ClassifierChain(order=ORDER).fit(X, Y)
    for column, y in zip(mine.predict_joint(QUERIES).T, VECTORS[:, ORDER], strict=True):
        links = [
            link.predict_proba(np.hstack([QUERIES, np.tile(y[:j], (40, 1))]))[:, y[j]]
            for j, link in enumerate(theirs.estimators_)
        ]
        assert_allclose(column, np.prod(links, axis=0), atol=1e-6)
    for loss in LOSSES[:3]:
        assert_array_equal(
            mine.set_params(inference="greedy", loss=loss).predict(QUERIES), theirs.predict(QUERIES)
        )


@every_kind
def test_one_fit_gives_the_bayes_prediction_under_its_joint_for_any_loss(kind):
    model = kind().fit(X, Y)
    p = model.predict_joint(QUERIES)
    assert_allclose(p.sum(axis=1), 1)
    assert_allclose(model.predict_proba(QUERIES), p @ VECTORS)
    for loss in LOSSES:
        assert_allclose(model.set_params(loss=loss).predict(QUERIES), loss.decide(p), atol=1e-11)
        assert model.score(X, Y) == pytest.approx(1 - loss(Y, model.predict(X)).mean())


def test_counting_recovers_the_worked_example_and_greedy_misses_its_mode():
    seen, x = np.repeat(dtml.label_vectors(3), [2, 4, 3, 0, 1, 0, 0, 0], axis=0), np.zeros((10, 1))
    chain = ClassifierChain(dtml.CountingClassifier(), order=[2, 0, 1])
    for model in (LabelPowerset(dtml.CountingClassifier()).fit(x, seen), chain.fit(x, seen)):
        said = [model.set_params(loss=loss).predict([[0]])[0].tolist() for loss in LOSSES[:3]]
        assert said == [[0, 0, 0], [0, 0, 1], [0, 1, 1]]
    assert chain.set_params(inference="greedy", loss=LOSSES[1]).predict([[0]]).tolist() == [[0, 1, 0]]


@pytest.mark.parametrize("seed", range(3))
def test_sampling_closes_in_on_exact_inference(seed):
    chain, queries = ClassifierChain(order=ORDER, n_samples=10_000, random_state=seed).fit(X, Y), QUERIES[::8]
    p = chain.predict_joint(queries)
    assert_allclose(chain.set_params(inference="sampled").predict_proba(queries), p @ VECTORS, atol=0.02)
    for loss in LOSSES:
        said = chain.set_params(loss=loss).predict(queries)
        assert (loss.conditional_risk(p, said) - loss.conditional_risk(p, loss.decide(p))).max() < 0.02


@pytest.mark.parametrize("seed", [0, None, np.random.default_rng(0)])
def test_a_sampled_prediction_depends_on_its_own_row_alone(seed):
    chain = ClassifierChain(inference="sampled", n_samples=7, random_state=seed).fit(X, Y)
    assert_array_equal(chain.predict_proba(QUERIES)[::-3], chain.predict_proba(QUERIES[::-3]))
    assert not np.array_equal(
        dtml.clone(chain, random_state=5).fit(X, Y).predict_proba(X), chain.predict_proba(X)
    )


@pytest.mark.parametrize(
    "model",
    [
        BinaryRelevance(),
        LabelPowerset(),
        *(ClassifierChain(inference=i) for i in ("exact", "sampled", "greedy")),
    ],
    ids=repr,
)
def test_a_long_table_is_predicted_like_a_short_one(model):
    short = model.set_params(loss=LOSSES[2]).fit(X, Y).predict(QUERIES)
    copies = 40 if model.get_params().get("inference") == "sampled" else 2000  # more than one block
    assert_array_equal(model.predict(np.tile(QUERIES, (copies, 1))), np.tile(short, (copies, 1)))


def test_many_labels_work_wherever_nothing_is_enumerated():
    kinds = np.random.default_rng(0).integers(2, size=(2, 70))
    x, wide = np.repeat([[-3.0], [3.0]], 20, axis=0), np.repeat(kinds, 20, axis=0)
    for model in (BinaryRelevance(), LabelPowerset(), ClassifierChain(inference="sampled")):
        model.fit(x, wide)
        for loss in LOSSES[:3]:
            assert_array_equal(model.set_params(loss=loss).predict([[-3], [3]]), kinds)
        with pytest.raises(ValueError, match=r"70 labels.*limit is 16 labels.*predict_proba"):
            model.predict_joint(x)
    for attempt in (
        lambda: ClassifierChain().fit(x, wide),
        lambda: model.set_params(inference="exact").predict(x),
    ):
        with pytest.raises(ValueError, match=r"limit is 16 labels. Use inference='sampled'"):
            attempt()
    with pytest.raises(ValueError, match="at most 762 rows"):
        BinaryRelevance().fit(x, wide[:, :16]).predict_joint(np.zeros((800, 1)))
    with pytest.raises(ValueError, match="the limit is 500"):
        BinaryRelevance(loss=LOSSES[2]).fit(x, np.ones((40, 501))).predict(x)


@every_kind
@pytest.mark.parametrize("learner", [None, ORACLE], ids=["ours", "theirs"])
def test_labels_that_never_vary(kind, learner):
    eta = kind(learner).fit(X, np.column_stack([np.ones(150), Y[:, 0], np.zeros(150)])).predict_proba(QUERIES)
    assert_allclose(eta[:, [0, 2]], [[1, 0]] * 40)
    assert kind(learner).fit(X[:1], [[1, 0]]).predict([[5]]).tolist() == [[1, 0]]
    assert kind(learner).fit(X, Y[:, :1]).predict(QUERIES).shape == (40, 1)


@every_kind
def test_the_estimator_contract(kind):
    nonsense = {name: object() for name in inspect.signature(kind).parameters}
    assert vars(kind(**nonsense)) == kind(**nonsense).get_params() == nonsense
    learner = dtml.LogisticRegression()
    model = kind(learner)
    assert model.fit(X, Y) is model
    assert not hasattr(learner, "coef_")
    expected = model.predict_joint(QUERIES)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_joint(QUERIES), expected)
    for copy in (dtml.clone(model), base.clone(model)):
        with pytest.raises(ValueError, match="not been fitted"):
            copy.predict(X)
        copy.fit(X[:30], Y[:30, :2])
        assert_allclose(
            copy.fit(X[::-1].tolist(), Y[::-1].tolist()).predict_joint(QUERIES), expected, atol=1e-8
        )
    assert_allclose(model.fit(pd.DataFrame(X), pd.DataFrame(Y == 1)).predict_joint(QUERIES), expected)


def test_the_default_powerset_takes_a_class_for_nearly_every_row():
    rng = np.random.default_rng(0)
    many_X, many_Y = rng.normal(size=(150, 200)), rng.integers(2, size=(150, 9))
    model = LabelPowerset(loss=dtml.SubsetLoss()).fit(many_X, many_Y)
    assert len(model.vectors_) > 120
    assert model.score(many_X, many_Y) > 0.9


@every_kind
def test_a_weight_counts_a_row_that_many_times(kind):
    weights = np.arange(150) % 3
    repeated = kind().fit(X.repeat(weights, axis=0), Y.repeat(weights, axis=0))
    assert_allclose(
        kind().fit(X, Y, weights).predict_joint(QUERIES), repeated.predict_joint(QUERIES), atol=1e-7
    )
    assert repeated.score(X, Y, weights) == pytest.approx(
        1 - metrics.hamming_loss(Y, repeated.predict(X), sample_weight=weights)
    )


@every_kind
def test_inside_scikit_learn(kind):
    model = kind(loss=dtml.SubsetLoss())
    own = model_selection.cross_val_score(model, X, Y, cv=2, error_score="raise")
    assert_allclose(own, model_selection.cross_val_score(model, X, Y, cv=2, scoring="accuracy"))


@every_kind
def test_missing_values_are_the_learners_affair(kind):
    holes = np.where(X > 1.8, np.nan, X)
    with pytest.raises(ValueError, match=r"is missing.*Impute"):
        kind().fit(holes, Y)
    model = kind(dtml.Pipeline([dtml.Impute(), dtml.LogisticRegression()])).fit(holes, Y)
    assert model.score(holes, Y) > 0.65


@pytest.mark.parametrize("kind", [BinaryRelevance, ClassifierChain])
def test_progress_is_shown_only_when_asked(kind, capsys):
    kind().fit(X, Y).predict(X)
    assert capsys.readouterr().err == ""
    kind(progress=True).fit(X, Y)
    assert capsys.readouterr().err != ""


@every_kind
@pytest.mark.parametrize(
    ("keywords", "y", "message"),
    [
        ({}, Y[:, 0], "use an ordinary classifier"),
        ({}, [["fox"], ["fox", "deer"]] * 75, "a table of 0s and 1s"),
        ({}, 2 * Y - 1, "only 0 and 1"),
        ({}, Y[1:], "each of the 150 rows"),
        ({}, Y[:, :0], "a 0 or a 1 for each label"),
        ({}, np.where(Y, 1, np.nan), r"y\[\d+, \d\] is missing"),
        ({"loss": "hamming"}, Y, r"HammingLoss\(\)"),
        ({"learner": dtml.SVM()}, Y, "with predict_proba"),
        ({"learner": BinaryRelevance()}, Y, "an ordinary classifier"),
        ({"learner": dtml.LDA}, Y, "Add brackets"),
    ],
)
def test_bad_input_is_named(kind, keywords, y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        kind(**keywords).fit(X, y)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"inference": "sample"}, "Did you mean 'sampled'"),
        ({"inference": "greedy"}, "gives no probabilities"),
        ({"n_samples": 0}, "at least 1"),
        ({"inference": "sampled", "n_samples": 10**9}, "Lower n_samples"),
        ({"order": [0, 1, 1, 2]}, "each of the columns 0 to 3 once"),
    ],
)
def test_a_chains_bad_keywords_are_named(keywords, message):
    with pytest.raises(ValueError, match=message):
        ClassifierChain(**keywords).fit(X, Y).predict_proba(X)
