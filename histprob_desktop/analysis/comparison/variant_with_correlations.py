"""Builds the model that a variant runs, in which the partners of a belief that is fixed move with it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from histprob_desktop.analysis.elicitation.formula_distribution import fixed_distribution
from histprob_desktop.document import renaming_in_formulas, variants
from histprob_desktop.document.model import Document, Observation, Variant
from histprob_desktop.document.variants import Location, Supposition
from histprob_desktop.language.number_formatting import names_text, number_text
from histprob_desktop.problems import UserError

if TYPE_CHECKING:
    from histprob_desktop.beliefs.distribution import Distribution
    from histprob_desktop.engine.plan import Plan
    from histprob_desktop.engine.simulator import Simulator

Naming = Callable[[str], str]

_LIMIT_SCORE = 4.75
"""The normal score of one in a million. It stands for a belief's very limit, whose own score is infinite."""
_FARTHEST_SCORE = 8.0
_MOST_NAMED = 4


@dataclass(frozen=True, eq=False)
class VariantModel:
    """Holds the model that a variant runs, and sentences on what follows from its changes."""

    document: Document
    notes: Sequence[str]
    notices: Sequence[str]
    """The compiler's notices that the main model does not have."""


@dataclass(frozen=True, eq=False)
class CorrelatedBelief:
    """Holds a belief that a correlation names, with the beliefs that move with it."""

    name: str
    distribution: "Distribution"
    partners: Sequence[str]
    group: object
    """The same for all the beliefs that one copula joins."""

    def allows(self, value: float) -> bool:
        low, high = self.distribution.support()
        return bool(low <= value <= high) and (not self.distribution.discrete or self._has_mass(value))

    def supposition(self, value: float) -> Supposition:
        """Returns the normal scores at which the belief has this value. Beyond a limit, they are the limit's."""
        least, greatest = self.distribution.support()
        value = float(np.clip(value, least, greatest))
        with np.errstate(all="ignore"):
            low, high = self.distribution.score(np.array([np.nextafter(value, -np.inf), value])).tolist()
        if self._has_mass(value) and low < high:
            return Supposition(self.name, low=low, high=high)
        reach = _LIMIT_SCORE if np.isfinite(greatest if high > 0 else least) else _FARTHEST_SCORE
        score = float(np.clip(high, -reach, reach))
        return Supposition(self.name, low=score, high=score)

    def _has_mass(self, value: float) -> bool:
        atoms = self.distribution.atoms()
        if atoms is not None:
            return value in atoms
        below, up_to = self.distribution.cdf(np.array([np.nextafter(value, -np.inf), value]))
        return bool(up_to - below > 1e-12)


def correlated_belief(document: Document, plan: "Plan", at: Location) -> CorrelatedBelief | None:
    """Returns the variable or cell at `at`, if it is a belief that some correlation names."""
    name, owner = variants.key_of(document, at), variants.key_of(document, at._replace(row=None))
    for group in plan.correlated:
        if name in group.names:
            row = group.matrix[group.names.index(name)]
            others = (group.names[index] for index in np.argsort(-np.abs(row), kind="stable") if abs(row[index]) > 1e-6)
            found = next((each.distribution for each in plan.beliefs if each.name == name and each.whole), None)
            return CorrelatedBelief(name, found, [each for each in others if each != name], group) if found else None
    # The rows of a long column share one factor, and are compiled together.
    shared = at.row is not None and any(
        each.within and renaming_in_formulas.joins(each, owner) for each in document.correlations
    )
    if shared and owner not in plan.blocked and (found := _plain_belief(document, at)):
        return CorrelatedBelief(name, found, [f"the other rows of {owner}"], owner)
    return None


def _plain_belief(document: Document, at: Location) -> "Distribution | None":
    text = variants.text_at(document, at)
    return fixed_distribution(text) if "(" in text else None


def variant_model(document: Document, variant: Variant, simulator: "Simulator", called: Naming = str) -> VariantModel:
    """Applies the variant. Raises `UserError` if it names what the model lacks, or would lose a correlation.

    `called` gives the words for a name in the notes.
    """
    model = variants.with_variant(document, variant)
    try:
        model, notes = _with_suppositions(document, variant, model, simulator, called)
    except UserError as error:
        raise UserError(f"The variant “{variant.name}” cannot be used. {error.message}") from None
    before, after = simulator.plan(document), simulator.plan(model)
    known = {(each.where, each.message) for each in before.problems}
    notices = [each for each in after.problems if each.severity == "notice" and (each.where, each.message) not in known]
    notes += _cut_links(document, variant, before, after, called)
    return VariantModel(model, _abridged(notes), _abridged([each.text for each in notices]))


def _abridged(notes: list[str]) -> list[str]:
    if len(notes) <= _MOST_NAMED + 1:
        return notes
    return [*notes[:_MOST_NAMED], f"The like holds for {len(notes) - _MOST_NAMED:,} more."]


def _with_suppositions(
    document: Document, variant: Variant, model: Document, simulator: "Simulator", called: Naming
) -> tuple[Document, list[str]]:
    """Tells the compiler what has become of each correlated belief that is no longer a plain one."""
    changed = {
        at: key
        for key in sorted(variant.formulas, key=lambda key: "[" in key)
        if any(renaming_in_formulas.joins(pair, key.partition("[")[0].strip()) for pair in model.correlations)
        for at in variants.single_values(document, variants.locate(document, key))
    }
    if not changed:
        return model, []
    apart = simulator.plan(replace(model, correlations=()))
    calls: dict[str, list[bool]] = {}
    for each in apart.beliefs:
        calls.setdefault(each.name, []).append(each.whole and each.distribution is not None)
    changed = {
        at: key
        for at, key in changed.items()
        if variants.key_of(model, at._replace(row=None)) not in apart.blocked
        and calls.get(variants.key_of(model, at)) != [True]
        and not _plain_belief(model, at)
    }
    keys = set(changed.values())
    # What is supposed about is the belief as the variant's other changes leave it.
    others = {key: text for key, text in variant.formulas.items() if key not in keys}
    base = variants.with_variant(document, replace(variant, formulas=others)) if changed else model
    plan, marks, ranged = simulator.plan(base), list[Supposition](), set[object]()
    dropped, moved = list[str](), list[str]()
    for at, key in changed.items():
        owner = variants.key_of(model, at._replace(row=None))
        if not (belief := correlated_belief(base, plan, at)):
            continue
        name, mark, partners = belief.name, Supposition(belief.name), names_text([*map(called, belief.partners)])
        value = _certain_value(model, apart, at)
        if not belief.partners:
            pass
        elif value is None:
            if len(calls.get(name, [True])) > 1 or not renaming_in_formulas.mentions(variant.formulas[key], owner):
                raise UserError(
                    f"{name} is correlated with {partners}, and only a single belief can be. Give it a belief, a "
                    f"number or a multiple such as {name} * 1.2, or set its correlations to 0 in this variant."
                )
        elif not belief.allows(value):
            dropped.append(
                f"Your belief about {called(name)} rules out {_value_text(plan, name, value)}, so its correlation is "
                f"dropped, and {partners} {_agreeing(belief.partners, 'does', 'do')} not move with it."
            )
        else:
            mark = belief.supposition(value)
            moved.append(f"Supposing that {called(name)} is {_value_text(plan, name, value)} also moves {partners}.")
            if mark.low < mark.high and belief.group in ranged:
                # Several ranges at once have no closed form, so the belief stays and the value is observed.
                model = variants.with_formulas(model, {name: variants.text_at(base, at)})
                model = replace(model, observations=(*model.observations, Observation(f"{name} == {value!r}")))
                continue
            ranged |= {belief.group} if mark.low < mark.high else set()
        marks.append(mark)
    return replace(model, correlations=(*model.correlations, *marks)) if marks else model, [*dropped, *moved]


def _certain_value(document: Document, plan: "Plan", at: Location) -> float | None:
    name = variants.key_of(document, at)
    if at.row is None:
        node = plan.target(name).node
    else:
        # A cell of a column with beliefs in it counts as uncertain, so its formula is tried by itself.
        node = plan.target(variants.text_at(document, at).strip() or name).node
    if node.random:
        return None
    values = node.flat(node.value)[:, 0]
    if at.row is not None and [axis.name for axis in node.axes] == [document.tables[at.item].name]:
        return float(values[at.row])
    return None if node.axes else float(values[0])


def _cut_links(document: Document, variant: Variant, before: "Plan", after: "Plan", called: Naming) -> Iterator[str]:
    for key in variant.formulas:
        if (at := variants.locate(document, key)).column is None:
            name = variants.key_of(document, at)
            if lost := lost_inputs(before, after, name):
                them, listed = _agreeing(lost, "it", "them"), names_text([*map(called, lost)])
                yield f"{called(name)} no longer depends on {listed}, and tells nothing about {them}."


def lost_inputs(before: "Plan", after: "Plan", name: str, uses: Sequence[str] | None = None) -> list[str]:
    """Returns the beliefs that no longer feed `name`, but still bear on `uses`, by default on anything."""
    uncertain = {each.owner for each in before.beliefs}
    lost = uncertain.intersection(before.ancestors([name])).difference(after.ancestors([name]))
    if uses is None:
        uses = list(after.uses.keys() - before.ancestors([name])) if lost else []
    used = set(after.ancestors([*uses, *(after.observed.uses if after.observed else ())]))
    for group in after.correlated:
        owners = {each.partition("[")[0] for each in group.names}
        used |= owners if owners & used else set()
    return sorted(lost & used)


def _value_text(plan: "Plan", name: str, value: float) -> str:
    return number_text(value, plan.target(name).unit)


def _agreeing(names: Sequence[str], singular: str, plural: str) -> str:
    return singular if len(names) == 1 and not names[0].startswith("the other rows") else plural
