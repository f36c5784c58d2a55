from math import inf, log

import pytest
from scipy import special

from histprob_desktop.analysis.evidence.log_odds import chance_text, increasing_root, odds_text, times_text


@pytest.mark.parametrize(
    ("log_odds", "chance", "odds"),
    [
        (0, "50%", "evens"),
        (log(3), "75%", "3 to 1 on"),
        (log(1 / 19), "5%", "19 to 1 against"),
        (float(special.logit(1e-6)), "1 in 1 million", "1 million to 1 against"),
        (log(40_000), "all but 1 in 40,000", "40,000 to 1 on"),
        (log(3.2) + 1500 * log(10), "all but 1 in 3.2e1500", "3.2e1500 to 1 on"),
        (inf, "100%", "certain"),
        (-inf, "0%", "ruled out"),
    ],
)
def test_chances_stay_readable_at_any_size(log_odds, chance, odds):
    assert (chance_text(log_odds), odds_text(log_odds)) == (chance, odds)


@pytest.mark.parametrize(
    ("log_factor", "text"),
    [(log(2.25), "× 2.25"), (-log(4), "÷ 4"), (log(1.0043), "× 1.0043"), (1e-12, "no change"), (-inf, "rules it out")],
)
def test_factors(log_factor, text):
    assert times_text(log_factor) == text


def test_crossing():
    assert increasing_root(lambda x: x**3 - 2, -10, 10) == pytest.approx(2 ** (1 / 3))
    assert increasing_root(lambda x: x + 20, -10, 10) is None
