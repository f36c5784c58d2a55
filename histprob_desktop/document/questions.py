"""Edits to questions, and the shorthand in which priors and likelihoods may be typed."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from histprob_desktop.document import edits
from histprob_desktop.document.ids import unused
from histprob_desktop.document.model import Document, Evidence, Hypothesis, Question
from histprob_desktop.language.display import literal
from histprob_desktop.language.parser import read_number
from histprob_desktop.language.tree import fold
from histprob_desktop.problems import Mistake

_FREQUENCY = re.compile(r"(.+?)\s+(?:in|out of)\s+(?:an?\s+(?=[a-z]))?(.+)", re.IGNORECASE)
_WORDS = {"hundred": 100.0, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_ODDS = re.compile(r"(.+?)\s*(?::|\sto\s)\s*(.+?)\s+(on|against)", re.IGNORECASE)


def add_question(document: Document) -> Document:
    hypotheses = (Hypothesis("yes", "50%"), Hypothesis("no", "50%"))
    question = Question(edits.fresh_name(document, "question"), hypotheses=hypotheses)
    return edits.insert(document, ("questions",), question)


def add_hypothesis(document: Document, index: int) -> Document:
    """Its prior and likelihoods are left for the user to state."""
    within = ("questions", index, "hypotheses")
    return edits.insert(document, within, Hypothesis(edits.fresh_name(document, "other", within), ""))


def add_evidence(document: Document, index: int) -> Document:
    """The new row is equally expected under every hypothesis, so it leaves the verdict as it is."""
    question = document.questions[index]
    label = unused(f"Evidence {len(question.evidence) + 1}", (row.label for row in question.evidence), " ")
    row = Evidence(label, likelihoods={hypothesis.name: "50%" for hypothesis in question.hypotheses})
    return edits.insert(document, ("questions", index, "evidence"), row)


def missing_percent(question: Question) -> str:
    """A warning about the first row that sets a number such as 80 beside a percentage. Empty if there is none."""
    for row in question.evidence:
        cells = [cell.strip() for cell in row.likelihoods.values()]
        large = next((cell for cell in cells if "%" not in cell and (read_number(cell) or 0) > 1), None)
        if large and any("%" in cell for cell in cells):
            return f"In “{row.label}”, {large} counts as {literal(read_number(large) or 0, '%')}. Do you mean {large}%?"
    return ""


def likelihood_key(row: Evidence, hypothesis: Hypothesis) -> str:
    """The hypothesis's name as the row spells it."""
    return next((key for key in row.likelihoods if fold(key) == fold(hypothesis.name)), hypothesis.name)


def set_likelihood(document: Document, index: int, row: int, hypothesis: int, typed: str) -> Document:
    question = document.questions[index]
    for at, formula in read_weights(typed, hypothesis, len(question.hypotheses)).items():
        key = likelihood_key(question.evidence[row], question.hypotheses[at])
        document = edits.put(document, ("questions", index, "evidence", row, "likelihoods", key), formula)
    return document


def set_prior(document: Document, index: int, hypothesis: int, typed: str) -> Document:
    """Of two hypotheses with plain numbers for priors, giving one a probability gives the other the rest."""
    hypotheses = document.questions[index].hypotheses
    priors = read_weights(typed, hypothesis, len(hypotheses))
    share = read_plain(priors[hypothesis])
    is_probability = share is not None and (0 < share < 1 or (0 <= share <= 1 and "%" in typed))
    if len(hypotheses) == 2 and len(priors) == 1 and share is not None and is_probability:
        other = hypotheses[1 - hypothesis].prior
        if not other.strip() or read_plain(other) is not None:
            above, slash, below = priors[hypothesis].partition("/")
            if slash:
                whole = read_number(below) or 0
                priors[1 - hypothesis] = f"{literal(whole - (read_number(above) or 0))}/{literal(whole)}"
            else:
                priors[1 - hypothesis] = literal(1 - share, "%" if "%" in typed else "", digits=14)
    for at, formula in priors.items():
        document = edits.put(document, ("questions", index, "hypotheses", at, "prior"), formula)
    return document


def read_weights(typed: str, hypothesis: int, hypotheses: int) -> dict[int, str]:
    """The formulas meant by what was typed for one hypothesis. A ratio speaks of the others too.

    "1 in 20" is 1/20. "3:1" is 3 for this hypothesis and 1 for each other; "4:2:1" gives all three in order.
    """
    typed = typed.strip()
    if (found := _FREQUENCY.fullmatch(typed)) and (terms := _literals(found.groups())):
        return {hypothesis: "/".join(terms)}
    if found := _ODDS.fullmatch(typed):
        terms = _literals(found.group(1, 2) if found[3].lower() == "on" else found.group(2, 1))
    else:
        terms = _literals(typed.split(":"))
    if len(terms) < 2:
        return {hypothesis: typed}
    if len(terms) == 2:
        return {at: terms[at != hypothesis] for at in range(hypotheses)}
    if len(terms) != hypotheses:
        raise Mistake(f"“{typed}” has {len(terms)} parts, but the question has {hypotheses} hypotheses.")
    return dict(enumerate(terms))


def read_plain(typed: str) -> float | None:
    """The value of a number, a fraction or a frequency such as "1 in 20"; None for anything else."""
    found = _FREQUENCY.fullmatch(typed.strip())
    terms = _literals(found.groups()) if found else typed.split("/")
    numbers = [read_number(term.strip()) for term in terms]
    match numbers:
        case [number]:
            return number
        case [float(above), float(below)] if below:
            return above / below
    return None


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


def _literals(terms: Sequence[str]) -> list[str]:
    """Each term as formula text, or nothing unless all of them are numbers."""
    # In "1 in 1,000" the comma can only mark thousands.
    plain = [re.sub(r"^([1-9]\d{0,2}),(\d{3})$", r"\1\2", term.strip()) for term in terms]
    numbers = [_WORDS.get(term.lower(), read_number(term)) for term in plain]
    return [] if None in numbers else [literal(number) for number in numbers if number is not None]
