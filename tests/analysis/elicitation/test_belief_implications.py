import pytest

from histprob_desktop.analysis.elicitation.belief_descriptions import describe
from histprob_desktop.analysis.elicitation.belief_form_slots import read_statement
from histprob_desktop.analysis.elicitation.belief_implications import bounds_warning, implication
from histprob_desktop.analysis.elicitation.formula_distribution import fixed_distribution
from histprob_desktop.beliefs.families import FAMILIES


def said(formula, unit=""):
    return implication(read_statement(formula), fixed_distribution(formula), unit)


def warned(formula, unit="", name=""):
    return bounds_warning(read_statement(formula), fixed_distribution(formula), formula, unit, name)


def test_the_tails_are_said_back():
    assert said("uniform(40M, 100M)") == (
        "This gives a 1 in 20 chance of more than 97 million, and 1 in 20 of less than 43 million. "
        "Is that what you believe?"
    )


def test_a_percentile_that_was_stated_is_not_merely_echoed():
    assert "1 in 100 chance of more than 2.3" in said("normal(p5=-1.645, p95=1.645)")


def test_skew_is_pointed_out_only_if_it_is_marked():
    assert "80% of it lies above the most likely value, and the mean is 40" in said("triangle(0, 20, 100)")
    assert "skewed" not in said("triangle(0, 48, 100)")


def test_dates_events_and_counts_have_their_own_words():
    assert "a date before 90 BCE" in said("uniform(100 BCE, 101 CE)", "year")
    assert "3 in 10 chance that it happened" in said("chance(30%)")
    assert "1 in 6 chance of 8" in said("integers(3, 8)")


@pytest.mark.parametrize(
    ("formula", "unit", "words", "limits"),
    [
        ("normal(80%, 10%)", "%", "1 in 44 chance of more than 100%", (-9, 1)),
        ("normal(p5=0.6, p95=0.95)", "", "more than 1. If it is a share", (-9, 1)),
        ("normal(200, 100)", "people", "1 in 44 chance of less than 0", (0, 1e9)),
        ("pert(p5=2%, mode=30%, p95=97%)", "%", "less than 0 and a", (0, 1)),
    ],
)
def test_each_remedy_keeps_the_belief_within_its_limits(formula, unit, words, limits):
    remark = warned(formula, unit)
    assert words in remark.text
    assert len(remark.fixes) == 2
    for fix in remark.fixes:
        assert warned(fix.text, unit) is None
        assert (
            fixed_distribution(fix.text).cdf(limits[0]) < 1e-9
            and fixed_distribution(fix.text).cdf(limits[1]) > 1 - 1e-9
        )


@pytest.mark.parametrize(
    ("formula", "unit"),
    [("normal(0, 1)", ""), ("uniform(-5, 20)", ""), ("normal(20 CE, 30)", "year"), ("pert(100%, 120%, 150%)", "%")],
)
def test_what_may_well_be_meant_is_left_alone(formula, unit):
    assert warned(formula, unit) is None


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("pert(40M, 65M, 100M)", "at least 40 million, most likely 65 million, at most 100 million (PERT)"),
        ("lognormal(p10=200, p90=380)", "80% sure to lie between 200 and 380 (Lognormal)"),
        ("uniform(31 BCE, 14 CE)", "no earlier than 31 BCE, no later than 14 CE (Uniform)"),
        ("truncate(normal(base, 2), min=0)", "mean base, standard deviation 2 (Normal); cut off below 0"),
        ("population * 2", None),
        ("pert(1,", None),
    ],
)
def test_a_belief_in_words(formula, words):
    assert describe(formula) == words


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_every_family_has_words_and_feedback(family):
    assert family.name + "(" not in describe(family.example)
    assert "chance" in said(family.example)


def test_a_short_span_of_years_is_questioned_from_within():
    assert "1 in 10 chance of a date after 1159 CE, and 1 in 10 of a date before 1151 CE" in said(
        "uniform(1150 CE, 1160 CE)", "year"
    )


@pytest.mark.parametrize(
    ("formula", "years"), [("uniform(1150 CE, 1151 CE)", "1150 CE to 1151 CE"), ("normal(1150 CE, 0.1)", "1150 CE")]
)
def test_a_belief_of_a_year_or_so_has_no_tails_to_ask_about(formula, years):
    assert said(formula, "year") == f"This all but rules out any date outside {years}. Is that what you believe?"
