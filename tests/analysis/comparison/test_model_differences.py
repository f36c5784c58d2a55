from histprob_desktop.analysis.comparison.alignment import align
from histprob_desktop.analysis.comparison.model_differences import blend, differences
from histprob_desktop.document import edits
from histprob_desktop.document.item_lookup_and_ids import stream_key
from tests.engine.models import model


def listed(mine, theirs):
    return {each.where: (each.mine, each.theirs) for each in differences(mine, theirs, align(mine, theirs))}


def with_all_changes(mine, theirs):
    alignment = align(mine, theirs)
    made = blend(mine, alignment.theirs)
    for each in differences(mine, theirs, alignment):
        made = each.change(made) if each.change else made
    return made


def regions(*rows, columns=("area",)):
    named = [{"name": "region", "type": "text"}, *({"name": name} for name in columns)]
    return model({}, tables=[{"name": "t", "key": "region", "columns": named, "rows": rows}])


def test_spelling_and_order_are_no_difference():
    mine = model({"a": "pert(40M, 65M, 100M)", "b": "a*2"}, correlations=[{"a": "a", "b": "b", "rank": 0.5}])
    theirs = model(
        {"b": "A * 2  # doubled", "a": "PERT(4e7, 65 million, 100m)"}, correlations=[{"a": "B", "b": "a", "rank": 0.5}]
    )
    assert listed(mine, theirs) == {}


def test_a_variable_renamed_and_changed_is_known_by_its_id():
    mine = model({"a": "uniform(0, 1)", "y": "a * 2"})
    theirs = edits.put(edits.rename(mine, ("variables", 0), "b"), ("variables", 0, "formula"), "uniform(0, 2)")
    found = differences(mine, theirs, align(mine, theirs))
    assert [(each.part, each.theirs) for each in found] == [("variable", "uniform(0, 2)"), ("name", "b")]


def test_a_chain_of_renames_is_known_by_its_formulas_and_takes_my_streams():
    mine = model({"a": "uniform(0, 1)", "b": "a + 1", "y": "b * 2"})
    alignment = align(mine, model({"p": "uniform(0, 1)", "q": "p + 1", "y": "q * 2"}))
    assert alignment.renames == (("a", "p"), ("b", "q"))
    assert [(each.formula, stream_key(each)) for each in alignment.theirs.variables] == [
        (each.formula, each.name) for each in mine.variables
    ]


def test_ids_shared_by_chance_join_nothing():
    mine = model({}, variables=[{"name": "a", "id": "v1", "formula": "1"}, {"name": "y", "id": "v2", "formula": "a"}])
    theirs = model({}, variables=[{"name": "b", "id": "v1", "formula": "2"}, {"name": "y", "id": "v3", "formula": "b"}])
    alignment = align(mine, theirs)
    assert not alignment.renames
    assert len({stream_key(each) for each in blend(mine, alignment.theirs).variables}) == 3


def test_tables_differ_by_row_column_and_cell():
    mine = regions(["Italy", "1"], ["Gaul", "2"])
    theirs = regions(["Italy", "5", "7"], ["Egypt", "3", "8"], columns=("area", "density"))
    assert listed(mine, theirs) == {
        "t: rows": ("2 rows, with Gaul", "2 rows, with Egypt"),
        "t.area, Italy": ("1", "5"),
        "t.density": ("(none)", "a column"),
    }
    assert with_all_changes(mine, theirs).tables == theirs.tables


def test_many_cells_of_a_column_are_one_difference():
    mine, theirs = (regions(*([f"r{row}", str(row * factor)] for row in range(1, 21))) for factor in (1, 2))
    assert list(listed(mine, theirs)) == ["t.area, 20 rows"]
    assert with_all_changes(mine, theirs).tables == theirs.tables


def test_every_other_part_is_compared():
    def version(number, **rest):
        hypotheses = [{"name": "yes", "prior": number}, {"name": "no"}]
        evidence = [{"label": "Seal", "likelihoods": {"yes": number, "no": 1}}]
        return model(
            {},
            variables=[{"name": "a", "formula": "1", "rationale": f"Reason {number}"}],
            axes=[{"name": "year", "from": 1, "to": 10 * number}],
            questions=[{"name": "q", "hypotheses": hypotheses, "evidence": evidence}],
            observations=[{"formula": "normal(a, 1)", "value": number}],
            correlations=[{"within": "t.c", "rank": number / 10}],
            dating={"circa": number, "periods": [{"name": "Flavian", "dates": f"AD 69-9{number}"}]},
            variants=[{"name": "High", "formulas": {"a": number}}],
            settings={"seed": number},
            **rest,
        )

    mine, theirs = version(1), version(2, title="Theirs")
    assert set(listed(mine, theirs)) == {
        *("a: rationale", "year", "Prior of q.yes", "q: Seal", "Observation 1", "Correlation within t.c"),
        *("Meaning of “circa”", "Period “Flavian”", "Variant “High”", "Setting: seed", "The project: title"),
    }
    made = with_all_changes(mine, theirs)
    for part in ("axes", "questions", "observations", "correlations", "dating"):
        assert getattr(made, part) == getattr(theirs, part)
