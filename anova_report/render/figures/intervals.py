"""A dot and a whisker a row, with the numbers beside them."""

import numpy as np

from anova_report.explain.charts import Intervals
from anova_report.render.figures.canvas import Canvas, ChartArea, Floats, Plot
from anova_report.render.figures.frame import Ruler
from anova_report.render.figures.lettering import NOTE, SMALL, wrap
from anova_report.render.figures.rows import LabelledRows, key_colour
from anova_report.render.figures.ticks import limits
from anova_report.render.palette import MUTED, WHITE, blend, colour, darkened

_GUTTER = 10.0
_HOLLOW = {"marker": "o", "markerfacecolor": WHITE, "markeredgewidth": 0.9}


def interval_rows(chart: Intervals, area: ChartArea) -> LabelledRows:
    pitch = 15 if len(chart.rows) <= 12 else 11.5
    pitch += 9 * any(row.points for row in chart.rows) + 8 * _has_texts_above(chart, area)
    return LabelledRows.fitted(area, [row.label for row in chart.rows], pitch, chart.legend)


def _has_texts_above(chart: Intervals, area: ChartArea) -> bool:
    """In a narrow area, a column of numbers would leave no room for the plot."""
    widest = max((SMALL.width(row.text) for row in chart.rows), default=0.0)
    return area.compact and len(chart.rows) <= 12 and 0.12 < widest / area.width < 0.45


def draw(canvas: Canvas, chart: Intervals, area: ChartArea) -> None:
    rows = interval_rows(chart, area)
    table = [(row.estimate, row.low, row.high, row.before) for row in chart.rows]
    values = np.array(table, dtype=float).reshape(-1, 4)
    reference = [] if chart.reference is None else [chart.reference]
    ruler = Ruler(limits(values, reference, *(row.points for row in chart.rows)), chart.axis)
    values = values.clip(*ruler.limits)
    above, lines = _has_texts_above(chart, area), max(1, int(rows.pitch // SMALL.leading))
    room = area.width - rows.left - (0 if above else area.width / 5 + _GUTTER)
    shown = list(zip(chart.rows, np.isfinite(values[:, 0]), rows.labels, strict=False))
    texts = [wrap(row.text if known else "", SMALL, room, lines) for row, known, _ in shown]
    column = 0 if above else max((text.width + _GUTTER for text in texts if text.lines), default=0)
    key = {"color": key_colour([row.colour for row in chart.rows]), "markersize": 4.6}
    plot = rows.plot(canvas, ruler, max(column, 2), key | _HOLLOW, key | {"marker": "o"})
    plot.axes.grid(bool(rows.labels), axis="x")
    for x in reference:
        plot.line([x, x], [plot.box.bottom, plot.box.top], MUTED, 0.7, dashes=(3, 2), zorder=1.8)

    levels = rows.centres[: len(values)] + 4 * above
    spread = min(0.3 * (rows.pitch - 8 * above), 9) if any(r.points for r in chart.rows) else 0
    _draw_points(plot, chart, levels, spread)
    for index in dict.fromkeys(row.colour for row in chart.rows):
        own = np.array([row.colour == index for row in chart.rows]) & np.isfinite(values[:, 0])
        ink = darkened(colour(index), 0.22) if spread else colour(index)
        _draw_marks(plot, values[own], levels[own], ink, rows, 1.8 if spread else 1.2)
    for (row, known, _), text, x, y in zip(shown, texts, values[:, 0], levels, strict=False):
        if not known:
            note = wrap(row.text, NOTE, area.right - plot.box.left, lines)
            plot.write(note, plot.box.left, y - 4 * above, backing=1)
        elif above:
            half = text.width / 2
            middle = min(max(plot.at(x, y)[0], plot.box.left + half), area.right - half)
            plot.write(text, middle, y - max(spread + 6, 8), "center", backing=1)
        else:
            plot.write(text, area.right, y, "right")


def _draw_points(plot: Plot, chart: Intervals, levels: Floats, spread: float) -> None:
    jitter = np.random.default_rng(0)
    for row, y in zip(chart.rows, levels, strict=True):
        if count := len(row.points):
            size, opacity = (np.interp(count, [20, 300], ends) for ends in ([3, 2], [0.4, 0.2]))
            ys = y + jitter.uniform(-spread, spread, count)
            style = {"alpha": opacity, "rasterized": True, "zorder": 0}
            plot.dots(row.points, ys, colour(row.colour), float(size), **style)


def _draw_marks(
    plot: Plot, values: Floats, y: Floats, ink: str, rows: LabelledRows, weight: float
) -> None:
    estimate, low, high, before = values.T
    if not rows.labels:
        crowd = {"rasterized": True, "zorder": 0}
        plot.strokes(
            (low, high),
            (y, y),
            blend(ink, WHITE, 0.6),
            min(1.0, max(0.2, 0.6 * rows.pitch)),
            **crowd,
        )
        plot.dots(estimate, y, ink, min(3.2, max(1.4, rows.pitch)), **crowd)
        return
    plot.strokes((before, estimate), (y, y), blend(ink, WHITE, 0.45), 0.8, dashes=(0.9, 1.3))
    plot.strokes((low, high), (y, y), ink, weight)
    plot.dots(before, y, ink, 4.6, **_HOLLOW)
    plot.dots(estimate, y, ink, 4 + weight)
