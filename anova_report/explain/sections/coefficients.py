"""The tables of coefficients and of effect sizes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from anova_report.analyse.estimates.coefficients import Coefficient
from anova_report.analyse.sums.side_by_side import ModelCoefficient
from anova_report.analyse.sums.tables import ROUNDING
from anova_report.explain.document import Block, Cell, Table
from anova_report.explain.story import Story
from anova_report.explain.tables import Items, when
from anova_report.explain.wording.numbers import Scale, correlation, interval, p_value, percent

Listed = TypeVar("Listed", Coefficient, ModelCoefficient)

_ROWS_A_TERM = 12


def blocks(story: Story) -> Iterator[Block]:
    say, listed = story.say.coefficients, story.results.coefficients
    standardised = any(each.standardised.estimate is not None for each in listed)
    crossed = [part for term in story.terms.values() if term.inside for part in term.parts]
    yield say.as_paragraph("introduction")
    yield say.as_table(
        "coefficients",
        (_row(story, each, standardised) for each in first_of_each_term(listed)),
        standardised=standardised,
        crosses_a_number=not all(part.is_factor for part in crossed),
        curves=any(each.basis_columns for each in listed),
        **note_facts(story, listed),
    )
    if story.absorbed:
        yield say.as_paragraph("absorbed", column=story.absorbed)
    if not story.is_exact:
        yield _sizes(story)


def first_of_each_term(listed: Iterable[Listed]) -> Iterator[Listed]:
    counts: Counter[str | None] = Counter()
    for each in listed:
        counts[each.term] += 1
        if counts[each.term] <= _ROWS_A_TERM:
            yield each


def note_facts(story: Story, listed: Sequence[Listed]) -> dict[str, Any]:
    """The levels that the coefficients leave out, and the terms whose rows are cut short."""
    references = []
    for means in story.results.means:
        name = means.variable
        own = {f.term for f in story.results.findings if f.variables == (name,)}
        seen = {c.levels.get(name) for c in listed if c.term in own} - {None}
        if seen and means.reference not in seen:
            level = story.words.level(name, means.reference)
            references.append(story.say.coefficients.reference(level=level, column=name))
    counts = Counter(each.term for each in listed)
    cut_short = [term for term, count in counts.items() if count > _ROWS_A_TERM]
    return {"references": references, "cut_short": cut_short, "shown": _ROWS_A_TERM}


def _row(story: Story, each: Coefficient, standardised: bool) -> Items:
    value, standard = each.value, each.standardised
    noise = story.is_exact and abs(standard.estimate or 1) < ROUNDING
    scale = Scale(0) if noise else Scale.for_estimates([value])
    colour = story.naming.colour(each.term) if each.term else None
    return (
        Cell(coefficient_label(story, each), colour=colour),
        story.say.coefficients.aliased() if value.estimate is None else scale(value.estimate),
        *map(scale, (value.std_error, value.low, value.high)),
        p_value(value.p_value),
        *when(story.results.errors.by_checks, p_value(each.findings_p_value)),
        *when(standardised, Scale(2)(standard.estimate), interval(standard, Scale(2))),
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
            label = say.per_unit(label=label, unit=words.unit(column))
        pieces.append(label)
    return story.naming.listed(" × ".join(pieces))


def _sizes(story: Story) -> Table:
    sizes, strata = story.results.effect_sizes, story.results.strata
    signed = not strata and any(size.part_correlation is not None for size in sizes)
    bounded = any(size.partial_low is not None for size in sizes)
    rows = (
        (
            story.naming.term_cell(each.term),
            percent(each.eta_squared),
            percent(each.generalised_eta_squared if strata else each.omega_squared),
            percent(each.partial_eta_squared),
            *when(bounded, percent(each.partial_low), percent(each.partial_high)),
            *when(signed, *map(correlation, (each.part_correlation, each.partial_correlation))),
        )
        for each in sizes
    )
    return story.say.coefficients.as_table("effect_sizes", rows, detail=True, intervals=bounded)
