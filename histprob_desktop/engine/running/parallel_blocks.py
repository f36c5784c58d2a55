"""Cutting a run into blocks, and working through them on all cores."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import TypeVar

import numpy as np

from histprob_desktop.document.model import Settings
from histprob_desktop.engine.graph.random_streams import SMALLEST_BLOCK, Block, cube_size
from histprob_desktop.task_context import TaskContext

T = TypeVar("T")
U = TypeVar("U")

LONGEST_BLOCK = 250_000
"""Long steps let threads share the interpreter's lock."""
_CACHED_VALUES = 2_000_000
"""A block is cut to hold no more, down to `_SHORT_BLOCK` scenarios, so that it stays in the processor's cache."""
_SHORT_BLOCK = 100_000
WORTH_A_THREAD = 50_000
"""Steps on fewer values than this lose more to the interpreter's lock than they gain from a second thread."""
BLOCK_BYTES = 64 << 20
ALL_BLOCKS_BYTES = 640 << 20


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(os.environ.get("HISTPROB_THREADS") or min(cores, 8))


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, "histprob-engine")


@cache
def keep_freed_memory() -> None:
    """Frees one large array, after which glibc reuses smaller ones instead of asking the system each time."""
    np.empty(30 << 20, np.uint8)


@cache
def single_threaded_blas() -> None:
    """Limits BLAS to one thread, since its threads would compete with ours."""
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, "blas")


def ordered_map(
    work: Callable[[T], U], items: list[T], control: TaskContext, threads: int | None = None
) -> Iterator[U]:
    """Yields `work` of each item in order, on several threads, with only a few results waiting at any time."""
    threads = min(threads or thread_count(), thread_count(), len(items))
    remaining = iter(items)
    pending: deque[Future[U]] = deque()
    try:
        for done in range(len(items)):
            control.report(done / len(items))
            if threads == 1:
                yield work(next(remaining))
                continue
            pending.extend(_pool(threads).submit(work, item) for item in islice(remaining, threads + 1 - len(pending)))
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
        wait(pending)


@dataclass(frozen=True)
class Scenarios:
    """The first `count` scenarios of a run, drawn from the seed. `StoredScenarios` holds a posterior's instead."""

    seed: int
    count: int
    cube: int
    latin: bool

    @classmethod
    def of(cls, settings: Settings, first: int | None = None) -> "Scenarios":
        count = min(first or settings.draws, settings.draws)
        return cls(settings.seed, count, cube_size(settings.draws), settings.sampling == "latin")

    @property
    def key(self) -> tuple:
        """Identifies these scenarios in a cache."""
        return self.seed, self.count, self.cube, self.latin

    def block(self, start: int, stop: int, control: TaskContext) -> Block:
        return Block(self.seed, start, min(stop, self.count), self.cube, self.latin, check=control.check)

    def cut(self, cells: int, control: TaskContext, width: int = 1) -> tuple[list[Block], int]:
        """Blocks for a program that needs `cells` values for each scenario, and how many to run at once.

        `width` is how many of them its largest step works on.
        """
        threads, room = thread_count(), BLOCK_BYTES // (8 * cells)
        # Part of a cube costs nearly as much to draw as all of it, so a whole one may take more room.
        if 4 * room >= self.cube:
            longest = max(1, min(LONGEST_BLOCK, max(_SHORT_BLOCK, _CACHED_VALUES // cells), room))
            rounds = -(-self.count // (longest * threads))
            size = (
                -(-max(self.count // (rounds * threads), min(longest, -(-WORTH_A_THREAD // width))) // self.cube)
                * self.cube
            )
        else:
            parts = range(SMALLEST_BLOCK, max(room, SMALLEST_BLOCK) + 1, SMALLEST_BLOCK)
            size = max(part for part in parts if self.cube % part == 0)
        blocks = [self.block(start, start + size, control) for start in range(0, self.count, size)]
        return blocks, max(1, ALL_BLOCKS_BYTES // (8 * cells * size))
