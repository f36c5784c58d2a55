"""Finds and sets the thresholds that the user has typed for results."""

from msgspec.structs import replace

from histprob_desktop.document.model import Document, Threshold
from histprob_desktop.language.syntax_tree import normalise_name


def threshold_for(document: Document, target: str) -> Threshold | None:
    """Returns the first threshold of the result or position that the formula `target` names."""
    return next((each for each in document.thresholds if normalise_name(each.target) == normalise_name(target)), None)


def with_threshold(document: Document, target: str, value: str, below: bool) -> Document:
    """Returns the document with the first threshold of `target` set to `value`, or removed if that is empty."""
    thresholds, old = list(document.thresholds), threshold_for(document, target)
    at = thresholds.index(old) if old else len(thresholds)
    thresholds[at : at + 1] = [Threshold(target, value, below)] * bool(value)
    return replace(document, thresholds=tuple(thresholds))
