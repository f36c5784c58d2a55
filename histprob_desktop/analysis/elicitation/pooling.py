"""Pools several scholars' beliefs by weight (a linear opinion pool)."""

from collections.abc import Sequence
from typing import NamedTuple

from histprob_desktop.analysis.elicitation.belief_form_slots import CUTS, Statement, write_statement
from histprob_desktop.analysis.elicitation.form_input import InputAnswer, InputQuestion, range_question
from histprob_desktop.analysis.elicitation.formula_distribution import fixed_distribution, quantiles
from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import argument_text
from histprob_desktop.beliefs.parameterisation_match import DRAW_OPTIONS
from histprob_desktop.language.parser import read_number
from histprob_desktop.problems import UserError

_FAR_APART = 50


class PoolMember(NamedTuple):
    """Holds one scholar's weight, belief and name, as text."""

    weight: str
    belief: str
    name: str = ""


def pool_members(statement: Statement) -> list[PoolMember]:
    """Returns the members of a pool. Any other belief is a pool of one: the user's own view."""
    if statement.family != "either":
        return [PoolMember("1", write_statement(statement.put(dict.fromkeys(DRAW_OPTIONS, ""))), "My own view")]
    return [PoolMember(*pair, statement.slots.get(f"name.{index}", "")) for index, pair in enumerate(statement.pairs)]


def checked_member(member: PoolMember) -> PoolMember:
    """Returns the member as formula text. Raises `InputQuestion`, with answers for "belief" and "weight"."""
    texts = {}
    for slot, typed in (("belief", member.belief), ("weight", member.weight)):
        try:
            texts[slot] = argument_text(typed)
        except UserError as error:
            query = range_question(typed) if slot == "belief" else None
            fixes = error.fixes[: 2 if query else None]
            answers = [InputAnswer(fix.label, {slot: fix.apply(typed)}) for fix in fixes]
            raise InputQuestion("What does this range mean?" if query else error.message, slot, answers) from None
    return PoolMember(texts["weight"], texts["belief"], " ".join(member.name.split()))


def pooled(members: Sequence[PoolMember], before: Statement | None = None) -> Statement:
    """Returns the pool, drawn as often as the belief `before`, and cut like it if that was a pool."""
    kept = before.only(*DRAW_OPTIONS, *(CUTS if before.family == "either" else ())) if before else {}
    return Statement("either", kept).with_pairs(members)


def scale_warning(members: Sequence[PoolMember]) -> str:
    """Returns a warning if one view is so much smaller than another that a "million" was probably left off."""
    sizes: dict[str, float] = {}
    for member in members:
        fixed = fixed_distribution(member.belief)
        size = max(map(abs, quantiles(fixed, 0.05, 0.95))) if fixed else abs(read_number(member.belief) or 0)
        sizes |= {member.name or member.belief: size} if size else {}
    if not sizes or max(sizes.values()) < _FAR_APART * min(sizes.values()):
        return ""
    least, greatest = (pick(sizes, key=sizes.__getitem__) for pick in (min, max))
    return f"“{least}” is tiny beside “{greatest}”. Check that no M, k or % is missing."


def normalised_weights(members: Sequence[PoolMember]) -> list[float] | None:
    """Returns each member's part in the pool, or None if a weight is not a plain number."""
    weights = [weight for member in members if (weight := read_number(member.weight)) is not None and weight >= 0]
    return [weight / sum(weights) for weight in weights] if len(weights) == len(members) and any(weights) else None
