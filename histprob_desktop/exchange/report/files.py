"""Writes the methods appendix in the format that the file's name asks for."""

from importlib import import_module
from pathlib import Path

from histprob_desktop.control import Control
from histprob_desktop.document.atomic import replacing
from histprob_desktop.document.model import Document
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.exchange.report.compose import compose
from histprob_desktop.exchange.report.outline import Report
from histprob_desktop.problems import Mistake

_WRITERS = {".docx": "as_word", ".pdf": "as_pdf", ".html": "as_html", ".htm": "as_html"}


def write_report(document: Document, path: Path, simulator: Simulator, control: Control) -> Report:
    writer = _WRITERS.get(path.suffix.lower())
    if writer is None:
        raise Mistake("A report is written for Word, as PDF or as a web page: end its name with .docx, .pdf or .html.")
    with replacing(path) as temporary:
        report = compose(document, simulator, control.part(0, 0.5))
        content = import_module(f"{__package__}.{writer}").render(report, control.part(0.5, 1))
        control.check()
        temporary.write_bytes(content)
    return report
