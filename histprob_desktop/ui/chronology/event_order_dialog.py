"""The dialog that takes what is known of the order and phases of some events, and adds it to the model."""

from functools import partial
from typing import cast

from msgspec.structs import replace
from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QListWidget, QSpinBox, QWidget

from histprob_desktop.analysis.chronology_limit_suggestions import EventSurvey, survey_events
from histprob_desktop.document import edits
from histprob_desktop.document.chronology_events import DatedRows, NamedEvents
from histprob_desktop.document.chronology_template import ChronologySpec, Moment, add_chronology, phase_title
from histprob_desktop.document.date_outlier_template import OUTLIER_CHANCE
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.document.total_stock_curve_templates import AddedVariable
from histprob_desktop.io.importing.event_column_detection import likely_phase_column
from histprob_desktop.language.number_formatting import is_year, literal
from histprob_desktop.language.number_literals import read_number
from histprob_desktop.problems import UserError
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.chronology.event_relations_editor import RelationsEditor
from histprob_desktop.ui.chronology.event_source_fields import ColumnFields, NamedEventsGrid, add_row
from histprob_desktop.ui.chronology.timeline_preview import TimelinePreview
from histprob_desktop.ui.tables.import_dialog import import_table
from histprob_desktop.ui.tables.year_field import YEAR_UNITS, YearField
from histprob_desktop.ui.theme import SPACING
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.buttons import button, icon_button
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, section_heading, tooltip
from histprob_desktop.ui.widgets.layouts import Stretch, hbox, scrolling, vbox
from histprob_desktop.ui.widgets.message_boxes import ask
from histprob_desktop.ui.workspace import Workspace

_NONE, _ONE, _TYPED = "none", "one", "typed"
"""The choices of phases, besides the number of a column."""
_ONLY_PHASE = "the phase"
_ORDERS = {"": "Not known", "earliest first": "As listed, earliest first", "latest first": "As listed, latest first"}
_SUCCESSIONS = {"abut": "Follow with no gap", "follow": "Follow, perhaps after a gap", "overlap": "May overlap"}


def order_events(workspace: Workspace, parent: QWidget, table: int | None = None) -> "ChronologyDialog | None":
    """Returns a new dialog or, if the user prefers, the last one as it was filled in."""
    last = next((each for each in parent.window().findChildren(ChronologyDialog) if each.written), None)
    if last and (document := last.without_chronology()):
        question = f"Change “{last.name.text()}”, which you added last, or start another chronology?"
        choice = ask(parent, last.windowTitle(), question, ["Change it", "Start another"])
        if choice != "Start another":
            return last.reused_on(document) if choice else None
    return ChronologyDialog(workspace, parent, table)


class ChronologyDialog(Dialog):
    """Asks for the events and what is known of them, previews their timeline, and adds variables and observations."""

    help_page = "chronology"

    def __init__(self, workspace: Workspace, parent: QWidget, table: int | None = None) -> None:
        super().__init__(parent, "Order and phases", (1180, 670))
        self._workspace, self._dates = workspace, _single_dates(workspace)
        self._document = workspace.document
        """The project without this chronology."""
        self.written: tuple[Document, Document] | None = None
        """The project before and after the chronology was added."""
        self._survey: EventSurvey | None = None
        self._own_limits = self._own_order = self._adding = False
        tables = workspace.document.tables
        rows = [(at, f"The rows of {each.name}") for at, each in enumerate(tables)]
        self.source = ValueComboBox("Events", [*rows, (None, "Events that I name")])
        self.columns, self.named = ColumnFields(), NamedEventsGrid(self._dates)
        self.phases = ValueComboBox("Phases")
        self.phase_list = accessible(QListWidget(), "From the earliest")
        self.succession = ValueComboBox("The phases", _SUCCESSIONS.items())
        self.order = ValueComboBox("Order of the events", _ORDERS.items())
        self.gap = accessible(QSpinBox(maximum=1_000_000, prefix="at least ", suffix=" years"), "From each to the next")
        self.outliers = QCheckBox(f"Any date has a {OUTLIER_CHANCE} chance of being an outlier")
        self.first, self.last = YearField("All lie between"), YearField("The latest year")
        self.era = ValueComboBox("Show years as", YEAR_UNITS.items())
        self.name = accessible(QLineEdit(), "Name")
        self.preview, self.links = TimelinePreview(workspace), RelationsEditor()
        self.buttons = ButtonRow(self, help_page=self.help_page)
        self.ok = self.buttons.add_main("Add to the model", self._add)
        self._lay_out()
        self._job = Job(workspace, self, urgent=True, finished=self._receive_survey, failed=self._refuse)
        self._connect()
        self.source.choose(table if table is not None or not tables else len(tables) - 1)
        self._choose_source()
        (self.source if tables else self.named.grid).setFocus()

    def without_chronology(self) -> Document | None:
        """Returns the project less what this dialog added, or None if anything that it then held has changed."""
        assert self.written is not None
        (before, after), now = self.written, self._workspace.document
        lists = (after.variables, now.variables), (after.observations, now.observations)
        if now.tables != after.tables or any(each not in new for old, new in lists for each in old):
            return None
        variables, observations = (tuple(each for each in new if each not in old) for old, new in lists)
        variables, observations = before.variables + variables, before.observations + observations
        return replace(now, variables=variables, observations=observations, tables=before.tables)

    def reused_on(self, document: Document) -> "ChronologyDialog":
        self._document = document
        self.ok.setText("Change the model")
        # Or it would creep down the screen by the height of its frame.
        self.setAttribute(Qt.WidgetAttribute.WA_Moved, False)
        self._survey_events()
        return self

    def _lay_out(self) -> None:
        left = QWidget()
        self._form = form = QFormLayout()
        vbox(form, Stretch(1), parent=left, margins=0)
        form.setContentsMargins(0, 0, SPACING, 0)
        heading = hbox((PlainLabel("1. The events", "heading"), 1), button("Import a table…", self._import, "link"))
        form.addRow(heading)
        add_row(form, self.source)
        form.addRow(self.columns)
        form.addRow(self.named)
        form.addRow(section_heading("2. What you know"))
        self._ordering = accessible(QWidget(), self.phase_list.accessibleName())
        tools = vbox(
            icon_button("up", "Make the phase earlier", partial(self._move_phase, -1)),
            icon_button("down", "Make the phase later", partial(self._move_phase, 1)),
        )
        hbox(self.phase_list, tools, parent=self._ordering, margins=0)
        self._rows = {}
        for field in (self.phases, self._ordering, self.succession, self.order, self.gap):
            self._rows[field] = form.rowCount()
            add_row(form, field)
        form.addRow(self.outliers)
        self._rows[self.first] = form.rowCount()
        add_row(form, self.first, PlainLabel("and"), self.last)
        form.addRow(section_heading("3. The result"))
        for field in (self.era, self.name):
            add_row(form, field)
        line = self.fontMetrics().height() + 8
        self.phase_list.setFixedHeight(3 * line)
        self.named.setFixedHeight(8 * line)
        self.first.setToolTip(tooltip("Phases, open dates and undated events lie within these years. Keep them wide."))
        scroll = scrolling(left, sideways=False)
        scroll.setFixedWidth(max(left.minimumSizeHint().width() + 14, 56 * self.fontMetrics().horizontalAdvance("0")))
        body = hbox(scroll, (vbox((self.preview, 1), self.links), 1))
        vbox((body, 1), self.buttons, parent=self)

    def _connect(self) -> None:
        self.source.chosen.connect(self._choose_source)
        for signal in (self.columns.changed, self.named.changed, self.phases.chosen):
            signal.connect(self._survey_events)
        for signal in (self.succession.chosen, self.order.chosen, self.era.chosen, self.links.changed):
            signal.connect(self._refresh)
        for signal in (self.gap.valueChanged, self.outliers.clicked, self.name.textEdited):
            signal.connect(self._refresh)
        for field in (self.first, self.last):
            field.edited.connect(self._set_limits)

    @Slot()
    def _choose_source(self) -> None:
        document, index = self._document, self.source.value
        self._form.setRowVisible(self.columns, index is not None)
        self._form.setRowVisible(self.named, index is None)
        choices: list[tuple[int | str, str]] = [(_NONE, "None"), (_ONE, "All are in one phase")]
        likely: int | str = _TYPED
        if index is None:
            choices.append((_TYPED, "As typed above, if any"))
        else:
            self.columns.show_table(document, index)
            table = document.tables[index]
            choices += [(at, f"As in the column {each.label or each.name}") for at, each in enumerate(table.columns)]
            usual = _ONE if self.columns.kind.value == "radiocarbon" else _NONE
            likely = usual if (column := likely_phase_column(table)) is None else column
        self.phases.offer(choices)
        self.phases.choose(likely)
        if not self.name.isModified():
            self.name.setText(edits.fresh_name(document, "timeline"))
        self._own_limits = self._own_order = False
        self._survey_events()

    def _events(self) -> DatedRows | NamedEvents:
        phases = self.phases.value
        if self.source.value is not None:
            return self.columns.events(phases if isinstance(phases, int) else None)
        entries = self.named.events().entries
        return NamedEvents(entries if phases == _TYPED else tuple(entry._replace(phase="") for entry in entries))

    @Slot()
    def _survey_events(self) -> None:
        self._survey, document = None, self._document
        self._job.cancel()
        self.preview.view.set_stale(True)
        self._show_fields()
        try:
            events = self._events()
            events.listed(document)
        except UserError as error:
            self._refuse(error.message, error=False)
        else:
            self._job.start(partial(survey_events, document, events))

    @Slot(object)
    def _receive_survey(self, survey: EventSurvey) -> None:
        self._survey = survey
        if survey.limits and not self._own_limits:
            for field, year in zip((self.first, self.last), survey.limits, strict=True):
                field.show_text(literal(year, "year"))
        if not (self._own_order and set(self._listed_phases()) == set(survey.phases)):
            self.phase_list.clear()
            self.phase_list.addItems(survey.phases)
        self._refresh()
        if self._adding:
            self._add()

    @Slot(str)
    def _refuse(self, message: str, error: bool = True) -> None:
        self._adding = False
        self.ok.setEnabled(False)
        self.preview.say(message, error=error)

    def _listed_phases(self) -> tuple[str, ...]:
        return tuple(self.phase_list.item(row).text() for row in range(self.phase_list.count()))

    def _move_phase(self, by: int) -> None:
        row = self.phase_list.currentRow()
        if row >= 0 and 0 <= row + by < self.phase_list.count():
            self.phase_list.insertItem(row + by, self.phase_list.takeItem(row))
            self.phase_list.setCurrentRow(row + by)
            self._own_order = True
            self._refresh()

    @Slot()
    def _set_limits(self) -> None:
        self._own_limits = True
        self._refresh()

    def _show_fields(self) -> None:
        several = self.phase_list.count() > 1 and self.phases.value not in (_NONE, _ONE)
        self._form.setRowVisible(self._rows[self._ordering], several and self.succession.value != "overlap")
        self._form.setRowVisible(self._rows[self.succession], several)
        self._form.setRowVisible(self._rows[self.gap], bool(self.order.value))

    def _build(self) -> AddedVariable:
        document, events = self._document, self._events()
        phases = (_ONLY_PHASE,) if self.phases.value == _ONE else self._listed_phases()
        listed = events.listed(document)
        any_open = isinstance(events, NamedEvents) and events.any_open(document)
        needs_limits = bool(phases) or any_open or not all(event.dated for event in listed)
        self._form.setRowVisible(self._rows[self.first], needs_limits)
        taken = {entry.variable for entry in events.entries} if isinstance(events, NamedEvents) else set()
        moments = {Moment("event", number): event.label for number, event in enumerate(listed)}
        for phase in phases:
            moments[Moment("start", phase)] = f"Start of {phase_title(phase)}"
            moments[Moment("end", phase)] = f"End of {phase_title(phase)}"
        others = (each for each in self._dates if each.name not in taken)
        self.links.offer(moments | {Moment("variable", each.name): each.label or each.name for each in others}, phases)
        first, last = (read_number(field.text()) if needs_limits else 0 for field in (self.first, self.last))
        if first is None or last is None:
            raise UserError("Give the years between which all the events lie.")
        if needs_limits and first >= last:
            raise UserError("Of the years between which all the events lie, give the earlier first.")
        spec = ChronologySpec(
            name=self.name.text(),
            events=events,
            limits=(round(first), round(last)),
            order=self.order.value,
            gap=self.gap.value(),
            phases=phases,
            succession=self.succession.value,
            links=self.links.links(),
            outlier_spread=self._survey.outlier_spread if self._survey and self.outliers.isChecked() else 0,
            unit=self.era.value,
        )
        return add_chronology(document, spec)

    @Slot()
    def _refresh(self) -> None:
        self._show_fields()
        if self._survey is None:
            return
        try:
            self.preview.try_out(self._build())
        except UserError as error:
            self._refuse(error.message, error=False)
        else:
            self.ok.setEnabled(True)

    def _import(self) -> None:
        workspace, parent = self._workspace, self.parentWidget()
        assert parent is not None
        self.reject()
        import_table(workspace, parent, then=lambda table: ChronologyDialog(workspace, parent, table).open())

    @Slot()
    def _add(self) -> None:
        # The click may itself have ended an edit, whose dates are still being read.
        self._adding = self._survey is None
        if self._adding:
            return
        document, name = self._build()
        self._workspace.edit("Order and phases", document, select=name)
        self._workspace.reveal_variable(name)
        self._workspace.reveal(("timeline",))
        # It stays, hidden, until another takes its place.
        for other in cast(QWidget, self.parent()).window().findChildren(ChronologyDialog):
            other.written = None
            if other is not self:
                other.deleteLater()
        self.written = self._document, self._workspace.document
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        self.accept()


def _single_dates(workspace: Workspace) -> list[Variable]:
    """Returns the variables that are one calendar year each, as far as the latest run shows."""
    results = {**workspace.runner.earlier, **(workspace.run.results if workspace.run else {})}
    dates = {name for name, result in results.items() if is_year(result.unit) and not result.axes}
    return [variable for variable in workspace.document.variables if variable.name in dates]
