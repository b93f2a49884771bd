"""How far each addition lowers the error."""

from collections.abc import Iterator, Sequence
from math import sqrt

from anova_report.analyse.records import ALPHA
from anova_report.analyse.sums.tables import NestedModel
from anova_report.explain.document import Block, Cell, Paragraph, Row, Section, Table
from anova_report.explain.exhibits import cells
from anova_report.explain.exhibits.tables import heading, row, table, under
from anova_report.explain.sections.sums import sum_scale
from anova_report.explain.story import Story
from anova_report.explain.wording import numbers
from anova_report.explain.wording.numbers import Scale
from anova_report.explain.wording.words import joined

_EVERY_SUBSET_UP_TO = 3
_FOLDED_PAST = 12


def section(story: Story) -> Section:
    say = story.say.models
    blocks: list[Block] = [_error(story), _overall_table(story), _models_table(story)]
    if story.results.blocks:
        blocks += [Paragraph(joined(*_steps(story))), _blocks_table(story)]
    return Section("models", say.title(), say.question(), tuple(blocks))


def _error(story: Story) -> Paragraph:
    overall, mean, key = story.results.overall, story.results.response.mean, story.response.key
    before, after = (
        sqrt(story.response.as_error(s)) for s in (overall.ss_total, overall.ss_residual)
    )
    scale = Scale.of([before], 3, before - after if after < 0.999 * before else 0)
    text = story.say.models.error(
        outcome=story.response.label,
        weighted=bool(story.options.weights),
        centred=overall.centred,
        mean=story.words.amount(key, Scale.of([mean], 4, before)(mean)),
        squared_unit=story.words.squared_unit(key),
        r_squared=numbers.percent(overall.r_squared),
        error_before=story.response.error_cell(overall.ss_total).text,
        error_after=story.response.error_cell(overall.ss_residual).text,
        miss_before=story.words.amount(key, scale(before), True),
        miss_after=story.words.amount(key, scale(after), True),
    )
    # This test is classical, so it gives no verdict where the checks distrust such tests.
    if overall.p_value is None or story.results.errors.by_checks:
        return Paragraph(text)
    clear, p = overall.p_value < ALPHA, numbers.p_value(overall.p_value)
    return Paragraph(joined(text, story.say.models.overall_test(clear=clear, p=p)))


def _overall_table(story: Story) -> Table:
    say, overall, scale = story.say.models, story.results.overall, sum_scale(story)
    model, residual = scale.closed([overall.ss_model, overall.ss_residual], overall.ss_total)
    squares, blank = Scale.for_squares(overall.ms_residual or overall.ms_model or 0, 4, 0), ["", ""]
    columns = (
        (say.model_row(), say.residual_row(), say.total_row(centred=overall.centred)),
        map(cells.whole, (overall.df_model, overall.df_residual, overall.df_total)),
        (
            Cell(scale(model), overall.ss_model),
            Cell(scale(residual), overall.ss_residual),
            cells.number(overall.ss_total, scale),
        ),
        (cells.number(overall.ms_model, squares), cells.number(overall.ms_residual, squares), ""),
        (cells.f(overall.f_value), *blank),
        (cells.p(overall.p_value), *blank),
    )
    rows = (row(*each, total=i == 2) for i, each in enumerate(zip(*columns, strict=True)))
    plain, adjusted = map(numbers.percent, (overall.r_squared, overall.adjusted_r_squared))
    declared = story.results.errors.why == "formula"
    notes: tuple[str, ...] = say.fit_note(r_squared=plain, adjusted=adjusted), story.r_table_note()
    notes += (say.declared_note(),) * declared
    return table("overall", say.overall_caption(), say.each("overall_heads"), rows, notes)


def _models_table(story: Story) -> Table:
    say, (model, error, *heads) = story.say.models, story.say.models.each("models_heads")
    return table(
        "nested_models",
        say.models_caption(),
        (model, story.response.in_error_units(error), *heads),
        _model_rows(story),
        [say.models_note(weighted=bool(story.options.weights))],
        detail=len(story.terms) > _FOLDED_PAST,
    )


def _model_rows(story: Story) -> Iterator[Row]:
    say, names = story.say.models, tuple(story.terms)
    models = {model.terms: model for model in story.results.nested_models}
    scores = Scale(0 if min((m.aic for m in models.values() if m.aic), default=0) > 1e6 else 1)
    squares = story.response.error_scale
    if story.options.weights:
        squares = Scale.of(model.ms_residual for model in models.values())

    def figures(label: str, model: NestedModel) -> Row:
        drop, shares = model.drop, (model.r_squared, model.r_squared_change)
        return row(
            label,
            cells.number(model.error, story.response.error_scale),
            cells.number(drop, story.response.error_scale) if model.terms else "",
            cells.number(model.ms_residual, squares),
            *(cells.share(share) if model.terms else "" for share in shares),
            cells.number(model.aic, scores),
            total=model.terms == names,
        )

    yield figures(say.empty_model(centred=story.results.overall.centred), models[()])
    if len(names) <= _EVERY_SUBSET_UP_TO:
        for terms in filter(None, models):
            yield figures(
                story.naming.listed(" + ".join(map(story.naming.term, terms))), models[terms]
            )
        return
    yield heading(say.each_alone())
    yield from (
        figures(story.naming.listed(story.naming.term(n)), models[n,])
        for n in names
        if (n,) in models
    )
    yield heading(say.added_in_turn(first=story.naming.term(names[0])))
    for size in range(2, len(names) + 1):
        yield figures(f"+ {story.naming.term(names[size - 1])}", models[names[:size]])


def _steps(story: Story) -> Iterator[str]:
    say, (first, *later) = story.say.models, story.results.blocks
    share = numbers.percent(first.r_squared)
    yield say.first_block(terms=_members(story, first.terms), r_squared=share)
    for step in later:
        yield say.later_block(
            terms=_members(story, step.terms),
            r_squared=numbers.percent(step.r_squared),
            clear=step.own.clear,
            p=numbers.p_value(step.own.p_value),
        )


def _members(story: Story, terms: Sequence[str]) -> str:
    return story.words.listing([story.naming.term(name) for name in terms], 5)


def _blocks_table(story: Story) -> Table:
    say = story.say.models
    rows = (
        row(
            f"{number}. {step.name or story.naming.listed(_members(story, step.terms))}",
            cells.whole(step.own.df),
            *map(cells.share, (step.r_squared, step.r_squared_change)),
            *(c for t in (step.own, step.full) for c in (cells.f(t.f_value), cells.p(t.p_value))),
            cells.share(story.fraction(step.shapley)),
        )
        for number, step in enumerate(story.results.blocks, 1)
    )
    *heads, share = say.each("blocks_heads")
    tests = (h for group in say.each("blocks_tests") for h in under(group, say.each("test_heads")))
    notes = story.notes(say.blocks_note())
    return table("blocks", say.blocks_caption(), (*heads, *tests, share), rows, notes)
