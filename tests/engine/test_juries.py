import subprocess
import sys
from fractions import Fraction
from math import comb

import numpy as np
import pytest

from histprob_desktop.engine.jury_probabilities import majority, witnesses


@pytest.mark.parametrize(
    ("prior", "target", "ratio", "needed"),
    [
        (0.01, 0.9, 1.1, 72),
        (0.5, 0.1, 0.9, 21),
        (0.5, 0.5, 1.1, 1),
        (0.5, 0.5, 0.9, 1),
        (0.1 + 0.2, 0.3, 1.1, 1),
        (0.5, 0.9, 3, 3),
        (0.5, 0.1, 1 / 3, 3),
        (0.5, 0.1, 0, 1),
        (0.5, 0.9, np.inf, 1),
    ],
)
def test_known_numbers_of_witnesses(prior, target, ratio, needed):
    assert witnesses(prior, target, ratio) == needed


@pytest.mark.parametrize("ratio", [Fraction(11, 10), Fraction(3, 2), Fraction(3), Fraction(2, 3), Fraction(101, 100)])
@pytest.mark.parametrize("prior", [Fraction(1, 1000), Fraction(1, 10), Fraction(1, 2), Fraction(99, 100)])
def test_landing_exactly_on_the_target_needs_one_more(prior, ratio):
    for count in range(1, 13):
        odds = prior / (1 - prior) * ratio**count
        assert witnesses(float(prior), float(odds / (1 + odds)), float(ratio)) == count + 1


def test_just_short_of_a_tie_is_not_a_tie():
    assert witnesses(0.5, 0.9 - 1e-12, 3) == 2


@pytest.mark.parametrize(
    "arguments",
    [(0.1, 0.9, 1), (0.5, 0.5, 1), (0.1, 0.9, 0.5), (0.9, 0.1, 2), (0.1, 0.9, 0), (0.1, 0.9, -2), (np.nan, 0.9, 2)]
    + [(p, 0.5, 2) for p in (-0.1, 0, 1, 10)]
    + [(0.5, p, r) for p in (-0.1, 0, 1, 90) for r in (0.5, 2)],
)
def test_no_number_of_witnesses_will_do(arguments):
    assert np.isnan(witnesses(*arguments))


def test_witnesses_broadcast():
    assert witnesses([[0.01], [0.5]], [0.5, 0.9], 1.1).tolist() == [[49, 72], [1, 24]]


@pytest.mark.parametrize("accuracy", [0, 0.3, 0.5, 0.7, 1])
def test_majority_is_the_binomial_tail(accuracy):
    sizes = range(14)
    tails = [sum(comb(n, k) * accuracy**k * (1 - accuracy) ** (n - k) for k in range(n // 2 + 1, n + 1)) for n in sizes]
    assert majority(list(sizes), accuracy) == pytest.approx(tails, abs=1e-13)


@pytest.mark.parametrize("arguments", [(2.5, 0.6), (-1, 0.6), (3, 1.2), (3, -0.1), (np.inf, 0.6), (0, np.nan)])
def test_impossible_juries(arguments):
    assert np.isnan(majority(*arguments))


def test_the_engine_loads_without_scipy():
    script = "import sys, histprob_desktop.engine.simulator; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
