import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from histprob_desktop.document.edits import add_variable, with_draws
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.ui.chronology.event_order_dialog import ChronologyDialog, order_events
from tests.chronology_models import simulated_site
from tests.engine.models import model
from tests.ui.controls import clipped, controls, nameless


@pytest.fixture
def opened(window, workspace, settle, qtbot):
    def open_(document):
        workspace.reset(document)
        settle()
        dialog = ChronologyDialog(workspace, window)
        dialog.open()
        dialog.activateWindow()
        qtbot.waitUntil(dialog.isActiveWindow)
        settle()
        return dialog

    return open_


def choose(box, text):
    box.setCurrentIndex(box.findText(text))
    assert box.currentText() == text
    box.activated.emit(box.currentIndex())


def test_a_table_of_ages_becomes_a_phased_timeline_that_one_undo_removes(opened, window, workspace, settle, qtbot):
    site = with_draws(simulated_site(9), 3000)
    dialog = opened(site)
    assert [dialog.phase_list.item(row).text() for row in range(3)] == ["I", "II", "III"]
    qtbot.waitUntil(lambda: dialog.preview.view.chart is not None, timeout=60_000)
    assert not clipped(dialog) and not nameless(controls(dialog))
    dialog.ok.click()
    settle()
    view = window.show_panel("Result").timeline
    rows = view.chart.view.chart.y.categories
    assert view.isVisible() and view.chart.rough.isHidden()
    assert (len(rows), rows[0], rows[-1]) == (13, "Start of phase I", "End of phase III")
    qtbot.mouseClick(view.chart.view.viewport(), Qt.MouseButton.LeftButton, pos=view.chart.view.position_of(-1300, 0))
    settle()
    assert workspace.selected == "start_of_phase_i" and not view.isVisible()
    workspace.undo_stack.undo()
    assert workspace.document == site


def test_named_events_are_typed_and_a_contradiction_is_shown_until_it_is_mended(
    opened, workspace, press, settle, qtbot
):
    dialog = opened(Document())
    for name, dates in (("Siege", "1200-1260 CE"), ("Fire <b>", "1240-1300 CE")):
        press(name)
        press(Qt.Key.Key_Tab)
        press(dates)
        press(Qt.Key.Key_Return)
        qtbot.waitUntil(lambda: dialog.named.grid.currentColumn() == 0)
    settle()
    assert dialog.isVisible()
    row = dialog.links.add()
    assert not dialog.ok.isEnabled()
    for box, text in ((row.subject, "Fire <b>"), (row.relation, "is at least"), (row.first, "Siege")):
        choose(box, text)
    row.years.setValue(30)
    qtbot.waitUntil(lambda: "3 statements cannot all hold" in dialog.preview.message.text(), timeout=60_000)
    row.years.setValue(5)
    dialog.ok.click()
    settle()
    assert workspace.run.results["Siege"].possible.tolist() == [1245, 1260]


def type_events(dialog, *events):
    for row, cells in enumerate(events):
        for column, text in enumerate(cells):
            dialog.named.grid.item(row, column).setText(text)


def test_a_date_that_is_open_at_one_end_runs_to_the_limits(opened, workspace, settle):
    dialog = opened(Document())
    type_events(dialog, ("Fire", "after 1120"), ("Charter", "before 1189"))
    settle()
    assert dialog.first.isVisible() and (dialog.first.text(), dialog.last.text()) == ("1020 CE", "1290 CE")
    dialog.ok.click()
    formulas = [each.formula for each in workspace.document.variables]
    assert formulas == ["uniform(1120 CE, 1290 CE)", "uniform(1020 CE, 1189 CE)"]


def test_the_last_chronology_is_changed_in_place_and_later_work_stays(opened, window, workspace, settle, monkeypatch):
    monkeypatch.setattr("histprob_desktop.ui.chronology.event_order_dialog.ask", lambda *_: "Change it")
    dialog = opened(Document())
    type_events(dialog, ("Fire", "1100-1200"), ("Charter", "1100-1200"))
    choose(dialog.order, "As listed, earliest first")
    settle()
    dialog.ok.click()
    workspace.edit("Add", add_variable(workspace.document, Variable("gap", "Charter - Fire")))
    settle()
    assert order_events(workspace, window) is dialog
    dialog.open()
    choose(dialog.order, "As listed, latest first")
    settle()
    dialog.ok.click()
    settle()
    assert sorted(each.name for each in workspace.document.variables) == ["Charter", "Fire", "gap"]
    assert [each.formula for each in workspace.document.observations] == ["Charter < Fire"]
    assert workspace.run.results["gap"].summary().mean == pytest.approx(-100 / 3, abs=1)
    workspace.put("Edit", ("observations", 0, "rationale"), "Must not be lost")
    assert order_events(workspace, window) is not dialog


def test_a_click_on_add_takes_in_what_is_being_typed(opened, workspace, press, settle):
    dialog = opened(model({"a": "uniform(1 CE, 50 CE)", "b": "uniform(1 CE, 50 CE)"}))
    choose(dialog.order, "As listed, earliest first")
    press("c")
    dialog.ok.setFocus()
    QApplication.processEvents()
    dialog.ok.click()
    settle()
    assert [each.formula for each in workspace.document.observations] == ["a < b", "b < c"]


def test_a_date_that_does_not_fit_is_offered_a_chance_of_being_an_outlier(window, workspace, settle):
    dates = {"a": "normal(1340 CE, 5)", "b": "normal(1300 CE, 25)"}
    workspace.reset(model(dates, observations=[{"formula": "a < b"}]))
    settle()
    panel = window.show_panel("Result")
    panel.timeline_button.click()
    settle()
    assert "b does not fit its place" in panel.timeline.sentence.text()
    panel.timeline.allow.click()
    settle()
    assert panel.timeline.allow.isHidden() and 0.05 < workspace.run.results["b_outlier"].summary().mean < 0.5
    panel.timeline.alone.click()
    assert panel.chart.isVisible()
