"""Typing with two readings is an error, and each reading that it offers gives the value that it says."""

import pytest
from msgspec.structs import replace

from histprob_desktop.document import edits
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.ui.quick_fixes import quick_fixes
from tests.engine.models import axis, error, model, summary, table

GIVEN = {"pop": "60M", "rate": "3%", "p": "uniform(20%, 40%)", "factor": "1.2", "n": "3", "many": "pop * factor"}
GIVEN |= {"people": "uniform(40M, 80M)", "founded": "uniform(300 BCE, 100 BCE)"}
ROWS = [["100", "1", "0.5", "2"], ["400", "4", "1", ""], ["900", "9", "0", "10"]]
PARTS = {
    "tables": [table("t", ["pop", "area", "risk", "price"], ROWS)],
    "axes": [axis("year", "1 CE", "3 CE"), axis("age", 1, 3), axis("size", 1, 3)],
}


@pytest.mark.parametrize(
    ("formula", "means"),
    [
        ("pop - 25%", [45e6, 60e6 - 0.25]),
        ("100 + 5%", [1.05, 105, 100.05]),
        ("pop + many - 50% + 1", [66e6 + 1, 132e6 + 0.5]),
        ("25% + pop", [75e6, 60e6 + 0.25]),
        ("pop - rate", [58.2e6, 60e6 - 0.03]),
        ("100 - rate", [0.97, 97, 99.97]),
        ("pop - uniform(20%, 40%)", [42e6, 60e6 - 0.3]),
        ("sum(t.pop + 10%)", [1540, 1400.3]),
        ("rate > 2", [1, 0]),
        ("pop * rate / 100", [1.8e6, 18_000]),
        ("1 + 5% / 100", [1.05, 1.0005]),
        ("people > 70", [0.25, 1]),
        ("50 < people < 70", [0.5, 0]),
        ("founded < 250", [0.25, 1]),
        ("normal(pop, 6) > 66M", [0.158655, 0]),
        ("normal(pop, rate) > 61.8M", [0.158655, 0]),
        ("normal(rate, 1) > 4%", [0.158655, 0.496011]),
        ("normal(4500 cal BP, 50 cal BP) > 4450 cal BP", [0.158655]),
        ("either(40M: 30%, 60M: 70%)", [54e6, 0.54]),
        ("2 * mean(n, 4, 1 + 1)", [6]),
        ("2 * sum(n, 4)", [14]),
        ("highest(n, 4)", [4]),
        ("c.180", [180]),
        ("1 / 1 in 20", [20]),
        ("35 per 1000 * 2", [0.07]),
        ("35‰", [0.035]),
        ("2 dozen", [24]),
        ("pert(50 BC, 80 BC, 110 BC)", [-79]),
        ("pop * (2 or 3)", [150e6]),
        ("pop and people", [120e6]),
        ("1348/9", [1348.5, 1348 / 9]),
        ("clamp(rate, 1, 5)", [0.03, 1]),
        ("if(n > 5, 10%, 20)", [0.2, 20]),
        ("40 +- 5", [40, 40]),
        ("2 * 40+/-5", [80, 80]),
        ("2 * n²", [18]),
        ("2 * 10⁻³", [0.002]),
        ("1.250.000 * 2", [2.5e6]),
        ("lookup(4, t.area, t.price)", [5, 6, 6]),
        ("in_order(t.price, gap=5)", [1, 0, 0]),
        ("if(30%, 5M, 0)", [1.5e6, 1.5e6]),
        ("if(p, 10, 0)", [3, 3, 10]),
        ("if(p * factor, 10, 0)", [3.6, 3.6, 10]),
        ("not p", [0.7, 0.7, 0]),
        ("p and n > 1", [0.3, 0.3, 1]),
        ("p or n > 5", [0.3, 0.3, 1]),
        ("sum(t.pop, where=t.risk)", [450, 500]),
        ("sum(t.pop, where=50%)", [700]),
        ("n == 2 or 4", [0]),
        ("resample(t.pop) / resample(t.area)", [100, 1400 / 3 * (1 + 1 / 4 + 1 / 9) / 3]),
        ("1 + resample(t.pop, where=t.area > 1) / resample(t.area + 0, where=t.area > 1)", [101, 1 + 650 * 13 / 72]),
        ("lookup(20, t.area, t.pop)", [900, 0]),
        ("lookup(uniform(1, 17), t.area, t.pop)", [700, 250]),
        ("(10 * age + size)[1, 2]", [12, 21]),
        ("sum((10 * age + size)[1])", [36, 63]),
    ],
)
def test_each_reading_gives_its_value(formula, means):
    readings = [summary(fix.apply(formula), GIVEN, **PARTS) for fix in error(formula, GIVEN, **PARTS).fixes]
    if "age" in formula:
        readings.sort(key=lambda each: each.mean)
    assert len(readings) == len(means)
    for reading, mean in zip(readings, means, strict=True):
        assert reading.mean == pytest.approx(mean, rel=1e-12, abs=5 * reading.sd / 50_000**0.5)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("pop * (1 - 25%)", 45e6),
        ("rate + 2%", 0.05),
        ("factor + 5%", 1.25),
        ("300% + 5%", 3.05),
        ("n + rate", 3.03),
        ("ln(pop / 60) + 2% - ln(1M)", 0.02),
        ("index[3 CE]", 2.8),
        ("rate > 0.02", 1),
        ("sum(t.area - 1 or t.area - 4)", 3),
        ("round(rate, 3)", 0.03),
        ("n + -1", 2),
        ("pop / 100 * rate", 18_000),
        ("people > 5", 1),
        ("if(people < 50, 0, 1)", 1),
        ("(people > 60M) * people > 70 or 1", 1),
        ("founded < 1000", 1),
        ("either(1: 40%, 1: 60%) > 0", 1),
        ("sum(2, age)", 6),
        ("if(n, 1, 2)", 1),
        ("sum(t.pop, where=t.area - 1)", 1300),
        ("if(binomial(3, 100%), 1, 2)", 1),
        ("if(pop > 50M, lookup(4, t.area, t.pop), lookup(99, t.area, t.pop))", 400),
        ("lookup((0.1 + 0.2) * 30, t.area, t.pop)", 900),
        ("0 * (resample(t.pop) - resample(t.pop))", 0),
        ("(10 * age + size)[2, 2]", 22),
        ("70% + 10% >= 80%", 1),
        ("70% + 10% < 80%", 0),
        ("10% + 20% == 30%", 1),
        ("10% + 20% != 30%", 0),
        ("10% + 20% > 30%", 0),
        ("1 - 90% - 10% >= 0", 1),
        ("either(1: 70%, 1: 70%) + 10% >= 80%", 1),
        ("1000bn + 1 > 1000bn", 1),
        ("1e-300 > 0", 1),
    ],
)
def test_ordinary_arithmetic_raises_no_question(formula, value):
    given = GIVEN | {"index": "evolve(year, 1, previous(index) + 90%)"}
    assert summary(formula, given, **PARTS).mean == pytest.approx(value)


def test_a_percentage_added_to_a_stock_holds_up_what_uses_it():
    formulas = {"stock": "evolve(year, 500, previous(stock) + 2%)", "last": "stock[3 CE]"}
    run = Simulator().run(model(formulas, **PARTS))
    assert run.blocked == {"stock": "stock", "last": "stock"}
    mended = run.problems[0].fixes[0].apply(formulas["stock"])
    assert summary("stock[3 CE]", {"stock": mended}, **PARTS).mean == pytest.approx(500 * 1.02**2)


@pytest.mark.parametrize("condition", ["a + b == 50", "a > 1 and a == b"])
def test_exact_equality_of_continuous_values_is_refused(condition):
    formulas = dict.fromkeys("ab", "uniform(0, 100)")
    run = Simulator().run(model(formulas, observations=[{"formula": condition}]))
    assert not run.results
    assert "Exactly equal" in run.problems[0].message


def test_equality_of_rounded_values_is_a_condition():
    found = summary("a", {"a": "uniform(0, 10)"}, observations=[{"formula": "round(a, 1) == 5.3"}])
    assert found.mean == pytest.approx(5.3, abs=0.005)


def test_rounding_to_a_multiple_is_not_taken_for_decimals():
    assert "round(x, -3)" in error("round(pop, 1000)", GIVEN).message


@pytest.mark.parametrize(
    ("formula", "unit", "means"),
    [("normal(4500, 0)", "cal BP", [-2550, 4500]), ("3/6/8", "£sd", [10 / 3])],
)
def test_plain_numbers_that_their_unit_would_misread(formula, unit, means):
    def run(text):
        return Simulator().run(model({}, variables=[{"name": "x", "formula": text, "unit": unit}]))

    readings = [run(fix.apply(formula)).results["x"].summary().mean for fix in run(formula).problems[0].fixes]
    assert readings == pytest.approx(means)


def test_plain_years_under_a_heading_in_another_era_are_not_tallied():
    finds = [table("t", ["Year_BC"], [["2"], ["3"]])]
    assert "Set its type to Date" in error("tally(year, t.Year_BC)", tables=finds, axes=PARTS["axes"]).message


@pytest.mark.parametrize(
    ("formula", "unit"),
    [
        *((date, "year") for date in ("round(born)", "if(born < 0, born, 0)", "100 BC + age", "born - age")),
        *((duration, "") for duration in ("born - 1200", "14 CE - born", "born + born")),
    ],
)
def test_a_date_stays_a_date_and_a_duration_does_not_become_one(formula, unit):
    given = [{"name": "born", "formula": "uniform(90 BC, 50 BC)"}, {"name": "age", "formula": "30", "unit": "years"}]
    run = Simulator().run(model({}, draws=100, variables=[*given, {"name": "x", "formula": formula}]))
    assert run.results["x"].unit == unit


class Desk:
    """Takes the place of the workspace, for a quick fix to edit."""

    def __init__(self, document):
        self.document = document

    def edit(self, label, document):
        self.document = document

    def reveal(self, place):
        pass


def outcomes(document):
    (problem,) = Simulator().run(document).problems
    assert problem.severity == "error"
    for fix in quick_fixes(document, problem):
        fix.apply(desk := Desk(document))
        assert not Simulator().run(desk.document).problems
        yield desk.document


@pytest.mark.parametrize(
    ("formula", "unit", "readings"),
    [
        ("pert(0, 15, 20)", "%", ["pert(0, 15%, 20%) [%]", "pert(0, 1500%, 2000%) [%]", "pert(0, 15, 20) [per cent]"]),
        ("normal(-5, 0.5)", "%", ["normal(-5%, 0.5%) [%]", "normal(-500%, 50%) [%]", "normal(-5, 0.5) [per cent]"]),
        ("100 * 3 / 8", "%", ["100% * 3 / 8 [%]", "100 * 3 / 8 [per cent]"]),
        ("uniform(800 m, 900m)", "m", ["uniform(800, 900) [m]", "uniform(800M, 900M) [m]"]),
        ("2 * 800 m", "metres", ["2 * 800 [metres]", "2 * 800M [metres]"]),
        ("65M", "million people", ["65M [people]"]),
    ],
)
def test_numbers_are_read_beside_their_unit(formula, unit, readings):
    document = edits.put(model({"x": formula}), ("variables", 0, "unit"), unit)
    assert [f"{each.variables[0].formula} [{each.variables[0].unit}]" for each in outcomes(document)] == readings


@pytest.mark.parametrize(
    ("formula", "unit"),
    [("pert(0, 0.5, 1)", "%"), ("beta(2, 5)", "%"), ("either(3: 10%, 7: 20%)", "%"), ("800m", "men"), ("8M", "m")],
)
def test_numbers_that_suit_their_unit_pass(formula, unit):
    assert not Simulator().run(edits.put(model({"x": formula}), ("variables", 0, "unit"), unit)).problems


def test_one_answer_mends_a_whole_column():
    rows = [["0.5"], ["15"], ["pert(1, 2, 4)"], ["7%"], ["0"]]
    document = model({"x": "sum(t.tax)"}, tables=[table("t", ["tax"], rows)])
    document = edits.put(document, ("tables", 0, "columns", 0, "unit"), "%")
    small, large, kept = (each.tables[0] for each in outcomes(document))
    assert [cell for (cell,) in small.rows] == ["0.5%", "15%", "pert(1%, 2%, 4%)", "7%", "0"]
    assert [cell for (cell,) in large.rows] == ["50%", "1500%", "pert(100%, 200%, 400%)", "7%", "0"]
    assert (kept.rows, kept.columns[0].unit) == (document.tables[0].rows, "per cent")
    assert [problem.severity for problem in Simulator().run(replace(document, variables=())).problems] == ["notice"]


@pytest.mark.parametrize(
    ("cells", "totals"),
    [
        (["250.000", "-11.500", "950"], [239_450, 1188.5]),
        (["10%", "pert(5%, 5%, 5%)", "15"], [0.3, 15.15, 15.15]),
        (["5M", "6", "7M"], [18e6, 12e6 + 6]),
        (["500 BC", "450", "400 BC"], [-1347, -448]),
    ],
)
def test_a_column_without_a_unit_is_read_as_a_whole(cells, totals):
    document = model({"x": "sum(t.a)"}, tables=[table("t", ["a"], [[cell] for cell in cells])])
    assert [Simulator().run(each).results["x"].summary().mean for each in outcomes(document)] == pytest.approx(totals)


def test_a_column_shows_that_its_points_are_decimal():
    assert summary("sum(t.a)", tables=[table("t", ["a"], [["3.420"], ["3.415"]])]).mean == pytest.approx(6.835)


def test_a_column_of_percentages_is_not_taken_from_an_amount():
    assert error("sum(t.a - t.b)", tables=[table("t", ["a", "b"], [["500", "5%"]])]).fixes[0].label == "t.b of t.a"


def test_pence_are_asked_about_where_d_is_a_variable():
    assert [summary(fix.apply("2d"), {"d": "7"}).mean for fix in error("2d", {"d": "7"}).fixes] == [2 / 240, 14]


@pytest.mark.parametrize(
    "parts",
    [
        {"tables": [table("t", ["a"], [["1"], ["uniform(40, 60M)"]])], "formulas": {"x": "sum(t.a)"}},
        {"observations": [{"formula": "x < uniform(40, 60M)"}]},
        {"observations": [{"formula": "normal(x, 1)", "value": "clamp(1, 40, 60M)"}]},
        {"formulas": {"x": "2 * uniform(40, 60M)"}},
    ],
)
def test_a_doubtful_suffix_is_asked_about_wherever_it_is_typed(parts):
    run = Simulator().run(model(**{"formulas": {"x": "uniform(1, 2)"}} | parts))
    assert any("Is it 40M?" in problem.message for problem in run.problems)
