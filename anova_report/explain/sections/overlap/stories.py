"""A short story and a picture for each set, and for each pair that overlaps or masks."""

from collections.abc import Iterator, Sequence

from anova_report.analyse.conclusion.sets import PredictorSet
from anova_report.analyse.sums.overlap import Names, Pair
from anova_report.explain.charts import Bar, Bars, Segment
from anova_report.explain.document import Block, Figure, Paragraph
from anova_report.explain.story import Story
from anova_report.explain.wording import links

_STORIES = 3
_PICTURES = 2

# Some terms, with their sum of squares alone and beyond the other sides.
Side = tuple[Names, float, float]


def blocks(story: Story) -> Iterator[Block]:
    results, pairs = story.results, story.results.conclusion.links
    many = len(results.overlap.shares) > 2
    if many or not (pairs or results.sets):
        yield _whole(story)
    if results.overlap.verdict == "balanced":
        yield from (Paragraph(pair_text(story, pair)) for pair in pairs if not many)
        return
    told: list[PredictorSet | Pair] = [*results.sets, *(each for each in pairs if each.matters)]
    for number, each in enumerate(told[: max(_STORIES, len(results.sets))] or pairs[:1], 1):
        if isinstance(each, Pair):
            text, together = pair_text(story, each), each.together
            beyond = (together - other for other in reversed(each.alone))
            sides = list(zip(each.sides, each.alone, beyond, strict=True))
        else:
            text, together = _set(story, each), each.alone
            sides = [((m.term,), m.alone, m.beyond_twins) for m in each.members]
        names = story.naming.names([term for terms, _, _ in sides for term in terms])
        yield Paragraph(text, story.say.findings.lead(labels=names) if many else "")
        if number <= _PICTURES and results.conclusion.model_is_clear:
            yield _figure(story, f"overlap_{number}", sides, together)


def _whole(story: Story) -> Paragraph:
    results, shares = story.results, story.results.overlap.shares
    return story.say.overlap.as_paragraph(
        "whole",
        alone=[(story.naming.subject(each.term), each.first) for each in shares],
        summed=story.amounts.possible_sum([each.first for each in shares]),
        grouped=all(part.is_factor for term in results.terms for part in term.parts),
        unrelated=all(pair.association.degree == "none" for pair in results.overlap.pairs),
    )


def pair_text(story: Story, pair: Pair) -> str:
    reason = links.link(story, pair.terms, pair.association, pair.verdict != "adds up")
    return story.say.overlap.pair(pair=pair, reason=reason)


def _set(story: Story, together: PredictorSet) -> str:
    containing = {outer for term in together.terms for outer in story.findings[term].inside_of}
    left = {each.term: story.amounts(each.left.sum_sq) for each in together.members}
    return story.say.overlap.set(
        set=together,
        bond=links.bond(story, together),
        alone=[(story.naming.name(each.term), each.alone) for each in together.members],
        masked=together.alone > sum(each.alone for each in together.members),
        others=[term for term in story.findings if term not in (*together.terms, *containing)],
        left={term: amount for term, amount in left.items() if amount.shown and not amount.bound},
    )


def _figure(story: Story, key: str, sides: Sequence[Side], together: float) -> Figure:
    """Solid is what a side has whether or not the others are there."""
    say, amounts, bars, solids = story.say.overlap, story.amounts, [], []
    for terms, first, last in sides:
        colour, own = story.naming.colour(terms[0]), max(0.0, min(first, last))
        solids.append(Segment(amounts.size(own), colour))
        segments = (solids[-1], Segment(amounts.size(first - own), colour, pale=True))
        label = story.naming.listed(say.alone_bar(terms=terms))
        bars.append(Bar(label, segments, story.write(amounts(first))))
    rest = Segment(max(0.0, amounts.size(together) - sum(s.value for s in solids)), None, True)
    bars.append(Bar(say.together_bar(), (*solids, rest), story.write(amounts(together)), True))
    masked = together > sum(first for _, first, _ in sides)
    solid, pale = say.each("legend", masked=masked)
    return say.as_figure(
        "picture", Bars(tuple(bars), say.axis(), (solid, pale)), key, masked=masked
    )
