from math import sqrt

import pytest

from histprob_desktop.analysis.evidence.prior_and_posterior import summarise_conditioning
from histprob_desktop.document.model import Column, Document, Observation, Settings, Table, Variable
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.task_context import TaskContext

VARIABLES = (Variable("idle", "uniform(0, 1)"), Variable("fixed", "3"), Variable("x", "uniform(0, 1)"))


def observing(formula, draws=10_000, **rest):
    document = Document(settings=Settings(draws), variables=VARIABLES, observations=(Observation(formula),), **rest)
    return summarise_conditioning(document, Simulator(), TaskContext())


def test_the_most_changed_belief_comes_first():
    found = observing("x > 0.5")
    assert [shift.target for shift in found.shifts] == ["x", "idle"]
    means = found.shifts[0].before.summary.mean, found.shifts[0].after.summary.mean
    assert means == pytest.approx((0.5, 0.75), abs=4 / sqrt(12 * 5000))
    assert found.effective == pytest.approx(5000, abs=200)
    assert not found.trouble


def test_each_uncertain_cell_of_a_table_is_listed():
    columns = (Column("name", "text"), Column("size"))
    table = Table("t", "name", columns=columns, rows=(("a", "uniform(0, 1)"), ("b", "2")))
    assert [shift.target for shift in observing("sum(t.size) > 2.5", tables=(table,)).shifts][:1] == ['t.size["a"]']


def test_an_impossible_observation_is_explained():
    found = observing("x > 2")
    assert found.trouble
    assert found.shifts[0].after.result is None


def test_a_faulty_observation_is_explained():
    found = observing("y > 1")
    assert found.effective is None
    assert "y" in found.trouble
