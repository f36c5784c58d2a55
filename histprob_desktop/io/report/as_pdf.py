"""Writes a report as a PDF that carries its fonts, with its figures as vectors."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

from histprob_desktop.io.rendering import typesetting
from histprob_desktop.io.rendering.pdf import DOTS_PER_POINT, Bookmark, pdf_bytes
from histprob_desktop.io.rendering.typesetting import Strip, TextStyle, height_of, kept, rule, side_by_side
from histprob_desktop.io.report import block_types
from histprob_desktop.io.report.block_types import (
    Caption,
    CaptionedTable,
    Entries,
    Heading,
    Paragraph,
    Picture,
    TextRun,
)
from histprob_desktop.io.report.thumbnails import THUMBNAIL_CM
from histprob_desktop.task_context import TaskContext

_CM = 72 / 2.54
_WIDTH, _MARGIN, _HEIGHT = block_types.WIDTH_CM * _CM, block_types.MARGIN_CM * _CM, block_types.PAGE_CM[1] * _CM
_STYLES = {
    "title": TextStyle(20, 0, 6, "centre"),
    "subtitle": TextStyle(10.5, 0, 6, "centre"),
    "heading 1": TextStyle(13, 14, 6),
    "heading 2": TextStyle(11.5, 8, 4),
    "body": TextStyle(11, 0, 5),
    "entry": TextStyle(10.5, 0, 2),
    "note": TextStyle(9.5, 2, 4),
    "formula": TextStyle(10, 0, 3, indent=0.4 * _CM),
    "item": TextStyle(10.5, 0, 3, hanging=0.6 * _CM),
    "caption": TextStyle(9.5, 6, 5),
    "text cell": TextStyle(9, 2, 2),
    "number cell": TextStyle(9, 2, 2, "right"),
    "footer": TextStyle(9, align="centre"),
}
_CELL_PADDING = 4


def render(report: block_types.Report, control: TaskContext) -> bytes:
    strips = _text("title", [TextRun(report.title, "bold")])
    for line in filter(None, (report.author, report.subtitle)):
        strips += _text("subtitle", [TextRun(line)])
    strips += [rule(_WIDTH, 0.5), Strip(10)]
    strips += [strip for block in control.part(0, 0.5).each(report.blocks) for strip in _strips(block)]
    pages = typesetting.fill_pages(strips, _HEIGHT - 2 * _MARGIN)

    def paint(number: int, painter: Any) -> None:
        control.report(0.5 + 0.5 * number / len(pages))
        typesetting.paint_strips(painter, pages[number], _MARGIN, _MARGIN)
        typesetting.paint_strips(painter, _text("footer", [TextRun(str(number + 1))]), _MARGIN, _HEIGHT - 1.7 * _CM)

    bookmarks = [
        Bookmark(strip.bookmark, number, (_MARGIN + height_of(page[:at])) * DOTS_PER_POINT)
        for number, page in enumerate(pages)
        for at, strip in enumerate(page)
        if strip.bookmark
    ]
    about = {"Title": report.title, "Author": report.author, "Subject": report.subtitle}
    return pdf_bytes([partial(paint, number) for number in range(len(pages))], block_types.PAGE_CM, about, bookmarks)


def _text(style: str, parts: Iterable[TextRun], width: float = _WIDTH, right_to_left: bool = False) -> list[Strip]:
    runs = [(each.marked, each.style) for each in parts]
    return typesetting.paragraph(runs, replace(_STYLES[style], right_to_left=right_to_left), width)


def _paragraph(block: Paragraph, body: str = "body", width: float = _WIDTH) -> list[Strip]:
    parts = [TextRun(words.text, "code") for words in block.parts] if block.role == "formula" else block.parts
    return _text(body if block.role == "body" else block.role, parts, width, block.right_to_left)


def _caption(caption: Caption) -> list[Strip]:
    return _text("caption", [TextRun(f"{caption.label}. ", "bold"), TextRun(caption.text)])


def _strips(block: block_types.Block) -> list[Strip]:
    match block:
        case Heading():
            look: block_types.Style = "bold" if block.level == 1 else "italic"
            gap, first, *rest = kept(_text(f"heading {block.level}", [TextRun(block.text, look)]))
            return [gap, replace(first, bookmark=block.text * (block.level == 1)), *rest]
        case Paragraph():
            return _paragraph(block)
        case Picture():
            width, height = (side * _CM for side in block.size_cm)
            centred = side_by_side([((_WIDTH - width) / 2, [typesetting.picture(block.artwork, width, height)])])
            return [*kept([Strip(6), *centred]), *_caption(block.caption)]
        case CaptionedTable():
            note = _text("note", [TextRun(block.grid.note)]) if block.grid.note else []
            return [*kept(_caption(block.caption)), *_grid(block.grid), *note, Strip(8)]
        case Entries():
            return [strip for entry in block.entries for strip in _entry(entry)]


def _grid(grid: block_types.TableData) -> list[Strip]:
    widths = [width * _CM for width in grid.widths_cm()]

    def row(cells: list[str], look: block_types.Style = "") -> list[Strip]:
        columns = []
        for text, kind, left, width in zip(cells, grid.kinds, accumulate([0, *widths]), widths, strict=False):
            style, run = "number cell" if kind == "n" else "text cell", TextRun(text, look or block_types.LOOKS[kind])
            columns.append((left + _CELL_PADDING, _text(style, [run], width - 2 * _CELL_PADDING)))
        return side_by_side(columns)

    header = kept([rule(_WIDTH, 0.9), *row(grid.heading, "bold"), rule(_WIDTH, 0.4)])
    body = [strip for cells in grid.rows for strip in row(cells)]
    # The last row stays with the rule under it.
    body = [
        replace(each, header=header, keep=grid.unbroken or not 1 < at < len(body) - 1)
        for at, each in enumerate(body, 1)
    ]
    return [*header, *body, replace(rule(_WIDTH, 0.9), keep=bool(grid.note))]


def _entry(entry: block_types.VariableEntry) -> list[Strip]:
    width, height = (side * _CM for side in THUMBNAIL_CM)
    room = _WIDTH - (width + 0.4 * _CM) * bool(entry.sketch)
    columns = [(0.0, [strip for each in entry.paragraphs for strip in _paragraph(each, "entry", room)])]
    if entry.sketch:
        columns.append((_WIDTH - width, [typesetting.picture(entry.sketch, width, height)]))
    return [*kept([rule(_WIDTH, 0.3, "#bbbbbb"), Strip(5)]), *side_by_side(columns), Strip(3)]
