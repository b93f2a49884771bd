"""Error() strata: what each term is judged against, the table by stratum, and sphericity."""

from collections.abc import Iterator

from anova_report.analyse.sums.strata import StratumTable
from anova_report.explain.document import Block, Cell, Head, Paragraph, Row, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import heading, row, table, under
from anova_report.explain.story import Story
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.words import joined


def _labels(story: Story, columns: tuple[str, ...]) -> list[str]:
    return list(map(story.words.label, columns))


def _repeated(story: Story) -> tuple[str, ...]:
    units = story.results.errors.units
    return units.repeated if units else ()


def _kind(story: Story, stratum: StratumTable) -> str:
    if not stratum.columns or stratum.groups == story.results.rows.used:
        return "repeated" if stratum.columns and _repeated(story) else "rows"
    return "repeated" if set(stratum.columns) & set(_repeated(story)) else "groups"


def _is_spoilt(story: Story) -> bool:
    return bool(story.results.recipe.strata) and not story.results.strata


def on_page_one(story: Story) -> Iterator[str]:
    """Which predictors have fewer pieces of evidence than there are rows."""
    say, results = story.say.strata, story.results
    if _is_spoilt(story):
        yield say.spoilt_briefly()
    alone = {t.term for t in results.terms if not t.parts[1:]} - {*results.errors.fitted_units}
    for each in results.strata:
        names = [story.naming.term(own.term) for own in each.terms if own.term in alone]
        if names and _kind(story, each) == "groups":
            labels = _labels(story, each.columns)
            yield say.evidence(names=names, count=each.groups, labels=labels, noun=story.words.noun)


def blocks(story: Story, scale: Scale, key: str) -> Iterator[Block]:
    """`key` is the table's."""
    say, strata = story.say.strata, story.results.strata
    if _is_spoilt(story):
        yield Paragraph(say.spoilt(), say.spoilt_lead())
    if not strata:
        return
    yield Paragraph(joined(*_reasons(story), say.least_squares()), say.reasons_lead())
    yield _table(story, scale, key)
    if any(each.corrected for each in strata):
        yield Paragraph(say.sphericity(), say.sphericity_lead())
        yield _corrections(story)


def _reasons(story: Story) -> Iterator[str]:
    say, strata = story.say.strata, story.results.strata
    unit, repeated = _labels(story, strata[0].columns), list[str]()
    for each in strata:
        names, kind = [story.naming.term(own.term) for own in each.terms], _kind(story, each)
        labels = _labels(story, each.columns)
        if kind == "repeated":
            repeated += names
        elif names and not each.df_residual:
            yield say.untested(names=names)
        elif names and kind == "groups":
            yield say.between(names=names, count=each.groups, labels=labels)
        elif names:
            yield say.within(names=names)
    if repeated:
        yield say.repeated(names=repeated, labels=unit)
    elif len(strata) == 2 and any(own.test.df > 1 for own in strata[1].terms):
        yield say.randomised(labels=unit)


def _title(story: Story, stratum: StratumTable) -> str:
    within = tuple(name for name in stratum.columns if name in _repeated(story))
    named = tuple(name for name in stratum.columns if name not in within)
    return story.say.strata.title(
        kind=_kind(story, stratum),
        count=stratum.groups,
        labels=_labels(story, named),
        conditions=_labels(story, within),
        noun=story.words.noun,
    )


def _table(story: Story, scale: Scale, key: str) -> Table:
    say, strata, overall = story.say.strata, story.results.strata, story.results.overall
    sums = [x for s in strata for x in (*(own.test.sum_sq for own in s.terms), s.ss_residual)]
    shown = iter(scale.closed(sums, overall.ss_total))
    errors = [s.ss_residual / s.df_residual for s in strata if s.ss_residual]
    squares = Scale.for_squares(min(errors, default=overall.ss_total), 3, 0)

    def figures(df: int, sum_sq: float) -> tuple[Cell, ...]:
        square = cells.number(sum_sq / df, squares)
        return cells.whole(df), Cell(scale(rounded), sum_sq), square

    rows: list[Row] = []
    residual, total = say.each("closing_rows")
    for each in strata:
        rows.append(heading(_title(story, each)))
        for own in each.terms:
            rounded, tests = next(shown), (cells.f(own.test.f_value), cells.p(own.test.p_value))
            rows.append(
                row(
                    story.naming.term_cell(own.term), *figures(own.test.df, own.test.sum_sq), *tests
                )
            )
        rounded = next(shown)
        if each.df_residual:
            rows.append(row(residual, *figures(each.df_residual, each.ss_residual), "", ""))
    whole = cells.whole(overall.df_total), cells.number(overall.ss_total, scale)
    rows.append(row(total, *whole, "", "", "", total=True))
    note = say.table_note(
        ordered=len(story.results.types.alike) > 1,
        corrected=any(own.test.epsilon for each in strata for own in each.terms),
    )
    return table(key, say.table_caption(), say.each("table_heads"), rows, [note])


def _corrections(story: Story) -> Table:
    say, ratio = story.say.strata, Scale(3)
    term, plain, mauchly, first, second = say.each("correction_groups")
    w, epsilon, p = say.each("correction_heads")
    heads: list[Head | str] = [
        term,
        plain,
        *under(first, (epsilon, p)),
        *under(second, (epsilon, p)),
    ]
    rows = [
        row(
            story.naming.term_cell(own.term),
            cells.p(own.uncorrected),
            cells.number(shape.greenhouse_geisser, ratio),
            cells.p(own.greenhouse_geisser),
            cells.number(shape.huynh_feldt, ratio),
            cells.p(own.huynh_feldt),
            cells.number(shape.mauchly, ratio),
            cells.p(shape.p_value),
        )
        for each in story.results.strata
        if (shape := each.sphericity)
        for own in each.corrected
    ]
    heads += under(mauchly, (w, p))
    return table("sphericity", say.corrections_caption(), heads, rows, [say.corrections_note()])
