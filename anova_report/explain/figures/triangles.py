"""Total, model and residual as the sides of a triangle, to scale, with the total as its base."""

import math

import numpy as np

from anova_report.explain.charts import Triangle, Triangles
from anova_report.explain.figures.angles import arc, left_of, length, square
from anova_report.explain.figures.lettering import AXIS, NOTE, TITLE, wrap
from anova_report.explain.figures.markers import markers
from anova_report.explain.figures.palette import FAINT, GREY, INK, MUTED, WHITE, blend
from anova_report.explain.figures.placement import Labeller
from anova_report.explain.figures.sheet import WIDTH, Box, Floats, Pen, Sheet, abreast

# The width of a cell, and the most width and height of the triangle in it, by cells in a row.
_SIZES = {
    1: (WIDTH, 270.0, 110.0),
    2: (WIDTH / 2 - 6, 150.0, 90.0),
    3: (WIDTH / 3 - 6, 112.0, 80.0),
}
_TOTAL = Pen(INK, 0.8)
_MODEL = Pen(INK, 2.0)
_RESIDUAL = Pen(GREY, 1.4, dashes=(4, 2))


def lay_out(chart: Triangles) -> Sheet:
    columns = abreast(len(chart.triangles))
    width, widest, tallest = _SIZES[columns]
    corners = [_corners(triangle) for triangle in chart.triangles]
    extents = [Box.around(points) for points in corners]
    size = max((max(box.width / widest, box.height / tallest) for box in extents), default=0)
    cells = [
        _draw_triangle(triangle, points / (size or 1), width)
        for triangle, points in zip(chart.triangles, corners, strict=True)
    ]
    sheet = Sheet()
    for start in range(0, len(cells), columns):
        row = slice(start, start + columns)
        _paste_row(sheet, chart.triangles[row], cells[row], width, WIDTH / columns)
    return sheet


def _corners(triangle: Triangle) -> Floats:
    """The start of the base, its end, and the apex where model meets residual."""
    total, model, residual = triangle.total, triangle.model, triangle.residual
    along = (total + (model - residual) * (model + residual) / total) / 2 if total > 0 else 0.0
    along = min(max(along, -model), model)
    rise = math.sqrt((model - along) * (model + along))
    return np.array([(0, 0), (total, 0), (along, -rise)], dtype=float)


def _paste_row(
    sheet: Sheet, triangles: tuple[Triangle, ...], cells: list[Sheet], width: float, stride: float
) -> None:
    """Titles are level with each other, and so are the bases."""
    top = sheet.box.bottom + 12
    titles = [wrap(triangle.title, TITLE, width) for triangle in triangles]
    base = top + max(title.height for title in titles) + 5 - min(cell.box.top for cell in cells)
    for column, (title, cell) in enumerate(zip(titles, cells, strict=True)):
        sheet.write(title, column * stride, top, "middle", "start")
        sheet.paste(cell, column * stride, base)


def _draw_triangle(triangle: Triangle, corners: Floats, width: float) -> Sheet:
    """Centred on x = 0, with its base on y = 0."""
    corners = corners - (Box.around(corners).centre[0], 0)
    start, end, apex = corners
    sheet = Sheet()
    labeller = Labeller(sheet, Box(-width / 2, apex[1] - 70, width / 2, 45))
    sheet.polygons([corners], Pen(fill=blend(FAINT, WHITE, 0.45)))
    _draw_angle(sheet, corners, triangle.right_angled)
    for side, pen in (([start, end], _TOTAL), ([apex, end], _RESIDUAL), ([start, apex], _MODEL)):
        sheet.lines([side], pen)
        labeller.avoid_line(side, 40)
    sheet.polygons(markers(corners, 1.5), Pen(fill=INK))

    labeller.write(wrap(triangle.total_text, AXIS, width), (start + end) / 2, (0, 1))
    sides = [(triangle.model_text, start, apex), (triangle.residual_text, apex, end)]
    # The shorter side has fewer places for its label, so it chooses first.
    for text, one, other in sorted(sides, key=lambda side: length(side[2] - side[1])):
        middle, outwards = (one + other) / 2, left_of(other - one)
        room = width / 2 - math.copysign(1, outwards[0]) * middle[0] - 6
        block = wrap(text, AXIS, min(max(room, 46), 130), 4)
        labeller.write(block, middle, outwards)
    labeller.write(wrap(triangle.angle_text, NOTE, 0.6 * width), apex, (0, -1))
    return sheet


def _draw_angle(sheet: Sheet, corners: Floats, right_angled: bool) -> None:
    start, end, apex = corners
    size = min(9.0, 0.55 * length(start - apex), 0.55 * length(end - apex))
    if size > 1.5:
        mark = square if right_angled else arc
        reach = 0.7 * size if right_angled else size
        sheet.lines([mark(apex, start - apex, end - apex, reach)], Pen(MUTED, 0.6))
