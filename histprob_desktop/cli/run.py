"""`histprob run FILE` simulates a project and prints its results."""

import argparse
import sys
from collections.abc import Iterator
from math import isnan

import numpy as np

from histprob_desktop.api import as_json, simulate_file
from histprob_desktop.cli.output_formatting import print_json, table_text
from histprob_desktop.document.display_names import merged_notices
from histprob_desktop.engine.result_types import Result, Run
from histprob_desktop.figures.result_text import pieces_text, possible_text, separate_pieces
from histprob_desktop.language.number_formatting import (
    count_text,
    interval_text,
    level_text,
    number_text,
    probability_text,
    spoken_unit,
)
from histprob_desktop.task_context import TaskContext

_MOST_POSITIONS = 12


def run(options: argparse.Namespace, control: TaskContext) -> int:
    outcome = simulate_file(options.file, options.draws, options.seed, options.only, options.variant, control)
    if options.json:
        print_json(as_json(outcome))
    else:
        if outcome.results:
            print(_text(outcome))
        for problem in merged_notices(outcome.problems):
            print(f"{problem.severity.capitalize()} in {problem.text}", file=sys.stderr)
        if waiting := [name for name, cause in outcome.blocked.items() if name != cause]:
            print(f"So there are no figures for {', '.join(waiting)}.", file=sys.stderr)
    return int(any(problem.severity == "error" for problem in outcome.problems))


def _text(outcome: Run) -> str:
    heading = "Result", "Mean", "Median", f"{level_text(outcome.interval)} interval", "Point estimate", "Unit"
    rows = [row for result in outcome.results.values() for row in _rows(result)]
    notes = [f"{count_text(outcome.draws, 'scenario')}, seed {outcome.seed}."]
    if outcome.effective is not None:
        notes.append(f"Given the evidence, they are worth {outcome.effective:,.0f}.")
    if any(result.possible is not None for result in outcome.results.values()):
        notes.append("The exact limits of what is possible follow an interval in brackets.")
    if any(row[1].endswith("*") for row in rows):
        notes.append("* The mean is unstable or does not exist: go by the median.")
    if any(result.statistics["mean"].size > _MOST_POSITIONS for result in outcome.results.values()):
        notes.append("Only some positions are shown; --json has all.")
    pieces = [
        f"\nThe {level_text(outcome.interval)} interval of {result.name}, in pieces: {pieces_text(found, result.unit)}."
        for result in outcome.results.values()
        if not result.axes and (found := separate_pieces(result, outcome.interval))
    ]
    return f"{table_text([heading, *rows])}\n\n{' '.join(notes)}{''.join(pieces)}"


def _rows(result: Result) -> Iterator[tuple[str, ...]]:
    shape, unit = result.statistics["mean"].shape, result.unit
    cells = result.statistics["mean"].size
    for cell in np.linspace(0, cells - 1, min(cells, _MOST_POSITIONS)).round().astype(int):
        index = tuple(map(int, np.unravel_index(cell, shape)))
        labels = ", ".join(axis.labels[i] for axis, i in zip(result.axes, index, strict=True))
        name, figures = f"{result.name}[{labels}]" if labels else result.name, result.summary(*index)
        if figures.blank:
            yield name, "", "", "", "", ""
            continue
        if result.event:
            yield name, probability_text(figures.mean, error=figures.mean_error), "", "", "", "probability"
            continue
        spread = figures.high - figures.low
        mean, median, point = (
            "none" if isnan(value) else number_text(value, unit, spread=spread, error=error)
            for value, error in (
                (figures.mean, figures.mean_error),
                (figures.median, figures.median_error),
                (figures.point, 0),
            )
        )
        interval = interval_text(figures.low, figures.high, unit, error=min(figures.low_error, figures.high_error))
        if limits := possible_text(result, index):
            interval += f" ({limits})"
        yield name, mean + " *" * figures.unstable, median, interval, point, spoken_unit(unit)
