"""Who is in the data: the usual first table of a paper, and how the predictors go together."""

from collections.abc import Iterator, Sequence

from anova_report.analyse.described.sample import Average, Described
from anova_report.explain.charts import Tile, Tiles
from anova_report.explain.document import Block, Cell, Figure, Head, Paragraph, Row, Section, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import row, table
from anova_report.explain.story import Story
from anova_report.explain.wording import links, numbers
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.words import joined

# These keep the section to a page, unless it is asked for by name.
_MOST_ROWS, _MOST_LEVELS = 24, 7
_MEDIANS_UP_TO = 2


def section(story: Story) -> Section:
    say, sample = story.say.sample, story.results.sample
    sizes = [(story.words.group(str(sample.by), k), n) for k, n in sample.groups.items()]
    text = say.rows(rows=story.words.rows(story.results.rows.used), groups=sizes)
    blocks: list[Block] = [Paragraph(joined(text, _closest(story))), _table(story)]
    if sample.pairs[1:] and sample.pairs[0].association.degree != "none":
        blocks.append(_figure(story))
    return Section("sample", say.title(), say.question(), tuple(blocks))


def _closest(story: Story) -> str:
    if not (pairs := story.results.sample.pairs):
        return ""
    terms, association = pairs[0].terms, pairs[0].association
    return story.say.sample.closest(
        labels=story.naming.names(terms),
        degree=association.degree,
        several=len(pairs) > 1,
        link=links.link(story, terms, association, matters=False),
    )


def _table(story: Story) -> Table:
    say, sample, words = story.say.sample, story.results.sample, story.words
    whole = "sample" in story.options.section
    listed = [each for each in sample.columns if each.column != sample.by]
    sizes = [story.results.rows.used, *sample.groups.values()]
    titles = [say.everyone(), *(words.key(str(sample.by), level) for level in sample.groups)]
    has_medians = any(each.median is not None for c in listed for each in c.averages)
    medians = has_medians * (len(sizes) if len(sample.groups) <= _MEDIANS_UP_TO else 1)
    missing = any(each.missing != 0 for each in listed)
    kinds = {"means": any(c.averages for c in listed), "counts": any(c.counts for c in listed)}
    heads: list[Head | str] = [""]
    for i, (title, size) in enumerate(zip(titles, sizes, strict=True)):
        group = say.group_head(group=title, rows=size) if sample.groups else ""
        texts = [say.figures_head(**kinds), *[say.median_head()] * (i < medians)]
        heads += [Head(text, group=group) for text in texts]
    heads += [say.missing_head()] * missing
    rows: list[Row] = []
    left_out, cut = [], []
    for each in listed:
        own = list(_rows(story, each, sizes, medians, missing, whole))
        if whole or len(rows) + len(own) <= _MOST_ROWS:
            rows += own
            cut += [words.label(each.column)] * (len(own) < len(words.columns[each.column].levels))
        else:
            left_out.append(words.label(each.column))
    note = say.note(
        **kinds,
        missing=missing,
        weighted=bool(story.options.weights) and story.results.errors.weights != "counts",
        medians_of=sample.medians_of if medians else None,
        hidden=any(None in counts for each in listed for counts in each.counts.values()),
        cut=cut,
        left_out=left_out,
    )
    caption = say.caption(noun=words.noun, by=sample.by and words.label(sample.by))
    return table("sample", caption, heads, rows, [note])


def _rows(
    story: Story, each: Described, sizes: Sequence[int], medians: int, missing: bool, whole: bool
) -> Iterator[Row]:
    say, words, name = story.say.sample, story.words, each.column
    gaps = [Cell(say.few()) if each.missing is None else cells.whole(each.missing)] * missing
    if each.averages:
        figures = [_averages(story, name, one, each.averages[0]) for one in each.averages]
        shown = (cell for i, pair in enumerate(figures) for cell in pair[: 1 + (i < medians)])
        yield row(story.naming.listed(words.axis(name)), *shown, *gaps)
        return
    for level in _shown_levels(each, whole):
        counts = [_count(story, *pair) for pair in zip(each.counts[level], sizes, strict=True)]
        shown = (c for i, one in enumerate(counts) for c in (one, cells.BLANK)[: 1 + (i < medians)])
        label = story.say.coefficients.level(
            label=words.label(name), level=_level(story, name, level)
        )
        yield row(story.naming.listed(label), *shown, *gaps)
        gaps = [cells.BLANK] * missing


def _shown_levels(each: Described, whole: bool) -> list[str]:
    largest = sorted(each.counts, key=lambda level: -(each.counts[level][0] or 0))
    cut = len(largest) > _MOST_LEVELS and not whole
    return [level for level in each.counts if not cut or level in largest[: _MOST_LEVELS // 2]]


def _level(story: Story, name: str, level: str) -> str:
    column = story.words.columns[name]
    if len(column.scores) == 2:
        return column.scores[int(level)]
    return story.words.value(name, float(level) if column.kind == "date" else level)


def _averages(story: Story, name: str, one: Average, everyone: Average) -> tuple[Cell, Cell]:
    say, scale = story.say.sample, Scale.of([everyone.spread or everyone.mean], 3)
    if story.words.is_date(name):
        mean, median = (
            "" if day is None else story.words.value(name, day // 1)
            for day in (one.mean, one.median)
        )
        return Cell(say.mean(mean=mean, spread=Scale(0)(one.spread))), Cell(median)
    text = say.mean(mean=scale(one.mean), spread=scale(one.spread))
    return Cell(text, one.mean), cells.number(one.median, scale)


def _count(story: Story, count: int | None, size: int) -> Cell:
    if count is None:
        return Cell(story.say.sample.hidden())
    return Cell(story.say.sample.count(count=count, share=numbers.percent(count / size, 0)), count)


def _figure(story: Story) -> Figure:
    say, pairs = story.say.sample, {p.terms: p.association for p in story.results.sample.pairs}
    terms = [term for term in story.findings if any(term in pair for pair in pairs)]
    labels = tuple(with_direction(story, term) for term in terms)

    def tile(first: str, second: str) -> Tile | None:
        if not (link := pairs.get((first, second))) or link.strength is None:
            return None
        text = story.write(numbers.correlation(link.strength))
        return Tile(link.strength, text, signed=link.measure == "r")

    tiles = tuple(tuple(tile(first, second) for first in terms[:-1]) for second in terms[1:])
    caption = say.figure_caption(
        signed=any(link.measure == "r" for link in pairs.values()),
        unsigned=any(link.measure != "r" for link in pairs.values()),
        shown=len(terms),
        predictors=sum(len(each.variables) == 1 for each in story.results.findings),
        weighted=bool(story.options.weights),
    )
    return Figure("predictors", caption, _closest(story), Tiles(labels[1:], labels[:-1], tiles))


def with_direction(story: Story, term: str) -> str:
    """Of two groups, a correlation is with being in one."""
    label, name = story.naming.subject(term), story.findings[term].variables[0]
    means = story.means.get(name)
    if means and len(means.means) == 2:
        (level,) = (each.level for each in means.means if each.level != means.reference)
        label = story.say.coefficients.level(label=label, level=story.words.level(name, level))
    return story.naming.listed(label)
