"""Binds a call's arguments to parameters, for functions and families alike."""

from collections.abc import Container, Iterable, Sequence

from histprob_desktop.language.signature_record import Parameter
from histprob_desktop.language.syntax_tree import Argument, Call
from histprob_desktop.problems import UserError


def bind_arguments(
    arguments: Iterable[Argument], positional: Sequence[str] = ()
) -> tuple[dict[str, Argument], list[Argument]]:
    """Returns the arguments by parameter, and those without a name that are left when `positional` runs out."""
    given: dict[str, Argument] = {}
    extra, free = [], iter(positional)
    for argument in arguments:
        name = argument.name or next(free, None)
        if name is None:
            extra.append(argument)
        elif (first := given.setdefault(name, argument)) is not argument:
            how = "" if first.name == argument.name else ", by its place and by name"
            raise UserError(f"{name} is given twice{how}. Remove one of them.", argument.span)
    return given, extra


def require_arguments(call: Call, parameters: Iterable[Parameter], given: Container[str], usage: str) -> None:
    """Raises `UserError` if a parameter that has no default is not in `given`."""
    if missing := [each for each in parameters if each.default is None and each.name not in given]:
        wanted = " and ".join(f"{each.name} ({each.label.lower()})" for each in missing)
        raise UserError(f"{call.function} also needs {wanted}. {usage}", call.span)
