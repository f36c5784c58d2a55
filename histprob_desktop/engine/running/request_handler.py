"""Serves one request: applies the observations, summarises the targets, and reports what is undefined."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from histprob_desktop.engine.graph.fixed_row_belief_finder import exact_permilles
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.traversal import strongly_connected_components
from histprob_desktop.engine.plan import BlockedError, Plan, Target
from histprob_desktop.engine.result_types import PROBABILITIES, Floats, Result
from histprob_desktop.engine.running.node_evaluation import MOST_KEPT_VALUES, Evaluation
from histprob_desktop.engine.running.posterior_scenarios import Conditioned, ConditioningError, UndefinedObservation
from histprob_desktop.engine.running.summary_statistics import Statistics
from histprob_desktop.engine.running.undefined_value_tracing import diagnose
from histprob_desktop.problems import Problem, UserError
from histprob_desktop.task_context import TaskContext

MAX_SUMMARISED_CELLS = 50_000
MAX_WORK = 2e11
"""Values in all scenarios of one step: several minutes' work."""


class Request:
    """Evaluates targets of a plan, and collects the problems that only a run can find."""

    def __init__(self, plan: Plan, evaluation: Evaluation, complete: bool, control: TaskContext) -> None:
        self.plan, self.complete, self._control = plan, complete, control
        self.conditioned = Conditioned(evaluation, evaluation)
        self.problems: list[Problem] = []
        """Those found in the run."""
        self._faulty = dict(plan.blocked)
        self._unobserved = plan.unobserved
        self._refuse_excess()

    @property
    def evaluation(self) -> Evaluation:
        """The run's scenarios, given the observations."""
        return self.conditioned.whole

    def _refuse_excess(self) -> None:
        count = self.evaluation.scenarios.count
        excess = {name: size for name, size in self.plan.sizes.items() if size[0] * count > MAX_WORK}
        for name in self.plan.ancestors(self.plan.uses) if excess else ():
            if cause := self._blame(self.plan.uses[name]):
                self._faulty.setdefault(name, cause)
            elif name in excess:
                cells, place = excess[name]
                message = (
                    f"This is too large to run: {cells:,} values in each of {count:,} scenarios. Use at most "
                    f"{int(MAX_WORK // cells):,} scenarios, or fewer rows or years."
                )
                self.problems.append(Problem("error", name, message, place))
                self._faulty[name] = name

    def _blame(self, names: Iterable[str]) -> str:
        return next((self._faulty[name] for name in names if name in self._faulty), "")

    def _checks(self, names: Iterable[str]) -> list[Target]:
        ancestors = (name for name in self.plan.ancestors(names) if name not in self._faulty)
        checks = [self.plan.checks[name] for name in ancestors if name in self.plan.checks]
        return [check for check in checks if not (self._unobserved and check.node.random)]

    def observe(self, condition: Callable[[list[Node]], Conditioned], rest: TaskContext) -> None:
        """Applies the plan's observations through `condition`. Later work reports its progress to `rest`."""
        observed, self._control = self.plan.observed, rest
        assert observed is not None
        if cause := self._unobserved or self._blame(self.plan.ancestors(observed.uses)):
            self._unobserved = cause
            return
        try:
            self.conditioned = condition([target.node for target in (*self._checks(observed.uses), observed)])
        except UndefinedObservation as undefined:
            evaluation = undefined.evaluation
            self._report_undefined([observed], lambda _: evaluation, observed.uses)
            self._unobserved = self._faulty[observed.name]
        except ConditioningError as failed:
            self.problems.append(failed.problem)
            self._unobserved = failed.problem.where

    def _report_undefined(
        self, targets: Sequence[Target], where: Callable[[Node], Evaluation], also: Iterable[str] = ()
    ) -> None:
        """Turns undefined values into problems, each where it begins, and blocks what depends on them."""
        uses, checks = self.plan.uses, self.plan.checks
        if not self._faulty and not any(where(each.node).undefined(each.node) for each in (*checks.values(), *targets)):
            return
        for names in strongly_connected_components(
            [*also, *(name for target in targets for name in target.uses)], lambda n: uses[n]
        ):
            cause = self._blame(used for name in names for used in (name, *uses[name]))
            cause = cause or self._report([checks[name] for name in names if name in checks], where)
            if cause:
                self._faulty.update({name: self._faulty.get(name, cause) for name in names})
        for target in targets:
            if cause := self._blame(target.uses) or self._report([target], where):
                self._faulty.setdefault(target.name, cause)

    def _report(self, targets: list[Target], where: Callable[[Node], Evaluation]) -> str:
        for target in targets:
            if undefined := where(target.node).undefined(target.node):
                problem = diagnose([target, *targets], undefined, where(target.node).scenarios, self._control)
                self.problems.append(problem)
                return problem.where
        return ""

    def cause(self, target: Target) -> str:
        """Returns the `where` of the problem that leaves `target` without figures, if there is one."""
        return self._blame((target.name, *target.uses)) or (self._unobserved if target.node.random else "")

    def results(self, targets: Sequence[Target], also_check: Sequence[str]) -> dict[str, Result]:
        targets = [target.filled or target for target in targets if not self.cause(target)]
        shown = [target for target in targets if self._can_show(target)]
        checks = self._checks([*also_check, *(name for target in targets for name in target.uses)])
        checked = list(dict.fromkeys(target.node for target in (*checks, *shown)))
        where = self.conditioned.for_summary
        statistics: dict[Node, Statistics] = {}
        evaluations = list(dict.fromkeys(map(where, checked)))
        for number, evaluation in enumerate(evaluations):
            statistics |= evaluation.statistics(
                [target.node for target in shown if where(target.node) is evaluation],
                [node for node in checked if where(node) is evaluation],
                self._control.part(number / len(evaluations), (number + 1) / len(evaluations)),
            )
        self._report_undefined(targets, where, also_check)
        return {
            target.name: _result(
                target,
                statistics[target.node],
                self.conditioned.is_revised(target.node),
                where(target.node).scenarios.count,
            )
            for target in shown
            if not self.cause(target)
        }

    def _can_show(self, target: Target) -> bool:
        node = target.node
        if node.kind in ("text", "date"):
            message = f"{target.name} holds {'text' if node.kind == 'text' else 'dates'}, so it has no figures."
        elif node.random and node.cells > MAX_SUMMARISED_CELLS:
            message = (
                f"{target.name} has {node.cells:,} values, too many to summarise one by one. Pick one, or sum them."
            )
        else:
            return True
        self.problems.append(Problem("notice", target.name, message, target.place))
        return False

    def draws(self, targets: Sequence[Target], nodes: Sequence[Node]) -> list[Floats]:
        """Returns the draws of `nodes` as (cells, scenarios). Raises `UserError` unless all `targets` are sound."""
        self.require_sound(targets)
        checks = [*self._checks(name for target in targets for name in target.uses), *targets]
        draws = self.evaluation.draws(nodes, list(dict.fromkeys(check.node for check in checks)), self._control)
        self._report_undefined(targets, lambda _: self.evaluation)
        self.require_sound(targets)
        return draws

    def require_sound(self, targets: Sequence[Target]) -> None:
        for target in targets:
            if cause := self.cause(target):
                raise self.error_at(cause)

    def error_at(self, where: str) -> UserError:
        errors = (each for each in (*self.problems, *self.plan.problems) if each.severity == "error")
        problem = next((each for each in errors if each.where == where), None)
        return UserError(f"{where}: {problem.message}") if problem else BlockedError(where)


def _moments_left(moments: Floats, percentiles: Floats) -> Floats:
    """Returns the order below which moments exist, for a quantity whose long tail the observations may have cut off.

    The tail's index is estimated from how much farther from the median the outer 0.5% lie than the outer 5%.
    """
    at = np.abs(PROBABILITIES[:, None] - [0.005, 0.995, 0.05, 0.95, 0.5]).argmin(0)
    reach = np.abs(percentiles[:, at[:4]] - percentiles[:, at[4:]])
    with np.errstate(all="ignore"):
        index = 1 / np.log10(np.fmax(np.fmax.reduce(reach[:, :2] / reach[:, 2:], 1), 1))
    return np.where(index > 1.4 * moments + 0.1, np.inf, moments)


def _result(target: Target, statistics: Statistics, revised: bool, draws: int) -> Result:
    """A `revised` result has no point estimate, since that would be the prior's."""
    node = target.node
    statistics = dict(statistics)
    if node.kind == "event":
        statistics["unstable"] = np.zeros(node.cells, bool)
    if revised:
        statistics["point"] = np.full(node.cells, np.nan)
    # A column too large to keep has only coarse quantiles, which would blur the pieces of each row's interval.
    is_coarse = not revised and node.random and node.cells * draws > MOST_KEPT_VALUES
    if is_coarse and (exact := exact_permilles(node, statistics["percentiles"])) is not None:
        statistics["permilles"] = exact
    if (node.moments <= 2).any():
        moments = node.flat(node.moments)[:, 0]
        if revised:
            moments = _moments_left(moments, statistics["percentiles"])
        for name, order in (("mean", 1), ("sd", 2), ("mean_error", 2)):
            statistics[name] = np.where(moments <= order, np.nan, statistics[name])
        statistics["unstable"] = statistics["unstable"] | (moments <= 2)
    if target.blank:
        blank = node.flat(target.blank.value)[:, 0] != 0
        statistics |= {
            name: np.where(blank, np.nan, each.T).T for name, each in statistics.items() if each.dtype != bool
        }
    shape = tuple(axis.size for axis in node.axes)
    shaped = {name: values.reshape((*shape, *values.shape[1:])) for name, values in statistics.items()}
    return Result(
        name=target.name,
        axes=tuple(axis.dimension for axis in node.axes),
        percentiles=shaped.pop("percentiles"),
        scenarios=shaped.pop("scenarios"),
        statistics=shaped,
        label=target.label,
        unit=target.unit,
        event=node.kind == "event",
    )
