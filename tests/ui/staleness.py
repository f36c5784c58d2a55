"""Whether what a settled window shows belongs to its document."""

import numpy as np
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLabel, QWidget

from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.charts.chart_view import ChartView
from histprob_desktop.ui.charts.panel import ChartPanel
from histprob_desktop.ui.variables.row_display_text import RowState
from histprob_desktop.ui.variables.table_view import VariableTable
from histprob_desktop.ui.widgets.toast import Toast
from tests.ui.controls import cells, describe

_FREE_TO_CHANGE = (Toast, QHeaderView, VariableTable)
"""A run unfolds the group of the selected variable. Its rows are checked against the fresh figures instead."""


def wrong_figures(window):
    """Where the run, the rows and the charts differ from those of a simulator that has seen nothing else."""
    document, run, simulator = window.workspace.document, window.workspace.run, Simulator()
    fresh = simulator.run(document)
    if window.workspace.stale:
        yield "The run was left out of date"
    if missing := fresh.results.keys() - run.results.keys():
        yield f"No figures for {sorted(missing)}"
    # Rows over axes are only thumbnails, drawn from the first scenarios.
    for name, result in run.results.items():
        expected = fresh.results.get(name) or simulator.run(document, [name]).results.get(name)
        if expected is None:
            yield f"Figures for {name}, which should have none"
        elif not result.axes and not np.allclose(result.percentiles, expected.percentiles, 1e-9, 0, equal_nan=True):
            yield f"Stale figures for {name}"
    rows = window.pages["Variables"].content.table.source
    for look in filter(None, map(rows.row_state, range(rows.rowCount()))):
        expected = RowState(look.variable, look.problem, fresh.results.get(look.variable.name), True, look.cause)
        if look.variable not in document.variables or (look.mean, look.interval) != (expected.mean, expected.interval):
            yield f"The row of {look.variable.name} shows {look.mean} ({look.interval}), not {expected.mean}"
    for panel in window.findChildren(ChartPanel):
        if panel.view.isVisible() and panel.figure and panel.view.chart:
            try:
                expected = chart_for(panel.figure, document, simulator, TaskContext()).description
            except UserError as mistake:
                expected = mistake.message
            if panel.view.chart.description != expected:
                yield f"The {panel.figure.kind} chart says “{panel.view.chart.description}”, not “{expected}”"


def on_show(window):
    """The words of every label, table and chart. Running the model again should change none of them."""
    shown = []
    for widget in window.findChildren(QWidget):
        if not widget.isVisible() or widget.window() is not window or isinstance(widget, _FREE_TO_CHANGE):
            continue
        if isinstance(widget, QLabel):
            shown.append(f"{describe(widget)}: {widget.text()}")
        elif isinstance(widget, QAbstractItemView):
            shown += [f"{describe(widget)}: {row}" for row in cells(widget)]
        elif isinstance(widget, ChartView) and widget.chart:
            shown.append(f"{describe(widget)}: {widget.chart.title} {widget.chart.description}")
    return set(shown)


def changes(before, after):
    if before != after:
        lines = [f"- {line[:300]}" for line in sorted(before - after)] + [
            f"+ {x[:300]}" for x in sorted(after - before)
        ]
        yield "Running again changed what is on show:\n" + "\n".join(lines)
