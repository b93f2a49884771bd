"""How firm the shares are, from the bootstrap."""

from collections.abc import Iterator, Sequence

from anova_report.analyse.ranking import largest_first
from anova_report.analyse.sums.bootstrap import Bootstrap, ShareInterval
from anova_report.explain.document import Block, Cell, Heading, Paragraph, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import Heads, row, table, under
from anova_report.explain.story import Story
from anova_report.explain.wording.numbers import Scale, percent
from anova_report.explain.wording.words import joined

_DIFFERENCES = 6


def blocks(story: Story) -> Iterator[Block]:
    if (boot := story.results.bootstrap) is None:
        return
    ranked = largest_first(boot.shares, lambda share: share.share)
    yield Heading(story.say.resamples.heading())
    yield Paragraph(joined(*_lead(story, boot, ranked[0])))
    yield _shares(story, boot, ranked)
    if boot.differences:
        yield _differences(story, boot, [share.term for share in ranked])


def _lead(story: Story, boot: Bootstrap, top: ShareInterval) -> Iterator[str]:
    say, tied, noun = story.say.resamples, bool(story.results.errors.units), story.words.noun
    yield say.repeated(resamples=boot.resamples, tied=tied, columns=story.unit_columns, noun=noun)
    yield say.largest(
        predictor=story.naming.subject(top.term),
        share=percent(top.share),
        low=percent(top.low),
        high=percent(top.high),
        first=percent(top.ranks[0], 0) if boot.differences else None,
    )
    for gap in boot.differences[:1]:
        lead, low, high = (Scale(1)(100 * each) for each in (gap.difference, gap.low, gap.high))
        other = story.naming.subject(gap.other)
        yield say.lead(other=other, clear=gap.clear, lead=lead, low=low, high=high)


def _shares(story: Story, boot: Bootstrap, ranked: Sequence[ShareInterval]) -> Table:
    say = story.say.resamples
    ranks = under(say.ranks_head(), say.each("ranks")[: len(ranked)])
    rows = (
        row(
            story.naming.subject_cell(each.term),
            *map(cells.share, (each.share, each.low, each.high)),
            *(Cell(percent(often, 0), often) for often in each.ranks[: len(ranks)]),
        )
        for each in ranked
    )
    heads: Heads = [*say.each("shares_heads"), *cells.interval_heads(story.say), *ranks]
    note = say.shares_note(seed=str(boot.seed), orders=boot.orders)
    return table("bootstrap", say.shares_caption(), heads, rows, [note])


def _differences(story: Story, boot: Bootstrap, ranked: Sequence[str]) -> Table:
    say, listed = story.say.resamples, list(boot.differences)
    if len(listed) > _DIFFERENCES:
        listed = [d for d in listed if ranked.index(d.other) - ranked.index(d.term) == 1]
    rows = [
        row(
            say.pair(
                predictor=story.naming.listed(story.naming.subject(d.term)),
                other=story.naming.subject(d.other),
            ),
            *map(cells.share, (d.difference, d.low, d.high)),
        )
        for d in listed[:_DIFFERENCES]
    ]
    notes = [say.more_note()] * (len(rows) < len(boot.differences))
    heads: Heads = [*say.each("differences_heads"), *cells.interval_heads(story.say)]
    return table("share_differences", say.differences_caption(), heads, rows, notes, True)
