"""Turns the stated correlations into normal scores for the beliefs that they name."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from histprob_desktop.document import model
from histprob_desktop.document.variants import Supposition
from histprob_desktop.engine.compiling.belief_lowering import scores_node
from histprob_desktop.engine.compiling.column_cell_classification import MAX_UNBATCHED, column_contents
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.lowering_context import Context
from histprob_desktop.engine.compiling.subscript_lowering import literal_row
from histprob_desktop.engine.compiling.symbol_table import Definition
from histprob_desktop.engine.copula import InfeasibleCorrelations, copula_correlation, copula_matrix
from histprob_desktop.engine.graph.conditioned_scores import ConditionScores
from histprob_desktop.engine.graph.elementwise_ops import Constant
from histprob_desktop.engine.graph.nodes import Node, Site
from histprob_desktop.engine.graph.random_ops import CorrelateScores, Equicorrelate, Quantile, SelectRow, Source
from histprob_desktop.engine.graph.traversal import strongly_connected_components
from histprob_desktop.engine.plan import CorrelatedGroup
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.language.parser import parse
from histprob_desktop.language.syntax_tree import Name, Subscript
from histprob_desktop.problems import Problem, UserError

MAX_CORRELATED = 500


@dataclass(frozen=True)
class Endpoint:
    """Identifies one end of a correlation: a variable, or one cell of a column."""

    owner: Definition
    row: int | None = None

    @property
    def site(self) -> Site:
        return self.owner.site if self.row is None else self.owner.cell(self.row)


class CorrelationScores:
    """Validates the document's correlations, and holds the correlated scores of each belief."""

    def __init__(self, compiler: Context) -> None:
        self._compiler, self._plan = compiler, compiler.plan
        self._stated = [each for each in compiler.document.correlations if not isinstance(each, Supposition)]
        self._supposed = {each.a: each for each in compiler.document.correlations if isinstance(each, Supposition)}
        """The correlated beliefs that a variant has replaced, by name."""
        self._ends: dict[int, list[Endpoint]] = {}
        self._columns: dict[int, Definition] = {}
        self._scores: dict[str, Node] = {}
        self._naming: dict[str, int] = {}
        """For each belief or whole column, a correlation that names it."""
        self._failed: set[int] = set()
        self._resolved: dict[str, Endpoint] = {}
        self._replaced = {(end := self._end(-1, name)).site.place: end for name in self._supposed}
        for index, correlation in enumerate(self._stated):
            compiler.pause()
            self._ends[index] = []
            try:
                self._read(index, correlation)
            except UserError as error:
                self._fail(index, error.message)
        self._link()

    def _where(self, index: int) -> str:
        stated = self._stated[index]
        return f"Correlation within {stated.within}" if stated.within else f"Correlation of {stated.a} and {stated.b}"

    def _fail(self, index: int, message: str, ends: list[Endpoint] | None = None) -> None:
        if index not in self._failed:
            self._failed.add(index)
            self._plan.problems.append(Problem("error", self._where(index), message, ("correlations", index)))
        for owner in [end.owner for end in ends or self._ends[index]] or filter(None, [self._columns.get(index)]):
            self._plan.blocked.setdefault(owner.name, self._where(index))

    def _read(self, index: int, correlation: model.Correlation) -> None:
        if correlation.within:
            column = self._end(index, correlation.within, whole_column=True).owner
            self._columns[index] = column
            if correlation.a or correlation.b:
                raise UserError("A correlation is either between a and b, or within a column. Remove one or the other.")
        else:
            errors = []
            for text in (correlation.a, correlation.b):
                try:
                    end = self._resolved.get(text) or self._resolved.setdefault(text, self._end(index, text))
                    self._ends[index].append(end)
                except UserError as error:
                    errors.append(error)
            if errors:
                raise errors[0]
            if len(set(self._ends[index])) == 1:
                raise UserError("A belief cannot be correlated with itself. Remove this correlation.")
        if not abs(correlation.rank) <= 1:
            raise UserError(f"A rank correlation lies from −1 to 1, but this one is {correlation.rank:g}.")

    def _end(self, index: int, text: str, whole_column: bool = False) -> Endpoint:
        tree = parse(text)
        name, keys = (tree.operand, tree.keys) if isinstance(tree, Subscript) else (tree, ())
        owner = self._compiler.names.resolve(name) if isinstance(name, Name) else None
        if owner and isinstance(owner.item, model.Variable) and not keys and not whole_column:
            return Endpoint(owner)
        try:
            if owner and owner.table and owner.item.type == "formula" and len(keys) == (not whole_column):
                axis = self._compiler.axis_of(owner, None)
                return Endpoint(owner, None if whole_column else literal_row(axis, keys[0]))
            if whole_column:
                raise UserError(
                    "within needs a column of beliefs. For a variable with each=, add together= to its formula."
                )
            raise UserError(f'{text} is not a variable or one cell of a table, such as regions.density["Italy"].')
        except UserError:
            # What was meant to be correlated must not show figures as though it were independent.
            if owner and (owner.table or isinstance(owner.item, model.Variable)):
                self._plan.blocked.setdefault(owner.name, self._where(index))
            raise

    def _link(self) -> None:
        judged: dict[frozenset[Endpoint], int] = {}
        for index, ends in self._ends.items():
            if len(ends) == 2 and index not in self._failed:
                self._refuse_second(judged.setdefault(frozenset(ends), index), index)
        in_pairs = {end.owner for pair in judged for end in pair}
        seen: dict[Definition, int] = {}
        for index, column in self._columns.items():
            self._refuse_second(seen.setdefault(column, index), index)
            if index not in self._failed:
                for pair in self._within(index, column, column in in_pairs):
                    judged.setdefault(frozenset(pair), index)
        neighbours = defaultdict(list)
        for a, b in judged:
            neighbours[a].append(b)
            neighbours[b].append(a)
        sites = {end: end.site for end in neighbours}
        self._plan.joined = {i: tuple(sites[e].where for e in ends if e in sites) for i, ends in self._ends.items()}
        self._naming |= {name: index for index, names in self._plan.joined.items() for name in names}
        for group in strongly_connected_components(neighbours, neighbours.__getitem__):
            group.sort(key=lambda end: repr(sites[end].stream))
            numbers = {end: number for number, end in enumerate(group)}
            pairs = {(numbers[a], numbers[b]): judged[frozenset((a, b))] for a in group for b in neighbours[a]}
            pairs = {pair: pairs[pair] for pair in sorted(pairs) if pair[0] < pair[1]}
            self._mix(group, [sites[end] for end in group], pairs)

    def _refuse_second(self, first: int, index: int) -> None:
        if self._stated[first].rank != self._stated[index].rank:
            ranks = f"{self._stated[first].rank:g} and {self._stated[index].rank:g}"
            self._fail(index, f"This is stated twice, as {ranks}. Remove one.")

    def _within(self, index: int, column: Definition, in_pairs: bool) -> list[tuple[Endpoint, Endpoint]]:
        """Returns the pairs that the judgement stands for; none for a long column, whose rows share one factor."""
        rows, rank = column_contents(column, self._compiler.document.dating).formula_rows, self._stated[index].rank
        cells = self._replaced.values()
        supposed = {end.row: end.site.where for end in cells if end.owner is column and end.row is not None}
        rows = sorted({*rows, *supposed})
        if not rows:
            self._fail(index, f"{column.name} holds no beliefs, only numbers. Remove this correlation.")
        elif len(rows) <= MAX_UNBATCHED:
            self._ends[index] = [Endpoint(column, row) for row in rows]
            return list(combinations(self._ends[index], 2))
        elif in_pairs or rank < 0:
            self._fail(index, f"With over {MAX_UNBATCHED} beliefs, a column can have only one, positive, correlation.")
        else:
            site, axes = Site(column.name, column.place), (self._compiler.axis_of(column, None),)
            strength = Node(Constant(copula_correlation(rank)), (), site)
            strength.fold_constant()
            shared = Node(Equicorrelate(axes), [scores_node(column.stream, axes, site), strength], site)
            self._scores[column.name] = self._conditioned(
                shared, supposed, lambda row: np.where(np.arange(axes[0].size) == row, 1, strength.value)
            )
            self._naming[column.name] = index
        return []

    def _mix(self, group: list[Endpoint], sites: list[Site], pairs: dict[tuple[int, int], int]) -> None:
        if len(group) > MAX_CORRELATED:
            cause = f"It links {len(group)} beliefs in all, and the most is {MAX_CORRELATED}. Remove some correlations."
            return self._fail(max(pairs.values()), cause, group)
        try:
            matrix = copula_matrix(len(group), {pair: self._stated[index].rank for pair, index in pairs.items()})
        except InfeasibleCorrelations as clash:
            indices = sorted({pairs[pair] for pair in clash.pairs})
            self._plan.clashes.append(indices)
            listed = "; ".join(
                f"{self._where(i).split(' ', 1)[1].removeprefix('of ')} at {self._stated[i].rank:g}" for i in indices
            )
            cause = f"These judgements cannot all hold: {listed}. Weaken one of them."
            return self._fail(indices[0], cause, group)
        self._plan.correlated.append(CorrelatedGroup(tuple(site.where for site in sites), matrix))
        own = [scores_node((*site.stream, 0), (), site) for site in sites]
        # A stated 0 alone leaves the draws as they would be without it.
        if np.count_nonzero(matrix) > len(matrix):
            mixed = Node(CorrelateScores(matrix), own, sites[0])
            mixed = self._conditioned(mixed, {at: site.where for at, site in enumerate(sites)}, matrix.__getitem__)
            self._scores |= {site.where: Node(SelectRow(number), [mixed], site) for number, site in enumerate(sites)}

    def _conditioned(self, scores: Node, names: Mapping[int, str], correlations: Callable[[int], Floats]) -> Node:
        """Returns `scores`, whose rows have these `names`, given what is supposed about any of them."""
        known = {row: each for row, name in names.items() if (each := self._supposed.get(name)) and each.informs}
        if not known:
            return scores
        low, high = np.array([(each.low, each.high) for each in known.values()]).T
        columns = np.column_stack([correlations(row) for row in known])
        return Node(ConditionScores(columns, list(known), low, high, scores.axes), [scores], scores.site)

    def rows_named(self, column: Definition) -> set[int]:
        return {end.row for ends in self._ends.values() for end in ends if end.owner is column and end.row is not None}

    def scores_for(self, formula: FormulaCompiler) -> Node | None:
        shared = self._scores.get(formula.owner) if formula.row else None
        return formula.in_row(shared) if shared else self._scores.get(formula.site.where)

    def verify(self, formula: FormulaCompiler, node: Node) -> None:
        """Checks that a formula which a correlation names is a belief with fixed parameters."""
        index = self._naming.get(formula.site.where, self._naming.get(formula.owner) if formula.row else None)
        if index is None or formula.site.place in self._replaced:
            return
        name, belief = formula.site.where, formula.beliefs[0] if len(formula.beliefs) == 1 else None
        rows = (formula.row.axis,) if formula.row and formula.row.index is None else ()
        if not node.random:
            if not self._stated[index].within:
                message = f"{name} is certain, so this correlation has no effect."
                self._plan.problems.append(Problem("notice", self._where(index), message, ("correlations", index)))
        elif not (belief and belief.whole and isinstance(node.op, Source | Quantile) and node.axes == rows):
            cause = (
                f"Only a single belief with fixed parameters can be correlated, and {name} is not one. "
                "Correlate the beliefs that it is made from instead."
            )
            self._fail(index, cause)
