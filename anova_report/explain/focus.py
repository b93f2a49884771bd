"""One predictor in focus: its effect raw, after each step, and fully adjusted."""

from collections.abc import Iterator, Sequence

from anova_report.analyse.adjustment import Move, Step
from anova_report.analyse.effects import Effect
from anova_report.explain import cells, slopes
from anova_report.explain.charts import IntervalRow, Intervals
from anova_report.explain.document import Cell, Figure, Head, Paragraph, Row, Table
from anova_report.explain.story import Story, joined, sentence
from anova_report.explain.words import capital

_PLOTTED_ROWS = 8


def _leading(story: Story) -> Move:
    return max(story.results.focus, key=lambda move: abs(move.raw.estimate or 0))


def paragraphs(story: Story) -> Iterator[Paragraph]:
    move = _leading(story)
    finding, scale = story.findings[move.term], slopes.scale_of(story, move)
    if move.raw.estimate is None:
        text = f"The effect of {story.subject(move.term)} is {cells.absence(move.raw)}."
        yield Paragraph(text, "In focus.", "finding")
        return
    raw = sentence(story.claim(Effect(move.change, {}, move.raw), scale))
    if len(story.results.focus) > 1:
        raw += " That is the largest of the differences shown below."
    yield Paragraph(joined(raw, _sizes(story, move)), "Before adjusting.", "finding")
    if len(move.steps) == 1:
        return
    holding = story.holding(finding.adjusted_for)
    if move.adjusted.estimate is None:
        text = sentence(holding, "it cannot be told apart from them")
    else:
        value = f"{story.shift(move.adjusted, scale)}{story.interval(move.adjusted, scale)}"
        unclear = move.adjusted.p_value is not None and not move.adjusted.clear
        text = sentence(holding, f"it is {value}", "which is not clear from these data" * unclear)
    yield Paragraph(text, "After adjusting.", "finding")
    if move.carried:
        text = joined(slopes.carried(story, move), slopes.hidden_path(story, move))
        yield Paragraph(text, "What moved it.", "finding")


def _sizes(story: Story, move: Move) -> str:
    grouped = move.change.shape == "levels"
    return f"The groups have {story.group_sizes(move.change)}." if grouped else ""


def _step_label(story: Story, move: Move, step: Step) -> str:
    if not step.added:
        return "Before adjusting"
    return f"+ {story.subjects(step.added, 3)}" + " (fully adjusted)" * (step is move.steps[-1])


def _shown_steps(move: Move) -> Sequence[Step]:
    return move.steps if len(move.steps) <= _PLOTTED_ROWS else (move.steps[0], move.steps[-1])


def figure(story: Story) -> Figure:
    move = _leading(story)
    scale, rows = slopes.scale_of(story, move), []
    for step in (steps := _shown_steps(move)):
        value = story.shown(step.value)
        label = _step_label(story, move, step)
        if step.added and steps is not move.steps:
            label = "Fully adjusted"
        text = cells.absence(value) if value.estimate is None else scale(value.estimate)
        rows.append(
            IntervalRow(label, story.colour(move.term), value.estimate, value.low, value.high, text)
        )
    what = f"{capital(story.compared)} for {story.move(move.change)}"
    caption = f"{what}, as other predictors are allowed for. Lines are 95% intervals."
    alt = f"{what}: " + "; ".join(f"{row.label} {row.text}" for row in rows) + "."
    return Figure("focus", caption, alt, Intervals(tuple(rows), story.difference_head, 0.0))


def table(story: Story) -> Table:
    moves, rows = story.results.focus, []
    for move in moves:
        scale = slopes.scale_of(story, move)
        if len(moves) > 1:
            rows.append(Row((Cell(capital(story.move(move.change))),), "heading"))
        for step in move.steps:
            value = story.shown(step.value)
            figures = (cells.estimate(value, scale), *cells.bounds(value, scale))
            rows.append(
                Row((Cell(_step_label(story, move, step)), *figures, cells.p(value.p_value)))
            )
        rows += _carried_rows(story, move)
    return Table(
        "focus",
        f"{capital(story.subject(moves[0].term))}, step by step.",
        (cells.label_head("Model"), Head(story.difference_head), *cells.INTERVAL, Head("p")),
        tuple(rows),
        story.notes(),
    )


def _carried_rows(story: Story, move: Move) -> Iterator[Row]:
    if len(move.carried) < 2:
        return
    scale, logged = slopes.plain_scale(move), ", on the log scale" * story.is_logged
    yield Row(
        (Cell(f"Part of the first figure that comes with each, in any order{logged}"),), "heading"
    )
    for label, _, amount in slopes.carriers(story, move):
        yield Row((Cell(story.listed(label)), cells.number(amount, scale), *[cells.BLANK] * 3))
