"""Multilayer networks: a linear model on features that are learned with it, by backpropagation."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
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


def backward(layers: Layers, outputs: list[Array], delta: Array, activation: str) -> Array:
    """The loss's gradient with respect to θ, given `delta`, its derivative with respect to the scores."""
    slope, gradients = ACTIVATIONS[activation][1], []
    for k in reversed(range(len(layers))):
        gradients.append((outputs[k].T @ delta, delta.sum(axis=0)))  # a weight's input times its δ
        if k > 0:  # the chain rule: back through the weights, and then through the activation
            delta = np.dot(delta, layers[k][0].T) * slope(outputs[k])
    return flatten(gradients[::-1])


def log_loss(scores: Array, codes: Array, classes: int) -> tuple[Array, Array]:
    """Each example's −log P(y | x), and δ, its derivative with respect to the scores."""
    log_p, examples = log_softmax(scores, classes), np.arange(len(scores))
    delta = np.exp(log_p)
    delta[examples, codes] -= 1  # predicted minus observed
    return -log_p[examples, codes], delta[:, 1:] if classes == 2 else delta


class Adam:
    """Gradient descent in which each parameter's step is its recent mean gradient over its recent size."""

    def __init__(self, learning_rate: float, size: int) -> None:
        self.learning_rate = learning_rate
        self.mean, self.square = np.zeros((2, size))
        self.steps = 0

    def step(self, gradient: Array) -> Array:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.001 * (gradient**2 - self.square)
        # Both running averages began at 0, and these divisions make up for that.
        mean = self.mean / (1 - 0.9**self.steps)
        square = self.square / (1 - 0.999**self.steps)
        return -self.learning_rate * mean / (np.sqrt(square) + 1e-8)


def flatten(layers: Layers) -> Array:
    """All the parameters as one vector θ."""
    return np.concatenate([part.ravel() for layer in layers for part in layer])


def unflatten(theta: Array, sizes: Sequence[int]) -> Layers:
    """The layers, as views of θ."""
    layers, start = [], 0
    for inputs, units in pairwise(sizes):
        end = start + inputs * units
        layers.append((theta[start:end].reshape(inputs, units), theta[end : end + units]))
        start = end + units
    return layers


class _Network(Estimator):
    """What surrounds the training loop: the settings, the random start, and the record of the epochs."""

    hidden: int | Sequence[int]
    learning_rate: float
    weight_decay: float
    epochs: int
    activation: str
    random_state: Seed
    progress: bool

    def _initialize(self, X: Array, weights: Array, n_scores: int) -> tuple[Array, Array, Array]:
        """X standardized, the first θ, and each parameter's penalty: λ / n for a weight, 0 for a bias."""
        check_number("learning_rate", self.learning_rate, 0, strict=True)
        lam = check_number("weight_decay", self.weight_decay, 0, RUNAWAY) / weights.sum()
        check_choice("activation", self.activation, ACTIVATIONS)
        epochs = check_count("epochs", self.epochs, low=0)
        widths = np.array(self.hidden, dtype=object, ndmin=1)
        sizes = [X.shape[1], *(check_count("hidden", width) for width in widths), n_scores]
        parameters = sum((inputs + 1) * units for inputs, units in pairwise(sizes))
        needed = (epochs + 8) * parameters + 4 * len(X) * sum(sizes[1:])  # every θ, and one epoch's work
        what = f"{parameters:,} parameters, {epochs:,} epochs and {len(X):,} rows"
        check_memory(needed, what, "Use fewer hidden units, epochs or rows.", WORKING)

        # Hidden units that start alike stay alike, so they start at random, with sums of about ±1.
        # The last layer starts at 0, which favours no class.
        rng, theta = as_generator(self.random_state), np.zeros(parameters)
        for W, b in unflatten(theta, sizes)[:-1]:
            W += rng.normal(0, len(W) ** -0.5, W.shape)
            b += rng.normal(0, len(W) ** -0.5, b.shape)
        penalty = flatten([(np.full_like(W, lam), np.zeros_like(b)) for W, b in unflatten(theta, sizes)])

        self._sizes, self._activation = sizes, self.activation
        self._centre, self._scale = centre_and_scale(X, weights)
        self._thetas: list[Array] = []
        self._objectives: list[float] = []
        return (X - self._centre) / self._scale, theta, penalty

    def _epochs(self) -> Iterator[int]:
        """0, 1, … `epochs`. The last is there to record the objective after the last step."""
        return chain([0], with_progress(range(1, self.epochs + 1), self.progress, "epochs"))

    def _record(self, theta: Array, objective: float) -> bool:
        """Keep θ and its objective, unless that has blown up. Returns whether training can go on."""
        if self._objectives and not objective < self._objectives[0] + RUNAWAY:  # NaN fails this test too
            return False
        self._thetas.append(theta)
        self._objectives.append(objective)
        return True

    def _instability(self) -> str:
        """A message if the steps were too large, and otherwise nothing."""
        start, best, end = self._objectives[0], min(self._objectives), self._objectives[-1]
        advice = f"learning_rate={self.learning_rate:.3g} is too large. Try a tenth of it."
        if len(self._objectives) <= self.epochs:
            return f"Training blew up in epoch {len(self._objectives)}, and stopped just before it: {advice}"
        if end - best > 0.01 + (start - best) / 2:  # it has thrown away over half of what it had gained
            return f"The steps overshoot, and the objective rose from {best:.3g} to {end:.3g}: {advice}"
        return ""

    @property
    def history_(self) -> Array:
        """The objective over n, at the start and after each epoch."""
        return np.array(self._objectives)

    @property
    def converged_(self) -> bool:
        """Whether the objective moved by less than 0.001 over the last ten epochs."""
        last = self._objectives[-11:]
        return len(last) == 11 and max(last) - min(last) < 1e-3 and not self._instability()

    def after(self, epochs: int) -> Self:
        """The fitted network as it was after this many epochs. At 0 it is the random start."""
        self._check_fitted()
        check_number("epochs", check_count("epochs", epochs, low=0), 0, self.epochs)
        earlier = copy.copy(self).set_params(epochs=epochs)
        earlier._thetas = self._thetas[: epochs + 1]
        earlier._objectives = self._objectives[: epochs + 1]
        return earlier

    @property
    def layers_(self) -> Layers:
        """Each layer's weights, (inputs, units), and biases, with the standardizing of X folded in."""
        (W, b), *later = unflatten(self._thetas[-1].copy(), self._sizes)
        W = W / self._scale[:, None]
        return [(W, b - self._centre @ W), *later]

    def activations(self, X: Any) -> list[Array]:
        """The learned features: for each hidden layer, an array of shape (n, units)."""
        parts = [outputs[1:-1] for outputs in self._forward_in_blocks(X)]
        return [np.concatenate(layer) for layer in zip(*parts, strict=True)]

    def _forward_in_blocks(self, X: Any) -> Iterator[list[Array]]:
        X = (self._new_features(X) - self._centre) / self._scale
        layers = unflatten(self._thetas[-1], self._sizes)
        for rows in blocks(len(X), BLOCK // sum(self._sizes[1:])):
            yield forward(layers, X[rows], self._activation)


@dataclass(eq=False, repr=False)
class MLPClassifier(_Network, PlugInClassifier):
    """Logistic regression on learned features: minimize −Σᵢ log P(yᵢ | xᵢ) + λ Σ W², with λ = `weight_decay`.

    `hidden` is the number of hidden units, or a list with a number for each hidden layer. `activation` is
    "tanh" or "relu". The features are standardized first, and the penalty falls on the weights in those
    units, but not on the biases. With two classes there is one score, the log-odds of the second.

    An epoch is one step of Adam on the whole sample. Stopping early is a way to regularize, so all `epochs`
    are run, and a FitWarning comes only if the steps are too large. The objective is not convex: another
    `random_state` may end elsewhere. The vector θ holds all the weights and biases.

    A fitted network has `history_`, `layers_`, `activations(X)` and `after(epochs)`. For that last one it
    keeps every epoch's θ, and it refuses a fit that would need more than 400 MB.
    On standardized features, scikit-learn's `alpha` is 2 · weight_decay, with `batch_size` = n.
    """

    hidden: int | Sequence[int] = 16
    learning_rate: float = 0.03
    weight_decay: float = 0.1
    epochs: int = 200
    activation: str = "tanh"
    loss: Any = None
    random_state: Seed = 0
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, codes, weights = self._fit_sample(X, y, sample_weight)
        classes = len(self.classes_)
        # Start with small random weights in the hidden layers. All the weights are in one vector θ.
        X, theta, penalty = self._initialize(X, weights, n_scores=1 if classes == 2 else classes)
        adam, shares = Adam(self.learning_rate, len(theta)), weights / weights.sum()
        with np.errstate(over="ignore", invalid="ignore"):  # _record catches an overflow
            for _ in self._epochs():
                # 1. Forward: each layer's outputs, the losses, and their gradient δ at the last layer.
                layers = unflatten(theta, self._sizes)
                outputs = forward(layers, X, self.activation)
                losses, delta = log_loss(outputs[-1], codes, classes)
                if not self._record(theta, shares @ losses + penalty @ theta**2):
                    break  # the objective has blown up
                # 2. Backward: the gradient for every weight.
                gradient = backward(layers, outputs, shares[:, None] * delta, self.activation)
                # 3. Step downhill. Adam smooths and rescales the gradient first.
                theta = theta + adam.step(gradient + 2 * penalty * theta)
        if message := self._instability():
            warn(message)
        return self

    def predict_proba(self, X: Any) -> Array:
        """A forward pass. The inherited `predict` takes the action of least expected loss."""
        scores = np.concatenate([outputs[-1] for outputs in self._forward_in_blocks(X)])
        return softmax(scores, len(self.classes_))


@dataclass(eq=False, repr=False)
class MLPRegressor(_Network, Regressor):
    """Least squares on learned features: minimize Σᵢ (yᵢ − f(xᵢ))² + λ Σ W², with λ = `weight_decay`.

    y is standardized too, so that the same settings suit any units. All else is as in MLPClassifier.
    On standardized data, scikit-learn's `alpha` is weight_decay, with `batch_size` = n.
    """

    hidden: int | Sequence[int] = 16
    learning_rate: float = 0.03
    weight_decay: float = 0.1
    epochs: int = 200
    activation: str = "tanh"
    random_state: Seed = 0
    progress: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y, weights = self._fit_sample(X, y, sample_weight)
        (mean,), (sd,) = centre_and_scale(y[:, None], weights)
        self._y_mean, self._y_sd = mean, sd if sd < np.inf else 0.0  # a constant y is predicted exactly
        y = (y[:, None] - mean) / sd
        # Start with small random weights in the hidden layers. All the weights are in one vector θ.
        X, theta, penalty = self._initialize(X, weights, n_scores=1)
        adam, shares = Adam(self.learning_rate, len(theta)), weights / weights.sum()
        with np.errstate(over="ignore", invalid="ignore"):  # _record catches an overflow
            for _ in self._epochs():
                # 1. Forward: each layer's outputs, the losses, and their gradient δ at the last layer.
                layers = unflatten(theta, self._sizes)
                outputs = forward(layers, X, self.activation)
                losses, delta = (outputs[-1] - y)[:, 0] ** 2, 2 * (outputs[-1] - y)
                if not self._record(theta, shares @ losses + penalty @ theta**2):
                    break  # the objective has blown up
                # 2. Backward: the gradient for every weight.
                gradient = backward(layers, outputs, shares[:, None] * delta, self.activation)
                # 3. Step downhill. Adam smooths and rescales the gradient first.
                theta = theta + adam.step(gradient + 2 * penalty * theta)
        if message := self._instability():
            warn(message)
        return self

    @property
    def layers_(self) -> Layers:
        """Each layer's weights, (inputs, units), and biases, in the units of X and y."""
        *earlier, (W, b) = super().layers_
        return [*earlier, (self._y_sd * W, self._y_sd * b + self._y_mean)]

    def predict(self, X: Any) -> Array:
        scores = np.concatenate([outputs[-1] for outputs in self._forward_in_blocks(X)])
        return scores[:, 0] * self._y_sd + self._y_mean
