"""The switches above the result's chart, and the threshold's fields below it."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import QEvent, QObject, Signal, Slot
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QMenu, QWidget

from histprob_desktop.figures.histogram import threshold_words
from histprob_desktop.figures.result_options import ResultOptions
from histprob_desktop.language.number_formatting import literal
from histprob_desktop.language.parser import read_number
from histprob_desktop.ui.theme import set_role
from histprob_desktop.ui.widgets.buttons import Button
from histprob_desktop.ui.widgets.combo_boxes import combo_box
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.widgets.layouts import hbox
from histprob_desktop.ui.widgets.menu_actions import add_action

_MENU = (
    {"mean": "Mean", "median": "Median", "mode": "Most likely value", "point": "Traditional point estimate"},
    {"published": "Published estimates", "scenarios": "A few single scenarios"},
    {"ranked": "Largest first", "overview": "All rows at once"},
    {"shortest": "Shortest interval, not equal tails", "pieces": "Interval in pieces, one for each peak"},
)
_SERIES = {"overlaid": "Overlaid", "stacked": "Stacked", "single": "One at a time", "pyramid": "Pyramid"}


class ChartOptionsBar(QWidget):
    """Offers the chart's kind, its log scale and the Show menu."""

    switched = Signal(str, bool)
    """With the name of one of `ResultOptions`."""
    series_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.style_box = combo_box("Kind of chart", ["Histogram", "Cumulative"])
        self.style_box.activated.connect(lambda index: self.switched.emit("cumulative", bool(index)))
        self.series_box = accessible(QComboBox(), "How to show the series")
        self.series_box.activated.connect(lambda index: self.series_chosen.emit(list(_SERIES)[index]))
        self.log = QCheckBox("Log scale")
        self.log.clicked.connect(lambda on: self.switched.emit("log", on))
        self.more = Button("Show")
        menu = QMenu(self.more)
        self.entries = {}
        for group in _MENU:
            menu.addSeparator()
            for name, text in group.items():
                self.entries[name] = add_action(menu, text, partial(self._switch, name), checkable=True)
        self.more.setMenu(menu)
        hbox(self.log, self.style_box, self.series_box, self.more, parent=self, margins=0)

    def _switch(self, name: str) -> None:
        self.switched.emit(name, self.entries[name].isChecked())

    def show_options(
        self, options: ResultOptions, offered: Collection[str], log_possible: bool, series: str = ""
    ) -> None:
        self.series_box.setVisible(bool(series))
        styles = list(_SERIES.values())[: None if "pyramid" in offered else -1]
        if self.series_box.count() != len(styles):
            self.series_box.clear()
            self.series_box.addItems(styles)
        self.series_box.setCurrentText(_SERIES.get(series, ""))
        self.style_box.setVisible("cumulative" in offered)
        self.style_box.setCurrentIndex(options.cumulative)
        self.log.setVisible("log" in offered)
        self.log.setEnabled(log_possible)
        self.log.setChecked(bool(options.log) and log_possible)
        tip = "Gives each tenfold step equal room, which suits long tails"
        self.log.setToolTip(tooltip(tip if log_possible else "A log scale needs values above zero"))
        for name, action in self.entries.items():
            action.setVisible(name in offered)
            action.setChecked(bool(getattr(options, name)))
        self.more.setVisible(any(name in offered for name in self.entries))


class ThresholdFields(QWidget):
    """Shows and edits a threshold with its probability, as in "Chance above [25bn] 16%"."""

    typed = Signal(object)
    """With the number, or None once the field is emptied."""
    turned = Signal(bool)
    """True for "below"."""

    def __init__(self) -> None:
        super().__init__()
        self.side = combo_box("Side of the threshold", ["Chance above", "Chance below"])
        self.side.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.side.activated.connect(lambda index: self.turned.emit(bool(index)))
        self.field = accessible(QLineEdit(), "Threshold")
        self.field.setToolTip(tooltip("Type a value, or click in the chart. A typed one goes into the report"))
        self.field.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 7))
        self.field.setMaximumWidth(self.fontMetrics().horizontalAdvance("0" * 15))
        self.field.textEdited.connect(self._read)
        self.field.editingFinished.connect(self._show_stated)
        self.field.installEventFilter(self)
        self._stated: tuple[float | None, str, str] = None, "", ""
        self.chance = PlainLabel("", "heading")
        self.chance.setMinimumWidth(self.fontMetrics().horizontalAdvance("00.0%"))
        hbox(self.side, self.field, self.chance, parent=self, margins=0)

    def show_threshold(self, value: float, unit: str, chance: str, below: bool, chosen: bool) -> None:
        """Shows the threshold. One that the user has not `chosen` appears only as the field's placeholder."""
        for index, word in enumerate(threshold_words(unit)):
            self.side.setItemText(index, f"Chance {word}")
        self.side.setCurrentIndex(below)
        self.field.setPlaceholderText(f"e.g. {literal(value, unit)}")
        self._stated = value if chosen else None, unit, chance
        self._show_stated()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # After Enter, leaving the field does not signal that editing has finished.
        if event.type() == QEvent.Type.FocusOut:
            self._show_stated()
        return False

    @Slot()
    def _show_stated(self) -> None:
        """Shows the threshold in force, unless the user is in the middle of typing another."""
        (value, unit, chance), typed = self._stated, read_number(self.field.text())
        if self.field.hasFocus() and self.field.isModified() and self.field.text().strip() and typed is None:
            return
        if value is None:
            self.field.clear()
        elif typed != value:
            self.field.setText(literal(value, unit, digits=15))
        set_role(self.chance, "heading").setText(chance)

    @Slot(str)
    def _read(self, text: str) -> None:
        value = read_number(text)
        if value is not None or not text.strip():
            self.typed.emit(value)
        else:
            set_role(self.chance, "error").setText("Leave out the comma" if "," in text else "Type one number")
