"""An audit's tables and figures."""

from collections.abc import Callable, Sequence
from math import sqrt

import numpy as np

from anova_report.analyse.audit.sums import Audited
from anova_report.explain import cells, numbers
from anova_report.explain.audit.wording import MOST_SHOWN, Wording, percent
from anova_report.explain.charts import Line, Panel, Scatter, Triangle, Triangles
from anova_report.explain.document import Cell, Figure, Head, Row, Table

_ERRORS = {
    "classical": "Intervals assume independent errors of equal variance.",
    "cluster": "Intervals use clustered standard errors.",
}


def sums_table(wording: Wording) -> Table:
    def values(row: Audited) -> list[Cell]:
        sums = (row.ss_total, row.ss_model, row.ss_residual)
        gaps = (row.gap, row.shift_part, row.scale_part)
        return [
            *(cells.number(value, wording.sum_sq) for value in sums),
            *(Cell(wording.gap(row, value), value) for value in gaps),
            Cell("yes" if row.holds else "no"),
        ]

    heads = [
        *(Head(text, group="Sum of squares") for text in ("SST", "SSR", "SSE")),
        *(Head(text, group="SSR + SSE − SST") for text in ("Gap", "Shift part", "Scale part")),
        cells.label_head("Holds"),
    ]
    weighted = any(column.role == "weights" for column in wording.record.columns)
    note = (
        "With actual values y, predictions p and errors e = y − p: SST = Σ(y − mean y)², "
        "SSR = Σ(p − mean y)² and SSE = Σe². The shift part is 2n(mean e)² and the scale part "
        "−2Σe(p − mean p). The identity holds when the gap is within 10⁻⁹ of SST."
        + (" Sums and means are weighted, and n is the total weight." if weighted else "")
    )
    return _table(wording, "audit", "The identity, sum by sum.", heads, values, note)


def rivals_table(wording: Wording) -> Table:
    def values(row: Audited) -> list[Cell]:
        shares = (row.r_squared, row.model_share, row.squared_correlation)
        return [
            cells.number(row.root_mean_square_error, numbers.significant),
            *(cells.number(share, percent) for share in shares),
        ]

    rivals = ("1 − SSE/SST", "SSR/SST", "Squared correlation")
    heads = [Head("Typical miss"), *(Head(text, group="R²") for text in rivals)]
    note = (
        "The typical miss is the root mean square error. SSR/SST rewards predictions for "
        "straying from the mean. The squared correlation forgives any bias and any wrong scale."
    )
    return _table(wording, "r-squared", "Three rival values of R².", heads, values, note)


def calibration_table(wording: Wording) -> Table:
    def values(row: Audited) -> list[Cell]:
        error, slope = wording.error_scale(row), wording.slope_scale(row)
        return [
            cells.number(row.mean_error.estimate, error),
            Cell(numbers.interval(row.mean_error, error)),
            cells.number(row.slope.estimate, slope),
            Cell(numbers.interval(row.slope, slope)),
            cells.number(row.correction.ss_residual, wording.sum_sq),
            cells.share(row.correction.saved),
        ]

    heads = [
        *(Head(text, group="Mean error (shift)") for text in ("Estimate", "95% interval")),
        *(Head(text, group="Slope (rescaling)") for text in ("Estimate", "95% interval")),
        *(Head(text, group="After both") for text in ("SSE", "Saved")),
    ]
    kind = wording.record.errors
    note = (
        "To restore the identity on these rows, multiply each prediction’s distance from the "
        "predictions’ mean by the slope, then add the mean error. Calibrated predictions have "
        "mean error 0 and slope 1. "
        + _ERRORS.get(kind, f"Intervals use {kind.upper()} standard errors.")
        + (" They take the predictions as given." if wording.record.formula else "")
    )
    caption = "The shift and rescaling that would restore the identity."
    return _table(wording, "calibration", caption, heads, values, note)


def _table(
    wording: Wording,
    key: str,
    caption: str,
    heads: Sequence[Head],
    values: Callable[[Audited], list[Cell]],
    note: str,
) -> Table:
    rows = tuple(
        Row((Cell(wording.title(row), colour=i if i < MOST_SHOWN else None), *values(row)))
        for i, row in enumerate(wording.record.audit)
    )
    return Table(key, caption, (cells.label_head("Predictions"), *heads), rows, (note,))


def triangles(wording: Wording) -> Figure:
    shapes = tuple(_triangle(wording, row) for row in wording.shown)
    caption = (
        "At a right angle the parts add up, as in Pythagoras’ theorem. A wider angle leaves them "
        "short of the total, and a narrower one in excess. Sides are the square roots of the "
        "sums of squares, drawn to scale."
    )
    alt = "; ".join(f"{each.title}: {each.angle_text or 'no angle'}" for each in shapes)
    return Figure(
        "triangles", caption + _first_few(wording), f"Triangles. {alt}.", Triangles(shapes)
    )


def _triangle(wording: Wording, row: Audited) -> Triangle:
    return Triangle(
        wording.title(row),
        sqrt(row.ss_total),
        sqrt(row.ss_model),
        sqrt(row.ss_residual),
        f"Total (SST) {wording.sum_sq(row.ss_total)}",
        f"Explained (SSR) {wording.sum_sq(row.ss_model)}",
        f"Unexplained (SSE) {wording.sum_sq(row.ss_residual)}",
        _angle(row),
        row.holds and _angle(row) == "90°",
    )


def _angle(row: Audited) -> str:
    if row.angle is None:
        return ""
    text = f"{row.angle:.1f}°"
    if text == "90.0°":
        return "90°" if row.holds else f"just {'over' if row.gap < 0 else 'under'} 90°"
    return text


def calibration_plot(wording: Wording) -> Figure:
    panels = tuple(_panel(wording, row, colour) for colour, row in enumerate(wording.shown))
    caption = "Calibrated predictions follow the dashed line, where actual equals predicted."
    if any(row.slope.estimate is not None for row in wording.shown):
        caption += " The solid line is the trend that the actual values follow."
    drawn = len(panels[0].x)
    if 0 < drawn < wording.record.rows.used:
        caption += f" The points are a random sample of {wording.words.rows(drawn)}."
    alt = f"Actual {wording.outcome} against each set of predictions."
    return Figure("calibration-plot", caption + _first_few(wording), alt, Scatter(panels))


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
    name, words = wording.outcome_key, wording.words
    axes = words.axis(name, "predicted"), words.axis(name, f"actual {wording.outcome}")
    return Panel(wording.title(row), *axes, colour, x, y, tuple(lines))


def _first_few(wording: Wording) -> str:
    count = len(wording.record.audit)
    return f" The first {MOST_SHOWN} of {count} are shown." if count > MOST_SHOWN else ""
