"""Says how strongly the observations favour a variant over the main model."""

from math import exp, log
from typing import TYPE_CHECKING

from histprob_desktop.document.model import Document
from histprob_desktop.language.number_formatting import number_text
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_EVEN = log(1.5)
"""Smaller factors are within the error that `log_evidence` may have."""
_DECISIVE = log(1e6)


def log_bayes_factor(
    main: Document, variant: Document, simulator: "Simulator", control: TaskContext
) -> float | str | None:
    """Returns the logarithm of the Bayes factor for `variant`, or else why it has none. None without observations."""
    before = simulator.run(main, [], control=control).inference
    if before is None:
        return None
    if _data(main, simulator) != _data(variant, simulator):
        return "other data"
    after = simulator.run(variant, [], control=control).inference
    if after is None or before.log_evidence is None or after.log_evidence is None:
        return "not known"
    return after.log_evidence - before.log_evidence


def _data(model: Document, simulator: "Simulator") -> object:
    """Returns a key for what was observed. Two models' probabilities of it compare only if that is the same."""
    plan = simulator.plan(model)
    texts = (text for each in model.applied_observations for text in (each.value, each.where) if text.strip())
    # A row of ratios does not say how probable its evidence was, so it counts among the data.
    ratios = [
        node.key
        for question in plan.questions.values()
        for row, ratio in zip(question.likelihoods, question.ratios, strict=True)
        for node in row
        if ratio
    ]
    evidence = [question.evidence for question in model.questions]
    return model.applied_observations, evidence, [plan.target(text).node.key for text in texts], ratios


def favour_text(log_factor: float | str | None) -> str:
    """Returns a Bayes factor as in "20 to 1 for", to the one digit that it deserves."""
    if log_factor is None or isinstance(log_factor, str):
        return log_factor or ""
    if abs(log_factor) < _EVEN:
        return "about even"
    return f"{_odds_text(log_factor)} {'for' if log_factor > 0 else 'against'}"


def favour_sentence(log_factor: float | str | None) -> str:
    if log_factor is None:
        return ""
    if isinstance(log_factor, str):
        why = "it rests on other data" if log_factor == "other data" else "their probability could not be found"
        return f"The observations cannot judge between this variant and the main model, since {why}."
    if abs(log_factor) < _EVEN:
        return "The observations fit this variant and the main model about equally well."
    better, worse = ("this variant", "the main model")[:: 1 if log_factor > 0 else -1]
    about = "about " * (abs(log_factor) <= _DECISIVE)
    return f"The observations favour {better} over {worse} by {about}{_odds_text(log_factor)} (a Bayes factor)."


def _odds_text(log_factor: float) -> str:
    if abs(log_factor) > _DECISIVE:
        return "more than a million to 1"
    return f"{number_text(float(f'{exp(abs(log_factor)):.1g}'))} to 1"
