import pytest

from histprob_desktop.analysis.elicitation.belief_form_slots import read_statement, write_statement
from histprob_desktop.analysis.elicitation.form_input import (
    InputQuestion,
    edited,
    first_belief,
    limits_entered,
    with_range,
)


def typed(*texts):
    return dict(zip(("min", "mode", "max"), texts, strict=True))


def query_of(act):
    with pytest.raises(InputQuestion) as caught:
        act()
    return caught.value


@pytest.mark.parametrize(
    ("texts", "unit", "meant"),
    [
        (("40 million", "65", "100"), "", "pert(40 million, 65M, 100M)"),
        (("40", "65", "100 million"), "", "pert(40M, 65M, 100 million)"),
        (("40", "65m", "100"), "", "pert(40M, 65m, 100M)"),
        (("0", "65", "100k"), "", "pert(0, 65k, 100k)"),
        (("500", "800M", "1.2bn"), "", "pert(500M, 800M, 1.2bn)"),
        (("10%", "20", "30"), "", "pert(10%, 20%, 30%)"),
        (("10", "20", "30"), "%", "pert(10%, 20%, 30%)"),
        (("0.5", "2", "3%"), "", "pert(0.5%, 2%, 3%)"),
        (("100", "80", "50 BC"), "", "pert(100 BCE, 80 BCE, 50 BC)"),
        (("100 BC", "20", "14 AD"), "", "pert(100 BC, 20 BCE, 14 AD)"),
    ],
)
def test_a_scale_left_off_is_asked_about(texts, unit, meant):
    query = query_of(lambda: limits_entered(typed(*texts), unit))
    assert write_statement(first_belief(limits_entered(typed(*texts) | query.answers[0].texts, unit))) == meant


@pytest.mark.parametrize(
    ("texts", "unit", "formula"),
    [
        (("500", "1k", "2k"), "", "pert(500, 1k, 2k)"),
        (("2k", "3000", "5000"), "", "pert(2k, 3000, 5000)"),
        (("0.1", "0.2", "1"), "%", "pert(0.1, 0.2, 1)"),
        (("1,000,000", "2 000 000", "3,5 million"), "", "pert(1000000, 2000000, 3.5M)"),
        (("40M", "", "100M"), "", "uniform(40M, 100M)"),
        (("=base / 2", "base", "2 * base # twice"), "", "pert(base / 2, base, 2 * base)"),
    ],
)
def test_what_is_clear_is_taken_as_it_is(texts, unit, formula):
    assert write_statement(first_belief(limits_entered(typed(*texts), unit))) == formula


def test_the_unusual_reading_can_be_kept():
    texts = typed("40", "65M", "100M")
    kept = query_of(lambda: limits_entered(texts)).answers[1].texts
    assert write_statement(first_belief(limits_entered(texts | kept))) == "pert(40, 65000000, 100000000)"


def test_an_ambiguous_comma_offers_both_readings():
    query = query_of(lambda: limits_entered(typed("1", "1,500", "2000")))
    assert {answer.texts["mode"] for answer in query.answers} == {"1500", "1.5"}


def test_values_out_of_order_can_be_swapped():
    query = query_of(lambda: limits_entered(typed("9", "", "3")))
    assert query.answers[0].texts == {"min": "3", "max": "9"}


@pytest.mark.parametrize(
    ("formula", "slot", "text", "question"),
    [
        ("pert(40M, 65M, 100M)", "min", "45", "45 million"),
        ("pert(40M, 65M, 100M)", "max", "110", "110 million"),
        ("normal(65M, 5M)", "sd", "8", "8 million"),
        ("normal(20%, 5%)", "sd", "8", "8%"),
        ("normal(65M, 5M)", "cut.max", "80", "80 million"),
        ("chance(30%)", "p", "40", "40%"),
        ("quantiles(5%: 45M, 95%: 95M)", "value.1", "90", "90 million"),
    ],
)
def test_editing_one_field_cannot_lose_the_scale(formula, slot, text, question):
    assert (
        query_of(lambda: edited(read_statement(formula), {slot: text}, formula)).message == f"Do you mean {question}?"
    )


@pytest.mark.parametrize(
    ("formula", "changes", "result"),
    [
        ("normal(10 BCE, 5)", {"sd": "50"}, "normal(10 BCE, 50)"),
        ("pert(1, 2, 3, weight=6)", {"weight": ""}, "pert(1, 2, 3)"),
        ("pert(1, 2, 3)", {"weight": "2", "cut.min": ""}, "pert(1, 2, 3, weight=2)"),
        ("quantiles(5%: 1, 50%: 2, 95%: 4)", {"value.1": ""}, "quantiles(5%: 1, 95%: 4)"),
        ("truncate(normal(1, 1), min=0)", {"cut.min": ""}, "normal(1, 1)"),
        ("either(\n 1: a, # Frier\n 1: b)", {}, "either(\n 1: a, # Frier\n 1: b)"),
    ],
)
def test_edits(formula, changes, result):
    assert edited(read_statement(formula), changes, formula) == result


def test_a_required_field_cannot_be_emptied():
    assert query_of(lambda: edited(read_statement("pert(1, 2, 3)"), {"mode": " "}, "pert(1, 2, 3)")).slot == "mode"


@pytest.mark.parametrize(
    ("formula", "answer", "result"),
    [
        ("pert(50M, 65M, 80M)", 0, "pert(40M, 65M, 100M)"),
        ("pert(50M, 65M, 80M)", 1, "pert(p5=40M, mode=65M, p95=100M)"),
        ("normal(p5=1, p95=2, each=t)", 0, "uniform(40M, 100M, each=t)"),
    ],
)
def test_a_range_in_a_field_becomes_an_explicit_belief(formula, answer, result):
    statement = read_statement(formula)
    query = query_of(lambda: edited(statement, {next(iter(statement.positions)): "40-100M"}, formula))
    assert write_statement(with_range(statement, query.answers[answer])) == result
