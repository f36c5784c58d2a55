"""Shows the welcome dialog, which starts from the user's question or from recent work."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QModelIndex, QSettings, Qt, Signal, SignalInstance
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QDialog, QHBoxLayout, QMenu, QPushButton, QVBoxLayout, QWidget

from histprob_desktop.document.examples import Example
from histprob_desktop.ui.files.dialog_layout import EntryList
from histprob_desktop.ui.theme import MARGIN, SPACING, icon
from histprob_desktop.ui.widgets.buttons import Button, button
from histprob_desktop.ui.widgets.fit_to_screen import fit_to_screen
from histprob_desktop.ui.widgets.labels import PlainLabel, caption
from histprob_desktop.ui.widgets.layouts import Stretch, hbox, set_tab_order, vbox
from histprob_desktop.ui.widgets.menu_actions import add_action

_SHOWN = "files/welcome"


def is_wanted() -> bool:
    return bool(QSettings().value(_SHOWN, True, bool))


class _Task(NamedTuple):
    title: str
    question: str
    command: str
    """The name of its action in the Model menu."""
    example: str


TASKS = (
    _Task("Estimate a quantity", "How many people lived there? How large was the economy?", "guide", "roman-gdp"),
    _Task("Weigh evidence", "Is the will genuine? Which account is the likelier?", "question", "disputed-will"),
    _Task("Fit a trend", "How fast did prices rise, and what of a year with no record?", "fit_trend", "price-trend"),
    _Task("Date a sequence", "When did each happen, if I know which came first?", "order", "kings-and-strata"),
    _Task("Chart finds", "How many loosely dated finds belong to each period?", "finds", "dated-pottery"),
)


class WelcomeDialog(QDialog):
    """Offers five kinds of question, each with an example, and the recent projects."""

    task_chosen = Signal(str)
    """With a task's command, or nothing for a blank project."""
    example_chosen = Signal(object)
    path_chosen = Signal(object)
    browse_chosen = Signal()

    def __init__(self, examples: list[Example], recent: list[Path], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Welcome")
        self.tasks = EntryList("What do you want to do?")
        self.links: list[QPushButton] = []
        by_name = {example.path.stem: example for example in examples}
        for row, task in enumerate(TASKS):
            self.tasks.add(task.title, task.question)
            self.tasks.setItemWidget(self.tasks.item(row), self._example_link(by_name[task.example]))
        self.tasks.setFixedHeight(len(TASKS) * self.tasks.sizeHintForRow(0) + 2 * self.tasks.frameWidth() + 2)
        self.recent = EntryList("Carry on with", Qt.TextElideMode.ElideMiddle)
        self.recent.setFixedHeight(self.tasks.height())
        for path in recent:
            self.recent.add(path.stem, str(path.parent))
        self.blank = button("Start a blank project", partial(self._choose, self.task_chosen, ""))
        self.browse = button("Open a project…", self._browse)
        self.examples = Button("All examples")
        menu = QMenu(self.examples)
        for example in examples:
            add_action(menu, caption(example.title), partial(self._choose, self.example_chosen, example))
        self.examples.setMenu(menu)
        self.again = QCheckBox("Show this when HistProb starts")
        self.again.setChecked(is_wanted())
        self.again.toggled.connect(lambda wanted: QSettings().setValue(_SHOWN, wanted))

        lists = hbox((self._column(self.tasks, [task.command for task in TASKS], self.task_chosen), 2), spacing=MARGIN)
        if recent:
            lists.addLayout(self._column(self.recent, recent, self.path_chosen), 1)
        foot = hbox((self.again, 1), self.examples, self.browse, self.blank)
        vbox(_heading(), lists, Stretch(), foot, parent=self, margins=2 * MARGIN, spacing=MARGIN + 4)
        stops = [self.tasks, *self.links, *[self.recent] * bool(recent), self.again, self.examples, self.browse]
        set_tab_order(*stops, self.blank)
        fit_to_screen(self, 940 if recent else 720, 480)
        # Enter does what stands out.
        first = self.recent if recent else self.tasks
        first.setCurrentRow(0)
        first.setFocus()

    def _example_link(self, example: Example) -> QWidget:
        """Returns a clear overlay for a task's row, with a link at its right end."""
        link = button("See an example", partial(self._choose, self.example_chosen, example), "link", example.summary)
        link.setAccessibleName(f"Open the example {example.title}")
        self.links.append(link)
        overlay = QWidget()
        overlay.setMouseTracking(True)
        hbox((link, 0, Qt.AlignmentFlag.AlignRight), parent=overlay, margins=(0, 0, MARGIN, 0))
        return overlay

    def _choose(self, chosen: SignalInstance, value: object) -> None:
        self.accept()
        chosen.emit(value)

    def _column(self, entries: EntryList, values: list[Any], chosen: SignalInstance) -> QVBoxLayout:
        def choose(index: QModelIndex) -> None:
            if index.isValid():
                self._choose(chosen, values[index.row()])

        entries.clicked.connect(choose)
        # Not `activated`, which macOS does not send for these keys.
        keys = QShortcut(entries)
        keys.setKeys([QKeySequence(key) for key in ("Return", "Enter")])
        keys.setContext(Qt.ShortcutContext.WidgetShortcut)
        keys.activated.connect(lambda: choose(entries.currentIndex()))
        entries.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        return vbox(PlainLabel(entries.accessibleName(), "heading"), entries, spacing=SPACING)

    def _browse(self) -> None:
        self.accept()
        self.browse_chosen.emit()


def _heading() -> QHBoxLayout:
    badge = PlainLabel()
    badge.setPixmap(icon("histprob").pixmap(56))
    purpose = "Say what you know and how unsure you are, and see the whole range of answers that follows."
    words = vbox(PlainLabel("Welcome to HistProb", "title"), PlainLabel(purpose, "muted", wrap=True), spacing=2)
    return hbox(badge, (words, 1))
