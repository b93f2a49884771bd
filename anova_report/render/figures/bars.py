"""Horizontal bars: stacked from zero, or in a waterfall."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from anova_report.explain.charts import Bar, Bars, Segment, Waterfall
from anova_report.render.figures.canvas import Canvas, ChartArea, Floats, Limits, Plot
from anova_report.render.figures.frame import Ruler
from anova_report.render.figures.lettering import SMALL, STRONG, TextBlock, wrap
from anova_report.render.figures.rows import LabelledRows, key_colour
from anova_report.render.figures.ticks import limits
from anova_report.render.palette import INK, MUTED, WHITE, blend, colour, lightness

_GAP = 3.5


def stacked_rows(chart: Bars, area: ChartArea) -> LabelledRows:
    labels, strong = [bar.label for bar in chart.bars], [bar.strong for bar in chart.bars]
    pitch = float(np.interp(len(labels), [4, 16], [20, 11]))
    return LabelledRows.fitted(area, labels, pitch, chart.legend, strong)


def draw_stacked(canvas: Canvas, chart: Bars, area: ChartArea) -> None:
    rows = stacked_rows(chart, area)
    spans = [_stack(bar) for bar in chart.bars]
    styles = (STRONG if bar.strong else SMALL for bar in chart.bars)
    texts = [wrap(bar.text, next(styles), 0.3 * area.width, 1) for bar in chart.bars]
    ends = [max((max(span) for span in bar), default=0.0) for bar in spans]
    ruler = Ruler(limits([0], *spans, margin=0), chart.axis)
    key = key_colour([segment.colour for bar in chart.bars for segment in bar.segments])
    swatches = _swatch(key), _swatch(_pale(key))
    plot = rows.plot(canvas, ruler, _room_after(rows, ruler, ends, texts), *swatches)
    thickness = min(0.68 * rows.pitch, 19)
    segments = [segment for bar in chart.bars for segment in bar.segments]
    levels = np.repeat(rows.centres[: len(spans)], [len(bar) for bar in spans])
    _draw_segments(plot, segments, [span for bar in spans for span in bar], levels, thickness)
    _write_after(plot, rows, ends, texts)


def _stack(bar: Bar) -> list[Limits]:
    """What is negative stacks leftwards from zero."""
    reached = {True: 0.0, False: 0.0}
    spans = []
    for value in _finite([segment.value for segment in bar.segments]):
        spans.append((reached[value < 0], reached[value < 0] + value))
        reached[value < 0] += value
    return spans


def _draw_segments(
    plot: Plot, segments: Sequence[Segment], spans: Sequence[Limits], y: Floats, thickness: float
) -> None:
    fills = [_pale(colour(each.colour)) if each.pale else colour(each.colour) for each in segments]
    start, end = np.reshape(spans, (-1, 2)).T
    top, bottom = y - thickness / 2, y + thickness / 2
    plot.boxes(np.column_stack([start, top, end, bottom]), fills, linewidths=0)
    lengths = abs(plot.at(end, y) - plot.at(start, y))[:, 0]
    joints = np.where((start != 0) & (lengths > 2), start, np.nan)
    plot.strokes((joints, joints), (top, bottom), WHITE, 0.6)
    centres = plot.at((start + end) / 2, y)
    for segment, fill, length, centre in zip(segments, fills, lengths, centres, strict=True):
        style = replace(SMALL, colour=INK if lightness(fill) > 0.58 else WHITE)
        label = wrap(segment.label, style, max(length - 4, 1), 1 + (thickness >= 19))
        if not label.cut and thickness >= style.size:
            plot.write(label, centre[0], centre[1], "center")


def waterfall_rows(chart: Waterfall, area: ChartArea) -> LabelledRows:
    labels = [step.label for step in chart.steps]
    return LabelledRows.fitted(area, labels, 17 if len(labels) < 12 else 13)


def draw_waterfall(canvas: Canvas, chart: Waterfall, area: ChartArea) -> None:
    """Each step starts where the one above it ended."""
    steps, rows = chart.steps, waterfall_rows(chart, area)
    texts = [wrap(step.text, STRONG if step.total else SMALL, area.width / 3, 1) for step in steps]
    spans: list[Limits] = []
    for step, value in zip(steps, _finite([step.value for step in steps]), strict=True):
        start = spans[-1][1] if spans and not step.total else 0.0
        spans.append((start, start + value))
    # A little over, so that the outline of the furthest bar is not clipped.
    ruler = Ruler(limits([0], 1.005 * np.array(spans), margin=0), chart.axis)
    ends = list(map(max, spans))
    plot = rows.plot(canvas, ruler, _room_after(rows, ruler, ends, texts))
    # What is taken away is hollow, and a neutral total is darker than a neutral step.
    inks = [MUTED if step.total and step.colour is None else colour(step.colour) for step in steps]
    fills = [
        blend(ink, WHITE, 0.85) if step.value < 0 and not step.total else ink
        for step, ink in zip(steps, inks, strict=True)
    ]
    (start, end), y = np.reshape(spans, (-1, 2)).T, rows.centres[: len(steps)]
    half = min(0.64 * rows.pitch, 17) / 2
    plot.boxes(np.column_stack([start, y - half, end, y + half]), fills, ec=inks, lw=0.6)
    plot.strokes((end[:-1], end[:-1]), (y[:-1], y[1:] - half), MUTED, 0.5, zorder=0)
    _write_after(plot, rows, ends, texts)


def _pale(solid: str) -> str:
    return blend(solid, WHITE, 0.6)


def _finite(values: Sequence[float]) -> list[float]:
    return list(np.nan_to_num(np.asarray(values, dtype=float), posinf=0, neginf=0))


def _swatch(fill: str) -> dict[str, Any]:
    return {"marker": "s", "markersize": 6, "color": fill, "mew": 0.6}


def _room_after(
    rows: LabelledRows, ruler: Ruler, ends: Sequence[float], texts: Sequence[TextBlock]
) -> float:
    """The least room at the right of the plot that lets each bar's text follow it."""
    width = rows.area.width - rows.left
    shares = np.interp(ends, ruler.limits, (1e-9, 1))
    lengths = (width - np.array([text.width + _GAP for text in texts])) / shares
    return float(width - lengths.min(initial=width - 2))


def _write_after(
    plot: Plot, rows: LabelledRows, ends: Sequence[float], texts: Sequence[TextBlock]
) -> None:
    """Also draws the line at zero, which must not run through a text."""
    plot.line([0, 0], [plot.box.top, plot.box.bottom], MUTED, 0.5, clip_on=False)
    for end, text, y, _ in zip(ends, texts, rows.centres, rows.labels, strict=False):
        plot.write(text, plot.at(end, y)[0] + _GAP, y, backing=float(end < 0))
