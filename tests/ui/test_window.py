import subprocess
import sys
import time

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDropEvent, QFileOpenEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu

from histprob_desktop import run_file
from histprob_desktop.document import project_files
from histprob_desktop.document.model import Document, Settings, Variable
from histprob_desktop.ui.app import ProjectOpener
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.charts.chart_view import ChartView
from histprob_desktop.ui.header_bar import NotesDialog
from histprob_desktop.ui.window import MainWindow
from histprob_desktop.ui.workspace import Workspace

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
SMALL = Document(title="Small", variables=(Variable("a", "uniform(0, 2)"),))
LONG = Document(
    settings=Settings(draws=10_000_000),
    variables=(Variable("a", "1"), Variable("total", " + ".join(["a", *["gamma(uniform(1, 2), 1)"] * 20]))),
)


def test_from_beliefs_to_a_result_that_is_the_same_after_reopening(
    window, workspace, press, settle, qtbot, monkeypatch, tmp_path
):
    panel = window.show_panel("Variables")
    qtbot.mouseClick(panel.blank.buttons[0], Qt.MouseButton.LeftButton)
    press("population")
    press(Key.Key_Return)
    for value in ("40M", "65M", "100M"):
        press(value)
        press(Key.Key_Return)
    for name, formula in (("income", "uniform(200, 400)"), ("gdp", "population * income")):
        qtbot.mouseClick(panel.add_buttons[1], Qt.MouseButton.LeftButton)
        press(name)
        press(Key.Key_Return)
        press(formula)
    settle()
    shown = workspace.run.results["gdp"].summary()
    assert shown.mean == pytest.approx((40e6 + 4 * 65e6 + 100e6) / 6 * 300, abs=5 * shown.mean_error)
    assert window.show_panel("Result").findChild(ChartView).chart is not None
    assert window.problems.isHidden()

    path = tmp_path / "Rome.histprob"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *arguments, **options: (str(path), ""))
    press("s", CONTROL)
    assert window.close()

    again = MainWindow(Workspace())
    again.files.open_path(path)
    qtbot.waitUntil(lambda: again.workspace.worker.idle, timeout=60_000)
    reopened = again.workspace.run.results["gdp"].summary()
    again.close()
    again.deleteLater()
    assert reopened == shown
    assert run_file(path)["results"]["gdp"]["mean"] == shown.mean


@pytest.fixture
def long_run(window, workspace, qtbot):
    workspace.reset(LONG)
    qtbot.waitUntil(
        lambda: workspace.runner.checked and window.header.settings.activity.stop.isVisible(), timeout=60_000
    )
    assert not workspace.is_final("total")


def test_editing_and_undoing_during_a_long_run(long_run, window, workspace, press, qtbot):
    def shows(mean):
        results = {} if workspace.stale else workspace.run.results
        return "total" in results and results["total"].summary().mean == pytest.approx(mean, abs=1)

    workspace.reveal(("variables", 1, "formula"))
    press(" + 100")
    assert workspace.stale
    qtbot.waitUntil(lambda: shows(131), timeout=60_000)
    press("z", CONTROL)
    qtbot.waitUntil(lambda: shows(31), timeout=60_000)
    assert workspace.document == LONG and workspace.runner.busy


def test_stop_leaves_rough_figures_marked_as_such(long_run, window, workspace, settle):
    activity = window.header.settings.activity
    activity.stop.click()
    settle()
    assert not workspace.run.complete and "Stopped" in activity.status.text()
    look = window.show_panel("Variables").table.source.row_state(1)
    assert look.result is not None and not look.current
    assert window.show_panel("Result").chart.rough.isVisible()
    activity.resume.click()
    assert workspace.runner.busy


def test_closing_during_a_long_run_ends_it(long_run, window, workspace):
    assert window.close()
    assert not workspace.worker.active and not workspace.is_final("total")


def test_title_and_notes_are_edited_and_undo_is_named(window, workspace, qtbot):
    window.header.notes.click()
    dialog = window.findChild(NotesDialog)
    qtbot.keyClicks(dialog.title, "R&D <b>")
    qtbot.keyClicks(dialog.notes, "Why")
    dialog.reject()
    assert (window.header.title.text(), workspace.document.notes) == ("R&D <b>", "Why")
    assert "&Undo edit project notes" in [action.text() for action in window.findChildren(QAction)]


def test_a_dropped_project_opens(window, workspace, qtbot, tmp_path):
    project_files.save(SMALL, path := tmp_path / "Ἀθῆναι #1.histprob")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.NoButton, CONTROL))
    qtbot.waitUntil(lambda: workspace.document.title == "Small")


def test_a_file_from_the_finder_waits_for_the_window(window, workspace, tmp_path):
    project_files.save(SMALL, path := tmp_path / "small.histprob")
    ProjectOpener(QApplication.instance(), window, None).eventFilter(window, QFileOpenEvent(str(path)))
    assert workspace.document.title == ""
    window.first_painted.emit()
    assert workspace.document.title == "Small"


def test_the_layout_is_remembered(window):
    window.resize(780, 700)
    window.close()
    again = MainWindow(Workspace())
    assert again.height() == window.height()
    again.close()
    again.deleteLater()


def test_every_tab_fits_a_small_laptop(window, workspace, settle):
    workspace.reset(SMALL)
    for title in window.pages:
        window.show_panel(title)
        settle()
    assert window.minimumSizeHint().width() <= 1366 and window.minimumSizeHint().height() <= 700


def test_the_window_paints_before_the_heavy_libraries_load():
    script = """
import sys
from PySide6.QtWidgets import QApplication
from histprob_desktop.ui.app import MainWindow, Workspace
app = QApplication([])
window = MainWindow(Workspace())
heavy = {"scipy", "lark", "pypdf", "docx"}
window.first_painted.connect(lambda: print(sorted(heavy & set(sys.modules))))
window.first_painted.connect(window.close)
window.show()
app.exec()
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip() == "[]"


def test_the_thread_that_imports_pyqtgraph_sets_up_no_class_that_the_window_might():
    script = """
import importlib, sys
from PySide6.QtWidgets import QApplication
from histprob_desktop.ui.app import MainWindow, Workspace
from histprob_desktop.ui.widgets import time_slicing
def ready():
    qt = [module for name, module in list(sys.modules.items()) if name.startswith("PySide6.Qt") and "Test" not in name]
    return {(module.__name__, name) for module in qt for name in vars(module)}
def watched(name):
    before, module = ready(), importlib.import_module(name)
    if name == "pyqtgraph":
        print(sorted(ready() - before))
    return module
time_slicing.import_module = watched
app = QApplication([])
window = MainWindow(Workspace())
window.loaded.connect(lambda: print(window.right.isVisible()))
window.loaded.connect(window.close)
window.show()
app.exec()
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split() == [
        "[]",
        "True",
    ]


def test_tab_visits_the_model_and_then_the_results_and_every_stop_has_a_name(window, workspace, settle, press):
    workspace.reset(SMALL)
    settle()
    window.left.tabBar().setFocus()
    stops = []
    while not stops or window.focusWidget() is not stops[0]:
        stops.append(window.focusWidget())
        press(Key.Key_Tab)
        assert len(stops) < 100
    assert all(stop.accessibleName() or stop.text() for stop in stops)
    sides = [window.left.isAncestorOf(stop) for stop in stops]
    assert sides == sorted(sides, reverse=True)
    form = window.show_panel("Variables").editor.form
    assert any(form.isAncestorOf(stop) for stop in stops)


def test_the_model_menu_adds_an_axis(window, workspace):
    next(action for action in window.findChildren(QAction) if action.text() == "Add an axis of &years").trigger()
    assert len(workspace.document.axes) == 1


def test_stop_is_offered_during_an_analysis_and_ends_it(window, workspace, settle, qtbot):
    def endless(simulator, control):
        while True:
            control.check()
            time.sleep(0.002)

    workspace.reset(SMALL)
    settle()
    activity, job = window.header.settings.activity, Job(workspace)
    job.start(endless)
    qtbot.waitUntil(activity.stop.isVisible)
    activity.stop.click()
    settle()
    assert not job.running and activity.resume.isVisible() and activity.stop.isHidden()
    activity.resume.click()
    settle()
    assert activity.resume.isHidden() and not activity.status.text()


def test_the_figure_on_show_is_copied_by_keyboard(window, workspace, settle, press):
    QApplication.clipboard().clear()
    workspace.reset(SMALL)
    settle()
    press("c", CONTROL | Qt.KeyboardModifier.ShiftModifier)
    settle()
    assert QApplication.clipboard().mimeData().hasImage()
    QApplication.clipboard().clear()


@pytest.mark.parametrize(("key", "title"), [("5", "Result"), ("6", "What matters"), ("9", "Diagram")])
def test_a_tabs_shortcut_leaves_the_focus_in_that_tab(window, workspace, settle, press, key, title):
    workspace.reset(SMALL)
    settle()
    press(key, CONTROL)
    assert window.pages[title].isAncestorOf(window.focusWidget())


def test_the_publish_menu_shows_the_way_to_word(window):
    (report,) = (action for action in window.findChildren(QAction) if action.shortcut().toString() == "Ctrl+R")
    assert "Word" in report.text()


def test_no_two_entries_of_a_menu_share_a_letter(window):
    for menu in window.menuBar().findChildren(QMenu):
        letters = [action.text().partition("&")[2][:1].lower() for action in menu.actions() if "&" in action.text()]
        assert len(set(letters)) == len(letters), f"{menu.title()}: {sorted(letters)}"
