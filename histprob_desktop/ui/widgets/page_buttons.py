"""Provides a row of exclusive buttons that chooses among pages within a tab."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal, Slot
from PySide6.QtWidgets import QButtonGroup, QPushButton

from histprob_desktop.ui.widgets.flow_row import GAP, FlowRow
from histprob_desktop.ui.widgets.labels import caption, tooltip


class PageButtons(FlowRow):
    """Shows one button for each page, of which exactly one is down."""

    chosen = Signal(int)

    def __init__(self, titles: Sequence[str], tips: Sequence[str] = ()) -> None:
        buttons = [QPushButton(caption(title)) for title in titles]
        super().__init__(buttons)
        self.buttons = buttons
        self._group = QButtonGroup(self)
        for index, made in enumerate(buttons):
            made.setCheckable(True)
            made.setAutoExclusive(True)
            made.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            self._group.addButton(made, index)
        for made, tip in zip(buttons, tips, strict=False):
            made.setToolTip(tooltip(tip))
        self._group.idToggled.connect(self._toggle)
        self.choose(0)

    def sizeHint(self) -> QSize:
        """Asks for one line, so that a widget beside the buttons gives way before they wrap."""
        sizes = [made.sizeHint() for made in self.buttons]
        return QSize(sum(size.width() + GAP for size in sizes), sizes[0].height())

    @property
    def index(self) -> int:
        return self._group.checkedId()

    def choose(self, index: int) -> None:
        self.buttons[index].setChecked(True)

    @Slot(int, bool)
    def _toggle(self, index: int, down: bool) -> None:
        """Keeps the focus on the button that is down, so that Tab stops there and the arrows move on, as with tabs."""
        self.buttons[index].setFocusPolicy(Qt.FocusPolicy.StrongFocus if down else Qt.FocusPolicy.ClickFocus)
        if down:
            if any(made.hasFocus() for made in self.buttons):
                self.buttons[index].setFocus()
            self.chosen.emit(index)
