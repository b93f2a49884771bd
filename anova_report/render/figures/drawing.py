"""A chart record in, a matplotlib figure or an image out."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any, Literal

import matplotlib
from matplotlib.figure import Figure

from anova_report.explain import charts
from anova_report.explain.wording.notation import Notation
from anova_report.render.figures import (
    bars,
    export,
    intervals,
    plane,
    profiles,
    scatter,
    tiles,
    triangles,
)
from anova_report.render.figures.canvas import NARROW, WIDTH, Box, Canvas, ChartArea
from anova_report.render.figures.frame import TICK
from anova_report.render.figures.lettering import TITLE, wrap
from anova_report.render.figures.rows import LabelledRows
from anova_report.render.palette import FAINT, MUTED

# "narrow" is an SVG of one plot, laid out afresh in 3.5 inches for a phone.
# Several plots need none: their SVG comes with a `stacked` one.
# "slide" is a PNG in which a lone plot is nearer square, to be shown large.
Kind = Literal["svg", "narrow", "png", "slide"]

_SETTINGS: dict[str, Any] = {
    **{key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"},
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.5,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titley": 1.0,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "lines.scale_dashes": False,
    "lines.solid_capstyle": "butt",
    "path.snap": False,
    "svg.fonttype": "none",
    "text.hinting": "no_hinting",
    "text.parse_math": False,
    # The numbers below an axis are placed by their baseline.
    "xtick.major.pad": 8.2,
    "ytick.major.pad": 2,
    **{f"{axis}tick.color": MUTED for axis in "xy"},
    **{f"{axis}tick.major.size": TICK for axis in "xy"},
    **{f"{axis}tick.major.width": 0.5 for axis in "xy"},
}
# matplotlib has one set of settings for all threads.
_SETTINGS_IN_USE = threading.Lock()
_PAIR_GUTTER, _PAIR_HEIGHT = 20.0, 122.0
_ON_A_SLIDE = ChartArea(0, 0, 340, 190)


def figure(chart: charts.Chart, notation: Notation, width: float = WIDTH) -> Figure:
    """A new figure of at most 6.5 by 8 inches, which pyplot knows nothing of."""
    with _own_settings():
        return _lay_out(chart, notation, ChartArea(0, 0, width), Figure(dpi=144)).figure


def draw(chart: charts.Chart, kind: Kind, notation: Notation) -> export.Image:
    """The same chart always gives the same bytes."""
    with _own_settings():
        area = (
            _slide_area(chart)
            if kind == "slide"
            else ChartArea(0, 0, NARROW if kind == "narrow" else WIDTH)
        )
        canvas = _lay_out(chart, notation, area, _scratch())
        if kind in ("png", "slide"):
            return export.png(canvas.figure)
        return export.svg(canvas.figure, canvas.parts)


@cache
def _scratch() -> Figure:
    """The figure that every file is drawn on, under the lock."""
    return Figure()


@contextmanager
def _own_settings() -> Iterator[None]:
    """Ours in place of the user's, which come back afterwards."""
    with _SETTINGS_IN_USE, matplotlib.rc_context():
        # Only those that differ, as matplotlib checks each value that it is given.
        now: Any = matplotlib.rcParams
        now.update({key: own for key, own in _SETTINGS.items() if now[key] != own})
        # It logs each font of another script that has no semibold, and takes the nearest weight.
        logger = logging.getLogger("matplotlib.font_manager")
        logger.addFilter(errors_only := lambda record: record.levelno > logging.WARNING)
        try:
            yield
        finally:
            logger.removeFilter(errors_only)


def _slide_area(chart: charts.Chart) -> ChartArea:
    if isinstance(chart, charts.Scatter) and len(chart.panels) == 1:
        return _ON_A_SLIDE
    if type(chart) not in _ROWS:
        return ChartArea(0, 0, WIDTH)
    needed = _ROWS[type(chart)](chart, _ON_A_SLIDE).height
    return _ON_A_SLIDE._replace(height=max(needed, _PAIR_HEIGHT))


def _lay_out(chart: charts.Chart, notation: Notation, area: ChartArea, on: Figure) -> Canvas:
    canvas = Canvas(notation, on)
    _DRAW[type(chart)](canvas, chart, area)
    canvas.crop()
    return canvas


def _draw_pair(canvas: Canvas, pair: charts.SideBySide, area: ChartArea) -> None:
    """Their titles are level, and so are their axes unless one has very many rows."""
    width = (area.width - _PAIR_GUTTER) / 2
    titles = [wrap(title, TITLE, width) for title in pair.titles]
    half = ChartArea(0, max(title.height for title in titles) + 7, width, _PAIR_HEIGHT)
    needs = [_ROWS[type(each)](each, half).height for each in pair.charts if type(each) in _ROWS]
    tallest = max(needs, default=_PAIR_HEIGHT)
    half = half._replace(height=tallest if tallest <= 1.15 * width else 0.8 * width)
    for chart, title, left in zip(pair.charts, titles, (0, area.width - width), strict=True):
        if isinstance(chart, charts.Scatter):
            chart = charts.Scatter(tuple(replace(panel, title="") for panel in chart.panels))
        _DRAW[type(chart)](canvas, chart, half._replace(left=left))
        canvas.plots[-1].entitle(title, left, title.height)
        canvas.plots[-1].used.append(Box(left, half.top, left + width, half.top))


_DRAW: dict[type, Callable[[Canvas, Any, ChartArea], None]] = {
    charts.Bars: bars.draw_stacked,
    charts.Waterfall: bars.draw_waterfall,
    charts.Intervals: intervals.draw,
    charts.Scatter: scatter.draw,
    charts.ProfileChart: profiles.draw,
    charts.Triangles: triangles.draw,
    charts.PlaneChart: plane.draw,
    charts.Tiles: tiles.draw,
    charts.SideBySide: _draw_pair,
}
_ROWS: dict[type, Callable[[Any, ChartArea], LabelledRows]] = {
    charts.Bars: bars.stacked_rows,
    charts.Waterfall: bars.waterfall_rows,
    charts.Intervals: intervals.interval_rows,
}
