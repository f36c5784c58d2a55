"""Each input's share of a result's variance, alone (first-order) and with its interactions (total)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from histprob_desktop.analysis.sensitivity.estimates import Amount, Estimate, Estimator
from histprob_desktop.analysis.sensitivity.inputs import Input
from histprob_desktop.analysis.sensitivity.ordering import Indices, Ordering, Profile, Smoother, varies
from histprob_desktop.analysis.sensitivity.reruns import Reruns, Swap
from histprob_desktop.analysis.sensitivity.scales import ScaleChoice, ScaleName
from histprob_desktop.analysis.sensitivity.study import Study
from histprob_desktop.analysis.sensitivity.swapping import MOST_WORK, observed_means, swapped_scores
from histprob_desktop.control import Control
from histprob_desktop.document.model import Document
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.results import Floats, Result
from histprob_desktop.engine.simulator import Simulator

TORNADO_SLICES = 10
_ALL = Estimate(1.0, 0.0)
_FEWEST_AFFORDED = 2000
_FIT_WORK = 500
"""What sorting and fitting one input costs for each scenario, in the units of `MOST_WORK`."""


@dataclass(frozen=True, eq=False)
class Share:
    input: Input
    first: Estimate
    """What knowing the input would remove, on average. That includes what it tells of its correlated partners."""
    total: Estimate | None
    """What would remain if all but its correlated set were known. None under observations."""
    rank: float | None
    """Spearman's correlation with the result. None for an input of many numbers."""
    partners: tuple[str, ...]
    """The other inputs of its correlated set."""
    profile: Profile | None
    """The result's mean in each tenth of the input's range; for an input of many numbers, of their average's."""

    @property
    def name(self) -> str:
        return self.input.name

    @property
    def detected(self) -> bool:
        return self.first.detected or (self.total is not None and self.total.detected)


@dataclass(frozen=True, eq=False)
class Sensitivity:
    result: Result
    scale: ScaleName
    suited: ScaleName
    """The scale that the result's tails call for."""
    scenarios: int
    """How many the shares come from."""
    shortened: bool
    """That is fewer than the run has, for the sake of time."""
    observed: bool
    shares: tuple[Share, ...]
    """By falling first-order share. There are none if the result is the same in every scenario."""
    centre: float
    """The result's mean on the scale, in its own units."""


def sensitivity(
    document: Document, target: str, simulator: Simulator, control: Control, scale: ScaleChoice = "auto"
) -> Sensitivity:
    """`target` is a name, or a formula such as `share[212 CE]`. Raises `Mistake`."""
    return shares_of(Study(document, target, scale, simulator, control.part(0, 0.2)), control.part(0.2, 1))


def shares_of(study: Study, control: Control, work: float = MOST_WORK) -> Sensitivity:
    """With less `work`, a large model is studied in fewer scenarios."""
    used, shares = study, []
    if not study.constant:
        survey = _Survey(study, control, work)
        used, shares = survey.study, sorted(survey.shares(), key=lambda share: (-share.first.value, share.name))
    return Sensitivity(
        result=study.result,
        scale=study.scale,
        suited=study.suited,
        scenarios=used.count,
        shortened=used.count < study.count,
        observed=study.observed,
        shares=tuple(shares),
        centre=float(used.measure.values(np.zeros(1))[0]),
    )


class _Survey:
    """Goes through the inputs, a batch at a time, with the estimator that suits each."""

    def __init__(self, study: Study, control: Control, work: float) -> None:
        self._control = control
        # A set that holds all the inputs has all the variance.
        swapped = study.sets if len(study.sets) > 1 and not study.observed else []
        self._swaps = {Swap.of_set(members): members for members in swapped}
        wide = [each for each in study.inputs if not each.single and len(study.partners[each]) > 1]
        self._own_swaps = {} if study.observed else {study.swap(each): each for each in wide}
        self._reruns = Reruns([study.target.node], [*self._swaps, *self._own_swaps], control)
        affordable = work / (self._reruns.work + _FIT_WORK * len(study.inputs))
        if affordable < study.count / 2:
            study = study.shortened(max(affordable, _FEWEST_AFFORDED / study.efficiency))
        self.study = study
        self._estimator = Estimator(study.scores, study.weights, study.scenarios.cube)
        self._first: dict[Input, Amount | Estimate] = {}
        self._total: dict[Input, Amount] = {}
        self._described: dict[Input, tuple[float | None, Profile | None]] = {}

    def shares(self) -> Iterator[Share]:
        study = self.study
        swapping = 0.9 if self._swaps else 0
        self._swap_all(self._control.part(0, swapping))
        self._fit_rest(self._control.part(swapping, 1))
        variance = self._estimator.variance()
        for each in study.inputs:
            first = self._first.get(each, _ALL)
            first = first.share_of(variance) if isinstance(first, Amount) else first
            first = _ALL if len(study.inputs) == 1 else first
            total = self._total[each].share_of(variance) if self._swaps else None if study.observed else _ALL
            if total and total.value < first.value and not first.detected:
                first = replace(first, value=total.value)
            elif total and total.value < first.value:
                total = replace(total, value=first.value)
            rank, profile = self._described[each]
            partners = tuple(other.name for other in study.partners[each] if other is not each)
            yield Share(each, first, total, rank, partners, profile)

    def _draws(self, inputs: Sequence[Input]) -> dict[Node, Floats]:
        nodes = [*(each.shown for each in inputs), *(each.nodes[0] for each in inputs if each.single)]
        return dict(zip(nodes, self.study.draws(nodes), strict=True))

    def _swap_all(self, control: Control) -> None:
        study, estimator = self.study, self._estimator
        batches = study.batches([*self._swaps, *self._own_swaps])
        for number, batch in enumerate(batches):
            part = control.part(number / len(batches), (number + 1) / len(batches))
            rows, donors = swapped_scores(study, self._reruns, batch, part.part(0, 0.6))
            alone = {swap: members[0] for swap in batch if len(members := self._swaps.get(swap, [])) == 1}
            draws = self._draws(list(alone.values()))
            for done, (swap, swapped) in enumerate(zip(batch, rows, strict=True)):
                part.report(0.6 + 0.4 * done / len(batch))
                if swap in self._own_swaps:
                    self._first[self._own_swaps[swap]] = estimator.first_by_pairs(swapped, donors)
                    continue
                effect = self._alone(alone[swap], draws, swapped, donors) if swap in alone else None
                self._total |= dict.fromkeys(self._swaps[swap], estimator.total(swapped, donors, effect))

    def _alone(self, member: Input, draws: dict[Node, Floats], swapped: Floats, donors: Indices) -> Floats | None:
        """For an input that is correlated with no other. Returns its effect, if it is one number."""
        if not member.single:
            self._first[member] = self._estimator.first_by_pairs(swapped, donors)
            self._describe(member, draws)
            return None
        ordering = self.study.ordering(draws[member.nodes[0]])
        self._first[member], effect = self._estimator.first_by_change(Smoother(ordering), swapped, donors)
        self._estimator.note_independent(effect)
        self._describe(member, draws, (ordering, effect))
        return effect

    def _fit_rest(self, control: Control) -> None:
        study = self.study
        rest, done = [each for each in study.inputs if each not in self._described], 0
        for batch in study.batches(rest):
            draws = self._draws(batch)
            for each in batch:
                part = control.part(done / len(rest), (done := done + 1) / len(rest))
                part.report(0)
                fit = None
                if each.single:
                    ordering = study.ordering(draws[each.nodes[0]])
                    self._first[each], effect = self._estimator.first_by_fit(Smoother(ordering))
                    fit = ordering, effect
                elif study.observed and len(study.inputs) > 1:
                    scores, means = observed_means(study, each, part)
                    even = Estimator(scores, np.full(len(scores), 1 / len(scores)), 1)
                    self._first[each] = even.amount(scores * means).share_of(even.variance())
                self._describe(each, draws, fit)

    def _describe(self, member: Input, draws: dict[Node, Floats], fit: tuple[Ordering, Floats] | None = None) -> None:
        values = draws[member.shown]
        # An empty cell leaves a column without an average, and shares of a whole always have the same one.
        if not varies(values):
            self._described[member] = None if member.value.axes else 0.0, None
            return
        ordering, output = (
            fit if fit and member.nodes[0] is member.shown else (self.study.ordering(values), self.study.scores)
        )
        profile = ordering.profile(output, TORNADO_SLICES)
        rank = None if member.value.axes else self.study.rank_correlation(ordering)
        self._described[member] = rank, replace(profile, means=self.study.measure.values(profile.means))
