import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from histprob_desktop.language import number_formatting
from histprob_desktop.language.parser import read_number


@pytest.mark.parametrize(
    ("value", "unit", "spread", "error", "text"),
    [
        (0.2398712, "%", 0.18, 1e-4, "24%"),
        (19.23e9, "", 22e9, 1e7, "19 billion"),
        (999.7e6, "", 3e8, None, "1.00 billion"),
        (12_432.1, "", 5000, 10, "12,400"),
        (3.214, "", 4000, 0.01, "3.2"),
        (1e-5, "", 4, 1e-3, "0"),
        (1234.5, "", 50, 80, "1,200"),
        (1e6 + 0.123, "", 0.4, None, "1,000,000.12"),
        (1_234_567, "", None, None, "1,234,567"),
        (-1 / 3, "", 0, 0, "−0.333333"),
        (2.5e-12, "", None, None, "2.5e−12"),
        (-30.2, "year", 20, None, "31 BCE"),
        (30, "years", None, None, "30"),
        (None, "", None, None, "undefined"),
    ],
)
def test_digits_follow_spread_and_error(value, unit, spread, error, text):
    assert number_formatting.number_text(value, unit, spread=spread, error=error) == text


def test_intervals_share_their_scale():
    assert number_formatting.interval_text(10.1e9, 32.3e9) == "10 to 32 billion"
    assert number_formatting.interval_text(0.152, 0.331, "%", short=True) == "15–33%"
    assert number_formatting.interval_text(8e8, 2.1e9, short=True) == "800M–2.1bn"
    assert number_formatting.interval_text(-2, 2, short=True) == "−2.0 to 2.0"
    assert [number_formatting.span_text(*s) for s in [(-99, -50), (0, 14), (5, 5)]] == [
        "100–51 BCE",
        "1 BCE–14 CE",
        "5 CE",
    ]


def test_only_certainty_is_shown_as_certain():
    shown = [number_formatting.probability_text(p) for p in (0, 1e-9, 0.0035, 0.163, 0.9997, 1)]
    assert shown == ["0%", "under 0.0001%", "0.35%", "16%", "99.97%", "100%"]


def test_one_in():
    assert [number_formatting.one_in(p) for p in (0.05, 0.5, 0.66, 0.95, 1e-6)] == [
        *["1 in 20", "1 in 2", "2 in 3", "19 in 20", "1 in 1 million"]
    ]


@settings(derandomize=True, deadline=None)
@given(st.floats(-1e300, 1e300, allow_subnormal=False), st.sampled_from(["", "%"]))
def test_literals_read_back(value, unit):
    assert math.isclose(read_number(number_formatting.literal(value, unit)), value, rel_tol=1e-11)


@pytest.mark.parametrize("year", [-30, 0, 0.4, 0.6, 14])
def test_years_read_back(year):
    assert read_number(number_formatting.literal(year, "year")) == pytest.approx(year)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.floats(), st.sampled_from(["", "%", "year"]), st.none() | st.floats(), st.none() | st.floats())
def test_any_float_can_be_shown(value, unit, spread, error):
    assert number_formatting.number_text(value, unit, spread=spread, error=error)
    assert number_formatting.probability_text(value)


def test_a_numpy_error_rounds_like_a_plain_one():
    assert number_formatting.number_text(1234.5, spread=3.0, error=np.float64(6.0)) == "1,230"
