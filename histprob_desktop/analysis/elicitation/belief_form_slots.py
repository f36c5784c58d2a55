"""Reads a belief from formula text into the slots of the form, and writes it back."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeGuard

from histprob_desktop.analysis.elicitation.number_parsing_and_formatting import shown_unit
from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.beliefs.family import Choice, Family, FamilyParameter, Parameterisation, percentile_level
from histprob_desktop.beliefs.parameterisation_match import DRAW_OPTIONS, bind, draw_options
from histprob_desktop.beliefs.suffix_lints import parse_checked
from histprob_desktop.language.parser import parse
from histprob_desktop.language.syntax_tree import Call, Expr, children, normalise_name
from histprob_desktop.language.tokens import Token, replace_spans, tokens
from histprob_desktop.problems import Span

CUTS = ("cut.min", "cut.max")
CUT_LABELS = {"cut.min": "Cut off below", "cut.max": "Cut off above"}


@dataclass(frozen=True)
class Statement:
    """A family and the text of each of its arguments, spelt as the user typed it.

    A slot is a parameter's name (`min`, `p95`, `each`), a limit of a `truncate` around the call (`cut.min`), or a part
    of the third `key: value` pair (`key.2`, `value.2`, and `name.2` for the comment that names a scholar).
    """

    family: str
    slots: Mapping[str, str]
    way: Parameterisation | None = field(default=None, compare=False)
    """Known for a statement that was read from text."""
    fields: Mapping[str, FamilyParameter] = field(default_factory=dict, compare=False)
    """What each slot that was read stands for."""

    @property
    def declaration(self) -> Family:
        return FAMILIES[self.family]

    def unit(self, stated: str) -> str:
        """Returns the unit in which to show it: `stated`, unless its family or its numbers imply another."""
        return shown_unit(stated or self.declaration.unit, self.positions.values())

    @property
    def choices(self) -> dict[str, Choice]:
        """Returns what is chosen for each parameter that is a text, whether stated or not."""
        stated = {slot: normalise_name(text[1:-1]) for slot, text in self.slots.items()}
        return {
            one.name: next((choice for choice in one.choices if choice.name == stated.get(one.name)), one.choices[0])
            for one in (self.way.fields if self.way else ())
            if one.choices
        }

    def put(self, changes: Mapping[str, str]) -> "Statement":
        """Returns the statement with these slots changed. An empty text takes the slot out."""
        return replace(self, slots={slot: text for slot, text in {**self.slots, **changes}.items() if text})

    def with_pairs(self, pairs: Iterable[tuple[str, ...]]) -> "Statement":
        """Returns the statement with these pairs. Each may have a name as its third part."""
        others = {slot: text for slot, text in self.slots.items() if "." not in slot or slot in CUTS}
        parts = ("key", "value", "name")
        slots = {f"{part}.{i}": text for i, pair in enumerate(pairs) for part, text in zip(parts, pair, strict=False)}
        return Statement(self.family, others).put(slots)

    def only(self, *slots: str) -> dict[str, str]:
        return {slot: self.slots[slot] for slot in slots if slot in self.slots}

    @property
    def pairs(self) -> list[tuple[str, str]]:
        count = sum(slot.startswith("value.") for slot in self.slots)
        return [(self.slots[f"key.{i}"], self.slots[f"value.{i}"]) for i in range(count)]

    @property
    def centre_and_width(self) -> tuple[str, str]:
        """Returns the slots, if the family has them, for its middle and for a distance from it."""
        fields = self.way.fields if self.way else ()
        width = next((one.name for one in fields if one.width), "")
        return next((one.name for one in fields if one.position and width), ""), width

    @property
    def positions(self) -> dict[str, str]:
        """Returns the slots that are places on the value axis, in rising order, without the cuts."""
        slots = [slot for slot, one in self.fields.items() if one.position and slot in self.slots and slot not in CUTS]
        return self.only(*sorted(slots, key=lambda slot: {"min": -1, "max": 1, "end": 1}.get(slot, 0)))


def is_belief(expr: Expr | None) -> TypeGuard[Call]:
    return isinstance(expr, Call) and expr.function in FAMILIES


def outer_beliefs(expr: Expr) -> Iterator[Call]:
    """Yields the distribution calls in `expr` that stand inside no other, in the order of the text."""
    if is_belief(expr):
        yield expr
    else:
        for child in children(expr):
            yield from outer_beliefs(child)


def read_statement(formula: str) -> Statement | None:
    """Returns None if `formula` is not one distribution call. Raises `UserError` if it cannot be read."""
    call = parse_checked(formula)
    return _located(formula, call)[0] if is_belief(call) else None


def write_statement(statement: Statement, over: str = "") -> str:
    """Returns the belief `over` changed to say `statement`, keeping its comments and as much of its text as it can."""
    call = parse(over) if over else None
    if not isinstance(call, Call):
        return _call_text(statement)
    before, spans = _located(over, call)
    if before.family == statement.family and spans.keys() == statement.slots.keys():
        return replace_spans(over, {span: statement.slots[slot] for slot, span in spans.items()})
    start, end = call.span
    names = {span[1] for slot, span in spans.items() if slot.startswith("name.")}
    inner = [token for token in _comments(over) if start <= token.start < end and _end(token) not in names]
    return over[:start] + _call_text(statement) + over[end:] + "".join(f"  {token.text}" for token in inner)


def _comments(formula: str) -> list[Token]:
    return [token for token in tokens(formula) if token.kind == "comment"] if "#" in formula else []


def _end(comment: Token) -> int:
    return comment.start + len(comment.text.rstrip())


def _located(formula: str, call: Call) -> tuple[Statement, dict[str, Span]]:
    binding = bind(call)
    cuts: dict[str, tuple[FamilyParameter, Expr]] = {}
    inner = binding.stated["distribution"][1] if call.function == "truncate" else None
    if isinstance(inner, Call) and inner.function != "truncate":
        cuts = {f"cut.{name}": stated for name, stated in binding.stated.items() if name in ("min", "max")}
        binding = bind(inner)
    placed = {
        f"{part}.{index}": (one, expr)
        for index, pair in enumerate(binding.pairs)
        for part, one, expr in zip(("key", "value"), binding.way.pair or (), pair, strict=True)
    }
    placed |= {one.name: (one, expr) for one, expr in binding.stated.values()} | cuts
    spans = {slot: expr.span for slot, (_, expr) in placed.items()}
    spans |= {str(argument.name): argument.value.span for argument in draw_options(call)}
    if binding.family.name == "either":
        spans |= _names(formula, binding.pairs, call.span[1])
    slots = {slot: formula[slice(*span)] for slot, span in spans.items()}
    return Statement(binding.family.name, slots, binding.way, {slot: one for slot, (one, _) in placed.items()}), spans


def _names(formula: str, pairs: tuple[tuple[Expr, Expr], ...], end: int) -> dict[str, Span]:
    """Returns the span of the comment after each option."""
    spans, comments = {}, _comments(formula)
    limits = [key.span[0] for key, _ in pairs[1:]] + [end]
    for index, ((_, option), limit) in enumerate(zip(pairs, limits, strict=True)):
        comment = next((token for token in comments if option.span[1] <= token.start < limit), None)
        if comment and (name := comment.text[1:].strip()):
            spans[f"name.{index}"] = _end(comment) - len(name), _end(comment)
    return spans


def _call_text(statement: Statement) -> str:
    slots = statement.slots
    values = {slot: text for slot, text in slots.items() if "." not in slot and slot not in DRAW_OPTIONS}
    arguments = [f"{key}: {value}" for key, value in statement.pairs]
    if all(percentile_level(slot) is None for slot in values):
        for one in statement.declaration.parameterisations[0].fields:
            if one.by_name or one.default is not None or one.name not in values:
                break
            arguments.append(values.pop(one.name))
    arguments += [f"{slot}={text}" for slot, text in values.items()]
    cuts = [f"{slot.removeprefix('cut.')}={text}" for slot, text in statement.only(*CUTS).items()]
    draws = [f"{slot}={text}" for slot, text in statement.only(*DRAW_OPTIONS).items()]
    arguments += [] if cuts else draws
    inside = ", ".join(arguments)
    if any(slot.startswith("name.") for slot in slots):
        notes = [f"  # {slots[f'name.{i}']}" if f"name.{i}" in slots else "" for i in range(len(arguments))]
        commas = [","] * (len(arguments) - 1) + [""]
        inside = "".join(f"\n  {''.join(line)}" for line in zip(arguments, commas, notes, strict=True)) + "\n"
    call = f"{statement.family}({inside})"
    return f"truncate({', '.join([call, *cuts, *draws])})" if cuts else call
