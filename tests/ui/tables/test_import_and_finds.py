import pytest
from PySide6.QtCore import QMimeData, QPointF, QSize, Qt, QUrl
from PySide6.QtGui import QDropEvent, QScreen
from PySide6.QtWidgets import QApplication

from histprob_desktop.document.model import Column, Dating, Document, Period, Table
from histprob_desktop.ui.tables.finds_chart_dialog import chart_finds
from histprob_desktop.ui.tables.import_dialog import import_table

CATALOGUE = Table(
    "stones",
    columns=(Column("dating", "date"),),
    rows=(("Roman",), ("roman",), ("Late Roman",), ("after 212",), ("2nd c. AD",)),
)


@pytest.fixture
def opened(window, workspace, settle, dialog, tmp_path):
    def opened(content):
        path = tmp_path / "my finds.csv"
        path.write_text(content, encoding="utf-8")
        import_table(workspace, window, path)
        settle()
        return dialog()

    return opened


def test_from_a_file_to_finds_per_half_century(opened, dialog, workspace, settle):
    opened("site,post,ante\nA,-100,-1\nB,1,50\nC,,\n").finds_button.click()
    settle()
    dialog().step.setValue(50)
    dialog().ok.click()
    settle()
    result = workspace.run.results[workspace.selected]
    assert list(result.axes[0].labels) == ["100–51 BCE", "50–1 BCE", "1–50 CE"]
    assert result.statistics["point"] == pytest.approx([0.5, 0.5, 1])
    workspace.undo_stack.undo()
    document = workspace.document
    assert not (document.axes or document.variables) and document.tables[0].name == "my_finds"


def test_a_question_must_be_answered_and_ranges_may_be(opened, workspace, settle, click):
    importer = opened("site\tarea\tsize\nA\t1,500\t39-42\nB\t2,500\t7\n")
    assert not importer.ok.isEnabled()
    for answer in ("A comma", "Absolute"):
        click(importer, answer)
        settle()
    importer.ok.click()
    assert workspace.document.tables[0].rows[0] == ("A", "1.5", "uniform(39, 42)")


def test_ranges_left_for_later_are_offered_again(opened, window, workspace, settle, click):
    opened("site,size\nA,39-42\nB,7\n").ok.click()
    settle()
    click(window, "Absolute")
    assert workspace.document.tables[0].rows[0] == ("A", "uniform(39, 42)")


def test_far_out_dates_are_charted_unless_they_are_left_off(window, workspace, dialog, settle):
    rows = (("2000 BC",), *((f"AD {year}",) for year in range(1, 201)))
    workspace.reset(Document(tables=(Table("t", columns=CATALOGUE.columns, rows=rows),)))
    chart_finds(workspace, window)
    settle()
    assert dialog().first.text() == "2000 BCE"
    dialog().zoom.click()
    assert dialog().first.text() == "1 CE"


def test_a_guess_at_dates_can_be_overruled(opened, settle, pick):
    importer = opened("site,date\nA,14\nB,37\n")
    assert importer.preview.table.columns[1].type == "date"
    importer.grid.go_to(0, 1)
    pick(importer.type, "formula")
    settle()
    assert importer.preview.table.columns[1].type == "formula" and not importer.finds_button.isVisible()


def test_a_bad_file_gets_a_message_and_another_can_be_dropped(opened, settle, tmp_path):
    importer = opened("")
    assert "could not be imported" in importer.message.text() and not importer.ok.isEnabled()
    (tmp_path / "good.csv").write_text("a,b\n1,2\n")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "good.csv")])
    plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    importer.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *plain))
    settle()
    assert importer.ok.isEnabled() and importer.name.text() == "good"


def test_a_sheet_pasted_into_a_new_table_brings_its_headings(window, workspace, dialog, settle):
    panel = window.show_panel("Tables")
    panel.add_table()
    QApplication.clipboard().setText("Region\tArea\nItaly\t250\nGaul\t635\n")
    panel.page.commands.paste()
    settle()
    dialog().ok.click()
    (table,) = workspace.document.tables
    assert (table.name, table.key, table.rows[1]) == ("table", "Region", ("Gaul", "635"))


def test_unread_dates_are_settled_before_the_chart(window, workspace, dialog, settle, qtbot):
    workspace.reset(Document(tables=(CATALOGUE,)))
    chart_finds(workspace, window)
    settle()
    finds = dialog()
    assert finds.unread.listing.rows[0][:2] == ("Roman", "2") and not finds.ok.isEnabled()
    for typed in ("nonsense", "AD 1-300"):
        finds.unread.means.setText(typed)
        qtbot.keyClick(finds.unread.means, Qt.Key.Key_Return)
    settle()
    assert [group.text for group in finds.unread.groups] == ["after 212"]
    finds.unread.rest_button.click()
    settle()
    assert finds.focusWidget() is finds.ok
    finds.ok.click()
    settle()
    assert workspace.document.dating.periods == (Period("Roman", "AD 1-300"), Period("after 212"))
    assert workspace.run.results[workspace.selected].statistics["point"].sum() == pytest.approx(4)
    assert workspace.undo_stack.count() == 1
    assert "Mean" in [layer.name for layer in window.show_panel("Result").chart.view.chart.layers]


def test_cancelling_keeps_what_was_settled(window, workspace, dialog, settle):
    workspace.reset(Document(tables=(CATALOGUE,)))
    chart_finds(workspace, window)
    settle()
    dialog().unread.undated_button.click()
    dialog().reject()
    assert workspace.document.dating.periods == (Period("Roman"),) and not workspace.document.variables


def test_periods_and_qualifiers_are_edited_on_the_dates_page(window, workspace, settle, press):
    workspace.reset(Document(tables=(CATALOGUE,)))
    workspace.reveal(("dating",))
    page = window.show_panel("Tables").page
    model = page.periods.periods
    model.setData(model.index(0, 0), "Roman")
    model.setData(model.index(0, 1), "AD 1-300")
    model.setData(model.index(1, 0), "ROMAN")
    assert "already" in page.periods.refusal.text()
    page.periods.circa.setValue(25)
    page.periods.shares["late"][0].setValue(50)
    page.periods.shares["early"][0].setValue(90)
    page.periods.view.setFocus()
    QApplication.clipboard().setText("Flavian\t69\t96\nAugustan\t27 BC - AD 14\t\n")
    press(Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    settle()
    periods = (Period("Roman", "AD 1-300"), Period("Flavian", "69 to 96"), Period("Augustan", "27 BC - AD 14"))
    assert workspace.document.dating == Dating(periods=periods, late=(0.5, 1.0), circa=25)
    assert model.index(1, 2).data() == "69–96 CE" and len(page.unread.groups) == 1


def test_the_dialogs_are_no_wider_than_the_screen(opened, dialog, settle, monkeypatch):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: QSize(960, 540))
    importer = opened("site,post,ante\nA,1,50\n")
    assert importer.width() <= 960
    importer.finds_button.click()
    settle()
    assert dialog().width() <= 960
