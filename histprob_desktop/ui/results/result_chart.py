"""Draws the chart of one result, and applies the controls around it."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal, Slot

from histprob_desktop.document import edits
from histprob_desktop.document.item_lookup_and_ids import index_named
from histprob_desktop.document.model import Threshold
from histprob_desktop.document.threshold_edits import threshold_for, with_threshold
from histprob_desktop.figures import result_text
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.fan_and_interval_charts import ResultSlice
from histprob_desktop.figures.histogram import allows_log, chance_beyond, histogram_chart, settled_options
from histprob_desktop.figures.multi_series_chart import allows_pyramid, series_style
from histprob_desktop.figures.result_data import ResultData, published_for, series_for
from histprob_desktop.figures.result_options import MARKS, ResultOptions
from histprob_desktop.figures.threshold_rounding import rounded_threshold, suggested_threshold
from histprob_desktop.language.number_formatting import literal
from histprob_desktop.language.parser import read_number
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.results.chart_controls import ChartOptionsBar, ThresholdFields
from histprob_desktop.ui.results.year_row_chooser import PositionChooser
from histprob_desktop.ui.workspace import Workspace


class ResultChart(ChartPanel):
    """Draws `outcome` with the options, position and threshold that the user has chosen.

    The owner places `switches` and `positions`, and calls `redraw` when `options_changed` is emitted.
    """

    options_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.target = self._whole = ""
        """`_whole` is the target, or the result over axes that it was picked from here."""
        self.outcome: ResultData | None = None
        self._before: Chart | None = None
        self._suggestion: float | None = None
        self._shared_options = ResultOptions()
        self._options_by_result: dict[str, dict] = {}
        """For each result, the options that would make no sense for another."""
        self._published = published_for(workspace.document, "")
        self._kept: Threshold | None = None
        """The target's threshold in the project, as it was last drawn."""

        self.switches, self.positions, self.threshold = ChartOptionsBar(), PositionChooser(), ThresholdFields()
        self.buttons.insertWidget(0, self.threshold)
        self.view.setAccessibleName("Chart of the result")
        self.switches.switched.connect(self._switch)
        self.switches.series_chosen.connect(self._choose_series)
        self.positions.changed.connect(self._move)
        self.threshold.typed.connect(self._type_threshold)
        self.threshold.turned.connect(self._turn_threshold)
        self.view.dragged.connect(self._drag)
        self.view.clicked.connect(self._click)
        self.view.tip_at = self._tip
        workspace.document_changed.connect(self._check_document)

    def set_target(self, target: str) -> None:
        self.target, self.outcome, self._before, self._suggestion = target, None, None, None
        if target == self._whole:
            self.positions.unpick()
        elif not (self.positions.picked and target == self.positions.formula(self._whole)):
            self._whole = target
            self.positions.unpick()
            self.positions.setEnabled(False)

    def set_outcome(self, outcome: ResultData | None) -> None:
        """Takes the target's new figures, or None if it has none, and offers the positions of its axes."""
        before, self.outcome = self.outcome, outcome
        if outcome is None:
            if self.target == self._whole:
                self.positions.hide()
            return
        if before and (before.result.unit, before.result.event) != (outcome.result.unit, outcome.result.event):
            self._before = None
        run = self._workspace.run
        if whole := outcome.result if self.target == self._whole else run and run.results.get(self._whole):
            self.positions.set_axes(whole.axes)
        self.positions.setEnabled(True)

    def redraw(self, outcome: ResultData) -> Chart:
        """Shows and returns the chart. Raises `UserError` if there is nothing to draw."""
        options, self._kept = self._options(), threshold_for(self._workspace.document, self.target)
        chart = self._chart_over_axes(part) if (part := self._slice()) else self._histogram(outcome, options)
        self._before = chart
        # What is copied or saved is drawn afresh: from every scenario.
        self.show_chart(chart, options.figure(self.target), final=False)
        self.threshold.chance.setEnabled(True)
        if outcome.run.complete:
            self.rough.hide()
        return chart

    def set_stale(self) -> None:
        super().set_stale()
        self.threshold.chance.setEnabled(False)

    @Slot()
    def _check_document(self) -> None:
        """Redraws after an edit that changes the chart but no figure."""
        document = self._workspace.document
        kept = threshold_for(document, self.target)
        if self._kept and not kept:
            self._options_by_result.get(self._whole, {}).pop("threshold", None)
        if (published_for(document, self.target), kept) != (self._published, self._kept) and self.outcome:
            self.options_changed.emit()

    def _options(self) -> ResultOptions:
        options = replace(self._shared_options, **self._options_by_result.get(self._whole, {}))
        if self.outcome and self.outcome.result.axes:
            series = series_for(self._workspace.document, self._whole) or options.series
            return replace(
                options, threshold=None, along=self.positions.along, at=self.positions.labels(), series=series
            )
        if kept := threshold_for(self._workspace.document, self.target):
            return replace(options, threshold=read_number(kept.value), below=kept.below)
        return options

    def _slice(self) -> ResultSlice | None:
        outcome = self.outcome
        return (
            ResultSlice(outcome.result, outcome.run.interval, self._options())
            if outcome and outcome.result.axes
            else None
        )

    def _chart_over_axes(self, part: ResultSlice) -> Chart:
        offered = {"ranked", "overview"} if part.axis.positions is None else {"scenarios"}
        if part.result.event:
            offered.discard("scenarios")
        else:
            offered.add("log")
        series = series_style(part.result, part.options)
        offered = offered if series in ("", "single") else set()
        if allows_pyramid(part.result, part.options.along):
            offered.add("pyramid")
        self.switches.show_options(replace(part.options, log=part.uses_log()), offered, part.allows_log(), series)
        chart = part.chart(self._before)
        self.threshold.hide()
        self.view.setCursor(Qt.CursorShape.PointingHandCursor)
        return chart

    def _histogram(self, outcome: ResultData, options: ResultOptions) -> Chart:
        summary = outcome.result.summary()
        self._published = published_for(self._workspace.document, self.target)
        varies = not outcome.result.event and summary.least < summary.greatest
        offered = {"cumulative", "log", "shortest", *MARKS, *["published"] * bool(self._published)} if varies else ()
        if result_text.separate_pieces(outcome.result, outcome.run.interval):
            offered = {*offered, "pieces"} - ({"shortest"} if options.pieces else set())
        self.switches.show_options(settled_options(outcome, options), offered, allows_log(summary))
        self.threshold.setVisible(varies)
        self.view.unsetCursor()
        if varies:
            value = options.threshold
            if value is None:
                value = self._suggestion = suggested_threshold(outcome, self._suggestion)
            chance = "" if options.threshold is None else chance_beyond(outcome, value, options.below)
            self.threshold.show_threshold(
                value, outcome.result.unit, chance, options.below, options.threshold is not None
            )
        return histogram_chart(outcome, options, self._published, self._before)

    @Slot(str)
    def _choose_series(self, series: str) -> None:
        """Keeps the choice with the variable, so that reports show it too."""
        document, self._before = self._workspace.document, None
        if (index := index_named(document.variables, self._whole)) is None:
            self._options_by_result.setdefault(self._whole, {})["series"] = series
            self.options_changed.emit()
        else:
            self._workspace.edit("Change the chart", edits.put(document, ("variables", index, "series"), series))

    @Slot(str, bool)
    def _switch(self, name: str, on: bool) -> None:
        if name == "log":
            self._options_by_result.setdefault(self._whole, {})[name] = on
        else:
            self._shared_options = replace(self._shared_options, **{name: on})  # type: ignore[arg-type]
        if name in ("log", "cumulative"):
            self._before = None
        self.options_changed.emit()

    @Slot(object)
    def _type_threshold(self, value: float | None) -> None:
        self._set_threshold(value, self._options().below, keep=True)

    @Slot(bool)
    def _turn_threshold(self, below: bool) -> None:
        self._shared_options = replace(self._shared_options, below=below)
        self._set_threshold(self._options().threshold, below)

    def _set_threshold(self, value: float | None, below: bool, keep: bool = False) -> None:
        """Moves the threshold. One that was typed is kept in the project, for the report."""
        self._options_by_result.setdefault(self._whole, {})["threshold"] = value
        before = self._workspace.document
        if self.outcome and (keep or self._kept):
            text = "" if value is None else literal(value, self.outcome.result.unit, digits=15)
            edited = with_threshold(before, self.target, text, below)
            self._workspace.edit("Set the threshold", edited, ("threshold", self.target))
        if self._workspace.document is before:
            self.options_changed.emit()

    @Slot(str, float, float)
    def _drag(self, _key: str, x: float, _y: float) -> None:
        if self.outcome and self._before:
            self._set_threshold(rounded_threshold(self.outcome, self._before.x, x), self._options().below)

    @Slot(float, float)
    def _click(self, x: float, y: float) -> None:
        if part := self._slice():
            self.positions.at = list(part.index_at(x, y))
            self.positions.pick(part.position_at(x, y))
        elif self.threshold.isVisible():
            self._drag("", x, y)

    def _tip(self, x: float, y: float) -> str:
        part = self._slice()
        return result_text.result_sentence(part.result, part.interval, part.index_at(x, y)) if part else ""

    @Slot()
    def _move(self) -> None:
        self._before = None
        target = self.positions.formula(self._whole)
        if target == self.target:
            self.options_changed.emit()
        else:
            self._workspace.set_target(target)
