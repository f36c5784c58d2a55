"""Builds the rows of the live workbook's sheets, apart from the scenarios themselves."""

from collections.abc import Iterator, Sequence

import numpy as np

from histprob_desktop import __version__
from histprob_desktop.analysis.comparison.version_results import variant_results
from histprob_desktop.document.edits import get
from histprob_desktop.document.variants import changes_text
from histprob_desktop.engine.plan import Plan
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.engine.spreadsheet.excel_formulas import LARGEST, SheetTerm
from histprob_desktop.engine.spreadsheet.plan_to_excel import ROW, SheetValue, Translation
from histprob_desktop.io.data.summary_sheets import Row, SheetCell, grounds, notice_rows
from histprob_desktop.io.report.assumptions_table import assumptions_table
from histprob_desktop.io.report.block_collector import ReportBuilder
from histprob_desktop.io.report.results_sections import single_targets
from histprob_desktop.language.number_formatting import column_letters, is_percent, is_year, level_text, list_text
from histprob_desktop.language.parser import read_number
from histprob_desktop.language.syntax_tree import normalise_name

SCENARIOS = "Scenarios"
VALUES_ONLY = "values only"
_FILLS = {"belief": "#DDEBF7", "formula": "#E2EFDA", "values": "#FCE4D6"}
_KINDS = {"belief": "belief", "formula": "formula", "fixed": "stated value", "values": VALUES_ONLY}
_LONGEST_PART = 60
_MOST_VARIANT_RESULTS = 4


def heading(value: SheetValue, plan: Plan) -> str:
    """Returns a quantity's name, or for a step of a formula the name of that formula and what the step is."""
    node, marked = value.node, f" ({VALUES_ONLY})" * (value.kind == "values")
    if value.target:
        return value.target.name + value.pick + marked
    owner = plan.targets.get(normalise_name(node.site.where))
    part = " ".join(owner.formula[slice(*node.span)].split()) if owner and node.span else ""
    part = part or next((each.text for each in plan.beliefs if each.node is node), "a step")
    part = part if len(part) <= _LONGEST_PART else part[: _LONGEST_PART - 1] + "…"
    return f"{node.site.where}: {part} {value.pick}".strip() + marked


def scenario_headings(columns: Sequence[SheetValue], titles: Sequence[str]) -> Row:
    return [SheetCell(title, fill=_FILLS[each.kind]) for each, title in zip(columns, titles, strict=True)]


def read_me_rows(draft: ReportBuilder, layout: Translation, count: int) -> Iterator[Row]:
    run, total = draft.run, f"{draft.run.draws:,}"
    yield ["Project", draft.document.title or "Untitled"]
    if draft.document.author:
        yield ["Author", draft.document.author]
    yield ["Program", f"HistProb {__version__}, with the seed {run.seed}"]
    if run.inference is None:
        yield [SCENARIOS, f"Each row is one scenario. They are the first {count:,} of the {total} that HistProb ran."]
    elif run.inference.stored:
        sampled = f"Each row is one scenario, given the evidence: the {count:,} rows are draws from the posterior."
        yield [SCENARIOS, f"{sampled} All count equally. They are not drawn again if you change anything here."]
    else:
        yield [
            SCENARIOS,
            f"Each row is one scenario, given the evidence. The {count:,} rows were picked from the {total} that "
            "HistProb ran, each in proportion to its weight, so all count equally and one may appear more than once. "
            "They are not picked again if you change anything here.",
        ]
    yield [SheetCell("Belief", fill=_FILLS["belief"]), "Numbers drawn from a distribution, with any correlations."]
    yield [SheetCell("Formula", fill=_FILLS["formula"]), "Worked out by Excel, from the same row and the fixed values."]
    yield [
        SheetCell(VALUES_ONLY.capitalize(), fill=_FILLS["values"]),
        "Worked out by HistProb, because Excel cannot express it. It does not follow your changes.",
    ]
    yield ["Columns", "Says what each column of the scenarios is. One that is headed “name: …” is a step in a formula."]
    yield [
        "Summaries",
        "Worked out by Excel from the scenarios. They differ a little from HistProb’s own figures beside them, which "
        f"come from all {total}.",
    ]
    if draft.document.questions:
        yield ["Evidence", "A verdict’s steps add the logarithms of priors and likelihoods, whose product may be tiny."]
    if layout.fixed:
        yield ["Fixed", "Change a stated value there, and the formulas and summaries follow."]
    yield [
        "Numbers",
        "22% is 0.22. 1 BCE is 0 and 31 BCE is -30. An event is 1 or 0. #N/A means that there is no value.",
    ]
    if layout.left_out:
        yield [
            "Left out",
            f"For their size: {list_text([*layout.left_out])}. What is worked out from them is values only.",
        ]
    yield from notice_rows(run)


def summary_rows(draft: ReportBuilder, columns: Sequence[SheetValue], draws: Floats) -> Iterator[Row]:
    level, tails = level_text(draft.run.interval), [(1 + side * draft.run.interval) / 2 for side in (-1, 1)]
    statistics = ["mean", "median", f"low {level}", f"high {level}"]
    yield ["name", "label", "unit", *statistics, "sd", *(f"HistProb’s {each}" for each in statistics)]
    functions = ["AVERAGE({})", "MEDIAN({})", *(f"PERCENTILE({{}},{tail:.12g})" for tail in tails), "STDEV({})"]
    outputs = set(draft.document.outputs)
    named = [(each, each.target) for each in columns if each.target and np.isfinite(draws[:, each.position]).all()]
    for each, target in sorted(named, key=lambda pair: (pair[1].name not in outputs, bool(pair[0].node.axes))):
        values, letters = draws[:, each.position], column_letters(each.position)
        cells, event = f"{SCENARIOS}!{letters}2:{letters}{len(draws) + 1}", each.node.kind == "event"
        figures = [values.mean(), *np.quantile(values, [0.5, *tails]), values.std(ddof=1)]
        result = draft.run.results.get(target.name)
        theirs = (
            [result.statistics[key].flat[each.index] for key in ("mean", "median", "low", "high")] if result else []
        )
        style = _number_format(figures[-1], figures[1], "%" if event else target.unit)
        made: Row = [SheetCell(float(x), text.format(cells), style) for text, x in zip(functions, figures, strict=True)]
        made += [SheetCell(float(x), "", style) if np.isfinite(x) else None for x in theirs]
        # An event has only its probability.
        shown = [None if event and at % len(functions) else cell for at, cell in enumerate(made)]
        yield [target.name + each.pick, target.label, "probability" if event else target.unit, *shown]
        for typed in draft.document.thresholds:
            limit, sign = read_number(typed.value), "<" if typed.below else ">"
            if limit is not None and normalise_name(typed.target) == normalise_name(target.name + each.pick):
                formula = f"SUMPRODUCT(--({cells}{sign}{SheetTerm.of(limit).text}))/ROWS({cells})"
                share = float(np.mean(values < limit if typed.below else values > limit))
                yield [f"{typed.target} {sign} {typed.value}", "", "probability", SheetCell(share, formula, "0.0%")]


def _number_format(sd: float, median: float, unit: str) -> str:
    """Returns a format that shows three digits of the standard deviation, or none for a very large or small one."""
    sign = "%" * is_percent(unit)
    if not (1e-7 < sd < 1e14 and abs(median) < 1e14):
        return ""
    decimals = max(0, 2 - int(np.floor(np.log10(sd * (100 if sign else 1)))))
    return f"{'0' if is_year(unit) else '#,##0'}.{'0' * decimals}".rstrip(".") + sign


def column_rows(draft: ReportBuilder, columns: Sequence[SheetValue], titles: Sequence[str]) -> Iterator[Row]:
    yield ["column", "heading", "label", "unit", "kind", "in HistProb", "in Excel, for row 2"]
    for each, title in zip(columns, titles, strict=True):
        label, unit = (each.target.label, each.target.unit) if each.target else ("", "")
        kind, formula = SheetCell(_KINDS[each.kind], fill=_FILLS[each.kind]), each.formula.replace(ROW, "2")
        yield [column_letters(each.position), title, label, unit, kind, _stated(draft, each), formula]


def _stated(draft: ReportBuilder, value: SheetValue) -> str:
    """Returns the formula of a variable, or of a table's cell."""
    match value.target.place if value.target else ():
        case ("tables", int(table), "columns", int(column)) if len(value.node.axes) == 1:
            return str(get(draft.document, ("tables", table, "rows", value.index, column)))
    return value.target.formula if value.target else ""


def fixed_rows(draft: ReportBuilder, layout: Translation) -> Iterator[Row]:
    yield ["name", "value", "unit", "label", "kind", "in HistProb", "note"]
    partly = layout.partly_live()
    values = {
        node: node.flat(node.value)[:, 0].clip(-LARGEST, LARGEST).tolist()
        for node in {each.node for each in layout.fixed}
    }
    for each in layout.fixed:
        label, unit = (each.target.label, each.target.unit) if each.target else ("", "")
        value = values[each.node][each.index]
        cell = SheetCell(value, each.formula or "NA()" * (value != value))
        note = "It also went into beliefs or other plain values, which do not follow a change." * (each.node in partly)
        yield [heading(each, draft.plan), cell, unit, label, _KINDS[each.kind], _stated(draft, each), note]


def judgement_sheets(draft: ReportBuilder) -> dict[str, list[Row]]:
    """Returns the sheets that record the assumptions, correlations, observations, evidence and variants."""
    document, grid = draft.stated, assumptions_table(draft)

    why: Row = ["rationale", "sources"]
    evidence: list[Row] = [["question", "item", "count", "hypothesis", "prior or likelihood", *why]]
    for question in document.questions:
        evidence += [
            [question.name, "Prior", "", each.name, each.prior, *grounds(each)] for each in question.hypotheses
        ]
        for item in question.evidence:
            evidence += [
                [question.name, item.label, item.count, *pair, *grounds(item)] for pair in item.likelihoods.items()
            ]
    return {
        "Assumptions": [[*row] for row in (grid.heading, *grid.rows, *[[grid.note]] * bool(grid.rows and grid.note))],
        "Correlations": [
            ["belief", "and", "rank correlation", *why],
            *(
                [each.within or each.a, "its other rows" if each.within else each.b, each.rank, *grounds(each)]
                for each in document.correlations
            ),
        ],
        "Observations": [
            ["label", "condition or distribution", "value observed", "only where", "applied", *why],
            *(
                [each.label, each.formula, each.value, each.where, "no" if each.off else "yes", *grounds(each)]
                for each in document.observations
            ),
        ],
        "Evidence": evidence,
        "Variants": list(_variant_rows(draft)),
    }


def _variant_rows(draft: ReportBuilder) -> Iterator[Row]:
    document, level = draft.document, level_text(draft.run.interval)
    targets = list(single_targets(draft))[:_MOST_VARIANT_RESULTS] if document.variants else []
    found = [variant_results(document, target, draft.simulator, draft.control) for target in targets]
    names = [
        f"{target}: {each} ({VALUES_ONLY})" for target in targets for each in ("mean", f"low {level}", f"high {level}")
    ]
    yield ["variant", "changes", *names, "rationale", "sources"]
    for at, variant in enumerate([None, *document.variants] if document.variants else []):
        figures: Row = []
        for version in (each[at] for each in found):
            ends = (version.summary.mean, version.summary.low, version.summary.high) if version.result else ()
            figures += [x if np.isfinite(x) else None for x in ends] or [version.trouble, None, None]
        if variant is None:
            yield ["Main model", "", *figures]
        else:
            changes = "\n".join(changes_text(document, variant))
            yield [variant.name, changes, *figures, *grounds(variant)]
