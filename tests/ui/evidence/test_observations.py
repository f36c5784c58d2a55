import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt

from histprob_desktop.document.item_lookup_and_ids import stream_key
from histprob_desktop.document.model import Column, Document, Observation, Settings, Table, Variable
from histprob_desktop.ui.evidence.observation_dialog import ObservationDialog
from tests.ui.controls import clipped


def model(*observations):
    return Document(settings=Settings(10_000), variables=(Variable("n", "normal(65, 10)"),), observations=observations)


@pytest.fixture
def page(panel, workspace, click):
    workspace.reset(model())
    click(panel.switch.buttons[1])
    return panel.show_page("Observations")


@pytest.fixture
def add(page, click, qtbot):
    def add(value, error=""):
        click(page.empty.buttons[bool(error)])
        dialog = page.findChild(ObservationDialog)
        qtbot.keyClicks(dialog.value, value)
        qtbot.keyClicks(dialog.error, error)
        click(dialog.add_button)
        return dialog

    return add


def test_a_measurement_revises_the_belief(page, add, workspace, settle):
    add("61", "8")
    settle()
    # The posterior is normal(62.56, 6.25).
    assert [page.view.changes.table.rows[0][column] for column in range(3)] == ["n", "65 (45–85)", "63 (50–75)"]
    assert f"{workspace.run.effective:,.0f} independent" in page.view.changes.note.text()
    assert {layer.name for layer in page.view.changes.chart.view.chart.layers} == {"Before", "After"}


@pytest.mark.parametrize(
    ("value", "error", "formula"),
    [
        ("1,000,000", "", "n >= 1M"),
        ("3,5", "", "n >= 3.5"),
        ("60", "10%", "lognormal(mu=ln(n), sigma=ln(1 + 10%))"),
        ("-6", "10%", "normal(n, 10% * abs(n))"),
    ],
)
def test_the_formula_that_is_written(add, workspace, value, error, formula):
    add(value, error)
    assert workspace.document.observations[0].formula == formula


def test_a_percentage_error_gives_low_and_high_values_the_same_weight(add, workspace, settle):
    table = Table("t", columns=(Column("price"),), rows=(("5",), ("20",)))
    workspace.reset(Document(variables=(Variable("n", "loguniform(1, 100)"),), tables=(table,)))
    add("t.price", "50%")
    settle()
    found = workspace.run.results["n"].summary()
    assert found.median == pytest.approx(10, abs=4 * found.median_error)


def test_a_range_is_not_taken_for_a_subtraction(add, workspace):
    dialog = add("39-42")
    assert not workspace.document.observations
    assert "range" in dialog.preview.text()
    dialog.reject()


def test_a_bare_number_for_a_percentage_is_asked_about(add, workspace):
    workspace.reset(Document(variables=(Variable("share", "pert(10%, 15%, 20%)", unit="%"),)))
    dialog = add("15")
    assert "Write 15%" in dialog.preview.text()
    dialog.reject()


def test_an_observation_can_be_switched_off_and_on(page, workspace, settle, qtbot):
    workspace.reset(model(Observation("n > 65")))
    page.sheet.go_to(0)
    for least in (False, True):
        qtbot.keyClick(page.sheet, Qt.Key.Key_Space)
        settle()
        assert (workspace.run.results["n"].summary().least > 65) == least
    assert workspace.undo_stack.undoText() == "Switch observation on"


def test_the_fit_lists_the_rows_that_surprise_it(page, workspace, settle, click):
    rows = (("1", "64"), ("2", "66"), ("3", "130"), ("4", "60"))
    table = Table("t", columns=(Column("x"), Column("seen")), rows=rows)
    workspace.reset(replace(model(Observation("student(3, n, 5)", "t.seen")), tables=(table,)))
    click(page.view.switch.buttons[1])
    settle()
    fit = page.view.fit
    assert [fit.table.rows[0][column] for column in range(2)] == ["row 3", "130"]
    fit.against.choose("t.x")
    fit.against.chosen.emit()
    settle()
    assert (fit.chart.view.chart.x.label, fit.chart.figure.targets) == ("x", ("t.x",))


def test_editing_the_formula_keeps_its_stream(page, workspace, type_keys):
    workspace.reset(model(Observation("n > 60")))
    page.sheet.go_to(0, 1, edit=True)
    type_keys("n > 50\n")
    edited = workspace.document.observations[0]
    assert (edited.formula, stream_key(edited)) == ("n > 50", "n > 60")


def test_the_dialog_grows_to_show_a_long_message(window, workspace, qtbot):
    workspace.reset(Document(variables=(Variable("x", "uniform(0, 100)"),)))
    dialog = ObservationDialog(workspace, True, window)
    dialog.open()
    dialog.value.setText("61")
    dialog.error.setText("40-100")
    assert "looks like a range" in dialog.preview.text() and not clipped(dialog)
    dialog.reject()


def test_typing_straight_after_a_click_on_the_chosen_cell_is_kept(page, workspace, qtbot, press):
    workspace.reset(model(Observation(formula="n > 60")))
    page.reveal(("observations", 0))
    cell = page.sheet.visualRect(page.sheet.currentIndex())
    qtbot.mouseClick(page.sheet.viewport(), Qt.MouseButton.LeftButton, pos=cell.center())
    press("Census")
    press(Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: workspace.document.observations[0].label == "Census", timeout=1000)
