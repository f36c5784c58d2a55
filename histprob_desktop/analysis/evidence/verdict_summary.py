"""Summarises a question's verdict, and the steps that lead to it from the prior."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from histprob_desktop.analysis.evidence.hypothesis_posterior import (
    ProbabilityEstimate,
    QuestionPosterior,
    WeightedJoint,
)
from histprob_desktop.analysis.evidence.log_odds import chance_text, log_odds_of, odds_text, times_text
from histprob_desktop.document.model import Document, Hypothesis, Question
from histprob_desktop.language.bidi_text_isolation import isolated
from histprob_desktop.language.number_formatting import level_text, number_text
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import UserError

_LONGEST_CLAIM = 40


@dataclass(frozen=True)
class Verdict:
    """Holds each hypothesis's prior and posterior probability, and which one leads."""

    question: Question
    interval: float
    scenarios: int
    priors: tuple[ProbabilityEstimate, ...]
    posteriors: tuple[ProbabilityEstimate, ...]
    leader: int | None
    rough: bool
    """Whether the odds of an unlikely hypothesis rest on very few scenarios."""

    @property
    def caveat(self) -> str:
        return (
            "Very few scenarios favour the least probable hypothesis, so its odds are only a rough guide." * self.rough
        )

    @property
    def headline(self) -> str:
        if self.leader is None:
            return "No hypothesis is ahead"
        name = self.question.hypotheses[self.leader].name
        return f"“{name}” is the most probable: {chance_text(self.posteriors[self.leader].mean)}"

    def sentence(self, hypothesis: int) -> str:
        prior, after = self.priors[hypothesis], self.posteriors[hypothesis]
        level, ends = level_text(self.interval), f"{chance_text(after.low)} to {chance_text(after.high)}"
        if self.question.uncertainty == "world":
            spread = f". Settling the uncertain beliefs could take it to {ends} ({level} credible interval)"
        else:
            spread = f", on average; {level} of erring judges arrive at {ends}"
        return (
            f"The evidence takes the probability of “{self.question.hypotheses[hypothesis].name}” from "
            f"{chance_text(prior.mean)} to {chance_text(after.mean)} ({odds_text(after.mean)})"
            f"{spread if after.uncertain else ''}."
        )


@dataclass(frozen=True)
class UpdateStep:
    """Holds one update of the log odds, from `before` to `after`. A group's step spans those of its rows."""

    kind: Literal["prior", "row", "group", "posterior"]
    label: str
    before: float
    after: ProbabilityEstimate
    factor: float = 0.0
    """The logarithm of what it multiplies the odds by. Among erring judges it is the median."""
    exact: bool = True
    """Whether `factor` is the same in every scenario."""


def find_question(document: Document, target: str) -> tuple[int, int | None]:
    """Returns the indices of the question and the hypothesis that a target such as `will.genuine` or `will` names."""
    name, _, member = (normalise_name(part.strip()) for part in target.partition("."))
    for index, question in enumerate(document.questions):
        hypotheses = [normalise_name(hypothesis.name) for hypothesis in question.hypotheses]
        if normalise_name(question.name) == name and (not member or member in hypotheses):
            return index, hypotheses.index(member) if member else None
    raise UserError(f"There is no question or hypothesis “{target}”. Choose one on the Evidence tab.")


def summarise_verdict(posterior: QuestionPosterior) -> Verdict:
    priors, posteriors = (
        tuple(each.estimate(index, posterior.interval) for index in range(len(each.joint)))
        for each in (posterior.prior, posterior.posterior)
    )
    scenarios, leader = posterior.scenarios, posterior.posterior.leader
    return Verdict(posterior.question, posterior.interval, scenarios, priors, posteriors, leader, posterior.rough)


def evidence_groups(question: Question) -> list[tuple[str, list[int]]]:
    """Returns each group's name and rows, in order of first appearance. A row in no group stands alone, unnamed."""
    found: dict[str | int, tuple[str, list[int]]] = {}
    for row, evidence in enumerate(question.evidence):
        name = evidence.group.strip()
        found.setdefault(normalise_name(name) or row, (name, []))[1].append(row)
    return list(found.values())


def claim_of(hypothesis: Hypothesis) -> str:
    """Returns the quoted words for a hypothesis on a chart: its label if that fits along an axis, or else its name."""
    label = hypothesis.label.strip().rstrip(".")
    return f"“{isolated(label) if 0 < len(label) <= _LONGEST_CLAIM else hypothesis.name}”"


def row_name(question: Question, row: int) -> str:
    return question.evidence[row].label or f"Evidence {row + 1}"


def row_label(posterior: QuestionPosterior, row: int) -> str:
    items = f" ({number_text(round(posterior.items[row], 1))} items)" if posterior.items[row] != 1 else ""
    return row_name(posterior.question, row) + items


def update_steps(posterior: QuestionPosterior, hypothesis: int) -> list[UpdateStep]:
    """Returns the prior, each row in turn with a subtotal after each group of several, and the posterior."""

    def step(kind: Literal["row", "group"], label: str, rows: list[int], start: WeightedJoint) -> UpdateStep:
        before = float(start.log_odds[hypothesis])
        factor, exact = _factor(posterior, hypothesis, rows, start)
        if posterior.weighs and not exact:
            factor = 0.0 if after.mean == before else after.mean - before
        return UpdateStep(kind, label, before, after, factor, exact)

    now, seen = posterior.prior, []
    after = now.estimate(hypothesis, posterior.interval)
    steps = [UpdateStep("prior", "Before the evidence", after.mean, after)]
    for name, rows in evidence_groups(posterior.question):
        before_group = now
        for row in rows:
            seen.append(row)
            before_row, now = now, posterior.given(seen)
            after = now.estimate(hypothesis, posterior.interval)
            steps.append(step("row", row_label(posterior, row), [row], before_row))
        if len(rows) > 1:
            steps.append(step("group", f"Subtotal: {name}", rows, before_group))
    return [*steps, UpdateStep("posterior", "After the evidence", after.mean, after)]


def _factor(posterior: QuestionPosterior, hypothesis: int, rows: list[int], start: WeightedJoint) -> tuple[float, bool]:
    """Returns the median change that `rows` make to a scenario's log odds, and whether it is the same in all."""
    likelihoods = posterior.unweighed.log_likelihoods[rows].sum(axis=0)
    if posterior.weighs:
        if np.any(likelihoods != likelihoods[:, :1]):
            return 0.0, False
        likelihoods = likelihoods[:, :1]
    with np.errstate(invalid="ignore"):
        earlier, later = start.scenario_log_odds(hypothesis), log_odds_of(start.joint + likelihoods, hypothesis)
        change = np.nan_to_num(later - earlier, posinf=np.inf, neginf=-np.inf)
    low, factor, high = start.quantiles(change, [0.01, 0.5, 0.99])
    return factor, times_text(low) == times_text(high)
