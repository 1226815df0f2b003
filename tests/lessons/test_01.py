import numpy as np
import pytest
from scipy.stats import multinomial


def test_the_eight_rules(lesson):
    risks = lesson.v.risks
    lesson.quotes(
        f"{risks['wwh']:g}", f"{risks['whh']:g}", *(f"{each:g}" for each in lesson.v.conditional[1])
    )
    lesson.quotes(f"{max(risks.values()):g}")
    assert all(f"`{end(risks, key=risks.get)}`" in lesson.prose for end in (min, max))
    lesson.quotes(f"{risks['www']:g}", f"{risks['whh']:g}")
    lesson.quotes(f"{risks['www'] - risks['whh']:g}")
    lesson.quotes(77.5)
    assert [risks["h" + rest] - risks["w" + rest] for rest in ("ww", "wh", "hw", "hh")] == pytest.approx(
        [77.5] * 4
    )


def chances(n):
    """That you are ahead after n nights, and that the neighbour is, exactly."""
    counts = np.array(
        [(wins, losses, n - wins - losses) for wins in range(n + 1) for losses in range(n + 1 - wins)]
    )
    p, saving = multinomial(n, [0.21, 0.29, 0.5]).pmf(counts), counts @ [700, -200, 0]
    return p[saving > 0].sum(), p[saving < 0].sum()


def test_who_is_ahead(lesson):
    lesson.quotes(0.21, 0.08, 0.29, 0.09, 0.12)
    lesson.quotes(20, 30)
    for n in (1, 20, 30):
        assert lesson.numbers("n", n=n)[1:] == pytest.approx(100 * np.array(chances(n)), abs=2.5)
    assert chances(20)[0] < 0.9 < chances(30)[0]
    assert lesson.numbers("n", n=20)[1] < 90 < lesson.numbers("n", n=30)[1]
    assert lesson.v.you[:, -1].std() < lesson.v.neighbour[:, -1].std()


def test_a_perfect_forecast(lesson):
    v = lesson.v
    lesson.quotes(f"{v.orchard.prior[1]:.1%}")
    lesson.quotes(f"{v.perfect.bayes_risk(v.loss):.2f}")
