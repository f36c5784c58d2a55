"""Copies a figure, and provides the dialog that sizes, labels and saves one."""

from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import QSettings, Slot
from PySide6.QtGui import QFontDatabase, QGuiApplication, QImage
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.figure_options import customised, has_range
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.io import figure_files
from histprob_desktop.language.number_formatting import literal
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.charts.figure_preview import FigurePreview, finished_chart
from histprob_desktop.ui.files.export_path_dialog import choose_file
from histprob_desktop.ui.theme import MARGIN
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.combo_boxes import CompactComboBox, combo_box
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import hbox, vbox
from histprob_desktop.ui.widgets.message_boxes import ask, tell
from histprob_desktop.ui.widgets.progress_dialog import run_with_progress
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_FORMATS = {
    "png": "PNG, for Word and the web",
    "pdf": "PDF, for print",
    "svg": "SVG, to edit further",
    "tif": "TIFF, if a journal asks for it",
    "eps": "EPS, if a journal asks for it",
}
_ENDS = {"x_from": "Bottom axis from", "x_to": "Bottom axis to", "y_from": "Side axis from", "y_to": "Side axis to"}
_FORMAT_KEY = "figures/format"


def copy_figure(workspace: Workspace, parent: QWidget, figure: Figure | None, chart: Chart | None = None) -> None:
    """Puts `chart`, or else the one drawn from `figure`, on the clipboard as it would be printed."""
    document, settings = workspace.document, figure or Figure()

    def work(simulator: "Simulator", control: TaskContext) -> QImage:
        drawn = chart or chart_for(settings, document, simulator, control)
        return QImage.fromData(figure_files.figure_bytes(drawn, figure_files.sized_for(drawn, settings), "png"))

    if (image := run_with_progress(workspace, parent, "Copying the figure", work)) is not None:
        QGuiApplication.clipboard().setImage(image)
        workspace.announce("Figure copied, ready to paste into Word")


def _row(*widgets: QWidget) -> QHBoxLayout:
    return hbox(*((widget, 0 if isinstance(widget, PlainLabel) else 1) for widget in widgets))


class SaveFigureDialog(Dialog):
    """Saves `chart`, or else the one drawn from `figure`. `index` is the figure's place if it is already kept."""

    def __init__(
        self,
        workspace: Workspace,
        parent: QWidget,
        figure: Figure | None,
        chart: Chart | None = None,
        index: int | None = None,
    ) -> None:
        super().__init__(parent, "Save figure")
        self._workspace, self._figure, self._index = workspace, figure or Figure(), index
        self._chart: Chart | None = None
        self._redrawable = figure is not None

        self.preview = FigurePreview(workspace)
        self.title, self.x_label, self.y_label, self.name = (QLineEdit() for _ in range(4))
        self.caption = QPlainTextEdit(tabChangesFocus=True, placeholderText="Printed under the figure in reports")
        self.caption.setMaximumHeight(4 * self.fontMetrics().lineSpacing() + 12)
        self.width_cm, self.height_cm = (QDoubleSpinBox(decimals=1, suffix=" cm", singleStep=0.5) for _ in range(2))
        for box, name in ((self.width_cm, "Width"), (self.height_cm, "Height")):
            box.setRange(*figure_files.SIZES_CM)
            box.setAccessibleName(name)
        self.ends = {key: accessible(QLineEdit(), name) for key, name in _ENDS.items()}
        self._ranges = [_row(self.ends[f"{axis}_from"], PlainLabel("to"), self.ends[f"{axis}_to"]) for axis in "xy"]
        self.family = CompactComboBox("Font", 0)
        self.family.setStyleSheet("combobox-popup: 0")
        self.family.addItem("Standard", "")
        self.family.view().setMinimumWidth(32 * self.fontMetrics().averageCharWidth())
        # Qt adds the maker's name in brackets to a family that several make.
        installed = QFontDatabase.families(QFontDatabase.WritingSystem.Latin)
        for family in dict.fromkeys(name.partition(" [")[0] for name in installed):
            self.family.addItem(family, family)
        sizes = {float(points): f"{points} pt" for points in (6, 7, 8, 9, 10, 11, 12, 14, 16, 18, 24)}
        self.font_size = combo_box("Font size", {0.0: "Size to suit"} | sizes)
        self.notes = QCheckBox("N&otes under the chart")
        self.dpi = QSpinBox(suffix=" dots per inch", singleStep=150)
        self.dpi.setRange(*figure_files.RESOLUTIONS)
        self.format = combo_box("Format", _FORMATS)
        self.format.setCurrentIndex(max(0, self.format.findData(QSettings().value(_FORMAT_KEY))))
        self.greyscale = QCheckBox("&Greyscale, for print")
        self.keep = QCheckBox("&Keep in the project")
        self.keep.setToolTip("The figure goes into your reports, and can be made again when the model has changed")
        buttons = ButtonRow(self, help_page="figures")
        self.keep_button = buttons.add_other("Keep without saving a file", self._keep_only)
        self.save_button = buttons.add_main("Save…", self._save)

        self._fields = QWidget()
        self._form = form = QFormLayout(self._fields)
        form.addRow("&Title", self.title)
        form.addRow("&Bottom axis", self.x_label)
        form.addRow("    from", self._ranges[0])
        form.addRow("S&ide axis", self.y_label)
        form.addRow("    from", self._ranges[1])
        form.addRow("Size", _row(self.width_cm, PlainLabel("×"), self.height_cm))
        form.addRow("Font", _row(self.family, self.font_size))
        form.addRow("&Format", self.format)
        form.addRow("&Resolution", self.dpi)
        form.addRow("", self.notes)
        form.addRow("", self.greyscale)
        form.addRow("", self.keep)
        form.addRow("&Name", self.name)
        form.addRow("&Caption", self.caption)
        form.setRowVisible(self.keep, figure is not None)
        self._fields.setFixedWidth(350)
        vbox((hbox((self.preview, 1), self._fields), 1), buttons, parent=self, margins=MARGIN)

        self.keep.setChecked(index is not None)
        self._show_rows()
        self._enable(False)
        self._job = Job(workspace, self, urgent=True, finished=self._fill, failed=self.preview.say)
        document = workspace.document
        bare = Figure(kind=self._figure.kind, targets=self._figure.targets, options=self._figure.options)
        self.preview.say("Drawing…")
        self._job.start(lambda simulator, control: chart or chart_for(bare, document, simulator, control))

    def figure(self) -> Figure:
        """Returns the settings. Labels left as the chart gave them are not stored, so they follow the model."""
        assert self._chart is not None

        def own(field: QLineEdit, given: str) -> str:
            return "" if field.text().strip() == given else field.text().strip() or " "

        return replace(
            self._figure,
            name=self.name.text().strip() or self.name.placeholderText(),
            title=own(self.title, self._chart.title),
            x_label=own(self.x_label, self._chart.x.label),
            y_label=own(self.y_label, self._chart.y.label),
            caption=self.caption.toPlainText().strip(),
            width_cm=self.width_cm.value(),
            height_cm=self.height_cm.value(),
            dpi=self.dpi.value(),
            greyscale=self.greyscale.isChecked(),
            font=self.family.currentData(),
            font_size=self.font_size.currentData(),
            notes=self.notes.isChecked(),
            **{key: field.text().strip() for key, field in self.ends.items()},
        )

    @Slot(object)
    def _fill(self, chart: Chart) -> None:
        self._chart = chart
        figure = self._figure if self._index is not None else figure_files.sized_for(chart, self._figure)
        labels = (figure.title or chart.title, figure.x_label or chart.x.label, figure.y_label or chart.y.label)
        for field, text in zip((self.title, self.x_label, self.y_label), labels, strict=True):
            field.setText(text.strip())
            field.setCursorPosition(0)
            field.textChanged.connect(self._redraw)
        for axis, scale, row in zip("xy", (chart.x, chart.y), self._ranges, strict=True):
            self._form.setRowVisible(row, has_range(scale))
            for key, end in ((f"{axis}_from", scale.low), (f"{axis}_to", scale.high)):
                self.ends[key].setText(getattr(figure, key))
                self.ends[key].setPlaceholderText(literal(end, scale.unit, digits=3))
                self.ends[key].textChanged.connect(self._redraw)
        for box, value, text in (
            (self.family, figure.font, figure.font + " (not installed)" * (not QFontDatabase.hasFamily(figure.font))),
            (self.font_size, figure.font_size, f"{figure.font_size:g} pt"),
        ):
            if box.findData(value) < 0:
                box.addItem(text, value)
            box.setCurrentIndex(box.findData(value))
            box.currentIndexChanged.connect(self._redraw)
        self.notes.setChecked(figure.notes)
        self.notes.toggled.connect(self._redraw)
        self.name.setText(figure.name if self._index is not None else _fresh_name(self._workspace.document, figure))
        self.name.setPlaceholderText(self.name.text())
        self.caption.setPlainText(figure.caption)
        self.width_cm.setValue(figure.width_cm)
        self.height_cm.setValue(figure.height_cm)
        self.dpi.setValue(figure.dpi)
        self.greyscale.setChecked(figure.greyscale)
        for changed in (self.width_cm.valueChanged, self.height_cm.valueChanged, self.greyscale.toggled):
            changed.connect(self._redraw)
        self.format.currentIndexChanged.connect(self._show_rows)
        self.keep.toggled.connect(self._show_rows)
        self._enable(True)
        self.title.setFocus()
        self._redraw()

    def _enable(self, enabled: bool) -> None:
        for widget in (self._fields, self.keep_button, self.save_button):
            widget.setEnabled(enabled)

    @Slot()
    def _show_rows(self) -> None:
        self._form.setRowVisible(self.dpi, self.format.currentData() in figure_files.PIXEL_FORMATS)
        for field in (self.name, self.caption):
            self._form.setRowVisible(field, self.keep.isChecked())
        self.keep_button.setVisible(self.keep.isChecked())

    def _base_chart(self) -> Chart | None:
        """Returns None if the chart must be drawn again, since its bars and its notes depend on its range."""
        return None if self._redrawable and (self.ends["x_from"].text() or self.ends["x_to"].text()) else self._chart

    @Slot()
    def _redraw(self) -> None:
        self.preview.draw(self.figure(), self._base_chart())

    def _check_ranges(self) -> bool:
        assert self._chart is not None
        try:
            customised(self._chart, self.figure())
        except UserError as error:
            tell(self, "Save figure", error.message)
            return False
        return True

    def _save(self) -> None:
        if not self._check_ranges():
            return
        figure, suffix = self.figure(), self.format.currentData()
        chart, document = self._base_chart(), self._workspace.document
        path = choose_file(self, "Save figure", figure.name, suffix, figure_files.FORMATS)
        if path is None:
            return

        def work(simulator: "Simulator", control: TaskContext) -> bool:
            figure_files.write_figure(finished_chart(figure, chart, document, simulator, control), figure, path)
            return True

        if run_with_progress(self._workspace, self, "Saving the figure", work):
            QSettings().setValue(_FORMAT_KEY, suffix)
            self._workspace.announce(f"Saved {path.name}")
            if not self.keep.isChecked() or self._keep():
                self.accept()

    def _keep_only(self) -> None:
        if self._check_ranges() and self._keep():
            self._workspace.announce(f"Kept “{self.figure().name}” among the project’s figures")
            self.accept()

    def _keep(self) -> bool:
        figure, document = self.figure(), self._workspace.document
        figures = dict(enumerate(document.figures))
        rivals = [
            at
            for at, kept in figures.items()
            if normalise_name(kept.name) == normalise_name(figure.name) and at != self._index
        ]
        question = f"The project already has a figure called “{figure.name}”."
        if rivals and not ask(self, "Keep figure", question, ["Replace it"]):
            return False
        figures[len(figures) if self._index is None else self._index] = figure
        remaining = tuple(kept for at, kept in figures.items() if at not in rivals)
        self._workspace.edit(f"Keep figure {figure.name}", edits.put(document, ("figures",), remaining))
        return True


def _fresh_name(document: Document, figure: Figure) -> str:
    words = [*figure.targets[:1], "figure" if figure.kind == "result" else figure.kind.replace("_", " ")]
    return edits.fresh_name(document, figure.name or " ".join(words), ("figures",))
