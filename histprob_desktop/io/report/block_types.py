"""The blocks of a report, independent of its format. All text is plain text, in which a line break is kept."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from histprob_desktop.document.model import Figure
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.language.bidi_text_isolation import is_right_to_left, isolated, left_to_right
from histprob_desktop.language.number_formatting import printable

if TYPE_CHECKING:
    from histprob_desktop.io.rendering.printed_chart import Artwork

PAGE_CM = (21.0, 29.7)
MARGIN_CM = 2.5
WIDTH_CM = PAGE_CM[0] - 2 * MARGIN_CM
_UNBROKEN_ROWS = 12
_TALLEST_PICTURE_CM = 20.0
_LETTER_CM = {"t": 0.145, "n": 0.14, "f": 0.165}

Style = Literal["", "bold", "italic", "code"]
LOOKS: dict[str, Style] = {"t": "", "n": "", "f": "code"}
"""The style of each kind of column in a table."""


@dataclass(frozen=True)
class TextRun:
    """Holds a run of text in one style."""

    text: str
    style: Style = ""

    @property
    def marked(self) -> str:
        """Returns the text with the marks that keep right-to-left phrases in their places."""
        return left_to_right(self.text)


class Paragraph:
    """Holds runs of text, and the role that sets their look."""

    def __init__(self, *parts: str | TextRun, role: Literal["body", "note", "formula", "item"] = "body") -> None:
        """A `note` is small print, and an `item` an entry in a list."""
        words = (TextRun(part) if isinstance(part, str) else part for part in parts)
        self.parts = [TextRun(printable(each.text), each.style) for each in words if each.text]
        self.role = role
        self.right_to_left = False

    @staticmethod
    def of_user(text: str) -> "Paragraph":
        """Returns a paragraph that is all the user's own, and so runs in the direction of its first letter."""
        made = Paragraph(isolated(text))
        made.right_to_left = is_right_to_left(text)
        return made


@dataclass(frozen=True)
class Heading:
    """Holds the heading of a section or a subsection."""

    text: str
    level: Literal[1, 2]


@dataclass(frozen=True)
class Caption:
    """Holds the number and the text of a figure's or a table's caption."""

    kind: Literal["Figure", "Table"]
    number: int
    text: str

    @property
    def label(self) -> str:
        return f"{self.kind} {self.number}"


@dataclass(frozen=True)
class Picture:
    """Holds a chart with its figure settings and its caption."""

    chart: Chart
    figure: Figure
    caption: Caption

    @property
    def size_cm(self) -> tuple[float, float]:
        """Returns the figure's size, shrunk to fit the page."""
        width, height = self.figure.width_cm, self.figure.height_cm
        scale = min(1, WIDTH_CM / width, _TALLEST_PICTURE_CM / height)
        return width * scale, height * scale

    @cached_property
    def artwork(self) -> "Artwork":
        # Tables of results and assumptions are made without Qt.
        from histprob_desktop.io.rendering.printed_chart import chart_artwork

        drawn = chart_artwork(self.chart, self.figure)
        return replace(drawn, description=printable(self.chart.description or self.caption.text))


class TableData:
    """Holds a table's cells. Each letter of `kinds` says what a column holds: t text, n numbers, f formulas."""

    def __init__(self, heading: Sequence[str], rows: Sequence[Sequence[str]], kinds: str, note: str = "") -> None:
        self.heading, *self.rows = ([printable(cell) for cell in row] for row in (heading, *rows))
        self.kinds, self.note = kinds, printable(note)
        self.unbroken = len(self.rows) <= _UNBROKEN_ROWS
        """It is kept on one page, if a page can hold it."""

    def without_empty_columns(self, first: int = 0) -> "TableData":
        """Returns the table without those columns, from the `first` on, that have nothing under their heading."""
        kept = [at for at in range(len(self.heading)) if at < first or any(row[at] for row in self.rows)]
        heading, kinds, *rows = ([line[at] for at in kept] for line in (self.heading, self.kinds, *self.rows))
        return TableData(heading, rows, "".join(kinds), self.note)

    def widths_cm(self) -> list[float]:
        """Returns widths that fit each column's longest word if possible, and give the rest to those that wrap."""
        least, most = [], []
        for kind, (heading, *cells) in zip(self.kinds, zip(self.heading, *self.rows, strict=True), strict=True):
            letter = _LETTER_CM[kind]
            longest = max(map(len, cells), default=0)
            word = max((len(word) for cell in (heading, *cells) for word in cell.split()), default=1)
            least.append(0.45 + max(0.17 * min(word, 18), letter * min(longest, 20) * (kind == "n")))
            most.append(max(least[-1], 0.45 + letter * min(max(longest, len(heading)), 70)))
        if sum(least) >= WIDTH_CM or sum(most) <= WIDTH_CM:
            fitted = least if sum(least) >= WIDTH_CM else most
            return [width * WIDTH_CM / sum(fitted) for width in fitted]
        share = (WIDTH_CM - sum(least)) / (sum(most) - sum(least))
        return [low + share * (high - low) for low, high in zip(least, most, strict=True)]


@dataclass(frozen=True)
class CaptionedTable:
    """Holds a table with its caption."""

    grid: TableData
    caption: Caption


@dataclass(frozen=True)
class VariableEntry:
    """Holds the paragraphs on one belief or formula, with a small plot beside them."""

    paragraphs: Sequence[Paragraph]
    sketch: "Artwork | None" = None


@dataclass(frozen=True)
class Entries:
    """Holds a list of beliefs or formulas."""

    entries: Sequence[VariableEntry]


Block = Heading | Paragraph | Picture | CaptionedTable | Entries


@dataclass(frozen=True)
class Report:
    """Holds a whole report, ready for a writer."""

    title: str
    subtitle: str
    blocks: Sequence[Block]
    gaps: Sequence[str]
    """Variants and saved figures that have a mistake. The report says so too, at its head."""
    author: str = ""
