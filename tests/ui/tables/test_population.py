import numpy as np
import pytest

from histprob_desktop.engine import life_tables
from histprob_desktop.figures.chart_spec import Bars
from histprob_desktop.ui.tables.stable_population_dialog import PopulationDialog


@pytest.fixture
def opened(workspace, window, dialog):
    def opened(*e0):
        PopulationDialog(workspace, window).open()
        for field, text in zip(dialog().e0.fields, e0, strict=False):
            field.setText(text)
        return dialog()

    return opened


def test_it_adds_a_share_and_a_pyramid_in_one_step(opened, workspace, window, pick, settle, qtbot):
    before, population = workspace.document, opened("20", "25", "30")
    pick(population.sex, "male")
    population.youngest.setText("17")
    population.oldest.setText("45")
    qtbot.waitUntil(lambda: "male and aged 17 to 45: mean 2" in population.trial.finding.text())
    population.ok.click()
    settle()
    assert not workspace.run.problems
    expected = life_tables.age_share(17, 46, 25, 0, life_tables.table_number(0, 1), of_both=True)
    assert workspace.run.results["ages_share"].summary().median == pytest.approx(expected, abs=2e-4)
    workspace.select("ages_pyramid")
    panel = window.show_panel("Result")
    settle()
    males, females, *bands = panel.chart.view.chart.layers
    assert (males.name, females.name, panel.switches.series_box.currentText()) == ("Male", "Female", "Pyramid")
    assert np.sum(females.value) - np.sum(males.value) == pytest.approx(1, abs=1e-4)
    assert all(isinstance(each, Bars) for each in bands)
    assert (bands[1].base[:3] < females.value[:3]).all() and (females.value[:3] < bands[1].value[:3]).all()
    assert "Female" in panel.chart.view.tip_at(0.01, 22) and "age 20" in panel.chart.view.tip_at(0.01, 22)
    panel.chart.view.clicked.emit(0.01, 22)
    assert panel.positions.formula("ages_pyramid") == 'ages_pyramid[20, "Female"]'
    workspace.undo_stack.undo()
    assert workspace.document == before


def test_a_second_population_shares_the_axis_and_the_sexes(opened, workspace, settle):
    opened("", "25").ok.click()
    second = opened("", "35")
    second.oldest.clear()
    second.ok.click()
    settle()
    assert not workspace.run.problems
    assert (len(workspace.document.axes), len(workspace.document.tables)) == (1, 1)
    assert workspace.variable.label == "Share aged 15 and over"


@pytest.mark.parametrize(
    ("e0", "oldest", "words"), [("3", "49", "from 15 to 80"), ("25", "9", "15 or more"), ("25", "old", "whole number")]
)
def test_what_cannot_be_run_is_not_added(opened, e0, oldest, words):
    population = opened("", e0)
    population.oldest.setText(oldest)
    assert not population.ok.isEnabled()
    assert words in population.trial.message.text()
