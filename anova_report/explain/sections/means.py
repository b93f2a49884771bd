"""Adjusted group means, and the differences between them."""

from collections.abc import Iterator, Mapping
from itertools import compress

from anova_report.analyse.estimates.effects import Effect, Mean, Means
from anova_report.analyse.estimates.pairs import ALL_PAIRS_UP_TO
from anova_report.analyse.ranking import largest_first
from anova_report.explain.charts import IntervalRow, Intervals
from anova_report.explain.document import Block, Cell, Figure, Heading, Paragraph, Row, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import estimate, heading, row, table, tested
from anova_report.explain.story import Story
from anova_report.explain.wording import phrases
from anova_report.explain.wording.numbers import Scale

_LEVELS = 12
_PAIRS = 10
_FIGURES = 2
_PLOTTED_FROM = 4


def blocks(story: Story) -> Iterator[Block]:
    say, own = (
        story.say.means,
        {f.variables[0]: f for f in story.results.findings if not f.variables[1:]},
    )
    # A trial's numbered entries look like subjects, until its blocks are named.
    entries = {own[each.variable].term for each in story.results.precision}
    units = set(story.results.errors.fitted_units) - entries
    factors = [each for each in story.results.means if own[each.variable].term not in units]
    if not factors:
        return
    yield Heading(say.heading())
    if _is_adjusted(story):
        averaged = [f.variable for f in factors if story.is_overridden(own[f.variable])]
        equal, names = (
            story.options.mean_weights == "equal",
            list(map(story.naming.variable, averaged)),
        )
        yield Paragraph(say.introduction(equal_weights=equal, averaged=names))
    means = say.each("adjusted_heads" if _is_adjusted(story) else "plain_heads")
    lettered = any(each.letters for each in story.results.precision)
    shortened = any(len(f.means) > _LEVELS and not _letters(story, f) for f in factors)
    yield table(
        "means",
        say.caption(outcome=story.words.axis(story.response.key, story.response.label)),
        (
            say.group_head(),
            say.rows_head(noun=story.words.noun),
            *means,
            *cells.interval_heads(story.say),
            *[cells.label_head(say.letters_head())] * lettered,
        ),
        (each for factor in factors for each in _mean_rows(story, factor, lettered)),
        story.notes(
            say.more_note() if shortened else "",
            say.letters_note(pairs=method(story)) if lettered else "",
        ),
    )
    if story.results.precision:
        yield _precision(story)
    several = [each for each in factors if len(each.means) > 2 and not own[each.variable].control]
    for number, each in enumerate(sorted(several, key=lambda e: -len(e.means))[:_FIGURES], 1):
        if len(each.means) >= _PLOTTED_FROM and _known(each):
            yield _figure(story, each, number)
    if several := [each for each in several if _comparable(each)]:
        yield table(
            "differences",
            say.differences_caption(adjusted=_is_adjusted(story)),
            (say.pair_head(), phrases.difference_head(story), *cells.tested_heads(story.say)),
            (each for factor in several for each in _difference_rows(story, factor)),
            story.notes(
                say.differences_note(
                    pairs=method(story),
                    left_out=any(len(_comparable(f)) < len(f.differences) for f in several),
                )
            ),
            detail=True,
        )


def method(story: Story) -> str:
    errors, pairs = story.results.errors, story.options.pairs or "tukey"
    own_spreads = errors.why == "spread" and len(story.terms) == 1 and not story.options.weights
    return "games-howell" if pairs == "tukey" and own_spreads else pairs


def _letters(story: Story, factor: Means) -> Mapping[str, str]:
    return next((p.letters for p in story.results.precision if p.variable == factor.variable), {})


def _precision(story: Story) -> Table:
    say, factors, pairs = story.say.means, story.results.precision, method(story)
    scale = Scale.of([each.sed for each in factors], 3)
    varies = any(scale.round(f.least_sed) != scale.round(f.greatest_sed) for f in factors)
    has_cv = any(each.cv is not None for each in factors)
    shown = (True, True, varies, varies, True, True, pairs != "none", has_cv)
    rows = (
        (
            Cell(story.naming.listed(story.naming.variable(each.variable))),
            *(cells.number(sed, scale) for sed in (each.sed, each.least_sed, each.greatest_sed)),
            cells.number(each.df, Scale(int(round(each.df, 1) % 1 > 0))),
            *(cells.number(margin, scale) for margin in (each.lsd, each.margin)),
            cells.share(each.cv),
        )
        for each in factors
    )
    return table(
        "precision",
        say.precision_caption(outcome=story.words.axis(story.response.key, story.response.label)),
        compress(say.each("precision_heads"), shown),
        (row(*compress(each, shown)) for each in rows),
        story.notes(say.precision_note(pairs=pairs, varies=varies, cv=has_cv)),
    )


def _is_adjusted(story: Story) -> bool:
    """With no other predictor to allow for, the model's means are the groups' own."""
    return len(story.findings) > 1 or not story.results.overall.centred


def _known(factor: Means) -> list[Mean]:
    """The means that can be estimated, highest first."""
    known = (mean for mean in factor.means if mean.value.estimate is not None)
    return largest_first(known, lambda mean: mean.value.estimate or 0)


def _ranked(factor: Means) -> list[Mean]:
    """In the factor's own order, unless there are many."""
    if len(factor.means) <= _LEVELS:
        return list(factor.means)
    return _known(factor) + [mean for mean in factor.means if mean.value.estimate is None]


def _scale(factor: Means) -> Scale:
    return Scale.for_estimates(m.raw if m.value.estimate is None else m.value for m in factor.means)


def _mean_rows(story: Story, factor: Means, lettered: bool) -> Iterator[Row]:
    say, name, scale, known = story.say, factor.variable, _scale(factor), _known(factor)
    label, groups, half = (
        story.naming.listed(story.naming.variable(name)),
        len(factor.means),
        _LEVELS // 2,
    )
    shown = _ranked(factor)[:_LEVELS]
    if letters := _letters(story, factor):
        shown = _ranked(factor)
    elif len(known) > _LEVELS:
        shown = known[:half] + known[-half:]
        label = say.means.extremes(label=label, each=half, known=len(known), groups=groups)
    elif groups > _LEVELS:
        label = say.means.some(label=label, shown=_LEVELS, groups=groups)
    yield heading(label)
    for mean in shown:
        figures = (estimate(say, v, scale) for v in [mean.raw] * _is_adjusted(story) + [mean.value])
        level, rows = story.words.level(name, mean.level), cells.whole(mean.raw.rows)
        group = [letters.get(mean.level, "")] * lettered
        yield row(level, rows, *figures, *cells.bounds(mean.value, scale), *group)


def _figure(story: Story, factor: Means, number: int) -> Figure:
    scale, name, known, rows = _scale(factor), factor.variable, _known(factor), []
    for mean in _ranked(factor):
        value, text = mean.value, story.write(estimate(story.say, mean.value, scale).text)
        label, colour = story.words.level(name, mean.level), story.naming.colour_of_variable(name)
        rows.append(IntervalRow(label, colour, value.estimate, value.low, value.high, text))
    caption = story.say.means.figure_caption(
        label=story.naming.variable(name),
        adjusted=_is_adjusted(story),
        highest=story.words.group(name, known[0].level),
        lowest=story.words.group(name, known[-1].level),
        known=len(known),
        groups=len(factor.means),
    )
    axis = story.words.axis(story.response.key, story.response.label)
    return Figure(f"means_{number}", caption, caption, Intervals(tuple(rows), axis))


def _comparable(factor: Means) -> list[Effect]:
    return [each for each in factor.differences if each.value.estimate is not None]


def _strength(effect: Effect) -> float:
    return abs(effect.value.estimate or 0) / (effect.value.std_error or 1)


def _difference_rows(story: Story, factor: Means) -> Iterator[Row]:
    say, words, name, pairs = story.say.means, story.words, factor.variable, _comparable(factor)
    scale = phrases.scale_for(story, *(effect.value for effect in pairs))
    most = ALL_PAIRS_UP_TO if story.options.pairs else _PAIRS
    shown = largest_first(pairs, _strength)[:most] if len(pairs) > most else pairs
    reference = words.level(name, factor.reference) if len(factor.means) > ALL_PAIRS_UP_TO else ""
    label = story.naming.listed(story.naming.variable(name))
    yield heading(say.pairs(label=label, reference=reference, shown=len(shown), pairs=len(pairs)))
    for effect in shown:
        end, start = words.value(name, effect.change.end), words.value(name, effect.change.start)
        figures = tested(story.say, phrases.shown(story, effect.value), scale)
        yield row(say.pair(group=end, other=start), *figures)
