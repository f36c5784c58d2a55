"""What must hold of every tab, whatever it holds."""

import pytest
from PySide6.QtWidgets import QAbstractButton, QApplication

from histprob_desktop.document import project_files
from histprob_desktop.document.examples import examples
from histprob_desktop.document.model import Figure
from histprob_desktop.ui.beliefs.elicitation_wizard import GuideDialog
from histprob_desktop.ui.beliefs.widening_effect_dialog import show_overconfidence
from histprob_desktop.ui.charts.save_figure_dialog import SaveFigureDialog
from histprob_desktop.ui.tables.finds_chart_dialog import chart_finds
from histprob_desktop.ui.tables.inequality_dialog import measure_inequality
from tests.ui.controls import StrayWatch, controls, nameless


def test_every_control_has_a_name_and_none_is_shown_as_a_window(window, workspace):
    found = set()
    with StrayWatch() as strays:
        for example in examples():
            workspace.reset(project_files.load(example.path))
            for title in window.pages:
                window.show_panel(title)
                assert controls(window.pages[title])
                # A hidden button may be given its words only when it is shown.
                ready = [each for each in controls(window) if each.isVisible() or not isinstance(each, QAbstractButton)]
                found.update(nameless(ready))
    assert not found and not strays.seen, "\n".join([*sorted(found), *strays.seen])


@pytest.mark.parametrize(
    "command",
    [
        lambda workspace, window: GuideDialog(workspace, window).open(),
        chart_finds,
        measure_inequality,
        show_overconfidence,
        lambda workspace, window: SaveFigureDialog(workspace, window, Figure(targets=(workspace.selected,))).open(),
    ],
    ids=["guide", "finds", "inequality", "overconfidence", "save figure"],
)
def test_the_same_holds_of_dialogs(window, workspace, settle, command):
    workspace.reset(project_files.load(next(each.path for each in examples() if each.path.stem == "dated-pottery")))
    with StrayWatch() as strays:
        command(workspace, window)
        settle()
    dialog = QApplication.activeModalWidget()
    found = nameless(each for each in controls(dialog) if each.isVisible())
    dialog.close()
    assert not found and not strays.seen, "\n".join([*found, *strays.seen])
