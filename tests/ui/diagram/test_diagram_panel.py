from PySide6.QtCore import Qt

from histprob_desktop.document.model import Document, Variable
from histprob_desktop.figures.chart import Box


def test_a_click_on_a_box_selects_it(qtbot, window, workspace, settle):
    workspace.reset(Document(variables=(Variable("a", "uniform(0, 1)"), Variable("y", "a * 2"))))
    view = window.show_panel("Diagram").chart.view
    settle()
    box = next(layer for layer in view.chart.layers if isinstance(layer, Box) and layer.key == "a")
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.position_of(box.x, box.y))
    settle()
    assert workspace.selected == "a"
    assert [layer.key for layer in view.chart.layers if isinstance(layer, Box) and layer.selected] == ["a"]
