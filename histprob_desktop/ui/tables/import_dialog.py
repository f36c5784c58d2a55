"""Shows a file or the clipboard as it will be imported, with whatever the user should check."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs
from PySide6.QtCore import QSettings, QSignalBlocker, Qt, Slot
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QFileDialog,
    QLineEdit,
    QProgressBar,
    QScrollArea,
    QSpinBox,
    QStackedWidget,
    QWidget,
)

from histprob_desktop.document import edits
from histprob_desktop.document.missing_codes_and_eras import date_pair
from histprob_desktop.document.model import Column, Table
from histprob_desktop.document.table_edits import insert_rows
from histprob_desktop.document.total_stock_curve_templates import free_name
from histprob_desktop.io.importing.options_and_preview import (
    ENCODINGS,
    SEPARATORS,
    SUFFIXES,
    ImportOptions,
    ImportPreview,
)
from histprob_desktop.io.importing.radiocarbon_columns import CURVE_LABELS
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.files.recent import usual_folder
from histprob_desktop.ui.tables.column_property_fields import LIMITS, TYPES, EraComboBox, MissingCodesField
from histprob_desktop.ui.tables.grid import TableGrid
from histprob_desktop.ui.tables.import_source import ImportSource
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.captioned_row import captioned_row, show_captioned
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.flow_row import discard
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.widgets.layouts import Stretch, container, hbox, stacked, vbox
from histprob_desktop.ui.widgets.lazy_loading import load
from histprob_desktop.ui.widgets.message_boxes import ask
from histprob_desktop.ui.widgets.notice_card import notice_card
from histprob_desktop.ui.workspace import Workspace

_FROM_FILE, _PASTE, _TYPE = "Choose a file…", "Paste", "Type it in"
_NOTHING_TO_PASTE = "There is nothing to paste. Copy a table in your spreadsheet first, with its headings."
_FILTER = f"Tables ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
_MAX_NOTICES = 30

AfterImport = Callable[[int | None], object]
"""Called with the index of the new table, or None if none was added."""


def import_table(
    workspace: Workspace, parent: QWidget, path: Path | None = None, *, then: AfterImport | None = None
) -> None:
    if path := path or _choose_file(parent):
        ImportDialog(workspace, parent, ImportSource(path), then=then).open()


def with_table(
    workspace: Workspace, parent: QWidget, title: str, need: str, columns: tuple[Column, ...], then: AfterImport
) -> None:
    """Calls `then` at once if the project has a table.

    Otherwise says what table the task `title` needs, and offers to import one and go on, or start one with `columns`.
    """
    if workspace.document.tables:
        then(None)
        return
    text = f"{need}\n\nImport it from an Excel, OpenDocument or CSV file, or copy it with its headings and paste it."
    while (answer := ask(parent, title, text, [_FROM_FILE, _PASTE, _TYPE])) == _PASTE:
        if QApplication.clipboard().text().strip():
            paste_table(workspace, parent, then=then)
            return
        text = f"{need}\n\n{_NOTHING_TO_PASTE}"
    if answer == _FROM_FILE:
        import_table(workspace, parent, then=then)
    elif answer == _TYPE:
        document = workspace.document
        table = insert_rows(Table(edits.fresh_name(document, "table"), columns=columns), 0, 1)
        workspace.edit("Add a table", edits.insert(document, ("tables",), table))
        workspace.reveal(("tables", 0, "rows", 0, 0))
        workspace.announce(f"Fill in the table, then choose Model → {title} again.")


def paste_table(
    workspace: Workspace, parent: QWidget, replacing: int | None = None, *, then: AfterImport | None = None
) -> None:
    if (text := QApplication.clipboard().text()).strip():
        ImportDialog(workspace, parent, ImportSource(text), replacing=replacing, then=then).open()
    else:
        workspace.announce(_NOTHING_TO_PASTE)


def _choose_file(parent: QWidget) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(
        parent, "Import a table", str(QSettings().value("import/folder", usual_folder())), _FILTER
    )
    if name:
        QSettings().setValue("import/folder", str(Path(name).parent))
    return Path(name) if name else None


class ImportDialog(Dialog):
    """Previews a table, takes the user's choices about it, and adds it to the project."""

    help_page = "importing"

    def __init__(
        self,
        workspace: Workspace,
        parent: QWidget,
        source: ImportSource,
        *,
        replacing: int | None = None,
        then: AfterImport | None = None,
    ) -> None:
        """`replacing` is the index of an empty table whose place the new one takes."""
        super().__init__(parent, "Import a table", (1040, 620))
        self.setAcceptDrops(True)
        self._workspace, self._replacing, self._then = workspace, replacing, then
        self._source, self._options = source, ImportOptions()
        self.preview: ImportPreview | None = None
        self.cards: list[QWidget] = []
        self.title = PlainLabel("", "title")
        self.name = accessible(QLineEdit(), "Name in formulas")
        self.sheet = ValueComboBox("Sheet")
        self.header = accessible(QSpinBox(maximum=9999), "Headings in row")
        self.header.setSpecialValueText("none")
        self.header.setKeyboardTracking(False)
        self.separator = ValueComboBox("Between cells", SEPARATORS.items())
        self.encoding = ValueComboBox("Encoding")
        self.decimal = ValueComboBox("Decimal mark", [(None, "Automatic"), (".", "Point: 1.5"), (",", "Comma: 1,5")])
        self.all_rows = QCheckBox("Keep totals and footnotes")
        self.grid = TableGrid("The table as it will be imported")
        self.message = PlainLabel("", "error", wrap=True)
        self.column_name = PlainLabel("", "heading")
        self.type = ValueComboBox("Holds", TYPES.items())
        self.era = EraComboBox()
        self.missing = MissingCodesField()
        self.ranges = ValueComboBox("Ranges", [(None, "Leave its ranges for later"), *LIMITS.items()])
        self.size_label = PlainLabel("", "muted")
        self.progress = accessible(QProgressBar(maximum=0, textVisible=False), "Reading")
        self.buttons = ButtonRow(self, help_page=self.help_page)
        self.ok = self.buttons.add_main("Continue" if then else "Import", lambda: self._import(self._then))
        self.finds_button = self.buttons.add_other("Import and chart by period…", self._import_finds)
        self._lay_out()
        self._job = Job(workspace, self, urgent=True, finished=self._show_preview, failed=self._show_error)
        self._connect()
        self._open(source)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self._open(ImportSource(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())))

    def _lay_out(self) -> None:
        top = hbox(self.title, self.size_label, Stretch(), button("Choose another file…", self._choose_another, "link"))
        fields = (self.name, self.sheet, self.header, self.separator, self.encoding, self.decimal)
        self._fields = captioned_row(*zip(fields, (4, 3, 2, 3, 4, 3), strict=True))
        self._fields.addWidget(self.all_rows, 1, len(fields))
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(3 * MARGIN)
        self._pages = stacked(QStackedWidget(), self.grid, self.message)
        self._notes = vbox(Stretch(), margins=0)
        self._scroll = accessible(QScrollArea(widgetResizable=True), "What to check")
        self._scroll.setWidget(container(self._notes))
        self._scroll.setFixedWidth(36 * self.fontMetrics().horizontalAdvance("0") + 30)
        body = hbox((self._pages, 1), self._scroll)
        self._column_fields = captioned_row((self.type, 4), (self.era, 4), (self.ranges, 4), (self.missing, 4))
        name = self.column_name, 0, Qt.AlignmentFlag.AlignVCenter
        self._column_bar = container(hbox(name, (self._column_fields, 4), Stretch(1), margins=0))
        self.column_name.setFixedWidth(170)
        self.progress.setFixedWidth(90)
        foot = hbox(self.progress, Stretch(), self.buttons)
        vbox(top, self._fields, (body, 1), self._column_bar, foot, parent=self, spacing=SPACING)
        self.encoding.setToolTip(tooltip("Change this if accented or Greek letters look wrong."))

    def _connect(self) -> None:
        afresh: dict[str, Any] = {"types": {}, "ranges": {}, "eras": {}, "missing": {}, "totals": None}
        self.sheet.chosen.connect(lambda: self._set(sheet=self.sheet.value, header_row=None, **afresh))
        self.separator.chosen.connect(lambda: self._set(separator=self.separator.value, header_row=None, **afresh))
        self.encoding.chosen.connect(lambda: self._set(encoding=self.encoding.value, **afresh))
        self.header.valueChanged.connect(lambda row: self._set(header_row=row, **afresh))
        self.decimal.chosen.connect(lambda: self._set(decimal=self.decimal.value))
        self.all_rows.clicked.connect(lambda kept: self._set(all_rows=kept))
        self.type.chosen.connect(lambda: self._set(types={**self._options.types, self._column: self.type.value}))
        self.ranges.chosen.connect(lambda: self._settle_ranges(self._column, self.ranges.value))
        self.era.chosen.connect(self._set_era)
        self.missing.edited.connect(self._set_missing)
        self.grid.moved.connect(self._show_column)

    @property
    def _column(self) -> str:
        return self.grid.cells.table.columns[self.grid.cell[1]].name

    def _choose_another(self) -> None:
        if path := _choose_file(self):
            self._open(ImportSource(path))

    def _open(self, source: ImportSource) -> None:
        self._source, self._options, self.preview = source, ImportOptions(), None
        document = self._workspace.document
        self.title.setText(self.fontMetrics().elidedText(source.title, Qt.TextElideMode.ElideMiddle, 420))
        own = None if self._replacing is None else document.tables[self._replacing].name
        self.name.setText(own or free_name(document, source.name))
        self.name.setFocus()
        self.name.selectAll()
        show_captioned(self._fields, {self.sheet: False, self.separator: False, self.encoding: False})
        self._show_cards([])
        self._show_column()
        self._set()

    def _set(self, **changes: Any) -> None:
        self._options = options = replace(self._options, **changes)
        source, dating = self._source, self._workspace.document.dating
        self._enable(False)
        self.progress.show()
        self.size_label.setText("Reading…")
        self._job.start(lambda simulator, control: source.preview(options, dating, control))

    def _settle_ranges(self, column: str, limits: Any) -> None:
        others = {name: kind for name, kind in self._options.ranges.items() if name != column}
        self._set(ranges=others | ({column: limits} if limits else {}))

    def _set_era(self) -> None:
        columns, at = self.grid.cells.table.columns, self.grid.cell[1]
        names = [columns[each].name for each in date_pair(columns, at) or (at,)]
        self._set(eras={**self._options.eras, **dict.fromkeys(names, self.era.value)})

    @Slot(tuple)
    def _set_missing(self, codes: tuple[str, ...]) -> None:
        self._set(missing={**self._options.missing, self._column: tuple(codes)})

    @Slot(object)
    def _show_preview(self, preview: ImportPreview) -> None:
        self.preview, used, table = preview, preview.options, preview.table
        self.progress.hide()
        self._pages.setCurrentWidget(self.grid)
        self.grid.cells.row_numbers = preview.row_numbers
        self.grid.verticalHeader().viewport().update()
        self.grid.show_table(table, self._workspace.document.dating)
        self.size_label.setText(f"{count_text(len(table.rows), 'row')}, {count_text(len(table.columns), 'column')}")
        self.sheet.offer((sheet, sheet) for sheet in preview.sheets)
        self.encoding.offer(({used.encoding: used.encoding or ""} | ENCODINGS).items())
        with QSignalBlocker(self.header):
            self.header.setValue(used.header_row or 0)
        self.all_rows.setChecked(used.all_rows)
        self.decimal.choose(used.decimal)
        is_text = used.encoding is not None
        self.sheet.choose(used.sheet)
        self.separator.choose(used.separator)
        self.encoding.choose(used.encoding)
        show_captioned(
            self._fields, {self.sheet: len(preview.sheets) > 1, self.separator: is_text, self.encoding: is_text}
        )
        self._show_cards(self._cards_for(preview))
        self._show_column()
        self._enable(not preview.questions)

    @Slot(str)
    def _show_error(self, message: str) -> None:
        self.preview = None
        self.progress.hide()
        self.size_label.clear()
        self.message.setText(f"This could not be imported. {message}")
        self._pages.setCurrentWidget(self.message)
        if self._source.may_be_text:
            self.encoding.offer([(None, "Automatic"), *ENCODINGS.items()])
            self.encoding.choose(self._options.encoding)
            show_captioned(self._fields, {self.separator: True, self.encoding: True})
        self._show_cards([])
        self._show_column()

    def _cards_for(self, preview: ImportPreview) -> list[QWidget]:
        cards: list[QWidget] = []
        for question in preview.questions:
            answers = [(label, partial(self._set, **{question.option: value})) for label, value in question.choices]
            cards.append(notice_card(question.message, answers, "error"))
        for name in preview.range_columns[:_MAX_NOTICES]:
            offers = [(label, partial(self._settle_ranges, name, kind)) for kind, label in LIMITS.items()]
            cards.append(notice_card(f"{name} has ranges. To make beliefs of them, say what their limits are.", offers))
        if preview.radiocarbon and not any(question.option == "curve" for question in preview.questions):
            used = self._options.curve or "intcal20"
            offers = [
                (label, partial(self._set, curve=curve)) for curve, label in CURVE_LABELS.items() if curve != used
            ]
            chosen = "are not calibrated" if used == "none" else f"are calibrated by {CURVE_LABELS[used]}"
            cards.append(
                notice_card(f"The radiocarbon ages in {', '.join(preview.radiocarbon)} {chosen}. Or choose:", offers)
            )
        if guessed := [c.name for c in preview.table.columns if c.type == "date" and c.name not in self._options.types]:
            text = f"Read as dates: {', '.join(guessed)}."
            cards.append(notice_card(text + " If that is wrong, click the column and say what it holds.", role="card"))
        notices = list(preview.notices)
        notices[_MAX_NOTICES:] = ["\n".join(notices[_MAX_NOTICES:])] * (len(notices) > _MAX_NOTICES)
        return cards + [notice_card(notice, role="card") for notice in notices]

    def _show_cards(self, cards: list[QWidget]) -> None:
        discard(self.cards)
        self.cards = cards
        for at, made in enumerate(cards):
            self._notes.insertWidget(at, made)
        self._scroll.setVisible(bool(cards))

    @Slot()
    def _show_column(self) -> None:
        columns = self.preview.table.columns if self.preview else ()
        column = columns[self.grid.cell[1]] if self.grid.cell[1] < len(columns) else None
        ranged = {*self._options.ranges, *(self.preview.range_columns if self.preview else ())}
        self._column_bar.setVisible(column is not None)
        if column is None:
            return
        has_ranges = column.type == "formula" and column.name in ranged
        show_captioned(self._column_fields, {self.era: column.type == "date", self.ranges: has_ranges})
        name = self.fontMetrics().elidedText(column.name, Qt.TextElideMode.ElideMiddle, 160)
        self.column_name.setText(f"Column\n{name}")
        self.type.choose(column.type)
        self.ranges.choose(self._options.ranges.get(column.name))
        self.missing.show_codes(self._options.missing.get(column.name, column.missing))
        if column.type == "date":
            self.era.show_era(self.grid.cells.table, self.grid.cell[1])

    def _enable(self, ready: bool) -> None:
        dated = self.preview is not None and any(column.type == "date" for column in self.preview.table.columns)
        self.ok.setEnabled(ready)
        self.finds_button.setEnabled(ready)
        self.finds_button.setVisible(dated and self._then is None)

    def _import_finds(self) -> None:
        self._import(partial(load("tables.finds_chart_dialog:chart_finds"), self._workspace, self.parentWidget()))

    def _import(self, then: AfterImport | None) -> None:
        assert self.preview is not None
        document, index = self._workspace.document, len(self._workspace.document.tables)
        if self._replacing is not None:
            document, index = edits.remove(document, ("tables", self._replacing)), self._replacing
        name = free_name(document, self.name.text().strip() or self._source.name)
        table = structs.replace(self.preview.table, name=name, sources=self._source.citation(self.preview))
        self._workspace.edit(f"Import {name}", edits.insert(document, ("tables", index), table))
        # A column that still has ranges offers to settle them all at once, when the cursor is in it.
        ranged = [("columns", at) for at, each in enumerate(table.columns) if each.name in self.preview.range_columns]
        self._workspace.reveal(("tables", index, *next(iter(ranged), ())))
        self.accept()
        if then is not None:
            then(index)
