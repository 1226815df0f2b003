"""Fit + predict, against scikit-learn solving the same problem. Both check their inputs."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from statistics import geometric_mean
from typing import Any

import numpy as np
from sklearn import ensemble, linear_model, naive_bayes, neighbors, neural_network, svm, tree

import dtml
from benchmarks.timing import interleaved, seconds, verdict
from dtml.base.checks import Array
from dtml.plots.classes import grid

LAMS = np.geomspace(1e3, 1e-3, 100)
EPOCHS, WIDTH, RATE = 200, 32, 0.01


class Path:
    """Regress the 0/1 labels at 100 values of λ, and classify with the last. `solve` gives (100, d)."""

    def __init__(self, solve: Callable[[Array, Array], Any]) -> None:
        self.solve = solve

    def fit(self, X: Array, y: Array) -> "Path":
        self.centre, self.level = X.mean(axis=0), y.mean()
        self.weights = np.asarray(self.solve(X - self.centre, y - self.level))[-1]
        return self

    def predict(self, X: Array) -> Array:
        return np.asarray((X - self.centre) @ self.weights + self.level > 0.5)


def their_ridge_path(X: Array, y: Array) -> Any:
    return linear_model.ridge_regression(X, np.tile(y[:, None], len(LAMS)), LAMS, solver="svd")


def their_lasso_path(X: Array, y: Array) -> Any:
    return linear_model.lasso_path(X, y, alphas=LAMS / (2 * len(X)))[1].T


TARGETED = {
    "k-NN, k = 15": (dtml.KNNClassifier(k=15), neighbors.KNeighborsClassifier(15)),
    "full tree": (dtml.TreeClassifier(), tree.DecisionTreeClassifier(random_state=0)),
    "forest of 100": (dtml.RandomForestClassifier(100), ensemble.RandomForestClassifier(100, random_state=0)),
    "AdaBoost, 200 stumps": (
        dtml.AdaBoost(200),
        ensemble.AdaBoostClassifier(n_estimators=200, random_state=0),
    ),
    "gradient boosting, 100 of depth 3": (
        dtml.GradientBoostingClassifier(100, max_depth=3),
        ensemble.GradientBoostingClassifier(n_estimators=100, max_depth=3, random_state=0),
    ),
    "RBF SVM, C = 1": (dtml.SVM(C=1), svm.SVC(C=1)),
    "RBF SVM, C = 1e4": (dtml.SVM(C=1e4), svm.SVC(C=1e4)),
    "linear SVM, C = 10": (dtml.SVM(C=10, kernel="linear"), svm.SVC(C=10, kernel="linear")),
    "logistic regression": (dtml.LogisticRegression(lam=0.5), linear_model.LogisticRegression(C=1)),
}
REPORTED = {
    "naive Bayes": (dtml.NaiveBayes(), naive_bayes.GaussianNB()),
    "ridge path, 100 λ": (Path(lambda X, y: dtml.Ridge().fit(X, y).coef_path(LAMS)), Path(their_ridge_path)),
    "lasso path, 100 λ": (
        Path(lambda X, y: dtml.Lasso(LAMS[-1]).fit(X, y).coef_path(LAMS)),
        Path(their_lasso_path),
    ),
    "network, 200 epochs": (
        dtml.MLPClassifier(hidden=WIDTH, learning_rate=RATE, epochs=EPOCHS, activation="tanh"),
        # Whole-sample steps and no early stop, as ours.
        neural_network.MLPClassifier(
            (WIDTH,),
            "tanh",
            batch_size=10**6,
            learning_rate_init=RATE,
            max_iter=EPOCHS,
            n_iter_no_change=EPOCHS,
            random_state=0,
        ),
    ),
    "gradient boosting, against histograms": (
        dtml.GradientBoostingClassifier(100, max_depth=3),
        ensemble.HistGradientBoostingClassifier(max_iter=100, max_depth=3, min_samples_leaf=1),
    ),
    "linear SVM, against LinearSVC": (
        dtml.SVM(C=10, kernel="linear"),
        svm.LinearSVC(C=10, loss="hinge", random_state=0),
    ),
}


def classroom() -> tuple[Array, ...]:
    """What to fit, what to predict against the clock, and what to measure accuracy on."""
    moons = dtml.gallery("moons")
    (X, y), (X_test, y_test) = moons.sample(300, 0), moons.sample(10_000, 1)
    return X, (y == "B").astype(int), grid(moons.bounds), X_test, y_test == "B"


def spambase() -> tuple[Array, ...]:
    data = dtml.load("spambase")
    train, test = dtml.split(data, [3000 / len(data), 1 - 3000 / len(data)])
    scale = dtml.Standardize().fit(train.X).transform
    return scale(train.X), (train.y == "spam").astype(int), scale(test.X), scale(test.X), test.y == "spam"


def chosen(pairs: dict[str, Any], words: Sequence[str]) -> dict[str, Any]:
    return {name: pair for name, pair in pairs.items() if not words or any(word in name for word in words)}


def fit_and_predict(model: Any, X: Array, y: Array, X_new: Array) -> None:
    model.fit(X, y).predict(X_new)


def main(words: Sequence[str]) -> None:
    warnings.filterwarnings("ignore", module="sklearn")  # its network and LinearSVC report their caps
    for data, mean_target, worst_target in ((classroom, 0.8, 3), (spambase, 1.2, 8)):
        X, y, X_new, X_test, y_test = data()
        print(f"{data.__name__:38}{'dtml':>9}{'sklearn':>10}{'ratio':>7}   accuracy: dtml, sklearn")
        ratios = []
        for name, pair in chosen(TARGETED | REPORTED, words).items():
            tasks = [partial(fit_and_predict, model, X, y, X_new) for model in pair]
            warm_up = sum(map(seconds, tasks))
            ours, theirs = interleaved(tasks, rounds=int(np.clip(2 / warm_up, 3, 21)))
            accuracy = ", ".join(f"{np.mean(model.predict(X_test) == y_test):.3f}" for model in pair)
            times = f"{1000 * ours:6.1f} ms{1000 * theirs:7.1f} ms{ours / theirs:7.2f}"
            print(f"{name:38}{times}   {accuracy}", flush=True)
            ratios += [ours / theirs] if name in TARGETED else []
        if len(ratios) == len(TARGETED):
            verdict("geometric mean of the first nine", geometric_mean(ratios), mean_target)
            verdict("worst of them", max(ratios), worst_target)
        print()
