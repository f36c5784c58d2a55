"""`histprob sensitivity FILE OUTPUT` ranks the inputs of a result."""

import argparse
from typing import Any

from histprob_desktop.analysis.sensitivity.sensitivity_problem_setup import SensitivityProblem
from histprob_desktop.analysis.sensitivity.sobol import SobolResult, sobol_indices
from histprob_desktop.analysis.sensitivity.sobol_text import HEADINGS, headline, notes, table_rows
from histprob_desktop.analysis.sensitivity.value_of_information import conditional_intervals
from histprob_desktop.cli.output_formatting import print_json, table_text
from histprob_desktop.document.project_files import load
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.task_context import TaskContext


def run(options: argparse.Namespace, control: TaskContext) -> int:
    problem = SensitivityProblem(load(options.file), options.output, options.scale, Simulator(), control.part(0, 0.2))
    found = sobol_indices(problem, control.part(0.2, 0.9))
    if options.json:
        print_json(_as_json(found))
        return 0
    advice = [each.sentence for each in conditional_intervals(problem, found, control.part(0.9, 1))]
    table = table_text([HEADINGS, *table_rows(found)]) if found.shares else ""
    print("\n\n".join(filter(None, (headline(found), table, "\n".join(advice), "\n".join(notes(found))))))
    return 0


def _as_json(found: SobolResult) -> dict[str, Any]:
    inputs = {
        share.name: {
            "first": share.first.value,
            "total": share.total and share.total.value,
            "rank": share.rank,
            "error": {"first": share.first.error, "total": share.total and share.total.error},
            **({"at_least": True} if share.first.least else {}),
            **({"correlated": list(share.partners)} if share.partners else {}),
        }
        for share in found.shares
    }
    return {
        "output": found.result.name,
        "inputs": inputs,
        "scale": found.scale,
        "draws": found.scenarios,
        "notes": notes(found) if inputs else [headline(found)],
    }
