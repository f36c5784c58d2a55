import io
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader
from PySide6.QtGui import QFontDatabase

from histprob_desktop.document.model import Document, Figure, Variable
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.chart_spec import Bars, Box, Chart, Curve, Scale
from histprob_desktop.figures.figure_options import customised
from histprob_desktop.figures.registry import chart_for
from histprob_desktop.io.figure_files import figure_bytes, sized_for, write_figure
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

SVG = "{http://www.w3.org/2000/svg}"


def staircase(centre=0.0, step=1.0):
    edges = centre + step * np.arange(-2, 3)
    return Chart(Scale(edges[0], edges[-1]), Scale(0, 4), [Bars(edges[:-1], edges[1:], [1, 2, 3, 4])])


def picture(chart, figure):
    return Image.open(io.BytesIO(figure_bytes(chart, figure, "png")))


@pytest.mark.parametrize(("centre", "step"), [(1e-9, 1e-10), (5e9, 1e8), (1e6, 0.1)])
def test_bars_have_the_right_heights_in_the_pixels(centre, step):
    pixels = np.asarray(picture(staircase(centre, step), Figure(dpi=100)).convert("RGB"))
    heights = np.all(pixels == (0x00, 0x72, 0xB2), axis=2).sum(axis=0)
    quarters = [np.median(part) for part in np.array_split(heights[heights > 0], 4)]
    assert np.array(quarters) / quarters[-1] == pytest.approx([0.25, 0.5, 0.75, 1], abs=0.01)


def test_size_and_resolution_are_as_stated():
    figure = Figure(width_cm=12.7, height_cm=5.08, dpi=200)
    image = picture(staircase(), figure)
    assert image.size == (1000, 400)
    assert image.info["dpi"] == pytest.approx((200, 200), abs=0.1)
    assert ElementTree.fromstring(figure_bytes(staircase(), figure, "svg")).get("width") == "127mm"
    assert PdfReader(io.BytesIO(figure_bytes(staircase(), figure, "pdf"))).pages[0].mediabox == [0, 0, 360, 144]
    assert b"%%BoundingBox: 0 0 360 144\n" in figure_bytes(staircase(), figure, "eps")
    tiff = Image.open(io.BytesIO(figure_bytes(staircase(), figure, "tif")))
    assert (tiff.format, tiff.mode, tiff.info["compression"]) == ("TIFF", "RGB", "tiff_lzw")
    assert tiff.info["dpi"] == pytest.approx((200, 200), abs=0.1)
    assert np.array_equal(tiff, image.convert("RGB"))


def test_vector_files_hold_no_pictures_and_are_repeatable():
    svg, pdf = (figure_bytes(staircase(), Figure(), format) for format in ("svg", "pdf"))
    assert b"<image" not in svg
    assert b"/Subtype /Image" not in pdf
    assert b"/FontFile2" in pdf
    assert (svg, pdf) == tuple(figure_bytes(staircase(), Figure(), format) for format in ("svg", "pdf"))


@pytest.mark.parametrize("text", ["$x$", "<i>x</i>", "R&D", "=1+1", "Ἀθῆναι à Łódź", r"$\frac{$"])
def test_text_stays_text(text):
    chart = Chart(Scale(0, 1), Scale(0, 1), [Curve([0, 1], [0, 1], name=text), Box(0.5, 0.5, 0.5, 0.2, text)])
    figure = Figure(title=text, x_label=text, y_label=text, caption=f"{text}\x00")
    root = ElementTree.fromstring(figure_bytes(customised(chart, figure), figure, "svg"))
    assert [element.text for element in root.iter(f"{SVG}text")].count(text) == 5


def test_greyscale_has_no_colour():
    pixels = np.asarray(picture(staircase(), Figure(dpi=60, greyscale=True)).convert("RGB"))
    assert np.ptp(pixels, axis=2).max() == 0
    assert pixels.min() < 100


def test_greyscale_gives_each_series_a_look_of_its_own_in_every_format():
    charts = [Chart(Scale(0, 1), Scale(0, 1), [Bars(0, 1, 1, ink=ink, opacity=0.5)]) for ink in range(7)]
    figure = Figure(dpi=100, width_cm=4, height_cm=3, greyscale=True)
    for format in ("png", "svg", "pdf", "eps"):
        assert len({figure_bytes(chart, figure, format) for chart in charts}) == len(charts)


@pytest.mark.parametrize(
    ("name", "figure", "words"),
    [
        ("a.jpg", Figure(), "SVG, PDF, EPS, PNG or TIFF"),
        ("a.pdf", Figure(font_size=400), "font size"),
        ("a.png", Figure(width_cm=0), "width and height"),
        ("a.png", Figure(dpi=0), "resolution"),
        ("a.png", Figure(width_cm=100, height_cm=100, dpi=2400), "too large"),
        ("missing/a.svg", Figure(), "could not be saved"),
    ],
)
def test_refusals_leave_no_file(tmp_path, name, figure, words):
    with pytest.raises(UserError, match=words):
        write_figure(staircase(), figure, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_default_height_grows_with_the_rows():
    chart = Chart(Scale(0, 1), Scale.rows(["row"] * 30), [])
    assert sized_for(chart, Figure()).height_cm > 15
    assert sized_for(chart, Figure(height_cm=7)).height_cm == 7


def test_no_display_is_needed_and_qt_is_loaded_only_to_draw(tmp_path):
    script = """
import sys
from histprob_desktop.document.model import Figure
from histprob_desktop.io.figure_files import write_figure
from histprob_desktop.figures.chart_spec import Chart, Scale
assert "PySide6" not in sys.modules
write_figure(Chart(Scale(0, 1), Scale(0, 1), []), Figure(), sys.argv[1])
"""
    environment = os.environ | {"QT_QPA_PLATFORM": "xcb", "DISPLAY": ""} if sys.platform == "linux" else None
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.PDF"], check=True, env=environment)
    assert (tmp_path / "a.PDF").read_bytes().startswith(b"%PDF")


def uniform_chart(formula="uniform(0, 100)", **settings):
    figure = Figure(targets=("x",), **settings)
    return chart_for(figure, Document(variables=(Variable("x", formula),)), Simulator(), TaskContext())


def test_a_typed_range_is_binned_afresh_and_the_note_says_what_it_cuts_off():
    chart = uniform_chart(x_from="0", x_to="60", y_to="5%")
    assert (chart.x.low, chart.x.high, chart.y.low, chart.y.high) == (0, 60, 0, 0.05)
    assert sum(chart.layers[0].value) == pytest.approx(0.6, abs=0.001)
    assert chart.note.startswith("Not shown: 40% of scenarios lie further right")
    assert not uniform_chart(x_to="60", notes=False).note
    assert uniform_chart("integers(1, 10)", x_to="7.5").note.startswith("Not shown: 30%")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"x_from": "lots"}, "cannot end at “lots”"),
        ({"x_from": "70", "x_to": "20"}, "from 70 to 20"),
        ({"x_from": "0", "options": {"log": True}}, "log scale"),
    ],
)
def test_a_range_that_cannot_be_drawn_is_explained(settings, words):
    with pytest.raises(UserError, match=words):
        uniform_chart(**settings)


def test_the_font_and_its_size_are_as_stated(qapp):
    family = next(name for name in QFontDatabase.families() if "Serif" in name or "Times" in name)
    figure = Figure(font=family, font_size=12, width_cm=12.7)
    root = ElementTree.fromstring(figure_bytes(staircase(), figure, "svg"))
    points_per_unit = 360 / float(root.get("viewBox").split()[2])
    assert {float(text.get("font-size")) * points_per_unit for text in root.iter(f"{SVG}text")} == {12}
    assert root[-1].get("font-family").startswith(f"'{family}'")


def test_a_letter_is_drawn_from_any_font_that_has_it_and_otherwise_named(qapp):
    def text(title):
        content = figure_bytes(customised(staircase(), Figure(title=title)), Figure(), "pdf")
        return PdfReader(io.BytesIO(content)).pages[0].extract_text()

    assert "[U+10FFFD]" in text("\U0010fffd")
    assert set("שקל") <= set(text("שקל"))
    installed = QFontDatabase.families(QFontDatabase.WritingSystem.SimplifiedChinese)
    assert ("安" if installed else "[U+5B89]") in text("安")


@pytest.mark.skipif(not shutil.which("gs"), reason="needs Ghostscript")
@pytest.mark.parametrize("greyscale", [False, True])
def test_eps_looks_like_the_png_though_it_has_no_transparency(greyscale):
    chart, figure = uniform_chart("normal(0, 1)"), Figure(dpi=144, width_cm=12.7, height_cm=7.62, greyscale=greyscale)
    eps = Image.open(io.BytesIO(figure_bytes(chart, figure, "eps")))
    eps.load(scale=8)
    drawn = (
        np.asarray(each.convert("RGB").resize((72, 43), Image.BOX), float) for each in (eps, picture(chart, figure))
    )
    assert np.percentile(abs(np.subtract(*drawn)), 90) < 6
