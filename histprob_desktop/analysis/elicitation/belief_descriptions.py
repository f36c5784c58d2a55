"""Describes a belief in words, for the form and for reports."""

from histprob_desktop.analysis.elicitation.belief_form_slots import CUT_LABELS, CUTS, Statement, read_statement
from histprob_desktop.analysis.elicitation.convert_family import stated_range
from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import literal_in
from histprob_desktop.beliefs.family import FamilyParameter, percent
from histprob_desktop.beliefs.parameterisation_match import DRAW_OPTIONS
from histprob_desktop.language.number_formatting import count_text, is_percent, is_year, list_text, number_text
from histprob_desktop.problems import UserError

_PLAIN_LABELS = {
    "min": "At least",
    "mode": "Most likely",
    "max": "At most",
    "left": "Likeliest from",
    "right": "Likeliest to",
}
_DATE_LABELS = {"min": "No earlier than", "max": "No later than"}


def describe(formula: str, unit: str = "") -> str | None:
    """Returns words such as "at least 40 million, most likely 65 million, at most 100 million (PERT)", or None.

    It says so if the belief is drawn afresh along an axis, but cannot know which axes share a single draw.
    """
    try:
        statement = read_statement(formula)
    except UserError:
        return None
    if statement is None:
        return None
    unit = statement.unit(unit)
    parts = [_shape_text(statement, unit)]
    parts += [f"{CUT_LABELS[slot].lower()} {value_text(text, unit)}" for slot, text in statement.only(*CUTS).items()]
    draws = statement.only(*DRAW_OPTIONS)
    if "each" in draws:
        axes = list_text([axis.strip() for axis in draws["each"].strip("()").split(",")])
        parts.append(f"a separate draw for each position of {axes}")
    if "together" in draws:
        parts.append(f"rank correlation {draws['together']} between any two")
    if "persistence" in draws:
        parts.append(f"rank correlation {draws['persistence']} between neighbours")
    return "; ".join(parts)


def field_label(statement: Statement, slot: str, unit: str = "") -> str:
    """Returns the plain name of a slot."""
    if slot in CUTS:
        return CUT_LABELS[slot]
    field = statement.fields.get(slot) or next(one for one in statement.declaration.parameters if one.name == slot)
    assert isinstance(field, FamilyParameter)
    if slot.startswith("value.") and statement.family == "quantiles":
        return f"{statement.slots[slot.replace('value', 'key')]} chance below"
    if field.level is not None and 0.5 < field.level < 1:
        return f"{percent(1 - field.level)} chance {'later than' if is_year(unit) else 'above'}"
    if field.level is not None and 0 < field.level <= 0.5 and is_year(unit):
        return f"{percent(field.level)} chance before"
    return plain_label(slot, unit) or field.label


def field_labels(statement: Statement, unit: str = "", optional: bool = False) -> dict[str, str]:
    """Returns the slots that a form has fields for, in order, with their names. Pairs have none, bar percentiles."""
    slots = []
    if statement.family not in ("bins", "either", "radiocarbon_combined"):
        assert statement.way is not None
        # A reservoir offset is asked for once another curve, or half of the offset, is stated.
        unusual = any(one.default is not None for one in statement.fields.values())
        spare = [
            one.name
            for one in statement.way.fields
            if one.default is not None and (optional or one.choices or (one.measured and unusual))
        ]
        required = [slot for slot, one in statement.fields.items() if one.default is None]
        places = [*statement.positions, *(slot for slot in spare if slot in ("min", "max"))]
        slots = sorted(places, key=lambda slot: {"min": -1, "max": 1}.get(slot, 0))
        slots += [slot for slot in (*required, *spare, *statement.fields) if "." not in slot]
    slots += [slot for slot in CUTS if optional or slot in statement.slots]
    return {slot: field_label(statement, slot, unit) for slot in slots}


def pairs_summary(statement: Statement) -> str:
    """Returns a few words on the chips or the pool."""
    if statement.family == "bins":
        return f"Chips in {count_text(len(statement.pairs), 'bin')}."
    if statement.declaration.needs_fixed:
        return f"{list_text([f'{age} ± {error}' for age, error in statement.pairs])} BP."
    names = [text for slot, text in statement.slots.items() if slot.startswith("name.")]
    return f"A pool of {count_text(len(statement.pairs), 'view')}" + (f": {list_text(names)}." if names else ".")


def plain_label(slot: str, unit: str = "") -> str:
    """Returns the name of a limit or of the most likely value, and otherwise an empty text."""
    return (_PLAIN_LABELS | _DATE_LABELS if is_year(unit) else _PLAIN_LABELS).get(slot, "")


def value_text(text: str, unit: str = "") -> str:
    """Returns a number formatted for reading, and any other formula as it is."""
    number = literal_in(text)
    return number_text(number.value, "%" if number.suffix == "%" and not is_percent(unit) else unit) if number else text


def _shape_text(statement: Statement, unit: str) -> str:
    label = statement.declaration.label

    def value(slot: str) -> str:
        field = statement.fields[slot]
        if field.choices:
            return statement.choices[slot].label
        if field.measured:
            return statement.slots[slot].replace("-", "−")
        if field.inline:
            return describe(statement.slots[slot], unit) or value_text(statement.slots[slot], unit)
        return value_text(statement.slots[slot], unit if field.position or (field.width and is_percent(unit)) else "")

    if words := statement.declaration.words:
        shown = {slot: value(slot) for slot in statement.fields if slot not in CUTS}
        return words(shown | {slot: choice.label for slot, choice in statement.choices.items()})
    if statement.family == "either":
        options = [
            f"{statement.slots.get(f'name.{i}', '')} with weight {key}: {value(f'value.{i}')}".strip()
            for i, (key, _) in enumerate(statement.pairs)
        ]
        return "pooled from " + list_text([f"[{option}]" for option in options])
    if statement.family == "bins":
        ends = [value(f"key.{i}") for i in range(len(statement.pairs))] + [value("end")]
        return "chips: " + ", ".join(f"{n} for {ends[i]} to {ends[i + 1]}" for i, (_, n) in enumerate(statement.pairs))
    elicited = stated_range(statement)
    slots = [slot for slot in statement.fields if not slot.startswith("key.") and slot not in CUTS]
    slots = [*statement.positions, *(slot for slot in slots if slot not in statement.positions)]
    parts = []
    if elicited and elicited.below and elicited.level:
        parts.append(
            f"{percent(elicited.level)} sure to lie between {value_text(elicited.low, unit)} "
            f"and {value_text(elicited.high, unit)}"
        )
        slots = [slot for slot in slots if statement.fields[slot].level in (None, 0.5)]
    parts += [f"{field_label(statement, slot, unit).lower()} {value(slot)}" for slot in slots]
    return f"{', '.join(parts)} ({label})"
