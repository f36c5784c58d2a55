"""Finds statements about dates that cannot all hold, before any scenario is drawn."""

from histprob_desktop.document.model import Document
from histprob_desktop.engine.exact_date_limits import DateNetwork, has_dates
from histprob_desktop.engine.limits.linear_forms import StatedLimit
from histprob_desktop.engine.plan import Plan
from histprob_desktop.language.number_formatting import list_text
from histprob_desktop.problems import Problem

_MOST_NAMED = 6


def refuse_contradiction(document: Document, plan: Plan) -> None:
    """Adds an error that names the fewest statements that clash, if any do, and holds back what they would revise."""
    if not (plan.observed and has_dates(plan)):
        return
    network = DateNetwork(plan)
    if not (clash := network.clash()):
        return
    texts = [_text(document, network, statement, names) for statement, names in clash.items()]
    if len(texts) == 1:
        message = f"This can never hold: {texts[0]}. Correct it, or switch it off."
    else:
        numbered = "; ".join(f"({number}) {text}" for number, text in enumerate(texts, 1))
        message = f"These {len(texts)} statements cannot all hold: {numbered}. Loosen or remove one of them."
    stated = [statement for statement in clash if statement.where]
    blamed = max(stated, key=lambda statement: (statement.place[0] == "observations", statement.place[1]))
    plan.problems.append(Problem("error", blamed.where, message, (*blamed.place[:2], "formula")))
    plan.observed, plan.unobserved = None, blamed.where


def _text(document: Document, network: DateNetwork, statement: StatedLimit, names: list[str]) -> str:
    match statement.place:
        case ("observations", int(index), *_):
            observation = document.observations[index]
            value = f"{observation.value} lies within " if observation.value else ""
            text = f"“{observation.label or value + observation.formula}” ({statement.where})"
            rows = " of " in "".join(names) and len(names) <= _MOST_NAMED and "[" not in observation.formula
            return f"{text}, for {list_text(names)}" if rows else text
        case (str(), *_):
            return f"{statement.where} lies between the limits in its formula"
    return network.limit_text(statement)
