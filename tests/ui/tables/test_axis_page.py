import pytest
from PySide6.QtCore import Qt

from histprob_desktop.document.model import Axis, Document
from tests.ui.controls import clipped

Key = Qt.Key


@pytest.fixture
def page(window, settle):
    panel = window.show_panel("Tables")
    panel.add_axis()
    settle()
    return panel.page


def test_years_are_typed_with_eras_and_the_positions_shown(page, workspace, press, settle):
    for keys in ("100 BC", Key.Key_Tab, Key.Key_Tab, "100", Key.Key_Tab, Key.Key_Tab, "50", Key.Key_Return):
        press(keys)
    settle()
    axis = workspace.document.axes[0]
    assert (axis.first, axis.last, axis.step) == ("100 BCE", "100 CE", "50")
    assert page.positions.text() == "4 positions:  100–51 BCE,  50–1 BCE,  1–50 CE,  51–100 CE"


def test_a_calendar_can_be_turned_off_and_on(page, workspace, pick):
    pick(page.first.era, "BCE")
    page.calendar.click()
    assert (workspace.document.axes[0].first, workspace.document.axes[0].last) == ("-1", "200")
    page.calendar.click()
    assert (workspace.document.axes[0].first, workspace.document.axes[0].last) == ("1 BCE", "200 CE")


def test_nothing_is_built_on_an_axis_with_a_mistake(page, press, settle):
    press("300")
    press(Key.Key_Return)
    settle()
    assert "before it starts" in page.positions.text() and not page.stock_button.isEnabled()


def test_a_stock_is_built_in_one_step(page, workspace, dialog, settle, qtbot):
    page.stock_button.click()
    stock = dialog()
    for field, text in zip(stock.start.fields, ("40", "45", "60M"), strict=True):
        field.setText(text)
    stock.growth.fields[1].setText("1")
    assert "Do you mean 40M" in stock.trial.message.text() and not stock.ok.isEnabled()
    stock.start.fields[2].setText("50")
    qtbot.waitUntil(lambda: stock.trial.view.chart is not None, timeout=60_000)
    stock.ok.click()
    settle()
    assert workspace.run.results["stock"].summary(199).median == pytest.approx(45 * 1.01**199, rel=0.01)
    workspace.undo_stack.undo()
    assert not workspace.document.variables


def test_dated_estimates_are_joined_in_order(page, workspace, dialog):
    page.curve_button.click()
    curve = dialog()
    curve.more.click()
    curve.points[2][0].figures.setText("100")
    for (_, estimate), text in zip(curve.points, "132", strict=True):
        estimate.fields[1].setText(text)
    curve.ok.click()
    assert (
        workspace.variable.formula == "interpolate(year, 1 CE: trend_1_CE, 100 CE: trend_100_CE, 200 CE: trend_200_CE)"
    )


def test_a_stock_from_a_blank_project_brings_its_own_years(window, workspace, dialog, click, settle, qtbot):
    panel = window.show_panel("Tables")
    click(panel, "Build a stock")
    stock = dialog()
    stock.start.fields[0].setText("90")
    assert stock.trial.message.text() == "The start: fill in “At most” too."
    assert stock.trial.message.property("role") == "muted"
    stock.start.fields[2].setText("80")
    assert stock.trial.message.property("role") == "error"
    stock.start.fields[2].setText("90")
    stock.added.fields[1].setText("2")
    for typed, sound in (("300", False), ("soon", False), ("10 BC", True)):
        stock.first.figures.selectAll()
        qtbot.keyClicks(stock.first.figures, typed)
        assert stock.ok.isEnabled() == sound
    stock.ok.click()
    settle()
    assert [(axis.first, axis.last) for axis in workspace.document.axes] == [("10 BCE", "200 CE")]
    assert workspace.run.results["stock"].summary(209).median == 90 + 2 * 209
    workspace.undo_stack.undo()
    assert not workspace.document.axes


def test_a_second_stock_shares_the_years_of_the_first(page, window, workspace, dialog):
    window.show_panel("Tables").build_stock()
    stock = dialog()
    for estimate in (stock.start, stock.growth):
        estimate.fields[1].setText("1")
    stock.ok.click()
    assert len(workspace.document.axes) == 1 and workspace.variable.formula.startswith("evolve(year, ")


@pytest.mark.parametrize(("first", "last", "short"), [("400k", "1.4M", False), ("400k", "1.45M", True)])
def test_numbers_that_end_on_a_step_have_no_short_last_one(page, workspace, settle, first, last, short):
    workspace.reset(Document(axes=(Axis("size", first, last, "100k"),)))
    settle()
    assert page.positions.text().startswith("11 positions") and ("shorter" in page.positions.text()) == short


def test_a_message_that_quotes_a_whole_page_can_be_read_to_its_end(page, dialog):
    page.stock_button.click()
    stock = dialog()
    stock.start.fields[1].setText("long " * 600)
    assert "long long" in stock.trial.message.text() and not clipped(stock)


def test_the_stock_dialog_has_room_for_an_axis_with_a_long_name(page, workspace, settle, dialog):
    workspace.reset(Document(axes=(Axis("distance_from_the_golden_milestone", f"0.{'0' * 60}", "9"),)))
    settle()
    page.stock_button.click()
    assert not clipped(dialog())
