"""Each format is read back, and its figures checked against `run_file`."""

import io
import re
from operator import itemgetter
from zipfile import ZipFile

import docx
import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image
from pypdf import PdfReader

from histprob_desktop import __version__, run_file
from histprob_desktop.analysis.elicitation.formula_distribution import fixed_distribution
from histprob_desktop.document.examples import examples
from histprob_desktop.document.project_files import load
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.io.rendering.figure_format_writers import artwork_bytes, svg_bytes
from histprob_desktop.io.rendering.fonts import drawable
from histprob_desktop.io.report import block_types
from histprob_desktop.io.report.report_files import write_report
from histprob_desktop.io.report.section_assembly import compose
from histprob_desktop.io.report.thumbnails import distribution_thumbnail
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import Cancelled, TaskContext
from tests.io.published import Page, everything, project, squeezed, text_of, variables

FORMATS = ["html", "docx", "pdf"]


def written(folder, suffix, **parts):
    out = folder / f"report.{suffix}"
    write_report(project(folder, **parts)[1], out, Simulator(), TaskContext())
    return out


def outlined(folder, **parts):
    return compose(project(folder, **parts)[1], Simulator(), TaskContext())


def grids(report):
    return {block.caption.text: block.grid for block in report.blocks if isinstance(block, block_types.CaptionedTable)}


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """A report of a model with one of everything, in each format."""
    folder, simulator = tmp_path_factory.mktemp("full"), Simulator()
    parts, texts = everything()
    _, document = project(folder, **parts)
    for suffix in FORMATS:
        assert not write_report(document, folder / f"report.{suffix}", simulator, TaskContext()).gaps
    return folder, texts


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_text_field_comes_out_as_typed(full, suffix):
    folder, texts = full
    found = text_of(folder / f"report.{suffix}")
    assert [text for text in texts if squeezed(text) not in found] == []


@pytest.mark.parametrize("suffix", FORMATS)
def test_it_holds_all_that_a_referee_needs(full, suffix):
    found = text_of(full[0] / f"report.{suffix}")
    parts, label = everything()[0], itemgetter("label")
    wanted = [
        "At least 40 million, most likely 65 million, at most 100 million (PERT)",
        "gdp = people * income * will.genuine",
        "One draw for all 3 rows of sites",
        "One per period (4 draws)",
        "pert(2, 3, 9)",
        f"Left out of “{label(parts['tables'][0])}”: 1 row undated",
        f"{label(parts['variables'][0])} and income 0.30",
        "people = pert(60M, 85M, 110M)",
        "Share alone",
        f"“{label(parts['questions'][0]['hypotheses'][0])}” is the most probable",
        "people > 50M",
        "61 million",
        "Sampling error",
        "4,000 scenarios",
        "seed 1",
        f"HistProb {__version__}",
    ]
    assert [text for text in wanted if squeezed(text) not in found] == []


def test_the_page_needs_no_other_file_and_takes_no_markup_from_the_user(full):
    tags = Page((full[0] / "report.html").read_text(encoding="utf-8")).tags
    assert not {"i", "script", "link", "a"} & {tag for tag, _ in tags}
    pictures = [attributes for tag, attributes in tags if tag == "img"]
    assert len(pictures) > 10
    assert all(each["src"].startswith("data:image/") and each["alt"] for each in pictures)
    assert len(docx.Document(full[0] / "report.docx").inline_shapes) == len(pictures)


def test_figures_are_vectors_and_word_has_a_fallback_for_each(full):
    assert not any(page.images for page in PdfReader(full[0] / "report.pdf").pages)
    word = docx.Document(full[0] / "report.docx")
    blips = word.element.xpath("//w:p[w:pPr/w:pStyle/@w:val='Figure']//a:blip")
    kinds = [
        [word.part.related_parts[link].content_type for link in blip.xpath(".//@*[local-name()='embed']")]
        for blip in blips
    ]
    assert len(kinds) == len(word.element.xpath("//w:fldSimple[contains(@w:instr, 'SEQ Figure')]")) > 5
    assert all(each == ["image/png", "image/svg+xml"] for each in kinds)


def test_word_needs_no_compatibility_mode(full):
    settings = ZipFile(full[0] / "report.docx").read("word/settings.xml").decode()
    assert re.findall(r'"compatibilityMode"[^>]*w:val="(\d+)"', settings) == ["15"]


def test_word_is_told_which_runs_and_paragraphs_go_from_right_to_left(tmp_path):
    model = [{"name": "pay", "formula": "uniform(3, 4)", "unit": "درهم", "rationale": "שקל כסף."}]
    paragraphs = docx.Document(written(tmp_path, "docx", variables=model))
    sentence = next(each for each in paragraphs.paragraphs if "mean 3.50" in each.text)
    assert [run.text for run in sentence.runs if run.font.rtl] == ["درهم"]
    assert ["שקל כסף." in each.text for each in paragraphs.element.xpath("//w:p[w:pPr/w:bidi]")] == [True]


def test_the_pdf_repeats_a_long_tables_heading_and_has_bookmarks(tmp_path):
    table = {"name": "t", "columns": [{"name": "sherds"}], "rows": [[9000 + row] for row in range(140)]}
    file = PdfReader(written(tmp_path, "pdf", tables=[table], variables=variables(y="sum(t.sherds) * uniform(1, 2)")))
    pages = [squeezed(page.extract_text()) for page in file.pages]
    with_rows = [text for text in pages if len(re.findall(r"9[01]\d\d", text)) > 3]
    assert len(with_rows) >= 3 and all("Rowsherds" in text for text in with_rows)
    assert all(squeezed(mark.title) in pages[file.get_destination_page_number(mark)] for mark in file.outline)
    assert file.outline[0].title == "1. Results"


def test_the_pdf_carries_its_fonts(full):
    pages = PdfReader(full[0] / "report.pdf").pages
    fonts = [font.get_object() for page in pages for font in page["/Resources"]["/Font"].values()]
    assert fonts and all("/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"] for font in fonts)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("interval", [0.8, 0.9, 0.95])
def test_the_figures_are_those_of_the_run(tmp_path, suffix, interval):
    model = {"variables": variables(a="pert(10, 20, 60)", b="uniform(1, 2)", y="a * b")}
    found = text_of(written(tmp_path, suffix, settings={"interval": interval}, **model))
    narrow, wide = (
        run_file(project(tmp_path, settings={"interval": level}, **model)[0])["results"]["y"] for level in (0.8, 0.95)
    )
    row = "y{mean:.0f}{median:.0f}{low:.0f}to{high:.0f}".format(**narrow) + "{low:.0f}to{high:.0f}".format(**wide)
    assert row in found
    assert f"y:mean{wide['mean']:.0f};{interval:.0%}credibleinterval" in found


@pytest.mark.parametrize("formula", ["nonsense * 2", "ln(normal(0, 1))", ""])
def test_a_model_with_an_error_leaves_the_old_file_alone(tmp_path, formula):
    out = tmp_path / "report.html"
    out.write_text("earlier")
    with pytest.raises(UserError, match=r"1 error(.|\n)*broken: "):
        written(tmp_path, "html", variables=[*variables(broken=formula), {"name": "y", "formula": "2", "output": True}])
    assert out.read_text() == "earlier"
    assert {each.name for each in tmp_path.iterdir()} == {"report.html", "model.histprob"}


def test_a_broken_variant_or_figure_is_told_at_the_head(tmp_path):
    report = outlined(
        tmp_path,
        variables=variables(a="uniform(1, 2)", y="a * 2"),
        variants=[{"name": "Slip", "formulas": {"a": "uniform(1,"}}],
        figures=[{"name": "Stale", "targets": ["gone"]}],
    )
    assert ["Slip" in report.gaps[0], "Stale" in report.gaps[1]] == [True, True]
    assert [words.text for words in report.blocks[0].parts] == ["This report is incomplete. ", report.gaps[0]]


@pytest.mark.parametrize("suffix", FORMATS)
def test_cancelling_leaves_nothing(tmp_path, suffix):
    path, document = project(tmp_path, variables=variables(a="uniform(1, 2)", y="a * 2"))
    control = TaskContext(lambda share: control.cancel() if share > 0.6 else None)
    with pytest.raises(Cancelled):
        write_report(document, tmp_path / f"report.{suffix}", Simulator(), control)
    assert list(tmp_path.iterdir()) == [path]


def test_long_and_wide_tables_stay_sensible(tmp_path):
    columns = [{"name": f"column{number}"} for number in range(14)]
    report = outlined(
        tmp_path,
        settings={"draws": 200},
        axes=[{"name": "year", "from": "14 CE", "to": "212 CE"}],
        tables=[{"name": "t", "columns": columns, "rows": [[row] * 14 for row in range(400)]}],
        variables=variables(series="year * uniform(1, 2)", rows="t.column3 * uniform(1, 2)"),
    )
    found = grids(report)
    years = [row[0] for row in found["series, by year."].rows]
    assert years[:2] + years[-1:] == ["14 CE", "24 CE", "212 CE"]
    assert "of 199 values" in found["series, by year."].note
    assert found["t: 400 rows."].note.startswith("The first 20 of 400 rows")
    tables = [block.grid for block in report.blocks if isinstance(block, block_types.CaptionedTable)]
    assert max(len(grid.rows) for grid in tables) <= 60
    assert all(sum(grid.widths_cm()) == pytest.approx(block_types.WIDTH_CM) for grid in tables)
    assert {column["name"] for column in columns} <= {cell for grid in tables for cell in grid.heading}


def test_many_beliefs_get_small_plots_and_few_large_ones(tmp_path):
    report = outlined(tmp_path, variables=variables(**{f"x{n}": f"pert(1, 2, {n + 3})" for n in range(30)}))
    entries = [entry for block in report.blocks if isinstance(block, block_types.Entries) for entry in block.entries]
    assert len({svg_bytes(entry.sketch) for entry in entries}) == 30
    assert sum(isinstance(block, block_types.Picture) for block in report.blocks) <= 12


def test_a_small_plot_has_the_shape_of_its_belief():
    plot = distribution_thumbnail(fixed_distribution("triangle(0, 10, 50)"), "")
    heights = (np.array(Image.open(io.BytesIO(artwork_bytes(plot, "png", 300))).convert("L"))[:140] < 250).sum(axis=0)
    assert heights.argmax() / len(heights) == pytest.approx(0.21, abs=0.04)
    # sqrt(0.025 * 50 * 10) and 50 - sqrt(0.025 * 50 * 40)
    assert plot.description.endswith("3.5 and 43")


@pytest.mark.parametrize("suffix", FORMATS)
def test_awkward_models_and_texts_are_written_whole(tmp_path, suffix):
    essay = " ".join(f"word{number}" for number in range(1500))
    odd = variables(
        wild="pareto(1, 0.8)",
        fixed="pert(2, 2, 2)",
        tiny="normal(1e-9, 1e-11)",
        date="uniform(31 BCE, 14 CE)",
        happens="wild > 3",
        counted="poisson(wild ^ 0.1)",
        both="t.size * year * uniform(1, 2)",
        names="t.name",
    )
    odd[0] |= {"rationale": essay, "label": "bell\a " + "x" * 300, "output": True}
    odd[4]["output"] = odd[6]["output"] = True
    columns = [{"name": "name", "type": "text"}, {"name": "size"}]
    out = written(
        tmp_path,
        suffix,
        title="t" * 300,
        variables=odd,
        axes=[{"name": "year", "from": 1, "to": 3}],
        tables=[
            {"name": "t", "columns": columns, "rows": [[essay.replace("word", "cell"), 1], ["洛安", 2]]},
            {"name": "empty", "columns": columns},
        ],
    )
    found = text_of(out)
    assert len(set(re.findall(r"(?:word|cell)\d+", found))) >= 2990
    assert (drawable("洛安") if suffix == "pdf" else "洛安") in found
    assert "gobythemedian" in found


def test_a_belief_that_is_sound_only_under_the_observations_is_still_reported(tmp_path):
    model = variables(size="normal(1, 1)", count="poisson(size)", y="count * 2")
    model[1]["published"] = [{"by": "A scholar", "value": "2"}]
    found = text_of(written(tmp_path, "html", variables=model, observations=[{"formula": "size > 0"}]))
    assert "poisson(size)" in found and "Afigurecouldnotbedrawn" in found


@pytest.mark.parametrize("example", examples(), ids=lambda example: example.path.stem)
def test_every_example_has_a_complete_report(example):
    document = load(example.path)
    report = compose(replace(document, settings=replace(document.settings, draws=4000)), Simulator(), TaskContext())
    said = [words.text for block in report.blocks if isinstance(block, block_types.Paragraph) for words in block.parts]
    assert [text for text in said if "could not" in text] == []
    assert any(isinstance(block, block_types.Picture) for block in report.blocks)


def test_a_beliefs_small_plot_names_the_same_interval_as_the_table(tmp_path):
    report = outlined(tmp_path, variables=variables(ration="uniform(150, 250)", need="ration * 2"))
    row = next(row for grid in grids(report).values() for row in grid.rows if row[0] == "ration")
    plot = next(block for block in report.blocks if isinstance(block, block_types.Entries)).entries[0].sketch
    assert re.findall(r"\d+", plot.description) == re.findall(r"\d+", row[-1])


def test_word_keeps_a_tables_note_on_the_page_of_its_last_row(tmp_path):
    path = written(tmp_path, "docx", variables=variables(a="uniform(0, 1)", y="a * 2"))
    assert docx.Document(path).tables[-1].rows[-1].cells[0].paragraphs[0].paragraph_format.keep_with_next
