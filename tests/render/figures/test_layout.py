"""Nothing is cut off and nothing overlaps."""

import io
import re
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import PIL.Image
import pytest

from anova_report.explain.charts import (
    Bar,
    Bars,
    IntervalRow,
    Intervals,
    Line,
    Mark,
    Panel,
    ProfileChart,
    Scatter,
    Segment,
    SideBySide,
    Triangles,
    Waterfall,
)
from anova_report.render.figures.canvas import NARROW, Box
from tests.render.figures import gallery
from tests.render.figures.gallery import GALLERY
from tests.render.figures.looking import check_fits, check_says, draw, figure, letters, text_boxes


def shift(element):
    moved = re.match(r"translate\((\S+) (\S+)\)", element.get("transform", ""))
    return np.array(moved.groups() if moved else (element.get("x"), element.get("y")), dtype=float)


def struck_through(drawn):
    boxes = text_boxes(drawn)
    strokes = [shape for axes in drawn.axes for shape in axes.patches if not shape.get_fill()]
    parts = (shape.axes.transData.transform(shape.get_xy()) for shape in strokes)
    ink = np.concatenate([np.linspace(*ends, 100) for part in parts for ends in pairwise(part)])
    return [text for text, box in boxes if box.count_contains(ink)]


@pytest.mark.parametrize("name", GALLERY)
def test_fits_the_page_with_no_text_on_other_text(name):
    check_fits(GALLERY[name])


@pytest.mark.parametrize("name", GALLERY)
def test_fits_a_phone_with_no_text_on_other_text(name):
    stacked = draw(GALLERY[name], "svg").stacked
    if stacked is None:
        check_fits(GALLERY[name], NARROW)
        return
    assert stacked.width <= 3.5
    above = 0
    for group in ElementTree.fromstring(stacked.data):
        places = [shift(text) + shift(group) for text in group if text.tag.endswith("text")]
        left, top, right, bottom = Box.around(places)
        assert 0 < left <= right < 72 * stacked.width
        assert above + 6 < top <= bottom < 72 * stacked.height
        above = bottom


@pytest.mark.parametrize("name", GALLERY)
def test_no_ink_reaches_the_edge_of_the_picture(name):
    image = draw(GALLERY[name], "png")
    picture = PIL.Image.open(io.BytesIO(image.data))
    pixels = np.asarray(picture.convert("L"))
    assert pixels.min() < 100
    assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 255
    assert picture.width / picture.info["dpi"][0] == pytest.approx(image.width, abs=0.01)
    assert picture.height / picture.info["dpi"][1] == pytest.approx(image.height, abs=0.01)


@pytest.mark.parametrize("count", [1, 5, 6, 25, 60])
def test_every_row_keeps_its_whole_label(count):
    labels = gallery.long_labels(count)
    for chart in (
        gallery.waterfall(labels, [1.0] * count),
        gallery.intervals(labels),
        gallery.bars(labels),
    ):
        check_says(check_fits(chart), labels)


def test_a_crowd_of_rows_has_no_labels_and_a_small_file():
    chart = GALLERY["intervals of 1500"]
    assert "Household" not in letters(figure(chart))
    assert len(draw(chart, "svg").data) < 60_000


@pytest.mark.parametrize("angle", [0, 2, 30, 64, 90, 130, 170, 180])
def test_a_plane_is_fully_labelled_wherever_the_fit_lies(angle):
    for bearing in np.radians(np.arange(1, 360, 72)):
        fitted = (np.cos(bearing), np.sin(bearing))
        chart = gallery.plane(angle, fitted, tuple(gallery.long_labels(2)))
        texts = (*chart.labels, *chart.projection_labels, chart.fitted_label, chart.angle_text)
        drawn = check_fits(chart)
        check_says(drawn, texts)
        assert struck_through(drawn) == []


@pytest.mark.parametrize("name", [name for name in GALLERY if name.startswith("triangle")])
def test_every_side_and_angle_is_labelled(name):
    drawn = figure(GALLERY[name])
    assert struck_through(drawn) == []
    for one in GALLERY[name].triangles:
        check_says(drawn, (one.total_text, one.model_text, one.residual_text, one.angle_text))


def test_marks_that_crowd_are_all_named():
    panel = gallery.crowded_panel()
    drawn = check_fits(Scatter((panel,) * 3))
    assert all(letters(drawn).count(mark.label.replace(" ", "")) == 3 for mark in panel.marks)


def test_lines_that_meet_are_named_in_the_order_of_their_ends():
    names = list("ABCDEFGH")
    drawn = check_fits(gallery.profiles(names, ["x", "y", "z"], gap=0.01))
    levels = {text: box.ymin for text, box in text_boxes(drawn)}
    assert sorted(names, key=levels.get) == names


@pytest.mark.parametrize("label", ["W" * 300, "母亲" * 60, "long words " * 40, ""])
def test_absurd_labels_still_fit(label):
    three = [label] * 3
    for chart in (
        gallery.bars(three),
        gallery.intervals([label] * 25),
        SideBySide((gallery.bars([label] * 25, (label, label)), gallery.means(three)), three[:2]),
        gallery.pair(gallery.named_points(three), gallery.profiles(three, three)),
        gallery.profiles([label] * 8, three),
        gallery.plane(170, (1, 1), (label, label)),
        Scatter((gallery.panel(0, 30, title=label, mark=label),) * 6),
        Triangles((gallery.right_triangle(0.5, label),) * 6),
    ):
        check_fits(chart)


@pytest.mark.parametrize(
    "chart",
    [
        Bars((), "x"),
        SideBySide((Bars((), "x"), Intervals((), "x")), ("", "")),
        Waterfall((), "x"),
        Intervals((), "x"),
        ProfileChart((), "x", "y"),
        Scatter(()),
        Triangles(()),
    ],
)
def test_an_empty_chart_is_drawn(chart):
    assert draw(chart, "svg").data.endswith(b"</svg>")


@pytest.mark.parametrize("odd", [np.nan, np.inf, -np.inf, 0.0, 1e300])
def test_values_that_are_missing_or_boundless_are_drawn(odd):
    line = Line((0, 1, 2), (1, odd, 2), "line", low=(0, odd, 1), high=(2, odd, odd))
    lines = (line, Line((), (), "empty"), Line((1,), (odd,), "lone"))
    values = np.array([odd, 1.0])
    for chart in (
        Bars((Bar("x", (Segment(odd, 0, label="own"), Segment(1, 0)), "text"),), "x"),
        Intervals((IntervalRow("x", 0, odd, odd, 1, "text", odd, (odd, 1.0)),), "x", 0),
        Scatter((Panel("", "x", "y", 0, values, values, lines, (Mark(odd, 1, "mark"),)),)),
        ProfileChart(lines, "x", "y"),
        ProfileChart(lines, "x", "y", ("a", "b", "c")),
    ):
        check_fits(chart)
        assert not re.search(rb"[ \"(-](nan|inf)", draw(chart, "svg").data)


@pytest.mark.parametrize("seed", range(8))
def test_any_two_charts_fit_side_by_side(seed):
    random = np.random.default_rng(seed)
    names = [*gallery.TERMS, *gallery.AWKWARD, *gallery.long_labels(3)]

    def some(most):
        return [str(name) for name in random.choice(names, random.integers(1, most + 1))]

    charts = [
        gallery.bars(some(25)),
        gallery.waterfall(steps := some(12), random.normal(size=len(steps))),
        gallery.fit(50),
        gallery.means(some(14), 20),
        gallery.adjusted(some(14)),
        gallery.intervals(some(6), 10.0 ** random.integers(-9, 12)),
        gallery.named_points(some(6)),
        gallery.profiles(some(5), [*some(7), "last"]),
        gallery.plane(random.integers(180), tuple(random.normal(size=2)), random.choice(names, 2)),
        Scatter((gallery.dated(10 ** random.uniform(0, 4)),)),
    ]
    for pair in random.permutation(10).reshape(5, 2):
        check_fits(gallery.pair(*(charts[each] for each in pair)))
