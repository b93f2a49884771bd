"""Interactions: an effect at each setting of what it depends on, as a table and a plot."""

from collections.abc import Iterator, Mapping
from math import nan

from anova_report.analyse.effects import Interaction, Prediction
from anova_report.analyse.variables import Value
from anova_report.explain import cells, numbers
from anova_report.explain.charts import Line, Profiles
from anova_report.explain.document import Block, Cell, Figure, Head, Heading, Paragraph, Row, Table
from anova_report.explain.findings import describe_interaction
from anova_report.explain.story import Story, joined
from anova_report.explain.words import capital, listing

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
        yield Heading(capital(story.subject(each.term)))
        yield Paragraph(_verdict(story, each))
        yield _table(story, each, number)
        yield from _figure(story, each, number)
    if others := [each.term for each in known if each not in shown]:
        text = f"The same figures for {story.subjects(others)} are in the results file."
        yield Paragraph(text, role="small")


def _verdict(story: Story, interaction: Interaction) -> str:
    test = story.findings[interaction.term].test
    if test.clear or story.is_exact:
        return describe_interaction(story, interaction)
    label = story.variable(interaction.variable)
    moderators = listing([story.variable(name) for name in interaction.moderators])
    p_value = "" if test.p_value is None else f" ({numbers.p_clause(test.p_value)})"
    return (
        f"This interaction is not clear from these data{p_value}, so the way that the figures "
        f"for {label} vary with {moderators} may be chance."
    )


def _setting(story: Story, at: Mapping[str, Value], names: tuple[str, ...]) -> str:
    return ", ".join(story.words.value(name, at[name]) for name in names)


def _table(story: Story, interaction: Interaction, number: int) -> Table:
    rows: list[Row] = []
    scale = story.scale(*(effect.value for effect in interaction.effects))
    changes = list(dict.fromkeys(effect.change for effect in interaction.effects))
    for change in changes:
        if len(changes) > 1:
            rows.append(Row((Cell(capital(story.move(change))),), "heading"))
        for effect in [each for each in interaction.effects if each.change == change][:_ROWS]:
            value = story.shown(effect.value)
            figures = (
                cells.estimate(value, scale),
                *cells.bounds(value, scale),
                cells.p(value.p_value),
            )
            rows.append(Row((Cell(_setting(story, effect.at, interaction.moderators)), *figures)))
    moderators = ", ".join(map(story.variable, interaction.moderators))
    what = story.move(changes[0]) if len(changes) == 1 else story.variable(interaction.variable)
    levels = {p.at[interaction.variable] for p in interaction.predictions}
    notes = joined(
        "This is the pair of groups whose difference varies most."
        * (changes[0].shape == "levels" and len(levels) > 2),
        f"The first {_ROWS} are shown; the results file has more."
        * (len(interaction.effects) > _ROWS * len(changes)),
        "Intervals are not adjusted for the number of rows in this table.",
    )
    return Table(
        f"interaction_{number}",
        f"Difference in {story.compared} for {what}, by {moderators}.",
        (
            cells.label_head(capital(moderators)),
            Head(story.difference_head),
            *cells.INTERVAL,
            Head("p"),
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
        "Without an interaction the lines would be parallel.",
        f"The first {_LINES} are shown." * (len(lines) > _LINES),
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
