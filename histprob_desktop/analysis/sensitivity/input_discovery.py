"""Finds the inputs of a result: the beliefs that reach it by formula, correlation or observation."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from histprob_desktop.engine.model_function import random_ancestors
from histprob_desktop.engine.pick_freeze_evaluation import Node, average, own_nodes
from histprob_desktop.engine.plan import Belief, Plan, Target, strongly_connected_components
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import Place, Span, UserError

_LONGEST_CALL = 40


@dataclass(frozen=True, eq=False)
class ModelInput:
    """Stands for one distribution call, or all those in one column."""

    name: str
    beliefs: tuple[Belief, ...]
    value: Node
    unit: str
    place: Place
    span: Span | None
    label: str = ""
    """The label of its variable or column, if it is all of that."""

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(node for belief in self.beliefs for node in own_nodes(belief))

    @property
    def single(self) -> bool:
        """Whether it is one number in each scenario."""
        return len(self.nodes) == 1 and not self.nodes[0].axes

    @property
    def nested(self) -> bool:
        """Whether it has uncertain parameters, which are inputs of their own."""
        return any(own_nodes(belief) != (belief.node,) for belief in self.beliefs)

    @property
    def phrase(self) -> str:
        """Returns its name for sentences, where the name alone would be taken for the whole formula."""
        belief = self.beliefs[0]
        return (
            f"the belief in {self.name}" if self.span and self.name == belief.name and not belief.whole else self.name
        )

    @cached_property
    def shown(self) -> Node:
        """Returns the node that stands for it in charts: its value, or the average of its values."""
        return average(self.value)


def input_titles(inputs: Sequence[ModelInput]) -> list[str]:
    """Returns each input's label, or its name if the label is empty or shared."""
    labels = [each.label for each in inputs]
    return [each.label if each.label and labels.count(each.label) == 1 else each.phrase for each in inputs]


def input_sets(plan: Plan, target: Target) -> list[list[ModelInput]]:
    """Returns the target's inputs in sets that are independent of each other before any observation."""
    reached = set(random_ancestors([target.node]))
    if any(node.op.random and node.site.stream == ("formula", target.name) for node in reached):
        raise UserError(f"{target.name} states a belief of its own. Make it a variable, and choose that.")
    sets = _correlated(plan, _inputs(plan))
    set_of = {node: number for number, members in enumerate(sets) for each in members for node in each.nodes}
    parts = [reached, *(random_ancestors([node]) for node in (plan.observed.node.inputs if plan.observed else ()))]
    linked, *waiting = ({set_of[node] for node in part if node in set_of} for part in parts)
    while joining := [each for each in waiting if each & linked]:
        waiting = [each for each in waiting if not each & linked]
        linked = linked.union(*joining)
    return [sets[number] for number in sorted(linked)]


def _inputs(plan: Plan) -> list[ModelInput]:
    # A call in a circle is compiled more than once, and the last is the one in use.
    sound = [each for each in plan.beliefs if each.owner not in plan.blocked]
    latest = {(each.place, each.span): each for each in sound if not each.dates}
    formulas: dict[object, list[Belief]] = defaultdict(list)
    for belief in latest.values():
        formulas[belief.owner if belief.place[0] == "tables" else belief.place].append(belief)
    inputs: dict[str, ModelInput] = {}
    for beliefs in formulas.values():
        first = beliefs[0]
        owner = plan.targets.get(normalise_name(first.owner))
        if first.place[0] == "tables" and owner:
            value = first.node if len(beliefs) == 1 and not first.node.axes else owner.node
            inputs[first.owner] = ModelInput(
                first.owner, tuple(beliefs), value, owner.unit, first.place, None, owner.label
            )
            continue
        for belief in sorted(beliefs, key=lambda each: each.span):
            stem = belief.name if belief.whole or len(beliefs) == 1 else _call_name(belief)
            name = next(each for n in count(1) if (each := stem if n == 1 else f"{stem} ({n})") not in inputs)
            unit, label = (owner.unit, owner.label) if owner and belief.whole else ("", "")
            inputs[name] = ModelInput(name, (belief,), belief.node, unit, belief.place, belief.span, label)
    for dates in {each.node: each for each in reversed(sound) if each.dates}.values():
        inputs[dates.name] = ModelInput(dates.name, (dates,), dates.dates or dates.node, "", dates.place, None)
    return list(inputs.values())


def _call_name(belief: Belief) -> str:
    call = " ".join(belief.text.split())
    return f"{belief.name}: {call if len(call) <= _LONGEST_CALL else call[: _LONGEST_CALL - 2] + '…)'}"


def _correlated(plan: Plan, inputs: Sequence[ModelInput]) -> list[list[ModelInput]]:
    holding = {belief.name: each for each in inputs for belief in each.beliefs}
    partners: dict[ModelInput, list[ModelInput]] = defaultdict(list)
    for group in plan.correlated:
        for name, row in zip(group.names, np.abs(group.matrix) > 1e-6, strict=True):
            if name in holding:
                names = (group.names[index] for index in np.flatnonzero(row))
                partners[holding[name]] += [holding[other] for other in names if other in holding]
    return list(strongly_connected_components(inputs, partners.__getitem__))
