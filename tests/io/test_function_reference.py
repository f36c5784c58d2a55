import re

import pytest

from histprob_desktop.engine.function_signatures import SIGNATURES
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.io.function_reference import PAGE, reference_page
from tests.engine.models import YEARS, model, table

TABLES = [
    table("regions", ["region:text", "area"], [["Italy", "250k"], ["Iberia", "590k"]]),
    table("life", ["age", "survivors"], [[0, 1], [50, 0.3]]),
    table("finds", ["dating:date"], [["2nd c. AD"]]),
]


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference_page(), "Run python -m histprob_desktop.io.function_reference"


def test_every_function_has_a_heading():
    assert set(re.findall(r"^### (.*)", reference_page(), re.MULTILINE)) == set(SIGNATURES)


@pytest.mark.parametrize("example", re.findall(r"^Example: `(.*)`", reference_page(), re.MULTILINE))
def test_each_example_runs(example):
    formulas = {"stock": "evolve(year, 1, previous(stock) + 1)", "x": example}
    run = Simulator().run(model(formulas, draws=100, axes=YEARS, tables=TABLES))
    assert [problem for problem in run.problems if problem.severity == "error"] == []
    assert "x" in run.results
