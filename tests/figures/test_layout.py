from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from histprob_desktop.figures.annotation_placement import spaced_centres
from histprob_desktop.figures.chart_spec import Bars, Chart, Curve, EstimateMarker, Handle, Mark, PointLabel, Scale
from histprob_desktop.figures.layout import lay_out_chart
from histprob_desktop.figures.palette import GREY, LIGHT
from histprob_desktop.figures.primitives import FontMetrics, Markers, Polyline, Rect, Rectangles, TextLine

LETTERING = FontMetrics(12, lambda text, bold: 7.0 * len(text))
SHARES = st.floats(-0.2, 1.2)


def shapes(drawing, kind):
    return [shape for shape in drawing.shapes if isinstance(shape, kind)]


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.lists(SHARES, max_size=5), st.lists(SHARES, max_size=5), st.integers(330, 900), st.integers(1, 30))
def test_labels_neither_collide_nor_leave_the_page(marks, estimates, width, repeats):
    long = "Wörter " * repeats
    layers = [Mark(1e9 * at, f"Mark {n}\n12 million") for n, at in enumerate(marks)]
    layers += [EstimateMarker(f"{n} {long}", 1e9 * at) for n, at in enumerate(estimates)]
    layers += [PointLabel(1e9 * at, 0.5, "text") for at in marks]
    layers += [Handle(f"h{n}", 1e9 * at, 0.5, "handle") for n, at in enumerate(estimates)]
    layers += [Curve([0, 1e9], [0, 1], name=f"{n} {long}") for n in range(2)]
    chart = Chart(Scale(0, 1e9, long), Scale(0, 1, long, unit="%"), layers, title=long, note=long)
    words = shapes(lay_out_chart(chart, width, 520, LETTERING, LIGHT), TextLine)
    rects = [Rect(r.left + 0.1, r.top + 0.1, r.right - 0.1, r.bottom - 0.1) for r in (word.rect for word in words)]
    assert all(rect.left >= 0 and rect.top >= 0 and rect.right <= width and rect.bottom <= 520 for rect in rects)
    assert not [(a.text, b.text) for (a, r), (b, s) in combinations(zip(words, rects, strict=True), 2) if r.overlaps(s)]


def test_labels_with_room_stay_put_and_crowded_ones_share_the_move():
    centres = spaced_centres(np.array([20.0, 150, 150]), np.array([20.0, 40, 40]), 300)
    assert centres.tolist() == [20, 130, 170]


@pytest.mark.parametrize(("centre", "width"), [(1e-9, 1e-10), (5e9, 1e8), (1e6, 0.1)])
def test_bars_lie_in_the_same_place_whatever_the_size_of_the_values(centre, width):
    bars = Bars(centre - width, centre + width, 1.0)
    drawing = lay_out_chart(
        Chart(Scale(centre - 2 * width, centre + 2 * width), Scale(0, 2), [bars]), 600, 400, LETTERING, LIGHT
    )
    (block,), plot = shapes(drawing, Rectangles), drawing.plot
    assert block.left == pytest.approx(plot.left + plot.width / 4, abs=0.01)
    assert block.top == pytest.approx(plot.top + plot.height / 2)


def test_greyscale_tells_series_apart_by_dashes_and_hatching():
    layers = [layer for ink in range(4) for layer in (Curve([0, 1], [0, 1], ink=ink), Bars(0, 1, 1, ink=ink))]
    drawing = lay_out_chart(Chart(Scale(0, 1), Scale(0, 1), layers), 600, 400, LETTERING, GREY)
    assert len({line.dashes for line in shapes(drawing, Polyline) if line.clipped}) == 4
    assert len({block.hatch for block in shapes(drawing, Rectangles)}) == 4


def test_a_page_has_no_knobs():
    chart = Chart(Scale(0, 1), Scale(0, 1), [Handle("a", 0.5, 0.5), Mark(0.2, "kept", key="b")])
    drawing = lay_out_chart(chart, 600, 400, LETTERING, LIGHT, interactive=False)
    assert not shapes(drawing, Markers)
    assert "kept" in [word.text for word in shapes(drawing, TextLine)]


def test_the_label_of_a_wide_estimate_goes_under_it_whole():
    label = "A scholar's wide range: 24 million (15 to 33)"
    chart = Chart(Scale(0, 10), Scale(0, 1), [EstimateMarker(label, 5, 1, 9)])
    assert label in [word.text for word in shapes(lay_out_chart(chart, 600, 400, LETTERING, LIGHT), TextLine)]


def test_a_low_chart_on_screen_gives_up_its_marks_to_keep_its_plot():
    layers = [Bars(0, 1, 1, name="Interval"), Mark(0.5, "Mean\n0.5"), Mark(0.2, "dragged", key="threshold")]
    chart = Chart(Scale(0, 1, "Population"), Scale(0, 1), layers)
    low, high = (lay_out_chart(chart, 450, height, LETTERING, LIGHT) for height in (110, 300))
    assert low.plot.height > 3 * LETTERING.line
    assert {"Mean", "dragged"} & {word.text for word in shapes(low, TextLine)} == {"dragged"}
    assert "Mean" in [word.text for word in shapes(high, TextLine)]


def test_a_tick_at_the_very_end_keeps_its_label():
    drawing = lay_out_chart(Chart(Scale(4e5, 1.4e6), Scale(0, 1, hidden=True), []), 700, 400, LETTERING, LIGHT)
    assert {"0.4 million", "1.4 million"} <= {word.text for word in shapes(drawing, TextLine)}


def test_long_names_of_rows_wrap():
    names = [f"Share of the slaves who are freed as citizens in town {n}" for n in range(5)]
    drawing = lay_out_chart(Chart(Scale(0, 1, hidden=True), Scale.rows(names), []), 600, 400, LETTERING, LIGHT)
    assert " ".join(word.text for word in shapes(drawing, TextLine)) == " ".join(names)
