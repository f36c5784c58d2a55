import pytest

from histprob_desktop.analysis.elicitation.belief_form_slots import Statement, read_statement, write_statement
from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.problems import UserError


@pytest.mark.parametrize("formula", [family.example for family in FAMILIES.values()])
def test_every_family_is_read_and_written_back(formula):
    statement = read_statement(formula)
    assert write_statement(statement, formula) == formula
    assert read_statement(write_statement(statement)) == statement


@pytest.mark.parametrize("formula", ["a * pert(1, 2, 3)", "12", "max(a, b)"])
def test_other_formulas_are_not_beliefs(formula):
    assert read_statement(formula) is None


def test_arguments_that_do_not_fit_are_a_mistake():
    with pytest.raises(UserError, match="also needs max"):
        read_statement("pert(1, 2)")


def test_one_changed_value_leaves_all_other_text_alone():
    formula = "= PERT( 40 million,  # floor\n mode=6.5e7, max = 100m, each=regions)  # after Lavan"
    changed = write_statement(read_statement(formula).put({"mode": "70M"}), formula)
    assert changed == formula.replace("6.5e7", "70M")


def test_a_new_family_keeps_comments():
    formula = "pert(40 million,  # floor\n 65M, 100m, each=(year, regions))  # after Lavan"
    slots = read_statement(formula).only("min", "max", "each")
    assert (
        write_statement(Statement("uniform", slots), formula)
        == "uniform(40 million, 100m, each=(year, regions))  # after Lavan  # floor"
    )


@pytest.mark.parametrize("value", ["(a + b) * 2", "2 * (a + b)", "-(a)", "(a + b) / (c - d)", 'x["a, b"]', "-5"])
def test_parameters_may_be_formulas(value):
    statement = read_statement(f"normal({value}, 1)")
    assert statement.slots["mean"] == value
    assert write_statement(Statement("poisson", statement.only("mean"))) == f"poisson({value})"


def test_a_cut_goes_around_the_call_and_takes_over_each():
    formula = "normal(5, 3, each=regions)"
    cut = write_statement(read_statement(formula).put({"cut.min": "0"}), formula)
    assert cut == "truncate(normal(5, 3), min=0, each=regions)"
    assert write_statement(read_statement(cut).put({"cut.min": ""}), cut) == formula


def test_scholars_are_named_in_comments():
    formula = write_statement(Statement("either", {}).with_pairs([("2", "uniform(1, 2)", "R&D <i>"), ("1", "other")]))
    assert formula == "either(\n  2: uniform(1, 2),  # R&D <i>\n  1: other\n)"
    assert read_statement(formula).slots["name.0"] == "R&D <i>"
    assert write_statement(Statement("poisson", {"mean": "2"}), formula) == "poisson(2)"
