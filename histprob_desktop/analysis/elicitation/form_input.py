"""Turns what is typed in a form's fields into the text of a belief, and asks wherever it could mean two things."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from histprob_desktop.analysis.elicitation.belief_descriptions import value_text
from histprob_desktop.analysis.elicitation.belief_form_slots import CUTS, Statement, read_statement, write_statement
from histprob_desktop.analysis.elicitation.convert_family import (
    ElicitedRange,
    limit_choices,
    restate,
    stated_range,
    with_options_of,
)
from histprob_desktop.analysis.elicitation.formula_distribution import DistributionLike, quantiles
from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import (
    argument_text,
    literal_in,
    round_to_spread,
    scale_ambiguity,
    spell,
)
from histprob_desktop.beliefs.family import percent
from histprob_desktop.language.number_formatting import is_year
from histprob_desktop.language.number_literals import ERAS, read_literal
from histprob_desktop.language.parser import read_number
from histprob_desktop.language.range_parser import absolute_belief, plausible_belief, read_range
from histprob_desktop.problems import UserError

LIMITS = ("min", "mode", "max")
"""The slots of a belief that is stated from scratch."""
PLAUSIBLE = 0.9


@dataclass(frozen=True)
class InputAnswer:
    """Holds one answer to an `InputQuestion`: its button's label and the texts that it means."""

    label: str
    texts: Mapping[str, str]
    """To put in the fields, before they are read again."""
    level: float | None = None
    """For a range: how sure its limits are. They are then the `min` and `max` of `texts`."""


class InputQuestion(Exception):
    """Is raised when what was typed cannot be taken as it stands, with the answers to offer."""

    def __init__(self, message: str, slot: str = "", answers: Sequence[InputAnswer] = ()) -> None:
        super().__init__(message)
        self.message, self.slot, self.answers = message, slot, tuple(answers)


def range_question(text: str, slot: str = "") -> InputQuestion | None:
    """Returns what to ask if `text` is a range such as `40-100`."""
    ends = read_range(text)
    if ends is None:
        return None
    texts = dict(zip(("min", "max"), ends, strict=True))
    absolute = InputAnswer("No: the limits are absolute", texts, 1.0)
    answers = [absolute, InputAnswer("Yes: I am 90% sure of them", texts, PLAUSIBLE)]
    message = f"What does {' to '.join(map(value_text, ends))} mean? Could the truth lie outside it?"
    return InputQuestion(message, slot, answers)


def limits_entered(typed: Mapping[str, str], unit: str = "") -> ElicitedRange:
    """Reads the `LIMITS` in `typed`. The most likely value may be blank or absent."""
    texts = _as_formulas(typed, [[slot for slot in LIMITS if slot in typed]], unit, ranged=("min", "max"))
    for slot, which in (("min", "lower"), ("max", "upper")):
        if not texts[slot]:
            raise InputQuestion(f"Give the {which} limit as well.", slot)
    numbers = [(slot, number) for slot in LIMITS if (number := read_number(texts.get(slot, ""))) is not None]
    for (first, a), (second, b) in pairwise(numbers):
        if a > b:
            one, other = (value_text(texts[slot], unit) for slot in (first, second))
            message = f"{one} is {'later' if is_year(unit) else 'more'} than {other}, but the values must rise."
            swap = InputAnswer("Swap them", {first: texts[second], second: texts[first]})
            raise InputQuestion(message, second, [swap])
    return ElicitedRange(texts["min"], texts.get("mode", ""), texts["max"])


def first_belief(elicited: ElicitedRange, unit: str = "") -> Statement:
    """Returns a PERT if there is a most likely value, and otherwise what a bare range would be."""
    if elicited.likeliest:
        return restate(elicited, "pert", unit)
    usual = read_statement((plausible_belief if elicited.below else absolute_belief)(elicited.low, elicited.high))
    assert usual is not None
    return restate(elicited, usual.family, unit)


def with_range(statement: Statement, answer: InputAnswer, unit: str = "") -> Statement:
    """Returns `statement` with the limits of a range, in the same family if that can take them."""
    assert answer.level is not None
    stated = stated_range(statement)
    low, high = answer.texts["min"], answer.texts["max"]
    numbers = [read_number(text) for text in (low, stated.likeliest if stated else "", high)]
    inside = all(a is not None and b is not None and a <= b for a, b in pairwise(numbers))
    elicited = ElicitedRange(low, stated.likeliest if stated and inside else "", high).sure(answer.level)
    absolute, plausible, _ = limit_choices(statement.family)
    fits = absolute if answer.level == 1 else plausible
    return with_options_of(
        restate(elicited, statement.family, unit) if fits else first_belief(elicited, unit), statement
    )


def edited(statement: Statement, typed: Mapping[str, str], formula: str, unit: str = "") -> str:
    """Returns `formula`, which says `statement`, with what is now in the fields."""
    changed = {slot: text for slot, text in typed.items() if text.strip() != statement.slots.get(slot, "")}
    places = list(statement.positions)
    centre, width = statement.centre_and_width
    dated = (number := literal_in(statement.slots.get(centre, ""))) and number.suffix in ERAS
    groups = [places, [CUTS[0], *places[-1:]], [*places[:1], CUTS[1]], [] if dated else [width, centre]]
    groups += [[slot] for slot, field in statement.fields.items() if field.probability and slot in typed]
    ranged = [slot for slot in places if slot != "mode"]
    current = {slot: text for slot, text in statement.slots.items() if not slot.startswith("name.")}
    texts = _as_formulas(current | changed, [g for g in groups if changed.keys() & set(g)], unit, ranged, only=changed)
    result = statement.put({slot: text for slot, text in texts.items() if text or "." not in slot or slot in CUTS})
    if statement.family == "quantiles":
        pairs = [(texts[f"key.{i}"], texts[f"value.{i}"]) for i in range(len(statement.pairs))]
        result = result.with_pairs(pair for pair in pairs if all(pair))
    for slot, field in statement.fields.items():
        if not texts[slot] and field.default is None and "." not in slot:
            raise InputQuestion("This field needs a value.", slot)
    return checked(write_statement(result, formula))


def checked(formula: str) -> str:
    """Returns `formula`, or raises `InputQuestion` if the form could not read it again."""
    try:
        read_statement(formula)
    except UserError as error:
        raise InputQuestion(error.message) from None
    return formula


def with_another_point(statement: Statement, distribution: DistributionLike, unit: str = "") -> Statement:
    """Returns the `quantiles` belief with one more percentile, which lies on its present curve."""
    stated = {read_number(key) for key, _ in statement.pairs}
    level = next((level for level in (0.5, 0.25, 0.75, 0.05, 0.95, 0.1, 0.9, 0.01, 0.99) if level not in stated), None)
    if level is None:
        raise UserError("Add further percentiles in the formula.")
    low, value, high = quantiles(distribution, 0.25, level, 0.75)
    pair = percent(level), spell(round_to_spread(value, high - low), statement.positions.values(), unit)
    return statement.with_pairs(sorted([*statement.pairs, pair], key=lambda pair: read_number(pair[0]) or 0))


def _readings(text: str) -> list[str]:
    """Returns the readings of a number such as `1,500`, as thousands and as decimals."""
    try:
        read_literal(text)
    except UserError as error:
        return [fix.apply(text) for fix in error.fixes] if "," in text and len(error.fixes) == 2 else []
    return []


def _as_formulas(
    typed: Mapping[str, str],
    groups: Sequence[Sequence[str]],
    unit: str,
    ranged: Sequence[str],
    only: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """Returns `typed` as formula text. A group's slots share a scale and should rise; `ranged` may hold a range."""
    texts = dict(typed)
    for slot, text in (typed if only is None else only).items():
        if query := range_question(text, slot):
            raise query if slot in ranged else InputQuestion("Give one value here, not a range.", slot)
        try:
            texts[slot] = argument_text(text) if text.strip() else ""
        except UserError as error:
            answers = [InputAnswer(fix.label, {slot: fix.apply(text)}) for fix in error.fixes]
            if _readings(text):
                # Whoever writes 600,000 for a number of thousands means the same by 900,000.
                alike = {other: found for other, written in typed.items() if (found := _readings(written))}
                answers = [
                    InputAnswer(answer.label, {other: found[index] for other, found in alike.items()})
                    for index, answer in enumerate(answers)
                ]
            raise InputQuestion(error.message, slot, answers) from None
    for group in groups:
        values = {slot: texts[slot] for slot in group if texts.get(slot)}
        if doubt := scale_ambiguity(values, "%" if list(group) == ["p"] else unit):
            answers = [InputAnswer("Yes", doubt.meant)] + (
                [InputAnswer("No, as typed", doubt.as_typed)] if doubt.as_typed else []
            )
            raise InputQuestion(doubt.question, next(iter(doubt.meant)), answers)
    return texts
