"""A model has one loss: every wrapper × learner × evaluator."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import base, ensemble, model_selection, naive_bayes, pipeline, preprocessing

import dtml

pytestmark = pytest.mark.filterwarnings("ignore::dtml.FitWarning")

COSTS = dtml.LossMatrix([[0, 1], [6, 0]], outcomes=["A", "B"])
UPPER = dtml.PinballLoss(0.9)
BLOBS, LINE = dtml.gallery("blobs"), dtml.CurveProblem(lambda x: 2 * x)
# Which loss a true risk takes is the question here, and a few hundred of its points answer that.
POINTS, MASS = (each[::61] for each in BLOBS.nodes)
BLOBS.nodes = POINTS, MASS / MASS.sum()


def scaled(learner):
    return dtml.Pipeline([dtml.Standardize(), learner])


def bagged(learner):
    regressor = base.is_regressor(learner)
    return (dtml.BaggingRegressor if regressor else dtml.BaggingClassifier)(learner, 5)


WRAPPERS = {
    "bare": lambda learner: learner,
    "pipeline": scaled,
    "bagging": bagged,
    "calibration": lambda learner: dtml.CalibratedClassifier(learner, folds=2),
    "search": lambda learner: dtml.GridSearch(learner, {}, folds=2),
    "their pipeline": lambda learner: pipeline.make_pipeline(preprocessing.StandardScaler(), learner),
    "their search": lambda learner: model_selection.GridSearchCV(learner, {}, cv=2),
    "nested": lambda learner: dtml.GridSearch(scaled(bagged(learner)), {}, folds=2),
}
LEARNERS = [
    dtml.KNNClassifier(15, loss=COSTS),
    dtml.TreeClassifier(2, loss=COSTS.matrix.tolist()),
    dtml.LogisticRegression(loss=COSTS),
    dtml.NaiveBayes(loss=COSTS),
    dtml.SVM(kernel="linear", loss=COSTS),
    dtml.LeastSquaresClassifier(loss=COSTS.matrix),
    dtml.AdaBoost(20, loss=COSTS),
    dtml.KNNRegressor(20, loss=UPPER),
    dtml.TreeRegressor(2, loss=UPPER),
    dtml.BayesianLinearRegression(loss=UPPER),
]
CASES = [
    pytest.param(wrap, learner, id=f"{name}-{type(learner).__name__}")
    for name, wrap in WRAPPERS.items()
    for learner in LEARNERS
    if not (name == "calibration" and learner.loss is UPPER)
]


@pytest.mark.parametrize(("wrap", "inner"), CASES)
def test_it_decides_by_its_learners_loss_and_every_evaluator_judges_by_it(wrap, inner):
    learner, amounts = wrap(inner), inner.loss is UPPER
    problem, loss = (LINE, UPPER) if amounts else (BLOBS, COSTS)
    data, (X, y) = problem.sample(200), problem.sample(300, 1)
    model = dtml.clone(learner).fit(*data)

    # The costs push its answers up, to B or to larger amounts, about as far as they push the bare learner's.
    blind = dtml.clone(inner, loss=None)
    answers = [dtml.clone(each).fit(*data).predict(X) for each in (learner, wrap(blind), inner, blind)]
    wrapped, wrapped_blind, bare, bare_blind = (np.mean(each if amounts else each == "B") for each in answers)
    assert wrapped - wrapped_blind > (bare - bare_blind) / 2 > 0.01

    by_hand = loss(y, model.predict(X)).mean()
    assert dtml.held_out_risk(model, X, y).mean == pytest.approx(by_hand)
    constant = loss(y, np.quantile(y, 0.9, method="inverted_cdf")).mean() if amounts else 1
    assert model.score(X, y) == pytest.approx(1 - by_hand / constant)
    assert problem.risk(model) == problem.risk(model.predict, loss)
    assert problem.excess_risk(model) == problem.excess_risk(model.predict, loss)

    (fold,) = folds = [(np.arange(100), np.arange(100, 200))]
    half = dtml.clone(learner).fit(data[0][fold[0]], data[1][fold[0]])
    by_hand = loss(data[1][fold[1]], half.predict(data[0][fold[1]])).mean()
    assert dtml.cross_val_risk(learner, data, folds).mean == pytest.approx(by_hand)
    assert dtml.GridSearch(learner, {}, folds).fit(*data).best_risk_ == pytest.approx(by_hand)
    assert repr(dtml.compare(data, [learner], folds=0.3).loss) == repr(loss)
    parts = dtml.approximation_estimation(learner, problem, [data], best=problem.bayes_rule(loss))
    assert parts.risk == pytest.approx(problem.risk(model, loss))


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
@pytest.mark.parametrize("learner", [LEARNERS[0], LEARNERS[4]], ids=["plug-in", "direct"])
def test_the_standard_view_shows_the_risk_under_the_learners_loss(wrap, learner):
    explorer = dtml.explore(wrap(learner), on=BLOBS, n=[80])
    shown = float(explorer.caption.partition("true risk ")[2].split()[0])
    assert shown == pytest.approx(
        BLOBS.risk(wrap(dtml.clone(learner)).fit(*BLOBS.sample(80)), COSTS), abs=0.006
    )


def test_a_wrappers_own_loss_comes_first_and_counts_once():
    X, y = BLOBS.sample(200)
    plain = dtml.BaggingClassifier(dtml.KNNClassifier(15, loss=COSTS), 5, loss="zero_one").fit(X, y)
    assert_array_equal(
        plain.predict(X), dtml.BaggingClassifier(dtml.KNNClassifier(15), 5).fit(X, y).predict(X)
    )
    for inside, outside in [(COSTS, None), (None, COSTS), (COSTS, COSTS)]:
        bag = dtml.BaggingClassifier(dtml.SVM(loss=inside), 5, loss=outside).fit(X, y)
        votes = np.mean([member.predict(X) == "B" for member in bag.models_], axis=0)
        assert_array_equal(bag.predict(X) == "B", votes > 0.5)
        assert bag.models_[0].loss.matrix.tolist() == COSTS.matrix.tolist()


def test_another_librarys_bagging_is_judged_by_the_costs_that_it_ignores():
    model = ensemble.BaggingClassifier(dtml.KNNClassifier(15, loss=[[0, 1], [6, 0]]), random_state=0)
    model.fit(*BLOBS.sample(100))
    assert BLOBS.risk(model) == BLOBS.risk(model.predict, COSTS)


@pytest.mark.parametrize("learner", [dtml.LogisticRegression(), dtml.SVM(), naive_bayes.GaussianNB()])
def test_a_data_sets_loss_decides_and_judges(learner):
    credit = dtml.load("german_credit").rows(slice(400))
    said = dtml.out_of_fold(learner, credit)
    risk = credit.loss(credit.y, said).mean()
    assert np.mean(said == "bad") > 0.42  # under 0/1 loss, far fewer
    assert dtml.cross_val_risk(learner, credit).mean == pytest.approx(risk)


def test_scores_out_of_fold_are_not_bent_by_a_data_sets_loss():
    credit = dtml.load("german_credit").rows(slice(200))
    svm = dtml.prepared(dtml.SVM(), credit)
    assert_allclose(
        *(dtml.out_of_fold(svm, data, 2, "decision_function") for data in (credit, (credit.X, credit.y)))
    )


def test_learners_with_different_losses_cannot_be_compared():
    with pytest.raises(ValueError, match="different losses"):
        dtml.compare(BLOBS.sample(60), [dtml.LDA(loss=COSTS), dtml.QDA(loss=[[0, 2], [1, 0]])])


@pytest.mark.parametrize("loss", [dtml.PinballLoss(0.1), UPPER, lambda y, a: np.maximum(9 * (y - a), a - y)])
def test_every_regressor_in_a_comparison_follows_the_costs(loss):
    problem, tau = dtml.CurveProblem(lambda x: 3 * x), getattr(loss, "tau", 0.9)
    learners = None if hasattr(loss, "tau") else [dtml.Ridge(0.1), dtml.KNNRegressor(20)]
    result, (X, y) = dtml.compare(problem.sample(400), learners, loss, folds=2), problem.sample(2000, 1)
    assert not result.refusals
    for name, model in result.models.items():
        for fit in (model, result.refit(name), dtml.clone(model).fit(*result.train)):
            assert np.mean(y <= fit.predict(X)) == pytest.approx(tau, abs=0.12), name
        assert dtml.held_out_risk(model, *result.test).mean == pytest.approx(result.test_risks[name].mean)


CREDIT = dtml.load("german_credit").rows(slice(200))
CLINIC = dtml.FiniteProblem([[6, 4], [9, 1]], inputs=[0, 1], outcomes=["well", "ill"])
UNNAMED = [[0, 1], [5, 0]]


@pytest.mark.parametrize(
    "attempt",
    [
        lambda loss: dtml.compare(CREDIT, [dtml.NaiveBayes()], loss).loss,
        lambda loss: dtml.cross_val_risk(dtml.NaiveBayes(), CREDIT, loss=loss),
        lambda loss: dtml.cross_val_risk(dtml.NaiveBayes(loss=loss), CREDIT),
        lambda loss: dtml.explore(dtml.NaiveBayes(loss=loss), CREDIT, n=[50]),
        lambda loss: dtml.held_out_risk(
            dtml.LDA(loss=CREDIT.loss).fit(CREDIT.X, CREDIT.y), CREDIT.X, CREDIT.y, loss
        ),
    ],
)
def test_unnamed_costs_that_a_data_set_lists_the_other_way_round_are_refused(attempt):
    with pytest.raises(ValueError, match="does not name its rows") as caught:
        attempt(UNNAMED)
    pasted = eval(str(caught.value).partition("loss=")[2])
    assert pasted("bad", "good") == 5
    attempt(pasted)
    attempt([[0, 1], [1, 0]])  # both readings agree


def test_prepared_points_them_out():
    with pytest.warns(dtml.FitWarning, match="does not name its rows"):
        dtml.prepared(dtml.SVM(loss=UNNAMED), CREDIT)


def test_unnamed_costs_that_a_problem_lists_the_other_way_round_are_refused():
    model = dtml.CountingClassifier(loss=UNNAMED).fit(*CLINIC.sample(100))
    for attempt in (lambda: CLINIC.bayes_risk(UNNAMED), lambda: CLINIC.risk(model)):
        with pytest.raises(ValueError, match=r"outcomes=\['well', 'ill'\]"):
            attempt()
    assert_allclose(CLINIC.bayes_risk([[0, 1], [1, 0]]), 0.25)


class Recording:
    """Its `loss` is a slot for the training loss, and no way to tell it the costs."""

    def __init__(self):
        self.loss = None

    def fit(self, X, y):
        self.model, self.loss = dtml.LDA().fit(X, y), 0.3

    def predict_proba(self, X):
        return self.model.predict_proba(X)

    def predict(self, X):
        return self.model.predict(X)


def test_another_use_of_the_name_loss_is_left_alone():
    risks = dtml.compare(BLOBS.sample(200), [dtml.LDA(), Recording()], COSTS).test_risks
    assert risks["Recording"] == risks["LDA"]
    rule = lambda X: 2 * X[:, 0]  # noqa: E731
    rule.loss = lambda w, X, y: 0
    assert LINE.risk(rule) == pytest.approx(0.09)


def test_a_shifted_learner_shows_its_line():
    model = dtml.compare(LINE.sample(100), [dtml.Pipeline([dtml.Ridge()])], UPPER).models["Ridge"]
    assert model.predict([[2]]) == pytest.approx(2 * model.coef_ + model.intercept_)
