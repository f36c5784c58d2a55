"""Defines the Tab order. Qt's own is the order of creation, which for lazily built panels is that of first use."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from histprob_desktop.ui.widgets.problem_box import ProblemBox


def next_tab_stop(window: QWidget, regions: Sequence[QWidget], forward: bool) -> QWidget | None:
    """Returns the widget that Tab reaches next: region by region, and within each region in Qt's order."""
    chain = _chain(window)
    boxes = [widget for widget in chain if isinstance(widget, ProblemBox)]

    def rank(stop: QWidget) -> tuple[int, int]:
        region = next((index for index, region in enumerate(regions) if region.isAncestorOf(stop)), len(regions))
        # Remedies are made late, but belong straight after the field that they mend.
        return region, chain[next((box for box in boxes if box.isAncestorOf(stop)), stop)]

    current = window.focusWidget()
    stops = sorted((widget for widget in chain if widget is current or _takes_tab(widget)), key=rank)
    if current not in stops:
        return stops[0] if stops else None
    return stops[(stops.index(current) + (1 if forward else -1)) % len(stops)]


def first_tab_stop(panel: QWidget) -> QWidget | None:
    return next((each for each in _chain(panel.window()) if panel.isAncestorOf(each) and _takes_tab(each)), None)


def _chain(window: QWidget) -> dict[QWidget, int]:
    chain: dict[QWidget, int] = {}
    widget = window.nextInFocusChain()
    while widget is not None and widget is not window:
        chain[widget] = len(chain)
        widget = widget.nextInFocusChain()
    return chain


def _takes_tab(widget: QWidget) -> bool:
    usable = widget.isVisible() and widget.isEnabled()
    return usable and bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus) and widget.focusProxy() is None
