"""Models side by side: the regression table, each pair compared, and how coefficients move."""

from collections.abc import Iterator
from dataclasses import replace

from anova_report.analyse.sums.side_by_side import ModelCoefficient, ModelComparison, ModelPair
from anova_report.explain.charts import Bar, Bars, IntervalRow, Intervals, Segment
from anova_report.explain.document import Block, Figure, Paragraph, Row, Section, Table
from anova_report.explain.sections import coefficients
from anova_report.explain.sections.overlap.stories import pair_text
from anova_report.explain.story import Story
from anova_report.explain.tables import Item, Items, f_and_p, row
from anova_report.explain.wording.numbers import Scale, p_value, percent
from anova_report.explain.wording.words import joined

_MOST_PLOTTED = 24
_EVERY_PAIR_UP_TO = 4

# One coefficient, by the position of each model that has it.
Across = dict[int, ModelCoefficient]


def section(story: Story) -> Section | None:
    if not (compared := story.results.side_by_side):
        return None
    story = widened(story)
    say, names, lines = story.say.side_by_side, _names(story, compared), dict[str, Across]()
    for i, model in enumerate(compared.models):
        for each in model.coefficients:
            lines.setdefault(each.name, {})[i] = each
    neighbours = [each for each in compared.pairs if abs(each.first - each.second) == 1]
    steps = (say.pair(pair=each, names=names) for each in neighbours)
    pairs = compared.pairs if len(names) <= _EVERY_PAIR_UP_TO else neighbours
    blocks = (
        Paragraph(joined(say.same_rows(), say.best(names=names), *steps)),
        *_drops(story, compared),
        _regression_table(story, compared, lines),
        say.as_table(
            "model_pairs",
            (_pair_row(story, compared, pair) for pair in pairs),
            tested=any(pair.test for pair in pairs),
        ),
        _moves(story, names, list(lines.values())),
    )
    return say.as_section(blocks)


def summary(story: Story) -> list[Paragraph]:
    """For page 1. It tells whether pairs add up only where the models differ in that."""
    if not (compared := story.results.side_by_side):
        return []
    verdicts = {each.pair.verdict: each.pair.terms for each in compared.models if each.pair}
    main = next(each for each in compared.models if each.main)
    paragraph = widened(story).say.side_by_side.as_paragraph(
        "summary",
        "finding",
        names=_names(story, compared),
        main=compared.models.index(main),
        best=[each for each in compared.models if each.best] == [main],
        pairs=verdicts if len(verdicts) > 1 else {},
    )
    return [paragraph]


def widened(story: Story) -> Story:
    """With names and colours for the other models' predictors too."""
    if not (compared := (results := story.results).side_by_side):
        return story
    findings = (*results.findings, *(f for f in compared.findings if f.term not in story.findings))
    means = (*results.means, *compared.means)
    results = replace(results, terms=compared.terms, findings=findings, means=means)
    return Story(results, story.options)


def _names(story: Story, compared: ModelComparison) -> list[str]:
    say = story.say.side_by_side
    return [say.name(name=each.name, number=i) for i, each in enumerate(compared.models, 1)]


def _regression_table(story: Story, compared: ModelComparison, lines: dict[str, Across]) -> Table:
    say, models, used = story.say.side_by_side, compared.models, story.results.rows.used
    constant, *others = (next(iter(line.values())) for line in lines.values())
    shown = coefficients.first_of_each_term([*others, constant])
    rows = [_coefficient_row(story, lines[each.name], len(models)) for each in shown]
    fits = [
        (
            used,
            percent(each.fit.r_squared),
            percent(each.adjusted_r_squared),
            Scale(1)(each.fit.aic),
        )
        for each in models
    ]
    for i, label in enumerate(say.each("fit_rows")):
        rows.append(row(label, *(cell for fit in fits for cell in (fit[i], "")), total=not i))
    return say.as_table(
        "side_by_side",
        rows,
        names=_names(story, compared),
        turned=any(c.judged.clear != c.value.clear for m in models for c in m.coefficients),
        **coefficients.note_facts(story, [*others, constant]),
    )


def _label(story: Story, line: Across) -> str:
    return coefficients.coefficient_label(story, next(iter(line.values())))


def _coefficient_row(story: Story, line: Across, models: int) -> Row:
    scale, shown = Scale.for_estimates(each.value for each in line.values()), list[Item]()
    for each in map(line.get, range(models)):
        if each is None or each.value.estimate is None:
            shown += [story.say.coefficients.aliased() if each else "", ""]
        else:
            error = story.say.side_by_side.error(error=scale(each.value.std_error), of=each)
            shown += [scale(each.value.estimate), error]
    return row(_label(story, line), *shown)


def _pair_row(story: Story, compared: ModelComparison, pair: ModelPair) -> Items:
    gain = compared.models[pair.second].fit.r_squared - compared.models[pair.first].fit.r_squared
    test: Items = [None] * 4
    if pair.test and pair.judged:
        robust = p_value(pair.judged.p_value) if story.results.errors.by_checks else None
        test = pair.test.df, *f_and_p(pair.test), robust
    texts = story.say.side_by_side.each("pair_row", pair=pair, names=_names(story, compared))
    return *texts, Scale(1)(100 * gain, sign=True), Scale(1)(pair.aic_change, sign=True), *test


def _drops(story: Story, compared: ModelComparison) -> Iterator[Block]:
    """Whether each model's two predictors add up, where several models have just two."""
    say, amounts, bars = story.say.side_by_side, story.amounts, []
    named = zip(_names(story, compared), compared.models, strict=True)
    if len(pairs := [(name, each.pair) for name, each in named if each.pair]) < 2:
        return
    for name, pair in pairs:
        yield Paragraph(pair_text(story, pair), say.model_lead(name=name))
        alone = tuple(
            Segment(amounts.size(size), story.naming.colour(t), label=story.naming.name(t))
            for t, size in zip(pair.terms, pair.alone, strict=True)
        )
        together = (Segment(amounts.size(pair.together), None),)
        first, second = say.each("drop_bars", name=name)
        bars.append(Bar(first, alone, story.write(amounts.summed(pair.alone))))
        bars.append(Bar(second, together, story.write(amounts(pair.together)), strong=True))
    yield say.as_figure("model_drops", Bars(tuple(bars), story.say.overlap.axis()))


def _moves(story: Story, names: list[str], lines: list[Across]) -> Figure | None:
    """The coefficients that mean the same in several models, those in focus first."""
    say, focus = story.say.side_by_side, {move.change.variable for move in story.results.focus}
    shared = [
        {i: c for i, c in line.items() if c.plain and c.judged.estimate is not None}
        for line in lines
    ]
    shared = [line for line in shared if len(line) > 1]
    shared.sort(key=lambda line: _column(story, line) not in focus)
    if not (plotted := shared[: _MOST_PLOTTED // len(names)]):
        return None
    standardised, rows = len({_column(story, line) for line in plotted}) > 1, []
    for line in plotted:
        scale = Scale(2) if standardised else Scale.for_estimates(c.value for c in line.values())
        colour = story.naming.colour_of_variable(_column(story, line))
        for i, each in line.items():
            value = each.judged.times(each.scale if standardised else 1)
            label = say.move(label=_label(story, line), model=names[i])
            text = story.write(scale(value.estimate))
            rows.append(IntervalRow(label, colour, value.estimate, value.low, value.high, text))
    chart = Intervals(tuple(rows), say.moves_axis(standardised=standardised), 0.0)
    return say.as_figure(
        "coefficient_moves",
        chart,
        standardised=standardised,
        shown=len(plotted),
        shared=len(shared),
    )


def _column(story: Story, line: Across) -> str:
    return story.terms[str(next(iter(line.values())).term)].parts[0].columns[0]
