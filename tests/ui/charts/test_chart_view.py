import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollBar

from histprob_desktop.figures.chart_spec import Bars, Box, Chart, Curve, Handle, Points, Scale
from histprob_desktop.figures.palette import DARK, LIGHT
from histprob_desktop.figures.primitives import TextLine
from histprob_desktop.ui import theme
from histprob_desktop.ui.charts.chart_view import ChartView

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def view(qtbot):
    made = ChartView()
    made.resize(600, 400)
    made.show()
    qtbot.waitExposed(made)
    yield made
    made.close()
    made.deleteLater()


def colour_at(view, x, y):
    return view.viewport().grab().toImage().pixelColor(view.position_of(x, y)).name()


@pytest.mark.parametrize(("centre", "step"), [(1e-9, 1e-10), (5e9, 1e8), (1e6, 0.1)])
def test_the_curve_and_the_bars_are_in_the_pixels(view, centre, step):
    x = centre + step * np.linspace(-1, 1, 101)
    layers = [
        Bars(x[0], x[20], 0.2, ink=1),
        Curve(x, np.linspace(0, 1, 101) ** 2 / 2 + 0.4, 5),
        Points(x[80], 0.2, ink=2),
    ]
    view.show_chart(Chart(Scale(x[0], x[-1]), Scale(0, 1), layers))
    assert colour_at(view, centre, 0.525) == LIGHT.series[0]
    assert colour_at(view, x[10], 0.1) == LIGHT.series[1]
    assert colour_at(view, x[80], 0.2) == LIGHT.series[2]
    assert colour_at(view, centre, 0.8) == theme.colours().base


def test_items_are_reused_and_leave_nothing_behind(view):
    chart = Chart(Scale(0, 1), Scale(0, 1), [Bars(0, 1, 1)])
    view.show_chart(chart)
    count = len(view.scene().items())
    view.show_chart(chart)
    assert len(view.scene().items()) == count
    view.show_chart(Chart(Scale(0, 1), Scale(0, 1), []))
    assert colour_at(view, 0.5, 0.5) == theme.colours().base


def test_the_chart_follows_the_theme(view):
    view.show_chart(Chart(Scale(0, 1), Scale(0, 1), [Bars(0, 0.5, 1)]))
    theme.set_mode("dark")
    try:
        assert colour_at(view, 0.25, 0.5) == DARK.series[0]
        assert colour_at(view, 0.75, 0.5) == theme.DARK.base
    finally:
        theme.set_mode("light")


def test_a_drag_keeps_its_handle_and_its_axis(view, qtbot):
    heard = []

    def follow(key, x, _y):
        heard.append((key, x))
        view.show_chart(Chart(Scale(1, 10 * x, kind="log"), Scale(0, 1), [Handle("mode", x, 0.5)]))

    view.show_chart(Chart(Scale(1, 1000, kind="log"), Scale(0, 1), [Handle("min", 2, 0.5), Handle("mode", 10, 0.5)]))
    view.dragged.connect(follow)
    qtbot.mousePress(view.viewport(), LEFT, pos=view.position_of(10, 0.5))
    for x in (30, 300):
        qtbot.mouseMove(view.viewport(), view.position_of(x, 0.5))
    with qtbot.waitSignal(view.drag_finished):
        qtbot.mouseRelease(view.viewport(), LEFT, pos=view.position_of(300, 0.5))
    assert heard == [("mode", pytest.approx(30, rel=0.02)), ("mode", pytest.approx(300, rel=0.02))]
    assert view.chart.x.high == 1000


def test_arrow_keys_move_a_handle_and_tab_goes_to_the_next(view, qtbot):
    view.show_chart(Chart(Scale(0, 100), Scale(0, 1), [Handle("a", 20, 0.5), Handle("b", 60, 0.5)]))
    heard = []
    view.dragged.connect(lambda key, x, _y: heard.append((key, round(x))))
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Tab, Qt.Key.Key_Left):
        qtbot.keyClick(view, key)
    assert heard == [("a", 21), ("b", 59)]


def test_boxes_are_picked_and_the_rest_is_clicked(view, qtbot):
    view.show_chart(Chart(Scale(0, 10), Scale(0, 10), [Box(2, 2, 2, 2, "gdp", key="gdp")]))
    with qtbot.waitSignal(view.picked) as picked:
        qtbot.mouseClick(view.viewport(), LEFT, pos=view.position_of(2, 2))
    with qtbot.waitSignal(view.clicked) as clicked:
        qtbot.mouseClick(view.viewport(), LEFT, pos=view.position_of(7, 4))
    assert picked.args == ["gdp"]
    assert clicked.args == pytest.approx([7, 4], abs=0.05)


def test_thousands_of_rows_scroll(view):
    def shown():
        return [shape.text for shape in view.drawing.shapes if isinstance(shape, TextLine) and "row" in shape.text]

    view.show_chart(Chart(Scale(0, 1), Scale.rows([f"row {n}" for n in range(5000)]), []))
    assert shown()[:2] == ["row 0", "row 1"]
    (bar,) = [bar for bar in view.findChildren(QScrollBar) if bar.isVisible()]
    bar.setValue(bar.maximum())
    assert shown()[-2:] == ["row 4998", "row 4999"]
