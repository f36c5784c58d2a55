"""How soon the window answers an edit, and the longest that its event loop is held: by edits, and by opening each tab.

Run it with `python -m tests.benchmarks.window_latency [NAME ...]`, where a name is "examples" or a workload's.
"""

import statistics
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace
from PySide6.QtTest import QTest

from histprob_desktop.document.examples import examples
from histprob_desktop.document.model import Settings
from histprob_desktop.document.project_files import load, save
from tests.benchmarks.desk import open_desk
from tests.benchmarks.peers import total_model
from tests.benchmarks.timing import best_time, numpy_summary
from tests.benchmarks.workloads import chosen

EDITS = 7


def begin_edit(desk):
    """In the first variable that can be scaled without making a mistake, as a count or a correlated belief cannot."""
    workspace, target = desk.workspace, desk.workspace.target
    editor = desk.window.show_panel("Variables").editor.formula
    correlated = {name for each in workspace.document.correlations for name in (each.a, each.b)}
    for index, variable in enumerate(workspace.document.variables):
        if variable.name in correlated:
            continue
        workspace.undo_stack.setIndex(0)
        workspace.reveal(("variables", index, "formula"))
        workspace.set_target(target)
        desk.do(partial(editor.insertPlainText, " * 1.0"))
        if target in workspace.run.results:
            break
    return editor


def measure(desk, title, document, plain=None):
    with TemporaryDirectory() as folder:
        save(document, path := Path(folder, "model.histprob"))
        opening = desk.open(path).held
    desk.do(partial(desk.workspace.reset, document))
    editor, rows = begin_edit(desk), []
    desk.rest()
    for _ in range(EDITS):
        desk.do(partial(QTest.keyClick, editor, "1"))
        rows.append((desk.pictures[0], desk.pictures[-1], desk.seconds, desk.held))
    *times, held = zip(*rows, strict=True)
    numpy = best_time(lambda: numpy_summary(plain(document.settings.draws)), 2)[0] if plain else float("nan")
    tabs = {tab: desk.do(partial(desk.window.show_panel, tab)).held for tab in reversed(desk.window.pages)}
    desk.do(partial(desk.window.show_panel, "Result"))
    figures = (*map(statistics.median, times), numpy, max(held), opening, max(tabs.values()))
    print(f"{title[:30]:30}" + "".join(f"{1000 * each:8.0f}" for each in figures), max(tabs, key=tabs.get), flush=True)


def main():
    names = sys.argv[1:]
    print(f"{'Milliseconds':30}{'to the picture':>16}{'to all':>8}{'':8}{'longest hold':>24}")
    print(f"{'':30}" + "".join(f"{each:>8}" for each in ("first", "full", "figures", "NumPy", "edit", "open", "tab")))
    with open_desk() as desk:
        for example in examples() if not names or "examples" in names else ():
            if (document := load(example.path)).variables:
                measure(desk, example.title, document)
        for workload in chosen(names):
            measure(desk, *workload)
        if not names:
            measure(desk, "20 beliefs, 10 million times", replace(total_model(), settings=Settings(10_000_000)))


if __name__ == "__main__":
    main()
