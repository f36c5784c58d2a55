import random

import pytest

from histprob_desktop.document import edits, renaming_in_formulas
from histprob_desktop.document.item_lookup_and_ids import keyed_items, stream_key
from histprob_desktop.document.model import (
    Column,
    Document,
    Evidence,
    Figure,
    Observation,
    Round,
    Table,
    Variable,
    Variant,
)
from histprob_desktop.document.project_files import dumps, loads
from histprob_desktop.document.variants import variant_named, with_variant
from histprob_desktop.problems import UserError
from tests.engine.models import plain_model


def keys(document):
    owners = (document, *document.tables, *document.questions)
    return [[stream_key(item) for item in keyed_items(owner)] for owner in owners]


def test_put_changes_one_place_and_shares_the_rest(full):
    place = ("tables", 0, "rows", 1, 2)
    changed = edits.put(full, place, "9")
    assert (edits.get(changed, place), edits.get(full, place)) == ("9", "pert(8, 13, 18)")
    assert changed.variables is full.variables
    assert changed.tables[0].rows[0] is full.tables[0].rows[0]


def test_dictionary_entries_come_and_go(full):
    place = ("variants", 0, "formulas", "income")
    changed = edits.put(full, place, "300")
    assert "income" not in full.variants[0].formulas
    assert edits.get(changed, place) == "300"
    assert edits.remove(changed, place) == full


def test_insert_and_move():
    document = edits.insert(plain_model(a="", b=""), ("variables",), Variable("d"))
    document = edits.insert(document, ("variables", 2), Variable("c"))
    assert [variable.name for variable in edits.move(document, ("variables", 0), 2).variables] == list("bcad")


def test_cells_follow_their_column(full):
    columns = ("tables", 0, "columns")
    italy, area, density = full.tables[0].rows[0]
    assert edits.insert(full, (*columns, 1), Column("x")).tables[0].rows[0] == (italy, "", area, density)
    assert edits.move(full, (*columns, 0), 2).tables[0].rows[0] == (area, density, italy)
    assert edits.duplicate(full, (*columns, 1)).tables[0].rows[0] == (italy, area, area, density)
    without_key = edits.delete(full, (*columns, 0)).tables[0]
    assert (without_key.key, without_key.rows[0]) == ("", (area, density))


def test_formulas_are_found_with_their_places(full):
    found = dict(renaming_in_formulas.formulas(full))
    assert all(edits.get(full, place) == text for place, text in found.items())
    assert {"pert(8, 13, 18)", "beta(4, 6)", "gdp > 10bn", "pert(60M, 85M, 110M)"} <= set(found.values())
    assert not {"Italy", "2nd c. AD", "uniform(40M, 100M)"} & set(found.values())


def test_renaming_a_variable_follows_it_everywhere_but_rounds(full):
    renamed = edits.rename(full, ("variables", 0), "πλῆθος")
    assert renamed.variables[2].formula.startswith("πλῆθος * income")
    assert renamed.correlations[0].a == "πλῆθος"
    assert list(renamed.variants[0].formulas) == ["πλῆθος"]
    assert renamed.observations[1].formula == "normal(πλῆθος, 20M)"
    assert renamed.rounds is full.rounds
    assert renamed.tables is full.tables
    assert edits.rename(full, ("variables", 2), "product").figures[0].targets == ("product",)


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        (("variables", 2), "z > 10bn"),
        (("axes", 0), "evolve(z, 100, previous(index) * (1 + growth))"),
        (("tables", 0), "sum(z.area * z.density)"),
        (("tables", 0, "columns", 2), 'regions.z["Italy"]'),
        (("questions", 0), "z.genuine > 50%"),
        (("questions", 0, "hypotheses", 0), "will.z > 50%"),
    ],
)
def test_renames_keep_every_stream_and_can_be_reversed(full, place, expected):
    renamed = edits.rename(full, place, "z")
    assert expected in dict(renaming_in_formulas.formulas(renamed)).values()
    assert keys(renamed) == keys(full)
    assert edits.rename(renamed, place, edits.get(full, place).name) == full


def test_renaming_members_updates_keys_and_likelihoods(full):
    assert edits.rename(full, ("tables", 0, "columns", 0), "land").tables[0].key == "land"
    question = edits.rename(full, ("questions", 0, "hypotheses", 1), "fake").questions[0]
    assert [list(item.likelihoods) for item in question.evidence] == [["genuine", "fake"]] * 2


def test_renaming_touches_only_that_name():
    document = plain_model(min="1", b='min(MIN, minimum, t.min) + uniform(min=min, max=2) + (t.x == "min"')
    rows = (("min", "2*Min"), ("min", "minimum"))
    document = edits.insert(document, ("tables",), Table("t", columns=(Column("x", "text"), Column("min")), rows=rows))
    renamed = edits.rename(document, ("variables", 0), "low")
    assert renamed.variables[1].formula == 'min(low, minimum, t.min) + uniform(min=low, max=2) + (t.x == "min"'
    assert renamed.tables[0].rows == (("min", "2*low"), ("min", "minimum"))


@pytest.mark.parametrize("name", ["", "two words", "1st", "and", "a.b", "INCOME", "regions", "year", "will"])
def test_unfit_and_taken_names_are_refused(full, name):
    with pytest.raises(UserError, match="name"):
        edits.rename(full, ("variables", 0), name)


def test_a_rename_cannot_capture_pi():
    with pytest.raises(UserError, match="for the number"):
        edits.rename(plain_model(a="1", b="2 * pi"), ("variables", 0), "pi")


def test_letter_case_alone_can_change():
    assert edits.rename(plain_model(gdp="1", b="gdp"), ("variables", 0), "GDP") == plain_model(GDP="1", b="GDP")


def test_renaming_one_of_two_namesakes_leaves_the_uses():
    renamed = edits.rename(plain_model(a="1", A="2", b="a"), ("variables", 1), "c")
    assert [(variable.name, variable.formula) for variable in renamed.variables] == [("a", "1"), ("c", "2"), ("b", "a")]


def test_a_new_variable_does_not_take_over_a_renamed_one_s_stream():
    document = edits.add_variable(edits.rename(plain_model(a="1"), ("variables", 0), "b"), Variable("a"), 0)
    assert [(variable.name, stream_key(variable)) for variable in document.variables] == [("a", "a_2"), ("b", "a")]


def test_copies_get_their_own_names_and_draws(full):
    document = edits.duplicate(full, ("variables", 5))
    assert document.variables[6].formula == "evolve(year, 100, previous(index_2) * (1 + growth))"
    document = edits.duplicate(document, ("variables", 0))
    assert [stream_key(variable) for variable in document.variables[:2]] == ["people", "population_2"]
    document = edits.insert(document, ("observations", 0), document.observations[0])
    assert [stream_key(item) for item in document.observations[:2]] == ["observation", "gdp > 10bn"]
    evidence = edits.duplicate(full, ("questions", 0, "hypotheses", 1)).questions[0].evidence[1]
    assert evidence.likelihoods["forged_2"] == "0.7"


def test_relabelled_evidence_keeps_its_stream(full):
    assert keys(edits.put(full, ("questions", 0, "evidence", 1, "label"), "Witness")) == keys(full)


def test_deleting_takes_correlations_and_variant_entries_along(full):
    document = edits.delete(full, ("variables", 0))
    assert document.correlations == full.correlations[1:]
    assert document.variants[0].formulas == {}
    assert document.variables[1] == full.variables[2]
    assert edits.delete(full, ("tables", 0)).correlations == full.correlations[:2]
    assert edits.delete(full, ("tables", 0, "columns", 1)).correlations == full.correlations
    assert edits.delete(full, ("questions", 0, "hypotheses", 0)).questions[0].evidence[1].likelihoods == {
        "forged": "0.7"
    }


def test_fresh_names(full):
    assert edits.fresh_name(full, "Year") == "Year_2"
    assert edits.fresh_name(plain_model(x="", x_2=""), "x_2") == "x_3"
    assert edits.fresh_name(full, "area") == "area"
    assert edits.fresh_name(full, "area", ("tables", 0, "columns")) == "area_2"
    assert edits.fresh_name(full, "High count", ("variants",)) == "High count 2"


def test_variants(full):
    varied = with_variant(full, variant_named(full, "high COUNT"))
    assert varied.variables[0].formula == "pert(60M, 85M, 110M)"
    assert keys(varied) == keys(full)
    with pytest.raises(UserError, match="Choose from “High count”"):
        variant_named(full, "Low")
    with pytest.raises(UserError, match="Did you mean income"):
        with_variant(full, Variant("v", {"incme": "1"}))


def test_ids_stay_unique_and_files_reopen_through_random_edits(full):
    chance, document = random.Random(3), full
    blanks = {
        ("variables",): Variable,
        ("observations",): Observation,
        ("tables", 0, "columns"): Column,
        ("questions", 0, "evidence"): Evidence,
    }
    for _ in range(400):
        within, name = chance.choice(list(blanks)), chance.choice("abAB")
        items = edits.get(document, within)
        place = (*within, chance.randrange(len(items) or 1))
        action, before = chance.randrange(5) if items else 0, keys(document)
        if action == 0:
            document = edits.insert(document, place, blanks[within](name))
        elif action == 1:
            document = edits.duplicate(document, place)
        elif action == 2:
            document = edits.delete(document, place)
        elif action == 3:
            document = edits.move(document, place, 0)
        else:
            document = edits.put(document, (*place, blanks[within].__struct_fields__[0]), name)
            assert keys(document) == before
        assert all(len(set(scope)) == len(scope) for scope in keys(document))
    assert loads(dumps(document)) == document


def test_a_rename_reaches_the_names_in_a_figures_options():
    figure = Figure(options={"limits of of": "0;1", "limits of b": False, "formula": "normal(of, 1)", "at_0": "of"})
    renamed = edits.rename(edits.put(plain_model(of="1", b="2"), ("figures",), (figure,)), ("variables", 0), "a")
    assert renamed.figures[0].options == {
        "limits of a": "0;1",
        "limits of b": False,
        "formula": "normal(a, 1)",
        "at_0": "of",
    }


def test_a_figure_follows_the_round_that_it_compares_with():
    rounds, figures = zip(*((Round(n, Document()), Figure(options={"round": n})) for n in "AB"), strict=True)
    renamed = edits.retitle(Document(rounds=rounds, figures=figures), ("rounds", 0), "First")
    assert [figure.options["round"] for figure in renamed.figures] == ["First", "B"]
    assert [kept.name for kept in renamed.rounds] == ["First", "B"]
