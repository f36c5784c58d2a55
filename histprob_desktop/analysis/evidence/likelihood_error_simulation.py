"""Simulates how random error and a shared bias in the likelihoods move a probability as items accumulate."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from histprob_desktop.analysis.evidence.hypothesis_posterior import QuestionPosterior
from histprob_desktop.analysis.evidence.log_odds import increasing_root, log_odds_of
from histprob_desktop.analysis.evidence.row_splitting import MAX_ITEMS
from histprob_desktop.analysis.evidence.verdict_summary import claim_of, row_name
from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.engine.draw_containers import systematic_resample
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.problems import UserError

ErrorScale = Literal["points", "factor"]
"""How a misjudgement acts.

"points" are added to likelihoods that are probabilities: a bias raises the hypothesis's and lowers its rivals'.
A "factor" multiplies an item's likelihood ratio, and is given as its natural logarithm.
"""

_RUNS = 4000
_MAX_ARRAY_SIZE = 800_000
"""Long tables get fewer runs, so that the picture keeps up with a slider."""
_MIN_LIKELIHOOD = 0.001
"""Nobody is taken to misjudge a possible item as impossible."""


@dataclass(frozen=True, eq=False)
class EvidenceSequence:
    """Holds items of evidence in the order in which they are weighed, with their true likelihoods."""

    name: str
    hypothesis: int
    measure: ErrorScale
    log_priors: Floats
    """(hypotheses, runs or 1)"""
    log_likelihoods: Floats
    """(judgements, hypotheses, runs or 1), each for one item."""
    counts: Floats
    """How many items repeat each judgement, error and all."""

    @cached_property
    def ideal(self) -> Floats:
        """Returns the mean probability, judged without error, at each of `item_counts`."""
        return self.probabilities(self.log_likelihoods).mean(axis=1)

    @cached_property
    def item_counts(self) -> Floats:
        """Returns the numbers of items at which the probability is computed, from 0."""
        return np.concatenate([[0.0], np.cumsum(self.counts[self._steps[0]] * self._steps[1])])

    @cached_property
    def cancelling_bias(self) -> float | None:
        """Returns the bias at which all the evidence, judged without random error, leaves the prior as it was."""

        def gain(bias: float) -> float:
            total = (self.judged(0, bias) * self.counts[:, None, None]).sum(axis=0)
            return float(special.expit(log_odds_of(self.log_priors + total, self.hypothesis)).mean() - self.ideal[0])

        reach = 1.0 if self.measure == "points" else 700.0
        return increasing_root(gain, -reach, reach)

    def judged(self, error: float, bias: float) -> Floats:
        """Returns the misjudged log likelihoods. `error` is a standard deviation."""
        judgements, hypotheses, _ = self.log_likelihoods.shape
        favoured = (np.arange(hypotheses) == self.hypothesis)[:, None]
        noise = error * _noise(judgements, hypotheses) if error else 0.0
        if self.measure == "factor":
            # A ratio takes the errors of two likelihoods.
            return self.log_likelihoods + bias * favoured + noise / np.sqrt(2)
        true = np.exp(self.log_likelihoods)
        judged = true + np.where(favoured, bias, -bias) + noise
        with np.errstate(divide="ignore"):
            return np.log(np.clip(judged, np.minimum(true, _MIN_LIKELIHOOD), 1))

    def probabilities(self, log_likelihoods: Floats) -> Floats:
        """Returns the probability after each of `item_counts`, shaped (steps, runs)."""
        judgement, share = self._steps
        totals = np.cumsum(log_likelihoods[judgement] * (self.counts[judgement] * share)[:, None, None], axis=0)
        joint = np.concatenate([np.zeros((1, *totals.shape[1:])), totals]) + self.log_priors
        with np.errstate(invalid="ignore"):
            return special.expit(log_odds_of(joint.swapaxes(0, 1), self.hypothesis))

    @cached_property
    def _steps(self) -> tuple[np.ndarray, Floats]:
        """Returns each step's judgement and its share of that judgement's items. Large counts take several at once."""
        parts = np.clip(np.floor(self.counts), 1, max(100 // len(self.counts), 1)).astype(int)
        return np.repeat(np.arange(len(parts)), parts), np.repeat(1 / parts, parts)


@dataclass(frozen=True, eq=False)
class MisjudgedProbabilities:
    """Holds the mean and quantiles of the probability over many judges, at each of a sequence's `item_counts`."""

    mean: Floats
    low: Floats
    lower_quartile: Floats
    upper_quartile: Floats
    high: Floats


def identical_items(
    prior: float, likelihood: float, rival: float, items: int, measure: ErrorScale = "points"
) -> EvidenceSequence:
    """Returns a sequence of items that all have the same true likelihoods under a hypothesis and its rival."""
    log_likelihoods = np.tile(np.log([[likelihood], [rival]]), (items, 1, 1))
    return EvidenceSequence(
        "the hypothesis", 0, measure, np.log([[prior], [1 - prior]]), log_likelihoods, np.ones(items)
    )


def question_items(items: QuestionPosterior | None, hypothesis: int, measure: ErrorScale) -> EvidenceSequence:
    """Returns the sequence of a question's own evidence, with its likelihoods taken as the true ones."""
    if items is None:
        raise UserError(f"Error and bias can follow at most {MAX_ITEMS:,} different items. Try a made-up run.")
    rows = np.flatnonzero(items.items)
    if not rows.size:
        raise UserError("This question has no evidence yet. Add some under Questions, or try a made-up run.")
    if measure == "points" and (ratios := [row for row in rows.tolist() if items.ratios[row]]):
        label = row_name(items.question, ratios[0])
        raise UserError(f"“{label}” holds a ratio, not probabilities. Measure misjudgement as a factor.")
    log_priors, log_likelihoods = (
        _predictive_likelihoods(items) if items.weighs else _thinned_likelihoods(items, rows.size)
    )
    name, counts = claim_of(items.question.hypotheses[hypothesis]), items.items[rows]
    return EvidenceSequence(
        name, hypothesis, measure, log_priors, log_likelihoods[rows] / counts[:, None, None], counts
    )


def _thinned_likelihoods(items: QuestionPosterior, judgements: int) -> tuple[Floats, Floats]:
    """Returns the log priors and log likelihoods in one scenario for each run."""
    sample, weights = items.unweighed, items.prior.weights
    runs = 1 if sample.fixed else _runs(judgements, len(sample.log_priors))
    picks = systematic_resample(weights, runs)
    return sample.log_priors[:, picks], sample.log_likelihoods[..., picks]


def _predictive_likelihoods(items: QuestionPosterior) -> tuple[Floats, Floats]:
    """Returns the log priors, and each row's log likelihoods given the rows before it, which multiply to the verdict.

    A row's largest likelihood is taken to be its largest mean likelihood, which matters only for errors in points.
    """
    states = [items.given(range(count)).log_probabilities for count in range(len(items.rows) + 1)]
    with np.errstate(invalid="ignore"):
        changes = np.nan_to_num(np.diff(states, axis=0), nan=-np.inf, neginf=-np.inf)
    sample, weights = items.unweighed, special.softmax(items.unweighed.log_weights)
    levels = np.array([special.logsumexp(row, axis=1, b=weights).max() for row in sample.log_likelihoods])
    return states[0][:, None], (changes + (levels - changes.max(axis=1))[:, None])[..., None]


def misjudge(sequence: EvidenceSequence, error: float, bias: float, interval: float) -> MisjudgedProbabilities:
    probabilities = sequence.probabilities(sequence.judged(error, bias))
    if np.isnan(probabilities).any():
        raise UserError("Misjudged by this many points, the evidence rules out every hypothesis. Use a factor instead.")
    # Sorting each row is quicker than the several partitions that `quantile` would otherwise make.
    probabilities.sort(axis=1)
    levels = np.array([(1 - interval) / 2, 0.25, 0.75, (1 + interval) / 2])
    ranks = np.rint(levels * (probabilities.shape[1] - 1)).astype(int)
    return MisjudgedProbabilities(probabilities.mean(axis=1), *probabilities[:, ranks].T)


def _runs(judgements: int, hypotheses: int) -> int:
    return 2 * max(min(_RUNS, _MAX_ARRAY_SIZE // (judgements * hypotheses)) // 2, 100)


@lru_cache(maxsize=2)
def _noise(judgements: int, hypotheses: int) -> Floats:
    """Returns fixed antithetic normal errors, so that the curves move smoothly with a slider."""
    shape = (judgements, hypotheses, _runs(judgements, hypotheses) // 2)
    half = np.random.Generator(np.random.PCG64(1)).standard_normal(shape)
    return np.concatenate([half, -half], axis=2)
