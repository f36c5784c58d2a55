"""Lists what differs between two models, as changes that can be made one at a time to turn mine into theirs."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from histprob_desktop.analysis.comparison.alignment import Alignment, canonical_formula, matched_items, name_of
from histprob_desktop.analysis.comparison.difference_record import (
    ABSENT,
    LISTED_SINGLY,
    Difference,
    change_in_item,
    field_text,
    reasons_of,
    same_formula,
    wording_differences,
)
from histprob_desktop.analysis.comparison.table_differences import comparable, table_differences, with_their_columns
from histprob_desktop.document import edits, renaming_in_formulas
from histprob_desktop.document.model import (
    NAMED_SECTIONS,
    Correlation,
    Dating,
    Document,
    Evidence,
    Observation,
    Period,
    Question,
    Table,
)
from histprob_desktop.document.variants import changes_text
from histprob_desktop.language.syntax_tree import normalise_name


def blend(mine: Document, theirs: Document) -> Document:
    """Returns my model plus whatever only they define, so that any of their formulas can be tried in it."""
    names = {name_of(item) for field in NAMED_SECTIONS for item in getattr(mine, field)}
    lists = {
        field: (*getattr(mine, field), *(item for item in getattr(theirs, field) if name_of(item) not in names))
        for field in NAMED_SECTIONS
    }
    others = {name_of(table): table for table in theirs.tables}
    lists["tables"] = tuple(with_their_columns(table, others.get(name_of(table), table)) for table in lists["tables"])
    return replace(mine, variants=(), figures=(), rounds=(), **lists)


def differences(mine: Document, original: Document, alignment: Alignment) -> list[Difference]:
    """Returns the changes in the order in which to make them. `original` is their model before it was aligned."""
    theirs = alignment.theirs
    found = [
        *_definitions(mine, theirs),
        *_bundled(list(_correlations(mine.correlations, theirs.correlations)), mine, theirs),
        *_items("observation", "", "observations", mine.observations, theirs.observations, _observation_text),
        *_dating(mine.dating, theirs.dating),
        *(Difference("name", f"{ours}: name", ours, other) for ours, other in alignment.renames),
        *wording_differences("The project", mine, theirs),
        *_extras(mine, theirs),
    ]
    for field in mine.settings.__struct_fields__:
        if (ours := getattr(mine.settings, field)) != (other := getattr(original.settings, field)):
            found.append(
                Difference("setting", f"Setting: {field.replace('_', ' ')}", field_text(ours), field_text(other))
            )
    return found


def _pairs(field: str, mine: Sequence[Any], theirs: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    for a, b in matched_items(field, mine, theirs):
        yield None if a is None else mine[a], None if b is None else theirs[b]


def _definitions(mine: Document, theirs: Document) -> Iterator[Difference]:
    fields = {
        type(item): field for field in NAMED_SECTIONS for item in (*getattr(mine, field), *getattr(theirs, field))
    }
    everything = ([item for field in NAMED_SECTIONS for item in getattr(model, field)] for model in (mine, theirs))
    for ours, other in _pairs("", *everything):
        item = ours or other
        part, texts = NAMED_SECTIONS[fields[type(item)]], (_definition(ours), _definition(other))
        if ours is None or other is None:
            # It takes effect through the formulas that name it.
            yield Difference(part, item.name, *texts, reasons=reasons_of(ours, other))
            continue
        if remeasured := _units(ours) != _units(other) and _converts(mine, theirs):
            texts = f"{texts[0]} ({_units(ours)})", f"{texts[1]} ({_units(other)})"
        if remeasured or type(ours) is not type(other) or not _same_outline(ours, other):
            change = partial(_define, old=(fields[type(ours)], ours), new=(fields[type(other)], other))
            yield Difference(part, item.name, *texts, change, (item.name,), reasons_of(ours, other))
        elif isinstance(ours, Table):
            yield from table_differences(ours, other)
        elif isinstance(ours, Question):
            yield from _question(ours, other)
        yield from wording_differences(item.name, ours, other)


def _units(item: Any) -> str:
    return ", ".join(unit for each in getattr(item, "columns", (item,)) if (unit := getattr(each, "unit", "").strip()))


def _converts(*models: Document) -> bool:
    """Returns whether a unit can move a result, and so is more than wording."""
    return any("convert" in text.lower() for model in models for _, text in renaming_in_formulas.formulas(model))


def _definition(item: Any) -> str:
    if item is None:
        return ABSENT
    if isinstance(item, Table):
        return f"{len(item.rows):,} rows of {', '.join(column.name for column in item.columns)}"
    if isinstance(item, Question):
        return f"{', '.join(each.name for each in item.hypotheses)}; {len(item.evidence)} in evidence"
    return item.formula if hasattr(item, "formula") else f"{item.first} to {item.last}, step {item.step}"


def _same_outline(mine: Any, theirs: Any) -> bool:
    """Whether the two are alike, or near enough to be compared part by part."""
    if isinstance(mine, Table):
        return comparable(mine, theirs)
    if isinstance(mine, Question):
        return set(map(name_of, mine.hypotheses)) == set(map(name_of, theirs.hypotheses))
    fields = ("formula",) if hasattr(mine, "formula") else ("first", "last", "step")
    return all(same_formula(getattr(mine, field), getattr(theirs, field)) for field in fields)


def _define(document: Document, old: tuple[str, Any], new: tuple[str, Any]) -> Document:
    """Each is an item with the name of its list, since a name may pass from a variable to an axis."""
    return _swap(_swap(document, old[0], old[1], None), new[0], None, new[1])


def _question(mine: Question, theirs: Question) -> Iterator[Difference]:
    for ours, other in _pairs("hypotheses", mine.hypotheses, theirs.hypotheses):
        where = f"{mine.name}.{ours.name}"
        if not same_formula(ours.prior, other.prior):
            change = change_in_item("questions", mine.name, partial(_swap, field="hypotheses", old=ours, new=other))
            reasons = reasons_of(ours, other)
            yield Difference("prior", f"Prior of {where}", ours.prior, other.prior, change, (mine.name,), reasons)
        yield from wording_differences(where, ours, other)
    if mine.uncertainty != theirs.uncertainty:
        change = change_in_item("questions", mine.name, partial(replace, uncertainty=theirs.uncertainty))
        yield Difference(
            "question", f"{mine.name}: uncertainty", mine.uncertainty, theirs.uncertainty, change, (mine.name,)
        )
    yield from _items("evidence", mine.name, "evidence", mine.evidence, theirs.evidence, _evidence_text)


def _swap(owner: Any, field: str, old: Any, new: Any) -> Any:
    """Replaces, adds (`old` is None) or removes (`new` is None) an item of one of `owner`'s lists."""
    items = [new if item is old else item for item in getattr(owner, field)] + ([new] if old is None else [])
    return replace(owner, **{field: tuple(item for item in items if item is not None)})


def _items(
    part: str, question: str, field: str, mine: Sequence[Any], theirs: Sequence[Any], text: Callable[[Any], str]
) -> Iterator[Difference]:
    """Yields the differences in pieces of evidence, or in observations."""
    for number, (ours, other) in enumerate(_pairs(field, mine, theirs), 1):
        where = (f"{question}: " if question else "") + ((ours or other).label or f"{part.capitalize()} {number}")
        if ours is None or other is None or _judged(ours) != _judged(other):
            swap = partial(_swap, field=field, old=ours, new=other)
            change, about = (change_in_item("questions", question, swap), (question,)) if question else (swap, ())
            texts = [text(item) if item else ABSENT for item in (ours, other)]
            yield Difference(part, where, texts[0], texts[1], change, about, reasons_of(ours, other))
        yield from wording_differences(where, ours, other)


def _judged(item: Evidence | Observation) -> object:
    if isinstance(item, Observation):
        return canonical_formula(item.formula), canonical_formula(item.value), canonical_formula(item.where), item.off
    likelihoods = {normalise_name(name): canonical_formula(text) for name, text in item.likelihoods.items()}
    return canonical_formula(item.count), likelihoods, item.ratio


def _evidence_text(item: Evidence) -> str:
    likelihoods = ", ".join(f"{name} {text}" for name, text in item.likelihoods.items())
    likelihoods += {None: "", True: ", as a ratio", False: ", as probabilities"}[item.ratio]
    return likelihoods if item.count == "1" else f"{item.count} × ({likelihoods})"


def _observation_text(item: Observation) -> str:
    text = f"{item.formula} gave {item.value}" if item.value else item.formula
    return text + f" where {item.where}" * bool(item.where) + " (switched off)" * item.off


def _correlations(mine: Sequence[Correlation], theirs: Sequence[Correlation]) -> Iterator[Difference]:
    for ours, other in _pairs("correlations", mine, theirs):
        either = ours or other
        joined = (either.within,) if either.within else either.ends
        where = "Correlation " + (f"within {either.within}" if either.within else f"of {either.a} with {either.b}")
        ranks = [f"{item.rank:g}" if item else ABSENT for item in (ours, other)]
        if ranks[0] != ranks[1]:
            change = partial(_swap, field="correlations", old=ours, new=other)
            yield Difference("correlation", where, ranks[0], ranks[1], change, joined, reasons_of(ours, other))
        yield from wording_differences(where, ours, other)


def _bundled(found: list[Difference], mine: Document, theirs: Document) -> list[Difference]:
    """Many correlations are exchanged all at once: half of one set with half of another would often clash."""
    changed = [each for each in found if each.change]
    if len(changed) <= LISTED_SINGLY:
        return found
    whole = Difference(
        "correlation",
        f"{len(changed):,} correlations",
        f"{len(mine.correlations):,} stated",
        f"{len(theirs.correlations):,} stated",
        partial(replace, correlations=theirs.correlations),
        tuple({end: None for each in changed for end in each.about}),
    )
    parts = (Difference(each.part, each.where, each.mine, each.theirs, reasons=each.reasons) for each in found)
    return [whole, *parts]


def _dating(mine: Dating, theirs: Dating) -> Iterator[Difference]:
    def setting(document: Document, field: str) -> Document:
        return edits.put(document, ("dating", field), getattr(theirs, field))

    def period(document: Document, old: Any, new: Any) -> Document:
        return replace(document, dating=_swap(document.dating, "periods", old, new))

    for field in ("early", "middle", "late", "circa"):
        if (ours := getattr(mine, field)) != (other := getattr(theirs, field)):
            texts = [f"{v} years" if field == "circa" else f"{v[0]:.0%} to {v[1]:.0%}" for v in (ours, other)]
            yield Difference("dating", f"Meaning of “{field}”", texts[0], texts[1], partial(setting, field=field))
    if mine.within != theirs.within:
        limits = mine.within or ABSENT, theirs.within or ABSENT
        yield Difference("dating", "Limits of open dates", *limits, partial(setting, field="within"))
    for ours, other in _pairs("periods", mine.periods, theirs.periods):
        where = f"Period “{(ours or other).name}”"
        texts = [_period_text(item) if item else ABSENT for item in (ours, other)]
        if texts[0] != texts[1]:
            change = partial(period, old=ours, new=other)
            yield Difference("dating", where, texts[0], texts[1], change, (), reasons_of(ours, other))
        yield from wording_differences(where, ours, other)


def _period_text(period: Period) -> str:
    regnal = f"; regnal years from {period.year_one}" * bool(period.year_one)
    return (period.dates or "undated") + regnal + f"; also {', '.join(period.aliases)}" * bool(period.aliases)


def _extras(mine: Document, theirs: Document) -> Iterator[Difference]:
    """Yields the differences in what a file holds beside its model."""
    texts: dict[str, Callable[[Any], str]] = {
        "variants": lambda variant: "; ".join(changes_text(mine, variant)),
        "figures": lambda figure: f"{figure.kind} of {', '.join(figure.targets)}",
        "rounds": lambda kept: f"kept {kept.date}" if kept.date else "present",
    }
    for field, text in texts.items():
        for ours, other in _pairs(field, getattr(mine, field), getattr(theirs, field)):
            if ours != other:
                where = f"{field[:-1].capitalize()} “{(ours or other).name}”"
                first, second = (text(item) if item else ABSENT for item in (ours, other))
                yield Difference(field[:-1], where, first, second if second != first else "differs in detail")
