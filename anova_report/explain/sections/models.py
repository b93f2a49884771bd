"""Section 2: how far each addition lowers the error."""

from collections.abc import Iterator, Sequence
from math import sqrt

from anova_report.analyse.records import ALPHA
from anova_report.analyse.tables import NestedModel
from anova_report.explain import cells, numbers, phrases
from anova_report.explain.document import Block, Cell, Head, Paragraph, Row, Section, Table
from anova_report.explain.numbers import Scale
from anova_report.explain.sections.sums import sum_scale
from anova_report.explain.story import Story
from anova_report.explain.words import joined, listing

_EVERY_SUBSET_UP_TO = 3
_FOLDED_PAST = 12


def section(story: Story) -> Section:
    blocks: list[Block] = [Paragraph(_error(story)), _overall_table(story), _models_table(story)]
    if story.results.blocks:
        blocks += [Paragraph(_steps(story)), _blocks_table(story)]
    question = "How far does each addition lower the error?"
    return Section("models", "Nested models", question, tuple(blocks))


def _error(story: Story) -> str:
    results, overall = story.results, story.results.overall
    misses = [sqrt(story.as_error(s)) for s in (overall.ss_total, overall.ss_residual)]
    scale = Scale.of(misses, 3, misses[0] - misses[1] if misses[1] < 0.999 * misses[0] else 0)
    before, after = (story.words.amount(story.outcome_key, scale(m), True) for m in misses)
    guess = "zero"
    if overall.centred:
        mean = Scale.of([results.response.mean], 4, misses[0])(results.response.mean)
        guess = f"the average, {story.words.amount(story.outcome_key, mean)}"
    average = "weighted average" if story.options.weights else "average"
    test = ""
    if overall.p_value is not None:
        verdict = "more than" if overall.p_value < ALPHA else "no more than"
        test = f"That drop is {verdict} chance would explain ({numbers.p_clause(overall.p_value)})."
    return joined(
        (
            f"A model’s error is its {average} squared miss, and so is in squared units. With no "
            f"predictor, the guess for {story.outcome} is {guess}, and the error is "
            f"{story.error(overall.ss_total, True)}."
        ),
        f"The full model lowers it to {story.error(overall.ss_residual)}, "
        f"so a typical miss goes from {before} to {after}."
        if before != after
        else "The full model hardly lowers it.",
        test,
    )


def _overall_table(story: Story) -> Table:
    overall, scale = story.results.overall, sum_scale(story)
    model, residual = scale.closed([overall.ss_model, overall.ss_residual], overall.ss_total)
    smallest = overall.ms_residual or overall.ms_model or 0
    squares = Scale.for_squares(smallest, 4, 0)
    test, untested = (cells.f(overall.f_value), cells.p(overall.p_value)), (cells.BLANK,) * 2
    total = "Total (SST)" if overall.centred else "Total about zero (SST)"
    rows = (
        (
            Cell("Model (SSR)"),
            cells.whole(overall.df_model),
            Cell(scale(model), overall.ss_model),
            cells.number(overall.ms_model, squares),
            *test,
        ),
        (
            Cell("Residual (SSE)"),
            cells.whole(overall.df_residual),
            Cell(scale(residual), overall.ss_residual),
            cells.number(overall.ms_residual, squares),
            *untested,
        ),
        (
            Cell(total),
            cells.whole(overall.df_total),
            cells.number(overall.ss_total, scale),
            cells.BLANK,
            *untested,
        ),
    )
    heads = ("df", "Sum of squares", "Mean square", "F", "p")
    adjusted = overall.adjusted_r_squared
    fit = f"R² = {numbers.percent(overall.r_squared)}"
    fit += (
        "."
        if adjusted is None
        else f"; adjusted for the size of the model, {numbers.percent(adjusted)}."
    )
    return Table(
        "overall",
        "Analysis of variance for the full model.",
        (cells.label_head("Source"), *map(Head, heads)),
        (Row(rows[0]), Row(rows[1]), Row(rows[2], "total")),
        story.notes(fit),
    )


def _models_table(story: Story) -> Table:
    models, divisor = story.results.nested_models, "total weight" if story.options.weights else "n"
    scores = [model.aic for model in models if model.aic is not None]
    return Table(
        "nested_models",
        "The error of each model, from the simplest to the full one.",
        (
            cells.label_head("Model"),
            Head(story.in_error_units("Error")),
            *map(Head, ("Drop", "Residual mean square", "R²", "R² change", "AIC")),
        ),
        tuple(_model_rows(story, Scale(0 if min(scores, default=0) > 1e6 else 1))),
        (
            f"Error is SSE/{divisor}, and the drop is from the first row. R² change is what a "
            "model’s last term adds. A lower AIC marks a better balance of fit and size.",
        ),
        detail=len(story.results.terms) > _FOLDED_PAST,
    )


def _model_rows(story: Story, scores: Scale) -> Iterator[Row]:
    models = {model.terms: model for model in story.results.nested_models}
    names = tuple(term.term for term in story.results.terms)
    squares = story.error_scale
    if story.options.weights:
        squares = Scale.of(model.ms_residual for model in models.values())

    def row(label: str, model: NestedModel) -> Row:
        figures = (
            cells.number(model.error, story.error_scale),
            cells.number(model.drop, story.error_scale) if model.terms else cells.BLANK,
            cells.number(model.ms_residual, squares),
            cells.share(model.r_squared) if model.terms else cells.BLANK,
            cells.share(model.r_squared_change) if model.terms else cells.BLANK,
            cells.number(model.aic, scores),
        )
        return Row((Cell(label), *figures), "total" if model.terms == names else "body")

    yield row("Constant only" if story.results.overall.centred else "No terms", models[()])
    if len(names) <= _EVERY_SUBSET_UP_TO:
        for terms in filter(None, models):
            yield row(story.listed(" + ".join(map(story.term, terms))), models[terms])
        return
    yield Row((Cell("Each term alone"),), "heading")
    yield from (row(story.listed(story.term(n)), models[n,]) for n in names if (n,) in models)
    yield Row((Cell(f"Added in turn to {story.term(names[0])}"),), "heading")
    for size in range(2, len(names) + 1):
        yield row(f"+ {story.term(names[size - 1])}", models[names[:size]])


def _steps(story: Story) -> str:
    first, *later = story.results.blocks
    sentences = [
        f"The first block ({_members(story, first.terms)}) accounts for "
        f"{numbers.percent(first.r_squared)} of the variation."
    ]
    for step in later:
        verdict = ""
        if step.own.p_value is not None:
            verdict = (
                ", a clear gain" if step.own.clear else f", a gain that is {phrases.NOT_CLEAR}"
            )
        sentences.append(
            f"Adding {_members(story, step.terms)} takes that to {numbers.percent(step.r_squared)}"
            f"{verdict}{numbers.p_aside(step.own.p_value)}."
        )
    return joined(*sentences)


def _members(story: Story, terms: Sequence[str]) -> str:
    return listing([story.term(name) for name in terms], 5)


def _blocks_table(story: Story) -> Table:
    rows = tuple(
        Row(
            (
                Cell(f"{number}. {story.listed(_members(story, step.terms))}"),
                cells.whole(step.own.df),
                cells.share(step.r_squared),
                cells.share(step.r_squared_change),
                *(
                    cell
                    for t in (step.own, step.full)
                    for cell in (cells.f(t.f_value), cells.p(t.p_value))
                ),
                cells.share(story.fraction(step.shapley)),
            )
        )
        for number, step in enumerate(story.results.blocks, 1)
    )
    groups = ("Own residual (SPSS)", "Full model’s (R)")
    tests = (Head(text, group=group) for group in groups for text in ("F", "p"))
    return Table(
        "blocks",
        "Blocks of terms, entered in turn.",
        (
            cells.label_head("Block"),
            Head("df"),
            Head("R²"),
            Head("R² change"),
            *tests,
            Head("Average share"),
        ),
        rows,
        story.notes(
            "Each step is tested against its own model’s residual, as SPSS does, and against the "
            "full model’s, as R does. The average share is the R² change over all orders of blocks."
        ),
    )
