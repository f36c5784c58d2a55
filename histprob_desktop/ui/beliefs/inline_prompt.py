"""Shows a question or a warning, with its answers as buttons."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from histprob_desktop.analysis.elicitation.form_input import InputAnswer, InputQuestion
from histprob_desktop.ui.theme import set_role
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.flow_row import discard
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import hbox


class Prompt(QWidget):
    """Shows a message and its buttons, and hides while it has nothing to say."""

    def __init__(self) -> None:
        super().__init__()
        card = set_role(QFrame(), "notice")
        hbox(card, parent=self, margins=0)
        self.message = PlainLabel(wrap=True)
        self.message.setMinimumWidth(120)
        self.buttons: list[QPushButton] = []
        self._actions: list[Callable[[], object]] = []
        self._row = hbox((self.message, 1), parent=card, margins=(10, 5, 6, 5))
        self.hide()

    def say(self, text: str, actions: Sequence[tuple[str, Callable[[], object]]] = ()) -> None:
        """Shows a message. Unchanged buttons are kept, since a click on one may be what ended a field's edit."""
        self._actions = [act for _, act in actions]
        if [made.accessibleName() for made in self.buttons] != [label for label, _ in actions]:
            discard(self.buttons)
            self.buttons = [button(label, partial(self._act, i), "fix") for i, (label, _) in enumerate(actions)]
            for made, (label, _) in zip(self.buttons, actions, strict=True):
                made.setAccessibleName(label)
                self._row.addWidget(made, 0, Qt.AlignmentFlag.AlignVCenter)
        if text and text != self.message.text():
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))
        self.message.setText(text)
        self.setVisible(bool(text))

    def ask(self, query: InputQuestion, on_answer: Callable[[InputAnswer], object]) -> None:
        self.say(query.message, [(answer.label, partial(on_answer, answer)) for answer in query.answers])

    def _act(self, index: int) -> None:
        self._actions[index]()
