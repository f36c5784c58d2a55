"""Calibration, against sums over the published curves on a fine grid."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from histprob_desktop.problems import UserError
from histprob_desktop.resource_paths import RESOURCES
from tests.beliefs.making import faults, make

pytestmark = pytest.mark.filterwarnings("error")


def on_a_grid(age, error, curve):
    before, ages, errors = np.loadtxt(RESOURCES / f"radiocarbon/{curve}.14c", delimiter=",", encoding="utf-8").T[:3]
    years = np.arange(-53_050, 1950, 0.25) + 0.125
    mean, sd = (np.interp(years, 1950 - before, column) for column in (ages, errors))
    density = stats.norm.pdf(age, mean, np.hypot(sd, error))
    return years, density / density.sum()


@pytest.mark.parametrize(
    ("age", "error", "curve"),
    [
        (5000, 25, "intcal20"),
        (2450, 12, "intcal20"),
        (150, 30, "intcal20"),
        (12_400, 300, "shcal20"),
        (44_000, 900, "intcal20"),
        (3100, 50, "marine20"),
    ],
)
def test_calibration_is_the_normalised_likelihood(age, error, curve):
    date, (years, mass) = make(f'radiocarbon({age}, {error}, curve="{curve}")'), on_a_grid(age, error, curve)
    # The curve's end cuts a modern date off within its last year.
    assert_allclose(date.cdf(years + 0.125)[:-4], mass.cumsum()[:-4], atol=1e-3)
    assert_allclose(np.exp(date.log_density(years)) / 4, mass, rtol=1e-3, atol=1e-12)
    assert np.interp(date.most_likely(), years, mass) > 0.97 * mass.max()


def test_tails_hold_to_eight_scores():
    date, (years, mass) = make("radiocarbon(5000, 25)"), on_a_grid(5000, 25, "intcal20")
    z = np.linspace(-8, 8, 2001)
    x = date.at_score(z)
    below, above = np.interp(x, years + 0.125, mass.cumsum()), np.interp(x, years - 0.125, mass[::-1].cumsum()[::-1])
    assert_allclose(np.where(z < 0, special.ndtri(below.clip(max=1)), -special.ndtri(above.clip(max=1))), z, atol=0.03)
    assert_allclose(date.score(x), z, atol=1e-9)


def test_an_offset_shifts_the_age_and_adds_its_error():
    shell = make('radiocarbon(3000, 30, curve="Marine20", offset=-100, offset_error=40)')
    u = np.linspace(0.01, 0.99, 50)
    assert_allclose(shell.quantile(u), make('radiocarbon(3100, 50, curve="marine20")').quantile(u))


def test_a_column_of_ages_gives_each_row_its_own_date():
    ages = np.random.default_rng(0).integers(30, 4000, 300) * 10.0
    z = np.random.default_rng(1).normal(0, 3, (300, 240))
    years = make("radiocarbon(age, 40)", age=ages[:, None]).at_score(z)
    for row in (0, 127, 128, 299):
        assert_allclose(years[row], make("radiocarbon(age, 40)", age=ages[row]).at_score(z[row]))


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("radiocarbon(60000, 500)", "old end of IntCal20"),
        ("radiocarbon(48000, 1000)", "old end"),
        ("radiocarbon(30, 2450)", "young end"),
        ('radiocarbon(650, 30, curve="marine20")', "young end of Marine20"),
        ("radiocarbon(300, 30, offset=400)", "less its offset"),
        ("radiocarbon(2450, 2%)", "error in years"),
        ("radiocarbon_age(1990, 30)", "outside the calibration curve"),
        ("hypergeometric(20, 50, 10)", "total first"),
    ],
)
def test_impossible_values_are_named(formula, cause):
    ((_, message),) = faults(formula)
    assert cause in message


def test_a_calendar_year_is_no_age():
    with pytest.raises(UserError, match="not a calendar year"):
        make("radiocarbon(1200 CE, 30)")


def test_an_unknown_curve_offers_the_known_ones():
    formula = "radiocarbon(2450, 30, curve=marine)"
    with pytest.raises(UserError) as raised:
        make(formula)
    assert [make(fix.apply(formula)).curve.label for fix in raised.value.fixes] == ["IntCal20", "SHCal20", "Marine20"]


def test_the_turin_shroud_fails_ward_and_wilsons_test():
    """Damon et al. (1989), Nature 337: the three laboratories' mean is 689 ± 16 BP, with a chi-squared of 6.4."""
    formula = "radiocarbon_combined(646: 31, 750: 30, 676: 24)"
    ((_, message),) = faults(formula)
    assert "T is 6.4" in message and "above 6.0" in message
    date = make(formula.replace(")", ', disagreement="widen")'))
    assert (round(float(date.test.age)), round(float(date.test.error))) == (689, 16)
    assert date.error == pytest.approx(date.test.error * (date.test.statistic / 2) ** 0.5)


def test_ages_that_agree_are_calibrated_as_their_weighted_mean():
    u = np.linspace(0.01, 0.99, 50)
    both = make('radiocarbon_combined(2450: 30, 2500: 40, offset=20, offset_error=10, disagreement="widen")')
    assert_allclose(both.quantile(u), make("radiocarbon(2468, 24, offset=20, offset_error=10)").quantile(u))
    assert "two measurements" in faults("radiocarbon_combined(2450: 30)")[0][1]
    assert "the combined age (60,000)" in faults("radiocarbon_combined(60000: 900, 60000: 900)")[0][1]
