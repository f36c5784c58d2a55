import numpy as np
import pytest

from histprob_desktop.document.model import Column, Document, Settings, Table
from histprob_desktop.figures.chart_spec import Bars, Curve
from histprob_desktop.ui.tables.finds_chart_dialog import chart_finds
from histprob_desktop.ui.tables.inequality_dialog import measure_inequality

COLUMNS = (
    Column("land", "text"),
    Column("tags", "text"),
    Column("start", "date"),
    Column("end", "date"),
    Column("size"),
)
ROWS = (
    ("Italy", "port; walled", "1", "50", "2"),
    ("Italy", "Walled", "51", "100", ""),
    ("Gaul", "port", "1", "100", "6"),
    ("Gaul", "walled", "51", "NULL", "4"),
)


@pytest.fixture
def opened(window, workspace, dialog, settle):
    def opened(command, rows=ROWS):
        workspace.reset(Document(settings=Settings(draws=4000), tables=(Table("t", columns=COLUMNS, rows=rows),)))
        command(workspace, window)
        settle()
        return dialog()

    return opened


@pytest.fixture
def added(workspace, settle):
    def added(dialog):
        dialog.ok.click()
        settle()
        assert workspace.undo_stack.count() == 1
        return workspace.run.results[workspace.selected].statistics

    return added


@pytest.mark.parametrize(
    ("field", "choice", "expected"),
    [("open_ends", "limit", [1.5, 2.5]), ("open_ends", "omit", [1.5, 1.5]), ("meaning", True, [2, 3])],
)
def test_open_ends_must_be_settled(opened, added, pick, field, choice, expected):
    finds = opened(chart_finds)
    finds.step.setValue(50)
    assert not finds.ok.isEnabled() and "missing in 1 row" in finds.trial.message.text()
    pick(getattr(finds, field), choice)
    assert added(finds)["point"].tolist() == expected


@pytest.mark.parametrize(("how", "total", "sd"), [("omit", 8, 0), ("belief", 12, 2**0.5), ("resample", 12, 2)])
def test_empty_counts_must_be_settled(opened, pick, workspace, added, how, total, sd):
    finds = opened(chart_finds, ROWS[:3])
    finds.step.setValue(100)
    assert not finds.gaps.isVisible()
    pick(finds.amount, (4, None))
    assert finds.gaps.isVisible() and not finds.ok.isEnabled()
    pick(finds.gaps.how, how)
    figures = added(finds)
    assert (figures["mean"][0], figures["sd"][0]) == pytest.approx((total, sd), abs=0.02)


def test_rows_are_chosen_by_a_tag(opened, added, pick):
    finds = opened(chart_finds, ROWS[:3])
    pick(finds.where.kind, 1)
    assert finds.where.words.currentText() == "port"
    finds.where.words.setEditText("WALL")
    assert added(finds)["point"].sum() == pytest.approx(2)


@pytest.mark.parametrize(("series", "layer"), [("overlaid", Curve), ("stacked", Bars), ("shares", Bars)])
def test_a_split_count_is_charted_as_chosen(opened, added, pick, window, series, layer):
    finds = opened(chart_finds, ROWS[:3])
    finds.step.setValue(50)
    pick(finds.split, 0)
    pick(finds.series, series)
    expected = [[0.25, 0.75]] * 2 if series == "shares" else [[0.5, 1]] * 2
    np.testing.assert_allclose(added(finds)["mean"], expected, atol=4 * 0.5 / 4000**0.5)
    layers = window.show_panel("Result").chart.view.chart.layers
    assert [each.name for each in layers if isinstance(each, layer)] == ["Gaul", "Italy"]


def test_the_result_tab_keeps_the_choice_of_series_with_the_variable(opened, added, pick, window, workspace, settle):
    finds = opened(chart_finds, ROWS[:3])
    pick(finds.split, 0)
    added(finds)
    panel = window.show_panel("Result")
    panel.switches.series_box.activated.emit(1)
    settle()
    assert workspace.variable.series == "stacked"
    assert all(isinstance(each, Bars) for each in panel.chart.view.chart.layers)


def test_measuring_inequality(opened, added, pick, workspace, window):
    dialog = opened(measure_inequality)
    assert not dialog.ok.isEnabled()
    pick(dialog.gaps.how, "omit")
    assert added(dialog)["mean"][50] == pytest.approx(4 / 12)
    assert workspace.run.results["size_gini"].summary().mean == pytest.approx(2 / 9)
    assert workspace.run.results["size_top_share"].summary().mean == pytest.approx(0.15)
    assert window.show_panel("Result").chart.view.chart.layers[0].name == "Equality"
