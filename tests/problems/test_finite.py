import itertools

import numpy as np
import pytest

from dtml import FiniteProblem, KNNClassifier, LossMatrix, PinballLoss

SUITS = ["diamonds", "hearts", "spades", "clubs"]
DECK = FiniteProblem([[7, 5, 0, 0], [0, 0, 5, 3]], ["red", "black"], SUITS)


def test_the_suit_game_with_the_loss_in_another_order():
    game = LossMatrix(np.where(np.eye(4), -100, 50), SUITS[::-1])
    assert DECK.bayes_risk(game) == pytest.approx(-40)
    assert DECK.bayes_predict(["black", "red"], game).tolist() == ["spades", "diamonds"]
    assert DECK.risk(lambda X: "diamonds", game) == pytest.approx(-2.5)


def test_the_gold_and_price_table_and_its_empty_cell():
    inputs = [(1, 1), (0, 0), (0, 1), (1, 0)]
    mail = FiniteProblem([[1, 3], [4, 2], [1, 1], [0, 0]], inputs, [0, 1])
    assert mail.posterior(inputs)[:, 1] == pytest.approx([3 / 4, 1 / 3, 1 / 2, 1 / 2])
    assert mail.bayes_risk() == pytest.approx(4 / 12)
    assert mail.risk(KNNClassifier(k=1).fit(*mail.sample(500))) == pytest.approx(4 / 12)


@pytest.mark.parametrize("seed", range(5))
def test_the_bayes_risk_is_the_least_over_all_rules(seed):
    rng = np.random.default_rng(seed)
    joint, matrix = rng.dirichlet(np.ones(8)).reshape(4, 2), rng.normal(size=(2, 3))
    problem, loss = FiniteProblem(joint, list("wxyz"), [0, 1]), LossMatrix(matrix, [0, 1], [0, 1, 2])
    rules = list(itertools.product(range(3), repeat=4))
    brute = [sum(joint[x, y] * matrix[y, rule[x]] for x in range(4) for y in range(2)) for rule in rules]
    assert [problem.risk(dict(zip("wxyz", rule, strict=True)), loss) for rule in rules] == pytest.approx(
        brute
    )
    assert problem.bayes_risk(loss) == pytest.approx(min(brute))


def test_regression_losses():
    hail = FiniteProblem([[0.28, 0.30, 0.42]], ["storm"], [0, 0.3, 1])
    risks = [hail.bayes_risk(loss) for loss in ("squared", "absolute", "zero_one", PinballLoss(0.5))]
    assert risks == pytest.approx([0.1869, 0.378, 0.58, 0.189])


def test_samples_follow_the_table():
    X, y = DECK.sample(20_000)
    shares = [[np.mean((colour == X) & (y == suit)) for suit in SUITS] for colour in DECK.inputs]
    assert np.array(shares) == pytest.approx(DECK.joint, abs=0.012)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="Did you mean 'black'"):
        DECK.posterior(["Black"])
    with pytest.raises(ValueError, match="what to do at 'black'"):
        DECK.risk({"red": "hearts"})
    with pytest.raises(ValueError, match="2 rows but 3 inputs"):
        FiniteProblem([[1], [1]], [1, 2, 3], ["y"])
