import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QPushButton

from histprob_desktop.document.model import Axis, Document, Variable
from histprob_desktop.ui.variables.table_model import VariableColumn
from histprob_desktop.ui.variables.thumbnail import thumbnail

Key, Modifier = Qt.Key, Qt.KeyboardModifier
MODEL = Document(
    variables=(
        Variable("people", "uniform(40M, 100M)", group="Demography", rationale="Census"),
        Variable("income", "250", group="Economy"),
        Variable("gdp", "people * income", group="Economy", output=True),
    )
)


@pytest.fixture
def panel(window, workspace, settle):
    workspace.reset(MODEL)
    settle()
    panel = window.show_panel("Variables")
    panel.table.setFocus()
    return panel


def cell(panel, name, column):
    model = panel.table.source
    return next(model.index(row, column) for row in range(model.rowCount()) if model.index(row, 0).data() == name)


def click(qtbot, panel, name, column=VariableColumn.FORMULA, modifier=Modifier.NoModifier):
    point = panel.table.visualRect(cell(panel, name, column)).center()
    qtbot.mouseClick(panel.table.viewport(), Qt.MouseButton.LeftButton, modifier, point)


def formulas(workspace):
    return {variable.name: variable.formula for variable in workspace.document.variables}


def test_rows_show_mean_and_interval(panel):
    assert cell(panel, "people", VariableColumn.MEAN).data() == "70M"
    assert cell(panel, "gdp", VariableColumn.INTERVAL).data() == "10–25bn"
    assert cell(panel, "income", VariableColumn.INTERVAL).data() == "fixed"


def test_typing_in_a_cell_is_live_and_one_step(panel, workspace, qtbot, press):
    click(qtbot, panel, "income")
    press("300")
    assert formulas(workspace)["income"] == "300"
    press(Key.Key_Return)
    assert QApplication.focusWidget() is panel.table
    assert workspace.undo_stack.count() == 1


def test_escape_takes_back_what_was_typed_in_a_cell(panel, workspace, qtbot, press):
    click(qtbot, panel, "income")
    press("300")
    press(Key.Key_Escape)
    assert workspace.document == MODEL and workspace.undo_stack.count() == 0


def test_renaming_in_place_updates_formulas_and_no_figure(panel, workspace, qtbot, press, settle):
    before = workspace.run.results["gdp"].summary()
    click(qtbot, panel, "people", VariableColumn.NAME)
    press("peak population")
    press(Key.Key_Return)
    settle()
    assert formulas(workspace)["gdp"] == "peak_population * income"
    assert workspace.variable.label == "peak population"
    assert workspace.run.results["gdp"].summary() == before


def test_a_taken_name_is_refused_with_the_reason(panel, window, workspace, press):
    panel.editor.name.setFocus()
    panel.editor.name.selectAll()
    press("Income")
    press(Key.Key_Return)
    assert "already" in window.remark.text()
    assert workspace.document == MODEL and panel.editor.name.hasFocus()


def test_a_half_typed_name_goes_to_its_own_variable_when_the_selection_moves(panel, workspace, press):
    panel.editor.name.setFocus()
    panel.editor.name.selectAll()
    press("product")
    workspace.reveal(("variables", 0, "formula"))
    assert list(formulas(workspace)) == ["people", "income", "product"]


def test_duplicates_refer_to_each_other(panel, workspace, qtbot, press):
    click(qtbot, panel, "income")
    click(qtbot, panel, "gdp", modifier=Modifier.ShiftModifier)
    press("d", Modifier.ControlModifier)
    assert formulas(workspace)["gdp_2"] == "people * income_2"
    assert panel.table.chosen() == [3, 4]


def test_delete_moves_to_a_neighbour_and_undo_comes_back(panel, workspace, qtbot, press, settle):
    click(qtbot, panel, "income")
    press(Key.Key_Delete)
    settle()
    assert workspace.selected == "gdp" and panel.table.chosen() == [1]
    assert cell(panel, "gdp", VariableColumn.INTERVAL).data() == "has a problem"
    assert cell(panel, "gdp", VariableColumn.MEAN).data() == ""
    press("z", Modifier.ControlModifier)
    assert workspace.document == MODEL and workspace.selected == "income"


def test_rows_move_within_a_group_and_then_into_the_next(panel, workspace, press):
    expected = [
        [("people", "Demography"), ("gdp", "Economy"), ("income", "Economy")],
        [("people", "Demography"), ("gdp", "Demography"), ("income", "Economy")],
        [("gdp", "Demography"), ("people", "Demography"), ("income", "Economy")],
    ]
    for order in expected:
        press(Key.Key_Up, Modifier.AltModifier)
        assert [(variable.name, variable.group) for variable in workspace.document.variables] == order
        assert workspace.selected == "gdp"


def test_groups_fold_and_the_filter_searches_notes(panel, qtbot, press):
    click(qtbot, panel, "Economy", VariableColumn.NAME)
    assert panel.table.source.rows == ["Demography", 0, "Economy"]
    press("f", Modifier.ControlModifier)
    press("census")
    assert panel.table.source.rows == ["Demography", 0]


def test_copy_and_paste_keep_everything_but_the_draws(panel, workspace, qtbot, press, settle):
    click(qtbot, panel, "people")
    press("cv", Modifier.ControlModifier)
    settle()
    assert (workspace.variable.name, workspace.variable.rationale) == ("people_2", "Census")
    assert len({workspace.run.results[name].summary().mean for name in ("people", "people_2")}) == 2


def test_rows_from_a_spreadsheet_paste_into_a_blank_project(window, workspace, press):
    window.show_panel("Variables").setFocus()
    QApplication.clipboard().setText("wheat\t1\t2\t3\r\nloaves\twheat * 2\r\n")
    press("v", Modifier.ControlModifier)
    assert formulas(workspace) == {"wheat": "pert(1, 2, 3)", "loaves": "wheat * 2"}


def test_a_cell_from_a_spreadsheet_replaces_the_formula(panel, workspace, qtbot, press):
    click(qtbot, panel, "income")
    QApplication.clipboard().setText("275\r\n")
    press("v", Modifier.ControlModifier)
    assert formulas(workspace) == {"people": "uniform(40M, 100M)", "income": "275", "gdp": "people * income"}


def test_notes_are_stored_as_they_are_typed(panel, workspace, qtbot):
    qtbot.keyClicks(panel.editor.notes.sources, "R&D <i>1</i> ")
    assert workspace.variable.sources == ("R&D <i>1</i>",)
    assert panel.editor.notes.sources.toPlainText() == "R&D <i>1</i> "
    workspace.select("people")
    assert panel.editor.notes.rationale.toPlainText() == "Census"


@pytest.mark.parametrize(
    "formula", ["normal(0, 1)", "3", "chance(0.3)", "poisson(2)", "pareto(1, 0.5)", "year * uniform(1, 2)"]
)
def test_every_kind_of_result_has_a_thumbnail(panel, workspace, settle, formula):
    workspace.reset(Document(variables=(Variable("x", formula),), axes=(Axis("year", "1", "9"),)))
    settle()
    box = panel.table.visualRect(cell(panel, "x", VariableColumn.SHAPE)).adjusted(0, 2, 0, -2)
    image = panel.table.viewport().grab(box).toImage()
    assert any(image.pixelColor(x, y).red() < 120 for x in range(box.width()) for y in range(box.height()))


def test_the_edit_menu_acts_on_whatever_has_the_focus(panel, window, workspace):
    copy, paste = (
        next(action for action in window.findChildren(QAction) if action.text().startswith(text))
        for text in ("&Copy\t", "&Paste\t")
    )
    copy.trigger()
    paste.trigger()
    assert workspace.selected == "gdp_2"
    QApplication.clipboard().setText("denarii")
    panel.editor.unit.setFocus()
    paste.trigger()
    assert workspace.variable.unit == "denarii"


def test_a_formula_links_to_its_inputs(panel, workspace):
    assert panel.editor.inputs.inputs.names == ["people", "income"]
    panel.editor.inputs.inputs.findChildren(QPushButton)[0].click()
    assert workspace.selected == "people" and panel.editor.form.isVisible()


def test_a_new_row_is_scrolled_into_view(panel, workspace, press):
    workspace.reset(Document(variables=tuple(Variable(f"x{number}", "1") for number in range(40))))
    press("b", Modifier.ControlModifier)
    assert (
        panel.table.viewport()
        .rect()
        .contains(panel.table.visualRect(cell(panel, "belief", VariableColumn.NAME)).center())
    )


def test_typing_on_a_row_edits_its_formula_whichever_column_was_clicked(panel, workspace, press):
    panel.table.setCurrentIndex(cell(panel, "income", VariableColumn.INTERVAL))
    press("300")
    press(Key.Key_Return)
    assert workspace.document.variables[1].formula == "300"


def test_the_marked_row_follows_a_jump_to_the_end(panel, workspace, press):
    workspace.select("people")
    press(Key.Key_End, Modifier.ControlModifier)
    assert workspace.selected == "gdp" and panel.table.chosen() == [2]


def test_folding_the_details_gives_their_room_to_the_table(panel, settle):
    before = panel.table.height()
    panel.editor.fold_button.click()
    settle()
    assert panel.table.height() > before + 200 and panel.editor.formula.isVisible()
    panel.add_belief()
    settle()
    assert panel.table.height() == before and panel.editor.form.isVisible()


def test_a_formula_lists_the_figures_of_its_inputs(panel):
    assert panel.editor.inputs.inputs.figures["income"].text() == "250 (fixed)"


def test_enter_in_the_unit_and_f8_both_lead_to_the_form_of_an_empty_belief(panel, workspace, window, qtbot, press):
    panel.add_belief()
    panel.editor.unit.setFocus()
    press(Key.Key_Return)
    assert panel.editor.form.isAncestorOf(QApplication.focusWidget())
    workspace.select("gdp")
    panel.table.setFocus()
    qtbot.waitUntil(lambda: bool(window.problems.box.problems))
    press(Key.Key_F8)
    assert workspace.selected == "belief"
    assert panel.editor.form.isAncestorOf(QApplication.focusWidget())


def test_a_long_name_widens_its_column(panel, workspace):
    before = panel.table.columnWidth(VariableColumn.NAME)
    workspace.reset(Document(variables=(Variable("Roman_citizens_at_the_start", "1"),)))
    assert panel.table.columnWidth(VariableColumn.NAME) > before


def test_the_name_of_an_output_has_room_for_its_bold_letters(panel, workspace):
    widths = []
    for output in (False, True):
        workspace.reset(Document(variables=(Variable("second_reign", "1", output=output), Variable("i" * 13, "1"))))
        widths.append(panel.table.columnWidth(VariableColumn.NAME))
    assert widths[1] > widths[0]


def test_a_long_formula_gets_more_lines(panel, workspace, qtbot):
    workspace.reset(Document(variables=(Variable("a", "1"), Variable("b", " + ".join(["a * 1000"] * 8)))))
    qtbot.waitUntil(lambda: panel.table.rowHeight(1) > panel.table.rowHeight(0))
    workspace.reset(Document(variables=(Variable("a", "1"), Variable("b", "a"))))
    assert panel.table.rowHeight(1) == panel.table.rowHeight(0)


def test_the_table_takes_the_height_that_the_editor_can_spare(panel, workspace, settle):
    beliefs = tuple(Variable(f"v{n}", "uniform(0, 1)") for n in range(20))
    workspace.reset(Document(variables=(*beliefs, Variable("total", "v1 + v2"))))
    settle()
    beside_formula = panel.table.height()
    workspace.select("v1")
    settle()
    assert beside_formula >= panel.table.height() + 3 * panel.table.rowHeight(0)


def test_a_probability_that_rises_to_45_percent_fills_under_half_its_thumbnail(workspace, settle):
    rising = Variable("x", "uniform(0, 1) < 4.5% * step")
    workspace.reset(Document(variables=(rising,), axes=(Axis("step", "0", "10"),)))
    settle()
    image = thumbnail(workspace.run.results["x"], 60, 107, 1, "black")
    top = min(y for y in range(107) for x in range(60) if image.pixelColor(x, y).alpha())
    assert top == pytest.approx(104 - 45, abs=4)
