"""Copies the table of results, or of assumptions, to the clipboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from histprob_desktop.io.clipboard_table_export import assumptions_for_pasting, results_for_pasting
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.ui.publish.base_dialog import check_publishable
from histprob_desktop.ui.widgets.progress_dialog import run_with_progress
from histprob_desktop.ui.workspace import Workspace


def copy_results_table(workspace: Workspace, parent: QWidget) -> None:
    _copy(workspace, parent, "Copy the table of results", results_for_pasting)


def copy_assumptions_table(workspace: Workspace, parent: QWidget) -> None:
    _copy(workspace, parent, "Copy the table of assumptions", assumptions_for_pasting)


def _copy(workspace: Workspace, parent: QWidget, title: str, table: Callable[..., tuple[str, str, int]]) -> None:
    if not check_publishable(workspace, parent, title):
        return
    if found := run_with_progress(workspace, parent, "Copying the table", partial(table, workspace.document)):
        html, text, rows = found
        content = QMimeData()
        content.setHtml(html)
        content.setText(text)
        QGuiApplication.clipboard().setMimeData(content)
        workspace.announce(f"Copied {count_text(rows, 'row')}. Paste into Word or Excel.")
