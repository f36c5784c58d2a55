"""Small questions for the tests of verdicts."""

from histprob_desktop.analysis.evidence.hypothesis_posterior import QuestionPosterior
from histprob_desktop.analysis.evidence.row_splitting import split_rows
from histprob_desktop.document.model import Document, Evidence, Hypothesis, Question, Settings
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.task_context import TaskContext

DRAWS = 10_000


def row(label, *likelihoods, **rest):
    return Evidence(label, likelihoods=dict(zip("abc", likelihoods, strict=False)), **rest)


def asking(priors, *rows, uncertainty="world", **rest):
    """A document with the question `q`, whose hypotheses are `a`, `b` and perhaps `c`."""
    question = Question("q", hypotheses=tuple(map(Hypothesis, "abc", priors)), evidence=rows, uncertainty=uncertainty)
    return Document(settings=Settings(draws=DRAWS), questions=(question,), **rest)


def balance_of(document):
    return QuestionPosterior(document, 0, Simulator(), TaskContext())


def items_of(document):
    return split_rows(balance_of(document))
