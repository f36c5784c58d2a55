import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QLabel

from histprob_desktop.document.model import Column, Document, Table, Variable
from histprob_desktop.ui import theme
from histprob_desktop.ui.formula import completion
from histprob_desktop.ui.formula.editor import FormulaEditor

Key = Qt.Key
MODEL = Document(
    variables=(Variable("population", "uniform(1, 2)"), Variable("pop", "1"), Variable("x")),
    tables=(Table("regions", columns=(Column("area"),), rows=(("1",),)),),
)


@pytest.fixture
def editor(window, workspace, settle):
    workspace.reset(MODEL)
    settle()
    editor = window.show_panel("Variables").editor
    editor.formula.setFocus()
    return editor


def remedy(qtbot, box, words):
    qtbot.waitUntil(lambda: any(words in button.text() + button.toolTip() for button in box.buttons()), timeout=30_000)
    return next(button for button in box.buttons() if words in button.text() + button.toolTip())


@pytest.mark.parametrize(
    ("text", "first"),
    [("2 * POPU", "population"), ("regions.", "area"), ("trian", "triangle("), ("pert(1, 2, 3, wei", "weight=")],
)
def test_what_is_suggested(text, first):
    assert completion.suggest(MODEL, text, len(text))[1][0].text == first


@pytest.mark.parametrize("text", ["pop", "65 mi", "1 # popu", 'x["popu', "1 + "])
def test_nothing_is_suggested_where_it_would_get_in_the_way(text):
    assert completion.suggest(MODEL, text, len(text))[1] == []


def test_tab_completes_and_the_hint_follows_the_cursor(editor, workspace, press):
    press("trian")
    press(Key.Key_Tab)
    press("1, ")
    assert "<b>mode</b>" in editor.formula.hint.text() and editor.formula.hint.isVisible()
    press("2, 3) * popu")
    assert not editor.formula.hint.isVisible()
    press(Key.Key_Return)
    assert workspace.variable.formula == "triangle(1, 2, 3) * population"
    press("z", Qt.KeyboardModifier.ControlModifier)
    assert workspace.document == MODEL and editor.formula.text() == ""


def test_a_range_offers_its_readings_under_the_editor(editor, workspace, qtbot, press, settle):
    press("40-100")
    absolute = remedy(qtbot, editor.problems, "uniform(40, 100)")
    press(Key.Key_Tab)
    assert absolute.hasFocus()
    press(Key.Key_Space)
    settle()
    assert workspace.run.results["x"].summary().mean == pytest.approx(70, abs=0.1)
    assert editor.problems.isHidden()


def test_a_remedy_is_not_applied_to_text_typed_since(editor, workspace, qtbot, press):
    press("40-100")
    button = remedy(qtbot, editor.problems, "uniform(40, 100)")
    press("0")
    button.click()
    assert workspace.variable.formula == "40-1000"


def test_an_unknown_name_is_underlined_and_can_be_created(editor, workspace, qtbot, press):
    editor.formula.insertPlainText("# 𐌰𐌰\n2 * wheat")
    create = remedy(qtbot, editor.problems, "Create this variable")
    qtbot.waitUntil(lambda: [mark.cursor.selectedText() for mark in editor.formula.extraSelections()] == ["wheat"])
    create.click()
    press("5")
    assert workspace.document.variables[2] == Variable("wheat", "5")


def test_the_next_problem_key_leads_to_the_place(editor, window, workspace, qtbot, press):
    press("1 + populaton ")
    workspace.select("pop")
    remedy(qtbot, window.problems.box, "population")
    press(Key.Key_F8)
    assert workspace.selected == "x"
    assert editor.formula.textCursor().selectedText() == "populaton"


def test_numbers_take_the_colour_of_the_theme(editor, workspace, press):
    press("12")
    steps = workspace.undo_stack.count()
    for mode, colours in (("dark", theme.DARK), ("light", theme.LIGHT)):
        theme.set_mode(mode)
        (part,) = editor.formula.document().firstBlock().layout().formats()
        assert part.format.foreground().color().name() == colours.number
    assert workspace.undo_stack.count() == steps


def test_a_mistake_is_explained_in_one_place(editor, window, workspace, qtbot, press):
    press("40-100")
    remedy(qtbot, editor.problems, "uniform(40, 100)")
    told = [label for label in window.findChildren(QLabel) if label.isVisible() and "looks like a" in label.text()]
    assert len(told) == 1
    window.show_panel("Tables")
    remedy(qtbot, window.problems.box, "uniform(40, 100)")


def test_a_name_that_is_being_completed_is_not_called_a_mistake(editor, qtbot, press, settle, end_pauses):
    press("popul")
    settle()
    end_pauses()
    assert editor.formula.completions.isVisible() and editor.problems.isHidden()
    press(Key.Key_Escape)
    remedy(qtbot, editor.problems, "Create this variable")


def test_a_marked_mistake_follows_the_theme(editor, workspace, settle, end_pauses):
    workspace.select("x")
    workspace.put("Edit", ("variables", 2, "formula"), "2 * nothing")
    settle()
    end_pauses()
    try:
        theme.set_mode("dark")
        (mark,) = editor.formula.extraSelections()
        assert mark.format.background().color().name() == theme.colours().error_soft
    finally:
        theme.set_mode("light")


@pytest.mark.parametrize("text", ["a", "a\nb\nc"])
def test_a_formula_that_fits_has_no_scroll_bar_where_lines_are_a_fraction_of_a_pixel_high(qtbot, workspace, text):
    qtbot.addWidget(field := FormulaEditor(workspace))
    field.setText(text)
    field.show()
    font = field.font()
    # As on Windows, which does not round a font's heights.
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    for pixels in range(10, 20):
        font.setPixelSize(pixels)
        field.setFont(font)
        field.resize(field.sizeHint())
        assert field.verticalScrollBar().maximum() == 0, pixels
