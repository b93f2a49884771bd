"""A short story and a picture for each set, and for each pair that overlaps or masks."""

from collections.abc import Iterator, Sequence

from anova_report.analyse.conclusion.sets import PredictorSet
from anova_report.analyse.sums.overlap import Names, Pair
from anova_report.explain.charts import Bar, Bars, Segment
from anova_report.explain.document import Block, Figure, Paragraph
from anova_report.explain.story import Story
from anova_report.explain.wording import links, numbers
from anova_report.explain.wording.amounts import Amounts

_STORIES = 3
_PICTURES = 2
_LISTED_ALONE = 4


def blocks(story: Story, amounts: Amounts) -> Iterator[Block]:
    results = story.results
    pairs = results.conclusion.links
    if len(results.overlap.shares) > 2 or not (pairs or results.sets):
        yield Paragraph(_whole(story, amounts))
    if results.overlap.verdict == "balanced":
        yield from (
            Paragraph(pair_text(story, amounts, p)) for p in pairs if len(story.shares) == 2
        )
        return
    told: list[PredictorSet | Pair] = [*results.sets, *(each for each in pairs if each.matters)]
    told = told[: max(_STORIES, len(results.sets))] or list(pairs[:1])
    for number, each in enumerate(told, 1):
        if isinstance(each, Pair):
            text, sides = pair_text(story, amounts, each), list(each.sides)
            alone, together = list(each.alone), each.together
            beyond = [together - other for other in reversed(alone)]
        else:
            text, sides = _set(story, amounts, each), [(term,) for term in each.terms]
            alone, together = [member.alone for member in each.members], each.alone
            beyond = [member.beyond_twins for member in each.members]
        names = story.naming.names([term for side in sides for term in side])
        lead = story.say.findings.lead(labels=names) if len(story.shares) > 2 else ""
        yield Paragraph(text, lead)
        if number <= _PICTURES and results.conclusion.model_is_clear:
            yield _figure(story, amounts, f"overlap_{number}", sides, alone, beyond, together)


def _whole(story: Story, amounts: Amounts) -> str:
    results, shares = story.results, story.results.overlap.shares
    alone = [(story.naming.subject(each.term), amounts(each.first)) for each in shares]
    summed = amounts.summed([each.first for each in shares])
    return story.say.overlap.whole(
        verdict=results.overlap.verdict,
        alone=alone if len(alone) <= _LISTED_ALONE else [],
        count=len(alone),
        summed=summed if results.overlap.sum_first <= results.overall.ss_total else None,
        together=amounts(results.overall.ss_model),
        in_percent=amounts.in_percent,
        unit=amounts.unit,
        interactions=story.has_interactions,
        grouped=all(part.is_factor for term in results.terms for part in term.parts),
        unrelated=all(pair.association.degree == "none" for pair in results.overlap.pairs),
    )


def pair_text(story: Story, amounts: Amounts, pair: Pair) -> str:
    possible = sum(pair.alone) <= story.results.overall.ss_total
    return story.say.overlap.pair(
        first=story.naming.names(pair.sides[0]),
        second=story.naming.names(pair.sides[1]),
        alone=list(map(amounts, pair.alone)),
        together=amounts(pair.together),
        summed=amounts.summed(pair.alone) if possible else None,
        in_percent=amounts.in_percent,
        unit=amounts.unit,
        verdict=pair.verdict,
        degree=pair.association.degree,
        reason=links.link(story, pair.terms, pair.association, pair.verdict != "adds up"),
        outcome=story.response.spoken,
        ways=pair.ways,
    )


def _set(story: Story, amounts: Amounts, together: PredictorSet) -> str:
    members = together.members
    containing = {outer for term in together.terms for outer in story.findings[term].inside_of}
    others = [term for term in story.findings if term not in (*together.terms, *containing)]
    return story.say.overlap.set(
        bond=links.bond(story, together),
        alone=[(story.naming.name(each.term), amounts(each.alone)) for each in members],
        together=amounts(together.alone),
        beyond=amounts(together.test.sum_sq),
        others=story.naming.names(others),
        p=numbers.p_value(together.test.p_value),
        left=[
            (story.naming.name(each.term), amounts(each.left.sum_sq))
            for each in members
            if amounts(each.left.sum_sq).shown and not amounts(each.left.sum_sq).bound
        ],
        count=len(members),
        masked=together.alone > sum(each.alone for each in members),
        in_percent=amounts.in_percent,
        unit=amounts.unit,
    )


def _figure(
    story: Story,
    amounts: Amounts,
    key: str,
    sides: Sequence[Names],
    alone: Sequence[float],
    beyond: Sequence[float],
    together: float,
) -> Figure:
    """Solid is what a side has whether or not the others are there."""
    say, bars, solids = story.say.overlap, [], []
    for side, first, last in zip(sides, alone, beyond, strict=True):
        colour, own = story.naming.colour(side[0]), max(0.0, min(first, last))
        solids.append(Segment(amounts.size(own), colour))
        segments = (solids[-1], Segment(amounts.size(first - own), colour, pale=True))
        label = story.naming.listed(say.alone_bar(labels=story.naming.names(side)))
        bars.append(Bar(label, segments, story.write(amounts(first))))
    rest = Segment(max(0.0, amounts.size(together) - sum(s.value for s in solids)), None, True)
    bars.append(Bar(say.together_bar(), (*solids, rest), story.write(amounts(together)), True))
    masked = together > sum(alone)
    solid, pale = say.each("masked_legend" if masked else "shared_legend")
    alt = say.picture_alt(bars=[(bar.label, bar.text) for bar in bars])
    chart = Bars(tuple(bars), amounts.axis, (solid, pale))
    return Figure(key, say.picture_caption(masked=masked), alt, chart)
