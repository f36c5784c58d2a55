"""Maps each name in a model to its definition."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

from histprob_desktop.beliefs.suffix_lints import parse_checked
from histprob_desktop.document import model
from histprob_desktop.document.item_lookup_and_ids import stream_key
from histprob_desktop.engine.compiling.axis_construction import MAX_AXES, ordered_axis, table_axis
from histprob_desktop.engine.graph.nodes import ArrayAxis, Site
from histprob_desktop.engine.graph.random_streams import Stream
from histprob_desktop.language.parser import parts_of
from histprob_desktop.language.syntax_tree import Call, Name, normalise_name
from histprob_desktop.language.tokens import is_name, quoted
from histprob_desktop.problems import Fix, Place, Problem, Span, UserError, close_matches

BUILT_IN = {"pi": 3.141592653589793}
MOST_PROBLEMS_EACH = 20
_WORD_PARAMETERS = ("sex", "region", "among", "method", "curve")


@dataclass(eq=False)
class Definition:
    """Holds an axis, a table, a column, a variable, a question or an observation, with its place."""

    name: str
    item: Any
    place: Place
    stream: Stream
    axis: ArrayAxis | None = None
    """The axis of an axis, a table or a column, unless it has an error."""
    table: model.Table | None = None
    """The table of a column."""

    @property
    def site(self) -> Site:
        """Returns the site of a variable's formula, or of any other definition as a whole."""
        is_variable = isinstance(self.item, model.Variable)
        return Site(self.name, (*self.place, "formula") if is_variable else self.place, self.stream)

    def cell(self, row: int) -> Site:
        assert self.axis is not None
        rows = self.axis.dimension
        place = (*self.place[:2], "rows", row, self.place[3])
        return Site(f"{self.name}[{rows.literal(row)}]", place, (*self.stream, normalise_name(rows.labels[row])))


@lru_cache(maxsize=16384)
def names_in(text: str) -> tuple[Name, ...]:
    """Returns the names that a formula uses. Every formula is first read here, so this raises what is wrong with it."""
    parse_checked(text)
    return tuple(expr for expr in parts_of(text) if isinstance(expr, Name))


def _unquoted_word(text: str, span: Span | None) -> UserError | None:
    """Returns the error for an unknown name at `span` that stands where a word in quotes belongs."""
    for call in (each for each in parts_of(text) if isinstance(each, Call)):
        for number, argument in enumerate(call.arguments):
            takes_word = argument.name in _WORD_PARAMETERS or (call.function == "convert" and number > 0)
            if takes_word and isinstance(word := argument.value, Name) and word.span == span and not word.member:
                typed = quoted(word.name)
                return UserError(f"Put this word in quotes: {typed}.", span, [Fix(f"Write {typed}", typed, span)])
    return None


def stream_keys(items: Sequence[Any]) -> list[str]:
    """Returns a distinct key for each item's random numbers, even where a file written by hand repeats an id."""
    keys = [stream_key(item) for item in items]
    counts = Counter(keys)
    claims = Counter(key for key, item in zip(keys, items, strict=True) if item.id)
    seen: Counter[str] = Counter()
    distinct = []
    for key, item in zip(keys, items, strict=True):
        if counts[key] > 1 and not (item.id and claims[key] == 1):
            key = f"{key}\0{normalise_name(getattr(item, 'name', ''))}"
            seen[key] += 1
            key = f"{key}\0{seen[key]}"
        distinct.append(key)
    return distinct


def unknown_name_error(
    name: str, known: Iterable[str], span: Span, problem: str, remedy: str, text: bool = False
) -> UserError:
    """Returns an error that states `problem` and offers the nearest of `known` as fixes, or else `remedy`."""
    near = [quoted(each) if text else each for each in close_matches(name, known)]
    ending = f"Did you mean {' or '.join(near)}?" if near else remedy
    return UserError(f"{problem} {ending}", span, [Fix(f"Use {each}", each, span) for each in near])


class SymbolTable:
    """Holds the document's definitions by name, and the problems found in declaring them."""

    def __init__(self, document: model.Document) -> None:
        self.definitions: dict[str, Definition] = {}
        """By folded name; columns as `table.column`."""
        self.problems: list[Problem] = []
        self.blocked: dict[str, str] = {}
        parts = sorted(model.NAMED_SECTIONS, key=lambda section: section == "variables")
        listed = [(item, (part, index)) for part in parts for index, item in enumerate(getattr(document, part))]
        for (item, place), key in zip(listed, stream_keys([item for item, _ in listed]), strict=True):
            self._add(Definition(item.name, item, place, (key,)))
        lying = [each for each in self.definitions.values() if each.place[0] in ("axes", "tables")]
        # By id, so that neither the order of the file nor a new name changes which draw a cell gets.
        lying.sort(key=lambda each: (each.place[0], each.stream))
        # The groups of a split count lie between the axes and the tables, so that its periods come first.
        tables, splits = len(document.tables), min(sum("by=" in each.formula for each in document.variables), 4)
        for slot, definition in enumerate(reversed(lying)):
            self._assign_axis(definition, -2 - slot, splits * (definition.place[0] == "axes"))
        self._spare_slots = chain(
            range(-2 - tables, -2 - tables - splits, -1), range(-2 - tables - splits - len(document.axes), -60, -1)
        )
        self.axes = [each.axis for each in lying if each.axis]
        stated = enumerate(zip(document.observations, stream_keys(document.observations), strict=True))
        self.observations = [
            Definition(f"Observation {index + 1}", item, ("observations", index), ("observation", key))
            for index, (item, key) in stated
            if not item.off
        ]

    def spare_slot(self) -> int:
        """Returns an array dimension for an axis that a formula makes."""
        if (slot := next(self._spare_slots, None)) is None:
            raise UserError("This project splits its counts in too many different ways. Delete some of them.")
        return slot

    def _add(self, definition: Definition) -> None:
        first = self.definitions.setdefault(normalise_name(definition.name), definition)
        place = (*definition.place, "name")
        if first is not definition:
            self.fail(
                first, UserError(f"Two things are called “{first.name}”. Rename one of them."), Site(first.name, place)
            )
        elif not is_name(definition.item.name):
            cause = f"“{definition.item.name}” cannot be a name. Use letters, digits and _, and begin with a letter."
            self.fail(definition, UserError(cause), Site(definition.name, place))

    def _assign_axis(self, definition: Definition, slot: int, shift: int) -> None:
        item = definition.item
        try:
            if -slot - 1 > MAX_AXES:
                raise UserError(f"A project can have {MAX_AXES} axes and tables in all. Merge or delete some.")
            slot -= shift
            definition.axis = table_axis(item, slot) if isinstance(item, model.Table) else ordered_axis(item, slot)
        except UserError as error:
            self.fail(definition, error)
        if isinstance(item, model.Table):
            for index, (column, key) in enumerate(zip(item.columns, stream_keys(item.columns), strict=True)):
                name, place = f"{item.name}.{column.name}", (*definition.place, "columns", index)
                self._add(Definition(name, column, place, (*definition.stream, key), definition.axis, item))
                if item.name in self.blocked:
                    self.blocked[name] = item.name

    def fail(self, definition: Definition, error: UserError, site: Site | None = None) -> None:
        """Records the mistake at `site`, or else at the definition, and blocks the definition."""
        site = site or Site(definition.name, definition.place)
        self.problems.append(error.at(site.where, site.place))
        self.blocked.setdefault(definition.name, site.where)

    def used_by(self, text: str, user: Definition | None = None) -> list[Definition]:
        try:
            return [used for name in names_in(text) if (used := self.resolve(name, user))]
        except UserError as error:
            raise _unquoted_word(text, error.span) or error from None

    def resolve(self, name: Name, user: Definition | None = None) -> Definition | None:
        """Returns the definition of `name`, or None for a built-in constant. A posterior resolves to its question."""
        owner = self.definitions.get(normalise_name(name.name))
        if owner is None:
            if name.member is None and normalise_name(name.name) in BUILT_IN:
                return None
            raise self._unknown(name, user)
        if name.member is None:
            if isinstance(owner.item, model.Question):
                options = [f"{owner.name}.{hypothesis.name}" for hypothesis in owner.item.hypotheses]
                cause = f"{owner.name} is a question. Name the hypothesis whose probability you mean."
                raise UserError(cause, name.span, [Fix(f"Use {each}", each, name.span) for each in options])
            return owner
        members = getattr(owner.item, "columns", None) or getattr(owner.item, "hypotheses", ())
        if normalise_name(name.member) in (normalise_name(member.name) for member in members):
            return self.definitions.get(normalise_name(f"{name.name}.{name.member}"), owner)
        if not isinstance(owner.item, model.Table | model.Question):
            raise UserError(f"{owner.name} is not a table or a question, so no dot can follow it.", name.span)
        known, span = [member.name for member in members], (name.span[1] - len(name.member), name.span[1])
        what = "column" if isinstance(owner.item, model.Table) else "hypothesis"
        problem = f"{owner.name} has no {what} called “{name.member}”."
        raise unknown_name_error(name.member, known, span, problem, f"Add that {what} first.")

    def _unknown(self, name: Name, user: Definition | None) -> UserError:
        span = name.span[0], name.span[0] + len(name.name)
        problem = f"Nothing is called “{name.name}”."
        if name.name[-1] in "²³" and normalise_name(name.name[:-1]) in self.definitions:
            power = f"{name.name[:-1]}^{'2' if name.name[-1] == '²' else '3'}"
            return UserError(f"{problem} For a power, write {power}.", span, [Fix(power, power, span)])
        for each in self.definitions.values():
            if each.table and name.member is None and normalise_name(each.item.name) == normalise_name(name.name):
                return unknown_name_error(each.name, [each.name], span, problem, "")
        known = (each.name for each in self.definitions.values() if not each.table and each is not user)
        return unknown_name_error(
            name.name, known, span, problem, "Add a variable of that name, or correct the spelling."
        )
