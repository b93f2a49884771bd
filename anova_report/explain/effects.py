"""Section 5: what the model says in real units."""

from collections.abc import Iterator

from anova_report.analyse.coefficients import Coefficient
from anova_report.explain import cells, interactions, means, numbers, slopes
from anova_report.explain.document import Block, Cell, Head, Paragraph, Row, Section, Table
from anova_report.explain.numbers import Scale
from anova_report.explain.story import Story, joined
from anova_report.explain.words import capital, listing

_ROWS_A_TERM = 12
_INTRODUCTION = (
    "A coefficient is the difference in the outcome for one more unit of a number, or for a "
    "group against its reference, with the other terms held as they are."
)


def section(story: Story) -> Section:
    blocks: list[Block] = [
        Paragraph(_INTRODUCTION),
        *_steps(story),
        _coefficients(story),
        *_sizes(story),
    ]
    blocks += [*means.blocks(story), *interactions.blocks(story)]
    return Section("effects", "Effects", "What does the model say in real units?", tuple(blocks))


def _steps(story: Story) -> Iterator[Block]:
    """The figures behind page 1, for every predictor."""
    rows, misleading = [], []
    for finding in story.results.findings:
        if finding.effects and story.is_overridden(finding):
            misleading.append(finding.term)
            continue
        for effect in finding.effects:
            value, scale = story.shown(effect.value), story.scale(effect.value)
            label = Cell(capital(story.move(effect.change)), colour=story.colour(finding.term))
            figures = (cells.estimate(value, scale), *cells.bounds(value, scale))
            rows.append(Row((label, *figures, cells.p(value.p_value))))
    omitted = ""
    if misleading:
        omitted = (
            f"One figure would mislead for {story.subjects(misleading)}, because of a clear "
            "interaction: see the figures by group below."
        )
    if not rows or _told_with_slopes(story, len(rows)):
        yield from (Paragraph(text) for text in [omitted] if text)
        return
    many = any(
        len(each.means) > 2 and each.variable in _shown(story, misleading)
        for each in story.results.means
    )
    notes = story.notes(
        omitted,
        "For more than two groups, the widest gap is given, with Tukey’s adjustment." * many,
        "Each figure leaves out the interactions that contain its predictor, as Type II does."
        * any(
            f.inside_of and f.term not in misleading for f in story.results.findings if f.effects
        ),
    )
    others = ", allowing for the other predictors" * (len(story.findings) > 1)
    yield Table(
        "effects",
        f"Differences in {story.compared} for everyday steps{others}.",
        (cells.label_head("For"), Head(story.difference_head), *cells.INTERVAL, Head("p")),
        tuple(rows),
        notes,
    )


def _told_with_slopes(story: Story, rows: int) -> bool:
    """Whether the section on overlap already has a table of just these figures."""
    included = "overlap" in story.options.section or not story.options.section
    return included and len(slopes.tabled(story)) == rows


def _shown(story: Story, omitted: list[str]) -> set[str]:
    return {f.variables[0] for f in story.results.findings if f.effects and f.term not in omitted}


def _coefficient_label(story: Story, row: Coefficient) -> Cell:
    if row.term is None:
        return Cell("Constant")
    (term,) = (each for each in story.results.terms if each.term == row.term)
    words, pieces = story.words, []
    for part in term.parts:
        label, column = words.part(part), part.columns[0]
        if part.is_factor:
            label += f": {words.level(column, row.levels[column])}"
        elif part.text in row.basis_columns:
            label += f" {row.basis_columns[part.text]}"
        elif part.function == "column" and words.unit(column) and len(term.parts) == 1:
            label += f", per {words.step(column, 1)}"
        pieces.append(label)
    return Cell(story.listed(" × ".join(pieces)), colour=story.colour(row.term))


def _coefficients(story: Story) -> Table:
    counts: dict[str | None, int] = {}
    rows, standard = [], Scale(2)
    standardised = any(row.standardised.estimate is not None for row in story.results.coefficients)
    for row in story.results.coefficients:
        counts[row.term] = counts.get(row.term, 0) + 1
        if counts[row.term] > _ROWS_A_TERM:
            continue
        value, scale = row.value, Scale.for_estimates([row.value])
        estimate = cells.estimate(value, scale)
        if value.estimate is None and not value.withheld:
            estimate = Cell("aliased")
        figures = [
            estimate,
            cells.number(value.std_error, scale),
            *cells.bounds(value, scale),
            cells.p(value.p_value),
        ]
        if standardised:
            figures.append(cells.number(row.standardised.estimate, standard))
            figures.append(Cell(numbers.interval(row.standardised, standard)))
        rows.append(Row((_coefficient_label(story, row), *figures)))
    heads = [cells.label_head("Term"), Head("Estimate"), Head("SE"), *cells.INTERVAL, Head("p")]
    if standardised:
        heads += [Head(text, group="Standardised") for text in ("Estimate", "95% interval")]
    capped = [story.term(t) for t, count in counts.items() if t and count > _ROWS_A_TERM]
    notes = joined(
        _references(story),
        (
            "In an interaction, a term’s coefficient holds where its partners are zero or at "
            "their reference."
        )
        * story.has_interactions,
        "Standardised coefficients have every number in standard deviations from its mean."
        * standardised,
        f"For {listing(capped, 3)}, the first {_ROWS_A_TERM} are shown; the results file has all."
        * bool(capped),
    )
    caption = (
        f"Coefficients for {story.words.axis(story.outcome_key, ' ' + story.outcome).strip()}."
    )
    return Table("coefficients", caption, tuple(heads), tuple(rows), story.notes(notes))


def _references(story: Story) -> str:
    words = story.words
    seen: dict[str, set[str]] = {}
    for row in story.results.coefficients:
        if (
            len(row.levels) == 1
            and row.term in story.findings
            and not story.findings[row.term].variables[1:]
        ):
            ((name, level),) = row.levels.items()
            seen.setdefault(name, set()).add(level)
    named = [
        f"“{words.level(each.variable, each.reference)}” for {words.label(each.variable)}"
        for each in story.results.means
        if each.reference not in seen.get(each.variable, {each.reference})
    ]
    return f"Groups are compared with a reference: {listing(named)}." if named else ""


def _sizes(story: Story) -> Iterator[Table]:
    if story.is_exact:
        return
    sizes = story.results.effect_sizes
    signed = any(size.part_correlation is not None for size in sizes)
    bounded = any(size.partial_low is not None for size in sizes)
    rows = []
    for size in sizes:
        row = [
            story.term_cell(size.term),
            *map(cells.share, (size.eta_squared, size.omega_squared)),
        ]
        row += map(
            cells.share,
            (size.partial_eta_squared, size.partial_low, size.partial_high)[: 1 + 2 * bounded],
        )
        if signed:
            row += [
                cells.number(r, numbers.correlation)
                for r in (size.part_correlation, size.partial_correlation)
            ]
        rows.append(Row(tuple(row)))
    heads = [cells.label_head("Term"), Head("η²"), Head("ω²"), Head("Partial η²")]
    heads += [Head(text, group="90% interval") for text in ("from", "to") if bounded]
    heads += [Head(text, group="Correlation") for text in ("Part", "Partial") if signed]
    note = joined(
        "η² is the Type II sum’s share of the total, ω² corrects it for chance, and partial η² is "
        "its share of itself plus the residual.",
        (
            "The interval is two-sided, from the noncentral F; at 90% it excludes zero just "
            "when p < 0.05."
        )
        * bounded,
    )
    yield Table("effect_sizes", "Effect sizes.", tuple(heads), tuple(rows), (note,), True)
