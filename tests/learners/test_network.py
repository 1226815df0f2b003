import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neural_network
from sklearn.exceptions import ConvergenceWarning

import dtml
from dtml import FitWarning, MLPClassifier, MLPRegressor
from dtml.learners.network import backward, forward, log_loss, unflatten
from tests.paths import along

QUERIES = np.random.default_rng(9).normal(size=(50, 2))
both = pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor])
tasks = pytest.mark.parametrize(
    ("kind", "shape"), [(MLPClassifier, "moons"), (MLPClassifier, "three_classes"), (MLPRegressor, "moons")]
)


def sample(kind, shape="three_classes", n=60, seed=0):
    X, y = dtml.gallery(shape).sample(n, seed)
    return (X, y) if kind is MLPClassifier else (X, np.sin(X[:, 0]) + (y == "A"))


def output(model, X=QUERIES):
    return getattr(model, "predict_proba", model.predict)(X)


def standardized(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


@pytest.mark.parametrize(("classes", "n_scores"), [(2, 1), (3, 3)])
@pytest.mark.parametrize("activation", ["tanh", "relu"])
@pytest.mark.parametrize("hidden", [[], [3], [4, 3, 2]])
def test_backpropagation_equals_finite_differences(classes, n_scores, activation, hidden):
    rng, sizes = np.random.default_rng(1), [2, *hidden, n_scores]
    codes = rng.choice(classes, len(QUERIES))
    theta = rng.normal(size=np.dot(np.add(sizes[:-1], 1), sizes[1:]))

    def loss_and_gradient(theta):
        layers = unflatten(theta, sizes)
        outputs = forward(layers, QUERIES, activation)
        losses, delta = log_loss(outputs[-1], codes, classes)
        return losses.mean(), backward(layers, outputs, delta / len(delta), activation)

    differences = [
        (loss_and_gradient(theta + nudge)[0] - loss_and_gradient(theta - nudge)[0]) / 2e-6
        for nudge in 1e-6 * np.eye(len(theta))
    ]
    assert_allclose(loss_and_gradient(theta)[1], differences, atol=1e-7)


@tasks
@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_from_the_same_start_it_takes_scikit_learns_steps(kind, shape, activation):
    X, y = sample(kind, shape)
    X, y = standardized(X), y if kind is MLPClassifier else standardized(y)
    ours = kind([5, 4], 0.01, weight_decay=0.3, epochs=40, activation=activation).fit(X, y)
    alpha, halved = (0.6, 1) if kind is MLPClassifier else (0.3, 2)  # its squared loss has a factor ½
    theirs = getattr(neural_network, kind.__name__)(hidden_layer_sizes=(5, 4), activation=activation)
    theirs.set_params(alpha=alpha, batch_size=60, learning_rate_init=0.01, epsilon=1e-10, max_iter=1)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        theirs.set_params(warm_start=True, n_iter_no_change=99).fit(X, y)
        theirs.coefs_, theirs.intercepts_ = map(list, zip(*ours.after(0).layers_, strict=True))
        theirs.set_params(max_iter=40).fit(X, y)
    assert_allclose(output(ours), output(theirs), atol=1e-4)
    assert_allclose(ours.history_[:-1], halved * np.array(theirs.loss_curve_[1:]), atol=1e-4)


def test_with_no_hidden_layer_it_is_logistic_regression():
    X, y = sample(MLPClassifier)
    X = standardized(X)
    model = MLPClassifier([], weight_decay=2, epochs=500).fit(X, y)
    assert model.converged_
    assert model.activations(X) == []
    assert_allclose(output(model), output(dtml.LogisticRegression(lam=2).fit(X, y)), atol=1e-6)


@both
def test_layers_and_activations_rebuild_the_prediction(kind):
    X, y = sample(kind, "moons")
    model = kind([4, 3], epochs=30).fit(X * [100, 0.1] + 7, y)
    new = np.random.default_rng(0).normal(size=(20_000, 2)) * [100, 0.1] + 7  # more than one block
    z = new
    for (W, b), theirs in zip(model.layers_[:-1], model.activations(new), strict=True):
        z = np.tanh(z @ W + b)
        assert_allclose(theirs, z, atol=1e-10)
    W, b = model.layers_[-1]
    f = (z @ W + b)[:, 0]
    expected = f if kind is MLPRegressor else np.column_stack([1 / (1 + np.exp(f)), 1 / (1 + np.exp(-f))])
    assert_allclose(output(model, new), expected, atol=1e-10)


@both
def test_one_fit_gives_every_epoch(kind):
    X, y = sample(kind)
    model, stops = kind(epochs=60).fit(X, y), [0, 1, 17, 60]
    for epochs, answers in zip(stops, along(model, "epochs", stops, QUERIES), strict=True):
        separate = kind(epochs=epochs).fit(X, y)
        assert_array_equal(answers, output(separate))
        assert_array_equal(model.after(epochs).history_, separate.history_)
        assert model.after(epochs).get_params() == separate.get_params()
    assert len(model.history_) == 61
    with pytest.raises(ValueError, match="at most 60"):
        model.after(61)
    with pytest.raises(ValueError, match="not been fitted"):
        kind().after(3)


@both
@pytest.mark.parametrize("seed", range(3))
def test_row_order_units_and_repeated_rows(kind, seed):
    (X, y), rng = sample(kind, seed=seed), np.random.default_rng(seed)
    order, counts = rng.permutation(60), rng.integers(1, 4, 60)
    model = kind(epochs=50)
    expected = output(model.fit(X, y))
    assert_allclose(output(model.fit(X[order], y[order])), expected, atol=1e-8)
    assert_allclose(output(model.fit(X * [1e6, 1e-6] + 5, y), QUERIES * [1e6, 1e-6] + 5), expected, atol=1e-6)
    repeated = output(model.fit(X.repeat(counts, axis=0), y.repeat(counts)))
    assert_allclose(output(model.fit(X, y, counts)), repeated, atol=1e-8)


@pytest.mark.parametrize("shape", ["moons", "three_classes"])
def test_the_names_of_labels_change_no_probability(shape):
    X, y = sample(MLPClassifier, shape)
    renamed = np.array([{"A": "z", "B": "y", "C": "x"}[label] for label in y])
    expected = output(MLPClassifier().fit(X, y))[:, ::-1]
    assert_allclose(output(MLPClassifier().fit(X, renamed)), expected, atol=1e-8)


def test_the_units_of_y_and_constant_columns():
    X, y = sample(MLPRegressor)
    expected = MLPRegressor(epochs=50).fit(X, y).predict(QUERIES)
    assert_allclose(
        (MLPRegressor(epochs=50).fit(X, 1e5 * y + 3).predict(QUERIES) - 3) / 1e5, expected, atol=1e-8
    )
    assert_allclose(MLPRegressor().fit(X, np.full(60, 0.1)).predict(QUERIES), 0.1)
    assert_allclose(MLPRegressor().fit([[1, 2]], [5]).predict(QUERIES), 5)
    flat = MLPClassifier(epochs=400).fit(np.full((4, 2), 0.1), list("aaab"))
    assert_allclose(output(flat), [[0.75, 0.25]] * 50, atol=1e-3)


@both
@pytest.mark.parametrize("activation", ["tanh", "relu"])
@pytest.mark.parametrize("rate", [1e3, 1e9, 1e300])
def test_a_huge_learning_rate_gets_one_clear_message_and_no_nan(kind, activation, rate):
    with pytest.warns(FitWarning, match="learning_rate=.* is too large") as caught:
        model = kind([8, 8], rate, epochs=50, activation=activation).fit(*sample(kind))
    assert len(caught) == 1
    assert not model.converged_
    assert np.isfinite(along(model, "epochs", [0, 1, 50], 100 * QUERIES)).all()
    assert np.isfinite(model.history_).all()


def test_scores_of_1000_and_0_give_a_finite_loss_and_gradient():
    losses, delta = log_loss(np.array([[1000.0, 0, 0]] * 2), np.array([0, 1]), 3)
    assert_allclose(losses, [0, 1000])
    assert_allclose(delta, [[0, 0, 0], [1, -1, 0]])


def test_a_short_run_is_not_converged_and_weight_decay_shrinks_the_weights():
    X, y = sample(MLPClassifier, "moons")
    assert not MLPClassifier(epochs=20).fit(X, y).converged_
    fits = [MLPClassifier(weight_decay=lam).fit(X, y) for lam in (0, 0.1, 1, 100)]
    sizes = [sum((W**2).sum() for W, _ in fit.layers_) for fit in fits]
    assert sizes == sorted(sizes, reverse=True)
    assert_allclose(output(fits[-1])[:, 0], np.mean(y == "A"), atol=1e-3)  # the biases are free


@pytest.mark.parametrize("seed", range(3))
def test_the_defaults_learn_curved_problems(seed):
    for kind, problem in [(MLPClassifier, dtml.gallery("rings")), (MLPRegressor, dtml.CurveProblem())]:
        assert 0 < problem.excess_risk(kind(random_state=seed).fit(*problem.sample(400, seed))) < 0.025


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"hidden": 0}, "hidden must be at least 1"),
        ({"hidden": [4, 2.5]}, "hidden must be a whole number"),
        ({"hidden": [9000, 9000]}, "limit is 400 MB"),
        ({"epochs": 10**9}, "limit is 400 MB"),
        ({"epochs": -1}, "epochs must be at least 0"),
        ({"learning_rate": 0}, "learning_rate must be"),
        ({"weight_decay": -1}, "weight_decay must be"),
        ({"activation": "ReLu"}, "'tanh', 'relu'"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        MLPClassifier(**settings).fit(*sample(MLPClassifier))


def test_progress_is_shown_only_when_asked(capsys):
    for progress in (False, True):
        MLPRegressor(epochs=5, progress=progress).fit(*sample(MLPRegressor))
        assert ("5/5" in capsys.readouterr().err) == progress
