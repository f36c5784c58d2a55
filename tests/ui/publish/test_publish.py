from zipfile import ZipFile

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QWidget

from histprob_desktop.ui.publish.data_export_dialog import ExportDialog, export_data
from histprob_desktop.ui.publish.report_dialog import write_report
from histprob_desktop.ui.publish.table_copying import copy_assumptions_table, copy_results_table
from tests.io.published import TRICKY, Page, project, squeezed, text_of, variables

MODEL = [*variables(a="pert(1, 2, 4)"), {"name": "y", "formula": "a * 10", "label": TRICKY, "output": True}]


@pytest.fixture
def parent(workspace, settle, tmp_path):
    workspace.reset(project(tmp_path, variables=MODEL)[1])
    settle()
    made = QWidget()
    yield made
    made.deleteLater()


@pytest.fixture
def said(monkeypatch, tmp_path):
    """The messages that are shown. The user names the file "out 1.2"."""
    messages = []
    monkeypatch.setattr(QMessageBox, "exec", lambda box: messages.append(box.text()))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out 1.2"), ""))
    return messages


def answer(qtbot, choose):
    """Clicks what `choose` finds in the dialog that opens next, and then Save."""

    def act():
        dialog = QApplication.activeModalWidget()
        for each in choose(dialog):
            each.click()
        qtbot.mouseClick(dialog.save, Qt.MouseButton.LeftButton)

    QTimer.singleShot(0, act)


def test_a_report_is_written_in_the_chosen_format_which_is_remembered(qtbot, workspace, parent, said, tmp_path):
    answer(qtbot, lambda dialog: [dialog.format.buttons["html"]])
    write_report(workspace, parent)
    out = tmp_path / "out 1.2.html"
    assert squeezed(TRICKY) in text_of(out)
    assert said[0].startswith("Saved “out 1.2.html”")
    out.write_text("mine")
    answer(qtbot, lambda dialog: [])
    write_report(workspace, parent)
    assert said[1:] == ["“out 1.2.html” already exists."]
    assert out.read_text() == "mine"


def test_the_authors_choices_are_used_and_kept_as_one_edit(qtbot, workspace, parent, said, tmp_path):
    def choose(dialog):
        qtbot.keyClicks(dialog.author, "A. Name")
        assert "variants" not in dialog.sections
        return [dialog.format.buttons["html"], dialog.sections["method"], dialog.greyscale]

    before = workspace.document
    answer(qtbot, choose)
    write_report(workspace, parent)
    found = text_of(tmp_path / "out 1.2.html")
    assert "A.Name" in found and "MonteCarlo" not in found
    assert (workspace.document.report.without, workspace.document.report.greyscale) == (("method",), True)
    assert not workspace.stale
    workspace.undo_stack.undo()
    assert workspace.document == before


def test_the_assumptions_go_to_the_clipboard_as_a_table(workspace, parent):
    copy_assumptions_table(workspace, parent)
    rows = Page(QGuiApplication.clipboard().mimeData().html()).rows
    assert rows == [["Quantity", "Least", "Most likely", "Greatest", "Shape"], ["a", "1", "2", "4", "PERT"]]
    QGuiApplication.clipboard().clear()


def test_the_draws_of_the_outputs_are_exported(qtbot, workspace, parent, said, tmp_path):
    answer(qtbot, lambda dialog: [dialog.contents.buttons["draws"], dialog.format.buttons["csv"], dialog.only])
    export_data(workspace, parent)
    heading, *rows = (tmp_path / "out 1.2.csv").read_text().splitlines()
    assert heading == "y"
    assert sum(map(float, rows)) / 4000 == pytest.approx(workspace.run.results["y"].summary().mean)


def test_a_live_workbook_is_for_excel_whatever_format_was_last_used(qtbot, workspace, parent, said, tmp_path):
    answer(qtbot, lambda dialog: [dialog.format.buttons["csv"], dialog.contents.buttons["live"]])
    export_data(workspace, parent)
    with ZipFile(tmp_path / "out 1.2.xlsx") as file:
        assert b"<f>A4001*10</f>" in file.read("xl/worksheets/sheet3.xml")


def test_too_many_rows_for_excel_are_told_before_a_file_is_chosen(workspace, parent, settle, tmp_path):
    workspace.reset(project(tmp_path, variables=variables(x="2"), settings={"draws": 2_000_000})[1])
    dialog = ExportDialog(workspace, parent)
    dialog.contents.buttons["draws"].click()
    settle()
    assert "1,048,576 rows" in dialog.extent.text()
    assert not dialog.save.isEnabled()
    dialog.format.buttons["csv"].click()
    assert dialog.extent.text().startswith("2,000,000 rows and 1 column")
    assert dialog.save.isEnabled()


@pytest.mark.parametrize("command", [write_report, export_data, copy_results_table, copy_assumptions_table])
def test_errors_come_first(workspace, parent, settle, said, tmp_path, command):
    workspace.reset(project(tmp_path, variables=variables(x="nonsense"))[1])
    settle()
    command(workspace, parent)
    assert "1 error" in said[0]


def test_the_table_goes_to_the_clipboard_as_a_table(workspace, parent):
    copy_results_table(workspace, parent)
    content = QGuiApplication.clipboard().mimeData()
    assert [row[0] for row in Page(content.html()).rows] == ["Quantity", TRICKY, "a"]
    assert content.text().startswith("Quantity\tMean\t")
    QGuiApplication.clipboard().clear()
