"""The report's results, and the figures that the project keeps."""

from msgspec.structs import replace

from histprob_desktop.analysis.elicitation.words import describe
from histprob_desktop.engine.results import Result
from histprob_desktop.engine.stability import outputs_of
from histprob_desktop.exchange.figure_files import SIZES_CM, sized_for
from histprob_desktop.exchange.report.draft import Draft
from histprob_desktop.exchange.report.result_rows import figure_cells, figures_grid, results_grid, selection
from histprob_desktop.figures import sentences
from histprob_desktop.figures.catalogue import chart_for
from histprob_desktop.problems import Mistake

MOST_UNMARKED = 12
"""The results that get a large figure where none is marked as an output."""
_MOST_POSITIONS = 25
_MOST_ROWS = 60
_PRINT_DPI = 300


def main_results(draft: Draft) -> list[Result]:
    document, results = draft.document, draft.run.results
    names = [name for name in outputs_of(document, draft.plan) if name in results]
    if not any(variable.output for variable in document.variables):
        # A belief that nothing uses is a result only in a model that works nothing out.
        beliefs = {variable.name for variable in document.variables if describe(variable.formula)}
        names = ([name for name in names if name not in beliefs] or names)[:MOST_UNMARKED]
    return [results[name] for name in names]


def varies(result: Result) -> bool:
    return bool((result.figures["least"] < result.figures["greatest"]).any())


def single_targets(draft: Draft) -> dict[str, str]:
    """The main results as single quantities, with their titles. One over time is taken at its end."""
    found = {}
    for result in main_results(draft):
        if all(axis.positions is not None for axis in result.axes):
            index = tuple(len(axis) - 1 for axis in result.axes)
            pick = ", ".join(axis.literal(at) for axis, at in zip(result.axes, index, strict=True))
            found[f"{result.name}[{pick}]" if pick else result.name] = sentences.title_of(result, index)
    return found


def add_results(draft: Draft) -> None:
    run, main = draft.run, main_results(draft)
    draft.section("Results")
    for result in main:
        draft.say(sentences.result_sentence(result, run.interval))
    # Beliefs come last: the reader looks for what follows from them.
    believed = {belief.name for belief in draft.plan.beliefs if belief.whole}
    ordered = dict.fromkeys([*main, *sorted(run.results.values(), key=lambda result: result.name in believed)])
    if singles := [result for result in ordered if not result.axes]:
        given = ", given the observations" if draft.document.observations else ""
        draft.table(f"Every single quantity, with its credible intervals{given}", results_grid(singles, run.interval))
    for result in main:
        if result.figures["mean"].size and (result.axes or varies(result)):
            draft.figure(_caption(result, run.interval), "result", result.name)
            if result.axes:
                add_positions(draft, result)


def _caption(result: Result, interval: float) -> str:
    title = sentences.title_of(result)
    if result.event:
        return f"{title}: the share of scenarios in which it holds"
    if not result.axes:
        return (
            f"{title}: the distribution over all scenarios, with its {sentences.level_text(interval)} credible interval"
        )
    fixed = "".join(f", {sentences.position_text(result, axis, 0)}" for axis in range(1, len(result.axes)))
    return f"{title}{fixed}, by {result.axes[0].name}{': medians and credible intervals' * varies(result)}"


def add_positions(draft: Draft, result: Result, most: int | None = None) -> None:
    """A table of a result over axes."""
    timed = all(axis.positions is not None for axis in result.axes)
    shown, size = selection(result, most or (_MOST_POSITIONS if timed else _MOST_ROWS)), result.figures["mean"].size
    rows = [
        [
            ", ".join(sentences.position_text(result, axis, at) for axis, at in enumerate(index)),
            *figure_cells(result, draft.run.interval, index),
        ]
        for index in shown
    ]
    note = f"{len(shown):,} of {size:,} values, at even steps. The exported summaries hold all." * (len(shown) < size)
    over = " and ".join(axis.name for axis in result.axes)
    title = sentences.axis_label(sentences.title_of(result), "probability" if result.event else result.unit)
    draft.table(f"{title}, by {over}", figures_grid(over[:1].upper() + over[1:], rows, note))


def add_saved_figures(draft: Draft) -> None:
    if draft.document.figures:
        draft.section("Further figures")
    for figure in draft.document.figures:
        try:
            chart = chart_for(figure, draft.document, draft.simulator, draft.control)
        except Mistake as mistake:
            draft.gaps.append(f"The saved figure “{figure.name}” could not be drawn. {mistake.message}")
            draft.say(draft.gaps[-1])
            continue
        sized = sized_for(chart, figure)
        width, height = (min(max(side, SIZES_CM[0]), SIZES_CM[1]) for side in (sized.width_cm, sized.height_cm))
        # One that is shrunk to fit the page needs fewer dots to print as sharply.
        dpi = round(_PRINT_DPI * min(1, 20 / max(width, height)))
        sized = replace(sized, width_cm=width, height_cm=height, dpi=dpi)
        draft.picture(figure.caption or figure.title or figure.name, chart, sized)
