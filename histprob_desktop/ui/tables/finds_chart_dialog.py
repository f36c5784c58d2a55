"""The dialog that turns a table of dated finds into a chart of finds per period."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtWidgets import QCheckBox, QFormLayout, QFrame, QLineEdit, QSpinBox, QTabWidget, QWidget

from histprob_desktop.document import edits
from histprob_desktop.document.model import Axis, Column, Dating, Document, Table
from histprob_desktop.document.period_axis_fitting import DateSurvey, fitting_step, holds_beliefs, whole_periods
from histprob_desktop.document.table_edits import key_index
from histprob_desktop.document.tally_and_inequality_templates import TallySpec, add_tally
from histprob_desktop.document.total_stock_curve_templates import AddedVariable
from histprob_desktop.io.importing.date_and_era_detection import likely_date_columns
from histprob_desktop.io.importing.radiocarbon_columns import may_hold_ages
from histprob_desktop.language.number_formatting import count_text, literal
from histprob_desktop.language.number_literals import read_number
from histprob_desktop.problems import UserError
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.tables.base_variable_form_dialog import TemplateDialog
from histprob_desktop.ui.tables.finds_date_reader import radiocarbon_column, survey_finds
from histprob_desktop.ui.tables.import_dialog import import_table, with_table
from histprob_desktop.ui.tables.periods_editor import PeriodsEditor
from histprob_desktop.ui.tables.row_filter_fields import GapChooser, RowFilter
from histprob_desktop.ui.tables.unparsed_dates_list import UnreadDates
from histprob_desktop.ui.tables.year_field import YearField
from histprob_desktop.ui.theme import SPACING
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, section_heading, tooltip
from histprob_desktop.ui.widgets.layouts import add_fields, container, hbox, scrolling, vbox
from histprob_desktop.ui.workspace import Workspace

_CHART, _UNREAD, _PERIODS = range(3)
_MEANINGS = {False: "when each find belongs", True: "how long each was in use"}
_SERIES = {"overlaid": "counts, overlaid", "stacked": "counts, stacked", "shares": "shares of each period"}
_SHAPES = {False: "Any year is as likely", True: "The middle is likeliest"}
_METHODS = {
    False: "In each scenario, every find gets a year within its dates. The bands show the spread.",
    True: "A row counts in each period whose first year lies between its start and its end.",
}
_SUMMED = "The mean is the dates' summed probability. The bands show how loosely they are dated."


def chart_finds(workspace: Workspace, parent: QWidget, table: int | None = None, periods: Axis | None = None) -> None:
    """Opens the dialog, after asking for a table if the project has none yet."""

    def show(imported: int | None) -> None:
        FindsDialog(workspace, parent, table if imported is None else imported, periods).open()

    need = "This needs a table with a row for each find and a column of dates, such as 50-100 CE or 2nd century."
    with_table(workspace, parent, "Chart dated finds", need, (Column("date", "date"), Column("kind", "text")), show)


class FindsDialog(TemplateDialog):
    """Asks for the date columns and the periods, previews the chart, and adds a `tally` variable."""

    help_page = "finds"
    marks_errors = False

    def __init__(self, workspace: Workspace, parent: QWidget, table: int | None, periods: Axis | None) -> None:
        super().__init__(workspace, parent, "Chart dated finds", (1100, 660))
        self._given = periods
        self._dating = workspace.document.dating
        self._survey: DateSurvey | None = None
        self._believed = False
        """Whether the dates are beliefs, such as radiocarbon dates, which need no end and have their own shape."""
        self._open = (0, 0)
        """How many rows lack only a start, and how many only an end."""
        self._own_step = self._own_years = periods is not None
        tables = workspace.document.tables
        self.table = ValueComboBox("Table", enumerate(each.name for each in tables))
        self.start, self.end = ValueComboBox("Date, or first year"), ValueComboBox("Last year")
        self.amount = ValueComboBox("Each row is")
        self.meaning, self.open_ends = ValueComboBox("The dates say", _MEANINGS.items()), ValueComboBox("Open ends")
        self.gaps, self.where = GapChooser(workspace), RowFilter(workspace)
        self.split, self.series = ValueComboBox("Split by"), ValueComboBox("Show as", _SERIES.items())
        self.step = accessible(QSpinBox(minimum=1, maximum=1_000_000, suffix=" years"), "Periods of")
        self.first, self.last = YearField("From"), YearField("To")
        self.zoom = QCheckBox("Leave off outlying dates")
        self.shape = ValueComboBox("Within its dates", _SHAPES.items())
        self.name = accessible(QLineEdit(), "Name")
        self.summary = PlainLabel("", "muted", wrap=True)
        self.unread, self.periods = UnreadDates(), PeriodsEditor()
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("The chart and its dates")
        self._lay_out()
        self._job = Job(workspace, self, urgent=True, finished=self._receive_dates, failed=self._fail)
        self._connect()
        dated = (at for at, each in enumerate(tables) if any(column.type == "date" for column in each.columns))
        self.table.choose(max(dated, default=len(tables) - 1) if table is None else table)
        self.periods.show_dating(self._dating)
        self._show_periods(periods or Axis("", "", "", "50"))
        self._choose_table()
        self.step.setFocus()

    def reject(self) -> None:
        """Closes the dialog, keeping any readings of dates that the user settled in it."""
        if self._dating != self._workspace.document.dating:
            self._workspace.edit("Settle dates", self._document())
            self._workspace.announce("The dates that you settled are kept, in Tables under Dates.")
        super().reject()

    def _lay_out(self) -> None:
        left = QWidget()
        self._form = form = QFormLayout(left)
        form.setContentsMargins(0, SPACING, SPACING, 0)
        form.setVerticalSpacing(4)
        other = button("Import another file…", self._import, "link")
        form.addRow(PlainLabel("1. The finds", "heading"), other)
        form.setAlignment(other, Qt.AlignmentFlag.AlignRight)
        add_fields(form, self.table, self.start, self.end, self.meaning, self.open_ends)
        add_fields(form, self.amount, self.gaps, self.where)
        form.addRow(section_heading("2. The periods"))
        add_fields(form, self.step, self.first, self.last, self.zoom, self.shape)
        form.addRow(section_heading("3. The result"))
        add_fields(form, self.split, self.series, self.name)
        scroll = scrolling(left, sideways=False)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setFixedWidth(44 * self.fontMetrics().horizontalAdvance("0") + 40)
        self.zoom.setToolTip(tooltip("Up to 1% of the dates at each end. A notice gives the share that is left out."))
        form.setRowVisible(self.zoom, False)
        self.meaning.setToolTip(tooltip("A find counts once. A site or an office counts for as long as it lasts."))
        self.amount.setToolTip(tooltip("Finds that are counted get a date each. An amount goes to one date."))
        for title, widget in (("Chart", self.trial), ("Dates to settle", self.unread), ("Named periods", self.periods)):
            self.tabs.addTab(container(vbox(widget)), title)
        self.tabs.setTabVisible(_UNREAD, False)
        vbox((hbox(scroll, (self.tabs, 1)), 1), hbox((self.summary, 1), self.buttons), parent=self)

    def _connect(self) -> None:
        self.table.chosen.connect(self._choose_table)
        for choice in (self.start, self.end):
            choice.chosen.connect(self._read_dates)
        self.amount.chosen.connect(self._choose_amount)
        for choice in (self.meaning, self.open_ends, self.shape, self.split, self.series):
            choice.chosen.connect(self.refresh)
        for signal in (self.gaps.changed, self.where.changed, self.name.textEdited):
            signal.connect(self.refresh)
        self.zoom.clicked.connect(self._fit_years)
        self.step.valueChanged.connect(self._set_step)
        for field in (self.first, self.last):
            field.edited.connect(self._set_years)
        for editor in (self.unread, self.periods):
            editor.edited.connect(self._set_dating)

    @property
    def _table(self) -> Table:
        return self._workspace.document.tables[self.table.value]

    def _document(self) -> Document:
        return replace(self._workspace.document, dating=self._dating)

    @Slot()
    def _choose_table(self) -> None:
        table = self._table
        columns = list(enumerate(column.label or column.name for column in table.columns))
        start, end = likely_date_columns(table, self._dating)
        if (calibrated := radiocarbon_column(table)) is not None:
            start, end = calibrated, None
        self.start.offer([(None, "Choose a column…"), *columns])
        self.end.offer([(None, "None: one column has both"), *columns])
        self.start.choose(start)
        self.end.choose(end)
        numeric = [(at, name) for at, name in columns if table.columns[at].type == "formula"]
        counts = [((at, None), f"as many finds as {name}") for at, name in numeric]
        weights = [((None, at), f"an amount: {name}") for at, name in numeric]
        self.amount.offer([((None, None), "one find"), *counts, *weights])
        self.amount.choose((None, None))
        self.gaps.show_column(table, None)
        self.where.show_table(table)
        groups = ((at, name) for at, name in columns if table.columns[at].type != "date" and at != key_index(table))
        self.split.offer([(None, "nothing"), *groups])
        self.split.choose(None)
        if not self.name.isModified():
            self.name.setText(edits.fresh_name(self._workspace.document, f"{table.name}_per_period"))
        self._read_dates()

    @Slot()
    def _choose_amount(self) -> None:
        count, weight = self.amount.value
        self.gaps.show_column(self._table, weight if count is None else count, whole=count is not None)
        self.refresh()

    @Slot()
    def _read_dates(self) -> None:
        table, start, end = self._table, self.start.value, self.end.value
        self._survey, self._believed = None, holds_beliefs(table, start)
        self.refresh()
        self._job.start(partial(survey_finds, self._document(), table, start, end))

    @Slot(object)
    def _receive_dates(self, found: tuple[DateSurvey, tuple[int, int]]) -> None:
        survey, self._open = found
        self._survey, waiting = survey, bool(survey.unread)
        self.unread.show_groups(survey.unread, self._dating)
        self._form.setRowVisible(self.zoom, survey.bulk != survey.years)
        if survey.bulk and not self._own_step:
            self._show_step(fitting_step(survey.bulk, len(self._table.rows)))
        # First, since a button that is still disabled cannot take the focus.
        self.refresh()
        if waiting != self.tabs.isTabVisible(_UNREAD):
            shown = self.tabs.currentIndex()
            self.tabs.setTabVisible(_UNREAD, waiting)
            if shown != _PERIODS:
                self.tabs.setCurrentIndex(_UNREAD if waiting else _CHART)
                (self.unread.means if waiting else self.ok).setFocus()

    @Slot(str)
    def _fail(self, message: str) -> None:
        self.trial.say(message, error=True)

    @Slot(str, object)
    def _set_dating(self, label: str, dating: Dating) -> None:
        self._dating = dating
        self.periods.show_dating(dating)
        self._read_dates()

    def _show_periods(self, periods: Axis) -> None:
        self.first.show_text(periods.first)
        self.last.show_text(periods.last)
        self._show_step(round(read_number(periods.step) or 1))

    def _show_step(self, step: int) -> None:
        with QSignalBlocker(self.step):
            self.step.setValue(step)
            if self.step.hasFocus():
                self.step.selectAll()

    @Slot()
    def _set_step(self) -> None:
        self._own_step = True
        self.refresh()

    @Slot()
    def _set_years(self) -> None:
        self._own_years = True
        self.refresh()

    @Slot()
    def _fit_years(self) -> None:
        self._own_years = False
        self.refresh()

    def build(self) -> AddedVariable:
        survey = self._survey
        if self.start.value is None:
            raise UserError("Choose the column that holds the dates.")
        column, calibrated = self._table.columns[self.start.value], radiocarbon_column(self._table)
        if calibrated is not None and not self._believed and may_hold_ages(column.name):
            name = self._table.columns[calibrated].name
            raise UserError(f"Radiocarbon ages are not calendar years. Choose the column {name}.")
        if survey is None:
            raise UserError("Reading the dates…")
        if survey.unread and not self.where.condition():
            raise UserError(
                f"A date is never guessed. Settle {count_text(len(survey.unread), 'more spelling')} under "
                "“Dates to settle”, or mark them as undated."
            )
        if survey.years is None:
            raise UserError("No row has a date in this column. Choose another.")
        if any(self._open) and not self.open_ends.value:
            raise UserError(
                f"One of the two dates is missing in {count_text(sum(self._open), 'row')}. If these are sites or "
                f"offices that went on, choose “{_MEANINGS[True]}”. If not, say what to do under “Open ends”."
            )
        (count, weight), open_ends = self.amount.value, self.open_ends.value if any(self._open) else ""
        not_before, not_after = self._limits() if open_ends == "limit" else ("", "")
        series = "" if self.split.value is None else self.series.value
        counting = TallySpec(
            name=self.name.text(),
            table=self.table.value,
            start=self.start.value,
            end=None if self._believed or self.end.value == self.start.value else self.end.value,
            count=count,
            weight=weight,
            in_use=self.meaning.value and not self._believed,
            gaps=self.gaps.treatment(),
            where=self.where.condition(),
            closed_only=open_ends == "omit",
            not_before=not_before,
            not_after=not_after,
            by=self.split.value,
            series="stacked" if series == "stacked" else "",
            shares=series == "shares",
            normal=self.shape.value and not self._believed,
            periods=Axis("period", self.first.text(), self.last.text(), str(self.step.value())),
        )
        return add_tally(self._document(), counting)

    def _limits(self) -> tuple[str, str]:
        """Returns the years that close open starts and ends: those of the chart, or further if another date is."""
        typed = map(read_number, (self.first.text(), self.last.text()))
        years = [*((self._survey and self._survey.years) or ()), *typed]
        known = [year for year in years if year is not None] or [0]
        return literal(min(known), "year") * bool(self._open[0]), literal(max(known), "year") * bool(self._open[1])

    def _show_choices(self) -> None:
        """Shows the fields that the table and the other choices call for."""
        rows, chosen, in_use = count_text(sum(self._open), "row"), self.open_ends.value, self.meaning.value
        limits = ", ".join(
            f"{word} {year}" for word, year in zip(("from", "up to"), self._limits(), strict=True) if year
        )
        readings = [("", f"In {rows}: choose…"), ("limit", f"Any time {limits}")]
        lasting = "Still in use" if not self._open[0] else "In use without limit"
        self.open_ends.offer(
            [*([("open", f"{lasting} ({rows})")] if in_use else readings), ("omit", f"Leave {rows} out")]
        )
        self.open_ends.choose(chosen)
        self._form.setRowVisible(self.open_ends, any(self._open))
        self._form.setRowVisible(self.gaps, self.gaps.empty > 0)
        self._form.setRowVisible(self.shape, not (in_use or self._believed))
        for field in (self.end, self.meaning):
            self._form.setRowVisible(field, not self._believed)
        self._form.setRowVisible(self.series, self.split.value is not None)

    def show_preview(self) -> None:
        years = self._survey and (self._survey.bulk if self.zoom.isChecked() else self._survey.years)
        if years and not self._own_years:
            for field, year in zip((self.first, self.last), whole_periods(years, self.step.value()), strict=True):
                field.show_text(literal(year, "year"))
        self._show_choices()
        try:
            super().show_preview()
        except UserError as error:
            self.summary.setText(error.message if self._survey and self._survey.unread else "")
            raise
        self.summary.setText(_SUMMED if self._believed else _METHODS[self.meaning.value])

    def _import(self) -> None:
        workspace, parent, periods = self._workspace, self.parentWidget(), self._given
        assert parent is not None
        self.reject()
        import_table(workspace, parent, then=partial(chart_finds, workspace, parent, periods=periods))
