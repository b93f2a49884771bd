"""What adjusting does to the effects: reversals with their pictures, and a table of all."""

from collections.abc import Iterator

from anova_report.analyse.conclusion.picture import Picture
from anova_report.explain.charts import SideBySide
from anova_report.explain.document import Block, Cell, Figure, Head, Heading, Paragraph, Row, Table
from anova_report.explain.exhibits import cells, pictures
from anova_report.explain.story import Story
from anova_report.explain.wording import links, numbers, phrases


def blocks(story: Story) -> Iterator[Block]:
    say, conclusion = story.say.overlap, story.results.conclusion
    if not any(each.raw.clear or each.adjusted.clear for each in conclusion.shifts):
        return
    yield Heading(say.shifts_heading())
    yield Paragraph(say.adjusting(moved=any(s.verdict != "steady" for s in conclusion.shifts)))
    for number, (raw, adjusted) in enumerate(conclusion.shift_pictures, 1):
        yield _figure(story, raw, adjusted, number)
    yield _table(story)


def _figure(story: Story, raw: Picture, adjusted: Picture, number: int) -> Figure:
    say, facts = story.say.overlap, links.shift_facts(story, raw.term)
    charts = pictures.chart(story, raw), pictures.chart(story, adjusted)
    titles = (
        say.before_title(label=facts["label"]),
        say.after_title(by=facts["by"], alone=facts["alone"]),
    )
    caption = say.shift_caption(turned=story.shifts[raw.term].verdict == "reversed", **facts)
    return Figure(f"reversal_{number}", caption, caption, SideBySide(charts, titles))


def _table(story: Story) -> Table:
    say, rows = story.say.overlap, []
    order = list(story.findings)
    for shift in sorted(story.shifts.values(), key=lambda each: order.index(each.term)):
        if not (shift.raw.clear or shift.adjusted.clear or story.is_exact):
            continue
        scale = links.shift_scale(story, shift.raw, shift.adjusted)
        raw, adjusted = (phrases.shown(story, each) for each in (shift.raw, shift.adjusted))
        label = Cell(
            story.naming.listed(phrases.move(story, shift.change)),
            colour=story.naming.colour(shift.term),
        )
        figures = [cells.number(each.estimate, scale) for each in (raw, adjusted)]
        fate = say.fate(verdict=shift.verdict, by=story.naming.names(shift.by))
        rows.append(Row((label, *figures, Cell(numbers.interval(adjusted, scale)), Cell(fate))))
    first, *middle, last = say.each("shifts_heads")
    heads = (cells.label_head(first), *map(Head, middle), cells.label_head(last))
    caption = say.shifts_caption(
        difference=phrases.difference_head(story), outcome=story.response.compared
    )
    twins = say.shifts_note() if story.sets.keys() & story.shifts.keys() else ""
    return Table("slopes", caption, heads, tuple(rows), story.notes(twins))


def focus_steps(story: Story) -> Iterator[Table]:
    """The predictor in focus after each of the user's blocks, with its intervals."""
    say, moves, rows = story.say.focus, story.results.focus, []
    if not (story.results.blocks and moves and moves[0].raw.estimate is not None):
        return
    for move in moves:
        scale = links.shift_scale(story, move.raw, move.adjusted)
        if len(moves) > 1:
            rows.append(
                Row((Cell(story.naming.listed(phrases.move(story, move.change))),), "heading")
            )
        for step in move.steps:
            value = phrases.shown(story, step.value)
            figures = cells.number(value.estimate, scale), *cells.bounds(value, scale)
            label = say.step(added=story.naming.names(step.added))
            rows.append(Row((Cell(label), *figures, cells.p(value.p_value))))
    heads = cells.label_head(say.step_head()), Head(phrases.difference_head(story))
    caption = say.steps_caption(label=story.naming.name(moves[0].term))
    yield Table(
        "focus_steps", caption, (*heads, *cells.tested_heads(story.say)), tuple(rows), story.notes()
    )
