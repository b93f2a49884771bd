"""Panels of points, with lines and named points over them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from anova_report.explain.charts import Line, Panel, Scatter
from anova_report.render.figures.canvas import Box, Canvas, ChartArea, Floats, Plot, abreast
from anova_report.render.figures.diagram import heading
from anova_report.render.figures.frame import Ruler, framed
from anova_report.render.figures.lettering import SMALL, TITLE, wrap
from anova_report.render.figures.placement import Labeller
from anova_report.render.figures.ticks import limits
from anova_report.render.palette import INK, MUTED, colour, darkened

# The height of a plot, by panels in a row.
_HEIGHTS = {1: 150.0, 2: 125.0, 3: 104.0}
_WIDEST, _GUTTER = 330.0, 10.0
_RING = 2.8
# Enough points to tell the crowded places from the free ones.
_SAMPLE = 600


def draw(canvas: Canvas, chart: Scatter, area: ChartArea) -> None:
    columns = abreast(len(chart.panels))
    width = min((area.width - _GUTTER * (columns - 1)) / columns, _WIDEST)
    height, top = area.height or _HEIGHTS[2 if area.compact else columns], area.top
    for start in range(0, len(chart.panels), columns):
        row = chart.panels[start : start + columns]
        titles = [wrap(panel.title, TITLE, width) for panel in row]
        top += max((title.height + 5 for title in titles if title.lines), default=0)
        for column, (panel, title) in enumerate(zip(row, titles, strict=True)):
            own = ChartArea(area.left + column * (width + _GUTTER), top, width, height)
            plot = _draw_panel(canvas, panel, own)
            plot.entitle(title, min(plot.box.left, own.right - title.width), top - 5)
        top = canvas.used.bottom + 10


def x_values(lines: Sequence[Line]) -> list[float]:
    return [value for line in lines for value in line.x]


def y_values(lines: Sequence[Line]) -> list[float]:
    return [value for line in lines for value in (*line.y, *line.low, *line.high)]


def draw_band(plot: Plot, line: Line, fill: str, opacity: float) -> None:
    if len(line.low) and len(line.high):
        low, high = np.clip([line.low, line.high], *plot.axes.get_ylim())
        plot.axes.fill_between(line.x, low, high, facecolor=fill, alpha=opacity, linewidth=0)


def _draw_panel(canvas: Canvas, panel: Panel, area: ChartArea) -> Plot:
    x = limits(panel.x, x_values(panel.lines), [mark.x for mark in panel.marks])
    y = limits(panel.y, y_values(panel.lines), [mark.y for mark in panel.marks], margin=0.07)
    across, up = (
        Ruler(x, panel.x_axis, panel.dates, panel.categories, log=panel.logs[0]),
        Ruler(y, panel.y_axis, log=panel.logs[1]),
    )
    plot = framed(canvas, area, across, up, (0, 4))
    labeller = Labeller(plot.box._replace(left=plot.box.left + 2, right=area.right))
    _draw_points(plot, labeller, panel)
    for line in panel.lines:
        _draw_line(plot, labeller, line, colour(panel.colour))
    for text, point in _draw_rings(plot, labeller, panel):
        labeller.place(wrap(text, SMALL, 0.7 * labeller.bounds.width), point)
    labeller.write(plot, backing=0.75)
    return plot


def _draw_points(plot: Plot, labeller: Labeller, panel: Panel) -> None:
    """The more points there are, the smaller and fainter, so that density still shows."""
    shown = np.isfinite(panel.x) & np.isfinite(panel.y)
    x, y = panel.x[shown], panel.y[shown]
    if not len(x):
        return
    crowding = np.log10(len(x))
    size = np.interp([crowding], [1.3, 3.7], [4, 1.6])
    opacity = float(np.interp(crowding, [1.3, 3.7], [0.7, 0.26]))
    if panel.size is not None:
        size = size * (0.7 + 2.0 * np.sqrt(np.clip(np.nan_to_num(panel.size[shown]), 0, 1)))
    style: dict[str, Any] = {"alpha": opacity, "linewidths": 0, "rasterized": True, "zorder": 0}
    plot.axes.scatter(x, y, size**2, color=colour(panel.colour), **style)
    labeller.avoid_points(plot.at(x, y)[:: 1 + len(x) // _SAMPLE], 4)


def _draw_line(plot: Plot, labeller: Labeller, line: Line, ink: str) -> None:
    draw_band(plot, line, ink, 0.2)
    if line.dashed:
        plot.line(line.x, line.y, MUTED, 0.7, dashes=(3.5, 2.5))
    else:
        # Darker than the points, which have its colour.
        plot.line(line.x, line.y, darkened(ink, 0.22), 1.4)
    path = plot.at(line.x, line.y)
    if len(path := path[np.isfinite(path).all(axis=1)]):
        labeller.avoid_line(path, 6)


def _draw_rings(plot: Plot, labeller: Labeller, panel: Panel) -> list[tuple[str, Floats]]:
    """Returns their labels. Rings that overlap share one, as no leader could tell them apart."""
    marks = [mark for mark in panel.marks if np.isfinite([mark.x, mark.y]).all()]
    x, y = [mark.x for mark in marks], [mark.y for mark in marks]
    if marks:
        # A named row need not be among the points, which may be a sample.
        plot.dots(x, y, colour(panel.colour), 2.6)
        plot.dots(x, y, INK, 2 * _RING, markerfacecolor="none", markeredgewidth=0.6)
    labels: list[tuple[str, Floats]] = []
    for mark, centre in zip(marks, plot.at(x, y), strict=True):
        labeller.taken.append(Box(*(centre - _RING + 0.5), *(centre + _RING - 0.5)))
        # A label that brushed another ring could be read as that one's.
        labeller.avoid_points(centre + 2 * _RING * heading(np.arange(0, 360, 22.5)).T, 1)
        for index, (names, first) in enumerate(labels):
            if np.hypot(*(centre - first)) < 1.5 * _RING:
                labels[index] = f"{names}, {mark.label}", first
                break
        else:
            labels.append((mark.label, centre))
    return labels
