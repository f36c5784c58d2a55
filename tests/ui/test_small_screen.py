"""A laptop at 200% has 960 by 540 points."""

import pytest
from PySide6.QtCore import Qt

from histprob_desktop.problems import Problem
from tests.engine.models import model, plain_model, table

LONG_NAME = "shipwrecks_of_the_whole_mediterranean_sea"


@pytest.fixture
def small(window, workspace, settle):
    window.resize(960, 510)
    formulas = {"a": "uniform(0, 1)", "y": f"a * sum({LONG_NAME}.x)"}
    workspace.reset(model(formulas, draws=2000, tables=[table(LONG_NAME, ["x"], [["1"]])]))
    window.show_panel("Tables")
    settle()
    return window


@pytest.mark.parametrize(
    ("severity", "height", "open_"), [("notice", 510, False), ("error", 510, True), ("notice", 740, True)]
)
def test_notices_leave_a_low_window_to_the_chart_until_asked_for(small, qtbot, severity, height, open_):
    small.resize(960, height)
    small.problems._show([Problem(message="Rows are left out.", place=("tables", 0), where="t", severity=severity)])
    assert small.problems.heading.isVisible()
    assert small.problems.box.isVisible() == open_
    qtbot.mouseClick(small.problems.heading, Qt.MouseButton.LeftButton)
    assert small.problems.box.isVisible() != open_


def test_folding_notices_away_hides_no_later_error(small, qtbot):
    small.resize(960, 700)
    notice, error = (Problem(message="x", place=("tables", 0), where="t", severity=s) for s in ("notice", "error"))
    small.problems._show([notice])
    small.problems.heading.click()
    for problems, open_ in (([notice], False), ([error, notice], True), ([notice], False)):
        small.problems._show(problems)
        assert small.problems.box.isVisible() == open_


def test_the_remedies_beside_a_formula_are_whole_and_work(small, settle, qtbot):
    small.workspace.reset(plain_model(people="uniform(1, 2)", grain="people * 180-240"))
    small.workspace.reveal(("variables", 1, "formula"))
    settle()
    box = small.show_panel("Variables").editor.problems
    qtbot.waitUntil(lambda: [b.visibleRegion().boundingRect() == b.rect() for b in box.buttons()] == [True] * 3)
    qtbot.mouseClick(box.buttons()[0], Qt.MouseButton.LeftButton)
    assert small.workspace.variable.formula == "people * uniform(180, 240)"


def test_a_long_title_ends_in_an_ellipsis_until_it_is_edited(small):
    name = small.show_panel("Tables").page.name
    name.clearFocus()
    assert name.shown_text().startswith("ship") and name.shown_text().endswith("…")
    name.repaint()
    name.setFocus()
    assert name.shown_text() == name.text() == LONG_NAME


@pytest.mark.parametrize("tab", ["What matters", "Scatter"])
def test_an_analysis_takes_no_room_from_the_model(small, settle, tab):
    before = small.left.width()
    small.show_panel(tab)
    settle()
    assert small.left.width() == before
