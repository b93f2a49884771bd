"""An audit's tables and figures."""

from collections.abc import Callable, Iterable, Iterator
from math import sqrt

import numpy as np

from anova_report.analyse.audit.sums import Audited
from anova_report.explain.charts import Line, Panel, Scatter, Triangle, Triangles
from anova_report.explain.document import Cell, Figure, Head, Table
from anova_report.explain.exhibits import cells, tables
from anova_report.explain.exhibits.tables import under
from anova_report.explain.other_documents.audit.wording import MOST_SHOWN, Wording, percent
from anova_report.explain.wording import numbers
from anova_report.explain.wording.words import joined


def sums_table(wording: Wording) -> Table:
    def values(row: Audited) -> Iterator[Cell]:
        for value in (row.ss_total, row.ss_model, row.ss_residual):
            yield cells.number(value, wording.sum_sq)
        yield from (Cell(wording.gap(row, v), v) for v in (row.gap, row.shift_part, row.scale_part))
        yield Cell(say.holds(holds=row.holds))

    say = wording.say
    sums, gap, holds = say.each("sums_groups")
    heads = [*under(sums, say.each("sums_heads")), *under(gap, say.each("gap_heads"))]
    note = say.sums_note(weighted=any(each.role == "weights" for each in wording.record.columns))
    return _table(wording, "audit", say.sums_caption(), [*heads, Head(holds, False)], values, note)


def rivals_table(wording: Wording) -> Table:
    def values(row: Audited) -> Iterator[Cell]:
        yield cells.number(row.root_mean_square_error, numbers.significant)
        for share in (row.r_squared, row.model_share, row.squared_correlation):
            yield cells.number(share, percent)

    say, (miss, group, *rivals) = wording.say, wording.say.each("rivals_heads")
    heads = [Head(miss), *under(group, rivals)]
    return _table(wording, "r-squared", say.rivals_caption(), heads, values, say.rivals_note())


def calibration_table(wording: Wording) -> Table:
    def values(row: Audited) -> Iterator[Cell]:
        scales = wording.error_scale(row), wording.slope_scale(row)
        for value, scale in zip((row.mean_error, row.slope), scales, strict=True):
            yield from (cells.number(value.estimate, scale), Cell(numbers.interval(value, scale)))
        yield cells.number(row.correction.ss_residual, wording.sum_sq)
        yield cells.share(row.correction.saved)

    say, (shift, slope, after) = wording.say, wording.say.each("calibration_groups")
    heads = [head for group in (shift, slope) for head in under(group, say.each("estimate_heads"))]
    heads += under(after, say.each("corrected_heads"))
    record = wording.record
    note = say.calibration_note(
        errors=record.errors, units=record.units, fitted=bool(record.formula)
    )
    return _table(wording, "calibration", say.calibration_caption(), heads, values, note)


def _table(
    wording: Wording,
    key: str,
    caption: str,
    heads: Iterable[Head],
    values: Callable[[Audited], Iterable[Cell]],
    note: str,
) -> Table:
    rows = (
        tables.row(Cell(wording.title(row), colour=i if i < MOST_SHOWN else None), *values(row))
        for i, row in enumerate(wording.record.audit)
    )
    return tables.table(key, caption, (wording.say.predictions_head(), *heads), rows, [note])


def triangles(wording: Wording) -> Figure:
    shapes = tuple(_triangle(wording, row) for row in wording.shown)
    alt = wording.say.triangles_alt(angles=[(each.title, each.angle_text) for each in shapes])
    caption = joined(wording.say.triangles_caption(), _first_few(wording))
    return Figure("triangles", caption, alt, Triangles(shapes))


def _triangle(wording: Wording, row: Audited) -> Triangle:
    say, angle = wording.say, numbers.Scale(1)(row.angle)
    return Triangle(
        wording.title(row),
        sqrt(row.ss_total),
        sqrt(row.ss_model),
        sqrt(row.ss_residual),
        say.total_side(sum=wording.sum_sq(row.ss_total)),
        say.model_side(sum=wording.sum_sq(row.ss_model)),
        say.residual_side(sum=wording.sum_sq(row.ss_residual)),
        "" if row.angle is None else say.angle(angle=angle, holds=row.holds, wide=row.gap < 0),
        row.holds and angle.shown == 90,
    )


def calibration_plot(wording: Wording) -> Figure:
    panels = tuple(_panel(wording, row, colour) for colour, row in enumerate(wording.shown))
    drawn = len(panels[0].x)
    caption = wording.say.plot_caption(
        trend=any(row.slope.estimate is not None for row in wording.shown),
        sample=wording.words.rows(drawn) if 0 < drawn < wording.record.rows.used else "",
    )
    alt = wording.say.plot_alt(outcome=wording.outcome)
    return Figure("calibration-plot", joined(caption, _first_few(wording)), alt, Scatter(panels))


def _panel(wording: Wording, row: Audited, colour: int) -> Panel:
    """Without points, the lines span a range that gives no row away."""
    x, y = (row.points.predicted, row.points.actual) if row.points else (np.empty(0), np.empty(0))
    varies = row.slope.estimate is not None
    reach = 2 * (row.predicted_spread if varies else row.root_mean_square_error)
    ends = np.array([x.min(), x.max()] if varies and len(x) else [-reach, reach])
    if not (varies and len(x)):
        ends += row.predicted_mean
    lines = [Line(tuple(ends), tuple(ends), dashed=True)]
    if row.slope.estimate is not None:
        trend = wording.record.response.mean + row.slope.estimate * (ends - row.predicted_mean)
        lines.append(Line(tuple(ends), tuple(trend)))
    labels = wording.say.predicted_axis(), wording.say.actual_axis(outcome=wording.outcome)
    x_axis, y_axis = (wording.words.axis(wording.outcome_key, label) for label in labels)
    return Panel(wording.title(row), x_axis, y_axis, colour, x, y, tuple(lines))


def _first_few(wording: Wording) -> str:
    count = len(wording.record.audit)
    return wording.say.first_few(shown=MOST_SHOWN, count=count) if count > MOST_SHOWN else ""
