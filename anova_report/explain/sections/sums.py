"""Sequential and partial sums of squares, side by side."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from anova_report.analyse.sums.tables import TermTest
from anova_report.explain.document import Block, Paragraph, Reorder, Section, Table
from anova_report.explain.sections import strata
from anova_report.explain.story import Story
from anova_report.explain.tables import Items, f_and_p, row, when
from anova_report.explain.wording.notation import Number
from anova_report.explain.wording.numbers import p_value
from anova_report.explain.wording.words import joined

# The types that share one table, such as ("II", "III").
Types = tuple[str, ...]


def section(story: Story) -> Section:
    blocks: list[Block] = [_introduction(story)]
    if story.results.types.alike[1:]:
        blocks += [*strata.blocks(story, "strata"), _sums_table(story)]
        blocks += [] if story.is_exact else [_tests_table(story)]
    else:
        # Where the types agree, the table by stratum has all that theirs would.
        blocks += strata.blocks(story, "sums_of_squares")
        blocks += [] if story.results.strata else [_one_table(story)]
    if text := joined(*_disagreements(story)):
        blocks.append(Paragraph(text))
    return story.say.sums.as_section((*blocks, *_reorder(story)))


def _introduction(story: Story) -> Paragraph:
    crossed_numbers = dict.fromkeys(
        story.words.part(part)
        for term in story.terms.values()
        for inner in term.inside
        for part in term.parts
        if not part.is_factor and part not in story.terms[inner].parts
    )
    return story.say.sums.as_paragraph("introduction", crossed_numbers=list(crossed_numbers))


def _tests(story: Story, types: Types) -> tuple[TermTest, ...]:
    """Type II's stand for the others, since Type I has no robust tests."""
    results = story.results
    return results.type2 if "II" in types else results.type1 if "I" in types else results.type3


def _test_cells(story: Story, types: Types) -> list[Items]:
    tests = _tests(story, types)
    robust = any(each.findings_p_value is not None for each in tests)
    return [(*f_and_p(e.test), *when(robust, p_value(e.findings_p_value))) for e in tests]


def _closing(story: Story, types: Types) -> list[Number]:
    """Credited, shared, residual and total, rounded so that they add up."""
    if types == ("III",):
        return []
    overall, scale = story.results.overall, story.sum_scale
    model, residual = scale.closed([overall.ss_model, overall.ss_residual], overall.ss_total)
    credited, rounded = overall.ss_model, model
    if "I" not in types:
        credited = sum(each.test.sum_sq for each in story.results.type2)
        rounded = scale.round(credited)
    values = credited, overall.ss_model - credited, overall.ss_residual, overall.ss_total
    return list(map(scale.shown_as, values, (rounded, model - rounded, residual, values[-1])))


def _one_table(story: Story) -> Table:
    say, (types,) = story.say.sums, story.results.types.alike
    rows = [
        row(story.naming.term_cell(e.term), e.test.df, story.sum_scale(e.test.sum_sq), *cells)
        for e, cells in zip(_tests(story, types), _test_cells(story, types), strict=True)
    ]
    (*_, residual, total), (*_, left, whole) = say.each("closing_rows"), _closing(story, types)
    rows += [row(residual, None, left), row(total, None, whole, total=True)]
    return say.as_table("all_types", rows, "sums_of_squares")


def _sums_table(story: Story) -> Table:
    say, alike, terms = story.say.sums, story.results.types.alike, len(story.terms)
    dfs = {types: tuple(each.test.df for each in _tests(story, types)) for types in alike}
    same_df = len(set(dfs.values())) == 1
    labels: Items = [*map(story.naming.term_cell, story.terms), *say.each("closing_rows")]
    columns = [labels, when(same_df, *dfs[alike[0]])]
    for types in alike:
        tests = _tests(story, types)
        sums = [story.sum_scale(each.test.sum_sq) for each in tests] + _closing(story, types)
        after = [say.after(test=each, sequential=types == ("I",)) for each in tests]
        columns += [when(not same_df, *dfs[types]), sums, when(types != ("III",), *after)]
    rows = (row(*e, total=i in (terms, terms + 3)) for i, e in enumerate(zip_longest(*columns)))
    unique, shared, residual, total = _closing(story, ("II",))
    return say.as_table(
        "sums",
        rows,
        "sums_of_squares",
        unique=unique,
        shared=shared,
        residual=residual,
        total=total,
    )


def _tests_table(story: Story) -> Table:
    alike = story.results.types.alike
    tested = [
        t for t in alike if any(e.test.p_value is not None for e in _tests(story, t))
    ] or alike
    lines = zip(story.terms, *(_test_cells(story, types) for types in tested), strict=True)
    rows = ((story.naming.term_cell(name), *chain(*cells)) for name, *cells in lines)
    return story.say.sums.as_table("tests", rows, tested=tested)


def _disagreements(story: Story) -> Iterator[str]:
    say, results = story.say.sums, story.results
    yield from (say.disagreement(found=each) for each in results.types.disagreements)
    if results.types.restated:
        yield say.restated()
    if curves := [each for each in results.findings if each.terms[1:] and not each.variables[1:]]:
        yield say.curves(tests=[say.curve_test(finding=each) for each in curves])


def _reorder(story: Story) -> Iterator[Reorder]:
    overlap, scale, names = story.results.overlap, story.sum_scale, list(story.findings)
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
