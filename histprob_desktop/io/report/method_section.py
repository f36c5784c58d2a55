"""Writes the report's section on the method and the run, and its list of sources."""

import math
import unicodedata

import numpy as np

from histprob_desktop import __version__
from histprob_desktop.engine.highest_density import all_ranges
from histprob_desktop.engine.result_types import Inference, Result
from histprob_desktop.io.report.block_collector import ReportBuilder, sentence
from histprob_desktop.io.report.block_types import Paragraph, TableData, TextRun
from histprob_desktop.io.report.result_rows import row_title
from histprob_desktop.io.report.results_sections import main_results, varies
from histprob_desktop.language.number_formatting import count_text, is_percent, level_text, number_text

_MOST_SUBJECTS = 6


def add_method(draft: ReportBuilder) -> None:
    document, run = draft.document, draft.run
    draft.section("Method")
    draft.add(
        Paragraph(
            "Each uncertain quantity is stated as a probability distribution, which expresses a degree of belief and "
            "not a frequency. The beliefs are combined by Monte Carlo simulation: a scenario takes one value from "
            "each and works out the formulas, and the spread of a result over many scenarios is the belief in it that "
            "follows from the rest. For the approach, see Myles Lavan, “Epistemic Uncertainty, Subjective "
            "Probability, and Ancient History”, ",
            TextRun("Journal of Interdisciplinary History", "italic"),
            " 50.1 (2019), 91–111.",
        )
    )
    split = any(len(found) > 1 for result in run.results.values() for found in all_ranges(result, run.interval))
    pieces = "One that is given in pieces holds the likeliest values instead (the highest-density set). " * split
    draft.say(
        "A 95% credible interval leaves out the lowest and the highest 2.5% of the scenarios, and an 80% interval 10% "
        f"at each end. {pieces}The intervals hold only if the beliefs and formulas do: they do not allow for what the "
        "model leaves out. A point estimate, where one is marked, puts each belief at its most likely value, or at "
        "its median if it has none or peaks only at a limit."
    )
    draft.say(" ".join(_model_notes(draft)))
    if run.inference:
        draft.say(_inference_text(run.inference))
    sampling = "as a series of independent Latin hypercubes" if document.settings.sampling == "latin" else "at random"
    sampling += " (where the chains do not supply them)" * bool(run.inference and run.inference.chains)
    draft.say(
        f"The figures come from {count_text(run.draws, 'scenario')}, drawn {sampling} with seed {run.seed}, in "
        f"HistProb {__version__} (NumPy {np.__version__}). The same project file and version give the same figures. "
        "They are rounded to the digits that their spread and sampling error bear out."
    )
    if rows := [[_title(result), *_errors(result)] for result in main_results(draft) if varies(result)]:
        level = level_text(run.interval)
        heading = ["Result", "Mean", "Median", f"Low end of {level}", f"High end of {level}"]
        note = "Standard errors: how far another seed would typically move each figure. Pp: percentage points."
        note = note if any("pp" in cell for row in rows for cell in row[1:]) else note.partition(" Pp")[0]
        draft.table("Sampling error of the main results", TableData(heading, rows, "tnnnn", note))


def _model_notes(draft: ReportBuilder) -> list[str]:
    document = draft.document
    told = [
        "Correlations are Spearman’s, imposed by a Gaussian copula, which leaves each belief’s own distribution as "
        "stated."
        if document.correlations
        else "Beliefs are independent of one another, except where a formula links them."
    ]
    if any(belief.dates for belief in draft.plan.beliefs):
        told.append(
            "In each scenario, every dated find is given one year at random within its span, for all its counts."
        )
    if document.questions:
        told.append(
            "The probability of a hypothesis is the mean over the scenarios of its prior times its likelihoods, scaled "
            "to sum to 1 over the hypotheses, unless the question says otherwise."
        )
    return told


def _inference_text(inference: Inference) -> str:
    """Says how the evidence was applied, with the diagnostics."""
    worth = f"{float(f'{inference.effective:.2g}'):,.0f}"
    if not inference.chains:
        text = (
            "The evidence is applied by importance sampling: each scenario is weighted by its likelihood. The "
            f"effective sample size (Kish’s) is about {worth}."
        )
    else:
        text = (
            "The evidence is applied by Bayes’ theorem, with the beliefs as the prior. The posterior was found by "
            f"tempered sequential Monte Carlo ({count_text(inference.stages, 'stage')}, ten independent populations), "
            f"and then sampled by {inference.chains:,} Metropolis–Hastings chains of {inference.steps:,} steps after "
            f"their warm-up, with {inference.stored:,} draws kept. The chief moves were: {'; '.join(inference.moves)}. "
            f"The least effective sample size, judged from the spread between chains, is about {worth}. The largest "
            f"nested R-hat between the populations is {inference.r_hat:.3f}, and the chains’ two halves agree. "
            "Sampling errors come from the spread between the populations."
        )
    if inference.log_evidence is not None:
        text += f" The log marginal likelihood is {inference.log_evidence:.1f}.".replace("-", "−")
    return text


def _title(result: Result) -> str:
    return row_title(result) + ", at the worst position" * bool(result.axes)


def _errors(result: Result) -> list[str]:
    percent = result.event or is_percent(result.unit)
    cells = []
    for which in ("mean", "median", "low", "high"):
        error = float(np.max(result.statistics[f"{which}_error"]))
        shown = math.isfinite(error) and (which == "mean" or not result.event)
        text = number_text(float(f"{error:.1g}"), "%" if percent else "").replace("%", " pp")
        cells.append(f"±{text}" if shown else "")
    return cells


def add_sources(draft: ReportBuilder) -> None:
    if draft.cited:
        draft.section("Sources")
    for source in sorted(draft.cited, key=lambda text: unicodedata.normalize("NFKD", text).casefold()):
        subjects = list(draft.cited[source])
        more = f" and {len(subjects) - _MOST_SUBJECTS:,} more" if len(subjects) > _MOST_SUBJECTS else ""
        cited = TextRun(f" [{'; '.join(subjects[:_MOST_SUBJECTS])}{more}]", "italic")
        draft.add(Paragraph(sentence(source), cited, role="item"))
