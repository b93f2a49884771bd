"""How far each addition lowers the error."""

from collections.abc import Iterator
from math import sqrt

from anova_report.analyse.sums.tables import NestedModel
from anova_report.explain.document import Block, Paragraph, Row, Section, Table
from anova_report.explain.story import Story
from anova_report.explain.tables import f_and_p, heading, row, when
from anova_report.explain.wording.numbers import Scale, percent

_EVERY_SUBSET_UP_TO = 3
_FOLDED_PAST = 12


def section(story: Story) -> Section:
    say, overall, weight = story.say.models, story.results.overall, story.results.rows.total_weight
    detail = max(overall.ss_model / 10, 1e-4 * overall.ss_total)
    errors = Scale.for_squares(overall.ss_total / weight, 4, detail / weight)
    rows, folded = _model_rows(story, errors), len(story.terms) > _FOLDED_PAST
    blocks: list[Block] = [_error(story, errors), _overall_table(story)]
    blocks.append(say.as_table("nested_models", rows, detail=folded))
    if story.results.blocks:
        blocks += [say.as_paragraph("blocks"), _blocks_table(story)]
    return say.as_section(blocks)


def _error(story: Story, errors: Scale) -> Paragraph:
    results, mean = story.results, story.results.response.mean
    sums = results.overall.ss_total, results.overall.ss_residual
    before, after = (each / results.rows.total_weight for each in sums)
    miss, less = sqrt(before), sqrt(after)
    misses = Scale.of([miss], 3, miss - less if less < 0.999 * miss else 0)
    return story.say.models.as_paragraph(
        "error",
        mean=Scale.of([mean], 4, miss)(mean),
        error_before=errors(before),
        error_after=errors(after),
        miss_before=misses(miss),
        miss_after=misses(less),
    )


def _overall_table(story: Story) -> Table:
    say, overall, scale = story.say.models, story.results.overall, story.sum_scale
    explained, left = scale.adding_up([overall.ss_model, overall.ss_residual], overall.ss_total)
    squares = Scale.for_squares(overall.ms_residual or overall.ms_model or 0, 4, 0)
    model, residual, total = say.each("overall_rows")
    rows = (
        row(model, overall.df_model, explained, squares(overall.ms_model), *f_and_p(overall)),
        row(residual, overall.df_residual, left, squares(overall.ms_residual)),
        row(total, overall.df_total, scale(overall.ss_total), total=True),
    )
    return say.as_table("overall", rows)


def _model_rows(story: Story, errors: Scale) -> Iterator[Row]:
    say, naming, names = story.say.models, story.naming, tuple(story.terms)
    models = {model.terms: model for model in story.results.nested_models}
    scores = Scale(0 if min((m.aic for m in models.values() if m.aic), default=0) > 1e6 else 1)
    squares = Scale.of(m.ms_residual for m in models.values()) if story.options.weights else errors

    def figures(model: NestedModel, label: str = "") -> Row:
        return row(
            label or naming.listed(" + ".join(map(naming.term, model.terms))),
            errors(model.error),
            *when(model.terms, errors(model.drop)),
            squares(model.ms_residual),
            *when(model.terms, percent(model.r_squared), percent(model.r_squared_change)),
            scores(model.aic),
            total=model.terms == names,
        )

    yield figures(models[()], say.empty_model())
    if len(names) <= _EVERY_SUBSET_UP_TO:
        yield from (figures(model) for model in models.values() if model.terms)
        return
    yield heading(say.each_alone())
    yield from (figures(models[name,]) for name in names if (name,) in models)
    yield heading(say.added_in_turn(first=names[0]))
    for size in range(2, len(names) + 1):
        yield figures(models[names[:size]], f"+ {naming.term(names[size - 1])}")


def _blocks_table(story: Story) -> Table:
    rows = []
    for number, step in enumerate(story.results.blocks, 1):
        terms = story.words.listing([story.naming.term(name) for name in step.terms], 5)
        label = f"{number}. {step.name or story.naming.listed(terms)}"
        fit = step.own.df, percent(step.r_squared), percent(step.r_squared_change)
        share = percent(story.fraction(step.shapley))
        rows.append((label, *fit, *f_and_p(step.own), *f_and_p(step.full), share))
    return story.say.models.as_table("blocks", rows)
