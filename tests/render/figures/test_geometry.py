"""What is drawn stands at its values, on axes that a user can read them from."""

import math

import numpy as np
import pytest
from matplotlib.colors import to_hex

from anova_report.explain.charts import (
    Bar,
    Bars,
    Line,
    Panel,
    ProfileChart,
    Scatter,
    Segment,
    Triangles,
)
from anova_report.render.palette import INK, MUTED, colour
from tests.render.figures import gallery
from tests.render.figures.gallery import GALLERY
from tests.render.figures.looking import figure, letters


def spans(axes):
    (bars,) = axes.collections
    return [tuple(bar.vertices[:2, 0]) for bar in bars.get_paths()]


def lines(axes, ink, marker="None"):
    own = (line for line in axes.lines if line.get_transform() is axes.transData)
    return [line for line in own if (line.get_color(), line.get_marker()) == (ink, marker)]


def shapes(axes, wanted):
    """In points, with y up."""
    return [axes.transData.transform(s.get_xy()) / 2 for s in axes.patches if wanted(s)]


def degrees_between(one, other):
    return math.degrees(math.acos(one @ other / np.linalg.norm(one) / np.linalg.norm(other)))


def test_each_step_starts_where_the_last_ended_and_a_total_stands_on_zero():
    expected = [(0, 13.3), (13.3, 21.4), (21.4, 15.2), (0, 15.2)]
    np.testing.assert_allclose(spans(figure(GALLERY["waterfall"]).axes[0]), expected)


def test_segments_stack_from_zero_on_their_own_side():
    assert spans(figure(GALLERY["bars below zero"]).axes[0]) == [(0, 3), (0, -1), (3, 5), (0, -2)]


def test_a_segment_is_labelled_only_if_the_label_fits():
    segments = (Segment(99, 0, label="large"), Segment(1, 0, True, "slight"))
    shown = letters(figure(Bars((Bar("x", segments, ""),), "")))
    assert "large" in shown
    assert "…" not in shown and "slight" not in shown


def test_whiskers_and_dots_stand_at_their_values():
    chart = GALLERY["intervals"]
    (axes,) = figure(chart).axes
    whiskers = lines(axes, colour(0))[0].get_xdata().reshape(-1, 3)[:, :2]
    np.testing.assert_allclose(whiskers, [(row.low, row.high) for row in chart.rows])
    dots = lines(axes, colour(0), "o")[-1].get_xdata()
    np.testing.assert_allclose(dots, [row.estimate for row in chart.rows])


def test_the_value_before_is_hollow_and_raw_points_keep_their_values():
    hollow, solid = lines(figure(gallery.adjusted(["x"])).axes[0], colour(0), "o")
    assert (hollow.get_markerfacecolor(), *hollow.get_xdata(), *solid.get_xdata()) == (
        "#ffffff",
        3.1,
        2,
    )
    chart = GALLERY["means"]
    clouds = lines(figure(chart).axes[0], colour(0), "o")
    assert [tuple(cloud.get_xdata()) for cloud in clouds] == [row.points for row in chart.rows]
    assert max(clouds[0].get_ydata()) < min(clouds[1].get_ydata())


def test_a_row_without_an_estimate_shows_only_its_text():
    drawn = figure(GALLERY["intervals with gaps"])
    assert not any(len(line.get_xdata()) for line in lines(drawn.axes[0], colour(0), "o"))
    assert lines(drawn.axes[0], colour(0)) == lines(drawn.axes[0], colour(1)) == []
    assert "cannotbeestimated" in letters(drawn)


def test_points_keep_their_values_and_colour_and_missing_ones_are_skipped():
    x, y = np.array([0, np.nan, 3, 10]), np.array([1, 2, 3, 2.0])
    (cloud,) = figure(Scatter((Panel("", "", "", 2, x, y),))).axes[0].collections
    assert cloud.get_offsets().tolist() == [[0, 1], [3, 3], [10, 2]]
    assert list(map(to_hex, cloud.get_facecolors())) == [colour(2)]


def test_a_missing_value_breaks_a_line_and_a_lone_point_is_marked():
    line = Line((0, 1, 2, 3, 4), (1, math.nan, 2, 2, 1))
    (drawn,) = figure(ProfileChart((line,), "x", "y", colour=0)).axes[0].lines
    np.testing.assert_array_equal(drawn.get_ydata(), line.y)
    assert drawn.get_markevery() == [0]


def test_a_pair_has_level_titles_and_axes():
    drawn = figure(GALLERY["bars and a fit"])
    left, right = (axes.get_position() for axes in drawn.axes)
    assert left.y0 == pytest.approx(right.y0)
    assert left.x1 < 0.5 < right.x0
    assert tuple(axes.get_title() for axes in drawn.axes) == GALLERY["bars and a fit"].titles
    assert drawn.get_figheight() == pytest.approx(2.3, abs=0.1)


@pytest.mark.parametrize("name", ["triangle", "triangles flat", "triangles of audit"])
def test_triangles_share_one_true_scale(name):
    corners = [shapes(axes, lambda _: True)[0][:3] for axes in figure(GALLERY[name]).axes]
    drawn = np.array([[math.dist(a, b), math.dist(a, c), math.dist(b, c)] for a, b, c in corners])
    given = np.array([(one.total, one.model, one.residual) for one in GALLERY[name].triangles])
    np.testing.assert_allclose(drawn / drawn[0, 0], given / given[0, 0], atol=1e-6)
    assert drawn.max() > 70


@pytest.mark.parametrize(("model", "squared"), [(4, True), (3.5, False)])
def test_only_a_right_angle_gets_a_square(model, squared):
    (axes,) = figure(Triangles((gallery.triangle("", 5, model, 3),))).axes
    (mark,) = shapes(axes, lambda shape: to_hex(shape.get_edgecolor()) == MUTED)
    assert (len(mark) == 3) == squared


@pytest.mark.parametrize("angle", [2, 64, 90, 170])
@pytest.mark.parametrize("fitted", [(3, 1), (-1, 2), (-2e-9, -3e-9), (1e12, -2e12)])
def test_the_plane_has_its_true_angle_and_square_projections(angle, fitted):
    (axes,) = figure(gallery.plane(angle, fitted)).axes
    origin = axes.transData.transform((0, 0)) / 2
    first, second, fit = (
        shapes(axes, lambda s, ink=ink: s.get_fill() and to_hex(s.get_fc()) == ink)[0][0] - origin
        for ink in (colour(0), colour(1), INK)
    )
    assert degrees_between(first, second) == pytest.approx(angle)
    assert second[1] > 0
    np.testing.assert_allclose(fit / np.linalg.norm(fit), np.divide(fitted, np.hypot(*fitted)))
    feet = [part[1] - origin for part in shapes(axes, lambda shape: shape.get_linewidth() == 3)]
    for direction, foot in zip((first, second), feet, strict=True):
        assert degrees_between(fit - foot, direction) == pytest.approx(90)
        assert np.linalg.det([direction, foot]) == pytest.approx(0, abs=1e-6)
