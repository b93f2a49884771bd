"""The tables and plots behind the checks of the assumptions."""

from collections.abc import Callable, Iterator

import numpy as np

from anova_report.analyse.checking.diagnostics import Diagnostics, Measure, Points
from anova_report.analyse.ranking import largest_first
from anova_report.analyse.sums.collinearity import HIGH_INFLATION, Collinearity
from anova_report.design.expressions import Floats
from anova_report.explain.charts import Line, Mark, Panel, Scatter
from anova_report.explain.document import Block, Cell, Figure, Table
from anova_report.explain.story import Story
from anova_report.explain.tables import Items, when
from anova_report.explain.wording import numbers
from anova_report.explain.wording.notation import Number
from anova_report.explain.wording.numbers import Scale, statistic

_MARKED = 3
_SHOWN: dict[str, Callable[[float | None], Number]] = {
    "curvature": numbers.percent,
    "influence": Scale(0),
    "collinearity": numbers.statistic,
}


def exhibits(story: Story, checks: Diagnostics) -> Iterator[Block]:
    yield _checks_table(story, checks)
    if checks.points is not None:
        yield _plots(story, checks, checks.points)
    if checks.influential and checks.most_influential:
        yield _rows_table(story, checks)
    if any(row.high for row in story.results.collinearity):
        yield _inflation_table(story)


def inflated(story: Story) -> list[tuple[str, Collinearity]]:
    """Findings by their variance inflation, largest first."""
    by_term = {row.term: row for row in story.results.collinearity}
    rows = [(finding.term, by_term[finding.terms[0]]) for finding in story.results.findings]
    return largest_first([pair for pair in rows if pair[1].vif], lambda pair: pair[1].vif or 0)


def _checks_table(story: Story, checks: Diagnostics) -> Table:
    say, measures = story.say.trust, list(checks.measures)
    rows: list[Items] = []
    for _, row in inflated(story)[:1] if len(story.findings) > 1 else ():
        verdict = "problem" if row.high else "fine"
        measures.append(Measure("collinearity", row.vif or 1, HIGH_INFLATION, verdict))
    for each in measures:
        show = _SHOWN.get(each.name, Scale(2))
        verdict = say.verdict(kind=_verdict(story, each))
        rows.append((*say.each(f"{each.name}_row"), show(each.size), show(each.limit), verdict))
    return say.as_table("checks", rows)


def _verdict(story: Story, measure: Measure) -> str:
    if measure.verdict == "problem" and story.results.errors.allow_for(measure.name):
        return "allowed"
    usual = story.response.is_binary and measure.name in ("skewness", "kurtosis")
    return "expected" if measure.verdict == "problem" and usual else measure.verdict


def _plots(story: Story, checks: Diagnostics, points: Points) -> Figure:
    say, misses = story.say.trust, points.residuals
    listed = [row.line for row in checks.most_influential[: max(_MARKED, checks.influential)]]
    marks = tuple(
        Mark(float(points.leverage[j]), float(misses[j]), str(points.lines[j]))
        for j in np.flatnonzero(np.isin(points.lines, listed[: 2 * _MARKED]))
    )
    ends = (float(points.quantiles.min()), float(points.quantiles.max()))
    sizes = points.cooks_distance / max(points.cooks_distance.max(), 0.5)
    titles, across, y = say.each("panel_titles"), say.leverage_axis(), say.miss_axis()
    predicted = story.words.axis(story.response.key, say.predicted())
    bell, lever = (Line(ends, ends, dashed=True),), _zero(points.leverage)
    panels = (
        Panel(titles[0], predicted, y, None, points.fitted, misses, _zero(points.fitted)),
        Panel(titles[1], say.quantile_axis(), y, None, points.quantiles, misses, bell),
        Panel(titles[2], across, y, None, points.leverage, misses, lever, marks, sizes),
    )
    return say.as_figure("residuals", Scatter(panels), checks=checks)


def _zero(values: Floats) -> tuple[Line]:
    return (Line((float(values.min()), float(values.max())), (0.0, 0.0), dashed=True),)


def _rows_table(story: Story, checks: Diagnostics) -> Table:
    misses = Scale.of(row.residual for row in checks.most_influential)
    rows: Iterator[Items] = (
        (
            Cell(str(row.line), row.line),
            misses(row.residual),
            statistic(row.studentised),
            *map(Scale(3), (row.leverage, row.cooks_distance)),
        )
        for row in checks.most_influential
    )
    return story.say.trust.as_table("influence", rows, detail=True)


def _inflation_table(story: Story) -> Table:
    say, measured = story.say.trust, story.results.collinearity
    related = story.has_interactions or any(len(f.terms) > 1 for f in story.results.findings)
    simple = not related and all(row.df == 1 for row in measured)
    rows = (
        (
            story.naming.term_cell(row.term),
            *when(not simple, row.df, statistic(row.gvif)),
            *map(statistic, (row.vif, row.vif and row.vif**0.5)),
        )
        for row in measured
    )
    return say.as_table("inflation", rows, "collinearity", True, simple=simple, related=related)
