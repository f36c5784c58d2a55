"""Computes the sensitivity panels' contents. Only the worker imports this, since it loads the engine."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import asdict, replace

from histprob_desktop.analysis.comparison.version_results import result_of
from histprob_desktop.analysis.sensitivity import sobol_text
from histprob_desktop.analysis.sensitivity.input_discovery import input_titles
from histprob_desktop.analysis.sensitivity.monte_carlo_convergence import convergence
from histprob_desktop.analysis.sensitivity.scatter_data import plottable_inputs, scatter_data
from histprob_desktop.analysis.sensitivity.sensitivity_problem_setup import SensitivityProblem
from histprob_desktop.analysis.sensitivity.sobol import SobolResult, sobol_indices
from histprob_desktop.analysis.sensitivity.sobol_estimator import SobolIndex
from histprob_desktop.analysis.sensitivity.value_of_information import conditional_intervals
from histprob_desktop.analysis.sensitivity.variance_scales import ScaleChoice
from histprob_desktop.analysis.what_if import sweep_report
from histprob_desktop.analysis.what_if.sweep import Sweep
from histprob_desktop.analysis.what_if.sweep_options import WhatIfOptions
from histprob_desktop.analysis.what_if.swept_input import choices, quoted_label
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.digit_stability_check import outputs_of
from histprob_desktop.engine.plan import Plan
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.figures.kinds.convergence import convergence_chart
from histprob_desktop.figures.kinds.result_input_scatter import scatter_chart
from histprob_desktop.figures.kinds.sensitivity_bars import leading, shares_chart
from histprob_desktop.figures.kinds.tornado import swings, tornado_chart
from histprob_desktop.figures.kinds.what_if_band import what_if_chart
from histprob_desktop.figures.scatter_common import SCATTER_POINTS
from histprob_desktop.language.number_formatting import literal
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.sensitivity.panel_data import (
    ChartContent,
    EmptyContent,
    InputRow,
    ScatterContent,
    SobolContent,
    WhatIfContent,
)

_MOST_OFFERED = 3
_MOST_CELLS_OFFERED = 60


def sobol_content(
    document: Document, target: str, scale: ScaleChoice, quick: bool, simulator: Simulator, control: TaskContext
) -> SobolContent | EmptyContent:
    """Returns the pages of Sobol' indices. If `quick`, a large model gets a rough answer."""
    formula, remarks = _one_value(simulator.plan(document), target)
    problem = SensitivityProblem(document, formula, scale, simulator, control.part(0, 0.1))
    # Its correlated partners count as a belief's inputs, which suits a scatter but explains nothing here.
    lone = any(each.name == formula and each.whole and each.distribution for each in problem.plan.beliefs)
    if nothing := _nothing_to_show(document, problem, problem.stated or lone):
        return nothing
    found = sobol_indices(problem, control.part(0.1, 0.9), quick=quick)
    labels = {each.name: each.label for each in problem.inputs} | {found.result.name: found.result.label}

    def called(name: str) -> str:
        return quoted_label(labels.get(name, ""), name)

    narrowed = () if found.rough else conditional_intervals(problem, found, control.part(0.9, 1), called=called)
    headline = (sobol_text.headline(found, called),)

    titles = input_titles([share.input for share in found.shares])
    rows = ((title, *row[1:]) for title, row in zip(titles, sobol_text.table_rows(found), strict=True))

    def view(kind: str, draw: Callable[[SobolResult], Chart], shown: list[SobolIndex]) -> ChartContent:
        figure = Figure(kind=kind, targets=(formula,), options={"scale": scale})
        try:
            chart = draw(found)
        except UserError as error:
            return ChartContent(None, figure, (), (), trouble=error.message)
        if kind == "tornado":
            note = sobol_text.scale_note(found, called)
            return ChartContent(chart, figure, (chart.description,), (*remarks, note), _rows(shown))
        advice = tuple(each.sentence for each in narrowed) or headline
        return ChartContent(chart, figure, advice, (*remarks, *sobol_text.notes(found, shown, called)), _rows(shown))

    return SobolContent(
        view("sensitivity", shares_chart, leading(found)),
        view("tornado", tornado_chart, [share for share, _ in swings(found)]),
        ChartContent(
            None, None, headline, (*remarks, *sobol_text.notes(found, None, called)), _rows(list(found.shares))
        ),
        (sobol_text.HEADINGS, *rows),
        [share.name for share in found.shares],
        found.rough,
    )


def convergence_content(document: Document, target: str, simulator: Simulator, control: TaskContext) -> ChartContent:
    formula, remarks = _one_value(simulator.plan(document), target)
    found = convergence(document, formula, simulator, control)
    chart, name = convergence_chart(found), target.partition("[")[0]
    if not found.stable and name not in outputs_of(document, simulator.plan(document)):
        remarks += (f"A run until stable watches only the outputs. To include {name}, tick its Output box.",)
    return ChartContent(chart, Figure(kind="convergence", targets=(formula,)), (chart.description,), remarks)


def scatter(
    document: Document, target: str, against: str, scale: ScaleChoice, simulator: Simulator, control: TaskContext
) -> ScatterContent | EmptyContent:
    """Returns the result against `against`, or against the strongest input if that is not among the choices."""
    formula, remarks = _one_value(simulator.plan(document), target)
    problem = SensitivityProblem(document, formula, scale, simulator, control.part(0, 0.2))
    if nothing := _nothing_to_show(document, problem, problem.stated):
        return nothing
    names = [each.name for each in plottable_inputs(problem, control.part(0.2, 0.9))]
    others = [name for name in _plottable(problem) if name not in names]
    if not names and not others:
        raise UserError(f"There is no single quantity to plot {formula} against.")
    against = against if against in (*names, *others) else (*names, *others)[0]
    figure = Figure(kind="scatter", targets=(formula, against), options={"scale": scale})
    try:
        chart = scatter_chart(scatter_data(problem, against, SCATTER_POINTS, control.part(0.9, 1)))
    except UserError as error:
        return ScatterContent(ChartContent(None, figure, (), (), trouble=error.message), names, others, against)
    return ScatterContent(ChartContent(chart, figure, (chart.description,), remarks), names, others, against)


def what_if(
    document: Document,
    target: str,
    preferred: Sequence[str],
    ranges: Mapping[str, tuple[str, str]],
    options: WhatIfOptions,
    rough: bool,
    simulator: Simulator,
    control: TaskContext,
) -> WhatIfContent | EmptyContent:
    """Returns the sweep of the first of `preferred` that bears on the result, or else of its first input."""
    plan = simulator.plan(document)
    formula, remarks = _one_value(plan, target)
    result_of(document, formula, simulator, control.part(0, 0.1))
    offered = choices(document, plan, plan.target(formula))
    if not (names := offered.names):
        outputs = [each for each in outputs_of(document, plan) if each != target][:_MOST_OFFERED]
        advice = "Choose a result that is worked out from other variables, or from the cells of a short table."
        return EmptyContent(f"Nothing in {formula} can be varied", advice, outputs)
    name = next((each for each in preferred if each in names), names[0])
    groups, (low, high) = (offered.beliefs, offered.fixed, offered.computed), ranges.get(name, ("", ""))
    options, sweep = replace(options, low=low, high=high), None
    figure = Figure(
        kind="what_if",
        targets=(formula, name),
        options={key: value for key, value in asdict(options).items() if value and isinstance(value, str)},
    )
    try:
        sweep = Sweep(document, formula, name, simulator, control.part(0.1, 0.1), rough)
        found = sweep_report.what_if(sweep, options, control.part(0.1, 1))
    except UserError as error:
        view = ChartContent(None, figure, (), (), trouble=error.message)
        return WhatIfContent(view, groups, name, probability=bool(sweep and sweep.probability), rough=rough)
    sentences = [sweep_report.break_even_sentence(found), sweep_report.trend_sentence(found)]
    view = ChartContent(
        what_if_chart(found), figure, [*filter(None, sentences)], (*remarks, *sweep_report.notes(found))
    )
    first, last = (literal(found.points[at].value, sweep.input.unit, digits=6) for at in (0, -1))
    return WhatIfContent(view, groups, name, (first, last), sweep.probability, sweep_report.table_rows(found), rough)


def _plottable(problem: SensitivityProblem) -> list[str]:
    """Returns the model's other uncertain quantities, and the single rows of this result's short inputs."""
    targets = (problem.plan.targets.get(normalise_name(name)) for name in problem.plan.results)
    sound = [each for each in targets if each and each.node.random and each.node is not problem.target.node]
    names = [each.name for each in sound if not each.node.axes]
    for member in problem.inputs:
        whole, axes = problem.plan.targets.get(normalise_name(member.name)), member.value.axes
        if whole and whole.node is member.value and len(axes) == 1 and axes[0].size <= _MOST_CELLS_OFFERED:
            names += [f"{member.name}[{axes[0].dimension.literal(row)}]" for row in range(axes[0].size)]
    return names


def _one_value(plan: Plan, target: str) -> tuple[str, tuple[str, ...]]:
    """Returns the target or, if it lies over axes, its last year or first row, with a remark that says so."""
    axes = plan.axes_of(target)
    if not axes:
        return target, ()
    keys = ", ".join(axis.literal(0 if axis.positions is None else len(axis) - 1) for axis in axes)
    return f"{target}[{keys}]", (f"{target} has many values, and this is for {keys}. Choose another above.",)


def _nothing_to_show(document: Document, problem: SensitivityProblem, is_belief: bool) -> EmptyContent | None:
    if not problem.constant and not is_belief:
        return None
    name = problem.result.name
    outputs = [each for each in outputs_of(document, problem.plan) if each != name][:_MOST_OFFERED]
    if problem.constant:
        advice = "Replace a number that goes into it with a belief, such as pert(40, 65, 100)."
        if problem.inputs:
            advice = "Its beliefs cancel out, or matter too rarely to show in this many scenarios."
        return EmptyContent(
            f"{name} does not vary", f"{sobol_text.constant_sentence(problem.result)} {advice}", outputs
        )
    advice = "Choose a result" if outputs else "Add a formula"
    return EmptyContent(f"{name} is one of your beliefs", f"{advice} that is worked out from several beliefs.", outputs)


def _rows(shares: list[SobolIndex]) -> list[InputRow]:
    return [InputRow(share.input.place, share.input.span, sobol_text.details(share)) for share in shares]
