"""Exports are read back, and checked against `run_file`."""

import csv
import tracemalloc
from zipfile import ZipFile

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from histprob_desktop import run_file
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.io.clipboard_table_export import results_for_pasting
from histprob_desktop.io.data.export import export_data
from histprob_desktop.language.bidi_text_isolation import isolated
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import Cancelled, TaskContext
from tests.io.published import TRICKY, Page, everything, project, variables

SIMPLE = variables(a="pert(1e-9, 2e-9, 5e-9)", b="integers(1, 6)", y="a / b", big="b > 3", same="7")


def exported(folder, suffix, document, sheet="Draws", **options):
    out = folder / f"out.{suffix}"
    export_data(document, out, Simulator(kept_bytes=0), TaskContext(), **options)
    if suffix == "xlsx":
        return CalamineWorkbook.from_path(out).get_sheet_by_name(sheet, load_merged_cells=False).to_python()
    with out.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("draws", [10, 25_001])
def test_the_draws_are_exactly_those_of_the_run(tmp_path, suffix, draws):
    path, document = project(tmp_path, variables=SIMPLE, settings={"draws": draws})
    heading, *rows = exported(tmp_path, suffix, document)
    assert heading == ["a", "b", "y", "big", "same"]
    results, samples = run_file(path)["results"], Simulator().sample(document, heading)
    for name, column in zip(heading, np.array(rows, float).T, strict=True):
        assert np.array_equal(column, samples[name].values)
        assert column.mean() == pytest.approx(results[name]["mean"], rel=1e-12, abs=0)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_axes_become_columns_and_observations_a_weight(tmp_path, suffix):
    path, document = project(tmp_path, **everything()[0])
    heading, *rows = exported(tmp_path, suffix, document)
    columns, results = dict(zip(heading, np.array(rows, float).T, strict=True)), run_file(path)["results"]
    assert len(rows) == 4000
    assert np.array_equal(columns["weight"] > 0, columns["people"] > 50e6)
    means = {
        "gdp": results["gdp"]["mean"],
        "will.genuine": results["will.genuine"]["mean"],
        "pots[50 BCE]": results["pots"]["mean"][1],
        'souls["Veii"]': results["souls"]["mean"][1],
    }
    for name, mean in means.items():
        # A result that no evidence reaches is summarised without the weights, which would only add noise.
        weights = columns["weight"] if name in ("gdp", "will.genuine") else None
        assert np.average(columns[name], weights=weights) == pytest.approx(mean, rel=1e-10)


def test_two_axes_keep_their_order(tmp_path):
    axes = [{"name": "i", "from": 1, "to": 2}, {"name": "j", "from": 10, "to": 30, "step": 10}]
    _, document = project(tmp_path, axes=axes, variables=variables(x="j + i + 0 * uniform(0, 1)"))
    heading, first, *_ = exported(tmp_path, "csv", document)
    assert dict(zip(heading, map(float, first), strict=True)) == {
        f"x[{i}, {j}]": i + j for i in (1, 2) for j in (10, 20, 30)
    }


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_what_is_undefined_in_a_discarded_scenario_is_empty(tmp_path, suffix):
    model = variables(weight="normal(0, 1)", root="sqrt(weight)", last="1")
    heading, *rows = exported(
        tmp_path, suffix, project(tmp_path, variables=model, observations=[{"formula": "weight > 0"}])[1]
    )
    assert heading == ["scenario weight", "weight", "root", "last"]
    assert {(float(row[0]), row[2] == "", float(row[3])) for row in rows} == {(0, True, 1), (1, False, 1)}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_summaries_are_those_of_the_run_and_text_stays_text(tmp_path, suffix):
    model = [{"name": "y", "formula": "lognormal(mu=0, sigma=1)", "label": TRICKY, "unit": "<r>a<b</r>"}]
    model += variables(wild="pareto(1, 0.5)")
    path, document = project(tmp_path, variables=model)
    heading, *rows = exported(tmp_path, suffix, document, "Summaries", summaries_only=True)
    row, wild = (dict(zip(heading, each, strict=True)) for each in rows)
    wide = run_file(path)["results"]["y"]
    narrow = run_file(project(tmp_path, variables=model, settings={"interval": 0.8})[0])["results"]["y"]
    wanted = {name: wide[name] for name in ("mean", "sd", "median", "mode", "point")}
    wanted |= {"low 95%": wide["low"], "high 95%": wide["high"], "low 80%": narrow["low"], "high 80%": narrow["high"]}
    wanted |= {"error of mean": wide["error"]["mean"], "shortest high 95%": wide["shortest"][1]}
    assert {name: float(row[name]) for name in wanted} == pytest.approx(wanted, rel=1e-12)
    assert (row["label"], row["unit"]) == ("'" * (suffix == "csv") + TRICKY, "<r>a<b</r>")
    assert (wild["mean"], wild["note"]) == ("", "go by the median")


def test_a_workbook_holds_no_formula(tmp_path):
    parts, _ = everything()
    about = exported(tmp_path, "xlsx", project(tmp_path, **parts)[1], "About")
    assert about[0] == ["Project", parts["title"]]
    assert any(f"Left out of “{isolated(parts['tables'][0]['label'])}”" in str(row[1]) for row in about)
    with ZipFile(tmp_path / "out.xlsx") as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"settings": {"draws": 1_048_576}, "variables": SIMPLE}, "holds 1,048,576 rows"),
        ({"axes": [{"name": "i", "from": 1, "to": 9000}], "variables": variables(a="i", b="i")}, "16,384 columns"),
        ({"variables": variables(x="ln(normal(0, 1))")}, "1 error"),
        ({"variables": [{"name": "x", "formula": "1", "rationale": "x" * 40_000}]}, "32,767 characters"),
        ({}, "nothing to publish"),
    ],
)
def test_what_cannot_be_exported_whole_is_refused(tmp_path, parts, words):
    path, document = project(tmp_path, **parts)
    with pytest.raises(UserError, match=words):
        exported(tmp_path, "xlsx", document)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_cancelling_keeps_the_earlier_file(tmp_path, suffix):
    path, document = project(tmp_path, variables=SIMPLE, settings={"draws": 60_000})
    out = tmp_path / f"out.{suffix}"
    out.write_text("earlier")
    control = TaskContext(lambda share: control.cancel() if share > 0.5 else None)
    with pytest.raises(Cancelled):
        export_data(document, out, Simulator(), control)
    assert out.read_text() == "earlier"
    assert set(tmp_path.iterdir()) == {path, out}


def test_memory_does_not_grow_with_the_run(tmp_path, monkeypatch):
    monkeypatch.setenv("HISTPROB_THREADS", "1")
    monkeypatch.setattr("histprob_desktop.engine.running.parallel_blocks.LONGEST_BLOCK", 10_000)
    model = variables(**{f"x{number}": "uniform(0, 1)" for number in range(4)})

    def peak(draws):
        document = project(tmp_path, variables=model, settings={"draws": draws})[1]
        tracemalloc.start()
        export_data(document, tmp_path / "out.csv", Simulator(kept_bytes=0), TaskContext())
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    peak(100)
    # Keeping the further draws would take 3.2 MB.
    assert peak(130_000) - peak(30_000) < 1e6


def test_the_table_for_pasting_is_a_table_in_both_forms(tmp_path):
    model = [*variables(a="uniform(0, 100)"), {"name": "y", "formula": "a + 100", "label": TRICKY, "output": True}]
    html, text, count = results_for_pasting(project(tmp_path, variables=model)[1], Simulator(), TaskContext())
    rows = Page(html).rows
    assert rows[0] == ["Quantity", "Mean", "Median", "80% interval", "95% interval"]
    assert rows[1][:4] == [TRICKY, "150", "150", "110 to 190"]
    assert text.splitlines()[1].split("\t") == [f"'{TRICKY}", *rows[1][1:]]
    assert count == 2
