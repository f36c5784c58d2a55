from PySide6.QtCore import Qt

from histprob_desktop.document.model import Document, Variable
from histprob_desktop.ui.variables.delegate import formula_lines
from histprob_desktop.ui.variables.table_model import VariableColumn


def test_a_suggested_unit_is_shown_accepted_and_then_converted(window, workspace, settle, qtbot):
    variables = (
        Variable("sacks", "2000", unit="sacks"),
        Variable("weight", "50", unit="kg per sack"),
        Variable("grain", "sacks * weight"),
    )
    workspace.reset(Document(variables=variables))
    panel = window.show_panel("Variables")
    workspace.select("grain")
    settle()
    editor, rows = panel.editor, panel.table.source
    assert [rows.text(row, VariableColumn.UNIT) for row in range(3)] == ["sacks", "kg per sack", "kg"]
    assert (editor.unit.placeholderText(), workspace.variable.unit) == ("kg", "")
    qtbot.keyClick(editor.unit, Qt.Key.Key_Return)
    assert workspace.variable.unit == "kg" and not editor.accept_unit.isVisible()
    editor.unit.selectAll()
    qtbot.keyClicks(editor.unit, "tonnes")
    settle()
    qtbot.waitUntil(lambda: len(editor.problems.buttons()) == 2)
    qtbot.mouseClick(editor.problems.buttons()[0], Qt.MouseButton.LeftButton)
    settle()
    assert workspace.run.results["grain"].summary().mean == 100


def test_a_long_unit_wraps_and_is_shown_whole(window, workspace, settle):
    unit = "sesterces per head a year"
    workspace.reset(Document(variables=(Variable("income", "280", unit=unit), Variable("n", "1"))))
    table = window.show_panel("Variables").table
    settle()
    lines = formula_lines(unit, table.font(), table.columnWidth(VariableColumn.UNIT), 3)
    assert " ".join(lines) == unit and table.rowHeight(0) > table.rowHeight(1)
