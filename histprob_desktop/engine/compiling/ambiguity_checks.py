"""Rejects a number that has two readings beside the unit that it is given, or beside another part of its formula."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import combinations

import numpy as np

from histprob_desktop.beliefs.suffix_lints import centre_and_spread, missing_suffix
from histprob_desktop.engine.compiling.column_cell_classification import ColumnContents
from histprob_desktop.engine.compiling.same_unit_argument_finder import stated_values
from histprob_desktop.engine.compiling.symbol_table import SymbolTable
from histprob_desktop.language.number_formatting import is_before_present, is_percent, literal, number_text
from histprob_desktop.language.parser import parse, parts_of
from histprob_desktop.language.pounds_shillings_pence import PER_POUND
from histprob_desktop.language.syntax_tree import Call, Chain, Expr, Name, Number, Unary, normalise_name, source, walk
from histprob_desktop.language.tokens import replace_spans
from histprob_desktop.language.unit_algebra import read_unit, unit_of_terms
from histprob_desktop.problems import Fix, Place, UserError

_MOST_ROWS_TRIED = 1000
_PLAIN = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_SOLIDUS = re.compile(r"\s*([0-9]+)/(1[01]|[0-9])\s*")
_THREE_COLUMNS = re.compile(r"\s*[0-9]+/1?[0-9]/(?:1[01]|[0-9])\s*")
_METRES = re.compile(r"\s*(?:m|[Mm]et(?:re|er)s?)[²³23]?(?!\w)")
_SCALED = re.compile(r"\s*(?:(?P<k>thousands?)|(?P<M>millions?)|(?P<bn>billions?|bn))\b(?: of\b)?", re.IGNORECASE)


@lru_cache(maxsize=16384)
def unit_doubt(text: str, unit: str, unit_place: Place, least: float = 1) -> UserError | None:
    """Returns the error for numbers that read in two ways beside their `unit`: 15 in %, or 800 m in metres.

    A plain number in % is doubted if it is above `least`.
    """
    tree = parse(text)
    if is_percent(unit):
        keep = Fix("Keep the numbers, in the unit “per cent”", "per cent", place=unit_place)
        return _bare_percentages(text, tree, keep, least) or _times_hundred(tree, keep)
    if is_before_present(unit):
        return _bare_years(text, tree)
    if _METRES.match(unit):
        return _metres_or_millions(text, tree, unit)
    return _doubled_scale(text, tree, unit, unit_place) or _money_doubt(text, tree, unit, unit_place)


def _money_doubt(text: str, tree: Expr, unit: str, unit_place: Place) -> UserError | None:
    """Finds `6/8` in pounds, and `12d` in pence, denarii or days, where it would stand for 0.05."""
    terms = [term for term, power in read_unit(unit).powers if power > 0]
    if any(measure.names[0] == "£" for term in terms for measure in term.meanings):
        if _THREE_COLUMNS.fullmatch(text):
            money = f"£{text.strip()}"
            return UserError(f"“{text.strip()}” would be a division. Write {money}.", tree.span, [Fix(money, money)])
        if not (found := _SOLIDUS.fullmatch(text)):
            return None
        money, fraction = f"{found[1]}s {found[2]}d", f"({found[1]} / {found[2]})"
        message = f"“{text.strip()}” could be {money}, or a fraction of a pound."
        return UserError(message, tree.span, [Fix(money, money), Fix("The fraction", fraction)])
    sums = [each for each in stated_values(tree) if isinstance(each, Number) and each.suffix in PER_POUND]
    if not sums or not _is_other_money(unit):
        return None
    scale = {"penny": 240, "shilling": 20}.get(terms[0].key)
    plain = {each.span: f"{each.value * (scale or PER_POUND[each.suffix]):.12g}" for each in sums}
    message = f"{source(text, sums[0])} is read as {sums[0].value:.4g} of a pound, but the unit is “{unit}”."
    converted = Fix(f"{plain[sums[0].span]} {unit}", replace_spans(text, plain))
    return UserError(message, sums[0].span, [converted, Fix("Make the unit “£sd”", "£sd", place=unit_place)])


def _is_other_money(unit: str) -> bool:
    above = unit_of_terms(each for each in read_unit(unit).powers if each[1] > 0)
    return above.kinds in ({"money"}, {"time"})


def _metres_or_millions(text: str, tree: Expr, unit: str) -> UserError | None:
    numbers = [each for each in walk(tree) if isinstance(each, Number) and source(text, each).endswith("m")]
    if not numbers:
        return None
    figures = {each.span: source(text, each)[:-1].strip() for each in numbers}
    first, shown = numbers[0], figures[numbers[0].span]
    return UserError(
        f"After a number, “m” means million. Is “{source(text, first)}” {shown} {unit}, or {shown} million?",
        first.span,
        [
            Fix(f"{shown} {unit}", replace_spans(text, figures)),
            Fix(f"{shown} million {unit}", replace_spans(text, {at: f"{n}M" for at, n in figures.items()})),
        ],
    )


def _bare_years(text: str, tree: Expr) -> UserError | None:
    """Finds `uniform(4500, 4000)` in the unit "cal BP", where plain numbers are years CE."""
    spreads = [stated[1] for stated in map(centre_and_spread, walk(tree)) if stated]
    negated = [each.operand for each in walk(tree) if isinstance(each, Unary)]
    numbers = [each for each in stated_values(tree) if isinstance(each, Number) and not each.suffix]
    bare = {each.span: source(text, each) for each in numbers if not any(each is x for x in spreads + negated)}
    if not bare:
        return None
    span, year = next(iter(bare.items()))
    eras = ("cal BP", "CE")
    return UserError(
        f"The unit only says how years are shown, and a plain {year} is {year} CE. Did you mean {year} cal BP?",
        span,
        [Fix(f"{year} {era}", replace_spans(text, {at: f"{n} {era}" for at, n in bare.items()})) for era in eras],
    )


def _doubled_scale(text: str, tree: Expr, unit: str, unit_place: Place) -> UserError | None:
    """Finds `65M` in the unit "millions"."""
    scale = _SCALED.match(unit)
    number = scale and next((e for e in stated_values(tree) if getattr(e, "suffix", "") == scale.lastgroup), None)
    if not scale or not number:
        return None
    rest = unit[scale.end() :].strip()
    return UserError(
        f"Both {source(text, number)} and the unit “{unit}” give the scale, so it would count twice. "
        "Take it out of the unit, or write the number in full if you mean both.",
        number.span,
        [Fix(f"Make the unit “{rest}”" if rest else "Remove the unit", rest, place=unit_place)],
    )


def _bare_percentages(text: str, tree: Expr, keep: Fix, least: float) -> UserError | None:
    bare = [each for each in stated_values(tree) if isinstance(each, Number) and not each.suffix and each.value]
    large = next((each for each in bare if each.value > least), None)
    if large is None:
        return None
    small, big = percentage_fixes(text, bare, large)
    if isinstance(tree, Call) and tree.function in ("integers", "poisson"):
        small = Fix(small.label, replace_spans(text, {tree.span: f"{source(text, tree)} * 1%"}))
    message = f"As a percentage, a plain {source(text, large)} is {big.label}. Did you mean {small.label}?"
    return UserError(message, large.span, [small, big, keep])


def percentage_fixes(text: str, bare: list[Number], shown: Number) -> tuple[Fix, Fix]:
    """Returns the two readings of plain numbers, labelled by the one `shown`: 15 as 15%, and as 1,500%."""
    small = replace_spans(text, {each.span: f"{source(text, each)}%" for each in bare})
    big = replace_spans(text, {each.span: literal(each.value, "%") for each in bare})
    return Fix(f"{source(text, shown)}%", small), Fix(number_text(shown.value, "%"), big)


def _times_hundred(tree: Expr, keep: Fix) -> UserError | None:
    """Finds `100 * part / whole`, as a percentage is worked out by hand."""
    if not (isinstance(tree, Chain) and tree.operators[0] in "*/"):
        return None
    factors = list(zip(("*", *tree.operators), tree.operands, strict=True))
    hundred = next((each for operator, each in factors if operator == "*" and each == Number(100)), None)
    if hundred is None or not any("/" in each.operators for each in walk(tree) if isinstance(each, Chain)):
        return None
    return UserError(
        "The unit % already shows 0.15 as 15%, so multiplying by 100 would show it as 1,500%.",
        hundred.span,
        [Fix("Do not multiply by 100", "100%", hundred.span), keep],
    )


def column_point_doubt(found: ColumnContents) -> tuple[int, UserError] | None:
    """Returns the row and the error for a column of numbers such as 250.000 and 11.500."""
    if (row := found.grouped_row) is None:
        return None
    typed = found.texts[row].strip()
    readings = (lambda text: text.replace(".", ""), lambda text: f"{float(text):g}" if "." in text else text)
    fixes = [Fix(f"{read(typed)}, and so on down the column", "", each_cell=read) for read in readings]
    return row, UserError(f"“{typed}” could mean {readings[0](typed)} or {readings[1](typed)}. Say which.", None, fixes)


def column_suffix_doubt(found: ColumnContents) -> tuple[int, UserError] | None:
    """Returns the row and the error for a plain 20 in a column of millions, or a plain 450 among years BCE."""
    if not (marked := found.marked_rows):
        return None
    values = found.values[marked]
    low, high, is_date = float(values.min()), float(values.max()), "BC" in found.texts[marked[0]]

    def reading(text: str) -> str:
        meant = missing_suffix(float(text), low, high, is_date) if _PLAIN.fullmatch(text) else None
        return meant.text if meant else text

    def as_typed(text: str) -> str:
        return text if reading(text) == text else f"{text} CE" if is_date else f"1 * {text}"

    row = next((row for row, text in enumerate(found.texts) if reading(text) != text), None)
    if row is None:
        return None
    typed = found.texts[row]
    labels = reading(typed), as_typed(typed) if is_date else f"Just {typed}"
    fixes = [
        Fix(f"{label}, and so on down the column", "", each_cell=mend)
        for label, mend in zip(labels, (reading, as_typed), strict=True)
    ]
    message = (
        f"A plain {typed} is far from the other cells, such as {found.texts[marked[0]]}. Did you mean {labels[0]}?"
    )
    return row, UserError(message, None, fixes)


def column_unit_doubt(found: ColumnContents, unit: str, unit_place: Place) -> tuple[int, UserError] | None:
    """Returns the first row that `unit_doubt` finds fault with, and an error whose remedies mend the whole column."""
    scaled = is_percent(unit) or is_before_present(unit) or _METRES.match(unit) or _SCALED.match(unit)
    if not len(found.values) or not (scaled or read_unit(unit).kinds & {"money", "time"}):
        return None
    if scaled:
        rows = np.flatnonzero(np.abs(found.values) > 1)[:_MOST_ROWS_TRIED].tolist()
        rows.append(int(np.argmax(np.nan_to_num(np.abs(found.values)))))
    else:
        rows = found.money_rows
    for row in (*rows, *found.singles, *(batch.rows[0] for batch in found.batches)):
        if error := _cell_doubt(found.texts[row], unit, unit_place, 1):
            fixes = [
                fix
                if fix.place
                else Fix(f"{fix.label}, and so on down the column", "", each_cell=partial(_mended, unit, n))
                for n, fix in enumerate(error.fixes)
            ]
            return row, UserError(error.message, error.span, fixes)
    return None


def _cell_doubt(text: str, unit: str, unit_place: Place, least: float) -> UserError | None:
    try:
        return unit_doubt(text, unit, unit_place, least)
    except UserError:
        return None  # The resolving pass reports a cell that cannot be read.


def _mended(unit: str, reading: int, text: str) -> str:
    """Gives a cell the chosen reading. If 15 means 15%, then 0.5 in the same column means 0.5%."""
    error = _cell_doubt(text, unit, (), 0)
    fixes = [fix for fix in error.fixes if fix.place is None] if error else []
    return fixes[reading].apply(text) if reading < len(fixes) else text


def check_pence(text: str, names: SymbolTable) -> None:
    """Rejects `2d` where a variable is called d, and `2s` where one is called s."""
    for each in parts_of(text) if "d" in names.definitions or "s" in names.definitions else ():
        found = re.fullmatch(r"([0-9.]+)\s?([sd])", source(text, each)) if isinstance(each, Number) else None
        if found and found[2] in names.definitions:
            money = f"{found[1]} {'pence' if found[2] == 'd' else 'shillings'}"
            raise UserError(
                f"“{found[0]}” could be {money}, or {found[1]} times {found[2]}.",
                each.span,
                [Fix(money, f"£0 {found[0]}", each.span), Fix("Multiply", f"{found[1]} * {found[2]}", each.span)],
            )


def check_resampling(text: str) -> None:
    """Rejects two columns of one table that are resampled in one formula."""
    if "resample" not in text.lower():
        return
    tree = parse(text)
    for first, second in combinations(_resamples(tree), 2):
        one, other = first.arguments[0].value, second.arguments[0].value
        if one != other and first.arguments[1:] == second.arguments[1:] and (tables := _tables(one) & _tables(other)):
            alike = [each for each in _resamples(tree) if each.arguments[1:] == first.arguments[1:]]
            alike = [each for each in alike if tables & _tables(each.arguments[0].value)]
            raise _one_row_or_two(text, tree, alike)


def _resamples(tree: Expr) -> Iterator[Call]:
    for each in walk(tree):
        match each:
            case Call("resample", (_, *options)) if not any(option.name == "independent" for option in options):
                yield each


def _tables(expr: Expr) -> set[str]:
    return {normalise_name(each.name) for each in walk(expr) if isinstance(each, Name) and each.member}


def _one_row_or_two(text: str, tree: Expr, calls: list[Call]) -> UserError:
    start, end = calls[0].span[0], calls[-1].span[1]
    whole = [e for e in walk(tree) if isinstance(e, Chain | Call) and e.span[0] <= start and end <= e.span[1]][-1]
    columns = {call.span: call.arguments[0].value for call in calls}
    inner = {span: f"({source(text, e)})" if isinstance(e, Chain) else source(text, e) for span, e in columns.items()}
    options = "".join(f", {source(text, argument)}" for argument in calls[0].arguments[1:])
    wrapped = {(whole.span[0],) * 2: "resample(", (whole.span[1],) * 2: f"{options})"}
    apart = {call.end: ", independent=1" for call in calls[1:]}
    first, second = list(inner.values())[:2]
    return UserError(
        f"Should {first} and {second} come from the same row? Each resample picks a row of its own.",
        (start, end),
        [Fix("The same row", replace_spans(text, inner | wrapped)), Fix("Separate rows", replace_spans(text, apart))],
    )
