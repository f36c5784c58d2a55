"""Draws several results on one chart: overlaid, or with a row of intervals each. `SeveralOptions` lists the options."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from histprob_desktop.analysis.comparison.version_results import VersionResult
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.result_types import Result
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures import result_text
from histprob_desktop.figures.chart_spec import Band, Chart, Curve, Layer, PointLabel, Points, Scale, Whiskers
from histprob_desktop.figures.comparison_charts import interval_chart, overlay_chart
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.figures.result_data import result_in
from histprob_desktop.figures.view_range_and_bins import padded_scale
from histprob_desktop.language.number_formatting import (
    capitalised,
    is_percent,
    is_year,
    level_text,
    list_text,
    spoken_unit,
)
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

MOST_RESULTS = 60
_MOST_OVERLAID = 7
"""There are no more colours than this."""
_MOST_ROWS = 500


@dataclass(frozen=True)
class SeveralOptions:
    """Holds the display options of a chart of several results."""

    rows: bool = False
    """A row of intervals each, even where the results could be overlaid."""
    scale: str = "auto"
    """Or "linear" or "log"."""


def draw(figure: Figure, document: Document, simulator: Simulator, control: TaskContext) -> Chart:
    options, targets = read_options(figure, SeveralOptions), list(dict.fromkeys(figure.targets))
    if not 2 <= len(targets) <= MOST_RESULTS:
        raise UserError(f"A chart of several results holds from 2 to {MOST_RESULTS} of them, not {len(targets):,}.")
    log = {"linear": False, "log": True}.get(options.scale)
    run = simulator.run(document, targets, control=control.part(0, 0.9))
    results = [result_in(run, target) for target in targets]
    titles = [result_text.title_of(each) for each in results]
    titles = [title if titles.count(title) == 1 else each.name for title, each in zip(titles, results, strict=True)]
    unit = _shared_unit(results)
    versions = [VersionResult(title, document, each) for title, each in zip(titles, results, strict=True)]
    if any(each.axes for each in results):
        chart = _along_axis(results, titles, unit, run.interval, bool(log))
    elif unit is None:
        chart = _relative(versions, run.interval, bool(log))
    else:
        if options.rows or len(results) > _MOST_OVERLAID:
            chart = interval_chart(versions, "", coloured=len(results) <= _MOST_OVERLAID, log=log, marked=False)
        else:
            chart = overlay_chart(versions, "", simulator, control, log=log, view=(figure.x_from, figure.x_to))
        chart = replace(chart, x=replace(chart.x, label=_unit_label(results, unit)))
    return replace(chart, description="\n".join(result_text.result_sentence(each, run.interval) for each in results))


def _shared_unit(results: Sequence[Result]) -> str | None:
    """Returns the unit that the results share, or None. One with no unit goes with any but a share or a date."""
    units = ["%" if each.event else each.unit.strip() for each in results]
    stated = {unit.casefold(): unit for unit in units if unit}
    if all(map(is_year, units)):
        return units[0]
    unit = next(iter(stated.values()), "")
    return None if len(stated) > 1 or ("" in units and (is_percent(unit) or is_year(unit))) else unit


def _unit_label(results: Sequence[Result], unit: str) -> str:
    if all(each.event for each in results):
        return "Probability"
    if len(unit) <= 3:
        return spoken_unit(unit)
    return capitalised(spoken_unit(unit)) if all(each.unit.strip() for each in results) else ""


def _different_units(results: Sequence[Result]) -> UserError:
    units = dict.fromkeys("a probability" if each.event else each.unit.strip() or "none" for each in results)
    return UserError(
        f"These results cannot share an axis, since their units are {list_text([*units])}. "
        "Choose some that have the same unit."
    )


def _relative(versions: Sequence[VersionResult], interval: float, log: bool) -> Chart:
    """Returns each interval as a share of its median, which is all that results in different units have in common."""
    results = [each.result for each in versions if each.result]
    if any(each.event or is_year(each.unit) or not each.summary().median > 0 for each in results):
        raise _different_units(results)
    ends = np.array([[each.summary.low, each.summary.high] for each in versions])
    ends /= [[each.summary.median] for each in versions]
    rows = np.arange(len(versions))
    layers: list[Layer] = [Whiskers(rows, ends[:, 0], ends[:, 1], width=3), Points(np.ones(len(rows)), rows, size=9)]
    layers += [PointLabel(1, row, "{1} ({2})".format(*each.texts()), ink="text") for row, each in enumerate(versions)]
    x = Scale.around(ends, label="Share of its own median", unit="%", log=log and ends.min() > 0)
    y = Scale.rows([result_text.axis_label(each.name, each.unit) for each in versions])
    note = (
        f"Median and {level_text(interval)} credible interval. The units differ, so each is scaled to its own median."
    )
    return Chart(replace(x, grid=True), replace(y, high=-0.8, room=2.2), layers, note=note)


def _along_axis(
    results: Sequence[Result], titles: Sequence[str], unit: str | None, interval: float, log: bool
) -> Chart:
    """Returns a band for each result over time, or an interval for each in every row of a table."""
    axis = next(each for each in results if each.axes).axes[0]
    if any([other.name for other in each.axes] != [axis.name] for each in results):
        raise UserError(
            "Results share a chart if each is one number, or if all lie over the same years or the same table. "
            "To set one year or row beside others, make a variable for it, such as share[212 CE]."
        )
    if unit is None:
        raise _different_units(results)
    if len(results) > _MOST_OVERLAID or not len(axis) or (axis.positions is None and len(axis) > _MOST_ROWS):
        raise UserError(f"Such a chart holds up to {_MOST_OVERLAID} results, over time or over 1 to {_MOST_ROWS} rows.")
    lines = np.array(
        [[each.statistics["mean" if each.event else key] for key in ("low", "median", "high")] for each in results]
    )
    # These pass over the NaN of a row with an empty cell.
    least, greatest = float(np.fmin.reduce(lines, axis=None)), float(np.fmax.reduce(lines, axis=None))
    values = replace(padded_scale(least, greatest, _unit_label(results, unit), unit, log and least > 0), grid=True)
    note = f"Medians and {level_text(interval)} credible intervals." * (not all(each.event for each in results))
    layers: list[Layer] = []
    if (x := axis.positions) is not None and len(axis) > 1:
        layers += [Band(x, low, high, ink=at, opacity=0.18, name=titles[at]) for at, (low, _, high) in enumerate(lines)]
        layers += [Curve(x, middle, ink=at, name=titles[at]) for at, (_, middle, _) in enumerate(lines)]
        return Chart(Scale.along(axis, x), values, layers, note=note)
    for at, (low, middle, high) in enumerate(lines):
        places = np.arange(len(axis)) + 0.7 * ((at + 0.5) / len(lines) - 0.5)
        layers += [Whiskers(places, low, high, width=2, ink=at), Points(middle, places, ink=at, name=titles[at])]
    return Chart(values, replace(Scale.rows(axis.labels), room=0.8 + 0.5 * len(lines)), layers, note=note)
