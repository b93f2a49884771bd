"""Why a slope moves when the other predictors enter."""

from collections.abc import Iterator

from anova_report.analyse.adjustment import AddedVariable, Carried, Move
from anova_report.analyse.effects import Effect
from anova_report.explain import cells, numbers
from anova_report.explain.charts import Line, Panel, Scatter, Step, Waterfall
from anova_report.explain.document import Block, Cell, Figure, Head, Heading, Paragraph, Row, Table
from anova_report.explain.numbers import Scale
from anova_report.explain.story import Story, joined, sentence
from anova_report.explain.words import capital, listing

# An adjustment "moves a finding" when it changes the effect by the first share,
# and "hardly moves" it when no predictor carries the second.
MOVED = 0.25
SLIGHT = 0.03
_TOLD = 3
_NAMED_CARRIERS = 2
_LISTED_CARRIERS = 5


def blocks(story: Story) -> Iterator[Block]:
    overlap, moves = story.results.overlap, tabled(story)
    if not moves:
        return
    ranked = sorted(moves, key=lambda move: -_weight(story, move))
    yield Heading("Why the slopes move")
    told = [move for move in moves if move in ranked[:_TOLD]]
    yield from (Paragraph(_story_of(story, move)) for move in told)
    if moved := next((move for move in ranked if hidden_path(story, move)), None):
        yield Paragraph(hidden_path(story, moved))
    yield _table(story, moves)
    yield _waterfall(story, ranked[0])
    plotted = [each for each in overlap.added_variables if each.term in {m.term for m in told}]
    yield from _added_variables(story, plotted)


def tabled(story: Story) -> list[Move]:
    moves = [move for move in story.results.overlap.moves if _is_worth_telling(story, move)]
    return moves if any(map(_has_moved, moves)) and not story.explains_nothing else []


def _is_worth_telling(story: Story, move: Move) -> bool:
    """A slope that is clear neither before nor after adjusting moves only within its noise."""
    if not move.carried or move.raw.estimate is None or not story.results.overall.df_residual:
        return False
    clear = move.raw.clear or move.adjusted.clear or story.is_exact
    return clear and not story.is_overridden(story.findings[move.term])


def _has_moved(move: Move) -> bool:
    return any(plain_scale(move).round(each.amount.estimate or 0) for each in move.carried)


def _difference(move: Move) -> float:
    return (move.raw.estimate or 0) - (move.adjusted.estimate or 0)


def _weight(story: Story, move: Move) -> float:
    """How far the slope moves, for how much the predictor explains."""
    largest = max(abs(move.raw.estimate or 0), abs(move.adjusted.estimate or 0))
    return abs(_difference(move)) / largest * story.shares[move.term].max ** 0.5 if largest else 0


def scale_of(story: Story, move: Move) -> Scale:
    return story.scale(move.adjusted if move.adjusted.estimate is not None else move.raw)


def plain_scale(move: Move) -> Scale:
    """For parts of the move, which add up only on the outcome's modelled scale."""
    return Scale.for_estimates([move.adjusted])


def _story_of(story: Story, move: Move) -> str:
    scale, holding = scale_of(story, move), story.holding(story.findings[move.term].adjusted_for)
    adjusted = f"{story.shift(move.adjusted, scale)}{story.interval(move.adjusted, scale, False)}"
    raw = sentence(
        "on its own" * (move.change.shape != "levels"),
        story.claim(Effect(move.change, {}, move.raw), scale),
    )
    flips = (move.raw.estimate or 0) * (move.adjusted.estimate or 0) < 0
    turn = ""
    if flips:
        both = move.raw.clear and move.adjusted.clear
        turn = "so the sign turns round" if both or story.is_exact else "so the sign is unsettled"
    then = sentence(holding, f"it is {adjusted}", turn)
    return joined(_two_means(story, move) or raw, then, carried(story, move))


def _two_means(story: Story, move: Move) -> str:
    name, words = move.change.variable, story.words
    found = [means for means in story.results.means if means.variable == name]
    if not found or story.is_logged or not story.results.overall.centred:
        return ""
    raw = {mean.level: mean.raw.estimate for mean in found[0].means}
    scale, start, end = scale_of(story, move), str(move.change.start), str(move.change.end)
    return sentence(
        f"{story.variable(name)} has two values, so its slope is a difference of group means: "
        f"{story.outcome} averages {words.amount(story.outcome_key, scale(raw[end]))} for "
        f"{words.group(name, end)} and {words.bare(story.outcome_key, scale(raw[start]))} for "
        f"{words.group(name, start)}",
        f"which is {story.shift(move.raw, scale)}{story.interval(move.raw, scale)}",
    )


def _ranked(move: Move) -> list[Carried]:
    return sorted(move.carried, key=lambda each: -abs(each.amount.estimate or 0))


def carriers(
    story: Story, move: Move, most: int = _LISTED_CARRIERS
) -> list[tuple[str, int | None, float]]:
    """Label, colour and amount of the predictors that carry most, and then of all the others."""
    listed: list[tuple[str, int | None, float]] = [
        (story.subject(each.term), story.colour(each.term), each.amount.estimate or 0)
        for each in _ranked(move)
    ]
    if len(listed) > most + 1:
        listed[most:] = [("the others", None, sum(amount for _, _, amount in listed[most:]))]
    return listed


def carried(story: Story, move: Move) -> str:
    """Which predictors the change comes with. Amounts have the sign of the change itself."""
    scale, listed = plain_scale(move), carriers(story, move, _NAMED_CARRIERS)
    difference, slight = _difference(move), SLIGHT * abs(move.raw.estimate or 0)
    if abs(listed[0][2]) <= slight or not _has_moved(move):
        return "The other predictors hardly move it."

    def size(value: float, repeat: bool = False) -> str:
        return scale(value) if story.is_logged else story.size(scale(value), repeat)

    change = f"change of {size(abs(difference))}" + " on the log scale" * story.is_logged
    product = _product(story, move, _ranked(move)[0])
    if not any(scale.round(amount) for _, _, amount in listed[1:]):
        return f"The {change} comes with {listed[0][0]}{': ' * bool(product)}{product}."
    sign = -1 if difference < 0 else 1
    parts = [
        f"{size(sign * amount, True)} {'with' if i else 'comes with'} {label}"
        for i, (label, _, amount) in enumerate(listed)
    ]
    return joined(f"Of the {change}, {listing(parts)}.", sentence(product) if product else "")


def _product(story: Story, move: Move, carrier: Carried) -> str:
    """ "each extra inch brings 3.6 lb more weight, and each extra lb goes with 0.074 oz higher"."""
    finding, words = story.findings[carrier.term], story.words
    brings, slope = carrier.brings.estimate, carrier.slope.estimate
    name = finding.variables[0]
    plain = finding.terms == (name,) and [e.change.shape for e in finding.effects] == ["slope"]
    if brings is None or slope is None or not plain or story.is_logged:
        return ""
    amount = words.amount(name, numbers.significant(abs(brings), 2), difference=True)
    more = f"{amount} {'lower' if brings < 0 else 'higher'}"
    first = f"{story.move(move.change)} brings {more} {story.variable(name)}"
    if move.change.shape == "levels":
        first = (
            f"{story.variable(name)} is {more} for "
            f"{words.group(move.change.variable, move.change.end)}"
        )
    each = story.size(numbers.significant(abs(slope), 2))
    return (
        f"{first}, and each {words.step(name, 1)} of that goes with "
        f"{each} {'lower' if slope < 0 else 'higher'} {story.compared}"
    )


def hidden_path(story: Story, move: Move) -> str:
    """The caution that adjusting can hide part of an effect, where it moved a finding."""
    raw, adjusted = move.raw, move.adjusted
    needed = SLIGHT if raw.clear != adjusted.clear else MOVED
    if not (raw.clear or adjusted.clear) or abs(_difference(move)) < needed * abs(
        raw.estimate or 0
    ):
        return ""
    name = story.variable(move.change.variable)
    other = story.findings[_ranked(move)[0].term]
    through = listing([story.variable(variable) for variable in other.variables])
    return (
        f"Adjusting moves the finding for {name}. Allowing for something that a predictor "
        "itself affects hides part of its effect, and the data cannot show whether that is "
        f"so for {through}."
    )


def _table(story: Story, moves: list[Move]) -> Table:
    rows = []
    for move in moves:
        scale = scale_of(story, move)
        row = [Cell(capital(story.move(move.change)), colour=story.colour(move.term))]
        for value in map(story.shown, (move.raw, move.adjusted)):
            row += [cells.estimate(value, scale), Cell(numbers.interval(value, scale))]
        rows.append(Row(tuple(row)))
    texts = (story.difference_head, "95% interval")
    heads = (Head(text, group=group) for group in ("On its own", "Adjusted") for text in texts)
    caption = f"Differences in {story.compared} before and after allowing for the other predictors."
    return Table(
        "slopes", caption, (cells.label_head("For"), *heads), tuple(rows), story.notes(), True
    )


def _waterfall(story: Story, move: Move) -> Figure:
    scale, own = plain_scale(move), story.colour(move.term)

    def step(label: str, colour: int | None, value: float | None, total: bool = False) -> Step:
        return Step(label, colour, value or 0.0, scale(value, sign=not total), total)

    steps = [step("Adjusted", own, move.adjusted.estimate, True)]
    steps += [
        step(f"Comes with {who}", colour, amount) for who, colour, amount in carriers(story, move)
    ]
    steps.append(step("On its own", own, move.raw.estimate, True))
    caption = (
        f"For {story.move(move.change)}, the figure on its own is the adjusted one "
        "plus what comes along with the other predictors."
    )
    alt = "Waterfall: " + "; ".join(f"{each.label} {each.text}" for each in steps) + "."
    axis = story.words.axis(story.outcome_key, f"difference in {story.outcome}")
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
        y_axis = story.words.axis(story.outcome_key, f"{story.outcome} left")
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
