"""Rewrites a model with every belief in it wider, to test for overconfidence."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from histprob_desktop.analysis.comparison.version_results import VersionResult, result_of, version_result
from histprob_desktop.analysis.elicitation.belief_form_slots import is_belief, outer_beliefs, read_statement
from histprob_desktop.analysis.elicitation.belief_implications import names_a_share
from histprob_desktop.analysis.elicitation.formula_distribution import (
    fixed_distribution,
    probability_below,
    probability_up_to,
)
from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import argument_text
from histprob_desktop.beliefs.parameterisation_match import DRAW_OPTIONS, bind
from histprob_desktop.document import edits, renaming_in_formulas
from histprob_desktop.document.model import Document, Table
from histprob_desktop.document.renaming_in_formulas import LIMITS_OF
from histprob_desktop.engine.result_types import PROBABILITIES
from histprob_desktop.language.number_formatting import capitalised, is_year, level_text, names_text, number_text
from histprob_desktop.language.parser import parse, read_number
from histprob_desktop.language.syntax_tree import Call, Expr, children
from histprob_desktop.language.tokens import replace_spans
from histprob_desktop.problems import Span, UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

MOST_FACTOR = 10.0
_STRAY = 0.01
"""A belief with no more than this chance beyond 0 or 1 is taken to respect that limit."""
_STRAY_IF_NAMED = 0.05
"""The same, where a unit or a name suggests that there is such a limit."""
SHARE, POSITIVE, FREE, EVENT = "kept between 0% and 100%", "kept above 0", "without limits", "left alone (yes or no)"
OWN, UNCHANGED, MEASURED = "kept within your own limits", "left as stated", "with a larger laboratory error"

Limits = tuple[str, str] | None
"""The user's own lowest and highest values, each empty if there is none. None for a belief that is not widened."""


def as_options(factor: float, limits: Mapping[str, Limits]) -> dict[str, str | float | bool]:
    """Returns the options of a `Figure`. `limits` are by the name of a variable, column or question."""
    return {"factor": factor} | {LIMITS_OF + name: ";".join(own) if own else False for name, own in limits.items()}


def from_options(options: Mapping[str, str | float | bool]) -> tuple[float, dict[str, Limits]]:
    factor = options.get("factor", 2.0)
    if isinstance(factor, str):
        raise UserError("The option “factor” of this figure must be a number, such as 2.")
    return factor, {
        key.removeprefix(LIMITS_OF): None if own is False else str(own).partition(";")[::2]
        for key, own in options.items()
        if key.startswith(LIMITS_OF)
    }


@dataclass
class Widening:
    """Holds the widened model, and how each of its beliefs was treated."""

    document: Document
    treated: dict[str, list[str]] = field(default_factory=dict)
    """For each treatment, such as `SHARE`, the variables, columns and questions that have a belief treated so."""

    def names(self) -> list[str]:
        """Returns the names of all whose limits the user may set."""
        return sorted({name for treatment, names in self.treated.items() if treatment != EVENT for name in names})

    def account(self, called: Callable[[str], str] = str) -> str:
        return " ".join(
            f"{capitalised(treatment)}: {names_text([*map(called, names)])}."
            for treatment in (POSITIVE, SHARE, FREE, MEASURED, OWN, UNCHANGED, EVENT)
            if (names := self.treated.get(treatment))
        )


def widen(
    document: Document,
    factor: float,
    simulator: "Simulator",
    control: TaskContext,
    limits: Mapping[str, Limits] | None = None,
) -> Widening:
    """Puts `widen(...)` around each belief, so that its draws keep their order, its correlations and its `each`."""
    if not 1 <= factor <= MOST_FACTOR:
        raise UserError(f"Choose a factor between 1 and {MOST_FACTOR:g}.")
    own = {name: ends and _own_limits(name, ends) for name, ends in (limits or {}).items()}
    widener = _Widener(edits.unobserved(document), factor, own, simulator, control)
    wider = replace(
        document,
        variables=tuple(replace(v, formula=widener.formula(v.formula, v.name, v.unit)) for v in document.variables),
        tables=tuple(widener.table(table) for table in document.tables),
        observations=tuple(
            replace(one, id=one.id or one.formula, formula=widener.formula(one.formula, f"observation {number}"))
            for number, one in enumerate(document.observations, 1)
        ),
    )
    for place, text in renaming_in_formulas.formulas(Document(questions=document.questions)):
        name = document.questions[int(place[1])].name
        wider = edits.put(wider, place, widener.formula(text, name, never_negative=True))
    return Widening(wider, {treatment: list(names) for treatment, names in widener.treated.items()})


def widened_results(
    document: Document,
    factor: float,
    target: str,
    simulator: "Simulator",
    control: TaskContext,
    limits: Mapping[str, Limits] | None = None,
) -> tuple[list[VersionResult], Widening]:
    """Returns `target` as stated, and with wider beliefs."""
    widening = widen(document, factor, simulator, control, limits)
    stated = VersionResult("As stated", document, result_of(document, target, simulator, control.part(0, 0.5)))
    name = f"Beliefs {factor:g} times as wide"
    return [stated, version_result(name, widening.document, target, simulator, control.part(0.5, 1))], widening


def verdict(stated: VersionResult, wider: VersionResult) -> str:
    """Returns a sentence on what the widening does to the result."""
    assert stated.model is not None
    if not wider.result:
        return f"With wider beliefs the model breaks down. Try a smaller factor. {wider.trouble}"
    (mean, median, interval), (new_mean, new_median, new_interval) = stated.texts(), wider.texts()
    if not interval:
        return f"The probability goes from {mean} to {new_mean}."
    if wider.summary.least == wider.summary.greatest:
        return f"This result stays at {mean}: no belief affects it. Choose another."
    before, after = (one.summary.high - one.summary.low for one in (stated, wider))
    ratio = f", {number_text(after / before, error=0.1)} times as wide" if before > 0 else ""
    by_median = stated.summary.unstable or wider.summary.unstable
    centre, old, new = ("median", median, new_median) if by_median else ("mean", mean, new_mean)
    moved = f"stays at {old}" if old == new else f"moves from {old} to {new}"
    level = level_text(stated.model.settings.interval)
    return f"The {level} credible interval goes from {interval} to {new_interval}{ratio}. The {centre} {moved}."


def _own_limits(name: str, ends: tuple[str, str]) -> str:
    """Returns the user's limits as arguments of `widen`."""
    typed, numbers = {end: text for end, text in zip(("min", "max"), ends, strict=True) if text.strip()}, {}
    for end, text in typed.items():
        if (number := read_number(text)) is None:
            raise UserError(f"“{text}” cannot be a limit of {name}. Type one number, such as 1500 or 80%.")
        numbers[end] = number
    if numbers.get("min", -np.inf) >= numbers.get("max", np.inf):
        raise UserError(f"The lowest value of {name} must be less than its highest.")
    return "".join(f", {end}={argument_text(text)}" for end, text in typed.items())


class _Widener:
    def __init__(
        self,
        document: Document,
        factor: float,
        own: Mapping[str, str | None],
        simulator: "Simulator",
        control: TaskContext,
    ) -> None:
        self.treated: dict[str, dict[str, None]] = {}
        self._document, self._factor, self._simulator, self._control = document, factor, simulator, control
        self._own = own
        self._done: dict[tuple[str, str], str] = {}

    def table(self, table: Table) -> Table:
        def cell(text: str, index: int) -> str:
            column = table.columns[index]
            return self.formula(text, f"{table.name}.{column.name}", column.unit) if column.type == "formula" else text

        rows = tuple(
            tuple(cell(text, index) if "(" in text else text for index, text in enumerate(row)) for row in table.rows
        )
        return table if rows == table.rows else replace(table, rows=rows)

    def formula(self, text: str, name: str, unit: str = "", never_negative: bool = False) -> str:
        """Returns the formula widened. One with a mistake stays as it is, for the engine to report."""
        if self._own.get(name, "") is None:
            self._note(UNCHANGED, name)
        elif "(" in text and (text, name) not in self._done:
            self._control.check()
            try:
                tree = parse(text)
                changes = self._changes(text, tree, name, unit if is_belief(tree) else "", never_negative)
            except UserError:
                changes = {}
            self._done[text, name] = replace_spans(text, changes)
        return self._done.get((text, name), text)

    def _changes(self, text: str, expr: Expr, name: str, unit: str, never_negative: bool) -> dict[Span, str]:
        """`unit` and `never_negative` are known of `expr` itself, and of the options that it chooses from or cuts."""
        changes: dict[Span, str] = {}
        if not is_belief(expr):
            for child in children(expr):
                changes |= self._changes(text, child, name, "", False)
            if isinstance(expr, Call) and expr.function == "shares":
                changes |= self._weaker(text, expr, name)
            return changes
        binding = bind(expr)
        options = [value for one, value in binding.arguments if one.inline]
        for argument in expr.arguments:
            for child in children(argument):
                is_option = any(child is option for option in options)
                changes |= self._changes(text, child, name, unit * is_option, never_negative and is_option)
        if binding.family.event:
            self._note(EVENT, name)
        elif errors := [value.span for one, value in binding.arguments if one.measured and "error" in one.name]:
            # Stretching a calibrated date would move its peaks to years that the curve rules out.
            self._note(MEASURED, name)
            changes |= {span: f"{self._factor:.15g} * ({text[slice(*span)]})" for span in errors}
        elif not options:
            limits = self._limits(text[slice(*expr.span)], name, unit, never_negative)
            return {expr.span: _wrapped(text, expr, changes, f"{self._factor:.15g}{limits}")}
        return changes

    def _weaker(self, text: str, call: Call, name: str) -> dict[Span, str]:
        """The spread of Dirichlet shares falls with the root of their strength."""
        self._note(SHARE, name)
        spans = [argument.span for argument in call.arguments if argument.name == "strength"]
        starts = {(start := text.index("=", span[0]) + 1, start): "(" for span in spans}
        return starts | {(span[1], span[1]): f") / {self._factor**2:.15g}" for span in spans}

    def _limits(self, belief: str, name: str, unit: str, never_negative: bool) -> str:
        if (own := self._own.get(name)) is not None:
            self._note(OWN if own else FREE, name)
            return own
        statement = read_statement(belief)
        assert statement is not None
        unit = statement.unit(unit)
        negative, up_to_one, least = self._reach(belief)
        stray = _STRAY_IF_NAMED if unit or names_a_share(unit, name) else _STRAY
        if is_year(unit) or (negative > stray and not never_negative):
            self._note(FREE, name)
            return ""
        if not statement.declaration.whole and up_to_one >= 1 - stray and (not unit or names_a_share(unit, name)):
            self._note(SHARE, name)
            return ", min=0, max=1"
        self._note(POSITIVE, name)
        cases = statement.slots.get("n", "")
        # Repeating a number of cases that holds a belief would draw it twice.
        most = f", max={cases}" if cases and not any(outer_beliefs(parse(cases))) else ""
        return f", min={int(statement.declaration.whole and statement.declaration.flat and least >= 1)}{most}"

    def _reach(self, belief: str) -> tuple[float, float, float]:
        """Returns its chances of less than 0 and of no more than 1, at the worst row or year, and its least value."""
        if (fixed := fixed_distribution(belief)) is not None:
            return probability_below(fixed, 0), probability_up_to(fixed, 1), float(fixed.support()[0])
        run = self._simulator.run(self._document, [belief], first=2000, control=TaskContext(parent=self._control))
        if belief not in run.results:
            return 1.0, 0.0, -np.inf
        table = run.results[belief].percentiles.reshape(-1, len(PROBABILITIES))
        negative, over = PROBABILITIES[table.min(axis=0) < 0], PROBABILITIES[table.max(axis=0) > 1]
        return float(negative.max(initial=0)), float(over.min(initial=1)), float(table.min())

    def _note(self, treatment: str, name: str) -> None:
        self.treated.setdefault(treatment, {})[name] = None


def _wrapped(text: str, call: Call, inner: dict[Span, str], arguments: str) -> str:
    """Returns `call` with the `inner` changes made, inside a `widen` that takes over its `each`."""
    own: list[str] = []
    drawing: list[str] = []
    for argument in call.arguments:
        (drawing if argument.name in DRAW_OPTIONS else own).append(_changed(text, argument.span, inner))
    belief = f"{call.function}({', '.join(own)})"
    return f"widen({', '.join([belief, arguments, *drawing])})"


def _changed(text: str, span: Span, changes: dict[Span, str]) -> str:
    start, end = span
    within = {(a - start, b - start): new for (a, b), new in changes.items() if start <= a and b <= end}
    return replace_spans(text[start:end], within)
