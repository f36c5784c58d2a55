from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollBar

from histprob_desktop.document.model import Document, Variable
from histprob_desktop.figures.chart_spec import Box


def test_a_click_on_a_box_selects_it(qtbot, window, workspace, settle):
    workspace.reset(Document(variables=(Variable("a", "uniform(0, 1)"), Variable("y", "a * 2"))))
    view = window.show_panel("Diagram").chart.view
    settle()
    box = next(layer for layer in view.chart.layers if isinstance(layer, Box) and layer.key == "a")
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.position_of(box.x, box.y))
    settle()
    assert workspace.selected == "a"
    assert [layer.key for layer in view.chart.layers if isinstance(layer, Box) and layer.selected] == ["a"]


def test_a_diagram_too_wide_for_the_window_scrolls(window, workspace, settle):
    chain = (Variable(f"step_number_{at + 1}", f"step_number_{at} * 2" if at else "1") for at in range(12))
    workspace.reset(Document(variables=tuple(chain)))
    view = window.show_panel("Diagram").chart.view
    settle()
    assert any(bar.isVisible() for bar in view.findChildren(QScrollBar))
