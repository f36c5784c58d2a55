"""Writes a report as a Word document, with named styles so that a journal's template can restyle it."""

import io
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.shape import CT_Inline
from docx.shared import Cm, Pt, RGBColor

from histprob_desktop.io.rendering.figure_format_writers import artwork_bytes, svg_bytes
from histprob_desktop.io.rendering.printed_chart import Artwork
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
from histprob_desktop.language.bidi_text_isolation import directional_runs
from histprob_desktop.task_context import TaskContext

_SERIF, _MONO = "Times New Roman", "Consolas"
_STYLES: dict[str, tuple[float, float, float]] = {
    # The size of the type, and the space before and after, in points.
    "Normal": (11, 0, 5),
    "Title": (20, 0, 6),
    "Subtitle": (10.5, 0, 16),
    "Heading 1": (13, 18, 6),
    "Heading 2": (11, 12, 4),
    "Caption": (9.5, 8, 6),
    "Figure": (11, 10, 0),
    "Note": (9.5, 1, 4),
    "Formula": (9, 1, 4),
    "Item": (10.5, 0, 3),
    "Entry": (10.5, 0, 2),
    "Table Text": (9, 1.5, 1.5),
    "Table Number": (9, 1.5, 1.5),
    "Table Formula": (8, 2, 1.5),
    "Footer": (9, 0, 0),
}
_ROLES = {"body": "Normal", "note": "Note", "formula": "Formula", "item": "Item"}
_KINDS = {"t": "Table Text", "n": "Table Number", "f": "Table Formula"}
_SVG_EXTENSION = (
    '<a:extLst {}><a:ext uri="{{96DAC541-7B7A-43D3-8B79-37D633B846F1}}">'
    '<svg:svgBlip xmlns:svg="http://schemas.microsoft.com/office/drawing/2016/SVG/main" r:embed="{}"/>'
    "</a:ext></a:extLst>"
)
_FALLBACK_DPI, _THUMBNAIL_DPI = 200, 300


def render(report: block_types.Report, control: TaskContext) -> bytes:
    writer = _Writer(report, control)
    for block in control.each(report.blocks):
        writer.add(block)
    content = io.BytesIO()
    writer.file.save(content)
    return content.getvalue()


class _Writer:
    def __init__(self, report: block_types.Report, control: TaskContext) -> None:
        self.file, self._control = docx.Document(), control
        self._styles = {name: _define(self.file.styles, name, *sizes) for name, sizes in _STYLES.items()}
        about = self.file.core_properties
        about.title, about.author = report.title[:255], report.author[:255]
        about.comments = about.last_modified_by = ""
        # The template is marked as a file of Word 2010, which later versions open in Compatibility Mode.
        for setting in self.file.settings.element.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']"):
            setting.set(qn("w:val"), "15")
        self._images = 0
        about.created = about.modified = datetime.now(UTC)
        page = self.file.sections[0]
        page.page_width, page.page_height = map(Cm, block_types.PAGE_CM)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(block_types.MARGIN_CM)
        _field(page.footer.paragraphs[0], "PAGE", 1)
        self._paragraph("Title", [TextRun(report.title)])
        self._paragraph("Subtitle", [TextRun(f"{report.author}\n" * bool(report.author)), TextRun(report.subtitle)])

    def add(self, block: block_types.Block) -> None:
        match block:
            case Heading():
                self._paragraph(f"Heading {block.level}", [TextRun(block.text)])
            case Paragraph():
                self._prose(_ROLES[block.role], block)
            case Picture():
                self._figure(block)
                self._caption(block.caption)
            case CaptionedTable():
                self._caption(block.caption).paragraph_format.keep_with_next = True
                self._grid(block.grid)
            case Entries():
                self._entries(block)

    def _paragraph(self, style: str, parts: Iterable[TextRun], made: Any = None) -> Any:
        paragraph = self.file.add_paragraph() if made is None else made
        # By its id: python-docx searches all the styles each time that it is given a name.
        if not len(paragraph._p):
            paragraph._p.append(_element("pPr", f'<w:pStyle w:val="{self._styles[style]}"/>'))
        for words in parts:
            for text, right_to_left in directional_runs(words.marked):
                run = paragraph.add_run(text)
                if words.style == "code":
                    run.font.name, run.font.size = _MONO, Pt(9)
                elif words.style:
                    setattr(run.font, f"{'cs_' * right_to_left}{words.style}", True)
                if right_to_left:
                    run.font.rtl = True
        return paragraph

    def _prose(self, style: str, block: Paragraph, made: Any = None) -> None:
        paragraph = self._paragraph(style, block.parts, made)
        if block.right_to_left:
            paragraph._p.pPr.append(_element("bidi"))

    def _figure(self, block: Picture) -> None:
        """Adds a figure as SVG, with a PNG for programs that cannot show that."""
        inline = self._picture(self._paragraph("Figure", []), block.artwork, block.size_cm, _FALLBACK_DPI)
        # As outlines, since Word does not shape the text of an SVG.
        link = self._image("svg", "image/svg+xml", svg_bytes(block.artwork, outlines=True))
        inline.xpath(".//a:blip")[0].append(parse_xml(_SVG_EXTENSION.format(nsdecls("a", "r"), link)))

    def _picture(self, paragraph: Any, artwork: Artwork, size_cm: tuple[float, float], dpi: int) -> Any:
        """Adds a PNG. python-docx's `add_picture` would search the whole document and all its images each time."""
        png = artwork_bytes(artwork, "png", round(dpi * size_cm[0] / artwork.size_cm[0]))
        link = self._image("png", "image/png", png)
        inline = CT_Inline.new_pic_inline(self._images, link, "image.png", *map(Cm, size_cm))
        inline.docPr.set("descr", artwork.description)
        paragraph.add_run()._r.add_drawing(inline)
        return inline

    def _image(self, suffix: str, kind: str, content: bytes) -> str:
        self._images += 1
        part = Part(PackURI(f"/word/media/image{self._images}.{suffix}"), kind, content)
        return self.file.part.rels.add_relationship(RELATIONSHIP_TYPE.IMAGE, part, f"image{self._images}").rId

    def _caption(self, caption: Caption) -> Any:
        paragraph = self._paragraph("Caption", [TextRun(f"{caption.kind} ", "bold")])
        _field(paragraph, f"SEQ {caption.kind} \\* ARABIC", caption.number, "<w:b/>")
        return self._paragraph("Caption", [TextRun(". ", "bold"), TextRun(caption.text)], paragraph)

    def _table(self, widths: list[float], rules: str) -> Any:
        table = self.file.add_table(0, len(widths))
        table.autofit = False
        layout = table._tbl.tblPr.find(qn("w:tblLayout"))
        layout.addprevious(_element("tblBorders", rules))
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Cm(width)
        return table

    def _row(self, table: Any, texts: Iterable[str], heading: bool = False) -> Any:
        self._control.check()
        row = table.add_row()
        # Word cuts off a row that is taller than a page and may not break.
        short = sum(len(text) + 60 * text.count("\n") for text in texts) < 900
        row._tr.get_or_add_trPr().extend(map(_element, ["cantSplit"] * short + ["tblHeader"] * heading))
        return row.cells

    def _grid(self, grid: block_types.TableData) -> None:
        table = self._table(grid.widths_cm(), _rule("top", 8) + _rule("bottom", 8))
        for cell, text, kind in zip(self._row(table, grid.heading, True), grid.heading, grid.kinds, strict=True):
            cell._tc.get_or_add_tcPr().append(_element("tcBorders", _rule("bottom", 4)))
            made = self._paragraph(_KINDS[kind.replace("f", "t")], [TextRun(text, "bold")], cell.paragraphs[0])
            made.paragraph_format.keep_with_next = True
        for at, row in enumerate(grid.rows, 1):
            held = bool(grid.note) if at == len(grid.rows) else grid.unbroken
            for cell, text, kind in zip(self._row(table, row), row, grid.kinds, strict=True):
                made = self._paragraph(_KINDS[kind], [TextRun(text)], cell.paragraphs[0])
                if held:
                    made.paragraph_format.keep_with_next = True
        self._paragraph("Note", [TextRun(grid.note)])

    def _entries(self, block: Entries) -> None:
        side = THUMBNAIL_CM[0] + 0.5
        table = self._table(
            [block_types.WIDTH_CM - side, side], _rule("top", 2, "BBBBBB") + _rule("insideH", 2, "BBBBBB")
        )
        for entry in block.entries:
            text, plot = self._row(table, (words.text for each in entry.paragraphs for words in each.parts))
            for at, each in enumerate(entry.paragraphs):
                style = "Entry" if each.role == "body" else _ROLES[each.role]
                self._prose(style, each, text.add_paragraph() if at else text.paragraphs[0])
            for cell in (text, plot):
                cell.paragraphs[0].paragraph_format.space_before = Pt(5)
            if entry.sketch:
                self._picture(plot.paragraphs[0], entry.sketch, THUMBNAIL_CM, _THUMBNAIL_DPI)
            else:
                text._tc.grid_span, text.width = 2, Cm(block_types.WIDTH_CM)
                plot._tc.getparent().remove(plot._tc)


def _define(styles: Any, name: str, size: float, before: float, after: float) -> str:
    if name in styles:
        # The default template's look, with its theme's fonts and colours, is dropped.
        style = styles[name]
        for part in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing | w:pPr/w:numPr"):
            part.getparent().remove(part)
    else:
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = styles["Normal"]
    font, layout = style.font, style.paragraph_format
    font.name, font.size, font.color.rgb = _MONO if "Formula" in name else _SERIF, Pt(size), RGBColor(0, 0, 0)
    font.bold, font.italic = name.startswith(("Title", "Heading")), name == "Heading 2"
    font.cs_bold = font.bold
    # Arabic and Hebrew take their size from a setting of their own.
    style.element.rPr.append(parse_xml(f'<w:szCs {nsdecls("w")} w:val="{round(2 * size)}"/>'))
    layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1.05
    if name in ("Title", "Subtitle", "Figure", "Footer"):
        layout.alignment = WD_ALIGN_PARAGRAPH.CENTER
    match name:
        case "Normal":
            style.element.rPr.append(parse_xml(f'<w:lang {nsdecls("w")} w:val="en-GB"/>'))
        case "Table Number":
            layout.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        case "Figure":
            layout.keep_with_next = True
        case "Formula":
            layout.left_indent = Cm(0.4)
        case "Item":
            layout.left_indent, layout.first_line_indent = Cm(0.6), Cm(-0.6)
    return str(style.style_id)


def _element(tag: str, content: str = "") -> Any:
    return parse_xml(f"<w:{tag} {nsdecls('w')}>{content}</w:{tag}>")


def _rule(side: str, eighths: int, colour: str = "000000") -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:color="{colour}"/>'


def _field(paragraph: Any, instruction: str, value: int, look: str = "") -> None:
    """Adds a number that Word keeps up to date."""
    field = _element("fldSimple", f"<w:r><w:rPr>{look}</w:rPr><w:t>{value}</w:t></w:r>")
    field.set(qn("w:instr"), instruction)
    paragraph._p.append(field)
