"""A figure's options, checked: a project file may have been edited by hand."""

from typing import TypeVar

from msgspec import Struct, ValidationError, convert

from histprob_desktop.document.model import Figure
from histprob_desktop.problems import Mistake

Options = TypeVar("Options", bound=Struct)


def read_options(figure: Figure, kind: type[Options]) -> Options:
    """The options that are fields of `kind`, with its defaults for those that the figure leaves out."""
    try:
        return convert(figure.options, kind, strict=False)
    except ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        raise Mistake(
            f"The figure's option “{place.rstrip('`')}” cannot be used ({cause.replace('`', '')}). "
            "Correct it in the project file, or make the figure again."
        ) from None
