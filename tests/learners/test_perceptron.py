import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model

import dtml
from dtml import FitWarning, Perceptron


def separable(seed, gap=0.2):
    X = np.random.default_rng(seed).normal(size=(80, 3))
    score = X @ [0.6, -0.8, 0]
    return X[np.abs(score) > gap], np.sign(score[np.abs(score) > gap])


@pytest.mark.filterwarnings("ignore::dtml.FitWarning")
@pytest.mark.parametrize("shape", ["blobs", "three_classes"])
def test_against_scikit_learn(shape):
    (X, y), weights = dtml.gallery(shape).sample(50), np.linspace(1, 2, 50)
    ours = Perceptron(max_iter=7, shuffle=False).fit(X, y, weights)
    theirs = linear_model.Perceptron(max_iter=7, shuffle=False, tol=None).fit(X, y, sample_weight=weights)
    assert_allclose(ours.history_[-1], np.column_stack([theirs.intercept_, theirs.coef_]))


@pytest.mark.parametrize("seed", range(10))
def test_it_separates_within_the_mistake_bound(seed):
    X, y = separable(seed)
    model = Perceptron().fit(X, y)
    assert model.converged_
    assert_array_equal(model.predict(X), y)
    assert model.n_steps_ <= (1 + (X**2).sum(axis=1).max()) / 0.2**2


def test_each_recorded_step_corrects_the_recorded_mistake():
    X, y = separable(0)
    model = Perceptron().fit(X, y, np.arange(len(y)) % 3 > 0)
    signed = (y[:, None] * np.column_stack([np.ones(len(y)), X]))[model.mistakes_]
    assert len(signed) == model.n_steps_
    assert_allclose(np.diff(model.history_[:, 0], axis=0), signed)
    assert ((signed * model.history_[:-1, 0]).sum(axis=1) <= 0).all()


def test_overlapping_classes_give_the_mean_and_one_warning():
    with pytest.warns(FitWarning, match="no line separates") as caught:
        model = Perceptron(max_iter=5).fit(*dtml.gallery("blobs").sample(50))
    assert (len(caught), model.converged_, model.n_iter_) == (1, False, 5)
    assert_allclose(model.coef_, model.history_[1:, :, 1:].mean(axis=0))


def test_the_seed_matters_and_the_order_of_rows_does_not():
    X, y = separable(1)
    assert_array_equal(Perceptron().fit(X[::-1], y[::-1]).history_, Perceptron().fit(X, y).history_)
    assert_allclose(Perceptron().fit(X, -y).coef_, -Perceptron().fit(X, y).coef_)
    assert not np.allclose(Perceptron(random_state=1).fit(X, y).coef_, Perceptron().fit(X, y).coef_)


def test_a_full_history_does_not_change_the_fit():
    X, y = separable(0)
    whole = Perceptron(shuffle=False).fit(X, y)
    cut = Perceptron(shuffle=False).fit(np.pad(X, [(0, 0), (0, 99_996)]), y)
    assert cut.history_.size == 1_000_000
    assert len(cut.history_) < len(whole.history_)
    assert_allclose(cut.coef_[:, :3], whole.coef_)
