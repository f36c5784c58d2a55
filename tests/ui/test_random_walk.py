"""Seeded random use of the Variables tab must raise nothing, leave no stale figure, and undo completely."""

import os
import random

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from histprob_desktop.document import project_files
from histprob_desktop.document.model import Document, Settings, Variable
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.language.syntax_tree import normalise_name

STEPS = int(os.environ.get("HISTPROB_WALK_STEPS", "200"))
SEED = int(os.environ.get("HISTPROB_WALK_SEED", "1"))
Key, Modifier = Qt.Key, Qt.KeyboardModifier
START = Document(
    settings=Settings(draws=3000),
    variables=(Variable("a", "pert(1, 2, 4)", group="G"), Variable("b", "uniform(0, 1)"), Variable("c", "a * b")),
)
TEXTS = ("a", "b c", " + a", " * 2", "40-100", "uniform(1, 3)", "pert(", "7", "<i>&", "G", "chance(0.5)")
KEYS = (
    *((key, Modifier.NoModifier) for key in (Key.Key_Return, Key.Key_Escape, Key.Key_Delete, Key.Key_F2, Key.Key_F8)),
    *(
        (key, modifier)
        for key in (Key.Key_Up, Key.Key_Down)
        for modifier in (Modifier.NoModifier, Modifier.AltModifier)
    ),
    *((key, Modifier.ControlModifier) for key in "abcdvxzzy"),
)


def test_a_random_walk(window, workspace, qtbot, press, settle):
    chooser = random.Random(SEED)
    workspace.reset(START)
    panel = window.show_panel("Variables")
    editor = panel.editor

    def click_row():
        point = QPoint(chooser.randrange(400), chooser.randrange(150))
        modifier = chooser.choice((Modifier.NoModifier, Modifier.NoModifier, Modifier.ShiftModifier))
        qtbot.mouseClick(panel.table.viewport(), Qt.MouseButton.LeftButton, modifier, point)

    def type_in_field():
        field = chooser.choice((editor.name, editor.formula, editor.formula, editor.unit, editor.group))
        field.setFocus()
        field.selectAll()
        press(chooser.choice(TEXTS))

    def use_remedy():
        for button in window.problems.box.buttons()[:1]:
            button.click()

    actions = [click_row, type_in_field, use_remedy, settle, lambda: press(chooser.choice(TEXTS))]
    actions += [lambda: press(*chooser.choice(KEYS))] * 4
    actions += [lambda: panel.editor.formula.setFocus() or window.focusNextPrevChild(chooser.random() < 0.5)]
    actions += [lambda: panel.filter.setText(chooser.choice(("", "", "", "a")))]
    for _ in range(STEPS):
        if not QApplication.focusWidget() or not panel.isAncestorOf(QApplication.focusWidget()):
            panel.setFocus()
        chooser.choice(actions)()
        assert editor.formula.text() == (workspace.variable.formula if workspace.variable else "")

    workspace.flush()
    settle()
    document = workspace.document
    assert len({normalise_name(variable.name) for variable in document.variables}) == len(document.variables)
    fresh = Simulator().run(document).results
    assert {name: float(result.statistics["median"]) for name, result in workspace.run.results.items()} == {
        name: float(result.statistics["median"]) for name, result in fresh.items()
    }
    assert project_files.loads(project_files.dumps(document)) == document
    workspace.undo_stack.setIndex(0)
    assert workspace.document == START
