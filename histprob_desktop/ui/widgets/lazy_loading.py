"""Panels and commands whose modules load on first use, so that the window paints early."""

import sys
from collections.abc import Callable
from pkgutil import iter_modules, resolve_name
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from histprob_desktop.ui.widgets.layouts import vbox
from histprob_desktop.ui.widgets.time_slicing import later
from histprob_desktop.ui.workspace import Workspace


def load(name: str) -> Any:
    """Imports and returns what `name`, such as "tables.panel:TablesPanel", stands for within the `ui` package."""
    return resolve_name(f"histprob_desktop.ui.{name}")


def run_command(name: str, workspace: Workspace, parent: QWidget, *arguments: object, **options: object) -> None:
    """Commits any typing, and calls the function or opens the dialog that `name` stands for."""
    workspace.flush()
    if isinstance(made := load(name)(workspace, parent, *arguments, **options), QDialog):
        made.open()


def modules_beside(name: str) -> list[str]:
    """Returns the full names of the modules in the same package as `name` that are not yet imported."""
    package = load(name.partition(".")[0])
    return [
        each.name for each in iter_modules(package.__path__, f"{package.__name__}.") if each.name not in sys.modules
    ]


class LazyPage(QWidget):
    """Builds its `content` when it is first shown or asked for.

    If it is `patient`, it is built in a later turn, so that two panels do not hold the window together.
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
            later(lambda: self.content.show(), self)
        else:
            self.content.show()
