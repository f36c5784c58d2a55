"""How soon the window answers an edit, and the longest that its event loop is held meanwhile.

Run with `python tests/benchmarks/window_latency.py`; without a display, set QT_QPA_PLATFORM=offscreen.
"""

import statistics
import time
from collections.abc import Callable
from itertools import pairwise

from PySide6.QtCore import QEventLoop, QStandardPaths, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from histprob_desktop.document.examples import examples
from histprob_desktop.document.model import Document, Settings, Variable
from histprob_desktop.document.storage import load
from histprob_desktop.ui import theme
from histprob_desktop.ui.app import share_the_interpreter
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.window import MainWindow
from histprob_desktop.ui.workspace import Workspace

EDITS = 5


def summed(beliefs: int, draws: int) -> Document:
    variables = [Variable(f"x{i}", f"pert({i}, {i + 2}, {i + 7})", group=f"Group {i // 50}") for i in range(beliefs)]
    total = Variable("total", " + ".join(variable.name for variable in variables), output=True)
    return Document(settings=Settings(draws=draws), variables=(*variables, total))


def spin(done: Callable[[], object]) -> float:
    """Runs the event loop until `done`, and returns the longest gap between ticks of a 1 ms timer."""
    loop, ticks = QEventLoop(), [time.perf_counter()]

    def tick() -> None:
        ticks.append(time.perf_counter())
        if done():
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return max(later - earlier for earlier, later in pairwise(ticks))


def measure(window: MainWindow, title: str, document: Document) -> None:
    workspace, pictures = window.workspace, []
    workspace.reset(document)
    spin(lambda: workspace.worker.idle)
    target = workspace.target
    editor = window.show_panel("Variables").editor.formula
    # The first variable that can be scaled without making a mistake, as a count or a correlated belief cannot.
    for index in range(len(document.variables)):
        workspace.undo_stack.setIndex(0)
        workspace.reveal(("variables", index, "formula"))
        workspace.set_target(target)
        editor.insertPlainText(" * 1.0")
        spin(lambda: workspace.worker.idle)
        if target in workspace.run.results:
            break
    drawn = window.show_panel("Result").findChild(ChartPanel).drawn
    connection = drawn.connect(lambda chart: pictures.append(time.perf_counter()))
    first, whole, held = [], [], []
    for _ in range(EDITS):
        pictures.clear()
        start = time.perf_counter()
        QTest.keyClick(editor, "1")
        held += [time.perf_counter() - start, spin(lambda: workspace.worker.idle)]
        whole.append(time.perf_counter() - start)
        first.append(pictures[0] - start)
    drawn.disconnect(connection)
    figures = (statistics.median(first), statistics.median(whole), max(held))
    print(f"{title[:44]:44}" + "".join(f"{1000 * seconds:16.0f}" for seconds in figures))


def main() -> None:
    app = QApplication([])
    QStandardPaths.setTestModeEnabled(True)
    theme.install(app)
    window = MainWindow(Workspace())
    share_the_interpreter(window.workspace.worker)
    window.show()
    print(f"{'Milliseconds':44}{'first picture':>16}{'all figures':>16}{'longest hold':>16}")
    for example in examples():
        if (document := load(example.path)).variables:
            measure(window, example.title, document)
    measure(window, "1,000 variables", summed(1000, 50_000))
    measure(window, "20 beliefs, 10 million scenarios", summed(20, 10_000_000))
    window.workspace.undo_stack.setClean()
    window.close()


if __name__ == "__main__":
    main()
