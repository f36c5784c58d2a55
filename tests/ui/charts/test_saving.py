import pytest
from msgspec.structs import replace
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog

from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Figure, Variable
from histprob_desktop.ui.charts import save_figure_dialog
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.charts.save_figure_dialog import SaveFigureDialog
from histprob_desktop.ui.charts.saved_figures_dialog import FiguresDialog

FORMULA = ("variables", 0, "formula")


@pytest.fixture
def panel(workspace, settle):
    workspace.reset(Document(variables=(Variable("x", "uniform(0, 10)"),)))
    made = ChartPanel(workspace)
    made.show()
    made.show_figure(Figure(targets=("x",)))
    settle()
    yield made
    made.close()
    made.deleteLater()


def open_dialog(panel, settle):
    panel.save_button.click()
    settle()
    return next(dialog for dialog in panel.findChildren(SaveFigureDialog) if dialog.isVisible())


def test_the_panel_follows_the_model_while_it_is_visible(panel, workspace, settle):
    panel.hide()
    workspace.edit("Edit", edits.put(workspace.document, FORMULA, "uniform(0, 1000)"))
    settle()
    assert panel.view.chart.x.high < 20
    panel.show()
    settle()
    assert panel.view.chart.x.high > 1000
    workspace.edit("Edit", edits.put(workspace.document, FORMULA, "nowhere"))
    settle()
    assert "nowhere" in panel.message.text()
    assert not panel.save_button.isEnabled()


def test_copy(panel):
    panel.copy_button.click()
    assert QGuiApplication.clipboard().image().width() == round(14 / 2.54 * 300)
    QGuiApplication.clipboard().clear()


def test_save_and_keep(panel, workspace, settle, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "Fig. 1"), ""))
    dialog = open_dialog(panel, settle)
    assert not dialog.preview.pixmap().isNull()
    qtbot.keyClicks(dialog.title, "R&D $x$")
    dialog.y_label.clear()
    dialog.format.setCurrentIndex(dialog.format.findData("svg"))
    dialog.greyscale.click()
    dialog.keep.click()
    dialog.caption.setPlainText("A caption.")
    dialog.save_button.click()
    written = (tmp_path / "Fig. 1.svg").read_text(encoding="utf-8")
    assert "R&amp;D $x$</text>" in written
    assert "Share of scenarios" not in written
    expected = Figure("x figure", targets=("x",), title="R&D $x$", y_label=" ", caption="A caption.", greyscale=True)
    assert workspace.document.figures == (expected,)
    workspace.undo_stack.undo()
    assert not workspace.document.figures


def test_range_font_and_notes_are_kept_and_a_bad_range_is_not(panel, workspace, settle, qtbot, monkeypatch):
    told = []
    monkeypatch.setattr(save_figure_dialog, "tell", lambda _parent, _title, text: told.append(text))
    dialog = open_dialog(panel, settle)
    dialog.keep.click()
    qtbot.keyClicks(dialog.ends["x_to"], "six")
    settle()
    dialog.keep_button.click()
    assert told == [dialog.preview.text()] and "“six”" in told[0] and not workspace.document.figures
    dialog.ends["x_to"].setText("6")
    dialog.family.setCurrentIndex(1)
    dialog.font_size.setCurrentText("11 pt")
    dialog.notes.click()
    settle()
    assert not dialog.preview.pixmap().isNull()
    family = dialog.family.currentText()
    dialog.keep_button.click()
    assert workspace.document.figures == (
        Figure("x figure", targets=("x",), x_to="6", font=family, font_size=11, notes=False),
    )


def test_a_kept_figure_is_replaced_only_on_request(panel, workspace, settle, monkeypatch):
    kept = Figure("One", targets=("x",), title="Old")
    workspace.edit("Keep", replace(workspace.document, figures=(kept,)))
    dialog = open_dialog(panel, settle)
    dialog.keep.click()
    dialog.name.setText("one")
    for answer, titles in ((None, ["Old"]), ("Replace it", [""])):
        monkeypatch.setattr(save_figure_dialog, "ask", lambda *_, answer=answer: answer)
        dialog.keep_button.click()
        assert [figure.title for figure in workspace.document.figures] == titles


def test_kept_figures_are_listed_edited_and_deleted(panel, workspace, settle):
    figures = (Figure("Good", targets=("x",)), Figure("Broken", targets=("gone",)))
    workspace.edit("Keep", replace(workspace.document, figures=figures))
    dialog = FiguresDialog(workspace, panel)
    dialog.open()
    settle()
    assert 0 < dialog.preview.pixmap().width() <= dialog.preview.width()
    dialog.edit_button.click()
    settle()
    editor = dialog.findChild(SaveFigureDialog)
    editor.width_cm.setValue(8)
    editor.keep_button.click()
    assert workspace.document.figures[0] == replace(figures[0], width_cm=8)
    dialog.names.setCurrentRow(1)
    settle()
    assert "gone" in dialog.preview.text()
    dialog.delete_button.click()
    assert [figure.name for figure in workspace.document.figures] == ["Good"]


def test_the_format_is_the_one_for_word_until_another_is_used(panel, settle, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "one"), ""))
    dialog = open_dialog(panel, settle)
    assert dialog.format.currentData() == "png"
    dialog.format.setCurrentIndex(dialog.format.findData("svg"))
    dialog.save_button.click()
    assert open_dialog(panel, settle).format.currentData() == "svg"
