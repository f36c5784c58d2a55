"""Turns a problem into quick fixes, each applied with one click."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from histprob_desktop.document import edits, question_edits
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.language.tokens import call_at, tokens
from histprob_desktop.problems import Place, Problem
from histprob_desktop.ui.workspace import Workspace


@dataclass(frozen=True)
class RewriteFormulaFix:
    """Replaces the text at `place`."""

    label: str
    place: Place
    before: str
    outcome: str

    def apply(self, workspace: Workspace) -> None:
        # The button may have outlived the text that it was made for.
        if text_at(workspace.document, self.place) == self.before:
            workspace.edit("Apply the remedy", self._applied(workspace.document))
            workspace.reveal(self.place)

    def _applied(self, document: Document) -> Document:
        match self.place:
            case ("questions", int(question), "hypotheses", int(hypothesis), "prior"):
                # As if it had been typed, so that a lone rival gets the rest.
                return question_edits.set_prior(document, question, hypothesis, self.outcome)
        return edits.put(document, self.place, self.outcome)


@dataclass(frozen=True)
class CreateVariableFix:
    """Adds the variable that a formula names but the project lacks."""

    name: str
    place: Place
    """Where the name is used."""
    label: str = "Create this variable"

    @property
    def outcome(self) -> str:
        return f"Add a variable named {self.name}"

    def apply(self, workspace: Workspace) -> None:
        document = workspace.document
        if edits.fresh_name(document, self.name) != self.name:
            return
        index, group = len(document.variables), ""
        match self.place:
            case ("variables", int(user), *_) if user < index:
                index, group = user, document.variables[user].group
        created = edits.add_variable(document, Variable(self.name, group=group), index)
        workspace.edit(f"Add {self.name}", created, select=self.name)
        workspace.reveal(("variables", index, "formula"), (0, 0))


@dataclass(frozen=True)
class RewriteColumnFix:
    """Rewrites every cell of the column that `place` lies in."""

    label: str
    place: Place
    before: str
    rewrite: Callable[[str], str] = field(compare=False)

    @property
    def outcome(self) -> str:
        return f"{self.before} becomes {self.rewrite(self.before)}"

    def apply(self, workspace: Workspace) -> None:
        document, rows, at = workspace.document, self.place[:3], int(self.place[4])
        if text_at(document, self.place) == self.before:
            rewrite = cache(self.rewrite)
            new = tuple((*row[:at], rewrite(row[at]), *row[at + 1 :]) for row in edits.get(document, rows))
            workspace.edit("Apply the remedy", edits.put(document, rows, new))
            workspace.reveal(self.place)


QuickFix = RewriteFormulaFix | RewriteColumnFix | CreateVariableFix


def quick_fixes(document: Document, problem: Problem) -> list[QuickFix]:
    text = text_at(document, problem.place)
    if text is None:
        return []
    found: list[QuickFix] = []
    for fix in problem.fixes:
        place = fix.place or problem.place
        if fix.each_cell:
            found.append(RewriteColumnFix(fix.label, place, text, fix.each_cell))
        elif (before := text_at(document, place)) is not None:
            found.append(RewriteFormulaFix(fix.label, place, before, fix.apply(before)))
    if name := _unknown_name(document, text, problem):
        found.append(CreateVariableFix(name, problem.place))
    return found


def text_at(document: Document, place: Place) -> str | None:
    try:
        text = edits.get(document, place)
    except LookupError:
        return None
    return text if isinstance(text, str) else None


def _unknown_name(document: Document, text: str, problem: Problem) -> str | None:
    """Returns the word that `problem` points at, if it stands where a variable could and nothing has that name."""
    found = tokens(text)
    for index, token in enumerate(found):
        if token.span == problem.span and token.kind == "name":
            call = call_at(text, token.start)
            misplaced = (
                (index > 0 and found[index - 1].kind in ("number", "name"))
                or text[token.end :].startswith(".")
                or (call is not None and call.parameter in ("each", "over"))
            )
            return None if misplaced or edits.fresh_name(document, token.text) != token.text else token.text
    return None
