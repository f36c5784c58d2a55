"""Moves the parameters of beliefs while the beliefs keep their values: the centred parameterisation.

Normal scores are the non-centred one. Using both mixes well whether the data say much or little about each belief
(Yu and Meng 2011).
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs.distribution import Distribution
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.random_ops import Parametric, Variate
from histprob_desktop.engine.inference.chain_state import squared_norms
from histprob_desktop.engine.model_function import Coordinates, ModelFunction, random_ancestors
from histprob_desktop.engine.result_types import Floats


def _score(distribution: Distribution, x: NDArray) -> NDArray:
    return distribution.score(x)


def _log_density(distribution: Distribution, x: NDArray) -> NDArray:
    return distribution.log_density(x)


class Centring:
    """Holds the values of some beliefs, none of which feeds another's parameters."""

    def __init__(self, held: Sequence[Node], coordinates: Coordinates) -> None:
        self._held, self._coordinates = held, coordinates
        self._values = ModelFunction(held, coordinates=coordinates)
        self._operands = ModelFunction(list(dict.fromkeys(each for node in held for each in node.inputs[1:])))
        leaves = (coordinates.rows[leaf] for leaf in self._operands.coordinates.rows)
        self.parents = [row for rows in leaves for row in range(rows.start, rows.stop)]
        """The coordinates that their parameters depend on."""

    def cost(self, count: int) -> int:
        """Estimates the work of each of the methods below."""
        return self._values.cost(count)

    def values(self, scores: Floats) -> dict[Node, NDArray]:
        return self._values.run(self._coordinates.block(scores))

    def _apply(self, method: Callable[..., NDArray], parents: Floats, values: dict[Node, NDArray]) -> Iterator[Floats]:
        operands = self._operands.run(self._operands.coordinates.block(parents))
        for node in self._held:
            assert isinstance(node.op, Parametric)
            found = node.op.apply(method, values[node], *(operands[each] for each in node.inputs[1:]))
            yield node.flat(found, parents.shape[1])

    def log_density(self, parents: Floats, values: dict[Node, NDArray]) -> Floats:
        """Returns the joint log density of the parents' scores and the held values, up to a constant."""
        return sum(each.sum(0) for each in self._apply(_log_density, parents, values)) - squared_norms(parents) / 2

    def rescored(self, scores: Floats, parents: Floats, values: dict[Node, NDArray]) -> Floats:
        """Returns `scores` with these parents, and with the scores that then give the held values."""
        scores = scores.copy()
        scores[self.parents] = parents
        for node, own in zip(self._held, self._apply(_score, parents, values), strict=True):
            source = node.inputs[0].op
            assert isinstance(source, Variate)
            scores[self._coordinates.rows[source.leaf]] = own
        return scores


def centrings(outputs: Sequence[Node], coordinates: Coordinates, scores: Floats) -> list[Centring]:
    """Returns one centring for each level of the hierarchy behind `outputs`. `scores` are some typical states."""
    depth: dict[Node, int] = {}
    candidates = []
    for node in random_ancestors(outputs):
        inputs = [each for member in (node.loop.nodes if node.loop else [node]) for each in member.inputs]
        depth[node] = max((depth.get(each, 0) for each in inputs), default=0)
        own = isinstance(node.op, Parametric) and isinstance(node.op.source, Variate) and not node.loop
        if own and node.axes == node.inputs[0].axes and any(each.random for each in node.inputs[1:]):
            depth[node] += 1
            candidates.append(node)
    needed = dict.fromkeys(each for node in candidates for each in (node, *node.inputs))
    values = ModelFunction(list(needed)).run(coordinates.block(scores))
    levels = defaultdict(list)
    for node in candidates:
        assert isinstance(node.op, Parametric)
        own_scores, *operands = (values[each] for each in node.inputs)
        # A value with a mass of its own does not give back its score, and cannot be held.
        errors = np.abs(node.op.apply(_score, values[node], *operands) - own_scores)
        if np.any(errors < 1e-3) and not np.any(errors > 1e-3):
            levels[depth[node]].append(node)
    return [Centring(held, coordinates) for _, held in sorted(levels.items())]
