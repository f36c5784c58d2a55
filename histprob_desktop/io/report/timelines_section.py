"""Writes the report's section on the timelines of dates."""

from histprob_desktop.analysis.chronology_timeline import Timeline, TimelineEvent, timeline
from histprob_desktop.figures import result_text
from histprob_desktop.figures.timeline import (
    interval_of,
    outlier_text,
    pages,
    printed_chart,
    timeline_chart,
    timeline_sentence,
)
from histprob_desktop.io.report.block_collector import ReportBuilder
from histprob_desktop.io.report.block_types import TableData
from histprob_desktop.language.number_formatting import level_text
from histprob_desktop.problems import UserError

_CAPTION = "each date's distribution in the model, over that from its own dating alone"
_PHASES = (
    "The events of a phase are taken to be spread evenly between its start and its end, which are themselves "
    "uncertain (the uniform phase prior). Adding dates therefore does not stretch a phase."
)
_AGREEMENT = "The agreement index compares a date in the model with its own dating. Below 60% is commonly held poor."


def reported_timelines(draft: ReportBuilder) -> list[list[str]]:
    """Returns the names of the dates on each timeline that observations bear on."""
    observed = set(draft.plan.ancestors(each.name for each in draft.plan.likelihoods))
    return [names for names in draft.plan.chronologies if observed.intersection(names)]


def dates_told(draft: ReportBuilder) -> set[str]:
    """Returns the dates that this section gives before and after, so that no other need do so."""
    groups = [] if "timeline" in draft.document.report.without else reported_timelines(draft)
    return {name for names in groups for name in names}


def add_timelines(draft: ReportBuilder) -> None:
    if not (groups := reported_timelines(draft)):
        return
    draft.section("Timeline" if len(groups) == 1 else "Timelines")
    for names in groups:
        try:
            found = timeline(draft.document, names[0], draft.simulator, draft.control)
        except UserError as error:
            draft.say(error.message)
            continue
        draft.say(timeline_sentence(found))
        if any(event.is_boundary for event in found.events):
            draft.say(_PHASES)
        _add_figures(draft, found, names)
        draft.table("The dates of the timeline", _table(found))


def _add_figures(draft: ReportBuilder, found: Timeline, names: list[str]) -> None:
    parts = pages(found)
    saved = [each for each in draft.unplaced if each.kind == "timeline" and set(each.targets) <= set(names)]
    for figure in saved:
        draft.saved_figure(figure, figure.title or f"Timeline: {_CAPTION}")
    if not saved:
        draft.chart(f"Timeline: {_CAPTION}", printed_chart(found))
    for number, rows in enumerate(parts, 1) if len(parts) > 1 else ():
        draft.chart(f"The timeline by name, part {number} of {len(parts)}", timeline_chart(found, rows))


def _table(found: Timeline) -> TableData:
    level = level_text(found.run.interval)
    headings = ["Event", f"Own dating, {level}", f"In the model, {level}", "Possible at all", "Agreement", "Outlier"]
    rows = [_cells(event, found.run.interval) for event in found.events]
    note = _AGREEMENT * any(event.agreement is not None for event in found.events)
    return TableData(headings, rows, "ttttnn", note).without_empty_columns()


def _cells(event: TimelineEvent, level: float) -> list[str]:
    return [
        event.label,
        interval_of(event, level, own=True) if event.before else "",
        interval_of(event, level),
        result_text.possible_text(event.result, event.index),
        "" if event.agreement is None else f"{event.agreement:.0%}",
        outlier_text(event.outlier) if event.outlier else "",
    ]
