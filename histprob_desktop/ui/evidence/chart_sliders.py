"""Provides labelled sliders for a chart's options, and a chart that keeps up with them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal, Slot
from PySide6.QtWidgets import QFormLayout, QLineEdit, QSlider, QWidget

from histprob_desktop.document.model import Figure
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.language.number_formatting import literal
from histprob_desktop.language.odds_parser import read_plain
from histprob_desktop.problems import UserError
from histprob_desktop.ui.background_job import Job, Work
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.theme import SPACING, set_role
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.widgets.layouts import hbox, vbox
from histprob_desktop.ui.workspace import Workspace


@dataclass(frozen=True)
class SliderRange:
    """Holds a slider's values, `stops`, and the limits of what may be typed instead."""

    stops: tuple[float, ...]
    least: float
    most: float
    unit: str = ""
    whole: bool = False

    @staticmethod
    def even(first: float, last: float, step: float, least: float, most: float, unit: str = "") -> "SliderRange":
        stops = tuple(round(first + step * count, 9) + 0 for count in range(round((last - first) / step) + 1))
        return SliderRange(stops, least, most, unit, whole=step == 1)

    def text(self, value: float) -> str:
        return f"{value:.0f}" if self.whole else literal(value, self.unit, digits=10)

    def read(self, typed: str) -> float:
        value = read_plain(typed)
        if value is None or not self.least <= value <= self.most or (self.whole and value % 1):
            kind = "a probability, such as 60%, 0.6 or 3 in 5," if self.unit else f"a {'whole ' * self.whole}number"
            limits = "between 0% and 100%" if self.unit else f"from {self.text(self.least)} to {self.text(self.most)}"
            raise UserError(f"type {kind} {limits}.")
        return int(value) if self.whole else value


PROBABILITY = SliderRange.even(0.01, 0.99, 0.01, 1e-15, 1 - 1e-15, "%")


class LabelledSlider(QWidget):
    """Shows a number in a field beside a slider, and keeps the two in step."""

    changed = Signal()

    def __init__(self, title: str, limits: SliderRange, tip: str = "") -> None:
        super().__init__()
        self.title, self._limits = title, limits
        self.slider = accessible(QSlider(Qt.Orientation.Horizontal), title)
        self.slider.setMaximum(len(limits.stops) - 1)
        self.field = accessible(QLineEdit(), title)
        self.field.setFixedWidth(12 * self.fontMetrics().horizontalAdvance("0"))
        self.setToolTip(tooltip(tip))
        self.row = hbox(self.field, (self.slider, 1), parent=self, margins=0)
        self.slider.valueChanged.connect(self._slide)
        self.field.textEdited.connect(self._type)

    @property
    def value(self) -> float:
        """Returns the number that is typed. Raises `UserError` if it is out of range or unreadable."""
        try:
            return self._limits.read(self.field.text())
        except UserError as error:
            raise UserError(f"For “{self.title}”, {error.message}") from None

    def set_value(self, value: float) -> None:
        self.field.setText(self._limits.text(value))
        self._follow_field()

    @Slot(int)
    def _slide(self, stop: int) -> None:
        self.set_value(self._limits.stops[stop])
        self.changed.emit()

    @Slot()
    def _type(self) -> None:
        self._follow_field()
        self.changed.emit()

    def _follow_field(self) -> None:
        try:
            value, stops = self.value, self._limits.stops
        except UserError:
            set_role(self.field, "error")
            return
        set_role(self.field, "")
        with QSignalBlocker(self.slider):
            self.slider.setValue(min(range(len(stops)), key=lambda stop: abs(stops[stop] - value)))


class SliderForm(QFormLayout):
    """Lays out one slider for each of a figure's options, among other rows."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sliders: dict[str, LabelledSlider] = {}
        self._in_use: set[str] = set()
        self.setHorizontalSpacing(2 * SPACING)
        self.setVerticalSpacing(SPACING)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add_slider(self, option: str, title: str, limits: SliderRange, tip: str = "") -> None:
        self.sliders[option] = slider = LabelledSlider(title, limits, tip)
        slider.changed.connect(self.changed)
        self.addRow(PlainLabel(title), slider)

    def use(self, options: set[str]) -> None:
        """Shows the sliders of these options and hides the rest."""
        if options != self._in_use:
            self._in_use = options
            for option, slider in self.sliders.items():
                self.setRowVisible(slider, option in options)

    def values(self) -> dict[str, Any]:
        """Returns the values of the sliders in use. Raises `UserError` if one is unreadable."""
        return {option: slider.value for option, slider in self.sliders.items() if option in self._in_use}

    def set_values(self, options: Mapping[str, Any]) -> None:
        for option, slider in self.sliders.items():
            if isinstance(value := options.get(option), int | float):
                slider.set_value(value)


class LiveChart(QWidget):
    """Shows a chart under the sentence that describes it, redrawn on the worker."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.sentence = PlainLabel(wrap=True, selectable=True)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        # A sentence that gained and lost lines would make the chart jump while a slider moves.
        self.sentence.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.chart = ChartPanel(workspace)
        vbox(self.sentence, (self.chart, 1), parent=self, margins=0)
        self._drawing = Figure()
        self._next: tuple[Figure, Work] | None = None
        self._job = Job(workspace, self, urgent=True, finished=self._show, failed=self.show_error, ended=self._start)

    def draw(self, figure: Figure, work: Work) -> None:
        """Queues a redraw. Work under way finishes first, or nothing would show until a slider stopped."""
        self._next = (figure, work)
        if not self._job.running:
            self._start()

    def set_stale(self) -> None:
        """Greys what is shown until the next `draw`."""
        self._next = None
        self._job.cancel()
        self.sentence.setEnabled(False)
        self.chart.set_stale()

    @Slot(str)
    def show_error(self, message: str) -> None:
        self.sentence.clear()
        self.chart.show_message(message)

    @Slot()
    def _start(self) -> None:
        if self._next is not None:
            (self._drawing, work), self._next = self._next, None
            self._job.start(work)

    @Slot(object)
    def _show(self, chart: Chart) -> None:
        self.sentence.setEnabled(True)
        self.sentence.setText(chart.description)
        self.chart.show_chart(chart, self._drawing)
