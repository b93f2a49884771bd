"""Planned comparisons: a paragraph each on page 1, and their table among the effects."""

from collections.abc import Iterator

from anova_report.analyse.estimates.contrasts import PlannedContrast
from anova_report.explain.document import Paragraph, Table
from anova_report.explain.story import Story
from anova_report.explain.tables import Items
from anova_report.explain.wording import numbers, phrases


def paragraphs(story: Story) -> Iterator[Paragraph]:
    for each in story.results.contrasts:
        found = [f for f in story.results.findings if each.variable in f.variables]
        crossed = (f for f in found if f.clear and story.is_crossed(f))
        over = dict.fromkeys(name for f in crossed for name in f.variables if name != each.variable)
        yield story.say.planned.as_paragraph(
            "finding",
            "finding",
            contrast=each,
            sides=_sides(story, each),
            gap=None if each.size.estimate is None else phrases.gap(story, each.size),
            averaged=list(over),
            alone=each.clear and not any(f.clear for f in found),
        )


def answer(story: Story) -> str:
    """For a page on which nothing else is clear."""
    first = next((each for each in story.results.contrasts if each.clear), None)
    return story.say.planned.answer(contrast=first, sides=_sides(story, first)) if first else ""


def _sides(story: Story, contrast: PlannedContrast) -> dict[str, object]:
    """Each side is its levels, and whether they count equally. A trend's are its two ends."""
    name, weights = contrast.variable, contrast.weights
    sides = [[level for level in weights if sign * weights[level] > 0] for sign in (1, -1)]
    if contrast.kind != "groups":
        sides = [list(weights)[-1:], list(weights)[:1]]
    ahead, behind = (
        ([story.words.bare_value(name, v) for v in side], len({weights[v] for v in side}) == 1)
        for side in sides
    )
    return {"ahead": ahead, "behind": behind, "vague": story.words.is_vague(name, sides[0][0])}


def blocks(story: Story) -> Iterator[Table]:
    if contrasts := story.results.contrasts:
        rows = (_row(story, each) for each in contrasts)
        trends = any(each.kind != "groups" for each in contrasts)
        yield story.say.planned.as_table("contrasts", rows, trends=trends)


def _row(story: Story, contrast: PlannedContrast) -> Items:
    alike: dict[float, list[str]] = {}
    for level, weight in contrast.weights.items():
        rounded = numbers.Scale.of([weight], 3).round(weight)
        alike.setdefault(rounded, []).append(story.words.level(contrast.variable, level))
    weights = [(alike[each], numbers.exact(each)) for each in sorted(alike, reverse=True) if each]
    figures = phrases.tested(story, contrast.value, numbers.Scale.for_estimates([contrast.value]))
    return contrast.name, story.say.planned.weights(contrast=contrast, weights=weights), *figures
