"""Adjusted group means, and the differences between them."""

from collections.abc import Iterator, Mapping

from anova_report.analyse.estimates.effects import Effect, Mean, Means
from anova_report.analyse.estimates.pairs import ALL_PAIRS_UP_TO
from anova_report.analyse.ranking import largest_first
from anova_report.explain.charts import IntervalRow, Intervals
from anova_report.explain.document import Block, Figure, Heading, Row, Table
from anova_report.explain.story import Story
from anova_report.explain.tables import heading, row, when
from anova_report.explain.wording import phrases
from anova_report.explain.wording.numbers import Scale, percent

_LEVELS = 12
_PAIRS = 10
_FIGURES = 2
_PLOTTED_FROM = 4


def blocks(story: Story) -> Iterator[Block]:
    say, results = story.say.means, story.results
    own = {each.variables[0]: each for each in results.findings if not each.variables[1:]}
    # A trial's numbered entries look like subjects, until its blocks are named.
    units = set(results.errors.fitted_units) - {own[p.variable].term for p in results.precision}
    if not (factors := [each for each in results.means if own[each.variable].term not in units]):
        return
    adjusted, pairs = _is_adjusted(story), method(story)
    yield Heading(say.heading())
    if adjusted:
        averaged = [f.variable for f in factors if story.is_overridden(own[f.variable])]
        yield say.as_paragraph("introduction", averaged=averaged)
    rows = (each for factor in factors for each in _mean_rows(story, factor))
    more = any(len(f.means) > _LEVELS and not _letters(story, f) for f in factors)
    yield say.as_table("means", rows, more=more, adjusted=adjusted, pairs=pairs)
    if results.precision:
        yield _precision(story)
    several = [each for each in factors if len(each.means) > 2 and not own[each.variable].control]
    for number, each in enumerate(sorted(several, key=lambda e: -len(e.means))[:_FIGURES], 1):
        if len(each.means) >= _PLOTTED_FROM and _known(each):
            yield _figure(story, each, f"means_{number}")
    if several := [each for each in several if _comparable(each)]:
        rows = (each for factor in several for each in _difference_rows(story, factor))
        left_out = any(len(_comparable(f)) < len(f.differences) for f in several)
        yield say.as_table(
            "differences", rows, detail=True, left_out=left_out, adjusted=adjusted, pairs=pairs
        )


def method(story: Story) -> str:
    errors, rows, pairs = story.results.errors, story.results.rows, story.options.pairs or "tukey"
    own_spreads = (
        errors.why == "spread" and len(story.terms) == 1 and rows.total_weight == rows.used
    )
    return "games-howell" if pairs == "tukey" and own_spreads else pairs


def _letters(story: Story, factor: Means) -> Mapping[str, str]:
    return next((p.letters for p in story.results.precision if p.variable == factor.variable), {})


def _precision(story: Story) -> Table:
    factors, pairs = story.results.precision, method(story)
    scale = Scale.of([each.sed for each in factors], 3)
    varies = any(scale.round(f.least_sed) != scale.round(f.greatest_sed) for f in factors)
    has_cv = any(each.cv is not None for each in factors)
    rows = (
        (
            story.naming.listed(story.naming.variable(each.variable)),
            scale(each.sed),
            *when(varies, scale(each.least_sed), scale(each.greatest_sed)),
            Scale(int(round(each.df, 1) % 1 > 0))(each.df),
            scale(each.lsd),
            *when(pairs != "none", scale(each.margin)),
            *when(has_cv, percent(each.cv)),
        )
        for each in factors
    )
    return story.say.means.as_table("precision", rows, pairs=pairs, varies=varies, cv=has_cv)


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


def _mean_rows(story: Story, factor: Means) -> Iterator[Row]:
    scale, known, shown, half = _scale(factor), _known(factor), _ranked(factor), _LEVELS // 2
    if not (letters := _letters(story, factor)):
        shown = known[:half] + known[-half:] if len(known) > _LEVELS else shown[:_LEVELS]
    yield heading(story.say.means.factor(factor=factor, shown=len(shown), known=len(known)))
    for mean in shown:
        yield row(
            story.words.level(factor.variable, mean.level),
            mean.raw.rows,
            *when(_is_adjusted(story), phrases.estimate(story, mean.raw, scale)),
            phrases.estimate(story, mean.value, scale),
            *map(scale, (mean.value.low, mean.value.high)),
            letters.get(mean.level),
        )


def _figure(story: Story, factor: Means, key: str) -> Figure:
    scale, name, rows = _scale(factor), factor.variable, []
    for mean in _ranked(factor):
        value, text = mean.value, story.write(phrases.estimate(story, mean.value, scale))
        label, colour = story.words.level(name, mean.level), story.naming.colour_of_variable(name)
        rows.append(IntervalRow(label, colour, value.estimate, value.low, value.high, text))
    chart = Intervals(tuple(rows), story.response.modelled_axis)
    ranked = [story.words.group(name, mean.level) for mean in _known(factor)]
    facts = {"factor": factor, "ranked": ranked, "adjusted": _is_adjusted(story)}
    return story.say.means.as_figure("plot", chart, key, **facts)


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
    yield heading(say.pairs(factor=factor, reference=reference, shown=len(shown), pairs=len(pairs)))
    for effect in shown:
        end, start = words.value(name, effect.change.end), words.value(name, effect.change.start)
        figures = phrases.tested(story, phrases.shown(story, effect.value), scale)
        yield row(say.pair(group=end, other=start), *figures)
