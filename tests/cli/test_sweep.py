import json

import pytest

from histprob_desktop.cli import main
from histprob_desktop.document.project_files import save
from tests.engine.models import model


@pytest.fixture
def sweep(tmp_path):
    save(model({"x": "uniform(0, 8)", "y": "sqrt(x) + normal(0, 1)"}, draws=10_000), tmp_path / "m.histprob")
    return lambda *more: main(["sweep", str(tmp_path / "m.histprob"), "y", "--input", "x", *more])


def test_json_has_a_list_for_each_figure(sweep, capsys):
    assert sweep("--from", "0", "--to", "8", "--steps", "3", "--target", "2.5", "--json") == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["values"] == [0, 4, 8]
    assert printed["results"]["y"]["median"] == pytest.approx([0, 2, 8**0.5], abs=0.01)
    assert [len(end) for end in printed["results"]["y"]["shortest"]] == [3, 3]
    assert (printed["break_even"], printed["probability"]) == pytest.approx((6.25, 1.75 / 8), abs=0.02)


def test_a_value_with_no_result_is_an_error_that_spares_the_rest(sweep, capsys):
    assert sweep("--from", "-4", "--to", "4", "--steps", "3", "--json") == 1
    printed = json.loads(capsys.readouterr().out)
    assert printed["results"]["y"]["mean"][0] is None and printed["problems"][0]["where"] == "x = -4"
    assert printed["results"]["y"]["mean"][2] == pytest.approx(2, abs=0.01)


def test_text_has_a_table_and_the_break_even_sentence(sweep, capsys):
    assert sweep("--target", "2.5") == 0
    printed = capsys.readouterr().out
    assert "95% interval" in printed and "to which you gave 22%." in printed
