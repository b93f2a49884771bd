"""Interactions: an effect at each setting of what it depends on, as a table and a plot."""

from collections.abc import Iterator, Mapping, Sequence
from math import nan

from anova_report.analyse.effects import Effect, Finding, Interaction, Prediction
from anova_report.analyse.ranking import largest_first
from anova_report.analyse.variables import Value
from anova_report.explain import cells, numbers, phrases
from anova_report.explain.charts import Line, Profiles
from anova_report.explain.document import Block, Cell, Figure, Head, Heading, Paragraph, Row, Table
from anova_report.explain.story import Story
from anova_report.explain.words import joined, listing, sentence

_SHOWN = 3
_ROWS = 16
_LINES = 8
_CATEGORIES = 12


def blocks(story: Story) -> Iterator[Block]:
    known = [
        each
        for each in story.results.interactions
        if sum(effect.value.estimate is not None for effect in each.effects) > 1
    ]
    ranked = sorted(known, key=lambda each: story.findings[each.term].test.p_value or 0)
    clear = [each for each in ranked if story.findings[each.term].test.clear]
    shown = (clear or ranked[:1])[:_SHOWN]
    for number, each in enumerate(shown, 1):
        yield Heading(story.opening(story.subject(each.term)))
        yield Paragraph(_verdict(story, each))
        yield _table(story, each, number)
        yield from _figure(story, each, number)
    if others := [each.term for each in known if each not in shown]:
        text = f"The same figures for {story.subjects(others)} are in the results file."
        yield Paragraph(text, role="small")


def _verdict(story: Story, interaction: Interaction) -> str:
    finding = story.findings[interaction.term]
    label, moderators = _roles(story, interaction)
    p_value = numbers.p_aside(finding.test.p_value)
    if not story.is_crossed(finding) or finding.test.p_value is None:
        return f"The model gives {label} a separate figure for each value of {moderators}."
    if finding.test.clear:
        return (
            f"The figures for {label} vary with {moderators} by more than chance would "
            f"give{p_value}."
        )
    return (
        f"This interaction is {phrases.NOT_CLEAR}{p_value}, so the way that the figures "
        f"for {label} vary with {moderators} may be chance."
    )


def _roles(story: Story, interaction: Interaction) -> tuple[str, str]:
    """What to call the variable that moves, and those that it depends on."""
    moderators = listing([story.variable(name) for name in interaction.moderators])
    return story.variable(interaction.variable), moderators


def describe(story: Story, finding: Finding) -> str:
    """For page 1: the two settings between which the effect differs most."""
    interaction = story.interactions[finding.term]
    label, moderators = _roles(story, interaction)
    opening = f"How {label} goes with {story.compared} depends on {moderators}."
    if not story.is_crossed(finding):
        opening = _verdict(story, interaction)
    if not (ends := _furthest_apart(interaction.effects)):
        return story.sentence(f"{story.compared} differs with {story.subject(finding.term)}")
    first, second = ends
    scale = phrases.scale_for(story, *(effect.value for effect in interaction.effects))
    other = phrases.shift(story, second.value, scale) + phrases.interval(
        story, second.value, scale, named=False
    )
    return joined(
        opening,
        sentence(
            f"{phrases.where(story, first.at)}, {phrases.claim(story, first, scale)}; "
            f"{phrases.where(story, second.at)}, {other}"
        ),
    )


def _furthest_apart(effects: Sequence[Effect]) -> list[Effect]:
    """The least and greatest effects of one change, the larger in size first."""

    def value(effect: Effect) -> float:
        return effect.value.estimate or 0.0

    known = largest_first((e for e in effects if e.value.estimate is not None), lambda e: -value(e))
    changes = dict.fromkeys(each.change for each in known)
    runs = [[each for each in known if each.change == change] for change in changes]
    pairs = [[run[0], run[-1]] for run in runs if len(run) > 1]
    if not pairs:
        return []
    widest = largest_first(pairs, lambda pair: value(pair[1]) - value(pair[0]))[0]
    return largest_first(widest, lambda each: abs(value(each)))


def _setting(story: Story, at: Mapping[str, Value], names: tuple[str, ...]) -> str:
    return ", ".join(story.words.value(name, at[name]) for name in names)


def _table(story: Story, interaction: Interaction, number: int) -> Table:
    rows: list[Row] = []
    scale = phrases.scale_for(story, *(effect.value for effect in interaction.effects))
    changes = list(dict.fromkeys(effect.change for effect in interaction.effects))
    for change in changes:
        if len(changes) > 1:
            rows.append(Row((Cell(story.opening(phrases.move(story, change))),), "heading"))
        for effect in [each for each in interaction.effects if each.change == change][:_ROWS]:
            value = phrases.shown(story, effect.value)
            figures = cells.tested(value, scale)
            rows.append(Row((Cell(_setting(story, effect.at, interaction.moderators)), *figures)))
    moderators = ", ".join(map(story.variable, interaction.moderators))
    what = (
        phrases.move(story, changes[0])
        if len(changes) == 1
        else story.variable(interaction.variable)
    )
    levels = {p.at[interaction.variable] for p in interaction.predictions}
    notes = joined(
        "This is the pair of groups whose difference varies most."
        if changes[0].shape == "levels" and len(levels) > 2
        else "",
        f"The first {_ROWS} are shown; the results file has more."
        if len(interaction.effects) > _ROWS * len(changes)
        else "",
        "A number is set near its 10th and 90th percentiles."
        if any(name not in story.means for name in interaction.moderators)
        else "",
        "Each interval stands alone, with no allowance for making several comparisons."
        if not story.is_exact
        else "",
    )
    return Table(
        f"interaction_{number}",
        f"Difference in {story.compared} for {what}, by {moderators}.",
        (
            cells.label_head(story.opening(moderators)),
            Head(phrases.difference_head(story)),
            *cells.TESTED,
        ),
        tuple(rows),
        story.notes(notes),
    )


def _figure(story: Story, interaction: Interaction, number: int) -> Iterator[Figure]:
    """The variable with more values goes along the axis, which leaves fewer lines."""
    predictions, names = interaction.predictions, (interaction.variable, *interaction.moderators)
    values = {name: list(dict.fromkeys(p.at[name] for p in predictions)) for name in names}
    along = (
        max(names, key=lambda name: (not isinstance(values[name][0], str), len(values[name])))
        if predictions
        else ""
    )
    if not along or (isinstance(values[along][0], str) and len(values[along]) > _CATEGORIES):
        return
    across = tuple(name for name in names if name != along)
    grouped: dict[str, list[Prediction]] = {}
    for prediction in predictions:
        grouped.setdefault(_setting(story, prediction.at, across), []).append(prediction)
    categories = [value for value in values[along] if isinstance(value, str)]
    lines = [
        _line(label, each, along, categories)
        for label, each in grouped.items()
        if any(prediction.value.estimate is not None for prediction in each)
    ]
    if not lines:
        return
    by = listing([story.variable(name) for name in across])
    caption = joined(
        f"Predicted {story.outcome}, a line for each value of {by}, with 95% intervals.",
        "Without interactions the lines would be parallel.",
        f"The first {_LINES} are shown." if len(lines) > _LINES else "",
    )
    chart = Profiles(
        tuple(lines[:_LINES]),
        story.words.axis(along, story.variable(along)),
        story.words.axis(story.outcome_key, story.outcome),
        tuple(story.words.level(along, level) for level in categories),
        story.colour(interaction.term),
    )
    alt = f"Lines of predicted {story.outcome} against {story.variable(along)}, by {by}."
    yield Figure(f"interaction_{number}", caption, alt, chart)


def _line(label: str, predictions: list[Prediction], along: str, categories: list[str]) -> Line:
    places = [p.at[along] for p in predictions]
    x = tuple(float(categories.index(v)) if isinstance(v, str) else v for v in places)
    triples = [(p.value.estimate, p.value.low, p.value.high) for p in predictions]
    y, low, high = (
        tuple(nan if v is None else v for v in each) for each in zip(*triples, strict=True)
    )
    return Line(x, y, label, low=low, high=high)
