"""Provides the page for witnesses and juries."""

from dataclasses import dataclass
from functools import partial

from msgspec.structs import asdict
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from histprob_desktop.analysis.evidence.testimony import STANDARDS
from histprob_desktop.document import edits
from histprob_desktop.document.model import Figure, Variable
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.figures.witness_common import MAX_PEOPLE, WitnessOptions, percent
from histprob_desktop.language.number_formatting import literal
from histprob_desktop.problems import UserError
from histprob_desktop.ui.evidence.chart_sliders import PROBABILITY, LiveChart, SliderForm, SliderRange
from histprob_desktop.ui.theme import SPACING
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.combo_boxes import combo_box
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import Space, Stretch, hbox, vbox
from histprob_desktop.ui.workspace import Workspace


@dataclass(frozen=True)
class _Topic:
    kind: str
    title: str
    sliders: set[str]
    assumes: str


_TOPICS = (
    _Topic(
        "witnesses",
        "How many witnesses does the standard of proof need?",
        {"prior", "standard"},
        "Witnesses count as independent: none has heard it from another. Each multiplies the odds by the ratio.",
    ),
    _Topic(
        "mixed_testimony",
        "What if some confirm the claim and others deny it?",
        {"prior", "standard", "confirming", "denying"},
        "With a ratio alone, one denial cancels one confirmation. With rates, a denial may weigh more or less.",
    ),
    _Topic(
        "chosen_witnesses",
        "What if a party chose its witnesses?",
        {"prior", "heard", "approached"},
        "A party asks many and presents only those who agree, so you learn only that at least so many did. "
        "With a ratio alone, witnesses are taken to err equally often both ways.",
    ),
    _Topic(
        "jury",
        "How often is the majority of a jury right?",
        {"standard", "accuracy", "jurors"},
        "Condorcet's jury theorem. Jurors count as independent and equally reliable.",
    ),
)
_RATIOS = tuple(dict.fromkeys(float(f"{1 + 0.01 * 10 ** (step / 25):.3g}") for step in range(84)))


class WitnessesPage(QWidget):
    """Shows the sliders for the charts of witnesses and juries."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.view = LiveChart(workspace)
        self.topics = QButtonGroup(self)
        self.described = combo_box("Each witness", ["By a likelihood ratio", "By true and false positive rates"])
        self.assumes = PlainLabel("", "muted", wrap=True)
        self.add_button = button(
            "Add to the model", self._add_variable, tip="Make this a variable, whose inputs you can then make uncertain"
        )
        self.form = SliderForm()
        self.standard_buttons = [
            button(percent(standard), partial(self._set_standard, standard), "link") for standard in STANDARDS
        ]
        self._add_sliders()
        choices = [QRadioButton(topic.title) for topic in _TOPICS]
        for index, choice in enumerate(choices):
            self.topics.addButton(choice, index)
        self.topics.button(0).setChecked(True)
        below = Space(SPACING), self.form, Space(SPACING), self.assumes, hbox(self.add_button, Stretch()), Stretch()
        vbox(*choices, *below, parent=self, margins=0, spacing=SPACING)
        self.topics.idToggled.connect(lambda _, down: down and self._redraw())
        self.described.activated.connect(self._redraw)
        self.form.changed.connect(self._redraw)
        self._redraw()

    def adopt(self, figure: Figure) -> None:
        """Takes on the settings of a saved figure. Raises `UserError` if they cannot be used."""
        options = read_options(figure, WitnessOptions)
        self.form.set_values(asdict(options))
        self.described.setCurrentIndex(options.by_rates)
        self.topics.button([topic.kind for topic in _TOPICS].index(figure.kind)).setChecked(True)
        self._redraw()

    def _add_sliders(self) -> None:
        form = self.form
        form.add_slider("prior", "Prior probability", PROBABILITY, "How probable the claim is before anyone testifies")
        form.add_slider("standard", "Standard of proof", PROBABILITY, "The probability that must be passed")
        for made in self.standard_buttons:
            form.sliders["standard"].row.addWidget(made)
        form.addRow(PlainLabel("Describe each witness"), self.described)
        ratio = "How many times likelier a witness is to confirm the claim if it is true than if it is false"
        form.add_slider("ratio", "Likelihood ratio", SliderRange(_RATIOS, 0.000001, 1e6), ratio)
        form.add_slider("if_true", "Confirms a true claim", PROBABILITY, "The true positive rate")
        form.add_slider("if_false", "Confirms a false claim", PROBABILITY, "The false positive rate")
        form.add_slider("confirming", "Witnesses for", SliderRange.even(0, 100, 1, 0, MAX_PEOPLE))
        form.add_slider("denying", "Witnesses against", SliderRange.even(0, 100, 1, 0, MAX_PEOPLE))
        form.add_slider("heard", "Witnesses presented", SliderRange.even(1, 100, 1, 1, MAX_PEOPLE))
        form.add_slider("approached", "People approached", SliderRange.even(1, 200, 1, 1, MAX_PEOPLE))
        form.add_slider("accuracy", "Each juror is right", PROBABILITY)
        form.add_slider("jurors", "Jurors", SliderRange.even(1, 201, 1, 1, MAX_PEOPLE))
        form.set_values(asdict(WitnessOptions()))

    def _set_standard(self, standard: float) -> None:
        self.form.set_values({"standard": standard})
        self._redraw()

    def _figure(self) -> Figure:
        kind = _TOPICS[self.topics.checkedId()].kind
        rates = {"by_rates": True} if kind != "jury" and self.described.currentIndex() else {}
        return Figure(kind=kind, options=self.form.values() | rates)

    @Slot()
    def _redraw(self) -> None:
        topic, document = _TOPICS[self.topics.checkedId()], self._workspace.document
        witness = {"if_true", "if_false"} if self.described.currentIndex() else {"ratio"}
        self.form.use(topic.sliders if topic.kind == "jury" else topic.sliders | witness)
        self.form.setRowVisible(self.described, topic.kind != "jury")
        self.assumes.setText(topic.assumes)
        self.add_button.setVisible(topic.kind in ("witnesses", "jury"))
        try:
            figure = self._figure()
        except UserError as error:
            self.add_button.setEnabled(False)
            self.view.set_stale()
            self.view.show_error(error.message)
        else:
            self.add_button.setEnabled(True)
            self.view.draw(figure, lambda simulator, control: chart_for(figure, document, simulator, control))

    def _add_variable(self) -> None:
        figure = self._figure()
        options = read_options(figure, WitnessOptions)
        if figure.kind == "jury":
            formula = f"majority({options.jurors}, {literal(options.accuracy, '%')})"
            variable = Variable("majority_right", formula, label="Chance that the majority is right", unit="%")
        else:
            rates = f"{literal(options.if_true, '%')} / {literal(options.if_false, '%')}"
            ratio = rates if options.by_rates else literal(options.ratio)
            formula = f"witnesses({literal(options.prior, '%')}, {literal(options.standard, '%')}, {ratio})"
            variable = Variable("witnesses_needed", formula, label="Witnesses needed")
        document = edits.add_variable(self._workspace.document, variable)
        self._workspace.edit("Add variable", document, select=document.variables[-1].name)
        self._workspace.reveal(("variables", len(document.variables) - 1, "formula"))
