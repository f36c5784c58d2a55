"""2,000 random actions in the real window, over a blank project, every example and clashing correlations.

python -m tests.benchmarks.walk [seed] [--actions N] [--log FILE]
"""

import argparse
import faulthandler
import os
import random
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QDialog

from histprob_desktop import ui
from histprob_desktop.document import project_files
from histprob_desktop.document.examples import Example, examples
from histprob_desktop.document.model import Correlation, Document, Figure, Variable
from histprob_desktop.ui import theme
from histprob_desktop.ui.app import configure_interpreter
from tests.ui.walk import Walk


def clashing(folder):
    """No example leads to the repair of correlations."""
    variables = tuple(Variable(name, "1 to 9") for name in "abc")
    correlations = tuple(Correlation(a, b, rank=-0.9) for a, b in ("ab", "bc", "ac"))
    document = Document(variables=variables, correlations=correlations, figures=(Figure(kind="independence"),))
    project_files.save(document, path := folder / "clashing.histprob")
    return Example(path, "Clashing correlations", "")


def every_dialog():
    """The names of the classes of dialog that are not merely a base for others."""
    modules = [import_module(each.name) for each in walk_packages(ui.__path__, f"{ui.__name__}.")]
    classes = [each for module in modules for each in vars(module).values() if isinstance(each, type)]
    return {each.__name__ for each in classes if issubclass(each, QDialog) and not each.__subclasses__()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", nargs="?", type=int, default=1)
    parser.add_argument("--actions", type=int, default=2000)
    parser.add_argument("--log", type=argparse.FileType("w", encoding="utf-8"), help="lists each action as it is taken")
    options = parser.parse_args()
    faulthandler.enable()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        for kind in ("CONFIG", "DATA", "STATE"):
            os.environ[f"XDG_{kind}_HOME"] = str(Path(folder, kind.lower()))
        app = QApplication(organizationName="HistProb", applicationName="HistProb", quitOnLastWindowClosed=False)
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        theme.install(app, "light")
        projects = [None, *examples(), clashing(Path(folder))]
        random.Random(options.seed).shuffle(projects)
        with Walk(options.seed, Path(folder), options.log) as walk:
            configure_interpreter(walk.window)
            walk.tour(options.actions, projects)
    print(walk.report())
    print("Actions in dialogs:", "; ".join(f"{title} {count}" for title, count in walk.dialogs.most_common()))
    print("Dialogs not reached:", ", ".join(sorted(every_dialog() - walk.dialogs.keys())) or "none")
    print(
        f"Seed {options.seed}: {walk.used.total():,} actions on {len(walk.used)} different controls, "
        f"{walk.checkpoints} checkpoints, {len(walk.faults)} faults"
    )
    return bool(walk.faults)


if __name__ == "__main__":
    sys.exit(main())
