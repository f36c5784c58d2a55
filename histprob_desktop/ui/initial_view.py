"""Chooses the tabs on which a project opens: those of its first kept figure, or else its variables and main result."""

from histprob_desktop.document.item_lookup_and_ids import item_named, stream_key
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.problems import Place

_OF_QUESTIONS = {"verdict", "robustness", "error_and_bias", "witnesses", "mixed_testimony", "chosen_witnesses", "jury"}


def initial_view(document: Document) -> tuple[Place, str]:
    """Returns the place to reveal and the variable to select. Either is empty where the usual one serves."""
    figure = document.figures[0] if document.figures else Figure()
    variable = item_named(document.variables, figure.targets[0]) if figure.targets else None
    name = variable.name if variable else ""
    if figure.kind in ("fit", "routes") and document.observations:
        keys, wanted = [stream_key(each) for each in document.observations], figure.options.get("observation")
        return ("observations", keys.index(str(wanted)) if wanted in keys else len(keys) - 1), ""
    if figure.kind == "independence" and document.correlations:
        return ("correlations",), name
    if figure.kind == "timeline" and name:
        return ("timeline",), name
    if figure.kind in _OF_QUESTIONS or (document.questions and not document.variables):
        return ("questions",), ""
    return (("tables", 0) if document.tables and not document.variables else ()), ""
