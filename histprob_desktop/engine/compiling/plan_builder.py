"""Builds the plan, one formula at a time."""

from collections.abc import Callable, Sequence

from histprob_desktop.document import model
from histprob_desktop.engine.compiling.check import Checked
from histprob_desktop.engine.compiling.correlation_lowering import CorrelationScores
from histprob_desktop.engine.compiling.empty_cell_functions import with_blank_rows
from histprob_desktop.engine.compiling.expression_lowering import lower_expression
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.lowering_context import Context
from histprob_desktop.engine.compiling.symbol_table import MOST_PROBLEMS_EACH, Definition, SymbolTable, names_in
from histprob_desktop.engine.graph.axis_ops import At
from histprob_desktop.engine.graph.nodes import Node, Site
from histprob_desktop.engine.plan import BlockedError, Target
from histprob_desktop.engine.running.cache import Cache
from histprob_desktop.language.syntax_tree import Expr, Name, Subscript, normalise_name
from histprob_desktop.problems import Problem, UserError

_lowered = Cache(8192)


class Compiler(Context):
    """Lowers whole formulas, and enters their nodes, beliefs and problems in the plan."""

    def __init__(
        self, document: model.Document, names: SymbolTable, checked: Checked, pause: Callable[[], None]
    ) -> None:
        super().__init__(document, names, lower_expression, checked.checker.conversion, pause)
        self._units, self.plan.suggested_units = checked.units, checked.suggested_units
        self._ordered_axes = tuple(axis for axis in names.axes if axis.dimension.positions is not None)
        self.correlations = CorrelationScores(self)
        self.excused: dict[str, Problem] = {}
        """The errors in columns that the model does not use, by their `where`."""
        self._recalled: set[Node] = set()

    def compile(self, formula: FormulaCompiler, tree: Expr | None = None) -> Node:
        self.pause()
        formula.scores = self.correlations.scores_for(formula)
        node = self._recall(formula) if tree is None and formula.scores is None else formula.compile(tree)
        if formula.site.place[0] != "variables":
            formula.numeric(node, formula.root.span)
        self.correlations.verify(formula, node)
        self.keep(formula)
        return node

    def _recall(self, formula: FormulaCompiler) -> Node:
        """Lowers a formula, from the cache if all that it names are single values that came from the cache too."""
        if self.in_cycle or (inputs := self._recalled_inputs(formula)) is None:
            return formula.compile()
        key = formula.owner, formula.site, formula.text, self._ordered_axes, inputs
        kept = _lowered.get(key)
        if kept is None:
            node = formula.compile()
            kept = _lowered.put(key, (node, formula.root, formula.beliefs, formula.notices, formula.work), 1)
        node, formula.root, formula.beliefs, formula.notices, formula.work = kept
        if not node.axes:
            self._recalled.add(node)
        return node

    def _recalled_inputs(self, formula: FormulaCompiler) -> tuple[Node, ...] | None:
        inputs = []
        for name in names_in(formula.text):
            named = self.names.definitions.get(key := normalise_name(name.name))
            if named is None or name.member or named.name in self.plan.blocked or named.place[0] != "variables":
                return None
            if (target := self.plan.targets.get(key)) is None or target.node not in self._recalled:
                return None
            inputs.append(target.node)
        # A conversion depends on the units of what it names, and a cell on its row.
        return None if inputs and (formula.row or "convert" in formula.text.lower()) else tuple(inputs)

    def keep(self, formula: FormulaCompiler) -> None:
        self.plan.beliefs += formula.beliefs
        self.plan.problems += formula.notices
        if formula.work > self.plan.sizes.get(formula.owner, (1,))[0]:
            self.plan.sizes[formula.owner] = formula.work, formula.site.place

    def compile_all(self, formulas: Sequence[FormulaCompiler]) -> list[Node]:
        """Reports each formula's mistake at its own place, and raises `BlockedError` if there was one."""
        nodes, errors = [], []
        for formula in formulas:
            try:
                nodes.append(self.compile(formula))
            except BlockedError:
                raise
            except UserError as error:
                errors.append(error.at(formula.site.where, formula.site.place))
                if len(errors) == MOST_PROBLEMS_EACH:
                    break
        self.plan.problems += errors
        if errors:
            raise BlockedError(errors[0].where)
        return nodes

    def define(self, definition: Definition, node: Node) -> None:
        item, name = definition.item, definition.name
        unit = getattr(item, "unit", "")
        if node.kind == "number":
            unit = unit or self._units.get(definition, "")
        target = Target(name, node, definition.site.place, (name,), item.label, unit, getattr(item, "formula", ""))
        if node.gaps is not None and node.kind != "date" and not node.gaps.all():
            formula = FormulaCompiler(self, name, definition.site, target.formula)
            target = with_blank_rows(formula, target)
            self.keep(formula)
        self.plan.targets[normalise_name(name)] = target
        # A column's empty cells matter only to a variable that needs them.
        if isinstance(item, model.Variable) and node.kind not in ("text", "date"):
            self.plan.checks[name] = target.filled or target

    def probe(self, text: str) -> Node:
        """Returns the node of a part of a formula, which is most often a variable's name."""
        known = self.plan.checks.get(text)
        is_plain = known and known is self.plan.targets.get(normalise_name(text)) and text not in self.plan.blocked
        return known.node if known and is_plain else self.target(text).node

    def target(self, text: str) -> Target:
        """Lowers a formula that is not in the document, such as one year of a variable."""
        uses = tuple(used.name for used in self.names.used_by(text))
        for name in uses:
            if problem := self.excused.get(self.plan.blocked.get(name, "")):
                raise UserError(problem.text)
        formula = FormulaCompiler(self, text, Site(text, (), ("formula", text)), text)
        node, base = formula.compile(), formula.root
        while isinstance(base, Subscript):
            base = base.operand
        whole = self.plan.targets.get(normalise_name(formula.source(base.span))) if isinstance(base, Name) else None
        if whole is None:
            return Target(text, node, (), uses)
        places, part = [], node
        while part is not whole.node and isinstance(part.op, At):
            places.append(part.op.axis.dimension.place_text(part.op.index))
            part = part.inputs[0]
        label = ", ".join([whole.label or whole.name, *reversed(places)]) if part is whole.node else ""
        return Target(text, node, (), uses, label, whole.unit)
