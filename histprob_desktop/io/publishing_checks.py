"""Holds what all publishing shares: the checks on a model, and the levels of its intervals."""

from collections.abc import Iterable

from histprob_desktop.document.model import Document
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.problems import Problem, UserError

LEVELS = (0.8, 0.95)
"""The credible intervals that are always published, whichever the project shows."""
_MOST_LISTED = 8


def require_content(document: Document) -> None:
    if not (document.variables or document.questions):
        raise UserError("There is nothing to publish yet. Add a variable or a question first.")


def require_no_errors(problems: Iterable[Problem]) -> None:
    errors = [problem.text for problem in problems if problem.severity == "error"]
    if errors:
        lead = f"The model has {count_text(len(errors), 'error')}, which must be mended before it is published."
        more = [f"And {len(errors) - _MOST_LISTED:,} more."] if len(errors) > _MOST_LISTED else []
        raise UserError("\n\n".join([lead, *errors[:_MOST_LISTED], *more]))
