"""Collects a report's blocks, and keeps its numbering, its sources and its list of omissions."""

import re
from typing import Literal

from msgspec.structs import replace

from histprob_desktop.document.display_names import Titles, with_labels
from histprob_desktop.document.edits import with_draws
from histprob_desktop.document.model import Document, Figure, Judgement
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.io.figure_files import check_figure, sized_for
from histprob_desktop.io.publishing_checks import require_content, require_no_errors
from histprob_desktop.io.report.block_types import (
    Block,
    Caption,
    CaptionedTable,
    Heading,
    Paragraph,
    Picture,
    TableData,
    TextRun,
)
from histprob_desktop.language.bidi_text_isolation import isolated
from histprob_desktop.language.number_formatting import printable
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

_HEIGHT_CM = 7.5


def sentence(text: str) -> str:
    """Returns `text` with a full stop, unless it has one."""
    text = text.strip()
    return text if not text or text.endswith((".", "?", "!", "…")) else f"{text}."


def paragraphs(text: str) -> list[Paragraph]:
    return [Paragraph.of_user(part.strip()) for part in re.split(r"\n\s*\n", text) if part.strip()]


class ReportBuilder:
    """Collects the blocks of a report while its sections are written."""

    def __init__(self, document: Document, simulator: Simulator, control: TaskContext) -> None:
        """Runs the model. Raises `UserError` if it has an error."""
        require_content(document)
        self.stated, self.called = document, Titles(document)
        """`stated` has only the labels that the user gave. `called` gives the words for a name."""
        document = with_labels(document)
        self.plan = simulator.plan(document)
        require_no_errors(self.plan.problems)
        self.run = simulator.run(document, check_all=True, control=control)
        require_no_errors(self.run.problems)
        # Every section, and every variant, then speaks of the same scenarios.
        self.document = with_draws(document, self.run.draws)
        self.simulator, self.control = simulator, TaskContext(parent=control)
        self.blocks: list[Block] = []
        self.gaps: list[str] = []
        self.unplaced = list(document.figures)
        """The saved figures that are not in the report yet."""
        self.cited: dict[str, dict[str, None]] = {}
        """For each source, what it is cited for."""
        self._counts = {"Figure": 0, "Table": 0, "section": 0}

    def add(self, *blocks: Block) -> None:
        self.control.check()
        self.blocks += blocks

    def say(self, text: str) -> None:
        self.add(Paragraph(text))

    def section(self, title: str) -> None:
        self._counts["section"] += 1
        self.add(Heading(f"{self._counts['section']}. {title}", 1))

    def subsection(self, title: str) -> None:
        self.add(Heading(printable(title), 2))

    def table(self, caption: str, grid: TableData) -> None:
        self.add(CaptionedTable(grid, self._caption("Table", caption)))

    def figure(self, caption: str, kind: str, *targets: str, **options: str | float | bool) -> None:
        """Adds a figure, or in its place a saved figure that shows the same."""
        if saved := next((each for each in self.unplaced if (each.kind, each.targets) == (kind, targets)), None):
            self.saved_figure(saved, saved.title or (saved.name if saved.options else caption))
            return
        figure = Figure(kind=kind, targets=targets, options=options)
        try:
            self.chart(caption, chart_for(figure, self.document, self.simulator, self.control))
        except UserError as error:
            # The model is sound, but a belief may make sense only in the scenarios that the observations keep.
            self.add(Paragraph(f"A figure could not be drawn ({caption}). {error.message}", role="note"))

    def saved_figure(self, figure: Figure, caption: str) -> None:
        """Adds a saved figure, under `caption` if it has none of its own."""
        self.unplaced.remove(figure)
        try:
            check_figure(figure)
            chart = chart_for(figure, self.document, self.simulator, self.control)
        except UserError as error:
            self.omission(f"The saved figure “{figure.name}” could not be drawn. {error.message}")
            return
        self._picture(figure.caption or caption, chart, sized_for(chart, figure))

    def omission(self, text: str) -> None:
        self.gaps.append(text)
        self.say(text)

    def chart(self, caption: str, chart: Chart) -> None:
        figure = sized_for(chart, Figure())
        self._picture(caption, chart, replace(figure, height_cm=_HEIGHT_CM) if figure == Figure() else figure)

    def _picture(self, caption: str, chart: Chart, figure: Figure) -> None:
        figure = replace(figure, greyscale=figure.greyscale or self.document.report.greyscale)
        self.add(Picture(chart, figure, self._caption("Figure", caption)))

    def cite(self, judgement: Judgement, subject: str) -> list[str]:
        """Returns the judgement's sources, and notes them for the list."""
        sources = [source.strip() for source in judgement.sources if source.strip()]
        for source in sources:
            self.cited.setdefault(source, {})[subject] = None
        return sources

    def rationale(self, judgement: Judgement, subject: str) -> list[Paragraph]:
        """Returns the judgement's rationale and sources, and notes the sources for the list."""
        sources = self.cite(judgement, subject)
        lead = TextRun("Sources: " if len(sources) > 1 else "Source: ", "italic")
        listed = [Paragraph(lead, sentence("; ".join(map(isolated, sources))), role="note")] if sources else []
        return [*paragraphs(judgement.rationale), *listed]

    def titled_rationale(self, judgement: Judgement, subject: str) -> list[Paragraph]:
        """Returns the rationale and sources led by `subject`, for a judgement that is stated in a table."""
        found = self.rationale(judgement, subject)
        return [Paragraph(TextRun(f"{sentence(subject)} ", "italic"), *found[0].parts), *found[1:]] if found else []

    def _caption(self, kind: Literal["Figure", "Table"], text: str) -> Caption:
        self._counts[kind] += 1
        return Caption(kind, self._counts[kind], printable(sentence(text)))
