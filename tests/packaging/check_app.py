"""Checks an installed `histprob` by its figures: a package that lacks a file may well start, and be wrong.

    HISTPROB_APP=dist/HistProb/histprob python -m pytest tests/packaging/check_app.py

The build runs this. The file's name keeps it out of the ordinary tests.
"""

import csv
import json
import math
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import xlsxwriter
from PIL import Image
from pypdf import PdfReader
from python_calamine import CalamineWorkbook

import histprob_desktop
from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.document.examples import examples
from histprob_desktop.resource_paths import DOCS

APP = Path(os.environ["HISTPROB_APP"]).resolve()
SOURCE = Path(histprob_desktop.__file__).parent
WORKBOOKS = Path(__file__).parents[1] / "io" / "importing" / "files"
EXAMPLES = [example.path for example in examples()]
DRAWS = 50_000
Z90 = 1.2815515655446004

# A belief of each family, with its mean and variance in closed form.
KNOWN = {
    "pert(40, 65, 100)": (200 / 3, (80 / 3) * (100 / 3) / 7),
    "triangle(0, 3, 6)": (3, 1.5),
    "uniform(2, 8)": (5, 3),
    "trapezoid(0, 1, 3, 4)": (2, 5 / 6),
    "normal(p10=-1, p90=1)": (0, Z90**-2),
    "lognormal(mean=10, sd=2)": (10, 4),
    "loguniform(1, 10)": (9 / math.log(10), 49.5 / math.log(10) - (9 / math.log(10)) ** 2),
    "beta(2, 3)": (0.4, 0.04),
    "beta(p10=0.1, p90=0.9)": (0.5, 1 / 12),
    "gamma(3, 2)": (6, 12),
    "weibull(2, 1)": (math.sqrt(math.pi) / 2, 1 - math.pi / 4),
    "exponential(5)": (5, 25),
    "student(10, centre=3)": (3, 1.25),
    "pareto(1, 11)": (1.1, 11 / 900),
    "burr(1, 11, 10)": (1, 11 / 9),
    "chance(30%)": (0.3, 0.21),
    "integers(1, 6)": (3.5, 35 / 12),
    "binomial(40, 25%)": (10, 7.5),
    "poisson(3)": (3, 3),
    "negative_binomial(6, 3)": (6, 18),
    "hypergeometric(50, 20, 10)": (4, 10 * 0.4 * 0.6 * 40 / 49),
    'radiocarbon(3100, 50, curve="marine20")': (-778.5, 89.4**2),  # By a sum over the curve, in quarters of a year.
    'radiocarbon_combined(3090: 70.71, 3110: 70.71, curve="marine20")': (-778.5, 89.4**2),
    "radiocarbon_age(1550 CE, 30)": (309, 1000),
    "quantiles(10%: -1, 50%: 0, 90%: 1)": (0, Z90**-2),
    "bins(0: 1, 1: 3, end=2)": (1.25, 13 / 48),
    "either(50%: normal(0, 1), 50%: normal(4, 1))": (2, 5),
    "truncate(normal(0, 1), min=0)": (math.sqrt(2 / math.pi), 1 - 2 / math.pi),
    "widen(normal(5, 1), 2)": (5, 4),
}
TITLE = "Grain for Köln and Ῥώμη"


@pytest.fixture
def folder(tmp_path):
    """Outside the checkout, with a name that no single legacy encoding can spell."""
    made = tmp_path / "Köln & Ῥώμη 100%"
    made.mkdir()
    return made


@pytest.fixture
def histprob(folder):
    """Commands get no display, and no word on how Qt should do without one."""
    unset = ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")
    bare = {name: value for name, value in os.environ.items() if name not in unset}

    def call(*arguments, status=0, env=bare):
        done = subprocess.run(
            [APP, *arguments], cwd=folder, env=env, capture_output=True, encoding="utf-8", timeout=900
        )
        assert done.returncode == status, done.stderr
        return done.stdout if status == 0 else done.stderr

    return call


@pytest.fixture
def project(folder):
    def write(name="grain", *, formulas=None, **parts):
        formulas = formulas or {"area": "uniform(100, 140)", "extra": "normal(30, 2)", "total": "area + extra"}
        variables = [{"name": variable, "formula": formula} for variable, formula in formulas.items()]
        content = {"format": "histprob", "version": 1, "title": TITLE, "variables": variables, **parts}
        path = folder / f"{name}.histprob"
        path.write_text(json.dumps(content), encoding="utf-8")
        return path

    return write


def is_near(mean, expected, variance):
    return abs(mean - expected) < 4 * math.sqrt(variance / DRAWS)


def assert_same_means(means, path):
    expected = histprob_desktop.run_file(path)["results"]
    assert means and means.keys() <= expected.keys()
    for name, mean in means.items():
        np.testing.assert_allclose(np.array(mean, float), np.array(expected[name]["mean"], float), rtol=1e-9)


def test_the_version_is_this_one(histprob):
    assert histprob("--version").strip() == f"HistProb {histprob_desktop.__version__}"


def test_the_notices_cover_what_python_and_qt_bring():
    contents = APP.parents[1] / "Resources" if sys.platform == "darwin" else APP.parent / "_internal"
    text = (contents / "histprob_desktop" / "bundled" / "resources" / "licences.txt").read_text(encoding="utf-8")
    for holder in ("the HistProb authors", "Julian R Seward", "Anthony Green", "Expat maintainers", "Unicode, Inc."):
        assert holder in text


def test_every_family(histprob, project):
    assert {formula.partition("(")[0] for formula in KNOWN} == FAMILIES.keys()
    path = project(formulas={f"x{index}": formula for index, formula in enumerate(KNOWN)})
    results = json.loads(histprob("run", path, "--json"))["results"]
    for index, (formula, (mean, variance)) in enumerate(KNOWN.items()):
        result = results[f"x{index}"]
        assert is_near(result["mean"], mean, variance), formula
        # Four standard errors at a kurtosis of 16, which none of these exceeds.
        assert result["sd"] == pytest.approx(math.sqrt(variance), rel=2 * math.sqrt(15 / DRAWS)), formula


def test_correlation(histprob, project):
    formulas = {"a": "normal(0, 1)", "b": "normal(0, 1)", "both": "a * b"}
    path = project(formulas=formulas, correlations=[{"a": "a", "b": "b", "rank": 0.5}])
    expected = 2 * math.sin(math.pi / 12)
    assert is_near(json.loads(histprob("run", path, "--json"))["results"]["both"]["mean"], expected, 1 + expected**2)


def test_an_observation_far_from_the_prior(histprob, project):
    observations = [{"formula": "normal(x, 0.01)", "value": "4"}]
    path = project(formulas={"x": "normal(0, 1)"}, observations=observations)
    result = json.loads(histprob("run", path, "--json"))["results"]["x"]
    # About four standard errors at 2,000 effective scenarios.
    assert result["mean"] == pytest.approx(4 / 1.0001, abs=0.001)
    assert result["sd"] == pytest.approx(0.01, rel=0.07)


def test_units(histprob, project):
    formulas = {"land": 'convert(1, "hectares", from="acres")', "wine": 'convert(3, "sextarii", from="congii")'}
    results = json.loads(histprob("run", project(formulas=formulas), "--json"))["results"]
    assert [results[name]["mean"] for name in formulas] == pytest.approx([0.404686, 18], rel=1e-5)


def test_the_examples_are_all_there(histprob, folder):
    histprob("examples", "--to", folder)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {p.name: p.read_bytes() for p in EXAMPLES}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_gives_the_figures_of_the_source(histprob, folder, example):
    results = json.loads(histprob("run", shutil.copy(example, folder), "--json"))["results"]
    assert_same_means({name: result["mean"] for name, result in results.items()}, example)


def test_sensitivity(histprob, project):
    inputs = json.loads(histprob("sensitivity", project(), "total", "--json"))["inputs"]
    assert inputs["area"]["first"] == pytest.approx(400 / 412, abs=0.02)
    assert inputs["extra"]["total"] == pytest.approx(12 / 412, abs=0.02)


def test_sweep(histprob, project):
    found = json.loads(histprob("sweep", project(), "total", "--input", "area", "--target", "140", "--json"))
    assert found["break_even"] == pytest.approx(110, abs=0.1)


def test_comparison(histprob, project):
    mine, theirs = (project(f"side{a}", formulas={"a": a, "y": "10 * a"}) for a in "23")
    assert json.loads(histprob("compare", mine, theirs, "y", "--json"))["gap"]["mean"] == 10


def test_a_missing_file_gets_a_message(histprob):
    assert "Ῥώμη.histprob" in histprob("run", "Ῥώμη.histprob", status=1)


@pytest.mark.parametrize("kind", ["csv", "cp1252.csv", "tsv", "xlsx", "xls", "ods"])
def test_import(histprob, folder, kind):
    rows = [["site", "count", "weight"], ["Köln", 1200, 1.125], ["Cosa", 7, -12.5]]
    path = folder / f"finds.{kind}"
    if kind in ("xls", "ods"):
        shutil.copy(WORKBOOKS / path.name, path)
    elif kind == "xlsx":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    else:
        separator, encoding = {"csv": (",", "utf-8"), "cp1252.csv": (";", "cp1252"), "tsv": ("\t", "utf-16")}[kind]
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=separator).writerows(rows)
    assert json.loads(histprob("import", path))["rows"] == [list(map(str, row)) for row in rows[1:]]


def test_saving_over_a_project(histprob, project, folder):
    path = project(formulas={"finds_in_all": "sum(finds.count)"})
    histprob("import", shutil.copy(WORKBOOKS / "finds.ods", folder), "--into", path)
    assert json.loads(histprob("run", path, "--json"))["results"]["finds_in_all"]["mean"] == 1207


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_export_of_draws(histprob, project, folder, kind):
    out = folder / f"draws.{kind}"
    histprob("export", project(), "-o", out)
    if kind == "csv":
        headings, *rows = csv.reader(out.read_text(encoding="utf-8-sig").splitlines())
    else:
        sheet = CalamineWorkbook.from_path(out).get_sheet_by_name("Draws", load_merged_cells=False)
        headings, *rows = sheet.to_python()
    draws = dict(zip(headings, np.array(rows, float).T, strict=True))
    assert len(rows) == DRAWS
    assert is_near(draws["total"].mean(), 150, 412 / 3)
    np.testing.assert_allclose(draws["total"], draws["area"] + draws["extra"])


def test_export_of_a_live_workbook(histprob, project, folder):
    histprob("export", project(), "-o", folder / "live.xlsx", "--live")
    with zipfile.ZipFile(folder / "live.xlsx") as package:
        assert b"<f>A2+B2</f>" in package.read("xl/worksheets/sheet3.xml")


def text_of(path):
    if path.suffix == ".pdf":
        return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())
    if path.suffix == ".docx":
        with zipfile.ZipFile(path) as package:
            return "".join(ElementTree.fromstring(package.read("word/document.xml")).itertext())
    if path.suffix == ".svg":
        return " ".join(ElementTree.parse(path).getroot().itertext())
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", ["svg", "pdf", "png", "tif"])
def test_export_of_a_figure(histprob, project, folder, kind):
    out = folder / f"figure.{kind}"
    histprob("export", project(), "--figure", "total", "-o", out)
    if kind in ("png", "tif"):
        with Image.open(out) as picture:
            inked = np.asarray(picture.convert("L")) < 245
        # The bars of this histogram cover much of the page; axes alone would not.
        assert 0.15 < inked.mean() < 0.8
    else:
        assert "total" in text_of(out) and "150" in text_of(out)


@pytest.mark.parametrize("kind", ["html", "pdf", "docx"])
def test_report(histprob, project, folder, kind):
    out = folder / f"report.{kind}"
    histprob("report", project(), "-o", out)
    text = text_of(out)
    for expected in ("Köln", "Ῥώμη", "uniform(100, 140)", "150", "50,000"):
        assert expected in text


def test_the_window(histprob, folder, monkeypatch):
    # Only a real display loads the system's own Qt plugin.
    if sys.platform != "linux" or "DISPLAY" in os.environ:
        monkeypatch.delenv("QT_QPA_PLATFORM")
    histprob("--self-check", folder, env=os.environ)
    found = json.loads((folder / "self-check.json").read_text(encoding="utf-8"))
    files = (path.relative_to(SOURCE.parent).with_suffix("") for path in SOURCE.rglob("[!_]*.py"))
    assert {".".join(file.parts) for file in files} <= set(found["modules"])
    assert found["manual"] == sorted(page.name for page in DOCS.glob("*.md"))
    assert found["licences"] and found["icon"] and found["letters"]
    for example in EXAMPLES:
        assert_same_means(found["means"][example.name], example)
