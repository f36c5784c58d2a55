"""The scenarios that a request runs over once its observations are applied."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.random_ops import Source
from histprob_desktop.engine.graph.random_streams import Leaf
from histprob_desktop.engine.graph.traversal import strongly_connected_components
from histprob_desktop.engine.result_types import Inference
from histprob_desktop.engine.running.node_evaluation import Evaluation
from histprob_desktop.problems import Problem


class ConditioningError(Exception):
    """The observations cannot be applied."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class UndefinedObservation(Exception):
    """The likelihood is undefined in some scenarios of this evaluation."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation


class Ancestry(NamedTuple):
    """Says what lies behind a node."""

    observed: bool
    """Whether it shares a random leaf with the observations."""
    free: bool
    """Whether it has a random leaf that they do not reach."""
    widest: int
    """The most cells of any node on the way."""


class Reach:
    """Finds out which nodes the observations reach."""

    def __init__(self, observed: Collection[Leaf]) -> None:
        self._observed = observed
        self._known: dict[Node, Ancestry] = {}

    def of(self, node: Node) -> Ancestry:
        known = self._known
        for group in strongly_connected_components([node], self._unknown_inputs):
            if group[0] not in known:
                behind = [known[each] for member in group for each in member.inputs if each in known]
                for member in group:
                    leaf = member.op.leaf if isinstance(member.op, Source) else None
                    seen = leaf in self._observed
                    behind.append(Ancestry(seen, leaf is not None and not seen, member.cells * member.random))
                known |= dict.fromkeys(group, Ancestry(*map(max, zip(*behind, strict=True))))
        return known[node]

    def _unknown_inputs(self, node: Node) -> tuple[Node, ...]:
        return node.inputs if node.random and node not in self._known else ()


@dataclass(frozen=True, eq=False)
class Conditioned:
    """Holds the evaluations that serve a request."""

    prior: Evaluation
    """For what no observation reaches, which keeps its own draws."""
    whole: Evaluation
    """For any nodes together, paired by scenario."""
    stored: Evaluation | None = None
    """One round of a sampled posterior, for what depends on nothing else: more scenarios would only repeat it."""
    reach: Reach | None = None
    inference: Inference | None = None

    def is_revised(self, node: Node) -> bool:
        return self.reach is not None and self.reach.of(node).observed

    def for_summary(self, node: Node) -> Evaluation:
        if self.reach is None or not self.is_revised(node):
            return self.prior
        return self.whole if self.stored is None or self.reach.of(node).free else self.stored
