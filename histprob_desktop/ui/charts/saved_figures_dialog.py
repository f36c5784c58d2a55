"""Provides the dialog that lists the figures kept in the project."""

from PySide6.QtCore import QSignalBlocker, Slot
from PySide6.QtWidgets import QListWidget, QStackedWidget, QWidget

from histprob_desktop.document import edits
from histprob_desktop.document.model import Figure
from histprob_desktop.ui.charts.figure_preview import FigurePreview
from histprob_desktop.ui.charts.save_figure_dialog import SaveFigureDialog, copy_figure
from histprob_desktop.ui.theme import MARGIN
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.empty_state import EmptyState
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import container, hbox, stacked, vbox
from histprob_desktop.ui.workspace import Workspace


class FiguresDialog(Dialog):
    """Lists the project's figures, to preview, copy, edit or delete."""

    def __init__(self, workspace: Workspace, parent: QWidget | None) -> None:
        super().__init__(parent, "Figures in this project")
        self._workspace = workspace
        self.names = accessible(QListWidget(), "Figures")
        self.names.setFixedWidth(230)
        self.preview = FigurePreview(workspace)
        self.caption = PlainLabel(wrap=True)
        buttons = ButtonRow(self, "Close", help_page="figures")
        self.delete_button = buttons.add_other("Delete", self._delete)
        self.copy_button = buttons.add_other("Copy figure", self._copy)
        self.edit_button = buttons.add_main("Edit or save…", self._edit)

        filled = container(hbox(self.names, (vbox((self.preview, 1), self.caption), 1), margins=0))
        empty = EmptyState(
            "No figures are kept yet",
            "Under any chart, choose Save figure and tick “Keep in the project”. The figure then appears here, "
            "always drawn from the model as it stands.",
        )
        self._pages = stacked(QStackedWidget(), empty, filled)
        vbox((self._pages, 1), buttons, parent=self, margins=MARGIN)

        self.names.currentRowChanged.connect(self._show)
        self.names.itemDoubleClicked.connect(self._edit)
        workspace.document_changed.connect(self._list)
        self._list()

    def _current(self) -> Figure:
        return self._workspace.document.figures[self.names.currentRow()]

    @Slot()
    def _list(self) -> None:
        figures, row = self._workspace.document.figures, max(self.names.currentRow(), 0)
        with QSignalBlocker(self.names):
            self.names.clear()
            self.names.addItems([figure.name or "Unnamed" for figure in figures])
        self.names.setCurrentRow(min(row, len(figures) - 1))
        self._pages.setCurrentIndex(bool(figures))
        for made in (self.delete_button, self.copy_button, self.edit_button):
            made.setVisible(bool(figures))

    @Slot(int)
    def _show(self, row: int) -> None:
        if row >= 0:
            self.preview.say("")
            self.preview.draw(self._current())
            self.caption.setText(self._current().caption)

    def _delete(self) -> None:
        document = edits.remove(self._workspace.document, ("figures", self.names.currentRow()))
        self._workspace.edit(f"Delete figure {self._current().name}", document)

    def _copy(self) -> None:
        copy_figure(self._workspace, self, self._current())

    @Slot()
    def _edit(self) -> None:
        SaveFigureDialog(self._workspace, self, self._current(), index=self.names.currentRow()).open()
