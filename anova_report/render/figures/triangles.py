"""Total, model and residual as the sides of a triangle, to scale, with the total as its base."""

import math
from collections.abc import Sequence

import numpy as np

from anova_report.explain.charts import Triangle, Triangles
from anova_report.render.figures.canvas import Box, Canvas, ChartArea, Floats, abreast
from anova_report.render.figures.diagram import Diagram, arc, left_of, length, square
from anova_report.render.figures.lettering import AXIS, NOTE, TITLE, longest_word, wrap
from anova_report.render.figures.placement import Labeller
from anova_report.render.palette import FAINT, GREY, INK, MUTED, WHITE, blend

# The most width and height of a triangle, and the width of its labels, by triangles in a row.
_SIZES = {1: (270.0, 110.0, 130.0), 2: (170.0, 90.0, 75.0), 3: (125.0, 80.0, 56.0)}
_GUTTER = 12.0
_SMALL = 45.0
# Triangles shrink by these steps until their labels fit beside them.
_SHRINKING = (1.0, 0.9, 0.8, 0.7, 0.6)


def draw(canvas: Canvas, chart: Triangles, area: ChartArea) -> None:
    """In a row, the titles are level with each other, and so are the bases."""
    columns = abreast(len(chart.triangles))
    width = (area.width - _GUTTER * (columns - 1)) / columns
    diagrams = _diagrams(chart.triangles, width, *_SIZES[2 if area.compact else columns])
    for start in range(0, len(diagrams), columns):
        row, top = diagrams[start : start + columns], canvas.used.bottom + 12
        titles = [wrap(one.title, TITLE, width) for one in chart.triangles[start : start + columns]]
        base = top + max(title.height for title in titles) + 5 - min(one.box.top for one in row)
        for column, (title, diagram) in enumerate(zip(titles, row, strict=True)):
            middle = column * (width + _GUTTER)
            diagram.draw(canvas, middle, base).write(
                title, middle, top + title.height / 2, "center"
            )


def _diagrams(
    triangles: Sequence[Triangle], width: float, widest: float, tallest: float, label_width: float
) -> list[Diagram]:
    """Each no wider than `width`, all on the largest scale that allows it."""
    extents = [Box.around(_corners(triangle)) for triangle in triangles]
    size = max((max(box.width / widest, box.height / tallest) for box in extents), default=0) or 1
    for shrink in _SHRINKING:
        # On the last try, labels have to make do with the room that there is.
        room = width if shrink == _SHRINKING[-1] else 2 * width
        diagrams = [_diagram(one, shrink / size, room, label_width) for one in triangles]
        if all(diagram.box.width <= width for diagram in diagrams):
            break
    return diagrams


def _corners(triangle: Triangle) -> Floats:
    """The start of the base, its end, and the apex where model meets residual."""
    total, model, residual = triangle.total, triangle.model, triangle.residual
    along = (total + (model - residual) * (model + residual) / total) / 2 if total > 0 else 0.0
    along = min(max(along, -model), model)
    rise = math.sqrt((model - along) * (model + along))
    return np.array([(0, 0), (total, 0), (along, -rise)], dtype=float)


def _diagram(triangle: Triangle, scale: float, room: float, label_width: float) -> Diagram:
    start, end, apex = corners = scale * _corners(triangle)
    middle = Box.around(corners).middle
    diagram = Diagram(Labeller(Box(middle - room / 2, apex[1] - 90, middle + room / 2, 60)))
    diagram.fill(corners, blend(FAINT, WHITE, 0.45))
    size = min(9.0, 0.55 * length(start - apex), 0.55 * length(end - apex))
    if size > 1.5:
        mark, reach = (square, 0.7 * size) if triangle.right_angled else (arc, size)
        diagram.line(mark(apex, start - apex, end - apex, reach), MUTED, 0.6)
    diagram.line([start, end], INK, 0.8)
    diagram.line([apex, end], GREY, 1.4, linestyle=(0, (4, 2)))
    diagram.line([start, apex], INK, 2.0)
    for corner in corners:
        diagram.dot(corner, 1.5, INK)
    _place_labels(diagram.labeller, triangle, corners, label_width)
    return diagram


def _place_labels(labeller: Labeller, triangle: Triangle, corners: Floats, width: float) -> None:
    start, end, apex = corners
    labeller.place(wrap(triangle.total_text, AXIS, 2.2 * width), (start + end) / 2, (0, 1))
    labels = []
    sides = (triangle.model_text, start, apex, -1.0), (triangle.residual_text, apex, end, 1.0)
    for text, first, last, side in sides:
        # A side too short to have a direction is labelled at its own end of the base.
        outwards = left_of(last - first) if length(last - first) > 2 else np.array([side, 0.0])
        block = wrap(text, AXIS, max(width, min(longest_word(text, AXIS), 1.5 * width)), 4)
        labels.append((block, first + np.outer([0.5, 0.35, 0.65], last - first), 2 * outwards))
    angle = wrap(triangle.angle_text, NOTE, 1.5 * width), apex, np.array([0.0, -1.0])
    # The angle has first choice, unless the triangle is so small that it would block the sides.
    labels.insert(0 if Box.around(corners).width > _SMALL else 2, angle)
    for label in labels:
        labeller.place(*label)
