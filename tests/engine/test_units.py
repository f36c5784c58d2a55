"""Units are followed through formulas. Expected factors are the measures' definitions."""

import subprocess
import sys

import pytest
from msgspec.structs import replace

from histprob_desktop.document import edits
from histprob_desktop.document.examples import examples
from histprob_desktop.document.model import Variable
from histprob_desktop.document.project_files import load
from histprob_desktop.engine.compiling.function_registry import FUNCTIONS
from histprob_desktop.engine.simulator import Simulator
from tests.engine.models import axis, error, model, table
from tests.engine.test_typing_checks import outcomes

GIVEN = {
    "people": ("1M", "people"),
    "ration": ("30", "modii per head"),
    "weight": ("6.8", "kg per modius"),
    "grain": ("people * ration * weight", ""),
    "load": ("340", "tonnes"),
    "field": ("20", "ha"),
    "region": ("3", "km²"),
    "crop": ("500", "kg per hectare"),
    "coins": ("25", "denarii"),
    "wage": ("2", "sesterces a day"),
    "workdays": ("200", "workdays"),
    "loss": ("25%", ""),
    "jar": ("26", "litres"),
    "dole": ("5", "modii"),
    "fee": ("100", "drachmae"),
    "rent": ("£3 6s 8d", ""),
    "fine": ("40", "pence"),
    "cargo": ("10", "tons"),
    "troops": ("4000", "foot soldiers"),
    "front": ("800", "m"),
    "thousand": ("1000", ""),
    "in_tonnes": ("grain / 1000", ""),
}


def project(formula, unit="", **parts):
    stated = (Variable(name, text, unit=unit) for name, (text, unit) in (GIVEN | {"x": (formula, unit)}).items())
    return replace(model({}, draws=1000, **parts), variables=tuple(stated))


def value(document):
    run = Simulator().run(document, ["x"])
    assert not run.problems
    return run.results["x"].summary().mean


@pytest.mark.parametrize(
    ("formula", "unit", "readings"),
    [
        ("grain / load", "ships", [600]),
        ("ceil(grain / load + 0.5)", "ships", [601]),
        ("1 - load / grain", "%", [1 - 1 / 600]),
        ("grain * (1 - loss)", "tonnes", [153_000, 153e6]),
        ("grain + load", "", [204e6 + 340e3]),
        ("max(load, grain)", "", [204_000]),
        ("if(load > grain, 1, 0)", "", [0]),
        ("region * crop", "kg", [150_000]),
        ("field + region", "", [320]),
        ("coins / wage", "days", [50]),
        ("wage * people", "sesterces a year", [730.5e6, 2e6]),
        ("rent + fine", "", [3.5]),
        ("rent", "shillings", [200 / 3, 10 / 3]),
        ("12d", "pence", [12, 0.05]),
        ("12d", "denarii", [12, 0.05]),
        ("6/8", "£sd", [1 / 3, 0.75]),
        ("load + field", "", []),
        ("coins > load", "", []),
        ("jar + dole", "", []),
        ("grain / cargo", "ships", []),
    ],
)
def test_a_certain_slip_is_an_error_whose_buttons_mend_it(formula, unit, readings):
    assert [value(each) for each in outcomes(project(formula, unit))] == pytest.approx(readings)


@pytest.mark.parametrize(
    ("formula", "unit"),
    [
        ("grain / 1000 / load", "ships"),
        ("grain / thousand", "tonnes"),
        ("in_tonnes + load", "tonnes"),
        ("grain / load", "kg per tonne"),
        ("dole * 8.7 + jar", "litres"),
        ("field * load", "tonnes"),
        ("people + troops", "souls"),
        ("troops / front", "density"),
        ("wage * workdays", "sesterces a year"),
        ("wage + wage * 2", "HS per diem"),
        ("coins + fee", ""),
        ("load + cargo", "tonnes"),
        ("grain", "thousand tonnes"),
        ("front * front / field * 1", ""),
        ("rent * 2", "pounds"),
        ("load + 5", "tonnes a year"),
    ],
)
def test_what_may_be_right_runs(formula, unit):
    assert value(project(formula, unit)) > 0


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ('convert(grain, "tonnes")', 204_000),
        ('convert(2 * load, "kg")', 680_000),
        ('convert(field, "sq km")', 0.2),
        ('convert(wage, "denarii")', 0.5),
        ('convert(wage, "asses a week")', 56),
        ('convert(dole, "sextarii")', 80),
        ('convert(fine, "pounds")', 1 / 6),
        ('convert(rent, "marks")', 5),
        ('convert(1, "kg", from="pounds")', 0.45359237),
        ('convert(1, "m²", from="acres")', 4046.8564224),
        ('convert(1, "litres", from="bushels")', 36.36872),
        ('convert(1, "drachmae", from="talents")', 6000),
        ('convert(1, "square Roman feet", from="iugera")', 28_800),
        ('convert(convert(load, "kg") + grain, "tonnes")', 204_340),
    ],
)
def test_convert(formula, expected):
    assert value(project(formula)) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ('convert(load, "litres")', "different things"),
        ('convert(dole, "litres")', "“litres per modius”"),
        ('convert(coins, "drachmae")', "No exact factor"),
        ('convert(cargo, "kg")', "long tons"),
        ('convert(load, "sacks")', "“sacks” is not a measure"),
        ('convert(workdays, "shifts")', "no factor"),
        ('convert(in_tonnes, "tonnes")', "not known for certain"),
        ('convert(5, "kg")', "from="),
        ('convert(load, "kg", from="lb")', "is in tonnes"),
        ('convert(load, "thousand kg")', "plain units"),
    ],
)
def test_convert_refuses_what_has_no_exact_factor(formula, cause):
    run = Simulator().run(project(formula))
    assert cause in run.problems[0].message and "x" not in run.results


def test_columns_axes_and_measurements_have_units():
    parts = {"tables": [table("t", ["mass"], [["5"], ["7"]])], "axes": [axis("year", "1 CE", "20 CE", 10)]}

    def errors(formula, unit="", **more):
        document = edits.put(project(formula, unit, **parts, **more), ("tables", 0, "columns", 0, "unit"), "kg")
        return [problem.where for problem in Simulator().plan(document).problems]

    assert errors("sum(t.mass) + load") == errors("sum(wage * width(year))", "sesterces") == ["x"]
    assert errors("1", observations=[{"formula": "normal(load, 5)", "value": "t.mass"}]) == ["Observation 1"]
    assert errors("mean(t.mass) + grain") == []


@pytest.mark.parametrize(("formula", "mean"), [("convert(load, kg)", 340_000), ("survivors(0, 25, sex=male)", 1)])
def test_a_word_without_its_quotes_gets_them_from_a_button(formula, mean):
    (problem,) = Simulator().run(project(formula)).problems
    assert value(project(problem.fixes[0].apply(formula))) == mean


def with_variables(document, **more):
    added = (Variable(name, formula, unit=unit) for name, (formula, unit) in more.items())
    return replace(document, variables=(*added, *document.variables))


@pytest.mark.parametrize(
    ("formula", "unit", "expected"),
    [
        ("jar + dole", "", 66),
        ("dole", "hectolitres", 0.4),
        ("dole / size", "litres", 40),
        ("jar / dole", "%", 26 / 40),
        ('convert(dole, "litres")', "", 40),
        ("plot", "ha", 2 * 28_800 * 0.09 / 10_000),
    ],
)
def test_a_factor_that_the_project_has_is_offered_as_a_button(formula, unit, expected):
    more = {"size": ("8", "litres per modius"), "pes": ("0.3", "m per Roman foot"), "plot": ("2", "iugera")}
    (mended,) = outcomes(with_variables(project(formula, unit), **more))
    assert value(mended) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("formula", "unit", "expected"),
    [("listed * monthly", "modii a year", 12_000), ("people * monthly / dole / sailings", "ships", 6e6)],
)
def test_months_against_years_are_pointed_out_though_a_label_is_left_over(formula, unit, expected):
    more = {
        "listed": ("200", "recipients"),
        "monthly": ("5", "modii a head a month"),
        "sailings": ("2", "trips a year"),
    }
    (notice,) = Simulator().run(with_variables(project(formula, unit), **more)).problems
    assert notice.severity == "notice" and "12 months" in notice.message
    assert value(with_variables(project(notice.fixes[0].apply(formula), unit), **more)) == pytest.approx(expected)


@pytest.mark.parametrize(("formula", "unit"), [("people * ration", "tonnes"), ("people * ration / load", "ships")])
def test_a_volume_in_the_place_of_a_weight_is_pointed_out(formula, unit):
    (notice,) = Simulator().run(project(formula, unit)).problems
    assert notice.severity == "notice" and "“tonnes per modius”" in notice.message
    assert value(with_variables(project(f"{formula} * heavy", unit), heavy=("0.007", "tonnes per modius"))) > 0


def test_with_no_unit_stated_a_mixed_quotient_is_pointed_out():
    (notice,) = Simulator().run(project("grain / load")).problems
    assert notice.severity == "notice"
    assert value(project(notice.fixes[0].apply("grain / load"))) == pytest.approx(600)


@pytest.mark.parametrize(
    ("formula", "unit"),
    [
        ("grain", "kg"),
        ("people / region", "people per km²"),
        ("people * wage * (1 - loss)", "sesterces per day"),
        ('convert(wage, "denarii")', "denarii per day"),
        ("sqrt(region)", "km"),
        ("grain / 1000", None),
        ("load / load", None),
    ],
)
def test_a_unit_is_suggested_from_the_parts(formula, unit):
    assert Simulator().run(project(formula)).suggested_units.get("x") == unit
    assert value(project(formula, unit or "")) > 0


def test_sums_of_old_money_and_dates_are_shown_as_such():
    tables = [table("t", ["paid", "d:date"], [["", "AD 1-50"], ["13s 4d", "AD 60"], ["£1 6s. 8d.", "AD 70"]])]
    formulas = {"total": "sum(t.paid, where=known(t.paid))", "last": "highest(dated(t.d))", "spread": "sd(dated(t.d))"}
    results = Simulator().run(model(formulas, tables=tables)).results
    assert [results[name].unit for name in formulas] == ["£sd", "year", ""]
    assert results["total"].summary().mean == pytest.approx(2)


def test_the_parameters_that_keep_a_unit_exist():
    for function in FUNCTIONS.values():
        assert set(function.keeps_unit_of) <= {"…", *(parameter.name for parameter in function.parameters)}


def test_no_example_raises_a_false_alarm():
    for example in examples():
        problems = Simulator().plan(load(example.path)).problems
        assert not [each for each in problems if each.severity == "error" or "This mixes" in each.message]
        assert not [each for each in problems if "comes out in" in each.message]


def test_pint_is_loaded_only_for_a_factor():
    script = """
import sys
from tests.engine.test_units import project, value
value(project("grain * (1 - loss) + field * crop", "kg a year"))
assert "pint" not in sys.modules
value(project('convert(load, "kg")'))
assert "pint" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("formula", "first", "second"),
    [
        ("pert(13s 4d, 6s 8d, £1)", "13s 4d", "6s 8d"),
        ("uniform(14 CE, 31 BCE)", "14 CE", "31 BCE"),
        ("uniform(12.5%, 7%)", "12.5%", "7%"),
    ],
)
def test_limits_out_of_order_are_quoted_as_they_were_written(formula, first, second):
    message = error(formula).message
    assert f"({first})" in message and f"({second})" in message
