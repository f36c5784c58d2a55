"""The ways into the window: the welcome's tasks, and the tabs on which a project opens."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from histprob_desktop.document.examples import examples
from histprob_desktop.document.model import Document, Hypothesis, Question
from histprob_desktop.document.project_files import load
from histprob_desktop.ui.files.welcome_dialog import WelcomeDialog
from histprob_desktop.ui.quick_fixes import quick_fixes
from histprob_desktop.ui.tables import import_dialog


def start(window, qtbot, row):
    window.files.show_welcome()
    tasks = window.findChild(WelcomeDialog).tasks
    qtbot.mouseClick(tasks.viewport(), Qt.MouseButton.LeftButton, pos=tasks.visualItemRect(tasks.item(row)).center())


def front(qtbot, title):
    qtbot.waitUntil(
        lambda: (dialog := QApplication.activeModalWidget()) is not None and dialog.windowTitle() == title,
        timeout=60_000,
    )
    return QApplication.activeModalWidget()


def answer(monkeypatch, *choices):
    texts, choices = [], iter(choices)
    monkeypatch.setattr(import_dialog, "ask", lambda _parent, _title, text, _all: texts.append(text) or next(choices))
    return texts


def tabs(window):
    return tuple(side.tabText(side.currentIndex()) for side in (window.left, window.right))


def test_enter_goes_through_the_guide_one_step_at_a_time(window, qtbot):
    start(window, qtbot, 0)
    guide = front(qtbot, "Guide me through a belief")
    guide.quantity.label.setText("Ships")
    qtbot.keyClick(guide.quantity.unit, Qt.Key.Key_Return)
    assert guide.step is guide.extremes and not guide.prompt.message.text()
    guide.reject()


def test_weighing_evidence_begins_with_a_question_and_moves_no_tab(window, workspace, qtbot):
    before = [window.right.tabText(at) for at in range(window.right.count())]
    start(window, qtbot, 1)
    qtbot.waitUntil(lambda: len(workspace.document.questions) == 1, timeout=60_000)
    assert [window.right.tabText(at) for at in range(window.right.count())] == [*before, "Verdict"]


def test_a_trend_can_begin_with_a_table_to_type_in(window, workspace, qtbot, monkeypatch):
    QApplication.clipboard().setText("")
    texts = answer(monkeypatch, "Paste", "Type it in")
    start(window, qtbot, 2)
    qtbot.waitUntil(lambda: len(workspace.document.tables) == 1, timeout=60_000)
    assert "nothing to paste" in texts[1]
    assert [column.type for column in workspace.document.tables[0].columns] == ["date", "formula"]
    assert tabs(window)[0] == "Tables"


def test_a_sequence_begins_in_its_dialog(window, qtbot):
    start(window, qtbot, 3)
    front(qtbot, "Order and phases").reject()


def test_pasted_finds_are_charted_with_the_ready_list_that_reads_them(window, workspace, qtbot, monkeypatch):
    QApplication.clipboard().setText("date\tmetal\n100-150 AD\tgold\nHadrianic\tgold\n2nd century AD\tlead\n")
    answer(monkeypatch, "Paste")
    start(window, qtbot, 4)
    importing = front(qtbot, "Import a table")
    qtbot.waitUntil(importing.ok.isEnabled, timeout=60_000)
    importing.ok.click()
    finds = front(qtbot, "Chart dated finds")
    qtbot.waitUntil(finds.unread.list_button.isVisible, timeout=60_000)
    finds.unread.list_button.click()
    qtbot.waitUntil(finds.ok.isEnabled, timeout=60_000)
    finds.ok.click()
    assert workspace.variable.formula.startswith("tally(")


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("bishop", ("Evidence", "Proof")),
        ("price-trend", ("Evidence", "Revised")),
        ("italy-and-iberia", ("Correlations", "Effect")),
    ],
)
def test_an_example_opens_on_its_point_whatever_came_before(window, settle, name, shown):
    by_name = {example.path.stem: example for example in examples()}
    window.show_panel("Diagram")
    window.files.open_example(by_name[name])
    settle()
    assert tabs(window) == shown
    window.files.open_example(by_name[name])
    # Before the last one has turned to its tabs.
    window.workspace.reset(load(by_name["roman-gdp"].path))
    window.files.opened.emit()
    settle()
    assert tabs(window) == ("Variables", "Result")


def test_the_links_to_examples_are_whole_beside_recent_projects(window, tmp_path):
    welcome = WelcomeDialog(examples(), [tmp_path / "Rome.histprob"], window)
    welcome.open()
    QTest.qWait(200)
    assert all(link.visibleRegion().boundingRect() == link.rect() for link in welcome.links)
    welcome.reject()


def test_mending_a_prior_gives_its_rival_the_rest(window, workspace, settle):
    workspace.reset(Document(questions=(Question("q", hypotheses=(Hypothesis("yes", "20"), Hypothesis("no", "50%"))),)))
    settle()
    quick_fixes(workspace.document, workspace.run.problems[0])[0].apply(workspace)
    assert [each.prior for each in workspace.document.questions[0].hypotheses] == ["20%", "80%"]
