"""Lowers variables that depend on each other through `previous`, and rejects any other cycle."""

from collections.abc import Sequence

from histprob_desktop.document.model import Variable
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.linear_recurrences import with_terms_collected
from histprob_desktop.engine.compiling.plan_builder import Compiler
from histprob_desktop.engine.compiling.symbol_table import Definition
from histprob_desktop.engine.graph.axis_ops import ForwardReference, Previous, can_scan
from histprob_desktop.engine.graph.nodes import ArrayAxis, Axes, Loop, Node, Site, digest, union_axes
from histprob_desktop.engine.graph.traversal import strongly_connected_components, topological_order
from histprob_desktop.language.parser import parse, parts_of
from histprob_desktop.language.syntax_tree import Call, Name, normalise_name, walk
from histprob_desktop.problems import UserError

MAX_STEPS = 2_000_000
"""Operations times positions along a recurrence's axis. Each takes memory when the scan is written out."""


def compile_cycle(compiler: Compiler, members: Sequence[Definition]) -> None:
    """Lowers the members repeatedly until their axes reach a fixed point, and then joins them into a loop."""
    trees = [parse(member.item.formula) for member in members if isinstance(member.item, Variable)]
    looks_back = any(isinstance(e, Call) and e.function == "previous" for tree in trees for e in walk(tree))
    if len(trees) < len(members):
        return _report_cycle(
            compiler, members, "Break the circle: none can pass through a table's cells or a question."
        )
    if not looks_back:
        remedy = "for a stock that grows from year to year, refer to the year before with previous(…)."
        return _report_cycle(compiler, members, f"Break the circle; {remedy}")
    axes: list[Axes] = [()] * len(members)
    while True:
        _, nodes = _lower_members(compiler, members, axes, b"", lenient=True)
        grown = [union_axes(known, node.axes) for known, node in zip(axes, nodes, strict=True)]
        if grown == axes:
            break
        axes = grown
    stand_ins, nodes = _lower_members(
        compiler, members, axes, digest(b"".join(node.key for node in nodes)), lenient=False
    )
    for stand_in, node in zip(stand_ins, nodes, strict=True):
        stand_in.inputs = (node,)
    # Where it can be done, the stand-ins are bypassed, which saves a step at every position.
    direct = {
        old: new for old, new in zip(stand_ins, nodes, strict=True) if old.axes == new.axes and new not in stand_ins
    }
    for node in topological_order(nodes, _unscheduled_inputs):
        if not direct.keys().isdisjoint(node.inputs):
            node.inputs = tuple(direct.get(each, each) for each in node.inputs)
    for component in strongly_connected_components(nodes, _unscheduled_inputs):
        if (len(component) > 1 or component[0] in component[0].inputs) and not _schedule_loop(component):
            remedy = "Every way round must pass through previous(…), and cannot pick or sum along the same axis."
            return _report_cycle(compiler, members, remedy)
    for member, node in zip(members, nodes, strict=True):
        compiler.define(member, node)


def _unscheduled_inputs(node: Node) -> list[Node]:
    return [each for each in node.inputs if each.random and not each.loop]


def check_scan_size(compiler: Compiler, cycles: Sequence[Sequence[Definition]]) -> None:
    """Rejects a scan with too many steps. It includes all that is uncertain along its axis, so this runs last."""
    nodes = topological_order((target.node for target in compiler.plan.targets.values()), lambda node: node.inputs)
    for axis in union_axes(node.loop.axis for node in nodes if node.loop):
        count = sum(node.random and axis in node.axes for node in nodes)
        if count * axis.size > MAX_STEPS:
            looped = {node.site.where for node in nodes if node.loop and node.loop.axis is axis}
            members = [member for cycle in cycles for member in cycle if member.name in looped]
            message = (
                f"This is too large to run: {count:,} operations at each of {axis.size:,} positions of {axis.name}, "
                f"where {MAX_STEPS:,} in all is the most. Give {axis.name} a longer step."
            )
            compiler.plan.problems.append(UserError(message).at(members[0].name, members[0].place))
            compiler.plan.blocked.update(dict.fromkeys(looped, members[0].name))


def _lower_members(
    compiler: Compiler, members: Sequence[Definition], axes: list[Axes], key: bytes, lenient: bool
) -> tuple[list[Node], list[Node]]:
    stand_ins = [Node(ForwardReference((key, n)), (), Site(members[n].name), None, each) for n, each in enumerate(axes)]
    compiler.in_cycle = dict(zip(members, stand_ins, strict=True))
    try:
        for member in members:
            formula = FormulaCompiler(compiler, member.name, member.site, member.item.formula)
            formula.lenient = lenient
            node = formula.compile() if lenient else compiler.compile_all([formula])[0]
            in_cycle = {*stand_ins, *compiler.in_cycle.values()}
            compiler.in_cycle[member] = node if lenient else with_terms_collected(formula, node, in_cycle)
        return stand_ins, list(compiler.in_cycle.values())
    finally:
        compiler.in_cycle = {}


def _schedule_loop(nodes: list[Node]) -> bool:
    """Finds the axis along which the nodes can be worked out one position at a time."""
    inside = set(nodes)
    for axis in union_axes(node.op.axis for node in nodes if isinstance(node.op, Previous)):

        def needs(node: Node, axis: ArrayAxis = axis) -> list[Node]:
            delayed = isinstance(node.op, Previous) and node.op.axis is axis
            return [each for each in node.inputs[delayed:] if each in inside]

        order = [component[0] for component in strongly_connected_components(nodes, needs)]
        if len(order) == len(nodes) and all(can_scan(node, axis) and node not in needs(node) for node in nodes):
            loop = Loop(axis, order)
            for node in nodes:
                node.loop = loop
            return True
    return False


def _report_cycle(compiler: Compiler, members: Sequence[Definition], remedy: str) -> None:
    first = min(members, key=lambda member: member.place)
    names = [member.name for member in sorted(members, key=lambda member: member.place)]
    listed = f"{', '.join(names[:-1][:8])} and {names[-1]} depend on each other in a circle"
    span, place = None, first.place
    if isinstance(first.item, Variable):
        inside = {normalise_name(name.partition(".")[0]) for name in names}
        span = next(
            e.span for e in parts_of(first.item.formula) if isinstance(e, Name) and normalise_name(e.name) in inside
        )
        place = (*place, "formula")
    error = UserError(f"{listed if len(names) > 1 else f'{first.name} depends on itself'}. {remedy}", span)
    compiler.plan.problems.append(error.at(first.name, place))
    compiler.plan.blocked.update(dict.fromkeys(names, first.name))
