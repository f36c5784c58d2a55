import pytest
from msgspec.structs import replace

from histprob_desktop.document import edits, row_number_reference_upkeep, table_edits
from histprob_desktop.document.model import Axis, Column, Correlation, Document, Table, Variable, Variant
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.problems import UserError

TABLE = Table("t", columns=(Column("x"), Column("id", "text")), rows=(("10", "3"), ("20", "1"), ("30", "2")))


def model(formula, **more):
    variables = Variable("v", formula), Variable("double", "2 * t.x"), Variable("n", "2"), Variable("far", "age")
    return Document(variables=variables, axes=(Axis("age", "1", "5"),), tables=(TABLE,), **more)


def without_row(document, row):
    document = row_number_reference_upkeep.with_row_numbers_as_key(document, 0)
    return edits.put(document, ("tables", 0), table_edits.delete_rows(document.tables[0], {row}))


def value(document):
    return Simulator().sample(document, ["v"], first=10)["v"].values[0]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [("t.x[2]", 20), ("double[2]", 40), ("t.x[n]", 20), ("(1 + T.x)[n + 1]", 31)],
)
def test_a_pick_keeps_to_its_row(formula, expected):
    assert value(model(formula)) == value(without_row(model(formula), 0)) == expected


def test_picking_a_deleted_row_is_an_error():
    with pytest.raises(UserError, match="no row called 2"):
        value(without_row(model("t.x[2]"), 1))


def test_a_correlation_keeps_to_its_cells():
    table = Table("t", columns=(Column("x"),), rows=tuple((f"normal({mean}, 1)",) for mean in (0, 10, 20, 30)))
    document = Document(tables=(table,), correlations=(Correlation("t.x[2]", "t.x[3]", rank=1),))
    drawn = Simulator().sample(without_row(document, 0), ["t.x[3] - t.x[2]", "t.x[2]"], first=1000)
    assert drawn["t.x[3] - t.x[2]"].values == pytest.approx(10, abs=1e-3)
    assert drawn["t.x[2]"].values.mean() == pytest.approx(10, abs=5 / 1000**0.5)


@pytest.mark.parametrize("formula", ["sum(t.x)", "far[2]", "double[14 CE]", "far[2] + sum(t.x)"])
def test_a_table_that_nothing_picks_from_by_number_is_left_alone(formula):
    document = model(formula)
    assert row_number_reference_upkeep.with_row_numbers_as_key(document, 0) is document


def test_picks_in_variants_and_broken_formulas_count():
    assert row_number_reference_upkeep.numbered_pick(
        model("1", variants=(Variant("other", {"v": "1 + double[3]"}),)), TABLE
    )
    assert row_number_reference_upkeep.numbered_pick(model("t.x[3] +"), TABLE)


def test_a_key_of_other_numbers_would_divert_a_pick():
    keyed = replace(TABLE, key="id")
    assert row_number_reference_upkeep.diverted_pick(model("1 + t.x[2]"), TABLE, keyed) == "t.x[2]"
    assert not row_number_reference_upkeep.diverted_pick(model("sum(t.x)"), TABLE, keyed)
    assert not row_number_reference_upkeep.diverted_pick(model("t.x[2]"), TABLE, replace(TABLE, key="x"))
