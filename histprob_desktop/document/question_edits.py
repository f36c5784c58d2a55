"""Edits questions, their hypotheses and their evidence."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from histprob_desktop.document import edits
from histprob_desktop.document.item_lookup_and_ids import unused_name
from histprob_desktop.document.model import THE_REST, Document, Evidence, Hypothesis, Question
from histprob_desktop.language.number_formatting import literal
from histprob_desktop.language.odds_parser import in_decibels, read_plain, read_weights
from histprob_desktop.language.parser import parsed, parts_of, read_number
from histprob_desktop.language.range_parser import read_range
from histprob_desktop.language.syntax_tree import Argument, Call, Number, normalise_name

_IN_WORDS = re.compile(
    r"(?:\w+ )?(?:(?:un)?(?:likely|certain|expected)|(?:im)?(?:probabl|possibl)[ey]|surprising|maybe|rare|high|low)"
)


def add_question(document: Document) -> Document:
    hypotheses = (Hypothesis("yes", "50%"), Hypothesis("no", "50%"))
    question = Question(edits.fresh_name(document, "question"), hypotheses=hypotheses)
    return edits.insert(document, ("questions",), question)


def add_hypothesis(document: Document, index: int) -> Document:
    """Adds a hypothesis, whose prior and likelihoods are left for the user to state."""
    within = ("questions", index, "hypotheses")
    return edits.insert(document, within, Hypothesis(edits.fresh_name(document, "other", within), ""))


def add_evidence(document: Document, index: int) -> Document:
    """Adds a row that is equally expected under every hypothesis, so it leaves the verdict as it is."""
    question = document.questions[index]
    label = unused_name(f"Evidence {len(question.evidence) + 1}", (row.label for row in question.evidence), " ")
    row = Evidence(label, likelihoods={hypothesis.name: "50%" for hypothesis in question.hypotheses})
    return edits.insert(document, ("questions", index, "evidence"), row)


def input_warning(document: Document, question: Question) -> str:
    """Returns a warning about a likelihood in words such as "likely", or about priors that do not make 100%."""
    names = {normalise_name(variable.name) for variable in document.variables}
    for cell in (cell.strip() for row in question.evidence for cell in row.likelihoods.values()):
        if _IN_WORDS.fullmatch(normalise_name(cell)) and normalise_name(cell) not in names:
            return f"“{cell}” means different things to different people. Say how many times in 10, such as 7 in 10."
    priors = [hypothesis.prior for hypothesis in question.hypotheses]
    if all("%" in prior for prior in priors) and abs(sum(read_plain(prior) or 0 for prior in priors) - 1) > 0.011:
        return f"The priors are scaled to make 100%. To keep the others as typed, give one of them as “{THE_REST}”."
    return ""


def is_the_rest(prior: str) -> bool:
    return normalise_name(prior).split() == THE_REST.split()


def likelihood_key(row: Evidence, hypothesis: Hypothesis) -> str:
    """Returns the hypothesis's name as the row spells it."""
    return next(
        (key for key in row.likelihoods if normalise_name(key) == normalise_name(hypothesis.name)), hypothesis.name
    )


def set_likelihood(document: Document, index: int, row: int, hypothesis: int, typed: str) -> Document:
    """Sets one likelihood, or with a ratio such as 3:1 the whole row, and records which of the two the row holds."""
    question, place = document.questions[index], ("questions", index, "evidence", row)
    formulas = read_weights(typed, hypothesis, len(question.hypotheses))
    for at, formula in formulas.items():
        key = likelihood_key(question.evidence[row], question.hypotheses[at])
        # Each hypothesis may be given its own number of decibels.
        if at == hypothesis or not (
            in_decibels(typed) and in_decibels(question.evidence[row].likelihoods.get(key, ""))
        ):
            document = edits.put(document, (*place, "likelihoods", key), formula)
    cells = [cell for cell in edits.get(document, place).likelihoods.values() if cell.strip()]
    probabilities = any("%" in cell for cell in cells) and all(map(_is_probability, cells))
    return edits.put(document, (*place, "ratio"), True if len(formulas) > 1 else False if probabilities else None)


def _is_probability(cell: str) -> bool:
    """Returns whether a cell is a number up to 1, or a belief whose percentages do not pass 100%."""
    if (number := read_plain(cell)) is not None:
        return number <= 1
    if ends := read_range(cell):
        return all(map(_is_probability, ends))
    return parsed(cell) is not None and all(
        part.suffix == "%" and part.value <= 1 if isinstance(part, Number) else isinstance(part, Call | Argument)
        for part in parts_of(cell)
    )


def set_prior(document: Document, index: int, hypothesis: int, typed: str) -> Document:
    """Sets a prior. Of two hypotheses, giving one a probability gives the other the rest, unless that is a formula."""
    hypotheses = document.questions[index].hypotheses
    priors = read_weights(typed, hypothesis, len(hypotheses))
    alone = len(hypotheses) == 2 and len(priors) == 1
    if alone and (rest := _complement(priors[hypothesis], hypotheses[1 - hypothesis].prior)):
        priors[1 - hypothesis] = rest
    for at, formula in priors.items():
        document = edits.put(document, ("questions", index, "hypotheses", at, "prior"), formula)
    return document


def _complement(prior: str, rival: str) -> str:
    """Returns what the rival's prior becomes, or "" if it stays."""
    share, other = read_plain(prior), read_plain(rival)
    if not prior.strip() or is_the_rest(prior) or (other is None and rival.strip()):
        return ""
    if share is None:
        # Beside a weight such as 1, a formula is a weight too, unless it is in per cent.
        return THE_REST if other is None or other < 1 or "%" in prior + rival else ""
    if not (0 < share < 1 or (0 <= share <= 1 and "%" in prior)):
        return ""
    above, slash, below = prior.partition("/")
    if slash:
        whole = read_number(below) or 0
        return f"{literal(whole - (read_number(above) or 0))}/{literal(whole)}"
    return literal(1 - share, "%" if "%" in prior else "", digits=14)


def merge_evidence(document: Document, index: int, rows: Sequence[int], kept: int) -> Document:
    """Makes `rows` one item with the likelihoods and draws of `kept`. Its rationale records what each row said."""
    evidence = document.questions[index].evidence
    merging = [evidence[row] for row in rows]
    merged = replace(
        evidence[kept],
        label=" + ".join(row.label for row in merging),
        count="1",
        rationale="\n".join(["Merged from rows that are not independent:", *map(_record, merging)]),
        sources=tuple(dict.fromkeys(source for row in merging for source in row.sources)),
    )
    document = edits.put(document, ("questions", index, "evidence", kept), merged)
    for row in sorted(set(rows) - {kept}, reverse=True):
        document = edits.remove(document, ("questions", index, "evidence", row))
    return document


def _record(row: Evidence) -> str:
    likelihoods = "; ".join(f"{name} {formula}" for name, formula in row.likelihoods.items())
    count = "" if row.count.strip() == "1" else f"; count {row.count}"
    return f"{row.label} ({likelihoods}{count}). {row.rationale}".strip()
