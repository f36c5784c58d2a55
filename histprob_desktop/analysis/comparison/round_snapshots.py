"""Keeps the present state of a model as a round, and replaces it with an earlier one or with a variant."""

from datetime import date

from msgspec.structs import replace

from histprob_desktop.analysis.elicitation.belief_form_slots import is_belief
from histprob_desktop.document import edits, renaming_in_formulas, variants
from histprob_desktop.document.model import Document, Round
from histprob_desktop.language.parser import parse
from histprob_desktop.problems import UserError

_BESIDE_THE_MODEL = ("rounds", "figures", "thresholds", "author", "report")


def keep_round(document: Document, name: str = "", model: Document | None = None) -> Document:
    """Adds `model`, or else the present state, as the latest round."""
    name = edits.fresh_name(document, name or f"Round {len(document.rounds) + 1}", ("rounds",))
    return edits.insert(document, ("rounds",), Round(name, _bare(model or document), date.today().isoformat()))


def restore_round(document: Document, index: int) -> Document:
    """Makes the round's model the present one. What it replaces is kept as a round, unless it is one already."""
    wanted = document.rounds[index]
    if all(earlier.model != _bare(document) for earlier in document.rounds):
        document = keep_round(document, f"Before going back to {wanted.name}")
    return replace(wanted.model, **{part: getattr(document, part) for part in _BESIDE_THE_MODEL})


def adopt(document: Document, index: int) -> tuple[Document, str]:
    """Makes a variant the main model. Returns it with a sentence on where the old one is kept. Raises `UserError`."""
    variant = document.variants[index]
    adopted = variants.with_variant(document, variant)
    name = edits.fresh_name(document, f"Before {variant.name}", ("variants",))
    former = variants.inverse(document, variant, name)
    # `income * 1.2` would otherwise be applied a second time.
    located = {key: variants.locate(document, key) for key in variant.formulas}
    for at in (each for whole in located.values() for each in variants.single_values(document, whole)):
        _refuse_lost_correlation(document, adopted, at)
    relative = [
        key for key, text in variant.formulas.items() if renaming_in_formulas.mentions(text, key.partition("[")[0])
    ]
    settled = {key: variants.text_at(adopted, located[key]) for key in relative}
    adopted = edits.put(adopted, ("variants", index, "formulas"), variant.formulas | settled)
    adopted = variants.with_omissions_pruned(document, adopted)
    if former:
        return edits.insert(adopted, ("variants", index + 1), former), f"The old model is now the variant “{name}”."
    adopted = keep_round(adopted, name, document)
    return adopted, f"The old model is kept under Rounds, as “{adopted.rounds[-1].name}”."


def _refuse_lost_correlation(before: Document, after: Document, at: variants.Location) -> None:
    name, owner = variants.key_of(after, at), variants.key_of(after, at._replace(row=None))
    ends = {variants.pair_key((each, each)) for each in (name, owner)}
    joined = any(pair.rank and any(end <= variants.pair_key(pair.ends) for end in ends) for pair in after.correlations)

    def stated(document: Document) -> bool:
        text = variants.text_at(document, at)
        return "(" in text and is_belief(parse(text))

    if joined and stated(before) and not stated(after):
        raise UserError(
            f"In the main model, {name} would lose its correlations. First give it a belief in this variant, or set "
            "its correlations to 0 there."
        )


def _bare(model: Document) -> Document:
    return replace(model, **{part: getattr(Document(), part) for part in _BESIDE_THE_MODEL})
