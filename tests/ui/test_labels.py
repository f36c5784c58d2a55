"""Outside formulas, the window calls a quantity by its label."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStyleOptionComboBox

from histprob_desktop.document import edits
from histprob_desktop.document.model import Correlation, Document, Variable
from histprob_desktop.figures.chart_spec import Box

MODEL = Document(
    variables=(
        Variable("a", "uniform(1, 2)", label="Area"),
        Variable("b", "uniform(1, 3)", label="Barley"),
        Variable("y", "a * b", label="Harvest", output=True),
        Variable("z", "2 * y", label="Harvest"),
    ),
    correlations=(Correlation("a", "b", rank=0.5),),
)


@pytest.fixture
def shown(window, workspace, settle):
    def show(title):
        workspace.reset(MODEL)
        panel = window.show_panel(title)
        settle()
        return panel

    return show


def test_a_chooser_tells_equal_labels_apart_and_selects_by_name(qtbot, workspace, shown):
    box = shown("Compare").chooser.names
    assert [box.itemText(at) for at in range(box.count())] == ["Harvest (y)", "Area", "Barley", "Harvest (z)"]
    qtbot.keyClick(box, Qt.Key.Key_End)
    assert workspace.selected == "z"


def test_the_diagram(shown):
    boxes = {layer.key: layer.text for layer in shown("Diagram").chart.view.chart.layers if isinstance(layer, Box)}
    assert boxes == {"a": "Area", "b": "Barley", "y": "Harvest", "z": "Harvest"}


def test_the_matrix_follows_labels_and_is_searched_by_them(qtbot, workspace, settle, shown):
    panel = shown("Correlations")
    workspace.put("Label", ("variables", 1, "label"), "Wheat")
    settle()
    assert panel.matrix.headings == ["Area", "Wheat"]
    qtbot.keyClicks(panel.search, "whe")
    assert panel.matrix.names == ["b"]


def test_a_colleagues_differences(settle, shown):
    panel = shown("Compare")
    theirs = edits.put(edits.put(MODEL, ("variables", 0, "formula"), "uniform(3, 4)"), ("correlations", 0, "rank"), 0.1)
    panel.turn_to(panel.colleague)
    panel.colleague.compare_with("Hers", theirs)
    settle()
    assert [row[0] for row in panel.colleague.table.rows] == ["Area", "Correlation of Area with Barley"]
    assert "mean of “Harvest”" in panel.colleague.sentence.text() and "in “Area”" in panel.colleague.sentence.text()


def test_a_long_label_ends_in_an_ellipsis(workspace, settle, shown):
    box, option = shown("Compare").chooser.names, QStyleOptionComboBox()
    workspace.put("Label", ("variables", 2, "label"), "The harvest " * 20)
    settle()
    box.initStyleOption(option)
    assert option.currentText.startswith("The harvest") and option.currentText.endswith("…")
