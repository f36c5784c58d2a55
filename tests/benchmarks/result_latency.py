"""How long the Result tab takes from an edit to its first picture, and to the full one.

    python tests/benchmarks/result_latency.py

Exits with 1 if the median time to the first picture is over 50 ms.
"""

import statistics
import sys
import time

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.ui import theme
from histprob_desktop.ui.app import share_the_interpreter
from histprob_desktop.ui.window import MainWindow
from histprob_desktop.ui.workspace import Workspace

TARGET_MS = 50
MODEL = Document(
    variables=(
        Variable("population", "pert(40M, 65M, 100M)"),
        Variable("income", "lognormal(p10=200, p90=380)"),
        Variable("gdp", "population * income", output=True),
    )
)


def main() -> int:
    app = QApplication([])
    theme.install(app, "light")
    workspace = Workspace(app)
    share_the_interpreter(workspace.worker)
    window = MainWindow(workspace)
    window.resize(1366, 740)
    window.show()
    workspace.reset(MODEL)
    panel = window.show_panel("Result")
    painted: list[tuple[float, float]] = []

    def note() -> None:
        panel.chart.view.viewport().repaint()
        painted.append((time.perf_counter(), time.process_time()))

    def settle() -> None:
        while not workspace.worker.idle:
            app.processEvents(QEventLoop.ProcessEventsFlag.AllEvents, 5)
            time.sleep(0.0005)
        app.processEvents()

    panel.chart.drawn.connect(note)
    settle()
    first, full, work = [], [], []
    for mode in range(50, 80):
        painted.clear()
        start, used = time.perf_counter(), time.process_time()
        workspace.edit("Edit", edits.put(workspace.document, ("variables", 0, "formula"), f"pert(40M, {mode}M, 100M)"))
        settle()
        first.append(1000 * (painted[0][0] - start))
        work.append(1000 * (painted[0][1] - used))
        full.append(1000 * (painted[-1][0] - start))
    workspace.undo_stack.setClean()
    window.close()
    workspace.close()
    for name, times in (("first picture", first), ("its CPU time, all threads", work), ("full picture", full)):
        print(f"{name}: median {statistics.median(times):.0f} ms, least {min(times):.0f}, greatest {max(times):.0f}")
    return int(statistics.median(first) > TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
