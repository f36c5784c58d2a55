"""The page that edits one axis: its ends and step, with the positions that they give."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QCheckBox, QLineEdit

from histprob_desktop.document.model import Axis
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.problems import Place, Span
from histprob_desktop.ui.background_job import Work
from histprob_desktop.ui.tables.column_property_fields import NameField
from histprob_desktop.ui.tables.year_field import YearField, split_era
from histprob_desktop.ui.theme import MARGIN, SPACING, set_role
from histprob_desktop.ui.widgets.bound_fields import LineField
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.captioned_row import captioned_row
from histprob_desktop.ui.widgets.flow_row import FlowRow
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.widgets.layouts import Grid, Space, Stretch, vbox
from histprob_desktop.ui.widgets.lazy_loading import load
from histprob_desktop.ui.widgets.panel_interface import Panel
from histprob_desktop.ui.widgets.visibility_gated_job import VisibleJob
from histprob_desktop.ui.workspace import Workspace

_MAX_LINKS = 16


class AxisPage(Panel):
    """Edits an axis, lists the results along it, and offers dialogs that build on it."""

    help_page = "tables"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._index: int | None = None
        self._axis: Axis | None = None
        self._shown = ("", "", "")
        self._users: list[str] = []
        self.name = set_role(NameField(workspace, "Name of the axis"), "title")
        self.first, self.last = YearField("From"), YearField("To (included)")
        self.step = accessible(QLineEdit(), "In steps of")
        self.label = LineField(workspace, "Label")
        self.calendar = QCheckBox("Calendar years, BCE and CE")
        self.calendar.setToolTip(tooltip("There is no year 0. Turn this off for ages, distances or counts."))
        self.positions = PlainLabel(wrap=True)
        self.stock_button = button("Build a stock that grows…", partial(self._build, "StockDialog"), "primary")
        self.curve_button = button("Join dated estimates…", partial(self._build, "CurveDialog"))
        self.finds_button = button("Count dated finds…", self._chart_finds)
        self.users_heading = PlainLabel("Results along this axis", "heading")
        self.users = FlowRow()
        self._lay_out()
        self._visible_job = VisibleJob(workspace, self, self._prepare, urgent=True)
        self._visible_job.finished.connect(partial(self._show_positions, True))
        self._visible_job.failed.connect(partial(self._show_positions, False))
        for signal in (self.first.changed, self.last.changed, self.step.editingFinished, workspace.flush_requested):
            signal.connect(self._commit)
        self.name.returnPressed.connect(self.first.setFocus)
        self.calendar.clicked.connect(self._set_calendar)
        workspace.run_changed.connect(self._list_dependents)

    def bind(self, index: int | None) -> None:
        place = None if index is None else ("axes", index)
        before, self._index = self._axis, index
        self._axis = axis = None if index is None else self._workspace.document.axes[index]
        self.name.bind(place)
        self.label.bind(place and (*place, "label"))
        if axis is not None and axis != before:
            calendar = bool(split_era(axis.first)[1] or split_era(axis.last)[1])
            self.calendar.setChecked(calendar)
            self.first.show_text(axis.first, calendar)
            self.last.show_text(axis.last, calendar)
            self.step.setText(axis.step)
            self._shown = self.first.text(), self.last.text(), axis.step.strip()
            self._visible_job.refresh()
            self._list_dependents()

    def reveal(self, within: Place, span: Span | None) -> None:
        field = self.name if within == ("name",) else self.first.figures
        field.setFocus()
        field.selectAll()

    def _lay_out(self) -> None:
        uses = Grid(row_spacing=SPACING, stretch=(0, 1))
        uses.setHorizontalSpacing(MARGIN)
        for made, text in (
            (self.stock_button, "A population or a treasury: each year follows from the last."),
            (self.curve_button, "You have beliefs for a few dates, and want those between."),
            (self.finds_button, "How many finds in a table fall in each period."),
        ):
            uses.add_row(made, PlainLabel(text, "muted", wrap=True))
        body = vbox(
            captioned_row((self.first, 3), (self.last, 3), (self.step, 2), (self.label, 3)),
            self.calendar,
            self.positions,
            Space(MARGIN),
            PlainLabel("Build on this axis", "heading"),
            uses,
            Space(MARGIN),
            self.users_heading,
            self.users,
            margins=(4, 0, 0, 0),
            spacing=SPACING,
        )
        vbox(self.name, body, Stretch(), parent=self, margins=(MARGIN - 4, SPACING, MARGIN, MARGIN))

    def _prepare(self) -> Work | None:
        axis = self._axis
        return None if axis is None else lambda simulator, control: _describe_positions(axis)

    def _show_positions(self, sound: bool, text: str) -> None:
        self.positions.setText(text)
        set_role(self.positions, "" if sound else "error")
        for made in (self.stock_button, self.curve_button, self.finds_button):
            made.setEnabled(sound)

    @Slot()
    def _commit(self) -> None:
        axis, typed = self._axis, (self.first.text(), self.last.text(), self.step.text().strip())
        if axis is not None and typed != self._shown:
            self._write(*typed)

    @Slot(bool)
    def _set_calendar(self, calendar: bool) -> None:
        for field in (self.first, self.last):
            text = field.text()
            figures, era = split_era(text)
            field.show_text(text if calendar else f"-{figures}" if era == "BCE" else figures, calendar)
            if calendar:
                field.era.choose("CE")
        self._write(self.first.text(), self.last.text(), self.step.text().strip())

    def _write(self, first: str, last: str, step: str) -> None:
        assert self._axis is not None and self._index is not None
        axis = replace(self._axis, first=first, last=last, step=step)
        self._workspace.put(f"Edit {axis.name}", ("axes", self._index), axis)

    @Slot()
    def _list_dependents(self) -> None:
        run, axis = self._workspace.run, self._axis
        if axis is None or (run is not None and not self._workspace.runner.checked):
            return
        results = run.results if run else {}
        along = {name for name, result in results.items() if any(each.name == axis.name for each in result.axes)}
        variables = sorted(self._workspace.document.variables, key=lambda variable: not variable.output)
        users = [variable.name for variable in variables if variable.name in along][:_MAX_LINKS]
        self.users_heading.setVisible(bool(users))
        if users != self._users:
            self._users = users
            self.users.fill(button(name, partial(self._workspace.select, name), "link") for name in users)

    def _build(self, dialog: str) -> None:
        self._workspace.flush()
        if self._axis is not None:
            load(f"tables.series_dialogs:{dialog}")(self._workspace, self, self._axis).open()

    def _chart_finds(self) -> None:
        self._workspace.flush()
        load("tables.finds_chart_dialog:chart_finds")(self._workspace, self, periods=self._axis)


def _describe_positions(axis: Axis) -> str:
    # Here, so that the engine loads on the worker.
    from histprob_desktop.engine.axis_position_listing import axis_positions

    dimension = axis_positions(axis)
    labels, widths = list(dimension.labels), dimension.widths
    listed = labels if len(labels) <= 8 else [*labels[:4], "…", *labels[-2:]]
    text = f"{count_text(len(labels), 'position')}:  {',  '.join(listed)}"
    # Numbers that end on a step are points, not periods, so their last is not short.
    if widths is not None and widths[-1] != widths[0] and (dimension.calendar or widths[-1] > 1):
        text += f"\nThe last is shorter than the others: {widths[-1]:g}, not {widths[0]:g}."
    return text
