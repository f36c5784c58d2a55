"""Finds the module for a figure's kind, and builds the figure's chart with it."""

from importlib import import_module
from typing import TYPE_CHECKING

from histprob_desktop.document.model import Document, Figure
from histprob_desktop.figures import kinds
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.figure_options import customised
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

KINDS = {
    "belief": "belief_density",
    "calibration": "radiocarbon_calibration",
    "chosen_witnesses": "witness_selection_effect",
    "convergence": "convergence",
    "diagram": "dependency_graph",
    "error_and_bias": "misjudged_evidence_curves",
    "fit": "observed_vs_predicted",
    "gap": "difference_waterfall",
    "independence": "correlation_effect_overlay",
    "jury": "jury_accuracy_curve",
    "mixed_testimony": "mixed_testimony_curves",
    "observed": "prior_vs_posterior",
    "overconfidence": "widened_beliefs_overlay",
    "pair": "belief_pair_scatter",
    "result": "result_distribution",
    "robustness": "leave_one_out",
    "rounds": "result_intervals_by_round",
    "routes": "reconciled_estimates",
    "scatter": "result_input_scatter",
    "sensitivity": "sensitivity_bars",
    "several": "results_comparison",
    "timeline": "timeline",
    "tornado": "tornado",
    "variants": "variants_overlay",
    "verdict": "bayes_update_steps",
    "what_if": "what_if_band",
    "witnesses": "witness_count_curves",
}
"""Each kind of figure as project files name it, and its module in `kinds`."""


def chart_for(figure: Figure, document: Document, simulator: "Simulator", control: TaskContext) -> Chart:
    """Draws `figure` with the module for its kind."""
    if figure.kind not in KINDS:
        raise UserError(f"There is no kind of figure called “{figure.kind}”. The kinds are: {', '.join(KINDS)}.")
    kind = import_module(f"{kinds.__name__}.{KINDS[figure.kind]}")
    return customised(kind.draw(figure, document, simulator, control), figure)
