import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from histprob_desktop.document import edits
from histprob_desktop.document.model import Correlation
from tests.engine.models import axis, model
from tests.ui.controls import clipped

U = "uniform(0, 1)"
FORMULAS = {"a": U, "b": U, "y": "a - 3*b", "trend": "a * year + b", "fixed": "2"}


@pytest.fixture
def show(window, workspace, settle):
    def show(title, target="y", formulas=FORMULAS, draws=5000):
        workspace.reset(model(formulas, draws=draws, axes=[axis("year", 0, 2)]))
        workspace.select(target)
        panel = window.show_panel(title)
        settle()
        return panel

    return show


def names(panel):
    return list(panel.chart.view.chart.y.categories)


def test_the_ranking_follows_edits_and_never_looks_current_while_stale(show, workspace, settle):
    panel = show("What matters")
    assert names(panel) == ["b", "a"]
    assert "Knowing b exactly would narrow" in panel.words.sentences.text()
    workspace.edit("Widen", edits.put(workspace.document, ("variables", 0, "formula"), "uniform(0, 10)"))
    assert not panel.words.sentences.isEnabled()
    settle()
    assert names(panel) == ["a", "b"]
    assert panel.words.sentences.isEnabled()


def test_the_pages_share_one_analysis_and_the_table_can_be_copied(show, qtbot):
    panel = show("What matters")
    panel.turn_to("Tornado")
    assert panel.chart.figure.kind == "tornado"
    assert not panel.visible_job.job.running
    panel.turn_to("Table")
    assert panel.table.isVisible() and panel.scale.isVisible() and not panel.chart.isVisible()
    qtbot.mouseClick(panel.copy_button, Qt.MouseButton.LeftButton)
    assert QApplication.clipboard().text().splitlines()[1].startswith("b\t90%")


def test_a_click_on_a_bar_leads_to_its_belief_and_back(show, workspace, qtbot, settle):
    panel = show("What matters")
    view = panel.chart.view
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.position_of(0.3, 0))
    settle()
    assert workspace.selected == "b"
    assert panel.empty.title.text() == "b is one of your beliefs"
    qtbot.mouseClick(panel.empty.buttons[0], Qt.MouseButton.LeftButton)
    settle()
    assert workspace.selected == "y"
    assert names(panel) == ["b", "a"]


def test_a_result_over_years_is_shown_for_one(show, workspace, settle):
    panel = show("What matters", "trend")
    assert names(panel) == ["a", "b"]
    assert "this is for 2" in panel.words.notes.text()
    panel.chooser.positions.pick(0)
    settle()
    assert workspace.target == "trend[0]"
    assert names(panel) == ["b", "a"]


def test_an_impossible_scale_and_a_constant_are_explained(show, workspace, settle):
    panel = show("What matters")
    panel.scale.setCurrentText("Log scale")
    settle()
    assert "no logarithm" in panel.chart.message.text()
    workspace.select("fixed")
    settle()
    assert panel.empty.isVisible() and "same in every scenario" in panel.empty.text.text()


def test_a_run_can_be_made_to_go_on_until_stable(show, workspace, qtbot, settle):
    panel = show("What matters", formulas={"a": U, "b": U, "y": "a - 3*b"}, draws=200)
    panel.turn_to("Stability")
    settle()
    assert "may still change" in panel.words.sentences.text()
    qtbot.keyClick(panel.until_stable, Qt.Key.Key_Space)
    settle()
    assert "the digits shown are stable" in panel.words.sentences.text()
    workspace.undo_stack.undo()
    assert not panel.until_stable.isChecked()


def test_a_large_model_gets_a_first_picture_and_then_a_sharp_one(window, show, settle):
    drawn = []
    window.show_panel("What matters").chart.drawn.connect(drawn.append)
    inputs = {f"x{number}": f"uniform(0, {number + 1})" for number in range(30)}
    panel = show("What matters", formulas=inputs | {"y": " + ".join(inputs)}, draws=40_000)
    settle()
    assert len(drawn) == 2
    assert names(panel)[0] == "x29"
    assert "Knowing x29" in panel.words.sentences.text() and "first picture" not in panel.words.notes.text()


def test_scatter_starts_with_the_strongest_input(show, qtbot, settle):
    panel = show("Scatter")
    assert panel.chart.view.chart.x.label == panel.against.currentText() == "b"
    qtbot.keyClick(panel.against, Qt.Key.Key_Down)
    settle()
    assert panel.chart.figure.targets == ("y", "a")
    assert panel.chart.view.chart.x.label == "a"


def test_the_tab_opens_on_a_result_when_a_belief_is_selected(show, workspace):
    panel = show("What matters", "a", {"a": U, "b": U, "y": "a - 3*b"})
    assert workspace.selected == "y"
    assert names(panel) == ["b", "a"]


def test_a_correlated_belief_is_not_explained_by_itself(show, workspace, settle):
    panel = show("What matters")
    workspace.edit("Correlate", edits.insert(workspace.document, ("correlations",), Correlation("a", "b", rank=0.5)))
    workspace.select("a")
    settle()
    assert panel.empty.isVisible() and panel.empty.title.text() == "a is one of your beliefs"


def test_a_short_window_folds_all_but_the_first_sentence(show, window, settle):
    words = show("What matters").words
    assert "Knowing a" in words.sentences.text() and words.more.isHidden()
    window.resize(960, 510)
    settle()
    assert "Knowing b" in words.sentences.text() and "Knowing a" not in words.sentences.text()
    words.more.click()
    assert "Knowing a" in words.sentences.text()


def test_labels_are_shown_and_what_if_still_starts_with_the_strongest(show, workspace, settle):
    panel = show("What matters")
    workspace.put("Label", ("variables", 1, "label"), "Birth rate")
    settle()
    assert "Knowing “Birth rate” exactly" in panel.words.sentences.text() and panel.table.rows[0][0] == "Birth rate"
    panel.turn_to("What if")
    settle()
    assert (panel.what_if.inputs.name, panel.what_if.inputs.currentText()) == ("b", "Birth rate")


def test_what_if_starts_with_the_strongest_input_and_finds_a_break_even(show, qtbot, settle):
    panel = show("What matters")
    panel.turn_to("What if")
    settle()
    controls = panel.what_if
    assert controls.inputs.currentText() == "b" and float(controls.high.placeholderText()) == 0.99
    qtbot.keyClicks(controls.target, "-1.9")
    qtbot.keyClick(controls.target, Qt.Key.Key_Return)
    settle()
    assert "to fall below −1.9, b must be above 0.80" in panel.words.sentences.text()
    assert panel.chart.figure.options == {"target": "-1.9"}
    qtbot.keyClicks(controls.low, "few")
    qtbot.keyClick(controls.low, Qt.Key.Key_Return)
    settle()
    assert "From: “few” is not a number" in panel.chart.message.text()
    qtbot.keyClick(controls.inputs, Qt.Key.Key_Up)
    settle()
    assert (controls.inputs.currentText(), controls.low.text(), controls.target.text()) == ("a", "", "-1.9")
    panel.copy_button.click()
    assert len(QApplication.clipboard().text().splitlines()) == 22
    panel.turn_to("Shares")
    assert controls.isHidden() and panel.copy_button.isHidden()


@pytest.mark.parametrize("title", ["Scatter", "What matters"])
@pytest.mark.parametrize("variable", [1, 2])
def test_a_label_as_long_as_a_page_leaves_room_for_the_finding(show, window, workspace, settle, title, variable):
    panel = show(title)
    workspace.edit("Label", edits.put(workspace.document, ("variables", variable, "label"), "long " * 600))
    settle()
    assert {"Scatter": "90%", "What matters": "would narrow"}[title] in panel.words.sentences.text()
    assert not clipped(window)
