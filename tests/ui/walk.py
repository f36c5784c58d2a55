"""A seeded random walk through the real window, which gathers every fault that it meets.

The seed fixes the choices, but not how far the worker has got when each is made, so a fault comes with its trail.
"""

import gc
import random
import sys
import threading
import traceback
import warnings
from collections import Counter, deque
from contextlib import ExitStack
from functools import partial
from time import monotonic
from unittest.mock import patch

from PySide6.QtCore import QEventLoop, QPoint, Qt, QThread, QTimer, qInstallMessageHandler
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QMessageBox, QPushButton, QTabBar, QToolButton

from histprob_desktop.document import project_files
from histprob_desktop.document.examples import examples
from histprob_desktop.ui.files import exception_handler
from histprob_desktop.ui.widgets import time_slicing
from histprob_desktop.ui.widgets.page_buttons import PageButtons
from histprob_desktop.ui.window import MainWindow
from histprob_desktop.ui.workspace import Workspace
from tests.ui import staleness
from tests.ui.controls import StrayWatch, clipped, controls, describe, nameless, spoken_name
from tests.ui.gestures import CONTROL, PLAIN, Button, Hand, Key, click, key

_FILES = {
    "finds.csv": "site,date,count,from,to\nOstia,1st century CE,4,1,100\n<i>x</i>,50 BCE,2,-50,-50\nR&D,?,,200,150\n",
    "beliefs.csv": "name;low;likely;high\nwheat;1,5;2;4\n=1+1;3;2;1\n",
    "empty.csv": "",
    "broken.xlsx": "not a workbook",
    "broken.histprob": "{",
}
_TASK_MENUS = ("&Model", "&Publish")
_SCENARIOS = 3000
_ENOUGH = 30
"""Actions in one dialog, after which the walk soon leaves it."""
_PATIENCE = 120
"""Seconds after which work that has not ended is a fault."""
_HARMLESS = ("This plugin does not support", "Mouse event at")
"""Qt's remarks about having no display, and about a drag that leaves the window."""


def _usable(window):
    return [each for each in controls(window) if each.isVisible() and each.isEnabled()]


class _Watched(Workspace):
    """Remembers the document as it was opened, and objects to an edit made in answer to a change."""

    def __init__(self):
        super().__init__()
        self.first = self.document
        self._showing = False

    def reset(self, document):
        super().reset(document)
        self.first = document
        assert self.document is document, "Opening a project changed it"

    def edit(self, label, document, merge=None, *, select=None):
        assert not self._showing or document == self.document, f"“{label}” came in the middle of another change"
        super().edit(label, document, merge, select=select)

    def _show(self, *arguments, **options):
        before, self._showing = self._showing, True
        try:
            super()._show(*arguments, **options)
        finally:
            self._showing = before


class Walk:
    """Use as a context. `faults` maps each distinct fault to the actions that led up to it."""

    def __init__(self, seed, folder, log=None):
        self.faults = {}
        self.used = Counter()
        self.dialogs = Counter()
        """The number of actions taken in each class of dialog."""
        self._way, self._spent = "", Counter()
        """The last of `_ways_on` that was taken, and the actions spent on each."""
        self.checkpoints = 0
        self._chooser, self._folder, self._log = random.Random(seed), folder, log
        self._trail = deque(maxlen=12)
        self._hand = Hand(self._chooser, self._names, self._note)
        self._inputs = iter(())
        self._waiting = []
        """For each input that has not returned, the depth of its event loop and the dialogs then open."""
        self._answer = None
        for name, text in _FILES.items():
            (folder / name).write_text(text, encoding="utf-8")

    def __enter__(self):
        self._stack = stack = ExitStack()
        stack.enter_context(patch.object(sys, "excepthook", lambda _kind, error, _trace: self._caught(error)))
        stack.enter_context(patch.object(sys, "unraisablehook", lambda fault: self._caught(fault.exc_value)))
        stack.enter_context(patch.object(threading, "excepthook", lambda fault: self._caught(fault.exc_value)))
        stack.enter_context(patch.object(warnings, "showwarning", self._hear_warning))
        stack.enter_context(patch.object(QFileDialog, "getOpenFileName", self._file_to_open))
        stack.enter_context(patch.object(QFileDialog, "getSaveFileName", self._file_to_save))
        stack.enter_context(patch.object(QDesktopServices, "openUrl", lambda _url: True))
        stack.callback(qInstallMessageHandler, qInstallMessageHandler(self._hear_qt))
        gc.callbacks.append(self._watch_collector)
        stack.callback(gc.callbacks.remove, self._watch_collector)
        self._strays = stack.enter_context(StrayWatch())
        self.workspace = _Watched()
        self.window = MainWindow(self.workspace)
        self.window.resize(1366, 740)
        self.window.show()
        return self

    def __exit__(self, *_):
        with self._stack:
            self._perform(self._quit())
            self.workspace.close()
            self.window.deleteLater()
            # With no display, Qt would free what was last copied only after Python has ended, and crash.
            QApplication.clipboard().clear()

    def tour(self, actions, projects):
        """Shares the actions between `projects`: examples, or None for a blank one."""
        for project in projects:
            self._perform(self._open(project))
            share = -(-actions // len(projects))
            for done in range(0, share, 50):
                self._perform(self._wander(min(50, share - done)))
                self._perform(self._check_figures())
            self._perform(self._check_history_and_file())

    def report(self):
        return "\n\n".join(f"{fault}\nafter:\n  " + "\n  ".join(trail) for fault, trail in self.faults.items())

    def _perform(self, inputs):
        """Gives one input at each turn of the event loop, or of the loop of a dialog that an earlier one opened."""
        self._inputs, self._loop = inputs, QEventLoop()
        QTimer.singleShot(0, self._turn)
        exception_handler.guarded(self._loop.exec)

    def _turn(self):
        if self._inputs is None and not self._waiting:
            self._loop.quit()
            return
        QTimer.singleShot(1 if self.workspace.worker.idle else 5, self._turn)
        level, dialogs = QThread.currentThread().loopLevel(), self._dialogs()
        if self._waiting:
            outer, known = self._waiting[-1]
            # A deeper loop with nothing new to answer is one that holds input back.
            if level <= outer or not (QApplication.activePopupWidget() or set(dialogs) - known):
                return
        self._waiting.append((level, set(dialogs)))
        try:
            front = QApplication.activeModalWidget() or (dialogs[-1] if dialogs else self.window)
            if not QApplication.activePopupWidget() and QApplication.activeWindow() is not front:
                front.activateWindow()
                QApplication.processEvents()
            give = next(self._inputs or self._dismiss())
        except Exception as error:
            if not isinstance(error, StopIteration):
                self._caught(error)
            self._inputs = give = None
        try:
            if give:
                give()
        except Exception as error:
            self._caught(error)
        finally:
            self._waiting.pop()

    def _dialogs(self):
        shown = [each for each in QApplication.topLevelWidgets() if each.isVisible() and each is not self.window]
        return [each for each in shown if each.windowType() in (Qt.WindowType.Dialog, Qt.WindowType.Window)]

    def _front(self):
        return QApplication.activePopupWidget() or QApplication.activeModalWidget() or next(iter(self._dialogs()), None)

    def _wander(self, actions):
        for _ in range(actions):
            try:
                yield from self._act()
            except RuntimeError as error:
                # A control may go while it is being used.
                if "already deleted" not in str(error):
                    raise
            if self._chooser.random() < 0.5:
                yield from self._rest(1.0)
        yield from self._dismiss()

    def _act(self):
        front, roll = self._front(), self._chooser.random()
        self._check_text(front or self.window)
        if front is not None and front.windowTitle():
            self.dialogs[type(front).__name__] += 1
            # A message that a task needs a table is no visit to its dialog.
            self._spent[self._way] += not isinstance(front, QMessageBox)
        # Like a user, it is apt to take back what broke the model. Otherwise there would soon be no results to show.
        broken = self.workspace.run and any(problem.severity == "error" for problem in self.workspace.run.problems)
        if front is None and roll < (0.2 if broken else 0.06):
            letter = self._chooser.choice((Key.Key_Z, Key.Key_Z, Key.Key_Y))
            self._count("Undo" if letter == Key.Key_Z else "Redo")
            yield from [key(letter, CONTROL)] * self._chooser.choice((1, 1, 3))
        elif front is None and 0.65 < roll <= 0.94:
            # By chance alone, each of these would come up about once in a long walk.
            self._way, go = min(self._ways_on(), key=lambda way: (self._spent[way[0]], self._chooser.random()))
            self._spent[self._way] += _ENOUGH // 5
            self._count(self._way)
            yield go
        elif roll > 0.94:
            self._count("A key")
            yield from self._hand.any_key()
        elif front is not None and roll < (0.03 if self.dialogs[type(front).__name__] < _ENOUGH else 0.6):
            main = [each for each in _usable(front) if isinstance(each, QPushButton) and each.isDefault()]
            finish = main and self._chooser.random() < 0.7
            self._count(f"Finish {type(front).__name__}" if finish else "Escape")
            yield from self._hand.use(main[0]) if finish else [key(Key.Key_Escape)]
        elif control := self._pick(front):
            self._count(describe(control))
            yield from self._hand.use(control)
        else:
            yield from self._dismiss()

    def _ways_on(self):
        """Each tab, each page on show, and each command or button on show that opens a dialog: its name and its use."""
        yield from ((f"Tab {title}", partial(self.window.show_panel, title)) for title in self.window.pages)
        menus = [menu for menu in self.window.menuBar().findChildren(QMenu) if menu.title() in _TASK_MENUS]
        for each in _usable(self.window):
            if isinstance(each, QPushButton | QToolButton) and each.menu():
                menus.append(each.menu())
            elif isinstance(each, QPushButton) and (
                each.text().endswith("…") or isinstance(each.parent(), PageButtons)
            ):
                yield each.text(), each.click
        actions = [each for menu in menus for each in menu.actions() if each.isEnabled() and each.isVisible()]
        yield from ((each.text(), each.trigger) for each in actions if each.text().endswith("…"))

    def _check_text(self, window):
        for name in clipped(window):
            self._fault(f"Text is cut off: {name}")

    def _pick(self, front):
        if isinstance(front, QMenu) and not controls(front):
            return front
        if front is None and self._chooser.random() < 0.08:
            return self.window.menuBar()
        found = _usable(front or self.window)
        if front is not None and front.windowType() == Qt.WindowType.Popup:
            return self._chooser.choice(found or [front])
        for name in nameless(found):
            self._fault(f"No accessible name: {name}")
        # What has been used least is favoured, so that the walk reaches the far corners.
        weights = [0.5 if isinstance(each, QTabBar) else self._appeal(each) for each in found]
        return self._chooser.choices(found, weights)[0] if found else None

    def _appeal(self, control):
        large = control.width() * control.height() > 40_000
        leads_on = isinstance(control, QPushButton) and control.isDefault()
        leaves = spoken_name(control) in ("Cancel", "Close", "Help")
        return (0.2 if leaves else 3 if large or leads_on else 1) / (1 + self.used[describe(control)]) ** 0.8

    def _rest(self, seconds):
        end = monotonic() + seconds
        yield None
        while not self.workspace.worker.idle and monotonic() < end:
            yield None

    def _settle(self):
        """Until the worker is idle, and the timers that hold back messages and typing have run out."""
        end = monotonic() + _PATIENCE
        while not self.workspace.worker.idle or time_slicing.waiting or self._timers_running():
            assert monotonic() < end, "The work never ended"
            yield partial(QTest.qWait, 20)

    def _timers_running(self):
        timers = self.window.findChildren(QTimer)
        return any(timer.isActive() and timer.isSingleShot() and timer.interval() < 1000 for timer in timers)

    def _dismiss(self):
        end = monotonic() + _PATIENCE
        while (front := self._front()) or len(self._waiting) > 1:
            assert monotonic() < end, "A dialog would not close"
            if front:
                self._check_text(front)
            yield front and (key(Key.Key_Escape) if isinstance(front, QMessageBox) else front.close)

    def _open(self, example):
        self._note(f"open {example.title if example else 'a blank project'}", fresh=True)
        self.workspace.undo_stack.setClean()
        yield (lambda: self.window.files.open_example(example)) if example else self.window.files.new
        yield from self._dismiss()
        yield from self._shorten_run()

    def _shorten_run(self):
        """A walk may ask for ten million scenarios, and no checkpoint should wait for them."""
        settings = self.window.header.settings
        if self.workspace.document.settings.until_stable:
            yield settings.until_stable.trigger
        if self.workspace.document.settings.draws > _SCENARIOS:
            yield from click(settings.draws, QPoint(8, 10))
            yield key(Key.Key_A, CONTROL)
            yield from self._hand.enter(str(_SCENARIOS))
            yield key(Key.Key_Return)

    def _check_figures(self):
        self.checkpoints += 1
        self._note("checkpoint", fresh=True)
        yield lambda: QTest.mouseRelease(self.window.windowHandle(), Button.LeftButton, PLAIN, QPoint(1, 1))
        yield self.window.setFocus
        yield self.workspace.flush
        yield from self._dismiss()
        yield from self._shorten_run()
        yield from self._dismiss()
        if self.workspace.runner.stopped:
            yield self.window.header.settings.activity.resume.click
        yield from self._settle()
        for fault in staleness.wrong_figures(self.window):
            self._fault(fault)
        shown = staleness.on_show(self.window)
        yield self.workspace.resume
        yield from self._settle()
        for fault in staleness.changes(shown, staleness.on_show(self.window)):
            self._fault(fault)
        for name in self._strays.seen:
            self._fault(f"Shown as a window of its own: {name}")

    def _check_history_and_file(self):
        workspace, stack = self.workspace, self.workspace.undo_stack
        self._note("undo everything, redo, save and reopen", fresh=True)
        document, steps = workspace.document, stack.index()
        yield from [stack.undo] * steps
        assert workspace.document == workspace.first, "Undoing everything did not give the first document"
        yield from [stack.redo] * steps
        assert workspace.document == document, "Redoing everything did not give the last document"
        self._answer = path = self._folder / f"checkpoint {self.checkpoints}.histprob"
        yield lambda: self.window.files.save(anew=True)
        yield from self._dismiss()
        self._answer = None
        assert project_files.load(path) == document, "The file differs from what was saved"
        yield lambda: self.window.files.open_path(path)
        yield from self._dismiss()
        assert workspace.document == document and not stack.count(), "The file did not reopen as it was"
        yield from self._check_figures()

    def _quit(self):
        """In the middle of a run."""
        yield from self._dismiss()
        self.workspace.flush()
        self.workspace.undo_stack.setClean()
        yield self.workspace.resume
        yield self.window.close

    def _file_to_open(self, _parent, _title, _folder, kinds):
        paths = sorted(path for path in self._folder.iterdir() if path.is_file()) + [each.path for each in examples()]
        fitting = [path for path in paths if f"*{path.suffix}" in kinds]
        path = self._chooser.choice(self._chooser.choice((fitting, fitting, fitting, paths)) or paths)
        if path.parent != self._folder:
            # A copy, since the walk may go on to save it.
            (self._folder / path.name).write_bytes(path.read_bytes())
        return self._or_cancel(self._folder / path.name)

    def _file_to_save(self, _parent, _title, _suggested, _kinds):
        if self._answer:
            return str(self._answer), ""
        return self._or_cancel(self._folder / self._chooser.choice(("one", "two", "R&D [1]", "Ἀθῆναι", "missing/x")))

    def _or_cancel(self, path):
        chosen = "" if self._chooser.random() < 0.1 else str(path)
        self._note(f"file {chosen and path.name!r}")
        return chosen, ""

    def _names(self):
        document = self.workspace.document
        names = [part.name for part in (*document.variables, *document.axes)]
        names += [f"{table.name}.{column.name}" for table in document.tables for column in table.columns]
        return names + [f"{asked.name}.{each.name}" for asked in document.questions for each in asked.hypotheses]

    def _count(self, action):
        self.used[action] += 1
        self._note(action, fresh=True)

    def _note(self, text, fresh=False):
        self._trail.append(text if fresh else f"{self._trail.pop()}: {text}")
        if self._log:
            print(text if fresh else f"    {text}", file=self._log, flush=True)

    def _watch_collector(self, _phase, _counts):
        if threading.current_thread() is not threading.main_thread():
            self._fault(f"Garbage was collected off the GUI thread by\n{traceback.format_stack(limit=2)[0]}")

    def _hear_qt(self, _kind, _context, message):
        if not message.startswith(_HARMLESS):
            self._fault(f"Qt: {message}")

    def _hear_warning(self, message, kind, *_):
        self._fault(f"{kind.__name__}: {message}\n{''.join(traceback.format_stack(limit=8)[:-2])}")

    def _caught(self, error):
        self._fault("".join(traceback.format_exception(error, limit=-8, chain=False)))

    def _fault(self, text):
        if text not in self.faults:
            self.faults[text] = list(self._trail)
            if self._log:
                print(f"FAULT {text}", file=self._log, flush=True)
