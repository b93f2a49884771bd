"""Sequential and partial sums of squares, side by side."""

from collections.abc import Iterator, Sequence

from anova_report.analyse.sums.tables import TermTest
from anova_report.explain.document import Block, Cell, Head, Paragraph, Reorder, Section, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import row, table
from anova_report.explain.sections import strata
from anova_report.explain.story import Story
from anova_report.explain.wording import numbers
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.words import joined

# The types that share one table, such as ("II", "III").
Types = tuple[str, ...]
Column = tuple[Head, Sequence[Cell | str]]


def sum_scale(story: Story) -> Scale:
    overall = story.results.overall
    detail = max(overall.ss_model / 100, 1e-5 * overall.ss_total)
    scale = Scale.for_squares(overall.ss_total, 5, detail)
    return scale.closing([overall.ss_model, overall.ss_residual], overall.ss_total)


def section(story: Story) -> Section:
    say = story.say.sums
    blocks: list[Block] = [Paragraph(_introduction(story))]
    differ = len(story.results.types.alike) > 1
    # Where the types agree, the table by stratum has all that theirs would.
    blocks += strata.blocks(story, sum_scale(story), "strata" if differ else "sums_of_squares")
    if differ or not story.results.strata:
        blocks.append(_sums_table(story))
    if differ and not story.is_exact:
        blocks.append(_tests_table(story))
    if text := joined(*_disagreements(story)):
        blocks.append(Paragraph(text))
    return Section("sums", say.title(), say.question(), (*blocks, *_reorder(story)))


def _rows(story: Story, types: Types) -> tuple[TermTest, ...]:
    """Type II's stand for the others, since Type I has no robust tests."""
    results = story.results
    return results.type2 if "II" in types else results.type1 if "I" in types else results.type3


def _introduction(story: Story) -> str:
    terms = story.terms
    crossed_numbers = dict.fromkeys(
        story.words.part(part)
        for term in terms.values()
        for inner in term.inside
        for part in term.parts
        if not part.is_factor and part not in terms[inner].parts
    )
    return story.say.sums.introduction(
        terms=len(terms),
        interactions=story.has_interactions,
        alike=story.results.types.alike,
        crossed_numbers=list(crossed_numbers),
    )


def _sums_table(story: Story) -> Table:
    say, alike, terms = story.say.sums, story.results.types.alike, len(story.terms)
    credited, shared, *closing = say.each("closing_rows")
    labels: list[Cell | str] = [
        *map(story.naming.term_cell, story.terms),
        credited,
        shared,
        *closing,
    ]
    heads, columns = zip(*_sum_columns(story), strict=True)
    padded = ([*column, *[""] * (len(labels) - len(column))] for column in columns)
    rows = [
        row(*each, total=i in (terms, terms + 3))
        for i, each in enumerate(zip(labels, *padded, strict=True))
    ]
    if len(alike) == 1:
        caption, notes = say.single_caption(), (story.r_table_note(beside=True),)
        del rows[terms : terms + 2]
    else:
        unique, common, residual, total = (cell.text for cell in _closing(story, ("II",)))
        caption = say.sums_caption(unique=unique, shared=common, residual=residual, total=total)
        notes = (say.type3_note() if ("III",) in alike else "",)
    return table("sums_of_squares", caption, (say.term_head(), *heads), rows, notes)


def _sum_columns(story: Story) -> Iterator[Column]:
    say, alike, scale = story.say.sums, story.results.types.alike, sum_scale(story)
    df, sum_sq, after = say.each("sums_heads")
    same_df = len({tuple(each.test.df for each in _rows(story, types)) for types in alike}) == 1
    for types in alike:
        group, rows = say.types_head(types=types) if alike[1:] else "", _rows(story, types)
        if types == alike[0] or not same_df:
            yield Head(df, group="" if same_df else group), [cells.whole(r.test.df) for r in rows]
        sums = [cells.number(each.test.sum_sq, scale) for each in rows]
        yield Head(sum_sq, group=group), sums + _closing(story, types)
        if not group:
            yield from _test_columns(story, types, group)
        elif types != ("III",):
            yield Head(after, False, group), [_after(story, each, types) for each in rows]


def _test_columns(story: Story, types: Types, group: str) -> Iterator[Column]:
    (f, p), rows = story.say.sums.each("test_heads"), _rows(story, types)
    yield Head(f, group=group), [cells.f(each.test.f_value) for each in rows]
    yield Head(p, group=group), [cells.p(each.test.p_value) for each in rows]
    if any(each.findings_p_value is not None for each in rows):
        head = Head(story.say.standard_errors.robust_p_head(), group=group)
        yield head, [cells.p(each.findings_p_value) for each in rows]


def _after(story: Story, test: TermTest, types: Types) -> str:
    others = [name for name in story.terms if name not in (*test.adjusted_for, test.term)]
    return story.say.sums.after(
        before=list(map(story.naming.term, test.adjusted_for)),
        left_out=list(map(story.naming.term, others)),
        sequential=types == ("I",),
    )


def _closing(story: Story, types: Types) -> list[Cell]:
    """Credited, shared, residual and total, rounded so that they add up."""
    if types == ("III",):
        return []
    overall, scale = story.results.overall, sum_scale(story)
    model, residual = scale.closed([overall.ss_model, overall.ss_residual], overall.ss_total)
    credited, rounded = overall.ss_model, model
    if "I" not in types:
        credited = sum(each.test.sum_sq for each in story.results.type2)
        rounded = scale.round(credited)
    return [
        Cell(scale(rounded), credited),
        Cell(scale(model - rounded), overall.ss_model - credited),
        Cell(scale(residual), overall.ss_residual),
        cells.number(overall.ss_total, scale),
    ]


def _tests_table(story: Story) -> Table:
    say, alike = story.say.sums, story.results.types.alike
    tested = [t for t in alike if any(each.test.p_value is not None for each in _rows(story, t))]
    pairs = (c for t in tested or alike for c in _test_columns(story, t, say.types_head(types=t)))
    heads, columns = zip(*pairs, strict=True)
    rows = (
        row(*each) for each in zip(map(story.naming.term_cell, story.terms), *columns, strict=True)
    )
    errors = story.results.errors
    notes = say.tests_note(kind=errors.tables, df=errors.df), story.r_table_note(beside=True)
    caption = say.tests_caption(by_checks=errors.by_checks)
    return table("tests", caption, (say.term_head(), *heads), rows, notes)


def _disagreements(story: Story) -> Iterator[str]:
    say, types = story.say.sums, story.results.types
    for each in types.disagreements:
        yield say.disagreement(
            type=each.type,
            only_here=list(map(story.naming.term, each.only_here)),
            only_by_type2=list(map(story.naming.term, each.only_by_type2)),
        )
    if types.restated:
        names, by_checks = story.naming.subjects(types.restated, 3), story.results.errors.by_checks
        yield say.restated(predictors=names, by_checks=by_checks)
    curves = [
        say.curve_test(
            variable=story.naming.variable(each.variables[0]),
            sum_sq=sum_scale(story)(each.test.sum_sq),
            df=each.test.df,
            p=numbers.p_value(each.test.p_value),
        )
        for each in story.results.findings
        if len(each.terms) > 1 and len(each.variables) == 1
    ]
    if curves:
        yield say.curves(tests=curves)


def _reorder(story: Story) -> Iterator[Reorder]:
    overlap, scale, names = story.results.overlap, sum_scale(story), list(story.findings)
    if overlap.submodels is not None and overlap.inside is not None and len(names) > 1:
        yield Reorder(
            story.say.sums.reorder_caption(),
            tuple(story.naming.listed(story.naming.subject(name)) for name in names),
            tuple(map(story.naming.colour, names)),
            overlap.inside,
            overlap.submodels,
            scale.decimals,
            scale.exponent,
        )
