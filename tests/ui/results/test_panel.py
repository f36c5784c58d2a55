import time

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QGuiApplication

from histprob_desktop.document import edits
from histprob_desktop.document.model import Axis, Column, Document, Published, Settings, Table, Threshold, Variable
from histprob_desktop.figures.chart_spec import EstimateMarker, Mark
from histprob_desktop.ui import staged_runner
from histprob_desktop.ui.results.panel import ResultPanel
from histprob_desktop.ui.staged_runner import PREVIEW_DRAWS

LEFT = Qt.MouseButton.LeftButton
MODEL = Document(
    variables=(
        Variable("x", "uniform(0, 100)", output=True),
        Variable("growth", "year + x"),
        Variable("people", "regions.area * x"),
        Variable("both", "regions.area * year"),
    ),
    axes=(Axis("year", "10 BCE", "10 CE"),),
    tables=(
        Table(
            "regions",
            "region",
            columns=(Column("region", "text"), Column("area")),
            rows=(("Italy", "1"), ("Gaul", "3")),
        ),
    ),
)


@pytest.fixture
def panel(workspace, settle):
    workspace.reset(MODEL)
    made = ResultPanel(workspace)
    made.resize(700, 600)
    made.show()
    settle()
    yield made
    made.close()
    made.deleteLater()


def write(workspace, formula):
    workspace.edit("Edit", edits.put(workspace.document, ("variables", 0, "formula"), formula))


def click(qtbot, panel, x, y):
    qtbot.mouseClick(panel.chart.view.viewport(), LEFT, pos=panel.chart.view.position_of(x, y))


def choose(box, text):
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())


def test_a_typed_threshold_is_kept_in_the_project_and_a_clicked_one_is_not(panel, workspace, qtbot):
    click(qtbot, panel, 30, 0.005)
    assert not workspace.document.thresholds
    panel.chart.threshold.field.clear()
    qtbot.keyClicks(panel.chart.threshold.field, "75")
    choose(panel.chart.threshold.side, "Chance below")
    assert workspace.document.thresholds == (Threshold("x", "75", below=True),)
    assert panel.chart.threshold.chance.text() == "75%" and not workspace.stale
    assert edits.rename(workspace.document, ("variables", 0), "z").thresholds[0].target == "z"
    assert not edits.delete(workspace.document, ("variables", 0)).thresholds
    workspace.undo_stack.undo()
    assert workspace.document == MODEL and not panel.chart.threshold.field.text()
    workspace.undo_stack.redo()
    assert panel.chart.threshold.field.text() == "75"


def test_a_swift_result_is_drawn_once_unless_it_turns_slow(panel, workspace, settle, monkeypatch):
    monkeypatch.setattr(staged_runner, "_FAST_RUN_S", float("inf"))
    write(workspace, "uniform(0, 200)")
    settle()
    seen = []
    panel.chart.drawn.connect(lambda _: seen.append(panel.chart.outcome.run.draws))
    write(workspace, "uniform(0, 300)")
    settle()
    assert seen == [50_000]

    def slow_until_previewed(document, targets, *, first, control, **options):
        while first is None and PREVIEW_DRAWS not in seen:
            monkeypatch.setattr(staged_runner, "_FAST_RUN_S", 0)
            control.check()
            time.sleep(0.001)
        return run(document, targets, first=first, control=control, **options)

    run = workspace.simulator.run
    monkeypatch.setattr(workspace.simulator, "run", slow_until_previewed)
    write(workspace, "uniform(0, 400)")
    settle()
    assert seen == [50_000, PREVIEW_DRAWS, 50_000]


def test_a_first_picture_comes_and_sharpens_on_the_same_axis(panel, workspace, settle, monkeypatch):
    monkeypatch.setattr(staged_runner, "_FAST_RUN_S", 0)
    write(workspace, "uniform(0, 200)")
    settle()
    seen = []
    panel.chart.drawn.connect(seen.append)
    write(workspace, "uniform(0, 800)")
    settle()
    assert len(seen) == 2
    assert seen[0].x == seen[1].x
    assert panel.card.sampling.text().startswith("From 50,000 scenarios. Sampling error")
    panel.card.copy_button.click()
    assert QGuiApplication.clipboard().text() == "x: mean 400; 95% credible interval 20 to 780."
    QGuiApplication.clipboard().clear()


def test_small_changes_leave_the_axis_alone_and_the_last_edit_wins(panel, workspace, settle):
    scale = panel.chart.view.chart.x
    for high in range(99, 79, -1):
        write(workspace, f"uniform(0, {high})")
    settle()
    assert panel.chart.view.chart.x == scale
    assert panel.card.sentence.text().startswith("x: mean 40;")
    assert "50,000" in panel.card.sampling.text()


def test_the_threshold_is_dragged_typed_and_turned(panel, qtbot):
    view, fields = panel.chart.view, panel.chart.threshold
    assert not any(isinstance(layer, Mark) and layer.key for layer in view.chart.layers) and not fields.chance.text()
    assert "threshold" not in panel.chart.figure.options
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.position_of(80, 0.01))
    line = next(layer for layer in view.chart.layers if isinstance(layer, Mark) and layer.key)
    qtbot.mousePress(view.viewport(), LEFT, pos=view.position_of(line.value, 0.01))
    qtbot.mouseMove(view.viewport(), view.position_of(30, 0.01))
    qtbot.mouseRelease(view.viewport(), LEFT)
    assert (fields.field.text(), fields.chance.text()) == ("30", "70%")
    fields.field.selectAll()
    qtbot.keyClicks(fields.field, "90")
    assert fields.chance.text() == "10%"
    choose(fields.side, "Chance below")
    assert fields.chance.text() == "90%"
    assert panel.chart.figure.options == {"threshold": 90, "below": True}
    qtbot.keyClicks(fields.field, " or so")
    assert fields.chance.text() == "Type one number"
    qtbot.keyClicks(fields.field, ",")
    assert fields.chance.text() == "Leave out the comma"
    qtbot.keyClick(fields.field, Qt.Key.Key_Backspace)
    fields.field.window().activateWindow()
    fields.field.setFocus()
    qtbot.waitUntil(fields.field.hasFocus)
    fields.show_threshold(90, "", "90%", below=True, chosen=True)
    qtbot.keyClick(fields.field, Qt.Key.Key_Return)
    assert fields.field.text() == "90 or so"
    fields.field.clearFocus()
    assert (fields.field.text(), fields.chance.text()) == ("90", "90%")


def test_the_switches(panel):
    panel.switches.log.click()
    choose(panel.switches.style_box, "Cumulative")
    panel.switches.entries["shortest"].trigger()
    assert panel.chart.view.chart.x.kind == "log"
    assert panel.chart.view.chart.y.label == "Chance of this value or less"
    assert "shortest" in panel.card.sentence.text()


def test_a_published_estimate_appears_at_once(panel, workspace):
    workspace.edit("Add", edits.insert(workspace.document, ("variables", 0, "published"), Published("Frier", "20")))
    labels = [layer.label for layer in panel.chart.view.chart.layers if isinstance(layer, EstimateMarker)]
    assert labels == ["Frier: 20"]


def test_a_mistake_shows_no_figures_and_leads_to_its_place(panel, workspace, settle, qtbot):
    write(workspace, "nowhere")
    workspace.select("growth")
    settle()
    assert not panel.chart.isVisible()
    assert f"the problem in {workspace.document.variables[0].name}" in panel.empty.text.text()
    with qtbot.waitSignal(workspace.revealed) as revealed:
        panel.empty.buttons[0].click()
    assert revealed.args[0] == ("variables", 0, "formula")


def test_a_stopped_run_does_not_look_current(panel, workspace, settle):
    workspace.edit("More", replace(workspace.document, settings=Settings(draws=100_000)))
    workspace.runner.stop()
    settle()
    assert not panel.card.sentence.isEnabled()
    assert "Out of date" in panel.card.sampling.text()
    workspace.resume()
    settle()
    assert panel.card.sentence.isEnabled()
    assert "100,000" in panel.card.sampling.text()


def test_a_click_on_a_year_gives_its_histogram_and_there_is_a_way_back(panel, workspace, settle, qtbot):
    workspace.select("growth")
    settle()
    click(qtbot, panel, -4, 50)
    settle()
    assert workspace.target == "growth[5 BCE]"
    assert panel.card.sentence.text().startswith("growth, 5 BCE: mean 46;")
    panel.positions.back.click()
    settle()
    assert workspace.target == "growth"
    assert panel.chart.view.chart.x.unit == "year"


def test_a_click_on_a_row_follows_the_order_shown(panel, workspace, settle, qtbot):
    workspace.select("people")
    settle()
    panel.switches.entries["ranked"].trigger()
    click(qtbot, panel, 50, 0)
    assert workspace.target == 'people["Gaul"]'


def test_choosing_a_slice(panel, workspace, settle):
    workspace.select("both")
    settle()
    boxes = {box.accessibleName(): box for box in panel.positions.boxes}
    choose(boxes["regions"], "Gaul")
    assert panel.chart.view.chart.layers[-1].y[-1] == 30
    choose(boxes["year"], "5 CE")
    settle()
    assert panel.card.sentence.text().endswith(": 15 in every scenario.")
    choose(boxes["regions"], "All")
    settle()
    assert panel.chart.view.chart.layers[-1].x.tolist() == [5, 15]


def test_an_empty_project_says_what_to_do(panel, workspace):
    workspace.reset(Document())
    assert panel.empty.isVisible()
    assert "Add a variable" in panel.empty.text.text()


def test_building_the_panel_flashes_no_window(workspace, qapp):
    flashed = []

    class Watcher(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Show and watched.isWindowType():
                flashed.append(watched.objectName())
            return False

    watcher = Watcher()
    qapp.installEventFilter(watcher)
    made = ResultPanel(workspace)
    qapp.removeEventFilter(watcher)
    made.deleteLater()
    assert not flashed
