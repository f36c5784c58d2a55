"""Gives each value of a model a column of scenarios, or a cell if it is fixed, and writes its Excel formula."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Literal

from histprob_desktop.engine.graph.axis_ops import (
    Assemble,
    At,
    Cumulative,
    ForwardReference,
    Previous,
    Rearranged,
    Reduce,
    Take,
)
from histprob_desktop.engine.graph.elementwise_ops import Apply, Choose, Constant, Interpolate, Selection
from histprob_desktop.engine.graph.nodes import Axes, Cell, Node, element
from histprob_desktop.engine.graph.order_statistics import SortedLines
from histprob_desktop.engine.graph.traversal import topological_order
from histprob_desktop.engine.plan import Plan, Target
from histprob_desktop.engine.spreadsheet import excel_formulas
from histprob_desktop.engine.spreadsheet.excel_formulas import SheetTerm
from histprob_desktop.language.number_formatting import column_letters

ROW = "#"
"""Stands in a formula for the number of its own row."""
FIXED_SHEET, FIXED_COLUMN = "Fixed", "B"
_MOST_FIXED_CELLS = 20_000
# Excel takes 64 levels of functions, 255 arguments and 8,192 characters.
_DEEPEST, _MOST_POINTS, _MOST_ARGUMENTS, _LONGEST = 15, 24, 250, 6000


@dataclass(eq=False)
class SheetValue:
    """Stands for one element of a node. `position` counts columns of scenarios, or rows of fixed values, from 0."""

    node: Node
    cell: Cell
    position: int
    target: Target | None
    """None for a step of a formula."""
    kind: Literal["formula", "belief", "fixed", "values"] = "formula"
    """It is "values" where Excel cannot work it out."""
    formula: str = ""

    @property
    def index(self) -> int:
        """Returns its place among the node's cells."""
        index = 0
        for axis in self.node.axes:
            index = index * axis.size + self.cell[axis.slot]
        return index

    @property
    def pick(self) -> str:
        """Returns the text that picks it from its node, such as "[212 CE]"."""
        places = [axis.dimension.literal(self.cell[axis.slot]) for axis in self.node.axes]
        return f"[{', '.join(places)}]" * bool(places)

    @property
    def address(self) -> str:
        if self.node.random:
            return column_letters(self.position) + ROW
        return f"{FIXED_SHEET}!${FIXED_COLUMN}${self.position + 2}"


class _Inexpressible(Exception):
    """Raised where Excel has no formula for a node."""


class Translation:
    """Lays out `targets` and all that they depend on. A quantity with more than `most_cells` values is left out."""

    def __init__(self, plan: Plan, targets: Sequence[Target], most_cells: int) -> None:
        self.columns: list[SheetValue] = []
        self.fixed: list[SheetValue] = []
        self.left_out: dict[str, None] = {}
        self._plan, self._most_cells = plan, most_cells
        numbers = [each for each in plan.targets.values() if each.node.kind not in ("text", "date")]
        # Of two names for one node, the first to be compiled is its own.
        self._names = {each.node: each for each in reversed([*numbers, *targets])}
        self._beliefs = {belief.node for belief in plan.beliefs}
        nodes = topological_order((each.node for each in targets), _written_inputs)
        self._users = Counter(each for node in nodes for each in _written_inputs(node))
        self._literal: set[Node] = set()
        """The fixed nodes that depend on no named number."""
        for node in nodes:
            if not node.random and all(each in self._literal and each not in self._names for each in node.inputs):
                self._literal.add(node)
        self._placed: dict[tuple, SheetValue] = {}
        self._waiting: deque[SheetValue] = deque()
        self._frozen: set[Node] = set()
        for target in targets:
            self._place_target(target)
        while self._waiting:
            self._write(self._waiting.popleft())

    def partly_live(self) -> set[Node]:
        """Returns the nodes that also went into beliefs or other plain values, which do not follow a change."""
        frozen = set(self._frozen)
        named = {each.name: each.node for each in self._plan.targets.values()}
        for target in dict.fromkeys(each.target for each in (*self.columns, *self.fixed) if each.target):
            # The compiler works some in itself, such as the dates of an interpolation.
            used = {named[name] for name in self._plan.uses.get(target.name, ()) if name in named}
            if used := {node for node in used if not node.random}:
                frozen |= used.difference(topological_order([target.node], _written_inputs))
        return set(topological_order(frozen, _written_inputs))

    def _fits(self, node: Node) -> bool:
        return node.cells <= (self._most_cells if node.random else _MOST_FIXED_CELLS)

    def _place_target(self, target: Target) -> None:
        node = target.node
        if not self._fits(node):
            self.left_out[target.name] = None
            return
        for cell in _cells(node.axes, {}):
            if target is self._names[node]:
                self._place(node, cell, target)
            else:
                original = self._reference(node, cell)
                self._append(node, cell, target).formula = original.text

    def _append(self, node: Node, cell: Cell, target: Target | None) -> SheetValue:
        values = self.columns if node.random else self.fixed
        values.append(SheetValue(node, cell, len(values), target))
        return values[-1]

    def _place(self, node: Node, cell: Cell, target: Target | None = None) -> SheetValue:
        if (key := _key(node, cell)) not in self._placed:
            self._placed[key] = self._append(node, {axis.slot: cell[axis.slot] for axis in node.axes}, target)
            self._waiting.append(self._placed[key])
        return self._placed[key]

    def _home(self, node: Node, cell: Cell) -> SheetValue:
        """Returns the column or cell of an element. A named quantity is placed whole, so that it forms a range."""
        if node in self._names and _key(node, cell) not in self._placed:
            self._place_target(self._names[node])
        return self._place(node, cell)

    def _reference(self, node: Node, cell: Cell) -> SheetTerm:
        node, cell = self._source(node, cell)
        if node in self._literal and node not in self._names:
            return SheetTerm.of(element(node.value, cell))
        return SheetTerm(self._home(node, cell).address)

    def _source(self, node: Node, cell: Cell) -> tuple[Node, Cell]:
        """Follows the operations that only pass a value on, as far as a named quantity."""
        while node not in self._names and (passed := self._passed_on(node, cell)):
            node, cell = passed
        return node, cell

    def _passed_on(self, node: Node, cell: Cell) -> tuple[Node, Cell] | None:
        op, inputs = node.op, node.inputs
        if node in self._beliefs:
            return None
        if isinstance(op, ForwardReference | Rearranged) or (isinstance(op, Apply) and op.key in excel_formulas.GUARDS):
            return inputs[0], cell
        if isinstance(op, At):
            return inputs[0], {**cell, op.axis.slot: op.index}
        if isinstance(op, Assemble):
            return inputs[op.blame((), cell)[0]], cell
        if isinstance(op, Selection) and inputs[0] in self._literal and inputs[0] not in self._names:
            selector = inputs[0].value.dtype.type(element(inputs[0].value, cell))
            return (inputs[int(op.chosen(selector))], cell) if selector == selector else None
        if isinstance(op, Take | Previous) and not inputs[1].random and (number := element(inputs[1].value, cell)) >= 0:
            self._frozen.add(inputs[1])
            index = int(number if isinstance(op, Take) else cell[op.axis.slot] - number)
            return (inputs[0], {**cell, op.axis.slot: index}) if index >= 0 else (inputs[2], cell)
        return None

    def _write(self, value: SheetValue) -> None:
        node, cell = value.node, value.cell
        if passed := self._passed_on(node, cell):
            node, cell = self._source(*passed)
            constant = value.node.random and not node.random
            if constant or node in self._names or _key(node, cell) in self._placed:
                value.formula = self._reference(node, cell).text
                return
            self._placed[_key(node, cell)] = value
        if node in self._literal or node in self._beliefs:
            value.kind = "belief" if node.random else "fixed"
            self._frozen.update(node.inputs)
            return
        try:
            if value.target is None and node in self._names:
                raise _Inexpressible
            value.formula = self._operation(node, cell, 0).number()
        except _Inexpressible:
            value.kind = "values"
            self._frozen.update(node.inputs)

    def _term(self, node: Node, cell: Cell, depth: int, user: Node | None = None) -> SheetTerm:
        """Returns an element's formula, or a reference to it if it is named, shared, deep or inexpressible."""
        source, at = self._source(node, cell)
        apart = source in self._names or source in self._beliefs or source in self._literal
        # One that is reached along an axis may lead back through every earlier position.
        if not (apart or self._users[source] > 1 or depth > _DEEPEST or (source is not node and source.loop)):
            try:
                return self._operation(source, at, depth + 1)
            except _Inexpressible:
                # The parts of one call, such as a tally's, mean nothing apart.
                if user and source.span and (user.site, user.span) == (source.site, source.span):
                    raise
        return self._reference(source, at)

    def _operation(self, node: Node, cell: Cell, depth: int) -> SheetTerm:
        made = self._along_axis(node, cell, depth) if node.op.mixed_axes else self._elementwise(node, cell, depth)
        if len(made.text) > _LONGEST:
            raise _Inexpressible
        return made

    def _elementwise(self, node: Node, cell: Cell, depth: int) -> SheetTerm:
        op, key, inputs = node.op, str(node.op.key), node.inputs

        def operands() -> list[SheetTerm]:
            return [self._term(each, cell, depth, node) for each in inputs]

        if isinstance(op, Choose):
            condition, yes, no = operands()
            return SheetTerm(f"IF({condition.text},{yes.number()},{no.number()})")
        if isinstance(op, Interpolate) and len(inputs) <= 2 * _MOST_POINTS + 1:
            x, *points = (self._reference(each, cell) for each in inputs)
            return excel_formulas.interpolation(key, x, points[: len(points) // 2], points[len(points) // 2 :])
        if isinstance(op, Apply) and key in excel_formulas.OPERATORS:
            return excel_formulas.operation(key, *operands())
        if isinstance(op, Apply) and key in excel_formulas.CONNECTIVES:
            return SheetTerm(
                f"{excel_formulas.CONNECTIVES[key]}({','.join(each.text for each in operands())})", logical=True
            )
        if isinstance(op, Apply) and key in excel_formulas.TEMPLATES:
            repeats = excel_formulas.TEMPLATES[key].count("{0}") > 1
            return excel_formulas.filled(
                excel_formulas.TEMPLATES[key], [self._reference(inputs[0], cell)] if repeats else operands()
            )
        raise _Inexpressible

    def _along_axis(self, node: Node, cell: Cell, depth: int) -> SheetTerm:
        op, (values, *others) = node.op, node.inputs or (node,)
        line, name = _cells(op.mixed_axes, cell), op.key[0] if isinstance(op.key, tuple) else ""
        if isinstance(op, Constant) or not self._fits(values):
            raise _Inexpressible
        if isinstance(op, Reduce) and name in excel_formulas.REDUCTIONS:
            function, neutral = excel_formulas.REDUCTIONS[name]
            return SheetTerm(f"{function}({self._arguments(values, line, neutral)})")
        if isinstance(op, Cumulative):
            so_far = (each for each in line if each[op.axis.slot] <= cell[op.axis.slot])
            return SheetTerm(f"SUM({self._arguments(values, so_far, 0)})")
        if isinstance(op, Take):
            return SheetTerm(f"INDEX({self._range(values, line)},{self._term(others[0], cell, depth).number()}+1)")
        unmasked = isinstance(op, SortedLines) and isinstance(others[0].op, Constant) and (others[0].value == 1).all()
        if isinstance(op, SortedLines) and unmasked and name == "quantile":
            return SheetTerm(f"PERCENTILE({self._range(values, line)},{self._term(others[1], cell, depth).number()})")
        if isinstance(op, SortedLines) and unmasked and name == "rank":
            return SheetTerm(f"_xlfn.RANK.AVG({self._reference(values, cell).text},{self._range(values, line)},1)")
        raise _Inexpressible

    def _range(self, node: Node, cells: Iterator[Cell]) -> str:
        """Returns the elements as one range."""
        first, *more = _joined([self._home(node, each) for each in cells]) or [""]
        if more or ":" not in first:
            raise _Inexpressible
        return first

    def _arguments(self, node: Node, cells: Iterator[Cell], neutral: float) -> str:
        """Returns the elements as a function's arguments, without those that where= has made `neutral`."""
        literals, homes = [], []
        for source, at in (self._source(node, each) for each in cells):
            if source not in self._literal or source in self._names:
                homes.append(self._home(source, at))
            elif (value := element(source.value, at)) != neutral:
                literals.append(SheetTerm.of(value).text)
        if len(arguments := _joined(homes) + literals) > _MOST_ARGUMENTS:
            raise _Inexpressible
        return ",".join(arguments) or SheetTerm.of(neutral).text


def _joined(homes: Sequence[SheetValue]) -> list[str]:
    """Returns the addresses, with neighbours joined into ranges."""
    places = [(each.node.random, each.position - at) for at, each in enumerate(homes)]
    starts = [at for at in range(len(homes)) if not at or places[at] != places[at - 1]]
    ends = ((homes[start], homes[stop - 1]) for start, stop in pairwise([*starts, len(homes)]))
    return [a.address if a is b else f"{a.address}:{b.address.rpartition('!')[2]}" for a, b in ends]


def _written_inputs(node: Node) -> Sequence[Node]:
    return node.inputs[:1] if isinstance(node.op, Rearranged) else node.inputs


def _key(node: Node, cell: Cell) -> tuple:
    return node, *(cell[axis.slot] for axis in node.axes)


def _cells(axes: Axes, others: Cell) -> Iterator[Cell]:
    """Yields every element along `axes`, with the last changing fastest, at the positions `others` elsewhere."""
    for indices in product(*(range(axis.size) for axis in axes)):
        yield {**others, **{axis.slot: index for axis, index in zip(axes, indices, strict=True)}}
