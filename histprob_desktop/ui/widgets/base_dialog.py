"""Provides the base of the dialogs that are opened once and then thrown away."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QDialog, QWidget

from histprob_desktop.ui.widgets.fit_to_screen import fit_to_screen


class Dialog(QDialog):
    """Has a title, starts at `size` or as much of it as the screen allows, and is deleted when it is closed."""

    def __init__(self, parent: QWidget | None, title: str, size: tuple[int, int] | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if size:
            fit_to_screen(self, *size)

    def event(self, event: QEvent) -> bool:
        """Grows to fit its contents, since a window's least size takes no account of text that wraps."""
        handled = super().event(event)
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show) and (layout := self.layout()):
            width = max(self.width(), layout.totalMinimumSize().width())
            height = max(self.height(), layout.totalMinimumHeightForWidth(width))
            if (width, height) != (self.width(), self.height()):
                fit_to_screen(self, width, height)
        return handled
