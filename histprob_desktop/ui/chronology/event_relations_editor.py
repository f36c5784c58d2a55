"""The list of statements that relate one event to another."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QScrollArea, QSpinBox, QWidget

from histprob_desktop.document.chronology_template import EventRelation, Moment
from histprob_desktop.problems import UserError
from histprob_desktop.ui.widgets.buttons import button, icon_button
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import Stretch, container, hbox, vbox

_RELATIONS = ("before", "at least", "at most", "between", "during")
_SHOWN_ROWS = 3


class RelationRow(QWidget):
    """Reads as a sentence, such as "A is at least 20 years before B"."""

    changed = Signal()
    removed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.subject, self.first = ValueComboBox("Event"), ValueComboBox("Other event")
        self.last, self.phase = ValueComboBox("Third event"), ValueComboBox("Phase")
        self.relation = ValueComboBox("Relation", [(each, f"is {each}") for each in _RELATIONS])
        self.years = accessible(QSpinBox(maximum=1_000_000, value=10), "Years")
        self._before, self._and = PlainLabel("years before"), PlainLabel("and")
        layout = hbox(parent=self, margins=0)
        growing = self.subject, self.first, self.last, self.phase
        for widget in (self.subject, self.relation, self.years, self._before, self.first, self._and, *growing[2:]):
            layout.addWidget(widget, widget in growing)
        layout.addWidget(icon_button("delete", "Remove this statement", lambda: self.removed.emit(self)))
        for box in (*growing, self.relation):
            box.chosen.connect(self._change)
        self.years.valueChanged.connect(self._change)
        self._show_fields()

    def offer(self, moments: Mapping[Moment, str], phases: Sequence[str]) -> None:
        """Keeps each choice by its words, since the events' numbers change as they are moved."""
        choices = [(None, "Choose…"), *moments.items()]
        for box in (self.subject, self.first, self.last, self.phase):
            chosen = box.currentText()
            box.offer([(None, "Choose a phase…"), *zip(phases, phases, strict=True)] if box is self.phase else choices)
            if box.currentText() != chosen:
                box.setCurrentIndex(max(box.findText(chosen), 0))

    def link(self) -> EventRelation:
        relation, first, last = self.relation.value, self.first.value, self.last.value
        if relation == "during" and self.phase.count() == 1:
            raise UserError("There are no phases. For a reign or the like, choose “is between” and its two ends.")
        if relation == "during":
            first, last = (self.phase.value and Moment(end, self.phase.value) for end in ("start", "end"))
        elif relation != "between":
            last = first
        if not (self.subject.value and first and last):
            raise UserError("Finish the statement below, or remove it.")
        return EventRelation(self.subject.value, relation, first, last, self.years.value())

    @Slot()
    def _change(self) -> None:
        self._show_fields()
        self.changed.emit()

    def _show_fields(self) -> None:
        relation = self.relation.value
        for widget in (self.years, self._before):
            widget.setVisible(relation in ("at least", "at most"))
        for part in (self._and, self.last):
            part.setVisible(relation == "between")
        self.first.setVisible(relation != "during")
        self.phase.setVisible(relation == "during")


class RelationsEditor(QWidget):
    """Holds any number of statements, under a button that adds one."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[RelationRow] = []
        self._offered: tuple[Mapping[Moment, str], Sequence[str]] = {}, ()
        self.add_button = button("Add a statement: before, so many years apart, during…", self.add, "link")
        self._column = vbox(margins=0)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setWidget(container(self._column))
        vbox(self._scroll, hbox(self.add_button, Stretch()), parent=self, margins=0)
        self._scroll.hide()
        bar = self._scroll.verticalScrollBar()
        bar.rangeChanged.connect(lambda _, most: bar.setValue(most))

    def offer(self, moments: Mapping[Moment, str], phases: Sequence[str]) -> None:
        self._offered = moments, phases
        for row in self.rows:
            row.offer(moments, phases)

    def links(self) -> tuple[EventRelation, ...]:
        return tuple(row.link() for row in self.rows)

    def add(self) -> RelationRow:
        row = RelationRow()
        row.offer(*self._offered)
        row.changed.connect(self.changed)
        row.removed.connect(self._remove)
        self.rows.append(row)
        self._column.addWidget(row)
        self._fit()
        row.subject.setFocus()
        return row

    @Slot(object)
    def _remove(self, row: RelationRow) -> None:
        self.rows.remove(row)
        self.add_button.setFocus()
        row.hide()
        row.deleteLater()
        self._fit()

    def _fit(self) -> None:
        self._scroll.setVisible(bool(self.rows))
        pitch = self.rows[0].sizeHint().height() + self._column.spacing() if self.rows else 0
        self._scroll.setFixedHeight(pitch * min(len(self.rows), _SHOWN_ROWS))
        self.changed.emit()
