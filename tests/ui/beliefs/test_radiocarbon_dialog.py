"""Stating a radiocarbon date in the form and in its dialog, and what a report says of it."""

import pytest
from PySide6.QtWidgets import QApplication

from histprob_desktop.analysis.elicitation.overconfidence_check import widen
from histprob_desktop.document.model import Column, Document, Table, Variable
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import PointLabel
from histprob_desktop.io.report.report_files import write_report
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.beliefs.radiocarbon_dialog import RadiocarbonDialog
from histprob_desktop.ui.tables.finds_chart_dialog import FindsDialog
from tests.ui.beliefs.test_belief_form import choose, pick_family


@pytest.fixture
def opened(qtbot, settle):
    def wait():
        dialog = QApplication.activeModalWidget()
        dialog.activateWindow()
        qtbot.waitUntil(dialog.isActiveWindow)
        settle()
        return dialog

    return wait


def test_the_form_edits_the_age_and_the_curve(open_form, formula, type_in, settle):
    page = open_form("radiocarbon(2450, 30)").belief
    assert "BCE (54%)" in page.sentence.text()
    type_in(page.fields.lines["age"], "3000 BP")
    choose(page.fields.boxes["curve"], "Marine20")
    type_in(page.fields.lines["offset"], "-100")
    assert formula() == 'radiocarbon(3000, 30, curve="marine20", offset=-100)'
    choose(page.fields.boxes["curve"], "IntCal20")
    assert formula() == "radiocarbon(3000, 30, offset=-100)"


def test_a_new_date_is_typed_as_a_laboratory_reports_it(qtbot, open_form, workspace, opened, type_in, settle):
    RadiocarbonDialog(workspace, open_form("1")).open()
    dialog = opened()
    assert not dialog.use.isEnabled()
    type_in(dialog.name, "Hearth 2")
    type_in(dialog.rows[0][0], "5,000 +/- 25 BP")
    choose(dialog.eras, "cal BP")
    settle()
    assert sum(isinstance(layer, PointLabel) for layer in dialog.chart.view.chart.layers) == 3
    assert "cal BP (21%)" in dialog.chart.view.chart.note
    with qtbot.waitSignal(workspace.revealed):
        dialog.use.click()
    assert workspace.variable == Variable("Hearth_2", "radiocarbon(5000, 25)", label="Hearth 2", unit="cal BP")


def test_ages_that_disagree_are_refused_until_the_error_is_widened(qtbot, open_form, formula, opened, type_in, settle):
    pick_family(qtbot, open_form("pert(1, 2, 3)  # linen"), "Radiocarbon date")
    dialog = opened()
    for number, pair in enumerate((("646", "31"), ("750", "30"), ("676", "24"))):
        if number:
            dialog.add.click()
        for line, text in zip(dialog.rows[number], pair, strict=True):
            type_in(line, text)
    qtbot.waitUntil(lambda: "T is 6.4" in dialog.prompt.message.text())
    assert not dialog.use.isEnabled()
    dialog.prompt.buttons[0].click()
    dialog.use.click()
    assert formula() == 'radiocarbon_combined(646: 31, 750: 30, 676: 24, disagreement="widen")  # linen'


def test_chart_dated_finds_sums_a_column_of_radiocarbon_dates(qtbot, open_form, workspace):
    rows = tuple((str(age), f"radiocarbon({age}, 30)") for age in (2300, 2450, 2560))
    table = Table("t", columns=(Column("c14_age"), Column("calibrated")), rows=rows)
    dialog = FindsDialog(workspace, open_form("1", tables=(table,)), None, None)
    dialog.show()
    qtbot.waitUntil(dialog.ok.isEnabled)
    choose(dialog.start, "c14_age")
    assert "not calendar years" in dialog.trial.message.text()
    choose(dialog.start, "calibrated")
    qtbot.waitUntil(dialog.ok.isEnabled)
    dialog.ok.click()
    assert workspace.variable.formula == "tally(period, t.calibrated)" and workspace.document.tables == (table,)
    result = Simulator().run(workspace.document, [workspace.selected]).results[workspace.selected]
    assert result.statistics["point"].sum() == pytest.approx(3, abs=0.01)


def test_overconfidence_widens_the_laboratorys_error():
    document = Document(variables=(Variable("x", "radiocarbon(2450, 30)"),))
    assert widen(document, 2, Simulator(), TaskContext()).document.variables[0].formula == "radiocarbon(2450, 2 * (30))"


def test_a_report_gives_the_pieces_and_cites_only_the_curves_used(qapp, tmp_path):
    dates = Variable("a", "radiocarbon(5000, 25)"), Variable("b", "radiocarbon_combined(2450: 30, 2480: 25)")
    write_report(Document(variables=dates), tmp_path / "report.html", Simulator(), TaskContext())
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Reimer" in page and "Ward, G. K." in page and "Heaton" not in page
    assert "BCE (21%)" in page and "2468 ± 19, combined" in page and "could not be drawn" not in page
