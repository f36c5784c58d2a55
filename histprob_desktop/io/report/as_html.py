"""Writes a report as one web page that needs no other file, and a table as Word and Excel paste it."""

from base64 import b64encode
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from histprob_desktop.io.rendering.figure_format_writers import svg_bytes
from histprob_desktop.io.report.block_types import Report, TableData
from histprob_desktop.language.bidi_text_isolation import left_to_right
from histprob_desktop.resource_paths import RESOURCES
from histprob_desktop.task_context import TaskContext


def render(report: Report, control: TaskContext) -> bytes:
    blocks = ((type(block).__name__, block) for block in control.each(report.blocks))
    return _fill("report.html", report=report, blocks=blocks).encode()


def pasteable(grid: TableData) -> str:
    return _fill("pasted.html", grid=grid)


def _fill(template: str, **values: Any) -> str:
    loader = FileSystemLoader(RESOURCES / "report")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pages.filters["svg"] = lambda artwork: f"data:image/svg+xml;base64,{b64encode(svg_bytes(artwork)).decode()}"
    pages.filters["marked"] = left_to_right
    return pages.get_template(template).render(values)
