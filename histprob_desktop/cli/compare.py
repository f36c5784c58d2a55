"""`histprob compare FILE_A FILE_B OUTPUT [--json]`: which differences between two models move the result."""

import argparse
from math import isfinite
from textwrap import shorten

from histprob_desktop.analysis.comparison.gap_attribution import MEASURES, DifferenceEffect, ModelComparison, compare
from histprob_desktop.cli.output_formatting import print_json, table_text
from histprob_desktop.document.project_files import load
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.language.number_formatting import level_text
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext


def run(options: argparse.Namespace, control: TaskContext) -> int:
    a, b = options.file_a, options.file_b
    mine = load(a)
    comparison = compare(mine, load(b), options.output, Simulator(), control, (str(a), str(b)))
    if comparison.trouble:
        raise UserError(comparison.trouble)
    if options.json:
        print_json(_as_data(comparison))
    else:
        print(_as_text(comparison, mine.settings.interval))
    return 0


def _number(value: float) -> float | None:
    return value if isfinite(value) else None


def _as_data(comparison: ModelComparison) -> dict[str, object]:
    leading = comparison.leading_measure

    def entry(finding: DifferenceEffect) -> dict[str, object]:
        difference, amounts = finding.difference, finding.amounts or dict.fromkeys(MEASURES, 0.0)
        return {
            "where": difference.where,
            "kind": difference.part,
            "a": difference.mine,
            "b": difference.theirs,
            "share": _number(comparison.share(finding, leading)) if finding.amounts else 0.0,
            "effect": {measure: _number(amount) for measure, amount in amounts.items()},
            "entangled": finding.entangled,
        }

    sides = {
        key: {field: _number(getattr(side.summary, field)) for field in ("mean", "median", "low", "high")}
        for key, side in (("a", comparison.mine), ("b", comparison.theirs))
    }
    return {
        "output": comparison.target,
        **sides,
        "gap": {measure: _number(comparison.gap(measure)) for measure in MEASURES},
        "measure": leading,
        "exact": comparison.exact,
        "differences": [entry(finding) for finding in comparison.ranked(leading)],
    }


def _as_text(comparison: ModelComparison, interval: float) -> str:
    leading = comparison.leading_measure
    findings, measures = comparison.ranked(leading), (leading, "width")
    sides = [(f"{key}: {side.name}", *side.texts()) for key, side in (("A", comparison.mine), ("B", comparison.theirs))]
    parts = [
        table_text([(comparison.target, "Mean", "Median", f"{level_text(interval)} interval"), *sides]),
        comparison.sentence(leading),
    ]
    moving = [
        (
            finding.difference.where + " *" * finding.entangled,
            *_versions(finding),
            *(comparison.effect_text(finding, measure) for measure in measures),
        )
        for finding in findings
        if finding.amounts
    ]
    if moving:
        heading = ("Difference", "A", "B", f"Effect on {leading}", "Effect on width")
        total = ("Whole gap", "", "", *(comparison.amount_text(comparison.gap(each), each) for each in measures))
        parts.append(table_text([heading, *moving, total]))
    if any(finding.entangled for finding in findings):
        parts.append("* Can be made only together with another difference, so their shares are not cleanly apart.")
    if others := [(finding.difference.where, *_versions(finding)) for finding in findings if not finding.amounts]:
        parts.append(table_text([("With no separate effect", "A", "B"), *others]))
    return "\n\n".join(parts)


def _versions(finding: DifferenceEffect) -> list[str]:
    return [shorten(text, 44, placeholder=" …") for text in (finding.difference.mine, finding.difference.theirs)]
