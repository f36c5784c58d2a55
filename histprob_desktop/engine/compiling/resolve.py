"""The first pass: parses every formula, finds what its names refer to, and orders the definitions by their uses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from histprob_desktop.document import model
from histprob_desktop.document.question_edits import is_the_rest
from histprob_desktop.engine.compiling.column_cell_classification import column_contents
from histprob_desktop.engine.compiling.symbol_table import (
    MOST_PROBLEMS_EACH,
    Definition,
    SymbolTable,
    stream_keys,
    unknown_name_error,
)
from histprob_desktop.engine.graph.nodes import Site
from histprob_desktop.engine.graph.traversal import strongly_connected_components
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.language.tokens import is_name
from histprob_desktop.problems import UserError


class Formula(NamedTuple):
    """Holds a formula's text and its place in the document."""

    site: Site
    text: str


@dataclass(frozen=True)
class Resolved:
    """Holds a document's definitions, with the formulas and the uses of each. Problems gather in `names`."""

    document: model.Document
    names: SymbolTable
    formulas: dict[Definition, list[Formula]]
    """Those that parse and name only what exists. Of a batch of like cells, only the first."""
    uses: dict[Definition, list[Definition]]
    order: list[list[Definition]]
    """Each definition after those that it uses. Definitions that use each other stand together."""


def resolve(document: model.Document, pause: Callable[[], None]) -> Resolved:
    names = SymbolTable(document)
    formulas: dict[Definition, list[Formula]] = {}
    uses: dict[Definition, list[Definition]] = {}
    for definition in (*names.definitions.values(), *names.observations):
        used: list[Definition] = []
        formulas[definition], most = [], len(names.problems) + MOST_PROBLEMS_EACH
        try:
            stated = _formulas(definition, document)
        except UserError as error:
            names.fail(definition, error)
            stated = []
        for formula in stated:
            pause()
            try:
                used += names.used_by(formula.text, definition)
                formulas[definition].append(formula)
            except UserError as error:
                names.fail(definition, error, formula.site)
                if len(names.problems) >= most:
                    break
        # A column's cells may name each other, and it puts them in order itself.
        uses[definition] = [each for each in dict.fromkeys(used) if not (each.table and each is definition)]
    return Resolved(document, names, formulas, uses, list(strongly_connected_components(uses, uses.__getitem__)))


def _formulas(definition: Definition, document: model.Document) -> list[Formula]:
    match item := definition.item:
        case model.Variable():
            return [Formula(definition.site, item.formula)]
        case model.Question():
            return _question_formulas(definition)
        case model.Observation():
            return [
                Formula(Site(definition.name, (*definition.place, part), (*definition.stream, part)), text)
                for part, text in (("formula", item.formula), ("value", item.value), ("where", item.where))
                if part == "formula" or text.strip()
            ]
        case model.Column(type="formula") if definition.axis:
            found = column_contents(definition, document.dating)
            rows = (*found.singles, *(batch.rows[0] for batch in found.batches))
            return [Formula(definition.cell(row), found.texts[row]) for row in rows]
    return []


def _question_formulas(definition: Definition) -> list[Formula]:
    """Returns the priors, and then the count and the likelihoods of each row of evidence."""
    question, name, place = definition.item, definition.name, definition.place
    hypotheses = [hypothesis.name for hypothesis in question.hypotheses]
    if len(hypotheses) < 2:
        raise UserError("A question needs at least two hypotheses. Add the rival explanation.")
    if len(set(map(normalise_name, hypotheses))) < len(hypotheses) or not all(map(is_name, hypotheses)):
        raise UserError("Each hypothesis needs a name of its own, made of letters, digits and _.")
    keys, formulas = stream_keys(question.hypotheses), []

    def add(where: str, at: tuple, stream: tuple, text: str) -> None:
        formulas.append(Formula(Site(f"{name}, {where}", (*place, *at), (*definition.stream, *stream)), text))

    for index, (hypothesis, key) in enumerate(zip(question.hypotheses, keys, strict=True)):
        # The rest is worked out from the other priors, once they are lowered.
        prior = "0" if is_the_rest(hypothesis.prior) else hypothesis.prior
        add(f"prior of {hypothesis.name}", ("hypotheses", index, "prior"), (key,), prior)
    for index, (row, row_key) in enumerate(zip(question.evidence, stream_keys(question.evidence), strict=True)):
        label = f"“{row.label}”" if row.label else f"evidence {index + 1}"
        spelt = {normalise_name(hypothesis): hypothesis for hypothesis in row.likelihoods}
        if stray := [each for each in row.likelihoods if normalise_name(each) not in map(normalise_name, hypotheses)]:
            problem = f"{label} has a likelihood for “{stray[0]}”, which is not one of the hypotheses."
            raise UserError(unknown_name_error(stray[0], hypotheses, (0, 0), problem, "Remove it.").message)
        add(f"count of {label}", ("evidence", index, "count"), (row_key, -1), row.count)
        for hypothesis, key in zip(hypotheses, keys, strict=True):
            written = spelt.get(normalise_name(hypothesis), hypothesis)
            at = "evidence", index, "likelihoods", written
            add(f"{label} if {hypothesis}", at, (row_key, -2, key), row.likelihoods.get(written, ""))
    return formulas
