"""Writes the report's charts and checks of how the model fits its data."""

from histprob_desktop.analysis.evidence.estimate_conflicts import reconciled_quantity
from histprob_desktop.document.item_lookup_and_ids import stream_key
from histprob_desktop.document.model import Figure, Observation
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.kinds.observed_vs_predicted import checked_chart
from histprob_desktop.figures.kinds.reconciled_estimates import reconciled_chart
from histprob_desktop.io.report.block_collector import ReportBuilder
from histprob_desktop.io.report.block_types import TableData
from histprob_desktop.language.number_formatting import count_text, level_text
from histprob_desktop.problems import UserError

_MOST_LISTED = 10


def add_fits(draft: ReportBuilder) -> None:
    """Adds the routes to each reconciled quantity, and the check of each measurement over a table or an axis."""
    document = draft.document
    for quantity in dict.fromkeys(reconciled_quantity(document, each) for each in document.applied_observations):
        if quantity:
            _add_routes(draft, quantity)
    for number, observation in enumerate(document.observations, 1):
        if (measured := draft.plan.measurements.get(f"Observation {number}")) and measured[0].axes:
            _add_check(draft, observation, observation.label or f"Observation {number}")


def _add_routes(draft: ReportBuilder, quantity: str) -> None:
    figure = Figure(kind="routes", targets=(quantity,))
    try:
        chart, found = reconciled_chart(figure, draft.document, draft.simulator, draft.control)
    except UserError as error:
        draft.omission(f"The routes to {quantity} could not be compared. {error.message}")
        return
    draft.say(found.text)
    _place(draft, figure, "Each route alone, and the reconciled result", chart)


def _add_check(draft: ReportBuilder, observation: Observation, title: str) -> None:
    figure = Figure(kind="fit", options={"observation": stream_key(observation)})
    try:
        chart, found = checked_chart(figure, draft.document, draft.simulator, draft.control)
    except UserError as error:
        draft.omission(f"The fit of “{title}” could not be checked. {error.message}")
        return
    draft.say(f"A posterior predictive check of “{title}”: {found.text}")
    _place(draft, figure, f"{title}: the data, and what the model expects", chart)
    if rows := [surprise.texts(found.unit) for surprise in found.surprises[:_MOST_LISTED]]:
        heading = ["Row", "Measured", f"{level_text(found.interval)} expected range", "Chance of one so far out"]
        note = f"Of {count_text(len(found.outside), 'such row')}." * (len(found.outside) > len(rows))
        draft.table("The rows outside their expected range, the furthest first", TableData(heading, rows, "tnnn", note))


def _place(draft: ReportBuilder, figure: Figure, caption: str, chart: Chart) -> None:
    """Adds the chart, or in its place a saved figure of the same thing."""
    for saved in draft.unplaced:
        if (saved.kind, saved.options) == (figure.kind, figure.options) and figure.targets in ((), saved.targets):
            draft.saved_figure(saved, saved.title or saved.name)
            return
    draft.chart(caption, chart)
