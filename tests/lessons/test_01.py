import numpy as np
import pytest
from scipy.stats import multinomial


def test_the_eight_rules(lesson):
    risks = lesson.v.risks
    lesson.says(
        f"falls from {risks['wwh']:g} to {risks['whh']:g}",
        f"The best rule, `{min(risks, key=risks.get)}`",
        f"The worst, `{max(risks, key=risks.get)}`",
        f"and costs {max(risks.values()):g}",
        f"a risk of €{risks['www']:g} a night against your €{risks['whh']:g}",
        "from {:g} to {:g}".format(*lesson.v.conditional[1]),
        f"= {risks['www'] - risks['whh']:g}$",
        "Always by 77.5",
    )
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
    lesson.says("0.21 + 0.08 = 0.29", "0.09 + 0.12 = 0.21", "Between 20 and 30 nights")
    for n in (1, 20, 30):
        assert lesson.numbers(1, n=n)[1:] == pytest.approx(100 * np.array(chances(n)), abs=2.5)
    assert chances(20)[0] < 0.9 < chances(30)[0]
    assert lesson.numbers(1, n=20)[1] < 90 < lesson.numbers(1, n=30)[1]
    assert lesson.v.you[:, -1].std() < lesson.v.neighbour[:, -1].std()


def test_a_perfect_forecast(lesson):
    v = lesson.v
    lesson.says(f"{v.orchard.prior[1]:.1%} of nights", f"down to €{v.perfect.bayes_risk(v.loss):.2f}")
