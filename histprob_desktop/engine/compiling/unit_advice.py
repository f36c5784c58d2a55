"""Offers the project's own factors as remedies for units that clash, and notices slips that are not certain."""

import re
from collections.abc import Callable, Iterator

from histprob_desktop.document.model import Variable
from histprob_desktop.engine.compiling.symbol_table import SymbolTable
from histprob_desktop.engine.compiling.unit_checks import InexactError, factor_fix, relation_text, unit_words
from histprob_desktop.language.number_formatting import list_text
from histprob_desktop.language.parser import parse, parts_of
from histprob_desktop.language.syntax_tree import Chain, Name, as_factor, normalise_name
from histprob_desktop.language.tokens import replace_spans
from histprob_desktop.language.unit_algebra import PURE, Unit, UnitGap, read_unit, unit_gap
from histprob_desktop.problems import Fix, UserError

_TIME_WORD = re.compile("hour|day|night|week|month|year")


def with_own_factors(error: InexactError, text: str, names: SymbolTable, check: Callable[[str], object]) -> UserError:
    """Returns the error with a button that relates its two systems, if a variable of the project does that."""
    for label, trial in _trials(error, text, names):
        try:
            check(trial)
        except InexactError:
            continue
        except UserError as further:
            # What is left may be an exact conversion, such as grams to tonnes.
            if not further.fixes or further.fixes[0].place:
                continue
            trial = further.fixes[0].apply(trial)
        return UserError(f"{error.cause} {label}.", error.span, [Fix(label, trial)])
    return error


def _trials(error: InexactError, text: str, names: SymbolTable) -> Iterator[tuple[str, str]]:
    """Yields a label and a new formula for each way to turn a factor round, and then for each way to bring one in."""
    factors = {
        normalise_name(each.name): each.name
        for each in names.definitions.values()
        if isinstance(each.item, Variable) and unit_gap(read_unit(each.item.unit), PURE).inexact
    }
    for chain in (each for each in parts_of(text) if isinstance(each, Chain) and each.operators[0] in ("*", "/")):
        for before, operator, factor in zip(chain.operands, chain.operators, chain.operands[1:], strict=False):
            if isinstance(factor, Name) and normalise_name(factor.name) in factors:
                at = text.rindex(operator, before.span[1], factor.span[0])
                verb, other = ("Divide", "/") if operator == "*" else ("Multiply", "*")
                yield f"{verb} by {factor.name} instead", replace_spans(text, {(at, at + 1): other})
    for name in factors.values():
        for power in (name, f"{name} ^ 2"):
            for verb, operator in (("Multiply", "*"), ("Divide", "/")):
                scaled = f"{as_factor(text, error.operand)} {operator} {power}"
                yield f"{verb} by {power}", replace_spans(text, {error.operand.span: scaled})


def doubtful_unit(text: str, unit: Unit, stated: str) -> UserError | None:
    """Returns what looks wrong in a formula that came out in `unit`, though a loose label could account for it."""
    wanted, tree = read_unit(stated) if stated else PURE, parse(text)
    if unit.loose or wanted.loose or unit == wanted:
        return None
    gap, left = unit_gap(unit, wanted), unit / wanted
    times = UnitGap(frozenset(), tuple(each for each in gap.clashes if each[0][0].kind == "time"), False).certain()
    if times.clashes and not any(_TIME_WORD.search(label.key) for label in left.labels):
        mixed = list_text([measure.names[1] for measure, _ in times.clashes[0]])
        message = f"This mixes {mixed}, which do not seem to cancel. {relation_text(times)}"
        return UserError(message, tree.span, [factor_fix(text, tree, times.factor)])
    unmatched = [(term, power) for term, power in left.powers if len(term.meanings) == 1]
    unmatched = [each for each in unmatched if each[0].meanings[0].dimension[0] in gap.kinds - {"time"}]
    if stated and len(gap.kinds - {"time"}) == len(unmatched) == 2 and unmatched[0][1] == -unmatched[1][1]:
        have, want = (term for term, _ in sorted(unmatched, key=lambda each: -each[1]))
        return UserError(
            f"This comes out in {unit_words(unit)}, but its unit is given as “{stated}”. If that is a slip, multiply "
            f"by a variable in “{want.text(True)} per {have.text(False)}”.",
            tree.span,
        )
    return None
