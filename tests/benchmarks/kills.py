"""Kills a window at random moments while it edits and saves, and checks what is left.

usage: python tests/benchmarks/kills.py [KILLS]
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow

from histprob_desktop.document.model import Column, Document, Table
from histprob_desktop.document.project_files import load, save
from histprob_desktop.document.saved_versions import History
from histprob_desktop.ui.files import app_data_folder
from histprob_desktop.ui.files.file_menu_controller import FileController
from histprob_desktop.ui.files.recovery_drafts import RecoveryDraft, abandoned_drafts
from histprob_desktop.ui.workspace import Workspace

# A megabyte, so that many kills fall inside a write.
TABLES = (Table("t", columns=(Column("a", "text"),), rows=tuple((f"{row:1000}",) for row in range(1000))),)


def revision(number: int) -> Document:
    return Document(str(number), tables=TABLES)


def victim(folder: Path, saves: bool) -> None:
    """Edits 50 times a second, and if `saves` has spells of saving after every edit."""

    def tell(event: str, document: Document) -> None:
        os.write(1, f"{event} {document.title} {time.time()}\n".encode())

    def write_and_tell(draft: RecoveryDraft, document: Document) -> None:
        write(draft, document)
        tell("drafted", document)

    def step() -> None:
        workspace.edit("Edit", revision(int(workspace.document.title or 0) + 1))
        tell("edited", workspace.document)
        if saves and 60 < int(workspace.document.title) % 100 < 85:
            tell("saving", workspace.document)
            files.save()
            tell("saved", workspace.document)
        QTimer.singleShot(0 if workspace.undo_stack.isClean() else 20, step)

    write, RecoveryDraft.write = RecoveryDraft.write, write_and_tell
    app_data_folder.data_folder = lambda: folder
    app = QApplication(["victim", "-platform", "offscreen"])
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    window, workspace = QMainWindow(), Workspace()
    files = FileController(workspace, window)
    if saves:
        files.open_path(folder / "model.histprob")
    step()
    app.exec()


def kill_once(folder: Path, saves: bool, after: str, delay: float) -> tuple[str, float]:
    """Kills `delay` seconds after the first event `after`. Returns the state it hit, and the seconds of work lost."""
    path = folder / "model.histprob"
    save(revision(0), path)
    with subprocess.Popen([sys.executable, __file__, folder, str(saves)], stdout=subprocess.PIPE, text=True) as child:
        lines = []
        for line in child.stdout:
            lines.append(line)
            if line.startswith(after):
                break
        time.sleep(delay)
        assert child.poll() is None, "The window ended by itself"
        child.kill()
        events = [line.split() for line in (*lines, *child.stdout)]
    last = Counter({event: int(number) for event, number, _ in events})
    on_disk = load(path)
    assert on_disk in (revision(last["saved"]), revision(last["saving"]))
    kept = [on_disk]
    for draft in abandoned_drafts(folder / "unsaved"):
        kept.append(load(draft.path))
        assert draft.origin.path == (str(path) if saves else "")
        draft.discard()
    versions = [load(version.path) for version in History(folder / "versions").versions(path)]
    assert all(document == revision(int(document.title)) for document in kept + versions)
    newest = max(int(document.title) for document in kept)
    assert newest >= max(last["drafted"], last["saved"])
    lost = [float(moment) for event, number, moment in events if event == "edited" and int(number) > newest]
    state = "saving" if last["saving"] > last["saved"] else "editing" if saves else "editing an untitled project"
    return state + (", work recovered" if len(kept) > 1 else ""), lost[-1] - lost[0] if lost else 0.0


def main(kills: int) -> None:
    chance, outcomes = random.Random(1), []
    for _ in range(kills):
        with tempfile.TemporaryDirectory() as folder:
            outcomes.append(kill_once(Path(folder), chance.random() < 0.8, "edited", chance.uniform(0.8, 2.3)))
    print(f"{kills} kills: each file was the old or the new one, whole, and each finished draft came back.")
    for state, count in sorted(Counter(state for state, _ in outcomes).items()):
        print(f"{count:5} while {state}")
    print(f"Most work lost: {max(lost for _, lost in outcomes):.2f} s")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        victim(Path(sys.argv[1]), sys.argv[2] == "True")
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 200)
