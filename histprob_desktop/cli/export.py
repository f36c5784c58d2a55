"""`histprob export FILE -o OUT` writes draws and summaries, a live workbook, or a figure."""

import argparse

from histprob_desktop.document.item_lookup_and_ids import item_named
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.document.project_files import load
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.io.data.export import export_data
from histprob_desktop.io.figure_files import FORMATS, sized_for, write_figure
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import UserError, close_matches
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.linux_requirements import check_libraries


def run(options: argparse.Namespace, control: TaskContext) -> int:
    picture = options.out.suffix.lower().removeprefix(".") in FORMATS
    if picture and options.figure is None:
        raise UserError("Say which figure to draw: add --figure with the name of a variable or of a saved figure.")
    if not picture and options.figure is not None:
        raise UserError("With --figure, end the name after -o with .svg, .pdf, .eps, .png or .tif.")
    if options.live and (picture or options.summaries):
        raise UserError("--live writes a whole workbook. End the name after -o with .xlsx, and drop --summaries.")
    document = load(options.file)
    if picture:
        check_libraries()
        simulator = Simulator()
        figure = _figure(options.figure, document, simulator)
        chart = chart_for(figure, document, simulator, control)
        write_figure(chart, sized_for(chart, figure), options.out)
    elif options.live:
        from histprob_desktop.io.data.live_workbook import export_live

        export_live(document, options.out, Simulator(kept_bytes=64 << 20), control, options.only)
    else:
        # Draws are written as they are made, so none need be kept.
        simulator = Simulator(kept_bytes=0)
        export_data(document, options.out, simulator, control, summaries_only=options.summaries, names=options.only)
    print(f"Wrote {options.out}")
    return 0


def _figure(name: str, document: Document, simulator: Simulator) -> Figure:
    """Returns the figure of this name. A saved figure comes before a variable."""
    if figure := item_named(document.figures, name):
        return figure
    if item_named(document.questions, name):
        return Figure(name, "verdict", (name,))
    plan = simulator.plan(document)
    try:
        plan.target(name)
    except UserError as error:
        if normalise_name(name) not in map(normalise_name, plan.results):
            saved = [figure.name for figure in document.figures]
            hint = f" The saved figures are: {', '.join(close_matches(name, saved) or saved)}." if saved else ""
            raise UserError(f"“{name}” cannot be drawn. {error.message}{hint}") from None
    return Figure(name, targets=(name,))
