"""The engine's entry point, which compiles and runs documents."""

import dataclasses
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from histprob_desktop.document.item_lookup_and_ids import item_named
from histprob_desktop.document.model import COMPILED_SECTIONS, Document
from histprob_desktop.engine.compiling.passes import compile_plan
from histprob_desktop.engine.digit_stability_check import MOST_FOR_STABILITY, is_stable, outputs_of
from histprob_desktop.engine.draw_containers import QuestionDraws, Sample
from histprob_desktop.engine.exact_date_limits import with_limits
from histprob_desktop.engine.graph.random_ops import is_log_zero
from histprob_desktop.engine.plan import BlockedError, Plan, Target
from histprob_desktop.engine.result_types import Inference, Run, last_pick_text
from histprob_desktop.engine.running.cache import Cache, SingleFlight
from histprob_desktop.engine.running.node_evaluation import Evaluation
from histprob_desktop.engine.running.parallel_blocks import Scenarios
from histprob_desktop.engine.running.posterior_scenarios import Conditioned
from histprob_desktop.engine.running.request_handler import Request
from histprob_desktop.problems import Problem, UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.inference.independent_parts import PosteriorCache


class Simulator:
    """Keeps draws and summaries by what they depend on, so that a run after an edit works out only what changed.

    `targets` are names, or any formulas. `first` runs just that many scenarios from the start of the run; where that
    needs the sampler and it has not yet finished, they come from a rough posterior. Safe to use from several threads.
    """

    def __init__(self, kept_bytes: int = 480 << 20, pause: Callable[[], None] = lambda: None) -> None:
        """`pause` is called while compiling, which all threads share and none can cancel. See `TaskContext`."""
        self._pause = pause
        self._draws, self._statistics, self._plans = Cache(kept_bytes), Cache(96 << 20), Cache(8)
        self._compiling, self._single_flight = threading.Lock(), SingleFlight()
        self._posteriors: PosteriorCache | None = None
        self._loading = threading.Lock()

    def plan(self, document: Document) -> Plan:
        parts = [getattr(document, part) for part in COMPILED_SECTIONS]
        key = tuple(map(id, parts))
        with self._compiling:
            # The parts are kept beside the plan, so that their ids are not given to others.
            return (self._plans.get(key) or self._plans.put(key, (parts, compile_plan(document, self._pause)), 1))[1]

    def request(
        self, document: Document, first: int | None = None, control: TaskContext | None = None, *, rough: bool = False
    ) -> Request:
        """Returns a request for work on the plan's own nodes. The other methods serve most needs.

        Its scenarios come from the finished posterior, unless a `rough` one will do for the `first` of them.
        """
        control, settings = control or TaskContext(), document.settings
        if settings.until_stable and (first is None or first > settings.draws):
            settings = replace(settings, draws=self._stable_draws(document, control.part(0, 0.9)))
            control = control.part(0.9, 1)
        scenarios = Scenarios.of(settings, first)
        evaluation = Evaluation(scenarios, settings.interval, self._draws, self._statistics)
        complete = first is None or (first >= settings.draws and not settings.until_stable)
        request = Request(self.plan(document), evaluation, complete, control)
        if request.plan.observed:
            # A forward model never loads the sampler.
            from histprob_desktop.engine.inference.conditioning import Conditioning
            from histprob_desktop.engine.inference.independent_parts import PosteriorCache

            with self._loading:
                self._posteriors = self._posteriors or PosteriorCache()
            conditioning = Conditioning(
                request.plan, evaluation, settings.draws, self._posteriors, control.part(0, 0.8)
            )
            request.observe(partial(conditioning.apply, rough=rough and not complete), control.part(0.8, 1))
        return request

    def _stable_draws(self, document: Document, control: TaskContext) -> int:
        settings = replace(document.settings, until_stable=False)
        outputs = outputs_of(document, self.plan(document))
        while settings.draws < MOST_FOR_STABILITY:
            if is_stable(self.run(replace(document, settings=settings), outputs, control=control)):
                break
            settings = replace(settings, draws=min(2 * settings.draws, MOST_FOR_STABILITY))
        return settings.draws

    def run(
        self,
        document: Document,
        targets: Sequence[str] | None = None,
        *,
        first: int | None = None,
        check_all: bool = False,
        control: TaskContext | None = None,
    ) -> Run:
        """Summarises `targets`, by default all results. `check_all` looks for undefined values elsewhere too."""
        control = control or TaskContext()
        with self._single_flight.take((id(document), targets is None or tuple(targets), first), control):
            return self._run(document, targets, first, check_all, control)

    def _run(
        self,
        document: Document,
        targets: Sequence[str] | None,
        first: int | None,
        check_all: bool,
        control: TaskContext,
    ) -> Run:
        request = self.request(document, first, control, rough=True)
        plan, found, blocked = request.plan, {}, {}
        problems: list[Problem] = list(plan.problems)
        for text in plan.results if targets is None else targets:
            try:
                found[text] = plan.target(text)
            except UserError as error:
                blocked[text] = (
                    error.where if isinstance(error, BlockedError) else plan.blocked.get(text.partition(".")[0], text)
                )
                if not isinstance(error, BlockedError) and text not in plan.results:
                    problems.append(error.at(text))
        results = request.results(list(found.values()), list(plan.checks) if check_all else ())
        results = with_limits(plan, list(found.values()), results)
        others = {name: target for name, target in plan.checks.items() if check_all}
        blocked |= {text: cause for text, target in (others | found).items() if (cause := request.cause(target))}
        return Run(
            draws=request.evaluation.scenarios.count,
            seed=document.settings.seed,
            interval=document.settings.interval,
            results={text: results[target.name] for text, target in found.items() if target.name in results},
            problems=(*problems, *request.problems),
            complete=request.complete,
            inference=_with_fixed_evidence(request),
            blocked=blocked,
            suggested_units=plan.suggested_units,
        )

    def _targets(self, request: Request, texts: Sequence[str]) -> list[Target]:
        try:
            return [request.plan.target(text) for text in texts]
        except BlockedError as blocked:
            raise request.error_at(blocked.where) from None

    def sample(
        self,
        document: Document,
        targets: Sequence[str],
        *,
        first: int | None = None,
        control: TaskContext | None = None,
    ) -> dict[str, Sample]:
        """Returns draws of single quantities, paired by scenario. Raises `UserError` if one has an error."""
        request = self.request(document, first, control, rough=True)
        found = self._targets(request, targets)
        for target in found:
            if target.node.kind in ("text", "date"):
                raise UserError(f"{target.name} is not a number, so it has no draws.")
            if axes := target.node.axes:
                example = last_pick_text(target.name, [axis.dimension for axis in axes])
                names = " and ".join(axis.name for axis in axes)
                raise UserError(f"{target.name} lies over {names}. Choose one position, such as {example}.")
        if not any(request.conditioned.is_revised(target.node) for target in found):
            request.conditioned = Conditioned(request.conditioned.prior, request.conditioned.prior)
        draws = request.draws(found, [target.node for target in found])
        weights = request.evaluation.design.weights
        return {text: Sample(values[0], weights) for text, values in zip(targets, draws, strict=True)}

    def question_draws(
        self,
        document: Document,
        question: str,
        *,
        by_row: bool = True,
        first: int | None = None,
        control: TaskContext | None = None,
    ) -> QuestionDraws:
        """Returns a question's log priors and log likelihoods: those of each row, or else one row of their totals."""
        request = self.request(document, first, control)
        stated = item_named(document.questions, question)
        if stated is None:
            raise UserError(f"There is no question called “{question}”.")
        if stated.name in request.plan.blocked:
            raise request.error_at(request.plan.blocked[stated.name])
        parts = request.plan.questions[stated.name]
        rows = parts.likelihoods if by_row else [parts.totals]
        nodes = [*parts.priors, *(node for row in rows for node in row), *parts.items]
        draws = request.draws([request.plan.checks[stated.name]], nodes)
        size, count = len(parts.priors), request.evaluation.scenarios.count
        logarithms = np.concatenate(draws[: len(nodes) - len(parts.items)])
        logarithms[is_log_zero(logarithms)] = -np.inf
        items = np.array(
            [np.nanmean(x) if n.random else x[0, 0] for n, x in zip(parts.items, draws[len(logarithms) :], strict=True)]
        )
        return QuestionDraws(
            logarithms[:size], logarithms[size:].reshape(-1, size, count), items, request.evaluation.design.weights
        )


def _with_fixed_evidence(request: Request) -> Inference | None:
    """Returns how the observations were applied. Evidence that weighs all scenarios alike still counts as evidence."""
    inference = request.conditioned.inference
    if inference is None or inference.log_evidence is None:
        return inference
    fixed = (each.log_marginal for each in request.plan.questions.values() if not each.log_marginal.random)
    return dataclasses.replace(inference, log_evidence=inference.log_evidence + sum(float(n.value) for n in fixed))
