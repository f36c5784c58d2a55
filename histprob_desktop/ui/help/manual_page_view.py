"""One page of the manual on the screen, in the colours of the theme."""

from collections.abc import Iterator

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QImage,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
)
from PySide6.QtWidgets import QTextBrowser

from histprob_desktop.resource_paths import DOCS
from histprob_desktop.ui import theme
from histprob_desktop.ui.help.manual_content import anchor

_HEADINGS = {1: (1.75, 0, 12), 2: (1.3, 24, 8), 3: (1.1, 18, 6)}
"""The size of the type, and the space before and after."""
_MAX_PICTURE_WIDTH = 680
_MARKDOWN = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML


class ManualPageView(QTextBrowser):
    """Renders a page of Markdown."""

    def __init__(self) -> None:
        super().__init__()
        self.setOpenLinks(False)
        # A bar that came and went would rewrap the page after a place in it had been found.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setAccessibleName("Page of the manual")
        theme.set_role(self, "flat")

    def show_markdown(self, text: str) -> None:
        # Styled before it is shown, or each change would lay the page out afresh.
        page = QTextDocument(self)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 1.08)
        page.setDefaultFont(font)
        page.setUndoRedoEnabled(False)
        # Qt spoils the first cell of a table that directly follows code.
        page.setMarkdown(text.replace("```\n\n|", "```\n\n&#8203;\n\n|"), _MARKDOWN)
        page.setDocumentMargin(22)
        page.setIndentWidth(26)
        for block in _blocks(page):
            _style_block(block, font.pointSizeF())
        for frame in page.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                _style_table(frame)
        before = self.document()
        ours = before.parent() is self
        self.setDocument(page)
        if ours:
            before.deleteLater()

    def go_to(self, name: str) -> None:
        """Scrolls to the heading with this anchor."""
        for block in _blocks(self.document()):
            if block.blockFormat().headingLevel() > 1 and anchor(block.text()) == name:
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.scroll_to(round(top) - 16)
                return

    def scroll_to(self, position: int) -> None:
        # A long page is laid out in the background, so the bar may not reach that far yet.
        bar = self.verticalScrollBar()
        bar.setMaximum(max(0, round(self.document().size().height()) - self.viewport().height()))
        bar.setValue(position)


def _blocks(page: QTextDocument) -> Iterator[QTextBlock]:
    block = page.begin()
    while block.isValid():
        yield block
        block = block.next()


def _is_code(block: QTextBlock) -> bool:
    return block.isValid() and block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeLanguage)


def _style_block(block: QTextBlock, size: float) -> None:
    cursor, layout = QTextCursor(block), block.blockFormat()
    level, spacing = layout.headingLevel(), 128
    if level:
        scale, before, after = _HEADINGS[min(level, 3)]
        size, spacing = size * scale, 100
    elif _is_code(block):
        before, after = 4 * (not _is_code(block.previous())), 12 * (not _is_code(block.next()))
        layout.setLeftMargin(16)
        layout.setNonBreakableLines(False)
    elif cursor.currentTable():
        before, after, spacing = 0, 0, 112
    else:
        before, after = 0, 5 if block.textList() and block.next().textList() else 10
    fragments = [(part.start, part.length, QTextCharFormat(part.format)) for part in block.textFormats()]
    layout.setTopMargin(before)
    layout.setBottomMargin(after)
    pictured = any(look.isImageFormat() for _, _, look in fragments)
    layout.setLineHeight(100 if pictured else spacing, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
    cursor.setBlockFormat(layout)
    for start, length, look in fragments:
        if level or _is_code(block) or look.isAnchor() or look.isImageFormat() or look.fontFixedPitch():
            cursor.setPosition(block.position() + start)
            cursor.setPosition(block.position() + start + length, QTextCursor.MoveMode.KeepAnchor)
            cursor.setCharFormat(_restyled(look, block, size))


def _restyled(look: QTextCharFormat, block: QTextBlock, size: float) -> QTextCharFormat:
    if look.isImageFormat():
        picture = look.toImageFormat()
        image = QImage(str(DOCS / picture.name()))
        ratio = block.document().parent().devicePixelRatioF()  # type: ignore[union-attr]
        width = min(image.width(), _MAX_PICTURE_WIDTH)
        picture.setWidth(width)
        picture.setMaximumWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
        scaled = image.scaledToWidth(round(width * ratio), Qt.TransformationMode.SmoothTransformation)
        block.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(picture.name()), scaled)
        return picture
    look.clearProperty(QTextFormat.Property.FontSizeAdjustment)
    look.setFontPointSize(size)
    if block.blockFormat().headingLevel():
        look.setFontWeight(QFont.Weight.DemiBold)
    if look.fontFixedPitch() or _is_code(block):
        look.setFontFamilies([QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()])
        look.setFontPointSize(size * 0.93)
        look.setForeground(QColor(theme.colours().number))
    if look.isAnchor():
        look.setForeground(QColor(theme.colours().accent))
    return look


def _style_table(table: QTextTable) -> None:
    look, colours = table.format(), theme.colours()
    look.setBorder(0)
    look.setBorderCollapse(True)
    look.setCellSpacing(0)
    look.setCellPadding(6)
    look.setTopMargin(4)
    look.setBottomMargin(14)
    look.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
    table.setFormat(look)
    for row in range(table.rows()):
        for column in range(table.columns()):
            cell = table.cellAt(row, column)
            edge = cell.format().toTableCellFormat()
            edge.setBottomBorder(1)
            edge.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
            edge.setBottomBorderBrush(QColor(colours.grid if row else colours.border))
            if not row:
                edge.setBackground(QColor(colours.alternate))
            cell.setFormat(edge)
