"""Follows the problems within one part of the document, and holds new ones back while the user types."""

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from histprob_desktop.problems import Place, Problem
from histprob_desktop.ui.workspace import Workspace

PAUSE_MS = 600


class ProblemWatcher(QObject):
    """Reports a new problem after a pause, since a half-typed formula is always wrong. A mended one goes at once."""

    changed = Signal(object)
    """With the list of problems, errors first. Never emitted for a run that is out of date."""

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.problems: list[Problem] = []
        self._workspace = workspace
        self._place: Place | None = None
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._end_pause)
        workspace.model_changed.connect(self._pause.start)
        workspace.run_changed.connect(self.update)

    def watch(self, place: Place | None) -> None:
        """Follows all that lies within `place`; `()` is the whole document."""
        if place != self._place:
            self._place, self.problems = place, []
            self._pause.stop()
            self.changed.emit([])
            self.update()

    @Slot()
    def _end_pause(self) -> None:
        if self._workspace.completing:
            self._pause.start()
        else:
            self.update()

    @Slot()
    def update(self) -> None:
        run, place = self._workspace.run, self._place
        if place is None or (self._workspace.stale and run is not None):
            return
        found = [problem for problem in (run.problems if run else ()) if problem.place[: len(place)] == place]
        if self._pause.isActive():
            places = {problem.place for problem in found}
            found = [problem for problem in self.problems if problem.place in places]
            if found == self.problems:
                return
        self.problems = sorted(found, key=lambda problem: problem.severity != "error")
        if not self._pause.isActive() or not found:
            self.changed.emit(self.problems)
