"""Shows how the project's dates are read: those still to be defined above, and the named periods below."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QScrollArea, QSizePolicy

from histprob_desktop.document.model import Dating
from histprob_desktop.document.period_axis_fitting import DateSurvey, date_columns, survey_dates
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.problems import Place, Span
from histprob_desktop.ui.background_job import Work
from histprob_desktop.ui.tables.periods_editor import PeriodsEditor
from histprob_desktop.ui.tables.unparsed_dates_list import UnreadDates
from histprob_desktop.ui.theme import MARGIN
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import container, vbox
from histprob_desktop.ui.widgets.visibility_gated_job import VisibleJob
from histprob_desktop.ui.workspace import Workspace


class DatesPage(QScrollArea):
    """Holds the list of unread dates and the editor of named periods."""

    help_page = "dates"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(widgetResizable=True)
        self._workspace = workspace
        self._surveyed: object = None
        self.summary = PlainLabel("", "muted", wrap=True)
        self.unread = UnreadDates()
        self.periods = PeriodsEditor()
        for part, table in ((self.unread, self.unread.listing), (self.periods, self.periods.view)):
            # The page scrolls only when its tables are down to a few rows.
            part.setMinimumHeight(16 * self.fontMetrics().lineSpacing())
            table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        column = vbox(self.summary, (self.unread, 1), (self.periods, 1), margins=MARGIN, spacing=MARGIN)
        self.setWidget(container(column))
        self.unread.hide()
        self._visible_job = VisibleJob(workspace, self, self._prepare, urgent=True, finished=self._show_survey)
        for editor in (self.unread, self.periods):
            editor.edited.connect(self._edit)

    def bind(self, index: int | None) -> None:
        document = self._workspace.document
        if index is not None and (document.tables, document.dating) != self._surveyed:
            self._surveyed = document.tables, document.dating
            self.periods.show_dating(document.dating)
            self._visible_job.refresh()

    def reveal(self, within: Place, span: Span | None) -> None:
        match within:
            case ("periods", int(row), *_):
                self.periods.view.setCurrentIndex(self.periods.periods.index(row, 1))
                self.periods.view.setFocus()
            case _:
                self.unread.means.setFocus()

    def _prepare(self) -> Work:
        document = self._workspace.document
        return lambda simulator, control: survey_dates(date_columns(document), document.dating, control)

    @Slot(object)
    def _show_survey(self, survey: DateSurvey) -> None:
        self.unread.show_groups(survey.unread, self._workspace.document.dating)
        self.unread.setVisible(bool(survey.unread))
        counts = f"{count_text(survey.read, 'date')} read, {survey.undated:,} undated."
        self.summary.setText(f"{counts} What you settle here holds for every table in the project.")

    @Slot(str, object)
    def _edit(self, label: str, dating: Dating) -> None:
        self._workspace.put(label, ("dating",), dating)
