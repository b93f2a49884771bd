"""Lines to compare, each named at its right end."""

from typing import Any

import numpy as np

from anova_report.explain.charts import ProfileChart
from anova_report.render.figures.canvas import Canvas, ChartArea, Floats, Plot
from anova_report.render.figures.frame import Ruler, framed
from anova_report.render.figures.lettering import AXIS, SMALL, TextBlock, wrap
from anova_report.render.figures.placement import spread
from anova_report.render.figures.scatter import draw_band, x_values, y_values
from anova_report.render.figures.ticks import limits
from anova_report.render.palette import GREY, WHITE, colour, with_lightness

# From the plot to the names, with room for the lines that lead there.
_LEAD = 20.0
_MOST_MARKERS = 30
# The most text in a name, in points, however many lines that takes.
_NAME_LENGTH = 345.0
# Shapes, and the sizes at which they look equally heavy.
_MARKERS = (("o", 4.4), ("s", 3.9), ("^", 4.8), ("D", 3.7))


def draw(canvas: Canvas, chart: ProfileChart, area: ChartArea) -> None:
    style, room = SMALL if area.compact else AXIS, area.width / 4
    names = [wrap(line.label, style, room, round(_NAME_LENGTH / room)) for line in chart.lines]
    height = max(area.height or 140.0, sum(name.height + 2 for name in names))
    spare = max((name.width + _LEAD for name in names if name.lines), default=4)
    count = len(chart.categories)
    width = min(area.width, 45 + spare + (max(220, 80 * count) if count else 310))
    x = (-0.5, count - 0.5) if count else limits(x_values(chart.lines), margin=0.02)
    across = Ruler(x, chart.x_axis, categories=chart.categories)
    up = Ruler(limits(y_values(chart.lines)), chart.y_axis)
    plot = framed(canvas, area._replace(width=width, height=height), across, up, (0, spare))
    plot.axes.grid(axis="y")
    ends = {number: _draw_line(plot, chart, number) for number in range(len(names))}
    named = {n: end[0] for n, end in ends.items() if len(end) and names[n].lines}
    _draw_names(plot, chart, names, named)


def _pen(chart: ProfileChart, number: int) -> dict[str, Any]:
    """Lines with no colour of their own run from dark to light, which also works in grey."""
    own, count = chart.lines[number].colour, len(chart.lines)
    shade = colour(chart.colour if own is None else own)
    if own is None and count > 1:
        shade = with_lightness(shade, 0.2 + 0.42 * number / (count - 1))
    marker, size = _MARKERS[number % len(_MARKERS)]
    fill = shade if number < len(_MARKERS) else WHITE
    return {"color": shade, "marker": marker, "markersize": size, "mfc": fill, "mew": 0.8}


def _draw_line(plot: Plot, chart: ProfileChart, number: int) -> Floats:
    """Returns the line's last point, or no points."""
    line, count, pen = chart.lines[number], len(chart.lines), _pen(chart, number)
    x, y = np.array(line.x, dtype=float), np.array(line.y, dtype=float)
    if not chart.categories:
        draw_band(plot, line, pen["color"], 0.16 if count <= 3 else 0.08)
    elif any(len(other.low) for other in chart.lines):
        # Moved a little to the side, so that whiskers at one category do not hide each other.
        x += min(5 * len(chart.categories) / plot.box.width, 0.6 / count) * (
            number - (count - 1) / 2
        )
        if len(line.low) and len(line.high):
            low, high = np.clip([line.low, line.high], *plot.axes.get_ylim())
            plot.strokes((x, x), (low, high), pen["color"], 0.7)
    marked = known = np.isfinite(x + y)
    last = np.flatnonzero(known)[-1:]
    if not 0 < len(chart.categories) <= _MOST_MARKERS:
        # A point between two gaps would not show as a line.
        padded = np.pad(known, 1)
        marked = known & ~padded[:-2] & ~padded[2:]
        marked[last] |= count > 1
    plot.axes.plot(x, y, lw=1.3, markevery=list(np.flatnonzero(marked)), **pen)
    return plot.at(x[last], y[last])


def _draw_names(
    plot: Plot, chart: ProfileChart, names: list[TextBlock], ends: dict[int, Floats]
) -> None:
    """Beside the lines' ends, or if those crowd, in a column with leaders and markers."""
    if not ends:
        return
    (xs, ys), right = np.transpose(list(ends.values())), plot.box.right
    places = spread(list(ys), [names[n].height + 2 for n in ends], plot.box.top, plot.box.bottom)
    crowded = (abs(places - ys) > 4).any() or np.ptp(xs) > 20
    for number, x, y, place in zip(ends, xs, ys, places, strict=True):
        if crowded:
            leader = [(min(x + 4, right), y), (right, y), (right + _LEAD - 11, place)]
            plot.decorate(leader, color=GREY, linewidth=0.5, dashes=(0.8, 1.4))
            plot.decorate((right + _LEAD - 6.5, place), **_pen(chart, number))
        plot.write(names[number], right + _LEAD if crowded else xs.max() + 7, place, backing=1)
