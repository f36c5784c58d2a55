import pytest

from histprob_desktop.beliefs.suffix_lints import parse_checked
from histprob_desktop.figures.chart_spec import Scale
from histprob_desktop.figures.ticks import ticks
from histprob_desktop.language.number_formatting import interval_text, literal, number_text
from histprob_desktop.problems import UserError


@pytest.mark.parametrize(
    ("text", "year"),
    [("4500 cal BP", -2550), ("4500 calBP", -2550), ("0 cal. B.P.", 1950), ("31 cal BC", -30), ("cal AD 14", 14)],
)
def test_calibrated_years(text, year):
    assert parse_checked(text).value == year


def test_a_span_before_the_present_is_asked_about():
    for text in ("4500-4200 cal BP", "uniform(4500, 4200 cal BP)"):
        with pytest.raises(UserError) as raised:
            parse_checked(text)
        assert raised.value.fixes[0].apply(text) == "uniform(4500 cal BP, 4200 cal BP)"


def test_the_unit_says_how_years_are_shown():
    assert [number_text(-2550, unit) for unit in ("year", "BC/AD", "cal BP")] == ["2551 BCE", "2551 BC", "4500 cal BP"]
    assert interval_text(-2550, -2250, "cal BP", short=True) == "4500–4200 cal BP"
    assert parse_checked(literal(-2550, "cal BP")).value == -2550


def test_ticks_are_round_years_before_the_present():
    found = ticks(Scale(-2600, -2200, unit="cal BP"), 400, lambda label: 90)
    assert found == [(1950 - age, f"{age} cal BP") for age in (4500, 4400, 4300, 4200)]
