"""Lays fields out side by side, each under a caption."""

from collections.abc import Mapping
from typing import cast

from PySide6.QtWidgets import QGridLayout, QWidget

from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import Grid


def captioned_row(*fields: tuple[QWidget, int]) -> QGridLayout:
    """Lays fields out side by side, each with its stretch, under their accessible names."""
    grid = Grid(row_spacing=2, stretch=[stretch for _, stretch in fields])
    grid.add_row(*(PlainLabel(field.accessibleName(), "muted") for field, _ in fields))
    grid.add_row(*(field for field, _ in fields))
    return grid


def show_captioned(grid: QGridLayout, wanted: Mapping[QWidget, bool]) -> None:
    """Shows or hides fields of a `captioned_row`, with their captions and their share of the width."""
    for field, shown in wanted.items():
        column = cast(tuple[int, ...], grid.getItemPosition(grid.indexOf(field)))[1]
        for item in (grid.itemAtPosition(0, column), grid.itemAtPosition(1, column)):
            if item and (widget := item.widget()):
                widget.setVisible(shown)
        grid.setColumnStretch(column, 4 * shown)
