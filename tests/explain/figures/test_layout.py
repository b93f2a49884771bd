"""Nothing is cut off and nothing overlaps."""

import io
from itertools import combinations, pairwise

import numpy as np
import PIL.Image
import pytest

from anova_report.explain.charts import Intervals, Profiles, Scatter, Shares, Triangles, Waterfall
from anova_report.explain.figures.drawing import canvas, draw, lay_out
from anova_report.explain.figures.sheet import NARROW
from tests.explain.figures import gallery
from tests.explain.figures.gallery import GALLERY


def overlaps(sheet):
    boxes = [(text.content, text.box) for text in sheet.texts]
    return [
        (first, second)
        for (first, one), (second, other) in combinations(boxes, 2)
        if min(one.right, other.right) > max(one.left, other.left)
        and min(one.bottom, other.bottom) > max(one.top, other.top)
    ]


def struck_through(sheet):
    strokes = [part for shape in sheet.shapes if shape.pen.stroke for part in shape.parts]
    segments = (segment for part in strokes for segment in pairwise(part))
    ink = np.concatenate([np.linspace(start, end, 100) for start, end in segments])
    boxes = {text: text.box.padded(-0.5) for text in sheet.texts}
    return [
        text.content
        for text, box in boxes.items()
        if ((ink > box[:2]) & (ink < box[2:])).all(1).any()
    ]


def check_fits(chart):
    sheet = lay_out(chart)
    assert overlaps(sheet) == []
    assert canvas(sheet).width <= 6.5 * 72
    assert canvas(sheet).height <= 8 * 72
    assert all(8 <= text.style.size <= 9 for text in sheet.texts)
    return sheet


def letters(sheet):
    return "".join(text.content for text in sheet.texts).replace(" ", "")


def check_says(sheet, texts):
    assert [text for text in texts if text.replace(" ", "") not in letters(sheet)] == []


@pytest.mark.parametrize("name", GALLERY)
def test_fits_the_page_with_no_text_on_other_text(name):
    check_fits(GALLERY[name])


@pytest.mark.parametrize("name", GALLERY)
def test_fits_a_phone_with_no_text_on_other_text(name):
    sheet = lay_out(GALLERY[name], NARROW)
    assert overlaps(sheet) == []
    assert canvas(sheet).width <= 3.5 * 72


@pytest.mark.parametrize("name", GALLERY)
def test_no_ink_reaches_the_edge_of_the_picture(name):
    image = draw(GALLERY[name], "png")
    picture = PIL.Image.open(io.BytesIO(image.data))
    pixels = np.asarray(picture.convert("L"))
    assert pixels.min() < 100
    assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 255
    assert picture.width / picture.info["dpi"][0] == pytest.approx(image.width, abs=0.01)
    assert picture.height / picture.info["dpi"][1] == pytest.approx(image.height, abs=0.01)


@pytest.mark.parametrize("count", [1, 5, 6, 12, 25, 40, 60])
def test_every_row_keeps_its_whole_label(count):
    labels = gallery.long_labels(count)
    for chart in (
        gallery.shares(labels, [(3, 1)] * count),
        gallery.waterfall(labels, [1.0] * count),
        gallery.intervals(labels),
    ):
        check_says(check_fits(chart), labels)


def test_a_crowd_of_rows_has_no_labels_and_a_small_file():
    chart = GALLERY["intervals of 1500"]
    assert "Household" not in letters(lay_out(chart))
    assert len(draw(chart, "svg").data) < 60_000


@pytest.mark.parametrize("angle", [0, 2, 30, 64, 90, 130, 170, 180])
def test_a_plane_is_fully_labelled_wherever_the_fit_lies(angle):
    for bearing in np.radians(np.arange(1, 360, 45)):
        fitted = (np.cos(bearing), np.sin(bearing))
        chart = gallery.plane(angle, fitted, tuple(gallery.long_labels(2)))
        texts = (*chart.labels, *chart.projection_labels, chart.fitted_label, chart.angle_text)
        sheet = check_fits(chart)
        check_says(sheet, texts)
        assert struck_through(sheet) == []


@pytest.mark.parametrize("name", [name for name in GALLERY if name.startswith("triangle")])
def test_every_side_and_angle_is_labelled(name):
    sheet = lay_out(GALLERY[name])
    assert struck_through(sheet) == []
    for one in GALLERY[name].triangles:
        check_says(sheet, (one.total_text, one.model_text, one.residual_text, one.angle_text))


def test_marks_that_crowd_are_all_named():
    panel = gallery.crowded_panel()
    sheet = check_fits(Scatter((panel,) * 3))
    assert all(letters(sheet).count(mark.label.replace(" ", "")) == 3 for mark in panel.marks)


def test_lines_that_meet_are_named_in_the_order_of_their_ends():
    names = list("ABCDEFGH")
    sheet = check_fits(gallery.profiles(names, ["x", "y", "z"], gap=0.01))
    upwards = sorted((text for text in sheet.texts if text.content in names), key=lambda t: -t.y)
    assert [text.content for text in upwards] == names


@pytest.mark.parametrize("label", ["W" * 300, "母亲" * 60, "long words " * 40, ""])
def test_absurd_labels_still_fit(label):
    three = [label] * 3
    for chart in (
        gallery.shares(three, [(1, 2)] * 3),
        gallery.intervals([label] * 25),
        gallery.profiles([label] * 8, three),
        gallery.plane(170, (1, 1), (label, label)),
        Scatter((gallery.panel(0, 30, title=label, mark=label),) * 6),
        Triangles((gallery.right_triangle(0.5, label),) * 6),
    ):
        check_fits(chart)


@pytest.mark.parametrize(
    "chart",
    [
        Shares((), "x"),
        Waterfall((), "x"),
        Intervals((), "x"),
        Profiles((), "x", "y"),
        Scatter(()),
        Triangles(()),
    ],
)
def test_an_empty_chart_is_drawn(chart):
    assert draw(chart, "svg").data.endswith(b"</svg>")
