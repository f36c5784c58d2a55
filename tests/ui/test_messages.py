import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QVBoxLayout

from histprob_desktop.document import edits
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.message_boxes import tell
from tests.engine.models import plain_model
from tests.ui.controls import clipped

FULL = "“Roman population.histprob” could not be saved: the disk is full. Nothing was overwritten. Try another place."


def cut_off(text):
    found = []

    def look():
        found.extend(clipped(QApplication.activeModalWidget()))
        QApplication.activeModalWidget().accept()

    QTimer.singleShot(0, look)
    tell(None, "Save", text)
    return found


@pytest.mark.parametrize("text", ["Done.", FULL, f"{FULL}\n\n{FULL * 4}", "Saved in " + "a_long_folder_name" * 20])
def test_a_message_is_shown_whole(text):
    assert not cut_off(text)


def test_the_check_notices_a_message_that_is_cut_off(qapp):
    sheet = qapp.styleSheet()
    qapp.setStyleSheet(sheet + "#qt_msgbox_label { min-width: 300px; }")
    try:
        assert cut_off(FULL)
    finally:
        qapp.setStyleSheet(sheet)


def test_a_dialog_grows_with_its_text(qtbot):
    dialog, label = Dialog(None, "Add"), PlainLabel("Short", wrap=True)
    QVBoxLayout(dialog).addWidget(label)
    dialog.setMinimumWidth(200)
    dialog.show()
    label.setText(FULL * 4)
    dialog.layout().addWidget(PlainLabel(FULL[:60]))
    QApplication.processEvents()
    assert not clipped(dialog)
    dialog.close()


def test_a_problem_is_shown_whole_under_a_folded_editor(window, workspace, settle, end_pauses):
    workspace.reset(plain_model(gdp="2", a="gdp"))
    editor = window.show_panel("Variables").editor
    editor.fold_button.click()
    workspace.edit("Edit", edits.put(workspace.document, ("variables", 1, "formula"), "dp"), select="a")
    settle()
    end_pauses()
    assert editor.problems.isVisible() and not clipped(window)
