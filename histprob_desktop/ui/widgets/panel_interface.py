"""Defines what the main window asks of a tab, or of a page within one."""

from PySide6.QtWidgets import QWidget

from histprob_desktop.problems import Place, Span


class Panel(QWidget):
    """The base of every tab's content, and of each part of one that has its own page in the manual."""

    @property
    def help_page(self) -> str:
        """The page that F1 opens while the focus is in this panel. A subclass may set it as a class attribute."""
        return "variables"

    @property
    def companion_title(self) -> str:
        return ""

    def companion(self) -> QWidget | None:
        """Returns the widget that joins the tabs on the right while this panel is in front on the left."""
        return None

    def reveal(self, place: Place, span: Span | None) -> None:
        """Puts the cursor at `place` in the document, if this panel edits it."""
