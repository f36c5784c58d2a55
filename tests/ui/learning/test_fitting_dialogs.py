import numpy as np
import pytest
from PySide6.QtCore import Qt
from scipy import stats

from histprob_desktop.document.model import Document, Settings, Variable
from tests.learning_models import NOISE, YEARS, with_table


def choose(box, value):
    box.choose(value)
    box.chosen.emit()


def test_a_trend_predicts_a_new_case(open_dialog, learnt, add, workspace, qtbot):
    logs = 0.01 * (YEARS - 1300) + 0.2 * NOISE
    before = with_table(date=[f"{year} CE" for year in YEARS], y=np.exp(logs))
    workspace.reset(before)
    dialog = open_dialog("Fit a trend")
    choose(dialog.shape, "exponential")
    qtbot.keyClicks(dialog.cases[0], "1400 CE")
    assert set(learnt(dialog)) == {"y_level", "y_growth", "y_scatter", "y"}
    assert dialog.noise.value == "factor"
    add(dialog)
    found, exact = workspace.run.results["y"].summary(), np.exp(np.polyval(np.polyfit(YEARS, logs, 1), 1400))
    assert found.median == pytest.approx(exact, abs=4 * found.median_error)
    workspace.undo_stack.undo()
    assert workspace.document == before


def test_a_row_that_does_not_suit_the_kind_is_named_and_can_be_left_out(open_dialog, add, workspace, qtbot):
    values = np.exp(NOISE[:12])
    workspace.reset(with_table(y=[0, *values]))
    dialog = open_dialog("Learn a belief from a column")
    choose(dialog.noise, "factor")
    qtbot.waitUntil(lambda: "t.y is 0 in row 1" in dialog.preview.message.text())
    qtbot.keyClicks(dialog.where, "t.y > 0")
    add(dialog)
    found = workspace.run.results["y_typical"].summary()
    assert found.median == pytest.approx(stats.gmean(values), abs=4 * found.median_error)


def test_routes_that_clash_are_pointed_out(open_dialog, learnt, add, workspace, settle):
    routes = (Variable("a", "lognormal(p5=8, p95=12)"), Variable("b", "lognormal(p5=16, p95=24)"))
    workspace.reset(Document(settings=Settings(10_000), variables=routes))
    settle()
    dialog = open_dialog("Reconcile estimates")
    assert not dialog.ok.isEnabled()
    for row in range(2):
        dialog.routes.item(row).setCheckState(Qt.CheckState.Checked)
    learnt(dialog)
    assert "“a” and “b” clash" in dialog.preview.finding.text()
    add(dialog)
    found = workspace.run.results["reconciled"].summary()
    assert found.median == pytest.approx((8 * 12 * 16 * 24) ** 0.25, abs=4 * found.median_error)
