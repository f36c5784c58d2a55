import pytest
from PySide6.QtCore import Qt

from histprob_desktop.document.model import Settings


def enter(qtbot, line, text):
    line.selectAll()
    qtbot.keyClicks(line, text)
    qtbot.keyClick(line, Qt.Key.Key_Return)


@pytest.mark.parametrize(
    ("typed", "draws"), [("20,000", 20_000), ("20.000", 20_000), ("2M", 2_000_000), ("1e4", 10_000)]
)
def test_scenarios_are_read_as_people_write_them(window, workspace, qtbot, typed, draws):
    enter(qtbot, window.header.settings.draws.lineEdit(), typed)
    assert workspace.document.settings.draws == draws
    assert workspace.undo_stack.count() == 1


@pytest.mark.parametrize(("typed", "level"), [("80", 0.8), ("68.3%", 0.683), ("0.9", 0.9)])
def test_any_interval_can_be_typed(window, workspace, qtbot, typed, level):
    enter(qtbot, window.header.settings.interval.lineEdit(), typed)
    assert workspace.document.settings.interval == pytest.approx(level)


@pytest.mark.parametrize(
    ("field", "typed", "said"),
    [("draws", "1bn", "20,000,000"), ("draws", "lots", "whole number"), ("interval", "100", "below 100")],
)
def test_a_setting_that_cannot_be_is_refused_with_the_reason(window, workspace, qtbot, field, typed, said):
    line = getattr(window.header.settings, field).lineEdit()
    before = line.text()
    enter(qtbot, line, typed)
    assert said in window.remark.text()
    assert line.text() == before and workspace.document.settings == Settings()


def test_the_menu_sets_sampling_stability_and_seed_and_undo_shows(window, workspace):
    bar = window.header.settings
    for action in (bar.sampling["random"], bar.until_stable, bar.next_seed):
        action.trigger()
    assert workspace.document.settings == Settings(seed=2, sampling="random", until_stable=True)
    workspace.undo_stack.setIndex(0)
    assert bar.seed.text() == "1" and bar.sampling["latin"].isChecked() and not bar.until_stable.isChecked()


def test_undo_in_a_setting_undoes_the_setting(window, workspace, press):
    window.header.settings.draws.setFocus()
    window.header.settings.draws.lineEdit().selectAll()
    press("20k")
    press(Qt.Key.Key_Return)
    assert workspace.document.settings.draws == 20_000
    press("z", Qt.KeyboardModifier.ControlModifier)
    assert workspace.document.settings == Settings()
