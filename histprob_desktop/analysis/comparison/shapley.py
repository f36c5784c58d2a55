"""Computes Shapley values: each change's effect on a result, averaged over the orders of making the changes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import permutations

import numpy as np

from histprob_desktop.engine.result_types import Floats
from histprob_desktop.task_context import TaskContext

EXACT_UP_TO = 6
_TRIALS = 240
"""About how many blends are tried where there are too many orders to take them all."""
NEGLIGIBLE_SHARE = 1 / 200
"""An amount below this share of the largest, or below half the sampling error, is not worth showing."""


@dataclass(frozen=True, eq=False)
class ShapleyValues:
    """Holds each change's contribution to the gap between two results."""

    amounts: Floats
    """A row for each change and a column for each measure. Columns add up to the gap."""
    entangled: frozenset[int]
    """Changes that could not always be made by themselves."""
    exact: bool


def shapley(
    count: int, value: Callable[[frozenset[int]], Floats | None], control: TaskContext, noise: Floats | float = 0
) -> ShapleyValues:
    """`value` gives the measures with some of the changes made, or None if that blend cannot be run.

    It must give figures for none and for all. A change that cannot be made yet waits until it can, and changes that
    can only be made together split their effect equally. `noise` is each measure's sampling error.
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
    found, entangled = np.zeros((len(orders), count, start.size)), set()
    for done, (order, amounts) in enumerate(zip(orders, found, strict=True), 1):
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
        if not exact and done >= 6 and done % 2 == 0 and _agree(found[:done], noise):
            break
    return ShapleyValues(found[:done].mean(axis=0), frozenset(entangled), exact)


def _agree(orders: Floats, noise: Floats | float) -> bool:
    """Whether more pairs of orders would change nothing that is shown.

    A few pairs can agree by luck about what three changes do jointly, but that always parts an order from its reverse.
    """
    forwards, backwards = orders[::2], orders[1::2]
    unseen = np.maximum(NEGLIGIBLE_SHARE * abs(orders.mean(axis=0)).max(axis=0), noise / 2)
    error = np.std((forwards + backwards) / 2, axis=0, ddof=1) / np.sqrt(len(forwards))
    return bool(np.all(error <= unseen) and np.all(abs(forwards - backwards) <= 20 * unseen))


def _sampled_orders(count: int) -> Iterator[Sequence[int]]:
    """Yields antithetic pairs of orders, which are together exact for whatever two changes do jointly."""
    generator = np.random.Generator(np.random.PCG64(count))
    for _ in range(max(1, _TRIALS // (2 * count))):
        order = np.argsort(generator.random(count)).tolist()
        yield order
        yield order[::-1]
