"""Applies a variant to the model: its formulas, cells and correlations, and what it leaves out."""

from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from histprob_desktop.document import renaming_in_formulas
from histprob_desktop.document.item_lookup_and_ids import index_named, item_named, stream_key
from histprob_desktop.document.missing_codes_and_eras import column_era_signs, stated_cells
from histprob_desktop.document.model import Correlation, Document, Evidence, Observation, Table, Variant
from histprob_desktop.document.table_edits import key_index
from histprob_desktop.language import tokens
from histprob_desktop.language.parser import parsed
from histprob_desktop.language.syntax_tree import Call, Expr, Name, Number, Subscript, Text, normalise_name, walk
from histprob_desktop.problems import UserError, close_matches


class Supposition(Correlation, frozen=True):
    """Tells the compiler that the correlated belief `a` has been replaced. It is never saved.

    Its partners are drawn given that its normal score lay from `low` to `high`. Without limits they learn nothing.
    """

    low: float = float("-inf")
    high: float = float("inf")

    @property
    def informs(self) -> bool:
        return (self.low, self.high) != (float("-inf"), float("inf"))


class Location(NamedTuple):
    """Points at a variable (`column` is None), a whole column (`row` is None) or one cell."""

    item: int
    column: int | None = None
    row: int | None = None


def variant_named(document: Document, name: str) -> Variant:
    if variant := item_named(document.variants, name):
        return variant
    choice = ", ".join(f"“{each.name}”" for each in document.variants)
    remedy = f"Choose from {choice}." if choice else "This model has none."
    raise UserError(f"There is no variant “{name}”. {remedy}")


def with_variant(document: Document, variant: Variant) -> Document:
    """Returns the model with the variant's changes. Ids stay, so it runs on the same random numbers."""
    try:
        document = with_formulas(document, variant.formulas)
        if variant.correlations:
            changed = {pair_key(each.ends) for each in variant.correlations}
            kept = (each for each in document.correlations if pair_key(each.ends) not in changed)
            document = replace(document, correlations=(*kept, *variant.correlations))
        return _without(document, [left_out(document, key) for key in variant.without])
    except UserError as error:
        raise UserError(f"The variant “{variant.name}” cannot be used. {error.message}") from None


def with_formulas(document: Document, formulas: Mapping[str, str]) -> Document:
    """Replaces the variables, columns and cells that the keys name. A cell takes precedence over its column."""
    located = [(locate(document, key), key, text) for key, text in formulas.items()]
    variables, tables, first = list(document.variables), list(document.tables), dict[Location, str]()
    for at, key, text in sorted(located, key=lambda each: each[0].row is not None):
        if first.setdefault(at, key) != key:
            raise UserError(f"“{first[at]}” and “{key}” are the same thing. Take one out.")
        if at.column is None:
            old = variables[at.item]
            variables[at.item] = replace(old, formula=_own_name_spelt_out(document, at, text, old.formula))
        else:
            tables[at.item] = _with_cells(document, tables[at.item], at, text)
    # What has not changed stays the same object, by which the engine recognises it.
    return replace(
        document,
        variables=tuple(variables) if any(at.column is None for at in first) else document.variables,
        tables=tuple(tables) if any(at.column is not None for at in first) else document.tables,
    )


def inverse(document: Document, variant: Variant, name: str) -> Variant | None:
    """Returns the variant that would undo this one, or None if no variant can."""
    located = [locate(document, key) for key in variant.formulas]
    stated = {pair_key(each.ends): each for each in document.correlations}
    pairs = [stated.get(pair_key(each.ends)) for each in variant.correlations]
    if variant.without or None in pairs or any(at.column is not None and at.row is None for at in located):
        return None
    return Variant(name, {key_of(document, at): text_at(document, at) for at in located}, tuple(filter(None, pairs)))


def locate(document: Document, key: str) -> Location:
    """Finds what `income`, `regions.density` or `regions.density["Italy"]` names. Raises `UserError`."""
    tree = parsed(key)
    name, keys = (tree.operand, tree.keys) if isinstance(tree, Subscript) else (tree, ())
    if isinstance(name, Name) and name.member is None and not keys:
        if (index := index_named(document.variables, name.name)) is not None:
            return Location(index)
    elif isinstance(name, Name) and name.member and len(keys) < 2:
        index = index_named(document.tables, name.name)
        column = None if index is None else index_named(document.tables[index].columns, name.member)
        if index is not None and column is not None:
            return Location(index, column, _row(document.tables[index], keys[0], key) if keys else None)
    known = [each.name for each in document.variables]
    known += [f"{table.name}.{column.name}" for table in document.tables for column in table.columns]
    near = close_matches(key.partition("[")[0], known)
    remedy = f"Did you mean {near[0]}?" if near else "Take it out, or correct the name."
    raise UserError(f"“{key}” is not a variable, a column or one cell of a table. {remedy}")


def key_of(document: Document, at: Location) -> str:
    """Returns the name of what is at `at`, spelt as the engine spells it. It is the inverse of `locate`."""
    if at.column is None:
        return document.variables[at.item].name
    table = document.tables[at.item]
    name, key = f"{table.name}.{table.columns[at.column].name}", key_index(table)
    if at.row is None:
        return name
    return f"{name}[{at.row + 1 if key is None else tokens.quoted(table.rows[at.row][key].strip())}]"


def text_at(document: Document, at: Location) -> str:
    """Returns the formula of a variable or the text of a cell; for a whole column, its name."""
    if at.column is None:
        return document.variables[at.item].formula
    return key_of(document, at) if at.row is None else document.tables[at.item].rows[at.row][at.column]


def single_values(document: Document, at: Location) -> list[Location]:
    """Returns the cells of a whole column, or else just `at`."""
    if at.column is None or at.row is not None:
        return [at]
    return [at._replace(row=row) for row in range(len(document.tables[at.item].rows))]


def changes_text(document: Document, variant: Variant) -> list[str]:
    """Returns a line for each of the variant's changes."""
    lines = [f"{key} = {text}" for key, text in variant.formulas.items()]
    for pair in variant.correlations:
        ends = f"within {pair.within}" if pair.within else f"of {pair.a} and {pair.b}"
        lines.append(f"Correlation {ends} = {pair.rank:g}")
    return [*lines, *(f"Left out: {omitted_title(document, key)}" for key in variant.without)]


def omitted_title(document: Document, key: str) -> str:
    try:
        return left_out(document, key)[0]
    except UserError:
        return key


def with_omissions_pruned(before: Document, after: Document) -> Document:
    """Returns `after`, in which no variant leaves out what has been deleted since `before`."""

    def found(document: Document, key: str) -> bool:
        try:
            return bool(left_out(document, key))
        except UserError:
            return False

    kept = (
        replace(each, without=tuple(key for key in each.without if found(after, key) or not found(before, key)))
        for each in after.variants
    )
    return replace(after, variants=tuple(kept)) if any(each.without for each in after.variants) else after


def omissible(document: Document) -> Iterator[tuple[str, str, Observation | Evidence]]:
    """Yields each observation and piece of evidence, after the id that a variant gives it and its title."""
    for observation in document.observations:
        yield stream_key(observation), observation.label or _observation_text(observation), observation
    for question in document.questions:
        for number, item in enumerate(question.evidence, 1):
            title = f"{question.label or question.name}: {item.label or f'evidence {number}'}"
            yield f"{stream_key(question)}.{stream_key(item)}", title, item


def _observation_text(observation: Observation) -> str:
    return f"{observation.value} from {observation.formula}" if observation.value else observation.formula


def left_out(document: Document, key: str) -> tuple[str, Observation | Evidence]:
    """Returns the title and the item with this id. The id of its question may go before that of evidence."""
    wanted, items = normalise_name(key), list(omissible(document))
    found = [each for each in items if each[0] == wanted] or [each for each in items if stream_key(each[2]) == wanted]
    if len(found) == 1:
        return found[0][1:]
    if found:
        raise UserError(f"Several questions have the evidence “{key}”. Write “{found[0][0]}” or “{found[1][0]}”.")
    near = close_matches(key, (each[0] for each in items))
    remedy = f"Did you mean “{near[0]}”?" if near else "Take that line out of the variant."
    raise UserError(f"It leaves out “{key}”, but there is no such observation or evidence. {remedy}")


def _without(document: Document, omitted: list[tuple[str, Observation | Evidence]]) -> Document:
    if not omitted:
        return document
    gone = {id(item) for _, item in omitted}
    return replace(
        document,
        observations=tuple(each for each in document.observations if id(each) not in gone),
        questions=tuple(
            replace(question, evidence=tuple(each for each in question.evidence if id(each) not in gone))
            for question in document.questions
        ),
    )


def pair_key(ends: tuple[str, str]) -> frozenset[Hashable]:
    """Returns a key that is the same however a correlation's two ends are spelt, and whichever comes first."""
    return frozenset(parsed(normalise_name(end)) or end for end in ends)


def _row(table: Table, key: Expr, whole: str) -> int:
    text = key.value.strip() if isinstance(key, Text) else f"{key.value:.15g}" if isinstance(key, Number) else ""
    at = key_index(table)
    labels = [str(number) if at is None else row[at].strip() for number, row in enumerate(table.rows, 1)]
    wanted = normalise_name(text)
    if (row := next((row for row, label in enumerate(labels) if normalise_name(label) == wanted), None)) is not None:
        return row
    near = close_matches(text, labels) if at is not None else []
    remedy = f"Did you mean “{near[0]}”?" if near else "Take it out, or name another row."
    raise UserError(f"“{whole}” names a row that {table.name} does not have. {remedy}")


def _with_cells(document: Document, table: Table, at: Location, text: str) -> Table:
    assert at.column is not None
    column, original = at.column, document.tables[at.item]
    copied = _column_to_copy(document, at, text)
    cells, rows = stated_cells(original, column if copied is None else copied), list(table.rows)
    for row in range(len(rows)) if at.row is None else [at.row]:
        cell = text if copied is None else cells[row]
        if copied is None and table.columns[column].type == "formula":
            cell = _own_name_spelt_out(document, at, text, cells[row])
        rows[row] = (*rows[row][:column], cell, *rows[row][column + 1 :])
    columns = list(table.columns)
    if copied is not None and at.row is None:
        columns[column] = replace(columns[column], missing=())
    if copied is not None and columns[column].type == "date":
        own, other = (columns[each].era or column_era_signs(original, each).headed for each in (column, copied))
        if own != other and (at.row is not None or not other):
            remedy = f"Choose the era of {columns[copied].name} in Tables" if at.row is None else "Type the date itself"
            raise UserError(f"{text.strip()} and {key_of(document, at)} may count years differently. {remedy}.")
        columns[column] = replace(columns[column], era=other) if own != other else columns[column]
    return replace(table, columns=tuple(columns), rows=tuple(rows))


def _column_to_copy(document: Document, at: Location, text: str) -> int | None:
    """Returns the column of the same table that `text` names, if its cells can be taken over as they are written.

    Text and dates are no formulas, and beliefs so keep the correlations of the column that they go into.
    """
    assert at.column is not None
    table, source = document.tables[at.item], parsed(text)
    if not (isinstance(source, Name) and source.member and normalise_name(source.name) == normalise_name(table.name)):
        return None
    copied, own = index_named(table.columns, source.member), table.columns[at.column]
    if copied is None or own.type != "formula":
        return copied
    other, name = table.columns[copied], key_of(document, Location(at.item, copied))
    if other.type != "formula" or (other.unit and own.unit and other.unit != own.unit):
        return None
    # A column that the model uses elsewhere must be drawn only once.
    used = {
        each for _, each in renaming_in_formulas.formulas(replace(document, variants=(), figures=())) if "." in each
    }
    return None if any(renaming_in_formulas.mentions(each, name) for each in used) else copied


def _own_name_spelt_out(document: Document, at: Location, text: str, old: str) -> str:
    """In `income * 1.2` for `income`, the name stands for what the main model has. In a recurrence it stays."""
    tree = parsed(text)
    name = key_of(document, at._replace(row=None))
    if tree is None or not renaming_in_formulas.mentions(text, name):
        return text
    parts = walk(tree)
    if any(isinstance(each, Call) and each.function == "previous" for each in parts):
        return text
    picked = {each.operand.span for each in parts if isinstance(each, Subscript) and at.column is not None}
    own = {parsed(normalise_name(each)) for each in (name, key_of(document, at))}
    candidates = (each.span for each in parts if isinstance(each, Name | Subscript) and each.span not in picked)
    spans = [span for span in candidates if parsed(normalise_name(text[slice(*span)])) in own]
    if not spans:
        return text
    if not old.strip() or spans == [tree.span]:
        return old
    drawn_twice = len(spans) > 1 and any(isinstance(each, Call) for each in walk(parsed(old) or tree))
    if drawn_twice or renaming_in_formulas.mentions(old, name):
        why = "Named twice, it would be drawn twice" if drawn_twice else "It builds on its own values already"
        raise UserError(f"{name} cannot be worked out from itself here. {why}. Write out the new formula in full.")
    return tokens.replace_spans(text, dict.fromkeys(spans, f"({old}\n)" if "#" in old else f"({old})"))
