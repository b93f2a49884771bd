"""Why a slope moves when the other predictors enter."""

from collections.abc import Iterator, Sequence

from anova_report.analyse.adjustment import AddedVariable, Move
from anova_report.analyse.effects import Effect
from anova_report.analyse.ranking import largest_first
from anova_report.explain import cells, numbers, phrases
from anova_report.explain.charts import Line, Panel, Scatter, Step, Waterfall
from anova_report.explain.document import Block, Cell, Figure, Head, Heading, Paragraph, Row, Table
from anova_report.explain.numbers import Scale
from anova_report.explain.sections import carried
from anova_report.explain.story import Story
from anova_report.explain.words import joined

_TOLD = 3


def blocks(story: Story) -> Iterator[Block]:
    overlap, moves = story.results.overlap, tabled(story)
    if not moves:
        return
    ranked = largest_first(moves, lambda move: _weight(story, move))
    yield Heading("Why the slopes move")
    told = [move for move in moves if move in ranked[:_TOLD]]
    # Page 1 has already told the focus's story, with its caution.
    led = [move.term for move in story.results.focus]
    cautioned = next((m for m in ranked[:_TOLD] if carried.hidden_path(story, m)), None)
    for move in (move for move in told if move.term not in led):
        caution = carried.hidden_path(story, move) if move is cautioned else ""
        yield Paragraph(joined(_story_of(story, move), caution))
    yield table(story, moves, "slopes", detail=True)
    yield _waterfall(story, ranked[0])
    plotted = [each for each in overlap.added_variables if each.term in {m.term for m in told}]
    yield from _added_variables(story, plotted)


def tabled(story: Story) -> list[Move]:
    moves = [move for move in story.results.overlap.moves if _is_worth_telling(story, move)]
    moved = any(carried.has_moved(story, move) for move in moves)
    return moves if moved and not story.explains_nothing else []


def _is_worth_telling(story: Story, move: Move) -> bool:
    """A slope that is clear neither before nor after adjusting moves only within its noise."""
    if not move.carried or move.raw.estimate is None or not story.results.overall.df_residual:
        return False
    clear = move.raw.clear or move.adjusted.clear or story.is_exact
    return clear and not story.is_overridden(story.findings[move.term])


def _weight(story: Story, move: Move) -> float:
    """How far the slope moves, for how much the predictor explains."""
    largest = max(abs(move.raw.estimate or 0), abs(move.adjusted.estimate or 0))
    return (
        abs(carried.difference(move)) / largest * story.shares[move.term].max ** 0.5
        if largest
        else 0
    )


def scale_of(story: Story, move: Move) -> Scale:
    return phrases.scale_for(story, *carried.yardsticks(move))


def turns_round(story: Story, move: Move) -> bool:
    flips = (move.raw.estimate or 0) * (move.adjusted.estimate or 0) < 0
    certain = story.is_exact and story.stands_out(story.findings[move.term])
    return flips and (certain or (move.raw.clear and move.adjusted.clear))


def _story_of(story: Story, move: Move) -> str:
    scale, value = scale_of(story, move), move.adjusted
    raw = story.sentence(
        "before adjusting", phrases.claim(story, Effect(move.change, {}, move.raw), scale)
    )
    adjusted = phrases.shift(story, value, scale) + phrases.interval(
        story, value, scale, named=False
    )
    verdict = "so the sign turns round" if turns_round(story, move) else ""
    if value.p_value is not None and not value.clear:
        verdict = f"which is {phrases.NOT_CLEAR}"
    holding = phrases.holding(story, story.findings[move.term].adjusted_for)
    then = story.sentence(holding, f"it is {adjusted}", verdict)
    return joined(_two_means(story, move) or raw, then, carried.account(story, move))


def _two_means(story: Story, move: Move) -> str:
    name, words, key = move.change.variable, story.words, story.outcome_key
    if name not in story.means or story.is_logged or not story.results.overall.centred:
        return ""
    scale, start, end = scale_of(story, move), str(move.change.start), str(move.change.end)
    raw = {
        mean.level: scale(phrases.additive(story, mean.raw.estimate or 0))
        for mean in story.means[name].means
    }
    first, second = f"averages {words.amount(key, raw[end])}", words.bare(key, raw[start])
    if story.is_binary:
        first, second = f"is {raw[end]}%", f"{raw[start]}%"
    return story.sentence(
        f"{story.variable(name)} has two values, so its slope is a difference of group means: "
        f"{story.compared} {first} for {words.group(name, end)} and {second} for "
        f"{words.group(name, start)}",
        (
            "which makes it "
            f"{phrases.shift(story, move.raw, scale)}{phrases.interval(story, move.raw, scale)}"
        ),
    )


def table(story: Story, moves: Sequence[Move], key: str, detail: bool) -> Table:
    rows = []
    for move in moves:
        scale = scale_of(story, move)
        row = [
            Cell(story.opening(phrases.move(story, move.change)), colour=story.colour(move.term))
        ]
        for value in (phrases.shown(story, move.raw), phrases.shown(story, move.adjusted)):
            row += [cells.estimate(value, scale), Cell(numbers.interval(value, scale))]
        rows.append(Row(tuple(row)))
    texts = (phrases.difference_head(story), "95% interval")
    heads = (Head(text, group=group) for group in ("On its own", "Adjusted") for text in texts)
    caption = f"Differences in {story.compared} before and after allowing for the other predictors."
    return Table(
        key, caption, (cells.label_head("For"), *heads), tuple(rows), story.notes(), detail
    )


def _waterfall(story: Story, move: Move) -> Figure:
    scale, own = carried.scale_of(story, move), story.colour(move.term)

    raw, adjusted = (phrases.additive(story, v.estimate or 0) for v in (move.raw, move.adjusted))
    steps = [Step("Adjusted", own, adjusted, scale(adjusted), True)]
    parts = carried.carriers(story, move)
    steps += [
        Step(f"Comes with {who}", colour, amount, scale(amount, sign=True))
        for who, colour, amount in parts
    ]
    steps.append(Step("On its own", own, raw, scale(raw), True))
    caption = (
        f"For {phrases.move(story, move.change)}, the figure on its own is the adjusted one "
        "plus what comes along with the other predictors."
    )
    if not carried.adds_up(story, move, parts):
        caption += " Each figure is rounded on its own."
    alt = "Waterfall: " + "; ".join(f"{each.label} {each.text}" for each in steps) + "."
    axis = story.words.axis(story.outcome_key, f"difference in {story.outcome}")
    if story.is_binary:
        axis = phrases.difference_head(story)
    return Figure("slope", caption, alt, Waterfall(tuple(steps), axis))


def _added_variables(story: Story, plotted: list[AddedVariable]) -> Iterator[Figure]:
    panels = []
    for each in (each for each in plotted if each.points):
        assert each.points is not None
        x, y = each.points
        ends = (float(x.min()), float(x.max()))
        lines = tuple(
            Line(ends, (slope * ends[0], slope * ends[1]), label, dashed=label == "on its own")
            for slope, label in ((each.raw_slope, "on its own"), (each.slope, "adjusted"))
        )
        name = story.findings[each.term].terms[0]
        unit = story.words.unit(name) if name in story.words.columns else ""
        x_axis = "Left by the others" + (f" ({unit})" if unit else "")
        y_axis = story.words.axis(story.outcome_key, f"{story.outcome}, what is left")
        title = story.listed(story.subject(each.term))
        panels.append(Panel(title, x_axis, y_axis, story.colour(each.term), x, y, lines))
    if panels:
        caption = joined(
            "Added-variable plots. Each axis shows what is left after the other predictors have "
            "explained what they can, and the line through those points is the adjusted slope.",
            sampled(story, len(panels[0].x)),
        )
        alt = f"Scatter plots with fitted lines for {story.subjects([e.term for e in plotted])}."
        yield Figure("added_variables", caption, alt, Scatter(tuple(panels)))


def sampled(story: Story, shown: int, extra: str = "") -> str:
    used = story.results.rows.used
    if shown >= used:
        return ""
    return f"Points are a random sample of {shown:,} of the {story.words.rows(used)}{extra}."
