"""`histprob --self-check FOLDER`: tries the parts of a standalone app that no command reaches.

Loads every module, then opens every example in the real window and shows every tab. Leaves pictures of the window in
FOLDER, and `self-check.json` with what it found. The user's own settings and unsaved work are left alone.
"""

import json
import sys
import threading
import time
import traceback
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

from PySide6.QtCore import QSettings, QStandardPaths
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication

import histprob_desktop
from histprob_desktop.document.examples import examples
from histprob_desktop.resource_paths import DOCS, RESOURCES
from histprob_desktop.ui import theme
from histprob_desktop.ui.app import configure_interpreter
from histprob_desktop.ui.widgets import time_slicing
from histprob_desktop.ui.window import MainWindow
from histprob_desktop.ui.workspace import Workspace


def check(folder: Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    faults: list[str] = []

    def record(error: BaseException | None) -> None:
        faults.append(repr(error))
        traceback.print_exception(error)

    sys.excepthook = lambda kind, error, trace: record(error)
    threading.excepthook = lambda fault: record(fault.exc_value)
    QStandardPaths.setTestModeEnabled(True)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    app = QApplication(sys.argv[:1])
    theme.install(app, "light")
    modules = walk_packages(histprob_desktop.__path__, "histprob_desktop.")
    found = {
        "modules": [import_module(module.name).__name__ for module in modules],
        "manual": sorted(page.name for page in DOCS.glob("*.md")),
        "licences": (RESOURCES / "licences.txt").is_file(),
        "icon": not theme.icon("histprob").pixmap(32).isNull(),
        "letters": QFontMetrics(app.font()).inFont("a"),
        "means": _tour(app, folder),
        "faults": faults,
    }
    (folder / "self-check.json").write_text(json.dumps(found, indent=1), encoding="utf-8")
    return int(bool(faults))


def _tour(app: QApplication, folder: Path) -> dict[str, dict[str, object]]:
    """For each example, the mean of each result that the window has run in full."""
    workspace = Workspace(app)
    window = MainWindow(workspace)
    configure_interpreter(window)
    window.show()
    workspace.resume()

    def settle() -> None:
        # Panels start their work from timers, so one quiet moment is not the end.
        quiet = 0
        while quiet < 5:
            app.processEvents()
            time.sleep(0.01)
            quiet = quiet + 1 if workspace.worker.idle and not time_slicing.waiting else 0

    means: dict[str, dict[str, object]] = {}
    for example in examples():
        window.files.open_example(example)
        settle()
        assert workspace.run is not None
        results = [result for name, result in workspace.run.results.items() if workspace.is_final(name)]
        means[example.path.name] = {result.name: result.statistics["mean"].tolist() for result in results}
        for title in reversed(window.pages):
            window.show_panel(title)
            settle()
        window.grab().save(str(folder / f"{example.path.stem}.png"))
    window.close()
    return means


if __name__ == "__main__":
    sys.exit(check(Path(sys.argv[1])))
