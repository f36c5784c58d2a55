"""Adds a condition to the `where=` of a call, as text."""

from histprob_desktop.language.syntax_tree import Call, Chain
from histprob_desktop.problems import Span


def condition_edits(call: Call, condition: str) -> dict[Span, str]:
    """Returns the insertions that limit a call's rows to those that also meet `condition`."""
    where = next((argument for argument in call.arguments if argument.name == "where"), None)
    if where is None:
        return {call.end: f", where={condition}"}
    if isinstance(where.value, Chain) and "or" in where.value.operators:
        return {(where.value.span[0],) * 2: "(", (where.value.span[1],) * 2: f") and {condition}"}
    return {(where.span[1],) * 2: f" and {condition}"}
