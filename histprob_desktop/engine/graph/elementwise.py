"""Operations that work on each element alone."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.nodes import Cell, Op, digest, element
from histprob_desktop.engine.graph.streams import Block


def quoted(value: float) -> str:
    """A scenario's value in a message."""
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"


def undefined() -> NDArray:
    """NaN, made so that it raises the floating-point flag that has a result looked at."""
    return np.asarray(np.sqrt(-1.0))


class Constant(Op):
    def __init__(self, value: Any, key: object = None) -> None:
        self.value = np.asarray(value)
        if key is None:
            text = self.value.dtype == object
            key = digest(repr(self.value.tolist()).encode() if text else self.value.tobytes())
        self.key = key

    def compute(self) -> NDArray:
        return self.value


class Apply(Op):
    """`cause` says why the result may be undefined, with {0}, {1} for the arguments."""

    absorbs = True

    def __init__(self, name: str, function: Callable[..., NDArray], cause: str = "", unchecked: bool = False) -> None:
        self.key, self._function, self._cause, self.unchecked = name, function, cause, unchecked
        self.fresh = isinstance(function, np.ufunc)
        self.in_place = function in (np.add, np.subtract, np.multiply, np.divide, np.log, np.exp, np.sqrt)

    def compute(self, *values: NDArray) -> NDArray:
        return self._function(*values)

    def bind(self, block: Block) -> Callable[..., NDArray]:
        return self._function

    def explain(self, values: Sequence[NDArray], cell: Cell) -> str:
        if not self._cause:
            return super().explain(values, cell)
        return self._cause.format(*(quoted(element(v, cell)) for v in values if np.asarray(v).dtype != object))


def require(name: str, holds: Callable[..., NDArray], cause: str) -> Apply:
    """Passes on its first input where `holds` of all its inputs, and is undefined elsewhere."""

    def guarded(*values: NDArray) -> NDArray:
        fine = holds(*values)
        return values[0] if np.all(fine) else np.where(fine, values[0], undefined())

    return Apply(name, guarded, cause)


def _test(name: str, function: Callable[..., NDArray]) -> Apply:
    return Apply(name, lambda *values: function(*values).astype(np.float64))


def _power(base: NDArray, exponent: NDArray) -> NDArray:
    # As a Python number, an exponent such as 2 or 0.5 takes NumPy's quick path.
    return np.asarray(base) ** (float(exponent) if np.ndim(exponent) == 0 else exponent)


ARITHMETIC = {
    "+": Apply("+", np.add),
    "-": Apply("-", np.subtract),
    "*": Apply("*", np.multiply),
    "/": Apply("/", np.divide, "{0} is divided by {1}. Keep the divisor away from 0, or cover that case with if(…)."),
    "^": Apply(
        "^",
        _power,
        "{0} to the power {1} has no value that can be worked with. A negative number needs a whole power, 0 needs a "
        "positive one, and the result must stay below 1e308.",
    ),
}
TESTS = {
    "<": _test("<", np.less),
    "<=": _test("<=", np.less_equal),
    ">": _test(">", np.greater),
    ">=": _test(">=", np.greater_equal),
    "==": _test("==", np.equal),
    "!=": _test("!=", np.not_equal),
    "and": _test("and", np.logical_and),
    "or": _test("or", np.logical_or),
    "not": _test("not", np.logical_not),
}
NEGATE = Apply("negate", np.negative)
EXP = Apply("exp", np.exp)


class Choose(Op):
    """`if`: the branch that is not taken may be undefined."""

    def compute(self, condition: NDArray, yes: NDArray, no: NDArray) -> NDArray:
        if condition.ndim == 0:
            return condition if condition != condition else yes if condition else no
        return np.where(condition != 0, yes, no)

    def mend(self, result: NDArray, values: Sequence[NDArray]) -> tuple[NDArray, bool]:
        return super().mend(result + 0 * values[0], values)

    def blame(self, values: Sequence[NDArray], cell: Cell) -> tuple[int, Cell]:
        condition = element(values[0], cell)
        return (0 if np.isnan(condition) else 1 if condition else 2), cell


class Interpolate(Op):
    """Inputs: x, then the dates, then as many values. Level beyond the ends.

    A line is the sum of its step, which is the value at the last date passed, and its rise since then.
    """

    absorbs = True
    scratch = 6

    def __init__(self, part: Literal["step", "rise", "line"], knots: list[float] | None) -> None:
        """`knots` are the dates, if they are fixed and in order."""
        self.key = self._part = part
        self._knots = knots

    def compute(self, x: NDArray, *points: NDArray) -> NDArray:
        dates, values = points[: len(points) // 2], points[len(points) // 2 :]
        if self._knots:
            if not x.ndim:
                return self._at(float(x), self._knots, values)
            passed = np.searchsorted(self._knots, x, side="right")
            crossed: Any = np.False_
        else:
            passed = np.asarray(sum((x >= date).astype(np.intp) for date in dates))
            crossed = sum(later < earlier for earlier, later in pairwise(dates))
        before, after = np.maximum(passed - 1, 0), np.minimum(passed, len(dates) - 1)
        result = _select(values, before)
        if self._part != "step":
            start = _select(dates, before)
            length = _select(dates, after) - start
            rise = (_select(values, after) - result) * ((x - start) / np.where(length > 0, length, np.inf))
            result = result + rise if self._part == "line" else rise
        return np.where(crossed, undefined(), result) if np.any(crossed) else result

    def _at(self, x: float, dates: list[float], values: Sequence[NDArray]) -> NDArray:
        """The usual case within a recurrence, where the general way would cost more than the arithmetic."""
        passed = bisect_right(dates, x)
        if self._part == "step" or passed in (0, len(dates)):
            return np.zeros(()) if self._part == "rise" else values[max(passed - 1, 0)]
        result = values[passed] - values[passed - 1]
        result *= (x - dates[passed - 1]) / (dates[passed] - dates[passed - 1])
        if self._part == "line":
            result += values[passed - 1]
        return result

    def explain(self, values: Sequence[NDArray], cell: Cell) -> str:
        dates = [element(value, cell) for value in values[1 : 1 + len(values) // 2]]
        for earlier, later in pairwise(dates):
            if later < earlier:
                return (
                    f"The points cross: {quoted(later)} comes after {quoted(earlier)}. "
                    "List them in rising order, and keep uncertain ones from overlapping."
                )
        return super().explain(values, cell)


def _select(options: Sequence[NDArray], index: NDArray) -> NDArray:
    if np.ndim(index) == 0:
        return options[int(index)]
    if all(np.ndim(option) == 0 for option in options):
        return np.array(options)[index]
    result = options[int(index.min())]
    for number in range(int(index.min()) + 1, int(index.max()) + 1):
        result = np.where(index == number, options[number], result)
    return result
