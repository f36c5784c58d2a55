import csv

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPushButton

from histprob_desktop.analysis.comparison.round_snapshots import keep_round
from histprob_desktop.document import edits
from histprob_desktop.document.model import Axis, Document, Variable, Variant
from histprob_desktop.document.project_files import save
from histprob_desktop.ui.compare.variant_change_menu import TwoChoicesDialog
from tests.engine.models import model, table
from tests.ui.staleness import wrong_figures

MODEL = Document(variables=(Variable("a", "2"), Variable("b", "10"), Variable("y", "a * b", output=True)))


@pytest.fixture
def panel(window, workspace):
    workspace.reset(MODEL)
    return window.show_panel("Compare")


def means(page):
    return [row[:2] for row in page.table.rows]


def test_a_variant_is_made_named_edited_and_adopted(qtbot, workspace, settle, panel):
    page = panel.variants
    page.empty.buttons[0].click()
    qtbot.keyClicks(page.editor.name, "<b>High")
    qtbot.keyClick(page.editor.name, Qt.Key.Key_Return)
    page.editor.others.aboutToShow.emit()
    page.editor.others.variables.actions()[0].trigger()
    assert page.focusWidget() is page.editor.lines["a"]
    qtbot.keyClicks(page.editor.lines["a"], "3")
    settle()
    assert workspace.document.variants == (Variant("<b>High", {"a": "3"}),)
    assert means(page) == [("Main model", "20"), ("<b>High", "30")]
    page.editor.adopt_button.click()
    settle()
    assert means(page) == [("Main model", "30"), ("<b>High", "30"), ("Before <b>High", "20")]
    while workspace.undo_stack.canUndo():
        workspace.undo_stack.undo()
    settle()
    assert page.empty.isVisible()


def test_a_copied_table_keeps_names_as_text_for_a_spreadsheet(workspace, settle, panel):
    workspace.reset(replace(MODEL, variants=(Variant("+ plague", {"a": "3"}), Variant('"High" count', {"a": "4"}))))
    settle()
    next(each for each in panel.variants.findChildren(QPushButton) if each.text() == "Copy table").click()
    rows = list(csv.reader(QApplication.clipboard().text().splitlines(), "excel-tab"))
    assert [row[:2] for row in rows[1:]] == [["Main model", "20"], [" + plague", "30"], ['"High" count', "40"]]


def test_variants_work_on_a_chosen_year(qtbot, workspace, settle, panel):
    document = edits.put(MODEL, ("variables", 2, "formula"), "a * year")
    workspace.reset(replace(document, axes=(Axis("year", "1 CE", "9 CE"),), variants=(Variant("High", {"a": "3"}),)))
    settle()
    assert "Choose one" in panel.variants.chart.message.text()
    qtbot.keyClick(panel.chooser.positions.boxes[0], Qt.Key.Key_End)
    settle()
    assert means(panel.variants) == [("Main model", "18"), ("High", "27")]
    workspace.set_target("y[4 CE]")
    assert panel.chooser.positions.boxes[0].currentText() == "4 CE"


def test_a_round_is_kept_explained_and_restored(workspace, settle, panel):
    page = panel.rounds
    panel.turn_to(page)
    page.empty.buttons[0].click()
    workspace.edit("Revise", edits.put(workspace.document, ("variables", 0, "formula"), "5"))
    settle()
    assert means(page) == [("Round 1", "20"), ("Now", "50")]
    page.changes_button.click()
    settle()
    assert [row[0] for row in panel.colleague.table.rows] == ["a"]
    assert "50 in “This model” and 20 in “Round 1”" in panel.colleague.sentence.text()
    panel.turn_to(page)
    page.restore_button.click()
    settle()
    assert [mean for _, mean in means(page)] == ["20", "50", "20"]
    workspace.select("")
    settle()
    assert [mean for _, mean in means(page)] == ["", "", ""]


def test_a_round_that_differs_in_nothing_is_saved_as_it_is_shown(window, settle, panel):
    panel.turn_to(panel.rounds)
    panel.rounds.empty.buttons[0].click()
    panel.rounds.changes_button.click()
    settle()
    assert panel.colleague.chart.view.chart and not list(wrong_figures(window))


def test_a_colleagues_file_is_compared_and_follows_my_edits(workspace, settle, panel, tmp_path):
    theirs = replace(MODEL, variables=(Variable("a", "3"), Variable("b", "20", rationale="Census"), MODEL.variables[2]))
    save(theirs, tmp_path / "Frier.histprob")
    page = panel.colleague
    panel.turn_to(page)
    page.open_file(tmp_path / "Frier.histprob")
    settle()
    assert page.table.rows[:2] == [("b", "10", "20", "+25 (62%)"), ("a", "2", "3", "+15 (38%)")]
    page.table.selectRow(0)
    assert "Census" in page.detail.text()
    workspace.edit("Agree", edits.put(workspace.document, ("variables", 0, "formula"), "3"))
    settle()
    assert "accounts for all of the gap" in page.sentence.text()


def test_undoing_keep_as_a_round_offers_it_again(workspace, settle, panel):
    workspace.edit("Keep", keep_round(edits.put(MODEL, ("variables", 0, "formula"), "3"), "Hers", MODEL))
    panel._compare_round(0)
    page = panel.colleague
    settle()
    assert page.chart.figure and page.keep_button.isHidden()
    workspace.undo_stack.undo()
    settle()
    assert page.chart.figure is None and not page.keep_button.isHidden()
    page.keep_button.click()
    settle()
    assert page.chart.figure.options["round"] == workspace.document.rounds[0].name


def test_a_variant_changes_a_cell_and_a_correlation_and_leaves_out_an_observation(qtbot, workspace, settle, panel):
    document = model(
        {"y": "sum(t.x) + b", "a": "normal(0, 1)", "b": "normal(0, 1)"},
        tables=[table("t", ["name:text", "x"], [["Italy", "10"], ["Gaul", "20"]], key="name")],
        correlations=[{"a": "a", "b": "b", "rank": 0.8}],
        observations=[{"formula": "b > 0", "label": "Census"}],
        variants=[{"name": "V", "formulas": {"a": "1"}}],
    )
    workspace.reset(document)
    workspace.select("y")
    page = panel.variants
    settle()
    assert page.remarks.text() == "V: Supposing that a is 1 also moves b."
    page.choose(0)
    menu = page.editor.others
    menu.aboutToShow.emit()
    menu.cells.trigger()
    dialog = page.editor.findChild(TwoChoicesDialog)
    dialog.second.setCurrentText("Gaul")
    dialog.accept()
    qtbot.keyClicks(page.editor.lines['t.x["Gaul"]'], "50")
    menu.correlations.actions()[0].trigger()
    qtbot.keyClick(page.editor.ranks[0], Qt.Key.Key_Down)
    assert workspace.document.variants[0].correlations[0].rank == 0.75
    page.editor.ranks[0].setValue(0)
    menu.omissions.actions()[0].trigger()
    settle()
    assert means(page) == [("Main model", "30.8"), ("V", "60.0")]
    assert page.table.rows[1][-1] == "other data"
    assert page.remarks.text().startswith("The observations cannot judge between this variant and the main model")
