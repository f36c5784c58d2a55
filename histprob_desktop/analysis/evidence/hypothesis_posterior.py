"""Computes a question's posterior given all of its evidence, or any part of it.

The probability of a hypothesis is E[prior × likelihoods], normalised over the hypotheses. Where the evidence weighs the
scenarios, each part of it is run as a document of its own, unless weighing them again plainly serves.
"""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from histprob_desktop.analysis.evidence.log_odds import chance_text, log_odds_of, log_total
from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Evidence, Hypothesis, Question
from histprob_desktop.engine.draw_containers import QuestionDraws, Sample, effective_count
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

Rows = frozenset[int]

_MAX_ARRAY_SIZE = 25_000_000
"""Likelihoods held at once. A longer run is judged by its first scenarios."""
_CERTAIN = 1e300
"""Stands for infinite log odds where a quantile has to interpolate."""
_TIE = 1e-9
_MIN_SUPPORT = 100
"""The effective scenarios that a hypothesis needs for its odds to be good to about a tenth."""
_AMPLE_SUPPORT = 2400
"""With so many for every hypothesis, a run on some of the rows would only weigh the same scenarios again."""


@dataclass(frozen=True)
class ProbabilityEstimate:
    """Holds a probability and the ends of its credible interval, all as log odds."""

    mean: float
    low: float
    high: float

    @property
    def uncertain(self) -> bool:
        return chance_text(self.low) != chance_text(self.high)


@dataclass(frozen=True, eq=False)
class WeightedJoint:
    """Holds the logarithm of prior × likelihoods for each hypothesis in each scenario, and the scenarios' weights."""

    joint: Floats
    """(hypotheses, scenarios)"""
    log_weights: Floats
    """(scenarios,), -inf where no hypothesis is possible."""

    @cached_property
    def weights(self) -> Floats:
        return np.exp(self.log_weights - self.log_weights.max())

    @cached_property
    def _masses(self) -> tuple[Floats, Floats]:
        """Returns each scenario's weight shared out among the hypotheses, and the logarithm of each one's scale."""
        with np.errstate(invalid="ignore"):
            logs = self.joint + (self.log_weights - log_total(self.joint))
        logs[:, np.isneginf(self.log_weights)] = -np.inf
        scales = np.maximum(logs.max(axis=1), -np.finfo(float).max)
        return np.exp(logs - scales[:, None]), scales

    @cached_property
    def log_probabilities(self) -> Floats:
        masses, scales = self._masses
        with np.errstate(divide="ignore"):
            totals = scales + np.log(masses.sum(axis=1))
        return totals - log_total(totals)

    @cached_property
    def log_odds(self) -> Floats:
        return np.array([log_odds_of(self.log_probabilities, index) for index in range(len(self.joint))])

    @cached_property
    def support(self) -> float:
        """Returns the least effective number of scenarios on which the probability of a hypothesis rests."""
        return min(effective_count(masses) for masses in self._masses[0] if masses.any())

    @property
    def leader(self) -> int | None:
        """Returns the most probable hypothesis, or None if two are level."""
        second, first = np.argsort(self.log_odds)[-2:]
        return int(first) if self.log_odds[first] - self.log_odds[second] > _TIE else None

    def scenario_log_odds(self, hypothesis: int) -> Floats:
        with np.errstate(invalid="ignore"):
            return log_odds_of(self.joint, hypothesis)

    def quantiles(self, logs: Floats, levels: list[float]) -> list[float]:
        """Returns weighted quantiles of one logarithm for each scenario, some of which may be infinite."""
        found = Sample(np.clip(logs, -_CERTAIN, _CERTAIN), self.weights).quantile(levels)
        return np.where(abs(found) > _CERTAIN**0.5, np.copysign(np.inf, found), found).tolist()

    def estimate(self, hypothesis: int, interval: float) -> ProbabilityEstimate:
        low, high = self.quantiles(self.scenario_log_odds(hypothesis), [(1 - interval) / 2, (1 + interval) / 2])
        return ProbabilityEstimate(float(self.log_odds[hypothesis]), low, high)


class EvidenceSample:
    """Holds a question's log priors and log likelihoods in the scenarios that count."""

    def __init__(self, draws: QuestionDraws) -> None:
        priors, likelihoods = draws.log_priors, draws.log_likelihoods
        self.scenarios = priors.shape[-1]
        weights = np.ones(self.scenarios) if draws.weights is None else draws.weights
        if not weights.all():
            priors, likelihoods, weights = (each[..., weights > 0] for each in (priors, likelihoods, weights))
        self.fixed = not (np.any(priors != priors[:, :1]) or np.any(likelihoods != likelihoods[..., :1]))
        if self.fixed:
            priors, likelihoods, weights = (each[..., :1] for each in (priors, likelihoods, weights))
        self.log_priors, self.log_likelihoods, self.log_weights = priors, likelihoods, np.log(weights)
        self._last: tuple[Rows, Floats] = frozenset(), priors

    def joint(self, rows: Rows) -> Floats:
        """Returns the log joint, from the last one if few rows differ. A likelihood of 0 cannot be subtracted."""
        last, joint = self._last
        dropped = self.log_likelihoods[sorted(last - rows)].sum(axis=0)
        if len(last ^ rows) >= len(rows) or not np.isfinite(dropped).all():
            last, joint, dropped = frozenset(), self.log_priors, np.zeros(())
        self._last = rows, joint - dropped + self.log_likelihoods[sorted(rows - last)].sum(axis=0)
        return self._last[1]


class QuestionPosterior:
    """Gives a question's posterior for any set of its rows. Raises `UserError` if the model has an error."""

    def __init__(self, document: Document, index: int, simulator: "Simulator", control: TaskContext) -> None:
        self.document, self.index, self.simulator, self.control = document, index, simulator, control
        self.question, self.interval = document.questions[index], document.settings.interval
        self.rows: Rows = frozenset(range(len(self.question.evidence)))
        nodes = simulator.plan(document).questions.get(self.question.name)
        self.weighs = bool(nodes and nodes.weighs)
        """Whether the evidence makes some scenarios count for more than others."""
        draws = self._draws(self.question, by_row=not self.weighs)
        self.items, self.ratios = draws.items, nodes.ratios if nodes else ()
        """For each row, how many items it stands for, and whether it holds ratios."""
        self._whole = EvidenceSample(draws)
        self.scenarios = self._whole.scenarios

    @cached_property
    def unweighed(self) -> EvidenceSample:
        """Returns each row's likelihoods in scenarios that this question has not weighed."""
        if not self.weighs:
            return self._whole
        # A further hypothesis keeps those scenarios defined in which the evidence rules out all of the real ones.
        spare = Hypothesis(edits.fresh_name(self.document, "spare", ("questions", self.index, "hypotheses")), "1e-300")
        evidence = tuple(
            replace(row, likelihoods=row.likelihoods | {spare.name: "1e-300"}, ratio=ratio)
            for row, ratio in zip(self.question.evidence, self.ratios, strict=True)
        )
        hypotheses = (*self.question.hypotheses, spare)
        draws = self._draws(replace(self.question, hypotheses=hypotheses, evidence=evidence, uncertainty="judgement"))
        real = {"log_priors": draws.log_priors[:-1], "log_likelihoods": draws.log_likelihoods[:, :-1]}
        return EvidenceSample(dataclasses.replace(draws, **real))

    @cached_property
    def prior(self) -> WeightedJoint:
        return self.given(())

    @cached_property
    def posterior(self) -> WeightedJoint:
        """Returns the model's own posterior, unless the unweighed scenarios say more of an unlikely hypothesis."""
        found = _on_all_rows(self._whole)
        if self.weighs and found.support < _MIN_SUPPORT:
            other = self.with_joint(self.unweighed.joint(self.rows))
            if np.isfinite(other.log_weights).any() and other.support > found.support:
                return other
        return found

    @property
    def rough(self) -> bool:
        """Returns whether the odds of some hypothesis rest on too few scenarios to be given as a number."""
        return self.weighs and not self._whole.fixed and self.posterior.support < _MIN_SUPPORT / 10

    @cached_property
    def _is_tame(self) -> bool:
        """Returns whether each cell is a number or a bounded belief of its own, so that no weight hides in a tail."""
        plan, name = self.simulator.plan(self.document), self.question.name
        stated = (each.whole and each.distribution for each in plan.beliefs if each.owner == name)
        bounded = all(each and np.isfinite(each.support()).all() for each in stated)
        return bounded and not plan.uses[name] and bool(np.all(self.items <= 1))

    def given(self, chosen: Iterable[int]) -> WeightedJoint:
        """Returns the posterior on these rows alone."""
        self.control.check()
        rows = frozenset(chosen)
        if rows == self.rows:
            return self.posterior
        if not self.weighs:
            return self.with_joint(self._whole.joint(rows))
        if rows and self._is_tame and (found := self.with_joint(self.unweighed.joint(rows))).support >= _AMPLE_SUPPORT:
            return found
        return self.given_evidence([self.question.evidence[row] for row in sorted(rows)])

    def given_evidence(self, evidence: Iterable[Evidence]) -> WeightedJoint:
        """Runs the model with these rows in place of the question's own."""
        return _on_all_rows(EvidenceSample(self._draws(replace(self.question, evidence=tuple(evidence)), by_row=False)))

    def with_joint(self, joint: Floats) -> WeightedJoint:
        """Returns the posterior for a log joint over the unweighed scenarios, by importance sampling."""
        return WeightedJoint(joint, self.unweighed.log_weights + (log_total(joint) if self.weighs else 0))

    def _draws(self, question: Question, by_row: bool = True) -> QuestionDraws:
        document = self.document
        if question is not self.question:
            document = edits.put(document, ("questions", self.index), question)
        cells = (len(self.rows) * by_row + 2) * max(len(question.hypotheses), 1)
        most = max(_MAX_ARRAY_SIZE // cells, 1000)
        first = most if most < document.settings.draws or document.settings.until_stable else None
        return self.simulator.question_draws(document, question.name, by_row=by_row, first=first, control=self.control)


def _on_all_rows(sample: EvidenceSample) -> WeightedJoint:
    return WeightedJoint(sample.log_priors + sample.log_likelihoods.sum(axis=0), sample.log_weights)
