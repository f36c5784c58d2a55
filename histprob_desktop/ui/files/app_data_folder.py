"""Where the app keeps what is not part of any project: unsaved work, earlier versions and the log."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths


def data_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation), "HistProb")
