"""Provides the page on which to try random error and bias, on made-up items or on the user's own."""

from functools import partial

from msgspec.structs import asdict, replace
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from histprob_desktop.analysis.evidence.likelihood_error_simulation import EvidenceSequence
from histprob_desktop.analysis.evidence.row_splitting import MAX_ITEMS
from histprob_desktop.document.model import Figure
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.figures.kinds.misjudged_evidence_curves import MisjudgementOptions, chart_of, draw, sequence_for
from histprob_desktop.problems import UserError
from histprob_desktop.ui.evidence.chart_sliders import PROBABILITY, LiveChart, SliderForm, SliderRange
from histprob_desktop.ui.theme import SPACING
from histprob_desktop.ui.widgets.combo_boxes import CompactComboBox, combo_box
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import Stretch, vbox
from histprob_desktop.ui.widgets.visibility_gated_job import VisibleJob
from histprob_desktop.ui.workspace import Workspace

_INTRODUCTION = (
    "Nobody judges a likelihood exactly. Imagine many judges who weigh the same evidence, each a little wrongly. "
    "Random error washes out as items add up. So does a bias, unless it is as large as the evidence."
)
_MEASURES = {"points": "In points of probability", "factor": "As a factor"}
_EXPLANATIONS = {
    "points": "Error is the standard deviation of each judged likelihood: at 0.1, a true 60% is usually judged 50% to "
    "70%. A bias of 0.05 adds 5 points to each likelihood under the hypothesis and takes 5 from its rivals'.",
    "factor": "At an error of 1.3, each item's likelihood ratio is usually judged within a factor of 1.3. A bias of "
    "1.2 multiplies every ratio by 1.2 in favour of the hypothesis; one below 1 works against it.",
}
_RUN = {"prior", "likelihood", "rival", "items"}
_MISJUDGEMENT = {"points": {"error", "bias"}, "factor": {"error_factor", "bias_factor"}}
_FACTORS = tuple(float(f"{1.02**step:.3g}") for step in range(-82, 83))


class BiasPage(QWidget):
    """Shows the sliders for random error and bias, and owns the chart that follows them."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._sequence: EvidenceSequence | None = None
        self._source_chosen = False
        self.view = LiveChart(workspace)
        self.source = CompactComboBox("Evidence", 10)
        self.measure = combo_box("Measure misjudgement", _MEASURES)
        self.explanation = PlainLabel("", "muted", wrap=True)
        self.form = form = SliderForm()
        form.addRow(PlainLabel("Evidence"), self.source)
        likelihood = SliderRange(PROBABILITY.stops, 1e-15, 1, "%")
        form.add_slider("prior", "Prior probability", PROBABILITY)
        form.add_slider(
            "likelihood", "Each item, if it is true", likelihood, "The true likelihood under the hypothesis"
        )
        form.add_slider("rival", "Each item, if it is false", likelihood, "The true likelihood under its rival")
        form.add_slider("items", "Number of items", SliderRange.even(1, 200, 1, 1, MAX_ITEMS))
        form.addRow(PlainLabel("Misjudge it"), self.measure)
        form.add_slider("error", "Random error", SliderRange.even(0, 0.3, 0.005, 0, 1))
        form.add_slider("bias", "Bias each way", SliderRange.even(-0.2, 0.2, 0.005, -1, 1))
        form.add_slider("error_factor", "Random error", SliderRange(_FACTORS[len(_FACTORS) // 2 :], 1, 1000))
        form.add_slider("bias_factor", "Bias", SliderRange(_FACTORS, 0.001, 1000))
        form.set_values(asdict(MisjudgementOptions()))
        introduction = PlainLabel(_INTRODUCTION, wrap=True)
        vbox(introduction, form, self.explanation, Stretch(), parent=self, margins=0, spacing=2 * SPACING)
        self._visible_job = VisibleJob(workspace, self.view, finished=self._prepared)
        self._visible_job.job.failed.connect(self.view.show_error)
        self.source.activated.connect(self._choose_source)
        self.measure.activated.connect(self._prepare)
        form.changed.connect(self._redraw)
        workspace.model_changed.connect(self._list_sources)
        self._list_sources()

    def adopt(self, figure: Figure) -> None:
        """Takes on the settings of a saved figure. Raises `UserError` if they cannot be used."""
        chosen = read_options(figure, MisjudgementOptions)
        self._source_chosen = True
        self.form.set_values(asdict(chosen))
        self.measure.setCurrentIndex(self.measure.findData(chosen.measure))
        self._list_sources("".join(figure.targets[:1]))

    def _list_sources(self, target: str | None = None) -> None:
        """Lists the sources of evidence. Until the user chooses, their own comes before the made-up run."""
        asked, shown = self._workspace.document.questions, self.source.currentData()
        own = (f"{each.name}.{each.hypotheses[0].name}" for each in asked if each.evidence and each.hypotheses)
        if target is None:
            target = shown if self._source_chosen else next(own, "")
        self.source.clear()
        self.source.addItem("A made-up run of like items", "")
        for question in asked:
            for hypothesis in question.hypotheses:
                title = f"My evidence for “{hypothesis.name}”: {question.label or question.name}"
                self.source.addItem(title, f"{question.name}.{hypothesis.name}")
        self.source.setCurrentIndex(max(self.source.findData(target), 0))
        if not self._source_chosen and target != shown:
            self._choose_default_measure()
        self._prepare()

    @Slot()
    def _choose_source(self) -> None:
        self._source_chosen = True
        self._choose_default_measure()
        self._prepare()

    def _choose_default_measure(self) -> None:
        """Chooses a factor for the user's own rows, which may be ratios, and points for a made-up run."""
        self.measure.setCurrentIndex(self.measure.findData("factor" if self.source.currentData() else "points"))

    def _bare_figure(self) -> Figure:
        target = self.source.currentData()
        options = {"measure": self.measure.currentData()}
        return Figure(kind="error_and_bias", targets=(target,) if target else (), options=options)

    @Slot()
    def _prepare(self) -> None:
        figure, document, measure = self._bare_figure(), self._workspace.document, self.measure.currentData()
        self.form.use(_MISJUDGEMENT[measure] | (set() if figure.targets else _RUN))
        self.explanation.setText(_EXPLANATIONS[measure])
        self._sequence = None
        self.view.set_stale()
        self._visible_job.follow(partial(sequence_for, figure, document))

    @Slot(object)
    def _prepared(self, sequence: EvidenceSequence) -> None:
        self._sequence = sequence
        self._redraw()

    @Slot()
    def _redraw(self) -> None:
        figure, document, sequence = self._bare_figure(), self._workspace.document, self._sequence
        try:
            figure = replace(figure, options=figure.options | self.form.values())
        except UserError as error:
            self.view.set_stale()
            self.view.show_error(error.message)
            return
        if not figure.targets:
            self.view.draw(figure, lambda simulator, control: draw(figure, document, simulator, control))
        elif sequence is not None:
            interval = document.settings.interval
            self.view.draw(figure, lambda *_: chart_of(sequence, read_options(figure, MisjudgementOptions), interval))
