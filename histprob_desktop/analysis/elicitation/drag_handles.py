"""Finds the values of a belief that can be dragged along its curve, and where a drag leaves them."""

from histprob_desktop.analysis.elicitation.belief_form_slots import CUTS, Statement
from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import round_step, spell, spell_length
from histprob_desktop.language.number_formatting import is_year
from histprob_desktop.language.parser import read_number

_STEPS = 100
"""A drag across the whole axis passes at least this many values."""
_MOST_HANDLES = 9


def handles(statement: Statement) -> dict[str, float]:
    """Returns where each slot that is a plain number lies. A standard deviation lies that far above its centre."""
    texts = statement.positions | statement.only(*CUTS)
    places = {slot: number for slot, text in texts.items() if (number := read_number(text)) is not None}
    centre, width = statement.centre_and_width
    if centre in places and (size := read_number(statement.slots.get(width, ""))) is not None:
        places[width] = places[centre] + size
    return places if len(places) <= _MOST_HANDLES else {}


def dragged(statement: Statement, slot: str, to: float, axis_length: float, unit: str = "") -> Statement:
    """Returns `statement` with `slot` at a round number near `to`, short of its neighbours."""
    places = handles(statement)
    step = round_step(axis_length / _STEPS)
    if is_year(unit) or (statement.declaration.whole and statement.declaration.flat):
        step = max(step, 1.0)
    # Round years before the era are one off on the scale without a gap.
    origin = 1.0 if is_year(unit) and to < 0.5 else 0.0
    like = [statement.slots[slot], *statement.positions.values()]
    centre, width = statement.centre_and_width
    if slot == width:
        return statement.put({slot: spell_length(max(round((to - places[centre]) / step), 1) * step, like, unit)})
    low, high = _allowed_range(statement, slot, places, step)
    value = min(max(origin + round((to - origin) / step) * step, low), high)
    if low > high or abs(value - places[slot]) < step * 1e-6:
        return statement
    return statement.put({slot: spell(value, like, unit)})


def _allowed_range(statement: Statement, slot: str, places: dict[str, float], step: float) -> tuple[float, float]:
    order = [one for one in (CUTS if slot in CUTS else statement.positions) if one in places]
    index = order.index(slot)

    def gap(other: str) -> float:
        """A most likely value may meet an absolute limit; other values must stay apart."""
        pair = {slot, other}
        return 0.0 if pair <= {"min", "left", "mode", "right", "max"} and pair != {"min", "max"} else step

    low = max((places[other] + gap(other) for other in order[:index]), default=float("-inf"))
    high = min((places[other] - gap(other) for other in order[index + 1 :]), default=float("inf"))
    if statement.declaration.positive and slot not in CUTS:
        low = max(low, min(step, places[slot]))
    if (limits := statement.declaration.default_limits) and slot not in ("min", "max", *CUTS):
        low = low if "min" in places else max(low, min(limits["min"] + step, places[slot]))
        high = high if "max" in places else min(high, max(limits["max"] - step, places[slot]))
    return low, high
