"""How firm the shares are, from the bootstrap."""

from collections.abc import Iterator

from anova_report.analyse.ranking import largest_first
from anova_report.explain.document import Block, Heading, Paragraph
from anova_report.explain.story import Story
from anova_report.explain.tables import row
from anova_report.explain.wording.numbers import percent
from anova_report.explain.wording.words import joined

_RANKS, _DIFFERENCES = 3, 6


def blocks(story: Story) -> Iterator[Block]:
    if (boot := story.results.bootstrap) is None:
        return
    say, ranked = story.say.resamples, largest_first(boot.shares, lambda each: each.share)
    yield Heading(say.heading())
    lead = say.lead(gap=boot.differences[0]) if boot.differences else ""
    yield Paragraph(joined(say.repeated(), say.largest(top=ranked[0]), lead))
    rows = []
    for each in ranked:
        shares = map(percent, (each.share, each.low, each.high))
        ranks = (percent(each.ranks[i], 0) if i < len(ranked) else None for i in range(_RANKS))
        rows.append(row(story.naming.subject_cell(each.term), *shares, *ranks))
    yield say.as_table("bootstrap", rows)
    gaps, order = list(boot.differences), [each.term for each in ranked]
    if len(gaps) > _DIFFERENCES:
        gaps = [g for g in gaps if order.index(g.other) - order.index(g.term) == 1][:_DIFFERENCES]
    if gaps:
        rows = [row(say.pair(gap=g), *map(percent, (g.difference, g.low, g.high))) for g in gaps]
        more = len(gaps) < len(boot.differences)
        yield say.as_table("share_differences", rows, detail=True, more=more)
