"""Writes the report's section on which inputs matter."""

from dataclasses import replace

from histprob_desktop.analysis.sensitivity import sobol_text
from histprob_desktop.analysis.sensitivity.input_discovery import input_titles
from histprob_desktop.analysis.sensitivity.sensitivity_problem_setup import SensitivityProblem
from histprob_desktop.analysis.sensitivity.sobol import sobol_indices
from histprob_desktop.analysis.sensitivity.value_of_information import conditional_intervals
from histprob_desktop.figures.kinds.sensitivity_bars import shares_chart
from histprob_desktop.io.report.block_collector import ReportBuilder
from histprob_desktop.io.report.block_types import TableData
from histprob_desktop.io.report.results_sections import name_of, single_targets, varies
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.problems import UserError

_MOST_RESULTS = 4
_MOST_INPUTS = 20
_FEWEST_FOR_FIGURE = 3


def add_sensitivity(draft: ReportBuilder) -> None:
    # There is nothing to explain in a result that is certain, or is one belief and nothing else.
    plain = {belief.name for belief in draft.plan.beliefs if belief.whole and belief.distribution}
    plain |= {name for name, result in draft.run.results.items() if not varies(result)}
    targets = [(target, title) for target, title in single_targets(draft).items() if name_of(target) not in plain]
    if not targets:
        return
    draft.section("Sensitivity")
    draft.say(
        "An input’s share alone is the part of a result’s variance that would go, on average, if that input were known "
        "exactly (the first-order index). With interactions, it includes what the input does together with others "
        "(the total index)."
        + f" The first {_MOST_RESULTS} of the main results are analysed."
        * (len(targets) > _MOST_RESULTS)
    )
    for target, title in targets[:_MOST_RESULTS]:
        if len(targets) > 1:
            draft.subsection(title)
        try:
            _add_analysis(draft, target, title)
        except UserError as error:
            draft.say(f"The shares could not be worked out. {error.message}")


def _add_analysis(draft: ReportBuilder, target: str, title: str) -> None:
    problem = SensitivityProblem(draft.document, target, "auto", draft.simulator, draft.control)
    found = sobol_indices(problem, draft.control)
    draft.say(sobol_text.headline(found, draft.called.quoted))
    if len(found.shares) < 2:
        return
    for each in conditional_intervals(problem, found, draft.control, called=draft.called.quoted):
        draft.say(each.sentence)
    notes = sobol_text.notes(found, found.shares[:_MOST_INPUTS], draft.called.quoted)
    if len(found.shares) > _MOST_INPUTS:
        notes.append(f"Not listed: {count_text(len(found.shares) - _MOST_INPUTS, 'input')} with a smaller share alone.")
    caption = f"{title}: the inputs’ shares of its uncertainty"
    # Called as in the figure that follows.
    inputs = [share.input for share in found.shares]
    titles = zip(input_titles(inputs), inputs, strict=True)
    called = {title: title if title == each.label else sobol_text.phrase(each, draft.called) for title, each in titles}
    rows = [(name, *row[1:]) for name, row in zip(called.values(), sobol_text.table_rows(found), strict=True)]
    draft.table(caption, TableData(sobol_text.HEADINGS, rows[:_MOST_INPUTS], "tnnn", " ".join(notes)))
    if len(found.shares) >= _FEWEST_FOR_FIGURE:
        chart = shares_chart(found)
        names = [called.get(title, title) for title in chart.y.categories]
        draft.chart(caption, replace(chart, y=replace(chart.y, categories=names)))
