"""Two predictors at their true angle, the fit in their plane, and its shadow on each."""

from dataclasses import replace

import numpy as np

from anova_report.explain.charts import PlaneChart
from anova_report.render.figures.canvas import Box, Canvas, ChartArea, Floats
from anova_report.render.figures.diagram import Diagram, arc, heading, left_of, length, square, unit
from anova_report.render.figures.lettering import AXIS, NOTE, TITLE, wrap
from anova_report.render.figures.placement import Labeller
from anova_report.render.palette import GREY, INK, MUTED, colour, darkened

_WIDEST_SHARE, _TALLEST = 0.56, 135.0
_LABEL_WIDTH = 96.0
# The predictors' arrows, against a fitted vector of length 1.
_REACH = 1.25
_ORIGIN = np.zeros(2)


def draw(canvas: Canvas, chart: PlaneChart, area: ChartArea) -> None:
    directions = heading([0, chart.angle]).T
    fitted = np.array(chart.fitted) * (1, -1)
    fitted = fitted / (length(fitted) or 1)
    feet = (directions @ fitted)[:, None] * directions
    extent = Box.around([_ORIGIN, fitted, *feet, *(_REACH * directions)])
    tallest = min(area.height or _TALLEST, _TALLEST)
    scale = 1 / max(extent.width / (_WIDEST_SHARE * area.width), extent.height / tallest)
    fitted, feet, tips = scale * fitted, scale * feet, scale * _REACH * directions

    left, top = scale * extent.middle - area.width / 2, scale * extent.top - 80
    diagram = Diagram(Labeller(Box(left, top, left + area.width, scale * extent.bottom + 80)))
    for index, tip, foot in zip(chart.colours, tips, feet, strict=True):
        _draw_predictor(diagram, tip, foot, fitted, colour(index))
    bend = arc(_ORIGIN, directions[0], directions[1], 22)
    diagram.line(bend, MUTED, 0.5)
    _draw_arrow(diagram, fitted, INK, 1.3)
    diagram.dot(_ORIGIN, 1.8, INK)
    _place_labels(diagram.labeller, chart, tips, feet, fitted)
    angle = wrap(chart.angle_text, NOTE, _LABEL_WIDTH)
    diagram.labeller.place(angle, bend[len(bend) // 2], heading(chart.angle / 2))
    # With no axis of its own, it is centred on its neighbour's plot and axis together.
    above = max(0, area.height + 20 - diagram.box.height) / 2 if area.height else 0
    diagram.draw(canvas, area.left + area.width / 2, area.top + above - diagram.box.top)


def _draw_arrow(diagram: Diagram, tip: Floats, ink: str, width: float) -> None:
    if length(tip) > 0:
        diagram.line([_ORIGIN, tip - 4 * unit(tip)], ink, width)
        back, wing = tip - 6.5 * unit(tip), 2.3 * left_of(tip)
        diagram.fill([tip, back + wing, back - wing], ink)
        diagram.labeller.avoid_points([tip, back + wing, back - wing], 30)


def _draw_predictor(diagram: Diagram, tip: Floats, foot: Floats, fitted: Floats, ink: str) -> None:
    """Its arrow, its thick stretch up to the foot of the fit, and the perpendicular from there."""
    diagram.line([fitted, foot], GREY, 0.7, linestyle=(0, (2.5, 2)))
    if min(length(fitted - foot), length(foot)) > 8:
        diagram.line(square(foot, -foot, fitted - foot, 5), MUTED, 0.5)
    _draw_arrow(diagram, tip, ink, 0.8)
    diagram.line([_ORIGIN, foot], ink, 3)
    diagram.dot(foot, 2.6, ink)


def _place_labels(
    labeller: Labeller, chart: PlaneChart, tips: Floats, feet: Floats, fitted: Floats
) -> None:
    inks = [darkened(colour(index)) for index in chart.colours]
    for text, tip, ink in zip(chart.labels, tips, inks, strict=True):
        labeller.place(wrap(text, replace(TITLE, colour=ink), _LABEL_WIDTH, 4), tip, unit(tip))
    outsides = -left_of(tips[0]), left_of(tips[1])
    for text, foot, ink, outside in zip(chart.projection_labels, feet, inks, outsides, strict=True):
        stops = np.outer([1, 0.6, 0.3], foot)
        away = unit(foot - fitted) if length(foot - fitted) > 12 else outside
        labeller.place(wrap(text, replace(AXIS, colour=ink), 1.3 * _LABEL_WIDTH, 4), stops, away)
    stops = np.outer([1, 0.6, 0.35], fitted)
    labeller.place(wrap(chart.fitted_label, AXIS, _LABEL_WIDTH, 4), stops, 3 * unit(fitted))
