"""Saves a project, asking where to, what to do about changes on disk, and what to do if it fails."""

import os
import re
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from histprob_desktop.document.model import Document
from histprob_desktop.document.project_files import SUFFIX
from histprob_desktop.document.saved_versions import ChangedOnDisk, History
from histprob_desktop.problems import UserError
from histprob_desktop.ui.files.blocking_io import wait_for
from histprob_desktop.ui.files.recent import usual_folder
from histprob_desktop.ui.files.recovery_drafts import ProjectOrigin
from histprob_desktop.ui.widgets.message_boxes import ask

FILTER = f"HistProb projects (*{SUFFIX})"


def save_project(
    window: QWidget, history: History, document: Document, origin: ProjectOrigin, anew: bool
) -> ProjectOrigin | None:
    """Returns where the document now is, or None if the user gave up."""
    choose = partial(_choose_path, window, document, origin)
    path = choose() if anew or not origin.path else Path(origin.path)
    replace = False
    while path:
        expected = origin.digest if origin.path and path == Path(origin.path) and not replace else None
        try:
            return ProjectOrigin(
                path.stem, str(path), wait_for(window, "Saving", partial(history.save, document, path, expected))
            )
        except ChangedOnDisk:
            beside = _free_sibling_path(path)
            text = (
                f"“{path.name}” has changed on disk since you opened or last saved it, perhaps in another window or "
                f"through a sync service.\n\nKeeping both leaves that file alone, and saves your work beside it as "
                f"“{beside.name}”."
            )
            answer = ask(window, "Changed on disk", text, ["Keep both", "Replace it with mine"])
            replace = answer == "Replace it with mine"
            path = path if replace else beside if answer else None
        except UserError as error:
            answer = ask(window, "Not saved", error.message, ["Save as…", "Try again"])
            path = path if answer == "Try again" else choose() if answer else None
    return None


def _choose_path(window: QWidget, document: Document, origin: ProjectOrigin) -> Path | None:
    stem = re.sub(r'[\s<>:"/\\|?*]+', " ", document.title)[:60].strip(" .") or origin.name
    suggested = origin.path or str(usual_folder() / f"{stem}{SUFFIX}")
    while name := QFileDialog.getSaveFileName(window, "Save the project as", suggested, FILTER)[0]:
        if name.lower().endswith(SUFFIX):
            return Path(name)
        # The dialog asked about replacing only the name as typed.
        path = Path(suggested := name + SUFFIX)
        if not os.path.lexists(path) or ask(
            window, "Replace", f"“{path.name}” exists already. Replace it?", ["Replace"]
        ):
            return path
    return None


def _free_sibling_path(path: Path) -> Path:
    labels = (f"my version {number}" if number > 1 else "my version" for number in count(1))
    paths = (path.with_name(f"{path.stem} ({label}){SUFFIX}") for label in labels)
    return next(other for other in paths if not os.path.lexists(other))
