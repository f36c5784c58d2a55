"""Random but plausible uses of any control, sent through the window system as a mouse and keyboard would send them.

Each gesture is a generator of single inputs, since any click may open a dialog and not return until it is answered.
"""

from functools import partial

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QMenuBar,
    QPlainTextEdit,
    QScrollArea,
    QTabBar,
    QTableView,
)
from shiboken6 import isValid

from histprob_desktop.ui.charts.chart_view import ChartView

Key, Modifier, Button = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton
PLAIN, CONTROL, SHIFT = Modifier.NoModifier, Modifier.ControlModifier, Modifier.ShiftModifier

NUMBERS = ("0", "1", "2", "3", "7", "12", "40", "100", "250", "0.3", "0.8", "-0.5", "25%", "90%", "5M", "1 in 20")
FORMULAS = (
    *("40 to 100", "pert(1, 2, 4)", "uniform(0, 1)", "normal(10, 2)", "lognormal(2, 9)", "chance(0.5)", "poisson(3)"),
    *("either(1, 2, 3)", "{}", "{} * 2", "{} + {}", "{} / {}", "{} > 3", "sum({})", "{}[1]", "{}[100 CE]", "log({})"),
)
WORDS = ("grain", "Italy", "b c", "100 CE", "50 BCE", "2nd century CE", "{}")
BROKEN = ("pert(", "pert(3, 2, 1)", "1/0", "40-100", "1,5", "1e400", "1e300", "nan", "-", ")", '"', "{}.", "if", "sum")
AWKWARD = (
    *("<i>x</i>", "R&D", "=1+1", "", " ", "$x$", "a<b", "%s {0}", "[*]", "../x", "Ἀθῆναι 東京 🏺", "²", "1e-320"),
    *("long " * 600, "x" * 3000, "9" * 400, "two\nlines", "a\t1\t2\nb\t3\t4\n", "c\t" * 30),
)
KEYS = (
    *((key, PLAIN) for key in (Key.Key_Return, Key.Key_Escape, Key.Key_Delete, Key.Key_Backspace, Key.Key_Space)),
    *((key, PLAIN) for key in (Key.Key_Tab, Key.Key_F2, Key.Key_Home, Key.Key_End, Key.Key_PageDown)),
    *((key, held) for key in (Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right) for held in (PLAIN, SHIFT)),
    *((key, Modifier.AltModifier) for key in (Key.Key_Up, Key.Key_Down)),
    *((key, CONTROL) for key in (Key.Key_A, Key.Key_C, Key.Key_D, Key.Key_V, Key.Key_X, Key.Key_Z)),
)


def key(code, held=PLAIN):
    def press():
        if window := QApplication.focusWindow():
            QTest.keyClick(window, code, held)

    return press


def mouse(send, widget, point, *how):
    def use():
        if isValid(widget) and widget.isVisible():
            window = widget.window()
            send(window.windowHandle(), *how, widget.mapTo(window, point))

    return use


def click(widget, point, held=PLAIN):
    # Apart, so that the window's own timers and the worker's news can come between them.
    yield mouse(QTest.mousePress, widget, point, Button.LeftButton, held)
    window = widget.window() if isValid(widget) else None
    if window is not None and window.isVisible():
        yield mouse(QTest.mouseRelease, window, widget.mapTo(window, point), Button.LeftButton, held)


class Hand:
    """`names()` gives what a formula could mention, and `note(text)` is told what is typed or chosen."""

    def __init__(self, chooser, names, note):
        self._chooser, self._names, self._note = chooser, names, note

    def use(self, control):
        area = control.parentWidget()
        while area is not None:
            if isinstance(area, QScrollArea):
                area.ensureWidgetVisible(control)
            area = area.parentWidget()
        if isinstance(control, (QMenu, QMenuBar)):
            return self._choose(control)
        if isinstance(control, QAbstractButton):
            return click(control, QPoint(min(10, control.width() // 2), control.height() // 2))
        if isinstance(control, QTabBar):
            return click(control, control.tabRect(self._chooser.randrange(max(control.count(), 1))).center())
        if isinstance(control, QComboBox) and not (control.isEditable() and self._chance(0.6)):
            return click(control, QPoint(control.width() - 8, control.height() // 2))
        if isinstance(control, (QLineEdit, QPlainTextEdit, QAbstractSpinBox, QComboBox)):
            return self._fill(control)
        return self._use_cells(control) if isinstance(control, QAbstractItemView) else self._use_surface(control)

    def any_key(self):
        code, held = self._chooser.choice(KEYS)
        self._note(f"{held.name} {code.name}")
        yield key(code, held)

    def enter(self, text):
        self._note(repr(text[:40]))
        if not text:
            yield key(Key.Key_Delete)
        elif len(text) < 20 and text.isascii() and text.isprintable():
            yield from map(key, text)
        else:
            QApplication.clipboard().setText(text)
            yield key(Key.Key_V, CONTROL)

    def _chance(self, share):
        return self._chooser.random() < share

    def _text(self, like=""):
        """More often a number where a number stands."""
        weights = (12 if like[:1].isdigit() else 4, 4, 2, 1, 2)
        text = self._chooser.choice(self._chooser.choices((NUMBERS, FORMULAS, WORDS, BROKEN, AWKWARD), weights)[0])
        while "{}" in text:
            text = text.replace("{}", self._chooser.choice(self._names() or ["x"]), 1)
        return text

    def _point(self, rect):
        return rect.topLeft() + QPoint(*(self._chooser.randrange(max(n, 1)) for n in (rect.width(), rect.height())))

    def _choose(self, menu):
        offered = [each for each in menu.actions() if each.isEnabled() and each.isVisible() and each.text()]
        if not (offered := [each for each in offered if each.text() != "&Quit"]):
            yield key(Key.Key_Escape)
            return
        action = self._chooser.choice(offered)
        self._note(action.text())
        if isinstance(menu, QMenuBar):
            yield from click(menu, menu.actionGeometry(action).center())
        else:
            menu.setActiveAction(action)
            if QApplication.activePopupWidget() is menu:
                yield key(Key.Key_Return)

    def _fill(self, field):
        like = field.text() if isinstance(field, (QLineEdit, QAbstractSpinBox)) else ""
        yield from click(field, QPoint(8, min(12, field.height() // 2)))
        if self._chance(0.85):
            yield key(Key.Key_A, CONTROL)
        yield from self._type(like)

    def _type(self, like):
        yield from self.enter(self._text(like))
        if ending := self._chooser.choice((Key.Key_Return, Key.Key_Tab, Key.Key_Tab, None)):
            self._note(ending.name)
            yield key(ending)

    def _use_cells(self, view):
        surface = view.viewport()
        if isinstance(view, QTableView) and self._chance(0.1):
            header = self._chooser.choice((view.horizontalHeader(), view.verticalHeader()))
            self._note("header")
            yield from self._use_surface(header)
            return
        points = [self._point(surface.rect()) for _ in range(12)]
        point = next((point for point in points if view.indexAt(point).isValid()), points[0])
        index = view.indexAt(point)
        like = str(index.data() or "")
        self._note(f"cell {index.row()}, {index.column()}")
        yield from click(surface, point, self._chooser.choice((PLAIN,) * 6 + (SHIFT, CONTROL)))
        if not isValid(view) or view.window().windowType() == Qt.WindowType.Popup:
            return
        match self._chooser.randrange(7):
            case 0:
                yield mouse(QTest.mouseDClick, surface, point, Button.LeftButton, PLAIN)
            case 1 | 2:
                yield from self._type(like)
            case 3:
                yield from self.any_key()
            case 4:
                yield from self._ask(surface, point)

    def _use_surface(self, widget):
        """A chart, a slider, or anything else that is clicked and dragged."""
        surface = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
        start = self._point(surface.rect())
        drawing = widget.drawing if isinstance(widget, ChartView) else None
        spots = [spot.rect for spot in drawing.hit_regions if spot.key] if drawing else []
        if spots and self._chance(0.7):
            rect = self._chooser.choice(spots)
            centre = QRect(int(rect.left), int(rect.top), int(rect.width), int(rect.height)).center()
            start = centre if surface.rect().contains(centre) else start
        way = self._chooser.choice(("click", "drag", "drag", "key", "ask"))
        self._note(f"{way} at {start.toTuple()}")
        if way == "drag":
            yield mouse(QTest.mousePress, surface, start, Button.LeftButton, PLAIN)
            window = surface.window()
            for _ in range(3):
                start = self._point(surface.rect().adjusted(-30, -30, 30, 30)) if isValid(surface) else start
                yield mouse(QTest.mouseMove, surface, start)
            end = surface.mapTo(window, start) if isValid(surface) and isValid(window) else start
            yield mouse(QTest.mouseRelease, window, end, Button.LeftButton, PLAIN)
        elif way == "ask":
            yield from self._ask(surface, start)
        else:
            yield from click(surface, start)
            if way == "key":
                yield from self.any_key()

    def _ask(self, surface, point):
        """For the tooltip, and then for the context menu."""
        self._note("context menu")
        place = surface.mapToGlobal(point)
        yield partial(QApplication.sendEvent, surface, QHelpEvent(QHelpEvent.Type.ToolTip, point, place))
        if isValid(surface):
            event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, place)
            yield partial(QApplication.sendEvent, surface, event)
