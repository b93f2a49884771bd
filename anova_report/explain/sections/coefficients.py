"""The tables of coefficients and of effect sizes."""

from collections import Counter
from collections.abc import Iterator, Sequence

from anova_report.analyse.estimates.coefficients import Coefficient, EffectSize
from anova_report.analyse.sums.side_by_side import ModelCoefficient
from anova_report.analyse.sums.tables import ROUNDING
from anova_report.explain.document import Block, Cell, Paragraph, Row, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import Heads, row, table, under
from anova_report.explain.story import Story
from anova_report.explain.wording import numbers
from anova_report.explain.wording.numbers import Scale

_ROWS_A_TERM = 12


def blocks(story: Story) -> Iterator[Block]:
    yield Paragraph(story.say.coefficients.introduction())
    yield _coefficients(story)
    if column := story.absorbed:
        label, robust = story.words.label(column.name), story.results.errors.kind != "classical"
        yield Paragraph(
            story.say.coefficients.absorbed(
                label=label, groups=column.absorbed_levels, robust=robust
            )
        )
    if not story.is_exact:
        yield _sizes(story)


def _coefficients(story: Story) -> Table:
    say, listed, rows = story.say.coefficients, story.results.coefficients, []
    standardised = any(each.standardised.estimate is not None for each in listed)
    counts: Counter[str | None] = Counter()
    for each in listed:
        counts[each.term] += 1
        if counts[each.term] <= _ROWS_A_TERM:
            rows.append(_row(story, each, standardised))
    heads: Heads = [*say.each("heads"), *cells.tested_heads(story.say)]
    heads += [story.say.standard_errors.robust_p_head()] * story.results.errors.by_checks
    heads += under(say.standardised_head(), say.each("standardised_heads")) * standardised
    crossed = [part for term in story.terms.values() if term.inside for part in term.parts]
    note = say.note(
        references=list(references(story, listed)),
        interactions=bool(crossed),
        standardised=standardised,
        crosses_a_number=not all(part.is_factor for part in crossed),
        curves=any(each.basis_columns for each in listed),
        cut_short=[
            story.naming.term(t) for t, count in counts.items() if t and count > _ROWS_A_TERM
        ],
        shown=_ROWS_A_TERM,
    )
    caption = say.caption(outcome=story.response.label, unit=story.words.unit(story.response.key))
    return table("coefficients", caption, heads, rows, (note, story.r_table_note(beside=True)))


def _row(story: Story, each: Coefficient, standardised: bool) -> Row:
    value, standard = each.value, each.standardised
    noise = story.is_exact and abs(standard.estimate or 1) < ROUNDING
    scale = Scale(0) if noise else Scale.for_estimates([value])
    estimate = cells.number(value.estimate, scale)
    extra = cells.number(standard.estimate, Scale(2)), Cell(numbers.interval(standard, Scale(2)))
    colour = story.naming.colour(each.term) if each.term else None
    return row(
        Cell(coefficient_label(story, each), colour=colour),
        story.say.coefficients.aliased() if value.estimate is None else estimate,
        cells.number(value.std_error, scale),
        *cells.bounds(value, scale),
        cells.p(value.p_value),
        *[cells.p(each.findings_p_value)] * story.results.errors.by_checks,
        *extra * standardised,
    )


def coefficient_label(story: Story, each: Coefficient | ModelCoefficient) -> str:
    say, words, pieces = story.say.coefficients, story.words, []
    if each.term is None:
        return say.constant()
    parts = story.terms[each.term].parts
    for part in parts:
        label, column = words.part(part), part.columns[0]
        if part.is_factor:
            label = say.level(label=label, level=words.level(column, each.levels[column]))
        elif part.text in each.basis_columns:
            label += f" {each.basis_columns[part.text]}"
        elif part.function == "column" and words.unit(column) and len(parts) == 1:
            label = say.per_unit(label=label, unit=words.step(column, 1))
        pieces.append(label)
    return story.naming.listed(" × ".join(pieces))


def references(story: Story, listed: Sequence[Coefficient | ModelCoefficient]) -> Iterator[str]:
    """Of the factors whose own coefficients leave a level out."""
    for means in story.results.means:
        name = means.variable
        own = {f.term for f in story.results.findings if f.variables == (name,)}
        seen = {c.levels.get(name) for c in listed if c.term in own} - {None}
        if seen and means.reference not in seen:
            level, label = story.words.level(name, means.reference), story.words.label(name)
            yield story.say.coefficients.reference(level=level, label=label)


def _sizes(story: Story) -> Table:
    say, sizes = story.say.coefficients, story.results.effect_sizes
    strata = bool(story.results.strata)
    signed = not strata and any(size.part_correlation is not None for size in sizes)
    bounded = any(size.partial_low is not None for size in sizes)

    def figures(size: EffectSize) -> Row:
        second = size.generalised_eta_squared if strata else size.omega_squared
        shares = [size.eta_squared, second, size.partial_eta_squared]
        shares += [size.partial_low, size.partial_high] * bounded
        correlations = [size.part_correlation, size.partial_correlation] * signed
        signs = (cells.number(each, numbers.correlation) for each in correlations)
        return row(story.naming.term_cell(size.term), *map(cells.share, shares), *signs)

    ends = story.say.words.from_head(), story.say.words.to_head()
    first = say.each("strata_sizes_heads" if strata else "sizes_heads")
    heads: Heads = [*first, *under(say.sizes_interval_head(), ends) * bounded]
    heads += under(say.correlation_head(), say.each("correlation_heads")) * signed
    notes = [say.strata_sizes_note() if strata else say.sizes_note(intervals=bounded)]
    if any(size.inflated for size in sizes):
        notes.append(say.inflated_size_note())
    return table("effect_sizes", say.sizes_caption(), heads, map(figures, sizes), notes, True)
