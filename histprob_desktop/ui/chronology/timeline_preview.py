"""Draws the timeline that the dialog is about to add, from a short run."""

from histprob_desktop.analysis.chronology_timeline import Timeline, timeline
from histprob_desktop.document.total_stock_curve_templates import AddedVariable
from histprob_desktop.figures.timeline import SCREEN_ROWS, fit_sentence, timeline_chart
from histprob_desktop.ui.charts.draft_preview import DraftPreview
from histprob_desktop.ui.staged_runner import PREVIEW_DRAWS
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.workspace import Workspace


class TimelinePreview(DraftPreview):
    """Shows a rough timeline of a model that is not yet in the project, or why there is none."""

    def __init__(self, workspace: Workspace) -> None:
        self.notice = PlainLabel("", "muted", wrap=True)
        super().__init__(workspace, self.notice)
        self.view.setAccessibleName("Preview of the timeline")

    def try_out(self, added: AddedVariable) -> None:
        self.start_soon(lambda simulator, control: timeline(*added, simulator, control, PREVIEW_DRAWS))

    def show_outcome(self, found: Timeline) -> None:
        self.view.show_chart(timeline_chart(found, overview=len(found.events) > SCREEN_ROWS))
        self.notice.setText(f"A rough preview. {fit_sentence(found)}")

    def clear_captions(self) -> None:
        self.notice.clear()
