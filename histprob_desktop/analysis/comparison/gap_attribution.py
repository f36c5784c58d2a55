"""Attributes the gap between two models' results to the differences between the models."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isnan, nan
from typing import TYPE_CHECKING

import numpy as np

from histprob_desktop.analysis.comparison.alignment import align
from histprob_desktop.analysis.comparison.difference_record import Difference
from histprob_desktop.analysis.comparison.model_differences import blend, differences
from histprob_desktop.analysis.comparison.shapley import NEGLIGIBLE_SHARE, shapley
from histprob_desktop.analysis.comparison.version_results import VersionResult, missing_name, result_of, version_result
from histprob_desktop.document.display_names import Titles
from histprob_desktop.document.model import Document
from histprob_desktop.engine.plan import topological_order
from histprob_desktop.engine.result_types import Floats, Summary
from histprob_desktop.language.number_formatting import is_percent, is_year, number_text
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.language.tokens import tokens
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

MEASURES = {"mean": "mean", "median": "median", "width": "width of the interval"}
_BLEND_SCENARIOS = (10_000, 4_000)
"""For several differences, and for many. On the same random numbers, differences are far steadier than figures."""


@dataclass(frozen=True)
class DifferenceEffect:
    """Holds one difference between two models, and how far it moves the result."""

    difference: Difference
    amounts: Mapping[str, float] | None = None
    """How far it moves each measure from mine towards theirs. None if it has no way to reach the result."""
    entangled: bool = False
    """Whether it can be made only together with another difference, so that their shares are not cleanly apart."""


@dataclass(frozen=True, eq=False)
class ModelComparison:
    """Holds two models' results, and the effect of each difference between them."""

    target: str
    mine: VersionResult
    theirs: VersionResult
    findings: Sequence[DifferenceEffect]
    exact: bool = True
    """Whether every order of the differences was tried, or a sample."""
    lacked: str = ""
    """The name that the target needs and their model does not have."""

    @property
    def trouble(self) -> str:
        """Says why there is no gap to explain. The differences are listed all the same."""
        if self.lacked:
            return f"“{self.theirs.name}” has nothing called {self.lacked}. Choose a result that both models have."
        sides = (side for side in (self.mine, self.theirs) if side.trouble)
        return next((f"{side.name} gives no result for {self.target}. {side.trouble}" for side in sides), "")

    @property
    def leading_measure(self) -> str:
        return "median" if not self.trouble and (self.mine.summary.unstable or self.theirs.summary.unstable) else "mean"

    @cached_property
    def titles(self) -> Titles:
        return Titles(self.mine.model or Document())

    def title_of(self, difference: Difference) -> str:
        """Returns where the difference lies, with labels in place of names."""
        if difference.part == "correlation" and len(difference.about) == 2:
            return "Correlation of " + " with ".join(map(self.titles, difference.about))
        return self.titles(difference.where)

    def ends(self, measure: str) -> tuple[float, float]:
        at = list(MEASURES).index(measure)
        return float(_measures(self.mine.summary)[at]), float(_measures(self.theirs.summary)[at])

    def gap(self, measure: str) -> float:
        ours, other = self.ends(measure)
        return other - ours

    def share(self, finding: DifferenceEffect, measure: str) -> float:
        """Returns the difference's share of the gap, or NaN where the gap is lost in the sampling error."""
        if finding.amounts is None or not abs(self.gap(measure)) > 2 * self._noise(measure):
            return nan
        return finding.amounts[measure] / self.gap(measure)

    def ranked(self, measure: str) -> list[DifferenceEffect]:
        """Returns the differences by falling effect, and last those that cannot move the result."""
        return sorted(self.findings, key=lambda each: -abs(np.nan_to_num(each.amounts[measure])) if each.amounts else 1)

    def unit(self, measure: str) -> str:
        return "" if measure == "width" and is_year(self.mine.unit) else self.mine.unit

    def level_text(self, value: float, measure: str) -> str:
        return number_text(
            value, self.unit(measure), spread=self._scale(measure), error=self._noise(measure), short=True
        )

    def amount_text(self, amount: float, measure: str) -> str:
        """Returns an amount as in "+2.1bn" or "−3 points"."""
        unit, scale = "" if is_year(self.mine.unit) else self.mine.unit, self._scale(measure)
        if not abs(amount) > max(scale * NEGLIGIBLE_SHARE, self._noise(measure) / 2):
            return "undefined" if isnan(amount) else "0"
        text = number_text(abs(amount), unit, spread=scale, error=self._noise(measure) / 2, short=True)
        return ("+" if amount > 0 else "−") + (text.replace("%", " points") if is_percent(unit) else text)

    def effect_text(self, finding: DifferenceEffect, measure: str) -> str:
        """Returns an effect as in "+2.1bn (64%)"."""
        if finding.amounts is None:
            return ""
        amount, share = self.amount_text(finding.amounts[measure], measure), self.share(finding, measure)
        return amount if isnan(share) or amount == "0" else f"{amount} ({share:.0%})".replace("-", "−")

    def sentence(self, measure: str) -> str:
        if self.trouble or not self.findings:
            return self.trouble or "The two models are the same."
        top = self.ranked(measure)[0]
        if top.amounts is None:
            return f"None of the differences bears on {self.titles.quoted(self.target)}."
        event = self.mine.result is not None and self.mine.result.event
        figure = "probability" if event and measure == "mean" else MEASURES[measure]
        what = f"The {figure} of {self.titles.quoted(self.target)}"
        if isnan(self.gap(measure)):
            return f"{what} does not exist in one of the models. Compare the medians."
        ours, other = (self.level_text(end, measure) for end in self.ends(measure))
        if isnan(share := self.share(top, measure)):
            return f"{what} is about {ours} in both models."
        part = "all" if abs(share - 1) < 0.005 else f"{share:.0%}" if 0 < share < 1 else ""
        cause = f"accounts for {part} of the gap" if part else "has most effect, and others pull the opposite way"
        ends = f"{ours} in “{self.mine.name}” and {other} in “{self.theirs.name}”"
        return f"{what} is {ends}. The difference in “{self.title_of(top.difference)}” {cause}."

    def _scale(self, measure: str) -> float:
        return max([abs(self.gap(measure)), *(abs(each.amounts[measure]) for each in self.findings if each.amounts)])

    def _noise(self, measure: str) -> float:
        return float(_noise(self.mine, self.theirs)[list(MEASURES).index(measure)])


def compare(
    mine: Document, theirs: Document, target: str, simulator: "Simulator", control: TaskContext, names: tuple[str, str]
) -> ModelComparison:
    """Compares `target`, which is in my names. Both models run with my settings, on the same random numbers."""
    alignment = align(mine, theirs)
    found, theirs = differences(mine, theirs, alignment), alignment.theirs
    sides = (
        version_result(names[0], mine, target, simulator, control.part(0, 0.05)),
        version_result(names[1], theirs, target, simulator, control.part(0.05, 0.1)),
    )
    if any(side.trouble for side in sides):
        return ModelComparison(
            target, *sides, [DifferenceEffect(each) for each in found], lacked=missing_name(mine, theirs, target)
        )

    reach = _reach(target, (mine, theirs), simulator)
    active = [at for at, each in enumerate(found) if each.change and (not each.about or reach & _names(*each.about))]
    start, end = (_measures(side.summary) for side in sides)
    defined, base = np.isfinite(end - start), blend(mine, theirs)
    first = _blend_scenarios(len(active), (mine, theirs))

    def value(made: frozenset[int]) -> Floats | None:
        model = theirs if len(made) == len(active) else base if made else mine
        for at in sorted(made) if model is base else ():
            change = found[active[at]].change
            model = change(model) if change else model
        try:
            measures = _measures(result_of(model, target, simulator, TaskContext(parent=control), first).summary())
        except UserError:
            return None
        return measures[defined] if np.isfinite(measures[defined]).all() else None

    shares = shapley(len(active), value, control.part(0.1, 1), _noise(*sides)[defined])
    amounts = np.full((len(active), len(MEASURES)), nan)
    amounts[:, defined] = _adding_up(shares.amounts, (end - start)[defined])
    findings = [DifferenceEffect(difference) for difference in found]
    for number, at in enumerate(active):
        effects = dict(zip(MEASURES, amounts[number].tolist(), strict=True))
        findings[at] = DifferenceEffect(found[at], effects, number in shares.entangled)
    return ModelComparison(target, *sides, findings, shares.exact)


def _measures(summary: Summary) -> Floats:
    return np.array([summary.mean, summary.median, summary.high - summary.low])


def _noise(*sides: VersionResult) -> Floats:
    summaries = (side.summary for side in sides)
    errors = [(each.mean_error, each.median_error, each.low_error + each.high_error) for each in summaries]
    return np.nan_to_num(errors).max(axis=0)


def _blend_scenarios(changes: int, models: Sequence[Document]) -> int | None:
    """Returns how many scenarios to run of each blend, or None for all. The first few have only a rough posterior."""
    return None if changes <= 3 or any(model.has_evidence for model in models) else _BLEND_SCENARIOS[changes > 16]


def _adding_up(amounts: Floats, gap: Floats) -> Floats:
    """The slight gap between the first scenarios and the whole run is spread in proportion to the amounts."""
    sizes = np.abs(amounts) + 1e-300
    return amounts + (gap - amounts.sum(axis=0)) * (sizes / sizes.sum(axis=0))


def _names(*formulas: str) -> set[str]:
    return {normalise_name(token.text) for formula in formulas for token in tokens(formula) if token.kind == "name"}


def _reach(target: str, models: Sequence[Document], simulator: "Simulator") -> set[str]:
    """Returns the variables, axes, tables and questions that can bear on `target` in either model or a blend."""
    links: defaultdict[str, set[str]] = defaultdict(set)
    roots = _names(target)
    for model in models:
        for name, used in simulator.plan(model).uses.items():
            links[normalise_name(name.partition(".")[0])] |= {normalise_name(other.partition(".")[0]) for other in used}
        for correlation in model.correlations:
            for name in (ends := _names(correlation.a, correlation.b)):
                links[name] |= ends
        roots |= _names(*(text for seen in model.observations for text in (seen.formula, seen.value, seen.where)))
        roots |= _names(*(question.name for question in model.questions if question.can_weigh))
    return set(topological_order(roots, links.__getitem__))
