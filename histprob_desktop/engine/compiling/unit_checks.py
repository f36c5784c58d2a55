"""Follows units through formulas, and reports only what is certainly a slip. Nothing is ever converted unasked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from histprob_desktop.document.measure_template import targets
from histprob_desktop.document.model import Question
from histprob_desktop.engine.compiling.function_registry import FUNCTIONS
from histprob_desktop.engine.compiling.same_unit_argument_finder import declared_unit, value_arguments
from histprob_desktop.engine.compiling.symbol_table import Definition, SymbolTable, names_in
from histprob_desktop.engine.running.cache import Cache
from histprob_desktop.language.number_formatting import is_year, list_text, number_text
from histprob_desktop.language.parser import parse, parts_of
from histprob_desktop.language.pounds_shillings_pence import PER_POUND
from histprob_desktop.language.syntax_tree import (
    COMPARISONS,
    Call,
    Chain,
    Expr,
    Name,
    Number,
    Subscript,
    Text,
    Unary,
    as_factor,
    children,
    source,
    walk,
)
from histprob_desktop.language.tokens import quoted, replace_spans
from histprob_desktop.language.unit_algebra import (
    PERSON,
    PURE,
    UNKNOWN,
    Unit,
    UnitGap,
    read_unit,
    unit_gap,
    unit_of_terms,
)
from histprob_desktop.language.units_of_measure import Measure, measures_named
from histprob_desktop.problems import Fix, Place, Span, UserError

_sound = Cache(16384)


class InexactError(UserError):
    """Raised where `operand` is in a system that no exact factor relates to the one that is needed."""

    def __init__(self, cause: str, gap: UnitGap, span: Span, operand: Expr, fixes: Sequence[Fix] = ()) -> None:
        super().__init__(f"{cause} {relation_text(gap)}", span, fixes)
        self.cause, self.operand = cause, operand


class UnitChecker:
    """Holds the unit of each definition, and works out the unit of any formula from them."""

    def __init__(self, names: SymbolTable) -> None:
        self._names = names
        self.units: dict[Definition, Unit] = {}
        self.dates: set[Definition] = set()
        """The definitions whose unit is a year of the calendar, and not a number of years."""

    def state(self, definition: Definition, unit: str) -> None:
        self.units[definition] = read_unit(unit)
        if is_year(unit):
            self.dates.add(definition)

    def check(self, text: str, stated: str = "", stated_at: Place | None = None) -> Unit:
        """Returns the formula's unit. Raises `UserError` if its parts clash with each other or with `stated`."""
        parts = [self._unit(text, name) for name in names_in(text)]
        # The parts are kept beside the result, so that their ids are not given to others.
        key = text, stated, *map(id, parts)
        return (_sound.get(key) or _sound.put(key, (parts, self._check(text, stated, stated_at)), 1))[1]

    def _check(self, text: str, stated: str, stated_at: Place | None) -> Unit:
        tree = parse(text)
        unit, wanted = self._unit(text, tree), read_unit(stated)
        if unit.loose or wanted.loose or not (gap := unit_gap(unit, wanted).certain()).clashes:
            return unit
        if unit_gap(unit, PURE).certain().clashes:
            raise self.mixed_error(text, unit, stated)
        fixes = _converted(text, tree, unit, wanted, stated)
        if stated_at and not _has_two_scales(unit):
            fixes.append(Fix(f"Make the unit “{unit_words(unit)}”", unit_words(unit), place=stated_at))
        message = f"This comes out in {unit_words(unit) or 'no unit'}, but its unit is given as “{stated}”."
        raise _clash_error(message, gap, tree, fixes)

    def check_alike(self, text: str, other: str) -> None:
        """Checks the value of a measurement against the formula that predicts it."""
        tree, wanted = parse(text), self.check(other)
        _require_alike(text, tree, self._unit(text, tree), "what it measures", wanted)

    def mixed_error(self, text: str, unit: Unit, stated: str = "") -> UserError:
        """Returns the error for a product in which one kind appears at two scales, such as kg / tonnes."""
        gap, tree = unit_gap(unit, PURE).certain(), parse(text)
        mended = next(
            (fix for fix in self._converted_names(text, gap) if self._is_sound(fix.apply(text), stated)), None
        )
        fixes = [mended] if mended else _converted(text, tree, unit, read_unit(stated), stated)
        mixed = list_text([measure.names[1] for measure, _ in gap.clashes[0]])
        return _clash_error(f"This mixes {mixed}, which do not cancel.", gap, tree, fixes)

    def suggestion(self, text: str, unit: Unit) -> str:
        """Returns the unit to suggest for a formula that came out in `unit`, if it is sure enough."""
        named = (self._names.resolve(name) for name in names_in(text))
        odd = any(power.denominator > 1 or abs(power) > 3 for _, power in unit.powers)
        return (
            "" if unit.loose or odd or (unit.kinds == {"time"} and self.dates.intersection(named)) else unit_words(unit)
        )

    def conversion(self, text: str, call: Call) -> tuple[float, Unit]:
        """Returns the factor of a call of `convert`, and the unit that results. Raises `UserError`."""
        arguments = FUNCTIONS["convert"].bind(call)
        stated = [each for each in (arguments["unit"], arguments.get("from")) if each]
        if wrong := next((each for each in stated if not isinstance(each, Text)), None):
            fix = Fix(quoted(source(text, wrong)), quoted(source(text, wrong)), wrong.span)
            raise UserError('Put the unit in quotes, as in convert(grain, "tonnes").', wrong.span, [fix])
        target, *origin = (each.value for each in stated if isinstance(each, Text))
        unit, value = self._unit(text, arguments["x"]), source(text, arguments["x"])
        if origin:
            _require_alike(text, arguments["x"], unit, "from=", read_unit(origin[0]))
            unit = read_unit(origin[0])
        elif not unit.powers or any(self._may_be_converted(each) for each in walk(arguments["x"])):
            remedy = f'Give its variables their units, or say it here: convert({value}, {quoted(target)}, from="kg").'
            raise UserError(f"The unit of {value} is not known for certain. {remedy}", call.span)
        if (origin and unit.loose) or read_unit(target).loose:
            cause = "convert needs plain units, without numbers or words such as “thousand”."
            raise UserError(f"{cause} Multiply or divide for those.", call.span)
        gap, wanted = unit_gap(unit, read_unit(target)), read_unit(target)
        if gap.inexact:
            raise InexactError(f"{unit_words(unit)} cannot be converted to {target}.", gap, call.span, arguments["x"])
        if refusal := _refusal(unit, wanted, target):
            raise UserError(refusal, call.span)
        # convert(x, "tonnes") of kg a year is in tonnes a year.
        converted = {measure for clash in gap.clashes for measure, _ in clash}
        rest = [(term, power) for term, power in (unit / wanted).powers if converted.isdisjoint(term.meanings)]
        return gap.factor, wanted * unit_of_terms(each for each in rest if each[0].meanings)

    def _may_be_converted(self, expr: Expr) -> bool:
        """Returns whether `expr` names something with a hidden scale, such as `grain / 1000` with no stated unit."""
        unit = self._unit("", expr) if isinstance(expr, Name) else PURE
        return unit.loose and bool(unit.powers)

    def _is_sound(self, text: str, stated: str) -> bool:
        try:
            return not unit_gap(self.check(text, stated), PURE).certain().clashes
        except UserError:
            return False

    def _converted_names(self, text: str, gap: UnitGap) -> Iterator[Fix]:
        """Yields each way to convert one named value, last first, to another measure of the clash."""
        names = [each for each in parts_of(text) if isinstance(each, Name)]
        wholes = {each.operand.span: each for each in parts_of(text) if isinstance(each, Subscript)}
        for name in dict.fromkeys(reversed(names)):
            unit = self._unit(text, name)
            for (old, _), (new, _) in ((a, b) for clash in gap.clashes for a in clash for b in clash if a != b):
                if any(old in term.meanings for term, _ in unit.powers):
                    target = _swapped(unit, old, new).text
                    places = [wholes.get(each.span, each) for each in names if each == name]
                    calls = {each.span: f"convert({source(text, each)}, {quoted(target)})" for each in places}
                    yield Fix(f"Convert {source(text, name)} to {target}", replace_spans(text, calls))

    def _unit(self, text: str, expr: Expr) -> Unit:
        match expr:
            case Number():
                return PURE if expr.suffix == "%" else read_unit("£sd") if expr.suffix in PER_POUND else UNKNOWN
            case Name():
                named = self._names.resolve(expr)
                return PURE if named is None or isinstance(named.item, Question) else self.units.get(named, UNKNOWN)
            case Unary("-") | Subscript():
                return self._unit(text, expr.operand)
            case Chain(("*" | "/", *_)):
                powers = (-1 if operator == "/" else 1 for operator in ("*", *expr.operators))
                factors = (self._unit(text, each) ** power for each, power in zip(expr.operands, powers, strict=True))
                return reduce(Unit.__mul__, factors)
            case Chain(("+" | "-", *_)):
                return self._common(text, expr.operands)
            case Chain(("^",), (base, exponent)):
                unit, _ = self._unit(text, base), self._unit(text, exponent)
                if isinstance(exponent, Number) and exponent.value in (0.5, 1, 2, 3):
                    return unit ** Fraction(exponent.value)
                return PURE if unit == PURE else UNKNOWN
            case Chain() if expr.operators[0] in COMPARISONS:
                self._common(text, expr.operands)
                return PURE
            case Call():
                return self._call(text, expr)
        for child in children(expr):
            self._unit(text, child)
        return PURE if isinstance(expr, Chain | Unary) else UNKNOWN

    def _call(self, text: str, call: Call) -> Unit:
        if call.function == "convert":
            return self.conversion(text, call)[1]
        values = value_arguments(call)
        kept = {id(each) for each in values}
        others = [each for argument in call.arguments for each in children(argument) if id(each) not in kept]
        if call.function == "lookup" and not any(each.name for each in call.arguments[:2]):
            units = [self._common(text, others[:2]), *(self._unit(text, each) for each in others[2:])]
        else:
            units = [self._unit(text, each) for each in others]
        if values:
            return self._common(text, values)
        if call.function in ("sqrt", "width") and len(units) == 1:
            return units[0] ** Fraction(1, 2) if call.function == "sqrt" else units[0]
        return PURE if call.function == "chance" else read_unit(declared_unit(call))

    def _common(self, text: str, exprs: Sequence[Expr]) -> Unit:
        """Returns the unit of values that are added, compared or interchangeable. A bare number takes the others'."""
        found = [(expr, self._unit(text, expr)) for expr in exprs]
        found.sort(key=lambda each: (not each[1].powers, each[1].loose, not each[1].kinds))
        for expr, unit in found[1:]:
            _require_alike(text, expr, unit, source(text, found[0][0]), found[0][1])
        # An amount of unknown unit is not made a pure number by a percentage beside it, as 1 is.
        is_amount = any(unit.loose and not isinstance(expr, Number) for expr, unit in found)
        return UNKNOWN if not found or (is_amount and not found[0][1].powers) else found[0][1]


def _require_alike(text: str, expr: Expr, unit: Unit, other: str, wanted: Unit) -> None:
    if unit.loose or wanted.loose or unit == wanted:
        return
    gap = unit_gap(unit, wanted).certain()
    kinds_differ = gap.kinds - {"time"} and unit.kinds and wanted.kinds and not gap.labels
    if not kinds_differ and not gap.clashes:
        return
    message = f"{source(text, expr)} is in {unit_words(unit) or 'no unit'}, but {other} is in "
    message += f"{unit_words(wanted) or 'no unit'}."
    if kinds_differ:
        remedy = "They measure different things, so they cannot be added or compared. Check the formula and the units."
        raise UserError(f"{message} {remedy}", expr.span)
    raise _clash_error(message, gap, expr, _converted(text, expr, unit, wanted, unit_words(wanted)))


def _clash_error(cause: str, gap: UnitGap, expr: Expr, fixes: Sequence[Fix]) -> UserError:
    if gap.inexact:
        return InexactError(cause, gap, expr.span, expr, fixes)
    return UserError(f"{cause} {relation_text(gap)}", expr.span, fixes)


def _has_two_scales(unit: Unit) -> bool:
    """Returns whether it is no unit to suggest, such as ships × years per month."""
    kinds = [term.meanings[0].kind for term, _ in unit.powers if term.meanings]
    return len(set(kinds)) < len(kinds)


def _converted(text: str, expr: Expr, unit: Unit, wanted: Unit, stated: str) -> list[Fix]:
    """Returns the fix that converts `expr` by an exact factor, if any: by `convert` where that is allowed."""
    gap = unit_gap(unit, wanted).certain()
    if gap.inexact or gap.ambiguous:
        return []
    if wanted.powers and not _refusal(unit, wanted, stated) and unit_gap(unit, wanted).factor == gap.factor:
        return [Fix(f"Convert to {stated}", f"convert({source(text, expr)}, {quoted(stated)})", expr.span)]
    return [factor_fix(text, expr, gap.factor)]


def factor_fix(text: str, expr: Expr, factor: float) -> Fix:
    step = f"* {factor:.12g}" if factor > 1 else f"/ {1 / factor:.12g}"
    return Fix(f"{'Multiply' if factor > 1 else 'Divide'} by {step[2:]}", f"{as_factor(text, expr)} {step}", expr.span)


def _refusal(unit: Unit, wanted: Unit, stated: str) -> str:
    """Returns why `unit` cannot be converted to `wanted`, or "" if it can."""
    gap, failure = unit_gap(unit, wanted), f"{unit_words(unit)} cannot be converted to {stated}."
    if gap.inexact or gap.ambiguous:
        return f"{failure} {relation_text(gap)}"
    if gap.kinds - {"time"} or (gap.kinds and ("time" in wanted.kinds or not wanted.kinds)):
        unknown = [term.typed for term in (unit / wanted).labels]
        cause = f"“{unknown[0]}” is not a measure that HistProb knows." if unknown else "They measure different things."
        return f"{failure} {cause} Multiply by a variable in “{unit_words(_timeless(wanted / unit))}”."
    if gap.labels and (not gap.clashes or (unit.labels - wanted.labels and wanted.labels - unit.labels)):
        return f"{failure} HistProb knows no factor between them. Multiply by a variable that relates them."
    return ""


def relation_text(gap: UnitGap) -> str:
    """Returns a sentence on how the first two measures that clash are related."""
    if gap.inexact:
        old, new = sorted(gap.inexact, key=lambda measure: measure.in_pint)[:: len(gap.inexact) - 1]
        unit = f"{new.names[1]} per {old.names[0]}"
        ready = " Model → Insert a measure has one ready." * (new in targets(old))
        return f"No exact factor relates them. Multiply or divide by a variable in “{unit}”.{ready}"
    if vague := gap.ambiguous:
        return f"“{vague.names[1]}” could be {' or '.join(vague.ambiguous)}. Write the one that you mean."
    small, large = sorted((measure for measure, _ in gap.clashes[0][:2]), key=lambda measure: measure.factor)
    if small.kind != large.kind or len(gap.clashes[0]) > 2 or len(gap.clashes) > 1:
        return f"The figures would be out by a factor of {number_text(max(gap.factor, 1 / gap.factor))}."
    romans = (f"Roman {name}" for each in (small, large) if each.in_pint for name in each.names)
    roman = next((f" If you mean the {name}, write that in the unit." for name in romans if measures_named(name)), "")
    return f"1 {large.names[0]} is {number_text(float(large.factor / small.factor))} {small.names[1]}.{roman}"


def _timeless(unit: Unit) -> Unit:
    return unit_of_terms(each for each in unit.powers if Unit((each,)).kinds != {"time"})


def _swapped(unit: Unit, old: Measure, new: Measure) -> Unit:
    ((term, _),) = read_unit(new.names[1]).powers
    ratio = Fraction(old.dimension[1], new.dimension[1])
    powers = [(term, power * ratio) if old in each.meanings else (each, power) for each, power in unit.powers]
    return replace(unit_of_terms(powers), loose=unit.loose)


def unit_words(unit: Unit) -> str:
    """Returns the unit in words. People times sesterces are sesterces, since "a head" is so often left out."""
    above = unit_of_terms(each for each in unit.powers if each[1] > 0)
    if above.kinds - {"time"} or above.labels:
        unit = unit_of_terms(each for each in unit.powers if each[0].key != PERSON or each[1] < 0)
    return unit.text
