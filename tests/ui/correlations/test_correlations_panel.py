import re
from itertools import combinations

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from histprob_desktop.document.model import Column, Correlation, Document, Table, Variable
from histprob_desktop.ui.correlations.repair_dialog import RepairDialog


def model(**ranks):
    variables = (*(Variable(name, "uniform(0, 1)") for name in "abc"), Variable("y", "a + b + c", output=True))
    return Document(
        variables=variables, correlations=tuple(Correlation(*pair, rank=rank) for pair, rank in ranks.items())
    )


@pytest.fixture
def opened(window, workspace, settle):
    def open_(document):
        workspace.reset(document)
        panel = window.show_panel("Correlations")
        settle()
        return panel

    return open_


def click(qtbot, panel, row, column):
    centre = panel.view.visualRect(panel.matrix.index(row, column)).center()
    qtbot.mouseClick(panel.view.viewport(), Qt.MouseButton.LeftButton, pos=centre)


def type_rank(qtbot, panel, text):
    qtbot.keyClick(panel.view, Qt.Key.Key_F2)
    editor = next(each for each in panel.view.findChildren(QLineEdit) if each.isVisible())
    qtbot.keyClicks(editor, text)
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: panel.view.state() == panel.view.State.NoState)


def test_an_answer_in_chances_becomes_a_correlation_and_its_effect_is_shown(qtbot, workspace, settle, opened):
    panel = opened(model())
    assert panel.pair.question.text().startswith("If you learned that “a” was above")
    panel.pair.chance.selectAll()
    qtbot.keyClicks(panel.pair.chance, "75")
    qtbot.keyClick(panel.pair.chance, Qt.Key.Key_Return)
    settle()
    assert workspace.document.correlations == (Correlation("a", "b", rank=0.69),)
    assert "wider" in panel.effect.result.view.chart.note
    assert "0.69" in panel.effect.scatter.view.chart.note


def test_typing_states_and_delete_withdraws(qtbot, workspace, settle, opened):
    panel = opened(model(ab=0.9))
    click(qtbot, panel, 2, 1)
    type_rank(qtbot, panel, "7")
    assert len(workspace.document.correlations) == 1
    type_rank(qtbot, panel, "0,8")
    settle()
    assert [panel.matrix.index(*cell).data() for cell in ((1, 2), (0, 2))] == ["0.80", "(0.72)"]
    qtbot.keyClicks(panel.pair.reasons.rationale, "<i>R&D")
    assert workspace.document.correlations[1].rationale == "<i>R&D"
    qtbot.keyClick(panel.view, Qt.Key.Key_Delete)
    assert len(workspace.document.correlations) == 1


def test_a_discrete_belief_is_seen_to_fall_short(settle, opened):
    document = model(ab=1.0)
    panel = opened(replace(document, variables=(Variable("a", "chance(50%)"), *document.variables[1:])))
    panel.show_achieved.click()
    settle()
    assert panel.matrix.index(0, 1).data() == "0.87"


def test_a_clash_is_previewed_with_locks_applied_and_undone(qtbot, workspace, settle, opened):
    document = model(ab=0.9, bc=0.8, ac=0.0)
    panel = opened(document)
    assert "must be at least 0.48" in panel.trouble.text()
    panel.repair_button.setFocus()
    panel.repair_button.click()
    assert panel.window().focusWidget() is panel.view
    dialog = panel.findChild(RepairDialog)
    for index in range(3):
        dialog.rows[index].setCheckState(0, Qt.CheckState.Checked)
    settle()
    assert not dialog.apply_button.isEnabled()
    dialog.rows[2].setCheckState(0, Qt.CheckState.Unchecked)
    settle()
    assert workspace.document == document
    dialog.apply_button.click()
    settle()
    assert [(each.rank, each.locked) for each in workspace.document.correlations] == [
        (0.9, True),
        (0.8, True),
        (0.48, False),
    ]
    assert "y" in workspace.run.results
    assert panel.banner.isHidden()
    workspace.undo_stack.undo()
    assert workspace.document == document


def test_the_rows_of_a_column_are_judged_together(qtbot, workspace, settle, opened):
    panel = opened(Document(tables=(Table("t", columns=(Column("x"),), rows=(("uniform(0, 1)",),) * 3),)))
    click(qtbot, panel, 0, 0)
    type_rank(qtbot, panel, "0.5")
    settle()
    assert workspace.document.correlations == (Correlation(within="t.x", rank=0.5),)
    assert panel.matrix.index(1, 3).data() == "(0.50)"


def test_a_judgement_on_a_formula_can_be_withdrawn(workspace, settle, opened):
    panel = opened(model(ay=0.5))
    panel.remove_button.click()
    settle()
    assert not workspace.document.correlations


def test_a_big_model_is_searched_and_a_problem_link_finds_its_pair(qtbot, workspace, settle, opened):
    variables = tuple(Variable(f"v{number}", "uniform(0, 1)") for number in range(100))
    panel = opened(Document(variables=variables, correlations=(Correlation("v1", "v2"), Correlation("V97", "v55"))))
    qtbot.keyClicks(panel.search, "v17, v83")
    assert panel.pair.ends == ("v17", "v83")
    workspace.reveal(("correlations", 1))
    assert panel.pair.ends == ("v97", "v55")
    panel.only_judged.click()
    assert panel.matrix.names == ["v1", "v2", "v55", "v97"]


def test_a_clash_is_explained_once(opened, window, end_pauses):
    panel = opened(model(ab=0.9, bc=0.8, ac=0.0))
    assert panel.banner.isVisible() and panel.effect.result.figure is None
    end_pauses()
    assert window.problems.isHidden()
    window.show_panel("Variables")
    assert window.problems.isVisible()


def test_the_effect_is_shown_on_a_result_and_not_on_a_belief(window, workspace):
    workspace.reset(model(ab=0.5))
    workspace.select("a")
    assert window.show_panel("Correlations").effect.result.figure.targets == ("y",)


def test_a_big_matrix_is_narrowed_to_the_clash(opened):
    variables = tuple(Variable(f"v{number}", "uniform(0, 1)") for number in range(30))
    ring = tuple(Correlation(a, b, rank=-0.9) for a, b in (("v1", "v2"), ("v2", "v25"), ("v25", "v1")))
    panel = opened(Document(variables=variables, correlations=ring))
    panel.narrow_button.click()
    assert panel.matrix.names == ["v1", "v2", "v25"]


def test_enter_on_a_square_leads_to_the_question(workspace, opened, press):
    opened(model()).view.setFocus()
    press(Qt.Key.Key_Return)
    press("75")
    press(Qt.Key.Key_Return)
    assert workspace.document.correlations == (Correlation("a", "b", rank=0.69),)


def test_five_beliefs_with_long_names_are_all_in_view_in_the_smallest_window(window, opened):
    window.resize(960, 510)
    view = opened(Document(variables=tuple(Variable(f"grain_per_head_{n}", "uniform(0, 1)") for n in range(5)))).view
    assert view.horizontalHeader().numbered
    assert view.horizontalScrollBar().maximum() == view.verticalScrollBar().maximum() == 0


@pytest.mark.parametrize("ids", ["    ", "zyxw"])
def test_of_several_clashes_the_panel_and_the_problem_name_the_same(workspace, opened, ids):
    variables = tuple(Variable(name, "uniform(0, 1)", id=key.strip()) for name, key in zip("aBcD", ids, strict=True))
    stated = tuple(Correlation(*pair, rank=-0.9) for pair in combinations("aBcD", 2))
    panel = opened(Document(variables=variables, correlations=stated))
    (problem,) = workspace.run.problems
    named = set(re.findall(r"“(\w) with (\w)”", panel.trouble.text()))
    assert len(named) == 3
    assert named == set(re.findall(r"(\w) and (\w) at", problem.message))
