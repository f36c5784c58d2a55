"""Panels and commands whose modules load on first use, so that the window paints early."""

from collections.abc import Callable, Sequence
from pkgutil import resolve_name
from typing import Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from histprob_desktop.ui.widgets.layouts import vbox
from histprob_desktop.ui.workspace import Workspace

_PRELOAD_INTERVAL_MS = 150


def load(name: str) -> Any:
    """Imports and returns what `name`, such as "tables.panel:TablesPanel", stands for within the `ui` package."""
    return resolve_name(f"histprob_desktop.ui.{name}")


def run_command(name: str, workspace: Workspace, parent: QWidget, *arguments: object, **options: object) -> None:
    """Commits any typing, and calls the function or opens the dialog that `name` stands for."""
    workspace.flush()
    if isinstance(made := load(name)(workspace, parent, *arguments, **options), QDialog):
        made.open()


def preload(names: Sequence[str], parent: QObject) -> None:
    """Imports one name in each turn of the event loop. A worker must not: PySide sets up its classes with no lock."""

    def step() -> None:
        load(names[0])
        preload(names[1:], parent)

    if names:
        QTimer.singleShot(_PRELOAD_INTERVAL_MS, parent, step)


class LazyPage(QWidget):
    """Builds its `content` when it is first shown or asked for.

    If it is `patient`, being shown only starts a timer, so that two panels are not built in one spell.
    """

    def __init__(self, build: Callable[[], QWidget], *, patient: bool = False) -> None:
        super().__init__()
        self._build, self._patient = build, patient
        self._content: QWidget | None = None
        self._layout = vbox(parent=self, margins=0)

    @property
    def content(self) -> Any:
        if self._content is None:
            self._content = self._build()
            self._layout.addWidget(self._content)
            self._content.show()
        return self._content

    def showEvent(self, event: QShowEvent) -> None:
        if self._patient:
            QTimer.singleShot(0, self, lambda: self.content.show())
        else:
            self.content.show()
