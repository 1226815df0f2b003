"""Solving the SVM's dual: maximize Σᵢ αᵢ − ½ ΣᵢΣⱼ αᵢαⱼyᵢyⱼKᵢⱼ, with 0 ≤ αᵢ ≤ Cᵢ and Σᵢ αᵢyᵢ = 0.

An interior-point method moves all the α at once by Newton steps, and needs a few dozen at any C. Each
step solves a linear system, which is dear on a large sample. There, SMO first makes a cheap guess, and only
the α that it leaves in doubt are solved for. SMO alone would not do: it crawls when C is large.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from dtml.base.checks import Array
from dtml.base.progress import with_progress
from dtml.features.kernels import Kernel

PRECISION = 1e-10  # what the solver aims for, in units of the score f
MOST_STEPS = 100
SMALL = 250  # up to this many rows, a guess saves no time
FIRST_BATCH, GROWTH, MOST_ROUNDS = 25, 1.3, 20  # the last batch takes in the largest permitted sample
RIDGE = 1e-14  # K may be singular, so Newton's method adds this share of its size to the diagonal


@dataclass(frozen=True)
class Solution:
    alpha: Array
    b: float
    margins: Array  # yᵢ f(xᵢ)
    violation: float  # how far the margins are from meeting the KKT conditions


def solve_dual(kernel: Kernel, X: Array, y: Array, C: Array, progress: bool) -> Solution:
    """The best α for labels y = ±1, with an upper bound Cᵢ for each."""
    n, alpha, scores = len(y), np.zeros(len(y)), np.zeros(len(y))
    if np.ptp(y) == 0:
        return Solution(alpha, y[0], np.ones(n), 0.0)
    if kernel.kind == "linear" and X.shape[1] < n:
        alpha = _interior_point(_Factored(X), y, C, scores, 0.0)
        return _with_intercept(alpha, y, C, X @ (X.T @ (alpha * y)))

    K = kernel(X, X)
    if n > SMALL:
        alpha, scores = _smo(K, y, C)
    for done in with_progress(range(MOST_ROUNDS), progress, "rounds"):
        # Optimize the doubtful α exactly, while the others are held where they are.
        work = _in_doubt(alpha, y, C, scores, batch=int(FIRST_BATCH * GROWTH**done))
        held, gram = np.where(work, 0, alpha * y), _Dense(K[np.ix_(work, work)])
        alpha[work] = _interior_point(gram, y[work], C[work], (K @ held)[work], held.sum())

        scores = K @ (alpha * y)
        solution = _with_intercept(alpha, y, C, scores)
        inside = _with_intercept(alpha[work], y[work], C[work], scores[work])
        if solution.violation <= inside.violation + PRECISION:  # those that were held have no complaint
            break
    return solution


def _smo(K: Array, y: Array, C: Array) -> tuple[Array, Array]:
    """Sequential minimal optimization: a rough α and its scores, by improving one pair at a time."""
    alpha, scores, diagonal = np.zeros(len(y)), np.zeros(len(y)), K.diagonal().copy()
    flattest = RIDGE * (diagonal.max() or 1.0)
    for _ in range(len(y) ** 2 // 100):  # about the price of solving for every α at once
        least, greatest = _limits_on_b(alpha, y, C, scores)
        i = least.argmax()
        conflict = np.maximum(least[i] - greatest, 0)
        if conflict.max() < 1e-3:
            break
        # Raising αᵢyᵢ and lowering αⱼyⱼ equally keeps their sum. Along that line the dual is a parabola.
        curvature = np.maximum(diagonal[i] + diagonal - 2 * K[i], flattest)
        j = (conflict**2 / curvature).argmax()
        ends = {i: C[i] * (y[i] > 0), j: C[j] * (y[j] < 0)}
        step = min(conflict[j] / curvature[j], *(abs(end - alpha[k]) for k, end in ends.items()))
        for k, end in ends.items():
            alpha[k] = end if step == abs(end - alpha[k]) else alpha[k] + np.sign(end - alpha[k]) * step
        scores += step * (K[i] - K[j])
    return alpha, scores


def _limits_on_b(alpha: Array, y: Array, C: Array, scores: Array) -> tuple[Array, Array]:
    """The KKT conditions, as the least and the greatest b that each example allows.

    αᵢ < Cᵢ needs a margin of at least 1, and αᵢ > 0 needs one of at most 1. `scores` are f(xᵢ) − b.
    """
    on_margin = y - scores
    least = np.where(np.where(y > 0, alpha < C, alpha > 0), on_margin, -np.inf)
    greatest = np.where(np.where(y > 0, alpha > 0, alpha < C), on_margin, np.inf)
    return least, greatest


def _with_intercept(alpha: Array, y: Array, C: Array, scores: Array) -> Solution:
    """b is the middle of the allowed interval. One example with 0 < α < C shrinks that to a point."""
    least, greatest = _limits_on_b(alpha, y, C, scores)
    ends = np.array([least.max(), greatest.min()])
    b = float(ends[np.isfinite(ends)].mean())
    return Solution(alpha, b, y * (scores + b), max(0.0, ends[0] - b, b - ends[1]))


def _in_doubt(alpha: Array, y: Array, C: Array, scores: Array, batch: int) -> Array:
    """Every α strictly between its bounds, and a batch of those that push b hardest in each direction."""
    work = (alpha > 0) & (alpha < C)
    others = np.flatnonzero(~work)
    if len(y) <= SMALL or len(others) <= 2 * batch:
        return np.ones(len(y), dtype=bool)
    least, greatest = _limits_on_b(alpha, y, C, scores)
    work[others[np.argsort(-least[others])[:batch]]] = True
    work[others[np.argsort(greatest[others])[:batch]]] = True
    return np.asarray(work)


class _Gram(ABC):
    """The kernel matrix K, by the two things that Newton's method does with it."""

    size: float  # no entry is larger

    @abstractmethod
    def times(self, c: Array) -> Array: ...

    @abstractmethod
    def solve(self, D: Array, right: Array, total: float) -> tuple[Array, float]:
        """The c and b with (K + diag D) c + b = right and Σc = total."""


class _Dense(_Gram):
    def __init__(self, K: Array) -> None:
        self.K, self.size = K, K.diagonal().max() or 1.0
        self.system = np.pad(K, (0, 1), constant_values=1.0)

    def times(self, c: Array) -> Array:
        return np.asarray(self.K @ c)

    def solve(self, D: Array, right: Array, total: float) -> tuple[Array, float]:
        np.fill_diagonal(self.system, np.append(self.K.diagonal() + D, 0))
        solution = np.linalg.solve(self.system, np.append(right, total))
        return solution[:-1], solution[-1]


class _Factored(_Gram):
    """K = XXᵀ is never formed. With w = Xᵀc, the n equations become d + 1 (Woodbury's identity)."""

    def __init__(self, X: Array) -> None:
        self.X, self.size = X, (X**2).sum() or 1.0
        self.A = np.column_stack([X, np.ones(len(X))])

    def times(self, c: Array) -> Array:
        return np.asarray(self.X @ (self.X.T @ c))

    def solve(self, D: Array, right: Array, total: float) -> tuple[Array, float]:
        is_w = np.append(np.ones(self.X.shape[1]), 0)
        weighted = self.A.T / D
        w_and_b = np.linalg.solve(weighted @ self.A + np.diag(is_w), weighted @ right - total * (1 - is_w))
        return (right - self.A @ w_and_b) / D, w_and_b[-1]


def _interior_point(K: _Gram, y: Array, C: Array, from_held: Array, held_total: float) -> Array:
    """Mehrotra's predictor-corrector method on the KKT conditions.

    They say that margin = 1 + surplus − slack, and that α · surplus = (C − α) · slack = 0 with all four
    factors at least 0. Keep the factors positive, and let Newton's method drive the products down together.
    """
    room = np.array([C / 2, C / 2])  # α and C − α
    excess = np.full_like(room, 1 + np.abs(from_held + K.times(y * C / 2)).max())  # surplus and slack
    b, error = 0.0, np.inf
    unit = np.minimum(C, 1 / K.size)  # a change in α of one unit moves no score by more than 1
    for _ in range(MOST_STEPS):
        shortfall = 1 - y * (K.times(y * room[0]) + from_held + b)
        imbalance = y @ room[0] + held_total
        before, error = error, np.abs(shortfall + excess[0] - excess[1]).max()
        stalled = error > before / 2  # only rounding is left, and more steps would magnify it
        if np.minimum(room / unit, excess).max() < PRECISION and (error < PRECISION or stalled):
            break

        # Predict by aiming at products of 0. The further that step gets, the lower the real one may aim.
        mean = (room * excess).mean()
        d_room, d_excess, _db, size = _newton_step(K, y, room, excess, shortfall, imbalance, 0 * room)
        reached = ((room + size * d_room) * (excess + size * d_excess)).mean()
        aim = mean * (reached / mean) ** 3 - d_room * d_excess
        d_room, d_excess, db, size = _newton_step(K, y, room, excess, shortfall, imbalance, aim)
        room, excess, b = room + size * d_room, excess + size * d_excess, b + size * db

    # Of each two factors, the smaller was on its way to 0.
    at_zero, at_C = room / unit < excess
    return np.where(at_zero, 0, np.where(at_C, C, np.minimum(room[0], C)))


def _newton_step(
    K: _Gram, y: Array, room: Array, excess: Array, shortfall: Array, imbalance: float, aim: Array
) -> tuple[Array, Array, float, float]:
    """The changes in room, excess and b that aim at room · excess = aim, and how much of them is safe."""
    push, stiffness = aim / room, excess / room
    D = stiffness.sum(axis=0) + RIDGE * K.size
    dc, db = K.solve(D, y * (shortfall + push[0] - push[1]), -imbalance)
    d_room = np.array([y * dc, -y * dc])
    d_excess = push - excess - stiffness * d_room
    steepest = max((-d_room / room).max(), (-d_excess / excess).max())
    return d_room, d_excess, db, 0.995 / max(steepest, 0.995)
