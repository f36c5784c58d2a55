"""Looks far into each belief's tails, for a rare event that explains the observations but that no scenario drew."""

from dataclasses import dataclass

import numpy as np

from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.model_function import ModelFunction
from histprob_desktop.engine.result_types import Floats

_STRETCH = 3.0
_MOST_STATES = 1000
_MOST_VALUES = 200_000


@dataclass(frozen=True, eq=False)
class TailProbe:
    """Holds an importance sample in which each state has one coordinate drawn from a much wider normal."""

    log_likelihoods: Floats
    log_weights: Floats

    @classmethod
    def of(cls, log_likelihood: Node, rng: np.random.Generator) -> "TailProbe":
        function = ModelFunction([log_likelihood])
        size = function.coordinates.size
        count = int(np.clip(_MOST_VALUES // max(size, function.width), 10, _MOST_STATES))
        scores = rng.standard_normal((size, count))
        scores[rng.integers(size, size=count), np.arange(count)] *= _STRETCH
        widening = np.exp(np.minimum(np.square(scores) * (1 - _STRETCH**-2) / 2, 700)).mean(0) / _STRETCH
        return cls(function(scores)[0][0], -np.log(widening * count))

    def finds_more(self, best: float, log_evidence: float) -> bool:
        """Says whether states far likelier than the `best` scenario would add a twentieth to the evidence."""
        beyond = (self.log_likelihoods + self.log_weights)[self.log_likelihoods > best + 1]
        return bool(np.logaddexp.reduce(beyond) > log_evidence - 3)
