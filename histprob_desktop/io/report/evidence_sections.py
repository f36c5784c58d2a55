"""Writes the report's sections on questions and observations."""

import re

from histprob_desktop.analysis.comparison.version_results import VersionResult
from histprob_desktop.analysis.evidence.hypothesis_posterior import ProbabilityEstimate, QuestionPosterior
from histprob_desktop.analysis.evidence.log_odds import chance_text
from histprob_desktop.analysis.evidence.prior_and_posterior import summarise_conditioning
from histprob_desktop.analysis.evidence.robustness import assess_robustness
from histprob_desktop.analysis.evidence.verdict_summary import (
    row_name,
    summarise_verdict,
)
from histprob_desktop.document.display_names import item_title
from histprob_desktop.document.model import Question
from histprob_desktop.document.question_edits import likelihood_key
from histprob_desktop.io.report.block_collector import ReportBuilder, sentence
from histprob_desktop.io.report.block_types import Paragraph, TableData, TextRun
from histprob_desktop.io.report.model_fit_section import add_fits
from histprob_desktop.io.report.result_rows import row_title
from histprob_desktop.io.report.results_sections import name_of, single_targets, varies
from histprob_desktop.io.report.timelines_section import dates_told
from histprob_desktop.language.number_formatting import level_text

_HYPOTHESES_ACROSS = 3
_MOST_FIGURES = 3
_UNCERTAINTY = {
    "world": "The uncertain priors and likelihoods stand for what is not known about the world, so the evidence also "
    "revises the beliefs behind them, in every result.",
    "judgement": "The spread of the priors and likelihoods stands for errors in judging them. Each scenario is one "
    "erring judge, the probability is the mean of the judges’ posteriors, and no belief is revised.",
}


def add_questions(draft: ReportBuilder) -> None:
    if not draft.document.questions:
        return
    draft.section("Evidence")
    draft.say(
        "In each scenario the priors are scaled to sum to 1, and so are the likelihoods of an item that is marked as a "
        "ratio. Items are taken to be independent, given the hypothesis and the beliefs, so their likelihoods multiply."
    )
    for index, question in enumerate(draft.stated.questions):
        draft.subsection(item_title(question))
        draft.add(*draft.rationale(question, item_title(question)))
        posterior = QuestionPosterior(draft.document, index, draft.simulator, draft.control)
        found = summarise_verdict(posterior)
        leader = found.leader or 0
        draft.say(_with_labels(f"{found.headline}. {found.sentence(leader)} {found.caveat}".strip(), question))
        if posterior.weighs or (question.uncertainty == "judgement" and not posterior.unweighed.fixed):
            draft.say(_UNCERTAINTY[question.uncertainty])
        rows = [
            [item_title(each), each.prior, chance_text(prior.mean), *_after(after)]
            for each, prior, after in zip(question.hypotheses, found.priors, found.posteriors, strict=True)
        ]
        heading = ["Hypothesis", "Prior weight", "Before", "After", f"{level_text(found.interval)} interval"]
        note = f"From the first {found.scenarios:,} scenarios." * (found.scenarios < draft.run.draws)
        draft.table(
            "The probability of each hypothesis, before and after the evidence", TableData(heading, rows, "tfnnn", note)
        )
        for hypothesis in question.hypotheses:
            draft.add(*draft.titled_rationale(hypothesis, f"The prior of “{item_title(hypothesis)}”"))
        if question.evidence:
            _add_items(draft, question, posterior.ratios)
            name = question.hypotheses[leader].name
            caption = _with_labels(f"How each item moves the probability of “{name}”", question)
            draft.figure(caption, "verdict", f"{question.name}.{name}")
            if found.leader is not None and posterior.items.any():
                _add_robustness(draft, posterior, question)


def _with_labels(text: str, question: Question) -> str:
    """Returns `text` with each quoted name of a hypothesis replaced by its label."""
    titles = {each.name: item_title(each) for each in question.hypotheses}
    return re.sub(r"(?<=“)\w+(?=”)", lambda name: titles.get(name[0], name[0]), text)


def _after(chance: ProbabilityEstimate) -> list[str]:
    return [chance_text(chance.mean), f"{chance_text(chance.low)} to {chance_text(chance.high)}" * chance.uncertain]


def _add_items(draft: ReportBuilder, question: Question, ratios: tuple[bool, ...]) -> None:
    for start in range(0, len(question.hypotheses), _HYPOTHESES_ACROSS):
        shown = question.hypotheses[start : start + _HYPOTHESES_ACROSS]
        rows = []
        for row, item in enumerate(question.evidence):
            title = row_name(question, row) + f" ({item.group})" * bool(item.group) + ", a ratio" * ratios[row]
            rows.append([title, item.count, *(item.likelihoods.get(likelihood_key(item, each), "") for each in shown)])
        heading = ["Evidence", "Count", *(f"If “{item_title(each)}”" for each in shown)]
        grid = TableData(heading, rows, "tf" + "f" * len(shown))
        draft.table("The likelihood of each item" + ", under further hypotheses" * bool(start), grid)
    for row, item in enumerate(question.evidence):
        draft.add(*draft.titled_rationale(item, row_name(question, row)))


def _add_robustness(draft: ReportBuilder, posterior: QuestionPosterior, question: Question) -> None:
    draft.say("How firm the verdict is:")
    for heading, text in assess_robustness(posterior).findings():
        draft.add(Paragraph(TextRun(f"{heading}. ", "italic"), _with_labels(text, question), role="item"))


def add_observations(draft: ReportBuilder) -> None:
    document, run = draft.document, draft.run
    if not document.applied_observations or run.effective is None:
        return
    draft.section("Observations")
    draft.say("All results are conditional on these observations.")
    for number, observation in enumerate(document.observations, 1):
        title = observation.label or f"Observation {number}"
        if observation.off:
            draft.add(Paragraph(TextRun(f"{sentence(title)} ", "bold"), "It is switched off, and has no effect."))
            continue
        how = (
            f"The measured value, {observation.value}, is taken to be a draw from:"
            if observation.value.strip()
            else "It is taken as certain that:"
        )
        draft.add(
            Paragraph(TextRun(f"{sentence(title)} ", "bold"), how), Paragraph(observation.formula, role="formula")
        )
        if observation.where.strip():
            draft.add(Paragraph("This applies only where:"), Paragraph(observation.where, role="formula"))
        draft.add(*draft.rationale(observation, title))
    add_fits(draft)
    told = dates_told(draft)
    found = summarise_conditioning(document, draft.simulator, draft.control)
    rows = [
        [row_title(result), *_version_cells(shift.before), *_version_cells(shift.after)]
        for shift in found.shifts
        if (result := shift.after.result or shift.before.result) and name_of(shift.target) not in told
    ]
    interval = f"{level_text(run.interval)} interval"
    heading = ["Quantity", "Median before", f"{interval} before", "Median after", f"{interval} after"]
    note = "There are more quantities than are listed." * found.partial
    if rows:
        draft.table(
            "Before and after the observations, the most changed first", TableData(heading, rows, "tnnnn", note)
        )
    for target, title in list(single_targets(draft).items())[:_MOST_FIGURES]:
        if varies(run.results[name_of(target)]):
            draft.figure(f"{title}, before and after the observations", "observed", target)


def _version_cells(version: VersionResult) -> list[str]:
    mean, median, interval = version.texts() if version.result else ("undefined", "", "")
    return [median or mean, interval]
