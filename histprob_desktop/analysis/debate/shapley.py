"""Shares of a gap among the changes that make it: each change's effect, averaged over the orders of making them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import permutations

import numpy as np

from histprob_desktop.control import Control
from histprob_desktop.engine.results import Floats

EXACT_UP_TO = 6
_TRIALS = 240
"""About how many blends are tried where there are too many orders to take them all."""


@dataclass(frozen=True, eq=False)
class Shares:
    amounts: Floats
    """A row for each change and a column for each measure. Columns add up to the gap."""
    entangled: frozenset[int]
    """Changes that could not always be made by themselves."""
    exact: bool


def shapley(count: int, value: Callable[[frozenset[int]], Floats | None], control: Control) -> Shares:
    """`value` gives the measures with some of the changes made, or None if that blend cannot be run.

    It must give figures for none and for all. A change that cannot be made yet waits until it can, and changes that
    can only be made together split their effect equally.
    """
    exact = count <= EXACT_UP_TO
    orders = list(permutations(range(count)) if exact else _sampled_orders(count))
    expected = 2**count if exact else len(orders) * count

    @cache
    def tried(made: frozenset[int]) -> Floats | None:
        control.report(min(1, tried.cache_info().currsize / expected))
        return value(made)

    start = tried(frozenset())
    assert start is not None
    amounts, entangled = np.zeros((count, start.size)), set()
    for order in orders:
        made: frozenset[int] = frozenset()
        level, waiting = start, list[int]()
        for change in order:
            waiting.append(change)
            for step in ([change], waiting):
                if step and (reached := tried(made.union(step))) is not None:
                    amounts[step] += (reached - level) / len(step)
                    made, level = made.union(step), reached
                    waiting[:] = [other for other in waiting if other not in made]
            entangled.update(waiting)
    return Shares(amounts / len(orders), frozenset(entangled), exact)


def _sampled_orders(count: int) -> Iterator[Sequence[int]]:
    """An order and its reverse are together exact for whatever two changes do jointly."""
    generator = np.random.Generator(np.random.PCG64(count))
    for _ in range(max(1, _TRIALS // (2 * count))):
        order = np.argsort(generator.random(count)).tolist()
        yield order
        yield order[::-1]
