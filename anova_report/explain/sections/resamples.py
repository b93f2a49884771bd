"""How firm the shares are, from the bootstrap."""

from collections.abc import Iterator

from anova_report.analyse.bootstrap import Bootstrap, ShareInterval
from anova_report.analyse.ranking import largest_first
from anova_report.explain import cells, numbers
from anova_report.explain.document import Block, Cell, Head, Heading, Paragraph, Row, Table
from anova_report.explain.story import Story
from anova_report.explain.words import joined

_RANKS = ("First", "Second", "Third")
_DIFFERENCES = 6


def blocks(story: Story) -> Iterator[Block]:
    if (boot := story.results.bootstrap) is None:
        return
    yield Heading("How firm are the shares?")
    yield Paragraph(_lead(story, boot))
    yield _shares(story, boot)
    if boot.differences:
        yield _differences(story, boot)


def _points(value: float | None) -> str:
    return numbers.Scale(1)(None if value is None else 100 * value)


def _lead(story: Story, boot: Bootstrap) -> str:
    drawn = "clusters" if story.options.cluster else story.words.noun
    top = _ranked(boot)[0]
    name = story.subject(top.term)
    opening = f"The analysis was repeated on {boot.resamples:,} resamples of the {drawn}."
    span = f"95% interval {numbers.percent(top.low)} to {numbers.percent(top.high)}"
    share = f"{name} has a share of {numbers.percent(top.share)} ({span})"
    if not boot.differences:
        return joined(opening, story.sentence(share))
    gap = boot.differences[0]
    verdict = "is clear" if gap.low > 0 else "is not clear from these data"
    return joined(
        opening,
        story.sentence(f"{share} and comes first in {numbers.percent(top.ranks[0], 0)} of them"),
        f"Its lead over {story.subject(gap.other)} {verdict}: {_points(gap.difference)} "
        f"percentage points ({_points(gap.low)} to {_points(gap.high)}).",
    )


def _shares(story: Story, boot: Bootstrap) -> Table:
    ranks = _RANKS[: len(boot.shares)]
    rows = tuple(
        Row(
            (
                story.subject_cell(each.term),
                *map(cells.share, (each.share, each.low, each.high)),
                *(
                    cells.number(v, lambda v: numbers.percent(v, 0))
                    for v in each.ranks[: len(ranks)]
                ),
            )
        )
        for each in _ranked(boot)
    )
    note = (
        f"Percentile intervals, seed {boot.seed}. A share cannot be negative, so they are no "
        "test of zero."
    )
    if boot.orders:
        note += f" Each resample’s shares are estimates from {boot.orders} orders."
    heads = (Head(text, group="How often it ranks") for text in ranks)
    return Table(
        "bootstrap",
        "Average shares, with their intervals and ranks over the resamples.",
        (cells.label_head("Predictor"), Head("Share"), *cells.INTERVAL, *heads),
        rows,
        (note,),
    )


def _differences(story: Story, boot: Bootstrap) -> Table:
    ranked = [share.term for share in _ranked(boot)]
    listed = list(boot.differences)
    if len(listed) > _DIFFERENCES:
        listed = [d for d in listed if ranked.index(d.other) - ranked.index(d.term) == 1]
    rows = tuple(
        Row(
            (
                Cell(f"{story.listed(story.subject(each.term))} less {story.subject(each.other)}"),
                *map(cells.share, (each.difference, each.low, each.high)),
            )
        )
        for each in listed[:_DIFFERENCES]
    )
    notes = (
        ("All other pairs are in the results file.",) if len(rows) < len(boot.differences) else ()
    )
    heads = (cells.label_head("Pair"), Head("Difference"), *cells.INTERVAL)
    return Table("share_differences", "Differences between shares.", heads, rows, notes, True)


def _ranked(boot: Bootstrap) -> list[ShareInterval]:
    return largest_first(boot.shares, lambda share: share.share)
