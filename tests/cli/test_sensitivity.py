import json

import pytest

from histprob_desktop.cli import main
from histprob_desktop.document.project_files import save
from tests.engine.models import model

FORMULAS = {"a": "lognormal(mu=0, sigma=1)", "b": "lognormal(mu=0, sigma=3)", "y": "b / a", "z": "y - 1", "c": "2"}


@pytest.fixture
def file(tmp_path):
    save(model(FORMULAS, draws=10_000), tmp_path / "model.histprob")
    return str(tmp_path / "model.histprob")


def test_json_is_ordered_by_first_order_share(file, capsys):
    assert main(["sensitivity", file, "y", "--log", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["output"], list(printed["inputs"])) == ("y", ["b", "a"])
    found = printed["inputs"]["a"]
    assert [found["first"], found["total"]] == pytest.approx([0.1, 0.1], abs=0.003)
    assert found["rank"] == pytest.approx(-0.303, abs=0.04)


def test_a_wild_result_is_measured_on_a_stable_scale_by_default(file, capsys):
    assert main(["sensitivity", file, "y"]) == 0
    assert capsys.readouterr().out.startswith(
        "b accounts for 90% of the uncertainty in y on a log scale, and a for 10%."
    )


def test_the_table_suggests_a_scale_for_a_wild_result(file, capsys):
    assert main(["sensitivity", file, "y", "--plain"]) == 0
    assert "Use the log scale" in capsys.readouterr().out
    assert main(["sensitivity", file, "z", "--rank"]) == 0
    assert "Knowing b exactly would narrow" in capsys.readouterr().out


def test_an_impossible_logarithm_is_a_mistake(file, capsys):
    assert main(["sensitivity", file, "z", "--log"]) == 1
    assert "no logarithm" in capsys.readouterr().err


def test_a_constant_is_explained(file, capsys):
    assert main(["sensitivity", file, "c", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["inputs"] == {}
    assert "same in every scenario" in printed["notes"][0]
