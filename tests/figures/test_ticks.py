import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from histprob_desktop.figures.chart_spec import Scale
from histprob_desktop.figures.ticks import ticks


def extent(label):
    return 7 * len(label) + 15


def labels(scale, length=600):
    return [label for _, label in ticks(scale, length, extent)]


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        (Scale(1e6 - 0.25, 1e6 + 0.25), ["999,999.8", "999,999.9", "1,000,000.0", "1,000,000.1", "1,000,000.2"]),
        (Scale(4.7e9, 5.3e9), ["4.7 billion", "4.8 billion"]),
        (Scale(0, 3.1e-9), ["0", "0.5 × 10⁻⁹", "1.0 × 10⁻⁹"]),
        (Scale(0, 0.5, unit="%"), ["0%", "5%", "10%"]),
        (Scale(-120, 210, unit="year"), ["100 BCE", "50 BCE", "1 CE", "50 CE"]),
        (Scale(-2, 2, unit="year"), ["3 BCE", "2 BCE", "1 BCE", "1 CE", "2 CE"]),
        (Scale(-0.5, 2.5, whole=True), ["0", "1", "2"]),
        (Scale(0.5, 2e7, kind="log"), ["1", "100", "10,000", "1 million"]),
        (Scale(-120, 210, unit="Year "), ["100 BCE", "50 BCE", "1 CE", "50 CE"]),
    ],
)
def test_labels(scale, expected):
    assert labels(scale)[: len(expected)] == expected


def test_a_round_year_before_the_era_lies_at_its_own_number():
    assert (-99, "100 BCE") in ticks(Scale(-120, 210, unit="year"), 600, extent)


def test_many_rows_are_thinned():
    shown = ticks(Scale.rows([f"row {n}" for n in range(100_000)]), 400, lambda _: 16)
    assert 10 <= len(shown) <= 25
    assert all(label == f"row {place}" for place, label in shown)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.floats(-9.9, 9.9), st.integers(-30, 30), st.floats(-10, 1), st.integers(150, 1500), st.booleans())
def test_ticks_differ_and_have_room(mantissa, power, narrowness, length, log):
    low = (abs(mantissa) + 0.1 if log else mantissa) * 10.0**power
    scale = Scale(
        low, low + 10.0 ** (power + narrowness * (3 if narrowness > 0 else 1)), kind="log" if log else "linear"
    )
    found = ticks(scale, length, extent)
    places = scale.share([value for value, _ in found]) * length
    assert found
    assert len({label for _, label in found}) == len(found)
    assert np.all((places > -0.1) & (places < length + 0.1))
    assert np.all(np.diff(places) >= min(extent(label) for _, label in found))


def test_a_value_far_beyond_a_tiny_scale_lies_off_it_without_a_warning(recwarn):
    assert Scale(0, 1e-320).share(5) > 1 and not recwarn
