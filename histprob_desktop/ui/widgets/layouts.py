"""Builds rows, columns, grids and stacks of widgets."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QStackedLayout,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)


@dataclass(frozen=True)
class Stretch:
    """Empty room that grows, in proportion to `factor`."""

    factor: int = 0


@dataclass(frozen=True)
class Space:
    """Empty room of a fixed size."""

    size: int


Item = QWidget | QLayout | Stretch | Space | tuple[QWidget | QLayout, int] | tuple[QWidget, int, Qt.AlignmentFlag]
"""A tuple adds a stretch factor, and perhaps an alignment."""
Margins = int | tuple[int, int, int, int] | None
"""One for all sides, or left, top, right and bottom. None leaves them to the style."""
_Box = TypeVar("_Box", bound=QBoxLayout)
_Stack = TypeVar("_Stack", QStackedLayout, QStackedWidget)


def hbox(*items: Item, parent: QWidget | None = None, margins: Margins = None, spacing: int = -1) -> QHBoxLayout:
    """Lays items out from left to right, as the layout of `parent` if there is one."""
    return _filled(QHBoxLayout() if parent is None else QHBoxLayout(parent), items, margins, spacing)


def vbox(*items: Item, parent: QWidget | None = None, margins: Margins = None, spacing: int = -1) -> QVBoxLayout:
    """Lays items out from top to bottom, as the layout of `parent` if there is one."""
    return _filled(QVBoxLayout() if parent is None else QVBoxLayout(parent), items, margins, spacing)


class Grid(QGridLayout):
    """A grid without margins, filled row by row. `stretch` gives each column's share of the spare width."""

    def __init__(self, parent: QWidget | None = None, *, row_spacing: int = -1, stretch: Iterable[int] = ()) -> None:
        super().__init__(parent)
        self.setContentsMargins(0, 0, 0, 0)
        self.setVerticalSpacing(row_spacing)
        for column, factor in enumerate(stretch):
            self.setColumnStretch(column, factor)

    def add_row(self, *widgets: QWidget) -> None:
        row = self.rowCount() if self.count() else 0
        for column, widget in enumerate(widgets):
            self.addWidget(widget, row, column)


def add_fields(form: QFormLayout, *fields: QWidget) -> None:
    """Adds a row for each field, labelled with its accessible name."""
    for field in fields:
        form.addRow(field.accessibleName(), field)


def container(layout: QLayout) -> QWidget:
    """Returns a new widget that holds `layout`."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def set_tab_order(*widgets: QWidget) -> None:
    for earlier, later in pairwise(widgets):
        QWidget.setTabOrder(earlier, later)


def stacked(stack: _Stack, *pages: QWidget) -> _Stack:
    """Adds pages to a stack, of which the first is then on show."""
    for page in pages:
        stack.addWidget(page)
    return stack


def scrolling(page: QWidget, *, sideways: bool = True) -> QScrollArea:
    """Returns a scroll area round `page`, which is not itself a stop for the Tab key."""
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if not sideways:
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(page)
    return area


def _filled(box: _Box, items: tuple[Item, ...], margins: Margins, spacing: int) -> _Box:
    if margins is not None:
        box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    box.setSpacing(spacing)
    for item in items:
        match item if isinstance(item, tuple) else (item, 0):
            case Stretch(factor), _:
                box.addStretch(factor)
            case Space(size), _:
                box.addSpacing(size)
            case QLayout() as layout, int(factor):
                box.addLayout(layout, factor)
            case QWidget() as widget, int(factor):
                box.addWidget(widget, factor)
            case QWidget() as widget, int(factor), Qt.AlignmentFlag() as alignment:
                box.addWidget(widget, factor, alignment)
            case _:
                raise TypeError(f"A layout cannot hold {item!r}.")
    return box
