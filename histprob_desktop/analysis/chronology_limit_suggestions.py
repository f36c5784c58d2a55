"""Looks at the events' own dates before a chronology is written, to suggest its limits and the order of its phases."""

from collections import defaultdict
from math import ceil, floor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from histprob_desktop.analysis.chronology_timeline import require_results, run_formulas
from histprob_desktop.beliefs.calibration_curves import FIRST_YEAR, LAST_YEAR
from histprob_desktop.document import edits
from histprob_desktop.document.chronology_events import DatedRows, NamedEvents
from histprob_desktop.document.date_outlier_template import outlier_spread
from histprob_desktop.document.model import Document
from histprob_desktop.language.number_formatting import round_steps
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_DRAWS = 1000
_LEAST_MARGIN = 100


class EventSurvey(NamedTuple):
    """Holds what the events' own dates suggest."""

    limits: tuple[int, int] | None
    """Round years that leave as much room on either side as the dates cover, or None if no event has a date."""
    phases: tuple[str, ...]
    """Those that the events name, by their median dates."""
    outlier_spread: int


def survey_events(
    document: Document, events: DatedRows | NamedEvents, simulator: "Simulator", control: TaskContext
) -> EventSurvey:
    """Raises `UserError` if a date cannot be worked out."""
    listed = events.listed(document)
    if isinstance(events, DatedRows):
        formulas = [events.dating(document.tables[events.table])]
        document = events.prepared(document)
    else:
        formulas = [each.variable or each.formula(document) for each in events.entries]
    run, names = run_formulas(edits.unobserved(document), filter(None, formulas), simulator, control, _DRAWS)
    require_results(run, names)
    found = (_first_middle_last(run.results[name].percentiles) for name in names)
    years = np.concatenate([next(found) if formula else np.full((1, 3), np.nan) for formula in formulas])
    medians = defaultdict[str, list[float]](list)
    for event, (_, median, _) in zip(listed, years, strict=False):
        if event.phase:
            medians[event.phase] += [median] * bool(np.isfinite(median))
    phases = tuple(sorted(medians, key=lambda phase: np.median(medians[phase] or [np.inf])))
    if not np.isfinite(years).any():
        return EventSurvey(None, phases, 0)
    first, last = _widened(np.nanmin(years), np.nanmax(years))
    if isinstance(events, DatedRows) and events.kind == "radiocarbon":
        first, last = max(first, FIRST_YEAR), min(last, LAST_YEAR)
    return EventSurvey((first, last), phases, outlier_spread(np.nanmin(years), np.nanmax(years)))


def _first_middle_last(percentiles: np.ndarray) -> np.ndarray:
    return np.atleast_2d(percentiles)[:, [0, percentiles.shape[-1] // 2, -1]]


def _widened(first: float, last: float) -> tuple[int, int]:
    margin = max(last - first, _LEAST_MARGIN)
    step = round(next(round_steps(margin / 10)))
    ends = floor((first - margin) / step) * step, ceil((last + margin) / step) * step
    # 100 BCE is the number -99.
    return ends[0] + (ends[0] <= 0), ends[1] + (ends[1] <= 0)
