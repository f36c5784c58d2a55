import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from histprob_desktop.document import edits
from histprob_desktop.figures.chart_spec import Curve, EstimateMarker
from histprob_desktop.ui.beliefs.elicitation_wizard import GuideDialog
from histprob_desktop.ui.beliefs.published_estimates_editor import PublishedEditor

LEFT = Qt.MouseButton.LeftButton
ROME = "pert(40M, 65M, 100M)"


def curves(panel):
    return {layer.name: layer for layer in panel.view.chart.layers if isinstance(layer, Curve)}


def test_chips_by_mouse_and_keyboard(qtbot, open_form, dialog_from, type_in, formula):
    dialog = dialog_from(open_form(ROME), "chips")
    board = dialog.board
    assert not dialog.use.isEnabled()
    type_in(dialog.bins, "3")
    for index, row in ((0, 1), (1, 4), (1, 4)):
        qtbot.mouseClick(board, LEFT, pos=board.cell(index, row).center().toPoint())
    for key in (Qt.Key.Key_Right, Qt.Key.Key_3, Qt.Key.Key_Down, Qt.Key.Key_Down):
        qtbot.keyClick(board, key)
    assert formula() == ROME
    dialog.use.click()
    assert formula() == "bins(40M: 2, 60M: 4, 80M: 1, end=100M)"


def test_chips_come_back_as_they_were_left(open_form, dialog_from, type_in):
    dialog = dialog_from(open_form("bins(40M: 1, 50M: 4, 70M: 2, end=100M)"), "chips")
    assert dialog.board.chips.counts == (1, 4, 2)
    type_in(dialog.ends["max"], "130")
    assert dialog.prompt.message.text() == "Do you mean 130 million?"
    dialog.prompt.buttons[0].click()
    assert dialog.board.chips.edges == (40e6, 70e6, 100e6, 130e6)
    dialog.reject()


def test_pooling_shows_each_scholar_under_the_pooled_curve(open_form, dialog_from, type_in, settle, formula):
    dialog = dialog_from(open_form(ROME), "Pool")
    row = dialog.rows[1]
    for field, text in ((row.name, "Scheidel"), (row.weight, "3"), (row.belief, "59-72M")):
        type_in(field, text)
    dialog.prompt.buttons[0].click()
    settle()
    shown = curves(dialog.chart)
    assert list(shown) == ["Pooled", "My own view (25%)", "Scheidel (75%)"]
    pooled, *parts = (curve.y for curve in shown.values())
    assert np.allclose(pooled, sum(parts))
    dialog.use.click()
    assert formula() == f"either(\n  1: {ROME},  # My own view\n  3: uniform(59M, 72M)  # Scheidel\n)"


def test_shapes_are_compared_and_one_is_chosen(open_form, dialog_from, formula):
    dialog = dialog_from(open_form(ROME), "Compare")
    shown = curves(dialog.chart)
    assert set(shown) == {"Uniform", "Triangle", "PERT"}
    assert max(shown["Triangle"].y) / max(shown["Uniform"].y) == pytest.approx(2, rel=0.01)
    dialog.choices["triangle"].click()
    dialog.use.click()
    assert formula() == "triangle(40M, 65M, 100M)"


def test_the_guided_path(qtbot, open_form, dialog_from, workspace, type_in, settle, formula):
    dialog = dialog_from(open_form(ROME + "  # old"), "Guide")
    assert dialog.step is dialog.extremes and workspace.selected == ""
    type_in(dialog.extremes.fields.lines["min"], "50")
    type_in(dialog.extremes.fields.lines["max"], "80 million")
    dialog.prompt.buttons[0].click()
    assert "below 50 million" in dialog.reasons.questions[0].text()
    dialog.next.click()
    assert dialog.step is dialog.reasons and "at least one reason" in dialog.prompt.message.text()
    qtbot.keyClicks(dialog.reasons.answers[1], "The census left out women")
    type_in(dialog.reasons.fields.lines["max"], "95M")
    assert dialog.step is dialog.likeliest and dialog.review.chart.chart is None
    type_in(dialog.likeliest.fields.lines["mode"], "66M")
    settle()
    marks = [layer for layer in dialog.review.chart.chart.layers if isinstance(layer, EstimateMarker)]
    assert [mark.value for mark in marks] == [61e6]
    assert workspace.undo_stack.count() == 0
    dialog.next.click()
    assert formula() == "pert(p5=50M, mode=66M, p95=95M)  # old"
    assert workspace.variable.rationale == "Why it might be above 80 million: The census left out women"
    assert workspace.undo_stack.count() == 1


def test_the_guided_path_makes_a_new_variable_or_nothing(open_form, workspace, type_in, settle):
    form = open_form(ROME)
    workspace.select("gdp")
    GuideDialog(workspace, form).open()
    QApplication.activeModalWidget().reject()
    assert workspace.selected == "gdp" and workspace.undo_stack.count() == 0
    GuideDialog(workspace, form).open()
    dialog = QApplication.activeModalWidget()
    type_in(dialog.quantity.label, "Urban share, 150 CE")
    type_in(dialog.quantity.unit, "%")
    type_in(dialog.extremes.fields.lines["max"], "8-25%")
    dialog.prompt.buttons[0].click()
    dialog.next.click()
    dialog.prompt.buttons[0].click()
    dialog.next.click()
    settle()
    dialog.next.click()
    made = workspace.variable
    assert (made.name, made.label, made.formula) == ("urban_share_150", "Urban share, 150 CE", "uniform(8%, 25%)")


def test_overconfidence_opens_on_a_result_though_none_is_an_output(open_form, dialog_from, workspace):
    form = open_form("uniform(-1, 1)")
    workspace.edit("Untick", edits.put(workspace.document, ("variables", 1, "output"), False))
    dialog = dialog_from(form, "overconfident")
    assert dialog.target.currentText() == "gdp"
    dialog.reject()


def test_overconfidence_widens_the_result_and_not_the_model(open_form, dialog_from, workspace, type_in, settle):
    form = open_form("uniform(-1, 1)")
    before = workspace.document
    dialog = dialog_from(form, "overconfident")
    type_in(dialog.factor, "3")
    settle()
    assert dialog.target.currentText() == "gdp"
    assert list(curves(dialog.chart)) == ["As stated", "Beliefs 3 times as wide"]
    assert "3 times as wide" in dialog.sentence.text()
    assert workspace.document is before
    dialog.reject()


def test_the_natural_limits_can_be_overruled(open_form, dialog_from, type_in, press, settle):
    dialog = dialog_from(open_form("uniform(4, 6)"), "overconfident")
    assert dialog.account.text() == "Kept above 0: “x”."
    dialog.own.way.setFocus()
    press(Qt.Key.Key_Down)
    type_in(dialog.own.high, "many")
    settle()
    assert "“many” cannot be a limit of x" in dialog.chart.message.text()
    type_in(dialog.own.high, "6.5")
    settle()
    assert dialog.chart.figure.options["limits of x"] == ";6.5" and "your own limits: “x”" in dialog.account.text()
    dialog.own.way.setFocus()
    press(Qt.Key.Key_Down)
    settle()
    assert dialog.account.text() == "Left as stated: “x”."
    dialog.reject()


def test_published_estimates_are_edited_and_judged(open_form, workspace, type_in, settle):
    form = open_form("uniform(40M, 100M)")
    editor = PublishedEditor(workspace)
    editor.setParent(form)
    editor.show()
    editor.add.click()
    row = editor.rows[1]
    type_in(row.fields["value"], "59-74M")
    settle()
    assert (workspace.variable.published[1].low, workspace.variable.published[1].high) == ("59M", "74M")
    assert "35%" in editor.rows[0].sentence.text() and "25%" in row.sentence.text()
    type_in(row.fields["low"], "c. 59")
    settle()
    assert "is not one number" in row.sentence.text()
    editor.rows[0].remove.click()
    assert [entry.low for entry in workspace.variable.published] == ["c. 59"]
    assert editor.rows[0].fields["low"].text() == "c. 59" and not row.isVisible()


def test_a_scholar_on_another_scale_is_pointed_out(open_form, dialog_from, type_in):
    dialog = dialog_from(open_form(ROME), "Pool")
    type_in(dialog.rows[1].belief, "uniform(59, 72)")
    assert "is tiny beside" in dialog.prompt.message.text()
    dialog.reject()
