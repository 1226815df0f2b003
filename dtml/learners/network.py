"""Multilayer networks: a linear model on features that are learned with it, by backpropagation."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np

from dtml.base.checks import Array, Seed, as_generator, check_choice, check_count, check_number
from dtml.base.estimator import Estimator, warn
from dtml.base.memory import WORKING, blocks, check_memory
from dtml.base.progress import with_progress
from dtml.features.preprocessing import centre_and_scale
from dtml.learners.supervised import PlugInClassifier, Regressor, log_softmax, softmax

Layers = list[tuple[Array, Array]]  # each layer's weights (inputs, units) and biases (units,)

# Each activation z = g(a), and its derivative g′(a) in terms of z, which the forward pass has kept.
ACTIVATIONS: dict[str, tuple[Any, Any]] = {
    "tanh": (np.tanh, lambda z: 1 - z**2),
    "relu": (lambda a: np.maximum(a, 0), lambda z: z > 0),
}
BLOCK = 2**16  # activations computed at a time when predicting
RUNAWAY = 1e12  # the objective starts near 1 for each example, so a fit that gets here is lost


def forward(layers: Layers, X: Array, activation: str) -> list[Array]:
    """What each layer puts out, with a row per example: X itself, the hidden layers, and the scores."""
    g, outputs = ACTIVATIONS[activation][0], [X]
    for W, b in layers[:-1]:
        outputs.append(g(outputs[-1] @ W + b))
    W, b = layers[-1]
    return [*outputs, outputs[-1] @ W + b]


def backward(layers: Layers, outputs: list[Array], delta: Array, activation: str) -> Layers:
    """The loss's gradient for every layer, given `delta`, its derivative with respect to the scores."""
    slope, gradients = ACTIVATIONS[activation][1], []
    for k in reversed(range(len(layers))):
        gradients.append((outputs[k].T @ delta, delta.sum(axis=0)))
        if k > 0:  # the chain rule: back through the weights, and then through the activation
            delta = np.dot(delta, layers[k][0].T) * slope(outputs[k])
    return gradients[::-1]


class _Adam:
    """Gradient descent in which each parameter's step is its recent mean gradient over its recent size."""

    def __init__(self, size: int) -> None:
        self.mean, self.square, self.steps = np.zeros(size), np.zeros(size), 0

    def direction(self, gradient: Array) -> Array:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.001 * (gradient**2 - self.square)
        # Both running averages began at 0, and these divisions make up for that.
        mean, square = self.mean / (1 - 0.9**self.steps), self.square / (1 - 0.999**self.steps)
        return -mean / (np.sqrt(square) + 1e-8)


def _flatten(layers: Layers) -> Array:
    """All the parameters as one vector θ."""
    return np.concatenate([part.ravel() for layer in layers for part in layer])


def _unflatten(theta: Array, sizes: Sequence[int]) -> Layers:
    layers, start = [], 0
    for inputs, units in pairwise(sizes):
        end = start + inputs * units
        layers.append((theta[start:end].reshape(inputs, units), theta[end : end + units]))
        start = end + units
    return layers


def _random_start(sizes: Sequence[int], rng: np.random.Generator) -> Array:
    """Hidden units that start alike stay alike, so they start at random, with sums of about ±1.

    The last layer starts at 0, which favours no class.
    """
    layers = [
        (rng.normal(0, inputs**-0.5, (inputs, units)), rng.normal(0, inputs**-0.5, units))
        for inputs, units in pairwise(sizes[:-1])
    ]
    return _flatten([*layers, (np.zeros(sizes[-2:]), np.zeros(sizes[-1]))])


class _Network(Estimator, ABC):
    hidden: int | Sequence[int]
    learning_rate: float
    weight_decay: float
    epochs: int
    activation: str
    random_state: Seed
    progress: bool

    @abstractmethod
    def _surrogate(self, scores: Array, targets: Array) -> tuple[Array, Array]:
        """Each example's training loss, (n,), and its derivative with respect to the scores."""

    def _objective(self, theta: Array, X: Array, targets: Array, weights: Array) -> tuple[float, Array]:
        """(Σ loss + λ Σ W²) / n, and its gradient."""
        layers, lam, n = _unflatten(theta, self._sizes), self.weight_decay, weights.sum()
        outputs = forward(layers, X, self._activation)
        losses, delta = self._surrogate(outputs[-1], targets)
        gradients = backward(layers, outputs, weights[:, None] * delta, self._activation)
        for (W, _), (gradient, _) in zip(layers, gradients, strict=True):
            gradient += 2 * lam * W
        value = weights @ losses + lam * sum(np.vdot(W, W) for W, _ in layers)
        return float(value / n), _flatten(gradients) / n

    def _train(self, X: Array, targets: Array, weights: Array, n_scores: int) -> None:
        self._check_settings(len(X), X.shape[1], n_scores)
        self._centre, self._scale = centre_and_scale(X, weights)
        X = (X - self._centre) / self._scale

        theta = _random_start(self._sizes, as_generator(self.random_state))
        value, gradient = self._objective(theta, X, targets, weights)
        self._thetas, history, adam = [theta], [value], _Adam(len(theta))
        with np.errstate(over="ignore", invalid="ignore"):  # the test in the loop catches an overflow
            for _ in with_progress(range(self.epochs), self.progress, "epochs"):
                theta = theta + self.learning_rate * adam.direction(gradient)
                value, gradient = self._objective(theta, X, targets, weights)
                if not value < history[0] + RUNAWAY:
                    break
                self._thetas.append(theta)
                history.append(value)

        self.history_ = np.array(history)
        if message := self._trouble(self.epochs):
            warn(message)

    def _check_settings(self, n: int, d: int, n_scores: int) -> None:
        check_number("learning_rate", self.learning_rate, 0, strict=True)
        check_number("weight_decay", self.weight_decay, 0, RUNAWAY)
        check_choice("activation", self.activation, ACTIVATIONS)
        epochs = check_count("epochs", self.epochs, low=0)
        several = isinstance(self.hidden, list | tuple | np.ndarray)
        widths = [check_count("hidden", width) for width in (self.hidden if several else [self.hidden])]  # type: ignore[union-attr]
        sizes = [d, *widths, n_scores]
        parameters = sum((inputs + 1) * units for inputs, units in pairwise(sizes))
        needed = (epochs + 8) * parameters + 4 * n * sum(sizes[1:])  # every epoch's θ, and one epoch's work
        what = f"{parameters:,} parameters, {epochs:,} epochs and {n:,} rows"
        check_memory(needed, what, "Use fewer hidden units, epochs or rows.", WORKING)
        self._sizes, self._activation = sizes, self.activation

    @property
    def converged_(self) -> bool:
        """Whether the objective moved by less than 0.001 over the last ten epochs."""
        last = self.history_[-11:]
        return len(last) == 11 and np.ptp(last) < 1e-3 and not self._trouble(self.epochs)

    def after(self, epochs: int) -> Self:
        """The fitted network as it was after this many epochs. At 0 it is the random start."""
        self._check_fitted()
        check_number("epochs", check_count("epochs", epochs, low=0), 0, self.epochs)
        earlier = copy.copy(self).set_params(epochs=epochs)
        earlier._thetas, earlier.history_ = self._thetas[: epochs + 1], self.history_[: epochs + 1]
        return earlier

    @property
    def layers_(self) -> Layers:
        """Each layer's weights, (inputs, units), and biases, with the standardizing of X folded in."""
        (W, b), *later = _unflatten(self._thetas[-1].copy(), self._sizes)
        W = W / self._scale[:, None]
        return [(W, b - self._centre @ W), *later]

    def activations(self, X: Any) -> list[Array]:
        """The learned features: for each hidden layer, an array of shape (n, units)."""
        parts = [outputs[1:-1] for outputs in self._forward_in_blocks(X)]
        return [np.concatenate(layer) for layer in zip(*parts, strict=True)]

    def _scores(self, X: Any) -> Array:
        return np.concatenate([outputs[-1] for outputs in self._forward_in_blocks(X)])

    def _forward_in_blocks(self, X: Any) -> Iterator[list[Array]]:
        X = (self._new_features(X) - self._centre) / self._scale
        layers = _unflatten(self._thetas[-1], self._sizes)
        for rows in blocks(len(X), BLOCK // sum(self._sizes[1:])):
            yield forward(layers, X[rows], self._activation)

    def _trouble(self, epochs: int) -> str:
        history = self.history_[: epochs + 1]
        start, best, end = history[0], history.min(), history[-1]
        advice = f"learning_rate={self.learning_rate:.3g} is too large. Try a tenth of it."
        if len(history) <= epochs:
            return f"Training blew up in epoch {len(history)}, and stopped just before it: {advice}"
        if end - best > 0.01 + (start - best) / 2:  # it has thrown away over half of what it had gained
            return f"The steps overshoot, and the objective rose from {best:.3g} to {end:.3g}: {advice}"
        return ""


class MLPClassifier(_Network, PlugInClassifier):
    """Logistic regression on learned features: minimize −Σᵢ log P(yᵢ | xᵢ) + λ Σ W², with λ = `weight_decay`.

    `hidden` is the number of hidden units, or a list with a number for each hidden layer. `activation` is
    "tanh" or "relu". The features are standardized first, and the penalty falls on the weights in those
    units, but not on the biases. With two classes there is one score, the log-odds of the second.

    An epoch is one step of Adam on the whole sample. Stopping early is a way to regularize, so all `epochs`
    are run, and a FitWarning comes only if the steps are too large. The objective is not convex: another
    `random_state` may end elsewhere. `history_` has the objective over n, at the start and after each epoch.

    On standardized features, scikit-learn's `alpha` is 2 · weight_decay, with `batch_size` = n.
    """

    def __init__(
        self,
        hidden: int | Sequence[int] = 16,
        learning_rate: float = 0.03,
        weight_decay: float = 0.1,
        epochs: int = 200,
        activation: str = "tanh",
        loss: Any = None,
        random_state: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.hidden = hidden
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.epochs = epochs
        self.activation = activation
        self.loss = loss
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        classes = len(self.classes_)
        self._train(X, codes, weights, n_scores=1 if classes == 2 else classes)
        return self

    def _surrogate(self, scores: Array, targets: Array) -> tuple[Array, Array]:
        log_p, examples = log_softmax(scores, len(self.classes_)), np.arange(len(scores))
        delta = np.exp(log_p)
        delta[examples, targets] -= 1  # predicted minus observed
        return -log_p[examples, targets], delta[:, -scores.shape[1] :]

    def predict_proba(self, X: Any) -> Array:
        return softmax(self._scores(X), len(self.classes_))


class MLPRegressor(_Network, Regressor):
    """Least squares on learned features: minimize Σᵢ (yᵢ − f(xᵢ))² + λ Σ W², with λ = `weight_decay`.

    y is standardized too, so that the same settings suit any units. All else is as in MLPClassifier.
    On standardized data, scikit-learn's `alpha` is weight_decay, with `batch_size` = n.
    """

    def __init__(
        self,
        hidden: int | Sequence[int] = 16,
        learning_rate: float = 0.03,
        weight_decay: float = 0.1,
        epochs: int = 200,
        activation: str = "tanh",
        random_state: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.hidden = hidden
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.epochs = epochs
        self.activation = activation
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y, weights = self._fit_sample(X, y, sample_weight)
        (mean,), (sd,) = centre_and_scale(y[:, None], weights)
        self._y_mean, self._y_sd = mean, sd if sd < np.inf else 0.0  # a constant y is predicted exactly
        self._train(X, (y - mean) / sd, weights, n_scores=1)
        return self

    def _surrogate(self, scores: Array, targets: Array) -> tuple[Array, Array]:
        errors = scores - targets[:, None]
        return errors[:, 0] ** 2, 2 * errors

    @property
    def layers_(self) -> Layers:
        """Each layer's weights, (inputs, units), and biases, in the units of X and y."""
        *earlier, (W, b) = super().layers_
        return [*earlier, (self._y_sd * W, self._y_sd * b + self._y_mean)]

    def predict(self, X: Any) -> Array:
        return self._scores(X)[:, 0] * self._y_sd + self._y_mean
