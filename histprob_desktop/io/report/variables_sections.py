"""Writes the report's sections on beliefs and formulas."""

from collections.abc import Callable, Sequence
from itertools import groupby
from math import isnan

from histprob_desktop.analysis.elicitation.belief_broadcast_axes import belief_axes, draws_text
from histprob_desktop.analysis.elicitation.belief_descriptions import describe, value_text
from histprob_desktop.analysis.elicitation.belief_form_slots import read_statement
from histprob_desktop.analysis.elicitation.formula_distribution import SampledDistribution, prior_distribution
from histprob_desktop.document.model import Published, Variable
from histprob_desktop.engine.result_types import Result
from histprob_desktop.figures.published_estimates import published_values
from histprob_desktop.figures.result_text import axis_label, result_sentence, title_of
from histprob_desktop.figures.view_range_and_bins import interval_at
from histprob_desktop.io.report.block_collector import ReportBuilder, sentence
from histprob_desktop.io.report.block_types import Entries, Paragraph, TextRun, VariableEntry
from histprob_desktop.io.report.result_rows import results_table
from histprob_desktop.io.report.results_sections import add_positions, main_results, over_time, varies
from histprob_desktop.io.report.thumbnails import distribution_of_result, distribution_thumbnail, fan_thumbnail
from histprob_desktop.language.bidi_text_isolation import isolated
from histprob_desktop.language.number_formatting import capitalised
from histprob_desktop.problems import UserError

_MOST_BELIEF_FIGURES = 8
"""Large figures of beliefs that are pooled, or are set against published estimates."""
_MOST_ROWS = 20
_PLOTS = "In each small plot the darker part, between the two marked values, is the 95% credible interval."


def add_beliefs(draft: ReportBuilder) -> None:
    beliefs = [variable for variable in draft.document.variables if describe(variable.formula)]
    if not beliefs:
        return
    draft.section("Beliefs")
    before = "" if draft.run.effective is None else " They are shown as stated, before the evidence revises them."
    draft.say(f"These are the judgements on which the results rest.{before} {_PLOTS}")
    _add_groups(draft, beliefs, _belief)
    drawn = {result.name for result in main_results(draft)}
    featured = [each for each in beliefs if each.name not in drawn and (_pooled(each) or _estimated(each))]
    for variable in featured[:_MOST_BELIEF_FIGURES]:
        beside = " and ".join(
            ["the views that it pools"] * _pooled(variable) + ["published estimates"] * _estimated(variable)
        )
        draft.figure(f"{variable.label or variable.name}: the belief, with {beside}", "belief", variable.name)


def add_formulas(draft: ReportBuilder) -> None:
    formulas = [variable for variable in draft.document.variables if not describe(variable.formula)]
    if not formulas:
        return
    draft.section("Formulas and fixed values")
    draft.say(
        "Each formula is worked out in every scenario, and a distribution within one is a belief of its own. "
        "The small plots shade the 95% credible interval."
    )
    _add_groups(draft, formulas, _formula)
    main, results = main_results(draft), draft.run.results.values()
    others = [result for result in results if result.axes and result not in main and varies(result)]
    if timed := [result for result in others if over_time(result)]:
        draft.table("The other uncertain quantities over an axis", results_table(timed, draft.run.interval, most=3))
    for result in others:
        if not over_time(result):
            add_positions(draft, result, _MOST_ROWS)


def _add_groups(
    draft: ReportBuilder, variables: Sequence[Variable], entry: Callable[[ReportBuilder, Variable], VariableEntry]
) -> None:
    order = {group: at for at, group in enumerate(dict.fromkeys(["", *(each.group for each in variables)]))}
    for group, members in groupby(sorted(variables, key=lambda each: order[each.group]), lambda each: each.group):
        if group.strip():
            draft.subsection(group)
        draft.add(Entries([entry(draft, variable) for variable in members]))


def _belief(draft: ReportBuilder, variable: Variable) -> VariableEntry:
    draft.control.check()
    statement = read_statement(variable.formula)
    words = draft.called.within(variable.formula, lambda formula: describe(formula, variable.unit) or "")
    assert statement and words
    lines = [
        Paragraph(sentence(capitalised(words))),
        Paragraph(f"{variable.name} = {variable.formula}", role="formula"),
    ]
    try:
        distribution = prior_distribution(variable.formula, draft.document, draft.simulator, draft.control)
    except UserError:
        # Its parameters are sound only in the scenarios that the observations keep.
        return VariableEntry(_entry_paragraphs(draft, variable, lines))
    if isinstance(distribution, SampledDistribution) and distribution.where:
        lines.append(Paragraph(f"The plot is for {distribution.where}.", role="note"))
    unit = statement.unit(variable.unit)
    # The ends are those in the table of results, which may round the other way from the exact ones.
    result = draft.run.results.get(variable.name) if draft.run.effective is None else None
    ends = _ends(draft, result) if result and not result.axes and not result.event else None
    return VariableEntry(_entry_paragraphs(draft, variable, lines), distribution_thumbnail(distribution, unit, ends))


def _ends(draft: ReportBuilder, result: Result) -> tuple[float, float]:
    low, high = interval_at(result, 0.95, draft.run.interval)
    return float(low), float(high)


def _formula(draft: ReportBuilder, variable: Variable) -> VariableEntry:
    draft.control.check()
    lines, plot = [Paragraph(f"{variable.name} = {variable.formula}", role="formula")], None
    result = draft.run.results.get(variable.name)
    if result and (varies(result) or result.axes or draft.plan.uses[variable.name]):
        # The entry is headed by its title already.
        told = result_sentence(result, draft.run.interval).removeprefix(f"{title_of(result)}: ")
        lines.append(Paragraph(capitalised(told)))
        if len(result.axes) == 1 and over_time(result):
            plot = fan_thumbnail(result, draft.run.interval)
        elif not result.axes and not result.event:
            plot = distribution_thumbnail(distribution_of_result(result), result.unit, _ends(draft, result))
    return VariableEntry(_entry_paragraphs(draft, variable, lines), plot)


def _entry_paragraphs(draft: ReportBuilder, variable: Variable, lines: list[Paragraph]) -> list[Paragraph]:
    title = draft.called(variable.name)
    found = [Paragraph(TextRun(title, "bold"), axis_label(title, variable.unit).removeprefix(title)), *lines]
    for call_axes in belief_axes(variable, draft.plan):
        call = variable.formula[slice(*call_axes.span)]
        which: list[str | TextRun] = [] if call == variable.formula.strip() else [TextRun(call, "code"), ": "]
        found.append(Paragraph(*which, sentence(draws_text(call_axes.axes, call_axes.each).replace("_", " "))))
    found += draft.rationale(variable, title)
    if estimates := [text for each in variable.published if (text := _estimate(each, variable.unit))]:
        found.append(Paragraph(TextRun("Published estimates: ", "italic"), sentence("; ".join(estimates)), role="note"))
    return found


def _estimate(published: Published, unit: str) -> str:
    value, low, high = (
        value_text(text, unit) if text else "" for text in (published.value, published.low, published.high)
    )
    span = f"{low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}" if high else ""
    figures, by = ", ".join(filter(None, (value, span))), isolated(published.by.strip())
    return f"{figures} ({by})" if figures and by else figures or by


def _pooled(variable: Variable) -> bool:
    statement = read_statement(variable.formula)
    return statement is not None and statement.family == "either"


def _estimated(variable: Variable) -> bool:
    return not all(isnan(number) for each in variable.published for number in published_values(each))
