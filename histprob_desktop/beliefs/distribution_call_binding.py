"""Binds a distribution call: finds its operands, and how to check them and make the distribution from them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from histprob_desktop.beliefs.array_helpers import Mask, anywhere, floats, ignore_fp_errors
from histprob_desktop.beliefs.distribution import BoundCall, Distribution, Floats
from histprob_desktop.beliefs.family import CallValues, FamilyParameter, ParameterValue, Violation
from histprob_desktop.beliefs.location_scale import constant
from histprob_desktop.beliefs.parameterisation_match import bind, is_inline
from histprob_desktop.beliefs.percentile_fits import Percentile
from histprob_desktop.language.number_literals import ERAS
from histprob_desktop.language.pounds_shillings_pence import PER_POUND
from histprob_desktop.language.syntax_tree import Call, Expr, Number, Unary

_WRITTEN_UNITS = dict.fromkeys(PER_POUND, "£sd") | dict.fromkeys(ERAS, "year") | {"cal BP": "cal BP", "%": "%"}


def bind_distribution(call: Call) -> BoundCall:
    """Binds `call`, ignoring its draw options. Raises `UserError` if no parameterisation fits the arguments."""
    operands: list[Expr] = []
    options: set[int] = set()
    fixed: dict[int, str] = {}
    root = _CallNode(call, operands, options, fixed)

    return BoundCall(
        tuple(operands), partial(_on_arrays, root.make), partial(_on_arrays, root.faults), frozenset(options), fixed
    )


@ignore_fp_errors
def _on_arrays(method: Callable[[Sequence[Floats]], Any], *values: Floats) -> Any:
    return method([floats(value) for value in values])


class _CallNode:
    """Holds one call. Each of its arguments is an inner call, or the index of an operand."""

    def __init__(self, call: Call, operands: list[Expr], options: set[int], fixed: dict[int, str]) -> None:
        def slot(field: FamilyParameter, expr: Expr) -> tuple[FamilyParameter, "int | _CallNode"]:
            if field.inline and isinstance(expr, Call) and (field.name == "distribution" or is_inline(expr)):
                return field, _CallNode(expr, operands, options, fixed)
            if field.inline:
                options.add(len(operands))
            if isinstance(number := expr.operand if isinstance(expr, Unary) else expr, Number):
                self.literals[len(operands)] = _WRITTEN_UNITS.get(number.suffix, "")
            if binding.family.needs_fixed:
                fixed[len(operands)] = binding.family.needs_fixed
            operands.append(expr)
            return field, len(operands) - 1

        binding = bind(call)
        self.literals: dict[int, str] = {}
        """The operands that are plain numbers, each with the unit that it is written in."""
        self.family, self.way = binding.family.name, binding.way
        self.percentages = any(isinstance(key, Number) and key.suffix == "%" for key, _ in binding.pairs)
        self.pairs = []
        for number, (key, value) in enumerate(binding.pairs, 1):
            key_field, value_field = (_numbered(side, number) for side in self.way.pair or ())
            if self.family == "quantiles" and isinstance(key, Number):
                key_field, value_field = replace(key_field, label="Chance below"), replace(value_field, level=key.value)
            self.pairs.append((slot(key_field, key), slot(value_field, value)))
        self.stated = {name: slot(field, expr) for name, (field, expr) in binding.stated.items() if not field.choices}
        self.choices = binding.choices

    def make(self, values: Sequence[Floats]) -> Distribution:
        def argument(field: FamilyParameter, source: "int | _CallNode") -> Any:
            if isinstance(source, _CallNode):
                return source.make(values)
            return constant(values[source]) if field.inline else values[source]

        arguments: list[Any] = [[argument(*slot) for slot in side] for side in zip(*self.pairs, strict=True)]
        for declared in self.way.fields:
            if declared.name in self.stated:
                field, source = self.stated[declared.name]
                value = argument(field, source)
                arguments.append(value if field.level is None else Percentile(field.level, value))
            elif declared.choices:
                arguments.append(self.choices[declared.name])
            else:
                arguments.append(floats(float(declared.default)) if declared.default else None)
        return self.way.build(*arguments)

    def faults(self, values: Sequence[Floats]) -> list[Violation]:
        slots = [*(value for _, value in self.pairs), *self.stated.values()]
        found = [fault for _, source in slots if isinstance(source, _CallNode) for fault in source.faults(values)]
        terms = self._terms(values)
        for rule in self.way.rules:
            if not found:
                found += [(np.asarray(mask), message) for mask, message in rule(terms) if anywhere(mask)]
                continue
            # A later rule may build on what the earlier ones promise, so it sees sound values only.
            broken = reduce(np.logical_or, (mask for mask, _ in found))
            if broken.all():
                break
            later = (
                (mask & ~broken, message) for mask, message in rule(self._terms(_with_valid_values(values, broken)))
            )
            found += [(mask, message) for mask, message in later if mask.any()]
        return found

    def _terms(self, values: Sequence[Floats]) -> CallValues:
        def term(field: FamilyParameter, source: "int | _CallNode") -> ParameterValue | None:
            return (
                None
                if isinstance(source, _CallNode)
                else ParameterValue(field, values[source], source in self.literals, self.literals.get(source, ""))
            )

        named = {}
        for field in self.way.fields:
            if field.name in self.stated:
                if stated := term(*self.stated[field.name]):
                    named[field.name] = stated
            elif field.default and not field.choices:
                named[field.name] = ParameterValue(field, floats(float(field.default)))
        pairs = [(first, term(*value)) for key, value in self.pairs if (first := term(*key))]
        inner = [source for _, source in self.stated.values() if isinstance(source, _CallNode)]
        return CallValues(self.family, named, pairs, lambda: inner[0].make(values), self.percentages, self.choices)


@cache
def _numbered(field: FamilyParameter, number: int) -> FamilyParameter:
    return replace(field, label=f"{field.label} {number}")


def _with_valid_values(values: Sequence[Floats], broken: Mask) -> list[Floats]:
    """Returns the operands, with a valid scenario's values wherever they are `broken`."""
    broken = np.broadcast_to(broken, np.broadcast_shapes(broken.shape, *map(np.shape, values)))
    sound = np.unravel_index(np.argmin(broken), broken.shape)
    return [np.where(broken, np.broadcast_to(v, broken.shape)[sound], v) if v.ndim else v for v in values]
