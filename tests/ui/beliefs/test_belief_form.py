import pytest
from PySide6.QtCore import QPoint, Qt

from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.document import edits
from histprob_desktop.document.model import Axis, Column, Table
from histprob_desktop.figures.chart_spec import EstimateMarker, Handle

LEFT = Qt.MouseButton.LeftButton
ROME = "pert(40 million, 65M, 100M)  # after Lavan"
REGIONS = Table("regions", columns=(Column("area"),), rows=(("1",),) * 125)


def retype(workspace, text):
    workspace.edit("Type", edits.put(workspace.document, ("variables", 0, "formula"), text))


def choose(box, words):
    index = next(i for i in range(box.count()) if words in box.itemText(i))
    box.setCurrentIndex(index)
    box.activated.emit(index)


def pick_family(qtbot, form, label):
    picker = form.belief.picker
    picker.menu().popup(QPoint(0, 0))
    item = picker.list.findItems(label, Qt.MatchFlag.MatchExactly)[0]
    picker.list.scrollToItem(item)
    qtbot.mouseClick(picker.list.viewport(), LEFT, pos=picker.list.visualItemRect(item).center())


def test_a_belief_from_nothing_never_gets_a_silent_wrong_scale(open_form, type_in, formula):
    form = open_form("")
    for line, text in zip(form.start.fields.lines.values(), ("40 million", "65", "100"), strict=True):
        assert line.hasFocus() or text == "40 million"
        type_in(line, text)
    assert formula() == ""
    assert form.start.prompt.message.text() == "Do you mean 65 million and 100 million?"
    form.start.prompt.buttons[0].click()
    assert formula() == "pert(40 million, 65M, 100M)"
    assert form.belief.isVisible() and not form.start.isVisible()


def test_a_range_in_the_formula_can_be_given_a_most_likely_value(open_form, type_in, formula):
    start = open_form("40-100").start
    assert start.prompt.isHidden()
    type_in(start.fields.lines["mode"], "65")
    assert formula() == "pert(40, 65, 100)"


def test_one_answer_settles_every_number_with_a_comma(open_form, type_in, press, formula):
    start = open_form("").start
    for line, text in zip(start.fields.lines.values(), ("600,500", "900,500", "1.2 million"), strict=True):
        type_in(line, text)
    press(Qt.Key.Key_Return)
    assert formula() == "pert(600500, 900500, 1.2 million)"


def test_a_belief_stated_in_per_cent_is_shown_so(open_form, type_in, workspace):
    for line, text in zip(open_form("").start.fields.lines.values(), ("50%", "70%", "80%"), strict=True):
        type_in(line, text)
    assert workspace.variable.unit == "%"
    workspace.undo_stack.undo()
    assert (workspace.variable.formula, workspace.variable.unit) == ("", "")


def test_a_half_filled_form_is_kept_while_another_variable_is_looked_at(open_form, type_in, workspace):
    line = open_form("", result="").start.fields.lines["min"]
    type_in(line, "40M")
    workspace.select("gdp")
    assert line.text() == ""
    workspace.select("x")
    assert line.text() == "40M"


@pytest.mark.parametrize(("answer", "written"), [(0, "uniform(40, 100)"), (1, "lognormal(p5=40, p95=100)")])
def test_a_range_is_asked_about(open_form, type_in, formula, answer, written):
    form = open_form("")
    type_in(form.start.fields.lines["min"], "40-100")
    assert "What does 40 to 100 mean?" in form.start.prompt.message.text()
    form.start.prompt.buttons[answer].click()
    assert formula() == written


def test_fields_and_text_keep_in_step(open_form, workspace, type_in, formula):
    lines = open_form(ROME).belief.fields.lines
    type_in(lines["mode"], "70 million")
    assert formula() == "pert(40 million, 70 million, 100M)  # after Lavan"
    retype(workspace, "pert(1, 2, 3)")
    assert [line.text() for line in lines.values()] == ["1", "2", "3"]
    workspace.undo_stack.undo()
    assert lines["mode"].text() == "70 million"


def test_what_is_typed_is_kept_on_saving_and_goes_to_no_other_variable(open_form, workspace, type_in, formula):
    form = open_form(ROME)
    type_in(form.belief.fields.lines["max"], "120M", enter=False)
    workspace.flush()
    assert "120M" in formula()
    type_in(form.belief.fields.lines["max"], "130M", enter=False)
    workspace.select("gdp")
    assert "130M" in formula()
    assert workspace.document.variables[1].formula == "x * 300"
    assert form.other.isVisible()


def test_a_half_typed_formula_greys_the_form(open_form, workspace, formula):
    form = open_form(ROME)
    retype(workspace, "pert(40M, ")
    workspace.flush()
    assert form.belief.isVisible() and not form.belief.isEnabled()
    assert formula() == "pert(40M, "


def test_one_drag_is_one_undo_step_and_the_result_follows(qtbot, open_form, workspace, settle, formula):
    curve = open_form(ROME).belief.curve
    knob = next(layer for layer in curve.chart.layers if isinstance(layer, Handle) and layer.key == "mode")
    qtbot.mousePress(curve.viewport(), LEFT, pos=curve.position_of(knob.x, knob.y))
    means = []
    for value in (70e6, 76e6, 85e6):
        qtbot.mouseMove(curve.viewport(), curve.position_of(value, knob.y))
        settle()
        means.append(workspace.run.results["gdp"].summary().mean)
    qtbot.mouseRelease(curve.viewport(), LEFT)
    assert formula() == ROME.replace("65M", "85M")
    assert means == pytest.approx([300 * (140e6 + 4 * mode) / 6 for mode in (70e6, 76e6, 85e6)], rel=0.006)
    assert (workspace.selected, workspace.target) == ("x", "gdp")
    assert workspace.undo_stack.count() == 1
    workspace.undo_stack.undo()
    assert formula() == ROME


def test_handles_move_by_keyboard(qtbot, open_form, formula):
    curve = open_form("uniform(40, 100)").belief.curve
    qtbot.keyClick(curve, Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    assert formula() == "uniform(44, 100)"


def test_changing_family_keeps_the_judgement(qtbot, open_form, settle, formula):
    form = open_form(ROME)
    pick_family(qtbot, form, "Uniform")
    assert formula() == "uniform(40 million, 100M)  # after Lavan"
    settle()
    pick_family(qtbot, form, "Triangle")
    assert formula() == "triangle(40 million, 65M, 100M)  # after Lavan"
    pick_family(qtbot, form, "Beta")
    assert formula().startswith("triangle") and "Beta is for shares" in form.belief.prompt.message.text()


def test_limits_may_be_absolute_or_plausible(open_form, formula):
    page = open_form("pert(40, 65, 100)").belief
    choose(page.limits, "80% sure")
    assert formula() == "pert(p10=40, mode=65, p90=100)"
    assert page.fields.lines["p90"].accessibleName() == "10% chance above"
    choose(page.limits, "Only the lower")
    assert formula() == "pert(min=40, mode=65, p95=100)"
    choose(page.limits, "Absolute")
    assert formula() == "pert(40, 65, 100)"


def test_a_share_past_the_whole_has_its_remedy_as_a_button(open_form, settle, formula):
    page = open_form("normal(80%, 10%)").belief
    assert "more than 100%" in page.prompt.message.text()
    page.prompt.buttons[0].click()
    settle()
    assert formula() == "truncate(normal(80%, 10%), max=100%)"
    assert not page.prompt.isVisible() and "Is that what you believe?" in page.sentence.text()
    assert page.fields.lines["cut.max"].text() == "100%"


def test_every_family_has_a_form_and_a_curve(open_form, workspace, settle, formula):
    form = open_form(ROME)
    assert any(isinstance(layer, EstimateMarker) and "33%" in layer.tip for layer in form.belief.curve.chart.layers)
    picker = form.belief.picker
    assert set(picker.sketches) == {picker.family}
    picker.menu().aboutToShow.emit()
    settle()
    assert len(picker.sketches) == picker.list.count()
    form.belief.all_fields.trigger()
    for name in sorted(set(FAMILIES) - {"truncate", "widen"}):
        retype(workspace, FAMILIES[name].example)
        settle()
        workspace.flush()
        assert picker.family == name and name in picker.sketches
        assert form.belief.curve.preview.formula == formula() == FAMILIES[name].example


def test_uncertain_parameters_are_drawn_from_scenarios(open_form):
    page = open_form("normal(normal(100, 3), 4)").belief
    assert "more than 108" in page.sentence.text()


def test_a_percentile_can_be_added(open_form, formula):
    open_form("quantiles(5%: 10, 95%: 30)").belief.pairs_button.click()
    assert formula() == "quantiles(5%: 10, 50%: 20, 95%: 30)"


def test_a_belief_that_meets_a_table_says_how_often_it_is_drawn(open_form, settle, type_in, formula):
    form = open_form("pert(1, 2, 4)", result="sum(regions.area * x)", tables=(REGIONS,))
    row = form.draws.rows[0]
    assert row.choice.currentText() == "One draw for all 125 rows of regions"
    choose(row.choice, "One per row")
    settle()
    type_in(row.links["together"], "0,6")
    assert formula() == "pert(1, 2, 4, each=regions, together=0.6)"
    settle()
    choose(row.choice, "One draw")
    assert formula() == "pert(1, 2, 4)"


def test_so_does_a_belief_inside_a_formula_over_years(open_form, settle, type_in, formula):
    form = open_form("year * normal(1, 0.1) + 1", axes=(Axis("year", "14 CE", "212 CE"),))
    row = form.draws.rows[0]
    assert row.choice.currentText() == "One draw for all 199 years"
    choose(row.choice, "One per year")
    settle()
    type_in(row.links["persistence"], "8")
    assert "persistence" not in formula()
    type_in(row.links["persistence"], "0.8")
    assert formula() == "year * normal(1, 0.1, each=year, persistence=0.8) + 1"


def test_a_belief_that_meets_no_axis_is_not_asked(open_form):
    assert not open_form(ROME, tables=(REGIONS,)).draws.isVisible()


def test_a_handle_stops_where_the_fit_would_fail(qtbot, open_form, workspace, settle, formula):
    curve = open_form("triangle(p25=40, mode=60, p75=80)").belief.curve
    curve.drag_started.emit("p25")
    for value in range(40, 90):
        curve.dragged.emit("p25", value, 0)
    curve.drag_finished.emit("p25")
    settle()
    assert curve.preview.formula == formula() != "triangle(p25=40, mode=60, p75=80)"
    assert not workspace.run.problems
