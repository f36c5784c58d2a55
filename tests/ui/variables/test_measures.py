from PySide6.QtCore import Qt

from histprob_desktop.ui.variables.historical_units_dialog import MeasureDialog


def test_finding_and_inserting_a_measure_by_keyboard(workspace, window, qtbot, settle):
    before, dialog = workspace.document, MeasureDialog(workspace, window)
    dialog.open()
    qtbot.keyClicks(dialog.search, "jugera")
    assert dialog.table.rows == [["iugerum", "Roman area"]]
    assert "1 centuria is 200 iugera" in dialog.ratios.text()
    dialog.search.setText("greek money")
    qtbot.keyClick(dialog.search, Qt.Key.Key_Down)
    assert "kg_per_obol" in dialog.adds.text() and "Attic standard" in dialog.grounds.toPlainText()
    qtbot.keyClick(dialog.search, Qt.Key.Key_Return)
    settle()
    assert workspace.variable.name == "kg_per_obol"
    assert not workspace.run.problems
    workspace.undo_stack.undo()
    assert workspace.document == before


def test_a_measure_that_is_not_listed_says_what_to_do(workspace, window):
    dialog = MeasureDialog(workspace, window)
    dialog.search.setText("fanega")
    assert "belief of your own" in dialog.ratios.text()
    assert not dialog.ok.isEnabled()
