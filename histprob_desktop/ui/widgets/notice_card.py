"""Shows a notice in a card, with buttons for what can be done about it."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QFrame

from histprob_desktop.ui.theme import Role, set_role
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.flow_row import FlowRow
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import vbox

CardAction = tuple[str, Callable[[], object]]


def notice_card(text: str, offers: Sequence[CardAction] = (), role: Role = "notice") -> QFrame:
    made = set_role(QFrame(), role)
    layout = vbox(PlainLabel(text, wrap=True), parent=made, margins=(10, 6, 10, 6), spacing=5)
    if offers:
        layout.addWidget(FlowRow(button(label, act, "fix") for label, act in offers))
    return made
