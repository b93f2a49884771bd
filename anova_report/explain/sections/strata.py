"""Error() strata: what each term is judged against, the table by stratum, and sphericity."""

from collections.abc import Iterator

from anova_report.analyse.sums.strata import StratumTable
from anova_report.explain.document import Block, Paragraph, Row
from anova_report.explain.story import Story
from anova_report.explain.tables import Items, f_and_p, heading, row
from anova_report.explain.wording.numbers import Scale, p_value
from anova_report.explain.wording.words import joined


def _repeated(story: Story) -> tuple[str, ...]:
    units = story.results.errors.units
    return units.repeated if units else ()


def _kind(story: Story, stratum: StratumTable) -> str:
    if not stratum.columns or stratum.groups == story.results.rows.used:
        return "repeated" if stratum.columns and _repeated(story) else "rows"
    return "repeated" if set(stratum.columns) & set(_repeated(story)) else "groups"


def on_page_one(story: Story) -> Iterator[str]:
    """Which predictors have fewer pieces of evidence than there are rows."""
    say, results = story.say.strata, story.results
    if results.recipe.strata and not results.strata:
        yield say.spoilt_briefly()
    alone = {t.term for t in results.terms if not t.parts[1:]} - {*results.errors.fitted_units}
    for each in results.strata:
        terms = [own.term for own in each.terms if own.term in alone]
        if terms and _kind(story, each) == "groups":
            yield say.evidence(terms=terms, stratum=each)


def blocks(story: Story, key: str) -> Iterator[Block]:
    """`key` is the table's."""
    say, strata = story.say.strata, story.results.strata
    if strata:
        yield Paragraph(joined(*_reasons(story), say.least_squares()), say.reasons_lead())
        corrected = any(own.test.epsilon for each in strata for own in each.terms)
        yield say.as_table("strata", _rows(story), key, corrected=corrected)
    elif story.results.recipe.strata:
        yield say.as_paragraph("spoilt")
    if corrections := list(_corrections(story)):
        yield say.as_paragraph("sphericity")
        yield say.as_table("sphericity", corrections)


def _reasons(story: Story) -> Iterator[str]:
    say, strata, repeated = story.say.strata, story.results.strata, list[str]()
    for each in strata:
        names, kind = [story.naming.term(own.term) for own in each.terms], _kind(story, each)
        if kind == "repeated":
            repeated += names
        elif names and not each.df_residual:
            yield say.untested(names=names)
        elif names:
            yield (say.between if kind == "groups" else say.within)(names=names, stratum=each)
    if repeated:
        yield say.repeated(names=repeated)
    elif len(strata) == 2 and any(own.test.df > 1 for own in strata[1].terms):
        yield say.randomised()


def _rows(story: Story) -> Iterator[Row]:
    say, strata, overall = story.say.strata, story.results.strata, story.results.overall
    sums = [x for s in strata for x in (*(own.test.sum_sq for own in s.terms), s.ss_residual)]
    shown = iter(story.sum_scale.adding_up(sums, overall.ss_total))
    errors = [s.ss_residual / s.df_residual for s in strata if s.ss_residual]
    squares = Scale.for_squares(min(errors, default=overall.ss_total), 3, 0)
    residual, total = say.each("closing_rows")
    for each in strata:
        yield heading(say.stratum(stratum=each, kind=_kind(story, each), repeated=_repeated(story)))
        for own in each.terms:
            label, test = story.naming.term_cell(own.term), own.test
            yield row(label, test.df, next(shown), squares(test.sum_sq / test.df), *f_and_p(test))
        left, df = next(shown), each.df_residual
        if df:
            yield row(residual, df, left, squares(each.ss_residual / df))
    yield row(total, overall.df_total, story.sum_scale(overall.ss_total), total=True)


def _corrections(story: Story) -> Iterator[Items]:
    ratio = Scale(3)
    for each in story.results.strata:
        if shape := each.sphericity:
            for own in each.corrected:
                yield (
                    story.naming.term_cell(own.term),
                    p_value(own.uncorrected),
                    *(ratio(shape.greenhouse_geisser), p_value(own.greenhouse_geisser)),
                    *(ratio(shape.huynh_feldt), p_value(own.huynh_feldt)),
                    *(ratio(shape.mauchly), p_value(shape.p_value)),
                )
