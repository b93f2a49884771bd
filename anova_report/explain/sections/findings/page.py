"""What page 1 holds, and in what order."""

from collections.abc import Sequence
from math import ceil

from anova_report.explain.charts import Bars, Chart, Intervals, SideBySide
from anova_report.explain.document import Block, Figure, Paragraph, Section, Table
from anova_report.explain.sections import planned
from anova_report.explain.sections.caveats import caveats
from anova_report.explain.sections.findings import basis, focus, topics
from anova_report.explain.sections.findings.answer import answer
from anova_report.explain.sections.findings.figure import MOST_BARS, main_figure
from anova_report.explain.story import Story

# About how many lines of text page 1 has below its title, with room left for how to read it.
_LINES, _LINE_LENGTH = 43, 100
_LEAST_FIGURE = 19
# Ever tighter pages: how many topics get a paragraph, a line of the table, and a bar, and
# whether the data are shown beside the bars.
_FITS = (
    *((in_full, 10, MOST_BARS, True) for in_full in (4, 3, 2, 1)),
    *((1, 6, MOST_BARS, True), (1, 6, 12, True), (1, 3, 12, True)),
    *((3, 10, 12, False), (1, 6, 12, False), (1, 3, 6, False)),
)


def section(story: Story, alerts: Sequence[str], changes: Sequence[Paragraph] = ()) -> Section:
    say = story.say.findings
    asides = [Paragraph(text, role="alert") for text in alerts]
    asides += caveats(story)
    asides += [Paragraph(text, role="note") for text in story.options.note]
    if story.options.focus and not story.results.focus:
        label = story.words.label(story.options.focus)
        asides.insert(0, story.say.focus.as_paragraph("no_figure", "note", label=label))
    if story.results.focus:
        blocks = [
            *focus.text(story, changes),
            *planned.paragraphs(story),
            *asides,
            *focus.figure(story),
        ]
    else:
        blocks = _fitted(story, changes, asides)
    if not story.is_exact:
        blocks.append(say.as_paragraph("how_to_read", "small"))
    return say.as_section(blocks)


def _fitted(story: Story, changes: Sequence[Paragraph], asides: Sequence[Block]) -> list[Block]:
    """Caveats are never cut: on a crowded page, the lesser findings are told more briefly."""
    opening = [answer(story), *basis.paragraphs(story), *changes, *planned.paragraphs(story)]
    for in_full, in_table, bars, with_data in _FITS:
        findings = topics.blocks(story, in_full, in_table)
        blocks = [*opening, *findings, *main_figure(story, bars, with_data), *asides]
        if sum(map(_lines, blocks)) <= _LINES:
            return blocks
    # Something must go to the next page, and the figure can best be spared.
    findings = topics.blocks(story, 2, 10)
    return [*opening, *findings, *asides, *main_figure(story, MOST_BARS, True)]


def _lines(block: Block) -> float:
    if isinstance(block, Paragraph):
        length = (len(block.lead) + len(block.text)) * (1.35 if block.role == "answer" else 1)
        return ceil(length / _LINE_LENGTH) + (0.8 if block.role == "alert" else 0.45)
    if isinstance(block, Table):
        return 1.15 * len(block.rows) + 2 + sum(map(len, block.notes)) / _LINE_LENGTH
    if not isinstance(block, Figure):
        return 0
    return max(0 if isinstance(block.chart, Bars) else _LEAST_FIGURE, _chart_lines(block.chart))


def _chart_lines(chart: Chart) -> float:
    """Of a chart that grows with its rows, with its caption."""
    if isinstance(chart, SideBySide):
        return max(map(_chart_lines, chart.charts))
    if isinstance(chart, Intervals):
        return 8 + sum(1.9 if row.points else 1.2 for row in chart.rows)
    return 8 + len(chart.bars) if isinstance(chart, Bars) else 0
