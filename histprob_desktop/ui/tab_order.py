"""Where the Tab key leads. Qt's own order is that of creation, which for lazily built panels is that of first use."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def next_stop(window: QWidget, regions: Sequence[QWidget], forward: bool) -> QWidget | None:
    """Goes through `regions` one by one, and within each in Qt's order."""
    current, stops = window.focusWidget(), []
    widget = window.nextInFocusChain()
    while widget is not None and widget is not window:
        if widget is current or _takes_tab(widget):
            stops.append(widget)
        widget = widget.nextInFocusChain()
    stops.sort(
        key=lambda stop: next((i for i, region in enumerate(regions) if region.isAncestorOf(stop)), len(regions))
    )
    if current not in stops:
        return stops[0] if stops else None
    return stops[(stops.index(current) + (1 if forward else -1)) % len(stops)]


def _takes_tab(widget: QWidget) -> bool:
    willing = bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus) and widget.focusProxy() is None
    return willing and widget.isVisible() and widget.isEnabled()
