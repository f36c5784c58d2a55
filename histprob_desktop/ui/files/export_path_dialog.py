"""Asks where to save a figure, a report or exported data."""

import re
from collections.abc import Collection
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from histprob_desktop.ui.files.recent import usual_folder
from histprob_desktop.ui.widgets.message_boxes import ask

_FOLDER_KEY = "publish/folder"


def choose_file(parent: QWidget, title: str, name: str, suffix: str, others: Collection[str] = ()) -> Path | None:
    """Returns the chosen path or None. `suffix` is added unless the name ends in it or in one of the `others`."""
    stem = re.sub(r"[^\w -]+", " ", name)[:80].strip()
    suggested = Path(str(QSettings().value(_FOLDER_KEY, usual_folder())), f"{stem}.{suffix}")
    chosen, _ = QFileDialog.getSaveFileName(parent, title, str(suggested), f"{suffix.upper()} (*.{suffix})")
    if not chosen:
        return None
    path = Path(chosen)
    if path.suffix.lower().removeprefix(".") not in (suffix, *others):
        # The dialog asked about replacing only the name as typed.
        path = path.with_name(f"{path.name}.{suffix}")
        if path.exists() and not ask(parent, title, f"“{path.name}” already exists.", ["Replace it"]):
            return None
    QSettings().setValue(_FOLDER_KEY, str(path.parent))
    return path
