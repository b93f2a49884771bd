"""The data behind a finding as a chart: points with the fit, or group means with intervals."""

import calendar
from dataclasses import replace

import numpy as np

from anova_report.analyse.conclusion.picture import Picture
from anova_report.analyse.ranking import largest_first
from anova_report.explain.charts import IntervalRow, Intervals, Panel, Scatter
from anova_report.explain.exhibits.profiles import line
from anova_report.explain.story import Story
from anova_report.explain.wording.numbers import Scale

MOST_GROUPS = 12
_WIDE = 30
_IN_THE_CALENDAR = {
    name.lower(): place
    for names in (calendar.month_name, calendar.month_abbr, calendar.day_name, calendar.day_abbr)
    for place, name in enumerate(names, 1)
}


def chart(story: Story, picture: Picture) -> Scatter | Intervals:
    grouped = isinstance(picture.predictions[0].at[picture.variable], str)
    return _means(story, picture) if grouped else _scatter(story, picture)


def _points(story: Story, picture: Picture) -> tuple[np.ndarray, np.ndarray]:
    x, y = picture.points or (np.empty(0), np.empty(0))
    return x, np.array([story.response.pictured(value) for value in y])


def _scatter(story: Story, picture: Picture) -> Scatter:
    """A line that should bend is drawn bent."""
    name, results = picture.variable, story.results
    # A member of a set is pictured without its twins, which its curve would hold still.
    bent = () if picture.term in story.sets else results.missed_curves
    curves = [each.predictions for each in bent if each.variable == name]
    lines = [line(story, each, name) for each in curves or [picture.predictions]]
    x_axis = story.words.axis(name, story.naming.variable(name))
    if is_date := story.words.is_date(name):
        x_axis = story.naming.listed(story.naming.variable(name))
    colour, (x, y) = story.naming.colour(picture.term), _points(story, picture)
    panel = Panel("", x_axis, story.response.axis, colour, x, y, tuple(lines), dates=is_date)
    return Scatter((_spread_out(story, panel, picture.ratios),))


def _spread_out(story: Story, panel: Panel, ratios: bool) -> Panel:
    """What the model takes the log of gets a log axis, if its values would crowd into a corner."""
    xs = np.concatenate([panel.x, *(each.x for each in panel.lines)])
    ys = np.concatenate([panel.y, *(each.y for each in panel.lines)])
    logs = ratios and _is_wide(xs), story.response.is_logged and _is_wide(ys)
    across, up = (np.log10 if log else np.asarray for log in logs)
    lines = tuple(
        replace(
            each,
            x=tuple(across(each.x)),
            y=tuple(up(each.y)),
            low=tuple(up(each.low)),
            high=tuple(up(each.high)),
        )
        for each in panel.lines
    )
    x_axis, y_axis = (
        story.say.words.log_axis(title) if log else title
        for title, log in zip((panel.x_axis, panel.y_axis), logs, strict=True)
    )
    x, y = across(panel.x), up(panel.y)
    return replace(panel, x_axis=x_axis, y_axis=y_axis, x=x, y=y, lines=lines, logs=logs)


def _is_wide(values: np.ndarray) -> bool:
    known = values[np.isfinite(values)]
    return bool(len(known) and known.min() > 0 and known.max() >= _WIDE * known.min())


def _means(story: Story, picture: Picture) -> Intervals:
    """Of many groups, the highest and the lowest."""
    name, (x, y) = picture.variable, _points(story, picture)
    dates = [_IN_THE_CALENDAR.get(str(each.at[name]).lower(), 0) for each in picture.predictions]
    rows, dated = [], all(dates)
    for place, each in sorted(enumerate(picture.predictions), key=lambda p: dated * dates[p[0]]):
        ends = (each.value.estimate, each.value.low, each.value.high)
        mean, low, high = (end if end is None else story.response.pictured(end) for end in ends)
        label, points = story.words.key(name, each.at[name]), y[x == place]
        row = IntervalRow(
            label, story.naming.colour(picture.term), mean, low, high, points=tuple(points)
        )
        rows += [row] * (mean is not None)
    ranked = largest_first(rows, lambda row: row.estimate or 0)
    if len(rows) > MOST_GROUPS:
        rows = ranked[: MOST_GROUPS // 2] + ranked[-MOST_GROUPS // 2 :]
    elif len(rows) > 2 and not dated and not story.words.is_ordered(name):
        rows = ranked
    means = [row.estimate or 0 for row in rows]
    scale = Scale.of(means, 3, (max(means, default=0) - min(means, default=0)) or 0)
    texts = (story.write(scale(row.estimate)) for row in rows)
    labelled = (replace(row, text=text) for row, text in zip(rows, texts, strict=True))
    return Intervals(tuple(labelled), story.response.axis)
