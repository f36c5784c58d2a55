"""Message boxes in plain text."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from histprob_desktop.language.bidi_text_isolation import left_to_right
from histprob_desktop.ui.widgets.labels import caption


def tell(parent: QWidget | None, title: str, text: str) -> None:
    ask(parent, title, text, ["OK"], cancel=False)


def ask(parent: QWidget | None, title: str, text: str, choices: Sequence[str], *, cancel: bool = True) -> str | None:
    """Returns the choice that the user made, or None for Cancel. The first is the default."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, left_to_right(text), parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [box.addButton(caption(choice), QMessageBox.ButtonRole.AcceptRole) for choice in choices]
    box.setDefaultButton(buttons[0])
    if cancel:
        box.addButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    chosen = next((choice for choice, made in zip(choices, buttons, strict=True) if made is box.clickedButton()), None)
    box.deleteLater()
    return chosen
