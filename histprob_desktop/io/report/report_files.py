"""Writes the methods appendix in the format that the file's name asks for."""

from importlib import import_module
from pathlib import Path

from histprob_desktop.document.atomic_write import replacing
from histprob_desktop.document.model import Document
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.io.report import as_pdf
from histprob_desktop.io.report.block_types import Report
from histprob_desktop.io.report.section_assembly import compose
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

_WRITERS = {".docx": f"{__package__}.as_word", ".pdf": as_pdf.__name__} | dict.fromkeys(
    (".html", ".htm"), f"{__package__}.as_html"
)
"""Each is imported when it is needed, apart from the one that brings in classes of Qt."""


def write_report(document: Document, path: Path, simulator: Simulator, control: TaskContext) -> Report:
    writer = _WRITERS.get(path.suffix.lower())
    if writer is None:
        raise UserError(
            "A report is written for Word, as PDF or as a web page: end its name with .docx, .pdf or .html."
        )
    with replacing(path) as temporary:
        report = compose(document, simulator, control.part(0, 0.5))
        content = import_module(writer).render(report, control.part(0.5, 1))
        control.check()
        temporary.write_bytes(content)
    return report
