"""Declares a function, and binds a call's arguments to its parameters."""

from collections.abc import Callable
from dataclasses import dataclass

from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.symbol_table import unknown_name_error
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.language.argument_binding import bind_arguments, require_arguments
from histprob_desktop.language.signature_record import Parameter, Signature
from histprob_desktop.language.syntax_tree import Argument, Call, Expr, Text
from histprob_desktop.problems import Span, UserError


@dataclass(frozen=True)
class BoundArguments:
    """Holds a call's arguments by the names of their parameters."""

    call: Call
    named: dict[str, Expr]
    more: list[Argument]
    """What comes after the last parameter, where the function takes any number."""

    @property
    def span(self) -> Span:
        return self.call.span

    def __getitem__(self, name: str) -> Expr:
        return self.named[name]

    def get(self, name: str) -> Expr | None:
        return self.named.get(name)

    def number(self, formula: FormulaCompiler, name: str, default: float) -> Node:
        """Lowers an argument that may be left out."""
        return formula.number(self[name]) if name in self.named else formula.constant(default)

    def choice(self, name: str, *options: str) -> str:
        """Returns which of `options` the argument names; the first by default."""
        expr = self.get(name)
        if expr is None:
            return options[0]
        typed = (expr.value if isinstance(expr, Text) else getattr(expr, "name", "")).lower()
        if typed not in options:
            listed = ", ".join(f'"{option}"' for option in options)
            raise unknown_name_error(
                typed, options, expr.span, f"{name} must be one of {listed}.", "Choose one.", text=True
            )
        return typed


Build = Callable[[FormulaCompiler, BoundArguments], Node]


@dataclass(frozen=True, kw_only=True)
class FunctionSpec(Signature):
    """Holds a function's signature, and the callable that lowers a call of it."""

    build: Build
    open_ended: bool = False
    keeps_unit_of: tuple[str, ...] = ()
    """The parameters whose unit is also the result's. "…" stands for those beyond the last."""
    unit: str = ""
    """The result's unit, where the arguments have no bearing on it."""

    def compile(self, formula: FormulaCompiler, call: Call) -> Node:
        return self.build(formula, self.bind(call))

    def bind(self, call: Call) -> BoundArguments:
        usage = f"Write {self.usages[0]}."
        names = [parameter.name for parameter in self.parameters]
        given, more = bind_arguments(call.arguments, [each.name for each in self.parameters if not each.by_name])
        for name, argument in given.items():
            if argument.key is not None:
                raise UserError(f"{self.name} takes no pair with a colon here. {usage}", argument.span)
            if name not in names:
                span = argument.span[0], argument.span[0] + len(name)
                raise unknown_name_error(name, names, span, f"{self.name} has no parameter called “{name}”.", usage)
        if more and not self.open_ended:
            raise UserError(f"{self.name} has one value too many. {usage}", more[0].span)
        require_arguments(call, self.parameters, given, usage)
        return BoundArguments(call, {name: argument.value for name, argument in given.items()}, more)


def define_function(
    usage: str, topic: str, summary: str, example: str, build: Build, labels: str, open_ended: bool = False
) -> FunctionSpec:
    """Reads the parameters from `usage`, where those after `*` go by name. `labels` lists theirs, split by commas."""
    name, _, listed = usage.removesuffix(")").partition("(")
    parameters, by_name, words = [], False, iter(labels.split(", "))
    for item in filter(None, listed.split(", ")):
        by_name = by_name or item == "*"
        parameter, optional, default = item.partition("=")
        if parameter.isidentifier():
            parameters.append(Parameter(parameter, next(words), default if optional else None, by_name))
    return FunctionSpec(
        name=name,
        topic=topic,
        summary=summary,
        usages=(usage.replace("*, ", ""),),
        parameters=tuple(parameters),
        example=example,
        build=build,
        open_ended=open_ended,
    )
