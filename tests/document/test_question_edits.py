import pytest

from histprob_desktop.document import question_edits
from histprob_desktop.document.item_lookup_and_ids import stream_key
from histprob_desktop.document.model import Document, Evidence, Hypothesis, Question


@pytest.mark.parametrize(
    ("typed", "other", "priors"),
    [
        ("20%", "50%", ["20%", "80%"]),
        ("0.7", "1", ["0.7", "0.3"]),
        ("1 in 20", "", ["1/20", "19/20"]),
        ("1 in 1M", "1", ["1/1M", "999999/1M"]),
        ("3", "1", ["3", "1"]),
        ("1:4", "50%", ["1", "4"]),
        ("20%", "pert(1, 2, 3)", ["20%", "pert(1, 2, 3)"]),
    ],
)
def test_a_probability_for_one_of_two_priors_leaves_the_rest_to_the_other(typed, other, priors):
    document = Document(questions=(Question("q", hypotheses=(Hypothesis("a"), Hypothesis("b", other))),))
    assert [each.prior for each in question_edits.set_prior(document, 0, 0, typed).questions[0].hypotheses] == priors


def test_a_likelihood_keeps_the_spelling_of_its_key():
    question = Question(
        "q", hypotheses=(Hypothesis("a"), Hypothesis("b")), evidence=(Evidence(likelihoods={"A": "1"}),)
    )
    edited = question_edits.set_likelihood(Document(questions=(question,)), 0, 0, 0, "2:3")
    assert edited.questions[0].evidence[0].likelihoods == {"A": "2", "b": "3"}


def test_merging_loses_no_words_and_keeps_the_draws_of_the_row_kept():
    rows = (
        Evidence("Livy", rationale="Late", sources=("s1",), likelihoods={"a": "2"}),
        Evidence("Coin"),
        Evidence("Polybius", count="2", sources=("s1", "s2"), likelihoods={"a": "5"}),
    )
    document = Document(questions=(Question("q", evidence=rows),))
    coin, merged = question_edits.merge_evidence(document, 0, [0, 2], 2).questions[0].evidence
    assert coin == rows[1]
    assert (merged.label, merged.count, merged.likelihoods) == ("Livy + Polybius", "1", {"a": "5"})
    assert merged.sources == ("s1", "s2")
    assert "Livy (a 2). Late" in merged.rationale
    assert stream_key(merged) == stream_key(rows[2])


@pytest.mark.parametrize(
    ("typed", "ratio"), [("3:1", True), ("70-95%", False), ("pert(40%, 60%, 70%)", False), ("2 * literacy", None)]
)
def test_a_row_records_whether_a_ratio_was_typed(typed, ratio):
    document = question_edits.add_evidence(question_edits.add_question(Document()), 0)
    assert question_edits.set_likelihood(document, 0, 0, 0, typed).questions[0].evidence[0].ratio is ratio
