"""The tools that test a lesson let it be reworded and reordered, and notice when it goes wrong."""

from fractions import Fraction
from unittest import mock

import pytest

from tests.lessons.lesson import Lesson
from tests.lessons.prose import numbers_in


@pytest.mark.parametrize(
    ("number", "spellings"),
    [
        (
            "1/5",
            ["0.20.", "20%", "A fifth", "one new e-mail in five", "1 in 5", r"$\tfrac15$", r"\frac{2}{10}"],
        ),
        ("1/2", ["half", "it is halved", "½", "50 in a hundred", "3. Half"]),
        ("4601", ["4,601 e-mails", "$4{,}601$", "[lesson 06](06_erm.ipynb) has 4601"]),
        ("2/3", ["two thirds", "2/3", "two birds in three"]),
        ("5/2", ["gain €2.50", "−2.5"]),
        ("1/1000000", ["$10^{-6}$", "one in a million"]),
    ],
)
def test_a_number_is_read_however_it_is_spelt(number, spellings):
    assert [numbers_in(text) for text in spellings] == [{Fraction(number)}] * len(spellings)


def test_a_quoted_number_may_be_reworded_but_not_changed_or_dropped():
    for prose in ("It falls from 0.25 to 0.16.", "Now 16% are wrong, where a quarter were."):
        Lesson([("markdown", prose)]).quotes(0.25, "0.16")
    for prose in (
        "From 0.25 to 0.17.",
        "From 0.25 to 0.165.",
        "From 10.25 to 0.16.",
        "0.25\n\nElsewhere, 0.16",
    ):
        with pytest.raises(AssertionError, match="no paragraph quotes"):
            Lesson([("markdown", prose)]).quotes(0.25, "0.16")
    with pytest.raises(AssertionError, match="must be one number"):
        Lesson([("markdown", "It falls.")]).quotes("It falls")


def test_a_common_number_is_sought_under_its_explorer():
    explorer = "import dtml\ndtml.Explorer(lambda ax, k: ax.plot([0, k]), k=range(5))"
    lesson = Lesson([("markdown", "Two."), ("code", explorer), ("markdown", "Three.\n## Next\nFour.")])
    lesson.quotes(3, under="k")
    for elsewhere in (2, 4):
        with pytest.raises(AssertionError, match="no paragraph quotes"):
            lesson.quotes(elsewhere, under="k")


def test_an_explorer_is_found_by_its_controls():
    cells = [
        ("code", "dtml.Explorer(lambda ax, k=1, n=2: f'{k} and {1000 * n:,}', k=range(5), n=range(5))"),
        ("code", "dtml.Explorer(lambda ax, k=3: f'{k}', k=range(5))"),
        ("code", "dtml.Explorer(lambda ax, m=0, n=4: f'{m}', m=range(5), n=range(5))"),
    ]
    for order in (cells, cells[::-1]):
        lesson = Lesson([("code", "import dtml"), *order])
        assert lesson.numbers("k") == [3]
        assert lesson.numbers("k n", k=4) == [4, 2000]
        assert lesson.numbers("n k") == [1, 2000]
        assert lesson.start("m") == {"m": 0, "n": 4}
        for controls, count in {"n": 2, "depth": 0}.items():
            with pytest.raises(LookupError, match=f"{count} explorers have the controls '{controls}'.* k;"):
                lesson.explorer(controls)


@pytest.mark.parametrize(
    ("height", "later", "complaint"),
    [
        ("1 / (4 - k)", "pass", "division by zero"),
        ("k / (k in (0, 2, 4))", "pass", "division by zero"),
        ("np.log(k)", "pass", "a stray warning"),
        ("k", "np.log(0)", "a stray warning"),
        ("k or logging.getLogger('matplotlib').warning('no font') or 0", "pass", "a stray warning"),
        ("1", "pass", "k changes nothing"),
        ("k * shared[0]", "shared[0] = 0.5", "a later cell changed"),
        ("k + bool(ax.set_title('wide ' * 20 * k))", "pass", "is clipped"),
        ("k", "dtml.Explorer(lambda ax, t=0.3: ax.plot([0, t, 1]), t=dtml.slider(0, 1, 0.25))", "two stops"),
    ],
    ids=["an end", "in between", "warning", "cell's warning", "log", "dead", "later cell", "label", "start"],
)
def test_a_planted_fault_turns_the_sweep_red(height, later, complaint):
    cell = (
        "import dtml, logging, numpy as np\nshared = [1]\n"
        f"def draw(ax, k=2):\n    ax.plot([0, {height}]); ax.set_ylim(0, 4)\n    return f'k = {{k}}'\n"
        "dtml.Explorer(draw, k=range(5))"
    )
    with pytest.raises((ZeroDivisionError, AssertionError), match=complaint):
        Lesson([("code", cell), ("code", later)]).sweep.run()


@pytest.mark.parametrize(
    ("cell", "later"),
    [
        ("x.sum()", "x = x + 1"),
        ("x.sum()", "x[0] = 5"),
        ("x.sum()", "del x"),
        ("x = x * 2; x.sum()", "pass"),
        ("total()", "x[0] = 5"),
        ("total()", "def total(): return 0"),
        ("[x[i] for i in (0, 1)]", "x[0] = 5"),
        ("max(x)", "max = 3"),
        ("rng.random()", "pass"),
        ("draw()", "pass"),
        ("next(count)", "pass"),
        ("np.random.default_rng().random()", "pass"),
        ("np.random.random()", "pass"),
        ("model.predict(X)", "model.fit(X, 1 - x)"),
        ("dtml.Explorer(lambda ax: (ax.plot(x), ax.set_ylim(0, 9)))", "x[0] = 5"),
    ],
)
def test_a_cell_that_a_second_run_would_change_is_found(cell, later):
    first = (
        "import dtml, numpy as np\n"
        "x, rng, count = np.arange(2), np.random.default_rng(0), (i for i in range(9))\n"
        "X = x[:, None].copy(); model = dtml.KNNClassifier(1).fit(X, x.copy())\n"
        "def total(): return x.sum()\n"
        "draw = (lambda own: lambda: own.random())(np.random.default_rng(0))"
    )
    (changed,) = Lesson([("code", first), ("code", cell), ("code", later)]).changed_by_a_second_run()[:1]
    assert changed.startswith(f"{cell}\n")


def test_a_cell_is_run_again_only_if_what_it_reads_has_changed():
    cells = ["x, y = 1, 2", "runs(); z = x; z", "runs(); y > 0", "y = z = 3"]
    with mock.patch("builtins.runs", create=True) as runs:
        assert Lesson([("code", cell) for cell in cells]).changed_by_a_second_run() == []
    assert runs.call_count == 2 + 1
