"""Adds actions to menus."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt, Slot
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QMenu, QWidget

from histprob_desktop.ui.widgets.labels import tooltip


def add_action(
    menu: QMenu,
    text: str,
    act: Callable[[], object],
    *keys: str | QKeySequence.StandardKey,
    within: QWidget | None = None,
    tip: str = "",
    checkable: bool = False,
) -> QAction:
    """Adds an action, whose letter an & in `text` marks. With `within`, its `keys` need the focus in that widget."""
    action = menu.addAction(text)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.setCheckable(checkable)
    # Or macOS would move a project called "About Rome" to the application menu.
    action.setMenuRole(QAction.MenuRole.NoRole)
    action.triggered.connect(lambda: act())
    if tip:
        action.setToolTip(tooltip(tip))
        menu.setToolTipsVisible(True)
    if within:
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        within.addAction(action)
    return action


class ContextMenu(QMenu):
    """Opens on a right click in `view`, where its shortcuts also work. Most entries apply only while `enabled()`."""

    def __init__(self, view: QAbstractItemView, enabled: Callable[[], object]) -> None:
        super().__init__(view)
        self._view, self._enabled = view, enabled
        self._conditional: list[QAction] = []
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(self._pop_up)
        self.aboutToShow.connect(lambda: self._enable(bool(self._enabled())))
        # A disabled action would ignore its shortcut after the selection has changed.
        self.aboutToHide.connect(lambda: self._enable(True))

    def add(
        self, text: str, act: Callable[[], object], *keys: str | QKeySequence.StandardKey, always: bool = False
    ) -> None:
        if always:
            add_action(self, text, act, *keys, within=self._view)
        else:
            self._conditional.append(
                add_action(self, text, lambda: self._enabled() and act(), *keys, within=self._view)
            )

    def _enable(self, enabled: bool) -> None:
        for action in self._conditional:
            action.setEnabled(enabled)

    @Slot(QPoint)
    def _pop_up(self, position: QPoint) -> None:
        self.popup(self._view.viewport().mapToGlobal(position))
