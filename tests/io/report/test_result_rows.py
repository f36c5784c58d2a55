"""The intervals in a report's tables keep the digits that they need."""

import pytest
from scipy import stats

from histprob_desktop.io.report.result_rows import statistic_cells
from tests.engine.models import results


def test_the_narrower_interval_of_a_long_tail_is_not_rounded_to_zero():
    result = results({"x": "lognormal(p5=1, p95=10000)"})["x"]
    low = float(statistic_cells(result, 0.95)[2].split(" to ")[0])
    assert low == pytest.approx(100 ** (1 + stats.norm.ppf(0.1) / stats.norm.ppf(0.95)), rel=0.1)
