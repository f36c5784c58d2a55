"""Writes the report's sections on the results and on the saved figures."""

from contextlib import suppress

import numpy as np

from histprob_desktop.analysis.elicitation.belief_descriptions import describe
from histprob_desktop.engine.digit_stability_check import outputs_of
from histprob_desktop.engine.result_types import Result, pick_text
from histprob_desktop.figures import result_text
from histprob_desktop.figures.histogram import chance_beyond
from histprob_desktop.figures.multi_series_chart import series_axis, series_style
from histprob_desktop.figures.result_data import ResultData, load_result_data, series_for
from histprob_desktop.figures.result_options import ResultOptions
from histprob_desktop.io.report.block_collector import ReportBuilder
from histprob_desktop.io.report.block_types import TableData
from histprob_desktop.io.report.result_rows import results_table, statistic_cells, statistics_table, thinned_positions
from histprob_desktop.io.report.timelines_section import dates_told
from histprob_desktop.language.number_formatting import capitalised, level_text
from histprob_desktop.language.parser import read_number
from histprob_desktop.problems import UserError

MOST_UNMARKED = 12
"""The results that get a large figure where none is marked as an output."""
_MOST_POSITIONS = 25
_MOST_ROWS = 60


def main_results(draft: ReportBuilder) -> list[Result]:
    document, results = draft.document, draft.run.results
    names = [name for name in outputs_of(document, draft.plan) if name in results]
    if not document.outputs:
        # A belief that nothing uses is a result only in a model that works nothing out.
        beliefs = {variable.name for variable in document.variables if describe(variable.formula)}
        names = ([name for name in names if name not in beliefs] or names)[:MOST_UNMARKED]
    return [results[name] for name in names]


def varies(result: Result) -> bool:
    return bool((result.statistics["least"] < result.statistics["greatest"]).any())


def over_time(result: Result) -> bool:
    """Returns whether the result lies over no table."""
    return all(axis.positions is not None for axis in result.axes)


def single_targets(draft: ReportBuilder) -> dict[str, str]:
    """Returns the main results as single quantities, with their titles.

    One over time is taken at its end, or if that is certain, as when a series dies away, where it is least certain.
    """
    found = {}
    for result in main_results(draft):
        if over_time(result):
            widths = np.asarray(result.statistics["high"] - result.statistics["low"])
            cell = widths.size - 1 if widths.flat[-1] or not widths.any() else widths.argmax()
            index = tuple(map(int, np.unravel_index(cell, widths.shape)))
            found[pick_text(result.name, result.axes, index)] = result_text.title_of(result, index)
    return found


def name_of(target: str) -> str:
    """Returns the name of the result that one of `single_targets` is taken from."""
    return target.partition("[")[0]


def add_results(draft: ReportBuilder) -> None:
    run, main = draft.run, main_results(draft)
    draft.section("Results")
    thresholds = _thresholds(draft)
    for result in main:
        told, marks = thresholds.pop(result.name, ([], {}))
        draft.say(" ".join([result_text.result_sentence(result, run.interval), *told]))
        if result.axes and result.name in dates_told(draft):
            continue
        if result.axes or varies(result):
            draft.figure(_caption(draft, result), "result", result.name, **marks)
            if result.axes:
                add_positions(draft, result)
    for target, (told, _) in thresholds.items():
        draft.say(" ".join([result_text.result_sentence(_result(draft, target).result, run.interval), *told]))
    # Beliefs come last: the reader looks for what follows from them.
    believed = {belief.name for belief in draft.plan.beliefs if belief.whole}
    ordered = dict.fromkeys([*main, *sorted(run.results.values(), key=lambda result: result.name in believed)])
    if singles := [result for result in ordered if not result.axes]:
        given = "" if run.effective is None else ", given the evidence"
        draft.table(f"Results and inputs, with credible intervals{given}", results_table(singles, run.interval))


def _result(draft: ReportBuilder, target: str) -> ResultData:
    return load_result_data(target, draft.document, draft.simulator, draft.control)


def _thresholds(draft: ReportBuilder) -> dict[str, tuple[list[str], dict[str, str | float | bool]]]:
    """Returns, for each result with thresholds, their sentences and the options that mark the first in its figure."""
    found: dict[str, tuple[list[str], dict[str, str | float | bool]]] = {}
    for each in draft.document.thresholds:
        if (value := read_number(each.value)) is None:
            draft.omission(f"The threshold “{each.value}” of {draft.called.quoted(each.target)} is not a number.")
            continue
        # The window shows no threshold for a result that has since changed in kind, so none could be removed there.
        with suppress(UserError):
            data = _result(draft, each.target)
            if data.sample is not None and not data.result.event:
                told, _ = found.setdefault(data.result.name, ([], {"threshold": value, "below": each.below}))
                chance = chance_beyond(data, value, each.below)
                told.append(result_text.threshold_sentence(data.result, value, each.below, chance))
    return found


def _caption(draft: ReportBuilder, result: Result) -> str:
    title = result_text.title_of(result)
    if result.event:
        return f"{title}: the share of scenarios in which it holds"
    if not result.axes:
        return (
            f"{title}: the distribution over all scenarios, with its {level_text(draft.run.interval)} credible interval"
        )
    style = series_style(result, ResultOptions(series=series_for(draft.document, result.name)))
    shown = [0] if style in ("", "single") else [0, series_axis(result, 0)]
    fixed = "".join(f", {axis.place_text(0)}" for at, axis in enumerate(result.axes) if at not in shown)
    by = " and ".join(draft.called(axis.name) for at, axis in enumerate(result.axes) if at in shown)
    figures = "means" if style == "stacked" else f"{'medians' if len(shown) == 1 else 'means'} and credible intervals"
    return f"{title}{fixed}, by {by}{f': {figures}' * varies(result)}"


def add_positions(draft: ReportBuilder, result: Result, most: int | None = None) -> None:
    """Adds a table of a result over axes."""
    shown = thinned_positions(result, most or (_MOST_POSITIONS if over_time(result) else _MOST_ROWS))
    places = (", ".join(result.axes[axis].place_text(at) for axis, at in enumerate(index)) for index in shown)
    rows = [[place, *statistic_cells(result, draft.run.interval, at)] for place, at in zip(places, shown, strict=True)]
    size = result.statistics["mean"].size
    note = f"{len(shown):,} of {size:,} values, at even steps. The exported summaries hold all." * (len(shown) < size)
    over = " and ".join(draft.called(axis.name) for axis in result.axes)
    title = result_text.axis_label(result_text.title_of(result), "probability" if result.event else result.unit)
    draft.table(f"{title}, by {over}", statistics_table(capitalised(over), rows, note))
    sets = (result_text.separate_pieces(result, draft.run.interval, index) for index in shown)
    if split := [
        [row[0], result_text.pieces_text(found, result.unit)] for row, found in zip(rows, sets, strict=True) if found
    ]:
        heading = [capitalised(over), f"{level_text(draft.run.interval)} credible interval"]
        draft.table(f"{title}: the intervals that come in pieces", TableData(heading, split, "tt"))


def add_saved_figures(draft: ReportBuilder) -> None:
    if draft.unplaced:
        draft.section("Further figures")
    for figure in list(draft.unplaced):
        draft.saved_figure(figure, figure.title or figure.name)
