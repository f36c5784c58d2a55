"""How long the window is held while a table of 200,000 rows is edited.

Run with `python -m tests.benchmarks.big_table`. Each figure is the longest gap between two ticks of a timer: in the
processor time of the GUI thread, in that of all threads, and by the clock. Other programs lengthen only the last.
"""

from itertools import pairwise
from time import process_time, thread_time

from PySide6.QtCore import QTimer

from histprob_desktop.document.model import Column, Document, Table, Variable
from tests.benchmarks.desk import open_desk

ROWS = 200_000


def document():
    columns = (Column("site", "text"), Column("dating", "date"), Column("sherds"), Column("weight"))
    rows = tuple((f"Site {n}", f"AD {n % 300 + 1}-{n % 300 + 50}", str(n % 17), f"{n % 991}.5") for n in range(ROWS))
    table = Table("finds", key="site", columns=columns, rows=rows)
    return Document(tables=(table,), variables=(Variable("total", "sum(finds.sherds)"),))


def measure(desk, name, act):
    ticks, timer = [(thread_time(), process_time())], QTimer(interval=1)
    timer.timeout.connect(lambda: ticks.append((thread_time(), process_time())))
    timer.start()
    pause = max(desk.do(act).held, desk.rest(1))
    own, shared = (max(later[at] - earlier[at] for earlier, later in pairwise(ticks)) for at in (0, 1))
    print(f"{name:18} {1000 * desk.seconds:10.0f} {1000 * own:10.0f} {1000 * shared:11.0f} {1000 * pause:8.0f}")


def main():
    with open_desk() as desk:
        workspace, panel = desk.workspace, desk.window.show_panel("Tables")
        desk.do(panel.add_table)
        big = document()
        desk.rest()
        grid, commands = panel.page.grid, panel.page.commands
        print(f"{'ms':18} {'until done':>10} {'GUI thread':>10} {'all threads':>11} {'clock':>8}")
        for name, act in (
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
            measure(desk, name, act)


if __name__ == "__main__":
    main()
