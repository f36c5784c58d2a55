import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from histprob_desktop.document.model import Document, Published, Variable
from histprob_desktop.ui.beliefs.belief_form import BeliefForm


@pytest.fixture
def open_form(qtbot, workspace, settle):
    """`open_form(formula)` shows the form for the variable `x`, of which `gdp` is 300 times."""
    forms = []

    def show(formula, unit="", result="x * 300", **parts):
        x = Variable("x", formula, unit=unit, published=(Published("Frier 2000", "61M"),))
        workspace.reset(Document(variables=(x, Variable("gdp", result, output=True)), **parts))
        workspace.select("x")
        forms.append(form := BeliefForm(workspace))
        form.resize(620, 290)
        form.show()
        form.activateWindow()
        qtbot.waitUntil(form.isActiveWindow)
        settle()
        return form

    yield show
    for form in forms:
        form.close()
        form.deleteLater()


@pytest.fixture
def formula(workspace):
    """`formula()` is the text of the first variable."""
    return lambda: workspace.document.variables[0].formula


@pytest.fixture
def type_in(qtbot):
    """Replaces the text of a field by keyboard, and presses Enter."""

    def type_in(field, text, enter=True):
        field.setFocus()
        field.selectAll()
        qtbot.keyClick(field, Qt.Key.Key_Delete)
        qtbot.keyClicks(field, text)
        if enter:
            qtbot.keyClick(field, Qt.Key.Key_Return)

    return type_in


@pytest.fixture
def dialog_from(qtbot, settle):
    """Chooses an entry of the form's More menu, and returns the dialog that it opens."""

    def choose(form, words):
        next(act for act in form.belief.more.menu().actions() if words in act.text().replace("&", "")).trigger()
        dialog = QApplication.activeModalWidget()
        dialog.activateWindow()
        qtbot.waitUntil(dialog.isActiveWindow)
        settle()
        return dialog

    return choose
