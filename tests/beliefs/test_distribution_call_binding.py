"""Reading a call's arguments, and the rules on their values."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from histprob_desktop.beliefs.distribution_call_binding import bind_distribution
from histprob_desktop.beliefs.parameterisation_match import bind
from histprob_desktop.beliefs.suffix_lints import parse_checked
from histprob_desktop.language.parser import parse
from histprob_desktop.problems import UserError
from tests.beliefs.making import faults, make


@pytest.mark.parametrize(
    ("formula", "words", "marked", "mended"),
    [
        ("pert(1, mdoe=2, max=3)", "Did you mean mode?", "mdoe=2", "pert(1, mode=2, max=3)"),
        ("normal(1, std = 2)", "Did you mean sd?", "std = 2", "normal(1, sd=2)"),
        ("student(3, center=2)", "Did you mean centre?", "center=2", "student(3, centre=2)"),
        ("pert(1, 2, 3, 6)", "too many values", "6", "pert(1, 2, 3, weight=6)"),
        ("lognormal(2k, top)", "needs its name", "lognormal(2k, top)", "lognormal(p5=2k, p95=top)"),
        ("normal(mean=1, 2)", "needs its name", "2", "normal(mean=1, sd=2)"),
        ("normal(mean: 1, sd=2)", "no pairs", "mean", "normal(mean=1, sd=2)"),
        ("quantiles(p5=1, 90%: 3)", "with a colon", "p5=1", "quantiles(5%: 1, 90%: 3)"),
        ("bins(1: 2, max=3)", "Did you mean end?", "max=3", "bins(1: 2, end=3)"),
        ("pert(1, 2)", "needs max", "pert(1, 2)", None),
        ("uniform(1, min=2)", "twice", "min=2", None),
        ("normal(p5=1, p05=2)", "twice", "p05=2", None),
        ("normal(p5=1)", "two percentiles", "normal(p5=1)", None),
        ("normal(p5=1, p50=2, p95=4)", "quantiles", "normal(p5=1, p50=2, p95=4)", None),
        ("normal(p5=1, p975=2)", "p97_5", "p975=2", None),
        ("normal(0, 1, min=0)", "truncate", "min=0", None),
        ("lognormal(mean=1, sigma=2)", "cannot take mean and sigma", "lognormal(mean=1, sigma=2)", None),
        ("pert(p5=1, p95=4)", "needs mode", "pert(p5=1, p95=4)", None),
        ("pert(p5=1, p50=2, p95=4)", "quantiles", "pert(p5=1, p50=2, p95=4)", None),
        ("poisson(p5=1, p95=4)", "cannot be fitted", "p5=1", None),
        ("either(1, 2)", "its weight", "1", None),
        ("quantiles(5%: 1, 0.05: 2)", "twice", "0.05", None),
        ("quantiles(5%: 1)", "at least two", "quantiles(5%: 1)", None),
        ("truncate(x, min=0)", "written inside it", "x", None),
        ("truncate(normal(0, 1))", "needs a limit", "truncate(normal(0, 1))", None),
        ("either(1: 0, 1: normal(1))", "needs sd", "normal(1)", None),
    ],
)
def test_a_wrong_call_says_where_and_what(formula, words, marked, mended):
    with pytest.raises(UserError) as caught:
        bind_distribution(parse(formula))
    mistake = caught.value
    assert words in mistake.message
    assert formula[slice(*mistake.span)] == marked
    assert [fix.apply(formula) for fix in mistake.fixes[:1]] == ([mended] if mended else [])
    if mended:
        bind_distribution(parse(mended))


def test_a_binding_holds_the_fields_as_stated():
    binding = bind(parse("pert(p90=9, mode=4, min=1, each=regions, together=0.5)"))
    assert binding.way.label == "Plausible limits"
    stated = [(name, field.name, field.level, expr.value) for name, (field, expr) in binding.stated.items()]
    assert stated == [("p5", "min", 0, 1), ("mode", "mode", None, 4), ("p95", "p90", 0.9, 9)]


def test_options_are_whatever_is_not_an_inline_distribution():
    found = bind_distribution(parse("either(w: x + 1, 2: normal(m, 3), 4: normal(0, 1, each=t))"))
    assert found.operands == tuple(map(parse, ["w", "x + 1", "2", "m", "3", "4", "normal(0, 1, each=t)"]))
    assert found.options == {1, 6}


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("pert(100M, 65M, 140M)", "The minimum (100,000,000) is above the most likely value (65,000,000)."),
        ("normal(0, -1)", "In normal, the standard deviation (-1) cannot be negative"),
        ("loguniform(-1, 10)", "must be above 0"),
        ("chance(30)", "add the % sign"),
        ("binomial(2.5, 0.5)", "whole number"),
        ("poisson(1e20)", "too large"),
        ("either(70%: 1, 20%: 2)", "add up to 90%, not 100%"),
        ("either(0: 1, 0: 2)", "All the weights are 0"),
        ("either(-1: 1, 2: 2)", "cannot be negative"),
        ("bins(5: 1, 4: 1, end=9)", "must be below"),
        ("truncate(uniform(0, 1), min=2)", "no chance"),
        ("truncate(uniform(0, 1), min=1)", "no chance"),
        ("truncate(poisson(3), min=2.2, max=2.8)", "no chance"),
        ("truncate(either(1: 0, 1: 9), min=1, max=8)", "no chance"),
        ("truncate(normal(0, -1), min=2)", "cannot be negative"),
    ],
)
def test_impossible_values(formula, words):
    ((mask, message),) = faults(formula)
    assert mask and words in message


def test_each_scenario_is_blamed_for_its_first_fault_only():
    found = faults("truncate(uniform(low, 1), min=cut)", low=[0, 2, 0, 0], cut=[0, 5, 5, 0.5])
    assert_array_equal([mask for mask, _ in found], [[0, 1, 0, 0], [0, 0, 1, 0]])


def test_a_belief_that_strays_gets_its_own_remedy():
    ((mask, message),) = faults("chance(p)", p=np.array([0.5, 1.5]))
    assert mask.tolist() == [False, True] and "beta" in message


@pytest.mark.parametrize(
    ("formula", "readings"),
    [
        ("beta(20%, 40%)", ["beta(p5=20%, p95=40%)", "beta(a=20%, b=40%)"]),
        ("gamma(3M, 9M)", ["gamma(p5=3M, p95=9M)", "gamma(shape=3M, scale=9M)"]),
        ("pareto(2.5, 100k)", ["pareto(min=2.5, alpha=100k)"]),
        ("student(165, 6)", ["student(df=165, centre=6)"]),
    ],
)
def test_values_in_the_place_of_a_shape_are_asked_about(formula, readings):
    with pytest.raises(UserError, match="no value of the quantity") as raised:
        make(formula)
    assert [fix.apply(formula) for fix in raised.value.fixes] == readings
    assert all(map(make, readings))


@pytest.mark.parametrize(
    ("formula", "meant"),
    [
        ("truncate(normal(65M, 10M), min=0, max=100)", "truncate(normal(65M, 10M), min=0, max=100M)"),
        ("truncate(normal(50%, 20%), 5, 95)", "truncate(normal(50%, 20%), 5%, 95%)"),
        ("truncate(normal(100 BC, 30), max=50)", "truncate(normal(100 BC, 30), max=50 BCE)"),
        ("widen(pert(4M, 6M, 9M), 2, min=3)", "widen(pert(4M, 6M, 9M), 2, min=3M)"),
        ("either(1: pert(40M, 60M, 80M), 1: 61)", "either(1: pert(40M, 60M, 80M), 1: 61M)"),
    ],
)
def test_a_limit_without_the_suffix_of_its_belief_is_asked_about(formula, meant):
    with pytest.raises(UserError, match="does not") as raised:
        make(formula)
    assert raised.value.fixes[0].apply(formula) == meant
    assert all(parse_checked(fix.apply(formula)) for fix in raised.value.fixes)


def test_plain_limits_and_shapes_are_not_asked_about():
    for formula in (
        "truncate(normal(5M, 2M), min=1)",
        "truncate(normal(50%, 20%), 0, 1)",
        "student(4, 165, 6)",
        "truncate(binomial(40, 25%), max=15)",
    ):
        assert make(formula)
