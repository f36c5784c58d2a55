"""Holds what the lowering of all of a document's formulas shares."""

from collections.abc import Callable
from typing import Any, NoReturn

from histprob_desktop.document.model import Document
from histprob_desktop.engine.compiling.symbol_table import Definition, SymbolTable
from histprob_desktop.engine.graph.nodes import ArrayAxis, Node, Site
from histprob_desktop.engine.graph.random_streams import Stream
from histprob_desktop.engine.plan import BlockedError, Plan
from histprob_desktop.language.syntax_tree import Call, Expr
from histprob_desktop.language.unit_algebra import Unit
from histprob_desktop.problems import Problem, Span, UserError


class Context:
    """Holds the document, its names, and the plan so far."""

    def __init__(
        self,
        document: Document,
        names: SymbolTable,
        lower_expression: Callable[[Any, Expr], Node],
        conversion: Callable[[str, Call], tuple[float, Unit]],
        pause: Callable[[], None],
    ) -> None:
        self.document, self.names, self.pause = document, names, pause
        self.lower_expression = lower_expression
        """Takes a `FormulaCompiler`. It is passed in because it imports the functions, which import this."""
        self.conversion = conversion
        """Gives the factor and the unit for a call of `convert` in a formula."""
        self.plan = Plan(problems=names.problems, blocked=names.blocked)
        self.plan.dimensions = {axis.name: axis.dimension for axis in names.axes}
        self.in_cycle: dict[Definition, Node] = {}
        """The nodes that stand for the members of the recurrence in hand."""
        self.date_sources: dict[Stream, Node] = {}
        """The uniform numbers that give each row its year, which all tallies of the same dates share."""
        self.groups: dict[str, ArrayAxis] = {}
        """The axes that by= has made, by the normalised text of its argument."""

    def notice(self, site: Site, message: str) -> None:
        self.plan.problems.append(Problem("notice", site.where, message, site.place))

    def refuse(self, site: Site, error: UserError) -> NoReturn:
        """Reports the mistake at `site`, such as a cell, and not at the definition that is being lowered."""
        self.plan.problems.append(error.at(site.where, site.place))
        raise BlockedError(site.where) from None

    def axis_of(self, definition: Definition, span: Span | None) -> ArrayAxis:
        if definition.axis is None:
            raise BlockedError(self.plan.blocked[definition.name])
        if not definition.axis.size:
            raise UserError(f"{definition.axis.name} has no rows yet. Add some in Tables.", span)
        return definition.axis
