"""Spreads long work of the GUI thread over turns of the event loop, between which the window paints and takes input."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from threading import Thread

from PySide6.QtCore import QObject, QTimer
from shiboken6 import isValid

_CLASSES_IN_A_TURN = 80
waiting: deque[tuple[Callable[[], object], QObject]] = deque()
"""One queue for all, since calls with timers of their own would fall due together."""


def later(call: Callable[[], object], owner: QObject) -> None:
    """Makes a call in a turn of its own, unless `owner` is gone by then."""
    if not waiting:
        QTimer.singleShot(1, _take_turn)
    waiting.append((call, owner))


def _take_turn() -> None:
    call, owner = waiting.popleft()
    # First, since the call may wait for a dialog.
    if waiting:
        QTimer.singleShot(1, _take_turn)
    if isValid(owner):
        call()


def in_turns(steps: Iterator[None], owner: QObject) -> None:
    """Runs a generator up to its first `yield`, and each further step in a turn of its own."""
    if next(steps, True) is None:
        later(partial(in_turns, steps, owner), owner)


def import_on_thread(module: str) -> Iterator[None]:
    """Yields until `module` is imported. It must use no Qt class for the first time: PySide sets those up unlocked."""
    if module not in sys.modules:
        thread = Thread(target=import_module, args=[module])
        thread.start()
        while thread.is_alive():
            yield


def import_pyqtgraph() -> Iterator[None]:
    """Sets up every Qt class that pyqtgraph could use, a few at a time, and then imports it on a thread."""
    if "pyqtgraph" not in sys.modules:
        for name in ("Core", "Gui", "Widgets", "Svg", "OpenGL", "OpenGLWidgets"):
            module = import_module(f"PySide6.Qt{name}")
            for count, member in enumerate(dir(module), 1):
                getattr(module, member)
                if count % _CLASSES_IN_A_TURN == 0:
                    yield
        yield from import_on_thread("pyqtgraph")
