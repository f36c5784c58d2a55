"""Runs a model at each of a range of values of one input."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from histprob_desktop.analysis.comparison.version_results import result_of
from histprob_desktop.analysis.what_if.sweep_options import STEPS
from histprob_desktop.analysis.what_if.swept_input import SupposedInput
from histprob_desktop.document.edits import with_draws
from histprob_desktop.document.model import Document
from histprob_desktop.engine.draw_containers import Sample
from histprob_desktop.engine.result_types import PROBABILITIES, Floats, Result
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.language.number_formatting import is_percent, is_year, number_text, round_steps
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

MOST_STEPS = 501
_ROUGH_STEPS = 5
_ROUGH_SCENARIOS = 2000
_WIDE = 100
"""A belief whose range spans this factor is swept on a log scale."""


@dataclass(frozen=True, eq=False)
class SweepPoint:
    """Holds the result at one value of the input, or the reason why there is none."""

    value: float
    result: Result | None
    trouble: str = ""


class Sweep:
    """Evaluates one result for supposed values of one input. Raises `UserError` unless both are single numbers.

    A `rough` one runs a few values on a few scenarios.
    """

    def __init__(
        self,
        document: Document,
        output: str,
        name: str,
        simulator: Simulator,
        control: TaskContext,
        rough: bool = False,
    ) -> None:
        self.result = result_of(document, output, simulator, control)
        """The result as the model stands."""
        run, plan = simulator.run(document, [output], control=control), simulator.plan(document)
        self.document, self.output, self.rough = with_draws(document, run.draws), output, rough
        self.input = SupposedInput(self.document, name, plan.target(output), simulator)
        revised = simulator.request(self.document, None, control).conditioned.is_revised
        self.observed = revised(self.input.node) or revised(plan.target(output).node)
        self.effective = run.effective if revised(self.input.node) and run.effective else run.draws
        """The effective number of the input's draws."""
        self.probability = self.result.event or output.partition(".")[0] in plan.questions
        """Whether the result is an event or a verdict, so that its mean is what matters."""
        self._simulator, self._control = simulator, control.part(1, 1)
        self._points: dict[float, SweepPoint] = {}

    @cached_property
    def belief(self) -> Sample:
        """Returns the input's draws in the model as it stands."""
        request = self._simulator.request(self.document, None, self._control)
        (values,) = request.draws([request.plan.target(self.output)], [self.input.node])
        return Sample(values[0], request.evaluation.design.weights if self.observed else None)

    @cached_property
    def atoms(self) -> Floats | None:
        """Returns the input's values, if it has only a few. A fixed input has one."""
        if self.input.node.kind == "event":
            return np.array([0.0, 1.0])
        values = np.unique(self.belief.quantile(PROBABILITIES))
        return values if len(values) <= STEPS else None

    @property
    def fixed(self) -> bool:
        return self.atoms is not None and len(self.atoms) == 1

    @cached_property
    def whole(self) -> bool:
        """Says whether only whole numbers make sense: the input is a count, or the model takes no fraction of it."""
        values = np.unique(self.belief.quantile(PROBABILITIES)) if self.atoms is None else self.atoms
        if (values % 1).any() or abs(values).max() > 1e12:
            return False
        if len(values) > 1:
            return bool(self.atoms is None or np.diff(values).min() == 1)
        fraction = self.input.model(float(values[0]) + 0.5)
        return not self._simulator.run(fraction, [self.output], first=_ROUGH_SCENARIOS, control=self._control).results

    def usual_range(self) -> tuple[float, float]:
        """Returns round limits that hold about 99% of a belief, or lie half of a fixed value either side of it."""
        if self.atoms is not None and not self.fixed:
            return float(self.atoms[0]), float(self.atoms[-1])
        low, high = self.belief.quantile([0.005, 0.995]).tolist()
        if self.fixed:
            reach = max(50 if is_year(self.input.unit) else abs(low) / 2 or 1, 2 * self.whole)
            reach = 0.1 if is_percent(self.input.unit) and not low else reach
            share = 0 < low < 1 or (is_percent(self.input.unit) and 0 <= low <= 1)
            return max(low - reach, 0 if low > 0 and self.whole else -np.inf), min(low + reach, 1 if share else np.inf)
        # Rounding inwards keeps within the belief's limits.
        steps = [next(round_steps(min((high - low) / 100, abs(end) / 20 or np.inf))) for end in (low, high)]
        return float(f"{np.ceil(low / steps[0]) * steps[0]:.15g}"), float(f"{high // steps[1] * steps[1]:.15g}")

    def suits_log(self, low: float, high: float) -> bool:
        return 0 < _WIDE * low <= high

    def values(self, low: float, high: float, steps: int = STEPS, log: bool = False) -> Floats:
        """Returns the values to try, from `low` to `high`."""
        if not 2 <= steps <= MOST_STEPS:
            raise UserError(f"A sweep has from 2 to {MOST_STEPS} steps, not {steps:,}.")
        if low == high or not np.isfinite(high - low):
            raise UserError(
                f"There is no range from {self.value_text(low)} to {self.value_text(high)}. Change one end."
            )
        if log and min(low, high) <= 0:
            raise UserError("On a log scale, both ends of the range must be above 0.")
        steps = min(steps, _ROUGH_STEPS) if self.rough else steps
        values = (np.geomspace if log else np.linspace)(low, high, steps)
        values = np.array([float(f"{value:.14g}") for value in values])
        if self.whole and len(rounded := list(dict.fromkeys(values.round() + 0))) > 1:
            return np.array(rounded)
        return values

    def value_text(self, value: float) -> str:
        if self.input.node.kind == "event" and value in (0, 1):
            return "true" if value else "false"
        return number_text(value, self.input.unit)

    def run(self, values: Sequence[float] | Floats, control: TaskContext) -> list[SweepPoint]:
        """Returns the result at each value. Raises `UserError` if there is none at any."""
        points = [self.at(float(value), part) for value, part in control.parts(values)]
        if not any(point.result for point in points):
            raise UserError(f"There is no result when {self.input.name} is set. {points[0].trouble}")
        return points

    def at(self, value: float, control: TaskContext) -> SweepPoint:
        if value not in self._points:
            try:
                result = result_of(self.input.model(value), self.output, self._simulator, control, self._first)
                self._points[value] = SweepPoint(value, result)
            except UserError as error:
                self._points[value] = SweepPoint(value, None, error.message)
        return self._points[value]

    def sample(self, value: float | None) -> Sample:
        """Returns the result's draws at a value of the input, or for None in the model as it stands."""
        model, first = (self.document, None) if value is None else (self.input.model(value), self._first)
        return self._simulator.sample(model, [self.output], first=first, control=self._control)[self.output]

    @property
    def _first(self) -> int | None:
        return _ROUGH_SCENARIOS if self.rough else None
