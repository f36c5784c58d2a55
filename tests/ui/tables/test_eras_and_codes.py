from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from histprob_desktop.document.model import Column, Document, Table, Variable
from histprob_desktop.ui.tables.column_editor import ColumnEditor
from histprob_desktop.ui.tables.import_dialog import import_table
from histprob_desktop.ui.tables.periods_editor import PeriodsEditor


def mean(workspace):
    return workspace.run.results["y"].statistics["mean"]


def test_era_and_codes_in_the_preview(window, workspace, settle, dialog, click, pick, qtbot, tmp_path):
    (tmp_path / "t.csv").write_text("coin,date,grams\na,530-510,4\nb,480-460,77\nc,450,-999\n")
    import_table(workspace, window, tmp_path / "t.csv")
    settle()
    importer = dialog()
    for answer in ("BC", "Count as empty"):
        assert not importer.ok.isEnabled()
        click(importer, answer)
        settle()
    importer.grid.go_to(0, 1)
    assert importer.era.value == "BCE"
    pick(importer.era, "cal BP")
    settle()
    importer.grid.go_to(0, 2)
    qtbot.keyClicks(importer.missing, "; 77")
    qtbot.keyClick(importer.missing, Qt.Key.Key_Return)
    settle()
    assert importer.isVisible()
    importer.ok.click()
    _, date, grams = workspace.document.tables[0].columns
    assert (date.era, grams.missing) == ("cal BP", ("-999", "77"))


def test_era_and_codes_afterwards(window, workspace, settle, click, qtbot):
    table = Table("t", columns=(Column("d", "date"),), rows=(("530-510",), ("480-460",), ("450",), ("600",)))
    formula = "lowest(earliest(t.d), where=known(t.d))"
    workspace.reset(Document(variables=(Variable("y", formula),), tables=(table,)))
    workspace.reveal(("tables", 0, "columns", 0))
    settle()
    editor = window.findChild(ColumnEditor)
    assert "y" not in workspace.run.results and editor.era.value is None
    assert editor.type.isVisible() and editor.era.isVisible() and editor.unit.isHidden()
    assert [each.text() for each in editor.findChildren(QLabel) if each.isHidden()] == ["Unit"]
    click(editor, "BCE")
    settle()
    assert mean(workspace) == -599
    qtbot.keyClicks(editor.missing, "600")
    qtbot.keyClick(editor.missing, Qt.Key.Key_Return)
    settle()
    assert mean(workspace) == -529
    workspace.undo_stack.undo()
    settle()
    assert (mean(workspace), editor.missing.text()) == (-599, "")


def test_a_ready_list_is_adopted_in_one_step(window, workspace, settle):
    table = Table("t", columns=(Column("d", "date"),), rows=(("3 Hen. VIII",),))
    workspace.reset(Document(variables=(Variable("y", "earliest(t.d)[1]"),), tables=(table,)))
    workspace.reveal(("dating",))
    settle()
    next(each for each in window.findChild(PeriodsEditor).lists.actions() if "English" in each.text()).trigger()
    settle()
    assert mean(workspace) == 1511
    workspace.undo_stack.undo()
    assert not workspace.document.dating.periods
