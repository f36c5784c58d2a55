import pytest

from histprob_desktop.analysis.elicitation.belief_form_slots import read_statement, write_statement
from histprob_desktop.analysis.elicitation.drag_handles import dragged, handles


@pytest.mark.parametrize(
    ("formula", "slot", "to", "length", "unit", "result"),
    [
        ("pert(40m, 65 million, 1e8)", "mode", 71_834_512, 1e8, "", "pert(40m, 72 million, 1e8)"),
        ("pert(0, 65M, 100M)", "min", 12.3e6, 1e8, "", "pert(12M, 65M, 100M)"),
        ("pert(40, 65, 100)", "mode", 130, 100, "", "pert(40, 100, 100)"),
        ("pert(40, 65, 100)", "min", 130, 100, "", "pert(65, 65, 100)"),
        ("uniform(40, 100)", "max", 0, 100, "", "uniform(40, 41)"),
        ("pert(0.1, 0.2, 0.4)", "mode", 0.3001, 0.5, "", "pert(0.1, 0.3, 0.4)"),
        ("beta(p5=10%, p95=40%)", "p95", 1.3, 1, "%", "beta(p5=10%, p95=99%)"),
        ("lognormal(p10=200, p90=380)", "p10", -50, 500, "", "lognormal(p10=5, p90=380)"),
        ("normal(65M, 5M)", "sd", 73.2e6, 1e8, "", "normal(65M, 8M)"),
        ("uniform(30 BCE, 100 CE)", "min", -48, 500, "year", "uniform(50 BCE, 100 CE)"),
        ("integers(3, 8)", "max", 9.4, 10, "", "integers(3, 9)"),
        ("quantiles(5%: 45, 50%: 65, 95%: 95)", "value.1", 99, 100, "", "quantiles(5%: 45, 50%: 94, 95%: 95)"),
    ],
)
def test_a_drag_gives_tidy_numbers_that_stay_in_order(formula, slot, to, length, unit, result):
    assert write_statement(dragged(read_statement(formula), slot, to, length, unit), formula) == result


def test_only_plain_numbers_have_handles():
    assert handles(read_statement("truncate(pert(base / 2, 65, 100), max=90)")) == {
        "mode": 65,
        "max": 100,
        "cut.max": 90,
    }
