"""Moves work on a table to the worker when it has too many cells for the GUI thread."""

import gc
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from histprob_desktop.document.model import Table
from histprob_desktop.problems import UserError
from histprob_desktop.ui.widgets.progress_dialog import run_with_progress
from histprob_desktop.ui.workspace import Workspace

MAX_SYNC_CELLS = 5000
"""Work on up to this many cells is quick enough for the GUI thread."""
_GC_INTERVAL_MS = 3


def cell_count(*tables: Table) -> int:
    return sum(len(table.rows) * len(table.columns) for table in tables)


def compute_with_progress(
    workspace: Workspace, parent: QWidget, title: str, cells: int, work: Callable[[], Any]
) -> Any:
    """Returns the value of `work`, run on the worker if it reads many cells, or None if it is refused or cancelled."""
    if cells > MAX_SYNC_CELLS:
        before = workspace.document
        # The garbage collector must look at each new row once, on this thread: all at once would hold the window.
        sweeper = QTimer(interval=_GC_INTERVAL_MS)
        sweeper.timeout.connect(lambda: gc.collect(0))
        sweeper.start()
        value = run_with_progress(workspace, parent, title, lambda simulator, control: work())
        sweeper.stop()
        return value if workspace.document is before else None
    try:
        return work()
    except UserError as error:
        workspace.announce(error.message)
        return None
