"""Provides the dialog that looks up an old measure or money, and adds its size to the model."""

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Slot
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from histprob_desktop.document.measure_template import add_measure, size_beliefs, targets
from histprob_desktop.document.total_stock_curve_templates import AddedVariable
from histprob_desktop.language.number_formatting import list_text
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.language.units_of_measure import Measure, measures, sources, system_of
from histprob_desktop.ui.theme import SPACING, icon
from histprob_desktop.ui.widgets.base_dialog import Dialog
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.dialog_buttons import ButtonRow
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import Space, hbox, vbox
from histprob_desktop.ui.widgets.read_only_table import ReadOnlyTable
from histprob_desktop.ui.workspace import Workspace

_KINDS = {"volume": "capacity", "mass": "weight"}
_ALSO_FOUND_BY = {"Attic capacity": "Greek", "Metric and imperial": "English British"}
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class MeasureDialog(Dialog):
    """Lists the measures that match a search, beside the chosen one's ratios, size and sources."""

    help_page = "units"

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent, "Insert a measure", (1000, 580))
        self._workspace = workspace
        self._listed: list[Measure] = []
        self.search = accessible(QLineEdit(placeholderText="Find, such as modius or Greek money"), "Find a measure")
        self.search.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.installEventFilter(self)
        self.table = ReadOnlyTable("Measures", [1], 8)
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.ratios, self.adds = PlainLabel(wrap=True), PlainLabel(wrap=True)
        self.target = ValueComboBox("Give its size in")
        self.grounds = accessible(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Reasons and sources")
        self.buttons = ButtonRow(self, help_page=self.help_page)
        self.ok = self.buttons.add_main("Add to the model", self._add)
        choice = QFormLayout()
        choice.addRow(self.target.accessibleName(), self.target)
        left = vbox(self.search, (self.table, 1))
        body = hbox((left, 2), Space(SPACING), (vbox(self.ratios, choice, self.adds, (self.grounds, 1)), 3))
        vbox((body, 1), self.buttons, parent=self)
        self.search.textChanged.connect(self._list)
        self.table.chosen.connect(self._choose)
        self.table.doubleClicked.connect(self._add)
        self.target.chosen.connect(self._describe)
        self._list()
        self.search.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Lets the arrow keys move through the list while the search has the focus."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _LIST_KEYS:
            QCoreApplication.sendEvent(self.table, event)
            return True
        return False

    @property
    def _measure(self) -> Measure | None:
        return None if self.table.row is None else self._listed[self.table.row]

    @Slot()
    def _list(self) -> None:
        typed = normalise_name(self.search.text().strip())
        found = (each for each in measures() if all(word in _keywords(each) for word in typed.split()))
        self._listed = sorted(
            (each for each in found if each.kind not in ("time", "energy") and not each.ambiguous),
            key=lambda each: (typed not in map(normalise_name, each.names), each.in_pint),
        )
        self.table.clearSelection()
        self.table.fill(["Measure", "Kind"], [[each.names[0], _kind(each)] for each in self._listed])
        self.table.selectRow(0)
        self._choose()

    @Slot()
    def _choose(self) -> None:
        measure = self._measure
        self.target.offer((each, each.names[1]) for each in (targets(measure) if measure else ()))
        for widget in (self.target, self.ok):
            widget.setEnabled(measure is not None)
        if measure:
            self.ratios.setText(_ratios(measure))
            self._describe()
        else:
            self.ratios.setText("No measure matches. Add a belief of your own, with a unit such as “litres per jar”.")
            self.adds.clear()
            self.grounds.clear()

    def _build(self) -> AddedVariable:
        assert self._measure
        return add_measure(self._workspace.document, self._measure, self.target.value)

    @Slot()
    def _describe(self) -> None:
        (document, name), measure, target = self._build(), self._measure, self.target.value
        assert measure
        new = document.variables[len(self._workspace.document.variables) :]
        lines = ["This adds:", *(f"{each.name} = {each.formula}" for each in new)] if new else ["It is in the model."]
        self.adds.setText("\n".join([*lines, "", f"Multiply {measure.names[1]} by {name} to get {target.names[1]}."]))
        self.ok.setText("Add to the model" if new else "Show it")
        beliefs = [each for each in size_beliefs(measure) if target.system != measure.system]
        keys = [measure.source, *(key for belief in beliefs for key in belief.sources)]
        cited = (f"{sources()[key].text}\n{sources()[key].says}" for key in dict.fromkeys(keys))
        self.grounds.setPlainText("\n\n".join([*(belief.rationale for belief in beliefs), *cited]))

    @Slot()
    def _add(self) -> None:
        document, name = self._build()
        if document is not self._workspace.document:
            self._workspace.edit("Insert a measure", document, select=name)
        self._workspace.reveal_variable(name)
        self.accept()


def _kind(measure: Measure) -> str:
    kind = _KINDS.get(measure.kind, measure.kind)
    return f"Metric or imperial {kind}" if measure.in_pint else f"{measure.system.split()[0]} {kind}"


def _keywords(measure: Measure) -> str:
    words = [*measure.names, measure.kind, _kind(measure), _ALSO_FOUND_BY.get(measure.system, "")]
    return normalise_name(" ".join(words))


def _ratios(measure: Measure) -> str:
    """Returns the measure's whole ratios to the others of its system, in words."""
    others = [each for each in system_of(measure).measures if each.kind == measure.kind and not measure.in_pint]
    ratios = sorted((measure.factor / each.factor, each.names) for each in others)
    parts = [f"{int(ratio):,} {names[1]}" for ratio, names in ratios if ratio > 1 and ratio.denominator == 1]
    wholes = [f"1 {names[0]} is {int(1 / ratio):,}" for ratio, names in ratios[::-1] if ratio.numerator == 1 > ratio]
    sentences = [f"1 {measure.names[0]} is {' or '.join(parts)}."] * bool(parts)
    sentences += [f"{list_text(wholes)} {measure.names[1]}."] * bool(wholes)
    return " ".join(sentences).replace("1 £", "£1") or f"The {measure.names[0]}: {_kind(measure)}."
