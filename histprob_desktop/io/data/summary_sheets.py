"""Builds the rows of the summaries, variables and About sheets."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from histprob_desktop import __version__
from histprob_desktop.document.display_names import merged_notices
from histprob_desktop.document.model import Document, Judgement
from histprob_desktop.engine.highest_density import all_ranges
from histprob_desktop.engine.result_types import Result, Run
from histprob_desktop.figures.result_text import pieces_text
from histprob_desktop.figures.view_range_and_bins import interval_at
from histprob_desktop.io.data.draw_rows import cell_names
from histprob_desktop.io.publishing_checks import LEVELS
from histprob_desktop.language.number_formatting import level_text


@dataclass(frozen=True)
class SheetCell:
    """Holds a cell that is more than a plain value. With a `formula`, the value is what that comes to."""

    value: str | float
    formula: str = ""
    number_format: str = ""
    fill: str = ""


Row = list[str | float | SheetCell | None]
_ENDS = ("low", "high")


def summary_rows(run: Run) -> Iterator[Row]:
    """Yields a heading, then a row for each value of each result."""
    levels = sorted({*LEVELS, run.interval})
    ends = [f"{end} {level_text(level)}" for level in levels for end in _ENDS]
    shortest = [f"shortest {end} {level_text(run.interval)}" for end in _ENDS]
    errors = ["error of mean", "error of median", *(f"error of {end} {level_text(run.interval)}" for end in _ENDS)]
    pieces = f"pieces of {level_text(run.interval)}"
    yield ["name", "label", "unit", "mean", "sd", "median", "mode", *ends, *shortest, "point", *errors, "note", pieces]
    for result in run.results.values():
        figures = _statistics(result, levels, run.interval)
        unstable = result.statistics["unstable"].ravel()
        names, sets = cell_names(result.name, result.axes), all_ranges(result, run.interval)
        for name, row, doubtful, found in zip(names, figures, unstable, sets, strict=True):
            told = pieces_text(found, result.unit) if len(found) > 1 and not result.event else ""
            note = "the mean is a probability" if result.event else "go by the median" if doubtful else ""
            yield [name, result.label, result.unit, *(x if np.isfinite(x) else None for x in row.tolist()), note, told]


def _statistics(result: Result, levels: list[float], interval: float) -> np.ndarray:
    statistics = result.statistics
    columns = [
        *(statistics[name] for name in ("mean", "sd", "median", "mode")),
        *(end for level in levels for end in interval_at(result, level, interval)),
        *(statistics[name] for name in ("shortest_low", "shortest_high", "point")),
        *(statistics[f"{name}_error"] for name in ("mean", "median", *_ENDS)),
    ]
    return np.column_stack([np.ravel(column) for column in columns])


def variable_rows(document: Document) -> Iterator[Row]:
    yield ["name", "label", "unit", "formula", "rationale", "sources"]
    for each in document.variables:
        yield [each.name, each.label, each.unit, each.formula, *grounds(each)]


def grounds(judgement: Judgement) -> Row:
    return [judgement.rationale, "\n".join(judgement.sources)]


def about_rows(document: Document, run: Run) -> Iterator[Row]:
    yield ["Project", document.title]
    yield ["Program", f"HistProb {__version__}, NumPy {np.__version__}"]
    yield ["Scenarios", run.draws]
    # As text, since a spreadsheet keeps only 15 digits of a number.
    yield ["Seed", str(run.seed)]
    yield ["Sampling", "Latin hypercube" if document.settings.sampling == "latin" else "random"]
    yield ["Numbers", "22% is written 0.22. As a number, 1 BCE is 0 and 31 BCE is -30. An event is 1 or 0."]
    yield ["Errors", "Standard errors due to sampling alone."]
    if run.effective is not None:
        yield ["Effective scenarios", run.effective]
        yield ["Weights", "Evidence revises the beliefs, so each scenario counts by its weight; 0 means discarded."]
    yield from notice_rows(run)


def notice_rows(run: Run) -> list[Row]:
    return [[f"Notice on {notice.where}", notice.message] for notice in merged_notices(run.problems)]
