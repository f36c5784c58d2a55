"""Shows the progress of the run in the window's header."""

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtWidgets import QProgressBar, QWidget

from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import hbox
from histprob_desktop.ui.workspace import Workspace

_PROGRESS_DELAY_MS = 300
"""A run that ends sooner shows no progress bar."""


class RunStatus(QWidget):
    """Shows progress and Stop during a long run or analysis, and afterwards whatever qualifies the figures."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._busy = self._halted = False
        self.status = PlainLabel(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(110)
        self.bar.setAccessibleName("Progress of the run")
        self.stop = button("Stop", workspace.runner.stop, tip="Stop the run. The next edit starts it again.")
        self.resume = button("Run again", workspace.resume, "primary")
        hbox(self.status, self.bar, self.stop, self.resume, parent=self, margins=0)
        for made in (self.stop, self.resume):
            # They vanish when clicked, and would take the focus with them.
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._progress_delay = QTimer(self, singleShot=True, interval=_PROGRESS_DELAY_MS)
        self._progress_delay.timeout.connect(self._refresh)
        workspace.run_started.connect(self._begin)
        workspace.progressed.connect(self._advance)
        workspace.stop_requested.connect(self._halt)
        workspace.busy_changed.connect(self._follow_work)
        workspace.run_changed.connect(self._refresh)
        self._refresh()

    @Slot()
    def _begin(self) -> None:
        self._busy, self._halted = True, False
        self.bar.setValue(0)
        if self.bar.isHidden():
            self._progress_delay.start()
        self._refresh()

    @Slot()
    def _follow_work(self) -> None:
        if not self._workspace.worker.busy:
            self._busy = False
            self._refresh()
        elif not self._busy:
            self._begin()

    @Slot()
    def _halt(self) -> None:
        self._halted = self._halted or self._busy
        self._refresh()

    @Slot(float)
    def _advance(self, share: float) -> None:
        self.bar.setValue(round(100 * share))

    @Slot()
    def _refresh(self) -> None:
        runner, run = self._workspace.runner, self._workspace.run
        waiting = self._busy and not self._halted and not self._progress_delay.isActive()
        self.bar.setVisible(waiting)
        self.stop.setVisible(waiting)
        self.resume.setVisible((runner.stopped or self._halted) and not waiting)
        if runner.stopped:
            self.status.setText("Stopped: figures are out of date" if runner.stale else "Stopped: figures are rough")
        elif self._halted:
            self.status.setText("Analysis stopped")
        elif waiting or not runner.busy:
            rough = waiting and runner.busy and run is not None and not (run.complete or runner.stale)
            notes = ["Rough figures so far"] if rough else []
            if run and not waiting and run.draws > self._workspace.document.settings.draws:
                notes.append(f"{run.draws:,} scenarios run")
            if run and not waiting and run.effective is not None:
                notes.append(f"{run.effective:,.0f} effective scenarios")
            self.status.setText(", ".join(notes))
