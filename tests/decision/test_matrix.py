import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from dtml import LossMatrix, value_of_information

SUITS = LossMatrix(np.where(np.eye(4), -100, 50), ["♦", "♥", "♠", "♣"])


@pytest.mark.parametrize(
    ("cards", "risks", "best"),
    [
        ([7, 5, 5, 3], [-2.5, 12.5, 12.5, 27.5], "♦"),
        ([0, 0, 5, 3], [50, 50, -43.75, -6.25], "♠"),
        ([7, 5, 0, 0], [-37.5, -12.5, 50, 50], "♦"),
    ],
)
def test_the_suit_game(cards, risks, best):
    p = np.divide(cards, sum(cards))
    assert_allclose(SUITS.conditional_risk(p), risks)
    assert SUITS.decide(p) == best


def test_the_colour_is_worth_37_5():
    assert value_of_information([[7, 5, 0, 0], [0, 0, 5, 3]], SUITS) == pytest.approx(37.5)


def test_the_colour_game():
    game = LossMatrix([[-50, 100], [100, -200]], ["red", "black"])
    assert_allclose(game.conditional_risk([0.6, 0.4]), [10, -20])
    assert [game.decide([1 - p, p]) for p in (0.333, 1 / 3, 0.334)] == ["red", "red", "black"]


def test_the_threshold_is_two_sevenths_and_a_tie_goes_to_the_first():
    p = 2 / 7 + np.array([-1e-6, 0, 1e-16, 1e-6])
    assert LossMatrix([[0, 2], [5, 0]]).decide(np.column_stack([1 - p, p])).tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("seed", range(10))
def test_decisions_are_brute_force_and_ignore_scale_and_shifts(seed):
    rng = np.random.default_rng(seed)
    matrix, P = rng.normal(size=(3, 5)), rng.dirichlet(np.ones(3), size=(4, 6))
    brute = [[min(range(5), key=lambda a: sum(p * matrix[:, a])) for p in row] for row in P]
    for same in (matrix, matrix * 1e-12, matrix + 1e9, matrix + rng.normal(size=(3, 1))):
        assert_array_equal(LossMatrix(same).decide(P), brute)


@pytest.mark.parametrize("seed", range(10))
def test_information_never_hurts_and_garbling_never_helps(seed):
    rng = np.random.default_rng(seed)
    joint, loss = rng.dirichlet(np.ones(12)).reshape(4, 3), rng.normal(size=(3, 4))
    garbled = rng.dirichlet(np.ones(5), size=4).T @ joint
    assert (
        value_of_information(garbled, LossMatrix(loss))
        <= value_of_information(joint, LossMatrix(loss)) + 1e-12
    )
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    assert value_of_information(independent, loss) == pytest.approx(0, abs=1e-12)


def test_calling_looks_up_by_name_with_outcomes_in_rows():
    loss = LossMatrix([[0, 1, 0.2], [5, 0, 0.3]], [1, 0], [1, 0, "ask"])
    assert loss([1, 0, 0], [0, 1, "ask"]).tolist() == [1, 5, 0.3]
    assert loss.for_outcomes([0, 1]).matrix.tolist() == [[5, 0, 0.3], [0, 1, 0.2]]


def test_names_are_text_in_the_table():
    html = LossMatrix.zero_one(["<b>a</b>", "$1 or $2"])._repr_html_()
    assert "<b>" not in html
    assert "&lt;b&gt;a" in html
    assert "$1 or $" not in html


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: LossMatrix([0, 1]), "row per outcome"),
        (lambda: LossMatrix([[0, 1], [1]]), "differ in length"),
        (lambda: LossMatrix([[0, np.inf], [1, 0]]), "infinite"),
        (lambda: LossMatrix([[0, 1], [1, 0]], ["a"]), "2 rows but 1 outcomes"),
        (lambda: LossMatrix([[0, 1], [1, 0]], ["a", "a"]), "must all differ"),
        (lambda: LossMatrix([[0, 1], [1, 0]], "ab"), "list of names"),
        (lambda: SUITS.decide([7, 5, 5, 3]), "sums to 20"),
        (lambda: SUITS.decide([0.5, 0.5]), "each of the 4 outcomes"),
        (lambda: SUITS.decide([1.5, -0.5, 0, 0]), "negative"),
        (lambda: SUITS("♦", "joker"), "'joker' is not among the loss's actions"),
        (lambda: value_of_information([[0.9, 0.1], [0.2, 0.8]], None), r"multiply each by P\(x\)"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


def test_names_are_honoured_however_they_were_given():
    published, order = [[0, 1], [5, 0]], ["good", "bad"]
    for loss in (LossMatrix(pd.DataFrame(published, order, order)), LossMatrix(published, actions=order)):
        assert loss.for_outcomes(["bad", "good"])("bad", "good") == 5
    assert LossMatrix(published, order).decide(pd.Series({"bad": 0.1, "good": 0.9})) == "good"
    with pytest.raises(TypeError, match="in order"):
        LossMatrix(published, set(order))
