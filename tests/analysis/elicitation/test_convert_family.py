import pytest

from histprob_desktop.analysis.elicitation.belief_form_slots import read_statement, write_statement
from histprob_desktop.analysis.elicitation.convert_family import (
    ElicitedRange,
    elicited_range,
    limit_choices,
    reparameterised,
    restate,
)
from histprob_desktop.analysis.elicitation.formula_distribution import fixed_distribution, quantiles
from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.problems import UserError

ROME = ElicitedRange("40M", "65 million", "100M")
SHAPES = [name for name in FAMILIES if FAMILIES[name].convertible]


def test_one_judgement_in_three_families():
    assert [write_statement(restate(ROME, family)) for family in ("uniform", "triangle", "pert")] == [
        "uniform(40M, 100M)",
        "triangle(40M, 65 million, 100M)",
        "pert(40M, 65 million, 100M)",
    ]


@pytest.mark.parametrize("family", [name for name in SHAPES if limit_choices(name)[1]] + ["quantiles"])
def test_plausible_limits_are_percentiles_in_every_family_that_takes_them(family):
    belief = fixed_distribution(write_statement(restate(ElicitedRange("20%", "30%", "48%").sure(0.8), family)))
    assert quantiles(belief, 0.1, 0.9) == pytest.approx([0.2, 0.48], rel=1e-4)


@pytest.mark.parametrize("family", [name for name in SHAPES if name not in ("beta", "chance")])
def test_every_family_stays_within_the_limits_given(family):
    assert 40e6 < quantiles(fixed_distribution(write_statement(restate(ROME, family))), 0.5)[0] < 100e6


@pytest.mark.parametrize("source", SHAPES)
def test_any_family_leads_to_any_other_or_says_why_not(source):
    formula = FAMILIES[source].example
    gist = elicited_range(read_statement(formula), fixed_distribution(formula))
    made = []
    for family in SHAPES:
        try:
            made.append(read_statement(write_statement(restate(gist, family))).family == family)
        except UserError as mistake:
            assert len(mistake.message) > 20
    assert all(made) and len(made) >= 10


@pytest.mark.parametrize(("family", "cause"), [("lognormal", "above 0"), ("beta", "shares"), ("poisson", "above 0")])
def test_a_family_that_cannot_hold_the_judgement_is_refused(family, cause):
    with pytest.raises(UserError, match=cause):
        restate(ElicitedRange("-50", "0", "20"), family)


def test_formulas_cuts_and_each_are_carried_over():
    statement = read_statement("truncate(uniform(a, 2 * a), max=9, each=regions, together=0.5)")
    assert (
        write_statement(restate(elicited_range(statement, None), "triangle", like=statement))
        == "truncate(triangle(a, (a + 2 * a) / 2, 2 * a), max=9, each=regions, together=0.5)"
    )


@pytest.mark.parametrize(
    ("family", "way"), [(name, way) for name in SHAPES for way in limit_choices(name)[2]], ids=lambda x: str(x)[:20]
)
def test_own_parameters_give_the_same_curve(family, way):
    stated = read_statement(write_statement(restate(ElicitedRange("20%", "30%", "48%").sure(0.9), family)))
    own = reparameterised(stated, way, fixed_distribution(write_statement(stated)))
    assert read_statement(write_statement(own)).way is way
    assert quantiles(fixed_distribution(write_statement(own)), 0.05, 0.95) == pytest.approx([0.2, 0.48], rel=0.01)


def test_plausible_limits_never_become_absolute_ones():
    plausible = ElicitedRange("10", "", "100").sure(0.9)
    assert write_statement(restate(plausible, "integers")) == "integers(5, 105)"
    assert write_statement(restate(plausible, "trapezoid")) == "trapezoid(5, 30, 80, 105)"
