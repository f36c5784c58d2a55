"""The manual's window: contents, search, and the page."""

import re

from PySide6.QtCore import QPoint, QRect, QSize, Qt, QTimer, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from histprob_desktop.resource_paths import DOCS
from histprob_desktop.ui import theme
from histprob_desktop.ui.help import manual_content
from histprob_desktop.ui.help.manual_page_view import ManualPageView
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.labels import accessible
from histprob_desktop.ui.widgets.layouts import hbox, vbox

_SEARCH = "?"
"""An address is a page, perhaps with `#` and an anchor, or this mark and what to search for."""
_PAGE = Qt.ItemDataRole.UserRole


def show_help(page: str, parent: QWidget) -> "HelpViewer":
    """Opens the manual at `page`. Each window has its own viewer, since a modal dialog blocks all others."""
    owner = parent.window()
    viewer = owner.findChild(HelpViewer, options=Qt.FindChildOption.FindDirectChildrenOnly) or HelpViewer(owner)
    viewer.show()
    viewer.open(page)
    viewer.raise_()
    viewer.activateWindow()
    return viewer


class HelpViewer(QWidget):
    """Shows the manual in a window, with its contents, search and history."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("HistProb manual")
        self.address = ""
        self._earlier: list[tuple[str, int]] = []
        self._later: list[tuple[str, int]] = []
        self.search = accessible(QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True), "Search")
        self.search.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.contents = theme.set_role(accessible(QListWidget(), "Contents"), "flat")
        self.page = ManualPageView()
        self.back = button("‹ Back", lambda: self._step(self._earlier, self._later))
        self.forward = button("Forward ›", lambda: self._step(self._later, self._earlier))
        self.listing = button("Contents", self._fit, tip="Hide the contents for a narrow window beside your work")
        self.listing.setCheckable(True)
        self.listing.setChecked(True)
        self._pause = QTimer(self, singleShot=True, interval=200)
        self._list_contents()
        self._lay_out()
        self._fit()
        self._pause.timeout.connect(self._search)
        self.search.textEdited.connect(lambda: self._pause.start())
        self.search.returnPressed.connect(self._open_best)
        self.contents.currentItemChanged.connect(self._choose)
        self.page.anchorClicked.connect(self._follow)
        theme.notifier().changed.connect(self._recolour)
        self.back.setShortcut(QKeySequence.StandardKey.Back)
        self.forward.setShortcut(QKeySequence.StandardKey.Forward)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)
        self.page.setFocus()

    def open(self, address: str) -> None:
        refining = address.startswith(_SEARCH) and self.address.startswith(_SEARCH)
        if self.address and address != self.address and not refining:
            self._earlier.append(self._place())
            self._later.clear()
        self._show(address)

    def _lay_out(self) -> None:
        bar = hbox(self.listing, self.back, self.forward, self.search)
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 28)
        vbox(bar, hbox(self.contents, (self.page, 1)), parent=self, margins=theme.SPACING)

    def _fit(self) -> None:
        """Places the window at the screen's right edge. Without its contents it is narrow, to leave room for work."""
        wide, room = self.listing.isChecked(), self.screen().availableGeometry().adjusted(8, 40, -8, -16)
        self.contents.setVisible(wide)
        size = room.size().boundedTo(QSize(1000 if wide else 460, 820))
        self.setGeometry(QRect(QPoint(room.right() - size.width(), room.top()), size))

    def _list_contents(self) -> None:
        self.contents.setStyleSheet("QListWidget { background: transparent; } QListWidget::item { padding: 2px 4px; }")
        QListWidgetItem("Overview", self.contents).setData(_PAGE, manual_content.CONTENTS)
        bold = self.contents.font()
        bold.setBold(True)
        for heading, titles in manual_content.contents().items():
            item = QListWidgetItem(heading, self.contents)
            item.setFlags(Qt.ItemFlag.NoItemFlags)
            item.setFont(bold)
            item.setTextAlignment(Qt.AlignmentFlag.AlignBottom)
            item.setSizeHint(QSize(0, 2 * self.contents.fontMetrics().height()))
            for page, title in titles.items():
                QListWidgetItem(title, self.contents).setData(_PAGE, page)

    def _items(self) -> list[QListWidgetItem]:
        return [self.contents.item(row) for row in range(self.contents.count())]

    def _place(self) -> tuple[str, int]:
        return self.address, self.page.verticalScrollBar().value()

    def _show(self, address: str, position: int | None = None) -> None:
        self.address = address
        page, _, anchor = address.partition("#")
        self.page.show_markdown(
            _search_results(address[1:]) if address.startswith(_SEARCH) else manual_content.source(page)
        )
        if position is not None:
            self.page.scroll_to(position)
        elif anchor:
            self.page.go_to(anchor)
        self.back.setEnabled(bool(self._earlier))
        self.forward.setEnabled(bool(self._later))
        pages = [item.data(_PAGE) for item in self._items()]
        self.contents.setCurrentRow(pages.index(page) if page in pages else -1)
        for item in self._items():
            if not item.data(_PAGE):
                item.setForeground(QColor(theme.colours().muted))

    def _recolour(self) -> None:
        self._show(*self._place())

    def _step(self, source: list[tuple[str, int]], other: list[tuple[str, int]]) -> None:
        other.append(self._place())
        self._show(*source.pop())

    def _choose(self, item: QListWidgetItem | None) -> None:
        if item and item.data(_PAGE) not in (None, self.address.partition("#")[0]):
            self.open(item.data(_PAGE))

    def _follow(self, link: QUrl) -> None:
        page = link.path().removesuffix(".md") or self.address.partition("#")[0]
        if link.isRelative() and page in manual_content.pages():
            self.open(f"{page}#{link.fragment()}" if link.hasFragment() else page)
        else:
            QDesktopServices.openUrl(QUrl.fromLocalFile(DOCS / f"{manual_content.CONTENTS}.md").resolved(link))

    def _search(self) -> None:
        if query := self.search.text().strip():
            self.open(_SEARCH + query)
        elif self.address.startswith(_SEARCH):
            self.back.click()

    def _open_best(self) -> None:
        self._pause.stop()
        self._search()
        if self.search.text().strip() and (found := manual_content.search(self.search.text())):
            self.open(found[0].address)


def _search_results(query: str) -> str:
    """Returns the search results as Markdown."""
    found = manual_content.search(query)
    lines = [f"# Search for “{_escaped(query)}”"]
    if not found:
        lines.append(
            f"No page has all these words. Try fewer, or look through the [contents]({manual_content.CONTENTS}.md)."
        )
    for section in found:
        title = " › ".join(dict.fromkeys((section.page_title, section.heading)))
        link = f"{section.page}.md#{manual_content.anchor(section.heading)}"
        lines.append(f"[**{_escaped(title)}**]({link})\u2028{_escaped(manual_content.excerpt(section, query))}")
    return "\n\n".join(lines)


def _escaped(text: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
