from math import log, sqrt

import numpy as np
import pytest
from scipy import special

from histprob_desktop.analysis.evidence.likelihood_error_simulation import identical_items, misjudge, question_items
from histprob_desktop.document.model import Axis
from histprob_desktop.problems import UserError
from tests.evidence_models import asking, items_of, row

RUN = identical_items(0.5, 0.6, 0.75, 50)
# A probability's sd is at most a half, and there are 2,000 independent pairs of runs.
TOLERANCE = 3 * 0.5 / sqrt(2000)


def test_the_ideal_is_bayes_theorem():
    assert RUN.item_counts.tolist() == list(range(51))
    assert special.logit(RUN.ideal) == pytest.approx(np.arange(51) * log(0.8))


def test_error_washes_out():
    judged = misjudge(RUN, 0.1, 0, 0.95)
    assert judged.high[5] - judged.low[5] > 0.3
    assert judged.high[50] < 0.001


def test_a_modest_bias_washes_out_and_a_large_one_reverses_the_evidence():
    assert misjudge(RUN, 0.1, 0.05, 0.95).mean[50] < 0.1
    assert misjudge(RUN, 0.1, 0.1, 0.95).mean[50] > 0.9


def test_half_the_gap_each_way_cancels_the_evidence():
    assert RUN.cancelling_bias == pytest.approx(0.075)
    assert misjudge(RUN, 0.1, 0.075, 0.95).mean == pytest.approx(0.5, abs=TOLERANCE)


def test_error_as_a_factor_spreads_the_log_odds_by_the_root_of_the_count():
    judged = misjudge(identical_items(0.5, 0.6, 0.6, 16, "factor"), 0.25, 0.05, 0.6827)
    # The standard error of these quantiles is 1.51 sd over the root of the runs.
    assert special.logit([judged.low[-1], judged.high[-1]]) == pytest.approx(
        [0.8 - 1, 0.8 + 1], abs=4 * 1.51 / sqrt(2000)
    )


def test_a_count_repeats_its_error_and_an_axis_does_not():
    def spread(document):
        judged = misjudge(question_items(items_of(document), 0, "factor"), 0.1, 0, 0.6827)
        return float(special.logit(judged.high[-1]))

    assert spread(asking(["1", "1"], row("x", "1", "1", count="9"))) == pytest.approx(0.9, rel=0.14)
    over_axis = asking(["1", "1"], row("x", "1 + 0 * n", "1"), axes=(Axis("n", "1", "9"),))
    assert spread(over_axis) == pytest.approx(0.3, rel=0.14)


def test_own_items_are_followed_one_by_one():
    course = question_items(
        items_of(asking(["1", "1"], row("x", "2", "1", count="2"), row("y", "1", "8"))), 1, "factor"
    )
    assert course.item_counts.tolist() == [0, 1, 2, 3]
    assert course.ideal == pytest.approx([1 / 2, 1 / 3, 1 / 5, 2 / 3])
    assert course.cancelling_bias == pytest.approx(-log(2) / 3)


def test_points_cannot_be_added_to_ratios():
    with pytest.raises(UserError, match="“x” holds a ratio"):
        question_items(items_of(asking(["1", "1"], row("x", "2", "1"))), 0, "points")
