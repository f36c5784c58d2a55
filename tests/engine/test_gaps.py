import numpy as np
import pytest

from histprob_desktop.document import edits
from histprob_desktop.document.display_names import Titles, merged_notices
from histprob_desktop.engine.simulator import Simulator
from tests.engine.models import axis, error, model, results, summary, table

ROWS = [
    ["A", "10", "men; Epitaphs", "2"],
    ["B", "", "epitaphs", "4"],
    ["C", "30", "", ""],
    ["D", "80", "Épitaphs", "8"],
]
SITES = {"tables": [table("t", ["site:text", "area", "tags:text", "rate"], ROWS, key="site")], "draws": 10_000}


def notices(formula):
    return [problem.message for problem in Simulator().run(model({"x": formula}, **SITES)).problems]


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("sum(known(t.area))", 3),
        ("sum(known(t.tags))", 3),
        ("sum(known(t.area * t.rate))", 2),
        ('known(t.area["B"])', 0),
        ("sum(known(t.site))", 4),
        ("sum(fill(t.area, 5))", 125),
        ("sum(fill(t.area, t.rate))", 124),
        ('sum(fill(t.tags, "none") == "none")', 1),
        ("sum(if(known(t.area), t.area, 1))", 121),
        ("mean(t.area, where=t.area > 0)", 40),
        ("sum(1, over=t, where=not t.area > 20)", 1),
        ("sum(1, over=t, where=t.area > 20 or t.rate > 3)", 3),
        ("sum(1, over=t, where=not (t.area > 20 and t.rate > 5))", 2),
        ("sum(1, over=t, where=t.rate)", 3),
        ('sum(contains(t.tags, "EPITAPH"))', 3),
        ('sum(t.rate, where=contains(t.tags, "épi") and not contains(t.tags, "men"))', 12),
    ],
)
def test_values(formula, value):
    assert summary(formula, **SITES).mean == value


def test_notices_count_the_rows_that_are_left_out_or_filled():
    left_out = "Left out of t: 1 row with an empty cell in t.area (row 2)."
    assert notices("sum(t.area, where=t.area > 20)") == [left_out]
    assert notices("sum(t.area, where=known(t.area) and t.area > 20)") == [left_out]
    assert notices('sum(t.area, where=t.site == "A" and t.area > 2)') == []
    assert notices("sum(fill(t.area, resample(t.area, where=known(t.area), each=t)))") == [
        "Filled in t, each with its own draw: 1 row with an empty cell in t.area (row 2)."
    ]


def test_only_empty_cells_are_excused():
    assert "divided by 0" in error("sum(1, over=t, where=1 / (t.area - 10) > 0)", **SITES).message
    assert "is empty" in error('sum(1, over=t, where=t.rate > t.area["B"])', **SITES).message
    assert "No cell of t.tags contains" in error('sum(contains(t.tags, "epitpah"))', **SITES).message


@pytest.mark.parametrize(("formula", "given"), [("sum(t.area)", {}), ("sum(each_site)", {"each_site": "t.area * 1"})])
def test_each_remedy_for_a_gap_works_and_fillings_carry_their_uncertainty(formula, given):
    left, believed, drawn = (summary(f.apply(formula), given, **SITES) for f in error(formula, given, **SITES).fixes)
    assert (left.mean, left.sd) == (120, 0)
    assert (believed.mean, believed.sd) == pytest.approx((165, 70 / 12**0.5), rel=0.02)
    assert (drawn.mean, drawn.sd) == pytest.approx((160, np.std([10, 30, 80])), rel=0.02)


def test_leaving_rows_out_keeps_other_conditions_and_both_sides_of_a_ratio():
    formula = 'sum(t.area, where=t.site == "B" or t.site == "D") / sum(1, over=t)'
    assert summary(error(formula, **SITES).fixes[0].apply(formula), **SITES).mean == 80 / 3


def test_remedies_for_a_count_of_finds_give_whole_numbers():
    given = {
        "tables": [table("t", ["d:date", "n"], [["AD 1-100", 2], ["AD 1-100", ""], ["AD 5", 6]])],
        "axes": [axis("p", "1 CE", "100 CE", 50)],
        "draws": 10_000,
    }
    formula = "sum(tally(p, t.d, count=t.n))"
    means = [summary(fix.apply(formula), **given).mean for fix in error(formula, **given).fixes]
    assert means == pytest.approx([8, 12, 12], abs=0.08)


def test_a_value_for_each_row_is_blank_where_a_cell_is_empty():
    formulas = {"x": "t.area * uniform(1, 3)", "total": "sum(x, where=known(x))"}
    found = results(formulas, **SITES)
    np.testing.assert_allclose(found["x"].statistics["mean"], [20, np.nan, 60, 160], rtol=0.01)
    assert found["total"].summary().mean == pytest.approx(240, rel=0.01)
    assert notices("t.area * 2") == ["It has no value in 1 row with an empty cell in t.area (row 2)."]
    assert "is empty" in error('y["B"]', {"y": "t.area * 2"}, **SITES).message


def test_a_notice_uses_labels_and_is_listed_once_for_all_its_variables():
    formula = "sum(t.area, where=t.area > 20)"
    document = model({"x": formula, "y": formula, "z": "1 +", "w": "1 +"}, **SITES)
    for place, label in ((("tables", 0), "Sites"), (("tables", 0, "columns", 1), "Area"), (("variables", 0), "Total")):
        document = edits.put(document, (*place, "label"), label)
    listed = merged_notices(Simulator().run(document).problems, Titles(document))
    assert [problem.where for problem in listed] == ["z", "w", "Total and y"]
    assert listed[2].message == "Left out of “Sites”: 1 row with an empty cell in “Area” (row 2)."
