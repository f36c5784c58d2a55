"""How long the window is held while a table of 200,000 rows is edited.

Run with `python tests/benchmarks/big_table.py`. The pause is the most processor time that the GUI thread used between
two ticks of a timer, so other programs on the machine do not count.
"""

import os
import time
from itertools import pairwise

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from histprob_desktop.document.model import Column, Document, Table, Variable
from histprob_desktop.ui import theme
from histprob_desktop.ui.app import share_the_interpreter
from histprob_desktop.ui.tables.panel import TablesPanel
from histprob_desktop.ui.workspace import Workspace

ROWS = 200_000


def document():
    columns = (Column("site", "text"), Column("dating", "date"), Column("sherds"), Column("weight"))
    rows = tuple((f"Site {n}", f"AD {n % 300 + 1}-{n % 300 + 50}", str(n % 17), f"{n % 991}.5") for n in range(ROWS))
    table = Table("finds", key="site", columns=columns, rows=rows)
    return Document(tables=(table,), variables=(Variable("total", "sum(finds.sherds)"),))


def measure(workspace, name, act):
    ticks, done = [(time.thread_time(), time.perf_counter())], []
    loop, timer = QEventLoop(), QTimer(interval=2)

    def tick():
        ticks.append((time.thread_time(), time.perf_counter()))
        if done and workspace.worker.idle and ticks[-1][1] > done[0] + 0.1:
            loop.quit()

    def start():
        act()
        done.append(time.perf_counter())

    timer.timeout.connect(tick)
    timer.start()
    QTimer.singleShot(0, start)
    loop.exec()
    timer.stop()
    held, waited = (max(b[clock] - a[clock] for a, b in pairwise(ticks)) for clock in (0, 1))
    print(f"{name:24} {1000 * (done[0] - ticks[0][1]):8.0f} {1000 * held:10.0f} {1000 * waited:14.0f}")


def main():
    app = QApplication([])
    theme.install(app, "light")
    workspace = Workspace()
    share_the_interpreter(workspace.worker)
    panel = TablesPanel(workspace)
    panel.resize(680, 640)
    panel.show()
    panel.add_table()
    big = document()
    page = panel.page
    grid, commands = page.grid, page.commands
    print(f"{'ms':24} {'to do it':>8} {'GUI thread':>10} {'longest pause':>14}")
    for name, act in (
        ("warm up", lambda: None),
        ("open", lambda: workspace.reset(big)),
        ("go to the end", lambda: grid.go_to(ROWS - 1, 2)),
        ("type in a cell", lambda: grid.cells.setData(grid.currentIndex(), "5")),
        ("type a new row", lambda: grid.cells.setData(grid.cells.index(ROWS, 2), "5")),
        ("undo", workspace.undo_stack.undo),
        ("select a column", lambda: grid.selectColumn(3)),
        ("copy it", commands.copy),
        ("paste it", lambda: (grid.go_to(0, 2), commands.paste())),
        ("move a column", lambda: commands.move_column(-1)),
        ("add a column", commands.add_column),
        ("delete a row", commands.delete_rows),
        ("select all", grid.selectAll),
    ):
        measure(workspace, name, act)
    workspace.close()


if __name__ == "__main__":
    main()
