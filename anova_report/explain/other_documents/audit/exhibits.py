"""An audit's tables and figures."""

from collections.abc import Iterator
from math import sqrt

import numpy as np

from anova_report.analyse.audit.sums import Audited
from anova_report.explain.charts import Line, Panel, Scatter, Triangle, Triangles
from anova_report.explain.document import Block, Cell, Figure
from anova_report.explain.other_documents.audit.story import MOST_SHOWN, AuditStory, scale_for
from anova_report.explain.tables import Items
from anova_report.explain.wording.numbers import Scale, interval, percent, significant


def details(story: AuditStory) -> Iterator[Block]:
    say, audited = story.say.audit, story.results.audit
    labels = [
        Cell(say.fit_title(row=row), colour=i if i < MOST_SHOWN else None)
        for i, row in enumerate(audited)
    ]
    for name, figures in ("audit", _sums), ("r-squared", _rivals), ("calibration", _calibration):
        rows = ((label, *figures(story, row)) for label, row in zip(labels, audited, strict=True))
        yield say.as_table(name, rows)
    panels = tuple(_panel(story, row, colour) for colour, row in enumerate(story.shown))
    trend = any(row.slope.estimate is not None for row in story.shown)
    yield say.as_figure("calibration-plot", Scatter(panels), trend=trend, drawn=len(panels[0].x))


def _sums(story: AuditStory, row: Audited) -> Items:
    sums = map(story.sum_sq, (row.ss_total, row.ss_model, row.ss_residual))
    gaps = (story.gap(row, each) for each in (row.gap, row.shift_part, row.scale_part))
    return *sums, *gaps, story.say.audit.holds(holds=row.holds)


def _rivals(_: AuditStory, row: Audited) -> Items:
    shares = map(percent, (row.r_squared, row.model_share, row.squared_correlation))
    return significant(row.root_mean_square_error), *shares


def _calibration(story: AuditStory, row: Audited) -> Items:
    errors = scale_for(row.mean_error, row.root_mean_square_error)
    slopes = scale_for(row.slope, row.slope.estimate)
    shift = errors(row.mean_error.estimate), interval(row.mean_error, errors)
    slope = slopes(row.slope.estimate), interval(row.slope, slopes)
    return *shift, *slope, story.sum_sq(row.correction.ss_residual), percent(row.correction.saved)


def triangles(story: AuditStory) -> Figure:
    say, shapes = story.say.audit, []
    for row in story.shown:
        lengths = sqrt(row.ss_total), sqrt(row.ss_model), sqrt(row.ss_residual)
        (total, model, residual), angle = say.each("sides", row=row), Scale(1)(row.angle)
        texts = total, model, residual, say.angle(row=row, angle=angle)
        right_angled = row.holds and angle.shown == 90
        shapes.append(Triangle(say.fit_title(row=row), *lengths, *texts, right_angled))
    return say.as_figure("triangles", Triangles(tuple(shapes)))


def _panel(story: AuditStory, row: Audited, colour: int) -> Panel:
    """Without points, the lines span a range that gives no row away."""
    x, y = (row.points.predicted, row.points.actual) if row.points else (np.empty(0), np.empty(0))
    varies = row.slope.estimate is not None
    reach = 2 * (row.predicted_spread if varies else row.root_mean_square_error)
    span = (
        [x.min(), x.max()] if varies and len(x) else row.predicted_mean + np.array([-reach, reach])
    )
    lines = [Line(tuple(span), tuple(span), dashed=True)]
    if row.slope.estimate is not None:
        rises = row.slope.estimate * (np.array(span) - row.predicted_mean)
        lines.append(Line(tuple(span), tuple(story.results.response.mean + rises)))
    x_axis, y_axis = (story.words.axis(story.key, each) for each in story.say.audit.each("axes"))
    return Panel(story.say.audit.fit_title(row=row), x_axis, y_axis, colour, x, y, tuple(lines))
