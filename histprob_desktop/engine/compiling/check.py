"""The second pass: checks the resolved formulas for ambiguous numbers and for errors of units."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from histprob_desktop.document.model import Axis, Column, Observation, Question, Variable
from histprob_desktop.engine.compiling.ambiguity_checks import (
    check_pence,
    check_resampling,
    column_point_doubt,
    column_suffix_doubt,
    column_unit_doubt,
    unit_doubt,
)
from histprob_desktop.engine.compiling.column_cell_classification import column_contents
from histprob_desktop.engine.compiling.implied_units import implied_unit, written_unit
from histprob_desktop.engine.compiling.resolve import Formula, Resolved
from histprob_desktop.engine.compiling.same_unit_argument_finder import value_arguments
from histprob_desktop.engine.compiling.symbol_table import Definition, SymbolTable, names_in
from histprob_desktop.engine.compiling.unit_advice import doubtful_unit, with_own_factors
from histprob_desktop.engine.compiling.unit_checks import InexactError, UnitChecker
from histprob_desktop.engine.compiling.value_dependent_formula_checks import Probe, Verdict, value_checks
from histprob_desktop.engine.graph.nodes import Site
from histprob_desktop.language.number_formatting import is_year
from histprob_desktop.language.number_literals import ERAS
from histprob_desktop.language.parser import parse
from histprob_desktop.language.syntax_tree import Call, Chain, Expr, Name, Number, Subscript
from histprob_desktop.language.unit_algebra import PURE, unit_gap
from histprob_desktop.problems import UserError

_KEEP_DATES = ("min", "max", "lowest", "highest", "mean", "median", "if", "either", "round", "floor", "ceil", "uniform")
"""The calls whose result is a date if their first value is one."""


@dataclass
class Checked:
    """Holds what the checking pass leaves for the lowering pass."""

    checker: UnitChecker
    units: dict[Definition, str] = field(default_factory=dict)
    """The unit of each variable and column: as stated, or else as its numbers imply."""
    suggested_units: dict[str, str] = field(default_factory=dict)
    pending: list[tuple[Definition, Site, Verdict]] = field(default_factory=list)
    """The checks that need to know the size of a value."""

    def settle(self, names: SymbolTable, probe: Probe) -> None:
        """Finishes the pending checks, once `probe` can lower any part of a sound formula."""
        for definition, site, verdict in self.pending:
            if definition.name not in names.blocked:
                try:
                    error = verdict(probe)
                except UserError:
                    continue  # The part has no value apart from its formula, as where it is blocked by another.
                if error:
                    names.fail(definition, error, site)


def check(resolved: Resolved, pause: Callable[[], None]) -> Checked:
    names = resolved.names
    checked = Checked(UnitChecker(names))
    sound = [each for members in resolved.order for each in members if each.name not in names.blocked]
    for definition in sound:
        if unit := _own_unit(resolved, definition) or _inherited_date_unit(names, checked.units, definition):
            checked.units[definition] = unit
            checked.checker.state(definition, unit)
    unit_of = partial(_named_unit, names, checked.units)
    used = {each for uses in resolved.uses.values() for each in uses}
    for definition in sound:
        _check_numbers_against_unit(resolved, definition)
        for site, text in resolved.formulas[definition]:
            pause()
            try:
                if definition.name not in names.blocked:
                    check_resampling(text)
                    check_pence(text, names)
                    _check_units(checked, names, definition, Formula(site, text), definition in used)
            except UserError as error:
                names.fail(definition, error, site)
            must_hold = isinstance(definition.item, Observation) and site.place[-1] == "formula"
            checked.pending += [(definition, site, verdict) for verdict in value_checks(text, unit_of, must_hold)]
    return checked


def _own_unit(resolved: Resolved, definition: Definition) -> str:
    match item := definition.item:
        case Variable():
            return item.unit or implied_unit(item.formula)
        case Column(type="formula"):
            return item.unit or column_contents(definition, resolved.document.dating).written_unit
        case Column():
            return item.unit
    return "year" if definition.axis and definition.axis.dimension.calendar else ""


def _inherited_date_unit(names: SymbolTable, units: dict[Definition, str], definition: Definition) -> str:
    """Returns the unit of a variable that picks or rounds a date, chooses among several, or moves one by years."""

    def is_duration(expr: Expr) -> bool:
        named = names.resolve(expr) if isinstance(expr, Name) else None
        return named is not None and units.get(named) == "years"

    def unit_of(expr: Expr) -> str:
        match expr:
            case Name() if (named := names.resolve(expr)) and not isinstance(named.item, Axis):
                return unit if is_year(unit := units.get(named, "")) else ""
            case Subscript():
                return unit_of(expr.operand)
            case Number(suffix=era) if era in ERAS:
                return written_unit(expr)
            case Call() if expr.function in _KEEP_DATES:
                return next(map(unit_of, value_arguments(expr)), "")
            case Call(function="radiocarbon" | "radiocarbon_combined"):
                return "year"
            case Chain(("+" | "-", *_)):
                dates = list(filter(None, map(unit_of, expr.operands)))
                # Taking away a plain number may leave a date, or the time since that year.
                taken = (term for sign, term in zip(expr.operators, expr.operands[1:], strict=True) if sign == "-")
                return dates[0] if len(dates) == 1 and all(map(is_duration, taken)) else ""
        return ""

    return unit_of(parse(definition.item.formula)) if isinstance(definition.item, Variable) else ""


def _check_units(checked: Checked, names: SymbolTable, definition: Definition, formula: Formula, is_used: bool) -> None:
    (site, text), item, checker = formula, definition.item, checked.checker
    if not names_in(text) and "convert" not in text.lower():
        return
    if isinstance(item, Observation) and site.place[-1] == "value":
        checker.check_alike(text, item.formula)
        return
    stated = getattr(item, "unit", "")
    try:
        unit = checker.check(text, stated, (*definition.place, "unit"))
    except InexactError as error:
        raise with_own_factors(error, text, names, lambda trial: checker.check(trial, stated)) from None
    # With no unit stated, kg per tonne may be just what is wanted, and a later formula may put it right.
    if stated or (isinstance(item, Variable) and not is_used and definition not in checked.units):
        is_mixed = not stated and not unit.loose and unit_gap(unit, PURE).certain().clashes
        if doubt := checker.mixed_error(text, unit) if is_mixed else doubtful_unit(text, unit, stated):
            names.problems.append(replace(doubt.at(site.where, site.place), severity="notice"))
    if not isinstance(item, Variable) or definition in checked.units:
        return
    checker.units[definition] = unit
    if (suggestion := checker.suggestion(text, unit)) == "£sd":
        checked.units[definition] = suggestion
    elif suggestion:
        checked.suggested_units[definition.name] = suggestion


def _check_numbers_against_unit(resolved: Resolved, definition: Definition) -> None:
    place = (*definition.place, "unit")
    match item := definition.item:
        case Variable() if item.unit:
            if error := unit_doubt(item.formula, item.unit, place):
                resolved.names.fail(definition, error, definition.site)
        case Column(type="formula"):
            cells = column_contents(definition, resolved.document.dating)
            found = column_point_doubt(cells) or column_suffix_doubt(cells)
            if found := found or column_unit_doubt(cells, item.unit or cells.written_unit, place):
                resolved.names.fail(definition, found[1], definition.cell(found[0]))


def _named_unit(names: SymbolTable, units: dict[Definition, str], name: Name) -> str:
    named = names.resolve(name)
    return "" if named is None else "%" if isinstance(named.item, Question) else units.get(named, "")
