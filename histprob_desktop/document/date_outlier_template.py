"""Gives dates a chance of being outliers, and finds what a date says before its place in a chronology is known.

An outlier is off by an unknown amount, as in the shift models of Christen (1994) and Bronk Ramsey (2009).
"""

from collections.abc import Collection

from msgspec.structs import replace

from histprob_desktop.document import edits
from histprob_desktop.document.item_lookup_and_ids import item_named
from histprob_desktop.document.model import Column, Document, Variable
from histprob_desktop.language.number_formatting import round_steps
from histprob_desktop.language.parser import parsed
from histprob_desktop.language.syntax_tree import Argument, Call, Chain, Name, normalise_name
from histprob_desktop.problems import UserError

OUTLIER_CHANCE = "5%"
_LEAST_SPREAD = 200


def outlier_spread(first: float, last: float) -> int:
    """Returns by about how many years an outlier is off, among dates that run from `first` to `last`."""
    return round(next(round_steps(max(last - first, _LEAST_SPREAD))))


def outlier_variable(document: Document, name: str) -> Variable | None:
    """Returns the variable that says whether the date `name` is an outlier, if it has one."""
    measured, variable = _measurement(document, name), item_named(document.variables, name)
    match measured[1].arguments[1].value if measured else variable and parsed(variable.formula):
        case Call("if", (Argument(Name(flag, None)), _, _)) if measured:
            found = item_named(document.variables, flag)
        case Chain((*_, "+"), (*_, Chain(("*",), (Name(flag, None), Call("normal"))))):
            found = item_named(document.variables, flag)
        case _:
            found = None
    return found if found and found.formula.startswith("chance(") else None


def own_dating(document: Document, name: str, table: str) -> str:
    """Returns the formula for what the date's own evidence says, in the model that `unmodelled` gives."""
    if not (measured := _measurement(document, name)):
        return name
    observation, call = document.observations[measured[0]], measured[1]
    others = [observation.formula[slice(*argument.span)] for argument in call.arguments[1:] if argument.name != "each"]
    return f"radiocarbon({', '.join([observation.value, *others, *[f'each={table}'] * bool(table)])})"


def unmodelled(document: Document, names: Collection[str]) -> Document:
    """Returns the model with no observations, and with none of the dates `names` an outlier."""
    for name in names:
        if flag := outlier_variable(document, name):
            document = edits.put(document, ("variables", document.variables.index(flag), "formula"), "0")
    return edits.unobserved(document)


def allow_outliers(
    document: Document, name: str, table: str, rows: Collection[int], spread: int, unit: str
) -> Document:
    """Lets the date `name`, or those `rows` of it if it lies over a `table`, be off by about `spread` years.

    A date that states no unit gets `unit`, since its new formula implies none.
    """
    variable, flag = item_named(document.variables, name), outlier_variable(document, name)
    if variable is None:
        raise UserError(f"{name} is a column. Give it a variable of its own, or use Model → Order and phases.")
    if flag:
        return _with_chances(document, flag, rows)
    index, each, chance = document.variables.index(variable), f", each={table}" * bool(table), OUTLIER_CHANCE
    if owner := item_named(document.tables, table):
        columns = ("tables", document.tables.index(owner), "columns")
        column = Column(edits.fresh_name(document, "outlier_chance", columns), unit="%")
        document, chance = edits.insert(document, columns, column), f"{owner.name}.{column.name}"
    label = "Is an outlier" if table else f"{variable.label or variable.name} is an outlier"
    flag = Variable(f"{variable.name}_outlier", f"chance({chance}{each})", label=label, group=variable.group)
    document = edits.add_variable(document, flag, index + 1)
    flag = document.variables[index + 1]
    if measured := _measurement(document, name):
        text, (start, end) = document.observations[measured[0]].formula, measured[1].arguments[1].value.span
        formula = f"{text[:start]}if({flag.name}, {spread}, {text[start:end]}){text[end:]}"
        document = edits.put(document, ("observations", measured[0], "formula"), formula)
    else:
        formula = f"{variable.formula} + {flag.name} * normal(0, {spread}{each})"
        document = edits.put(
            document, ("variables", index), replace(variable, formula=formula, unit=variable.unit or unit)
        )
    return _with_chances(document, flag, rows)


def _with_chances(document: Document, flag: Variable, rows: Collection[int]) -> Document:
    """Gives `rows` the usual chance, and the empty cells none, in the column that `flag` reads."""
    match parsed(flag.formula):
        case Call(_, (Argument(Name(owner, str(member))), *_)):
            table = item_named(document.tables, owner)
            if table and (column := item_named(table.columns, member)):
                at, cells = table.columns.index(column), []
                for number, row in enumerate(table.rows):
                    cell = row[at].strip() or "0%"
                    cell = OUTLIER_CHANCE if number in rows and cell in ("0", "0%") else cell
                    cells.append((*row[:at], cell, *row[at + 1 :]))
                return edits.put(document, ("tables", document.tables.index(table), "rows"), tuple(cells))
    return document


def _measurement(document: Document, name: str) -> tuple[int, Call] | None:
    """Returns the observation of a radiocarbon age for the date `name`, with its call."""
    for index, observation in enumerate(document.observations):
        match parsed(observation.formula) if observation.value and not observation.off else None:
            case Call("radiocarbon_age", (Argument(Name(year, None)), Argument(name=None | "error"), *_)) as call:
                if normalise_name(year) == normalise_name(name):
                    return index, call
    return None
