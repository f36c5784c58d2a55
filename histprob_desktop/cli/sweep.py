"""`histprob sweep FILE OUTPUT --input X` gives a result for each of a range of values of one input."""

import argparse
from typing import Any

from histprob_desktop.analysis.what_if import sweep_report
from histprob_desktop.analysis.what_if.sweep import Sweep
from histprob_desktop.analysis.what_if.sweep_options import WhatIfOptions
from histprob_desktop.api import result_json
from histprob_desktop.cli.output_formatting import print_json, table_text
from histprob_desktop.document.project_files import load
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.task_context import TaskContext


def run(options: argparse.Namespace, control: TaskContext) -> int:
    sweep = Sweep(load(options.file), options.output, options.input, Simulator(), control.part(0, 0.1))
    asked = WhatIfOptions(options.low, options.high, options.target, options.chance, options.steps, options.log)
    found = sweep_report.what_if(sweep, asked, control.part(0.1, 1))
    if options.json:
        print_json(_as_json(found))
    else:
        parts = (
            sweep_report.trend_sentence(found),
            table_text(sweep_report.table_rows(found)),
            sweep_report.break_even_sentence(found),
        )
        print("\n\n".join(filter(None, (*parts, "\n".join(sweep_report.notes(found))))))
    return int(not all(point.result for point in found.points))


def _as_json(found: sweep_report.WhatIf) -> dict[str, Any]:
    sweep, even = found.sweep, found.break_even
    crossings = [each.value for each in even.crossings] if even else []
    return {
        "output": sweep.result.name,
        "input": sweep.input.name,
        "draws": sweep.document.settings.draws,
        "seed": sweep.document.settings.seed,
        "interval": sweep.document.settings.interval,
        "values": [point.value for point in found.points],
        "results": {
            sweep.result.name: _stacked([point.result and result_json(point.result) for point in found.points])
        },
        "break_even": crossings[0] if crossings else None,
        "break_evens": crossings,
        "probability": even.probability if even else None,
        "notes": sweep_report.notes(found),
        "problems": [
            {"severity": "error", "where": f"{sweep.input.name} = {point.value:.15g}", "message": point.trouble}
            for point in found.points
            if not point.result
        ],
    }


def _stacked(parts: list[Any]) -> Any:
    """Turns results into one that has a list for each figure, as `run` has for a result over an axis."""
    first = next((part for part in parts if part is not None), None)
    if isinstance(first, dict):
        return {key: _stacked([part and part.get(key) for part in parts]) for key in first}
    if isinstance(first, list) and len(first) == 2 and not isinstance(first[0], list):
        return [[part and part[end] for part in parts] for end in range(2)]
    return parts
