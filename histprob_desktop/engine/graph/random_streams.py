"""Random numbers, keyed by belief and by position in the run, so that no cut into blocks or threads changes them."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.result_types import Floats

CUBE = 1000
"""Scenarios in one Latin hypercube. A run is a series of independent ones."""
SMALLEST_BLOCK = 10
MOST_STRATIFIED_ROWS = 10_000
"""A call with more draws than this in each scenario is sampled at random, so that a block can be less than a cube."""
JITTER_STEPS = 65536
_POOL = 256
_AT_ONCE = 250_000
_BELOW_ONE = np.float32(1 - 2.0**-24)

Stream = tuple[str | int, ...]
Leaf = tuple[Stream, int]
"""Identifies the random numbers of one leaf of the graph: its stream, and how many it takes in each scenario."""
_local = threading.local()


@dataclass(frozen=True)
class Block:
    """Identifies the scenarios from `start` up to `stop` of one run."""

    seed: int
    start: int
    stop: int
    cube: int = CUBE
    latin: bool = True
    point: bool = False
    """One scenario, with each belief at its most likely value."""
    check: Callable[[], None] = lambda: None
    """Raises if the run has been cancelled."""
    scores: Callable[[Leaf], Floats | None] = lambda _: None
    """Returns a leaf's normal scores as (cells, scenarios), where they are given and not drawn from the seed."""

    def __len__(self) -> int:
        return self.stop - self.start

    def units(self, size: int) -> range:
        """Returns the numbers of the stretches of `size` scenarios that this block touches."""
        return range(self.start // size, -(-self.stop // size))

    def cut(self, values: Floats, size: int) -> Floats:
        """Returns this block's part of `values`, which cover `units(size)`."""
        skip = self.start % size
        return values[..., skip : skip + len(self)]


POINT = Block(0, 0, 1, point=True)


def cube_size(draws: int) -> int:
    """Returns the size of a hypercube, which is smaller in short runs since sampling errors need at least ten."""
    return CUBE if draws >= 10 * CUBE else CUBE // 10


def bit_generator(seed: int, stream: Stream, skip: int = 0) -> np.random.PCG64DXSM:
    """Returns this thread's generator, set to `skip` words into the stream. It is valid until the next call."""
    if not hasattr(_local, "generator"):
        _local.generator = np.random.PCG64DXSM(0)
    digest = blake2b(repr((seed, stream)).encode(), digest_size=32).digest()
    state = {"state": int.from_bytes(digest[:16], "little"), "inc": int.from_bytes(digest[16:], "little") | 1}
    _local.generator.state = {"bit_generator": "PCG64DXSM", "state": state, "has_uint32": 0, "uinteger": 0}
    return _local.generator.advance(skip)


def open_unit(words: NDArray[np.uint64]) -> Floats:
    """Turns random words into uniform numbers that are never exactly 0 or 1."""
    return ((words >> np.uint64(12)).view(np.int64) + 0.5) * 2.0**-52


@cache
def _shuffles(size: int) -> tuple[NDArray[np.uint16], NDArray[np.uint16], NDArray[np.intp]]:
    """Returns stored permutations, each written twice so that a rotation is a window, the windows, and their starts."""
    orders = np.argsort(np.random.PCG64DXSM(size).random_raw((_POOL, size)), axis=1).astype(np.uint16)
    flat = np.tile(orders, 2).ravel()
    starts = (np.arange(_POOL)[:, None] * 2 * size + np.arange(size)).ravel()
    return flat, np.lib.stride_tricks.sliding_window_view(flat, size), starts


class LatinHypercubes:
    """Some hypercubes of one belief: a line for each, in stratum order.

    A line's shuffle is the composition of two of 256,000 stored permutations. That is quicker than shuffling afresh,
    and two lines share one with a chance of 1 in 65,000 million.
    """

    def __init__(self, words: NDArray[np.uint64], size: int) -> None:
        self._words, self._size = words, size
        self.jitter = words[:, 2:].view(np.uint16)
        """Where in its stratum each draw falls, in `JITTER_STEPS`."""

    def uniforms(self, strata: NDArray[np.intp] | None = None) -> Floats:
        within = (self.jitter if strata is None else self.jitter[:, strata]).astype(np.float64)
        within += open_unit(self._words[:, 1:2])
        within += (np.arange(self._size) if strata is None else strata) * float(JITTER_STEPS)
        within *= (1 - 2.0**-52) / (JITTER_STEPS * self._size)
        return within

    def shuffle(self, values: Floats, out: Floats) -> None:
        flat, windows, starts = _shuffles(self._size)
        chosen = starts[self._words[:, :1].view(np.uint32) % len(starts)]
        order = windows[chosen[:, 0]] + chosen[:, 1:]
        np.add(flat.take(order, mode="wrap"), np.arange(0, values.size, self._size)[:, None], out=order)
        values.take(order, mode="wrap", out=out)


def stratified(block: Block, rows: int) -> bool:
    return block.latin and rows <= MOST_STRATIFIED_ROWS


def latin_sample(block: Block, stream: Stream, rows: int, values: Callable[[LatinHypercubes], Floats]) -> Floats:
    """Returns `values` of the hypercubes that the block touches, shuffled, as (rows, scenarios)."""
    cubes, width = block.units(block.cube), block.cube // 4 + 2
    words = bit_generator(block.seed, stream, cubes.start * rows * width).random_raw((len(cubes), rows, width))
    words = words.transpose(1, 0, 2).reshape(-1, width)
    lines, step = np.empty((len(words), block.cube)), _AT_ONCE // block.cube
    for start in range(0, len(words), step):
        some = LatinHypercubes(words[start : start + step], block.cube)
        some.shuffle(values(some), lines[start : start + step])
    return block.cut(lines.reshape(rows, -1), block.cube)


def uniforms(block: Block, stream: Stream, rows: int) -> Floats:
    """Returns uniform numbers, shaped (rows, scenarios)."""
    if stratified(block, rows):
        return latin_sample(block, stream, rows, LatinHypercubes.uniforms)
    words = bit_generator(block.seed, stream, block.start * rows).random_raw((len(block), rows))
    return np.ascontiguousarray(open_unit(words).T)


def scenario_keys(block: Block, stream: Stream) -> Floats:
    """Returns a random whole number from 1 to 2³² for each scenario, which stands for all of a lazy leaf's cells."""
    return (bit_generator(block.seed, stream, block.start).random_raw(len(block)) >> np.uint64(32)) + 1.0


def salts(*numbers: NDArray) -> NDArray[np.uint32]:
    """Returns a word that looks random for each combination of whole numbers, by MurmurHash3's finaliser."""
    words = np.zeros(np.broadcast_shapes(*map(np.shape, numbers)), np.uint32)
    for each in numbers:
        words += each.astype(np.int64).astype(np.uint32) + np.uint32(1)
        for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
            words ^= words >> shift
            words *= np.uint32(factor)
    return words


def hashed_uniforms(keys: NDArray[np.uint32], salt: NDArray[np.uint32]) -> NDArray[np.float32]:
    """Returns uniform numbers, never 0 or 1, that are as good as independent for different keys or `salts`."""
    words = keys ^ salt
    words *= np.uint32(0x85EBCA6B)
    words ^= words >> 15
    words *= np.uint32(0xC2B2AE35)
    words >>= 9
    words |= 0x3F800000  # The exponent of numbers from 1 to 2.
    return np.subtract(words.view(np.float32), _BELOW_ONE, out=words.view(np.float32))


def lazy_uniforms(values: NDArray, salt: NDArray[np.uint32]) -> NDArray[np.float32]:
    """Turns a lazy leaf's values into uniform numbers of single precision. `salt` is `salts` of the cells' numbers."""
    if values.flat[0] >= 1:
        return hashed_uniforms((values - 1).astype(np.uint32), salt)
    rounded = np.clip(values.astype(np.float32), 1 - _BELOW_ONE, _BELOW_ONE)
    return np.broadcast_to(rounded, np.broadcast_shapes(values.shape, salt.shape)).copy()
