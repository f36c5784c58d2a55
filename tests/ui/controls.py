"""What a user, or a screen reader, finds in a window."""

import traceback

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMainWindow,
    QRadioButton,
    QScrollArea,
    QScrollBar,
    QTabBar,
    QToolButton,
    QWidget,
)

from histprob_desktop.ui.widgets.labels import ElidedLabel

_WHOLES = (QComboBox, QAbstractSpinBox, QLineEdit, QTabBar, QAbstractScrollArea)
"""Controls whose children are only parts of them."""


def controls(window):
    """Everything in `window` that takes clicks or keys, whether or not it is on show."""
    found = []
    for child in window.children():
        if not isinstance(child, QWidget) or child.isWindow() or isinstance(child, (QScrollBar, QHeaderView)):
            continue
        if isinstance(child, _WHOLES) and not isinstance(child, QScrollArea):
            found.append(child)
            continue
        inner = controls(child)
        takes_keys = child.focusPolicy() != Qt.FocusPolicy.NoFocus and not isinstance(child, (QLabel, QScrollArea))
        found += inner or ([child] if takes_keys or isinstance(child, QAbstractButton) else [])
    return found


def spoken_name(control):
    return control.accessibleName() or (control.text() if isinstance(control, QAbstractButton) else "")


def describe(widget):
    """Enough to find it in the source."""
    owner = widget.parentWidget()
    while owner is not None and type(owner).__module__.startswith("PySide6"):
        owner = owner.parentWidget()
    return f"{type(widget).__name__} “{spoken_name(widget)[:40]}” in {type(owner).__name__}"


def nameless(found):
    """Those with no name of their own, and no label that speaks for them."""
    return sorted(
        describe(control)
        for control in found
        if not spoken_name(control).strip()
        and not any(label.buddy() is control for label in control.parentWidget().findChildren(QLabel))
    )


def clipped(window):
    """Describes each label and button on show in `window` that has too little room for its text."""
    for _ in range(4):
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    shown = [each for each in window.findChildren(QWidget) if each.isVisible() and each.window() is window]
    return [
        f"{describe(each)}: “{each.text()[:60]}”, at {each.geometry().getRect()} in {window.size().toTuple()}"
        for each in shown
        if isinstance(each, QLabel | QAbstractButton) and each.text() and _is_clipped(each)
    ]


def _is_clipped(widget):
    if isinstance(widget, ElidedLabel):
        return False
    room, child = widget.rect(), widget
    # What a scroll area hides can be scrolled to.
    while not child.isWindow() and not isinstance(child.parentWidget().parentWidget(), QAbstractScrollArea):
        child = child.parentWidget()
        room &= child.rect().translated(-widget.mapTo(child, QPoint()))
    if isinstance(widget, QAbstractButton):
        if isinstance(widget, QToolButton) and not widget.icon().isNull():
            return False
        needed = widget.fontMetrics().size(Qt.TextFlag.TextShowMnemonic, widget.text())
        indicator = 19 * isinstance(widget, QCheckBox | QRadioButton)
        return needed.width() + indicator > room.width() or needed.height() > room.height()
    if widget.wordWrap():
        return widget.heightForWidth(widget.width()) > room.height() or room.width() < widget.width()
    return widget.sizeHint().width() > room.width() or widget.sizeHint().height() > room.height()


def cells(view: QAbstractItemView):
    """The first rows of `view`, as text."""
    model = view.model()
    if model is None:
        return []
    rows = []
    for row in range(min(model.rowCount(), 30)):
        index, texts = model.index(row, 0), []
        while index.isValid() and len(texts) < 12:
            texts.append(str(index.data()))
            index = index.siblingAtColumn(len(texts))
        rows.append(texts)
    return rows


class StrayWatch(QObject):
    """Notes each widget that is shown, however briefly, as a window of its own."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def __enter__(self):
        QApplication.instance().installEventFilter(self)
        return self

    def __exit__(self, *_):
        QApplication.instance().removeEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Show and isinstance(watched, QWidget):
            orphan = watched.windowType() == Qt.WindowType.Window and watched.parentWidget() is None
            if orphan and not isinstance(watched, QMainWindow):
                self.seen.append(f"{describe(watched)}, shown by\n{traceback.format_stack(limit=2)[0]}")
        return False
