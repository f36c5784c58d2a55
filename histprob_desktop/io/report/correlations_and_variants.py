"""Writes the report's sections on correlations and variants."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from histprob_desktop.analysis.comparison.bayes_factors import favour_sentence, log_bayes_factor
from histprob_desktop.analysis.comparison.variant_with_correlations import variant_model
from histprob_desktop.analysis.correlation_consistency import (
    concordance_probability,
    pair_title,
    prior_draws,
    rank_text,
    spearman_matrix,
)
from histprob_desktop.document.model import Document
from histprob_desktop.document.variants import changes_text
from histprob_desktop.engine.result_types import Run
from histprob_desktop.io.report.block_collector import ReportBuilder
from histprob_desktop.io.report.block_types import Paragraph, TableData
from histprob_desktop.io.report.result_rows import row_title, statistic_cells, statistics_table
from histprob_desktop.io.report.results_sections import single_targets, varies
from histprob_desktop.language.number_formatting import probability_text
from histprob_desktop.problems import UserError

_SCENARIOS = 50_000
_MOST_MEMBERS = 8
"""The rows of a column over which the achieved correlation is averaged."""
_MOST_FIGURES = 3


def add_correlations(draft: ReportBuilder) -> None:
    correlations = draft.document.correlations
    if not correlations:
        return
    draft.section("Correlations")
    draft.say(
        "These beliefs are judged to be interdependent. A pair that is not listed has the correlation that the listed "
        "ones imply, and is otherwise independent."
    )
    titles = [pair_title(each.ends, draft.called) for each in correlations]
    rows = [
        [title, rank_text(each.rank), achieved, probability_text(concordance_probability(each.rank))]
        for title, each, achieved in zip(titles, correlations, _achieved(draft), strict=True)
    ]
    note = "Same side: the chance, as stated, that one lies above its median if the other does."
    draft.table("Rank correlations", TableData(["Beliefs", "Stated", "Achieved", "Same side"], rows, "tnnn", note))
    for title, correlation in zip(titles, correlations, strict=True):
        draft.add(*draft.titled_rationale(correlation, title))
    targets = list(single_targets(draft))
    models = {"With the correlations": draft.document, "Without": replace(draft.document, correlations=())}
    runs = [(name, draft.simulator.run(model, targets, control=draft.control)) for name, model in models.items()]
    for target in targets[:_MOST_FIGURES]:
        _add_comparison(draft, target, runs, "with and without the correlations")


def _achieved(draft: ReportBuilder) -> list[str]:
    document, plan = draft.document, draft.plan
    members = []
    for at, correlation in enumerate(document.correlations):
        names = list(plan.joined.get(at, ())[:_MOST_MEMBERS])
        if correlation.within and len(names) < 2:
            rows = plan.axes_of(correlation.within)[0]
            names = [f"{correlation.within}[{rows.literal(row)}]" for row in range(min(len(rows), _MOST_MEMBERS))]
        members.append(names)
    index = {name: at for at, name in enumerate(dict.fromkeys(name for names in members for name in names))}
    try:
        draws = prior_draws(document, list(index), draft.simulator, draft.control, _SCENARIOS)
    except UserError:
        # A column whose cells lie over an axis has no single value in a row.
        draws = []
    if not draws:
        return [""] * len(members)
    matrix = spearman_matrix(draws)
    pairs = (
        matrix[np.ix_(*[[index[name] for name in names]] * 2)][np.triu_indices(len(names), 1)] for names in members
    )
    return [rank_text(float(ranks.mean())) if ranks.size else "" for ranks in pairs]


def add_variants(draft: ReportBuilder) -> None:
    document, targets = draft.document, single_targets(draft)
    if not document.variants:
        return
    draft.section("Variants")
    draft.say("Each variant makes the changes listed, and is run on the same random numbers as the main model.")
    runs = [("Main model", _run(draft, document, list(targets)))]
    for variant in document.variants:
        draft.subsection(variant.name)
        draft.add(*(Paragraph(line, role="formula") for line in changes_text(document, variant)))
        draft.add(*draft.rationale(variant, variant.name))
        for pair in variant.correlations:
            draft.add(*draft.titled_rationale(pair, pair_title(pair.ends, draft.called)))
        try:
            varied = variant_model(document, variant, draft.simulator, draft.called.quoted)
            draft.add(*(Paragraph(note, role="note") for note in (*varied.notes, *varied.notices)))
            runs.append((variant.name, _run(draft, varied.document, list(targets))))
            if favour := favour_sentence(log_bayes_factor(document, varied.document, draft.simulator, draft.control)):
                draft.say(favour)
        except UserError as error:
            draft.omission(f"The variant “{variant.name}” has an error, and so no figures. {error.message}")
    if targets and len(runs) > 1:
        draft.subsection("The results in each variant")
        for number, (target, title) in enumerate(targets.items()):
            _add_comparison(draft, target, runs, "in each variant")
            if number < _MOST_FIGURES and varies(runs[0][1].results[target]):
                draft.figure(f"{title}, in the main model and in each variant", "variants", target)


def _run(draft: ReportBuilder, model: Document, targets: list[str]) -> Run:
    run = draft.simulator.run(model, targets, check_all=True, control=draft.control)
    if error := next((problem for problem in run.problems if problem.severity == "error"), None):
        raise UserError(error.text)
    return run


def _add_comparison(draft: ReportBuilder, target: str, runs: Sequence[tuple[str, Run]], how: str) -> None:
    rows = []
    for name, run in runs:
        result = run.results.get(target)
        cells = statistic_cells(result, run.interval) if result and not result.axes else ["no figures", "", "", ""]
        rows.append([name, *cells])
    draft.table(f"{row_title(runs[0][1].results[target])}, {how}", statistics_table("Model", rows))
