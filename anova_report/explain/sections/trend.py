"""This period among the earlier ones: a sentence for page 1, and a section of plots."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import nan

import numpy as np

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.change.trend import LEAST_EARLIER, Course, Trend
from anova_report.explain.charts import Line, Mark, Panel, ProfileChart, Scatter
from anova_report.explain.document import Block, Figure, Paragraph, Row, Section
from anova_report.explain.story import Story
from anova_report.explain.tables import heading, row
from anova_report.explain.wording import phrases
from anova_report.explain.wording.numbers import Scale

_MOST_PLOTTED = 6


def findings(story: Story, analysis: Analysis) -> list[Paragraph]:
    """It follows the comparison with the last period, and so speaks to what that found."""
    if not (trend := analysis.trend):
        return []
    say, facts = story.say.trend, _periods(trend)
    if not trend.judged:
        return [say.as_paragraph("too_soon", "small", **facts), *_passed_over(story, trend)]
    if trend.flags:
        moved = dict.fromkeys(
            _variable(each) for each in trend.effects if each.verdict == "unusual"
        )
        return [
            say.as_paragraph("unusual", "finding", mean=trend.mean, predictors=[*moved], **facts)
        ]
    if doubted := [each for each in (trend.mean, *trend.effects) if each.verdict == "chance"]:
        return [say.as_paragraph("doubtful", "finding", predictor=_variable(doubted[0]), **facts)]
    changed = analysis.change and analysis.change.flags
    return [say.as_paragraph("usual", "finding", changed=changed, **facts)]


def section(story: Story, analysis: Analysis) -> Section | None:
    if not (trend := analysis.trend) or len(trend.periods) < 2:
        return None
    say, facts, effects = story.say.trend, _periods(trend), _main_effects(trend)
    blocks: list[Block] = []
    if trend.judged:
        blocks += [say.as_paragraph("opening", **facts), *_passed_over(story, trend)]
    for name, courses in ("trend-mean", [trend.mean]), ("trend-effects", effects[:_MOST_PLOTTED]):
        if panels := tuple(_panel(story, trend, each) for each in courses):
            blocks.append(say.as_figure(name, Scatter(panels), trend=trend))
    blocks += _shares(story, trend)
    if trend.judged:
        rows, shown = _rows(story, trend, effects), (trend.mean, *effects)
        blocks.append(say.as_table("trend", rows, trend=trend, shown=shown, needed=LEAST_EARLIER))
    return say.as_section(blocks, **facts)


def _periods(trend: Trend) -> dict[str, object]:
    return {"period": trend.periods[-1], "earlier": len(trend.periods) - 1, "needed": LEAST_EARLIER}


def _passed_over(story: Story, trend: Trend) -> Iterator[Paragraph]:
    if reasons := sorted(trend.passed_over.items()):
        yield story.say.trend.as_paragraph("passed_over", "small", reasons=reasons)


def _variable(course: Course) -> str:
    """Nothing, for the mean."""
    return course.question.change.variable if course.question else ""


def _main_effects(trend: Trend) -> list[Course]:
    """Those outside their range, and then the steadiest of each other predictor, by its share."""
    unusual = [e for kind in ("unusual", "chance") for e in trend.effects if e.verdict == kind]
    shares = {s.variables[0]: s.values[-1] or 0 for s in trend.shares if len(s.variables) == 1}
    best = {}
    for each in sorted(trend.effects, key=lambda each: each.steadiness):
        if _variable(each) not in map(_variable, unusual) and any(each.values[:-1]):
            best[_variable(each)] = each
    rest = sorted(best.values(), key=lambda each: -shares.get(_variable(each), 0))
    return unusual + rest[: max(0, _MOST_PLOTTED - len(unusual))]


def _shown(story: Story, course: Course) -> list[float | None]:
    """Its values and then the ends of its usual range, as the report speaks of them."""
    shown = partial(phrases.as_spoken, story) if course.question else story.response.pictured
    return [None if v is None else shown(v) for v in (*course.values, course.low, course.high)]


def _panel(story: Story, trend: Trend, course: Course) -> Panel:
    *values, low, high = _shown(story, course)
    x, y = np.arange(len(values), dtype=float), np.array(values, dtype=float)
    lines, marks = [Line(tuple(x), tuple(y))], []
    if low is not None and high is not None:
        lines.append(Line((-0.4, x[-1] + 0.4), (nan, nan), low=(low, low), high=(high, high)))
    if course.verdict == "unusual":
        marks.append(Mark(x[-1], y[-1], story.say.trend.verdict(kind=course.verdict)))
    title = phrases.question(story, course.question) if course.question else ""
    axis = story.response.difference_head if course.question else story.response.axis
    colour = story.naming.colour_of_variable(_variable(course))
    return Panel(title, "", axis, colour, x, y, (*lines,), (*marks,), categories=trend.periods)


def _shares(story: Story, trend: Trend) -> Iterator[Figure]:
    say, naming = story.say.trend, story.naming
    colours = {frozenset(f.variables): naming.colour(f.term) for f in story.results.findings}
    largest = sorted(trend.shares, key=lambda each: -(each.values[-1] or 0))[:_MOST_PLOTTED]
    lines = tuple(
        Line(
            tuple(map(float, range(len(each.values)))),
            tuple(nan if value is None else 100 * value for value in each.values),
            " × ".join(map(naming.variable, each.variables)),
            colour=colours.get(frozenset(each.variables)),
        )
        for each in largest
    )
    if lines:
        chart = ProfileChart(lines, "", say.shares_axis(), trend.periods)
        yield say.as_figure("trend-shares", chart, all=len(lines) == len(trend.shares))


def _rows(story: Story, trend: Trend, effects: Sequence[Course]) -> Iterator[Row]:
    for place, course in enumerate((trend.mean, *effects)):
        if place == 1:
            yield heading(story.response.difference_head)
        label = phrases.question(story, course.question) if course.question else story.response.axis
        values = _shown(story, course)[-4:]
        scale = Scale.of(values, 3, (values[3] or 0) - (values[2] or 0))
        yield row(label, *map(scale, values), story.say.trend.verdict(kind=course.verdict))
