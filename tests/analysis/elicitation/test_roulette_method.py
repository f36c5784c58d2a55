import pytest

from histprob_desktop.analysis.elicitation.belief_form_slots import read_statement, write_statement
from histprob_desktop.analysis.elicitation.roulette_method import Chips, chips_in, empty_bins
from histprob_desktop.problems import UserError


def test_bins_have_round_edges():
    assert empty_bins(41.3e6, 98e6).edges[:3] == (40e6, 45e6, 50e6)
    assert empty_bins(0.11, 0.7).edges[-1] == 0.7


def test_empty_bins_at_the_ends_are_dropped_and_those_inside_kept():
    chips = Chips((0, 1e6, 2e6, 3e6, 4e6, 5e6), (0, 2, 0, 3, 0))
    formula = write_statement(chips.statement(["40M"]))
    assert formula == "bins(1M: 2, 2M: 0, 3M: 3, end=4M)"
    assert chips_in(read_statement(formula)) == Chips((1e6, 2e6, 3e6, 4e6), (2, 0, 3))


def test_no_chips_are_no_belief():
    with pytest.raises(UserError, match="at least one chip"):
        empty_bins(0, 1).statement()


def test_new_bins_keep_the_chips_where_they_were():
    assert Chips((0, 10, 20), (4, 2)).rebinned(0, 20, 4).counts == (2, 2, 1, 1)


def test_weights_that_are_not_counts_become_chips():
    assert chips_in(read_statement("bins(0: 25%, 1: 50%, end=2)")).counts == (5, 10)
    assert chips_in(read_statement("bins(0: w, 1: 2, end=2)")) is None
