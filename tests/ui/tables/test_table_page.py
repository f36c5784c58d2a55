import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from histprob_desktop.document.model import Axis, Column, Document, Table, Variable

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier
REGIONS = Table(
    "regions",
    key="region",
    columns=(Column("region", "text"), Column("low"), Column("likely"), Column("high")),
    rows=(("Italy", "1", "2", "4"), ("<i>R&D</i>", "2", "3", "5")),
)


@pytest.fixture
def panel(window, workspace, settle):
    workspace.reset(Document(tables=(REGIONS, Table("other")), axes=(Axis("year", "1 CE", "9 CE"),)))
    made = window.show_panel("Tables")
    settle()
    made.page.grid.setFocus()
    return made


def rows(workspace):
    return workspace.document.tables[0].rows


def test_a_table_is_typed_as_in_a_spreadsheet(window, workspace, press, settle):
    panel = window.show_panel("Tables")
    panel.add_table()
    for keys in ("my sites", Key.Key_Return, "Ostia", Key.Key_Tab, "2", Key.Key_Return):
        press(keys)
    for keys in ("Portus", Key.Key_Tab, "3", Key.Key_Return, Key.Key_Tab):
        press(keys)
    assert rows(workspace) == (("Ostia", "2"), ("Portus", "3"))
    panel.page.column.sum_button.click()
    settle()
    assert workspace.variable.formula == "sum(my_sites.value, over=my_sites)"
    assert workspace.run.results["total_value"].summary().mean == 5


def test_typing_is_kept_when_the_page_is_left(panel, workspace, press):
    press("Gaul")
    panel.tabs.setCurrentIndex(1)
    assert rows(workspace)[0][0] == "Gaul" and panel.page.name.text() == "other"
    panel.page.name.setText("renamed")
    panel.tabs.setCurrentIndex(2)
    assert workspace.document.tables[1].name == "renamed" and panel.page.name.text() == "year"


def test_copy_paste_clear_and_undo(panel, workspace, press):
    grid = panel.page.grid
    grid.go_to(1, 1)
    QApplication.clipboard().setText("7\t8\r\n9\t=1+1\r\n")
    press(Key.Key_V, CTRL)
    assert rows(workspace)[1:] == (("<i>R&D</i>", "7", "8", "5"), ("Row 3", "9", "=1+1", ""))
    grid.clearSelection()
    grid.selectColumn(2)
    press(Key.Key_C, CTRL)
    assert QApplication.clipboard().text() == "2\n8\n =1+1\n"
    press(Key.Key_Delete)
    assert [row[2] for row in rows(workspace)] == ["", "", ""]
    workspace.undo_stack.setIndex(0)
    assert rows(workspace) is REGIONS.rows and grid.cells.rowCount() == 3


def test_rows_and_columns_come_and_go(panel, workspace, press):
    page = panel.page
    page.grid.go_to(0, 1)
    page.commands.add_column()
    press("new one")
    press(Key.Key_Return)
    press(Key.Key_Left, Qt.KeyboardModifier.AltModifier)
    assert [column.name for column in workspace.document.tables[0].columns][:3] == ["region", "new_one", "low"]
    page.commands.delete_column()
    page.commands.insert_rows()
    assert rows(workspace)[:2] == (("Row 3", "", "", ""), REGIONS.rows[0])
    page.commands.delete_rows()
    assert rows(workspace) == REGIONS.rows


def test_every_column_can_be_deleted_and_one_added(panel, workspace):
    for _ in REGIONS.columns:
        panel.page.commands.delete_column()
    assert not panel.page.column.isEnabled()
    panel.page.commands.add_column()
    assert rows(workspace) == (("",), ("",))


def test_a_column_is_shown_and_stays_so_under_a_new_name(panel, workspace, press, settle):
    press(Key.Key_Right)
    settle()
    assert workspace.selected == "regions.low"
    panel.page.column.name.setText("least")
    workspace.flush()
    settle()
    assert list(workspace.run.results["regions.least"].statistics["mean"]) == [1, 2]


def test_a_taken_name_and_an_unfit_key_are_refused(panel, workspace, qtbot):
    panel.page.name.setText("Year")
    with qtbot.waitSignal(workspace.announced):
        workspace.flush()
    assert panel.page.name.text() == "regions"
    panel.page.grid.cells.setData(panel.page.grid.cells.index(0, 1), "2")
    panel.page.grid.go_to(0, 1)
    with qtbot.waitSignal(workspace.announced):
        panel.page.column.key.click()
    assert workspace.document.tables[0].key == "region" and not panel.page.column.key.isChecked()


def test_a_mistake_is_marked_at_its_cell_and_revealed(window, workspace, settle):
    table = Table("t", columns=(Column("a"),), rows=(("1",), ("2 * nothing",)))
    workspace.reset(Document(tables=(table,), variables=(Variable("v", "sum(t.a)"),)))
    settle()
    problem = workspace.run.problems[0]
    workspace.reveal(problem.place, problem.span)
    grid = window.show_panel("Tables").page.grid
    assert grid.cell == (1, 0) and QApplication.focusWidget().textCursor().selectedText() == "nothing"
    assert grid.cells.cell_status(1, 0) == ("error", problem.message)


def test_ranges_are_settled_once_for_the_column(panel, workspace, settle, click):
    panel.page.grid.go_to(0, 1)
    QApplication.clipboard().setText("39-42\n10 to 12\n")
    panel.page.commands.paste()
    settle()
    click(panel, "Absolute")
    assert [row[1] for row in rows(workspace)] == ["uniform(39, 42)", "uniform(10, 12)"]


def test_three_columns_become_beliefs_in_one_step(panel, workspace, dialog):
    panel.page.commands.make_beliefs()
    assert dialog().preview.rows[0] == ("1", "pert(1, 2, 4)")
    dialog().ok.click()
    assert [row[4] for row in rows(workspace)] == ["pert(1, 2, 4)", "pert(2, 3, 5)"]
    assert workspace.undo_stack.count() == 1


def test_a_large_table_is_changed_on_the_worker(window, workspace):
    table = Table("t", columns=(Column("a"), Column("b")), rows=tuple((str(n), "0") for n in range(4000)))
    workspace.reset(Document(tables=(table,)))
    page = window.show_panel("Tables").page
    page.grid.go_to(3999, 0)
    page.commands.move_column(1)
    assert rows(workspace)[-1] == ("0", "3999") and page.grid.cell == (3999, 1)


def test_deleting_everything_leaves_the_empty_page(panel, workspace):
    panel.duplicate()
    assert panel.page.name.text() == "regions_2"
    for _ in range(4):
        panel.delete()
    assert panel.blank.isVisible()
    workspace.undo_stack.setIndex(0)
    assert panel.tabs.count() == 3


@pytest.mark.parametrize(("answer", "left"), [("Fill with 0", 2), ("Delete the rows", 1)])
def test_empty_cells_are_settled_once_they_are_needed(panel, workspace, settle, click, answer, left):
    panel.page.grid.go_to(1, 1)
    panel.page.commands.clear()
    settle()
    assert not panel.page.column.cards
    panel.page.column.sum_button.click()
    settle()
    click(panel, answer)
    settle()
    assert len(rows(workspace)) == left and workspace.run.results["total_low"].summary().mean == 1


def test_find_goes_from_match_to_match(panel, press, settle):
    grid = panel.page.grid
    press(Key.Key_F, CTRL)
    visited = []
    for keys in ("2", Key.Key_Return, Key.Key_Return):
        press(keys)
        settle()
        visited.append(grid.cell)
    assert visited == [(0, 2), (1, 1), (0, 2)]


UNSORTED = Table("t", columns=(Column("x"),), rows=(("30",), ("4",), ("20",)))


def test_sorting_is_on_screen_only_and_edits_reach_the_right_rows(panel, workspace, settle, click, qtbot):
    document = Document(tables=(UNSORTED,), variables=(Variable("v", "sum(cumulative(t.x))"),))
    workspace.reset(document)
    grid, commands = panel.page.grid, panel.page.commands
    commands.sort_rows(falling=False)
    assert workspace.document == document
    assert grid.cells.table.rows == (("4",), ("20",), ("30",))
    assert [grid.cells.headerData(at, Qt.Orientation.Vertical) for at in range(3)] == ["2", "3", "1"]
    grid.cells.setData(grid.cells.index(0, 0), "5")
    grid.cells.setData(grid.cells.index(3, 0), "1 +")
    grid.go_to(2, 0)
    commands.clear()
    assert rows(workspace) == (("",), ("5",), ("20",), ("1 +",))
    grid.go_to(1, 0)
    commands.delete_rows()
    settle()
    assert grid.cells.table.rows == (("5",), ("",), ("1 +",))
    qtbot.waitUntil(lambda: bool(grid.cells.problems))
    assert [bool(grid.cells.cell_status(at, 0)[0]) for at in range(3)] == [False, False, True]
    panel.page.reveal(("rows", 0, 0), None)
    assert grid.cell == (1, 0)
    click(panel, "Back to the table")
    assert grid.cells.table.rows == rows(workspace) == (("",), ("5",), ("1 +",))


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("sum(cumulative(t.x))", "cumulative(t.x) goes by the order"),
        ("sum(t * t.x)", "t * t.x goes by the order"),
        ("sum(t.x * uniform(1, 2, each=t))", "last digits"),
        ("1", None),
    ],
)
def test_keeping_an_order_asks_if_a_figure_can_change(panel, workspace, monkeypatch, click, formula, words):
    asked = []
    monkeypatch.setattr("histprob_desktop.ui.tables.edit_menu_actions.ask", lambda *question: asked.append(question[2]))
    workspace.reset(Document(tables=(UNSORTED,), variables=(Variable("v", formula),)))
    panel.page.commands.sort_rows(falling=True)
    click(panel, "Keep this order")
    assert words in asked[0] if words else not asked
    assert rows(workspace) == (UNSORTED.rows if words else (("30",), ("20",), ("4",)))


def test_keeping_an_order_leaves_a_numbered_pick_on_its_row(panel, workspace, settle, monkeypatch):
    monkeypatch.setattr("histprob_desktop.ui.tables.edit_menu_actions.ask", lambda *question: question[3][0])
    table = Table("t", columns=(Column("x"),), rows=(("30",), ("4",), ("20",)))
    workspace.reset(Document(tables=(table,), variables=(Variable("v", "t.x[1]"),)))
    panel.page.commands.sort_rows(falling=False)
    panel.page.commands.keep_order()
    settle()
    assert rows(workspace) == (("4", "2"), ("20", "3"), ("30", "1"))
    assert workspace.run.results["v"].summary().mean == 30
    workspace.undo_stack.undo()
    assert workspace.document.tables == (table,)


@pytest.mark.parametrize(("answer", "key"), [(None, ""), ("Change them", "x")])
def test_a_key_that_would_divert_a_pick_must_be_confirmed(panel, workspace, monkeypatch, answer, key):
    table = Table("t", columns=(Column("x"),), rows=(("2",), ("1",)))
    workspace.reset(Document(tables=(table,), variables=(Variable("v", "t.x[1]"),)))
    monkeypatch.setattr("histprob_desktop.ui.tables.edit_menu_actions.ask", lambda *question: answer)
    panel.page.column.key.click()
    assert workspace.document.tables[0].key == key


def test_the_remark_under_the_cells_follows_the_width(qtbot, window):
    panel = window.show_panel("Tables")
    panel.add_table()
    page = panel.page
    page.grid.go_to(0, len(page.grid.cells.table.columns) - 1)
    whole = page.status.text()
    page.setFixedWidth(200)
    qtbot.waitUntil(lambda: page.status.text().endswith("…"))
    page.setFixedWidth(2000)
    qtbot.waitUntil(lambda: page.status.text() == whole)


def test_a_small_window_cuts_no_button_of_the_column(panel, window, settle):
    window.resize(960, 510)
    panel.page.grid.go_to(0, 1)
    settle()
    column = panel.page.column
    for made in (column.show_button, column.sum_button, column.beliefs_button):
        assert made.isVisible() and made.width() >= made.sizeHint().width()
        assert made.parentWidget().rect().contains(made.geometry())


def test_a_dated_table_offers_its_next_steps_from_the_first_column(panel, workspace, settle, click, qtbot):
    assert not panel.page.column.finds_button.isVisible()
    dated = Table("finds", columns=(Column("site", "text"), Column("dating", "date")), rows=(("Ostia", "Flavian"),))
    workspace.reset(Document(tables=(dated,)))
    assert panel.page.grid.cell == (0, 0) and panel.page.column.finds_button.isVisible()
    qtbot.waitUntil(lambda: any(card.isVisible() for card in panel.page.column.cards))
    click(panel, "Settle them")
    settle()
    assert [group.text for group in panel.page.unread.groups] == ["Flavian"]
