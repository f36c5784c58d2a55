"""Gives the words by which prose calls each part of the model, in place of its name in formulas."""

import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeVar

from msgspec.structs import replace

from histprob_desktop.document.model import Axis, Column, Document, Hypothesis, Question, Table, Variable
from histprob_desktop.language.bidi_text_isolation import isolated
from histprob_desktop.language.number_formatting import names_text
from histprob_desktop.language.parser import parts_of
from histprob_desktop.language.syntax_tree import Name, normalise_name
from histprob_desktop.language.tokens import replace_spans
from histprob_desktop.problems import Problem

NamedPart = Variable | Axis | Table | Column | Question | Hypothesis
Named = TypeVar("Named", bound=NamedPart)
_NAME_AND_PICK = re.compile(r"([^\W\d][\w.]*)(?:\[([^\]]*)\])?")
_MOST_PLACES = 6
_CODE = re.compile(r"\w+[._]\w+")


def item_title(item: NamedPart) -> str:
    """Returns the item's label, or else its name with spaces for underscores."""
    return isolated(item.label.strip() or item.name.replace("_", " "))


def with_labels(document: Document) -> Document:
    """Returns the model with a label for each result whose name would read as code. No figure changes."""
    members: list[NamedPart] = [*document.variables, *(one for each in document.tables for one in each.columns)]
    uses = Counter(item_title(each).casefold() for each in members)

    def labelled(item: Named, owner: Table | Question | None = None) -> Named:
        if item.label.strip() or not (owner or "_" in item.name):
            return item
        clear = isinstance(owner, Table) and uses[item_title(item).casefold()] == 1
        return replace(
            item, label=item_title(item) if clear or not owner else f"{item_title(owner)}: {item_title(item)}"
        )

    tables = [replace(each, columns=tuple(labelled(one, each) for one in each.columns)) for each in document.tables]
    questions = [
        replace(each, hypotheses=tuple(labelled(one, each) for one in each.hypotheses)) for each in document.questions
    ]
    labelled_model = replace(
        document,
        variables=tuple(map(labelled, document.variables)),
        axes=tuple(map(labelled, document.axes)),
        tables=tuple(tables),
        questions=tuple(questions),
    )
    return document if labelled_model == document else labelled_model


def merged_notices(problems: Iterable[Problem], called: Callable[[str], str] = str) -> list[Problem]:
    """Returns the problems with each notice listed once, under all its places as `called` words them.

    An error, or a notice that has remedies, is mended in one place and so stays apart.
    """
    alike: dict[object, list[Problem]] = {}
    for number, problem in enumerate(problems):
        apart = problem.severity == "error" or problem.fixes
        alike.setdefault(number if apart else problem.message, []).append(problem)
    merged = []
    for group in alike.values():
        places = list(dict.fromkeys(each.where if each.severity == "error" else called(each.where) for each in group))
        merged.append(dataclasses.replace(group[0], where=names_text(places, _MOST_PLACES, "more")))
    return merged


class Titles:
    """Looks up the titles of a model's names."""

    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def _titles(self) -> dict[str, str]:
        model = with_labels(self._document)
        parts: list[NamedPart] = [*model.variables, *model.axes, *model.tables, *model.questions]
        found = {each.name: item_title(each) for each in parts}
        found |= {f"{each.name}.{one.name}": item_title(one) for each in model.tables for one in each.columns}
        found |= {f"{each.name}.{one.name}": item_title(one) for each in model.questions for one in each.hypotheses}
        return {normalise_name(name): text for name, text in found.items()}

    def __call__(self, name: str) -> str:
        """Returns the title for a name, or for text that holds one, such as `regions.density["Italy"]`."""
        found = _NAME_AND_PICK.match(name := name.strip())
        if not (found and normalise_name(found[1]) in self._titles) or name[found.end() :].startswith(" "):
            # In a phrase, only a name with a point or an underscore is surely no ordinary word.
            return _CODE.sub(lambda code: self._titles.get(normalise_name(code[0]), code[0]), name)
        place = f", {isolated(found[2].replace(chr(34), ''))}" if found[2] else ""
        return self._titles[normalise_name(found[1])] + place + name[found.end() :]

    def distinct(self, names: Iterable[str]) -> dict[str, str]:
        """Returns the title of each name, followed by the name where several share it."""
        titles = {name: self(name) for name in names}
        uses = Counter(titles.values())
        return {name: title if uses[title] == 1 else f"{title} ({name})" for name, title in titles.items()}

    def quoted(self, name: str) -> str:
        return title if "“" in (title := self(name)) else f"“{title}”"

    def within(self, formula: str, describe: Callable[[str], str]) -> str:
        """Returns what `describe` says of `formula`, with the names in it given by their titles."""
        names = {each.span: formula[slice(*each.span)] for each in parts_of(formula) if isinstance(each, Name)}
        known = {span: name for span, name in names.items() if normalise_name(name) in self._titles}
        # A name such as `mean` could not be told from the words round it.
        words = describe(replace_spans(formula, {span: f"named__{at}" for at, span in enumerate(known)}))
        return re.sub(r"named__(\d+)", lambda found: self.quoted([*known.values()][int(found[1])]), words)
