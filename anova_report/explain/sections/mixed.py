"""A mixed model's variance parts, and the error that each term is judged against."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import sqrt

from anova_report.analyse.mixed.variances import VariancePart
from anova_report.explain.charts import Bar, Bars, Segment
from anova_report.explain.document import Cell, Figure, Head, Paragraph, Section, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import row, table
from anova_report.explain.story import Story
from anova_report.explain.wording import numbers
from anova_report.explain.wording.notation import Number
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.words import joined

Parts = Sequence[VariancePart]


def section(story: Story) -> Section | None:
    say, parts = story.say.mixed, story.results.random
    if not parts:
        return None
    points = Scale(0).closed([100 * part.share for part in parts], 100)
    shares = {
        part.name: numbers.percent(point / 100 if 0 < point < 100 else part.share, 0)
        for part, point in zip(parts, points, strict=True)
    }
    kinds = [list(own) for _, own in groupby(parts[:-1], lambda part: part.columns)]
    told = joined(say.introduction(), *_division(story, kinds, shares))
    blocks = (
        Paragraph(told),
        _figure(story, parts, shares),
        _variances(story, parts, shares),
        Paragraph(joined(*_reasons(story, kinds)), say.reasons_lead()),
        _tests(story),
    )
    return Section("mixed", say.title(), say.question(), blocks)


def basis(story: Story) -> str:
    """For page 1, where there is more to say than that one kind of group is alike."""
    parts = story.results.random[:-1]
    kinds = {part.columns: (part.groups, _labels(story, part)) for part in parts}
    slopes = dict.fromkeys(part.finding for part in parts if part.variance)
    return story.say.mixed.basis(
        rows=story.words.rows(story.results.rows.used),
        groups=[story.say.findings.unit_count(count=n, labels=of) for n, of in kinds.values()],
        one=story.say.findings.one_unit(labels=_labels(story, parts[0])),
        alike=any(part.variance for part in parts),
        slopes=[story.naming.subject(name) for name in slopes if name],
    )


def _labels(story: Story, part: VariancePart) -> list[str]:
    return list(map(story.words.label, part.columns))


def _slope(story: Story, part: VariancePart) -> str:
    slope = part.slope or ""
    return story.naming.term(slope) if slope in story.terms else slope


def _division(story: Story, kinds: Sequence[Parts], shares: dict[str, Number]) -> Iterator[str]:
    say, parts = story.say.mixed, story.results.random
    for own in kinds:
        facts = {"count": own[0].groups, "labels": _labels(story, own[0])}
        for part in own:
            slope, share = _slope(story, part), shares[part.name]
            yield say.part(**facts, slope=slope, share=share, zero=not part.variance)
        if own[0].singular and all(part.variance for part in own):
            yield say.singular(**facts)
    yield say.rest(share=shares[parts[-1].name], whole=parts[-1].share == 1)
    if len(parts) == 2 and parts[0].variance and not parts[0].slope:
        correlation = numbers.correlation(parts[0].share)
        yield say.intraclass(labels=_labels(story, parts[0]), correlation=correlation)


def _reasons(story: Story, kinds: Sequence[Parts]) -> Iterator[str]:
    """A term is told of under the fewest groups that it leans on."""
    say, left = story.say.mixed, [each.term for each in story.results.findings if each.test.df]
    for own in (own for own in kinds if any(part.variance for part in own)):
        facts = {"count": own[0].groups, "labels": _labels(story, own[0])}
        constant = [name for name in left if name in own[0].constant]
        sloped = [n for n in left if any(p.variance and n == p.finding for p in own)]
        for names, macro in ((constant, say.between), (sloped, say.sloped)):
            if names:
                yield macro(**facts, names=list(map(story.naming.subject, names)))
        left = [name for name in left if name not in (*constant, *sloped)]
    if left:
        alike = story.results.random[-1].share < 1
        yield say.within(names=list(map(story.naming.subject, left)), alike=alike)
    yield say.least_squares()


def _source(story: Story, part: VariancePart) -> str:
    return story.say.mixed.source(labels=_labels(story, part), slope=_slope(story, part))


def _figure(story: Story, parts: Parts, shares: dict[str, Number]) -> Figure:
    say = story.say.mixed
    bars = tuple(
        Bar(
            _source(story, part),
            (Segment(100 * part.share, None, pale=not part.columns),),
            story.write(shares[part.name]),
        )
        for part in parts
    )
    sizes = [(bar.label, bar.text) for bar in bars]
    caption = say.figure_caption(outcome=story.response.label)
    return Figure("variance_parts", caption, say.figure_alt(sizes=sizes), Bars(bars, say.axis()))


def _variances(story: Story, parts: Parts, shares: dict[str, Number]) -> Table:
    say, sloped = story.say.mixed, any(part.slope for part in parts)
    variances = Scale.of(part.variance for part in parts)
    spreads = Scale.of(sqrt(part.variance) for part in parts)
    rows = (
        row(
            _source(story, part),
            cells.whole(part.groups or story.results.rows.used),
            cells.number(part.variance, variances),
            cells.number(sqrt(part.variance), spreads),
            Cell(shares[part.name], part.share),
            *[cells.number(part.correlation, Scale(2))] * sloped,
        )
        for part in parts
    )
    heads = [*say.each("variances_heads"), *[say.correlation_head()] * sloped]
    note = say.variances_note(sloped=sloped, weighted=story.results.errors.weights == "precision")
    return table("variances", say.variances_caption(), heads, rows, [note])


def _tests(story: Story) -> Table:
    say = story.say.mixed
    rows = (
        row(
            story.naming.term_cell(each.term),
            cells.whole(each.test.df),
            cells.number(each.test.df_residual, Scale(1)),
            cells.f(each.test.f_value),
            cells.p(each.test.p_value),
        )
        for each in story.results.type2
    )
    heads = map(Head, say.each("tests_heads"), (False, True, True, True, True))
    return table("mixed_tests", say.tests_caption(), heads, rows)
