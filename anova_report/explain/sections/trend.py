"""This period among the earlier ones: a sentence for page 1, and a section of plots."""

from collections.abc import Callable, Iterator, Sequence
from math import nan

import numpy as np

from anova_report.analyse.analysis import Analysis
from anova_report.analyse.change.trend import LEAST_EARLIER, Course, Trend
from anova_report.analyse.records import Estimate
from anova_report.explain.charts import Line, Mark, Panel, ProfileChart, Scatter
from anova_report.explain.document import Block, Figure, Paragraph, Row, Section, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import Heads, heading, row, table, under
from anova_report.explain.sections.change.wording import question_label
from anova_report.explain.story import Story
from anova_report.explain.wording import phrases
from anova_report.explain.wording.numbers import Scale

_MOST_PLOTTED = 6


def trend_findings(story: Story, analysis: Analysis) -> list[Paragraph]:
    """It follows the comparison with the last period, and so speaks to what that found."""
    if not (trend := analysis.trend):
        return []
    say, earlier, period = story.say.trend, len(trend.periods) - 1, trend.periods[-1]
    if not trend.judged:
        text = say.too_soon(period=period, earlier=earlier, needed=LEAST_EARLIER)
        return [Paragraph(text, role="small"), *_passed_over(story, trend)]
    facts = {
        "period": period,
        "earlier": earlier,
        "outcome": story.response.compared,
        "average": _average(story),
    }
    doubted = [each for each in (trend.mean, *trend.effects) if each.verdict == "chance"]
    if doubted and not trend.flags:
        name = story.naming.variable(_variable(doubted[0])) if doubted[0].question else ""
        return [Paragraph(say.doubtful(**facts, predictor=name), say.doubtful_lead(), "finding")]
    if not trend.flags:
        changed = analysis.change and analysis.change.flags
        text = say.usual(period=period, earlier=earlier, changed=bool(changed))
        return [Paragraph(text, say.usual_lead(), "finding")]
    moved = dict.fromkeys(_variable(each) for each in trend.effects if each.verdict == "unusual")
    names = list(map(story.naming.variable, moved))
    text = say.unusual(**facts, side=_side(trend.mean), predictors=names)
    return [Paragraph(text, say.unusual_lead(), "finding")]


def trend_section(story: Story, analysis: Analysis) -> Section | None:
    if not (trend := analysis.trend) or len(trend.periods) < 2:
        return None
    say, period, effects = story.say.trend, trend.periods[-1], _main_effects(trend)
    outcome, judged = story.response.compared, trend.judged
    mean = _panel(story, trend, trend.mean, "", story.response.axis, story.response.pictured)
    caption = say.mean_caption(outcome=outcome, average=_average(story))
    band = say.band(period=period) if judged else ""
    blocks: list[Block] = [Figure("trend-mean", f"{caption} {band}", caption, Scatter((mean,)))]
    if effects:
        axis, shown = phrases.difference_head(story), _difference(story)
        panels = (
            _panel(story, trend, each, _label(story, each), axis, shown)
            for each in effects[:_MOST_PLOTTED]
        )
        caption = say.effects_caption(outcome=outcome)
        blocks.append(Figure("trend-effects", f"{caption} {band}", caption, Scatter(tuple(panels))))
    blocks += _shares(story, trend)
    if judged:
        opening = Paragraph(say.opening(period=period, earlier=len(trend.periods) - 1))
        blocks = [opening, *_passed_over(story, trend), *blocks, _table(story, trend, effects)]
    return Section("trend", say.title(), say.question(period=period), tuple(blocks))


def _passed_over(story: Story, trend: Trend) -> Iterator[Paragraph]:
    if trend.passed_over:
        reasons = sorted(trend.passed_over.items())
        yield Paragraph(story.say.trend.passed_over(reasons=reasons), role="small")


def _average(story: Story) -> str:
    response = story.response
    return "geometric" if response.is_logged else "rate" if response.is_binary else "mean"


def _side(course: Course) -> str:
    if course.verdict != "unusual":
        return ""
    return "above" if (course.values[-1] or 0) > (course.high or 0) else "below"


def _variable(course: Course) -> str:
    assert course.question is not None
    return course.question.change.variable


def _label(story: Story, course: Course) -> str:
    assert course.question is not None
    return question_label(story, course.question)


def _difference(story: Story) -> Callable[[float], float]:
    return lambda value: phrases.shown(story, Estimate(value)).estimate or 0.0


def _main_effects(trend: Trend) -> list[Course]:
    """Those outside their range, and then the steadiest of each other predictor, by its share."""
    unusual = [e for kind in ("unusual", "chance") for e in trend.effects if e.verdict == kind]
    shares = {s.variables[0]: s.values[-1] or 0 for s in trend.shares if len(s.variables) == 1}
    best = {}
    for each in sorted(trend.effects, key=_steadiness):
        if _variable(each) not in map(_variable, unusual) and any(each.values[:-1]):
            best[_variable(each)] = each
    rest = sorted(best.values(), key=lambda each: -shares.get(_variable(each), 0))
    return unusual + rest[: max(0, _MOST_PLOTTED - len(unusual))]


def _steadiness(course: Course) -> tuple[int, float]:
    """Its periods, and then its size beside its ups and downs."""
    known = [value for value in course.values if value is not None]
    return len(known), float(abs(np.mean(known)) / (np.std(known) or 1))


def _panel(
    story: Story,
    trend: Trend,
    course: Course,
    title: str,
    axis: str,
    shown: Callable[[float], float],
) -> Panel:
    y = tuple(nan if value is None else shown(value) for value in course.values)
    x = tuple(map(float, range(len(y))))
    lines = [Line(x, y)]
    if course.low is not None and course.high is not None:
        low, high = (shown(course.low),) * 2, (shown(course.high),) * 2
        lines.append(Line((-0.4, x[-1] + 0.4), (nan, nan), low=low, high=high))
    marks = (Mark(x[-1], y[-1], story.say.trend.verdict(kind="unusual")),) * bool(_side(course))
    colour = story.naming.colour_of_variable(_variable(course)) if course.question else None
    points = np.array(x), np.array(y)
    return Panel(title, "", axis, colour, *points, tuple(lines), marks, categories=trend.periods)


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
        caption = say.shares_caption(
            variation=story.response.variation, all=len(lines) == len(trend.shares)
        )
        chart = ProfileChart(lines, "", say.shares_axis(), trend.periods)
        yield Figure("trend-shares", caption, caption, chart)


def _table(story: Story, trend: Trend, effects: Sequence[Course]) -> Table:
    say, words = story.say.trend, story.say.words
    rows = [_row(story, story.response.axis, trend.mean, story.response.pictured)]
    rows += [heading(phrases.difference_head(story))] if effects else []
    rows += [_row(story, _label(story, each), each, _difference(story)) for each in effects]
    usual, verdict = say.each("heads")
    ends = under(usual, (words.from_head(), words.to_head()))
    note = say.note(
        left_out=len(trend.effects) - len(effects),
        verdicts=[each.verdict for each in (trend.mean, *effects)],
        needed=LEAST_EARLIER,
    )
    heads: Heads = ["", *trend.periods[-2:], *ends, cells.label_head(verdict)]
    return table("trend", say.table_caption(period=trend.periods[-1]), heads, rows, [note])


def _row(story: Story, label: str, course: Course, shown: Callable[[float], float]) -> Row:
    figures = (*course.values[-2:], course.low, course.high)
    values = [None if each is None else shown(each) for each in figures]
    scale = Scale.of(values, 3, (values[3] or 0) - (values[2] or 0))
    verdict = story.say.trend.verdict(kind=course.verdict)
    return row(label, *(cells.number(each, scale) for each in values), verdict)
