import pytest

from histprob_desktop.analysis.elicitation.belief_broadcast_axes import belief_axes, with_each
from histprob_desktop.document.model import Axis, Column, Document, Table, Variable
from histprob_desktop.engine.simulator import Simulator

TABLE = Table("regions", columns=(Column("area"),), rows=(("1",), ("2",), ("3",)))


def met(formula, user="x"):
    variables = (Variable("x", formula), Variable("y", user))
    document = Document(variables=variables, tables=(TABLE,), axes=(Axis("year", "1 CE", "10 CE"),))
    return belief_axes(variables[0], Simulator().plan(document))


@pytest.mark.parametrize(
    ("formula", "user", "words"),
    [
        ("pert(1, 2, 3)", "sum(regions.area * x)", ["One draw for all 3 rows of regions"]),
        ("pert(1, 2, 3)", "sum(regions.area) * x", []),
        ("pert(1, 2, 3)", "sum(year * x)", ["One draw for all 10 years"]),
        ("pert(1, 2, 3)", "evolve(year, 1, previous(y) * x)", ["One draw for all 10 years"]),
        ("pert(1, 2, 3, each=REGIONS)", "x", ["One per row of regions (3 draws)"]),
        ("pert(1, 2, 3, each=regions)", "x * year", ["One per row of regions (the same for all 10 years)"]),
        ("resample(regions.area)", "x * year", ["One draw for all 10 years"]),
        ("shares(regions.area, strength=9)", "x", []),
        ("uniform(1, 2) * sum(normal(0, 1, each=year))", "x", ["One per year (10 draws)"]),
    ],
)
def test_each_belief_that_meets_an_axis_is_found(formula, user, words):
    assert [meeting.choices()[meeting.each] for meeting in met(formula, user)] == words


@pytest.mark.parametrize(
    ("formula", "each", "result"),
    [
        ("2 * normal(0, 1  # sd\n) + 1", ("year",), "2 * normal(0, 1, each=year  # sd\n) + 1"),
        ("normal(0, (1 + 1))", ("year", "regions"), "normal(0, (1 + 1), each=(year, regions))"),
        ("normal(each=year, mean=0, sd=1, persistence=0.5)", (), "normal(mean=0, sd=1)"),
        ("normal(each=year, persistence=0.5, mean=0, sd=1)", (), "normal(mean=0, sd=1)"),
        ("normal(0, 1, each=(year, regions), together=0.5)", ("year",), "normal(0, 1, each=year)"),
    ],
)
def test_switching_touches_nothing_else(formula, each, result):
    assert with_each(formula, met(formula, "x * year * regions.area")[0], each) == result
