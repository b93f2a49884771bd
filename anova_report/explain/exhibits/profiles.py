"""An interaction's predictions as lines."""

from collections.abc import Sequence
from math import nan

from anova_report.analyse.described.variables import Value
from anova_report.analyse.estimates.effects import Interaction, Prediction
from anova_report.explain.charts import Line, ProfileChart
from anova_report.explain.story import Story

MOST_LINES = 8
_MOST_CATEGORIES = 12


def profile_chart(story: Story, interaction: Interaction) -> ProfileChart | None:
    """The variable with more values goes along the axis, which leaves fewer lines."""
    predictions, names = interaction.predictions, (interaction.variable, *interaction.moderators)
    if not any(each.value.estimate is not None for each in predictions):
        return None
    values = {name: list(dict.fromkeys(p.at[name] for p in predictions)) for name in names}
    along = max(names, key=lambda name: (not isinstance(values[name][0], str), len(values[name])))
    categories = [value for value in values[along] if isinstance(value, str)]
    if len(categories) > _MOST_CATEGORIES:
        return None
    grouped: dict[str, list[Prediction]] = {}
    for each in predictions:
        label = ", ".join(story.words.key(n, each.at[n]) for n in names if n != along)
        grouped.setdefault(label, []).append(each)
    lines = [
        line(story, each, along, label, categories)
        for label, each in grouped.items()
        if any(prediction.value.estimate is not None for prediction in each)
    ]
    return ProfileChart(
        tuple(lines[:MOST_LINES]),
        story.words.axis(along, story.naming.variable(along)),
        story.response.axis,
        tuple(story.words.level(along, level) for level in categories),
        story.naming.colour_of_variable(interaction.variable),
    )


def line(
    story: Story,
    predictions: Sequence[Prediction],
    along: str,
    label: str = "",
    categories: Sequence[Value] = (),
) -> Line:
    places = [each.at[along] for each in predictions]
    x = tuple(float(categories.index(v)) if isinstance(v, str) else v for v in places)
    triples = [(p.value.estimate, p.value.low, p.value.high) for p in predictions]
    y, low, high = (
        tuple(nan if value is None else story.response.pictured(value) for value in each)
        for each in zip(*triples, strict=True)
    )
    return Line(x, y, label, low=low, high=high)
