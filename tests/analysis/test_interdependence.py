from math import sqrt

import numpy as np
import pytest

from histprob_desktop.analysis.correlation_consistency import (
    concordance_probability,
    correlation_state,
    explain_clash,
    prior_draws,
    rank_from_concordance,
    repair,
    repaired,
    spearman_matrix,
    with_rank,
)
from histprob_desktop.document.model import Column, Correlation, Document, Table, Variable
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

TABLE = Table(
    "t",
    "key",
    columns=(Column("key", "text"), Column("x")),
    rows=tuple((key, "uniform(0, 1)") for key in ("P", "Q", "R")),
)


def model(*correlations, **ranks):
    variables = (*(Variable(name, "uniform(0, 1)") for name in "abc"), Variable("y", "a + b"))
    pairs = (Correlation(*pair, rank=rank) for pair, rank in ranks.items())
    return Document(variables=variables, tables=(TABLE,), correlations=(*pairs, *correlations))


def test_the_answer_to_the_question_comes_true_in_the_scenarios():
    assert concordance_probability(rank_from_concordance(0.8)) == pytest.approx(0.8)
    a, b = prior_draws(model(ab=rank_from_concordance(0.8)), ["a", "b"], Simulator(), TaskContext())
    assert np.mean(b[a > 0.5] > 0.5) == pytest.approx(0.8, abs=4 * sqrt(0.16 / 25_000))


def test_equal_values_share_a_rank():
    x = np.arange(1000.0)
    assert spearman_matrix([x, -(x**3), x >= 500])[0] == pytest.approx([1, -1, sqrt(3) / 2], abs=1e-5)


def test_a_pair_is_found_however_it_is_spelt():
    document = with_rank(model(ab=0.5), ("B", "a"), 0.7)
    assert document.correlations == (Correlation("a", "b", rank=0.7),)
    assert not with_rank(document, ("a", "b"), None).correlations


def test_the_survey_lists_beliefs_columns_and_cells_and_what_is_implied():
    found = correlation_state(model(ab=0.9, bc=0.8), Simulator())
    assert found.names == ["a", "b", "c", "t.x", 't.x["P"]', 't.x["Q"]', 't.x["R"]']
    assert found.implied("a", "c") == pytest.approx(0.722, abs=0.001)
    assert found.implied("a", 't.x["P"]') == 0


@pytest.mark.parametrize(("bc", "bound"), [(0.8, "at least 0.48"), (-0.8, "at most −0.48")])
def test_a_clash_is_explained_with_the_range_that_is_left(bc, bound):
    found = correlation_state(model(ab=0.9, bc=bc, ac=0.0), Simulator())
    assert f"“a with c” must be {bound}" in explain_clash(found)
    assert repair(found, {0, 1}) == {0: 0.9, 1: bc, 2: pytest.approx(0.48 * np.sign(bc))}
    with pytest.raises(UserError, match="clash among themselves"):
        repair(found, {0, 1, 2})


def test_every_clash_is_repaired_at_once_columns_included():
    document = model(Correlation(within="t.x", rank=-0.9), ab=0.9, bc=0.8, ac=0.0)
    assert not correlation_state(
        repaired(document, repair(correlation_state(document, Simulator()), ()), ()), Simulator()
    ).problems


def test_a_column_has_a_least_correlation():
    assert "no lower than −0.48" in explain_clash(
        correlation_state(model(Correlation(within="t.x", rank=-0.9)), Simulator())
    )


def test_a_very_long_column_is_judged_as_a_whole():
    rows = tuple((f"uniform(0, {row})",) for row in range(1, 301))
    found = correlation_state(Document(tables=(Table("t", columns=(Column("x"),), rows=rows),)), Simulator())
    assert found.names == ["t.x"]
    document = with_rank(found.document, ("t.x", "t.x"), 0.5)
    draws = prior_draws(document, found.columns["t.x"], Simulator(), TaskContext(), 10_000)
    assert spearman_matrix(draws)[0, 1] == pytest.approx(0.5, abs=0.035)
