"""Matches the arguments of a distribution call to one of its family's parameterisations."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.beliefs.family import Family, FamilyParameter, Parameterisation, percent, percentile_level
from histprob_desktop.language.argument_binding import bind_arguments, require_arguments
from histprob_desktop.language.number_literals import ERAS, POWERS
from histprob_desktop.language.syntax_tree import Argument, Call, Expr, Name, Number, Text, Unary, normalise_name
from histprob_desktop.problems import Fix, Span, UserError, close_matches

DRAW_OPTIONS = ("each", "together", "persistence")
"""Arguments that say how often a distribution is drawn from, not what it is."""

_SYNONYMS = {
    "min": ("minimum", "low", "lower", "lo", "from", "start"),
    "max": ("maximum", "high", "upper", "hi", "to", "end"),
    "mode": ("likely", "most_likely", "best", "peak"),
    "mean": ("average", "mu", "lambda", "loc"),
    "sd": ("std", "stdev", "sigma", "spread"),
    "p50": ("median",),
    "a": ("alpha",),
    "b": ("beta",),
    "p": ("probability", "prob"),
    "end": ("max",),
    "weight": ("lambda", "shape"),
    "error": ("sd", "sigma"),
    "offset": ("delta_r", "deltar", "dr", "reservoir"),
}


_Places = dict[str, tuple[FamilyParameter, int]]
"""For each declared name, the parameter as it is stated and the index of its argument."""


class ArgumentBinding(Struct, frozen=True):
    """Holds the arguments of a call, matched to the parameters of one parameterisation."""

    family: Family
    way: Parameterisation
    stated: dict[str, tuple[FamilyParameter, Expr]]
    """Is keyed by the declared names, in order. Each parameter is as stated: `p10` may stand under `p5`."""
    pairs: tuple[tuple[Expr, Expr], ...]
    choices: dict[str, str]
    """The text of each parameter that has choices, whether stated or not."""

    @property
    def arguments(self) -> list[tuple[FamilyParameter, Expr]]:
        """Returns every stated value with its parameter: both sides of each pair, and then the others."""
        paired = [stated for pair in self.pairs for stated in zip(self.way.pair or (), pair, strict=True)]
        return [*paired, *self.stated.values()]

    @property
    def centre_and_spread(self) -> tuple[Expr, Expr] | None:
        """Returns the centre and the spread, where both are stated and in one unit."""
        spread = next((expr for field, expr in self.stated.values() if field.width), None)
        centre = next((expr for field, expr in self.stated.values() if field.position), None)
        return (centre, spread) if centre and spread else None


def bind(call: Call) -> ArgumentBinding:
    """Matches the call's arguments to parameters. Raises `UserError` if no parameterisation fits them."""
    family = FAMILIES[call.function]
    arguments = [argument for argument in call.arguments if argument.name not in DRAW_OPTIONS]
    pairs = tuple((argument.key, argument.value) for argument in arguments if argument.key is not None)
    plain = [argument for argument in arguments if argument.key is None]
    _check_pairs(family, call, pairs, plain)
    way, places = _matched(family, call, plain)
    stated = {name: (field, plain[place].value) for name, (field, place) in places.items()}
    if family.name == "quantiles":
        pairs = _sort_percentiles(way, call, pairs, stated)
    if "distribution" in stated:
        _check_inline(family, stated["distribution"][1])
    if family.name == "truncate" and len(stated) == 1:
        raise UserError("truncate needs a limit. Add min=, max= or both.", call.span)
    ordered = {field.name: stated[field.name] for field in way.fields if field.name in stated}
    choices = {f.name: _choice(f, stated[f.name][1] if f.name in stated else None) for f in way.fields if f.choices}
    binding = ArgumentBinding(family, way, ordered, pairs, choices)
    for field, expr in binding.arguments:
        if field.measured and isinstance(expr, Number) and expr.suffix in ERAS:
            remedy = "Give the laboratory's figure in radiocarbon years, with no era"
            raise UserError(f"The {field.name} is not a calendar year. {remedy}, as in {family.example}.", expr.span)
    _check_shapes(family, call, ordered)
    return binding


def _matched(family: Family, call: Call, arguments: Sequence[Argument]) -> tuple[Parameterisation, _Places]:
    """Returns the parameterisation that fits. Calls that use the same names in the same order share the answer."""
    names = tuple([argument.name for argument in arguments])
    if names not in family.matches:
        _check_names(family, arguments)
        way = _choose(family, call, arguments)
        family.matches[names] = way, _assign(family, way, call, arguments)
    return family.matches[names]


def _check_shapes(family: Family, call: Call, stated: dict[str, tuple[FamilyParameter, Expr]]) -> None:
    """Rejects limits, or a centre and a spread, that stand where shape parameters go: `beta(20%, 40%)`."""
    for field, expr in stated.values():
        if not (field.shape and isinstance(expr, Number)):
            continue
        unnamed = [argument for argument in call.arguments if argument.name is None]
        mistaken = field.name == "df" and expr.value > 30 and len(unnamed) == len(stated) == 2
        if mistaken or (expr.suffix and any(argument.value is expr for argument in unnamed)):
            fixes = [Fix(f"It is {field.name}", _named(unnamed, stated), (unnamed[0].span[0], unnamed[-1].span[1]))]
            texts = [_simple_text(argument.value) for argument in unnamed]
            if len(texts) == 2 and any(len(way.percentiles) == 2 for way in family.parameterisations):
                fixes.insert(0, Fix("They are 90% limits", "p5={}, p95={}".format(*texts), fixes[0].span))
            raise UserError(
                f"In {family.name}, this place is for {field.name} ({field.label.lower()}), which is no value of the "
                f"quantity. Write it as in {family.example}, or if {field.name} is meant, give each value its name.",
                expr.span,
                fixes if all(texts) else [],
            )


def _named(arguments: Sequence[Argument], stated: dict[str, tuple[FamilyParameter, Expr]]) -> str:
    return ", ".join(f"{name}={_simple_text(each.value)}" for name, each in zip(stated, arguments, strict=False))


def _choice(field: FamilyParameter, expr: Expr | None) -> str:
    names = [choice.name for choice in field.choices]
    if expr is None:
        return names[0]
    if isinstance(expr, Text) and normalise_name(expr.value) in names:
        return normalise_name(expr.value)
    texts = [f'"{name}"' for name in names]
    fixes = [Fix(text, text, expr.span) for text in texts]
    raise UserError(f"{field.name} must be {', '.join(texts[:-1])} or {texts[-1]}, in quotes.", expr.span, fixes)


def is_inline(expr: Expr) -> bool:
    """Returns whether `expr` is a distribution call that can be part of the one around it."""
    return isinstance(expr, Call) and expr.function in FAMILIES and not draw_options(expr)


def draw_options(call: Call) -> list[Argument]:
    """Returns the call's draw options. A truncated belief is drawn once, so they may be in either pair of brackets."""
    found = [argument for argument in call.arguments if argument.name in DRAW_OPTIONS]
    if call.function in FAMILIES and FAMILIES[call.function].wrapper:
        inner = next((each.value for each in call.arguments if each.name in (None, "distribution")), None)
        if isinstance(inner, Call) and inner.function in FAMILIES:
            return draw_options(inner) + found
    return found


def _usages(family: Family) -> str:
    return "Write " + " or ".join(family.usages) + "."


def _name_span(argument: Argument) -> Span:
    return argument.span[0], argument.value.span[0]


def _check_pairs(family: Family, call: Call, pairs: Sequence[tuple[Expr, Expr]], plain: Sequence[Argument]) -> None:
    pair = family.parameterisations[0].pair
    if pair is None:
        if pairs:
            key, value = pairs[0]
            fixes = []
            if isinstance(key, Name):
                fixes = [Fix(f"Write {key.name}=", f"{key.name}=", (key.span[0], value.span[0]))]
            raise UserError(f"{family.name} takes no pairs with a colon. {_usages(family)}", key.span, fixes)
        return
    example = f"as in {family.example}"
    for argument in plain:
        if argument.name is None:
            raise UserError(f"Write each {pair[1].name} with its {pair[0].name} and a colon, {example}.", argument.span)
        if family.name == "quantiles" and (level := percentile_level(argument.name)) is not None:
            fix = Fix(f"Write {percent(level)}:", f"{percent(level)}: ", _name_span(argument))
            raise UserError(f"Write each percentile with a colon, {example}.", argument.span, [fix])
    if not pairs:
        raise UserError(
            f"{family.name} needs at least one {pair[0].name} with its {pair[1].name}, {example}.", call.span
        )


def _check_names(family: Family, arguments: Sequence[Argument]) -> None:
    known = [parameter.name for parameter in family.parameters]
    fitted = any(way.percentiles for way in family.parameterisations)
    seen: set[str | float] = set()
    for argument in arguments:
        name = argument.name
        if name is None:
            continue
        level = percentile_level(name)
        if level is None and name not in known:
            meant = [right for right, wrong in _SYNONYMS.items() if name in wrong]
            near = [n for n in meant if n in known or (fitted and n == "p50")] or close_matches(
                name, [*known, *DRAW_OPTIONS]
            )
            advice = f"Did you mean {near[0]}?" if near else _usages(family)
            if name in ("min", "max") and name not in _SYNONYMS.get(near[0] if near else "", ()):
                advice, near = "To keep it within limits, put truncate(..., min=, max=) around it.", []
            fixes = [Fix(f"Use {right}", f"{right}=", _name_span(argument)) for right in near]
            raise UserError(f"{family.name} has no parameter called {name}. {advice}", argument.span, fixes)
        if level is not None and not fitted:
            raise UserError(
                f"{family.name} cannot be fitted to percentiles. {_usages(family)} Or use quantiles(...).",
                argument.span,
            )
        if level is not None and not 0 < level < 1:
            raise UserError(
                f"{name} is not a percentile between 0 and 100. Write 97.5% as p97_5, and limits as min and max.",
                argument.span,
            )
        if (level or name) in seen:
            raise UserError(f"{name} is given twice. Remove one of them.", argument.span)
        seen.add(level or name)


def _choose(family: Family, call: Call, arguments: Sequence[Argument]) -> Parameterisation:
    names = [argument.name for argument in arguments if argument.name]
    others = {name for name in names if percentile_level(name) is None}
    for way in family.parameterisations:
        allowed = {field.name for field in way.fields} | ({"min", "max"} if way.open_ends else set())
        if bool(way.percentiles) == (len(others) < len(names)) and others <= allowed:
            return way
    raise UserError(f"{family.name} cannot take {' and '.join(names)} together. {_usages(family)}", call.span)


def _assign(family: Family, way: Parameterisation, call: Call, arguments: Sequence[Argument]) -> _Places:
    slots = [field for field in (family.parameterisations[0] if way.open_ends else way).fields if not field.by_name]
    places = [slot.name for slot, argument in zip(slots, arguments, strict=False) if argument.name is None]
    given, extra = bind_arguments(arguments, places)
    if extra:
        raise _unnamed(family, way, call, arguments, extra[0])
    for (_, before), (name, argument) in pairwise(given.items()):
        if before.name and not argument.name:
            fix = Fix(f"Write {name}=", f"{name}=", (argument.span[0], argument.span[0]))
            raise UserError("After a value with a name, every value needs its name.", argument.span, [fix])
    index = {id(argument): place for place, argument in enumerate(arguments)}
    stated = {f.name: (f, index[id(given[f.name])]) for f in way.fields if f.name in given and f.level is None}
    if way.percentiles:
        ends = {"min": 0.0, "max": 1.0} if way.open_ends else {}
        levels = {level: a for n, a in given.items() if (level := ends.get(n, percentile_level(n))) is not None}
        if len(levels) != len(way.percentiles):
            count = "three percentiles" if len(way.percentiles) == 3 else "two percentiles"
            count = "two percentiles, or one and a limit" if way.open_ends else count
            more = " For a curve through more points, use quantiles(...)." if len(levels) > len(way.percentiles) else ""
            raise UserError(f"{family.name} is fitted to exactly {count}, as in {way.usage}.{more}", call.span)
        for field, level in zip(way.percentiles, sorted(levels), strict=True):
            stated[field.name] = (field.at_level(level), index[id(levels[level])])
    require_arguments(call, way.fields, stated, _usages(family))
    return stated


def _simple_text(expr: Expr) -> str | None:
    """Returns the text of a number or a name, which a fix that replaces the arguments must write out again."""
    match expr:
        case Number(value=value, suffix=suffix):
            return f"{value / 10.0 ** POWERS[suffix]:.15g}{suffix}" if suffix in POWERS else f"{value:.15g}"
        case Name(name=name, member=member):
            return f"{name}.{member}" if member else name
        case Unary(operator="-", operand=operand) if text := _simple_text(operand):
            return f"-{text}"
    return None


def _unnamed(
    family: Family, way: Parameterisation, call: Call, arguments: Sequence[Argument], extra: Argument
) -> UserError:
    """Returns the error for a value without a name, beyond those that are taken by position."""
    if all(field.by_name for other in family.parameterisations for field in other.fields):
        texts = [_simple_text(argument.value) for argument in arguments]
        span = arguments[0].span[0], arguments[-1].span[1]
        fixes = [
            Fix(other.label, ", ".join(f"{f.name}={text}" for f, text in zip(other.fields, texts, strict=True)), span)
            for other in family.parameterisations
            if len(other.fields) == len(texts) and all(texts)
        ]
        cause = f"The values of {family.name} can be read in several ways, so each needs its name."
        return UserError(f"{cause} {_usages(family)}", call.span, fixes)
    given = {argument.name for argument in arguments}
    spare = [field.name for field in way.fields if field.by_name and field.level is None and field.name not in given]
    fixes = [Fix(f"Write {name}=", f"{name}=", (extra.span[0], extra.span[0])) for name in spare[:1]]
    return UserError(f"{family.name} has too many values without names. {_usages(family)}", extra.span, fixes)


def _sort_percentiles(
    way: Parameterisation,
    call: Call,
    pairs: Sequence[tuple[Expr, Expr]],
    stated: dict[str, tuple[FamilyParameter, Expr]],
) -> tuple[tuple[Expr, Expr], ...]:
    """Returns the pairs of `quantiles` in rising order. Those for 0% and 100% move to `stated`, as the limits."""
    points: list[tuple[Expr, Expr]] = []
    seen: set[float] = set()
    for key, value in pairs:
        level = key.value if isinstance(key, Number) else None
        limit = way.fields[int(level)] if level in (0, 1) else None
        if level is not None:
            if level in seen or (limit and limit.name in stated):
                raise UserError(f"The {percent(level)} point is given twice. Remove one of them.", key.span)
            seen.add(level)
        # A bare 1 is as likely to be a slip for 1%, which the rules point out.
        if limit and isinstance(key, Number) and (key.suffix or not level):
            stated[limit.name] = (limit, value)
        else:
            points.append((key, value))
    if len(points) < (1 if len(stated) == 2 else 2):
        raise UserError(
            "quantiles needs at least two percentiles, or one with both min and max. Add another.", call.span
        )
    if len(seen) == len(pairs):
        points.sort(key=lambda point: point[0].value if isinstance(point[0], Number) else 0)
    return tuple(points)


def _check_inline(family: Family, inner: Expr) -> None:
    if isinstance(inner, Call) and inner.function in FAMILIES:
        return
    raise UserError(
        f"{family.name} works on a distribution written inside it, as in {family.example}, not on a variable or a "
        "result. Put it around the belief itself."
        + (" To rule out values of a result, add an observation." if family.name == "truncate" else ""),
        inner.span,
    )
