"""A mixed model's variance parts, and the error that each term is judged against."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import sqrt

from anova_report.analyse.mixed.variances import VariancePart
from anova_report.explain.charts import Bar, Bars, Segment
from anova_report.explain.document import Block, Paragraph, Section, Table
from anova_report.explain.story import Story
from anova_report.explain.tables import f_and_p
from anova_report.explain.wording.notation import Number
from anova_report.explain.wording.numbers import Scale, percents_adding_up
from anova_report.explain.wording.words import joined

# The parts of each kind of group.
Kinds = Sequence[Sequence[VariancePart]]


def section(story: Story) -> Section | None:
    say, parts = story.say.mixed, story.results.random
    if not parts:
        return None
    rounded = percents_adding_up([part.share for part in parts], 1, 0)
    shares = {part.name: share for part, share in zip(parts, rounded, strict=True)}
    kinds = [list(own) for _, own in groupby(parts[:-1], lambda part: part.columns)]
    division = Paragraph(joined(say.introduction(), *_division(story, kinds, shares)))
    reasons = Paragraph(joined(*_reasons(story, kinds), say.least_squares()), say.reasons_lead())
    return say.as_section((division, *_variances(story, shares), reasons, _tests(story)))


def basis(story: Story) -> str:
    """For page 1, where there is more to say than that one kind of group is alike."""
    say, parts = story.say.mixed, story.results.random[:-1]
    groups = {part.columns: say.groups(part=part) for part in parts}
    slopes = dict.fromkeys(part.finding for part in parts if part.variance and part.finding)
    return say.basis(groups=list(groups.values()), slopes=list(slopes))


def _division(story: Story, kinds: Kinds, shares: dict[str, Number]) -> Iterator[str]:
    say, parts = story.say.mixed, story.results.random
    for own in kinds:
        yield from (say.part(part=part, share=shares[part.name]) for part in own)
        if own[0].singular and all(part.variance for part in own):
            yield say.singular()
    yield say.rest(share=shares[parts[-1].name])
    if len(parts) == 2 and parts[0].variance and not parts[0].slope:
        yield say.intraclass(part=parts[0])


def _reasons(story: Story, kinds: Kinds) -> Iterator[str]:
    """A term is told of under the fewest groups that it leans on."""
    say, left = story.say.mixed, [each.term for each in story.results.findings if each.test.df]
    for own in (own for own in kinds if any(part.variance for part in own)):
        if constant := [name for name in left if name in own[0].constant]:
            yield say.between(part=own[0], terms=constant)
        if sloped := [name for name in left if any(p.variance and name == p.finding for p in own)]:
            yield say.sloped(part=own[0], terms=sloped)
        left = [name for name in left if name not in (*constant, *sloped)]
    if left:
        yield say.within(terms=left)


def _variances(story: Story, shares: dict[str, Number]) -> Iterator[Block]:
    say, parts, bars, rows = story.say.mixed, story.results.random, [], []
    sloped, variances = any(part.slope for part in parts), Scale.of(p.variance for p in parts)
    spreads = Scale.of(sqrt(part.variance) for part in parts)
    for part in parts:
        source, share = say.source(part=part), shares[part.name]
        segment = Segment(100 * part.share, None, pale=not part.columns)
        bars.append(Bar(source, (segment,), story.write(share)))
        sizes = variances(part.variance), spreads(sqrt(part.variance)), share
        correlation = Scale(2)(part.correlation) if sloped else None
        rows.append((source, part.groups or story.results.rows.used, *sizes, correlation))
    yield say.as_figure("variance_parts", Bars(tuple(bars), say.axis()))
    yield say.as_table("variances", rows, sloped=sloped)


def _tests(story: Story) -> Table:
    rows = (
        (story.naming.term_cell(e.term), e.test.df, Scale(1)(e.test.df_residual), *f_and_p(e.test))
        for e in story.results.type2
    )
    return story.say.mixed.as_table("mixed_tests", rows)
