from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QVBoxLayout

from histprob_desktop.ui.help.manual_window import HelpViewer
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow


def test_enter_presses_the_focused_button_or_else_the_main_one_and_f1_helps(qtbot, press):
    qtbot.addWidget(dialog := QDialog())
    pressed, field, row = [], QLineEdit(), ButtonRow(dialog, help_page="figures")
    other = row.add_other("Copy", lambda: pressed.append("other"))
    row.add_main("Save", lambda: pressed.append("main"))
    layout = QVBoxLayout(dialog)
    layout.addWidget(field)
    layout.addWidget(row)
    dialog.show()
    dialog.activateWindow()
    qtbot.waitUntil(dialog.isActiveWindow)
    for widget in (other, field):
        widget.setFocus()
        press(Qt.Key.Key_Return)
    assert pressed == ["other", "main"]
    press(Qt.Key.Key_F1)
    qtbot.waitUntil(lambda: dialog.findChild(HelpViewer) is not None)
    assert dialog.findChild(HelpViewer).address == "figures"
