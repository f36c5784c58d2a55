"""Finds what would overturn a verdict: a bias, another prior, or leaving evidence out."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from histprob_desktop.analysis.evidence.hypothesis_posterior import (
    ProbabilityEstimate,
    QuestionPosterior,
    WeightedJoint,
)
from histprob_desktop.analysis.evidence.log_odds import chance_text, factor_text, increasing_root, log_total
from histprob_desktop.analysis.evidence.row_splitting import MAX_ITEMS, split_rows
from histprob_desktop.analysis.evidence.verdict_summary import claim_of, evidence_groups, row_label, row_name
from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.language.number_formatting import number_text
from histprob_desktop.problems import UserError


@dataclass(frozen=True)
class LeaveOutResult:
    """Holds the verdict's probability on part of the evidence, and the hypothesis that then leads."""

    label: str
    chance: ProbabilityEstimate
    leader: int | None
    group: bool = False


@dataclass(frozen=True)
class VerdictRobustness:
    """Holds the results of the tests that could overturn a verdict."""

    names: tuple[str, ...]
    leader: int
    claim: str
    prior: float
    """In log odds, as is `flip_prior`."""
    posterior: ProbabilityEstimate
    items: float
    omissions: tuple[LeaveOutResult, ...]
    strongest: LeaveOutResult | None
    """None if there are too many items to search."""
    flip_prior: float | None
    """None if no prior would do."""
    flip_bias: float | None
    """The logarithm of the factor by which every item would have to flatter the verdict. None if none would do."""

    def findings(self) -> list[tuple[str, str]]:
        """Returns each test's heading with its outcome in a sentence."""
        return [
            ("Bias", self._bias_sentence()),
            ("Prior", self._prior_sentence()),
            ("Strongest item", self._strongest_sentence()),
            ("Leaving out", self._omissions_sentence()),
        ]

    def _bias_sentence(self) -> str:
        if self.flip_bias is None:
            return "No bias overturns it, since a likelihood or prior of 0 rules its rivals out."
        factor = factor_text(self.flip_bias)
        which = "the one item" if self.items == 1 else f"each of the {number_text(round(self.items, 1))} items"
        return (
            f"It is overturned if {which} has been overrated in favour of “{self.names[self.leader]}” "
            f"by a factor of {factor} or more, as when evidence that favours neither side is put at {factor} to 1."
        )

    def _prior_sentence(self) -> str:
        if self.flip_prior is None:
            return "No prior above 0 overturns it, since a likelihood of 0 rules its rivals out."
        return (
            f"It is overturned if the prior for “{self.names[self.leader]}” is below "
            f"{chance_text(self.flip_prior)}. As stated, it is {chance_text(self.prior)}."
        )

    def _strongest_sentence(self) -> str:
        if self.strongest is None:
            return f"It is not sought among more than {MAX_ITEMS:,} items."
        leader = self.strongest.leader
        outcome = "no hypothesis is ahead" if leader is None else f"“{self.names[leader]}” is ahead"
        return (
            f"“{self.strongest.label}” alone gives {chance_text(self.strongest.chance.mean)}: "
            f"{'the verdict stands' if leader == self.leader else outcome}."
        )

    def _omissions_sentence(self) -> str:
        vital = [f"“{omission.label}”" for omission in self.omissions if omission.leader != self.leader]
        if not vital:
            return "It stands without any one row or group."
        listed = vital if len(vital) <= 3 else [*vital[:2], f"any of {len(vital) - 2} others"]
        return f"It falls without {' or '.join(listed)}."


def assess_robustness(question_posterior: QuestionPosterior) -> VerdictRobustness:
    """Tests the verdict against a bias, another prior, its strongest item alone, and each row's absence."""
    if not question_posterior.items.any():
        raise UserError("There is no evidence to test yet. Add a row on the left.")
    posterior = question_posterior.posterior
    if (leader := posterior.leader) is None:
        raise UserError("The leading hypotheses are level, so there is no verdict to overturn.")
    shift, count = _break_even_shift(question_posterior, posterior, leader), float(question_posterior.items.sum())
    items = split_rows(question_posterior)
    return VerdictRobustness(
        names=tuple(hypothesis.name for hypothesis in question_posterior.question.hypotheses),
        leader=leader,
        claim=claim_of(question_posterior.question.hypotheses[leader]),
        prior=float(question_posterior.prior.log_odds[leader]),
        posterior=posterior.estimate(leader, question_posterior.interval),
        items=count,
        omissions=tuple(_leave_each_out(question_posterior, leader)),
        strongest=_strongest_item(items, leader) if items else None,
        flip_prior=_break_even_prior(question_posterior, leader, shift),
        flip_bias=None if shift is None else -shift / count,
    )


def _leave_each_out(posterior: QuestionPosterior, leader: int) -> Iterator[LeaveOutResult]:
    def without(label: str, rows: list[int]) -> LeaveOutResult:
        found = posterior.given(posterior.rows.difference(rows))
        return LeaveOutResult(label, found.estimate(leader, posterior.interval), found.leader, len(rows) > 1)

    for name, rows in evidence_groups(posterior.question):
        yield from (without(row_label(posterior, row), [row]) for row in rows)
        if len(rows) > 1:
            yield without(f"All of {name}", rows)


def _strongest_item(items: QuestionPosterior, leader: int) -> LeaveOutResult:
    """Returns the item that moves the verdict's odds furthest from the prior, in either direction."""
    prior, sample = items.prior.log_odds[leader], items.unweighed

    def alone(row: int) -> WeightedJoint:
        return items.with_joint(sample.log_priors + sample.log_likelihoods[row] / max(items.items[row], 1))

    def move(row: int) -> float:
        items.control.check()
        after = alone(row).log_odds[leader]
        return 0.0 if after == prior else abs(after - prior)

    row = max(np.flatnonzero(items.items).tolist(), key=move)
    # Importance sampling is enough to pick the item, but its figure comes from a run.
    stated = items.question.evidence[row]
    single = replace(stated, count="1") if items.items[row] > 1 else stated
    found = items.given_evidence([single]) if items.weighs else alone(row)
    return LeaveOutResult(row_name(items.question, row), found.estimate(leader, items.interval), found.leader)


def _break_even_prior(posterior: QuestionPosterior, leader: int, shift: float | None) -> float | None:
    """Returns the prior log odds that leave the leader level, with its rivals in their stated proportions."""
    prior = float(posterior.prior.log_odds[leader])
    if posterior.question.uncertainty == "world" and np.isfinite(prior):
        return None if shift is None else prior + shift
    sample = posterior.unweighed
    rivals = np.delete(sample.log_priors, leader, axis=0)
    rivals = np.where(np.isneginf(rivals).all(axis=0), 0.0, rivals)
    evens = np.insert(rivals - log_total(rivals), leader, 0.0, axis=0)
    return _break_even_shift(posterior, posterior.with_joint(evens + sample.log_likelihoods.sum(axis=0)), leader)


def _break_even_shift(question_posterior: QuestionPosterior, posterior: WeightedJoint, leader: int) -> float | None:
    """Returns the change to the leader's log odds, the same in every scenario, that leaves it level with a rival."""
    if question_posterior.question.uncertainty == "world":
        shift = np.delete(posterior.log_probabilities, leader).max() - posterior.log_probabilities[leader]
        return float(shift) if np.isfinite(shift) else None
    log_odds, rivals = posterior.scenario_log_odds(leader), np.delete(posterior.joint, leader, axis=0)
    with np.errstate(invalid="ignore"):
        # Where every rival is ruled out they have nothing to share.
        shares = np.nan_to_num(np.exp(rivals - log_total(rivals))) * posterior.weights

    def lead(shift: float) -> float:
        own = special.expit(log_odds + shift)
        return float((own * posterior.weights).sum() - (shares * (1 - own)).sum(axis=1).max())

    reach = float(abs(log_odds[np.isfinite(log_odds)]).max(initial=0)) + 40
    return increasing_root(lead, -reach, reach)
