"""Builds the outline of a model's methods appendix, section by section."""

from collections.abc import Callable
from dataclasses import dataclass

from histprob_desktop import __version__
from histprob_desktop.document.model import Document
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.io.report import (
    assumptions_table,
    correlations_and_variants,
    evidence_sections,
    input_data_sections,
    method_section,
    radiocarbon_section,
    results_sections,
    sensitivity_section,
    timelines_section,
    variables_sections,
)
from histprob_desktop.io.report.block_collector import ReportBuilder, paragraphs
from histprob_desktop.io.report.block_types import Paragraph, Report, TextRun
from histprob_desktop.language.number_formatting import count_text, printable
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext


@dataclass(frozen=True)
class ReportSection:
    """Describes a section that the author may leave out. It is offered if the model has any of the parts it `needs`."""

    title: str
    add: Callable[[ReportBuilder], None]
    needs: tuple[str, ...] = ("variables", "questions")

    def applies(self, document: Document) -> bool:
        return any(getattr(document, part) for part in self.needs)


SECTIONS = {
    "results": ReportSection("Results", results_sections.add_results),
    "timeline": ReportSection("Timeline, if any", timelines_section.add_timelines, ("observations",)),
    "assumptions": ReportSection("Table of assumptions", assumptions_table.add_assumptions, ("variables", "tables")),
    "beliefs": ReportSection("Beliefs, with their reasons", variables_sections.add_beliefs, ("variables",)),
    "radiocarbon": ReportSection("Radiocarbon dates, if any", radiocarbon_section.add_radiocarbon),
    "formulas": ReportSection("Formulas and fixed values", variables_sections.add_formulas, ("variables",)),
    "tables": ReportSection("Axes and tables", input_data_sections.add_tables, ("axes", "tables")),
    "notices": ReportSection("Rows left out, and notices", input_data_sections.add_notices),
    "correlations": ReportSection("Correlations", correlations_and_variants.add_correlations, ("correlations",)),
    "evidence": ReportSection("Evidence", evidence_sections.add_questions, ("questions",)),
    "observations": ReportSection("Observations", evidence_sections.add_observations, ("observations",)),
    "variants": ReportSection("Variants", correlations_and_variants.add_variants, ("variants",)),
    "sensitivity": ReportSection("Sensitivity", sensitivity_section.add_sensitivity),
    "figures": ReportSection("Further figures", results_sections.add_saved_figures, ("figures",)),
    "method": ReportSection("Method", method_section.add_method),
    "sources": ReportSection("Sources", method_section.add_sources),
}


def compose(document: Document, simulator: Simulator, control: TaskContext) -> Report:
    """Returns the report's outline. Raises `UserError` if the model has an error."""
    for key in document.report.without:
        if key not in SECTIONS:
            raise UserError(f"A report has no section “{key}” to leave out. Its sections are: {', '.join(SECTIONS)}.")
    draft = ReportBuilder(document, simulator, control.part(0, 0.3))
    for key, section in control.part(0.3, 1).each(SECTIONS.items()):
        if key not in document.report.without:
            section.add(draft)
    gaps = [Paragraph(TextRun("This report is incomplete. ", "bold"), gap) for gap in draft.gaps]
    title = printable(document.title).strip()
    facts = [count_text(draft.run.draws, "scenario"), f"seed {draft.run.seed}", f"HistProb {__version__}"]
    return Report(
        title or "Methods appendix",
        " · ".join(["Methods appendix"] * bool(title) + facts),
        [*gaps, *paragraphs(document.notes), *draft.blocks],
        draft.gaps,
        printable(document.author).strip(),
    )
