"""Who is in the data: the usual first table of a paper, and how the predictors go together."""

from collections.abc import Iterator

from anova_report.analyse.described.sample import Average, Described
from anova_report.explain.charts import Tile, Tiles
from anova_report.explain.document import Cell, Figure, Paragraph, Section, Table
from anova_report.explain.story import Story
from anova_report.explain.tables import Items
from anova_report.explain.wording import links
from anova_report.explain.wording.notation import Number
from anova_report.explain.wording.numbers import Scale, correlation
from anova_report.explain.wording.words import joined

# These keep the section to a page, unless it is asked for by name.
_MOST_ROWS, _MOST_LEVELS = 24, 7
_MEDIANS_UP_TO = 2


def section(story: Story) -> Section:
    say, sample = story.say.sample, story.results.sample
    sizes = [(story.words.group(str(sample.by), k), n) for k, n in sample.groups.items()]
    closest, figure = "", None
    if sample.pairs:
        pair = sample.pairs[0]
        link = links.link(story, pair.terms, pair.association, matters=False)
        closest = say.closest(pair=pair, link=link)
        if sample.pairs[1:] and pair.association.degree != "none":
            figure = _figure(story, closest)
    return say.as_section(
        (Paragraph(joined(say.rows(groups=sizes), closest)), _table(story), figure)
    )


def _table(story: Story) -> Table:
    sample, words, whole = story.results.sample, story.words, "sample" in story.options.section
    listed = [each for each in sample.columns if each.column != sample.by]
    missing = any(each.missing != 0 for each in listed)
    rows: list[Items] = []
    left_out, cut = [], []
    for each in listed:
        own = list(_rows(story, each, whole))
        if whole or len(rows) + len(own) <= _MOST_ROWS:
            gaps = story.say.sample.few() if each.missing is None else each.missing
            rows += [(*cells, gaps if missing and not i else None) for i, cells in enumerate(own)]
            cut += [each.column] * (len(own) < len(words.columns[each.column].levels))
        else:
            left_out.append(each.column)
    return story.say.sample.as_table(
        "sample",
        rows,
        groups=[(words.key(str(sample.by), level), n) for level, n in sample.groups.items()],
        means=any(each.averages for each in listed),
        counts=any(each.counts for each in listed),
        medians=any(one.median is not None for each in listed for one in each.averages),
        missing=missing,
        hidden=any(None in counts for each in listed for counts in each.counts.values()),
        cut=cut,
        left_out=left_out,
    )


def _rows(story: Story, each: Described, whole: bool) -> Iterator[Items]:
    """A label, and then a figure and a median for everyone and for each group."""
    words, name, groups = story.words, each.column, story.results.sample.groups
    if each.averages:
        scale = Scale.of([each.averages[0].spread or each.averages[0].mean], 3)
        pairs = (_average(story, name, one, scale) for one in each.averages)
        medians = len(each.averages) if len(groups) <= _MEDIANS_UP_TO else 1
        shown = ((mean, median if i < medians else None) for i, (mean, median) in enumerate(pairs))
        yield story.naming.listed(words.axis(name)), *(cell for pair in shown for cell in pair)
        return
    largest = sorted(each.counts, key=lambda level: -(each.counts[level][0] or 0))
    kept = largest if whole or len(largest) <= _MOST_LEVELS else largest[: _MOST_LEVELS // 2]
    for level in (level for level in each.counts if level in kept):
        label = story.say.coefficients.level(
            label=words.label(name), level=_level(story, name, level)
        )
        sizes = zip(each.counts[level], (story.results.rows.used, *groups.values()), strict=True)
        counts = (Cell(story.say.sample.count(count=n, size=size), n) for n, size in sizes)
        yield story.naming.listed(label), *(cell for count in counts for cell in (count, None))


def _level(story: Story, name: str, level: str) -> str:
    column = story.words.columns[name]
    if len(column.scores) == 2:
        return column.scores[int(level)]
    return story.words.value(name, float(level) if column.kind == "date" else level)


def _average(story: Story, name: str, one: Average, scale: Scale) -> Items:
    is_date = story.words.is_date(name)

    def shown(value: float) -> str | Number:
        return story.words.value(name, value // 1) if is_date else scale(value)

    spread = (Scale(0) if is_date else scale)(one.spread)
    mean = Cell(story.say.sample.mean(mean=shown(one.mean), spread=spread), one.mean)
    return mean, None if one.median is None else shown(one.median)


def _figure(story: Story, closest: str) -> Figure:
    pairs = {pair.terms: pair.association for pair in story.results.sample.pairs}
    terms = [term for term in story.findings if any(term in pair for pair in pairs)]
    labels = tuple(with_direction(story, term) for term in terms)

    def tile(first: str, second: str) -> Tile | None:
        if not (link := pairs.get((first, second))) or link.strength is None:
            return None
        return Tile(link.strength, story.write(correlation(link.strength)), link.measure == "r")

    tiles = tuple(tuple(tile(first, second) for first in terms[:-1]) for second in terms[1:])
    return story.say.sample.as_figure(
        "predictors",
        Tiles(labels[1:], labels[:-1], tiles),
        closest=closest,
        signed={link.measure == "r" for link in pairs.values()},
        shown=len(terms),
        predictors=sum(len(each.variables) == 1 for each in story.results.findings),
    )


def with_direction(story: Story, term: str) -> str:
    """Of two groups, a correlation is with being in one."""
    label, name = story.naming.subject(term), story.findings[term].variables[0]
    means = story.means.get(name)
    if means and len(means.means) == 2:
        (level,) = (each.level for each in means.means if each.level != means.reference)
        label = story.say.coefficients.level(label=label, level=story.words.level(name, level))
    return story.naming.listed(label)
